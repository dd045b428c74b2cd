from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import _engine
from ._arguments import Floats, Vector, floats, vector
from ._mesh import Mesh, handle_of


def fish_mesh() -> Mesh:
    """A flying fish, in fish space."""
    return Mesh._wrap(_engine.fish_mesh())


def cone_mesh() -> Mesh:
    """A cone to stand in for a fish, in fish space."""
    return Mesh._wrap(_engine.cone_mesh())


def guess_nose(points: ArrayLike, back: ArrayLike) -> Vector:
    """Returns the axis that a fish's nose most likely points along, given the way that its back points.

    That is the longest axis of its (n, 3) points besides the back's, toward the end that is wider when seen
    from above.
    """
    return _engine.guess_nose(handle_of(Mesh(points, [])), vector(back, "back"))


class FishBody:
    """Bends any unrigged mesh as a fish.

    Results are in fish space: the nose at +X, the back toward +Y, a length of 1 and the middle at the
    origin. `Frame.matrices()` takes them to the world.

    Args:
        mesh: By default `fish_mesh()`.
        forward: The way that its nose points.
        back: The way that its back points. By default +Y, or +Z for a mesh that faces along Y.
    """

    def __init__(
        self, mesh: Mesh | None = None, forward: ArrayLike = (1, 0, 0), back: ArrayLike | None = None
    ) -> None:
        nose = vector(forward, "forward")
        if back is None:
            back = (0, 0, 1) if np.abs(nose).argmax() == 1 else (0, 1, 0)
        self._handle = _engine.FishBody(
            handle_of(fish_mesh() if mesh is None else mesh), nose, vector(back, "back")
        )

    @property
    def mesh(self) -> Mesh:
        """The straight mesh, in fish space."""
        return Mesh._wrap(self._handle.mesh())

    @property
    def fitting(self) -> Floats:
        """The matrix from the given mesh's space to fish space."""
        return self._handle.fitting()

    def bend(self, joints: ArrayLike) -> Floats:
        """The (m, 3) points for one fish's (4, 3) row of `Frame.joints`."""
        return self._handle.bend(floats(joints, "joints", 4, 3))

    def poses(self) -> Floats:
        """(31, m, 3) points: a swim cycle and poses in the air, for `Frame.poses` to pick from."""
        return np.stack([self.bend(joints) for joints in _engine.pose_joints()])
