"""The splashes of a baked school.

glTF has no particles, and its nodes are never born. So each kind of piece has a pool of nodes. A node plays
one piece after another, and between them it has a scale of zero.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._files.gltf_data import VERTICES, GltfData, Json
from .._files.gltf_looks import LookWriter
from .._layout.model import Part
from .._spray import Splashes, SprayShapes
from .._spray_pool import SprayPool
from ._keys import Clip, Conversion

#: The most pieces of each kind that show at once. An engine draws and animates each as an object.
MAX_PIECES = {"droplets": 2000, "rings": 1000, "crowns": 250}
#: Past this many frames the pools are made smaller in proportion, which keeps their keys to about 200 MB.
FULL_POOL_FRAMES = 1000
#: The steps of a life that are kept, to be blended between. Older engines take four morph targets at most.
_STEPS = 5
_POINTS = 0


def _mesh(data: GltfData, looks: LookWriter, life: Sequence[Part]) -> int:
    """The later steps of a piece's life are morph targets, since a node cannot change its mesh."""
    first, *later = life
    targets = [
        {"POSITION": part.points - first.points, "NORMAL": np.asarray(part.normals) - first.normals}
        for part in later
    ]
    mesh: Json = {"name": first.name, "primitives": looks.primitives(first, targets=targets)}
    return data.append(
        "meshes", mesh | ({"extras": {"targetNames": [part.name for part in later]}} if later else {})
    )


class Pool(SprayPool):
    """Records one kind of piece, frame by frame, and then writes the nodes that play them."""

    def __init__(self, kind: str, shapes: SprayShapes, frames: int, conversion: Conversion) -> None:
        super().__init__(shapes, MAX_PIECES[kind] * FULL_POOL_FRAMES // max(frames, FULL_POOL_FRAMES))
        self.kind, self._conversion = kind, conversion

    def write(self, data: GltfData, looks: LookWriter, clip: Clip) -> list[int]:
        """Returns the nodes."""
        pool = list[int]()
        for parts, tracks in self.tracks(_STEPS):
            mesh = _mesh(data, looks, [self.shapes.parts[k] for k in parts])
            keys = [
                self._conversion.placings(one.positions, one.orientations, one.scales)
                | ({"weights": one.weights} if len(parts) > 1 else {})
                for one in tracks
            ]
            names = (f"{self.kind[:-1].title()}_{len(pool) + k}" for k in range(len(tracks)))
            nodes = [data.append("nodes", {"name": name, "mesh": mesh}) for name in names]
            paths = {path: [one[path] for one in keys] for path in keys[0]}
            clip.key(nodes, paths, [one.frames for one in tracks])
            pool += nodes
        return pool


def splash_points(data: GltfData, splashes: Splashes, conversion: Conversion, delay: float) -> int:
    """Returns a node with a point for each splash. `delay` is what the file's times add to the school's."""
    # Blender 5.0 fails on a mesh whose own attributes differ in width, so each is a single number.
    velocities = conversion.vectors(splashes.velocities).T
    columns = {
        "POSITION": conversion.vectors(splashes.positions - conversion.origin),
        "_TIME": splashes.times + delay,
        **{f"_VELOCITY_{axis}": speeds for axis, speeds in zip("XYZ", velocities, strict=True)},
        "_FISH": splashes.ids,
        "_ENTERING": splashes.entering,
    }
    attributes = {
        name: data.add_accessor(rows.astype(np.float32), VERTICES, bounded=name == "POSITION")
        for name, rows in columns.items()
    }
    unseen = {
        "name": "Unseen",
        "alphaMode": "MASK",
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]},
    }
    primitive = {"mode": _POINTS, "attributes": attributes, "material": data.append("materials", unseen)}
    mesh = data.append("meshes", {"name": "Splashes", "primitives": [primitive]})
    return data.append("nodes", {"name": "Splashes", "mesh": mesh})
