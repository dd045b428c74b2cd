"""Draws a school, its spray and the sea."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .. import _shapes as shapes
from .._arguments import Floats, Vector
from .._direction import MovingObstacle
from .._fish_body import FishBody, PoseSet
from .._layout.layout import grouped
from .._mesh import Mesh
from .._preview import preview
from .._scene import Scene
from .._school import School
from .._spray import spray_shapes
from .pictures import MOVING, STILL, clearest, frame_points, save_gif
from .run import progress_bar
from .school_scene import Obstacles

FISH, FOAM, SEA = (0.98, 0.72, 0.42), (1.0, 1.0, 1.0), (0.05, 0.36, 0.5)
#: The schools that the first yields to take these in turn.
OTHER_FISH = ((0.45, 0.65, 0.95), (0.55, 0.85, 0.5), (0.85, 0.5, 0.8))
MOVING_OBSTACLE = (0.36, 0.38, 0.42)
#: A longer GIF leaves frames out.
MAX_PICTURES = 120
#: How far one sees into the sea, in lengths of a fish.
_CLARITY = 2.2
#: A school whose middle is more lengths deep than this could not be seen through the sea, which is left out.
_DEEP = 5
#: A picture shows at least this many lengths round its target, if the school reaches so far.
_LEAST_REACH = 8
#: It shows no more than this many square lengths for each fish, or a thin school would be a line of specks.
_ROOM = 0.5
#: The busiest place in a school is looked for among about this many of its fish.
_SAMPLED_FISH = 500
#: The camera tries these angles round the school and above it, in degrees, until nothing is in its way.
_ANGLES = [(around, above) for above in (22, 50, 80) for around in (10, 190, 100, 280)]
#: It judges each by about this many fish, at each of a few times.
_SIGHTED_FISH = 20


class _Poses(dict[int, Mesh]):
    """A mesh for each pose of a fish, which is made when it is first drawn."""

    def __init__(self, body: FishBody) -> None:
        self._body, self._poses = body, PoseSet(body)
        self.nearest = self._poses.nearest

    def __missing__(self, index: int) -> Mesh:
        points = self._body.shape(self._poses.postures[index : index + 1])[0]
        return self.setdefault(index, Mesh(points, self._body.mesh.triangles))


class SchoolPicture:
    """`scene` holds what else there is to see. The sea is finest within `reach` of a picture's target."""

    def __init__(self, school: School, body: FishBody, scene: Scene, reach: float) -> None:
        self._school, self._scene = school, scene
        self._schools: list[tuple[School, _Poses, Vector]] = []
        self.add_school(school, body, FISH)
        self._spray = {
            name: [Mesh(part.points, part.corners[part.triangle_corners()]) for part in kind.parts]
            for name, kind in spray_shapes()._asdict().items()
        }
        points, triangles = shapes.sheet(2, 100)
        points = reach * (points + 6 * points**5)
        self._sea = shapes.Shape(points[:, [2, 0, 1]] if scene.up[2] else points, triangles)

    def add_school(self, school: School, body: FishBody, colour: Vector) -> None:
        self._schools.append((school, _Poses(body), colour))

    def sea(self, time: float, centre: ArrayLike) -> shapes.Shape:
        return shapes.Shape(
            self._school.surface(self._sea.points + np.asarray(centre), time), self._sea.triangles
        )

    def draw(
        self,
        time: float,
        eye: ArrayLike,
        target: ArrayLike,
        colours: Mapping[int, Vector],
        with_sea: bool = True,
        **size: int,
    ) -> NDArray[np.uint8]:
        scene = self._scene
        water = scene.add(Mesh(*self.sea(time, target))) if with_sea else None
        added: dict[int, Vector] = {} if water is None else {water: SEA}
        for school, poses, skin in self._schools:
            frame, spray = school.at(time), school.spray(time)
            which = poses.nearest(school.postures(time)[frame.visible])
            drawn: list[tuple[_Poses | list[Mesh], NDArray[np.int32], Floats, Vector]] = [
                (poses, which, frame.matrices()[frame.visible], skin)
            ]
            for name, of_kind in self._spray.items():
                drawn.append((of_kind, getattr(spray, name).shapes, getattr(spray, name).matrices(), FOAM))
            for meshes, which, matrices, colour in drawn:
                for index, rows in grouped(which.astype(np.int64)).items():
                    added |= dict.fromkeys(scene.add_many(meshes[index], matrices[rows]).tolist(), colour)
        lengths = self._school.at(time).lengths
        clarity = _CLARITY * float(np.median(lengths)) if len(lengths) else 1
        picture = preview(
            scene,
            eye,
            target,
            colours={**colours, **added},
            water=water,
            clarity=clarity,
            progress=None,
            **size,
        )
        for id in added:
            scene.remove(id)
        return picture


