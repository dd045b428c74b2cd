"""Puts into words why a command left some objects as they were."""

from collections import defaultdict
from collections.abc import Mapping

import bpy

from .common import jostle, named

#: For each object, the reason, in words that can follow its name.
Left = dict[bpy.types.Object, str]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def in_sentences(left: Mapping[bpy.types.Object, str]) -> str:
    """Objects that were left for the same reason share a clause."""
    alike = defaultdict(list)
    for obj in sorted(left, key=lambda obj: obj.name):
        alike[left[obj]].append(obj)
    return "; ".join(
        f"{'each of ' * (len(objects) > 1)}{named(objects)} {words}" for words, objects in alike.items()
    )


def report_left(
    operator: bpy.types.Operator,
    heading: str,
    reasons: Mapping[bpy.types.Object, jostle.Reason],
    refused: Mapping[bpy.types.Object, str] | None = None,
) -> None:
    """Warns of what the engine left, and of what was `refused` before the engine was asked."""
    restless = [obj for obj, reason in reasons.items() if reason is jostle.Reason.OUT_OF_STEPS]
    left = {obj: why.words for obj, why in reasons.items() if why is not jostle.Reason.OUT_OF_STEPS}
    left.update(refused or {})
    parts = [f"{heading}: {in_sentences(left)}"] if left else []
    if restless:
        words = in_sentences(dict.fromkeys(restless, jostle.Reason.OUT_OF_STEPS.words))
        parts.append(f"Settle again: {words}")
    if parts:
        operator.report({"WARNING"}, ". ".join(parts))
