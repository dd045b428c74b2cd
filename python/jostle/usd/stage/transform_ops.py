"""Moves one prim, in its own transform ops where they can hold the result.

That keeps pivots, and keeps the prim editable through XformCommonAPI. Where they cannot (shear, or an op
that is animated) one matrix op goes first in the order, which is exact on any stack at every time.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, Vt

from ..._layout.layout import Floats
from ..._layout.matrices import affine, alike, euler_degrees, quaternion, turn_and_scale
from .edits import Edit, check_unlocked, is_locked
from .reading import from_usd

#: Saved layers hold this name, and a second edit looks for it.
OFFSET_OP = "xformOp:transform:jostle"
_TYPES = Sdf.ValueTypeNames
_FINE = (_TYPES.Double3, _TYPES.Float3, _TYPES.Quatd, _TYPES.Quatf, _TYPES.Matrix4d)


@dataclass
class _Op:
    name: str
    kind: Sdf.ValueTypeName
    matrix: Floats
    value: Any = None
    animated: bool = False
    changed: bool = False

    @property
    def type(self) -> str:
        return self.name.split(":")[1]

    @property
    def channels(self) -> set[str]:
        """Which of translate, rotate and scale an artist sets with it."""
        if self.type == "transform":
            return {"translate", "rotate", "scale"}
        if "pivot" in self.name.lower():
            return set()
        return {"rotate" if self.type == "orient" else self.type.rstrip("XYZ")}


def _product(ops: list[_Op]) -> Floats:
    return reduce(np.matmul, (op.matrix for op in ops), np.eye(4))


def _read(xformable: UsdGeom.Xformable, time: Usd.TimeCode) -> list[_Op]:
    return [
        _Op(
            op.GetOpName(),
            op.GetTypeName(),
            from_usd(op.GetOpTransform(time)),
            op.GetAttr().Get(time),
            op.GetNumTimeSamples() > 0 or op.MightBeTimeVarying(),
        )
        for op in xformable.GetOrderedXformOps()
    ]


def _is_free(op: _Op, ops: list[_Op]) -> bool:
    """Whether it may take a new value: it is still, no pivot, and finer than halves."""
    paired = sum(other.name.removeprefix("!invert!") == op.name for other in ops) != 1
    return not (op.animated or paired or "pivot" in op.name.lower() or op.kind not in _FINE)


def _insert(prim: Usd.Prim, ops: list[_Op], at: int, name: str, kind: Sdf.ValueTypeName) -> _Op | None:
    if any(op.name.endswith(name) for op in ops):
        return None
    if (unused := prim.GetAttribute(name)) and (unused.GetTypeName() != kind or unused.GetNumTimeSamples()):
        return None
    ops.insert(at, _Op(name, kind, np.eye(4)))
    return ops[at]


def _set_vector(op: _Op, numbers: Floats) -> Floats:
    """Returns what the op holds, once rounded."""
    op.value, op.changed = op.kind.type.pythonClass(*numbers.tolist()), True
    return np.array(op.value, np.float64)


def _scale_place(ops: list[_Op]) -> int:
    """The common stack scales inside its one pivot. Maya's scales last, inside any scale pivot."""
    closers = ("!invert!xformOp:translate:scalePivot", "!invert!xformOp:translate:pivot")
    names = [op.name for op in ops]
    return next((names.index(name) for name in closers if name in names), len(ops))


def _turn_place(ops: list[_Op]) -> int:
    """A new rotation goes after the leading translations, but before any that belong to Maya's scale."""
    ends = (op.type != "translate" or op.name.startswith("!invert!") or "scalePivot" in op.name for op in ops)
    return next((k for k, is_end in enumerate(ends) if is_end), len(ops))


