"""What the URIs of a glTF file name: bytes that they hold, or other files."""

from __future__ import annotations

import base64
import os
import posixpath
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

from .document import relative


def held_bytes(uri: str) -> bytes | None:
    """Returns what a data URI holds, or None for any other URI."""
    if uri[:5].lower() != "data:":
        return None
    kind, _, text = uri.partition(",")
    data = unquote_to_bytes(text)
    return base64.b64decode(data + b"==") if kind.lower().endswith(";base64") else data


def data_uri(data: bytes | bytearray) -> str:
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def _decoded(uri: str) -> str:
    return unquote(uri, errors="surrogateescape").replace("\\", "/")


def linked_file(uri: str, scene: Path) -> Path | None:
    """Returns the file that a URI names, whether or not it is there, or None if it names no local file.

    Many exporters write a file's name as it is, so a % or a # may stand for itself. A scene that is a link
    may have its files beside the link, or beside what that points to.
    """
    scheme = urlsplit(uri[:16].partition("/")[0]).scheme
    if scheme == "file":
        from urllib.request import url2pathname  # Imported late, since it is slow to load.

        return Path(url2pathname(urlsplit(uri).path))
    if len(scheme) > 1 or uri.startswith("//"):  # One letter is a drive.
        return None
    names = (_decoded(uri), uri.replace("\\", "/"), _decoded(uri.partition("#")[0].partition("?")[0]))
    files = [folder / name for folder in (scene.parent, scene.resolve().parent) for name in names]
    return next(filter(os.path.isfile, files), files[0])


def uri_from(scene: Path, file: Path, old: str = "") -> str:
    """Returns a URI that names a file from a scene's folder. That is `old`, if it still does."""
    way = relative(file, scene)
    return old if posixpath.normpath(_decoded(old)) == way else quote(way, errors="surrogateescape")
