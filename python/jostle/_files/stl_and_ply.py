"""Reads STL and PLY through Assimp. Call it only through `read_apart`."""

from __future__ import annotations

import codecs
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from .._arguments import Floats
from .._layout.layout import MAX_TRIANGLES, check_limit
from .._layout.matrices import unit_rows
from .._layout.model import Material, Model, Part, Texture
from .._layout.polygons import check_faces
from .document import UniqueNames, read_bytes
from .looks import find_file, from_srgb, missing_note

if TYPE_CHECKING:
    import assimp_py

#: The bytes in a number of PLY, by what the name of its type ends in. Any other has 4.
_SIZES = {b"char": 1, b"int8": 1, b"short": 2, b"16": 2, b"double": 8, b"64": 8}
#: The bytes of a binary STL before its triangles, which end in their number, and those of each triangle.
_STL_HEAD, _STL_TRIANGLE = 84, 50
#: How many rows it has, and for each property the bytes of its length, if it is a list, and of one value.
_Element: TypeAlias = tuple[int, list[tuple[int, int]]]


def _size(kind: bytes) -> int:
    return next((size for end, size in _SIZES.items() if kind.endswith(end)), 4)


def _binary_end(data: bytes, start: int, elements: list[_Element], order: Literal["little", "big"]) -> int:
    """Returns where the rows of a binary PLY end, or some place past the end of its data."""
    place = start
    for count, properties in elements:
        if not any(length for length, _ in properties):
            place += count * sum(size for _, size in properties)
            continue
        for _ in range(count):
            for length, size in properties:
                place += length + size * (
                    int.from_bytes(data[place : place + length], order) if length else 1
                )
            if place > len(data):
                return place
    return place


def _is_text_cut_short(rows: list[bytes], elements: list[_Element]) -> bool:
    if not (total := sum(count for count, _ in elements)) or len(rows) < total:
        return len(rows) < total
    words, needed = rows[-1].split(), 0
    for length, _ in next(properties for count, properties in reversed(elements) if count):
        needed += 1 + (
            int(words[needed]) if length and needed < len(words) and words[needed].isdigit() else 0
        )
    return len(rows) == total and len(words) < needed


def _ply_header(data: bytes) -> bytes:
    """Returns nothing for a file that is no PLY."""
    end = re.search(rb"\r\nend_header\r\n|end_header\s", data) if data[:3].lower() == b"ply" else None
    return data[: end.end()] if end else b""


def _elements(header: bytes) -> list[_Element]:
    elements: list[_Element] = []
    for words in map(bytes.split, header.splitlines()):
        match words:
            case [b"element", _, number]:
                elements.append((int(number), []))
            case [b"property", b"list", length, item, _] if elements:
                elements[-1][1].append((_size(length), _size(item)))
            case [b"property", kind, _] if elements:
                elements[-1][1].append((0, _size(kind)))
    return elements


def _is_text(header: bytes) -> bool:
    return bool(re.search(rb"format\s+ascii", header))


def _is_text_stl(data: bytes) -> bool:
    """A binary one may begin with the same word, but soon has a zero byte."""
    return bool(re.match(rb"(?i)(\xef\xbb\xbf)?\s*solid[^\0]*\Z", data[:512]))


def _in_small_letters(stl: bytes) -> bytes:
    """Some CAD programs write a text STL in capitals. The names of its solids keep theirs."""
    pieces = re.split(rb"(?i)(solid)([^\r\n]*)", stl.removeprefix(codecs.BOM_UTF8))
    return b"".join(piece if k % 3 == 2 else piece.lower() for k, piece in enumerate(pieces))


def _is_cut_short(data: bytes) -> bool:
    """Assimp takes a text STL as far as it goes, and makes up the rest of a PLY."""
    if not (header := _ply_header(data)):
        return _is_text_stl(data) and b"endsolid" not in data[-512:].lower()
    elements = _elements(header)
    if _is_text(header):
        return _is_text_cut_short(data[len(header) :].strip().splitlines(), elements)
    order: Literal["little", "big"] = "big" if b"binary_big_endian" in header else "little"
    return _binary_end(data, len(header), elements, order) > len(data)


