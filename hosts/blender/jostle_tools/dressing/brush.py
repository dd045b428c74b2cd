"""The brush, which pours props under the mouse for as long as its button is down."""

import random
import time

import bpy
import numpy as np
from mathutils import Vector

from ..common import UP, in_object_mode, reporting
from ..job import is_cancel
from ..placing.overlay import draw_lines, ring
from ..placing.pointer import ray_at
from ..reader import obstacle_test
from ..settings import SCATTER, SETTLE, arguments_of, settings_of
from .props import Props


def _hovered_point(context: bpy.types.Context, x: int, y: int) -> Vector | None:
    """Between strokes there is no engine scene, and reading one at each redraw would be slow."""
    (origin, ray), is_obstacle = map(Vector, ray_at(context, x, y)), obstacle_test(context)
    for _ in range(32):
        hit, point, _, _, obj, matrix = context.scene.ray_cast(context.view_layer.depsgraph, origin, ray)
        if not hit:
            break
        is_instance = matrix != obj.matrix_world
        if obj.display_type != "WIRE" and (is_instance or is_obstacle(obj)):
            return point
        origin = point + ray * 1e-4 * max(point.length, context.region_data.view_distance)
    return None


def draw_cursor(context: bpy.types.Context, _tool: object, pixel: tuple[int, int]) -> None:
    """The disc that props are poured over."""
    try:
        point = context.region_data and _hovered_point(context, *pixel)
    except ValueError:  # the stroke will report it
        return
    if point is None:
        return
    matrix, region = np.array(context.region_data.perspective_matrix), context.region
    clip = ring(np.array(point), context.scene.jostle.radius) @ matrix[:, :3].T + matrix[:, 3]
    if (clip[:, 3] > 0).all():
        shares = (clip[:, :3] / clip[:, 3:] + 1) / 2
        draw_lines(shares * (region.width, region.height, 0) + (region.x, region.y, 0), (1, 1, 1), 2)


class PourBrush(bpy.types.Operator):
    """Pour linked copies of the props under the mouse"""

    bl_idname, bl_label, bl_options = "jostle.pour_brush", "Pour Brush", {"UNDO", "BLOCKING"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and context.region_data is not None

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            self.source, self.poured, self.due = Props(context), 0, 0.0
            # Each stroke differs from the last, but the same strokes give the same props.
            self.chance = random.Random(f"{settings_of(context).seed} {len(context.scene.objects)}")
            self._pour(context, event)
            self.timer = context.window_manager.event_timer_add(1 / 60, window=context.window)
            context.workspace.status_text_set("Release: finish    Esc: cancel")
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            if event.type == "LEFTMOUSE" and event.value == "RELEASE":
                if self.poured:
                    self._end(context)
                    return {"FINISHED"}
                self.report({"WARNING"}, "There was nothing under the brush to pour onto")
            elif not is_cancel(event):
                if event.type == "TIMER" and time.monotonic() >= self.due:
                    self._pour(context, event)
                return {"RUNNING_MODAL"}
        self.cancel(context)
        return {"CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        self.source.take_back()
        self._end(context)

    def _pour(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        hit = self.source.scene.cast(*ray_at(context, event.mouse_x, event.mouse_y))
        if hit is None:
            return
        settings, prop = settings_of(context), self.chance.choice(self.source.kinds)
        self.due = time.monotonic() + 1 / settings.flow
        # High enough that, on a slope, the uphill side of the disc is not underground.
        rise = settings.radius * np.hypot(*hit.normal[:2]) / max(hit.normal[2], 0.5)
        centre = hit.point + hit.normal * prop.size / 2 + np.multiply(UP, rise)
        options = arguments_of(settings, SCATTER | SETTLE)
        options.update(count=1, seed=self.chance.getrandbits(63))
        ids = self.source.scene.scatter(prop.mesh, centre=centre, matrices=[prop.matrix], **options)
        self.source.place(context, ids)
        self.poured += len(ids)

    def _end(self, context: bpy.types.Context) -> None:
        context.window_manager.event_timer_remove(self.timer)
        context.workspace.status_text_set(None)
        del self.source


CLASSES = (PourBrush,)
