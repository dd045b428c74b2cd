"""Writes copies of prims, as one point instancer or as a group of separate prims."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade, Vt

from ..._layout.layout import Floats, Geometry, Integers, Prop, grouped
from ..._layout.matrices import affine, is_flat, quaternion, turns_scales_and_rests
from ..._layout.model import Model
from .edits import batches
from .extents import refresh_bounds
from .instances import HAS_FLOAT_ORIENTATIONS, orientations, vectors
from .looks import Original, Originals, bound_material, materials
from .marks import clear_marks
from .reading import CHILDREN, default_time, from_usd, is_component, resets
from .referrers import referrers, refusal
from .undoing import all_or_nothing, will_edit

#: Saved layers hold this name.
_PLACING_OP = "xformOp:transform:prop"
#: Writes something that is not in the stage yet, at a path.
Definer = Callable[[Usd.Stage, Sdf.Path], Usd.Prim]


class Source(NamedTuple):
    """What is copied. A copy's matrix is applied after `matrix`."""

    name: str
    content: Original | Definer
    matrix: Floats


def _identifier(name: str) -> str:
    """Keeps the letters of any script, if this USD takes them."""
    is_valid = Sdf.Path.IsValidIdentifier
    plain = "".join(one if is_valid(f"_{one}") else "_" for one in unicodedata.normalize("NFC", name))
    return plain if is_valid(plain) else f"_{plain}"


def unused_path(stage: Usd.Stage, parent: Sdf.Path, name: str) -> Sdf.Path:
    stem = _identifier(name)
    path, number = parent.AppendChild(stem), 1
    while stage.GetPrimAtPath(path):
        number += 1
        path = parent.AppendChild(f"{stem}{number}")
    return path


def define_faces(
    stage: Usd.Stage, path: Sdf.Path | str, points: Floats, counts: Integers, corners: Integers
) -> UsdGeom.Mesh:
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreatePointsAttr(vectors(points))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(counts.astype(np.int32)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(corners.astype(np.int32)))
    mesh.CreateExtentAttr(vectors(np.array([points.min(axis=0), points.max(axis=0)])))
    mesh.CreateSubdivisionSchemeAttr("none")
    return mesh


def define_mesh(stage: Usd.Stage, path: Sdf.Path | str, geometry: Geometry) -> UsdGeom.Mesh:
    points, triangles = geometry
    return define_faces(stage, path, points, np.full(len(triangles), 3), triangles.ravel())


def anchor(positions: Floats) -> Floats:
    """Returns a place for an instancer, from which no position is larger, and so coarser as a float."""
    return np.clip(0, positions.min(axis=0), positions.max(axis=0)) if len(positions) else np.zeros(3)


def _to_usd(matrix: Floats) -> Gf.Matrix4d:
    return Gf.Matrix4d(matrix.T.tolist())


