"""Props to one point instancer and back, for a live stage and for the command line alike."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np
from pxr import Usd

from .._arguments import Floats, Progress, report
from .._by_name.props import Props
from .._layout.matrices import affine
from . import stage as io

#: A prop that rounding shifts by less than this share of its size cannot come to cross anything.
_HARMLESS = 2e-5


def _convertible(props: Props, names: list[str]) -> list[str]:
    props.fixed.refuse(names, "converted")
    for name in filter(props.holds_others, names):
        raise ValueError(f"{name} cannot be converted, because it holds other props")
    return names


def _rounded_clear(props: Props, names: Sequence[str], nearest: Floats, beyond: Floats) -> Floats:
    """Returns each prop's shift to floats: to the nearest, unless it would cross something there."""
    if (np.linalg.norm(nearest, axis=1) <= _HARMLESS * np.array([props.size(one) for one in names])).all():
        return nearest
    layout, shifts, numbers = props.binding.layout, nearest.copy(), {name: k for k, name in enumerate(names)}
    trial = props.binding.stand_in(single_precision=False)
    before, stuck = set(trial.overlaps()), list(names)
    for sides in itertools.product((False, True), repeat=3):
        for name in stuck:
            k = numbers[name]
            shifts[k] = np.where(sides, beyond[k], nearest[k])
            for row in props.rows(name):
                trial.scene.set_matrix(trial.row_ids[row], affine(offset=shifts[k]) @ layout.matrices[row])
        # Of two that cross, only one tries another place.
        pairs = (
            [one for one in props.beneath(pair) if one in numbers] for pair in set(trial.overlaps()) - before
        )
        if not (stuck := sorted({max(pair) for pair in pairs if pair})):
            return shifts
    raise ValueError(
        f"{stuck[0]} would cross something once its position is rounded to an instancer's floats; "
        "convert props that lie closer together"
    )


def to_instancer(
    stage: Usd.Stage,
    time: float | None,
    props: Props,
    names: Sequence[str],
    name: str,
    progress: Progress | None,
) -> tuple[str, list[str]]:
    """Returns the instancer's path, and the props that became its instances, in order."""
    if not (chosen := _convertible(props, props.beneath(names))):
        raise ValueError("no prop is named")
    conversion = io.Conversion(stage, chosen, time)
    shifts = _rounded_clear(props, chosen, *conversion.roundings())
    return conversion.to_instancer(name, shifts, partial(report, progress, what="conversion")), chosen


def to_prims(
    stage: Usd.Stage,
    time: float | None,
    props: Props,
    names: Sequence[str],
    name: str,
    progress: Progress | None,
) -> dict[str, str]:
    """Returns the path of the new prim for each point instance beneath the names."""
    if not (chosen := _convertible(props, [prop for prop in props.beneath(names) if prop.endswith("]")])):
        raise ValueError(
            f"{names[0]} has no point instances that can be edited" if names else "no prop is named"
        )
    chosen.sort(key=lambda one: (one.partition("[")[0], int(one.partition("[")[2][:-1])))
    paths = io.Conversion(stage, chosen, time).to_prims(name, partial(report, progress, what="conversion"))
    return dict(zip(chosen, paths, strict=True))
