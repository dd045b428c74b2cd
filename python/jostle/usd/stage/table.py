"""A layout whose rows come, go and change one at a time."""

from __future__ import annotations

import re
from bisect import bisect_left, insort
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._layout.layout import Floats, Integers, Layout, lineage, resized, spans_beneath, transform_faults
from .catalogue import Catalogue
from .nodes import Tree
from .reading import composition_faults

#: Up to this many names are put into the sorted list one by one. For more, a pass over all is quicker.
_FEW_NAMES = 150
_COLUMNS = ("mesh_indices", "matrices", "assets", "_origins", "_middles", "_halves", "_sizes")
#: The start of a part of a pattern that is no glob, and then the instance that it names, if any.
_HEAD = re.compile(r"([^*?\[]*)(?:(\[\d+\])|(\[\*\]))?")


def _composition_faults(catalogue: Catalogue) -> list[str]:
    return composition_faults(catalogue.stage)


class Batch(NamedTuple):
    """Shapes in the world."""

    names: list[str]
    meshes: Integers
    matrices: Floats
    assets: Integers
    #: (n, 4): the index of the node, the number of the prototype or -1 for the node's own shape, the index of
    #: the point instance, and the shape's place within the prototype.
    origins: Integers


class Table(Layout):
    """It has the shapes that `read_layout` would give, to the bit, though in other rows.

    Whatever it lists, it lists in the order of that layout.
    """

    def __init__(self) -> None:
        self._empty()

    def _empty(self) -> None:
        super().__init__([], [], np.zeros(0, np.int64), np.zeros((0, 4, 4)), np.zeros(0, np.int64))
        self._origins = np.zeros((0, 4), np.int64)
        #: A size is not a number until the box has been worked out.
        self._middles, self._halves, self._sizes = np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0)
        self._largest: tuple[str, float] | None = None
        self._rows = {}
        self._sorted: list[str] = []
        #: Why each shape with a bad transform is left out, and its origin.
        self.bad_shapes: dict[str, tuple[str, Integers]] = {}
        self._changed: list[Integers] = []

    def start(self, tree: Tree) -> None:
        """Takes out every row. The next ones are the shapes of this tree."""
        self._empty()
        self._tree = tree

    def take_changed(self) -> Integers:
        """Returns the rows that have changed or have been added since the last call, ascending."""
        changed, self._changed = np.unique(np.concatenate([np.zeros(0, np.int64), *self._changed])), []
        return changed[changed < len(self.names)]

    def change(self, going: set[str], batches: Iterable[Batch]) -> None:
        """Writes the batches, and takes out the names that are `going` and in none of them."""
        for name in going.intersection(self.bad_shapes):
            del self.bad_shapes[name]
        count = len(self.names)
        for batch in batches:
            going.difference_update(names := self._put(batch))
            going.update(set(batch.names).difference(names) if names is not batch.names else ())
        new, gone = self.names[count:], {name for name in going if name in self._rows}
        self._take_out(gone)
        if len(new) + len(gone) > _FEW_NAMES:
            self._sorted = sorted([name for name in self._sorted if name not in gone] + new)
        else:
            for name in gone:
                del self._sorted[bisect_left(self._sorted, name)]
            for name in new:
                insort(self._sorted, name)
        vars(self).pop("skipped", None)

    def _put(self, batch: Batch) -> list[str]:
        """Returns the names of the shapes that are sound."""
        for name in batch.names if self.bad_shapes else ():
            self.bad_shapes.pop(name, None)
        if faults := transform_faults(batch.matrices):
            self.bad_shapes |= {batch.names[k]: (fault, batch.origins[k]) for k, fault in faults.items()}
            kept = np.delete(np.arange(len(batch.names)), list(faults))
            batch = Batch._make([[batch.names[k] for k in kept], *(column[kept] for column in batch[1:])])
        known = self._rows
        if new := [name for name in batch.names if name not in known]:
            known.update(zip(new, range(len(known), len(known) + len(new)), strict=True))
            self.names += new
            self._resize()
        rows = np.array([known[name] for name in batch.names], np.int64)
        for column, values in zip(_COLUMNS, batch[1:], strict=False):
            getattr(self, column)[rows] = values
        self.matrices[rows, 3], self._sizes[rows] = (0, 0, 0, 1), np.nan
        self._changed.append(rows)
        return batch.names

    def _take_out(self, names: set[str]) -> None:
        """The last rows fill the holes, so that no other row moves."""
        count, freed = len(self.names) - len(names), {self._rows.pop(name) for name in names}
        holes = sorted(row for row in freed if row < count)
        last = [row for row in range(count, len(self.names)) if row not in freed]
        for hole, row in zip(holes, last, strict=True):
            self.names[hole] = self.names[row]
            self._rows[self.names[row]] = hole
        for column in (getattr(self, name) for name in _COLUMNS) if holes else ():
            column[holes] = column[last]
        del self.names[count:]
        self._resize()
        self._changed.append(np.array(holes, np.int64))

    def _resize(self) -> None:
        for column in _COLUMNS:
            setattr(self, column, resized(getattr(self, column), len(self.names)))

    def rows_by_name(self) -> Iterator[int]:
        return map(self._rows.__getitem__, self._sorted)

    def beneath(self, name: str) -> Iterator[str]:
        return (self._sorted[place] for span in spans_beneath(self._sorted, name) for place in span)

    def count_beneath(self, name: str) -> int:
        return sum(map(len, spans_beneath(self._sorted, name)))

    def rows(self, name: str) -> list[int]:
        return self.in_order([self._rows[shape] for shape in self.beneath(name)])

    def _order(self, origins: Integers) -> Integers:
        """A walk lists all the plain shapes first, and then the instances."""
        nodes, which = np.unique(origins[:, 0], return_inverse=True)
        ranks = np.argsort(self._tree.in_order(nodes.tolist()))[which]
        return np.lexsort((*origins[:, :0:-1].T, ranks, origins[:, 1] >= 0))

    def in_order(self, rows: list[int]) -> list[int]:
        return [rows[k] for k in self._order(self._origins[rows]).tolist()] if len(rows) > 1 else rows

    @cached_property
    def skipped(self) -> list[str]:  # type: ignore[override]
        names = list(self.bad_shapes)
        order = self._order(np.array([self.bad_shapes[name][1] for name in names])) if names else ()
        bad = [f"{names[k]}: {self.bad_shapes[names[k]][0]}" for k in order]
        return self._tree.faults() + Catalogue.of(self._tree.stage).memo(_composition_faults) + bad

    def _holders(self, part: str) -> list[Collection[str]] | None:
        """Returns names that hold every path with a part like this, or None if it could be anywhere."""
        tree, head = self._tree, _HEAD.match(part)
        if head is None or not head[1]:
            return None
        is_exact = head[1] == part or head[2] or head[3]
        own, within = (
            [index[key] for key in ([head[1]] if is_exact else index.starting_with(head[1]))]
            for index in (tree.called, tree.called_within)
        )
        if head[2]:
            own = [[name + head[2] for name in names] for names in own]
        return own + [tree.contents[key.partition(" ")[0]] for keys in within for key in keys]

    def paths(self, pattern: str) -> Collection[str]:
        """Only the shapes beneath the rarest part of the pattern are looked at."""
        found = (self._holders(part) for part in pattern.strip("/").split("/"))
        holders, least = {""}, len(self.names)
        for groups in sorted((one for one in found if one is not None), key=lambda one: sum(map(len, one))):
            if sum(map(len, groups)) < least:
                names = set[str]().union(*groups)
                if (count := sum(map(self.count_beneath, names))) < least:
                    holders, least = names, count
        rows = self.in_order(list({self._rows[shape] for name in holders for shape in self.beneath(name)}))
        return dict.fromkeys(path for row in rows for path in lineage(self.names[row]))

    def all_boxes(self) -> tuple[Floats, Floats, Floats]:
        if rows := np.flatnonzero(np.isnan(self._sizes)).tolist():
            self._middles[rows], self._halves[rows], self._sizes[rows] = self.boxes(rows)
            if self._largest and self._sizes[rows].max() >= self._largest[1]:
                self._largest = None
        return self._middles, self._halves, self._sizes

    def largest(self) -> str | None:
        """The answer is kept, since a floor of like tiles would have them all put in order each time."""
        sizes = self.all_boxes()[2]
        name, size = self._largest or ("", 0)
        if name in self._rows and sizes[self._rows[name]] == size:
            return name
        found = super().largest()
        self._largest = None if found is None else (found, sizes[self._rows[found]])
        return found
