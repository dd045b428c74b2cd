"""The pictures of a glTF file: where their bytes are, and how others are made fit for it."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping

from .._layout.model import Texture
from .document import absolute, read_bytes
from .gltf_data import GltfData, Json
from .gltf_uris import held_bytes, linked_file

#: How the files of each media type begin. glTF needs an extension for all but the first two.
_STARTS = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/ktx2": rb"\xabKTX 20",
    "image/avif": rb"....ftypavif",
    "image/vnd-ms.dds": rb"DDS ",
}
_SUFFIXES = dict(zip(_STARTS, (".png", ".jpg", ".webp", ".ktx2", ".avif", ".dds"), strict=True))
_CORE_TYPES = ("image/png", "image/jpeg")


def media_type(content: bytes, name: str = "") -> str | None:
    """Goes by how the bytes begin, and failing that by the name."""
    found = [kind for kind, start in _STARTS.items() if re.match(start, content, re.DOTALL)]
    found += [kind for kind, suffix in _SUFFIXES.items() if name.lower().endswith(suffix)]
    return found[0] if found else None


def picture_of(data: GltfData, image: Json) -> Texture:
    """One that is on the web has neither a file nor bytes."""
    uri = image.get("uri")
    if uri is not None and (file := linked_file(uri, data.path)):
        return Texture(file.name, file=absolute(file))
    content = bytes(data.view(image["bufferView"])) if uri is None else held_bytes(uri)
    if content is None:
        return Texture(str(uri))
    suffix = _SUFFIXES[media_type(content) or "image/png"]
    name = image.get("name") or f"{data.path.stem}_{data.json['images'].index(image)}"
    stem = re.sub(r"[^\w .-]", "_", str(name)).lstrip(".")
    return Texture(stem.removesuffix(suffix) + suffix, data=content)


def content_of(texture: Texture) -> bytes:
    if texture.data is not None:
        return texture.data
    if texture.file is None:
        raise ValueError(f"{texture.name} is not a local file")
    return read_bytes(texture.file)


def pack_channels(channels: Mapping[str, Texture]) -> bytes:
    """Returns a PNG or a JPEG that has each texture in some of its channels: "rgb", or one of "rgba".

    A picture that is already so keeps its bytes. The channels that are not given are white.
    """
    contents = {place: content_of(texture) for place, texture in channels.items()}
    first = next(iter(contents.values()))
    if media_type(first) in _CORE_TYPES and all(
        contents[place] == first and texture.channel == place for place, texture in channels.items()
    ):
        return first
    from PIL import Image  # Imported late, so that scenes are edited without it.

    bands: dict[str, Image.Image] = {}
    for place, texture in channels.items():
        try:
            with Image.open(io.BytesIO(contents[place])) as picture:
                # Converting sixteen bits of grey would clip them, and not scale them.
                is_deep = picture.mode.startswith("I")
                colours = (picture.point(lambda value: value / 257) if is_deep else picture).convert("RGBA")
        except (OSError, Image.DecompressionBombError) as error:
            raise ValueError(f"{texture.name} cannot be made into a PNG") from error
        sources = texture.channel if len(texture.channel) == len(place) else texture.channel[0] * len(place)
        bands |= {
            band: colours.getchannel(source.upper()) for band, source in zip(place, sources, strict=True)
        }
    size = max(band.width for band in bands.values()), max(band.height for band in bands.values())
    mode = "RGBA" if "a" in bands else "RGB"
    layers = [
        bands[band].resize(size) if band in bands else Image.new("L", size, 255) for band in mode.lower()
    ]
    Image.merge(mode, layers).save(out := io.BytesIO(), "PNG")
    return out.getvalue()
