"""Keeps stored bounds true after an edit. A stale one would get what has moved culled."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdSkel, Vt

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


def stored_bounds(prims: Iterable[Usd.Prim]) -> list[Usd.Attribute]:
    """Returns the bounds that hold the contents of some prims, innermost first."""
    paths = {path: prim.GetStage() for prim in set(prims) for path in prim.GetPath().GetPrefixes()}
    found = []
    for path in sorted(paths, reverse=True):
        prim = paths[path].GetPrimAtPath(path)
        names = ["extent"] * (prim.IsA(UsdGeom.PointInstancer) or prim.IsA(UsdSkel.Root)) + ["extentsHint"]
        found += [one for one in map(prim.GetAttribute, names) if one and one.HasAuthoredValue()]
    return found


def refresh_bounds(prims: Iterable[Usd.Prim], now: Usd.TimeCode) -> None:
    """`prims` are those whose contents have changed. A bound that the edit target cannot set is left."""
    for attribute in stored_bounds(prims):
        prim, name, times = attribute.GetPrim(), attribute.GetName(), list(samples(attribute))
        compute: Callable[..., Any] = _extent if name == "extent" else _hint
        # USD would take a stored bound for the answer, so it is blocked first.
        emptied = Edit(prim, name, Sdf.ValueTypeNames.Float3Array, dict.fromkeys(times, Sdf.ValueBlock()))
        with suppress(ValueError):
            author(with_pins([emptied]))
            author([emptied._replace(values={time: compute(prim, time, now) for time in times})])
