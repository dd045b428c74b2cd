"""Fish as one point instancer, whose prototypes are poses."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, Usd, UsdGeom

from ..._arguments import Floats, Integers, integer
from ..._fish_body import PoseSet
from ..._fish_look import FishLook
from ..._layout.matrices import product
from ..._school import School
from .._model_writing import ModelWriter
from ..stage.instances import HAS_FLOAT_ORIENTATIONS, orientations, vectors
from . import rows
from .meshes import Prototypes

#: Scripts read these poses by name, so they are written whether or not a range uses them.
BASIC_POSES = 31
#: Poses times points. With their normals, these take 2.4 GB.
MAX_POSE_POINTS = 100_000_000
#: Poses are shaped this many points at a time, so that a heavy fish needs no second copy of them all.
_BATCH_POINTS = 100_000
#: A fish's spin is its mean over this many frames, which is as long as a shutter is usually open.
_SHUTTER = 0.5


def _degrees_between(before: Floats, after: Floats) -> Floats:
    """Returns the axis of each shortest turn, with its angle as its length."""
    turn = product(after, before * (-1, -1, -1, 1))
    axes, cosines = turn[:, :3], turn[:, 3]
    sines = np.sqrt(np.einsum("ij,ij->i", axes, axes))
    degrees = np.copysign(np.degrees(2 * np.arctan2(sines, np.abs(cosines))), cosines)
    return np.asarray(axes * (degrees / np.maximum(sines, 1e-300))[:, None])


def pose_set(look: FishLook, count: int | None) -> PoseSet:
    """Refuses more poses than a bake can hold."""
    poses, points = PoseSet(look.body, None if count is None else integer(count, "poses")), look.firsts[-1]
    if len(poses) > BASIC_POSES and len(poses) * points > MAX_POSE_POINTS:
        raise ValueError(
            f"{len(poses):,} poses of {points:,} points are past the limit of {MAX_POSE_POINTS:,} points; "
            "ask for fewer poses, or for skinned fish"
        )
    return poses


class InstancedFish:
    """A hidden fish has no row, since many readers pass over `invisibleIds`. The others keep their ids."""

    def __init__(
        self, school: School, stage: Usd.Stage, path: Sdf.Path, look: FishLook, poses: int | None
    ) -> None:
        self._school, self._look = school, look
        self._poses = pose_set(look, poses)
        count = len(self._poses)
        self._is_used = np.arange(count) < BASIC_POSES
        shapes = (look.body.shape(postures) for _, postures in self._batches(np.arange(count)))
        self._reach = max(float(np.einsum("kij,kij->ki", some, some).max()) for some in shapes) ** 0.5
        self._instancer = UsdGeom.PointInstancer.Define(stage, path)

    def _batches(self, poses: Integers) -> Iterator[tuple[list[int], NDArray[np.float32]]]:
        """Yields some of the poses at a time, with their postures."""
        size = max(1, _BATCH_POINTS // self._look.firsts[-1])
        for some in np.split(poses, range(size, len(poses), size)):
            yield some.tolist(), self._poses.postures[some]

    def sample(self, time: int, rate: float) -> None:
        school, instancer = self._school, self._instancer
        now = school.at(time / rate)
        shown = slice(None) if now.visible.all() else now.visible
        poses = self._poses.nearest(school.postures(time / rate)[shown])
        self._is_used[poses] = True
        scales = np.repeat(now.lengths[shown, None], 3, axis=1)
        rows.set_places(instancer, time, poses, now.positions[shown], scales, self._reach)
        rows.set_motion(instancer, time, now.ids[shown], now.velocities[shown])
        instancer.CreateOrientationsAttr().Set(orientations(now.orientations[shown], halves=True), time)
        if HAS_FLOAT_ORIENTATIONS:
            instancer.CreateOrientationsfAttr().Set(orientations(now.orientations[shown], halves=False), time)
        soon = school.at((time + _SHUTTER) / rate)
        degrees = _degrees_between(now.orientations[shown], soon.orientations[shown])
        instancer.CreateAngularVelocitiesAttr().Set(vectors(degrees * (rate / _SHUTTER)), time)
        if not instancer.GetPrim().HasAttribute("primvars:random"):
            rows.set_primvar(instancer, "random", "float", school.randoms[shown])

    def finish(self, writer: ModelWriter) -> None:
        look = self._look
        names = (f"Shape{k:02}" for k in range(len(self._poses)))
        prototypes = Prototypes(self._instancer, writer, look.parts, "Straight", names)
        normals = prototypes.normals
        at = np.concatenate([one.points + first for one, first in zip(normals, look.firsts, strict=False)])
        straight = np.concatenate([one.values for one in normals])
        ends = np.cumsum([len(one.points) for one in normals[:-1]], dtype=np.int64)
        for poses, postures in self._batches(np.flatnonzero(self._is_used)):
            turned = np.split(look.body.normals(postures, at, straight), ends, axis=1)
            prototypes.reshape(poses, look.split(look.body.shape(postures)), turned)
