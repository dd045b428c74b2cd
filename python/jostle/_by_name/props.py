"""Which shapes make one prop, and which must stay where they are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable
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
        self._layout, self._rules, self._names = layout, rules, set(names)
        if (roots := rules.fixed_roots()) is None:
            self._names.update(rules.fixed(layout.names))
        #: Beneath these, the rules are asked about each shape as it comes up.
        self._roots = roots or frozenset()

    def has(self, shape: str) -> bool:
        steps = ["", *lineage(shape)] if self._names or self._roots else []
        if not self._names.isdisjoint(steps):
            return True
        return not self._roots.isdisjoint(steps) and bool(
            self._rules.fixed(filter(self._layout.is_shape, steps))
        )

    def holds(self, name: str) -> bool:
        """Whether moving a name would move something that is fixed."""
        return any(map(self.has, self._layout.beneath(name)))

    def refuse(self, names: Iterable[str], verb: str = "moved") -> None:
        for name in filter(self.holds, names):
            shape = next(filter(self.has, (self._layout.names[row] for row in self._layout.rows(name))))
            raise ValueError(f"{name} cannot be {verb}, because {'it' if shape == name else shape} is fixed")


class Props:
    """Every prop of a scene: an asset, or else a shape with its children.

    The largest shape is most likely the ground, so its children are props of their own.
    """

    def __init__(
        self, binding: Binding, rules: Rules, fixed: Iterable[str] = (), whole: Iterable[str] = ()
    ) -> None:
        """`fixed` adds to what the file fixes, and each name in `whole` is one prop, whatever it holds."""
        self.binding, self.rules, self._layout = binding, rules, binding.layout
        self.fixed = Fixed(self._layout, rules, fixed)
        self._middles, self._halves, self._sizes = self._layout.all_boxes()
        self.ground, self._wholes = self._layout.largest(), set(whole)
        #: The prop of each row, and the rows of each prop, as far as they have been asked for.
        self._props: dict[int, str] = {}
        self._rows: dict[str, list[int]] = {}
        self._gone: set[str] = set()

    def _prop_at(self, row: int) -> str:
        if row not in self._props:
            shape, layout, wholes = self._layout.names[row], self._layout, self._wholes
            asset = self.rules.asset(shape)
            is_loose = asset == shape and "[" not in shape

            def is_prop(name: str) -> bool:
                return name in wholes or (is_loose and name != self.ground and layout.is_shape(name))

            self._props[row] = next(filter(is_prop, lineage(asset) if is_loose or wholes else ()), asset)
        return self._props[row]

    def all(self) -> list[str]:
        """Returns every prop that is still there, in the order of the layout."""
        rows: dict[str, list[int]] = defaultdict(list)
        for row in self._layout.in_order(list(range(len(self._layout.names)))):
            rows[self._prop_at(row)].append(row)
        self._rows |= rows
        return [prop for prop in rows if prop not in self._gone]

    def rows(self, prop: str) -> list[int]:
        """Returns them in the order of the layout. A prop that has been removed has none."""
        if prop not in self._rows:
            self._rows[prop] = [row for row in self._layout.rows(prop) if self._prop_at(row) == prop]
        return [] if prop in self._gone else self._rows[prop]

    def of(self, id: int) -> str | None:
        """Returns the prop that a shape is part of, or None for an object that is not in the layout."""
        return None if (row := self.binding.row(id)) is None else self._prop_at(row)

    def of_ground(self) -> str | None:
        return None if self.ground is None else self._prop_at(self._layout.row(self.ground))

    def named(self, ids: Iterable[int]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.of, ids))))

    def ids(self, prop: str) -> list[int]:
        return [self.binding.row_ids.item(row) for row in self.rows(prop)]

    def beneath(self, names: Iterable[str]) -> list[str]:
        """Returns the props that have a shape at or beneath one of the names."""
        return list(dict.fromkeys(self._prop_at(row) for name in names for row in self._layout.rows(name)))

    def meets(self, prop: str, names: Container[str]) -> bool:
        """Whether a prop is among those that `beneath` would return."""
        return any(step in names for row in self.rows(prop) for step in lineage(self._layout.names[row]))

    def is_fixed(self, prop: str) -> bool:
        return any(self.fixed.has(self._layout.names[row]) for row in self.rows(prop))

    def holds_others(self, prop: str) -> bool:
        return not prop.endswith("]") and sum(1 for _ in self._layout.beneath(prop)) > len(self.rows(prop))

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
        rows = [row for prop in props for row in self.rows(prop)]
        middles, halves = self._middles[rows], self._halves[rows]
        return (middles - halves).min(axis=0), (middles + halves).max(axis=0)

    def size(self, prop: str) -> float:
        if len(rows := self.rows(prop)) == 1:
            return float(self._sizes[rows[0]])
        low, high = self.box([prop])
        return float(np.linalg.norm(high - low))

    def near(self, centre: Floats, radius: float) -> list[str]:
        """Returns the props whose boxes reach into a ball."""
        # One axis rules out nearly all of a large set, at a fraction of the cost of three.
        rows = np.flatnonzero(np.abs(self._middles[:, 0] - centre[0]) - self._halves[:, 0] <= radius)
        gaps = np.linalg.norm((np.abs(self._middles[rows] - centre) - self._halves[rows]).clip(0), axis=1)
        return list(dict.fromkeys(map(self._prop_at, self._layout.in_order(rows[gaps <= radius].tolist()))))

    def changes(self, moved: Iterable[int], removed: Iterable[int]) -> Changes:
        """From the ids that the engine reports. The props that it has removed are forgotten."""
        gone = self.named(removed)
        self._gone.update(gone)
        return Changes(self.binding.moves(prop for prop in self.named(moved) if prop not in self._gone), gone)
