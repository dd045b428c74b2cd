from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _engine
from ._arguments import Floats, Ids, Progress, floats, going_on, id_groups, id_list, integer, number

#: Given an object's id, returns those that move as one with it, or None if it must never move.
PropOf: TypeAlias = Callable[[int], Ids | None]


@dataclass(frozen=True, eq=False)
class PlumbLine:
    """The way straight down from something that is in the air.

    Attributes:
        top: The middle of its base.
        foot: Where the line meets the ground.
        ground: The id of the object there.
    """

    top: Floats
    foot: Floats
    ground: int


@dataclass(frozen=True)
class SwapResult:
    """What `Scene.swap` did. Each list ascends.

    Attributes:
        done: The indices of the groups that were swapped.
        left: The indices of those for which there was no room.
        moved: The ids of the other objects that moved, since they rested on one that was swapped.
    """

    done: list[int]
    left: list[int]
    moved: list[int]


def checked_prop_of(prop_of: PropOf | None) -> Callable[[int], list[int]] | None:
    if prop_of is None:
        return None
    return lambda id: [] if (ids := prop_of(id)) is None else id_list(ids, "what prop_of returns")


def _groups(groups: Iterable[Ids], name: str) -> list[list[int]]:
    if not isinstance(groups, Iterable):
        raise ValueError(f"{name} must be a list of groups of ids, not {type(groups).__name__}")
    return id_groups(groups, name)


class Seating:
    """The calls of `Scene` that are about what stands on what.

    A `prop_of` function tells them of a host's hierarchies and locks. Given an object's id, it returns the
    ids that move as one with it, or None if it must never move. It must not call the scene.
    """

    _handle: _engine.Scene

    def resting_on(
        self, ids: Ids, prop_of: PropOf | None = None, progress: Progress | None = None
    ) -> list[int]:
        """Returns the ids that would fall without these, stacks and contents too, ascending."""
        return _engine.resting_on(
            self._handle, id_list(ids, "ids"), checked_prop_of(prop_of), going_on(progress)
        )

    def plumb_line(self, ids: Ids, ignore: Ids = ()) -> PlumbLine | None:
        """Returns the line from the middle of the objects' base down to the ground.

        There is none if they rest on something, or if nothing is beneath them. A drag may be open.
        """
        line = _engine.plumb_line(self._handle, id_list(ids, "ids"), id_list(ignore, "ignore"))
        return None if line is None else PlumbLine(np.array(line.top), np.array(line.foot), line.ground)

    def place_on(
        self,
        ids: Ids,
        on: Ids,
        align: bool = False,
        spin: float = 0.0,
        load: Ids = (),
        progress: Progress | None = None,
    ) -> bool:
        """Seats the objects, as one, on top of those in `on`. Returns False if there is no room.

        They go over the middle, or else to the nearest spot with room. `align` and `spin` are as for
        `Drag.place`, and the objects in `load` come along.
        """
        return _engine.place_on(
            self._handle,
            id_list(ids, "ids"),
            id_list(on, "on"),
            bool(align),
            number(spin, "spin"),
            id_list(load, "load"),
            going_on(progress),
        )

    def repeat(
        self, ids: Ids, step: ArrayLike, count: int, *, progress: Progress | None = None
    ) -> list[list[int]]:
        """Adds up to `count` copies of the objects to make a row or a stack, and returns each copy's ids.

        Each is one `step` on from the one before, where `step` is a 4x4 motion in world space. If the
        objects rest on something, so does each copy. It stops where room or ground runs out.
        """
        copies = integer(count, "count")
        if copies < 0:
            raise ValueError(f"count is {copies}, but must not be negative")
        motion = floats(step, "step", 4, 4)
        return _engine.repeat(self._handle, id_list(ids, "ids"), motion, copies, going_on(progress))

    def swap(
        self,
        olds: Iterable[Ids],
        news: Iterable[Ids],
        prop_of: PropOf | None = None,
        *,
        progress: Progress | None = None,
    ) -> SwapResult:
        """Seats each group of `news` where the same group of `olds` stands, and removes the old one.

        The new ones must be in the scene already, turned and scaled as they are wanted, but anywhere. What
        rested on an old one is seated again. Where there is no room, the old one stays and the new one is
        removed.
        """
        groups = _groups(olds, "olds"), _groups(news, "news")
        return SwapResult(*_engine.swap(self._handle, *groups, checked_prop_of(prop_of), going_on(progress)))
