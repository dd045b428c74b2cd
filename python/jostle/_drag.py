from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from types import TracebackType
from typing import Literal, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _engine
from ._arguments import Floats, Progress, Vector, floats, going_on, number, vector

Status: TypeAlias = Literal["reached", "blocked", "unfinished"]
STATUSES: tuple[Status, ...] = ("reached", "blocked", "unfinished")


Snap: TypeAlias = float | Sequence[float | None] | None
_AXES = ((1, 0, 0), (0, 1, 0), (0, 0, 1))


def snap_steps(snap: Snap) -> Vector:
    if isinstance(snap, Sequence | np.ndarray):
        return vector([0 if step is None else step for step in snap], "snap")
    return number(0 if snap is None else snap, "snap"), 0.0, 0.0


@dataclass(frozen=True, eq=False)
class Locks:
    """The channels of one transform that must not change.

    Attributes:
        translate: Three flags. If one is set, `origin` becomes the pivot.
        rotate: Three flags. If one is set, a turn is about the nearest free axis, and nothing tilts.
        scale: Three flags, along the first object's axes.
        origin: The world point that the translate channels place.
        translate_axes: Three rows: the way, in the world, that each translate channel moves it.
        rotate_axes: Three rows: what each rotate channel turns it about.
    """

    translate: ArrayLike = (False, False, False)
    rotate: ArrayLike = (False, False, False)
    scale: ArrayLike = (False, False, False)
    origin: ArrayLike = (0, 0, 0)
    translate_axes: ArrayLike = _AXES
    rotate_axes: ArrayLike = _AXES

    def _to_engine(self) -> _engine.Locks:
        flags = [
            [flag != 0 for flag in vector(getattr(self, name), name)]
            for name in ("translate", "rotate", "scale")
        ]
        axes = [
            floats(getattr(self, name), name, 3, 3).tolist() for name in ("translate_axes", "rotate_axes")
        ]
        return _engine.Locks(flags[0], flags[1], flags[2], vector(self.origin, "origin"), axes[0], axes[1])


@dataclass(frozen=True, eq=False)
class DragResult:
    """What one event of a drag did.

    Attributes:
        status: "reached" the wanted pose; "blocked", as near as contacts allow; or "unfinished", out of
            time or steps at a safe pose, in which case repeating the event goes on.
        touched: Ids of the obstacles that hold the selection back, ascending. After `place`, they are all
            that it sits on or against, and there are none only if no seat was found.
        points: (n, 3) contact points, on the obstacles.
        normals: (n, 3) unit normals at those points, pointing at the selection.
        pushed: Ids of every object that the drag has shoved so far, in this event or an earlier one.
        carried: Ids of what comes along because of `carry` or `load`, ascending.
        blockers: Those of `touched` that oppose what is left of a blocked event, the most opposed first.
        gave_up: True if it is blocked because the solver gave up, and not because a contact holds it.
        offset: The offset that the selection has really reached.
        angle: The angle that it has really reached, about the axis of the last turn.
        factors: The three scale factors that it has really reached.
    """

    status: Status
    touched: list[int]
    points: Floats
    normals: Floats
    pushed: list[int] = field(default_factory=list)
    carried: list[int] = field(default_factory=list)
    blockers: list[int] = field(default_factory=list)
    gave_up: bool = False
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    angle: float = 0.0
    factors: Floats = field(default_factory=lambda: np.ones(3))


def _result(event: tuple[int, list[int], list[int], list[int], list[int], bool, float, Floats]) -> DragResult:
    status, touched, pushed, carried, blockers, gave_up, angle, rows = event
    normals_start = len(rows) // 2 + 1
    fields = {
        "status": STATUSES[status],
        "touched": touched,
        "points": rows[2:normals_start],
        "normals": rows[normals_start:],
        "pushed": pushed,
        "carried": carried,
        "blockers": blockers,
        "gave_up": gave_up,
        "offset": rows[0],
        "angle": angle,
        "factors": rows[1],
    }
    # A frozen dataclass sets its fields one call at a time, which takes longer than a free move does.
    result = object.__new__(DragResult)
    object.__setattr__(result, "__dict__", fields)
    return result


