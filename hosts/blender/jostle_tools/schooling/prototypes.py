"""The shapes of the basic look: the fish in 31 poses, a droplet and rings, all on the school's own points."""

import bpy
import numpy as np
from mathutils import Matrix

from ..common import jostle
from . import joining, models, spray
from .points import Columns

POSES = 31
DROPLET = POSES
FIRST_RING, RINGS = POSES + 1, 8
#: The basic rings have +Z up, and the engine's have +Y. A quaternion times this is turned to suit ours.
_FOR_Z_UP = np.sqrt(0.5) * np.array([(1, 0, 0, 1), (0, 1, 1, 0), (0, -1, 1, 0), (-1, 0, 0, 1)])


def pose_meshes(fish: models.Fish) -> list[bpy.types.Mesh]:
    """Returns a mesh for each pose. The fish's own becomes the first."""
    meshes = [fish.mesh, *(fish.mesh.copy() for _ in range(POSES - 1))]
    for mesh, points in zip(meshes, fish.body.poses(), strict=True):
        joining.set_points(mesh, points)
    return meshes


def splash_meshes() -> list[bpy.types.Mesh]:
    """Returns the droplet, and the rings from the faintest to the strongest."""
    shapes = jostle.spray_shapes()
    rings = [spray.mesh_of(shapes.rings, round(k)) for k in np.linspace(shapes.rings.steps - 1, 0, RINGS)]
    for mesh in rings:
        mesh.transform(Matrix.Rotation(np.pi / 2, 4, "X"))
    return [spray.mesh_of(shapes.droplets, 0), *rings]


def with_spray(fish: Columns, pieces: jostle.Spray, first_id: int) -> Columns:
    """Returns the columns of the fish, with rows for the droplets and the rings.

    The first release's rings are whole, so of the arcs that a fish makes at one moment, only one is drawn.
    """
    drops, rings, room = pieces.droplets, pieces.rings, (spray.ID_LIMIT - 1 - first_id) // 2
    _, arcs = np.unique(rings.fish + 1j * rings.ages, return_index=True)
    more = {
        "position": (drops.positions, rings.positions[arcs]),
        "turn": (drops.orientations, rings.orientations[arcs] @ _FOR_Z_UP),
        "size": (drops.radii, rings.radii[arcs]),
        "shape": (
            drops.shapes + DROPLET,
            FIRST_RING + np.rint(rings.strengths[arcs] * (RINGS - 1)).astype(int),
        ),
        "id": (first_id + drops.ids % room, first_id + room + rings.ids[arcs] % room),
    }
    zeros = (np.zeros(len(drops.ids) + len(arcs), np.int32),)
    return {name: np.concatenate([values, *more.get(name, zeros)]) for name, values in fish.items()}
