"""Draws each fish's id beside it."""

import blf
import bpy
import numpy as np
from numpy.typing import NDArray

from ..common import Floats
from . import points
from .census import schools_in

#: More could not be read anyway; the nearest are shown.
MOST_LABELS = 500
_handles: list[object] = []


def on_screen(
    obj: bpy.types.Object, region: bpy.types.Region, view: bpy.types.RegionView3D
) -> tuple[NDArray[np.int32], Floats]:
    """Returns the number and the pixel of each fish that is in view, from the nearest to the farthest."""
    ids, places = points.shown_fish(obj)
    matrix = np.array(view.perspective_matrix @ obj.matrix_world)
    clip = places @ matrix[:, :3].T + matrix[:, 3]
    seen = np.flatnonzero((np.abs(clip[:, :2]) < clip[:, 3:]).all(axis=1))
    seen = seen[np.argsort(clip[seen, 2])]
    return ids[seen], (clip[seen, :2] / clip[seen, 3:] + 1) / 2 * (region.width, region.height)


def _draw() -> None:
    context = bpy.context
    for obj in schools_in(context.scene):
        if not obj.jostle_school.show_ids or not obj.visible_get():
            continue
        ids, pixels = on_screen(obj, context.region, context.region_data)
        blf.size(0, 12 * context.preferences.system.ui_scale)
        blf.color(0, 1, 1, 1, 1)
        for id, (x, y) in zip(ids[:MOST_LABELS], pixels, strict=False):
            blf.position(0, x + 4, y + 4, 0)
            blf.draw(0, str(id))


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
