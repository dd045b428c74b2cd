"""Move, rotate and scale: modal under the mouse, or at once from a script."""

import math

import bpy
import numpy as np
from bpy.props import BoolProperty, BoolVectorProperty, FloatProperty, FloatVectorProperty, StringProperty

from ..common import in_object_mode, in_words, reporting
from .gesture import Event, Gesture
from .overlay import Overlay
from .pointer import Constraint, Pointer, TypedNumbers

_HINTS = "Enter or click: confirm    Esc: cancel    X Y Z: axis    Shift X Y Z: plane    Shift: precision    Ctrl: snap    Alt: pass through"
_MODIFIERS = {"LEFT_CTRL", "RIGHT_CTRL", "LEFT_ALT", "RIGHT_ALT"}


class _Transform(bpy.types.Operator):
    # Not REGISTER: the redo panel would solve again along a straight line, and end somewhere else.
    bl_options = {"UNDO", "BLOCKING"}
    MODE = ""

    constraint_axis: BoolVectorProperty(options={"HIDDEN", "SKIP_SAVE"})
    orientation: StringProperty(
        description="For the axes; by default the scene's", options={"HIDDEN", "SKIP_SAVE"}
    )
    release_confirm: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def scripted(self) -> Event:
        raise NotImplementedError

    def wanted(self, through: bool) -> tuple[Event, str]:
        """The event that the mouse and keys ask for, and how to show it."""
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            gesture = Gesture(context, self.MODE)
            gesture.confine(Constraint(context, tuple(self.constraint_axis), self.orientation).axes)
            gesture.play(self.scripted(), snap=False)
            gesture.selection.auto_key(context)
            return {"FINISHED"}
        return {"CANCELLED"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if context.region_data is None:
            self.report({"ERROR"}, "Jostle's tools work in the 3D viewport")
            return {"CANCELLED"}
        with reporting(self):
            self.gesture = Gesture(context, self.MODE)
            # A click-drag is recognised some pixels after the press.
            late = event.value == "CLICK_DRAG"
            press = (
                (event.mouse_prev_press_x, event.mouse_prev_press_y)
                if late
                else (event.mouse_x, event.mouse_y)
            )
            self.pointer = Pointer(context, self.gesture.pivot, press)
            self.constraint, self.typed = (
                Constraint(context, tuple(self.constraint_axis), self.orientation),
                TypedNumbers(),
            )
            self.gesture.confine(self.constraint.axes)
            self.refusal, self.overlay = "", Overlay()
            context.workspace.status_text_set(_HINTS)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            outcome = self._handle(context, event)
            if outcome != "CANCELLED":
                return {outcome}
        self.cancel(context)
        return {"CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        self.gesture.selection.restore()
        self._end(context)

    def _handle(self, context: bpy.types.Context, event: bpy.types.Event) -> str:
        pressed = event.value == "PRESS"
        if pressed and event.type in ("ESC", "RIGHTMOUSE"):
            return "CANCELLED"
        clicked = event.type == "LEFTMOUSE" and event.value == (
            "RELEASE" if self.release_confirm else "PRESS"
        )
        if clicked or (pressed and event.type in ("RET", "NUMPAD_ENTER", "SPACE")):
            if self.refusal:
                self.report({"WARNING"}, self.refusal)
            self.gesture.selection.auto_key(context)
            self._end(context)
            return "FINISHED"
        if event.type == "MOUSEMOVE":
            self.pointer.follow(event)
        elif pressed and event.type in ("X", "Y", "Z"):
            self.constraint.press(event.type, event.shift)
            self.gesture.confine(self.constraint.axes)
        elif not (event.type in _MODIFIERS or (pressed and self.typed.take(event))):
            return "RUNNING_MODAL"
        self._update(context, event)
        return "RUNNING_MODAL"

    def _update(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        snap = event.ctrl != context.scene.tool_settings.use_snap and not self.typed.values
        shown = self.refusal = ""
        try:
            wanted, shown = self.wanted(event.alt)
            self.gesture.play(wanted, snap)
        except ValueError as error:  # the last pose that Blender could hold stays
            self.refusal = in_words(error)
        results, overlay = self.gesture.results, self.overlay
        if results and context.scene.jostle.show_contacts:
            overlay.points = np.concatenate([result.points for result in results])
            overlay.normals = np.concatenate([result.normals for result in results])
        overlay.pivot = self.gesture.pivot
        overlay.axes = {k: self.constraint.basis[k] for k in range(3) if self.constraint.chosen[k]}
        state = "    touching" if any(result.touched for result in results) else ""
        text = f"{self.bl_label} {self.typed if self.typed.values else shown}{self.constraint}{state}"
        context.area.header_text_set(self.refusal or text)
        context.area.tag_redraw()

    def _end(self, context: bpy.types.Context) -> None:
        self.overlay.remove()
        del self.gesture
        context.workspace.status_text_set(None)
        if context.area:
            context.area.header_text_set(None)
            context.area.tag_redraw()


class Move(_Transform):
    """Move the selection, stopping at and sliding along other meshes"""

    bl_idname, bl_label, MODE = "jostle.move", "Jostle Move", "MOVE"
    value: FloatVectorProperty(name="Move", subtype="TRANSLATION", options={"SKIP_SAVE"})

    def scripted(self) -> Event:
        return lambda drag: drag.move(tuple(self.value))

    def wanted(self, through: bool) -> tuple[Event, str]:
        axes = self.constraint.axes
        typed = [
            value * axis
            for value, axis in zip(self.typed.values, axes or self.constraint.basis, strict=False)
        ]
        offset = np.sum(typed, axis=0) if typed else self.pointer.offset(axes)
        return lambda drag: drag.move(offset, through), "  ".join(f"{value:.3f}" for value in offset)


class Rotate(_Transform):
    """Rotate the selection, making room or stopping at other meshes"""

    bl_idname, bl_label, MODE = "jostle.rotate", "Jostle Rotate", "ROTATE"
    value: FloatProperty(name="Angle", unit="ROTATION", options={"SKIP_SAVE"})
    axis: FloatVectorProperty(name="Axis", default=(0, 0, 1), options={"SKIP_SAVE"})

    def scripted(self) -> Event:
        return lambda drag: drag.rotate(tuple(self.axis), self.value)

    def wanted(self, through: bool) -> tuple[Event, str]:
        axes, viewer = self.constraint.axes, self.pointer.toward_viewer
        axis = (
            -viewer
            if not axes
            else axes[0]
            if len(axes) == 1
            else self.constraint.basis[self.constraint.chosen.index(False)]
        )
        angle = (
            math.radians(self.typed.values[0])
            if self.typed.values
            else self.pointer.angle * (1 if axis @ viewer >= 0 else -1)
        )
        return lambda drag: drag.rotate(axis, angle, through), f"{math.degrees(angle):.1f}°"


class Scale(_Transform):
    """Scale the selection, making room or stopping at other meshes"""

    bl_idname, bl_label, MODE = "jostle.scale", "Jostle Scale", "SCALE"
    value: FloatVectorProperty(
        name="Scale", default=(1, 1, 1), description="Along the object's own axes", options={"SKIP_SAVE"}
    )

    def scripted(self) -> Event:
        return lambda drag: drag.scale(tuple(self.value))

    def wanted(self, through: bool) -> tuple[Event, str]:
        typed = self.typed.values
        if typed and min(typed) < 0:
            raise ValueError("a negative scale would turn the selection inside out; use Object > Mirror")
        factor = (typed[0] or 1) if typed else max(self.pointer.factor, 1e-3)
        factors = self.gesture.own_factors(self.constraint.axes, factor)
        if len(typed) > 1:
            each = zip(self.constraint.axes or self.constraint.basis, typed, strict=False)
            factors = np.prod([self.gesture.own_factors([axis], value or 1) for axis, value in each], axis=0)
        return lambda drag: drag.scale(factors, through), f"{factor:.3f}"


class DuplicateMove(bpy.types.Macro):
    """Duplicate the selection, and move the copy without entering other meshes"""

    bl_idname, bl_label, bl_options = "jostle.duplicate_move", "Jostle Duplicate", {"UNDO"}


CLASSES = (Move, Rotate, Scale, DuplicateMove)


def register() -> None:
    DuplicateMove.define("OBJECT_OT_duplicate")
    DuplicateMove.define("JOSTLE_OT_move")
