"""Says what became of a gesture's last event: how far it got, and what stopped it or holds it up."""

from dataclasses import dataclass, field

import bpy

from ..common import named
from .gesture import Gesture
from .goals import Goal


@dataclass
class Outcome:
    words: str = ""
    #: Whether it ended short of what was asked.
    fell_short: bool = False
    blockers: list[int] = field(default_factory=list)


def outcome_of(context: bpy.types.Context, gesture: Gesture, goal: Goal | None) -> Outcome:
    """With no goal, the event asked for a seat under the cursor."""
    if gesture.is_unfinished:
        return Outcome("Solving: it will catch up")
    if not gesture.results:
        return Outcome()
    result = next((one for one in gesture.results if one.status == "blocked"), gesture.results[0])
    ids = result.touched if goal is None else result.blockers
    names = named(list(dict.fromkeys(map(gesture.selection.owner_of, ids))))
    if goal is None:
        if not names:
            return Outcome("No surface with room under the cursor", True)
        return Outcome(f"{'Against' if gesture.plumb_line() else 'On'} {names}")
    if result.status != "blocked":
        return Outcome()
    progress = goal.progress(context, result)
    if result.gave_up:
        return Outcome(f"{progress}: the solver gave up, so try it in shorter steps", True)
    return Outcome(f"{progress}: blocked by {names}" if names else progress, True, ids)
