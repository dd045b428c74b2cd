"""erase and push-aside: one dab of the brush each."""

from __future__ import annotations

import numpy as np

from .._by_name.dabs import dab
from .._by_name.props import Changes, Props
from .._engine import Reason
from ..controls import DAB, SETTLE
from .editing import Edit
from .options import (
    NUMBER,
    XYZ,
    Commands,
    add_command,
    add_controls,
    add_edit,
    add_fixed,
    add_whole,
    given_controls,
)
from .run import Run, counted, listed, progress_bar, reason_lines


def _dab(run: Run, title: str, erasing: bool) -> tuple[Changes, int, list[str]]:
    """Also returns how many props were named, and lines about those that were left."""
    given = run.arguments
    if (given.centre is None) != (given.radius is None):
        raise ValueError("--centre and --radius go together: give both or neither")
    edit = Edit(run)
    props, names, centre, radius = edit.props(), edit.find(given.names), given.centre, given.radius
    named = props.beneath(names)
    if centre is None:
        low, high = props.box(named)
        centre, radius = (low + high) / 2, float(np.linalg.norm(high - low))
    options = given_controls(given, {**DAB, **SETTLE})
    with progress_bar(title) as progress:
        changes, reasons = dab(
            props,
            names,
            centre,
            radius,
            erasing=erasing,
            will_turn=edit.will_turn,
            progress=progress,
            **options,
        )
    edit.apply(changes)
    edit.save([id for prop in changes.moves for id in props.ids(prop)])
    words = {prop: _why(props, prop, reason) for prop, reason in reasons.items()}
    run.report["reasons"] = {
        prop: "fixed" if props.is_fixed(prop) else reason.name.lower() for prop, reason in reasons.items()
    }
    left = [f"Left {counted(len(words), 'prop')} in place:", *reason_lines(words, given.verbose)]
    return changes, len(named), left if words else []


def _why(props: Props, prop: str, reason: Reason) -> str:
    return props.lock_words(prop) if reason is Reason.LOCKED else "found no room beyond the ball"


def erase(run: Run) -> None:
    changes, named, left = _dab(run, "Erasing", erasing=True)
    run.lines.append(f"Erased {len(changes.removed):,} of the {counted(named, 'prop')} named.")
    if moved := list(changes.moves):
        run.lines.append(f"Settled {counted(len(moved), 'prop')} that rested on those: {listed(moved)}.")
    run.lines += left


def push_aside(run: Run) -> None:
    changes, _, left = _dab(run, "Pushing", erasing=False)
    moved = list(changes.moves)
    run.lines += [f"Moved {counted(len(moved), 'prop')}{': ' if moved else ''}{listed(moved)}.", *left]


def add_commands(commands: Commands) -> None:
    for name, action, summary, more in (
        ("erase", erase, "remove props or thin them out, and settle what rested on them", " --strength 0.5"),
        ("push-aside", push_aside, "move props out of a ball, to the nearest room beyond it", ""),
    ):
        example = f"hill.usd Strew --centre 0 2 5 --radius 3{more} -o out.usda"
        parser, is_needed = add_command(commands, name, action, summary, example), action is push_aside
        add_edit(parser)
        where = "take the props whose middles are in a ball round this point"
        parser.add_argument(
            "--centre",
            "--center",
            **XYZ,
            required=is_needed,
            help=where + " (default: all)" * (not is_needed),
        )
        parser.add_argument("--radius", **NUMBER, required=is_needed, help="of that ball")
        add_controls(parser, DAB)
        add_controls(parser, SETTLE)
        add_fixed(parser)
        add_whole(parser)
