"""Which shapes make one prop, and which must stay where they are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._arguments import Floats
from .._binding import Binding
from .._layout.layout import Layout, lineage
from .._layout.props import Rules


class Changes(NamedTuple):
    """What a call has done in the engine, and has still to be written."""

    moves: dict[str, Floats]
    removed: list[str]


class Fixed:
    """The shapes that collide, but that nothing moves: the file's own, and those beneath some more names."""

    def __init__(self, layout: Layout, rules: Rules, names: Iterable[str] = ()) -> None:
        self._layout = layout
        self.rows = {row for name in (*rules.fixed(layout.names), *names) for row in layout.rows(name)}

    def holds(self, name: str) -> bool:
        """Whether moving a name would move something that is fixed."""
        return bool(self.rows) and not self.rows.isdisjoint(self._layout.rows(name))

    def refuse(self, names: Iterable[str], verb: str = "moved") -> None:
        for name in filter(self.holds, names):
            shape = self._layout.names[min(self.rows.intersection(self._layout.rows(name)))]
            raise ValueError(f"{name} cannot be {verb}, because {'it' if shape == name else shape} is fixed")


class Props:
    """Every prop of a scene: an asset, or else a shape with its children.

    The largest shape is most likely the ground, so its children are props of their own.
    """

    def __init__(
        self, binding: Binding, rules: Rules, fixed: Iterable[str] = (), whole: Iterable[str] = ()
    ) -> None:
        """`fixed` adds to what the file fixes, and each name in `whole` is one prop, whatever it holds."""
        self.binding, self.rules, layout = binding, rules, binding.layout
        self.fixed = Fixed(layout, rules, fixed)
        self._middles, self._halves, self._sizes = layout.boxes()
        self.ground = layout.names[self._sizes.argmax()] if layout.names else None
        wholes, parents = set(whole), set(layout.names) - {self.ground}

        def prop_of(shape: str) -> str:
            asset = rules.asset(shape)
            is_loose = asset == shape and "[" not in shape
            steps = lineage(asset) if is_loose or wholes else ()
            return next((one for one in steps if one in wholes or (is_loose and one in parents)), asset)

        self._names = list(map(prop_of, layout.names))
        #: The rows of each prop, in the order of the layout.
        self.rows: dict[str, list[int]] = defaultdict(list)
        for row, name in enumerate(self._names):
            self.rows[name].append(row)
        self._row_ids: list[int] = binding.row_ids.tolist()

    @cached_property
    def _by_id(self) -> dict[int, str]:
        return dict(zip(self._row_ids, self._names, strict=True))

    def of(self, id: int) -> str | None:
        """Returns the prop that a shape is part of, or None for an object that is not in the layout."""
        return self._by_id.get(id)

    def named(self, ids: Iterable[int]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.of, ids))))

    def ids(self, prop: str) -> list[int]:
        return [self._row_ids[row] for row in self.rows[prop]]

    def beneath(self, names: Iterable[str]) -> list[str]:
        """Returns the props that have a shape at or beneath one of the names."""
        rows = self.binding.layout.rows
        return list(dict.fromkeys(self._names[row] for name in names for row in rows(name)))

    def is_fixed(self, prop: str) -> bool:
        return not self.fixed.rows.isdisjoint(self.rows[prop])

    def holds_others(self, prop: str) -> bool:
        return not prop.endswith("]") and len(self.binding.layout.rows(prop)) > len(self.rows[prop])

    def can_remove(self, prop: str) -> bool:
        return not self.is_fixed(prop) and not self.holds_others(prop) and self.rules.can_remove(prop)

    def can_move(self, prop: str) -> bool:
        if self.is_fixed(prop) or self.holds_others(prop):
            return False
        movers = self.rules.movers(prop)
        return bool(movers) and all(mover == prop or prop in lineage(mover) for mover in movers)

    def lock_words(self, prop: str) -> str:
        """Returns words to follow the name of a prop that cannot be moved or removed."""
        if self.is_fixed(prop):
            return "is fixed"
        return "holds other props" if self.holds_others(prop) else "cannot be edited by itself in this file"

    def box(self, props: Iterable[str]) -> tuple[Floats, Floats]:
        """Returns the lowest and the highest corner in the world."""
        rows = [row for prop in props for row in self.rows[prop]]
        middles, halves = self._middles[rows], self._halves[rows]
        return (middles - halves).min(axis=0), (middles + halves).max(axis=0)

    def size(self, prop: str) -> float:
        if len(rows := self.rows[prop]) == 1:
            return float(self._sizes[rows[0]])
        low, high = self.box([prop])
        return float(np.linalg.norm(high - low))

    def near(self, centre: Floats, radius: float) -> list[str]:
        """Returns the props whose boxes reach into a ball."""
        gaps = np.linalg.norm((np.abs(self._middles - centre) - self._halves).clip(0), axis=1)
        return list(dict.fromkeys(self._names[row] for row in np.flatnonzero(gaps <= radius)))

    def changes(self, moved: Iterable[int], removed: Iterable[int]) -> Changes:
        """From the ids that the engine reports. The props that it has removed are forgotten."""
        gone = self.named(removed)
        for prop in gone:
            del self.rows[prop]
        return Changes(self.binding.moves(prop for prop in self.named(moved) if prop in self.rows), gone)
