"""Reads OBJ text, and remembers the line that every number came from.

An edit must leave all other lines as they are, and no OBJ library keeps that link, so this reader is ours.
"""

from __future__ import annotations

import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .._arguments import Floats, Integers

_CONTINUATION = re.compile(r"\\[ \t]*(?:\r\n|\r|\n)")
_CORNER = re.compile(r"[-+]?[0-9]{1,18}(/([-+]?[0-9]{1,18})?){0,2}")
#: Statements that say nothing of where a surface is.
_HARMLESS = {
    "vp",
    "mg",
    "usemap",
    "maplib",
    "lod",
    "bevel",
    "c_interp",
    "d_interp",
    "shadow_obj",
    "trace_obj",
}
#: The three slots of a corner.
KINDS = ("v", "vt", "vn")
VERTEX, UV, NORMAL = range(3)
#: The comment in which ZBrush writes the colours of vertices.
POLYPAINT = "#MRGB"


def words_of(line: str) -> list[str]:
    if "\\" in line:
        line = _CONTINUATION.sub(" ", line)
    return line.partition("#")[0].split()


def rest_of(line: str) -> str:
    """All that follows the keyword: a name may hold spaces and hashes."""
    return "".join(_CONTINUATION.sub(" ", line).split(maxsplit=1)[1:]).strip()


@dataclass
class Section:
    """A run of elements under one object, group, material and smoothing group."""

    start: int
    object: tuple[int, str] | None = None
    group: str = ""
    material: str = ""
    smoothing: str = "off"


@dataclass
class ObjText:
    """Elements are faces, lines and points. Their corners are (v, vt, vn) from 0, with -1 for none."""

    lines: list[str] = field(default_factory=list)
    #: By keyword, the indices of its lines. "f" has those of all the elements.
    places: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    sections: list[Section] = field(default_factory=list)
    #: By keyword, the lines that could not be used.
    unread: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    #: What follows the last line: ZBrush ends a file with a NUL, and DOS programs with Ctrl+Z.
    tail: str = ""
    newline: str = "\n"
    points: Floats = field(init=False)
    counts: Integers = field(init=False)
    corners: Integers = field(init=False)
    is_face: Integers = field(init=False)

    def fault(self, index: int, what: str) -> ValueError:
        number = 1 + sum(1 + len(_CONTINUATION.findall(line)) for line in self.lines[:index])
        return ValueError(f"line {number} {what}: {' '.join(self.lines[index].split())[:60]}")

    def vector(self, index: int) -> list[float]:
        # Some exporters write the decimal commas of their locale.
        try:
            x, y, z = (float(word.replace(",", ".")) for word in words_of(self.lines[index])[1:4])
        except ValueError:
            raise self.fault(index, "does not have three numbers") from None
        return [x, y, z]

    def vectors(self, slot: int, indices: Integers) -> Floats:
        """Returns some vertices or normals."""
        if slot == VERTEX:
            return self.points[indices]
        return np.array([self.vector(self.places["vn"][k]) for k in indices]).reshape(-1, 3)

    @cached_property
    def starts(self) -> Integers:
        """The first row in `corners` of each element."""
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def _section_starts(self) -> Integers:
        return np.array([section.start for section in self.sections])

    def corner_rows(self, elements: Integers) -> Integers:
        counts = self.counts[elements]
        shifts: Integers = np.repeat(self.starts[elements] - (np.cumsum(counts) - counts), counts)
        return shifts + np.arange(len(shifts))

    def corners_of(self, elements: Integers) -> Integers:
        return self.corners[self.corner_rows(elements)]

    def faces_among(self, elements: Integers) -> Integers:
        return np.asarray(elements[self.is_face[elements] != 0])

    def sections_of(self, elements: Integers) -> list[Section]:
        return [
            self.sections[k - 1] for k in np.searchsorted(self._section_starts, elements, "right").tolist()
        ]


def split_lines(text: str) -> list[str]:
    lines = list(io.StringIO(text, newline=""))
    if not _CONTINUATION.search(text):
        return lines
    joined: list[list[str]] = []
    continued = False
    for line in lines:
        if continued:
            joined[-1].append(line)
        else:
            joined.append([line])
        # A comment may end in the backslash of a Windows folder.
        continued = "#" not in line and line.rstrip().endswith("\\")
    return ["".join(parts) for parts in joined]


