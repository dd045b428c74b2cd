"""Draws a gesture's contacts and its axes in the viewport."""

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..common import Floats

AXIS_COLOURS = ((1.0, 0.25, 0.32), (0.55, 0.86, 0.1), (0.2, 0.55, 1.0))
_CONTACT = (1.0, 0.1, 0.75)


class Overlay:
    #: Whether a gesture is going on.
    is_shown = False

    def __init__(self) -> None:
        self.points, self.normals = np.zeros((0, 3)), np.zeros((0, 3))
        self.pivot: Floats = np.zeros(3)
        self.axes: dict[int, Floats] = {}
        Overlay.is_shown = True
        self._handle = bpy.types.SpaceView3D.draw_handler_add(self._draw, (), "WINDOW", "POST_VIEW")

    def remove(self) -> None:
        Overlay.is_shown = False
        bpy.types.SpaceView3D.draw_handler_remove(self._handle, "WINDOW")

    def _draw(self) -> None:
        view = bpy.context.region_data
        for k, axis in self.axes.items():
            draw_lines(self.pivot + np.outer((-1, 1), axis) * 50 * view.view_distance, AXIS_COLOURS[k], 1)
        # For each contact, a cross that faces the viewer and a line along the normal.
        right, up = np.array(view.view_matrix)[:2, :3] * 0.007 * view.view_distance
        ends = [self.points + way for way in (right + up, -right - up, right - up, up - right)]
        ends += [self.points, self.points + self.normals * 0.04 * view.view_distance]
        if len(self.points):
            draw_lines(np.stack(ends, axis=1).reshape(-1, 3), _CONTACT, 2)


def draw_lines(ends: Floats, colour: tuple[float, float, float], width: float) -> None:
    shader = gpu.shader.from_builtin(("" if bpy.app.version >= (4, 0) else "3D_") + "POLYLINE_UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("color", (*colour, 1))
    shader.uniform_float("lineWidth", width)
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    batch_for_shader(shader, "LINES", {"pos": ends.tolist()}).draw(shader)
