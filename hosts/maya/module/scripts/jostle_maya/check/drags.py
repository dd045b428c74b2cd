"""Drags each tool with the simulated mouse, and checks what it does to the scene and to the undo queue."""

import math
from collections.abc import Callable
from functools import partial

from maya import cmds

from .. import tools
from . import cases
from .trial import (
    EMPTY,
    REST,
    START,
    Inconclusive,
    Point,
    Steps,
    Table,
    Trace,
    Trial,
    beside,
    expect,
    shown,
    table,
)

_LEFT = beside(START, -3)
#: The Rotate handle's rings are edge-on through the pivot, so it is taken by the ball between them.
_GRIP = {"move": (0.0, 0.0), "rotate": (0.5, 0.5), "scale": (0.0, 0.0)}
_MISSED = "the press did not reach the handle"


def _props() -> list[str]:
    return sorted(cmds.ls(transforms=True, long=True))


def _expect_on_floor(scene: Table) -> None:
    height = scene.get()[1]
    expect(0.5 - 1e-6 <= height <= 0.505, f"its centre is {height:.5g} cm above the floor, not 0.5")


def _expect_stood(trace: Trace, pivot: Point, when: str) -> None:
    stood = trace.values("stand")
    expect(stood, f"the handle was not stood {when}")
    expect(
        math.dist(stood[-1], pivot) < 1e-4, f"{when} it was stood at {shown(stood[-1])}, not {shown(pivot)}"
    )


def _is_handle_at(trial: Trial, scene: Table, mode: str, pivot: Point) -> Steps[bool]:
    trial.trace()
    yield from scene.press(beside(pivot, *_GRIP[mode]))
    yield from scene.release()
    is_there = trial.trace().has("handle-press")
    cmds.select(scene.prop)  # a miss has cleared the selection
    yield REST
    return is_there


def handle_stands_at_the_pivot(mode: str, trial: Trial) -> Steps[None]:
    """The trace says where the handle was put, and a click shows whether Maya drew it there."""
    scene = yield from table(trial, mode)
    _expect_stood(trial.trace(), START, "at first")
    if not (yield from _is_handle_at(trial, scene, mode, START)):
        for where, pivot in (("twice the pivot", [2 * x for x in START]), ("the origin", (0, 0, 0))):
            expect(not (yield from _is_handle_at(trial, scene, mode, pivot)), f"the handle stands at {where}")
        expect(False, _MISSED)
    cmds.setAttr(f"{scene.prop}.translate", *_LEFT)
    yield REST
    _expect_stood(trial.trace(), _LEFT, "after an edit of the channels")
    expect((yield from _is_handle_at(trial, scene, mode, _LEFT)), "the handle did not follow the prop")


def handle_follows_a_prim(trial: Trial) -> Steps[None]:
    shape, (place,) = cases.stage_with(Box=(-3, 3, 0))
    yield from table(trial, "move")
    cmds.select(f"{shape},/Box")
    yield REST
    _expect_stood(trial.trace(), (-3, 3, 0), "for the prim")
    place.Set((-3, 5, 0))
    yield REST
    _expect_stood(trial.trace(), (-3, 5, 0), "after an edit of the stage")


def move(trial: Trial) -> Steps[None]:
    scene = yield from table(trial, "move")
    expect((yield from scene.drag(START, _LEFT)).has("handle-press"), _MISSED)
    scene.expect_at(_LEFT, "after the drag")
    yield from scene.expect_one_step(scene.get, START)


def move_stops_at_the_floor(trial: Trial) -> Steps[None]:
    scene = yield from table(trial, "move")
    trace = yield from scene.drag(START, beside(START, 0, -3.5))
    expect(trace.has("handle-press"), _MISSED)
    _expect_on_floor(scene)
    _expect_stood(trace, scene.get(), "after the blocked drag")


def turn_or_grow(mode: str, trial: Trial) -> Steps[None]:
    scene = yield from table(trial, mode)
    before, grip = scene.get(mode), beside(START, *_GRIP[mode])
    expect((yield from scene.drag(grip, beside(grip, 1.5))).has("handle-press"), _MISSED)
    after = scene.get(mode)
    trial.notes.append(f"{mode} is {shown(after)}")
    if mode == "scale":
        expect(min(after) > 1.02 and max(after) - min(after) < 1e-4, "it did not grow evenly")
    else:
        expect(after[1] > max(2, abs(after[0]), abs(after[2])), "it did not turn to the right, about Y")
    scene.expect_at(START, "after the drag")
    yield from scene.expect_one_step(partial(scene.get, mode), before)


def place(trial: Trial) -> Steps[None]:
    scene = yield from table(trial, "place")
    expect((yield from scene.drag(START, (-3, 0, 0))).has("left-press"), "the press did not reach the tool")
    _expect_on_floor(scene)
    # The floor is seen at a slant, where a pixel spans eight times as much.
    miss = math.dist(scene.get(), (-3, 0.5, 0))
    expect(miss <= 8 * scene.slack(), f"it is at {shown(scene.get())}, which is not under the cursor")
    yield from scene.expect_one_step(scene.get, START)


