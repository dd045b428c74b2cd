"""Turns what a `School` or a `Shot` is given into what the engine takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from . import _engine, controls
from ._arguments import ANY, Floats, floats, number
from ._school_data import Repeller

#: Times, and a value or a point for each.
Keys: TypeAlias = tuple[ArrayLike, ArrayLike]

#: The controls that take keys, in the order of the engine's numbers for them.
KEYABLE = tuple(name for name, spec in controls.SCHOOL.items() if spec.keyable)


def pair(keys: Keys | None, name: str) -> Keys:
    """None stands for no keys."""
    if keys is not None and (not isinstance(keys, tuple | list) or len(keys) != 2):
        raise ValueError(f"{name} must be a pair: its times, and where or what it is at each")
    return keys or ((), ())


def point_keys(times: ArrayLike, points: ArrayLike, owner: str = "") -> tuple[Floats, Floats]:
    return floats(times, f"{owner}times", ANY), floats(points, f"{owner}points", ANY, 3)


def named_point_keys(keys: Keys | None, name: str) -> tuple[Floats, Floats]:
    return point_keys(*pair(keys, name), f"{name} ")


def control_keys(control: str, times: ArrayLike, values: ArrayLike) -> tuple[int, tuple[Floats, Floats]]:
    if control not in KEYABLE:
        raise ValueError(f"control is {control!r}, but only {', '.join(KEYABLE)} take keys")
    keys = floats(times, f"{control} times", ANY), floats(values, f"{control} values", ANY)
    return KEYABLE.index(control), keys


def repeller_rows(repellers: Iterable[Repeller]) -> list[tuple[tuple[Floats, Floats], float, bool]]:
    rows = []
    for k, one in enumerate(repellers):
        if not isinstance(one, Repeller):
            raise ValueError(f"repellers[{k}] must be a jostle.Repeller, not {type(one).__name__}")
        name = f"repellers[{k}] "
        keys = point_keys(one.times, one.points, name)
        rows.append((keys, number(one.radius, f"{name}radius"), bool(one.startle)))
    return rows


def fish_override(given: Mapping[str, Any]) -> _engine.FishOverride:
    """Takes the keyword arguments of `School.override`."""
    changes = _engine.FishOverride()
    controls.fill(changes, controls.OVERRIDE, given)
    changes.direct(
        named_point_keys(given.get("target"), "target"),
        floats(given.get("leaps", ()), "leaps", ANY),
        named_point_keys(given.get("marks"), "marks"),
    )
    return changes


def override_of(changes: _engine.FishOverride) -> dict[str, Any]:
    """Returns the keyword arguments of `School.override`."""
    target, leaps, marks = changes.direction()
    return {**controls.read(changes, controls.OVERRIDE), "target": target, "leaps": leaps, "marks": marks}
