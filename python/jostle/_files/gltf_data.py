"""A glTF file's JSON and buffers.

The JSON is kept as it was parsed, since the libraries that model it drop what they do not know when they
save.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._arguments import Floats
from .._layout.layout import MAX_TRIANGLES, check_limit
from .document import decode, read_bytes
from .gltf_uris import held_bytes, linked_file

Json: TypeAlias = dict[str, Any]

SUFFIXES = (".gltf", ".glb")
_COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
JSON_CHUNK, BINARY_CHUNK = b"JSON", b"BIN\0"
#: What a buffer view may be bound as.
VERTICES, INDICES = 34962, 34963
#: Extras are the user's own. The rest are lists of real numbers, which are most of a large file.
_NOT_STRUCTURE = frozenset(("extras", "matrix", "translation", "rotation", "scale", "min", "max"))
_NESTED, _NUMERIC = (dict, list), (float, list)


def _chunks(data: bytes) -> list[tuple[bytes, bytes]]:
    if len(data) < 20 or (end := struct.unpack_from("<I", data, 8)[0]) > len(data):
        raise ValueError("the file is cut short")
    if (version := struct.unpack_from("<I", data, 4)[0]) != 2:
        raise ValueError(f"this is glTF {version}; only glTF 2 can be read")
    chunks, at = [], 12
    while at + 8 <= end:
        size, kind = struct.unpack_from("<I4s", data, at)
        if (at := at + 8 + size) > end:
            raise ValueError("the file is cut short")
        chunks.append((kind, data[at - size : at]))
    if not chunks or chunks[0][0] != JSON_CHUNK:
        raise ValueError("it does not begin with a JSON chunk")
    return chunks


def objects_in(tree: Json | list[Any]) -> Iterator[Json]:
    """Yields every object of some JSON, those of extensions too, but none of the user's extras."""
    pending = [tree]
    while pending:
        if isinstance(one := pending.pop(), dict):
            yield one
            one = [value for key, value in one.items() if key not in _NOT_STRUCTURE]
        pending += [value for value in one if isinstance(value, _NESTED)]


