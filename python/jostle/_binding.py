"""Keeps an engine scene in step with a layout, and tells how names have moved in it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ._arguments import Floats, Integers, Progress
from ._layout import Geometry, Layout
from ._layout.layout import MAX_TRIANGLES, check_limit, grouped
from ._layout.matrices import motion
from ._mesh import Mesh
from ._scene import Scene


class Binding:
    def __init__(self, layout: Layout, threads: int = 0, meshes: Sequence[Mesh] = ()) -> None:
        """`meshes` are the engine's for the first of the layout's, where those are made already."""
        self.scene = Scene(layout.up, single_precision=layout.single_precision, threads=threads)
        self.layout, self._threads = layout, threads
        self._meshes = [*meshes, *(Mesh(*geometry) for geometry in layout.meshes[len(meshes) :])]
        #: The engine's id for each row of the layout.
        self.row_ids: Integers = np.zeros(len(layout.names), np.int64)
        self._add(np.arange(len(layout.names)))
        self._nudged: dict[str, Floats] = {}

    def _add(self, rows: Integers) -> None:
        for index, places in grouped(self.layout.mesh_indices[rows]).items():
            alike = rows[places]
            self.row_ids[alike] = self.scene.add_many(self._meshes[index], self.layout.matrices[alike])
        self._rows_by_id = np.argsort(self.row_ids)

    def stand_in(self, layout: Layout) -> Binding:
        """Returns a new binding of a changed copy of the layout, whose meshes begin with this one's."""
        return Binding(layout, self._threads, self._meshes)

    def rebind(self, layout: Layout) -> None:
        """Shapes that keep their name and their mesh keep their id."""

        def keys(of: Layout) -> list[tuple[str, int]]:
            return [
                (name, id(of.meshes[k])) for name, k in zip(of.names, of.mesh_indices.tolist(), strict=True)
            ]

        present = set(self.scene.ids().tolist())
        pairs = zip(keys(self.layout), self.row_ids.tolist(), strict=True)
        old_ids = {key: known for key, known in pairs if known in present}
        old_meshes = dict(zip(map(id, self.layout.meshes), self._meshes, strict=True))
        ids = np.array([old_ids.pop(key, -1) for key in keys(layout)], np.int64)
        kept = np.flatnonzero(ids >= 0)
        held = np.array([self.scene.matrix(id) for id in ids[kept].tolist()]).reshape(-1, 4, 4)
        for row in kept[(held != layout.matrices[kept]).any(axis=(1, 2))]:
            self.scene.set_matrix(ids[row], layout.matrices[row])
        for gone in old_ids.values():
            self.scene.remove(gone)
        self._meshes = [old_meshes.get(id(geometry)) or Mesh(*geometry) for geometry in layout.meshes]
        self.layout, self.row_ids, self._nudged = layout, ids, {}
        self._add(np.flatnonzero(ids < 0))

    def ids(self, names: Iterable[str]) -> list[int]:
        """Of the shapes at and beneath full names."""
        return [int(self.row_ids[row]) for name in names for row in self.layout.rows(name)]

    def name(self, id: int) -> str:
        place = np.searchsorted(self.row_ids, id, sorter=self._rows_by_id)
        if place == len(self.row_ids) or self.row_ids[self._rows_by_id[place]] != id:
            raise ValueError(f"id is {id}, which is no shape of the stage")
        return self.layout.names[int(self._rows_by_id[place])]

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
