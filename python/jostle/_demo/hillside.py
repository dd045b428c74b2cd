"""Firs, boulders and stones strewn over a hillside, with a path pushed clear."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .. import Mesh, Scene, preview
from .. import _shapes as shapes
from .._arguments import Floats, Progress
from .._shapes import Shape, scaling
from .rounding import rounded, rounded_shape

GRASS, FIR, BOULDER, STONE = (0.56, 0.66, 0.36), (0.17, 0.4, 0.25), (0.6, 0.58, 0.56), (0.78, 0.73, 0.65)
#: How deep the boulders lie, as a share of their size.
DEEPEST_BED = 0.15


def terrain() -> Shape:
    """60 across, rising away from +Z."""
    points, triangles = shapes.sheet(60, 96)
    x, _, z = points.T
    points[:, 1] = 13 * np.exp(-((x + 6) ** 2) / 420 - (z + 15) ** 2 / 260) + 1.3 * shapes.bumps(
        points, 26, 4, 5
    )
    return Shape(points, triangles)


def fir() -> Shape:
    tiers = [(1.05, 0.9), (0.45, 1.9), (0.8, 1.85), (0.28, 2.8), (0.52, 2.75), (0, 4)]
    return shapes.lathe([(0, 0), (0.14, 0), (0.12, 1), *tiers], 9)


class Hillside:
    def __init__(self, progress: Progress | None = None, threads: int = 0) -> None:
        self.ground = rounded_shape(terrain())
        stones = (shapes.rock(0.24, 8, seed).under(scaling(1.3, 0.7, 1)) for seed in (1, 2))
        props = [
            ("fir", fir(), FIR),
            ("boulder", shapes.rock(0.85, 10, 4).under(scaling(1.25, 0.8, 1)), BOULDER),
            *zip(("stone", "pebble"), stones, (BOULDER, STONE), strict=True),
        ]
        self.props = [(name, rounded_shape(shape), colour) for name, shape, colour in props]
        self.scene = scene = Scene(threads=threads)
        on = scene.add(Mesh(*self.ground))
        meshes = [Mesh(*shape) for _, shape, _ in self.props]
        # The trees keep to gentle ground and to the woods that the mask paints.
        woods = rounded(np.clip(4 * shapes.bumps(self.ground.points, 30, 1, 3), 0, 1))
        self._ids = scene.strew(
            meshes[0], on, 170, size_variation=0.35, bed=0.03, align=0, max_slope=0.55, masks={on: woods}
        )
        self._ids += scene.strew(meshes[1], on, 90, size_variation=0.6, bed=DEEPEST_BED, spacing=3)
        self._ids += scene.strew(meshes[2:], on, 3000, size_variation=0.6, bed=0.1, progress=progress)
        route = np.array([(4 + z * (z - 8) * (z - 22) / 400, 50, z) for z in range(29, -12, -1)])
        for above, heading in zip(route[1:], np.diff(route, axis=0), strict=True):
            if hit := scene.cast(above, (0, -1, 0), ignore=self._ids):
                scene.push_aside(hit.point, 2.2, heading=heading, own=lambda id: None if id == on else id)
        #: Which of `props` each strewn one is.
        self.kinds = [meshes.index(scene.mesh(id)) for id in self._ids]

    def matrices(self) -> Floats:
        return np.array([self.scene.matrix(id) for id in self._ids])

    def picture(self) -> NDArray[np.uint8]:
        colours = {id: self.props[kind][2] for id, kind in zip(self._ids, self.kinds, strict=True)}
        return preview(
            self.scene,
            (9, 17, 41),
            (0, 4.5, 0),
            colours={0: GRASS} | colours,
            width=960,
            height=540,
            samples=4,
        )