def _for_assimp(data: bytes) -> bytes:
    """Respells the sound files that Assimp would misread, and returns any other as it is."""
    # It skips any first bytes of a binary PLY that look like line endings, so each vertex gets one ahead.
    if header := _ply_header(data):
        count, properties = next(iter(_elements(header)), (0, []))
        is_plain = count > 0 and properties and not any(length for length, _ in properties)
        if not is_plain or _is_text(header) or not data.startswith((b"\n", b"\r"), len(header)):
            return data
        rows = np.frombuffer(data, np.uint8, count * sum(size for _, size in properties), len(header))
        padded = np.insert(rows.reshape(count, -1), 0, 1, axis=1).tobytes()
        longer = header.replace(b"\nproperty", b"\nproperty uchar padding\nproperty", 1)
        return longer + padded + data[len(header) + len(rows) :]
    if _is_text_stl(data):
        return _in_small_letters(data)
    # It knows a binary STL by its exact size, but some programs add a few bytes.
    size = _STL_HEAD + _STL_TRIANGLE * int.from_bytes(data[_STL_HEAD - 4 : _STL_HEAD], "little")
    return data[:size] if size < len(data) < size + _STL_TRIANGLE else data


def _imported(path: Path, data: bytes) -> assimp_py.Scene:
    """On Windows, assimp_py cannot open a path with accents, so it gets a copy with a plain name."""
    import assimp_py

    name, before = f"model{path.suffix}", Path.cwd()
    with tempfile.TemporaryDirectory(prefix="jostle-") as folder:
        Path(folder, name).write_bytes(_for_assimp(data))
        os.chdir(folder)
        try:
            return assimp_py.import_file(name, assimp_py.Process_Triangulate)
        except RuntimeError as error:
            cause = " ".join(str(error).replace(name, path.name).split()).rpartition("': ")[2]
            raise ValueError(f"it is damaged, or is not {path.suffix[1:].upper()}: {cause[:200]}") from error
        except ValueError as error:
            raise ValueError(
                "it has points or lines that belong to no face; only surfaces can be read"
            ) from error
        finally:
            os.chdir(before)


def _named_meshes(node: assimp_py.Node) -> Iterator[tuple[str, int]]:
    """Assimp gives a name in angle brackets to what has none."""
    yield from (("" if node.name.startswith("<") else node.name, index) for index in node.mesh_indices)
    for child in node.children:
        yield from _named_meshes(child)


def _part(name: str, mesh: assimp_py.Mesh, materials: tuple[Material, ...], is_stl: bool) -> Part:
    corners = np.array(mesh.indices, np.int64)
    points, counts = np.array(mesh.vertices, np.float64).reshape(-1, 3), np.full(len(corners) // 3, 3)
    check_faces(points, counts, corners)

    def by_corner(values: memoryview) -> Floats:
        return np.nan_to_num(np.array(values, np.float64).reshape(mesh.num_vertices, -1)[corners])

    # STL repeats a point for each triangle, and PLY wherever its normals or its UVs part.
    distinct, which = np.unique(points[corners] + 0.0, axis=0, return_inverse=True)
    return Part(
        name,
        distinct,
        counts,
        which.ravel(),
        uvs=by_corner(mesh.texcoords[0])[:, :2] if mesh.texcoords else None,
        # An STL's normals are only those of its flat faces, and are often left at zero.
        normals=unit_rows(by_corner(mesh.normals)) if mesh.normals and not is_stl else None,
        colours=from_srgb(by_corner(mesh.colors[0])) if mesh.colors else None,
        materials=materials,
    )


def read_solids(path: Path) -> Model:
    if _is_cut_short(data := read_bytes(path)):
        raise ValueError("it is cut short")
    scene = _imported(path, data)
    check_limit(sum(mesh.num_faces for mesh in scene.meshes), MAX_TRIANGLES, "distinct triangles")
    pictures = [name for one in scene.materials for names in one["TEXTURES"].values() for name in names]
    materials: tuple[Material, ...] = ()
    notes: list[str] = []
    if pictures:
        file = find_file(path.parent, pictures[0].strip())
        materials = (Material(path.stem, (1, 1, 1), textures={"colour": Texture(file.name, file)}),)
        notes = missing_note(materials[0].textures["colour"])
    unique = UniqueNames()
    parts = [
        _part(unique(name or path.stem), scene.meshes[index], materials, path.suffix.lower() == ".stl")
        for name, index in _named_meshes(scene.root_node)
        if scene.meshes[index].num_faces
    ]
    if not parts:
        raise ValueError("it has no triangles, or is damaged")
    return Model(tuple(parts), notes=tuple(notes))
