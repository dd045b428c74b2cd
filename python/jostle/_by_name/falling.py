"""Dropping, settling and separating, with the reason for each name that is left."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from .._binding import Binding
from .._engine import Reason
from .._outcome import Outcome
from .props import Fixed


class NamedOutcome(list[str]):
    """The names that a call dealt with.

    Attributes:
        reasons: Why each of the others was left where it is. It is `LOCKED` for one that is fixed. A prop
            whose reason is `OUT_OF_STEPS` has moved, and is in the list too.
    """

    def __init__(self, done: Iterable[str] = (), reasons: Mapping[str, Reason] | None = None) -> None:
        super().__init__(done)
        self.reasons = dict(reasons or {})


def let_go(
    binding: Binding,
    fixed: Fixed,
    units: Sequence[str],
    call: Callable[[list[list[int]]], Outcome],
    will_turn: Callable[[Sequence[str]], None] | None = None,
) -> NamedOutcome:
    """Makes a call on the groups of ids of those units that are not fixed."""
    free = [unit for unit in units if not fixed.holds(unit)]
    if will_turn:
        will_turn(free)
    outcome = call([binding.ids([unit]) for unit in free])
    reasons = dict.fromkeys(set(units).difference(free), Reason.LOCKED)
    reasons |= {free[k]: reason for k, reason in outcome.reasons.items()}
    return NamedOutcome(
        (free[k] for k in outcome), {unit: reasons[unit] for unit in units if unit in reasons}
    )
