"""The options that commands share."""

from __future__ import annotations

import argparse
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

if TYPE_CHECKING:
    from ..controls import ControlSpec, Table
    from .run import Run

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


def number(word: str) -> float:
    if not math.isfinite(value := float(word)):
        raise ValueError(word)
    return value


def degrees(word: str) -> float:
    """Returns radians."""
    return math.radians(number(word))


#: For `add_argument`.
XYZ: dict[str, Any] = {"nargs": 3, "type": number, "metavar": ("X", "Y", "Z")}
NAMES: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "NAME"}
WHOLE: dict[str, Any] = {"type": int, "metavar": "N"}
NUMBER: dict[str, Any] = {"type": number, "metavar": "X"}
_DEGREES: dict[str, Any] = {"type": degrees, "metavar": "DEGREES"}
SWITCH: dict[str, Any] = {"action": argparse.BooleanOptionalAction}


def flag_shape(spec: ControlSpec) -> dict[str, Any]:
    """Returns the arguments of `add_argument` that say what a control's flag takes."""
    if spec.choices:
        return {"choices": [choice.name for choice in spec.choices]}
    return {"switch": SWITCH, "whole": WHOLE, "number": NUMBER, "point": XYZ, "direction": XYZ, "text": {}}[
        spec.kind
    ]


def _flag(spec: ControlSpec) -> str:
    return "--" + spec.hosts["command_line"].replace("_", "-")


def add_control(group: argparse._ActionsContainer, spec: ControlSpec) -> None:
    """Adds a control's flag. Its value is under the control's name, and is None unless the flag is given."""
    sentences = [spec.help, *(f"{choice.name}: {choice.help}" for choice in spec.choices)]
    sentences += [f"({default})"] if (default := spec.shown_default("command_line")) else []
    shape = _DEGREES if spec.in_degrees("command_line") else flag_shape(spec)
    group.add_argument(_flag(spec), dest=spec.name, **shape, help=" ".join(sentences).replace("%", "%%"))


def add_controls(parser: Parser, table: Table, *groups: str) -> None:
    """Adds the flags of a table's controls, or of those in some of its groups."""
    for spec in table.values():
        if "command_line" in spec.hosts and (not groups or spec.group in groups):
            add_control(parser, spec.variants["command_line"])


def given_controls(arguments: argparse.Namespace, table: Table) -> dict[str, Any]:
    """Returns the values of the table's controls whose flags were given, as keyword arguments."""
    values = {
        name: getattr(arguments, name, None) for name, spec in table.items() if "command_line" in spec.hosts
    }
    given = {name: value for name, value in values.items() if value is not None}
    for name, value in given.items():
        spec = table[name]
        # The engine would name the limits in radians.
        if spec.in_degrees("command_line") and not spec.limits[0] <= value <= spec.limits[1]:
            limits = spec.shown_limits("command_line")
            raise ValueError(f"{_flag(spec)} is {math.degrees(value):g}, but must be from {limits}")
    return given


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:  # noqa: ANN401
        # An abbreviation that works today would break when an option is added.
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **settings)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # argparse takes -1e-3 for an option

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see {self.prog} --help")


def add_command(
    commands: Commands,
    name: str,
    action: Callable[[Run], int | None],
    summary: str,
    example: str,
    *aliases: str,
) -> Parser:
    parser = commands.add_parser(
        name,
        aliases=aliases,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=f"example:\n  jostle {name} {example}",
    )
    parser.set_defaults(command=action, picture=None, output=None, fixed=[], whole=[])
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--verbose", action="store_true", help="list all that was skipped, and USD's warnings"
    )
    return parser


def add_picture(parser: Parser) -> None:
    group = parser.add_argument_group("preview")
    group.add_argument("--picture", type=Path, metavar="FILE", help="a .png of the result, or a moving .gif")
    group.add_argument("--eye", **XYZ, help="where its camera stands (default: where it has a clear view)")


def add_reading(parser: Parser) -> None:
    group = parser.add_argument_group("reading the scene")
    group.add_argument(
        "--up",
        choices=("y", "z"),
        type=str.lower,
        help="the scene's up axis (default: the file's, or y if it states none)",
    )
    group.add_argument("--time", type=number, metavar="CODE", help="USD: when (default: the stage's start)")
    group.add_argument(
        "--purpose", choices=("render", "proxy"), default="render", help="USD: which shapes (default: render)"
    )
    group.add_argument(
        "--subdivide",
        type=int,
        default=0,
        metavar="LEVEL",
        help="USD: for subdivision meshes (default: 0, the cage)",
    )


def add_threads(parser: Parser) -> None:
    parser.add_argument(
        "--threads", type=int, default=0, metavar="N", help="use at most this many (default: 0, every core)"
    )


def add_scene(parser: Parser) -> None:
    parser.add_argument(
        "scene",
        type=Path,
        metavar="SCENE",
        help=".usd .usda .usdc .usdz .gltf .glb or .obj; if it is only read, also .fbx .stl or .ply",
    )
    add_threads(parser)
    add_reading(parser)
    add_picture(parser)


def add_fixed(parser: Parser) -> None:
    parser.add_argument("--fixed", **NAMES, help="never move these, nor what the scene itself marks as fixed")


def add_whole(parser: Parser) -> None:
    parser.add_argument("--whole", **NAMES, help="each of these groups is one prop, though it is no asset")


def add_each(parser: Parser) -> None:
    parser.add_argument("--each", action="store_true", help="take every asset beneath the names by itself")


def add_output(parser: Parser, required: bool = True) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=required,
        metavar="OUT",
        help="in SCENE's format; for USD, a layer of overrides",
    )


def add_edit(parser: Parser, names: str = "+") -> None:
    add_scene(parser)
    parser.add_argument(
        "names",
        nargs=names,
        metavar="NAME",
        help='a path, the end of one, or a quoted pattern: Chair, "/Set/Cup*", "Pawns[3]"',
    )
    add_output(parser)
