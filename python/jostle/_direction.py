"""What a director adds to a school, and the report of what could not be kept."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _engine, controls
from ._arguments import (
    ANY,
    Floats,
    Progress,
    floats,
    going_on,
    integer,
    integers,
    number,
    single_floats,
    small_integer,
    vector,
)
from ._mesh import Mesh, handle_of
from ._stored import Shared

#: In the order of the enum in jostle/direction.h.
MissKind: TypeAlias = Literal["obstacle", "mark", "leap"]
MISS_KINDS: tuple[MissKind, ...] = get_args(MissKind)
Shape: TypeAlias = str | Mesh | tuple[Mesh, ArrayLike]

#: The number of the way that this release's fish swim. A host stores it with each school, and a school that
#: was stored without one has motion 1.
SCHOOL_MOTION: int = _engine.SCHOOL_MOTION


@dataclass(frozen=True, eq=False)
class MovingObstacle:
    """A rigid mesh that moves, such as a boat or a shark.

    Attributes:
        mesh: Its shape.
        times: The times of its keys, ascending.
        matrices: (keys, 4, 4). Between keys it moves, turns and scales evenly.
    """

    mesh: Mesh
    times: ArrayLike
    matrices: ArrayLike


class _KeyedMesh(Shared):
    """The points and triangles of a `WaterSurface`, which are stored as the engine keeps them."""

    _handle: _engine.KeyedMesh

    def _fields(self) -> dict[str, Any]:
        return dict(
            zip(("origin", "low", "high", "offsets", "triangles"), self._handle.stored(), strict=True)
        )

    def _restore(self, fields: dict[str, Any]) -> None:
        origin, low, high = (vector(fields[name], name) for name in ("origin", "low", "high"))
        offsets = single_floats(fields["offsets"], "offsets", ANY, ANY, 3)
        triangles = integers(fields["triangles"], "triangles", ANY, 3)
        # An index that does not fit stays out of range, for the engine to refuse.
        corners = triangles.clip(-1, _engine.MAX_POINTS).astype(np.uint32)
        self._adopt(_engine.KeyedMesh.from_stored(origin, low, high, offsets, corners))

    def __deepcopy__(self, memo: dict[int, Any]) -> _KeyedMesh:
        return self


class WaterSurface:
    """The artist's own water: one mesh, with (keys, n, 3) points in the world and a time for each key.

    It stores 12 bytes for each point of each key, and more than 50 million of those are refused.
    """

    def __init__(
        self, times: ArrayLike, points: ArrayLike, triangles: ArrayLike, progress: Progress | None = None
    ) -> None:
        self.times = floats(times, "times", ANY).copy()
        if isinstance(points, np.ndarray) and points.ndim == 3:
            self.check_size(*points.shape[:2])
        elif isinstance(points, list | tuple) and points and all(isinstance(key, Sized) for key in points):
            self.check_size(len(points), len(points[0]))
            for k, key in enumerate(points):
                if len(key) != len(points[0]):
                    raise ValueError(f"points[{k}] has {len(key)} points, but points[0] has {len(points[0])}")
        if isinstance(points, np.ndarray) and points.ndim == 2:
            raise ValueError(f"points has shape {points.shape}, but it must be (keys, n, 3)")
        arrays = floats(points, "points", ANY, ANY, 3), integers(triangles, "triangles", ANY, 3)
        self._mesh = _KeyedMesh._wrap(_engine.KeyedMesh(*arrays, going_on(progress)))

    @classmethod
    def _wrap(cls, times: Floats, handle: _engine.KeyedMesh) -> WaterSurface:
        surface = cls.__new__(cls)
        surface.times, surface._mesh = times, _KeyedMesh._wrap(handle)
        return surface

    @staticmethod
    def check_size(keys: int, points: int) -> None:
        """Refuses a surface that would be too large. A host asks before it samples one."""
        _engine.KeyedMesh.check_size(max(integer(keys, "keys"), 0), max(integer(points, "points"), 0))


@dataclass(frozen=True)
class Miss:
    """Something that a school could not keep.

    Attributes:
        kind: An "obstacle" touched the fish, it was not on its "mark", or it did not "leap" on time.
        id: The fish.
        time: When the touch began, or the time of the mark, the cue or the burst.
    """

    kind: MissKind
    id: int
    time: float


def describe_misses(misses: Iterable[Miss], fps: float) -> list[str]:
    """Returns sentences that say what was missed, by which fish and on which frames, and what would help."""
    rows = [(MISS_KINDS.index(miss.kind), miss.id, miss.time) for miss in misses]
    return _engine.describe_misses(rows, number(fps, "fps"))


def motion_notice(stored_motion: int) -> str:
    """Returns what a host says, once, when it opens a school of another motion. It is empty for this one."""
    return _engine.motion_notice(small_integer(stored_motion, "stored_motion"))


def moving_rows(obstacles: Iterable[MovingObstacle]) -> list[tuple[_engine.Mesh, tuple[Floats, Floats]]]:
    rows = []
    for k, one in enumerate(obstacles if isinstance(obstacles, Iterable) else [obstacles]):
        name = f"obstacles[{k}]"
        if not isinstance(one, MovingObstacle):
            raise ValueError(f"{name} must be a jostle.MovingObstacle, not {type(one).__name__}")
        keys = floats(one.times, f"{name} times", ANY), floats(one.matrices, f"{name} matrices", ANY, 4, 4)
        rows.append((handle_of(one.mesh, f"{name} mesh"), keys))
    return rows


def moving_obstacles_of(rows: Iterable[tuple[_engine.Mesh, tuple[Floats, Floats]]]) -> list[MovingObstacle]:
    return [
        MovingObstacle(Mesh._wrap(mesh), times, matrices.reshape(-1, 4, 4))
        for mesh, (times, matrices) in rows
    ]


def surface_keys(surface: WaterSurface | None) -> tuple[Floats, _engine.KeyedMesh] | None:
    if surface is not None and not isinstance(surface, WaterSurface):
        raise ValueError(f"surface must be a jostle.WaterSurface, not {type(surface).__name__}")
    return None if surface is None else (surface.times, surface._mesh._handle)


def _shape(given: Shape, name: str) -> _engine.SchoolShape:
    shape = _engine.SchoolShape()
    names = [choice.name for choice in controls.SHAPE["shape"].choices if choice.name != "mesh"]
    if isinstance(given, str):
        if given not in names:
            raise ValueError(
                f"{name} is {given!r}, but must be {', '.join(map(repr, names))} or a jostle.Mesh"
            )
    else:
        mesh, matrix = given if isinstance(given, tuple) and len(given) == 2 else (given, np.eye(4))
        shape.fill(handle_of(mesh, name), floats(matrix, f"{name} matrix", 4, 4))
    controls.fill(shape, controls.SHAPE, {"shape": given if isinstance(given, str) else "mesh"})
    return shape


def shape_of(shape: _engine.SchoolShape) -> Shape:
    mesh, matrix = shape.filling()
    return str(controls.read(shape, controls.SHAPE)["shape"]) if mesh is None else (Mesh._wrap(mesh), matrix)


def shape_keys(times: ArrayLike, shapes: Sequence[Shape]) -> tuple[Floats, list[_engine.SchoolShape]]:
    if isinstance(shapes, str) or not isinstance(shapes, Iterable):
        raise ValueError("shapes must be a list, with one shape for each time")
    return floats(times, "times", ANY), [_shape(one, f"shapes[{k}]") for k, one in enumerate(shapes)]


def burst_keys(times: ArrayLike, spread: float) -> _engine.Bursts:
    bursts = _engine.Bursts()
    bursts.time(floats(times, "bursts times", ANY))
    controls.fill(bursts, controls.BURST, {"spread": spread})
    return bursts
