"""What the older formats share in how they give colours and name pictures."""

from __future__ import annotations

import dataclasses
import io
import os
from pathlib import Path, PureWindowsPath

import numpy as np

from .._arguments import Floats, Integers
from .._layout.model import Slot, Texture


def from_srgb(colours: Floats) -> Floats:
    """Returns linear (n, 4) colours. Painted vertices are saved as a screen shows them."""
    rgb = colours[:, :3].clip(0, 1)
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return np.column_stack([linear, colours[:, 3] if colours.shape[1] > 3 else np.ones(len(colours))])


def to_srgb(colours: Floats) -> Floats:
    """Returns (n, 3), without alpha."""
    rgb = colours[:, :3].clip(0, 1)
    return np.asarray(np.where(rgb <= 0.0031308, rgb * 12.92, 1.055 * rgb ** (1 / 2.4) - 0.055))


def find_file(folder: Path, *written: str) -> Path:
    """Returns the file that some spellings of a path mean, or else what the first one says.

    Such a path is often from another machine, so its last folder and its name are tried in `folder` too.
    """
    paths = [folder / one.strip('"').replace("\\", "/") for one in written]
    paths += [folder.joinpath(*PureWindowsPath(path).parts[-count:]) for path in paths for count in (2, 1)]
    return next(filter(os.path.isfile, paths), paths[0]).absolute()


def missing_note(texture: Texture) -> list[str]:
    is_there = texture.file is None or os.path.isfile(texture.file)
    return [] if is_there else [f"the texture {texture.file} is missing"]


def _pixels(texture: Texture) -> Integers:
    """Returns a small RGBA copy, or one flat blue pixel for a picture that cannot be read."""
    from PIL import Image

    try:
        with Image.open(texture.file or io.BytesIO(texture.data or b"")) as picture:
            return np.asarray(picture.convert("RGBA").resize((16, 16)), np.int64)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return np.array([[[128, 128, 255, 255]]])


def for_slot(texture: Texture, slot: Slot) -> Texture:
    """Chooses a channel, where a format names none. Opacity is in alpha, if the picture uses that."""
    if slot in ("colour", "emission", "normal"):
        return texture
    is_alpha = slot == "opacity" and (_pixels(texture)[..., 3] < 255).any()
    return dataclasses.replace(texture, channel="a" if is_alpha else "r")


def holds_normals(texture: Texture) -> bool:
    """One statement serves for heights and for normals, but only a normal map is mostly blue."""
    red, green, blue, _ = _pixels(texture).mean(axis=(0, 1))
    return bool(blue > 1.2 * max(red, green))
