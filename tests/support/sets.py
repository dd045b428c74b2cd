"""Sets for the audit's tests, which are written upright at unit size and carried into a world."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

import jostle
from jostle._arguments import Floats
from jostle._shapes import Shape, box, join, rotation, scaling, translation

WORLDS = {
    "plain": np.eye(4),
    "tilted and far": translation(3e4, -1e4, 2e4) @ rotation((1, 0.3, 0.7), 35) @ scaling(30),
}


def block(x: float = 1, y: float = 1, z: float = 1) -> Shape:
    """Returns a box that stands on y = 0."""
    return box(x, y, z).under(translation(0, y / 2, 0))


def inside_out(shape: Shape) -> Shape:
    return Shape(shape.points, shape.triangles[:, ::-1])


def cupboard(size: float, wall: float) -> Shape:
    """Returns a closed, hollow cube that stands on y = 0."""
    inner = size - 2 * wall
    return join(
        block(size, size, size), inside_out(block(inner, inner, inner).under(translation(0, wall, 0)))
    )


class Stage:
    """A scene in one world, which is written and read in the units of the plain one."""

    def __init__(self, world: Floats = WORLDS["plain"], threads: int = 0) -> None:
        self.world, self.unit = world, float(np.linalg.norm(world[:3, 0]))
        self.scene = jostle.Scene(up=world[:3, 1] / self.unit, threads=threads)

    def put(self, shape: Shape | jostle.Mesh, *position: float, turn: Floats | None = None) -> int:
        mesh = shape if isinstance(shape, jostle.Mesh) else jostle.Mesh(*shape)
        matrix = self.world @ translation(*position or (0, 0, 0))
        return self.scene.add(mesh, matrix if turn is None else matrix @ turn)

    def position(self, id: int) -> Floats:
        return np.linalg.solve(self.world, self.scene.matrix(id))[:3, 3]

    def soup(self, id: int) -> Floats:
        mesh, pose = self.scene.mesh(id), np.linalg.solve(self.world, self.scene.matrix(id))
        return np.asarray(
            (np.asarray(mesh.points) @ pose[:3, :3].T + pose[:3, 3])[np.asarray(mesh.triangles)]
        )

    def assert_at(self, id: int, *position: float) -> None:
        np.testing.assert_allclose(self.position(id), position, rtol=0, atol=2e-3)

    def assert_finds(self, findings: Iterable[jostle.Finding], *expected: tuple[Any, ...]) -> None:
        """Each expected row has an id and a kind, and may go on with an amount and another id."""
        rows = [(one.id, one.kind, one.amount / self.unit, one.other) for one in findings]
        assert [row[:2] for row in rows] == [row[:2] for row in expected], rows
        for row, wanted in zip(rows, expected, strict=True):
            assert len(wanted) < 3 or np.isclose(row[2], wanted[2], rtol=0, atol=2e-3), (row, wanted)
            assert len(wanted) < 4 or row[3] == wanted[3], (row, wanted)
