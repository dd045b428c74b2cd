"""Keeps an edit of one prim out of the prims that refer to it.

A prim that references, inherits, specializes or loads another, or one of its ancestors, takes every opinion
that it does not override. So it is given its present values as its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from pxr import Pcp, Sdf, Usd, UsdGeom

from .edits import Edit, samples
from .undoing import will_edit

_Value = TypeVar("_Value")


def referrers(prim: Usd.Prim) -> list[Usd.Prim]:
    """Returns the other prims that would take an opinion which the edit target holds for a prim."""
    if prim.IsPseudoRoot():
        return []
    stage = prim.GetStage()
    target = stage.GetEditTarget()
    # The public way is to search the index of every prim, which is too slow for each step of a drag.
    cache, site = stage._GetPcpCache(), target.MapToSpecPath(prim.GetPath())
    paths = {
        found.indexPath
        for stack in cache.FindAllLayerStacksUsingLayer(target.GetLayer())
        for found in cache.FindSiteDependencies(stack, site, Pcp.DependencyTypeAnyIncludingVirtual)
    }
    return list(filter(None, map(stage.GetPrimAtPath, sorted(paths - {prim.GetPath()}))))


def refusal(prim: Usd.Prim, referrer: Usd.Prim) -> ValueError:
    """For a referrer that can hold no opinion of its own."""
    while referrer.IsInstanceProxy():
        referrer = referrer.GetParent()
    return ValueError(
        f"{prim.GetPath()} cannot be edited, because the instance {referrer.GetPath()} refers to it, and "
        "would change too"
    )


def _opinions(attribute: Usd.Attribute) -> list[Sdf.AttributeSpec]:
    stack = attribute.GetPropertyStack(Usd.TimeCode.Default()) if attribute else []
    return [spec for spec in stack if any(map(spec.HasInfo, ("default", "timeSamples", "spline")))]


def _would_take(referrer: Usd.Prim, edit: Edit) -> bool:
    if edit.attribute.startswith("xformOp:"):
        order = UsdGeom.Xformable(referrer).GetXformOpOrderAttr()
        if edit.attribute not in (name.removeprefix("!invert!") for name in (order and order.Get()) or ()):
            return False
    own, given = (_opinions(prim.GetAttribute(edit.attribute)) for prim in (referrer, edit.prim))
    if not own:
        return True
    outranks = any(spec in own[1:] for spec in given) and own[0] not in given
    is_local = own[0].path.GetPrimPath() == referrer.GetPath() and referrer.GetStage().HasLocalLayer(
        own[0].layer
    )
    return not (outranks or is_local)


def with_pins(edits: Sequence[Edit]) -> list[Edit]:
    """Adds the edits that keep the referrers as they are."""
    found = {prim: referrers(prim) for prim in {edit.prim for edit in edits}}
    every = {(edit.prim, edit.attribute): edit for edit in edits}
    for edit in edits:
        for referrer in found[edit.prim]:
            if (referrer, edit.attribute) not in every and _would_take(referrer, edit):
                if referrer.IsInstanceProxy():
                    raise refusal(edit.prim, referrer)
                blank: dict[float | None, Any] = {
                    None: [] if edit.attribute == "xformOpOrder" else Sdf.ValueBlock()
                }
                values = samples(referrer.GetAttribute(edit.attribute)) or blank
                every[referrer, edit.attribute] = edit._replace(prim=referrer, values=values)
    return list(every.values())


@contextmanager
def pinning(
    prim: Usd.Prim, read: Callable[[Usd.Prim], _Value], write: Callable[[Usd.Prim, _Value], object]
) -> Iterator[None]:
    """Writes back whatever the block changes in a prim's referrers. Use it within `all_or_nothing`."""
    before = {referrer.GetPath(): read(referrer) for referrer in referrers(prim)}
    will_edit(prim.GetStage(), prim.GetPath())
    yield
    for path, value in before.items():
        if read(referrer := prim.GetStage().GetPrimAtPath(path)) != value:
            if referrer.IsInstanceProxy():
                raise refusal(prim, referrer)
            will_edit(prim.GetStage(), path)
            write(referrer, value)
