"""How a scene changes with time. Times are the file's own time codes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .layout import Floats, Geometry, Integers, Layout
from .matrices import transformed


class Placed(NamedTuple):
    """One row of a layout."""

    name: str
    geometry: Geometry
    matrix: Floats


def placed(layout: Layout, row: int) -> Placed:
    return Placed(layout.names[row], layout.meshes[layout.mesh_indices[row]], layout.matrices[row])


class Animation:
    """This class is a scene in which nothing moves. A format that has animation derives from it.

    Attributes:
        rate: Time codes a second.
        moving: Every shape that moves is at or beneath one of these names.
        left_out: For a name, what is not followed of the way that its shapes change.
        unfilled: Those of these names that have no shapes in the layout, but may gain some.
        schools: The names of baked schools.
    """

    #: Whether transforms and points are followed through time.
    is_played = False

    def __init__(self) -> None:
        self.rate = 24.0
        self.moving: list[str] = []
        self.left_out: dict[str, str] = {}
        self.unfilled: list[str] = []
        self.schools: list[str] = []

    def latecomers(self) -> Layout | None:
        """Returns the shapes that are hidden when the layout is read, but are shown at some other time."""
        return None

    def locator(self, pattern: str) -> str:
        """Returns the full name of the one thing that a pattern means, whether or not it is drawn."""
        raise ValueError(f"the locator {pattern} needs a glTF or USD --scene, or an FBX one")

    def origins(self, name: str, times: Floats) -> Floats | None:
        """Returns where a full name is at each time, or None if the format gives it no place of its own."""
        return None

    def key_times(self, name: str) -> Floats:
        """Returns times that are close enough to follow a name's whole motion in straight lines."""
        return np.zeros(0)

    def moves(self, name: str) -> bool:
        return False

    def matrices(self, shape: Placed, times: Floats) -> Floats:
        """Returns a shape's (times, 4, 4) matrices."""
        return np.tile(shape.matrix, (len(times), 1, 1))

    def point_times(self, shape: Placed) -> Floats:
        """Returns the times at which a shape's points are keyed."""
        return np.zeros(0)

    def points(self, shape: Placed, time: float) -> Floats:
        """Returns a shape's points in its own space. It is refused if its faces are not the layout's."""
        return shape.geometry.points

    def world_mesh(
        self, shapes: Sequence[Placed], check_size: Callable[[int, int], None]
    ) -> tuple[Floats, Floats, Integers]:
        """Returns some shapes as one mesh in the world: times, (times, n, 3) points, and triangles.

        `check_size` is given the numbers of times and of points before any are read.
        """
        keyed = [self.point_times(shape) for shape in shapes]
        keyed += [self.key_times(shape.name) for shape in shapes if self.moves(shape.name)]
        times = np.unique(np.concatenate(keyed)) if any(map(len, keyed)) else np.zeros(1)
        ends = np.cumsum([0, *(len(shape.geometry.points) for shape in shapes)])
        check_size(len(times), int(ends[-1]))
        points = np.empty((len(times), ends[-1], 3))
        for shape, first, last in zip(shapes, ends, ends[1:], strict=False):
            for k, matrix in enumerate(self.matrices(shape, times)):
                points[k, first:last] = transformed(self.points(shape, times[k]), matrix)
        triangles = [shape.geometry.triangles + first for shape, first in zip(shapes, ends, strict=False)]
        return times, points, np.concatenate(triangles)


def only(names: Sequence[str], pattern: str) -> str:
    """Returns the name that a pattern matched, where a glob must match just one."""
    if len(names) > 1:
        raise ValueError(f"{pattern} matches {len(names)} things, such as {names[0]}, but must mean just one")
    return names[0]
