"""What a call that drops, settles, separates or pours gives back."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping

from ._engine import GroupsResult, Reason


class NotAtRestWarning(RuntimeWarning):
    """Some props were still moving when a call ran out of steps. They may be settled again."""


class Outcome(list[int]):
    """The ids, or the indices of the groups, that a call dealt with.

    Attributes:
        reasons: Why each of the others was left where it is. A prop whose reason is `OUT_OF_STEPS` has moved,
            and is in the list too.
    """

    def __init__(self, done: Iterable[int] = (), reasons: Mapping[int, Reason] | None = None) -> None:
        super().__init__(done)
        self.reasons = dict(reasons or {})


def outcome(done: list[int], reasons: Mapping[int, Reason], depth: int = 0) -> Outcome:
    """Also warns of props that ran out of steps. `depth` counts the calls between this and the public one."""
    if restless := list(reasons.values()).count(Reason.OUT_OF_STEPS):
        message = f"{restless} of {len(done)} props had not come to rest when the steps ran out"
        warnings.warn(message, NotAtRestWarning, stacklevel=3 + depth)
    return Outcome(done, reasons)


def outcome_of_groups(result: GroupsResult) -> Outcome:
    return outcome(result.done, result.reasons, depth=1)
