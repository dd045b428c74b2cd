"""Writes the manual's tables of controls from the engine's own: `python tools/control_tables.py`.

A page asks for a table with two comments, and whatever lies between them is replaced:

    <!-- controls: SCHOOL -->
    <!-- end of controls -->

The names are those of tables in `jostle.controls`, and there may be several. After them, `for maya`,
`for blender` or `for command_line` keeps the controls which that host offers, under its names for them.
"""

import math
import re
from pathlib import Path

from jostle import controls
from jostle.controls import ControlSpec

DOCS = Path(__file__).parents[1] / "docs"
_BLOCK = re.compile(r"(<!-- controls: ([A-Z_ ]+?)(?: for (\w+))? -->\n).*?(<!-- end of controls -->)", re.S)


def _figure(value: float) -> str:
    return f"{value:,.10g}".replace("e+", "e").replace("e-0", "e-")


def _quantity(spec: ControlSpec, values: list[float], host: str | None) -> str:
    """Returns the values, joined by "to", with the unit that the host shows them in."""
    unit = {"body_lengths": " lengths", "angle": " radians"}.get(spec.unit, "")
    if spec.unit == "angle" and host in ("blender", "maya"):
        values, unit = [round(math.degrees(value), 1) for value in values], "°"
    return " to ".join(map(_figure, values)) + (unit if any(values) else "")


def _default(spec: ControlSpec, host: str | None) -> str:
    match spec.default:
        case None | "":
            return ""
        case bool(on):
            return "on" if on else "off"
        case str(text):
            return f"`{text}`"
        case tuple(point):
            return ", ".join(map(_figure, point))
        case value:
            metres = " m" if host == "maya" and spec.unit == "distance" and value else ""
            return _quantity(spec, [value], host) + metres


def _limits(spec: ControlSpec, host: str | None) -> str:
    if spec.choices or not math.isfinite(spec.limits[0]):
        return ""
    if not math.isfinite(spec.limits[1]):
        return f"{_quantity(spec, [spec.limits[0]], host)} or more"
    return _quantity(spec, list(spec.limits), host)


def _name(spec: ControlSpec, host: str | None) -> str:
    match host:
        case "blender":
            return spec.label
        case "maya":
            return f"`{spec.hosts['maya']}`"
        case "command_line":
            return f"`--{spec.hosts['command_line'].replace('_', '-')}`"
    return f"`{spec.name}`"


def table(names: list[str], host: str | None) -> str:
    lines, group = ["| Group | Control | Default | Limits | Meaning |", "|---|---|---|---|---|"], ""
    for spec in (spec for name in names for spec in getattr(controls, name).values()):
        if host and host not in spec.hosts:
            continue
        meaning = [spec.help, *(f"`{choice.name}`: {choice.help}" for choice in spec.choices)]
        meaning += ["It takes keys."] * spec.keyable
        cells = [spec.group * (spec.group != group), _name(spec, host), _default(spec, host)]
        lines.append(f"| {' | '.join([*cells, _limits(spec, host), ' '.join(meaning)])} |")
        group = spec.group
    return "\n".join(lines) + "\n"


def refreshed(page: str) -> str:
    """Returns the text of a page with each of its tables of controls written anew."""
    return _BLOCK.sub(lambda block: block[1] + table(block[2].split(), block[3]) + block[4], page)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(refreshed(path.read_text("utf-8")), "utf-8", newline="\n")
