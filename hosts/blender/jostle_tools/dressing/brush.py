"""The brush under the mouse: a stroke for as long as its button is down, and the key that sizes it."""

import time

import bpy
from bpy.props import EnumProperty
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

from ..common import in_object_mode, reporting
from ..job import is_cancel
from ..placing.pointer import ray_at
from ..settings import BRUSH_MODES, settings_of
from .disc import Held, mode_of_tool, spot_under
from .spots import Spot, Trail
from .stroke import begin

#: Seconds of dabbing between redraws, at least and at most. Within these, the brush takes as long as Blender
#: took to redraw, so that it does not fall far behind the mouse in a heavy scene.
_SHORTEST_TURN, _LONGEST_TURN = 0.01, 0.1


class _InViewport(bpy.types.Operator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and context.region_data is not None

    def end(self, context: bpy.types.Context) -> None:
        Held.let_go()
        if context.workspace:
            context.workspace.status_text_set(None)
        if context.area:
            context.area.tag_redraw()


class _Brushing(_InViewport):
    bl_options = {"UNDO", "BLOCKING"}

    def mode_of(self, context: bpy.types.Context) -> str:
        raise NotImplementedError

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            mode, pixel = self.mode_of(context), (event.mouse_x, event.mouse_y)
            needs_ground = mode in ("STREW", "POUR") and not settings_of(context).props
            spot = spot_under(context, pixel, mode) if needs_ground else None
            stroke = self.stroke = begin(context, mode, spot.object if spot else None)
            self.trail = Trail(
                lambda at: stroke.aim(*ray_at(bpy.context, *at)), stroke.STEP * stroke.radius, pixel
            )
            self.is_released, self.rested, self.poured = False, time.monotonic(), 0.0
            self.timer = context.window_manager.event_timer_add(1 / 60, window=context.window)
            self._go_on(context)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            if not is_cancel(event):
                return self._hear(context, event)
        self.cancel(context)
        return {"CANCELLED"}

    def _hear(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        # A window that loses the focus never hears the release.
        is_release = (event.type, event.value) == (
            "LEFTMOUSE",
            "RELEASE",
        ) or event.type == "WINDOW_DEACTIVATE"
        if not self.is_released and (event.type.endswith("MOUSEMOVE") or event.type == "LEFTMOUSE"):
            self.trail.extend((event.mouse_x, event.mouse_y))
        self.is_released |= is_release
        if is_release or event.type in ("MOUSEMOVE", "TIMER"):
            self._go_on(context)
        if not self.is_released or self.trail.is_behind:
            return {"RUNNING_MODAL"}
        stroke = self.stroke
        if stroke.mode in ("ERASE", "PUSH") and (tail := self.trail.tail):
            stroke.dab(context, tail)
        self.report({"WARNING" if stroke.is_empty else "INFO"}, stroke.words)
        if stroke.is_empty:
            self.cancel(context)
            return {"CANCELLED"}
        stroke.finish(context)
        self.end(context)
        return {"FINISHED"}

    def _go_on(self, context: bpy.types.Context) -> None:
        now, stroke, trail = time.monotonic(), self.stroke, self.trail
        turn = (
            _LONGEST_TURN if self.is_released else min(max(now - self.rested, _SHORTEST_TURN), _LONGEST_TURN)
        )
        while trail.is_behind and time.monotonic() < now + turn:
            if spot := trail.advance():
                self._dab(context, spot)
        is_flowing = stroke.mode == "POUR" and not (self.is_released or trail.is_behind)
        if is_flowing and now >= self.poured + 1 / stroke.settings.flow and (spot := trail.again()):
            self._dab(context, spot)
        Held.mode, Held.spot, self.rested = stroke.mode, trail.spot, time.monotonic()
        done = "" if stroke.is_empty else f"{stroke.words}    "
        context.workspace.status_text_set(f"{done}Release: finish    Esc: cancel")

    def _dab(self, context: bpy.types.Context, spot: Spot) -> None:
        self.poured = time.monotonic()
        self.stroke.dab(context, spot)

    def cancel(self, context: bpy.types.Context) -> None:
        try:
            if stroke := self.__dict__.get("stroke"):
                stroke.take_back()
        finally:
            self.end(context)

    def end(self, context: bpy.types.Context) -> None:
        if timer := self.__dict__.get("timer"):
            context.window_manager.event_timer_remove(timer)
        self.__dict__.clear()
        super().end(context)


class Brush(_Brushing):
    """Strew, pour, erase or push aside the job's props under the mouse"""

    bl_idname, bl_label = "jostle.brush", "Brush Stroke"

    mode: EnumProperty(
        name="Mode", items=BRUSH_MODES, options={"SKIP_SAVE"}, description="By default it is the scene's"
    )

    def mode_of(self, context: bpy.types.Context) -> str:
        return str(self.mode if self.properties.is_property_set("mode") else settings_of(context).brush_mode)


class PourBrush(_Brushing):
    """Pour linked copies of the props under the mouse"""

    bl_idname, bl_label = "jostle.pour_brush", "Pour Brush"

    def mode_of(self, _context: bpy.types.Context) -> str:
        return "POUR"


class BrushRadius(_InViewport):
    """Size the brush by moving the mouse"""

    # Blender's own radial control would take the radius for a number of pixels.
    bl_idname, bl_label, bl_options = "jostle.brush_radius", "Brush Radius", {"BLOCKING", "INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            settings, view = settings_of(context), context.region_data
            mode = mode_of_tool(context)
            Held.mode, Held.spot = mode, spot_under(context, (event.mouse_x, event.mouse_y), mode)
            middle = Vector(Held.spot.point) if Held.spot else view.view_location
            across = view.view_rotation @ Vector((view.view_distance / 100, 0, 0))
            ends = [
                location_3d_to_region_2d(context.region, view, point) for point in (middle, middle + across)
            ]
            self.per_pixel = across.length / max((ends[1] - ends[0]).length if all(ends) else 0, 1e-3)
            self.before, self.last_x = settings.radius, event.mouse_x
            self._show(context)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        settings = context.scene.jostle
        if is_cancel(event):
            self.cancel(context)
            return {"CANCELLED"}
        if event.value == "PRESS" and event.type in ("LEFTMOUSE", "RET", "NUMPAD_ENTER", "SPACE"):
            self.end(context)
            return {"FINISHED"}
        if event.type == "MOUSEMOVE":
            travel, self.last_x = (event.mouse_x - self.last_x) * (0.1 if event.shift else 1), event.mouse_x
            settings.radius = max(settings.radius + travel * self.per_pixel, self.per_pixel)
            self._show(context)
        return {"RUNNING_MODAL"}

    def _show(self, context: bpy.types.Context) -> None:
        context.workspace.status_text_set(
            "Left, right: radius    Shift: precision    Click: confirm    Esc: cancel"
        )
        context.area.tag_redraw()

    def cancel(self, context: bpy.types.Context) -> None:
        context.scene.jostle.radius = self.before
        self.end(context)


def unregister() -> None:
    Held.let_go()


CLASSES = (Brush, PourBrush, BrushRadius)
