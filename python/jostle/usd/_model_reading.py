"""Reads what a stage draws into a `Model`, with its looks and one loop of its animation."""

from __future__ import annotations

import dataclasses
from pathlib import Path

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdShade, UsdSkel

from .._layout.layout import Floats, Integers, Layout
from .._layout.matrices import transformed, unit_rows
from .._layout.model import Cycle, Model, Part, if_moving
from ._material_reading import Look, read_look
from .stage.painting import corner_places, drawn_prims
from .stage.reading import read_layout
from .stage.shapes import Cover, Shapes
from .stage.skinning import Rig, skinned

#: What exporters call the first set of texture coordinates, most usual first.
_UV_NAMES = ("st", "st0", "st_0", "UVMap", "map1", "uv", "UV", "uv0", "UVChannel_1")


def _binding(prim: Usd.Prim) -> Sdf.Path | None:
    """The target counts even where it is no prim, as when USD has no reader for a MaterialX file."""
    for purpose in ("full", "preview"):
        material, relationship = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial(purpose)
        if material:
            return material.GetPath()
        if relationship and (targets := relationship.GetForwardedTargets()):
            return targets[-1]
    direct = prim.GetRelationship("material:binding")
    return next(iter(direct.GetForwardedTargets()), None) if direct else None


class _Reader:
    def __init__(self, stage: Usd.Stage, file: Path, time: Usd.TimeCode, subdivide: int) -> None:
        self._stage, self._file, self._time, self._subdivide = stage, file, time, subdivide
        self._looks: dict[Sdf.Path, Look] = {}
        self._skeletons: dict[Usd.Prim, UsdSkel.Cache] = {}
        self.notes: list[str] = []

    def _look(self, prims: list[Usd.Prim]) -> Look | None:
        """Of the first of the prims that has a material."""
        if not (path := next(filter(None, map(_binding, prims)), None)):
            return None
        prim = self._stage.GetPrimAtPath(path)
        shared = prim.GetPrimInPrototype().GetPath() if prim and prim.IsInstanceProxy() else path
        if shared not in self._looks:
            self._looks[shared] = read_look(self._stage, self._file, path, self._time)
            self.notes += self._looks[shared].notes
        return self._looks[shared]

    def _looks_of(self, prims: list[Usd.Prim], faces: int) -> tuple[list[Look], Integers]:
        """Returns the looks of a shape, and for each face an index into them, or -1."""
        choices, which = [self._look(prims)], np.zeros(faces, np.int64)
        for subset in UsdShade.MaterialBindingAPI(prims[0]).GetMaterialBindSubsets():
            if subset.GetElementTypeAttr().Get() == "face":
                indices = np.array(subset.GetIndicesAttr().Get(self._time) or (), np.int64)
                which[indices[(indices >= 0) & (indices < faces)]] = len(choices)
                choices.append(self._look([subset.GetPrim(), *prims]))
        used = {look.material: look for k in np.unique(which) if (look := choices[k])}
        numbers = [
            list(used).index(look.material) if look and look.material in used else -1 for look in choices
        ]
        return list(used.values()), np.array(numbers)[which]

    def _primvars(
        self, prims: list[Usd.Prim], places: dict[str, tuple[int, Integers]]
    ) -> dict[str, tuple[str, Floats]]:
        """Returns the type of each primvar of numbers, and its rows at the corners."""
        primvars = [
            one for prim in prims[:0:-1] for one in UsdGeom.PrimvarsAPI(prim).FindInheritablePrimvars()
        ]
        given = {
            one.GetPrimvarName(): (
                one.GetTypeName(),
                one.GetInterpolation(),
                one.ComputeFlattened(self._time),
            )
            for one in (*primvars, *UsdGeom.PrimvarsAPI(prims[0]).FindPrimvarsWithInheritance())
            if one.GetElementSize() == 1 and not one.GetPrimvarName().startswith("skel:")
        }
        if "normals" not in given and (mesh := UsdGeom.Mesh(prims[0])):
            normals = mesh.GetNormalsAttr()
            given["normals"] = normals.GetTypeName(), mesh.GetNormalsInterpolation(), normals.Get(self._time)
        found = {}
        for name, (kind, interpolation, value) in given.items():
            values = np.array(value if kind.isArray else [value])
            if values.dtype.kind not in "fiu" or not values.size or values.ndim not in (1, 2):
                continue
            needed, rows = places.get(
                "constant" if len(values) == 1 else interpolation, (-1, places["constant"][1])
            )
            if len(values) == needed or interpolation == "constant":
                found[name] = (
                    str(kind),
                    np.nan_to_num(values.reshape(len(values), -1)[rows].astype(np.float64)),
                )
            else:
                self.notes.append(
                    f"the {name} of {prims[0].GetPath()} do not fit its faces, and are left out"
                )
        return found

    def _dressed(
        self, part: Part, prims: list[Usd.Prim], looks: list[Look], primvars: dict[str, tuple[str, Floats]]
    ) -> Part:
        def first(names: list[str | None], *widths: int) -> str | None:
            return next(
                (one for one in names if one in primvars and primvars[one][1].shape[1] in widths), None
            )

        typed: list[str | None] = [
            name for name, (kind, _) in primvars.items() if kind.startswith("texCoord")
        ]
        uv_name = first([*(look.uv_name for look in looks), *_UV_NAMES, *typed], 2, 3)
        uvs = primvars[uv_name][1][:, :2] if uv_name else None
        normals = unit_rows(primvars["normals"][1]) if first(["normals"], 3) else None
        colours = None
        # A material hides displayColor, unless it reads it.
        if colour_name := first([look.colour_name for look in looks] or ["displayColor"], 3, 4):
            colours, given = np.ones((len(part.corners), 4)), primvars[colour_name][1]
            colours[:, : given.shape[1]] = given
            if first(["displayOpacity"], 1):
                colours[:, 3:] = primvars["displayOpacity"][1]
        return dataclasses.replace(
            part,
            uvs=uvs,
            normals=normals,
            colours=colours,
            materials=tuple(look.material for look in looks),
            double_sided=bool(UsdGeom.Gprim(prims[0]).GetDoubleSidedAttr().Get()),
            primvars={name: one for name, one in primvars.items() if name != "normals"},
        )

    def implicit(self, prims: list[Usd.Prim], bare: Part) -> Part:
        places = {"constant": (1, np.zeros(len(bare.corners), np.int64))}
        return self._dressed(bare, prims, self._looks_of(prims, 1)[0], self._primvars(prims, places))

    def mesh(self, prims: list[Usd.Prim], times: list[Usd.TimeCode]) -> Part:
        """Returns it in its own space. `prims` are the mesh and the instancers that draw it."""
        mesh, rig = UsdGeom.Mesh(prims[0]), Rig(prims[0], self._skeletons)
        cover = Cover(Shapes(self._time, self._subdivide), prims[0])
        points, places = cover.given_points, corner_places(mesh, self._time)
        # Where points are keyed, their default value is the form that was modelled.
        if times and np.shape(default := mesh.GetPointsAttr().Get()) == points.shape:
            points = np.array(default, np.float64)
        rest = rig.matrices(len(points), self._time, at_rest=True)
        primvars = self._primvars(prims, places)
        scheme = str(mesh.GetSubdivisionSchemeAttr().Get())
        if self._subdivide and scheme != "none":
            primvars.pop("normals", None)
        elif rest is not None and "normals" in primvars:
            turns = np.linalg.pinv(rest[:, :3, :3])[places["vertex"][1]]
            kind, normals = primvars["normals"]
            primvars["normals"] = kind, np.einsum("ci,cij->cj", normals, turns)
        if scheme != "none" and not self._subdivide and mesh.GetCreaseIndicesAttr().Get(self._time):
            self.notes.append(f"the creases of {mesh.GetPath()} need --subdivide")

        def posed(time: Usd.TimeCode) -> Floats:
            keyed = np.array(mesh.GetPointsAttr().Get(time), np.float64)
            if keyed.shape != points.shape:
                raise ValueError("its number of points changes, so it cannot be played as a cycle")
            return cover.points(rig.posed(keyed, time))

        looks, which = self._looks_of(prims, places["uniform"][0])
        at_corners = cover.corner_values(which[places["uniform"][1], None].astype(np.float64))
        bare = Part(
            prims[0].GetName(),
            cover.points(skinned(points, rest)),
            cover.counts,
            cover.corners,
            face_materials=at_corners[np.cumsum(cover.counts) - 1, 0].round().astype(np.int64)
            if which.any()
            else None,
            subdivision=scheme,
            morphs={name: cover.points(skinned(one, rest)) for name, one in rig.morphs(points).items()},
            cycle=np.array([posed(time) for time in times]) if times else None,
        )
        primvars = {name: (kind, cover.corner_values(values)) for name, (kind, values) in primvars.items()}
        return self._dressed(bare, prims, looks, primvars)


