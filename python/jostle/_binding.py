"""Puts a layout into an engine scene, and tells how names have moved in it."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ._arguments import Floats, Integers, Progress, integer
from ._layout import Geometry, Layout
from ._layout.layout import MAX_TRIANGLES, check_limit, grouped, resized
from ._layout.matrices import motion
from ._mesh import Mesh
from ._scene import Scene


class Binding:
    def __init__(self, layout: Layout, threads: int = 0, meshes: Mapping[int, Mesh] | None = None) -> None:
        """`meshes` are the engine's for those of the layout, by index, where they are made already."""
        self.scene = Scene(layout.up, single_precision=layout.single_precision, threads=threads)
        self.layout, self._threads, self._meshes = layout, threads, dict(meshes or {})
        #: The engine's id for each row of the layout.
        self.row_ids: Integers = np.zeros(len(layout.names), np.int64)
        #: For each id, the row that it last had.
        self._id_rows: Integers = np.zeros(0, np.int64)
        self._add(np.arange(len(layout.names)))
        self._nudged: dict[str, Floats] = {}

    def _add(self, rows: Integers) -> None:
        """Ids go by mesh and then by the layout's order, since they break ties in the engine."""
        rows = np.array(self.layout.in_order(rows.tolist()), np.int64)
        for index, places in grouped(self.layout.mesh_indices[rows]).items():
            if index not in self._meshes:
                self._meshes[index] = Mesh(*self.layout.meshes[index])
            alike = rows[places]
            ids = self.row_ids[alike] = self.scene.add_many(self._meshes[index], self.layout.matrices[alike])
            self._id_rows = resized(self._id_rows, ids[-1] + 1)
            self._id_rows[ids] = alike

    def stand_in(self, single_precision: bool, meshes: Mapping[int, Geometry] | None = None) -> Binding:
        """Returns a new binding of the layout, with another precision and with other meshes in some rows."""
        layout = copy.copy(self.layout)
        layout.single_precision = single_precision
        if meshes:
            layout.mesh_indices = layout.mesh_indices.copy()
            layout.mesh_indices[list(meshes)] = len(layout.meshes) + np.arange(len(meshes))
            layout.meshes = [*layout.meshes, *meshes.values()]
        return Binding(layout, self._threads, self._meshes)

    def row(self, id: int) -> int | None:
        """Returns None for an object that is not in the layout."""
        row: int = self._id_rows.item(id) if 0 <= id < len(self._id_rows) else 0
        return row if row < len(self.row_ids) and self.row_ids.item(row) == id else None

    def ids(self, names: Iterable[str]) -> list[int]:
        """Of the shapes at and beneath full names."""
        return [int(self.row_ids[row]) for name in names for row in self.layout.rows(name)]

    def name(self, id: int) -> str:
        if (row := self.row(integer(id, "id"))) is None:
            raise ValueError(f"id is {id}, which is no shape of the stage")
        return self.layout.names[row]

    def overlaps(self, progress: Progress | None = None) -> list[tuple[str, str]]:
        assets = [self.row_ids[rows] for rows in self.layout.asset_rows()]
        pairs = (sorted(map(self.name, pair)) for pair in self.scene.overlaps(assets, progress=progress))
        return sorted((first, second) for first, second in pairs)

    def _matrices(self, name: str) -> Floats:
        return np.array([self.scene.matrix(id) for id in self.ids([name])]).reshape(-1, 4, 4)

    def nudge(self, moves: Mapping[str, Floats]) -> None:
        """Makes tiny world moves in the engine. A name that goes no further counts as not moved."""
        for name, move in moves.items():
            for id in self.ids([name]):
                self.scene.set_matrix(id, move @ self.scene.matrix(id))
            self._nudged[name] = self._matrices(name)

    def moves(self, names: Iterable[str]) -> dict[str, Floats]:
        """For each name that the engine has moved, the world move from where the layout has it."""
        moves = {}
        for name in names:
            before, after = self.layout.matrices[self.layout.rows(name)], self._matrices(name)
            if not np.array_equal(self._nudged.get(name, before), after):
                spread = np.linalg.svd(before[:, :3, :3], compute_uv=False)
                roundest = (spread[:, 1:].sum(axis=1) / np.maximum(spread[:, 0], 1e-300)).argmax()
                moves[name] = motion(before[roundest], after[roundest])
                if not np.allclose(moves[name] @ before, after, rtol=0, atol=1e-6 * np.abs(after).max()):
                    raise ValueError(f"the shapes of {name} have not moved as one")
        return moves

    def merged(self, rows: Sequence[int]) -> Geometry:
        """Some rows of the layout as one mesh, in the world."""
        counts = (len(self.layout.meshes[self.layout.mesh_indices[row]].triangles) for row in rows)
        check_limit(sum(counts), MAX_TRIANGLES, "triangles in one prop")
        mesh = self.scene.merge(self.row_ids[list(rows)])
        return Geometry(mesh.points, mesh.triangles.astype(np.int64))

    def prop(self, name: str) -> tuple[Geometry, tuple[float, float, float]]:
        return centred(self.merged(self.layout.rows(name)))


def centred(geometry: Geometry) -> tuple[Geometry, tuple[float, float, float]]:
    """With the middle of its box at the origin, and where that middle was."""
    x, y, z = ((geometry.points.min(axis=0) + geometry.points.max(axis=0)) / 2).tolist()
    return Geometry(geometry.points - (x, y, z), geometry.triangles), (x, y, z)
