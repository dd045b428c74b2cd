"""For hosts: sampling animation into the keys of a `ShotDescription`, and recording a live take."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _engine
from ._arguments import ANY, Floats, floats, number, vector
from ._school_input import Keys, named_point_keys


def frames_to_sample(first: float, last: float) -> Floats:
    """Returns every frame from `first` until one past `last`. More than a million are refused."""
    return _engine.frames_to_sample(number(first, "first"), number(last, "last"))


def thinned(times: ArrayLike, values: ArrayLike) -> tuple[Floats, Floats]:
    """Returns fewer keys that give the same fish: a hold keeps its two ends, and a constant one key.

    The values are (n,) numbers or (n, 3) points.
    """
    shape = (ANY,) if np.ndim(values) == 1 else (ANY, 3)
    return _engine.thinned((floats(times, "times", ANY), floats(values, "values", *shape)))


def unflipped(turns: NDArray[Any]) -> NDArray[Any]:
    """Gives each quaternion the sign that is nearer to the one before, so none turns the long way."""
    flips = np.cumsum((turns[1:] * turns[:-1]).sum(axis=1) < 0) % 2
    return np.concatenate([turns[:1], np.where(flips[:, None], -turns[1:], turns[1:])])


def steer(
    take: Keys | None, rest: ArrayLike, frame: float, position: ArrayLike, fps: float, step: float = 1.0
) -> tuple[Floats, Floats] | None:
    """Live steering: records that a locator with no animation is at `position` on this frame.

    Args:
        take: Its moves so far, as this function last returned them.
        rest: Where it has always been, if there is no take yet.
        step: Frames since the one that was shown before.

    Returns:
        The new take, in seconds, or None if the locator is where the take left it. The new take replaces the
        old from this frame on, and gives earlier frames the fish that they were shown with.
    """
    return _engine.steer(
        named_point_keys(take, "take"),
        vector(rest, "rest"),
        number(frame, "frame"),
        number(fps, "fps"),
        number(step, "step"),
        vector(position, "position"),
    )
