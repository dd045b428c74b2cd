"""Reads plain keys straight from their F-curves. That evaluates no scene, so it is quick and always safe."""

from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ..common import Floats, column, fcurves

#: The properties that make up an object's own matrix.
TRANSFORMS = (
    *("location", "scale", "rotation_mode", "rotation_euler", "rotation_quaternion", "rotation_axis_angle"),
    *("delta_location", "delta_scale", "delta_rotation_euler", "delta_rotation_quaternion"),
)


def strips_of(holder: bpy.types.NlaTrack | bpy.types.NlaStrip) -> Iterator[bpy.types.NlaStrip]:
    for strip in holder.strips:
        yield strip
        yield from strips_of(strip)


def curves_of_action(action: bpy.types.Action | None) -> list[bpy.types.FCurve]:
    """Covers every slot of a layered action."""
    layers = getattr(action, "layers", ())
    bags = [bag for layer in layers for strip in layer.strips for bag in strip.channelbags] or [action]
    return [curve for bag in bags for curve in getattr(bag, "fcurves", ())]


def is_level(curve: bpy.types.FCurve) -> bool:
    """Returns whether the curve has one value at every frame."""
    names = ("co", "handle_left", "handle_right")
    heights = np.array([column(curve.keyframe_points, name, np.float32, 2)[:, 1] for name in names])
    return not (curve.modifiers or curve.sampled_points) and len(np.unique(heights)) <= 1


def _curves(owner: bpy.types.ID, *paths: str) -> list[bpy.types.FCurve]:
    return [one for one in fcurves(owner) if one.data_path in paths and not (one.mute or one.is_empty)]


def last_key(obj: bpy.types.Object) -> float:
    """Returns the frame of the last key that moves the object or a parent of it."""
    own = max((curve.range()[1] for curve in _curves(obj, *TRANSFORMS)), default=-np.inf)
    return float(max(own, last_key(obj.parent)) if obj.parent else own)


def number_of(owner: bpy.types.ID, path: str) -> object:
    """Returns a property as its F-curve would hold it, where a choice is a number."""
    value = owner.path_resolve(path)
    if not isinstance(value, str):
        return value
    holder, _, name = path.rpartition(".")
    return owner.path_resolve(holder).bl_rna.properties[name].enum_items[value].value


def values_at(owner: bpy.types.ID, path: str, frames: Floats) -> Floats:
    """Returns a row for each frame."""
    rows = np.tile(np.array(number_of(owner, path), float), (len(frames), 1))
    for curve in _curves(owner, path):
        rows[:, curve.array_index] = [curve.evaluate(frame) for frame in frames.tolist()]
    return rows


def _turns(obj: bpy.types.Object, frames: Floats) -> list[Matrix]:
    mode = obj.rotation_mode
    if mode == "AXIS_ANGLE":
        rows = values_at(obj, "rotation_axis_angle", frames).tolist()
        return [Quaternion(axis, angle).to_matrix() for angle, *axis in rows]
    name = "rotation_quaternion" if mode == "QUATERNION" else "rotation_euler"

    def turn(row: list[float]) -> Matrix:
        return (Quaternion(row).normalized() if mode == "QUATERNION" else Euler(row, mode)).to_matrix()

    deltas, own = (values_at(obj, path, frames).tolist() for path in (f"delta_{name}", name))
    return [turn(delta) @ turn(row) for delta, row in zip(deltas, own, strict=True)]


def _own_matrices(obj: bpy.types.Object, frames: Floats) -> list[Matrix]:
    if not _curves(obj, *TRANSFORMS):
        return [obj.matrix_basis.copy()] * len(frames)
    places = values_at(obj, "location", frames) + values_at(obj, "delta_location", frames)
    scales = values_at(obj, "scale", frames) * values_at(obj, "delta_scale", frames)
    return list(map(Matrix.LocRotScale, places.tolist(), _turns(obj, frames), scales.tolist()))


def matrices_at(obj: bpy.types.Object, frames: Floats) -> list[Matrix]:
    """Returns its world matrix at each frame. Only keys and plain parents may move it."""
    own = _own_matrices(obj, frames)
    if obj.parent is None:
        return own
    above, between = matrices_at(obj.parent, frames), obj.matrix_parent_inverse
    return [parent @ between @ child for parent, child in zip(above, own, strict=True)]
