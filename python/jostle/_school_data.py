"""What a school takes and gives, as plain records."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Floats, Integers


def placements(positions: Floats, orientations: Floats, scales: Floats) -> Floats:
    """Returns (n, 4, 4) matrices that scale, then turn, then move. `scales` is (n, 3) or (n, 1)."""
    vector, scalar = orientations[:, None, :3], orientations[:, None, 3:]
    twice = 2 * np.cross(vector, np.eye(3))
    axes = np.eye(3) + scalar * twice + np.cross(vector, twice)
    matrices = np.tile(np.eye(4), (len(positions), 1, 1))
    matrices[:, :3, :3] = axes.transpose(0, 2, 1) * scales[:, None]
    matrices[:, :3, 3] = positions
    return matrices


@dataclass(frozen=True, eq=False)
class Repeller:
    """A predator or a boat.

    Attributes:
        times: The times of its keys, ascending.
        points: Where it is at each; linear between them.
        radius: Fish within this flee.
        startle: They also leap.
    """

    times: ArrayLike
    points: ArrayLike
    radius: float
    startle: bool = True


@dataclass(frozen=True, eq=False)
class Frame:
    """The school at one time: one row a fish.

    Attributes:
        ids: (n,), ascending from 0.
        positions: (n, 3) centres.
        velocities: (n, 3).
        orientations: (n, 4) quaternions x, y, z, w, continuous in time. The nose is +X and the back +Y.
        lengths: (n,); scale a mesh in fish space by these.
        joints: (n, 4, 3) angles about X, Y and Z for the head, upper body, lower body and tail.
        poses: (n,) index of the nearest of `FishBody.poses()`.
        visible: (n,); false for a hidden fish.
    """

    ids: Integers
    positions: Floats
    velocities: Floats
    orientations: Floats
    lengths: Floats
    joints: Floats
    poses: NDArray[np.int32]
    visible: NDArray[np.bool_] = field(default_factory=lambda: np.ones(0, np.bool_))

    def __post_init__(self) -> None:
        if len(self.visible) == 0:  # a frame that is made without it shows every fish
            object.__setattr__(self, "visible", np.ones(len(self.ids), np.bool_))

    def matrices(self) -> Floats:
        """(n, 4, 4) matrices from fish space to the world."""
        return placements(self.positions, self.orientations, self.lengths[:, None])
