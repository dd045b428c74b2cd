"""Erasing props within a ball, and pushing them out of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import floats, number
from .._engine import Reason
from .props import Changes, Props


def _distance(props: Props, prop: str, centre: ArrayLike) -> float:
    return float(np.linalg.norm(np.mean(props.box([prop]), axis=0) - centre))


def dab(
    props: Props,
    names: Sequence[str] | None,
    centre: ArrayLike,
    radius: float,
    *,
    erasing: bool,
    will_turn: Callable[[Sequence[str]], None],
    **options: Any,  # noqa: ANN401
) -> tuple[Changes, dict[str, Reason]]:
    """Acts on the props beneath the names, or else on all that are smaller than the ball but the ground.

    Also returns why each prop that it should have taken is still there.
    """
    scene, near = props.binding.scene, props.near(floats(centre, "centre", 3), number(radius, "radius"))
    ground = props.of_ground()
    if names is None:
        chosen = {prop for prop in near if props.size(prop) < 2 * radius and prop != ground}
    else:
        given = set(names)
        chosen = {prop for prop in near if props.meets(prop, given)}
    can_move = cache(props.can_move)
    own = set(filter(props.can_remove if erasing else can_move, chosen))

    def own_ids(id: int) -> list[int] | None:
        return props.ids(prop) if (prop := props.of(id)) and prop in own else None

    def loose_ids(id: int) -> list[int] | None:
        return props.ids(prop) if (prop := props.of(id)) and prop != ground and can_move(prop) else None

    if props.rules.needs_squaring():
        load = props.named(scene.resting_on([id for prop in own for id in props.ids(prop)], loose_ids))
        will_turn(load if erasing else [*sorted(own), *load])
    call = scene.erase if erasing else scene.push_aside
    result = call(centre, radius, own=own_ids, loose=loose_ids, **options)
    changes = props.changes(result.moved, result.removed)
    held = chosen - own
    locked = [prop for prop in near if prop in held and _distance(props, prop, centre) <= radius]
    left = props.named(result.left)
    return changes, dict.fromkeys(locked, Reason.LOCKED) | dict.fromkeys(left, Reason.SHUT_IN)
