"""Meshes that are written once, and prototypes that refer to them and change only their points."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, Usd, UsdGeom, Vt

from ..._arguments import Floats, Integers
from ..._layout.model import Part
from .._model_writing import ModelWriter, distinct_rows
from ..stage.copies import unused_path
from ..stage.edits import batches
from ..stage.instances import vectors
from .rows import box

#: (m, 3) vectors for each of several prototypes.
Shapes: TypeAlias = Iterable[NDArray[Any]]
_TYPES = Sdf.ValueTypeNames


class Normals(NamedTuple):
    """A part's normals, of which a hard edge has several at one point."""

    #: The point that each is at.
    points: Integers
    values: Floats
    #: For each corner, its normal. With None there is one normal for each point.
    indices: Integers | None = None

    @classmethod
    def of(cls, part: Part) -> Normals:
        """A subdivision surface has none, since it makes its own."""
        if part.normals is None or part.subdivision != "none":
            return cls(np.zeros(0, np.int64), np.zeros((0, 3)))
        at_points = np.tile((0.0, 1.0, 0.0), (len(part.points), 1))
        at_points[part.corners] = part.normals
        if np.array_equal(at_points[part.corners], part.normals):
            return cls(np.arange(len(at_points)), at_points)
        pairs, indices = distinct_rows(np.column_stack([part.corners, part.normals]))
        return cls(pairs[:, 0].astype(np.int64), pairs[:, 1:], indices)


def define_part(writer: ModelWriter, path: Sdf.Path, part: Part, normals: Normals) -> UsdGeom.Mesh:
    """Its normals are laid out so that any bent form of it can keep their indices."""
    mesh = writer.part(path, dataclasses.replace(part, normals=None))
    if len(normals.points):
        interpolation = "vertex" if normals.indices is None else "faceVarying"
        primvar = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("normals", _TYPES.Normal3fArray, interpolation)
        primvar.Set(vectors(normals.values))
        if normals.indices is not None:
            primvar.SetIndices(Vt.IntArray.FromNumpy(normals.indices.astype(np.int32)))
    return mesh


def _spec(stage: Usd.Stage, path: Sdf.Path) -> Sdf.PrimSpec:
    target = stage.GetEditTarget()
    return Sdf.CreatePrimInLayer(target.GetLayer(), target.MapToSpecPath(path))


def define_copies(shared: Usd.Prim, paths: Sequence[Sdf.Path]) -> None:
    """Makes a prim a class, which is not drawn, and defines prims that refer to it."""
    stage, kind, reference = shared.GetStage(), shared.GetTypeName(), Sdf.Reference("", shared.GetPath())
    shared.SetSpecifier(Sdf.SpecifierClass)
    for batch in batches(paths):
        with Sdf.ChangeBlock():
            for path in batch:
                spec = _spec(stage, path)
                spec.specifier, spec.typeName = Sdf.SpecifierDef, kind
                spec.referenceList.Prepend(reference)


class Prototypes:
    """Adds prototypes to an instancer. Each is a mesh, or with several parts an Xform that holds meshes.

    All of them are listed whatever frames are baked, so an index means the same in every range. One that
    is never given a shape of its own has that of `parts`.
    """

    def __init__(
        self,
        instancer: UsdGeom.PointInstancer,
        writer: ModelWriter,
        parts: Sequence[Part],
        shared_name: str,
        names: Iterable[str],
    ) -> None:
        stage, home = instancer.GetPrim().GetStage(), instancer.GetPath()
        scope = UsdGeom.Scope.Define(stage, home.AppendChild("Prototypes")).GetPath()
        shared = home.AppendChild(shared_name)
        self._stage, self._paths = stage, [scope.AppendChild(name) for name in names]
        self.normals = [Normals.of(part) for part in parts]
        if len(parts) > 1:
            UsdGeom.Xform.Define(stage, shared)
        self._ways = []  # from a prototype to each of its meshes
        for part, normals in zip(parts, self.normals, strict=True):
            path = shared if len(parts) == 1 else unused_path(stage, shared, part.name or "Mesh")
            self._ways.append(define_part(writer, path, part, normals).GetPath().MakeRelativePath(shared))
        self.shared = stage.GetPrimAtPath(shared)
        define_copies(self.shared, self._paths)
        targets = instancer.CreatePrototypesRel()
        targets.SetTargets([*targets.GetTargets(), *self._paths])

    def reshape(self, indices: Sequence[int], points: Sequence[Shapes], normals: Sequence[Shapes]) -> None:
        """Takes for each part the points of these prototypes, and their normals in the order of `normals`."""
        with Sdf.ChangeBlock():
            for way, of_part, normals_of_part in zip(self._ways, points, normals, strict=True):
                for index, bent, turned in zip(indices, of_part, normals_of_part, strict=True):
                    spec = _spec(self._stage, way.MakeAbsolutePath(self._paths[index]))
                    Sdf.AttributeSpec(spec, "points", _TYPES.Point3fArray).default = vectors(bent)
                    Sdf.AttributeSpec(spec, "extent", _TYPES.Float3Array).default = box(bent)
                    if len(turned):
                        attribute = Sdf.AttributeSpec(spec, "primvars:normals", _TYPES.Normal3fArray)
                        attribute.default = vectors(turned)
