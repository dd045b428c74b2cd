"""What each check works with: its notes, the plug-in's trace, and a small scene under a simulated mouse.

A check is a generator that yields the seconds to wait. It must give Maya's own event loop those turns:
idle work and timers do not run inside a script, and all that one script does may become one undo step.
"""

import itertools
import math
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeVar
from unittest import SkipTest

from maya import cmds
from maya.api import OpenMaya, OpenMayaUI

from .. import tools
from ..common import plugin
from . import cases, qt

Result = TypeVar("Result")
Steps = Generator[float, None, Result]
Point = Sequence[float]

#: In seconds. A pause is several ticks of the tools' timer, and a rest lets Maya finish its idle work.
PAUSE, REST = 0.06, 0.3
#: The prop's centre, and a place with nothing behind it. The camera looks along -Z at their plane.
START, EMPTY, _EYE = (2.0, 3.0, 0.0), (-5.0, 6.0, 0.0), (0.0, 4.0, 30.0)


class Failure(Exception):
    """Its message is our own, so it is not scrubbed."""


class Inconclusive(SkipTest):
    """The check is skipped, or the question stays unsettled. Its message is our own."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failure(otherwise)


def shown(point: Point) -> str:
    return "(" + ", ".join(f"{number:.4g}" for number in point) + ")"


def beside(point: Point, x: float, y: float = 0) -> Point:
    return point[0] + x, point[1] + y, point[2]


class Event(NamedTuple):
    word: str
    numbers: tuple[float, ...]


class Trace(list[Event]):
    def has(self, *words: str) -> bool:
        return any(event.word in words for event in self)

    def values(self, word: str) -> list[tuple[float, ...]]:
        return [event.numbers for event in self if event.word == word and event.numbers]

    def since(self, word: str) -> "Trace":
        return Trace(itertools.dropwhile(lambda event: event.word != word, self))

    def brief(self) -> str:
        """A run of one word is given once, with its count and its last numbers."""
        runs = [list(run) for _, run in itertools.groupby(self, lambda event: event.word)]
        return ", ".join(
            run[0].word
            + f" x{len(run)}" * (len(run) > 1)
            + f" {shown(run[-1].numbers)}" * bool(run[-1].numbers)
            for run in runs[:200]
        )


class Trial:
    def __init__(self, cleanup: ExitStack) -> None:
        #: What is put here is undone when the check ends, however it ends.
        self.cleanup = cleanup
        self.notes: list[str] = []
        #: The errors that Maya has shown, already scrubbed.
        self.errors: list[str] = []
        self.whole_trace = Trace()

    def trace(self) -> Trace:
        """Returns what the tools have heard since this was last called."""
        lines = (line.split() for line in plugin.jostleTrace() or ())
        events = Trace(Event(word, tuple(map(float, numbers))) for word, *numbers in lines)
        self.whole_trace += events
        return events

    def record(self) -> None:
        plugin.jostleTrace(record=True)
        plugin.jostleTrace()
        self.cleanup.callback(plugin.jostleTrace, record=False)
        self.cleanup.callback(self.trace)

    def listen(self, callback: object) -> None:
        """Removes one of Maya's callbacks when the check ends."""
        self.cleanup.callback(OpenMaya.MMessage.removeCallback, callback)


def model_panel() -> str:
    visible = cmds.getPanel(visiblePanels=True) or ()
    if panels := [panel for panel in visible if cmds.getPanel(typeOf=panel) == "modelPanel"]:
        return str(panels[0])
    raise Inconclusive("no viewport is showing")


def view_of(panel: str) -> Any:  # noqa: ANN401
    return OpenMayaUI.M3dView.getM3dViewFromModelPanel(panel)  # type: ignore[attr-defined]


