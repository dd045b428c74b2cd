"""The one animation of a baked shot, and the way from a school's space and frames to glTF's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arguments import Floats
from .._files.gltf_data import GltfData, Json
from .._layout.matrices import product, rotation, unit_rows
from ..tracks import unflipped


@dataclass(frozen=True)
class Conversion:
    """Takes a school's places and turns to metres with Y up, about `origin` in the school's space."""

    turn: Floats
    metres: float
    origin: Floats

    @classmethod
    def of(cls, up: Floats, metres: float, origin: Floats) -> Conversion:
        """It turns the shortest way, which for Z up is the usual quarter turn about X."""
        x, y, z = up
        return cls(unit_rows(np.array([-z, 0, x, 1 + y] if y > -1 else [1.0, 0, 0, 0])), metres, origin)

    def vectors(self, vectors: Floats) -> Floats:
        return np.asarray(vectors @ rotation(self.turn).T * self.metres)

    def placings(
        self, positions: Floats, orientations: Floats, scales: Floats
    ) -> dict[str, NDArray[np.float32]]:
        """Returns the rows of nodes' properties, by their names in glTF."""
        return {
            "translation": self.vectors(positions - self.origin).astype(np.float32),
            "rotation": product(self.turn, orientations).astype(np.float32),
            "scale": (scales * self.metres).astype(np.float32),
        }


class Clip:
    """Collects linear keys. `times` has the file's time for each frame."""

    def __init__(self, data: GltfData, times: Floats) -> None:
        self._data, self.times = data, times
        self._animation: Json = {"name": "Shot", "samplers": [], "channels": []}
        self._inputs: dict[bytes, int] = {}

    def _input(self, frames: NDArray[Any]) -> int:
        if (key := frames.tobytes()) not in self._inputs:
            self._inputs[key] = self._data.add_accessor(self.times[frames], bounded=True)
        return self._inputs[key]

    def key(
        self,
        nodes: Sequence[int],
        properties: Mapping[str, Sequence[NDArray[Any]] | NDArray[Any]],
        frames: Sequence[NDArray[Any]] | None = None,
    ) -> None:
        """Keys some nodes. Each stands at its first key for a program that plays no animation.

        Args:
            nodes: Their indices.
            properties: By a property's name, the rows of each node.
            frames: The indices into `times` of each node's rows. By default there is a row for each.
        """
        if not self._animation["channels"]:
            self._data.append("animations", self._animation)
        inputs = [self._input(own) for own in frames or [np.arange(len(self.times))] * len(nodes)]
        for path, given in properties.items():
            tracks = [unflipped(rows) if path == "rotation" else rows for rows in given]
            outputs = self._data.add_accessors(
                [rows.reshape(-1, 1) if path == "weights" else rows for rows in tracks]
            )
            for node, rows, times, output in zip(nodes, tracks, inputs, outputs, strict=True):
                self._data.item("nodes", node)[path] = rows[0].tolist()
                target = {"node": node, "path": path}
                self._animation["channels"].append(
                    {"sampler": len(self._animation["samplers"]), "target": target}
                )
                self._animation["samplers"].append({"input": times, "output": output})
