"""Vegetables poured into a slatted crate."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .. import Mesh, Scene, preview
from .. import _shapes as shapes
from .._arguments import Floats, Progress, Vector
from .._shapes import Shape, box, rotation, scaling, translation
from .rounding import rounded_shape

WOOD, GROUND, LEAF = (0.8, 0.63, 0.42), (0.86, 0.85, 0.83), (0.33, 0.55, 0.2)


def crate() -> Shape:
    """2.4 by 1.7 and 0.8 high, standing on y = 0."""
    parts = [box(2.3, 0.05, 0.29).under(translation(0, 0.025, z)) for z in np.linspace(-0.65, 0.65, 5)]
    for side in (-1, 1):
        parts += [box(0.1, 0.8, 0.1).under(translation(1.1 * side, 0.4, z)) for z in (-0.75, 0.75)]
        for y in (0.11, 0.39, 0.67):
            parts.append(box(2.4, 0.19, 0.05).under(translation(0, y, 0.825 * side)))
            parts.append(box(0.05, 0.19, 1.6).under(translation(1.175 * side, y, 0)))
    return shapes.join(*parts)


def _spun(
    radii: list[float], heights: list[float], sides: int = 24, lobes: int = 0, depth: float = 0
) -> Shape:
    """A lathe whose profile is rounded by cutting its corners, with `lobes` ribs."""
    profile = np.stack([radii, heights], axis=1).astype(float)
    for _ in range(2):
        cuts = np.stack([3 * profile[:-1] + profile[1:], profile[:-1] + 3 * profile[1:]], axis=1) / 4
        profile = np.vstack([profile[:1], cuts.reshape(-1, 2)[1:-1], profile[-1:]])
    points, triangles = shapes.lathe(profile, sides)
    points[:, ::2] *= 1 + depth * np.cos(lobes * np.arctan2(points[:, 2:], points[:, :1]))
    return Shape(points, triangles)


def _bent(shape: Shape, curve: float) -> Shape:
    return Shape(shape.points + curve * shape.points[:, 1:2] ** 2 * (1, 0, 0), shape.triangles)


def _stalk(radius: float, length: float, at: float, leans: list[float]) -> Shape:
    stem = shapes.post(radius, length, 6)
    turns = (rotation((0, 1, 0), 137 * k) @ rotation((0, 0, 1), lean) for k, lean in enumerate(leans))
    return shapes.join(*(stem.under(translation(0, at, 0) @ turn) for turn in turns))


def vegetables() -> list[tuple[str, Shape, Vector, Shape | None]]:
    """Each one's name, body, colour and greenery."""
    tomato = _spun([0, 0.13, 0.2, 0.18, 0.07, 0], [-0.14, -0.14, 0, 0.14, 0.15, 0.11], 30, 5, 0.025)
    pepper = _spun([0, 0.1, 0.14, 0.19, 0.07, 0], [-0.18, -0.25, -0.05, 0.19, 0.22, 0.14], 32, 4, 0.1)
    carrot = _spun([0, 0.025, 0.07, 0.1, 0], [-0.42, -0.41, -0.1, 0.3, 0.3], 18)
    onion = _spun([0, 0.1, 0.19, 0.15, 0.025, 0.02, 0], [-0.15, -0.15, -0.02, 0.11, 0.17, 0.25, 0.25], 28)
    aubergine = _spun([0, 0.15, 0.16, 0.09, 0.08, 0], [-0.33, -0.33, -0.08, 0.14, 0.31, 0.32])
    potato = shapes.rock(0.15, 28, seed=3).under(scaling(1, 1.4, 0.9))
    smooth = shapes.ball(0.15, 28).under(scaling(1, 1.4, 0.9))
    cap = shapes.join(
        _spun([0.083, 0.08, 0.02, 0], [0.23, 0.32, 0.33, 0.33], 12), _stalk(0.02, 0.09, 0.31, [0])
    )
    return [
        ("tomato", tomato, (0.88, 0.17, 0.12), _stalk(0.012, 0.085, 0.125, [75, 75, 75, 75, 75, 10])),
        ("pepper", pepper, (0.98, 0.78, 0.12), _stalk(0.022, 0.14, 0.14, [12])),
        ("carrot", _bent(carrot, 0.12), (0.97, 0.5, 0.1), _stalk(0.014, 0.16, 0.28, [14] * 4)),
        ("onion", onion, (0.93, 0.85, 0.68), None),
        ("aubergine", _bent(aubergine, 0.5), (0.36, 0.17, 0.42), _bent(cap, 0.5)),
        ("potato", Shape((potato.points + smooth.points) / 2, potato.triangles), (0.72, 0.55, 0.35), None),
    ]


class Stall:
    def __init__(self, progress: Progress | None = None, threads: int = 0) -> None:
        self._threads = threads
        self.fixed = [("ground", shapes.sheet(200), GROUND), ("crate", crate(), WOOD)]
        self._vegetables = vegetables()
        self.props = [
            (name, rounded_shape(body if green is None else shapes.join(body, green)), colour)
            for name, body, colour, green in self._vegetables
        ]
        self.scene = Scene(threads=threads)
        for _, shape, _ in self.fixed:
            self.scene.add(Mesh(*shape))
        meshes = [Mesh(*shape) for _, shape, _ in self.props]
        self._ids: list[int] = []
        for seed, x in enumerate((-0.5, 0.5, 0)):
            self._ids += self.scene.scatter(
                meshes, 27, (x, 1.2, 0), 0.5, seed, size_variation=0.12, progress=progress
            )
        #: Which of `props` each poured one is.
        self.kinds = [meshes.index(self.scene.mesh(id)) for id in self._ids]

    def matrices(self) -> Floats:
        return np.array([self.scene.matrix(id) for id in self._ids])

    def picture(self) -> NDArray[np.uint8]:
        scene = Scene(threads=self._threads)
        colours = {scene.add(Mesh(*shape)): colour for _, shape, colour in self.fixed}
        for kind, (_, body, colour, green) in enumerate(self._vegetables):
            matrices = self.matrices()[np.equal(self.kinds, kind)]
            for shape, paint in ((body, colour), (green, LEAF)):
                if shape is not None:
                    colours |= dict.fromkeys(scene.add_many(Mesh(*shape), matrices).tolist(), paint)
        return preview(
            scene, (2.7, 3.4, 4.1), (0, 0.42, 0), colours=colours, width=840, height=600, samples=16
        )
