"""Meshes and matrices made in code, for pictures, the demo, the tests and the benchmarks. Y is up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Floats, Integers


class Shape(NamedTuple):
    points: Floats
    triangles: Integers

    def under(self, matrix: Floats) -> Shape:
        return Shape(self.points @ matrix[:3, :3].T + matrix[:3, 3], self.triangles)


def translation(*offset: float) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def scaling(*factors: float) -> Floats:
    return np.diag([*np.broadcast_to(factors, 3), 1.0])


def rotation(axis: ArrayLike, degrees: float) -> Floats:
    unit = np.asarray(axis, float) / np.linalg.norm(np.asarray(axis, float))
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.eye(4)
    matrix[:3, :3] = (
        cosine * np.eye(3) + sine * np.cross(np.eye(3), unit) + (1 - cosine) * np.outer(unit, unit)
    )
    return matrix


def join(*shapes: Shape) -> Shape:
    starts = np.cumsum([0] + [len(shape.points) for shape in shapes[:-1]])
    return Shape(
        np.concatenate([shape.points for shape in shapes]),
        np.concatenate([shape.triangles + start for shape, start in zip(shapes, starts, strict=True)]),
    )


def grid(points: Floats) -> Shape:
    """The surface through a (rows, columns, 3) array of points."""
    index = np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1).reshape(-1, 4)
    return Shape(points.reshape(-1, 3), quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def sheet(size: float, cells: int = 1) -> Shape:
    """A level square that faces up."""
    x, z = np.meshgrid(*[np.linspace(-size / 2, size / 2, cells + 1)] * 2, indexing="ij")
    return grid(np.stack([x, np.zeros_like(x), z], axis=-1))


def box(x: float = 1, y: float = 1, z: float = 1, cells: int = 1) -> Shape:
    top = sheet(1, cells).under(translation(0, 0.5, 0))
    turns = [rotation((1, 0, 0), 90 * k) for k in range(4)] + [rotation((0, 0, 1), k) for k in (90, -90)]
    faces = join(*(top.under(np.round(turn)) for turn in turns))
    points, welded = np.unique(faces.points.round(12) + 0.0, axis=0, return_inverse=True)
    return Shape(points * (x, y, z), welded.reshape(-1)[faces.triangles])


def lathe(profile: Sequence[tuple[float, float]] | Floats, sides: int = 48) -> Shape:
    """Spins (radius, height) points about Y. A profile that climbs faces outward."""
    radius, height = np.asarray(profile, float).T[..., None]
    angle = np.linspace(0, -2 * np.pi, sides + 1) % (2 * np.pi)
    return grid(
        np.stack(np.broadcast_arrays(radius * np.cos(angle), height, radius * np.sin(angle)), axis=-1)
    )


def arc(radius: float, start: float, end: float, steps: int, centre: tuple[float, float] = (0, 0)) -> Floats:
    """Points of a profile, between two angles in degrees."""
    angle = np.radians(np.linspace(start, end, steps + 1))
    return np.stack([centre[0] + radius * np.cos(angle), centre[1] + radius * np.sin(angle)], axis=-1)


def ball(radius: float, sides: int = 32) -> Shape:
    return lathe(arc(radius, -90, 90, sides // 2), sides)


def ring(radius: float, tube: float, sides: int = 64) -> Shape:
    return lathe(arc(tube, 0, 360, sides // 2, (radius, 0)), sides)


def post(radius: float, height: float, sides: int = 24) -> Shape:
    return lathe([(0, 0), (radius, 0), (radius, height), (0, height)], sides)


def bowl(sides: int = 72) -> Shape:
    """About 1 across and 0.3 high, standing on y = 0."""
    outside = arc(0.55, -70, -25, sides // 6, (0, 0.55 * np.sin(np.radians(70))))
    inside = outside[::-1] + np.array([-0.022, 0.018])
    return lathe(np.vstack([(0, 0), outside, inside, (0, inside[-1, 1])]), sides)


def chair(sides: int = 24) -> Shape:
    """Stands on y = 0 and faces +Z."""
    legs = [
        post(0.045, 1.75 if z < 0 else 0.82, sides).under(translation(x, 0, z))
        for x in (-0.35, 0.35)
        for z in (-0.35, 0.35)
    ]
    rails = [box(0.7, 0.16, 0.04).under(translation(0, y, -0.35)) for y in (1.3, 1.6)]
    return join(box(0.86, 0.07, 0.86).under(translation(0, 0.85, 0)), *legs, *rails)


def table(sides: int = 24) -> Shape:
    legs = [post(0.07, 1.35, sides).under(translation(x, 0, z)) for x in (-1.45, 1.45) for z in (-0.75, 0.75)]
    return join(box(3.3, 0.1, 1.9).under(translation(0, 1.4, 0)), *legs)


def bumps(points: Floats, wavelength: float, octaves: int, seed: int) -> Floats:
    """A smooth random height of about -1 to 1 at each point; each octave adds finer detail."""
    random = np.random.default_rng(seed)
    height = np.zeros(len(points))
    for octave in range(octaves):
        for _ in range(5):
            wave = random.normal(size=3) * 2**octave * 3.6 / wavelength
            height += np.sin(points @ wave + random.uniform(0, 2 * np.pi)) * 0.25 * 0.5**octave
    return height


def rock(radius: float, sides: int = 48, seed: int = 0) -> Shape:
    points, triangles = ball(radius, sides)
    return Shape(points * (1 + 0.2 * bumps(points, 2.5 * radius, 4, seed))[:, None], triangles)
