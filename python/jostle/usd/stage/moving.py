"""Moves prims and point instances, in the stage's edit target."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from ..._layout.layout import Floats, lineage
from ..._layout.matrices import in_space, motion
from .edits import Edit, author, check
from .instances import move_instances, refresh_extent, squared
from .reading import default_time, from_usd, instance_matrices
from .transform_ops import move_prim


def locate(stage: Usd.Stage, name: str) -> tuple[Usd.Prim, int | None]:
    """The prim, or the outermost instancer and the index in it."""
    instance = re.match(r"([^[]*)\[(\d+)\]", name)
    path = instance[1] if instance else name
    prim = stage.GetPrimAtPath(path) if path.startswith("/") and Sdf.Path.IsValidPathString(path) else None
    if not prim or (instance and not prim.IsA(UsdGeom.PointInstancer)):
        raise ValueError(f"the stage has no {name}")
    return prim, int(instance[2]) if instance else None


def movable(stage: Usd.Stage, name: str) -> list[str]:
    """What must move to move `name`.

    That is itself, as a rule. For a part of an instance, which cannot be edited, it is the instance; for a
    scope, which has no transform, it is the children.
    """
    prim, index = locate(stage, name)
    if index is not None and not prim.IsInstanceProxy():
        return [f"{prim.GetPath()}[{index}]"]
    while prim.IsInstanceProxy():
        prim = prim.GetParent()
    if prim.IsA(UsdGeom.Xformable):
        return [str(prim.GetPath())]
    if prim.IsInstance():
        raise ValueError(f"{prim.GetPath()} cannot be moved: it is an instance with no transform of its own")
    return [unit for child in prim.GetChildren() for unit in movable(stage, str(child.GetPath()))]


def world_matrix(stage: Usd.Stage, name: str, time: float | Usd.TimeCode | None = None) -> Floats:
    """Of a prim or of a point instance."""
    (prim, index), code = locate(stage, name), default_time(stage, time)
    world = from_usd(UsdGeom.XformCache(code).GetLocalToWorldTransform(prim))
    if index is None:
        return world
    if index >= len(matrices := instance_matrices(UsdGeom.PointInstancer(prim), code)):
        raise ValueError(f"the stage has no {name}")
    return np.asarray(world @ matrices[index])


def squaring(
    stage: Usd.Stage, names: Iterable[str], time: float | Usd.TimeCode | None = None
) -> dict[str, Floats]:
    """For the point instances among `names`: tiny world moves to make in the engine before turning them."""
    code, by_instancer, moves = default_time(stage, time), defaultdict(list), {}
    for name in names:
        prim, index = locate(stage, name)
        if index is not None:
            by_instancer[prim].append(index)
    for prim, indices in by_instancer.items():
        space = from_usd(UsdGeom.XformCache(code).GetLocalToWorldTransform(prim))
        for index, local in zip(indices, squared(UsdGeom.PointInstancer(prim), indices, code), strict=True):
            moves[f"{prim.GetPath()}[{index}]"] = motion(space, space @ local)
    return moves


def _resets(prim: Usd.Prim) -> bool:
    return bool(prim.IsA(UsdGeom.Xformable) and UsdGeom.Xformable(prim).GetResetXformStack())


def _plan(
    stage: Usd.Stage, moves: Mapping[str, Floats], code: Usd.TimeCode
) -> tuple[list[Edit], list[Usd.Prim]]:
    """Returns the edits that make the moves, and the instancers that they change."""
    units = {unit: np.asarray(moves[name], float) for name in sorted(moves) for unit in movable(stage, name)}
    for name, matrix in sorted(units.items(), reverse=True):
        if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
            raise ValueError(f"the move of {name} is not a finite 4x4 matrix")
        if "[" not in name:
            walk = iter(Usd.PrimRange(stage.GetPrimAtPath(name)))
            for below in walk:
                if _resets(below):  # it does not follow its parent
                    units.setdefault(str(below.GetPath()), matrix)
                if below.IsA(UsdGeom.PointInstancer):
                    walk.PruneChildren()

    cache = UsdGeom.XformCache(code)
    edits: list[Edit] = []
    instances: dict[Usd.Prim, dict[int, Floats]] = defaultdict(dict)
    for name, matrix in units.items():
        prim, index = locate(stage, name)
        if index is None and _resets(prim):
            local = matrix
        else:
            above = next((units[a] for a in reversed(lineage(name)[:-1]) if a in units), None)
            space = cache.GetParentToWorldTransform if index is None else cache.GetLocalToWorldTransform
            own = matrix if above is None else np.linalg.solve(above, matrix)
            local = in_space(own, from_usd(space(prim)), name)
        if np.array_equal(local, np.eye(4)):
            continue
        if index is None:
            edits += move_prim(UsdGeom.Xformable(prim), local, code)
        else:
            instances[prim][index] = local
    for prim, local_moves in instances.items():
        edits += move_instances(UsdGeom.PointInstancer(prim), local_moves, code)
    return edits, list(instances)


def check_move(stage: Usd.Stage, moves: Mapping[str, Floats], time: Usd.TimeCode) -> None:
    """Raises what `move` would, and changes nothing."""
    for edit in _plan(stage, moves, time)[0]:
        check(edit)


def move(stage: Usd.Stage, moves: Mapping[str, Floats], time: float | Usd.TimeCode | None = None) -> None:
    """Applies a world move to each name, and so to everything beneath it. Animation is carried along.

    A name beneath another gets its own move instead of that one's. A refusal changes nothing.
    """
    edits, instancers = _plan(stage, moves, default_time(stage, time))
    author(edits)
    for prim in instancers:
        refresh_extent(UsdGeom.PointInstancer(prim))
