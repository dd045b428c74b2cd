"""Carrying and placing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from .._binding import Binding
from .._layout.props import Load, PropOf, Rules, fixed_shapes


class _Support:
    def __init__(self, binding: Binding, carriers: Sequence[str]) -> None:
        self._binding, self._ids = binding, binding.ids(carriers)
        self._shapes = set(map(binding.name, self._ids))

    def is_carrier(self, shape: str) -> bool:
        return shape in self._shapes

    def resting(self, prop_of: PropOf) -> set[str]:
        binding = self._binding

        def prop_ids(id: int) -> list[int]:
            return binding.ids([prop]) if (prop := prop_of(binding.name(id))) else []

        return set(map(binding.name, binding.scene.resting_on(self._ids, prop_ids)))

    def ground(self, shape: str, group: str) -> str | None:
        binding = self._binding
        line = binding.scene.plumb_line(binding.ids([shape]), binding.ids([group]))
        return None if line is None else binding.name(line.ground)


def load_of(binding: Binding, rules: Rules, units: Sequence[str], staying: Iterable[str] = ()) -> list[str]:
    """Returns the names of the props that rest on the units, but for those that are `staying` or fixed."""
    fixed = map(rules.asset, fixed_shapes(binding.layout, rules))
    return Load(binding.layout, rules, [*units, *staying, *fixed], _Support(binding, units)).find()


def place_each(
    binding: Binding,
    units: Sequence[str],
    on: Sequence[str],
    *,
    align: bool,
    spin: float,
    carry: Rules | None,
    will_turn: Callable[[Sequence[str]], None],
) -> dict[str, list[str]]:
    """Seats each unit at its own spot on the target. Returns those that found room, each with its load."""
    moving = set(binding.ids(units))
    if not (target := [id for id in binding.ids(on) if id not in moving]):
        raise ValueError(f"{on[0]} cannot be placed on itself" if on else "on names nothing")
    loads: dict[str, list[str]] = {}
    staying = [*units, *on]
    for unit in units:
        loads[unit] = load_of(binding, carry, [unit], staying) if carry else []
        staying += loads[unit]
    if align or spin:
        will_turn([name for unit in units for name in (unit, *loads[unit])])
    return {
        unit: load
        for unit, load in loads.items()
        if binding.scene.place_on(binding.ids([unit]), target, align, spin, binding.ids(load))
    }
