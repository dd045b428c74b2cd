"""Engine meshes for evaluated objects, kept with their trees until the object changes."""

from dataclasses import dataclass
from typing import TypeAlias

import bpy
import numpy as np
from numpy.typing import NDArray

from .common import column, jostle

#: Points and triangles.
Geometry: TypeAlias = tuple[NDArray[np.float32], NDArray[np.uint32]]

#: Past this many triangles, the meshes that were used longest ago are let go.
MOST_TRIANGLES = 30_000_000


@dataclass
class _Entry:
    mesh: jostle.Mesh
    triangles: int
    fresh: bool = True


# By the address of the original that owns the shape, then by a key for which of its shapes it is.
_kept: dict[int, dict[int, _Entry]] = {}


def geometry_of(data: bpy.types.Mesh, with_triangles: bool = True) -> Geometry:
    """From 4.0 on, Blender gives a large mesh four times sooner through the attributes that it is kept in."""
    has_attributes = bpy.app.version >= (4, 0) and len(data.loops) > 0
    places = (data.attributes["position"].data, "vector") if has_attributes else (data.vertices, "co")
    points = column(*places, np.float32, 3)
    if not with_triangles:
        return points, np.zeros((0, 3), np.uint32)
    data.calc_loop_triangles()
    if not has_attributes:
        return points, column(data.loop_triangles, "vertices", np.uint32, 3)
    vertices = column(data.attributes[".corner_vert"].data, "value", np.int32).view(np.uint32)
    return points, vertices[column(data.loop_triangles, "loops", np.uint32, 3)]


def geometry_shown(evaluated: bpy.types.Object, with_triangles: bool = True) -> Geometry:
    """Includes any subdivision that Blender has left to the GPU."""
    try:
        return geometry_of(evaluated.to_mesh(), with_triangles)
    finally:
        evaluated.to_mesh_clear()


def _read(geometry: Geometry, old: _Entry | None) -> _Entry:
    points, triangles = geometry
    # Undo and a change of frame cast doubt on everything, but seldom change much: keep the tree.
    same = old and np.array_equal(old.mesh.points, points) and np.array_equal(old.mesh.triangles, triangles)
    return _Entry(old.mesh if old and same else jostle.Mesh(points, triangles), len(triangles))


def _shapes_of(owner: bpy.types.ID) -> dict[int, _Entry]:
    address = owner.as_pointer()
    _kept[address] = _kept.pop(address, {})  # to the end, as the latest used
    return _kept[address]


def of_object(evaluated: bpy.types.Object) -> jostle.Mesh:
    """Linked duplicates without modifiers share one mesh."""
    original = evaluated.original
    deformed = original.modifiers or original.parent_type in ("ARMATURE", "LATTICE")
    plain = not deformed and original.data.shape_keys is None
    shapes = _shapes_of(original.data if plain else original)
    entry = shapes.get(0)
    if entry is None or not entry.fresh:
        entry = shapes[0] = _read(geometry_shown(evaluated), entry)
    return entry.mesh


def of_generated(instance: bpy.types.DepsgraphObjectInstance) -> jostle.Mesh:
    """For geometry that curves, text and nodes make. It can be reached only during the walk."""
    shapes, data = _shapes_of(instance.object.original), instance.object.data
    if any(not entry.fresh for entry in shapes.values()):
        shapes.clear()
    if data.as_pointer() not in shapes:
        shapes[data.as_pointer()] = _read(geometry_of(data), None)
    return shapes[data.as_pointer()].mesh


def trim() -> None:
    total = sum(entry.triangles for shapes in _kept.values() for entry in shapes.values())
    while total > MOST_TRIANGLES and len(_kept) > 1:
        total -= sum(entry.triangles for entry in _kept.pop(next(iter(_kept))).values())


def _doubt(address: int) -> None:
    for entry in _kept.get(address, {}).values():
        entry.fresh = False


def _on_update(_: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    for update in depsgraph.updates if _kept else ():
        if update.is_updated_geometry:
            original = update.id.original
            _doubt(original.as_pointer())
            if isinstance(original, bpy.types.Object) and original.data:
                _doubt(original.data.as_pointer())


def _doubt_all(*_: object) -> None:
    for address in list(_kept):
        _doubt(address)


def unregister(*_: object) -> None:
    _kept.clear()


HANDLERS = (
    ("depsgraph_update_post", _on_update),
    ("frame_change_post", _doubt_all),
    ("undo_post", _doubt_all),
    ("redo_post", _doubt_all),
    ("load_post", unregister),
)
