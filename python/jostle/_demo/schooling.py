"""A school that follows a locator round a rock."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .. import FishBody, Mesh, Scene, School, preview
from .._arguments import Floats, Vector
from . import shapes
from .shapes import scaling, translation

FISH, FOAM, ROCK, SEA = (0.98, 0.72, 0.42), (1.0, 1.0, 1.0), (0.5, 0.49, 0.47), (0.05, 0.36, 0.5)


def placed(positions: Floats, sizes: Floats) -> Floats:
    """Matrices that scale by (n, 1) or (n, 3) sizes, and translate."""
    matrices = np.tile(np.eye(4), (len(positions), 1, 1))
    matrices[:, range(3), range(3)] = sizes
    matrices[:, :3, 3] = positions
    return matrices


class Shot:
    START = 1.5

    def __init__(self) -> None:
        self.rock = Mesh(*shapes.rock(2.1, 28, seed=5).under(translation(0, -1.5, 0) @ scaling(1, 1.8, 1)))
        obstacles = Scene()
        obstacles.add(self.rock)
        self.school = School(
            130,
            start=(-22, -2, 3),
            depth=1.5,
            leap_rate=0.25,
            swell_height=0.1,
            swell_length=7,
            scene=obstacles,
        )
        self.school.set_target([0, 4.5, 7], [(-8, -1, 0), (10, -1, 0), (0, -1, 0)])
        body = FishBody()
        self._poses = [Mesh(points, body.mesh.triangles) for points in body.poses()]
        self._drop = Mesh(*shapes.ball(1, 6))
        # A ring fades by thinning.
        self._rings = [
            Mesh(*shapes.lathe([(1, 0.03), (1 - width, 0.03)], 24))
            for width in 0.12 * np.linspace(0.1, 1, 12) ** 2
        ]
        sea = shapes.sheet(2, 130)
        self._sea = shapes.Shape(12 * sea.points + 70 * sea.points**5, sea.triangles)  # finest in the middle

    def picture(
        self, time: float, eye: Vector, target: Vector, width: int, samples: int
    ) -> NDArray[np.uint8]:
        scene, frame, spray = Scene(), self.school.at(time), self.school.spray(time)
        water = scene.add(Mesh(self.school.surface(self._sea.points, time), self._sea.triangles))
        colours: dict[int, Vector] = {water: SEA, scene.add(self.rock): ROCK}
        for pose, matrix in zip(frame.poses, frame.matrices(), strict=True):
            colours[scene.add(self._poses[pose], matrix)] = FISH
        drops, rings = spray.droplets, spray.rings
        colours |= dict.fromkeys(
            scene.add_many(self._drop, placed(drops.positions, drops.radii[:, None])), FOAM
        )
        for strength, matrix in zip(
            rings.strengths, placed(rings.positions, rings.radii[:, None]), strict=True
        ):
            colours[scene.add(self._rings[int(strength * (len(self._rings) - 1))], matrix)] = FOAM
        return preview(
            scene,
            eye,
            target,
            colours=colours,
            width=width,
            height=width * 9 // 16,
            samples=samples,
            water=water,
            clarity=2.2,
        )

    def film(self, seconds: float, rate: float) -> Iterator[NDArray[np.uint8]]:
        for time in self.START + np.arange(seconds * rate) / rate:
            pan = float(np.clip(self.school.at(time).positions[:, 0].mean(), -12, 12)) * 0.55
            yield self.picture(time, (pan - 1, 6.5, 15.5), (pan, -0.4, 0.5), width=560, samples=2)
