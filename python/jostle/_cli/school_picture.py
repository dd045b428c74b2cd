"""Draws a school, its spray and the sea."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _shapes as shapes
from .._arguments import Floats, Vector
from .._fish_body import FishBody
from .._layout.layout import grouped
from .._mesh import Mesh
from .._preview import preview
from .._scene import Scene
from .._school import School
from ..usd._baking import ring_meshes, ring_steps

FISH, FOAM, SEA = (0.98, 0.72, 0.42), (1.0, 1.0, 1.0), (0.05, 0.36, 0.5)


def _placed(positions: Floats, sizes: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (len(positions), 1, 1))
    matrices[:, range(3), range(3)] = sizes[:, None]
    matrices[:, :3, 3] = positions
    return matrices


class SchoolPicture:
    """`scene` holds what else there is to see. The sea is finest within `reach` of a picture's target."""

    def __init__(self, school: School, body: FishBody, scene: Scene, reach: float) -> None:
        self._school, self._scene = school, scene
        self._poses = [Mesh(points, body.mesh.triangles) for points in body.poses()]
        self._drop = Mesh(*shapes.ball(1, 6))
        self._rings = [Mesh(*ring) for ring in ring_meshes(scene.up)]
        points, triangles = shapes.sheet(2, 100)
        points = reach * (points + 6 * points**5)
        self._sea = shapes.Shape(points[:, [2, 0, 1]] if scene.up[2] else points, triangles)

    def sea(self, time: float, centre: ArrayLike) -> shapes.Shape:
        return shapes.Shape(
            self._school.surface(self._sea.points + np.asarray(centre), time), self._sea.triangles
        )

    def draw(
        self, time: float, eye: ArrayLike, target: ArrayLike, colours: Mapping[int, Vector], **size: int
    ) -> NDArray[np.uint8]:
        scene, frame, spray = self._scene, self._school.at(time), self._school.spray(time)
        water = scene.add(Mesh(*self.sea(time, target)))
        added: dict[int, Vector] = {water: SEA}
        drops, rings = spray.droplets, spray.rings
        for meshes, which, matrices, colour in (
            (self._poses, frame.poses.astype(np.int64), frame.matrices(), FISH),
            ([self._drop], np.zeros_like(drops.ids), _placed(drops.positions, drops.radii), FOAM),
            (self._rings, ring_steps(rings.strengths), _placed(rings.positions, rings.radii), FOAM),
        ):
            for index, rows in grouped(which).items():
                added |= dict.fromkeys(scene.add_many(meshes[index], matrices[rows]).tolist(), colour)
        clarity = 2.2 * float(np.median(frame.lengths)) if len(frame.ids) else 1
        picture = preview(
            scene, eye, target, colours={**colours, **added}, water=water, clarity=clarity, **size
        )
        for id in added:
            scene.remove(id)
        return picture
