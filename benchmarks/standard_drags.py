"""The six drags that speed is measured on."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

import jostle
from jostle import _shapes as shapes
from jostle._arguments import Floats
from jostle._shapes import Shape, rotation, translation

from .measure import resident_megabytes
from .models import Models, refined, standing

#: What the hosts allow one call, in seconds.
BUDGET = 0.008
#: Under the cursor, the eye looks down at about 40 degrees, from this many of the mover's sizes away.
EYE = np.array([2.0, 9.0, 11.0])

Event = Callable[[], jostle.DragResult]


def play(events: Iterable[Event], look: Callable[[], Floats] | None = None) -> tuple[Floats, list[Floats]]:
    """Returns the seconds of every call, and what `look` returns after each event.

    An event that runs out of its budget is repeated until it ends, as a host does while the mouse rests.
    """
    calls, seen = [], []
    for event in events:
        status = "unfinished"
        while status == "unfinished":
            began = time.perf_counter()
            status = event().status
            calls.append(time.perf_counter() - began)
        if look:
            seen.append(look())
    return np.array(calls), seen


@dataclass
class Played:
    first: float  # seconds from plain arrays to the end of the first call
    calls: Floats  # the seconds of each
    poses: Floats  # the mover's matrix after each event
    megabytes: float  # what the scene and the drag add

    @property
    def positions(self) -> Floats:
        return self.poses[:, :3, 3]


@dataclass
class StandardDrag:
    shapes: list[Shape]  # the mover's is first
    obstacles: list[tuple[int, Floats]]  # an index into `shapes`, and a matrix
    start: Floats
    targets: Floats  # the position wanted at each mouse event
    #: Columns: sideways, away from the surface that the mover is pressed on, and the other way sideways.
    axes: Floats = field(default_factory=lambda: np.eye(3))

    @property
    def start_matrix(self) -> Floats:
        return translation(*self.start)

    @property
    def size(self) -> float:
        return float(np.linalg.norm(np.ptp(self.shapes[0].points, axis=0)))

    def staged(self) -> tuple[jostle.Scene, int]:
        """The scene, and the mover in it."""
        scene, meshes = jostle.Scene(), [jostle.Mesh(*shape) for shape in self.shapes]
        for index, matrix in self.obstacles:
            scene.add(meshes[index], matrix)
        return scene, scene.add(meshes[0], self.start_matrix)

    def moves(self, handle: jostle.Drag) -> list[Event]:
        return [partial(handle.move, offset) for offset in self.targets - self.start]

    def placings(self, handle: jostle.Drag) -> list[Event]:
        """The cursor follows the same path."""
        eye = EYE * self.size
        return [partial(handle.place, eye, direction) for direction in self.targets - eye]

    def played(
        self,
        events_of: Callable[[StandardDrag, jostle.Drag], Iterable[Event]] = moves,
        *,
        tilt: bool = False,
        time_budget: float | None = None,
    ) -> Played:
        memory, began = resident_megabytes(), time.perf_counter()
        scene, mover = self.staged()
        with scene.grab([mover], tilt=tilt, time_budget=time_budget) as handle:
            setup = time.perf_counter() - began
            calls, poses = play(events_of(self, handle), lambda: scene.matrix(mover))
            return Played(setup + calls[0], calls, np.array(poses), resident_megabytes() - memory)


def _on(mover: Shape, obstacle: Shape, start: Floats, targets: Floats) -> StandardDrag:
    return StandardDrag([mover, obstacle], [(1, np.eye(4))], start, targets)


def kitchen(models: Models) -> StandardDrag:
    """A chair among 120 props and 64 floor tiles."""
    obstacles = []
    for k in range(120):
        row, column = divmod(k, 12)
        matrix = translation(3 * column - 16, 0, 3 * row - 14) @ rotation((0, 1, 0), 40 * k)
        obstacles.append((2 + 7 * k % len(models.props), matrix))
    obstacles += [(1, translation(x, -0.5, z)) for z in range(-14, 15, 4) for x in range(-14, 15, 4)]
    t = np.arange(3000) / 1000
    height = 0.5 + 0.9 * np.cos(17 * t) + 6 * np.exp(-30 * t)
    targets = np.column_stack([11 * np.sin(3 * t), height, 10 * np.sin(4.3 * t)])
    return StandardDrag([models.chair, models.tile, *models.props], obstacles, np.array([0.0, 7, 0]), targets)


def scan(models: Models, refinement: int = 0) -> StandardDrag:
    """A boot pressed along a mountain."""
    mountain = standing(models.mountain, 50)
    angle = 0.0105 * np.arange(600)
    targets = np.column_stack([9 * np.cos(angle), 0 * angle, 7 * np.sin(2 * angle)])
    for target in targets:
        target[1] = mountain.points[((mountain.points - target)[:, ::2] ** 2).sum(axis=1).argmin(), 1] - 0.3
    boot = refined(standing(models.boot, 5), refinement)
    return _on(boot, refined(mountain, refinement), targets[0] + (0, 8, 0), targets)


def dense_scan(models: Models) -> StandardDrag:
    """The same with sixteen times the triangles."""
    return scan(models, 2)


def flat(_: Models) -> StandardDrag:
    """One finely divided face rubbed on another, tilted so that no axis lines up."""
    tilt, t = rotation((1, 0.3, 0.7), 35), np.arange(300)
    targets = np.column_stack([0.1 * np.sin(0.2 * t), np.full(300, 0.45), 0.1 * np.sin(0.13 * t)])
    cube, floor = shapes.box(cells=128).under(tilt), shapes.sheet(1.3, 100).under(tilt)
    return replace(_on(cube, floor, 0.52 * tilt[:3, 1], targets @ tilt[:3, :3].T), axes=tilt[:3, :3])


def _stirred(dish: Shape, height: Floats) -> StandardDrag:
    t = np.arange(len(height))
    round_about = 0.15 * np.sin(0.1 * t) * np.exp(0.03j * t)
    return _on(
        dish, dish, np.array([0, 0.4, 0]), np.column_stack([round_about.real, height, round_about.imag])
    )


def bowls(models: Models) -> StandardDrag:
    """A bowl stirred inside its twin."""
    return _stirred(refined(models.bowl, 3), 0.2 + 0.05 * np.sin(0.23 * np.arange(300)))


def shells(_: Models) -> StandardDrag:
    """A dish of no thickness inside its twin: they touch everywhere at once."""
    points, triangles = shapes.sheet(1, 100)
    points[:, 1] = 0.8 * (points**2).sum(axis=1)
    return _stirred(Shape(points, triangles), np.full(300, -0.05))


DRAGS: dict[str, Callable[[Models], StandardDrag]] = {
    "kitchen": kitchen,
    "scan": scan,
    "dense_scan": dense_scan,
    "flat": flat,
    "bowls": bowls,
    "shells": shells,
}
