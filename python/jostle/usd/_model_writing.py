"""Defines the parts of a `Model` as meshes, with their primvars and materials."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdShade, Vt

from .._layout.layout import Floats, Integers, grouped
from .._layout.model import Material, Model, Part
from ._material_writing import define_material, is_from_usd
from ._pictures import Keep, hold
from .stage.copies import define_faces, unused_path


def _integers(values: Integers) -> Vt.IntArray:
    return Vt.IntArray.FromNumpy(np.ascontiguousarray(values, np.int32))


def distinct_rows(rows: Floats) -> tuple[Floats, Integers]:
    """Returns them in order, and each row's index into them. `np.unique` takes several times as long."""
    order = np.lexsort(rows.T[::-1])
    ordered, is_new, indices = rows[order], np.ones(len(rows), np.bool_), np.empty(len(rows), np.int64)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    indices[order] = np.cumsum(is_new) - 1
    return ordered[is_new], indices


def set_primvar(mesh: UsdGeom.Mesh, part: Part, name: str, kind: str, at_corners: Floats) -> UsdGeom.Primvar:
    """Writes (c, n) values as a primvar of a type such as "normal3f[]", in the most compact interpolation."""
    value_type = Sdf.ValueTypeNames.Find(kind)
    distinct, indices = distinct_rows(at_corners)
    at_points = np.zeros((len(part.points), at_corners.shape[1]))
    at_points[part.corners] = at_corners
    # Subdivision smooths what is on the points, which would slide a texture, so UVs stay on the corners.
    if kind.startswith("texCoord") or not np.array_equal(at_points[part.corners], at_corners):
        interpolation, rows = "faceVarying", distinct
    elif len(distinct) == 1 and name != "normals":
        interpolation, rows = "constant", distinct
    else:
        interpolation, rows = "vertex", at_points
    array_class = value_type.arrayType.type.pythonClass
    values = array_class.FromNumpy(np.ascontiguousarray(rows[:, 0] if rows.shape[1] == 1 else rows))
    is_single = interpolation == "constant" and not value_type.isArray
    primvar = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar(
        name, value_type if is_single else value_type.arrayType, interpolation
    )
    primvar.Set(values[0] if is_single else values)
    if interpolation == "faceVarying":
        primvar.SetIndices(_integers(indices))
    return primvar


def _primvars(part: Part) -> dict[str, tuple[str, Floats]]:
    found = {name: one for name, one in part.primvars.items() if len(one[1]) == len(part.corners)}
    if part.uvs is not None:
        found.setdefault("st", ("texCoord2f[]", part.uvs))
    if part.normals is not None:
        found["normals"] = "normal3f[]", part.normals
    # A viewport that draws no materials shows displayColor, and a painted material reads it.
    plain = [one for one in part.materials if not is_from_usd(one)]
    if "displayColor" not in found and (plain or part.colours is not None):
        tints = np.array([*(one.colour for one in part.materials), (1, 1, 1)], float)[part.corner_materials()]
        found["displayColor"] = "color3f[]", tints if part.colours is None else tints * part.colours[:, :3]
    if part.colours is not None and (part.colours[:, 3] < 1).any():
        found.setdefault("displayOpacity", ("float[]", part.colours[:, 3:]))
    return found


class ModelWriter:
    """Writes parts anywhere on a stage, and each of their materials once, beneath one scope.

    A binding does not work from inside an instance to a material outside it, so put the scope within
    whatever will be referenced.
    """

    def __init__(self, stage: Usd.Stage, scope: Sdf.Path | str, keep: Keep = hold) -> None:
        """`keep` gives files to the pictures that are held as bytes."""
        self._stage, self._scope, self._keep = stage, Sdf.Path(scope), keep
        self._materials: dict[tuple[Material, bool], UsdShade.Material] = {}

    def material(self, material: Material, painted: bool = False) -> UsdShade.Material:
        """With `painted`, it is for parts that have `colours`."""
        painted = painted and not is_from_usd(material) and "colour" not in material.textures
        if (material, painted) not in self._materials:
            if not self._stage.GetPrimAtPath(self._scope):
                UsdGeom.Scope.Define(self._stage, self._scope)
            path = unused_path(self._stage, self._scope, material.name or "Material")
            self._materials[material, painted] = define_material(
                self._stage, path, material, self._keep, painted
            )
        return self._materials[material, painted]

    def part(self, path: Sdf.Path | str, part: Part) -> UsdGeom.Mesh:
        """Defines it at rest. Its morphs and its cycle are not written."""
        mesh = define_faces(self._stage, path, part.points, part.counts, part.corners)
        mesh.GetSubdivisionSchemeAttr().Set(part.subdivision)
        if part.double_sided:
            mesh.CreateDoubleSidedAttr(True)
        for name, (kind, values) in _primvars(part).items():
            set_primvar(mesh, part, name, kind, values)
        if not part.materials:
            return mesh
        groups = {0: np.arange(0)} if part.face_materials is None else grouped(part.face_materials)
        for index, faces in groups.items():
            if index < 0:
                continue
            material, bound = self.material(part.materials[index], part.colours is not None), mesh.GetPrim()
            if len(groups) > 1:
                name = unused_path(self._stage, mesh.GetPath(), material.GetPath().name).name
                binding = UsdShade.MaterialBindingAPI.Apply(bound)
                bound = binding.CreateMaterialBindSubset(name, _integers(faces)).GetPrim()
            UsdShade.MaterialBindingAPI.Apply(bound).Bind(material)
        return mesh


def model_definer(model: Model) -> Callable[[Usd.Stage, Sdf.Path], Usd.Prim]:
    """Returns what defines a whole model at a path, with its materials inside it."""

    def define(stage: Usd.Stage, path: Sdf.Path) -> Usd.Prim:
        root = UsdGeom.Xform.Define(stage, path).GetPrim()
        writer = ModelWriter(stage, UsdGeom.Scope.Define(stage, path.AppendChild("Looks")).GetPath())
        for part in model.parts:
            writer.part(unused_path(stage, path, part.name or "Mesh"), part)
        return root

    return define
