"""Saves a USD layer, so that it finds its other files from its own folder, or holds them as a .usdz."""

from __future__ import annotations

import re
from pathlib import Path

from pxr import Sdf, Tf

from ..usd._pictures import way_to
from .document import absolute
from .side_files import SideFiles
from .usd_package import export_copy, write_package


def plain_words(error: Exception) -> str:
    """USD's first complaint, without its source lines and function names."""
    first = error.args[0] if error.args else error
    text = " ".join(str(getattr(first, "commentary", first)).split())
    text = re.sub(r"\bpxr\w*::(\w+::)*", "", text)
    return re.sub(r"^.*?:(\d+):\d+: ", r"line \1: ", text)[:300]


def export(layer: Sdf.Layer, path: Path, files: SideFiles | None = None) -> None:
    """Writes a layer whose asset paths are absolute. `files` takes the pictures that were held as bytes."""
    # On Windows, USD fails on a relative path if the current folder's name is beyond the code page.
    files, path = files or SideFiles(path), absolute(path)
    try:
        if path.suffix.lower() == ".usdz":
            if missing := write_package(layer, path, files.result.stem):
                more = f" and {len(missing) - 1:,} more" * (len(missing) > 1)
                files.notes.append(
                    f"{files.result.name} lacks files that could not be found: {missing[0]}{more}."
                )
        else:
            export_copy(layer, path, lambda asset: way_to(asset, path, files))
    except Tf.ErrorException as error:
        raise OSError(plain_words(error)) from error
