"""Saves glTF: as text that refers to the files which it did before, or as one .glb that holds them."""

from __future__ import annotations

import json
import struct
from pathlib import Path

from .gltf_data import BINARY_CHUNK, JSON_CHUNK, GltfData, Json, objects_in
from .gltf_images import media_type, picture_of
from .gltf_uris import data_uri, uri_from
from .side_files import SideFiles

#: The header of a .glb gives its length in 32 bits.
_MAX_GLB_BYTES = 2**32 - 1


def _hold_images(data: GltfData) -> None:
    """A picture that is missing, or is on the web, stays a link."""
    for image in (image for image in data.json.get("images", ()) if "uri" in image):
        picture = picture_of(data, image)
        content = picture.file.read_bytes() if picture.file and picture.file.is_file() else picture.data
        if content and (kind := media_type(content, picture.name) or image.get("mimeType")):
            del image["uri"]
            image |= {"bufferView": data.add_view(content), "mimeType": kind}
            if picture.file:
                image.setdefault("name", picture.file.stem)


def _join_buffers(data: GltfData) -> bytearray:
    """Makes one buffer, the first, of all whose bytes can be had, and returns those bytes."""
    joined, whole, apart = bytearray(), None, list[Json]()
    #: For each old buffer, its new index and where it starts there.
    places: dict[int, tuple[int, int]] = {}
    for index, buffer in enumerate(data.json.get("buffers", ())):
        try:
            content = data.buffer(index)
        except ValueError:  # It is missing or on the web, and no shape needed it.
            content = b""
        if content:
            joined += bytes(-len(joined) % 4)
            places[index], whole = (0, len(joined)), whole or buffer
            joined += content
        else:
            apart.append(buffer)
            places[index] = len(apart), 0
    if whole is not None and (len(places) > 1 or "uri" in whole):
        whole.pop("uri", None)
        whole["byteLength"] = len(joined)
        data.json["buffers"] = [whole, *apart]
        for view in objects_in(data.json.get("bufferViews", [])):
            if view.get("buffer") in places:
                view["buffer"], start = places[view["buffer"]]
                if start:
                    view["byteOffset"] = view.get("byteOffset", 0) + start
    return joined


def _relink(data: GltfData, path: Path) -> None:
    for item, file in data.links:
        if "uri" in item:
            item["uri"] = uri_from(path, file, item["uri"])


def _save_text(data: GltfData, path: Path, side_files: SideFiles | None) -> None:
    _relink(data, path)
    for index, buffer in enumerate(data.json.get("buffers", ())):
        if "uri" not in buffer and (content := data.buffer(index)):
            file = side_files and side_files.companion(".bin", bytes(content))
            buffer["uri"] = uri_from(path, file) if file else data_uri(content)
    path.write_bytes(json.dumps(data.json, indent=2 if data.indented else None).encode() + b"\n")


def _save_binary(data: GltfData, path: Path) -> None:
    _hold_images(data)
    binary = _join_buffers(data)
    binary += bytes(-len(binary) % 4)
    _relink(data, path)
    text = json.dumps(data.json, separators=(",", ":")).encode()
    chunks: list[tuple[bytes, bytes | bytearray]] = [(JSON_CHUNK, text + b" " * (-len(text) % 4))]
    chunks += [(BINARY_CHUNK, binary)] if binary else []
    chunks += [chunk for chunk in data.chunks if chunk[0] != BINARY_CHUNK]
    if (size := 12 + sum(8 + len(content) for _, content in chunks)) > _MAX_GLB_BYTES:
        raise ValueError(f"the result has {size:,} bytes, but a .glb holds 4 GB at most; save it as .gltf")
    with path.open("wb") as out:
        out.write(struct.pack("<4sII", b"glTF", 2, size))
        for kind, content in chunks:
            out.writelines([struct.pack("<I4s", len(content), kind), content])


def save(data: GltfData, path: Path, side_files: SideFiles | None = None) -> None:
    """Changes the data's references to suit the new file.

    A .gltf holds as text each buffer that has no file yet, unless `side_files` can give it one.
    """
    if path.suffix.lower() == ".gltf":
        _save_text(data, path, side_files)
    else:
        _save_binary(data, path)
