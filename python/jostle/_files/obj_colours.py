"""An OBJ's vertex colours: numbers after a position, or ZBrush's polypaint in #MRGB comments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from .._arguments import Floats, Integers
from .obj_text import POLYPAINT, ObjText, words_of

#: Two hexadecimal digits for each of the mask, red, green and blue.
_ENTRY = re.compile(r"[0-9a-fA-F]{8}")
_ENTRIES_IN_A_LINE = 64


def tails(obj: ObjText, vertices: Integers) -> list[list[str]]:
    """Returns the words that follow each vertex's position."""
    return [words_of(obj.lines[obj.places["v"][k]])[4:] for k in vertices.tolist()]


def polypaint_lines(entries: Sequence[str]) -> str:
    starts = range(0, len(entries), _ENTRIES_IN_A_LINE)
    return "".join(f"{POLYPAINT} {''.join(entries[k : k + _ENTRIES_IN_A_LINE])}\n" for k in starts)


class Polypaint:
    """A block of #MRGB lines colours, in order, the vertices just before it. So it must change with them."""

    def __init__(self, obj: ObjText) -> None:
        self._obj, places = obj, obj.places[POLYPAINT]
        #: One for each vertex, or "" where it is not painted.
        self.entries = [""] * len(obj.points)
        self._spans: dict[int, range] = {}
        ends = np.searchsorted(obj.places["v"], places).tolist() if places else []
        end = last = -1
        for place, before in zip(places[::-1], ends[::-1], strict=True):
            end, last = end if before == last else before, before
            if (count := len(entries := _ENTRY.findall(obj.lines[place]))) <= end:
                self.entries[end - count : end] = entries
                self._spans[place], end = range(end - count, end), end - count

    def repeat(self, times: Integers) -> None:
        """Rewrites the lines for vertices that have been split or removed, and are now there some `times`."""
        for place, span in self._spans.items():
            if (times[span.start : span.stop] != 1).any():
                entries = [self.entries[k] for k in span for _ in range(times[k])]
                self._obj.lines[place] = polypaint_lines(entries).replace("\n", self._obj.newline)


def colours(obj: ObjText, polypaint: Polypaint, vertices: Integers) -> Floats | None:
    """Returns (n, 3) or (n, 4) from 0 to 1, as they are written, if all of the vertices have colours."""
    words = tails(obj, vertices)
    if (width := min(4, *map(len, words))) >= 3:
        with suppress(ValueError):
            values = np.array([[float(word.replace(",", ".")) for word in row[:width]] for row in words])
            # Scanners write whole numbers up to 255.
            return values / 255 if values.max() > 1 and (values == values.round()).all() else values
        raise ValueError("a vertex has a colour that is not a number")
    entries = [polypaint.entries[k] for k in vertices.tolist()]
    if not all(entries):
        return None
    return np.frombuffer(bytes.fromhex("".join(entries)), np.uint8).reshape(-1, 4)[:, 1:] / 255
