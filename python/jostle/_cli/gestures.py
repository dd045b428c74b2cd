"""move, rotate and scale: one drag each, as a hand would make it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np

from .._by_name.seating import load_of
from .._drag import Drag, DragResult
from .._layout.matrices import product
from .._layout.names import find
from ..controls import GRAB
from .editing import Edit
from .options import NAMES, XYZ, Commands, Parser, add_command, add_controls, add_edit, given_controls, number
from .run import Run, counted, listed, progress_bar

EVENTS = 24
#: How often an event that ran out of steps is repeated.
PATIENCE = 200


def _play(run: Run, verb: str, event: Callable[[Drag, float], DragResult]) -> None:
    """`event` makes a share of the gesture."""
    given, edit = run.arguments, Edit(run)
    recording = run.draft(given.record, ".jostle") if given.record else None
    units, ignored = edit.units(given.names), find(edit.document.layout, given.ignore)
    edit.fixed.refuse(units)
    carried = load_of(edit.binding, edit.document.rules, units, ignored) if given.carry else []
    ids, held = edit.binding.ids(units), set(edit.binding.ids(units + carried + ignored))
    pushed = [
        unit
        for unit in edit.units(given.push, given.each, loose=True)
        if held.isdisjoint(edit.binding.ids([unit])) and not edit.fixed.holds(unit)
    ]
    if verb != "Moved" or given.tilt:
        edit.will_turn(units + carried)
    options = given_controls(given, GRAB)
    options.update(within=given.within, ignore=edit.binding.ids(ignored), record=bool(recording))
    # The engine's own carrying knows nothing of assets, or of what a file cannot edit.
    options.update(carry=False, load=edit.binding.ids(carried))
    shown = edit.binding.ids(units + carried + pushed)
    with (
        edit.scene.grab(ids, push_groups=edit.groups(pushed), **options) as drag,
        progress_bar("Dragging") as progress,
    ):
        for step in range(1, EVENTS + 1):
            edit.film.shoot(shown)
            for _ in range(PATIENCE):
                if (result := event(drag, step / EVENTS)).status != "unfinished":
                    break
            progress(step / EVENTS)
    if recording:
        recording.write_bytes(drag.recording())
    pushed = list(edit.binding.moves(pushed))
    touched = sorted(map(edit.binding.name, result.touched))
    blockers = [edit.binding.name(id) for id in result.blockers]
    edit.write_moves(units + carried + pushed, result.blockers)
    run.report |= {
        "status": result.status,
        "gave_up": result.gave_up,
        "touched": touched,
        "blockers": blockers,
    }
    run.report |= {"carried": carried, "pushed": pushed}
    wanted = " ".join(f"{value:g}" for value in given.by)
    amount = wanted if result.status == "reached" else f"{_amount(verb, result)}, of {wanted} wanted"
    run.lines.append(f"{verb} {listed(units)} by {amount}.")
    for did, names in (("Carried", carried), ("Pushed", pushed)):
        if names:
            run.lines.append(f"{did} {counted(len(names), 'object')}: {listed(names)}.")
    if result.gave_up:
        run.lines.append("The solver gave up at a safe place, so there may be room to go on from the result.")
    elif result.status == "blocked":
        run.lines.append(f"Blocked by {listed(blockers)}." if blockers else "Blocked before the end.")
    elif result.status == "unfinished":
        run.lines.append("Stopped at a safe place before the end; run it again on the result to go on.")


def _amount(verb: str, result: DragResult) -> str:
    if verb == "Rotated":
        return f"{abs(np.degrees(result.angle)):.4g} degrees"
    if verb == "Scaled":
        factors = [f"{value:.4g}" for value in result.factors]
        return factors[0] if len(set(factors)) == 1 else " ".join(factors)
    noise = 1e-3 * np.abs(result.offset).max()  # such as the gap that opens beneath a thing as it slides
    return " ".join(f"{value if abs(value) > noise else 0:.4g}" for value in result.offset)


def move(run: Run) -> None:
    given = run.arguments
    _play(run, "Moved", lambda drag, share: drag.move(np.multiply(given.by, share), given.through))


def rotate(run: Run) -> None:
    given, angles = run.arguments, np.radians(run.arguments.by)
    if np.count_nonzero(angles) <= 1:  # unwrapped, so that 270 goes the long way
        axis, angle = np.eye(3)[np.abs(angles).argmax()], float(angles.sum())
    else:
        x, y, z = np.column_stack([np.diag(np.sin(angles / 2)), np.cos(angles / 2)])
        turn = product(z, product(y, x))
        turn *= -1 if turn[3] < 0 else 1
        axis, angle = turn[:3], 2 * float(np.arctan2(np.linalg.norm(turn[:3]), turn[3]))
    _play(run, "Rotated", lambda drag, share: drag.rotate(axis, angle * share, given.through))


def scale(run: Run) -> None:
    given = run.arguments
    if len(given.by) not in (1, 3) or min(given.by) <= 0:
        raise ValueError("--by takes one positive factor, or three")
    factors = np.broadcast_to(given.by, 3)
    _play(run, "Scaled", lambda drag, share: drag.scale(factors**share, given.through))


def _add_shared(parser: Parser, group: str) -> None:
    add_edit(parser)
    add_controls(parser, GRAB, group, "Contact")
    parser.add_argument(
        "--within", **XYZ, action="append", help="stay on this line; given twice, on this plane"
    )
    parser.add_argument("--ignore", **NAMES, help="these are no obstacle")
    parser.add_argument("--through", action="store_true", help="ignore all collisions")
    parser.add_argument("--record", type=Path, metavar="FILE", help="save a .jostle recording, for replay")


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "move",
        move,
        "move things, sliding along what is in the way",
        "set.usd Chair --by 0 0 -2 -o moved.usda",
    )
    parser.add_argument("--by", **XYZ, required=True, help="the offset in the world")
    parser.add_argument("--push", **NAMES, help="shove these along instead of stopping at them")
    parser.add_argument("--each", action="store_true", help="push every asset beneath those names by itself")
    _add_shared(parser, "Moving")

    turning = add_command(
        commands,
        "rotate",
        rotate,
        "turn things, as far as there is room",
        "set.glb Chair --by 0 90 0 -o turned.glb",
    )
    turning.add_argument("--by", **XYZ, required=True, help="degrees about the world's X, then Y, then Z")
    growing = add_command(
        commands,
        "scale",
        scale,
        "grow or shrink things, as far as there is room",
        "set.obj Rock --by 1.5 -o grown.obj",
    )
    growing.add_argument(
        "--by",
        nargs="+",
        type=number,
        required=True,
        metavar="FACTOR",
        help="one, or three along its own axes",
    )
    for parser in (turning, growing):
        parser.set_defaults(push=[], each=False)
        _add_shared(parser, "Turning")
