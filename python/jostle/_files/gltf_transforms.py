"""Reads and sets the transforms of glTF nodes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._arguments import Floats
from .._layout.matrices import alike, quaternion, rotation, turn_and_scale
from .gltf_data import Json

#: A node's translation, rotation and scale, each with its default.
PARTS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def poses(offsets: Floats, turns: Floats, scales: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (len(offsets), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = rotation(turns) * scales[:, None], offsets
    return matrices


def local_matrices(nodes: Sequence[Json]) -> Floats:
    """Each node's matrix in its parent's space. They are made together, which is ten times as quick."""
    placed = [{} if "matrix" in node else node for node in nodes]
    matrices = poses(
        *(
            np.array([node.get(key, blank) for node in placed], np.float64).reshape(len(nodes), len(blank))
            for key, blank in PARTS.items()
        )
    )
    for k, node in enumerate(nodes):
        if "matrix" in node:
            matrices[k] = np.array(node["matrix"], np.float64).reshape(4, 4).T
    return matrices


def local_matrix(node: Json) -> Floats:
    return np.asarray(local_matrices([node])[0])


def set_local(node: Json, matrix: Floats) -> bool:
    """False if it has shear, which no node may hold."""
    old = local_matrix(node)
    if (split := turn_and_scale(matrix[:3, :3], node.get("scale", (1, 1, 1)))) is None:
        return False
    if "matrix" in node:
        node["matrix"] = matrix.T.ravel().tolist()
        return True
    if not np.array_equal(matrix[:3, 3], old[:3, 3]):
        node["translation"] = matrix[:3, 3].tolist()
    if not np.allclose(split[1], node.get("scale", 1), rtol=1e-9, atol=0):
        node["scale"] = split[1].tolist()
    if not alike(local_matrix(node)[:3, :3], matrix[:3, :3], 1e-9):
        node["rotation"] = quaternion(split[0]).tolist()
    return True
