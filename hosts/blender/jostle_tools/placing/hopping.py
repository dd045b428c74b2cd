"""Placing under the cursor: the selection hops from surface to surface, or slides while Shift is held."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ..common import UP, Floats, jostle
from .gesture import Event, Gesture
from .goals import MoveBy, TurnBy
from .modes import Mode
from .pointer import Constraint, Pointer, ray_at
from .snapping import on_grid, snap_targets
from .units import angle_unit

_SPIN_KEYS = {"WHEELUPMOUSE": 1, "WHEELDOWNMOUSE": -1, "LEFT_ARROW": 1, "RIGHT_ARROW": -1}
_SPIN_STEP, _FINE_SPIN_STEP = math.radians(15), math.radians(1)
#: After a slide, the mouse must go this many pixels before it hops again, so Shift may be let go first.
_STEADY_HAND = 12
#: A surface is a wall if its normal rises less than this.
_WALL = 0.3
#: A slide feels for the ground by at least this share of the view's distance.
_LEAST_FALL = 0.01


@dataclass
class _Slide:
    pointer: Pointer
    start: Floats  # the drag's offset when the slide began
    axes: list[Floats]  # of the plane that it slides in; none for the view's
    follows_ground: bool
    least_fall: float  # by which it feels for the ground
    offset: Floats | float = 0.0  # how far the mouse has asked it to go
    fall: float = 0.0  # how far it has come down since


class Hopping(Mode):
    NAME, LABEL = "PLACE", "Jostle Place"
    HINTS = "Wheel: spin    Alt wheel: by 1°    A: align    Hold Shift: slide    Ctrl: snap"

    def __init__(
        self, context: bpy.types.Context, gesture: Gesture, pointer: Pointer, constraint: Constraint
    ) -> None:
        super().__init__(context, gesture, pointer, constraint)
        self.spin = 0.0
        #: Whether the selection has found a surface since the grab.
        self.is_seated = False
        self._normal = np.array(UP)
        self._slide: _Slide | None = None
        self._slid_to = pointer.mouse
        self._spin_shown = 0.0
        self._turn: TurnBy | None = None  # the wheel's, until it has been solved

    def take(self, event: bpy.types.Event) -> bool:
        if event.type == "MOUSEMOVE":
            self.pointer.follow(event)
        elif event.value == "PRESS" and event.type in _SPIN_KEYS:
            self.spin += _SPIN_KEYS[event.type] * (_FINE_SPIN_STEP if event.alt else _SPIN_STEP)
        elif event.value == "PRESS" and event.type == "A":
            self.settings.align ^= not event.is_repeat
            self._slide = None
        else:
            return bool(event.type.endswith(("_CTRL", "_SHIFT")))
        return True

    def play(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        if event.shift:
            self._slide = self._slide or self._start_slide(context)
            self._slid_to = self.pointer.mouse
            self._slide_on(context, event, self._slide)
        elif self._slide and (self.pointer.mouse - self._slid_to).length < _STEADY_HAND:
            self._play_slide(self._slide)
        else:
            self._slide = None
            self._hop(context, event)

    def _hop(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        targets, ray = snap_targets(context, event), self.pointer.ray()
        align, spin = self.settings.align, self.spin
        step = self.settings.snap_offset if targets & {"GRID", "STEP"} else 0

        def seat(drag: jostle.Drag) -> jostle.DragResult:
            result = drag.place(*ray, align, spin)
            if result.status != "unfinished" and result.touched and (hit := self.gesture.cast(*ray)):
                self._normal, self.is_seated = hit.normal, True
            return result

        self.gesture.play(seat, step, "VERTEX" in targets)
        self.goal, self._turn, self._spin_shown, self._slid_to = None, None, spin, self.pointer.mouse

    def _start_slide(self, context: bpy.types.Context) -> _Slide:
        """It slides along the wall or the ground that it is on, and across the view if it is in the air."""
        start = self.gesture.results[0].offset if self.gesture.results else np.zeros(3)
        # The point that is under the mouse stays under it.
        hit = self.gesture.selection.scene.cast(*ray_at(context, *self._slid_to))
        held = hit.point if hit and hit.id in self.gesture.selection.ids else self.gesture.pivot + start
        pointer = Pointer(context, held, self._slid_to)
        least = _LEAST_FALL * context.region_data.view_distance
        if abs(self._normal @ UP) < _WALL:
            across = Vector(self._normal).cross(UP).normalized()
            return _Slide(pointer, start, [np.array(across), np.cross(across, self._normal)], False, least)
        is_resting = self._plumb_line() is None
        return _Slide(pointer, start, list(np.eye(3)[:2]) if is_resting else [], is_resting, least)

    def _slide_on(self, context: bpy.types.Context, event: bpy.types.Event, slide: _Slide) -> None:
        slide.pointer.follow(event)
        offset, targets = slide.pointer.offset(slide.axes), snap_targets(context, event)
        if targets & {"GRID", "STEP"}:
            offset = on_grid(offset, slide.axes, self.settings.snap_offset, self.gesture.pivot + slide.start)
        slide.offset = offset
        self._play_slide(slide)

    def _play_slide(self, slide: _Slide) -> None:
        """The wheel also spins a prop that is sliding, on top of the turn that it already has."""
        if self.spin != self._spin_shown:
            more = Quaternion(self._normal if self.settings.align else UP, self.spin - self._spin_shown)
            shown = Matrix(self.gesture.selection.step).to_quaternion()
            turn = more @ (Quaternion(self._turn.axis, self._turn.angle) if self._turn else shown)
            turn.make_compatible(Quaternion())
            self._turn, self._spin_shown = TurnBy(np.array(turn.axis), turn.angle), self.spin
        self.gesture.play_in_turn(self._steps_of(slide))

    def _steps_of(self, slide: _Slide) -> Iterator[Event]:
        """It comes down until it is held. A ring's line to the ground ends on its peg, so it tries on."""
        if self._turn:
            yield self._turn
            self._turn = None
        yield self._move(slide, fall := slide.fall)
        if not (slide.follows_ground and self._plumb_line()):
            return
        while line := self._plumb_line():
            fall += max(float(np.linalg.norm(line.top - line.foot)), slide.least_fall)
            yield self._move(slide, fall)
            slide.fall = float((slide.start - self.gesture.results[0].offset) @ UP)
            if slide.fall < fall - slide.least_fall / 2:
                break
        yield self._move(slide, slide.fall)

    def _plumb_line(self) -> jostle.PlumbLine | None:
        return self.gesture.selection.scene.plumb_line(self.gesture.selection.ids)

    def _move(self, slide: _Slide, fall: float) -> MoveBy:
        self.goal = MoveBy(slide.start + slide.offset - np.multiply(UP, fall), start=slide.start)
        return self.goal

    def heading(self, context: bpy.types.Context) -> str:
        align, spin = "on" if self.settings.align else "off", angle_unit(context).text(self.spin, 2)
        return f"{self.LABEL}{', sliding' * bool(self._slide)}    Spin {spin}    Align {align}"
