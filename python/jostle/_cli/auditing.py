"""audit, which also repairs, and mark."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from .. import report
from .._arguments import Floats
from .._by_name.auditing import FAULTS, Audit, Repair, checked_fault
from .._by_name.props import Props
from .._engine import Reason
from ..controls import AUDIT
from .editing import Edit
from .options import (
    NAMES,
    Commands,
    add_command,
    add_controls,
    add_edit,
    add_fixed,
    add_output,
    add_scene,
    add_whole,
    given_controls,
)
from .run import Run, counted, listed, progress_bar, reason_lines

_FORMS = {".csv": report.to_csv, ".json": report.to_json}


def _audit(run: Run, edit: Edit, props: Props) -> Audit:
    given = run.arguments
    meant = [(name, checked_fault(kind)) for pattern, kind in given.meant for name in edit.find([pattern])]
    with progress_bar("Auditing") as progress:
        return Audit(props, progress=progress, meant=meant, **given_controls(given, AUDIT))


def _travel(props: Props, prop: str, move: Floats) -> float:
    middle = np.append(np.mean(props.box([prop]), axis=0), 1)
    return float(np.linalg.norm(move @ middle - middle))


def _repair(run: Run, edit: Edit, props: Props, found: Audit, only: set[str]) -> Repair:
    chosen = {(line.name, line.kind) for line in found.lines if not only or line.name in only}
    with progress_bar("Repairing") as progress:
        repair = found.repair(chosen, progress)
    edit.apply(repair.changes)
    metres, (moves, removed) = edit.document.layout.metres_per_unit, repair.changes
    run.report["repaired"] = report.to_data(repair.mended, metres)["findings"]
    run.report["reasons"] = {name: reason.name.lower() for name, reason in sorted(repair.reasons.items())}
    run.lines.append(f"Repaired {len(repair.mended):,} of {counted(len(found.lines), 'fault')}.")
    gone, mended = set(removed), {line.name for line in repair.mended}
    for line in repair.mended:
        deed = "It was removed." if line.name in gone else "Repairing another repaired it too."
        if line.name in moves:
            deed = f"It was moved {report.length(_travel(props, line.name, moves[line.name]), metres)}."
        run.lines.append(f"  {line.name} {report.describe(line, metres, past=True)}. {deed}")
    run.lines += [f"  {name} moved with what it rests on." for name in sorted(moves) if name not in mended]
    if repair.reasons:
        words = {
            name: props.lock_words(name) if reason is Reason.LOCKED else reason.words
            for name, reason in sorted(repair.reasons.items())
        }
        run.lines += ["", f"Had to leave {len(words):,}:", *reason_lines(words, verbose=True)]
    run.lines += ["", "After the repair:"]
    return repair


def audit(run: Run) -> int:
    given = run.arguments
    if given.repair != bool(given.output):
        raise ValueError("--repair and -o go together: give both or neither")
    if given.only and not given.repair:
        raise ValueError("--only says what to repair, so it needs --repair")
    saved = run.draft(given.report, ".txt", *_FORMS) if given.report else None
    edit = Edit(run, with_schools=False)
    props, metres = edit.props(), edit.document.layout.metres_per_unit
    only, every = set(props.beneath(edit.find(given.only))), props.all()
    found, fixed = _audit(run, edit, props), sum(map(props.is_fixed, every))
    ground = f"{fixed:,} fixed" if fixed else "none is fixed, so the ground is a guess"
    run.lines += [f"Audit of {given.scene.name}: {counted(len(every), 'prop')}; {ground}.", ""]
    moved: list[str] = []
    if given.repair:
        changes = _repair(run, edit, props, found, only).changes
        found, moved = _audit(run, edit, props) if any(changes) else found, list(changes.moves)
    run.lines += report.to_text(found.lines, metres).splitlines()
    if found.meant:
        run.lines += ["", f"Not reported: {counted(len(found.meant), 'mark')} of a fault that is meant."]
    run.report = report.to_data(found.lines, metres) | {"props": len(every)} | run.report
    if saved:
        # The printed report leaves what was skipped to standard error, which a saved one must not lose.
        unread = ["", "Not read, and so not audited", *(f"  {one}" for one in run.skipped)] * bool(
            run.skipped
        )
        whole = "\n".join([*run.lines, *unread, ""])
        text = whole if saved.suffix == ".txt" else _FORMS[saved.suffix](found.lines, metres)
        saved.write_text(text, "utf-8")
    faulty = [one.name for one in found.lines]
    faulty += [one.other for one in found.lines if one.kind == "twin" and one.other]  # it hides its twin
    ids = [[id for name in names for id in props.ids(name)] for names in (moved, faulty)]
    edit.save(ids[0], faulty=ids[1])
    return 1 if found.lines else 0


def mark(run: Run) -> None:
    given, edit = run.arguments, Edit(run)
    names = edit.find(given.names)
    edit.document.mark(names, given.kind, not given.clear)
    edit.save(edit.binding.ids(names))
    run.report["marked"] = names
    what = f"meant ({given.kind})" if given.kind else "fixed"
    run.lines.append(f"{'No longer marked' if given.clear else 'Marked'} as {what}: {listed(names)}.")


def add_commands(commands: Commands) -> None:
    summary = "list the props that float, cross, are doubled or are buried, and repair them"
    parser = add_command(
        commands, "audit", audit, summary, 'set.usd --fixed "Floor*" --repair -o repaired.usda'
    )
    add_scene(parser)
    add_fixed(parser)
    add_whole(parser)
    add_controls(parser, AUDIT)
    parser.add_argument(
        "--meant",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "KIND"),
        help=f"do not report this fault; a KIND is {', '.join(FAULTS[:-1])} or {FAULTS[-1]}",
    )
    parser.add_argument(
        "--report", type=Path, metavar="FILE", help="also save the report, as .txt, .csv or .json"
    )
    parser.add_argument("--repair", action="store_true", help="make the least change for each fault")
    parser.add_argument("--only", **NAMES, help="repair just these")
    add_output(parser, required=False)

    summary = "save in a USD or glTF scene that things are fixed, or that a fault is meant"
    parser = add_command(commands, "mark", mark, summary, "set.usd Lamp --meant floating -o marked.usda")
    add_edit(parser)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "--fixed", dest="is_fixed", action="store_true", help="they collide, but no command moves them"
    )
    what.add_argument(
        "--meant", dest="kind", choices=FAULTS, help="audit does not report this fault of theirs"
    )
    parser.add_argument("--clear", action="store_true", help="take that mark away instead")
