"""Settles what Maya's reference leaves unsaid about tools and handles, from the plug-in's trace.

Each function returns its answer, or raises Inconclusive. Its name is that of a switch in the tests' stand-in,
or of something that the code assumes.
"""

import math

from maya import cmds

from .. import tools
from . import cases
from .trial import EMPTY, REST, START, Inconclusive, Steps, Table, Trace, Trial, beside, table

_LENGTH = 3.0
_END = beside(START, -_LENGTH)


def _drag_handle(scene: Table) -> Steps[Trace]:
    trace = yield from scene.drag(START, _END)
    if not trace.has("handle-drag"):
        raise Inconclusive("the simulated drag did not reach the handle")
    return trace


def _values(trace: Trace, word: str) -> list[tuple[float, ...]]:
    if values := trace.values(word):
        return values
    raise Inconclusive(f"the handle gave no value at {word}")


def handle_value_lags(trial: Trial) -> Steps[bool]:
    """The drag is in three even steps, so a value that is one event behind has gone two thirds of the way."""
    scene = yield from table(trial, "move")
    trace = yield from _drag_handle(scene)
    gone = math.dist(_values(trace, "handle-drag")[-1], _values(trace, "handle-press")[0])
    trial.notes.append(f"by the last drag event the value had gone {gone:.3g} of {_LENGTH:g} cm")
    if trace.has("late-value") or abs(gone - 2 * _LENGTH / 3) <= scene.slack():
        return True
    if abs(gone - _LENGTH) > scene.slack():
        raise Inconclusive("the value did not follow the mouse")
    return False


def handle_value_needs_plug(trial: Trial) -> Steps[bool]:
    trace = yield from _drag_handle((yield from table(trial, "move")))
    return trace.has("value-failed", "value-fallback") or not trace.values("handle-drag")


def handle_adds_undo(trial: Trial) -> Steps[bool]:
    """The prop is locked, so Jostle has no step to add, and any that appears is Maya's."""
    scene = yield from table(trial, "move")
    for axis in "XYZ":
        cmds.setAttr(f"{scene.prop}.translate{axis}", lock=True)
    yield from scene.ready()
    yield from _drag_handle(scene)
    if scene.get() != START:
        raise Inconclusive("the locked prop moved")
    return not cmds.undoInfo(query=True, undoQueueEmpty=True)


def handle_keeps_value(trial: Trial) -> Steps[bool]:
    scene = yield from table(trial, "move")
    trace = yield from _drag_handle(scene)
    rest, after = _values(trace, "handle-press")[0], trace.since("handle-release")
    if after.has("put-back-failed"):
        return True
    if not after.has("put-back") or after.has("make-handle"):
        raise Inconclusive("the handle was not put back")
    yield from scene.press(scene.get())
    return math.dist(_values(trial.trace(), "handle-press")[0], rest) > scene.slack()


def middle_button_reaches_context(trial: Trial) -> Steps[bool]:
    scene = yield from table(trial, "move")
    trace = yield from scene.drag(EMPTY, beside(EMPTY, 2), "Middle")
    if trace.has("middle-press"):
        return True
    if trace.has("handle-press"):
        trial.notes.append("it goes to the handle instead")
    elif not (yield from scene.drag(EMPTY, beside(EMPTY, 2))).has("left-press"):
        raise Inconclusive("the left button did not reach the tool either")
    return False


def context_hears_handle_drag(trial: Trial) -> Steps[bool]:
    trace = yield from _drag_handle((yield from table(trial, "move")))
    return trace.has("left-press", "context-drag", "context-release")


def timer_runs_in_drag(trial: Trial) -> Steps[bool]:
    return (yield from _drag_handle((yield from table(trial, "move")))).has("tick-held")


def feedback_drawn_in_drag(trial: Trial) -> Steps[bool]:
    scene = yield from table(trial, "place")
    trace = yield from scene.drag(START, (-3, 0, 0))
    if not trace.has("context-drag") or scene.get() == START:
        raise Inconclusive("the Place tool did not take the simulated drag")
    return trace.has("draw-feedback")


def prims_change_active_list(trial: Trial) -> Steps[bool]:
    """It goes from one prim to another, so that Maya's own list has nothing to lose or to gain."""
    shape, _ = cases.stage_with(One=(-3, 3, 0), Two=(-6, 3, 0))
    yield from table(trial, "move")
    heard = []
    for name in ("One", "Two"):
        trial.trace()
        cmds.select(f"{shape},/{name}")
        yield REST
        heard.append(trial.trace())
    if not heard[0].has("selection-changed"):
        raise Inconclusive("the tool did not hear that a Maya object was deselected")
    if not heard[1].has("ufe-selection-changed"):
        trial.notes.append("the tool did not hear UFESelectionChanged")
    return heard[1].has("selection-changed")


def _snaps_under_j(scene: Table) -> Steps[bool]:
    scene.input.key("J", True)
    try:
        yield REST
        return bool(tools.mayas_settings("move")(query=True, snap=True))
    finally:
        scene.input.key("J", False)


def j_turns_on_step_snap(trial: Trial) -> Steps[bool]:
    """The code assumes that it does, whichever tool is the current one."""
    scene = yield from table(trial, "move")
    if (yield from _snaps_under_j(scene)):
        return True
    cmds.setToolTo("moveSuperContext")
    if not (yield from _snaps_under_j(scene)):
        raise Inconclusive("the simulated J did not reach Maya's own Move tool either")
    return False


QUESTIONS = (
    *(handle_value_lags, handle_value_needs_plug, handle_adds_undo, handle_keeps_value),
    *(middle_button_reaches_context, context_hears_handle_drag, timer_runs_in_drag),
    *(feedback_drawn_in_drag, prims_change_active_list, j_turns_on_step_snap),
)
