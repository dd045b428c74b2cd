from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _engine
from ._arguments import ANY, Floats, Progress, check_rows, contiguous, floats, going_on, integers, vector
from ._stored import Shared

#: Gives the mesh for a row of `Scene.add_on_demand`.
Source: TypeAlias = Callable[[int], "Mesh"]


def _indices(triangles: ArrayLike) -> NDArray[Any]:
    """Hosts keep 32-bit indices, and widening those would take as long as making the mesh."""
    if type(triangles) is np.ndarray and triangles.dtype == np.int32 and triangles.shape[1:] == (3,):
        return contiguous(triangles, np.int32)
    return integers(triangles, "triangles", ANY, 3)


class Loader:
    """What the engine calls for a mesh on demand.

    The garbage collector cannot see into the engine, so this refers only weakly to the source. Each `Scene`
    and `Mesh` that may still need the source holds it, and a cycle through it can then be collected.
    """

    def __init__(self, source: Source) -> None:
        self.source = weakref.ref(source)

    def __call__(self, row: int) -> _engine.Mesh:
        if (source := self.source()) is None:
            raise ValueError("a mesh on demand is needed, but its source has been garbage collected")
        mesh = source(row)
        # It may be on demand itself, and the only holder of its own source.
        return mesh._handle if mesh._source is None else mesh._handle.loaded()


class Mesh(Shared):
    """An immutable triangle soup. Open, self-crossing, degenerate and empty ones are all fine.

    Any number of objects may share a mesh, and with it one bounding tree, which is built only where
    something comes near.

    Args:
        points: (n, 3) coordinates; they are copied.
        triangles: (m, 3) indices into `points`.
        progress: Hears the share done, from 0 to 1. Returning False raises `Cancelled`.
    """

    _handle: _engine.Mesh
    _source: Source | None

    def __init__(self, points: ArrayLike, triangles: ArrayLike, progress: Progress | None = None) -> None:
        check_rows(points, "points", _engine.MAX_POINTS)
        check_rows(triangles, "triangles", _engine.MAX_TRIANGLES)
        arrays = floats(points, "points", ANY, 3), _indices(triangles)
        self._adopt(_engine.Mesh(*arrays, going_on(progress)))

    def _adopt(self, handle: _engine.Mesh) -> None:
        loader = handle.loader()
        self._source = loader.source() if isinstance(loader, Loader) else None
        super()._adopt(handle)

    def _fields(self) -> dict[str, Any]:
        # A source seldom works in another process. The box is kept, since it sets the object's size.
        if box := self._handle.box():
            return {"box": box, "loaded": Mesh._wrap(self._handle.loaded())}
        return {"points": self.points, "triangles": self.triangles}

    def _restore(self, fields: dict[str, Any]) -> None:
        if "box" not in fields:
            return Mesh.__init__(self, fields["points"], fields["triangles"])
        low, high = fields["box"]
        boxed = handle_of(fields["loaded"]).boxed(vector(low, "low"), vector(high, "high"))
        boxed.loaded()  # which checks the box
        return self._adopt(boxed)

    def __copy__(self) -> Mesh:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Mesh:
        return self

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


def checked_mesh(mesh: object, name: str) -> Mesh:
    if not isinstance(mesh, Mesh):
        raise ValueError(f"{name} must be a jostle.Mesh, not {type(mesh).__name__}")
    return mesh


def handle_of(mesh: object, name: str = "mesh") -> _engine.Mesh:
    return checked_mesh(mesh, name)._handle
