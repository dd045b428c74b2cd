"""Reads a density mask: a vertex group or an attribute, as the modifiers leave it."""

from typing import TYPE_CHECKING

import bpy
import numpy as np

from ..common import Floats, column

if TYPE_CHECKING:  # the reader needs the settings, which list the masks
    from ..reader import SceneReader

_COLOURS = ("FLOAT_COLOR", "BYTE_COLOR")
_NUMBERS: dict[str, type[np.generic]] = {"FLOAT": np.float32, "BOOLEAN": np.bool_}


def _is_mask(attribute: bpy.types.Attribute) -> bool:
    is_shown = not attribute.name.startswith((".", "sharp_"))
    return is_shown and attribute.data_type in (*_COLOURS, *_NUMBERS) and attribute.domain != "EDGE"


def mask_names(context: bpy.types.Context) -> list[str]:
    """The masks that the selected objects have."""
    found: set[str] = set()
    for obj in context.selected_objects:
        if obj.type == "MESH":
            evaluated = obj.evaluated_get(context.view_layer.depsgraph)
            found.update(
                one.name for one in (*obj.vertex_groups, *filter(_is_mask, evaluated.data.attributes))
            )
    return sorted(found)


def _attribute_shares(mesh: bpy.types.Mesh, attribute: bpy.types.Attribute) -> Floats:
    """A colour counts by its brightest channel. A point takes the mean of the corners or faces round it."""
    if attribute.data_type in _COLOURS:
        values = column(attribute.data, "color", np.float32, 4)[:, :3].max(axis=1)
    else:
        values = column(attribute.data, "value", _NUMBERS[attribute.data_type])
    if attribute.domain == "POINT":
        return np.asarray(values, np.float64)
    if attribute.domain == "FACE":
        values = values.repeat(column(mesh.polygons, "loop_total", np.int32))
    points, count = column(mesh.loops, "vertex_index", np.int32), len(mesh.vertices)
    return np.asarray(np.bincount(points, values, count) / np.bincount(points, minlength=count).clip(1))


def _group_shares(mesh: bpy.types.Mesh, index: int) -> Floats:
    shares = np.zeros(len(mesh.vertices))
    for k, vertex in enumerate(mesh.vertices):
        for member in vertex.groups:
            if member.group == index:
                shares[k] = member.weight
    return shares


def _shares_of(evaluated: bpy.types.Object, name: str) -> Floats | None:
    """Returns a share from 0 to 1 for each point of the object's mesh, or None if it has no such mask."""
    if evaluated.type != "MESH":
        return None
    try:
        mesh = evaluated.to_mesh()
        if (attribute := mesh.attributes.get(name)) and _is_mask(attribute):
            shares = _attribute_shares(mesh, attribute)
        elif group := evaluated.vertex_groups.get(name):
            shares = _group_shares(mesh, group.index)
        else:
            return None
    finally:
        evaluated.to_mesh_clear()
    return np.asarray(np.nan_to_num(shares).clip(0, 1))


def masks_on(
    context: bpy.types.Context, reader: "SceneReader", obj: bpy.types.Object, options: bpy.types.bpy_struct
) -> dict[int, Floats]:
    """Returns the engine's `masks` for one surface. They are empty if it lacks the mask in `options`."""
    if not options.mask or not (ids := reader.shapes_of(obj)):
        return {}
    shares = _shares_of(obj.evaluated_get(context.view_layer.depsgraph), options.mask)
    if shares is None or len(shares) != len(reader.scene.mesh(ids[0]).points):
        return {}
    return {ids[0]: 1 - shares if options.invert_mask else shares}
