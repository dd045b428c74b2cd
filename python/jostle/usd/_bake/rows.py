"""Writes a frame's rows on a point instancer or on points."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, Usd, UsdGeom, Vt

from ..._arguments import Floats, Integers
from ..stage.instances import vectors

_NUMBERS = {"bool": np.bool_, "int": np.int32, "float": np.float32, "double": np.float64}


def set_primvar(
    prim: UsdGeom.Boundable, name: str, kind: str, values: NDArray[Any], time: int | None = None
) -> None:
    """Writes one value for each row, of a type such as "float"."""
    array_type = Sdf.ValueTypeNames.Find(kind).arrayType
    primvar = UsdGeom.PrimvarsAPI(prim).CreatePrimvar(name, array_type, "vertex")
    array = array_type.type.pythonClass.FromNumpy(np.ascontiguousarray(values, _NUMBERS[kind]))
    primvar.Set(array, Usd.TimeCode.Default() if time is None else time)


def box(positions: Floats | NDArray[np.float32], reach: Floats | float = 0.0) -> Vt.Vec3fArray:
    """Returns the extent of balls of radius `reach`."""
    if not len(positions):
        return Vt.Vec3fArray(2)
    # NumPy finds the least of a long row many times faster than that of a long column.
    axes: NDArray[Any] = np.ascontiguousarray(positions.T)
    return vectors(np.array([(axes - reach).min(axis=1), (axes + reach).max(axis=1)]))


def set_motion(
    prim: UsdGeom.PointInstancer | UsdGeom.Points, time: int, ids: Integers, velocities: Floats
) -> None:
    """With velocities, a renderer does not blend toward the next frame, whose rows may be other things."""
    prim.CreateIdsAttr().Set(Vt.Int64Array.FromNumpy(ids), time)
    prim.CreateVelocitiesAttr().Set(vectors(velocities), time)


def set_places(
    instancer: UsdGeom.PointInstancer,
    time: int,
    shapes: NDArray[np.int32],
    positions: Floats,
    scales: Floats,
    reach: float,
) -> None:
    """No prototype reaches further than `reach` from its origin."""
    instancer.CreateProtoIndicesAttr().Set(Vt.IntArray.FromNumpy(shapes), time)
    instancer.CreatePositionsAttr().Set(vectors(positions), time)
    instancer.CreateScalesAttr().Set(vectors(scales), time)
    largest = np.maximum(np.maximum(scales[:, 0], scales[:, 1]), scales[:, 2])
    instancer.CreateExtentAttr().Set(box(positions, reach * largest), time)
