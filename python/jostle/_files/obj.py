"""An OBJ file. An edit rewrites the lines of the moved vertices and normals, and no others."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from .._arguments import Floats, Integers
from .._layout import Geometry, Layout, Prop
from .._layout.layout import MAX_COORDINATE, MAX_TRIANGLES, Painted, check_limit, grouped, in_range
from .._layout.names import component
from .._layout.paint import missing, paint_name, shares
from .._layout.polygons import triangulate
from .document import Document, Reading, UniqueNames, decode, read_bytes, relative, same_folder
from .obj_template import Template, use_material
from .obj_text import KINDS, parse, rest_of, words_of

_UNREAD = {"f": "faces of under three corners", "l": "lines", "p": "points"}
_VERTEX, _NORMAL = 0, 2


def _moved(values: Floats, move: Floats, slot: int) -> Floats:
    if slot == _VERTEX:
        return values @ move[:3, :3].T + move[:3, 3]
    normals = values @ np.linalg.inv(move[:3, :3])
    return np.asarray(normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300))


def _numbers(values: Floats) -> list[str]:
    return [f"{value + 0.0:.10g}" for value in values]


def _corner(indices: list[int]) -> str:
    return "/".join(str(index + 1) if index >= 0 else "" for index in indices).rstrip("/")


class ObjDocument(Document):
    SUFFIXES = (".obj",)
    HAS_UNITS = False

    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        text, self._encoding = decode(read_bytes(path))
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._obj = obj = parse(text[len(self._mark) :])
        if not len(obj.points):
            raise ValueError("it has no vertices, so it does not look like OBJ")
        if not (sound := in_range(obj.points).all(axis=1)).all():
            raise obj.fault(
                obj.places["v"][sound.argmin()], f"is not finite, or is beyond {MAX_COORDINATE:g}"
            )
        check_limit(int((obj.counts - 2).clip(0).sum()), MAX_TRIANGLES, "distinct triangles")
        ending = re.search(r"\r\n|\r|\n", text)
        self._newline = ending[0] if ending else "\n"
        self._has_moved = False
        self._starts = np.cumsum(obj.counts) - obj.counts
        self._elements = self._objects()
        meshes = {name: self._geometry(elements) for name, elements in self._elements.items()}
        meshes = {name: mesh for name, mesh in meshes.items() if len(mesh.triangles)}
        skipped = [
            f"line {lines[0] + 1}{f' and {len(lines) - 1} more' if len(lines) > 1 else ''}: "
            + (f"{_UNREAD[word]} have no surface" if word in _UNREAD else f"{word[:20]!r} is not understood")
            for word, lines in obj.unread.items()
        ]
        rows, matrices = np.arange(len(meshes)), np.tile(np.eye(4), (len(meshes), 1, 1))
        self.layout = Layout(
            list(meshes.values()), list(meshes), rows, matrices, rows, skipped, single_precision=True
        )

    def _objects(self) -> dict[str, Integers]:
        """Each one's elements. Objects are `o` statements, or `g` where only those divide the file."""
        sections = self._obj.sections
        ends = [section.start for section in sections[1:]] + [len(self._obj.counts)]
        used = [(one, end) for one, end in zip(sections, ends, strict=True) if end > one.start]
        objects, groups = {one.object for one, _ in used}, {one.group for one, _ in used}
        by_group = objects == {None} or (len(objects) == 1 and len(groups) > 1)
        runs: dict[tuple[int, str], list[Integers]] = defaultdict(list)
        for one, end in used:
            runs[(0, one.group) if by_group else one.object or (-1, "")].append(np.arange(one.start, end))
        self._keyword, self._unique = "g" if by_group else "o", UniqueNames()
        whole = component((objects.pop() or (0, ""))[1]) if by_group else ""
        return {
            self._unique(name or self.path.stem, whole): np.concatenate(parts)
            for (_, name), parts in runs.items()
        }

    def _beneath(self, name: str) -> Integers:
        if name in self._elements:
            return self._elements[name]
        return np.concatenate([one for own, one in self._elements.items() if own.startswith(f"{name}/")])

    def _corner_rows(self, elements: Integers) -> Integers:
        counts = self._obj.counts[elements]
        shifts: Integers = np.repeat(self._starts[elements] - (np.cumsum(counts) - counts), counts)
        return shifts + np.arange(len(shifts))

    def _geometry(self, elements: Integers) -> Geometry:
        faces = elements[self._obj.is_face[elements] != 0]
        used, corners = np.unique(self._obj.corners[self._corner_rows(faces), _VERTEX], return_inverse=True)
        points = self._obj.points[used]
        return Geometry(points, triangulate(points, self._obj.counts[faces], corners))

    def _vectors(self, slot: int, indices: Integers) -> Floats:
        if slot == _VERTEX:
            return self._obj.points[indices]
        return np.array([self._obj.vector(self._obj.places["vn"][k]) for k in indices]).reshape(-1, 3)

    def _line(self, index: int, words: list[str], replacing: int) -> str:
        """The line with its first words replaced. Vertex colours and a comment stay."""
        line = self._obj.lines[index]
        old, comment = words_of(line), line.rstrip("\r\n").partition("#")[1:]
        ending = line[len(line.rstrip("\r\n")) :] or self._newline
        return " ".join([old[0], *words, *old[1 + replacing :], "".join(comment)]).rstrip() + ending

    def move(self, moves: Mapping[str, Floats]) -> None:
        obj, matrices = self._obj, [np.eye(4), *moves.values()]
        owner = np.zeros(len(obj.corners), np.int64)
        for number, name in enumerate(moves, 1):
            owner[self._corner_rows(self._beneath(name))] = number
        renumbered = obj.corners.copy()
        turned = np.array([not np.array_equal(matrix[:3, :3], np.eye(3)) for matrix in matrices])
        shifted: list[Integers] = []
        for slot, owners in ((_VERTEX, owner), (_NORMAL, owner * turned[owner])):
            places, present = obj.places[KINDS[slot]], obj.corners[:, slot] >= 0
            # What objects share is split: each gets a copy, straight after the original.
            pairs, which = np.unique(
                obj.corners[present, slot] * len(matrices) + owners[present], return_inverse=True
            )
            index, user = np.divmod(pairs, len(matrices))
            is_copy = np.diff(index, prepend=-1) == 0
            renumbered[present, slot] = (index + np.cumsum(is_copy))[which]
            shifted.append(index[is_copy])
            lines: dict[int, str] = {}
            for number, rows in grouped(user).items():
                if number:
                    values = _moved(self._vectors(slot, index[rows]), matrices[number], slot)
                    for row, value in zip(rows, values, strict=True):
                        lines[row] = self._line(places[index[row]], _numbers(value), 3)
            for row, line in sorted(lines.items()):
                first = obj.lines[places[index[row]]]
                first += "" if first.endswith(("\r", "\n")) else self._newline
                obj.lines[places[index[row]]] = first + line if is_copy[row] else line
        if any(map(len, shifted)):
            self._renumber(renumbered, np.arange(len(obj.counts)))
        self._has_moved |= bool(moves)

    def _renumber(self, corners: Integers, elements: Integers) -> None:
        obj, starts, counts = self._obj, self._starts.tolist(), self._obj.counts.tolist()
        for k in elements.tolist():
            place, own = obj.places["f"][k], corners[starts[k] : starts[k] + counts[k]].tolist()
            obj.lines[place] = self._line(place, list(map(_corner, own)), counts[k])

    def remove(self, names: Sequence[str]) -> None:
        """Their elements go, with their `o` and `g` lines and whatever only they used."""
        if not names:
            return
        obj = self._obj = parse("".join(self._obj.lines)) if self._has_moved else self._obj
        going = np.zeros(len(obj.counts), bool)
        going[np.concatenate([self._beneath(name) for name in names])] = True
        leaving, renumbered = np.repeat(going, obj.counts), obj.corners.copy()
        places = np.array(obj.places["f"])
        blank, first = places[going].tolist(), len(obj.lines)
        for slot, kind in enumerate(KINDS):
            column = obj.corners[:, slot]
            unused = np.setdiff1d(column[leaving & (column >= 0)], column[~leaving])
            renumbered[:, slot] -= np.searchsorted(unused, column)
            lines = [obj.places[kind][k] for k in unused]
            blank, first = blank + lines, min([first, *lines])
        heads = {"o": obj.places["o"], "g": sorted(obj.places["o"] + obj.places["g"])}
        for keyword, bounds in heads.items():
            own, edges = set(obj.places[keyword]), np.searchsorted(places, [*bounds, len(obj.lines)])
            spans = zip(bounds, edges, edges[1:], strict=False)
            blank += [
                line for line, low, high in spans if line in own and high > low and going[low:high].all()
            ]
        # An index may count backward, so every element after a line that goes is written again.
        has_changed = np.bincount(
            np.repeat(np.arange(len(going)), obj.counts), (renumbered != obj.corners).any(axis=1), len(going)
        )
        self._renumber(renumbered, np.flatnonzero(~going & ((places > first) | (has_changed > 0))))
        for line in blank:
            obj.lines[line] = ""

    def _template(self, prop: Prop) -> Template:
        if prop.source is None:
            corners = np.full((prop.geometry.triangles.size, 3), -1)
            corners[:, _VERTEX] = prop.geometry.triangles.ravel()
            points, faces = prop.geometry.points, [("", 3)] * len(prop.geometry.triangles)
            return Template.of(points, [[]] * len(points), np.zeros((0, 3)), corners, faces)
        obj, elements = self._obj, self._beneath(prop.source)
        chosen = elements[obj.is_face[elements] != 0]
        corners, used = obj.corners[self._corner_rows(chosen)], []
        for slot in (_VERTEX, _NORMAL):
            present = corners[:, slot] >= 0
            indices, corners[present, slot] = np.unique(corners[present, slot], return_inverse=True)
            used.append(indices)
        within = np.searchsorted([section.start for section in obj.sections], chosen, "right") - 1
        faces = [(obj.sections[k].material, int(n)) for k, n in zip(within, obj.counts[chosen], strict=True)]
        points, normals = obj.points[used[0]] - prop.origin, self._vectors(_NORMAL, used[1])
        return Template.of(points, self._colours(used[0]), normals, corners, faces)

    def _colours(self, vertices: Integers) -> list[list[str]]:
        """The words that follow each vertex's position."""
        return [words_of(self._obj.lines[self._obj.places["v"][k]])[4:] for k in vertices]

    def add(
        self, name: str, props: Sequence[Prop], which: Integers, matrices: Floats, instancer: bool = True
    ) -> str:
        total = sum(len(props[k].geometry.triangles) for k in which)
        check_limit(total, MAX_TRIANGLES // 10, "new triangles, which OBJ cannot instance")
        templates, text = [self._template(prop) for prop in props], ["\n"]
        first = np.array([len(self._obj.places["v"]), 0, len(self._obj.places["vn"])])
        material, stem = self._obj.sections[-1].material, re.sub(r"[\s\\]", "_", name)
        for number, (k, matrix) in enumerate(zip(which, matrices, strict=True)):
            one, own = templates[k], self._unique(re.sub(r"[\s\\]", "_", f"{stem}_{number}_{props[k].name}"))
            vectors = np.vstack([_moved(one.points, matrix, _VERTEX), _moved(one.normals, matrix, _NORMAL)])
            text += [f"{self._keyword} {own}\n", one.vectors % tuple((vectors + 0.0).ravel().tolist())]
            text += [use_material(one.materials[0])] * (one.materials[0] != material)
            text.append(one.faces % tuple((one.corners + first + 1)[one.corners >= 0].tolist()))
            material, first = one.materials[1], first + np.array([len(one.points), 0, len(one.normals)])
        self._obj.lines.append("".join(text).replace("\n", self._newline))
        return f"{component(stem)}_*"

    def painted(self, shape: str, mask: str) -> Painted:
        faces = self._elements[shape][self._obj.is_face[self._elements[shape]] != 0]
        colours = self._colours(np.unique(self._obj.corners[self._corner_rows(faces), _VERTEX]))
        width = min(map(len, colours))
        if paint_name(mask) != "color" or width < 3:
            raise missing(mask, shape, ["color"] * (width >= 3))
        try:
            values = [[float(word.replace(",", ".")) for word in words[:width]] for words in colours]
        except ValueError:
            raise ValueError(f"a vertex of {shape} has a colour that is not a number") from None
        return Painted(shares(values, mask, shape))

    def mark(self, names: Sequence[str], kind: str | None, marked: bool) -> None:
        raise ValueError("an OBJ file cannot hold marks; give --fixed or --meant to each command instead")

    def _material_link(self, ways: str) -> str:
        if ways.encode(self._encoding, "replace").decode(self._encoding) != ways:
            raise ValueError(
                f"{self.path} is in the encoding {self._encoding}, which cannot spell the way to its "
                f"materials, {ways}; write the result in the same folder"
            )
        return f"mtllib {ways}{self._newline}"

    def save(self, path: Path) -> None:
        lines = self._obj.lines.copy()
        for index in [] if same_folder(path, self.path) else self._obj.places["mtllib"]:
            whole = rest_of(lines[index])
            for names in ([whole], whole.split()):
                files = [self.path.parent / name.replace("\\", "/") for name in names]
                if files and all(map(os.path.isfile, files)):
                    ways = [relative(file.resolve(), path.resolve()) for file in files]
                    lines[index] = self._material_link(" ".join(ways))
                    break
        path.write_bytes((self._mark + "".join(lines)).encode(self._encoding, "replace"))
