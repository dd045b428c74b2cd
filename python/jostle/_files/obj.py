"""An OBJ file. An edit rewrites the lines of the moved vertices and normals, and no others."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from .._arguments import Floats, Integers
from .._layout import Geometry, Layout, Prop
from .._layout.layout import MAX_COORDINATE, MAX_TRIANGLES, Painted, check_limit, grouped, in_range
from .._layout.matrices import unit_rows
from .._layout.model import Cycle, Material, Model, Part, Texture
from .._layout.names import component
from .._layout.paint import missing, paint_name, shares
from .._layout.polygons import triangulate
from .document import Document, Reading, decode, read_bytes, relative, same_folder
from .obj_colours import Polypaint, colours
from .obj_materials import library_files, library_text, pictures, read_library
from .obj_model import read_parts
from .obj_objects import Objects
from .obj_template import Finish, Template, from_elements, from_model
from .obj_text import KINDS, NORMAL, VERTEX, parse, words_of

_UNREAD = {"f": "faces of under three corners", "l": "lines", "p": "points"}


def _moved(values: Floats, move: Floats, slot: int) -> Floats:
    if slot == VERTEX:
        return values @ move[:3, :3].T + move[:3, 3]
    return unit_rows(values @ np.linalg.inv(move[:3, :3]))


def _numbers(values: Floats) -> list[str]:
    return [f"{value + 0.0:.10g}" for value in values]


def _corner(indices: list[int]) -> str:
    return "/".join(str(index + 1) if index >= 0 else "" for index in indices).rstrip("/")


def _word(name: str, encoding: str) -> str:
    """Returns a name with "_" for each space, and for each letter that an encoding lacks."""
    return re.sub(r"[\s\\?]", "_", name.encode(encoding, "replace").decode(encoding))


class ObjDocument(Document):
    SUFFIXES = (".obj",)
    HAS_UNITS = False

    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        text, self._encoding, self._mark = decode(read_bytes(path))
        self._obj = obj = parse(text)
        if not len(obj.points):
            raise ValueError("it has no vertices, so it does not look like OBJ")
        if not (sound := in_range(obj.points).all(axis=1)).all():
            raise obj.fault(
                obj.places["v"][sound.argmin()], f"is not finite, or is beyond {MAX_COORDINATE:g}"
            )
        check_limit(int((obj.counts - 2).clip(0).sum()), MAX_TRIANGLES, "distinct triangles")
        self._has_moved, self._objects = False, Objects(obj, path.stem)
        self._libraries = [one for k in obj.places["mtllib"] for one in library_files(obj.lines[k], path)]
        self.inputs += [file for one in self._libraries for file in (one, *sorted(pictures(one)))]
        #: The text of the copies, and the materials that they bring from other files, with their names.
        self._copies = ""
        self._brought: dict[Material, str] = {}
        meshes = {name: self._geometry(elements) for name, elements in self._objects.elements.items()}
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
        self.layout.aliases = self._objects.aliases

    @cached_property
    def _polypaint(self) -> Polypaint:
        return Polypaint(self._obj)

    def _geometry(self, elements: Integers) -> Geometry:
        faces = self._obj.faces_among(elements)
        used, corners = np.unique(self._obj.corners_of(faces)[:, VERTEX], return_inverse=True)
        points = self._obj.points[used]
        return Geometry(points, triangulate(points, self._obj.counts[faces], corners))

    def model(self, cycle: Cycle | None = None) -> Model:
        if cycle:
            raise ValueError("an OBJ file holds no animation")
        return read_parts(self._obj, self._objects.elements, self._libraries)

    def _line(self, index: int, words: list[str], replacing: int) -> str:
        """The line with its first words replaced. Vertex colours and a comment stay."""
        line = self._obj.lines[index]
        old, comment = words_of(line), line.rstrip("\r\n").partition("#")[1:]
        ending = line[len(line.rstrip("\r\n")) :] or self._obj.newline
        return " ".join([old[0], *words, *old[1 + replacing :], "".join(comment)]).rstrip() + ending

    def move(self, moves: Mapping[str, Floats]) -> None:
        obj, matrices = self._obj, [np.eye(4), *moves.values()]
        owner = np.zeros(len(obj.corners), np.int64)
        for number, name in enumerate(moves, 1):
            owner[obj.corner_rows(self._objects.beneath(name))] = number
        renumbered = obj.corners.copy()
        turned = np.array([not np.array_equal(matrix[:3, :3], np.eye(3)) for matrix in matrices])
        shifted: list[Integers] = []
        for slot, owners in ((VERTEX, owner), (NORMAL, owner * turned[owner])):
            places, present = obj.places[KINDS[slot]], obj.corners[:, slot] >= 0
            # What objects share is split: each gets a copy, straight after the original.
            pairs, which = np.unique(
                obj.corners[present, slot] * len(matrices) + owners[present], return_inverse=True
            )
            index, user = np.divmod(pairs, len(matrices))
            is_copy = np.diff(index, prepend=-1) == 0
            renumbered[present, slot] = (index + np.cumsum(is_copy))[which]
            shifted.append(index[is_copy])
            if slot == VERTEX and is_copy.any():
                self._polypaint.repeat(1 + np.bincount(index[is_copy], minlength=len(places)))
            lines: dict[int, str] = {}
            for number, rows in grouped(user).items():
                if number:
                    values = _moved(obj.vectors(slot, index[rows]), matrices[number], slot)
                    for row, value in zip(rows, values, strict=True):
                        lines[row] = self._line(places[index[row]], _numbers(value), 3)
            for row, line in sorted(lines.items()):
                first = obj.lines[places[index[row]]]
                first += "" if first.endswith(("\r", "\n")) else obj.newline
                obj.lines[places[index[row]]] = first + line if is_copy[row] else line
        if any(map(len, shifted)):
            self._renumber(renumbered, np.arange(len(obj.counts)))
        self._has_moved |= bool(moves)

    def _renumber(self, corners: Integers, elements: Integers) -> None:
        obj, starts, counts = self._obj, self._obj.starts.tolist(), self._obj.counts.tolist()
        for k in elements.tolist():
            place, own = obj.places["f"][k], corners[starts[k] : starts[k] + counts[k]].tolist()
            obj.lines[place] = self._line(place, list(map(_corner, own)), counts[k])

    def remove(self, names: Sequence[str]) -> None:
        """Their elements go, with their `o` and `g` lines and whatever only they used."""
        if not names:
            return
        obj = self._obj = parse("".join([*self._obj.lines, self._obj.tail])) if self._has_moved else self._obj
        going = np.zeros(len(obj.counts), bool)
        going[np.concatenate([self._objects.beneath(name) for name in names])] = True
        leaving, renumbered = np.repeat(going, obj.counts), obj.corners.copy()
        places = np.array(obj.places["f"])
        blank, first = places[going].tolist(), len(obj.lines)
        for slot, kind in enumerate(KINDS):
            column = obj.corners[:, slot]
            unused = np.setdiff1d(column[leaving & (column >= 0)], column[~leaving])
            renumbered[:, slot] -= np.searchsorted(unused, column)
            if slot == VERTEX:
                Polypaint(obj).repeat(1 - np.bincount(unused, minlength=len(obj.points)))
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

    def _name_materials(self, materials: Sequence[Material]) -> None:
        """Their names must have the same bytes in the new library, which is UTF-8."""
        taken = {section.material for section in self._obj.sections} | {"None"}
        for library in filter(os.path.isfile, self._libraries if materials else []):
            taken |= set(read_library(library))
        for material in dict.fromkeys(materials):
            stem = _word(material.name, "utf-8" if self._encoding == "utf-8" else "ascii") or "material"
            name, number = stem, 1
            while name in taken:
                name = f"{stem}_{(number := number + 1)}"
            self._brought[material] = name
            taken.add(name)

    def _templates(self, props: Sequence[Prop]) -> tuple[list[Template], str]:
        """Also returns the lines of the texture coordinates that other files bring."""
        obj, templates = self._obj, []
        self._name_materials([one for prop in props if prop.model for one in prop.model.materials()])
        uvs: list[str] = []
        for prop in props:
            if prop.source is None:
                model = prop.model or Model((Part.of(prop.name, prop.geometry),))
                template, own = from_model(model, self._brought, len(obj.places["vt"]) + len(uvs))
                uvs += [f"vt {u:.8g} {v:.8g}\n" for u, v in own.tolist()]
            else:
                template = from_elements(
                    obj, self._polypaint, self._objects.beneath(prop.source), prop.origin
                )
            templates.append(template)
        return templates, "".join(uvs)

    def add(
        self, name: str, props: Sequence[Prop], which: Integers, matrices: Floats, instancer: bool = True
    ) -> str:
        total = sum(len(props[k].geometry.triangles) for k in which)
        check_limit(total, MAX_TRIANGLES // 10, "new triangles, which OBJ cannot instance")
        obj, (templates, uvs) = self._obj, self._templates(props)
        text, first = [uvs], np.array([len(obj.places["v"]), 0, len(obj.places["vn"])])
        finish = Finish(obj.sections[-1].material, obj.sections[-1].smoothing)
        stem = _word(name, self._encoding)
        for number, (k, matrix) in enumerate(zip(which, matrices, strict=True)):
            one = templates[k]
            own = self._objects.unique(_word(f"{stem}_{number}_{props[k].name}", self._encoding))
            vectors = np.vstack([_moved(one.points, matrix, VERTEX), _moved(one.normals, matrix, NORMAL)])
            text += [
                f"{self._objects.keyword} {own}\n",
                one.vectors % tuple((vectors + 0.0).ravel().tolist()),
            ]
            text.append(one.first.after(finish))
            text.append(one.faces % tuple((one.corners + first + 1)[one.corners >= 0].tolist()))
            finish, first = one.last, first + np.array([len(one.points), 0, len(one.normals)])
        self._copies = "".join(text).replace("\n", obj.newline)
        return f"{component(stem)}_*"

    def painted(self, shape: str, mask: str) -> Painted:
        obj = self._obj
        vertices = np.unique(obj.corners_of(obj.faces_among(self._objects.elements[shape]))[:, VERTEX])
        try:
            values = colours(obj, self._polypaint, vertices)
        except ValueError as error:
            raise ValueError(f"{shape}: {error}") from None
        if paint_name(mask) != "color" or values is None:
            raise missing(mask, shape, ["color"] * (values is not None))
        return Painted(shares(values, mask, shape))

    def mark(self, names: Sequence[str], kind: str | None, marked: bool) -> None:
        raise ValueError("an OBJ file cannot hold marks; give --fixed or --meant to each command instead")

    def _material_link(self, library: Path, path: Path) -> str:
        way = relative(library, path)
        if way.encode(self._encoding, "replace").decode(self._encoding) != way:
            raise ValueError(
                f"{self.path} is in the encoding {self._encoding}, which cannot spell the way to its "
                f"materials, {way}; save it as UTF-8, or give the result a plain name in the same folder"
            )
        return f"mtllib {way}{self._obj.newline}"

    def _write_library(self, path: Path) -> Path:
        """It holds the scene's materials too, since some programs read only the first library."""
        files = self.beside(path)

        def way_to(texture: Texture) -> str:
            return relative(texture.file or files.texture(texture.name, texture.data or b""), path)

        named = [(name, material) for material, name in self._brought.items()]
        own = list(filter(os.path.isfile, self._libraries))
        return files.companion(".mtl", library_text(named, own, way_to).encode())

    def save(self, path: Path) -> None:
        lines = self._obj.lines.copy()
        is_beside = same_folder(path, self.path) and not self.path.is_symlink()
        for index in [] if is_beside else self._obj.places["mtllib"]:
            if any(map(os.path.isfile, files := library_files(lines[index], self.path))):
                lines[index] = "".join(self._material_link(file, path) for file in files)
        if self._copies:
            # The last line may be unfinished, or continued by a backslash, so a blank line comes first.
            lines += [self._obj.newline * (1 if lines[-1].endswith("\n") else 2), self._copies]
            if self._brought:
                first = min([*self._obj.places["mtllib"], *self._obj.places["v"][:1]])
                lines.insert(first, self._material_link(self._write_library(path), path))
        path.write_bytes(self._mark + "".join([*lines, self._obj.tail]).encode(self._encoding))