def pour(trial: Trial) -> Steps[None]:
    scene = yield from table(trial, "pour")
    before = _props()
    expect(
        (yield from scene.drag((-5, 0, 0), (-2, 0, 0))).has("left-press"), "the press did not reach the tool"
    )
    expect(len(_props()) > len(before), "nothing was poured")
    yield from scene.expect_one_step(_props, before)


def brush_shows_its_disc(trial: Trial) -> Steps[None]:
    scene = yield from table(trial, "pour")
    trial.trace()
    for x in (-5, -4):
        scene.input.move(*scene.pixel((x, 0, 0)))
        yield REST
    expect(trial.trace().has("draw-disc"), "no disc was drawn under a mouse whose buttons were up")


def b_resizes_the_brush(trial: Trial) -> Steps[None]:
    """The key counts only over a viewport, and the real pointer is wherever the artist left it."""
    scene = yield from table(trial, "pour")
    if (panel := cmds.getPanel(underPointer=True)) is None or cmds.getPanel(typeOf=panel) != "modelPanel":
        raise Inconclusive("the pointer was not left over a viewport")
    before = _props()
    trial.cleanup.callback(tools.set_option, "radius", 0.0)
    scene.input.key("B", True)
    trial.cleanup.callback(scene.input.key, "B", False)
    yield from scene.drag((-5, 0, 0), (-2, 0, 0))
    expect(_props() == before and tools.option("radius") > 0, "the drag did not resize the brush")


def escape_twice(trial: Trial) -> Steps[None]:
    scene = yield from table(trial, "move")
    yield from scene.press(START)
    yield from scene.sweep(START, _LEFT)
    expect(scene.get() != START, "the prop did not move while the button was down")
    for _ in range(2):
        scene.input.key("Escape", True)
        scene.input.key("Escape", False)
        yield REST
    yield from scene.sweep(_LEFT, beside(_LEFT, -1))
    held = trial.trace().since("handle-press")
    if not held.has("escape"):
        raise Inconclusive("the simulated Escape did not reach the tool")
    # Maya may end the drag by itself, and the handle is then free to go.
    words = [event.word for event in held if event.word in ("delete-handle", "handle-release")]
    expect(words[:1] != ["delete-handle"], "the handle was deleted while it was held")
    yield from scene.release()
    expect(scene.get() == START, f"after Escape it is at {shown(scene.get())}")
    expect((yield from scene.drag(START, _LEFT)).has("handle-press"), "the next press missed the handle")
    scene.expect_at(_LEFT, "after the next drag")


def two_quick_drags(trial: Trial) -> Steps[None]:
    """Maya gets no idle time between the first release and the second press."""
    scene, end = (yield from table(trial, "move")), beside(_LEFT, 0, 2)
    yield from scene.press(START)
    yield from scene.sweep(START, _LEFT)
    scene.input.release()
    yield from scene.press(_LEFT, pause=0)
    yield from scene.sweep(_LEFT, end)
    yield from scene.release()
    presses = [event.word for event in trial.trace()].count("handle-press")
    expect(presses == 2, f"the handle heard {presses} of the 2 presses")
    scene.expect_at(end, "after both drags")
    for when, wanted in (("after one undo", _LEFT), ("after two undos", START)):
        cmds.undo()
        scene.expect_at(wanted, when)


def middle_button_moves(trial: Trial) -> Steps[None]:
    scene = yield from table(trial, "move")
    yield from scene.drag(EMPTY, beside(EMPTY, 2), "Middle")
    scene.expect_at(beside(START, 2), "after the drag")
    yield from scene.expect_one_step(scene.get, START)


def middle_button_spins(trial: Trial) -> Steps[None]:
    scene = yield from table(trial, "place")
    yield from scene.drag(EMPTY, beside(EMPTY, 2), "Middle")
    expect(abs(scene.get("rotate")[1]) > 2, "it did not spin")
    yield from scene.expect_one_step(partial(scene.get, "rotate"), (0, 0, 0))


def shift_drag_duplicates(trial: Trial) -> Steps[None]:
    scene = yield from table(trial, "move")
    before = _props()
    scene.input.key("Shift", True)
    yield from scene.press(START)
    has_shift = cmds.getModifiers() & 1
    yield from scene.sweep(START, _LEFT)
    scene.input.let_go()
    yield REST
    made = [prop for prop in _props() if prop not in before]
    if not made and not has_shift:
        raise Inconclusive("Maya did not take the simulated Shift as held")
    expect(len(made) == 1, f"the drag made {len(made)} duplicates")
    scene.expect_at(_LEFT, "the duplicate was made, but", made[0])
    expect(scene.get() == START, "the original moved")
    yield from scene.expect_one_step(_props, before)


CHECKS: dict[str, Callable[[Trial], Steps[None]]] = {
    **{f"{mode}_handle_stands_at_the_pivot": partial(handle_stands_at_the_pivot, mode) for mode in _GRIP},
    **{check.__name__: check for check in (handle_follows_a_prim, move, move_stops_at_the_floor)},
    **{mode: partial(turn_or_grow, mode) for mode in ("rotate", "scale")},
    **{check.__name__: check for check in (place, pour, brush_shows_its_disc, b_resizes_the_brush)},
    **{check.__name__: check for check in (escape_twice, two_quick_drags)},
    **{check.__name__: check for check in (middle_button_moves, middle_button_spins, shift_drag_duplicates)},
}
