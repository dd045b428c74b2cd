"""Writes points and their attributes to the meshes of a school and its spray, and the swell to its water."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import bmesh
import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ..common import ROLE, Floats, column, jostle, placement, set_column
from ..instancing import set_attribute
from .joining import set_points
from .roles import is_sheet

#: A row for each point, by the attribute's name. They are in the world, and "turn" holds quaternions.
Columns: TypeAlias = dict[str, NDArray[Any]]

#: A custom property of the school's mesh: how many points we last wrote. Any more are the artist's.
_WRITTEN = "jostle_points"
#: Marks our water when it is first seen, so that a mesh put there later can be told apart.
_SHEET = "jostle_sheet"
#: An attribute of the water's mesh: how much of each vertex's height is the swell. The rest is the artist's.
_SWELL = "jostle_swell"


class Moment(NamedTuple):
    """When a school is drawn.

    Motion blur loses track of an instance that changes its mesh. So meshes are chosen at the frame `held`,
    which is the same for as long as the shutter is open.
    """

    frame: float
    held: float
    fps: float
    is_rendering: bool

    @property
    def time(self) -> float:
        return self.frame / self.fps

    @property
    def held_time(self) -> float:
        return self.held / self.fps


def _into(obj: bpy.types.Object) -> tuple[Floats, float]:
    """The turn and the factor from the world to the object, which a parent may have turned and scaled."""
    linear = np.array(placement(obj))[:3, :3]
    size = float(np.cbrt(np.linalg.det(linear)))
    if size <= 0 or not np.allclose(linear.T @ linear / size**2, np.eye(3), atol=1e-4):
        raise ValueError(f'"{obj.name}" is mirrored or scaled unevenly; use Length to resize the fish')
    return linear.T / size, 1 / size


def _eulers(quaternions: Floats) -> Floats:
    """XYZ, which is all that the nodes of Blender 3.4 take."""
    x, y, z, w = np.ascontiguousarray(quaternions.T, np.float32)
    # By sums and differences of half angles, which stay exact for a fish that heads straight up or down.
    total, gap = np.arctan2(z + x, w - y), np.arctan2(z - x, w + y)
    pitch = (
        2 * np.arctan2(np.sqrt((w + y) ** 2 + (z - x) ** 2), np.sqrt((w - y) ** 2 + (z + x) ** 2)) - np.pi / 2
    )
    return np.column_stack([total - gap, pitch, total + gap])


def _points_written(mesh: bpy.types.Mesh) -> int:
    """An older file has no count, and there a mesh with our attributes is all ours."""
    return int(mesh.get(_WRITTEN, len(mesh.vertices))) if "id" in mesh.attributes else 0


def claim_mesh(obj: bpy.types.Object) -> None:
    """Makes sure that writing the school's points destroys nothing, as it would a mesh applied or joined."""
    mesh = obj.data
    if obj.type == "MESH" and mesh.is_editmode:
        raise ValueError(f'"{obj.name}" does not swim in Edit Mode; go back to Object Mode')
    if obj.type != "MESH" or len(mesh.edges) or len(mesh.vertices) > _points_written(mesh):
        raise ValueError(
            f'"{obj.name}" holds geometry of your own, so it does not swim; delete that geometry, '
            f"or delete the custom property {ROLE} to make it an ordinary object"
        )
    make_single_user(obj)


def make_single_user(obj: bpy.types.Object) -> None:
    """A duplicate or an override needs its own points."""
    if not obj.library and (obj.data.users > 1 or obj.data.library):
        obj.data = obj.data.copy()


def set_places(mesh: bpy.types.Mesh, places: NDArray[Any]) -> None:
    """The mesh may lose its attributes."""
    if mesh.library:  # This is the quickest way that Blender allows for linked data.
        cloud = bmesh.new()
        for place in places.tolist():
            cloud.verts.new(place)
        cloud.to_mesh(mesh)
        cloud.free()
        mesh.update()
        return
    if len(mesh.vertices) != len(places):
        mesh.clear_geometry()
        mesh.vertices.add(len(places))
    set_points(mesh, places)


def chosen(columns: Columns, is_wanted: NDArray[np.bool_]) -> Columns:
    rows = np.flatnonzero(is_wanted)
    return (
        columns if is_wanted.all() else {name: values.take(rows, axis=0) for name, values in columns.items()}
    )


def write(mesh: bpy.types.Mesh, school: bpy.types.Object, columns: Columns) -> None:
    """Writes the points in the space of the school's object."""
    if not len(columns["position"]) and not mesh.vertices:
        return
    turn, factor = _into(school)
    w, x, y, z = Matrix(turn).to_quaternion()
    turning = np.array([(w, z, -y, -x), (-z, w, x, -y), (y, -x, w, -z), (x, y, z, w)])
    into_school: dict[str, Callable[[Floats], Floats]] = {
        "turn": lambda quaternions: _eulers(quaternions @ turning),
        "size": lambda sizes: sizes * factor,
        "velocity": lambda velocities: velocities @ turn.T * factor,
    }
    set_places(mesh, (columns["position"] - placement(school).translation[:]) @ turn.T * factor)
    mesh[_WRITTEN] = len(mesh.vertices)
    for name, given in columns.items():
        if name != "position" and len(given):
            values = into_school[name](given) if name in into_school else given
            kind = "INT" if values.dtype.kind != "f" else "FLOAT" if values.ndim == 1 else "FLOAT_VECTOR"
            set_attribute(mesh, name, kind, values)


def shown_fish(obj: bpy.types.Object) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Returns the number of each fish that was last written, and its place in the school's object."""
    mesh = obj.data
    if obj.type != "MESH" or mesh.is_editmode or "id" not in mesh.attributes:
        return np.zeros(0, np.int32), np.zeros((0, 3), np.float32)
    ids = column(mesh.attributes["id"].data, "value", np.int32)
    is_fish = ids < obj.jostle_school.count
    return ids[is_fish], column(mesh.vertices, "co", np.float32, 3)[is_fish]


def write_swell(water: bpy.types.Object | None, school: jostle.School | None, time: float = 0) -> None:
    """Adds the swell to the sheet that came with the school, or with no school takes it away again.

    The artist's own water is left alone.
    """
    if water is None or not is_sheet(water) or water.data.is_editmode:
        return
    mesh = water.data
    matrix, local = np.array(placement(water)), column(mesh.vertices, "co", np.float32, 3)
    if _SHEET not in water:
        water[_SHEET] = True
        set_attribute(mesh, _SWELL, "FLOAT", local[:, 2])
    if _SWELL not in mesh.attributes:
        return
    swell = np.zeros(len(local), np.float32)
    if school:
        heights = school.surface(local @ matrix[:3, :3].T + matrix[:3, 3], time)[:, 2]
        swell[:] = (heights - matrix[2, 3]) / (matrix[2, 2] or 1)
    last = column(mesh.attributes[_SWELL].data, "value", np.float32)
    if np.abs(swell - last).max(initial=0) > 1e-6:
        local[:, 2] = local[:, 2] - last + swell
        set_column(mesh.vertices, "co", local)
        set_attribute(mesh, _SWELL, "FLOAT", swell)
        mesh.update()
