"""Keeps the changes that the artist has made to animated properties, but has not keyed yet.

Evaluating a scene at another frame writes every F-curve's value into the file's data. A scratch scene would
write nothing back, but it runs no rigid bodies, and drivers that read the real scene's frame stand still in
it. So we note every property that a change of frame can write, and put back those that it changed.
"""

import contextlib
import functools
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

import bpy

from .curves import curves_of_action, strips_of

#: A property, as a struct and the data path from it.
_Property: TypeAlias = tuple[bpy.types.bpy_struct, str]
#: Splits a data path into its owner's path, and either a custom property's name or an attribute's.
_LAST_STEP = re.compile(r'(.*?)(?:\["((?:[^"\\]|\\.)*)"\]|\.?(\w+))', re.DOTALL)
#: Setting one property can clamp or reset another, as a shape key's range does its value.
_MOST_PASSES = 4


def _data_blocks() -> Iterator[bpy.types.ID]:
    """Yields every data block, and the node trees that materials, worlds and the like have inside them."""
    for kind in bpy.data.bl_rna.properties:
        for block in getattr(bpy.data, kind.identifier) if kind.type == "COLLECTION" else ():
            yield block
            if tree := getattr(block, "node_tree", None):
                yield tree


def _keyed_paths(action: bpy.types.Action) -> list[str]:
    """Covers every slot of a layered action: noting a property that is not animated does no harm."""
    paths = {curve.data_path for curve in curves_of_action(action)}
    return sorted({re.sub(r"\[\d+\]$", "", path) for path in paths})  # an array is noted whole


def _animated() -> Iterator[_Property]:
    paths_of = functools.cache(_keyed_paths)
    for block in _data_blocks():
        if animation := getattr(block, "animation_data", None):
            strips = [strip for track in animation.nla_tracks for strip in strips_of(track)]
            yield from ((strip, curve.data_path) for strip in strips for curve in strip.fcurves)
            # While a strip is being tweaked, Blender does not say which action it has set aside.
            actions = set(bpy.data.actions) if animation.use_tweak_mode else {animation.action}
            for action in actions.union(strip.action for strip in strips) - {None}:
                yield from ((block, path) for path in paths_of(action))
    # Two things are animated without F-curves: the camera, by markers, and the points of masks.
    yield from ((scene, "camera") for scene in bpy.data.scenes)
    for layer in (layer for mask in bpy.data.masks for layer in mask.layers):
        for point in (point for spline in layer.splines for point in spline.points):
            yield from ((point, name) for name in ("co", "handle_left", "handle_right", "weight"))


def frozen(value: Any) -> Any:
    """Copies a vector or an array, which would otherwise go on showing the property's latest value."""
    if isinstance(value, str | bpy.types.bpy_struct) or not hasattr(value, "__getitem__"):
        return value
    return tuple(map(frozen, value))


def _read(root: bpy.types.bpy_struct, path: str) -> Any:
    return frozen(root.path_resolve(path))


def _write(root: bpy.types.bpy_struct, path: str, value: Any) -> None:
    steps = _LAST_STEP.fullmatch(path)
    assert steps, path
    owner = root.path_resolve(steps[1]) if steps[1] else root
    if steps[3]:
        setattr(owner, steps[3], value)
        return
    name = bpy.utils.unescape_identifier(steps[2])
    if isinstance(value, tuple):
        owner[name][:] = value
    else:
        owner[name] = value
    root.id_data.update_tag()  # Blender does not notice a write to a custom property


@contextlib.contextmanager
def kept(layer: bpy.types.ViewLayer) -> Iterator[None]:
    """After the block, every animated property in the file has the value that it had before."""
    layer.update()  # a value that Blender was about to replace is not the artist's
    before: dict[_Property, Any] = {}
    for one in _animated():
        with contextlib.suppress(ValueError):  # an F-curve can outlive its bone or its node
            before[one] = _read(*one)
    try:
        yield
    finally:
        for _ in range(_MOST_PASSES):
            changed = [one for one, value in before.items() if _read(*one) != value]
            if not changed:
                break
            for one in changed:
                _write(*one, before[one])
            layer.update()
