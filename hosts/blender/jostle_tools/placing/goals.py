"""What one event asks of a drag, and the words for how far it got."""

from dataclasses import dataclass

import bpy
import numpy as np

from ..common import Floats, jostle
from .units import Unit, angle_unit, length_unit


@dataclass
class MoveBy:
    offset: Floats
    through: bool = False
    start: Floats | float = 0.0  # the offset from which its progress is counted

    def __call__(self, drag: jostle.Drag) -> jostle.DragResult:
        return drag.move(self.offset, self.through)

    def progress(self, context: bpy.types.Context, result: jostle.DragResult) -> str:
        reached, wanted = (float(np.linalg.norm(end - self.start)) for end in (result.offset, self.offset))
        return _part_of("Moved", reached, wanted, length_unit(context))


@dataclass
class TurnBy:
    axis: Floats
    angle: float
    through: bool = False

    def __call__(self, drag: jostle.Drag) -> jostle.DragResult:
        return drag.rotate(self.axis, self.angle, self.through)

    def progress(self, context: bpy.types.Context, result: jostle.DragResult) -> str:
        return _part_of("Turned", abs(result.angle), abs(self.angle), angle_unit(context))


@dataclass
class ScaleBy:
    factors: Floats
    through: bool = False

    def __call__(self, drag: jostle.Drag) -> jostle.DragResult:
        return drag.scale(self.factors, self.through)

    def progress(self, _context: bpy.types.Context, result: jostle.DragResult) -> str:
        furthest = np.abs(self.factors - 1).argmax()
        return _part_of("Scaled to", result.factors[furthest], self.factors[furthest], Unit())


Goal = MoveBy | TurnBy | ScaleBy


def _part_of(verb: str, reached: float, wanted: float, unit: Unit) -> str:
    # One figure fewer hides the hair's breadth that is left at a contact.
    return f"{verb} {unit.number(reached, 10 * wanted)} of {unit.text(wanted, 10 * wanted)}"
