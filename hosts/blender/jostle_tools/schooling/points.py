"""Writes one frame of a school to its mesh: a point for each fish, droplet and ring."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ..common import ROLE, Floats, column, jostle, placement
from ..instancing import set_attribute
from .prototypes import DROPLET, FIRST_RING, RINGS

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
    if obj.type != "MESH" or len(mesh.edges) or len(mesh.vertices) > _points_written(mesh):
        raise ValueError(
            f'"{obj.name}" holds geometry of your own, so it does not swim; delete that geometry, '
            f"or delete the custom property {ROLE} to make it an ordinary object"
        )
    if mesh.users > 1:  # a linked duplicate needs points of its own
        obj.data = mesh.copy()


def write(obj: bpy.types.Object, school: jostle.School, frame: float, fps: float) -> None:
    fish = school.at(frame / fps)
    # Motion blur loses track of an instance that changes shape, so the shapes hold for a whole frame.
    poses = fish.poses if frame == round(frame) else school.at(round(frame) / fps).poses
    parts: list[tuple[NDArray[Any], ...]] = [(fish.positions, fish.lengths, poses, fish.ids)]
    if obj.jostle_school.splashes:
        spray, count = school.spray(frame / fps), len(fish.ids)
        drops, rings = spray.droplets, spray.rings
        room = (2**31 - 1 - count) // 2
        parts.append(
            (drops.positions, drops.radii, np.full(len(drops.ids), DROPLET), count + drops.ids % room)
        )
        fading = FIRST_RING + (rings.strengths * (RINGS - 1)).round()
        parts.append((rings.positions, rings.radii, fading, count + room + rings.ids % room))
    positions, sizes, shapes, ids = (np.concatenate(pieces) for pieces in zip(*parts, strict=True))
    turn, factor = _into(obj)
    quaternions = np.tile((0.0, 0.0, 0.0, 1.0), (len(positions), 1))
    quaternions[: len(fish.ids)] = fish.orientations
    w, x, y, z = Matrix(turn).to_quaternion()
    turns = _eulers(quaternions @ np.array([(w, z, -y, -x), (-z, w, x, -y), (y, -x, w, -z), (x, y, z, w)]))
    positions, sizes = (positions - placement(obj).translation[:]) @ turn.T * factor, sizes * factor

    mesh = obj.data
    if len(mesh.vertices) != len(positions):
        mesh.clear_geometry()
        mesh.vertices.add(len(positions))
    mesh[_WRITTEN] = len(positions)
    mesh.vertices.foreach_set("co", positions.astype(np.float32).ravel())
    if len(positions):
        set_attribute(mesh, "turn", "FLOAT_VECTOR", turns)
        set_attribute(mesh, "size", "FLOAT", sizes)
        set_attribute(mesh, "shape", "INT", shapes)
        set_attribute(mesh, "id", "INT", ids)
    mesh.update()


def write_swell(water: bpy.types.Object | None, school: jostle.School, time: float) -> None:
    """Adds the swell to the sheet that came with the school. The artist's own water is left alone."""
    if water is None or water.get(ROLE) != "water" or water.data.is_editmode:
        return
    mesh = water.data
    matrix, local = np.array(placement(water)), column(mesh.vertices, "co", np.float32, 3)
    if _SHEET not in water:
        water[_SHEET] = True
        set_attribute(mesh, _SWELL, "FLOAT", local[:, 2])
    if _SWELL not in mesh.attributes:
        return
    heights = school.surface(local @ matrix[:3, :3].T + matrix[:3, 3], time)[:, 2]
    swell = ((heights - matrix[2, 3]) / (matrix[2, 2] or 1)).astype(np.float32)
    last = column(mesh.attributes[_SWELL].data, "value", np.float32)
    if np.abs(swell - last).max(initial=0) > 1e-6:
        local[:, 2] = local[:, 2] - last + swell
        mesh.vertices.foreach_set("co", local.ravel())
        set_attribute(mesh, _SWELL, "FLOAT", swell)
        mesh.update()
