"""Writes one frame of a school to its mesh: a point for each fish, droplet and ring."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ..common import ROLE, Floats, column, jostle, placement, set_column
from ..instancing import set_attribute
from .prototypes import DROPLET, FIRST_RING, RINGS
from .roles import is_sheet

#: A custom property of the school's mesh: how many points we last wrote. Any more are the artist's.
_WRITTEN = "jostle_points"
#: Marks our water when it is first seen, so that a mesh put there later can be told apart.
_SHEET = "jostle_sheet"
#: An attribute of the water's mesh: how much of each vertex's height is the swell. The rest is the artist's.
_SWELL = "jostle_swell"


def _into(obj: bpy.types.Object) -> tuple[Floats, float]:
    """The turn and the factor from the world to the object, which a parent may have turned and scaled."""
    linear = np.array(placement(obj))[:3, :3]
    size = float(np.cbrt(np.linalg.det(linear)))
    if size <= 0 or not np.allclose(linear.T @ linear / size**2, np.eye(3), atol=1e-4):
        raise ValueError(f'"{obj.name}" is mirrored or scaled unevenly; use Length to resize the fish')
    return linear.T / size, 1 / size


def _eulers(quaternions: Floats) -> Floats:
    """XYZ, which is all that the nodes of Blender 3.4 take."""
    x, y, z, w = quaternions.T
    pitch = np.arcsin(np.clip(2 * (w * y - z * x), -1, 1))
    return np.column_stack(
        [
            np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
            pitch,
            np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
        ]
    )


def _points_written(mesh: bpy.types.Mesh) -> int:
    """An older file has no count, and there a mesh with our attributes is all ours."""
    return int(mesh.get(_WRITTEN, len(mesh.vertices))) if "shape" in mesh.attributes else 0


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
    # A duplicate or an override needs its own points.
    if not obj.library and (mesh.users > 1 or mesh.library):
        obj.data = mesh.copy()


def _lying_on_water(
    school: jostle.School, centres: Floats, radii: Floats, time: float
) -> tuple[Floats, Floats]:
    """Returns the centres and quaternions that lay rings on the water, by four points of each rim."""
    rims = centres[:, None] + radii[:, None, None] * np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])
    east, north, west, south = school.surface(rims.reshape(-1, 3), time).reshape(-1, 4, 3).transpose(1, 0, 2)
    normals = np.cross(east - west, north - south)
    sizes = np.linalg.norm(normals, axis=1)
    halfway = np.column_stack(
        [-normals[:, 1], normals[:, 0], 0 * sizes, normals[:, 2] + sizes + (sizes == 0)]
    )
    return (east + north + west + south) / 4, halfway / np.linalg.norm(halfway, axis=1, keepdims=True)


def _splash_parts(school: jostle.School, time: float, first_id: int) -> list[tuple[NDArray[Any], ...]]:
    spray = school.spray(time)
    drops, rings = spray.droplets, spray.rings
    room = (2**31 - 1 - first_id) // 2
    unturned, round_shapes = np.tile((0.0, 0, 0, 1), (len(drops.ids), 1)), np.full(len(drops.ids), DROPLET)
    fading = FIRST_RING + (rings.strengths * (RINGS - 1)).round()
    lying = _lying_on_water(school, rings.positions, rings.radii, time)
    return [
        (drops.positions, unturned, drops.radii, round_shapes, first_id + drops.ids % room),
        (*lying, rings.radii, fading, first_id + room + rings.ids % room),
    ]


def write(obj: bpy.types.Object, school: jostle.School, frame: float, fps: float) -> None:
    fish = school.at(frame / fps)
    # Motion blur loses track of an instance that changes shape, so the shapes hold for a whole frame.
    poses = fish.poses if frame == round(frame) else school.at(round(frame) / fps).poses
    columns: tuple[NDArray[Any], ...] = (fish.positions, fish.orientations, fish.lengths, poses, fish.ids)
    parts = [columns if fish.visible.all() else tuple(values[fish.visible] for values in columns)]
    if obj.jostle_school.splashes:
        parts += _splash_parts(school, frame / fps, len(fish.ids))
    positions, quaternions, sizes, shapes, ids = (np.concatenate(one) for one in zip(*parts, strict=True))
    turn, factor = _into(obj)
    w, x, y, z = Matrix(turn).to_quaternion()
    turns = _eulers(quaternions @ np.array([(w, z, -y, -x), (-z, w, x, -y), (y, -x, w, -z), (x, y, z, w)]))
    positions, sizes = (positions - placement(obj).translation[:]) @ turn.T * factor, sizes * factor

    mesh = obj.data
    if len(mesh.vertices) != len(positions):
        mesh.clear_geometry()
        mesh.vertices.add(len(positions))
    mesh[_WRITTEN] = len(positions)
    set_column(mesh.vertices, "co", positions.astype(np.float32))
    if len(positions):
        set_attribute(mesh, "turn", "FLOAT_VECTOR", turns)
        set_attribute(mesh, "size", "FLOAT", sizes)
        set_attribute(mesh, "shape", "INT", shapes)
        set_attribute(mesh, "id", "INT", ids)
    mesh.update()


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
