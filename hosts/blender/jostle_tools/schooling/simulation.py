"""The engine's school for one Blender object. It is only a cache: everything it needs is in the file."""

import math
from typing import Any

import bpy
import numpy as np
from mathutils import geometry

from ..common import UP, Floats, fcurves, jostle, placement
from ..reader import SceneReader
from . import sampling
from .settings import IN_LENGTHS, KEYABLE

_PLAIN = (
    "count",
    "seed",
    "style",
    "length",
    "cohesion",
    "alignment",
    "glide",
    "variation",
    "turn_rate",
    "max_beat_rate",
    "avoid",
)
_TRANSFORMS = ("location", "rotation_", "scale", "delta_")


def frames_a_second(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def _path_of(curve: bpy.types.Object | None) -> tuple[Floats, bool]:
    if curve is None or not curve.data.splines:
        return np.zeros((0, 3)), False
    spline = curve.data.splines[0]
    knots = list(spline.bezier_points)
    spans = zip(knots, knots[1:] + knots[:1] * spline.use_cyclic_u, strict=False)
    points = [
        p
        for a, b in spans
        for p in geometry.interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, 13)
    ]
    points += [point.co.xyz for point in spline.points]
    matrix = placement(curve)
    return np.array([matrix @ point for point in points]).reshape(-1, 3), spline.use_cyclic_u


def _own(override: bpy.types.PropertyGroup, name: str, unit: float) -> float | None:
    return getattr(override, name) * unit if getattr(override, f"use_{name}") else None


def _check_still(obj: bpy.types.Object | None) -> None:
    """Where the school starts, and the water level, are settings: the engine takes no keys for them."""
    while obj:
        if any(curve.data_path.startswith(_TRANSFORMS) and not curve.mute for curve in fcurves(obj)):
            raise ValueError(f'"{obj.name}" moves the school or its water; animate the locator instead')
        obj = obj.parent


class Simulation:
    def __init__(self) -> None:
        self.error = ""
        self.shown: object = None  # what the points were last written for
        self.locator_seen: tuple[float, ...] | None = None
        self.revision = 0
        self._school: jostle.School | None = None
        self._made_from: object = None
        self._directed_by: object = None
        self._obstacles: jostle.Scene | None = None
        self._obstacles_from: object = None

    @property
    def school(self) -> jostle.School:
        if self._school is None:
            raise ValueError(self.error or "the school has not been computed yet")
        return self._school

    @property
    def knows_obstacles(self) -> bool:
        return self._obstacles is not None

    def read_obstacles(self, obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> None:
        collection = obj.jostle_school.obstacles
        reader = SceneReader(depsgraph, None, collection.all_objects) if collection else None
        found = (
            [(reader.scene.mesh(id), reader.scene.matrix(id)) for ids in reader.ids_of.values() for id in ids]
            if reader
            else []
        )
        signature = [(mesh, matrix.tobytes()) for mesh, matrix in found]
        if signature != self._obstacles_from:
            self._obstacles_from, self._obstacles = signature, jostle.Scene(UP)
            for mesh, matrix in found:
                self._obstacles.add(mesh, matrix)

    def update(self, obj: bpy.types.Object, scene: bpy.types.Scene) -> None:
        """Brings the engine up to date with the settings and the stored keys."""
        settings, fps = obj.jostle_school, frames_a_second(scene)
        _check_still(obj)
        _check_still(settings.water)
        unit = {name: settings.length if name in IN_LENGTHS else 1 for name in (*KEYABLE, *IN_LENGTHS)}
        keyed = {name: sampling.track(obj, name) for name in KEYABLE}
        arguments: dict[str, Any] = {name: getattr(settings, name) for name in _PLAIN}
        arguments |= {
            name: (keyed[name][1][0, 0] if name in keyed else getattr(settings, name)) * unit[name]
            for name in unit
        }
        arguments |= {
            "start": placement(obj).translation[:],
            "start_time": settings.start_frame / fps,
            "water_level": placement(settings.water).translation.z if settings.water else 0,
            "gravity": (scene.gravity.length or 9.81) / scene.unit_settings.scale_length,
            "swell_direction": (math.cos(settings.swell_angle), math.sin(settings.swell_angle), 0),
            "scene": self._obstacles,
        }
        overridden = {one.fish: k for k, one in enumerate(settings.overrides) if one.fish < settings.count}
        if self._made_from != (arguments, overridden):
            self._school = self._made_from = self._directed_by = None
            self._school, self._made_from = jostle.School(up=UP, **arguments), (arguments, overridden)

        path, closed = _path_of(settings.path)
        tracks = {name: sampling.track(obj, name) for name in obj[sampling.KEYS].keys()}  # noqa: SIM118
        directions = [
            [getattr(one, name) for name in type(one).__annotations__]
            for one in (*settings.repellers, *settings.overrides)
        ]
        signature = (
            fps,
            path.tobytes(),
            closed,
            directions,
            {name: (f.tobytes(), v.tobytes()) for name, (f, v) in tracks.items()},
        )
        if signature == self._directed_by:
            return

        def keys(name: str) -> tuple[Floats, Floats]:
            frames, values = tracks.get(name, (np.zeros(0), np.zeros((0, 3))))
            return frames / fps, values

        school = self.school
        # A take is kept in seconds, as the engine gave it, so that it replays to the bit.
        school.set_target(*(tracks["take"] if "take" in tracks else keys("locator")))
        school.set_path(path, closed)
        school.set_repellers(
            jostle.Repeller(*keys(f"repeller {k}"), one.radius, one.startle)
            for k, one in enumerate(settings.repellers)
            if one.object
        )
        for name in KEYABLE:
            school.set_keys(name, keys(name)[0], keys(name)[1][:, 0] * unit[name])
        for fish, k in overridden.items():
            one = settings.overrides[k]
            own = {name: _own(one, name, unit[name]) for name in ("speed", "height", "twist")}
            school.override(
                fish,
                size=one.size,
                target=keys(f"override {k}"),
                leaps=[one.leap / fps] * one.use_leap,
                **own,
            )
        self._directed_by, self.revision = signature, self.revision + 1


_simulations: dict[str, Simulation] = {}


def simulation_of(obj: bpy.types.Object) -> Simulation:
    """By name, since undo moves objects in memory."""
    return _simulations.setdefault(obj.name_full, Simulation())


def forget_all_but(schools: list[bpy.types.Object]) -> None:
    for name in _simulations.keys() - {obj.name_full for obj in schools}:
        del _simulations[name]
