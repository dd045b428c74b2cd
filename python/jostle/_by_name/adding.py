"""Pouring, filling and strewing copies of props."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import ANY, Floats, Integers, floats, number
from .._binding import Binding, centred
from .._engine import Reason
from .._layout import Layout, Prop
from .._layout.layout import Painted
from .._layout.names import AmbiguousNameError, meaning
from .._mesh import Mesh

#: Across more than this many of its own sizes, rounding a prop's position to floats could make it cross.
FLOAT_SPAN = 200


class Copies(NamedTuple):
    """New objects: a copy of prop `which[k]` stands at `matrices[k]`."""

    #: It holds them, under `ids`. It may be a stand-in for the one that was given.
    binding: Binding
    ids: list[int]
    which: Integers
    matrices: Floats
    #: How many were still moving when the steps ran out.
    restless: int


def props_named(
    binding: Binding,
    pattern: str,
    units: Callable[[str], list[str]],
    hidden: Callable[[str], Mapping[str, Layout]],
) -> list[Prop]:
    """Returns what a pattern means among the things that are drawn, or else among those that are not."""
    # Wording the error for an unknown name reads every name, so the hidden prims are tried before that.
    layouts = hidden(pattern) if meaning(binding.layout, pattern) is None else {}
    try:
        found = {} if layouts else {unit: binding.prop(unit) for unit in units(pattern)}
    except ValueError as error:
        if isinstance(error, AmbiguousNameError) or not (layouts := hidden(pattern)):
            raise
    if layouts:
        found = {name: centred(Binding(one).merged(range(len(one.names)))) for name, one in layouts.items()}
    return [Prop(name.rpartition("/")[2], mesh, name, origin) for name, (mesh, origin) in found.items()]


def weights_of(groups: Sequence[Sequence[Prop]], weights: ArrayLike | None) -> list[float] | None:
    """Takes a weight for each prop, or one for each group, which its props share."""
    if weights is None:
        return None
    given, count = floats(weights, "weights", ANY).tolist(), sum(map(len, groups))
    if len(given) == count:
        return list(given)
    if len(given) != len(groups):
        either = f"{len(groups)}, one for each name, or " * (len(groups) != count)
        raise ValueError(
            f"weights has a length of {len(given)}, but needs {either}{count}, one for each prop"
        )
    return [weight / len(group) for weight, group in zip(given, groups, strict=True) for _ in group]


def sizes_of(props: Iterable[Prop]) -> Floats:
    # Given an axis, NumPy adds the squares up itself, in the same way on every machine.
    return np.asarray(np.linalg.norm([np.ptp(prop.geometry.points, axis=0) for prop in props], axis=1))


class Adder:
    def __init__(self, binding: Binding, props: Sequence[Prop], in_floats: bool) -> None:
        """`in_floats` says that the copies will be stored in an instancer."""
        if not props:
            raise ValueError("no prop is named")
        self._binding, self._props, self._in_floats = binding, props, in_floats
        self._meshes = [Mesh(*prop.geometry) for prop in props]

    def _span(self, names: Iterable[str]) -> float:
        rows = [row for name in names for row in self._binding.layout.rows(name)]
        middles, halves, _ = self._binding.layout.boxes(rows)
        return float(np.ptp([*(middles - halves), *(middles + halves)], axis=0).max()) if rows else 0

    def _fit(self, span: float, options: Mapping[str, Any], paint: Mapping[int, Painted]) -> Binding:
        """Returns a binding that leaves room for rounding, and whose meshes are split as they are painted."""
        layout = self._binding.layout
        least = sizes_of(self._props).min() * (1 - number(options.get("size_variation", 0), "size_variation"))
        rounds = layout.single_precision or bool(self._in_floats and span > FLOAT_SPAN * least)
        split = {row: one.geometry for row, one in paint.items() if one.geometry}
        if rounds == layout.single_precision and not split:
            return self._binding
        return self._binding.stand_in(single_precision=rounds, meshes=split)

    def _copies(self, binding: Binding, ids: list[int]) -> Copies:
        scene, numbers = binding.scene, {mesh: k for k, mesh in enumerate(self._meshes)}
        which = np.array([numbers[scene.mesh(id)] for id in ids], np.int64)
        matrices = np.array([scene.matrix(id) for id in ids]).reshape(-1, 4, 4)
        restless = list(getattr(ids, "reasons", {}).values()).count(Reason.OUT_OF_STEPS)
        return Copies(binding, list(ids), which, matrices, restless)

    def scatter(self, **options: Any) -> Copies:  # noqa: ANN401
        binding = self._fit(2 * number(options.get("radius", 1), "radius"), options, {})
        return self._copies(binding, binding.scene.scatter(self._meshes, **options))

    def fill(self, container: Sequence[str], **options: Any) -> Copies:  # noqa: ANN401
        binding = self._fit(self._span(container), options, {})
        return self._copies(binding, binding.scene.fill(self._meshes, binding.ids(container), **options))

    def strew(
        self,
        on: Sequence[str],
        paint_of: Callable[[str], Painted] | None,
        spaced_from: Sequence[str] = (),
        **options: Any,  # noqa: ANN401
    ) -> Copies:
        """`paint_of` gives the density on each shape of `on`."""
        layout = self._binding.layout
        rows = [row for name in on for row in layout.rows(name)]
        paint = {row: paint_of(layout.names[row]) for row in rows} if paint_of else {}
        binding, masks = self._fit(self._span(on), options, paint), {}
        for row, (values, _) in paint.items():
            points = binding.layout.meshes[binding.layout.mesh_indices[row]].points
            masks[int(binding.row_ids[row])] = np.broadcast_to(values, len(points))
        # A prop's geometry is in the world, so it already stands as it should, whichever way is up.
        options.setdefault("matrices", np.tile(np.eye(4), (len(self._meshes), 1, 1)))
        ids = binding.scene.strew(
            self._meshes, binding.ids(on), masks=masks, spaced_from=binding.ids(spaced_from), **options
        )
        return self._copies(binding, ids)
