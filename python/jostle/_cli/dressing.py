"""drop, settle and separate."""

from __future__ import annotations

from functools import partial

from .._by_name.falling import NamedOutcome, let_go
from .._engine import Reason
from ..controls import SETTLE
from .editing import Edit
from .options import (
    Commands,
    add_command,
    add_control,
    add_controls,
    add_each,
    add_edit,
    add_fixed,
    given_controls,
)
from .run import Run, counted, listed, progress_bar, reason_lines


def _let_go(
    run: Run, title: str, call: str, turning: bool = False
) -> tuple[NamedOutcome, list[str], list[str]]:
    """Returns what the call reports, the names that it left, and those that have moved."""
    edit = Edit(run)
    units = edit.units(run.arguments.names, run.arguments.each, loose=True)
    edit.film.shoot(edit.binding.ids(units))
    with progress_bar(title) as progress:
        act = partial(getattr(edit.scene, call), progress=progress, **given_controls(run.arguments, SETTLE))
        outcome = let_go(edit.binding, edit.fixed, units, act, edit.will_turn if turning else None)
    done = set(outcome)
    return outcome, [unit for unit in units if unit not in done], edit.write_moves(units)


def _report_reasons(run: Run, outcome: NamedOutcome) -> None:
    """The engine is given no locks here, so what is locked is fixed."""
    reasons = outcome.reasons.items()
    run.report["reasons"] = {
        name: "fixed" if why is Reason.LOCKED else why.name.lower() for name, why in reasons
    }
    words = {name: "is fixed" if why is Reason.LOCKED else why.words for name, why in reasons}
    restless = [name for name, why in reasons if why is Reason.OUT_OF_STEPS]
    for name in restless:
        del words[name]
    if words:
        run.lines += [
            f"Left {counted(len(words), 'object')} in place:",
            *reason_lines(words, run.arguments.verbose),
        ]
    if restless:
        run.lines.append(
            f"The steps ran out with {counted(len(restless), 'object')} still moving: {listed(restless)}. "
            "Nothing crosses; run settle on the result to go on."
        )


def _land(run: Run, title: str, verb: str, call: str, turning: bool) -> None:
    landed, left, _ = _let_go(run, title, call, turning)
    run.report |= {"landed": landed, "nothing_beneath": left}
    run.lines.append(f"{verb} {counted(len(landed), 'object')}{': ' if landed else ''}{listed(landed)}.")
    _report_reasons(run, landed)


def drop(run: Run) -> None:
    _land(run, "Dropping", "Dropped", "drop_groups", turning=False)


def settle(run: Run) -> None:
    _land(run, "Settling", "Settled", "settle_groups", turning=not run.arguments.upright)


def separate(run: Run) -> None:
    clear, stuck, moved = _let_go(run, "Separating", "separate_groups")
    run.report |= {"clear": clear, "stuck": stuck}
    run.lines.append(
        f"Moved {counted(len(moved), 'object')}; {len(clear):,} of {len(clear + stuck):,} are clear."
    )
    _report_reasons(run, clear)


def add_commands(commands: Commands) -> None:
    dropping, settling, _ = parsers = [
        add_command(commands, name, action, summary, f"set.usd {example} -o out.usda")
        for name, action, summary, example in (
            ("drop", drop, "lower things straight down until they touch", '"Cup*"'),
            ("settle", settle, "let things fall, tip and come to rest", "/Set/Rocks --each"),
            ("separate", separate, "move overlapping things the shortest way clear", '"Chair*"'),
        )
    ]
    for parser in parsers:
        add_edit(parser)
        add_each(parser)
        add_fixed(parser)
    add_control(dropping, SETTLE["bed"].variants["command_line"])
    add_controls(settling, SETTLE)