def _play(stage: Usd.Stage, name: str) -> Usd.Prim:
    """Gives every skeleton the SkelAnimation of a name, and returns that."""
    prims = list(stage.Traverse())
    animations = {prim.GetName(): prim for prim in prims if prim.IsA(UsdSkel.Animation)}
    if name not in animations:
        raise ValueError(f"it has no SkelAnimation called {name}; it has {', '.join(animations) or 'none'}")
    for prim in prims:
        if prim.IsA(UsdSkel.Skeleton):
            UsdSkel.BindingAPI.Apply(prim).CreateAnimationSourceRel().SetTargets([animations[name].GetPath()])
    return animations[name]


def _times(stage: Usd.Stage, cycle: Cycle) -> list[Usd.TimeCode]:
    root = _play(stage, cycle.name) if cycle.name else stage.GetPseudoRoot()
    keys = [
        time
        for prim in Usd.PrimRange(root, Usd.TraverseInstanceProxies())
        if prim.IsA(UsdSkel.Animation) or (prim.IsA(UsdGeom.Xformable) and not prim.IsA(UsdGeom.Camera))
        for attribute in prim.GetAuthoredAttributes()
        for time in attribute.GetTimeSamples()
    ] or [stage.GetStartTimeCode(), stage.GetEndTimeCode()]
    return [Usd.TimeCode(time) for time in cycle.times(min(keys), max(keys)).tolist()]


