"""Move, rotate and scale: what each makes of the mouse and the keys."""

import math

import bpy
import numpy as np
from bpy.props import FloatProperty, FloatVectorProperty

from .gesture import Event
from .modal import Transform


class Move(Transform):
    """Move the selection, stopping at and sliding along other meshes"""

    bl_idname, bl_label, MODE = "jostle.move", "Jostle Move", "MOVE"
    value: FloatVectorProperty(name="Move", subtype="TRANSLATION", options={"SKIP_SAVE"})

    def scripted(self) -> Event:
        return lambda drag: drag.move(tuple(self.value))

    def wanted(self, through: bool) -> Event:
        axes = self.constraint.axes
        typed = [
            value * axis
            for value, axis in zip(self.typed.values, axes or self.constraint.basis, strict=False)
        ]
        offset = np.sum(typed, axis=0) if typed else self.pointer.offset(axes)
        return lambda drag: drag.move(offset, through)

    def shown(self, context: bpy.types.Context) -> str:
        """How far it has really gone."""
        held, units = self.gesture.selection.held[0], context.scene.unit_settings
        offset = (self.gesture.selection.scene.matrix(held.ids[0]) - held.channels.frame)[:3, 3]
        lengths = (round(value * units.scale_length, 4) + 0.0 for value in offset)
        return "   ".join(bpy.utils.units.to_string(units.system, "LENGTH", x, precision=4) for x in lengths)


class Rotate(Transform):
    """Rotate the selection, making room or stopping at other meshes"""

    bl_idname, bl_label, MODE = "jostle.rotate", "Jostle Rotate", "ROTATE"
    value: FloatProperty(name="Angle", unit="ROTATION", options={"SKIP_SAVE"})
    axis: FloatVectorProperty(name="Axis", default=(0, 0, 1), options={"SKIP_SAVE"})

    trackball, angle = False, 0.0

    def take_key(self, event: bpy.types.Event) -> bool:
        if event.type != "R":
            return super().take_key(event)
        self.trackball ^= not event.is_repeat
        return True

    def scripted(self) -> Event:
        return lambda drag: drag.rotate(tuple(self.axis), self.value)

    def wanted(self, through: bool) -> Event:
        axes, viewer = self.constraint.axes, self.pointer.toward_viewer
        axis = axes[0] if axes else -viewer
        if len(axes) == 2:
            axis = self.constraint.basis[self.constraint.chosen.index(False)]
        angle = self.pointer.angle * (1 if axis @ viewer >= 0 else -1)
        if self.typed.values:
            angle = math.radians(self.typed.values[0])
        elif self.trackball and not axes:
            axis, angle = self.pointer.roll()
        self.angle = angle
        return lambda drag: drag.rotate(axis, angle, through)

    def shown(self, context: bpy.types.Context) -> str:
        return f"{math.degrees(self.snapped(self.angle, context.scene.jostle.snap_angle)):.1f}°"


class Scale(Transform):
    """Scale the selection, making room or stopping at other meshes"""

    bl_idname, bl_label, MODE = "jostle.scale", "Jostle Scale", "SCALE"
    value: FloatVectorProperty(
        name="Scale", default=(1, 1, 1), description="Along the object's own axes", options={"SKIP_SAVE"}
    )

    def scripted(self) -> Event:
        return lambda drag: drag.scale(tuple(self.value))

    def wanted(self, through: bool) -> Event:
        typed = self.typed.values
        if typed and min(typed) < 0:
            raise ValueError("a negative scale would turn the selection inside out; use Object > Mirror")
        factor = (typed[0] or 1) if typed else max(self.pointer.factor, 1e-3)
        factors = self.gesture.own_factors(self.constraint.axes, factor)
        if len(typed) > 1:
            each = zip(self.constraint.axes or self.constraint.basis, typed, strict=False)
            factors = np.prod([self.gesture.own_factors([axis], value or 1) for axis, value in each], axis=0)
        return lambda drag: drag.scale(factors, through)

    def shown(self, context: bpy.types.Context) -> str:
        return f"{self.snapped(self.pointer.factor, context.scene.jostle.snap_factor):.3f}"


class DuplicateMove(bpy.types.Macro):
    """Duplicate the selection, and move the copy without entering other meshes"""

    bl_idname, bl_label, bl_options = "jostle.duplicate_move", "Jostle Duplicate", {"UNDO"}


CLASSES = (Move, Rotate, Scale, DuplicateMove)


def register() -> None:
    DuplicateMove.define("OBJECT_OT_duplicate")
    DuplicateMove.define("JOSTLE_OT_move")
