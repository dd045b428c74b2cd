"""Draws a gesture in the viewport: its axes, its contacts, what blocks it, and its line to the ground."""

from collections.abc import Iterable
from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ..common import Floats, jostle

AXIS_COLOURS = ((1.0, 0.25, 0.32), (0.55, 0.86, 0.1), (0.2, 0.55, 1.0))
_CONTACT, _BLOCKER, _PLUMB_LINE = (1.0, 0.1, 0.75), (1.0, 0.12, 0.08, 0.3), (1.0, 0.85, 0.1)
#: Seconds for which the blocker and the line to the ground stay after the gesture.
_AFTERGLOW = 1.5
_DASHES = 12
_fading: list["Overlay"] = []


class Overlay:
    #: Whether a gesture is going on.
    is_shown = False

    def __init__(self) -> None:
        unregister()
        self.points, self.normals = np.zeros((0, 3)), np.zeros((0, 3))
        self.pivot: Floats = np.zeros(3)
        self.axes: dict[int, Floats] = {}
        self.plumb_line: jostle.PlumbLine | None = None
        self.tinted: list[tuple[jostle.Mesh, Floats]] = []
        self._batches: dict[jostle.Mesh, Any] = {}
        Overlay.is_shown = True
        self._handle = bpy.types.SpaceView3D.draw_handler_add(self._draw, (), "WINDOW", "POST_VIEW")

    def tint(self, scene: jostle.Scene, ids: Iterable[int]) -> None:
        self.tinted = [(scene.mesh(id), scene.matrix(id)) for id in ids]

    def remove(self) -> None:
        Overlay.is_shown = False
        bpy.types.SpaceView3D.draw_handler_remove(self._handle, "WINDOW")

    def fade(self) -> None:
        """Ends the gesture, but leaves time to see why it stopped."""
        Overlay.is_shown, self.axes, self.points = False, {}, self.points[:0]
        self.normals = self.normals[:0]
        _fading.append(self)
        bpy.app.timers.register(_end_afterglow, first_interval=_AFTERGLOW, persistent=True)

    def _draw(self) -> None:
        view = bpy.context.region_data
        if self.tinted:
            self._draw_tint()
        for k, axis in self.axes.items():
            draw_lines(self.pivot + np.outer((-1, 1), axis) * 50 * view.view_distance, AXIS_COLOURS[k], 1)
        if line := self.plumb_line:
            dashes = np.linspace(line.top, line.foot, 2 * _DASHES)
            draw_lines(np.vstack([dashes, ring(line.foot, 0.012 * view.view_distance)]), _PLUMB_LINE, 2)
        # For each contact, a cross that faces the viewer and a line along the normal.
        right, up = np.array(view.view_matrix)[:2, :3] * 0.007 * view.view_distance
        ends = [self.points + way for way in (right + up, -right - up, right - up, up - right)]
        ends += [self.points, self.points + self.normals * 0.04 * view.view_distance]
        if len(self.points):
            draw_lines(np.stack(ends, axis=1).reshape(-1, 3), _CONTACT, 2)

    def _draw_tint(self) -> None:
        shader, view = _shader("UNIFORM_COLOR"), bpy.context.region_data
        shader.uniform_float("color", _BLOCKER)
        gpu.state.blend_set("ALPHA")
        gpu.state.depth_test_set("LESS_EQUAL")
        # The tint is drawn a little nearer to the eye, or it would flicker against the surface itself.
        nearer = (
            Matrix.Scale(0.999, 4)
            if view.is_perspective
            else Matrix.Translation((0, 0, 1e-3 * view.view_distance))
        )
        for mesh, matrix in self.tinted:
            if mesh not in self._batches:
                points, triangles = mesh.points.astype(np.float32), mesh.triangles.astype(np.int32)
                self._batches[mesh] = batch_for_shader(shader, "TRIS", {"pos": points}, indices=triangles)
            with gpu.matrix.push_pop():
                gpu.matrix.load_matrix(nearer @ view.view_matrix @ Matrix(matrix))
                self._batches[mesh].draw(shader)
        gpu.state.depth_test_set("NONE")
        gpu.state.blend_set("NONE")


def _end_afterglow() -> None:
    while _fading:
        _fading.pop().remove()
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def unregister() -> None:
    if bpy.app.timers.is_registered(_end_afterglow):
        bpy.app.timers.unregister(_end_afterglow)
        _end_afterglow()


def _shader(name: str) -> Any:
    shader = gpu.shader.from_builtin(("" if bpy.app.version >= (4, 0) else "3D_") + name)
    shader.bind()
    return shader


def ring(centre: Floats, radius: float) -> Floats:
    """The ends of the lines that make a level circle."""
    turn = np.linspace(0, 2 * np.pi, 49).repeat(2)[1:-1]
    return np.asarray(np.column_stack([np.cos(turn), np.sin(turn), 0 * turn]) * radius + centre)


def draw_lines(ends: Floats, colour: tuple[float, float, float], width: float) -> None:
    shader = _shader("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("color", (*colour, 1))
    shader.uniform_float("lineWidth", width)
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    batch_for_shader(shader, "LINES", {"pos": ends.tolist()}).draw(shader)