def _matrix_on(obstacle: MovingObstacle, frame: float) -> Floats:
    """Its keys are about a frame apart wherever it moves, so a plain blend is near enough for a picture."""
    frames, columns = np.asarray(obstacle.times), np.reshape(obstacle.matrices, (-1, 16)).T
    return np.array([np.interp(frame, frames, column) for column in columns]).reshape(4, 4)


def _nearness(positions: Floats, centres: Floats, reach: float) -> Floats:
    """Returns how much each fish counts toward a picture of each centre. It is never 0."""
    return np.asarray((1 + np.square((positions - centres[..., None, :]) / reach).sum(axis=-1)) ** -3)


def _middles(school: School, times: Floats, reach: float) -> Iterator[Floats]:
    """Follows the busiest part of a school by mean shift. The mean of a long, bent one may be empty sea."""
    positions = school.at(times[0]).positions
    some = positions[:: math.ceil(len(positions) / _SAMPLED_FISH)]
    weights = _nearness(positions, some[_nearness(some, some, reach).sum(axis=1).argmax()], reach)
    for time in times:
        positions = school.at(time).positions
        for _ in range(3):
            middle = np.average(positions, axis=0, weights=weights)
            weights = _nearness(positions, middle, reach)
        yield middle


def _in_sight(scene: Scene, eye: Floats, positions: Floats) -> int:
    """Counts how many of a sample of the fish are not behind anything."""
    rays = positions[:: math.ceil(len(positions) / _SIGHTED_FISH)] - eye
    return sum(not (hit := scene.cast(eye, ray)) or hit.distance**2 > ray @ ray for ray in rays)


def save_picture(
    path: Path,
    schools: Sequence[tuple[School, FishBody]],
    scene: Scene,
    obstacles: Obstacles,
    frames: Floats,
    fps: float,
    eye: Vector | None,
) -> None:
    """Saves the last frame, or a GIF of them all. The camera follows the first school. `scene` is empty."""
    (school, body), moving, up = schools[0], path.suffix == ".gif", scene.up
    frames = frames[:: math.ceil(len(frames) / MAX_PICTURES)] if moving else frames[-1:]
    times = frames / fps
    glimpses = {time: school.at(time) for time in times[:: max(1, len(times) // 8)]}
    if not len(lengths := glimpses[times[0]].lengths):
        raise ValueError("there are no fish to draw")
    middles = {time: one.positions.mean(axis=0) for time, one in glimpses.items()}
    offsets = np.vstack([one.positions - middles[time] for time, one in glimpses.items()])
    furthest = max(_LEAST_REACH, math.sqrt(_ROOM * len(lengths))) * np.median(lengths)
    reach = min(np.percentile(np.linalg.norm(offsets, axis=1), 90), furthest) + 2 * lengths.max()
    depths = [(school.surface([middle], time)[0] - middle) @ up for time, middle in middles.items()]
    is_deep = np.median(depths) > _DEEP * np.median(lengths)
    box = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    box, margin = (reach * box, 1.0) if is_deep else (reach * box * (1 - 0.7 * up), 0.8)

    def target_of(middle: Floats) -> Floats:
        return middle if is_deep else np.asarray(school.surface([middle], times[0])[0])

    for mesh, matrix in obstacles.fixed:
        scene.add(mesh, matrix)
    targets = map(target_of, _middles(school, np.array(list(glimpses)), reach))
    views = list(zip(targets, glimpses.values(), strict=True))
    cameras = [frame_points(box, up, *angles, margin) for angles in _ANGLES]
    seen = [sum(_in_sight(scene, at + arm, one.positions) for at, one in views) for arm, _ in cameras]
    arm, _ = clearest(cameras, seen)
    movers = {scene.add(one.mesh, np.eye(4)): one for one in obstacles.moving.values()}
    painter, pictures = SchoolPicture(school, body, scene, 1.5 * reach), []
    for k, (other, its_body) in enumerate(schools[1:]):
        painter.add_school(other, its_body, OTHER_FISH[k % len(OTHER_FISH)])
    with progress_bar("Drawing") as progress:
        for k, (frame, time, middle) in enumerate(
            zip(frames, times, _middles(school, times, reach), strict=True)
        ):
            for id, one in movers.items():
                scene.set_matrix(id, _matrix_on(one, frame))
            target = target_of(middle)
            place = target + arm if eye is None else np.array(eye)
            with_sea = not is_deep and (place - school.surface([place], time)[0]) @ up > 0
            colours = dict.fromkeys(movers, MOVING_OBSTACLE)
            pictures.append(
                painter.draw(time, place, target, colours, with_sea, **(MOVING if moving else STILL))
            )
            progress((k + 1) / len(times))
    if moving:
        save_gif(pictures, path, max(20, 1000 * np.ptp(times) / max(len(times) - 1, 1)))
    else:
        Image.fromarray(pictures[0]).save(path)
