"""Rigid bodies in Bullet, Jolt and Rapier, behind one face. Each hull is a prop and each box is fixed."""

from __future__ import annotations

import ctypes
from pathlib import Path

import numpy as np

from jostle._arguments import Floats

from .peers import jolt_library, rapier_pose

#: What Jostle's pours use.
FRICTION = 0.6

#: The extent and the matrix of each fixed box.
Boxes = list[tuple[Floats, Floats]]
#: For each prop, an index among the shapes, and a matrix.
Heap = list[tuple[int, Floats]]


class Compiled:
    """Bullet or Jolt, through pour.h."""

    def __init__(self, library: Path, threads: int, hulls: list[Floats], heap: Heap, boxes: Boxes) -> None:
        self._c = c = ctypes.CDLL(str(library))
        c.pourCreate.restype, c.pourStep.restype = ctypes.c_void_p, ctypes.c_bool
        self._world, self._count = ctypes.c_void_p(c.pourCreate(threads)), len(heap)
        size, friction = ctypes.c_size_t, ctypes.c_double(FRICTION)
        for points in hulls:
            c.pourHull(self._world, points.ctypes, size(len(points)))
        for kind, matrix in heap:
            c.pourAdd(self._world, size(kind), matrix.ctypes, True, friction)
        for k, (extent, matrix) in enumerate(boxes):
            c.pourBox(self._world, extent.ctypes)
            c.pourAdd(self._world, size(len(hulls) + k), matrix.ctypes, False, friction)

    def step(self) -> bool:
        """Takes a step of a sixtieth of a second, and returns whether any body is still awake."""
        return bool(self._c.pourStep(self._world))

    def matrices(self) -> Floats:
        matrices = np.tile(np.eye(4), (self._count, 1, 1))
        for k, matrix in enumerate(matrices):
            self._c.pourRead(self._world, ctypes.c_size_t(k), matrix.ctypes)
        return matrices


class Rapier:
    """Its user guide advises convex shapes rather than meshes for what moves, shared among the colliders,
    and metres as the unit. Every integration parameter is the default, which steps at 60 Hz."""

    def __init__(self, threads: int, hulls: list[Floats], heap: Heap, boxes: Boxes) -> None:
        import rapier3d

        self._world = world = rapier3d.PhysicsWorld(gravity=(0, -9.81, 0))
        world.set_num_threads(threads)
        colliders = [rapier3d.Collider.convex_hull(p.astype(np.float32)).friction(FRICTION) for p in hulls]
        self._bodies = [
            world.add_body(rapier3d.RigidBody.dynamic().position(rapier_pose(matrix)), [colliders[kind]])
            for kind, matrix in heap
        ]
        for extent, matrix in boxes:
            board = rapier3d.Collider.cuboid(*extent / 2)
            world.add_collider(board.position(rapier_pose(matrix)).friction(FRICTION))

    def step(self) -> bool:
        self._world.step()
        return len(self._world.islands) > 0

    def matrices(self) -> Floats:
        poses = [self._world.rigid_bodies[body].position.to_matrix() for body in self._bodies]
        return np.array(poses, float).reshape(-1, 4, 4)


def simulation(
    library: Path, engine: str, threads: int, hulls: list[Floats], heap: Heap, boxes: Boxes
) -> Compiled | Rapier:
    if engine == "Rapier":
        return Rapier(threads, hulls, heap, boxes)
    return Compiled(jolt_library(library) if engine == "Jolt" else library, threads, hulls, heap, boxes)