class Drag:
    """One gesture, from press to release. Get it from `Scene.grab`, and use it in a `with` block.

    Each call is a mouse event and gives the total wanted since the grab. The drag holds three totals,
    and each call replaces its own. With `through`, that one event ignores collisions. A long event calls its
    `progress` with a share of 0, since its length is not known ahead, and can be cancelled by it.
    """

    def __init__(self, handle: _engine.Drag, scene: object) -> None:
        self._handle = handle
        self._scene = scene  # which holds the sources of its meshes on demand

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a drag cannot be pickled or copied; finish it and send its scene, or send its recording"
        )

    def move(self, offset: ArrayLike, through: bool = False, progress: Progress | None = None) -> DragResult:
        """Moves toward the place at the grab plus `offset`, sliding along whatever is in the way."""
        return _result(self._handle.move(vector(offset, "offset"), bool(through), going_on(progress)))

    def rotate(
        self, axis: ArrayLike, angle: float, through: bool = False, progress: Progress | None = None
    ) -> DragResult:
        """Turns about a world axis through the pivot.

        About one axis the angle is unwrapped; when the axis changes, the turn is the shortest.
        """
        return _result(
            self._handle.rotate(
                vector(axis, "axis"), number(angle, "angle"), bool(through), going_on(progress)
            )
        )

    def scale(self, factor: ArrayLike, through: bool = False, progress: Progress | None = None) -> DragResult:
        """Scales about the pivot by a positive number, or by three along the first object's own axes."""
        factors = (number(factor, "factor"),) * 3 if np.ndim(factor) == 0 else vector(factor, "factor")
        return _result(self._handle.scale(factors, bool(through), going_on(progress)))

    def place(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        align: bool = False,
        spin: float = 0.0,
        progress: Progress | None = None,
    ) -> DragResult:
        """Hops over whatever lies between, and seats the selection on the first surface that a ray meets.

        The middle of its base goes to the hit point, or as near as it can be while it is clear and touching.
        The event is "reached" if it sits on the hit point. If the ray meets nothing, or there is no room
        near the hit, it stays where it is. `move(result.offset + more)` slides on from the seat.

        Args:
            origin: The eye.
            direction: From the eye through the cursor, of any length but zero.
            align: Turns the selection's up, which is the scene's up as of the grab, to the surface's normal.
            spin: The total angle about that up.
        """
        ray = vector(origin, "origin"), vector(direction, "direction")
        return _result(self._handle.place(*ray, bool(align), number(spin, "spin"), going_on(progress)))

    def set_snap(self, snap: Snap, corners: bool = False) -> None:
        """Changes the grab's `snap` for the events that follow.

        With `corners`, `place` goes to the nearest corner of the triangle that its ray meets.
        """
        self._handle.set_snap(snap_steps(snap), bool(corners))

    def set_time_budget(self, seconds: float | None) -> None:
        """Changes the grab's `time_budget`. On release, a host sets None and repeats an unfinished event."""
        self._handle.set_time_budget(number(0 if seconds is None else seconds, "time_budget"))

    def recording(self) -> bytes:
        """The gesture so far, as the contents of a `.jostle` file for `jostle.replay`.

        It holds the meshes that the selection came near, and no others. The grab must have had
        `record=True`; the drag may have ended.
        """
        return self._handle.recording()

    def cancel(self) -> None:
        """Ends the drag and puts everything back, pushed objects too, bit for bit."""
        self._handle.cancel()

    def finish(self) -> None:
        """Ends the drag and leaves everything where it is, as the end of a `with` block does."""
        self._handle.finish()

    @property
    def is_open(self) -> bool:
        """False once the drag has been finished or cancelled."""
        return self._handle.is_open()

    def __enter__(self) -> Drag:
        if not self.is_open:
            raise ValueError("this drag has ended; grab again to start another")
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if kind is not None and self.is_open:
            self.cancel()
        self.finish()
