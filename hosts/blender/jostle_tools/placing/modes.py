"""Moving, turning and scaling: what each makes of the mouse and the keys."""

import bpy
import numpy as np

from ..common import Floats
from ..settings import settings_of
from .gesture import Gesture
from .goals import Goal, MoveBy, ScaleBy, TurnBy
from .pointer import Constraint, Pointer, TypedNumbers
from .snapping import SnapBase, along, on_grid, rounded, snap_targets, vertex_near
from .units import angle_unit, length_unit


class Mode:
    """One way of steering a gesture. G, R and S change it in mid-drag."""

    NAME = LABEL = ""
    HINTS = (
        "X Y Z, middle mouse: axis    Shift X Y Z: plane    G R S: switch    "
        "Shift: precision    Ctrl: snap    Alt: pass through"
    )

    def __init__(
        self, context: bpy.types.Context, gesture: Gesture, pointer: Pointer, constraint: Constraint
    ) -> None:
        self.gesture, self.pointer, self.constraint = gesture, pointer, constraint
        self.settings, self.typed = settings_of(context), TypedNumbers()
        #: What the last event asked for, or None if it asked for a seat under the cursor.
        self.goal: Goal | None = None
        self._is_choosing_axis = False

    def restart(self) -> None:
        """Starts again from the grab, as Blender does when an axis key is pressed."""
        self.gesture.restart(self.NAME, self.constraint.axes)

    def take(self, event: bpy.types.Event) -> bool:
        """Returns whether the event changes what is asked for."""
        if event.type == "MOUSEMOVE":
            self.pointer.follow(event, slowly=event.shift and not self._is_choosing_axis)
        elif event.type == "MIDDLEMOUSE":
            self._is_choosing_axis = event.value == "PRESS"
        elif event.value == "PRESS" and self.take_key(event):
            self.restart()
        elif not event.type.endswith(("_CTRL", "_ALT")):
            return False
        axis = self.pointer.nearest_axis(self.constraint.basis) if self._is_choosing_axis else None
        if axis is not None and self.constraint.choose(axis, plane=event.shift):
            self.restart()
        return True

    def take_key(self, event: bpy.types.Event) -> bool:
        if event.type in ("X", "Y", "Z"):
            self.constraint.press(event.type, event.shift)
            return True
        return self.typed.take(event)

    def play(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        self.goal = self.wanted(context, event)
        self.gesture.play(self.goal)

    def wanted(self, context: bpy.types.Context, event: bpy.types.Event) -> Goal:
        raise NotImplementedError

    def amount(self, context: bpy.types.Context) -> str:
        raise NotImplementedError

    def heading(self, context: bpy.types.Context) -> str:
        return f"{self.LABEL} {self.typed if self.typed.values else self.amount(context)}{self.constraint}"


class Moving(Mode):
    NAME, LABEL = "MOVE", "Jostle Move"

    def __init__(
        self, context: bpy.types.Context, gesture: Gesture, pointer: Pointer, constraint: Constraint
    ) -> None:
        super().__init__(context, gesture, pointer, constraint)
        self._base, self._is_on_face = SnapBase(context, gesture.pivot), False

    def play(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        """With nothing to confine it, snapping to a face is placing under the cursor."""
        targets, ray = snap_targets(context, event), self.pointer.ray()
        is_free = not (self.constraint.axes or self.typed.values or event.alt)
        is_on_face = is_free and "FACE" in targets and self._vertex(targets) is None
        if is_on_face and (self._is_on_face or self.gesture.cast(*ray)):
            align = context.scene.tool_settings.use_snap_align_rotation
            self.gesture.play(lambda drag: drag.place(*ray, align))
            self.goal, self._is_on_face = None, True
            return
        if self._is_on_face:  # the turn that aligned it must go too
            self._is_on_face = False
            self.restart()
        super().play(context, event)

    def _vertex(self, targets: set[str]) -> Floats | None:
        return vertex_near(self.gesture, self.pointer) if "VERTEX" in targets else None

    def wanted(self, context: bpy.types.Context, event: bpy.types.Event) -> Goal:
        axes, targets = self.constraint.axes, snap_targets(context, event)
        if self.typed.values:
            each = zip(self.typed.values, axes or self.constraint.basis, strict=False)
            return MoveBy(np.sum([x * length_unit(context).size * axis for x, axis in each], 0), event.alt)
        offset, target = self.pointer.offset(axes), self._vertex(targets)
        if target is None and "FACE" in targets and (hit := self.gesture.cast(*self.pointer.ray())):
            target = hit.point
        if target is not None:
            offset = along(self._base.offset_to(target), axes)
        elif targets & {"GRID", "STEP"}:
            start = self.gesture.pivot * ("GRID" in targets)
            offset = on_grid(offset, axes, self.settings.snap_offset, start)
        return MoveBy(offset, event.alt)

    def amount(self, context: bpy.types.Context) -> str:
        """How far it has really gone."""
        unit, offset = length_unit(context), self.gesture.selection.offset
        return "   ".join(unit.text(value, float(np.abs(offset).max())) for value in offset)


def _snaps(context: bpy.types.Context, event: bpy.types.Event, switch: str) -> bool:
    """Blender's magnet holds a turn or a scaling only if its Affect option says so."""
    tools = context.scene.tool_settings
    return bool(event.ctrl != (tools.use_snap and getattr(tools, switch)))


class Turning(Mode):
    NAME, LABEL = "ROTATE", "Jostle Rotate"

    _is_trackball = False

    def take_key(self, event: bpy.types.Event) -> bool:
        if event.type != "R":
            return super().take_key(event)
        self._is_trackball ^= not event.is_repeat
        return True

    def wanted(self, context: bpy.types.Context, event: bpy.types.Event) -> Goal:
        axes, viewer = self.constraint.axes, self.pointer.toward_viewer
        axis = axes[0] if axes else -viewer
        if len(axes) == 2:
            axis = self.constraint.basis[self.constraint.chosen.index(False)]
        if self.typed.values:
            return TurnBy(axis, self.typed.values[0] * angle_unit(context).size, event.alt)
        angle = self.pointer.angle * (1 if axis @ viewer >= 0 else -1)
        if self._is_trackball and not axes:
            axis, angle = self.pointer.roll()
        step = self.settings.snap_angle * _snaps(context, event, "use_snap_rotate")
        return TurnBy(axis, rounded(angle, step), event.alt)

    def amount(self, context: bpy.types.Context) -> str:
        return angle_unit(context).text(self.goal.angle if isinstance(self.goal, TurnBy) else 0, 2)


class Scaling(Mode):
    NAME, LABEL = "SCALE", "Jostle Scale"

    _factor = 1.0

    def wanted(self, context: bpy.types.Context, event: bpy.types.Event) -> Goal:
        typed, step = self.typed.values, self.settings.snap_factor * _snaps(context, event, "use_snap_scale")
        if typed and min(typed) < 0:
            raise ValueError("a negative scale would turn the selection inside out; use Object > Mirror")
        self._factor = (typed[0] or 1) if typed else max(rounded(self.pointer.factor, step), step or 1e-3)
        factors = self.gesture.own_factors(self.constraint.axes, self._factor)
        if len(typed) > 1:
            each = zip(self.constraint.axes or self.constraint.basis, typed, strict=False)
            factors = np.prod([self.gesture.own_factors([axis], value or 1) for axis, value in each], axis=0)
        return ScaleBy(factors, event.alt)

    def amount(self, context: bpy.types.Context) -> str:
        return f"{self._factor:.3f}"


MODES_BY_KEY: dict[str, type[Mode]] = {"G": Moving, "R": Turning, "S": Scaling}
