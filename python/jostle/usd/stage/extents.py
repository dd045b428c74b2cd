"""Keeps stored bounds true after an edit. A stale one would get what has moved culled."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdSkel, Vt

from .edits import Edit, author, samples
from .instances import vectors
from .referrers import with_pins


def _extent(prim: Usd.Prim, time: float | None, now: Usd.TimeCode) -> Vt.Vec3fArray:
    """One that is not animated must hold for every sample of an instancer."""
    positions = prim.GetAttribute("positions")
    times = [time] if time is not None else (positions and positions.GetTimeSamples()) or [now]
    boxes = [UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), at) for at in times]
    corners = [corner for box in boxes if box and box[0][0] <= box[1][0] for corner in box] or [(0, 0, 0)]
    return vectors(np.array([np.min(corners, axis=0), np.max(corners, axis=0)]))


def _hint(prim: Usd.Prim, time: float | None, now: Usd.TimeCode) -> Vt.Vec3fArray:
    """The hints beneath it are trusted, since they may stand for payloads that are not loaded."""
    cache = UsdGeom.BBoxCache(now if time is None else time, ["default"], useExtentsHint=True)
    return UsdGeom.ModelAPI(prim).ComputeExtentsHint(cache)


def _widened(
    hint: Usd.Attribute, time: float | None, now: Usd.TimeCode, moved: list[Usd.Prim]
) -> Vt.Vec3fArray:
    """A hint has two corners for each purpose."""
    prim, corners = hint.GetPrim(), list(hint.Get(Usd.TimeCode.Default() if time is None else time))
    cache, boxes = UsdGeom.BBoxCache(now if time is None else time, ["default"], useExtentsHint=True), []
    for k, purpose in enumerate(UsdGeom.Imageable.GetOrderedPurposeTokens()[: len(corners) // 2]):
        cache.SetIncludedPurposes([purpose])
        box = Gf.Range3d(Gf.Vec3d(corners[2 * k]), Gf.Vec3d(corners[2 * k + 1]))
        for one in moved:
            if one.GetPath().HasPrefix(prim.GetPath()):
                box.UnionWith(cache.ComputeRelativeBound(one, prim).ComputeAlignedRange())
        boxes += [box.min, box.max]
    return vectors(np.array(boxes).reshape(-1, 3))


def stored_bounds(prims: Iterable[Usd.Prim]) -> list[Usd.Attribute]:
    """Returns the bounds that hold the contents of some prims, innermost first."""
    paths = {path: prim.GetStage() for prim in set(prims) for path in prim.GetPath().GetPrefixes()}
    found = []
    for path in sorted(paths, reverse=True):
        prim = paths[path].GetPrimAtPath(path)
        names = ["extent"] * (prim.IsA(UsdGeom.PointInstancer) or prim.IsA(UsdSkel.Root)) + ["extentsHint"]
        found += [one for one in map(prim.GetAttribute, names) if one and one.HasAuthoredValue()]
    return found


def refresh_bounds(prims: Iterable[Usd.Prim], now: Usd.TimeCode, moved: list[Usd.Prim] | None = None) -> None:
    """`prims` are those whose contents have changed. A bound that the edit target cannot set is left.

    With `moved`, a hint only grows to hold those prims, which costs the same however much else it holds.
    """
    for attribute in stored_bounds(prims):
        prim, name, times = attribute.GetPrim(), attribute.GetName(), list(samples(attribute))
        edit = Edit(prim, name, Sdf.ValueTypeNames.Float3Array, dict.fromkeys(times, Sdf.ValueBlock()))
        compute: Callable[..., Any] = _extent if name == "extent" else _hint
        with suppress(ValueError):
            if moved and compute is _hint and prim not in moved:
                author(
                    with_pins([edit._replace(values={t: _widened(attribute, t, now, moved) for t in times})])
                )
            else:
                author(with_pins([edit]))  # USD would take a stored bound for the answer, so it is blocked
                author([edit._replace(values={time: compute(prim, time, now) for time in times})])
