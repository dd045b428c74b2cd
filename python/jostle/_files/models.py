"""Reads a file as a model for a scene, which may have other units and another up axis."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .._arguments import Floats
from .._layout.layout import MAX_TRIANGLES, check_limit
from .._layout.model import Cycle, Model
from ..report import unit_name
from .document import Document, Up

_Y_TO_Z = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]], np.float64)


class Space(NamedTuple):
    """A scene's up axis, and the metres in its unit. With None for those, no model is resized.

    With a `scale`, a model's numbers are multiplied by that, whatever the units are.
    """

    up: Up = (0, 1, 0)
    metres_per_unit: float | None = 1.0
    scale: float | None = None

    @classmethod
    def of(cls, scene: Document) -> Space:
        """A format that has no units is in metres here, as it is for an audit and for a school's gravity.

        USD calls a stage that states no unit centimetres, but such stages are as often made in metres.
        """
        is_unsure = scene.HAS_UNITS and not scene.states_unit
        return cls(scene.layout.up, None if is_unsure else scene.layout.metres_per_unit)


class Fitted(NamedTuple):
    model: Model
    #: From the file's space to the scene's.
    matrix: Floats
    #: A sentence that says what was converted, or "".
    conversion: str


def _axis(up: Up) -> str:
    return "Z" if up[2] else "Y"


def read_model(file: Document, space: Space, cycle: Cycle | None = None, up: Up | None = None) -> Fitted:
    """Returns all that a file draws, at its true size and standing upright in a scene.

    A file that states no unit is taken to be in the scene's. `up` is the axis of a file that states none.
    """
    own = file.layout
    try:
        check_limit(own.triangle_count, MAX_TRIANGLES, "triangles in one model")
        model = file.model(cycle)
        if not any((part.counts > 2).any() for part in model.parts):
            raise ValueError("it has no triangles")
        matrix, changes = np.eye(4), []
        if space.scale is not None:
            matrix[:3, :3] *= space.scale
            changes.append(f"scaled by {space.scale:g}, in place of any change of units")
        elif file.states_unit and space.metres_per_unit is not None:
            units = f"from {unit_name(own.metres_per_unit)} to {unit_name(space.metres_per_unit)}"
            if not math.isclose(factor := own.metres_per_unit / space.metres_per_unit, 1, rel_tol=1e-6):
                matrix[:3, :3] *= factor
                changes.append(f"scaled by {factor:g}, {units}")
    except ValueError as error:
        raise ValueError(f"{file.path}: {error}") from error
    up = own.up if file.states_up else up or file.USUAL_UP or space.up
    if _axis(up) != _axis(space.up):
        matrix[:3, :3] = (_Y_TO_Z if space.up[2] else _Y_TO_Z.T) @ matrix[:3, :3]
        changes.append(f"turned from {_axis(up)} up to {_axis(space.up)} up")
    if file.states_unit and space.metres_per_unit is None and space.scale is None:
        changes.append("not resized, because the scene states no metersPerUnit")
    conversion = f"{file.path.name} was {', and '.join(changes)}." if changes else ""
    return Fitted(model.moved(matrix), matrix, conversion)