def model_of_stage(
    stage: Usd.Stage,
    file: Path,
    layout: Layout,
    time: Usd.TimeCode,
    purpose: str,
    subdivide: int,
    cycle: Cycle | None,
) -> Model:
    """Returns the shapes of `layout`, which was read from the stage at `time`.

    A cycle that has a name is bound to the skeletons, in the stage's edit target.
    """
    reader, times = _Reader(stage, file, time, subdivide), _times(stage, cycle) if cycle else []
    later = (read_layout(stage, one, purpose=purpose) for one in times)
    poses = [dict(zip(one.names, one.matrices, strict=True)) for one in later]
    own: dict[tuple[Usd.Prim, ...], Part] = {}
    parts = []
    for name, index, matrix in zip(layout.names, layout.mesh_indices, layout.matrices, strict=True):
        prims = drawn_prims(stage, name, time)
        if (key := tuple(prims)) not in own:
            try:
                own[key] = (
                    reader.mesh(prims, times)
                    if prims[0].IsA(UsdGeom.Mesh)
                    else reader.implicit(prims, Part.of(prims[0].GetName(), layout.meshes[index]))
                )
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from error
        part = own[key].moved(matrix)
        if times:
            steps = own[key].points[None] if own[key].cycle is None else own[key].cycle
            loop = transformed(np.asarray(steps), np.array([one.get(name, matrix) for one in poses])[:, None])
            part = dataclasses.replace(part, cycle=if_moving(loop))
        parts.append(part)
    if cycle and all(part.cycle is None for part in parts):
        raise ValueError("nothing in it moves, so it has no cycle")
    return Model(tuple(parts), tuple(dict.fromkeys(reader.notes)))