def _corners(obj: ObjText, tokens: list[str]) -> Integers:
    """As written: from 1, or negative, with 0 for none."""
    text = (" ".join(tokens) + " ").replace("//", "/0/").replace("/ ", "/0 ")
    letters = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
    is_last = letters[(letters == ord("/")) | (letters == ord(" "))] == ord(" ")
    owner = np.cumsum(is_last) - is_last
    slot = np.arange(len(owner)) - np.searchsorted(owner, owner)
    corners = np.zeros((len(tokens), 3), np.int64)
    try:
        numbers = np.array(text.replace("/", " ").split(), np.int64)
        corners[owner, slot] = numbers.reshape(len(owner))
    except (ValueError, IndexError, OverflowError):
        bad = next((k for k, token in enumerate(tokens) if not _CORNER.fullmatch(token)), 0)
        element = np.searchsorted(np.cumsum(obj.counts), bad, "right")
        raise obj.fault(obj.places["f"][element], "has a corner that is not a number") from None
    return corners


def _resolve(obj: ObjText, written: Integers) -> Integers:
    line = np.repeat(np.array(obj.places["f"], np.int64), obj.counts)
    corners = written - 1
    for slot, kind in enumerate(KINDS):
        places, column = np.array(obj.places[kind], np.int64), corners[:, slot]
        backward = written[:, slot] < 0
        column[backward] += np.searchsorted(places, line[backward]) + 1
        stray = (column < 0) | (column >= len(places))
        if kind == "v" and stray.any():
            raise obj.fault(line[stray.argmax()], f"uses a vertex that is not among the {len(places)}")
        column[stray] = -1
    return corners


def parse(text: str) -> ObjText:
    end = min((place for mark in "\0\x1a" if (place := text.find(mark)) >= 0), default=len(text))
    if text[end:].strip("\0\x1a\r\n\t "):
        end = len(text)
        if "\0" in text:
            raise ValueError("this is not OBJ text")
    ending = re.search(r"\r\n|\r|\n", text)
    obj = ObjText(split_lines(text[:end]), sections=[Section(0)], tail=text[end:])
    obj.newline = ending[0] if ending else "\n"
    numbers: list[str] = []
    tokens: list[str] = []
    counts, is_face, places = [], [], obj.places
    for index, line in enumerate(obj.lines):
        if not (words := words_of(line)):
            if line.startswith(POLYPAINT):
                places[POLYPAINT].append(index)
            continue
        keyword = words[0]
        if keyword == "v":
            numbers += words[1:4]
        elif keyword in ("f", "l", "p", "fo"):
            tokens += words[1:]
            counts.append(len(words) - 1)
            is_face.append(keyword[0] == "f" and len(words) > 3)
            if not is_face[-1]:
                obj.unread[keyword].append(index)
            keyword = "f"
        elif keyword in ("o", "g", "usemtl", "s"):
            last, name = obj.sections[-1], rest_of(line)
            obj.sections.append(
                Section(
                    len(counts),
                    (index, name) if keyword == "o" else last.object,
                    name if keyword == "g" else "" if keyword == "o" else last.group,
                    name if keyword == "usemtl" else last.material,
                    "".join(words[1:2]).lstrip("0") or "off" if keyword == "s" else last.smoothing,
                )
            )
        elif keyword not in ("vt", "vn", "mtllib") and keyword not in _HARMLESS and keyword != "\x1a":
            obj.unread[keyword].append(index)
        places[keyword].append(index)
    try:
        obj.points = np.array(numbers, np.float64).reshape(len(places["v"]), 3)
    except ValueError:
        obj.points = np.array([obj.vector(index) for index in places["v"]])
    obj.counts, obj.is_face = np.array(counts, np.int64), np.array(is_face, np.int64)
    obj.corners = _resolve(obj, _corners(obj, tokens) if tokens else np.zeros((0, 3), np.int64))
    return obj
