"""Makes Blender meshes from arrays, and joins meshes with their UVs, normals, attributes and materials.

Blender's own ways of joining will not do: its operator cannot run in a handler, and the nodes of 3.4 lose UV
maps and custom normals.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common import Floats, column

#: A corner attribute that holds a mesh's normals while it is moved, mirrored and joined.
_NORMALS = "jostle_normals"
#: The property, the type and the shape of each kind of attribute that a material can read.
_COLUMNS: dict[str, tuple[Any, ...]] = {
    "FLOAT": ("value", np.float32),
    "INT": ("value", np.int32),
    "BOOLEAN": ("value", np.bool_),
    "FLOAT2": ("vector", np.float32, 2),
    "FLOAT_VECTOR": ("vector", np.float32, 3),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "BYTE_COLOR": ("color", np.float32, 4),
}
_DOMAINS = {"POINT": "vertices", "CORNER": "loops", "FACE": "polygons"}
#: Newer Blenders list these among the attributes. They are carried in other ways.
_BUILT_IN = ("position", "material_index", "sharp_face", "custom_normal")


def set_points(mesh: bpy.types.Mesh, points: ArrayLike) -> None:
    mesh.vertices.foreach_set("co", np.asarray(points, np.float32).ravel())
    mesh.update()


def smooth_mesh(
    name: str, points: Floats, counts: NDArray[Any], corners: NDArray[Any], uvs: Floats | None = None
) -> bpy.types.Mesh:
    """Returns a new mesh. `counts` says how many corners each face has, and `uvs` has a row for each."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(points))
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(counts))
    mesh.vertices.foreach_set("co", points.astype(np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", corners.astype(np.uint32))
    mesh.polygons.foreach_set("loop_start", (np.cumsum(counts) - counts).astype(np.uint32))
    if bpy.app.version < (4, 0):
        mesh.polygons.foreach_set("loop_total", counts.astype(np.uint32))
    mesh.update(calc_edges=True)
    mesh.polygons.foreach_set("use_smooth", np.ones(len(counts), np.bool_))
    if uvs is not None:
        mesh.uv_layers.new(name="UVMap").data.foreach_set("uv", uvs.astype(np.float32).ravel())
    return mesh


def has_own_normals(mesh: bpy.types.Mesh) -> bool:
    """Returns whether its shading depends on more than which faces are smooth."""
    if hasattr(mesh, "use_auto_smooth"):
        return bool(mesh.use_auto_smooth)
    return bool(mesh.has_custom_normals or "sharp_edge" in mesh.attributes)


def _corner_normals(mesh: bpy.types.Mesh) -> NDArray[np.float32]:
    if hasattr(mesh, "calc_normals_split"):
        mesh.calc_normals_split()
    return column(mesh.loops, "normal", np.float32, 3)


def hold_normals(mesh: bpy.types.Mesh, linear: Floats) -> None:
    """Notes the normals as this 3x3 matrix would carry them, for `restore_normals`."""
    carried = (_corner_normals(mesh) @ np.linalg.pinv(linear)).astype(np.float32)
    mesh.attributes.new(_NORMALS, "FLOAT_VECTOR", "CORNER").data.foreach_set("vector", carried.ravel())


def restore_normals(mesh: bpy.types.Mesh, turn: Floats) -> None:
    """Makes custom normals of any that were held. Blender keeps those relative to the faces, so they bend."""
    if _NORMALS not in mesh.attributes:
        return
    normals = column(mesh.attributes[_NORMALS].data, "vector", np.float32, 3) @ turn.T
    mesh.attributes.remove(mesh.attributes[_NORMALS])
    if hasattr(mesh, "use_auto_smooth"):
        mesh.use_auto_smooth, mesh.auto_smooth_angle = True, np.pi
    mesh.normals_split_custom_set(normals / np.maximum(np.linalg.norm(normals, axis=1), 1e-30)[:, None])


def looks_of(mesh: bpy.types.Mesh) -> dict[tuple[str, str, str], NDArray[Any]]:
    """Returns its UV maps and attributes by name, type and domain. The type of a UV map is "UV"."""
    looks = {(one.name, "UV", "CORNER"): column(one.data, "uv", np.float32, 2) for one in mesh.uv_layers}
    for one in mesh.attributes:
        is_special = one.name.startswith(".") or one.name in _BUILT_IN or one.name in mesh.uv_layers
        if one.data_type in _COLUMNS and one.domain in _DOMAINS and not is_special:
            looks[one.name, one.data_type, one.domain] = column(one.data, *_COLUMNS[one.data_type])
    return looks


def digest_of_looks(mesh: bpy.types.Mesh) -> bytes:
    """Hashes all that shades the mesh: its faces, UVs, attributes, normals and materials."""
    looks = looks_of(mesh)
    names = list(looks), _usual_names(mesh), [one and one.name for one in mesh.materials]
    digest = hashlib.sha1(repr(names).encode())
    for values in (
        *looks.values(),
        column(mesh.loops, "vertex_index", np.int32),
        column(mesh.polygons, "material_index", np.int32),
        column(mesh.polygons, "use_smooth", np.bool_),
        *([_corner_normals(mesh)] if has_own_normals(mesh) else []),
    ):
        digest.update(values.tobytes())
    return digest.digest()


def _usual_names(mesh: bpy.types.Mesh) -> tuple[str | None, str | None]:
    """Returns the UV map and the colours that a material reads when it names none."""
    colours = mesh.color_attributes
    return (
        next((one.name for one in mesh.uv_layers if one.active_render), None),
        colours[colours.render_color_index].name if 0 <= colours.render_color_index < len(colours) else None,
    )


def _join_looks(whole: bpy.types.Mesh, meshes: Sequence[bpy.types.Mesh]) -> None:
    each, usual = [looks_of(mesh) for mesh in meshes], [_usual_names(mesh) for mesh in meshes]
    uvs, colours = (next(filter(None, names), None) for names in zip(*usual, strict=True))
    keys = {key[0]: key for looks in reversed(each) for key in looks}
    for looks, (own_uvs, _) in zip(each, usual, strict=True):
        if uvs and own_uvs:  # Its textures find their map, whatever that is called.
            looks[keys[uvs]] = looks[own_uvs, "UV", "CORNER"]
    for key in keys.values():
        name, kind, domain = key
        like = next(looks[key] for looks in each if key in looks)
        sizes = [len(getattr(mesh, _DOMAINS[domain])) for mesh in meshes]
        rows = [
            looks.get(key, np.zeros((size, *like.shape[1:]), like.dtype))
            for looks, size in zip(each, sizes, strict=True)
        ]
        layer = whole.uv_layers.new(name=name) if kind == "UV" else whole.attributes.new(name, kind, domain)
        if layer:  # A mesh holds only eight UV maps.
            layer.data.foreach_set("uv" if kind == "UV" else _COLUMNS[kind][0], np.concatenate(rows).ravel())
    if uvs and uvs in whole.uv_layers:
        whole.uv_layers.active = whole.uv_layers[uvs]
        whole.uv_layers[uvs].active_render = True
    if colours:
        index = whole.color_attributes.find(colours)
        whole.color_attributes.active_color_index = whole.color_attributes.render_color_index = index


def joined(name: str, meshes: Sequence[bpy.types.Mesh], points: Floats) -> bpy.types.Mesh:
    """Returns a new mesh that has the faces of them all, on these points, which are theirs in order."""

    def faces(name: str, dtype: type[np.generic]) -> list[NDArray[Any]]:
        return [column(mesh.polygons, name, dtype) for mesh in meshes]

    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    corners = [column(mesh.loops, "vertex_index", np.int32) + firsts[k] for k, mesh in enumerate(meshes)]
    whole = smooth_mesh(name, points, np.concatenate(faces("loop_total", np.int32)), np.concatenate(corners))
    whole.polygons.foreach_set("use_smooth", np.concatenate(faces("use_smooth", np.bool_)))
    slots = [list(mesh.materials) or [None] for mesh in meshes]
    materials = list(dict.fromkeys(material for own in slots for material in own))
    for material in materials if any(materials) else ():
        whole.materials.append(material)
    indices = [
        np.array([materials.index(material) for material in own], np.int32).take(used, mode="clip")
        for own, used in zip(slots, faces("material_index", np.int32), strict=True)
    ]
    whole.polygons.foreach_set("material_index", np.concatenate(indices))
    _join_looks(whole, meshes)
    return whole
