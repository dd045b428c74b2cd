"""Which shapes of a layout move as one when they are carried."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Protocol, TypeAlias

from .layout import Layout, lineage, outermost

#: Given the name of a shape, returns that of its prop, or None if it must stay.
PropOf: TypeAlias = Callable[[str], str | None]


class Support(Protocol):
    """What the engine is asked, in the names of shapes."""

    def is_carrier(self, shape: str) -> bool: ...

    def resting(self, prop_of: PropOf) -> set[str]:
        """Returns the shapes that rest on the carriers."""

    def ground(self, shape: str, group: str) -> str | None:
        """Returns what a shape hangs above, if nothing outside its group holds it up."""


class Rules:
    """What a file format says of its names. These answers suit a format that has no locks and no assets."""

    def asset(self, shape: str) -> str:
        """Returns the name of the asset that a shape is part of."""
        return shape

    def shows_all(self, group: str) -> bool:
        """Returns False if a group holds hidden shapes, which must not be moved unseen."""
        return True

    def movers(self, name: str) -> list[str]:
        """Returns what must be moved to carry a name, or nothing if that cannot be edited."""
        return [name]

    def can_remove(self, name: str) -> bool:
        return self.movers(name) == [name]

    def needs_squaring(self) -> bool:
        """Whether some turns may be stored too coarsely to be turned further as they are."""
        return False

    def fixed(self, shapes: Iterable[str]) -> list[str]:
        """Returns those of the shapes that the file says no command may move."""
        return []

    def fixed_roots(self) -> frozenset[str] | None:
        """Returns names at or beneath which all the fixed shapes are, or None if they may be anywhere."""
        return None

    def meant(self) -> list[tuple[str, str]]:
        """Returns the name and the kind of each fault that the file marks as meant."""
        return []


def fixed_shapes(layout: Layout, rules: Rules) -> list[str]:
    if (roots := rules.fixed_roots()) is None:
        return rules.fixed(layout.names)
    return rules.fixed(dict.fromkeys(shape for root in outermost(roots) for shape in layout.beneath(root)))


class Load:
    """Finds the props that rest on some carriers.

    A prop is an asset, or a shape with all that is beneath it. A plain group may be one prop or a whole set,
    so it counts as a prop only if each of its shapes rests on the carriers or hangs above them.
    """

    def __init__(self, layout: Layout, rules: Rules, apart: Iterable[str], support: Support) -> None:
        """`apart` names the carriers, and whatever else must not be carried."""
        self._layout, self._rules, self._apart, self._support = layout, rules, set(apart), support
        self._holders = {step for name in self._apart for step in lineage(name)}
        self._groups: set[str] = set()
        self._fixed: set[str] = set()
        self._found: set[str] = set()

    def _prop_of(self, shape: str) -> str | None:
        if not self._apart.isdisjoint(steps := lineage(shape)):
            return None
        asset = self._rules.asset(shape)
        if asset in self._holders:  # the carrier is a part of this asset, so its parts are the props
            asset = shape
        wholes = (one for one in steps if one == asset or one in self._groups or self._layout.is_shape(one))
        prop = next((one for one in wholes if one not in self._holders), None)
        return None if prop in self._fixed else prop

    def _is_among(self, name: str, shapes: set[str]) -> bool:
        return all(shape in shapes for shape in self._layout.beneath(name))

    def _is_one_prop(self, group: str) -> bool:
        def comes_along(shape: str) -> bool:
            if shape in self._found:
                return True
            ground = None if "[" in shape[len(group) :] else self._support.ground(shape, group)
            return ground is not None and (ground in self._found or self._support.is_carrier(ground))

        return all(map(comes_along, self._layout.beneath(group))) and self._rules.shows_all(group)

    def find(self) -> list[str]:
        """Returns the names to move."""
        tried = set(self._holders)
        while True:
            self._found = self._support.resting(self._prop_of)
            props = sorted({prop for shape in self._found if (prop := self._prop_of(shape))})
            parents = {steps[-2] for prop in props if len(steps := lineage(prop)) > 1} - tried
            tried |= parents
            if groups := set(filter(self._is_one_prop, parents)):
                self._groups |= groups
                continue
            movers = {prop: self._rules.movers(prop) for prop in props}
            stuck = [
                prop
                for prop, names in movers.items()
                if not names or not all(self._is_among(name, self._found) for name in names)
            ]
            if not stuck:
                return outermost(
                    name for names in movers.values() for name in names if self._layout.rows(name)
                )
            self._fixed.update(stuck)
