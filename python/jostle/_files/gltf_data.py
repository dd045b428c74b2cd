"""A glTF file's JSON and buffers.

The JSON is kept as it was parsed, since the libraries that model it drop what they do not know when they
save. Draco is decoded by DracoPy, where that is installed.
"""

from __future__ import annotations

import base64
import json
import struct
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import quote, unquote, urlsplit

import numpy as np
from numpy.typing import NDArray

from .._arguments import Floats, Integers
from .._layout.layout import MAX_TRIANGLES, check_limit
from .document import decode, read_bytes, relative, same_folder

Json: TypeAlias = dict[str, Any]

_COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_JSON, _BINARY = b"JSON", b"BIN\0"
_EMBEDDED = "data:application/octet-stream;base64,"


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
    if not chunks or chunks[0][0] != _JSON:
        raise ValueError("it does not begin with a JSON chunk")
    return chunks


class GltfData:
    def __init__(self, path: Path, data: bytes) -> None:
        (_, text), *self._chunks = _chunks(data) if data.startswith(b"glTF") else [(_JSON, data)]
        try:
            self.json: Json = json.loads(decode(text).text.rstrip("\0"))
        except json.JSONDecodeError as error:
            raise ValueError(f"its JSON is broken at line {error.lineno}: {error.msg}") from None
        if not str(version := self.json["asset"]["version"]).startswith("2"):
            raise ValueError(f"this is glTF {version}; only glTF 2 can be read")
        self._path, self._indented = path, b"\n " in text[:80] or b"\n\t" in text[:80]
        self._buffers: dict[int, bytes] = {}

    def item(self, kind: str, index: object) -> Json:
        items = self.json.get(kind, [])
        if not isinstance(index, int) or not 0 <= index < len(items) or not isinstance(items[index], dict):
            raise ValueError(f"{kind}[{index}] is used, but is not there")
        found: Json = items[index]
        return found

    def append(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def _file(self, uri: str) -> Path | None:
        if len(urlsplit(uri[:16]).scheme) > 1:
            return None
        return self._path.parent / unquote(uri).replace("\\", "/")

    def _linked(self) -> list[tuple[Json, Path]]:
        items = [item for kind in ("buffers", "images") for item in self.json.get(kind, []) if "uri" in item]
        return [(item, file) for item in items if (file := self._file(item["uri"]))]

    def files(self) -> list[Path]:
        return [file for _, file in self._linked()]

    def _buffer(self, index: int) -> bytes:
        uri = self.item("buffers", index).get("uri")
        if index not in self._buffers:
            if uri is None:
                self._buffers[index] = dict(self._chunks).get(_BINARY, b"") if index == 0 else b""
            elif uri.startswith("data:"):
                self._buffers[index] = base64.b64decode(uri.partition(",")[2] + "==")
            elif file := self._file(uri):
                self._buffers[index] = read_bytes(file)
            else:
                raise ValueError(f"its buffer {uri[:80]} is not a local file")
        return self._buffers[index]

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        data, start, size = self._buffer(view["buffer"]), view.get("byteOffset", 0), view["byteLength"]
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
        if accessor.get("normalized") and component != 5126:
            values = np.maximum(values / np.iinfo(_COMPONENTS[component]).max, -1)
        return values

    def add_mesh(self, name: str, points: Floats, triangles: Integers) -> int:
        """In a buffer of its own, so that those of the file stay as they are."""
        single = points.astype("<f4")
        data = single.tobytes() + triangles.astype("<u4").tobytes()
        uri = _EMBEDDED + base64.b64encode(data).decode()
        buffer = self.append("buffers", {"byteLength": len(data), "uri": uri})
        spans = [(0, single.nbytes, 34962), (single.nbytes, len(data) - single.nbytes, 34963)]
        views = [
            self.append(
                "bufferViews", {"buffer": buffer, "byteOffset": at, "byteLength": size, "target": use}
            )
            for at, size, use in spans
        ]
        box = {"min": single.min(axis=0).tolist(), "max": single.max(axis=0).tolist()}
        position = {"bufferView": views[0], "componentType": 5126, "count": len(points), "type": "VEC3"} | box
        indices = {"bufferView": views[1], "componentType": 5125, "count": triangles.size, "type": "SCALAR"}
        primitive: Json = {"attributes": {"POSITION": self.append("accessors", position)}}
        primitive["indices"] = self.append("accessors", indices)
        return self.append("meshes", {"name": name, "primitives": [primitive]})

    def save(self, path: Path) -> None:
        for item, file in [] if same_folder(path, self._path) else self._linked():
            item["uri"] = quote(relative(file.resolve(), path.resolve()))
        if path.suffix.lower() == ".gltf":
            if self.json.get("buffers") and _BINARY in dict(self._chunks):
                self.json["buffers"][0].setdefault(
                    "uri", _EMBEDDED + base64.b64encode(self._buffer(0)).decode()
                )
            path.write_bytes(json.dumps(self.json, indent=2 if self._indented else None).encode() + b"\n")
            return
        text = json.dumps(self.json, separators=(",", ":")).encode()
        chunks = [(_JSON, text + b" " * (-len(text) % 4)), *self._chunks]
        with path.open("wb") as out:
            out.write(struct.pack("<4sII", b"glTF", 2, 12 + sum(8 + len(data) for _, data in chunks)))
            for kind, data in chunks:
                out.writelines([struct.pack("<I4s", len(data), kind), data])