class Table:
    """A floor with a selected unit cube above it, a Jostle tool, and a viewport that faces them."""

    def __init__(self, trial: Trial, mode: str) -> None:
        self._trial, self._panel = trial, model_panel()
        cmds.polyPlane(width=40, height=40)
        self.prop = cases.cube(*START)
        cmds.setAttr("persp.translate", *_EYE)
        cmds.setAttr("persp.rotate", 0, 0, 0)
        for flag, value in (("camera", "persp"), ("manipulators", True)):
            before = plugin.modelEditor(self._panel, query=True, **{flag: True})
            plugin.modelEditor(self._panel, edit=True, **{flag: value})
            trial.cleanup.callback(plugin.modelEditor, self._panel, edit=True, **{flag: before})
        cmds.setFocus(self._panel)
        cmds.select(self.prop)
        trial.record()
        tools.activate(mode)
        self._view = view_of(self._panel)
        self.input = qt.Input(int(self._view.widget()))
        trial.cleanup.callback(self.input.let_go)

    def ready(self) -> Steps["Table"]:
        yield REST
        cmds.refresh(force=True)
        cmds.flushUndo()
        return self

    def pixel(self, point: Point) -> tuple[int, int]:
        """Maya counts the screen's own pixels from the bottom, and Qt may count larger ones from the top."""
        x, y = self._view.worldToView(OpenMaya.MPoint(*point))[:2]
        (width, height), across, down = self.input.size(), self._view.portWidth(), self._view.portHeight()
        if not (0 <= x < across and 0 <= y < down):
            raise Inconclusive("the viewport is too narrow or too low to show the whole drag")
        return round(x * width / across), round((down - 1 - y) * height / down)

    def slack(self) -> float:
        """Returns the centimetres that three pixels span at the prop."""
        pixels = self.pixel(beside(START, 2))[0] - self.pixel(beside(START, -2))[0]
        if pixels < 40:
            raise Inconclusive("the viewport is too small to drag in")
        return 3 * 4 / pixels

    def get(self, channel: str = "translate", node: str | None = None) -> Point:
        return tuple(cmds.getAttr(f"{node or self.prop}.{channel}")[0])

    def expect_at(self, wanted: Point, when: str, node: str | None = None) -> None:
        found = self.get(node=node)
        expect(
            math.dist(found, wanted) <= self.slack(), f"{when} it is at {shown(found)}, not {shown(wanted)}"
        )

    def press(self, point: Point, button: str = "Left", pause: float = PAUSE) -> Steps[None]:
        self.slack()
        self.input.move(*self.pixel(point))
        yield from _wait(pause)
        self.input.press(button)
        yield from _wait(pause)

    def sweep(self, start: Point, end: Point, pause: float = PAUSE) -> Steps[None]:
        """Goes there in three even steps."""
        for step in (1, 2, 3):
            self.input.move(*self.pixel([a + (b - a) * step / 3 for a, b in zip(start, end, strict=True)]))
            yield from _wait(pause)

    def release(self) -> Steps[None]:
        self.input.release()
        yield REST

    def drag(self, start: Point, end: Point, button: str = "Left") -> Steps[Trace]:
        """Returns the trace of the drag alone."""
        self._trial.trace()
        yield from self.press(start, button)
        yield from self.sweep(start, end)
        yield REST
        yield from self.release()
        return self._trial.trace()

    def expect_one_step(self, state: Callable[[], object], before: object) -> Steps[None]:
        """Undoes and redoes the only gesture since the queue was emptied."""
        after = state()
        expect(not cmds.undoInfo(query=True, undoQueueEmpty=True), "the drag made no undo step")
        cmds.undo()
        expect(state() == before, "one undo did not take the whole drag back")
        expect(cmds.undoInfo(query=True, undoQueueEmpty=True), "the drag made more than one undo step")
        yield REST
        cmds.redo()
        expect(state() == after, "redo did not bring the drag back")
        yield REST


def _wait(seconds: float) -> Steps[None]:
    if seconds:
        yield seconds


def table(trial: Trial, mode: str) -> Steps[Table]:
    return Table(trial, mode).ready()
