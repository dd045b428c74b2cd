"""Writes the manual's tables of controls from the engine's own: `python tools/control_tables.py`.

A page asks for a table with two comments, and whatever lies between them is replaced:

    <!-- controls: SCHOOL -->
    <!-- end of controls -->

The names are those of tables in `jostle.controls`, and there may be several. After them, `for maya` or
`for blender` keeps the controls which that host offers, under its names for them.
A control that two tables share is listed once.
"""

import re
from pathlib import Path
from typing import cast

from jostle import controls
from jostle.controls import ControlSpec, Host

DOCS = Path(__file__).parents[1] / "docs"
_BLOCK = re.compile(r"(<!-- controls: ([A-Z_ ]+?)(?: for (\w+))? -->\n).*?(<!-- end of controls -->)", re.S)


def _name(spec: ControlSpec, host: Host | None) -> str:
    match host:
        case "blender":
            return spec.label
        case "maya":
            return f"`{spec.hosts['maya']}`"
    return f"`{spec.name}`"


def table(names: list[str], host: Host | None) -> str:
    lines, group = ["| Group | Control | Default | Limits | Meaning |", "|---|---|---|---|---|"], ""
    specs = [spec for name in names for spec in getattr(controls, name).values()]
    offered = [spec.variants[host] for spec in specs if host in spec.variants] if host else specs
    once: dict[tuple[str, str], ControlSpec] = {}
    for spec in offered:
        once.setdefault((_name(spec, host), spec.help), spec)
    for spec in once.values():
        meaning = [spec.help, *(f"`{choice.name}`: {choice.help}" for choice in spec.choices)]
        meaning += ["It takes keys."] * spec.keyable
        cells = [spec.group * (spec.group != group), _name(spec, host), spec.shown_default(host)]
        lines.append(f"| {' | '.join([*cells, spec.shown_limits(host), ' '.join(meaning)])} |")
        group = spec.group
    return "\n".join(lines) + "\n"


def refreshed(page: str) -> str:
    """Returns the text of a page with each of its tables of controls written anew."""
    return _BLOCK.sub(lambda block: block[1] + table(block[2].split(), cast(Host, block[3])) + block[4], page)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(refreshed(path.read_text("utf-8")), "utf-8", newline="\n")