def _set_linear(prim: Usd.Prim, ops: list[_Op], wanted: Floats) -> bool:
    """Sets the outermost rotation and the innermost scale."""
    if any(op.animated or op.type == "transform" for op in ops):
        return False
    scale_op = next((op for op in reversed(ops) if op.type == "scale"), None)
    old_scale = np.diagonal(scale_op.matrix)[:3] if scale_op else np.ones(3)
    if (split := turn_and_scale(wanted, old_scale)) is None:
        return False
    turn, scale = split
    if not np.allclose(scale, old_scale, rtol=5e-7, atol=0):
        scale_op = scale_op or _insert(prim, ops, _scale_place(ops), "xformOp:scale", _TYPES.Float3)
        if scale_op is None or not _is_free(scale_op, ops):
            return False
        scale_op.matrix = affine(np.diag(_set_vector(scale_op, scale)))
    if alike(_product(ops)[:3, :3], wanted):
        return True
    turns = [op for op in ops if op.type.startswith(("rotate", "orient"))]
    turn_op = turns[0] if turns and len(turns[0].type) != len("rotateX") else None
    turn_op = turn_op or _insert(prim, ops, _turn_place(ops), "xformOp:rotateXYZ", _TYPES.Float3)
    if turn_op is None or not _is_free(turn_op, ops):
        return False
    turn = turn @ _product([op for op in turns if op is not turn_op])[:3, :3].T
    if turn_op.type == "orient":
        x, y, z, w = quaternion(turn).tolist()
        turn_op.value, turn_op.changed = turn_op.kind.type.pythonClass(w, x, y, z), True
    else:
        near = np.zeros(3) if turn_op.value is None else np.array(turn_op.value, np.float64)
        angles = euler_degrees(turn, turn_op.type[-3:], near)
        if np.abs(_set_vector(turn_op, angles) - angles).max() > 5e-5:
            return False
    turn_op.matrix = affine(turn)
    return alike(_product(ops)[:3, :3], wanted, 4e-6)


def _set_own(prim: Usd.Prim, ops: list[_Op], move: Floats) -> bool:
    before = _product(ops)
    wanted = move @ before
    if ops and ops[0].type == "transform" and _is_free(ops[0], ops):
        ops[0].value, ops[0].changed = Gf.Matrix4d((move @ ops[0].matrix).T.tolist()), True
        return True
    if not np.array_equal(move[:3, :3], np.eye(3)) and not _set_linear(prim, ops, wanted[:3, :3]):
        return False
    rest = wanted[:3, 3] - _product(ops)[:3, 3]
    if np.abs(rest).max() <= 1e-14 * np.abs(wanted).max():
        return True
    if (
        ops
        and is_locked(prim.GetAttribute(ops[0].name))
        and np.abs(rest).max() <= 1e-6 * np.abs(wanted).max()
    ):
        return True  # a turn about the pivot leaves only rounding, which is no reason to refuse it
    first = ops[0] if ops and ops[0].type == "translate" and _is_free(ops[0], ops) else None
    first = first or _insert(prim, ops, 0, "xformOp:translate", _TYPES.Double3)
    if first is None:
        return False
    offset = first.matrix[:3, 3] + rest
    return bool(np.abs(_set_vector(first, offset) - offset).max() <= 1e-6)


def _check_locks(prim: Usd.Prim, ops: list[_Op], move: Floats) -> None:
    """A lock on one op must not be got round by writing another op of its kind."""
    written = {channel for op in ops if op.changed for channel in op.channels}
    if np.array_equal(move[:3, :3], np.eye(3)):
        written &= {"translate"}
    for op in ops:
        if op.channels & written:
            check_unlocked(prim.GetAttribute(op.name.removeprefix("!invert!")))


def move_prim(xformable: UsdGeom.Xformable, move: Floats, time: Usd.TimeCode) -> list[Edit]:
    """`move` is in the parent's space."""
    prim, ops = xformable.GetPrim(), _read(xformable, time)
    old_order = [op.name for op in ops]
    if not _set_own(prim, ops, move):
        ops, name = _read(xformable, time), OFFSET_OP
        while not (op := _insert(prim, ops, 0, name, _TYPES.Matrix4d)):
            name += "_"
        op.value, op.changed = Gf.Matrix4d(move.T.tolist()), True
    _check_locks(prim, ops, move)
    edits = [Edit(prim, op.name, op.kind, {None: op.value}) for op in ops if op.changed]
    if (order := [op.name for op in ops]) != old_order:
        tokens = Vt.TokenArray(["!resetXformStack!"] * xformable.GetResetXformStack() + order)
        edits.append(Edit(prim, "xformOpOrder", _TYPES.TokenArray, {None: tokens}))
    return edits
