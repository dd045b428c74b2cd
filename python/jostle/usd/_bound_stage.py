"""Keeps an engine scene in step with a live stage."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, TypeAlias

import numpy as np
from pxr import Tf, Usd

from .._arguments import Floats
from .._binding import Binding
from .._by_name.props import Changes, Fixed, Props
from .._layout.layout import outermost
from .._layout.names import find
from .._scene import Scene
from . import stage as io
from ._live_binding import LiveBinding

Names: TypeAlias = str | Iterable[str]


def patterns(names: Names) -> list[str]:
    is_many = isinstance(names, Iterable) and not isinstance(names, str)
    return list(map(str, names)) if is_many else [str(names)]


class BoundStage:
    """The part of `StageScene` that reads the stage, finds names in it, and writes to it."""

    def __init__(
        self,
        stage: Usd.Stage,
        time: float | None = None,
        *,
        purpose: Literal["render", "proxy"] = "render",
        subdivide: int = 0,
        threads: int = 0,
    ) -> None:
        if not isinstance(stage, Usd.Stage):
            raise ValueError(f"stage must be a Usd.Stage, not {type(stage).__name__}")
        self._stage, self._time = stage, io.default_time(stage, time)
        self._purpose, self._subdivide = purpose, subdivide
        io.check_purpose(purpose)
        self._live = io.LiveLayout(stage, subdivide=subdivide)
        self._binding = LiveBinding(self._live.read(io.View(self._time, purpose)), threads)
        self._stale = self._dragging = False
        #: The moves that have been written since the stage was read. It is not read while a drag is open.
        self._written: dict[str, Floats] = {}
        self._listener = Tf.Notice.Register(Usd.Notice.ObjectsChanged, self._hear, stage)

    def _hear(self, _notice: object, _sender: object) -> None:
        self._stale = True

    def _fresh(self) -> Binding:
        if self._stale and not self._dragging:
            self._catch_up(keep_moves=False)
        return self._binding

    def _catch_up(self, keep_moves: bool) -> None:
        self._live.read(io.View(self._time, self._purpose))
        self._written = {}
        self._binding.catch_up(keep_moves)
        self._stale = False

    @property
    def scene(self) -> Scene:
        """The engine's scene. What you move in it stays off the stage until you `write` it."""
        return self._fresh().scene

    @property
    def time(self) -> float:
        """The time code at which the stage is read. It may be set."""
        return float(self._time.GetValue())

    @time.setter
    def time(self, time: float) -> None:
        self._time, self._stale = io.default_time(self._stage, time), True

    @property
    def skipped(self) -> list[str]:
        """What could not be read, each as "name: reason"."""
        return list(self._fresh().layout.skipped)

    def _find(self, names: Names) -> list[str]:
        return find(self._fresh().layout, patterns(names))

    def find(self, names: Names) -> list[str]:
        """The full names of what would move: for a part of an instance, that is the whole instance."""
        units = outermost(unit for name in self._find(names) for unit in io.movable(self._stage, name))
        return [unit for unit in units if self._binding.layout.rows(unit)]

    def ids(self, names: Names) -> list[int]:
        """The ids in `scene` of all the shapes at and beneath the names."""
        return self._binding.ids(self._find(names))

    def name(self, id: int) -> str:
        """The full name of a shape in `scene`."""
        return self._fresh().name(id)

    def _rules(self) -> io.StageRules:
        return io.StageRules(self._stage, self._time)

    def _fixed(self) -> Fixed:
        return Fixed(self._fresh().layout, self._rules())

    def _props(self, fixed: Names = (), whole: Names = ()) -> Props:
        return Props(self._fresh(), self._rules(), self._find(fixed), self.find(whole))

    def write(self, names: Names) -> None:
        """Moves prims or point instances to where their shapes now are in `scene`."""
        stale = self._stale
        try:
            if stale and not self._dragging:
                self._catch_up(keep_moves=True)
            self._write(self.find(names))
        finally:
            self._stale |= stale

    def _write(self, units: list[str]) -> None:
        moves = self._binding.moves(units)
        Fixed(self._binding.layout, self._rules()).refuse(moves)
        totals = {unit: np.eye(4) for unit in units if unit in self._written} | moves
        steps = {
            unit: total @ np.linalg.inv(self._written[unit]) if unit in self._written else total
            for unit, total in totals.items()
        }
        io.move(self._stage, steps, self._time)
        self._written |= totals
        self._note_written(steps)

    def _note_written(self, names: Collection[str]) -> None:
        if names:
            self._binding.note_written(names)
            self._stale = True

    def _will_turn(self, units: Sequence[str]) -> None:
        self._binding.nudge(io.squaring(self._stage, units, self._time))

    @contextmanager
    def _editing(self) -> Iterator[None]:
        """Afterwards, whatever the engine has moved is put where the stage has it."""
        if self._dragging:
            raise ValueError("a drag is open on this stage")
        io.check_editable(self._stage)
        self._fresh()
        self._dragging = True
        try:
            yield
        finally:
            self._stale, self._dragging = True, False

    def _apply(self, changes: Changes) -> None:
        with io.all_or_nothing(self._stage):
            io.move(self._stage, changes.moves, self._time)
            io.remove(self._stage, changes.removed, self._time)
        self._note_written(changes.moves)
