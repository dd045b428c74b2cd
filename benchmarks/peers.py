"""The peers that hold a drag's scene or test pairs of meshes. simulations.py has those that pour."""

from __future__ import annotations

import ctypes
import importlib.util
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jostle._arguments import Floats, Integers

from .standard_drags import StandardDrag

_ADDRESS, _SIZE = ctypes.c_void_p, ctypes.c_size_t

ENGINES = ("Jostle", "Jolt", "Rapier", "Bullet", "FCL")


def jolt_library(library: Path) -> Path:
    """Jolt's side is built apart from the other peers' library, and lies beside it."""
    return library.with_name("jostle_jolt.so")


def installed(library: Path, engines: Iterable[str]) -> list[str]:
    """Returns those of the engines that are here, and prints why each of the others is not."""
    missing = {}
    if not jolt_library(library).exists():
        missing["Jolt"] = "micromamba is not on PATH, or could not get jolt-physics from conda-forge"
    if not importlib.util.find_spec("rapier3d"):
        missing["Rapier"] = "pip could not get rapier3d from PyPI"
    for engine in engines:
        if engine in missing:
            print(f"{engine} is left out, because {missing[engine]}.")
    return [engine for engine in engines if engine not in missing]


def load(library: Path, engine: str) -> None:
    """Loads an engine's code, so that the timing which follows does not include that."""
    if engine == "Rapier":
        importlib.import_module("rapier3d")
    else:
        ctypes.CDLL(str(jolt_library(library) if engine == "Jolt" else library))


class Kind(IntEnum):
    ORIGINAL = 0
    TUNED = 1
    FCL = 2
    JOLT = 3


class Peer:
    """Bullet, FCL or Jolt, through drag.h."""

    def __init__(self, library: Path, kind: Kind, drag: StandardDrag) -> None:
        self._c = c = ctypes.CDLL(str(jolt_library(library) if kind == Kind.JOLT else library))
        c.peerCreate.restype = _ADDRESS
        self._handle = _ADDRESS(c.peerCreate(kind))
        #: Where the last move ended.
        self.position = (ctypes.c_double * 3)()
        for shape in drag.shapes:
            points = np.ascontiguousarray(shape.points, np.float64)
            triangles = np.ascontiguousarray(shape.triangles, np.int64)
            c.peerMesh(
                self._handle, points.ctypes, _SIZE(points.size), triangles.ctypes, _SIZE(triangles.size)
            )
        for index, matrix in drag.obstacles:
            c.peerPlace(self._handle, _SIZE(index), np.ascontiguousarray(matrix).ctypes, False)
        self.pose(drag.start_matrix)

    def __del__(self) -> None:
        self._c.peerDestroy(self._handle)

    def pose(self, matrix: Floats) -> None:
        """Places the mover. Only FCL may be told again, and a matrix that scales then costs it a new tree."""
        self._c.peerPlace(self._handle, _SIZE(0), np.ascontiguousarray(matrix).ctypes, True)

    def move_to(self, target: Floats) -> None:
        self.position[:] = target.tolist()
        self._c.peerMove(self._handle, self.position)


class Fcl(Peer):
    """It moves nothing, but measures the mover at offsets from its pose."""

    def __init__(self, library: Path, drag: StandardDrag) -> None:
        super().__init__(library, Kind.FCL, drag)
        self._c.peerDistance.restype, self._c.peerCrosses.restype = ctypes.c_double, ctypes.c_bool

    def distance(self, offset: Floats) -> float:
        self.position[:] = offset.tolist()
        return float(self._c.peerDistance(self._handle, self.position))

    def crosses(self, offset: Floats) -> bool:
        self.position[:] = offset.tolist()
        return bool(self._c.peerCrosses(self._handle, self.position))


def rapier_pose(matrix: Floats) -> Any:  # noqa: ANN401
    """A rigid matrix as Rapier's isometry, which has no constructor from one."""
    import rapier3d

    turn = rapier3d.Rotation3.face_toward(tuple(matrix[:3, 2]), tuple(matrix[:3, 1]))
    return rapier3d.Isometry3(tuple(matrix[:3, 3]), turn)


class RapierSlide:
    """Rapier's character controller, which its user guide offers for move and slide.

    The guide asks for an offset that is small but not zero, so it gets Bullet's margin. A prop has no feet,
    so it may climb any slope, slides down any, and is not snapped to the ground.
    """

    def __init__(self, drag: StandardDrag, as_hull: bool) -> None:
        import rapier3d

        def converted(index: int) -> Any:  # noqa: ANN401
            points, triangles = drag.shapes[index]
            if as_hull and index == 0:
                return rapier3d.SharedShape.convex_hull(np.ascontiguousarray(points, np.float32))
            return rapier3d.SharedShape.trimesh(
                np.ascontiguousarray(points, np.float32), np.ascontiguousarray(triangles, np.uint32)
            )

        self._world = rapier3d.PhysicsWorld()
        shapes = {index: converted(index) for index in {index for index, _ in drag.obstacles}}
        for index, matrix in drag.obstacles:
            self._world.add_collider(rapier3d.Collider.new(shapes[index]).position(rapier_pose(matrix)))
        self._world.update_query_pipeline()
        self._mover, self._isometry = converted(0), rapier3d.Isometry3.from_translation
        self._controller = rapier3d.KinematicCharacterController(
            offset=rapier3d.CharacterLength.absolute(1e-3 * drag.size),
            max_slope_climb_angle=np.pi,
            min_slope_slide_angle=0,
            snap_to_ground=None,
        )
        self.position = drag.start

    def move_to(self, target: Floats) -> None:
        pose, way = self._isometry(*self.position.tolist()), tuple((target - self.position).tolist())
        queries = self._world.query_pipeline
        moved = self._controller.move_shape(1 / 60, None, None, queries, self._mover, pose, way).translation
        self.position = self.position + np.array((moved.x, moved.y, moved.z))


class FclPairs:
    """Placed meshes in FCL, of which any two can be tested. Meshes and places are numbered as they come."""

    def __init__(self, library: Path) -> None:
        self._c = ctypes.CDLL(str(library))
        self._c.pairsCreate.restype = _ADDRESS
        self._handle = _ADDRESS(self._c.pairsCreate())

    def __del__(self) -> None:
        self._c.pairsDestroy(self._handle)

    def add_mesh(self, points: Floats, triangles: Integers) -> None:
        points, triangles = np.ascontiguousarray(points), np.ascontiguousarray(triangles)
        self._c.pairsModel(self._handle, points.ctypes, len(points), triangles.ctypes, len(triangles))

    def place(self, mesh: int, matrix: Floats) -> None:
        self._c.pairsPlace(self._handle, int(mesh), np.ascontiguousarray(matrix).ctypes)

    def cross(self, first: Integers, second: Integers | int) -> NDArray[np.bool_]:
        pairs, found = np.column_stack(np.broadcast_arrays(first, second)), np.zeros(len(first), bool)
        self._c.pairsCross(self._handle, pairs.astype(np.int64).ctypes, _SIZE(len(pairs)), found.ctypes)
        return found
