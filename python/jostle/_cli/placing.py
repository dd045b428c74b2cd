"""place: seats props on top of something."""

from __future__ import annotations

import math

from .._by_name.seating import place_each
from .._layout.names import find
from ..controls import GRAB
from .editing import Edit
from .options import NAMES, Commands, add_command, add_control, add_each, add_edit, number
from .run import Run, counted, listed


def place(run: Run) -> None:
    given, edit = run.arguments, Edit(run)
    units, on = edit.units(given.names, given.each, loose=True), find(edit.document.layout, given.on)
    edit.fixed.refuse(units)
    edit.film.shoot(edit.scene.ids().tolist())
    loads = place_each(
        edit.binding,
        units,
        on,
        align=given.align,
        spin=math.radians(given.spin),
        carry=edit.document.rules if given.carry else None,
        will_turn=edit.will_turn,
    )
    placed, carried = list(loads), [name for load in loads.values() for name in load]
    left = [unit for unit in units if unit not in loads]
    edit.write_moves(placed + carried, edit.binding.ids(on))
    run.report |= {"placed": placed, "no_room": left, "carried": carried}
    if placed:
        run.lines.append(f"Placed {counted(len(placed), 'object')} on {listed(on)}: {listed(placed)}.")
    if carried:
        run.lines.append(f"Carried {counted(len(carried), 'object')}: {listed(carried)}.")
    if left:
        stay = "it stays where it was" if len(left) == 1 else "they stay where they were"
        run.lines.append(f"There is no room on {listed(on)} for {listed(left)}, so {stay}.")


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "place",
        place,
        "place things on top of something, each at its own spot",
        'set.usd "Plate*" --on Table -o laid.usda',
    )
    add_edit(parser)
    parser.add_argument("--on", **NAMES, required=True, help="what they are to stand on")
    parser.add_argument("--align", action="store_true", help="tilt each to the surface beneath it")
    parser.add_argument("--spin", type=number, default=0, metavar="DEGREES", help="turn each about its up")
    add_control(parser, GRAB["carry"].variants["command_line"])
    add_each(parser)
