from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _engine
from ._arguments import (
    ANY,
    Floats,
    Progress,
    Vector,
    floats,
    going_on,
    integer,
    integers,
    single_floats,
    vector,
)
from ._mesh import Mesh, handle_of
from ._stored import Stored


def fish_mesh() -> Mesh:
    """A flying fish with its wings folded, in fish space."""
    return FishBody().mesh


def cone_mesh() -> Mesh:
    """A cone to stand in for a fish, in fish space."""
    return Mesh._wrap(_engine.cone_mesh())


def guess_nose(points: ArrayLike, back: ArrayLike) -> Vector:
    """Returns the axis that a fish's nose most likely points along, given the way that its back points.

    That is the longest axis of its (n, 3) points besides the back's, toward the end that is wider when seen
    from above.
    """
    return _engine.guess_nose(handle_of(Mesh(points, [])), vector(back, "back"))


def _postures(postures: ArrayLike) -> NDArray[np.float32]:
    return single_floats(postures, "postures", ANY, 6)


class FishBody(Stored):
    """Bends any unrigged mesh as a fish.

    Results are in fish space: the nose at +X, the back toward +Y, a length of 1 and the middle at the
    origin. `Frame.matrices()` takes them to the world.

    Args:
        mesh: By default the flying fish, whose wings open in the air.
        forward: The way that its nose points.
        back: The way that its back points. By default +Y, or +Z for a mesh that faces along Y.
        air: The mesh's (m, 3) points as it is in the air.
        cycle: Its (k, m, 3) points at even steps through one beat of its own swim cycle, which then replaces
            the built-in wave.
    """

    #: The skeleton, in the order of `Frame.joints`. The root's parent is -1, and pivots are in fish space.
    JOINT_NAMES = tuple(name for name, _, _ in _engine.fish_skeleton())
    JOINT_PARENTS = tuple(parent for _, parent, _ in _engine.fish_skeleton())
    JOINT_PIVOTS = tuple(pivot for _, _, pivot in _engine.fish_skeleton())

    _handle: _engine.FishBody

    def __init__(
        self,
        mesh: Mesh | None = None,
        forward: ArrayLike = (1, 0, 0),
        back: ArrayLike | None = None,
        *,
        air: ArrayLike | None = None,
        cycle: ArrayLike | None = None,
    ) -> None:
        nose = vector(forward, "forward")
        if back is None:
            back = (0, 0, 1) if np.abs(nose).argmax() == 1 else (0, 1, 0)
        if mesh is None:
            flying = _engine.flying_fish()[0]
            mesh, air = Mesh._wrap(flying.mesh()), flying.morph_targets()[0] if air is None else air
        handle, back = handle_of(mesh), vector(back, "back")
        air = floats([] if air is None else air, "air", ANY, 3).copy()
        steps = None if cycle is None else floats(cycle, "cycle", ANY, ANY, 3).copy()
        self._handle = _engine.FishBody(handle, nose, back, air, [] if steps is None else list(steps))
        self._given = {"mesh": mesh, "forward": nose, "back": back, "air": air, "cycle": steps}

    def _fields(self) -> dict[str, Any]:
        return self._given

    def _restore(self, fields: dict[str, Any]) -> None:
        FishBody.__init__(self, **fields)

    @property
    def mesh(self) -> Mesh:
        """The straight mesh, in fish space."""
        return Mesh._wrap(self._handle.mesh())

    @property
    def fitting(self) -> Floats:
        """The matrix from the given mesh's space to fish space."""
        return self._handle.fitting()

    def bend(self, joints: ArrayLike) -> Floats:
        """The (m, 3) points for one fish's (4, 3) row of `Frame.joints`, with no air shape or swim cycle."""
        return self._handle.bend(floats(joints, "joints", 4, 3))

    def poses(self) -> Floats:
        """(31, m, 3) points of the basic poses, for `Frame.poses` to pick from. `PoseSet` has finer ones."""
        return np.stack([self.bend(joints) for joints in _engine.pose_joints()])

    def shape(self, postures: ArrayLike, matrices: ArrayLike = ()) -> NDArray[np.float32]:
        """Returns (n, m, 3) points for rows of `School.postures`, carried by their matrices, if any."""
        return self._handle.shape(_postures(postures), floats(matrices, "matrices", ANY, 4, 4))

    def normals(self, postures: ArrayLike, points: ArrayLike, normals: ArrayLike) -> NDArray[np.float32]:
        """Returns (n, c, 3): the straight mesh's (c, 3) normals as they are turned in each posture.

        `points` gives the index of the point that each normal is at.
        """
        at, straight = integers(points, "points", ANY), floats(normals, "normals", ANY, 3)
        return self._handle.normals(_postures(postures), at, straight)

    def skin_weights(self) -> Floats:
        """(m, 4) shares of each point in each joint. They sum to 1, and at most two are not 0."""
        return self._handle.skin_weights()

    @property
    def morph_names(self) -> list[str]:
        """A name for each morph target: "Air" if there is an air shape, and "Swim00" on for a cycle."""
        has_air, steps = self._handle.shapes()
        return ["Air"] * has_air + [f"Swim{k:02}" for k in range(steps)]

    def morph_targets(self) -> Floats:
        """(t, m, 3) points of a skinned mesh's morph targets, which are not offsets."""
        return self._handle.morph_targets()

    def morph_normals(self, target: int, points: ArrayLike, normals: ArrayLike) -> Floats:
        """Returns (c, 3): the same as `normals`, for one morph target."""
        at, straight = integers(points, "points", ANY), floats(normals, "normals", ANY, 3)
        if (index := integer(target, "target")) < 0:
            raise ValueError(f"target is {index}, but the first is 0")
        return self._handle.morph_normals(index, at, straight)

    def skin_poses(self, postures: ArrayLike) -> tuple[Floats, Floats]:
        """Returns (n, 4, 4) quaternions of each joint against its parent, and (n, t) morph weights."""
        return self._handle.skin_poses(_postures(postures))


class PoseSet(Stored):
    """Poses for an instancer: a fixed list of postures that covers what fish do.

    The first 31 are the basic poses, and a larger set begins with all of a smaller one.
    `body.shape(poses.postures)` gives their points.

    Args:
        body: The fish that will be drawn.
        count: From 31 to 4,096. By default it is 1,024, or fewer for a mesh of over about 2,000 points.
    """

    _handle: _engine.PoseSet

    def __init__(self, body: FishBody, count: int | None = None, progress: Progress | None = None) -> None:
        if not isinstance(body, FishBody):
            raise ValueError(f"body must be a jostle.FishBody, not {type(body).__name__}")
        usual = _engine.PoseSet.usual_count(len(body.mesh.points))
        self._handle = _engine.PoseSet(
            usual if count is None else integer(count, "count"), body._handle, going_on(progress)
        )
        self._given = {"body": body, "count": len(self)}

    def _fields(self) -> dict[str, Any]:
        return self._given

    def _restore(self, fields: dict[str, Any]) -> None:
        PoseSet.__init__(self, **fields)

    def __len__(self) -> int:
        return len(self.postures)

    @property
    def postures(self) -> NDArray[np.float32]:
        """(count, 6), in the form of `School.postures`."""
        return self._handle.postures()

    def nearest(self, postures: ArrayLike, progress: Progress | None = None) -> NDArray[np.int32]:
        """Returns the index of the pose that looks most like each row of `School.postures`."""
        return self._handle.nearest(_postures(postures), going_on(progress))
