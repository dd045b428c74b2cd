from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _engine
from ._arguments import ANY, Floats, Progress, check_rows, floats, going_on, integers


def _indices(triangles: ArrayLike) -> NDArray[Any]:
    """Hosts keep 32-bit indices, and widening those would take as long as making the mesh."""
    if type(triangles) is np.ndarray and triangles.dtype == np.int32 and triangles.shape[1:] == (3,):
        return np.require(triangles, requirements=("C", "A"))
    return integers(triangles, "triangles", ANY, 3)


class Mesh:
    """An immutable triangle soup. Open, self-crossing, degenerate and empty ones are all fine.

    Any number of objects may share a mesh, and with it one bounding tree, which is built only where
    something comes near.

    Args:
        points: (n, 3) coordinates; they are copied.
        triangles: (m, 3) indices into `points`.
        progress: Hears the share done, from 0 to 1. Returning False raises `Cancelled`.
    """

    def __init__(self, points: ArrayLike, triangles: ArrayLike, progress: Progress | None = None) -> None:
        check_rows(points, "points", _engine.MAX_POINTS)
        check_rows(triangles, "triangles", _engine.MAX_TRIANGLES)
        self._handle = _engine.Mesh(floats(points, "points", ANY, 3), _indices(triangles), going_on(progress))

    @classmethod
    def _wrap(cls, handle: _engine.Mesh) -> Mesh:
        mesh = cls.__new__(cls)
        mesh._handle = handle
        return mesh

    @property
    def points(self) -> Floats:
        """A copy of the (n, 3) points."""
        return self._handle.points()

    @property
    def triangles(self) -> NDArray[np.int32]:
        """A copy of the (m, 3) indices."""
        return self._handle.triangles()

    def __eq__(self, other: object) -> bool:
        """True for one and the same mesh, not for meshes that merely look alike."""
        return isinstance(other, Mesh) and self._handle.key() == other._handle.key()

    def __hash__(self) -> int:
        return self._handle.key()


def handle_of(mesh: object, name: str = "mesh") -> _engine.Mesh:
    if not isinstance(mesh, Mesh):
        raise ValueError(f"{name} must be a jostle.Mesh, not {type(mesh).__name__}")
    return mesh._handle
