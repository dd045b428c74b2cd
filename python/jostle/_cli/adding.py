"""pour, strew and fill: the commands that add copies of props."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from .._arguments import Progress
from .._binding import centred
from .._by_name.adding import Adder, Copies, props_named, sizes_of, weights_of
from .._files.models import Space
from .._layout import Prop
from ..controls import FILL, SCATTER, SETTLE, STREW
from .editing import Edit
from .options import (
    NAMES,
    NUMBER,
    SWITCH,
    XYZ,
    Commands,
    Parser,
    add_command,
    add_control,
    add_controls,
    add_each,
    add_edit,
    given_controls,
    number,
)
from .pictures import corners
from .run import Run, counted, listed, progress_bar


def _prop_from(run: Run, path: Path, space: Space) -> Prop:
    given = run.arguments
    if given.prop_scale is not None:
        # Scripts convert units with this flag, so it must not come on top of our own conversion.
        space = space._replace(scale=given.prop_scale)
    model = run.model(path, space, up=given.prop_up).model
    geometry, middle = centred(model.geometry())
    shift = np.eye(4)
    shift[:3, 3] -= middle
    return Prop(path.stem, geometry, model=model.moved(shift))


def _sources(run: Run, edit: Edit) -> list[list[Prop]]:
    """Returns the props of each name, and then of each file."""
    given, document = run.arguments, edit.document
    if given.prop_scale is not None and given.prop_scale <= 0:
        raise ValueError("--prop-scale must be positive")
    sources = [
        props_named(edit.binding, pattern, lambda one: edit.units([one], given.each), document.hidden)
        for pattern in given.names
    ]
    sources += [[_prop_from(run, path, Space.of(document))] for path in given.prop]
    if not sources:
        raise ValueError("there is nothing to copy: give a NAME in the scene, or --prop FILE")
    return sources


def _add(
    run: Run, edit: Edit, props: list[Prop], title: str, call: Callable[[Adder, Progress], Copies]
) -> Copies:
    given = run.arguments
    with progress_bar(title) as progress:
        copies = call(Adder(edit.binding, props, given.instancer and edit.document.HAS_INSTANCERS), progress)
    run.report["added"] = (
        edit.document.add(given.name, props, copies.which, copies.matrices, given.instancer)
        if copies.ids
        else None
    )
    edit.adopt(copies.binding)
    edit.save(copies.ids)
    return copies


def _added(run: Run, copies: Copies) -> str:
    return counted(len(copies.ids), "prop") + (f", as {run.report['added']}" if copies.ids else "")


def _report_restless(run: Run, copies: Copies) -> None:
    run.report["not_at_rest"] = copies.restless
    if copies.restless:
        run.lines.append(
            f"The steps ran out with {counted(copies.restless, 'prop')} still moving. Nothing crosses; "
            f"run settle on {run.report['added']} in the result to go on."
        )


def pour(run: Run) -> None:
    given, edit = run.arguments, Edit(run)
    props, up = [prop for source in _sources(run, edit) for prop in source], edit.scene.up
    size = float(sizes_of(props).max())
    centre, radius, beneath = given.centre, 2 * size, edit.ids(given.over)
    if beneath:
        points = corners(edit.scene, beneath)
        middle, span = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
        centre, radius = (
            middle + up * (span @ up + size) / 2,
            max(span[up == 0].min() - size, 0.1 * size) * 0.45,
        )
    options = {"count": SCATTER["count"].default, "centre": centre, "radius": radius}
    options |= given_controls(given, {**SCATTER, **SETTLE})
    copies = _add(run, edit, props, "Pouring", lambda adder, heard: adder.scatter(progress=heard, **options))
    missed = options["count"] - len(copies.ids)
    run.report |= {"poured": len(copies.ids), "missed": missed}
    run.lines.append(f"Poured {_added(run, copies)}.")
    if missed:
        run.lines.append(f"{missed:,} found nothing to land on, and were left out.")
    _report_restless(run, copies)


def fill(run: Run) -> None:
    given, edit = run.arguments, Edit(run)
    props, into = [prop for source in _sources(run, edit) for prop in source], edit.find(given.into)
    options = given_controls(given, {**FILL, **SETTLE})
    copies = _add(
        run, edit, props, "Filling", lambda adder, heard: adder.fill(into, progress=heard, **options)
    )
    run.report["poured"] = len(copies.ids)
    run.lines.append(f"Filled {listed(into)} with {_added(run, copies)}.")
    _report_restless(run, copies)


def strew(run: Run) -> None:
    given = run.arguments
    options = {"count": STREW["count"].default, "centre": given.centre, "radius": given.radius}
    options |= given_controls(given, STREW)
    if (given.centre is None) != (given.radius is None):
        raise ValueError("--centre and --radius go together: give both or neither")
    edit = Edit(run)
    sources, on, apart = _sources(run, edit), edit.find(given.on), edit.find(given.spaced_from)
    options["weights"] = weights_of(sources, given.weights)
    paint_of = partial(edit.document.painted, mask=given.density) if given.density else None
    props = [prop for source in sources for prop in source]
    copies = _add(
        run,
        edit,
        props,
        "Strewing",
        lambda adder, heard: adder.strew(on, paint_of, apart, progress=heard, **options),
    )
    missed = options["count"] - len(copies.ids)
    run.report |= {"strewn": len(copies.ids), "missed": missed}
    run.lines.append(f"Strewed {_added(run, copies)}.")
    if missed:
        limits = [
            f"--{name.replace('_', '-')}"
            for name in ("radius", "max_slope", "spacing", "density")
            if getattr(given, name) is not None
        ]
        within = f", within the limits of {' and '.join(limits)}" if limits else ""
        run.lines.append(f"There was no room for the other {missed:,} on ground that faces up{within}.")


def _add_sources(parser: Parser, name: str) -> None:
    add_each(parser)
    parser.add_argument(
        "--prop",
        nargs="+",
        action="extend",
        default=[],
        type=Path,
        metavar="FILE",
        help="copy these files too, at their true size and with their materials",
    )
    parser.add_argument(
        "--prop-scale",
        type=number,
        metavar="FACTOR",
        help="scale their numbers by this, whatever their units",
    )
    parser.add_argument(
        "--prop-up", choices=("y", "z"), type=str.lower, help="for those that state none (default: as --up)"
    )
    parser.add_argument("--name", default=name, help=f"of the new instancer or group (default: {name})")
    parser.add_argument(
        "--instancer", **SWITCH, default=True, help="USD: write one point instancer, or else separate prims"
    )


def add_commands(commands: Commands) -> None:
    def add(action: Callable[[Run], None], group: str, summary: str, example: str, *aliases: str) -> Parser:
        example = f"set.usd {example} -o out.usda"
        parser = add_command(commands, action.__name__, action, summary, example, *aliases)
        add_edit(parser, "*")
        _add_sources(parser, group)
        return parser

    # The copies keep the command's older name, since scripts look for them by that.
    parser = add(
        pour, "Scatter", "pour copies of props into or over something", "Apple Pear --over Crate", "scatter"
    )
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--over", **NAMES, help="pour from just above these")
    where.add_argument("--centre", "--center", **XYZ, help="pour from the level disc round this point")
    add_controls(parser, SCATTER)
    add_controls(parser, SETTLE)

    parser = add(
        strew,
        "Strew",
        "set copies of props down over a surface, crossing nothing",
        '"Rock*" --on Hill --count 500 --bed 0.1 --max-slope 40',
    )
    parser.add_argument("--on", **NAMES, required=True, help="the surfaces")
    add_controls(parser, STREW)
    parser.add_argument(
        "--weights", **NUMBER, nargs="+", help="how common each is: one for each NAME, then for each --prop"
    )
    parser.add_argument(
        "--density",
        metavar="MASK",
        help="how thickly they lie, from 0 to 1: a USD primvar such as displayColor, a glTF attribute "
        "such as COLOR_0, or color for OBJ; add .r, .g, .b or .a for one channel",
    )
    parser.add_argument("--centre", "--center", **XYZ, help="strew only within a ball round this point")
    parser.add_argument("--radius", **NUMBER, help="of that ball")
    parser.add_argument("--spaced-from", **NAMES, help="keep --spacing from these too")

    parser = add(fill, "Fill", "fill a container to its rim with copies of props", "Apple Pear --into Crate")
    parser.add_argument("--into", **NAMES, required=True, help="the container, or its parts")
    add_controls(parser, FILL)
    for name in ("friction", "upright"):
        add_control(parser, SETTLE[name].variants["command_line"])
