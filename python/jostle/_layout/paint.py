"""Turns the colours or numbers that are painted on a mesh into the shares of a density mask."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .layout import Floats

_CHANNELS = {".r": 0, ".g": 1, ".b": 2, ".a": 3}


def paint_name(mask: str) -> str:
    """Returns the name without a channel: "displayColor.g" gives "displayColor"."""
    return mask[:-2] if mask[-2:] in _CHANNELS else mask


def shares(values: ArrayLike, mask: str, shape: str) -> Floats:
    """From a number or a colour in each row. A colour gives its mean, unless `mask` ends in a channel."""
    array, channel = np.asarray(values), _CHANNELS.get(mask[-2:])
    if array.dtype.kind not in "fiub" or array.ndim > 2 or not array.size:
        raise ValueError(f"the {paint_name(mask)} of {shape} holds neither numbers nor colours")
    rows = array.astype(np.float64).reshape(len(array), -1)
    if channel is not None and channel >= rows.shape[1]:
        raise ValueError(f"the {paint_name(mask)} of {shape} has no channel {mask[-1]}")
    found = rows[:, :3].mean(axis=1) if channel is None else rows[:, channel]
    if np.isnan(found).any():
        raise ValueError(f"value {np.isnan(found).argmax()} of the {mask} of {shape} is not a number")
    return np.asarray(found.clip(0, 1))


def missing(mask: str, shape: str, present: list[str]) -> ValueError:
    others = f"it has {', '.join(present)}" if present else "nothing is painted on it"
    return ValueError(f"{shape} has no {paint_name(mask)} to give the density; {others}")
