"""Values to author, gathered first so that a refusal leaves the stage as it was."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from pxr import Sdf, Usd

from .undoing import check_editable, will_edit

#: Maya's USD plug-in declares this metadatum, and sets it when an artist locks a channel.
_LOCK = "mayaLock"
_BATCH = 1000
_Item = TypeVar("_Item")


class Edit(NamedTuple):
    prim: Usd.Prim
    attribute: str
    kind: Sdf.ValueTypeName
    #: By time code; None is the default time.
    values: dict[float | None, object]


def samples(attribute: Usd.Attribute) -> dict[float | None, Any]:
    """Its default and every time sample: one value in a stronger layer would hide all the others."""
    if not attribute:
        return {}
    values = {None: attribute.Get()} | {time: attribute.Get(time) for time in attribute.GetTimeSamples()}
    return {time: value for time, value in values.items() if value is not None}


def is_locked(attribute: Usd.Attribute) -> bool:
    return bool(attribute and attribute.HasAuthoredMetadata(_LOCK) and attribute.GetMetadata(_LOCK) == "on")


def check_unlocked(attribute: Usd.Attribute) -> None:
    if is_locked(attribute):
        raise ValueError(
            f"{attribute.GetPrimPath()} cannot be moved that way, because its {attribute.GetName()} is locked"
        )


def batches(items: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
    """Splits prims among change blocks.

    With no block, the stage is composed again for each prim. In one block, USD's work grows with the square
    of their number.
    """
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def check(edit: Edit) -> None:
    check_unlocked(edit.prim.GetAttribute(edit.attribute))
    stage = edit.prim.GetStage()
    target, layers = stage.GetEditTarget().GetLayer(), stage.GetLayerStack()
    check_editable(stage)
    if target not in layers or not (attribute := edit.prim.GetAttribute(edit.attribute)):
        return
    stronger = layers[: layers.index(target)]
    for spec in attribute.GetPropertyStack(Usd.TimeCode.Default()):
        if spec.layer in stronger and (spec.HasDefaultValue() or spec.HasInfo("timeSamples")):
            raise ValueError(
                f"{edit.prim.GetPath()} cannot be moved in this layer, because the stronger "
                f"{spec.layer.GetDisplayName()} sets its {edit.attribute}"
            )


def author(edits: Iterable[Edit]) -> None:
    edits = list(edits)
    for edit in edits:
        check(edit)
    for prim, name, kind, values in edits:
        will_edit(prim.GetStage(), prim.GetPath())
        attribute = prim.GetAttribute(name) or prim.CreateAttribute(name, kind, False)
        for time, value in values.items():
            attribute.Set(value, Usd.TimeCode.Default() if time is None else time)
