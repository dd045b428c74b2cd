"""Moves prims and point instances, in the stage's edit target."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdSkel

from ..._layout.layout import Floats, lineage
from ..._layout.matrices import in_space, motion
from .catalogue import Catalogue, instancers
from .edits import Edit, author, check
from .extents import refresh_bounds, stored_bounds
from .instances import move_instances, squared
from .pieces import Pieces, locate, members, rigs
from .reading import default_time, from_usd, instance_matrices, resets
from .referrers import referrers, with_pins
from .transform_ops import move_prim


def world_matrix(stage: Usd.Stage, name: str, time: float | Usd.TimeCode | None = None) -> Floats:
    """Of a prim or of a point instance. A scope is taken to be where its first member is."""
    (prim, index), code = locate(stage, name), default_time(stage, time)
    world = from_usd(UsdGeom.XformCache(code).GetLocalToWorldTransform(next(iter(members(prim)), prim)))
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


def _drawer(name: str, catalogue: Catalogue | None) -> Sdf.Path | None:
    """Returns an instancer whose instances would change with a prim."""
    found = catalogue.traversed(instancers, lineage(name)) if catalogue else []
    return found[-1].GetPath() if found else None


def _units(stage: Usd.Stage, moves: Mapping[str, Floats], catalogue: Catalogue | None) -> dict[str, Floats]:
    """Returns the world move of each prim and point instance that has to be edited."""
    units: dict[str, Floats] = {}
    finder, skel_roots = Pieces(stage), []
    pieces = {finder.mover(name): np.asarray(moves[name], float) for name in sorted(moves)}
    # What is innermost comes first, and keeps its own move.
    for piece, matrix in sorted(pieces.items(), reverse=True):
        if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
            raise ValueError(f"the move of {piece} is not a finite 4x4 matrix")
        if "[" in piece:
            units[piece] = matrix
            continue
        prim = stage.GetPrimAtPath(piece)
        followers = [one for one in finder.stand_ins(prim) if str(one.GetPath()) not in pieces]
        for member in (member for one in (prim, *followers) for member in members(one)):
            name = str(member.GetPath())
            # A scope may keep an instancer's prototypes out of sight, where their place means nothing.
            if (
                member != prim
                and _drawer(name, catalogue)
                and UsdGeom.Imageable(member).ComputeVisibility() == "invisible"
            ):
                continue
            units.setdefault(name, matrix)
            walk = iter(Usd.PrimRange(member))
            for below in walk:
                if resets(below):  # it does not follow its parent
                    units.setdefault(str(below.GetPath()), matrix)
                if below.IsA(UsdGeom.PointInstancer):
                    walk.PruneChildren()
                elif below.IsA(UsdSkel.Root):
                    skel_roots.append(below)
    for skeleton, mesh, *_ in (rig for root in skel_roots for rig in rigs(root)):
        if units.keys().isdisjoint(lineage(str(skeleton))):
            raise ValueError(f"{mesh} cannot be moved without its skeleton, {skeleton}")
    return units


def _plan(
    stage: Usd.Stage, moves: Mapping[str, Floats], code: Usd.TimeCode
) -> tuple[list[Edit], dict[Usd.Prim, Usd.Prim]]:
    """Returns the edits that make the moves, and for each moved prim the one whose contents change."""
    catalogue = Catalogue.of(stage)
    units, cache = _units(stage, moves, catalogue), UsdGeom.XformCache(code)
    edits: list[Edit] = []
    holders = {}
    instances: dict[Usd.Prim, dict[int, Floats]] = defaultdict(dict)
    for name, matrix in units.items():
        prim, index = locate(stage, name)
        if index is None and resets(prim):
            local = matrix
        else:
            above = next((units[a] for a in reversed(lineage(name)[:-1]) if a in units), None)
            space = cache.GetParentToWorldTransform if index is None else cache.GetLocalToWorldTransform
            own = matrix if above is None else np.asarray(np.linalg.solve(above, matrix), np.float64)
            local = in_space(own, from_usd(space(prim)), name)
        if np.array_equal(local, np.eye(4)):
            continue
        if instancer := _drawer(name, catalogue):
            raise ValueError(f"{name} cannot be moved, because {instancer} draws instances of it")
        if index is None:
            edits += move_prim(UsdGeom.Xformable(prim), local, code)
            holders[prim] = prim.GetParent()
        else:
            instances[prim][index] = local
    for prim, local_moves in instances.items():
        edits += move_instances(UsdGeom.PointInstancer(prim), local_moves, code)
    return with_pins(edits), holders | {prim: prim for prim in instances}


def reach(stage: Usd.Stage, name: str) -> list[Sdf.Path]:
    """Returns the prims outside a name that moving it may write to: stand-ins, referrers and bounds."""
    units = [locate(stage, unit)[0] for unit in _units(stage, {name: np.eye(4)}, None)]
    written = {*units, *(bound.GetPrim() for bound in stored_bounds(units))}
    paths = {one.GetPath() for prim in written for one in (prim, *referrers(prim))}
    return sorted(path for path in paths if not path.HasPrefix(locate(stage, name)[0].GetPath()))


def check_move(stage: Usd.Stage, moves: Mapping[str, Floats], time: Usd.TimeCode) -> None:
    """Raises what `move` would, and changes nothing."""
    for edit in _plan(stage, moves, time)[0]:
        check(edit)


def move(
    stage: Usd.Stage,
    moves: Mapping[str, Floats],
    time: float | Usd.TimeCode | None = None,
    dragging: bool = False,
) -> None:
    """Applies a world move to each name, and so to everything beneath it. Animation is carried along.

    A name beneath another gets its own move instead of that one's. A refusal changes nothing.

    While `dragging` it reads only what it moves, so an `extentsHint` grows but does not shrink.
    """
    code = default_time(stage, time)
    edits, changed = _plan(stage, moves, code)
    author(edits)
    refresh_bounds(changed.values(), code, list(changed) if dragging else None)