class Copier:
    """Writes beneath one prim. Its callers see to it that a failure changes nothing."""

    def __init__(self, originals: Originals, home: Usd.Prim, time: Usd.TimeCode) -> None:
        self._originals, self._home, self._time, self._stage = originals, home, time, home.GetStage()

    def _holder(self, kind: str, name: str, place: Floats) -> Usd.Prim:
        """Defines a prim that stands at a place in the world, and is neither turned nor scaled there."""
        parent = from_usd(UsdGeom.XformCache(self._time).GetLocalToWorldTransform(self._home))
        if is_flat(parent):
            raise ValueError(f"nothing can be put beneath {self._home.GetPath()}, because its scale is zero")
        path = unused_path(self._stage, self._home.GetPath(), name)
        # What refers to the home would get the copies too.
        for referrer in referrers(self._home):
            if referrer.IsInstance() or referrer.IsInstanceProxy():
                raise refusal(self._home, referrer)
            while referrer.GetChild(path.name):
                path = unused_path(self._stage, self._home.GetPath(), f"{path.name}_")
        will_edit(self._stage, path)
        prim = self._stage.DefinePrim(path, kind)
        for referrer in referrers(prim):
            will_edit(self._stage, referrer.GetPath())
            referrer.SetActive(False)
        if np.array_equal(parent, np.eye(4)):
            UsdGeom.Xformable(prim).AddTranslateOp().Set(Gf.Vec3d(*place.tolist()))
        else:
            local = np.asarray(np.linalg.solve(parent, affine(offset=place)), np.float64)
            UsdGeom.Xformable(prim).AddTransformOp().Set(_to_usd(local))
        return prim

    def _refer(self, path: Sdf.Path, original: Original, matrix: Floats) -> Usd.Prim:
        """Defines a prim that refers to the original, and so looks like it and follows its changes."""
        source = original.prim.GetPath()
        for part in Usd.PrimRange(original.prim, CHILDREN):
            if part != original.prim and resets(part):
                raise ValueError(
                    f"{source} cannot be copied, because {part.GetPath()} resets its transform stack, and so "
                    "would not follow the copies"
                )
        prim = self._stage.DefinePrim(path, "" if original.prim.IsA(UsdGeom.Xformable) else "Xform")
        # The original may be hidden or removed, now or later.
        prim.SetActive(True)
        prim.GetReferences().AddInternalReference(source)
        xformable = UsdGeom.Xformable(prim)
        xformable.CreateVisibilityAttr("inherited")
        if (purpose := UsdGeom.Imageable(original.prim).ComputePurpose()) != xformable.ComputePurpose():
            xformable.CreatePurposeAttr(purpose)
        prim.CreateAttribute(_PLACING_OP, Sdf.ValueTypeNames.Matrix4d, False).Set(_to_usd(matrix))
        xformable.CreateXformOpOrderAttr([_PLACING_OP])
        clear_marks(prim)
        for name, (kind, values, size) in self._originals.primvars(original).items():
            primvar = UsdGeom.PrimvarsAPI(prim).CreatePrimvar(
                name, kind, "constant", size if size > 1 else -1
            )
            for time, value in values.items():
                primvar.Set(value, Usd.TimeCode.Default() if time is None else time)
        for way, purpose, material in list(materials(original)):
            part, wanted = prim.GetPrimAtPath(way), material.ReplacePrefix(source, path)
            if bound_material(part, purpose) != wanted:
                binding = UsdShade.MaterialBindingAPI.Apply(part)
                binding.Bind(UsdShade.Material.Get(self._stage, wanted), materialPurpose=purpose)
        return prim

    def _prototype(self, path: Sdf.Path, source: Source, matrix: Floats) -> None:
        if not isinstance(source.content, Original):
            prim = source.content(self._stage, path)
            if not np.array_equal(matrix, np.eye(4)):
                UsdGeom.Xformable(prim).AddTransformOp().Set(_to_usd(matrix))
        elif (prim := self._refer(path, source.content, matrix)).GetMetadata("kind"):
            Usd.ModelAPI(prim).SetKind("subcomponent")  # a model may stand only beneath a group

    def instancer(
        self, name: str, sources: Sequence[Source], which: Integers, matrices: Floats, place: Floats
    ) -> str:
        """Writes an instance of `sources[which[k]]` at each world matrix, and returns the instancer's path.

        An instance cannot be sheared, and some renderers draw a mirrored one inside out. So each mirror or
        shear goes into a prototype of its own.
        """
        instancer = UsdGeom.PointInstancer(self._holder("PointInstancer", name, place))
        scope = UsdGeom.Scope.Define(self._stage, instancer.GetPath().AppendChild("Prototypes")).GetPath()
        turns, scales, rests = turns_scales_and_rests(matrices[:, :3, :3])
        keys = np.column_stack([which, rests.reshape(-1, 9).round(7) + 0.0])
        _, firsts, indices = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        paths = []
        for first in firsts:
            source = sources[which[first]]
            paths.append(unused_path(self._stage, scope, source.name))
            self._prototype(paths[-1], source, affine(rests[first]) @ source.matrix)
        instancer.CreatePrototypesRel().SetTargets(paths)
        instancer.CreateProtoIndicesAttr(Vt.IntArray.FromNumpy(indices.astype(np.int32).ravel()))
        instancer.CreatePositionsAttr(vectors(matrices[:, :3, 3] - place))
        instancer.CreateScalesAttr(vectors(scales))
        instancer.CreateOrientationsAttr(orientations(quaternion(turns), halves=True))
        if HAS_FLOAT_ORIENTATIONS:
            instancer.CreateOrientationsfAttr(orientations(quaternion(turns), halves=False))
        if paths and (extent := instancer.ComputeExtentAtTime(self._time, self._time)):
            instancer.CreateExtentAttr(extent)
        refresh_bounds([self._home], self._time)
        return str(instancer.GetPath())

    def _original(self, group: Sdf.Path, source: Source) -> Original:
        """A prop from another file is written once, into a class, which is not drawn."""
        if isinstance(source.content, Original):
            return source.content
        scope = self._stage.DefinePrim(group.AppendChild("Prototypes"), "Scope")
        scope.SetSpecifier(Sdf.SpecifierClass)
        path = unused_path(self._stage, scope.GetPath(), source.name)
        return Original(source.content(self._stage, path), np.eye(4))

    def prims(
        self,
        name: str,
        sources: Sequence[Source],
        which: Integers,
        matrices: Floats,
        written: Callable[[int, Sdf.PrimSpec], None] = lambda k, spec: None,
    ) -> tuple[str, list[str]]:
        """Writes the same as a group of components, and returns the group's path and theirs.

        `written` hears of each copy but the first of its source. It may edit the spec, but not use the stage.
        """
        group, target = self._holder("Xform", name, np.zeros(3)), self._stage.GetEditTarget()
        Usd.ModelAPI(group).SetKind("group")
        stems = [_identifier(source.name) for source in sources]
        names = [f"{stems[source]}_{k}" for k, source in enumerate(which.tolist())]
        layer, parent = target.GetLayer(), target.MapToSpecPath(group.GetPath())
        for source, (first, *others) in grouped(which).items():
            original, inner = self._original(group.GetPath(), sources[source]), sources[source].matrix
            prim = self._refer(group.GetPath().AppendChild(names[first]), original, matrices[first] @ inner)
            Usd.ModelAPI(prim).SetKind("component")
            model = parent.AppendChild(names[first])
            for batch in batches(others):
                with Sdf.ChangeBlock():
                    for k in batch:
                        Sdf.CopySpec(layer, model, layer, path := parent.AppendChild(names[k]))
                        spec = layer.GetPrimAtPath(path)
                        spec.attributes[_PLACING_OP].default = _to_usd(matrices[k] @ inner)
                        written(k, spec)
        refresh_bounds([self._home], self._time)
        return str(group.GetPath()), [f"{group.GetPath()}/{one}" for one in names]


