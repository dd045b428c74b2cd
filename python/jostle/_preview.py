from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _engine
from ._arguments import Progress, going_on, integer, number, reporting, small_integer, vector
from ._scene import Scene


def preview(
    scene: Scene,
    eye: ArrayLike,
    target: ArrayLike,
    *,
    colours: Mapping[int, ArrayLike] | None = None,
    width: int = 640,
    height: int = 480,
    field_of_view: float = 0.55,
    samples: int = 8,
    water: int | None = None,
    clarity: float = 3.0,
    progress: Progress | None = None,
) -> NDArray[np.uint8]:
    """A ray-cast picture of the scene, as (height, width, 3) sRGB bytes.

    Args:
        eye: Where the camera is.
        target: What it looks at.
        colours: Red, green and blue from 0 to 1, by id. Other objects are a warm grey.
        field_of_view: The angle from the top of the picture to the bottom.
        samples: Rays a pixel, where it needs them. More give smoother shadows.
        water: An object to show as the surface of water.
        clarity: How far one can see beneath that surface.
        progress: Hears the share done, from 0 to 1. Returning False raises `Cancelled`.
    """
    colours = colours or {}
    ids, rows = np.empty(len(colours), np.int64), np.empty((len(colours), 3))
    for k, (id, colour) in enumerate(reporting(colours.items(), progress, 0.0)):
        ids[k], rows[k] = integer(id, "colours"), vector(colour, f"colours[{id}]")
    return _engine.render_preview(
        scene._handle,
        vector(eye, "eye"),
        vector(target, "target"),
        number(field_of_view, "field_of_view"),
        small_integer(width, "width"),
        small_integer(height, "height"),
        small_integer(samples, "samples"),
        ids,
        rows,
        -1 if water is None else integer(water, "water"),
        number(clarity, "clarity"),
        going_on(progress),
    )
