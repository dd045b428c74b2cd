"""Draws each fish's id beside it."""

import blf
import bpy
import numpy as np

from ..common import column
from .handlers import schools_in

#: More could not be read anyway; the nearest are shown.
MOST_LABELS = 500
_handles: list[object] = []


def _draw() -> None:
    context = bpy.context
    for obj in schools_in(context.scene):
        if not obj.jostle_school.show_ids or not obj.visible_get():
            continue
        points = column(obj.data.vertices, "co", np.float32, 3)[: obj.jostle_school.count]
        matrix = np.array(context.region_data.perspective_matrix @ obj.matrix_world)
        clip = points @ matrix[:, :3].T + matrix[:, 3]
        seen = np.flatnonzero((np.abs(clip[:, :2]) < clip[:, 3:]).all(axis=1))
        blf.size(0, 12 * context.preferences.system.ui_scale)
        blf.color(0, 1, 1, 1, 1)
        for id in seen[np.argsort(clip[seen, 2])[:MOST_LABELS]]:
            x, y = (clip[id, :2] / clip[id, 3] + 1) / 2 * (context.region.width, context.region.height)
            blf.position(0, x + 4, y + 4, 0)
            blf.draw(0, str(id))


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
