"""Previews of a scene, for --picture."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .._arguments import Floats, Vector, part_of
from .._mesh import Mesh
from .._preview import preview
from .._scene import Scene
from .run import progress_bar

MOVED, TOUCHED, CROSSING = (0.96, 0.55, 0.16), (0.36, 0.6, 0.85), (0.9, 0.25, 0.2)
STILL = {"width": 960, "height": 640, "samples": 12}
MOVING = {"width": 540, "height": 360, "samples": 2}


def save_gif(frames: Sequence[NDArray[np.uint8]], path: Path, milliseconds: float | list[int]) -> None:
    """One palette for all frames, so that nothing flickers."""
    sample = np.vstack(frames[:: max(1, len(frames) // 8)])[::2, ::2]
    palette = Image.fromarray(sample).quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (
        Image.fromarray(one).quantize(palette=palette, dither=Image.Dither.NONE) for one in frames
    )
    first.save(path, save_all=True, append_images=rest, duration=milliseconds, loop=0, optimize=False)


def corners(scene: Scene, ids: Iterable[int]) -> Floats:
    """Of the objects' boxes, in the world."""
    boxes: dict[Mesh, Floats] = {}
    found = [np.zeros((0, 3))]
    for id in ids:
        if (mesh := scene.mesh(id)) not in boxes:
            points = mesh.points if len(mesh.points) else np.zeros((1, 3))
            boxes[mesh] = np.array(list(itertools.product(*zip(points.min(0), points.max(0), strict=True))))
        matrix = scene.matrix(id)
        found.append(boxes[mesh] @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(found)


def frame_points(
    points: Floats, up: Floats, around: float, above: float, margin: float
) -> tuple[Floats, Floats]:
    """An eye and a target that show the points, from two angles in degrees."""
    points = points if len(points) else np.zeros((1, 3))
    target = (points.min(axis=0) + points.max(axis=0)) / 2
    side = np.eye(3)[np.abs(up).argmin()]
    level = np.cross(side, up) * np.cos(np.radians(around)) + side * np.sin(np.radians(around))
    back = level * np.cos(np.radians(above)) + up * np.sin(np.radians(above))
    right = np.cross(up, level)
    x, y, z = ((points - target) @ np.stack([right, np.cross(back, right), back], axis=1)).T
    distance = (z + margin * np.maximum(np.abs(x) / 1.5, np.abs(y)) / np.tan(0.55 / 2)).max()
    return target + back * max(distance, 1.2 * z.max(), 1e-6), target


def clearest(cameras: Sequence[tuple[Floats, Floats]], seen: Sequence[int]) -> tuple[Floats, Floats]:
    """Returns the first camera that sees nearly as much as any does."""
    return next(camera for camera, much in zip(cameras, seen, strict=True) if much >= 0.75 * max(seen))


class Film:
    """Remembers poses as a command goes, if a picture was asked for."""

    def __init__(self, scene: Scene, path: Path | None) -> None:
        self._scene, self._path = scene, path
        self._moving = path is not None and path.suffix == ".gif"
        self._poses: list[dict[int, Floats]] = []

    def shoot(self, ids: Iterable[int]) -> None:
        if self._moving:
            self._poses.append({id: self._scene.matrix(id) for id in ids})

    def _camera(self, points: Floats, subject: Sequence[int]) -> tuple[Floats, Floats]:
        """Returns an eye and a target that show the points, with a clear view of the subject."""
        scene, marked = self._scene, dict.fromkeys(subject, (1, 0, 0))
        margin = 2.0 if len(subject) < 4 else 1.2
        cameras = [
            frame_points(points, scene.up, around, above, margin)
            for above in (28, 60)
            for around in (30, -30, 120, -120, 210, 75)
        ]
        glimpses = (preview(scene, *one, colours=marked, width=60, height=40, samples=1) for one in cameras)
        return clearest(cameras, [(picture[..., 0] // 2 > picture[..., 1]).sum() for picture in glimpses])

    def save(self, subject: Sequence[int], colours: Mapping[int, Vector], eye: Vector | None) -> None:
        """A GIF plays the poses, or circles the subject if there are none."""
        if self._path is None:
            return
        scene, subject = self._scene, list(subject) or self._scene.ids().tolist()
        self.shoot(self._poses[0] if self._poses else ())
        points = corners(scene, subject)
        for id, matrix in self._poses[0].items() if self._poses else ():
            scene.set_matrix(id, matrix)
        points = np.vstack([points, corners(scene, subject)])
        for id, matrix in self._poses[-1].items() if self._poses else ():
            scene.set_matrix(id, matrix)
        best, target = self._camera(points, subject)
        start = best if eye is None else np.array(eye)
        if not self._moving:
            with progress_bar("Drawing") as progress:
                picture = preview(scene, start, target, colours=colours, progress=progress, **STILL)
            Image.fromarray(picture).save(self._path)
            return
        poses = self._poses if len(self._poses) > 1 else [{}] * 24
        frames, height = [], scene.up * ((start - target) @ scene.up)
        with progress_bar("Drawing") as progress:
            for k, pose in enumerate(poses):
                for id, matrix in pose.items():
                    scene.set_matrix(id, matrix)
                angle, arm = 0 if pose else 2 * np.pi * k / len(poses), start - target - height
                place = target + height + arm * np.cos(angle) + np.cross(scene.up, arm) * np.sin(angle)
                part = part_of(progress, k / len(poses), (k + 1) / len(poses))
                frames.append(preview(scene, place, target, colours=colours, progress=part, **MOVING))
        save_gif(frames, self._path, [700, *[50] * (len(frames) - 2), 1200] if poses[0] else 150)
