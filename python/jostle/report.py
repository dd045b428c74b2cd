"""The findings of an audit, by name, as JSON for a publish check, CSV for a spreadsheet, or text to hand on.

Every host writes the same three forms. Each lists the lines in order of name, whatever order they came in.
Amounts are in the scene's units, and `metres_per_unit` says how long one of those is.
"""

from __future__ import annotations

import csv
import io
import json
import math
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # Maya's module ships this file without the engine.
    from ._audit import Fault

__all__ = ["VERSION", "Line", "describe", "length", "to_csv", "to_data", "to_json", "to_text", "unit_name"]

#: Of the JSON. It goes up when a key is removed or changes its meaning, but not when one is added.
VERSION = 1

_UNITS = {"mm": 0.001, "cm": 0.01, "dm": 0.1, "m": 1, "km": 1000, "in": 0.0254, "ft": 0.3048, "yd": 0.9144}
#: In the order in which the text lists them.
_HEADINGS: dict[Fault, str] = {
    "twin": "Twins",
    "inside": "Inside something",
    "crossing": "Crossing",
    "floating": "Floating",
}


class Line(NamedTuple):
    """One finding, with names in place of ids.

    Attributes:
        name: The prop at fault.
        kind: "floating", "crossing", "twin" or "inside".
        amount: As in `Finding`. It is infinite for a floater that has nothing beneath it.
        other: What is beneath it, what it crosses, its original, or what it is in. It may be None.
        meant: The artist wants it so, and it does not count as a fault.
    """

    name: str
    kind: Fault
    amount: float
    other: str | None
    meant: bool = False


def unit_name(metres_per_unit: float) -> str:
    """Returns a symbol such as "cm", or "units" for a length that has none."""
    if not 0 < metres_per_unit < math.inf:
        raise ValueError(f"metres_per_unit is {metres_per_unit}, but must be positive and finite")
    known = (name for name, metres in _UNITS.items() if math.isclose(metres, metres_per_unit, rel_tol=1e-6))
    return next(known, "units")


def _ordered(lines: Iterable[Line]) -> list[Line]:
    listed = list(lines)
    for k, line in enumerate(listed):
        if line.kind not in _HEADINGS:
            kinds = " or ".join(map(repr, _HEADINGS))
            raise ValueError(f"the kind of lines[{k}] is {line.kind!r}, but must be {kinds}")
    return sorted(listed, key=lambda line: (line.name, line.kind))


def _finite(amount: float) -> float | None:
    """Six figures are more than an audit measures, and they keep two reports easy to compare."""
    return float(f"{amount:.6g}") if math.isfinite(amount) else None


def to_data(lines: Iterable[Line], metres_per_unit: float = 1.0) -> dict[str, object]:
    """Returns what `to_json` writes, so that a caller can add keys of its own."""
    ordered = _ordered(lines)
    return {
        "version": VERSION,
        "unit": unit_name(metres_per_unit),
        "metres_per_unit": float(metres_per_unit),
        "faults": sum(not line.meant for line in ordered),
        "findings": [
            line._replace(amount=_finite(line.amount), meant=bool(line.meant))._asdict()  # type: ignore[arg-type]
            for line in ordered
        ],
    }


def to_json(lines: Iterable[Line], metres_per_unit: float = 1.0) -> str:
    """Returns strict JSON, in which an infinite amount is null. `faults` leaves out what is meant."""
    return json.dumps(to_data(lines, metres_per_unit), indent=2, allow_nan=False) + "\n"


def _cell(name: str | None) -> str:
    """A spreadsheet would run a name that starts like a formula, unless an apostrophe goes before it."""
    return f"'{name}" if name and name[0] in "=+-@\t\r" else name or ""


def to_csv(lines: Iterable[Line], metres_per_unit: float = 1.0) -> str:
    """Returns a row of headings and a row for each line. An infinite amount is an empty cell."""
    unit, text = unit_name(metres_per_unit), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("name", "kind", "amount", "unit", "other", "meant"))
    writer.writerows(
        (_cell(name), kind, _finite(amount), unit, _cell(other), "yes" if meant else "no")
        for name, kind, amount, other, meant in _ordered(lines)
    )
    return text.getvalue()


def length(amount: float, metres_per_unit: float = 1.0) -> str:
    """Returns three figures and the unit, such as "0.00375 m"."""
    places = max(0, 2 - math.floor(math.log10(amount))) if amount > 0 else 0
    figures = f"{amount:,.{places}f}"
    return f"{figures.rstrip('0').rstrip('.') if places else figures} {unit_name(metres_per_unit)}"


def describe(line: Line, metres_per_unit: float = 1.0, *, past: bool = False) -> str:
    """Returns the words that follow the prop's name, such as "floats 0.2 m above Table".

    `past` is for a fault that has been repaired.
    """
    floats, crosses, is_ = ("floated", "crossed", "was") if past else ("floats", "crosses", "is")
    other = line.other or "another object"
    far = length(line.amount, metres_per_unit) if math.isfinite(line.amount) else None
    match line.kind:
        case "twin":
            return f"{is_} a copy of {other}, in the same place"
        case "inside":
            return f"{is_} inside {other}" + (f", {far} from the way out" if far else "")
        case "crossing":
            return f"{crosses} {other}" + (f" by {far}" if far else "")
    return f"{floats} {far} above {other}" if far else f"{floats}, with nothing beneath it"


def to_text(lines: Iterable[Line], metres_per_unit: float = 1.0) -> str:
    """Returns a count of the faults, and then a sentence for each, under a heading for each kind."""
    ordered = _ordered(lines)
    counts = Counter(line.kind for line in ordered if not line.meant)
    total = counts.total()
    nouns = {kind: "twins" if kind == "twin" and counts[kind] > 1 else kind for kind in _HEADINGS}
    kinds = ", ".join(f"{counts[kind]:,} {noun}" for kind, noun in nouns.items() if counts[kind])
    text = [f"{total:,} fault{'s' * (total != 1)}: {kinds}." if total else "No faults."]
    sections = {
        heading: [line for line in ordered if line.kind == kind and not line.meant]
        for kind, heading in _HEADINGS.items()
    }
    sections["Marked as meant"] = [line for line in ordered if line.meant]
    for heading, section in sections.items():
        if section:
            text += ["", heading, *(f"  {one.name} {describe(one, metres_per_unit)}." for one in section)]
    return "\n".join(text) + "\n"
