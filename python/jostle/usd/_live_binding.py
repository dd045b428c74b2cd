"""Keeps an engine scene in step with a layout that changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np

from .. import _engine
from .._binding import Binding
from .._layout.layout import resized
from . import stage as io

#: In place of an id: the engine has no object for the row.
_ABSENT = -1


class LiveBinding(Binding):
    """Shapes that keep their name and their mesh keep their id."""

    def __init__(self, table: io.Table, threads: int) -> None:
        table.take_changed()
        super().__init__(table, threads)
        _engine.take_changes(self.scene._handle)
        self._table, self._settings = table, (table.up, table.single_precision)
        #: The name and the mesh that each row had when the scene last caught up.
        self._shapes = list(zip(table.names, table.mesh_indices.tolist(), strict=True))
        self._uses = Counter(table.mesh_indices.tolist())
        #: The rows that are still to be looked at, and the ids that have left their rows, by name and mesh.
        #: Both outlast a call that is interrupted.
        self._waiting: set[int] = set()
        self._loose: dict[tuple[str, int], int] = {}
        #: The ids that have been moved in the scene alone.
        self._unwritten: set[int] = set()

    def _hear_scene(self) -> None:
        placed, removed = _engine.take_changes(self.scene._handle)
        self._unwritten.update(placed)
        self._waiting.update(rows := self._rows_of(removed))
        self.row_ids[rows] = _ABSENT

    def _rows_of(self, ids: Iterable[int]) -> list[int]:
        return [row for row in map(self.row, ids) if row is not None]

    def _follow_layout(self, ids: Collection[int]) -> None:
        self._waiting.update(self._rows_of(ids))
        self._unwritten.difference_update(ids)

    def note_written(self, names: Iterable[str]) -> None:
        """The stage now has these names where the scene has them, so no move of theirs is left to keep."""
        self._hear_scene()
        self._follow_layout(self.ids(names))

    def catch_up(self, keep_moves: bool = False) -> None:
        """Follows the changes to the layout, and undoes any that were made in the scene alone.

        With `keep_moves`, what was moved in the scene alone stays there, so that it can be written.
        """
        table, scene, count = self._table, self.scene, len(self._table.names)
        if (settings := (table.up, table.single_precision)) != self._settings:
            _engine.reconfigure(scene._handle, *settings)
            self._settings = settings
        self._hear_scene()
        if not keep_moves:
            self._follow_layout(list(self._unwritten))
        self._waiting.update(table.take_changed().tolist(), range(count, len(self._shapes)))
        self._rename(count)

        rows = np.array(sorted(row for row in self._waiting if row < count), np.int64)
        kept = rows[self.row_ids[rows] != _ABSENT]
        self._id_rows[self.row_ids[kept]] = kept
        held = np.array([scene.matrix(id) for id in self.row_ids[kept].tolist()]).reshape(-1, 4, 4)
        for row in kept[(held != table.matrices[kept]).any(axis=(1, 2))]:
            if (id := self.row_ids.item(row)) not in self._unwritten:
                scene.set_matrix(id, table.matrices[row])
        while self._loose:
            scene.remove(self._loose.popitem()[1])
        self._add(rows[self.row_ids[rows] == _ABSENT])
        _engine.take_changes(scene._handle)
        self._waiting, self._nudged = set(), {}

    def _rename(self, count: int) -> None:
        """Gives each waiting row the id that its shape had, in whichever row that was."""
        table, before = self._table, len(self._shapes)
        meshes = [self._shapes[row][1] for row in self._waiting if row < before]
        for row in self._waiting:
            if row < before and (id := self.row_ids.item(row)) != _ABSENT:
                self._loose[self._shapes[row]] = id
        self.row_ids = resized(self.row_ids, count)
        self._shapes[count:] = []
        self._shapes += [("", 0)] * (count - before)
        for row in self._waiting:
            if row < count:
                shape = self._shapes[row] = table.names[row], table.mesh_indices.item(row)
                self.row_ids[row] = self._loose.pop(shape, _ABSENT)
                self._uses[shape[1]] += 1
        self._uses.subtract(meshes)
        for mesh in {mesh for mesh in meshes if not self._uses[mesh]}:
            del self._uses[mesh]
            self._meshes.pop(mesh, None)