def _whole(value: object) -> object:
    """glTF lets any integer be written as 1.0 or 1e0."""
    if isinstance(value, list):
        return [_whole(one) for one in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def normalised(values: Floats, accessor: Json) -> Floats:
    """Returns the numbers that an accessor's stored values stand for."""
    kind = np.dtype(_COMPONENTS[accessor["componentType"]])
    is_scaled = accessor.get("normalized") and kind.kind != "f"
    return np.maximum(values / np.iinfo(kind).max, -1) if is_scaled else values


class GltfData:
    """A file in memory.

    Attributes:
        json: As it was parsed, with whole numbers as integers.
        links: Each object whose `uri` names a file, with that file.
        chunks: Those of a .glb that follow its JSON.
        indented: Whether the text was laid out for reading.
    """

    def __init__(self, path: Path, data: bytes) -> None:
        (_, text), *self.chunks = _chunks(data) if data.startswith(b"glTF") else [(JSON_CHUNK, data)]
        try:
            self.json: Json = json.loads(decode(text).text.rstrip("\0"))
        except json.JSONDecodeError as error:
            raise ValueError(f"its JSON is broken at line {error.lineno}: {error.msg}") from None
        if not str(version := self.json["asset"]["version"]).startswith("2"):
            raise ValueError(f"this is glTF {version}; only glTF 2 can be read")
        self.path, self.indented = path, b"\n " in text[:80] or b"\n\t" in text[:80]
        self.links: list[tuple[Json, Path]] = []
        for item in objects_in(self.json):
            for key in item.keys() - _NOT_STRUCTURE:
                if isinstance(item[key], _NUMERIC):
                    item[key] = _whole(item[key])
            if isinstance(uri := item.get("uri"), str) and (file := linked_file(uri, path)):
                self.links.append((item, file))
        self._buffers: dict[int, bytes | bytearray] = {}
        #: The index and the bytes of the buffer that takes what is added. The file's own stay as they are.
        self._added: tuple[int, bytearray] | None = None

    @classmethod
    def empty(cls) -> GltfData:
        return cls(Path(), b'{"asset": {"version": "2.0", "generator": "Jostle"}}')

    def item(self, kind: str, index: object) -> Json:
        items = self.json.get(kind, [])
        if not isinstance(index, int) or not 0 <= index < len(items) or not isinstance(items[index], dict):
            raise ValueError(f"{kind}[{index!r}] is used, but is not there")
        found: Json = items[index]
        return found

    def append(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def declare(self, extension: str, required: bool = False) -> None:
        for key in ("extensionsUsed", "extensionsRequired")[: 1 + required]:
            if extension not in self.json.setdefault(key, []):
                self.json[key].append(extension)

    def withdraw(self, extension: str) -> None:
        for key in ("extensionsUsed", "extensionsRequired"):
            if kept := [name for name in self.json.get(key, ()) if name != extension]:
                self.json[key] = kept
            else:
                self.json.pop(key, None)  # glTF allows no empty list

    def buffer(self, index: int) -> bytes | bytearray:
        """One that is only a placeholder, as meshopt's fallback is, has no bytes."""
        uri = self.item("buffers", index).get("uri")
        if index not in self._buffers:
            if uri is None:
                self._buffers[index] = dict(self.chunks).get(BINARY_CHUNK, b"") if index == 0 else b""
            elif (held := held_bytes(uri)) is not None:
                self._buffers[index] = held
            elif file := linked_file(uri, self.path):
                self._buffers[index] = read_bytes(file)
            else:
                raise ValueError(f"its buffer {uri[:80]} is not a local file")
        return self._buffers[index]

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        data, start, size = self.buffer(view["buffer"]), view.get("byteOffset", 0), view["byteLength"]
        if not 0 <= start <= start + size <= len(data):
            if any("meshopt" in name for name in view.get("extensions", ())):
                raise ValueError("it is compressed with meshopt, which cannot be read; export it without")
            raise ValueError(f"buffers[{view['buffer']}] is cut short")
        return memoryview(data)[start : start + size]

    def _read(self, source: Json, component: int, count: int, width: int) -> NDArray[Any]:
        kind, data = np.dtype(_COMPONENTS[component]), self.view(source["bufferView"])
        row, start = width * kind.itemsize, source.get("byteOffset", 0)
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride") or row
        if start < 0 or stride < row or start + (count - 1) * stride + row > len(data):
            raise ValueError(f"an accessor reaches past the end of bufferViews[{source['bufferView']}]")
        return np.ndarray((count, width), kind, data, start, (stride, kind.itemsize))

    def accessor(self, index: int, width: int, count: int | None = None) -> Floats:
        """`count`, if given, is how many rows it must have."""
        accessor = self.item("accessors", index)
        rows, component = accessor["count"], accessor["componentType"]
        if WIDTHS.get(accessor["type"]) != width or count not in (None, rows):
            raise ValueError(f"accessors[{index}] has the wrong type or count for its use")
        if "bufferView" in accessor:
            check_limit(rows, 3 * MAX_TRIANGLES, "values in one accessor")
            values = self._read(accessor, component, rows, width).astype(np.float64)
        elif count is None and accessor.get("sparse", {}).get("count", 0) * 1000 < rows:
            raise ValueError(f"accessors[{index}] has no data")
        else:
            values = np.zeros((rows, width))
        if sparse := accessor.get("sparse"):
            where = self._read(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
            values[where[:, 0]] = self._read(sparse["values"], component, sparse["count"], width)
        return normalised(values, accessor)

    def add_view(self, data: bytes, target: int | None = None) -> int:
        if self._added is None:
            self._added = self.append("buffers", {}), bytearray()
            self._buffers[self._added[0]] = self._added[1]
        index, held = self._added
        held += bytes(-len(held) % 4)
        view = {"buffer": index, "byteOffset": len(held), "byteLength": len(data)}
        held += data
        self.item("buffers", index)["byteLength"] = len(held)
        return self.append("bufferViews", view | ({"target": target} if target else {}))

    def add_accessors(
        self, arrays: Sequence[NDArray[Any]], target: int | None = None, bounded: bool = False
    ) -> list[int]:
        """Adds an accessor for each of some (rows, width) arrays, in one view. Real numbers become floats.

        `bounded` states the least and the greatest, which positions and times must have.
        """
        arrays = [np.asarray(rows, "<f4") if rows.dtype.kind == "f" else rows for rows in arrays]
        component = next(code for code, kind in _COMPONENTS.items() if kind == arrays[0].dtype)
        kind = next(name for name, width in WIDTHS.items() if width == arrays[0].shape[1])
        view, start, added = self.add_view(b"".join(rows.tobytes() for rows in arrays), target), 0, []
        for rows in arrays:
            accessor: Json = {"bufferView": view} | ({"byteOffset": start} if start else {})
            accessor |= {"componentType": component, "count": len(rows), "type": kind}
            box = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()} if bounded else {}
            added.append(self.append("accessors", accessor | box))
            start += rows.nbytes
        return added

    def add_accessor(self, rows: NDArray[Any], target: int | None = None, bounded: bool = False) -> int:
        return self.add_accessors([rows.reshape(len(rows), -1)], target, bounded)[0]
