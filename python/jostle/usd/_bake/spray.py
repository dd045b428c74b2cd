"""Droplets, rings and crowns as point instancers, and the splashes that made them as points."""

from __future__ import annotations

import dataclasses

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdShade, Vt

from ..._school import School
from ..._spray import Crowns, Droplets, Rings, SprayShapes, spray_shapes
from .._model_writing import ModelWriter
from ..stage.instances import orientations, vectors
from . import rows
from .meshes import Normals, Prototypes

_TYPES = Sdf.ValueTypeNames
#: USD has no word for casting no shadow, so these say it to Arnold, RenderMan, Karma, MoonRay and Omniverse.
_NO_SHADOW = {
    "arnold:visibility:shadow": (_TYPES.Bool, False),
    "ri:attributes:visibility:transmission": (_TYPES.Int, 0),
    "karma:object:rendervisibility": (_TYPES.String, "-shadow"),
    "moonray:visible_shadow": (_TYPES.Bool, False),
    "doNotCastShadows": (_TYPES.Bool, True),
}


def _cast_no_shadow(prim: Usd.Prim) -> None:
    for name, (kind, value) in _NO_SHADOW.items():
        UsdGeom.PrimvarsAPI(prim).CreatePrimvar(name, kind, "constant").Set(value)


class _Pieces:
    """The instancer of one kind of piece."""

    def __init__(self, stage: Usd.Stage, path: Sdf.Path, shapes: SprayShapes) -> None:
        self.instancer, self._shapes = UsdGeom.PointInstancer.Define(stage, path), shapes
        self._is_used = np.zeros(len(shapes.parts), np.bool_)

    def sample(self, time: int, pieces: Droplets | Rings | Crowns) -> None:
        instancer, shapes = self.instancer, pieces.shapes
        self._is_used[shapes] = True
        rows.set_places(instancer, time, shapes, pieces.positions, pieces.scales, self._shapes.reach)
        # Halves are exact enough for things this small, and floats too would add a fifth to a bake.
        instancer.CreateOrientationsAttr().Set(orientations(pieces.orientations, halves=True), time)
        rows.set_primvar(instancer, "age", "float", pieces.ages, time)
        rows.set_primvar(instancer, "fish", "int", pieces.fish, time)
        if isinstance(pieces, Droplets):
            rows.set_motion(instancer, time, pieces.ids, pieces.velocities)
        else:
            rows.set_motion(instancer, time, pieces.ids, np.zeros_like(pieces.positions))
            rows.set_primvar(instancer, "strength", "float", pieces.strengths, time)

    def finish(self) -> None:
        shapes, prim = self._shapes, self.instancer.GetPrim()
        writer = ModelWriter(prim.GetStage(), prim.GetPath().GetParentPath())
        material = dataclasses.replace(shapes.material, name=f"{prim.GetName()}Look")
        surface = UsdShade.Shader(writer.material(material).GetPrim().GetChild("Surface"))
        surface.CreateInput("ior", _TYPES.Float).Set(shapes.ior)
        names = [f"Shape{k:02}" for k in range(len(shapes.parts))] if len(shapes.parts) > 1 else ["Drop"]
        for number, first in enumerate(range(0, len(names), shapes.steps)):
            run = slice(first, first + shapes.steps)
            parts = shapes.parts[run]
            shared = dataclasses.replace(parts[0], materials=(material,))
            prototypes = Prototypes(self.instancer, writer, [shared], f"Variant{number}", names[run])
            used = [k for k in np.flatnonzero(self._is_used[run]).tolist() if k]
            normals = [Normals.of(parts[k]).values for k in used]
            prototypes.reshape(used, [[parts[k].points for k in used]], [normals])
            if not shapes.casts_shadow:
                _cast_no_shadow(prototypes.shared)
        # Some renderers take an instance's visibility from its prototype, and others from its instancer.
        if not shapes.casts_shadow:
            _cast_no_shadow(prim)


class BakedSpray:
    """Writes `Droplets`, `Rings`, `Crowns` and `Splashes` beneath a school's prim."""

    def __init__(self, school: School, stage: Usd.Stage, root: Sdf.Path) -> None:
        self._school, self._lengths = school, school.at(-1e9).lengths
        self._kinds = {
            name: _Pieces(stage, root.AppendChild(name.title()), shapes)
            for name, shapes in spray_shapes()._asdict().items()
        }
        self._events = UsdGeom.Points.Define(stage, root.AppendChild("Splashes"))
        self._events.CreatePurposeAttr("guide")  # They are data, and would be rendered as balls.

    def sample(self, time: int, rate: float) -> None:
        spray = self._school.spray(time / rate)
        for name, kind in self._kinds.items():
            kind.sample(time, getattr(spray, name))
        # Each frame answers for the time until the next, so ranges that are baked apart share them out.
        events, splashes = self._events, self._school.splashes(time / rate, (time + 1) / rate)
        sizes = self._lengths[splashes.ids]
        events.CreatePointsAttr().Set(vectors(splashes.positions), time)
        events.CreateWidthsAttr().Set(Vt.FloatArray.FromNumpy(sizes.astype(np.float32)), time)
        events.CreateExtentAttr().Set(rows.box(splashes.positions, sizes / 2), time)
        rows.set_motion(
            events, time, (time << 32) + np.arange(len(sizes), dtype=np.int64), splashes.velocities
        )
        rows.set_primvar(events, "time", "double", splashes.times, time)
        rows.set_primvar(events, "size", "float", sizes, time)
        rows.set_primvar(events, "fish", "int", splashes.ids, time)
        rows.set_primvar(events, "entering", "bool", splashes.entering, time)

    def finish(self) -> None:
        for kind in self._kinds.values():
            kind.finish()
