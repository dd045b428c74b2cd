"""What move, rotate and scale share: modal under the mouse, or at once from a script."""

import time

import bpy
import numpy as np
from bpy.props import BoolProperty, BoolVectorProperty, StringProperty

from ..common import ROLE, in_object_mode, in_words, named, reporting
from ..job import Job, is_cancel
from .gesture import Event, Gesture
from .overlay import Overlay
from .pointer import Constraint, Pointer, TypedNumbers

_HINTS = (
    "Enter or click: confirm    Esc: cancel    X Y Z: axis    Shift X Y Z: plane    "
    "Shift: precision    Ctrl: snap    Alt: pass through"
)
_MODIFIERS = {"LEFT_CTRL", "RIGHT_CTRL", "LEFT_ALT", "RIGHT_ALT"}
_SHAPELESS = {"EMPTY", "CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER", "LATTICE"}
#: Seconds for which an unfinished solve may go on after the release. Every pose on the way is safe.
_MOST_OVERTIME = 10


def _may_have_shapes(context: bpy.types.Context) -> bool:
    return any(
        ROLE not in obj and (obj.type not in _SHAPELESS or obj.is_instancer or obj.children)
        for obj in context.selected_objects
    )


class Transform(bpy.types.Operator):
    # Not REGISTER: the redo panel would solve again along a straight line, and end somewhere else.
    bl_options = {"UNDO", "BLOCKING", "GRAB_CURSOR"}
    MODE = ""

    constraint_axis: BoolVectorProperty(options={"HIDDEN", "SKIP_SAVE"})
    orientation: StringProperty(
        description="For the axes; by default the scene's", options={"HIDDEN", "SKIP_SAVE"}
    )
    release_confirm: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})
    only_shapes: BoolProperty(
        description="Leave the key to Blender if only cameras, lights and the like are selected",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def scripted(self) -> Event:
        raise NotImplementedError

    def wanted(self, through: bool) -> Event:
        """What the mouse and keys ask for."""
        raise NotImplementedError

    def shown(self, context: bpy.types.Context) -> str:
        """The amount, for the header."""
        raise NotImplementedError

    def snapped(self, value: float, step: float) -> float:
        return round(value / step) * step if self.snap and step else value

    def take_key(self, event: bpy.types.Event) -> bool:
        """Whether this press changes what is asked for so much that the gesture should start again."""
        if event.type in ("X", "Y", "Z"):
            self.constraint.press(event.type, event.shift)
            return True
        return self.typed.take(event)

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            gesture = Gesture(context, self.MODE, budgeted=False)
            gesture.confine(Constraint(context, tuple(self.constraint_axis), self.orientation).axes)
            try:
                gesture.play(self.scripted(), snap=False)
                deadline = time.monotonic() + _MOST_OVERTIME
                while gesture.is_unfinished and time.monotonic() < deadline:
                    gesture.go_on()
                work = gesture.release()
                self._keep(context, gesture, Job("Settle", work) if work else None)
            except Exception:
                gesture.cancel()
                raise
            return {"FINISHED"}
        return {"CANCELLED"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if context.region_data is None:
            self.report({"ERROR"}, "Jostle's tools work in the 3D viewport")
            return {"CANCELLED"}
        if self.only_shapes and not _may_have_shapes(context):
            return {"PASS_THROUGH"}
        with reporting(self):
            self.gesture = Gesture(context, self.MODE, budgeted=True)
            # A click-drag is recognised some pixels after the press.
            late = event.value == "CLICK_DRAG"
            press = (
                (event.mouse_prev_press_x, event.mouse_prev_press_y)
                if late
                else (event.mouse_x, event.mouse_y)
            )
            self.pointer, self.typed = Pointer(context, self.gesture.pivot, press), TypedNumbers()
            self.constraint = Constraint(context, tuple(self.constraint_axis), self.orientation)
            self.gesture.confine(self.constraint.axes)
            self.refusal, self.snap, self.overlay = "", False, Overlay()
            self.released_at: float | None = None
            self.settling: Job | None = None
            self.timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.workspace.status_text_set(_HINTS)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            if not is_cancel(event):
                if self.released_at is None:
                    self._steer(context, event)
                if event.type == "TIMER" and self.gesture.is_unfinished and not self.settling:
                    self._play(context, None)
                if not self._is_over(context):
                    return {"RUNNING_MODAL"}
                self._keep(context, self.gesture, self.settling)
                if self.refusal:
                    self.report({"WARNING"}, self.refusal)
                self._end(context)
                return {"FINISHED"}
        self.cancel(context)
        return {"CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        if self.settling:
            self.settling.stop(context)
        self.gesture.cancel()
        self._end(context)

    def _steer(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        pressed = event.value == "PRESS"
        clicked = event.type == "LEFTMOUSE" and event.value == (
            "RELEASE" if self.release_confirm else "PRESS"
        )
        if clicked or (pressed and event.type in ("RET", "NUMPAD_ENTER", "SPACE")):
            self.released_at = time.monotonic()
            return
        if event.type == "MOUSEMOVE":
            self.pointer.follow(event)
        elif pressed and self.take_key(event):
            self.gesture.confine(self.constraint.axes)
        elif event.type not in _MODIFIERS:
            return
        self._play(context, event)

    def _is_over(self, context: bpy.types.Context) -> bool:
        """After the release the solve may still have to finish, and then the selection to settle."""
        if self.released_at is None:
            return False
        if not self.settling:
            if self.gesture.is_unfinished and time.monotonic() < self.released_at + _MOST_OVERTIME:
                return False
            if not (work := self.gesture.release()):
                return True
            self.settling = Job("Settle", work)
        self.settling.show(context)
        return self.settling.is_done()

    def _keep(self, context: bpy.types.Context, gesture: Gesture, settling: Job | None) -> None:
        if settling:
            left = settling.result(context)
            gesture.selection.write()
            if left:
                names = named([held.object for held in left])
                self.report({"WARNING"}, f"Not settled, being locked or over nothing: {names}")
        gesture.selection.auto_key(context)

    def _play(self, context: bpy.types.Context, event: bpy.types.Event | None) -> None:
        """With no event, goes on with the last."""
        self.refusal = ""
        if event:
            self.snap = event.ctrl != context.scene.tool_settings.use_snap and not self.typed.values
        try:
            if event is None:
                self.gesture.go_on()
            else:
                self.gesture.play(self.wanted(event.alt), self.snap)
        except ValueError as error:  # the last pose that Blender could hold stays
            self.refusal = in_words(error)
        results, overlay = self.gesture.results, self.overlay
        if results and context.scene.jostle.show_contacts:
            overlay.points = np.concatenate([result.points for result in results])
            overlay.normals = np.concatenate([result.normals for result in results])
        overlay.pivot = self.gesture.pivot
        overlay.axes = {k: self.constraint.basis[k] for k in range(3) if self.constraint.chosen[k]}
        touching = any(result.touched for result in results)
        state = "solving" if self.gesture.is_unfinished else "touching" * touching
        amount = self.typed if self.typed.values else self.shown(context)
        text = f"{self.bl_label} {amount}{self.constraint}    {state}"
        context.area.header_text_set(self.refusal or text)
        context.area.tag_redraw()

    def _end(self, context: bpy.types.Context) -> None:
        self.overlay.remove()
        context.window_manager.event_timer_remove(self.timer)
        del self.gesture, self.settling
        if context.workspace:
            context.workspace.status_text_set(None)
        if context.area:
            context.area.header_text_set(None)
            context.area.tag_redraw()
