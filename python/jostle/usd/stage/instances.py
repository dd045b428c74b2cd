"""Moves single instances of a point instancer, at every one of its time samples."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom, Vt

from ..._layout.layout import Floats
from ..._layout.matrices import affine, motion, product, quaternion, rotation, turn_and_scale, unit_rows
from .edits import Edit, samples
from .reading import instance_matrices

_TYPES = Sdf.ValueTypeNames
#: Older USD has only halves, which are off by up to 0.044 degrees.
HAS_FLOAT_ORIENTATIONS = hasattr(UsdGeom.PointInstancer, "GetOrientationsfAttr")


def vectors(rows: Floats) -> Vt.Vec3fArray:
    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(rows, np.float32))


def orientations(quaternions: Floats, halves: bool) -> object:
    if halves:
        return Vt.QuathArray.FromNumpy(np.ascontiguousarray(quaternions, np.float16))
    return Vt.QuatfArray.FromNumpy(np.ascontiguousarray(quaternions, np.float32))


def has_only_halves(instancer: UsdGeom.PointInstancer, time: Usd.TimeCode) -> bool:
    has_floats = HAS_FLOAT_ORIENTATIONS and instancer.GetOrientationsfAttr().Get(time)
    return bool(not has_floats and instancer.GetOrientationsAttr().Get(time))


def _nearest_turn(linear: Floats, scale: Floats) -> Floats:
    left, _, right = np.linalg.svd(linear / np.where(scale == 0, 1, scale))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    return np.asarray(left @ right)


def squared(instancer: UsdGeom.PointInstancer, indices: list[int], time: Usd.TimeCode) -> list[Floats]:
    """Tiny moves, in the instancer's space, that take the shear out of instances.

    Halves are not quite of unit length, and USD does not normalise them. An instance loses that trace of
    shear when it is turned, which is enough to make it cross what it rests on, unless it went beforehand.
    """
    matrices, scales = instance_matrices(instancer, time), instancer.GetScalesAttr().Get(time)
    moves = []
    for index in indices:
        scale, old = np.array(scales[index] if scales else (1, 1, 1), np.float64), matrices[index]
        moves.append(motion(old, affine(_nearest_turn(old[:3, :3], scale) * scale, old[:3, 3])))
    return moves


def move_instances(
    instancer: UsdGeom.PointInstancer, moves: Mapping[int, Floats], time: Usd.TimeCode
) -> list[Edit]:
    """`moves` are in the instancer's space, by index at `time`. Where there are ids, they are followed."""
    prim, before = instancer.GetPrim(), instance_matrices(instancer, time)
    indices, move = np.array(list(moves)), np.array(list(moves.values()))
    if indices.max() >= len(before):
        raise ValueError(f"the stage has no {prim.GetPath()}[{indices.max()}]")
    all_scales = instancer.GetScalesAttr().Get(time)
    old_scales = np.array(all_scales, np.float64)[indices] if all_scales else np.ones((len(indices), 3))
    turns, factors = np.tile([0.0, 0, 0, 1], (len(indices), 1)), np.ones((len(indices), 3))
    halves = instancer.GetOrientationsAttr()
    floats = instancer.GetOrientationsfAttr() if HAS_FLOAT_ORIENTATIONS else None
    source = floats if floats and floats.Get(time) else halves
    stored = np.array(source.Get(time) or [], np.float64).reshape(-1, 4)
    for k, index in enumerate(indices):
        if np.array_equal(move[k, :3, :3], np.eye(3)):
            continue
        # The first choice is exact for an instance that was `squared` before it was moved.
        split = turn_and_scale(move[k, :3, :3] @ before[index, :3, :3], old_scales[k], within=1e-5)
        if split is None:
            old_turn = _nearest_turn(before[index, :3, :3], old_scales[k])
            split = turn_and_scale(move[k, :3, :3] @ (old_turn * old_scales[k]), old_scales[k], within=2e-3)
        if split is None:
            raise ValueError(f"{prim.GetPath()}[{index}] would be sheared, which a point instance cannot be")
        turns[k] = quaternion(split[0] @ rotation(stored[index] if len(stored) else turns[k]).T)
        factors[k] = np.divide(split[1], old_scales[k], out=np.ones(3), where=old_scales[k] != 0)

    ids = instancer.GetIdsAttr()
    moved_ids = (
        np.array(ids.Get(time))[indices] if np.size(ids.Get(time)) == len(before) and ids.Get(time) else None
    )

    def changed(
        attribute: Usd.Attribute, change: Callable[[Floats, Any], Floats], blank: tuple[int, ...] = ()
    ) -> dict[float | None, Floats]:
        given = {when: rows for when, rows in samples(attribute).items() if len(rows)}
        if blank and not given:
            given = {
                when: np.tile(blank, (len(rows), 1))
                for when, rows in samples(instancer.GetProtoIndicesAttr()).items()
            }
        arrays = {when: np.array(rows, np.float64) for when, rows in given.items()}
        for when, array in arrays.items():
            present = None if moved_ids is None else ids.Get(Usd.TimeCode.Default() if when is None else when)
            if moved_ids is not None and present is not None and len(present) == len(array):
                _, rows, which = np.intersect1d(present, moved_ids, return_indices=True)
            else:
                which = np.flatnonzero(indices < len(array))
                rows = indices[which]
            array[rows] = change(array[rows], which)
        return arrays

    def carried(rows: Floats, which: Any) -> Floats:  # noqa: ANN401
        return np.asarray(np.einsum("kij,kj->ki", move[which, :3, :3], rows))

    columns = {
        "positions": changed(instancer.GetPositionsAttr(), lambda p, k: carried(p, k) + move[k, :3, 3])
    }
    edits = []
    if np.abs(factors - 1).max() > 5e-7:
        columns["scales"] = changed(instancer.GetScalesAttr(), lambda s, k: s * factors[k], (1, 1, 1))
    if not (move[:, :3, :3] == np.eye(3)).all():
        for name in ("velocities", "accelerations"):
            columns[name] = changed(prim.GetAttribute(name), carried)
    if np.abs(turns[:, :3]).max() > 1e-9:
        columns["angularVelocities"] = changed(
            instancer.GetAngularVelocitiesAttr(), lambda w, k: np.einsum("kij,kj->ki", rotation(turns[k]), w)
        )
        turned = changed(source, lambda q, k: product(turns[k], unit_rows(q)), (0, 0, 0, 1))
        # Halves are kept up as well, for readers that know no better.
        for attribute in filter(None, (halves, floats)):
            values = {when: orientations(rows, attribute is halves) for when, rows in turned.items()}
            edits.append(Edit(prim, attribute.GetName(), attribute.GetTypeName(), values))
    return edits + [
        Edit(prim, name, _TYPES.Float3Array, {when: vectors(rows) for when, rows in arrays.items()})
        for name, arrays in columns.items()
        if arrays
    ]
