"""The operators that move, rotate and scale the selection."""

import bpy
import numpy as np
from bpy.props import FloatProperty, FloatVectorProperty

from .goals import Goal, MoveBy, ScaleBy, TurnBy
from .modal import UNSEEN, Transform
from .modes import Moving, Scaling, Turning


class Move(Transform):
    """Move the selection, stopping at and sliding along other meshes"""

    bl_idname, bl_label, MODE = "jostle.move", Moving.LABEL, Moving
    value: FloatVectorProperty(name="Move", subtype="TRANSLATION", options=UNSEEN)

    def scripted(self) -> Goal:
        return MoveBy(np.array(self.value))


class Rotate(Transform):
    """Rotate the selection, making room or stopping at other meshes"""

    bl_idname, bl_label, MODE = "jostle.rotate", Turning.LABEL, Turning
    value: FloatProperty(name="Angle", unit="ROTATION", options=UNSEEN)
    axis: FloatVectorProperty(name="Axis", default=(0, 0, 1), options=UNSEEN)

    def scripted(self) -> Goal:
        return TurnBy(np.array(self.axis), self.value)


class Scale(Transform):
    """Scale the selection, making room or stopping at other meshes"""

    bl_idname, bl_label, MODE = "jostle.scale", Scaling.LABEL, Scaling
    value: FloatVectorProperty(
        name="Scale", default=(1, 1, 1), description="Along the object's own axes", options=UNSEEN
    )

    def scripted(self) -> Goal:
        return ScaleBy(np.array(self.value))


class DuplicateMove(bpy.types.Macro):
    """Duplicate the selection, and move the copy without entering other meshes"""

    # Scripts and users' own keys call this. The add-on's keys call jostle.duplicate, which can also repeat.
    bl_idname, bl_label = "jostle.duplicate_move", "Jostle Duplicate and Move"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}


CLASSES = (Move, Rotate, Scale, DuplicateMove)


def register() -> None:
    DuplicateMove.define("OBJECT_OT_duplicate")
    DuplicateMove.define("JOSTLE_OT_move")