def _bare(geometry: Geometry) -> Definer:
    return lambda stage, path: define_mesh(stage, path, geometry).GetPrim()


def add_copies(
    stage: Usd.Stage,
    name: str,
    props: Sequence[Prop],
    which: Integers,
    matrices: Floats,
    time: float | Usd.TimeCode | None = None,
    *,
    instancer: bool = True,
    definer: Callable[[Model], Definer] | None = None,
) -> str:
    """Adds a copy of `props[which[k]]` at each world matrix, and returns the path of what holds them.

    That goes beneath the default prim, so that references to the stage get it. Without `definer`, a prop
    from another file is written as bare triangles.
    """
    code, home = default_time(stage, time), stage.GetDefaultPrim()
    originals, sources = Originals(stage, code), []
    for prop in props:
        if prop.source:
            original = originals[prop.source]
            sources.append(
                Source(prop.name, original, affine(offset=-np.array(prop.origin)) @ original.matrix)
            )
        else:
            content = definer(prop.model) if definer and prop.model else _bare(prop.geometry)
            sources.append(Source(prop.name, content, np.eye(4)))
    if (
        not home
        or not home.IsDefined()
        or any(one.IsInstance() or one.IsInstanceProxy() for one in (home, *referrers(home)))
        or home.IsA(UsdGeom.Boundable)
        or any(isinstance(one.content, Original) and one.content.prim == home for one in sources)
        or (not instancer and is_component(home))  # they would be its parts, and no props of their own
    ):
        home = stage.GetPseudoRoot()
    copier = Copier(originals, home, code)
    with all_or_nothing(stage):
        if instancer:
            return copier.instancer(name, sources, which, matrices, anchor(matrices[:, :3, 3]))
        return copier.prims(name, sources, which, matrices)[0]
