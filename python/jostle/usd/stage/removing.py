"""Takes props out of a stage, by opinions in its edit target that can be taken back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from pxr import Sdf, Usd, UsdGeom, UsdShade

from ..._layout.layout import lineage
from .edits import all_or_nothing, batches
from .extents import refresh_bounds
from .pieces import Pieces, locate
from .reading import default_time, instance_ids
from .referrers import pinning

_ACTIVE = Usd.TraverseInstanceProxies(Usd.PrimIsActive)


def _inactive_ids(prim: Usd.Prim) -> set[int]:
    ids = prim.GetMetadata("inactiveIds")
    return set(ids.GetAddedOrExplicitItems() if ids else ())


def _set_inactive_ids(prim: Usd.Prim, ids: set[int]) -> None:
    prim.SetMetadata("inactiveIds", Sdf.Int64ListOp.CreateExplicit(sorted(ids)))


def _deactivate_instances(instancer: UsdGeom.PointInstancer, indices: list[int], time: Usd.TimeCode) -> None:
    prim, ids = instancer.GetPrim(), instance_ids(instancer, time)
    with pinning(prim, _inactive_ids, _set_inactive_ids):
        _set_inactive_ids(prim, _inactive_ids(prim) | {ids[index] for index in indices})
    mask = instancer.ComputeMaskAtTime(time)
    if not len(mask) or any(mask[index] for index in indices):
        raise ValueError(f"a stronger layer says which instances of {prim.GetPath()} are active")


def _others(stage: Usd.Stage, going: set[str]) -> list[Usd.Prim]:
    others, walk = [], iter(stage.Traverse(_ACTIVE))
    for prim in walk:
        if str(prim.GetPath()) in going:
            walk.PruneChildren()
        else:
            others.append(prim)
    return others


def _lenders(stage: Usd.Stage, going: set[str], others: list[Usd.Prim]) -> set[str]:
    """Returns those that hold a material which another prim uses. A prototype of an instancer is refused."""

    def holders(relationship: Usd.Relationship) -> set[str]:
        return going.intersection(step for path in relationship.GetTargets() for step in lineage(str(path)))

    for prim in others:
        if prim.IsA(UsdGeom.PointInstancer) and (used := holders(prim.GetRelationship("prototypes"))):
            raise ValueError(f"{min(used)} cannot be removed, because {prim.GetPath()} draws instances of it")
    parts = (part for name in going for part in Usd.PrimRange(stage.GetPrimAtPath(name), _ACTIVE))
    if not any(part.IsA(UsdShade.Material) for part in parts):
        return set()
    links = (link for prim in others for link in prim.GetAuthoredRelationships())
    return {name for link in links if link.GetName().startswith("material:binding") for name in holders(link)}


def _is_shown(stage: Usd.Stage, path: Sdf.Path | str, time: Usd.TimeCode | None) -> bool:
    """Whether the prim itself is switched on. Without a time, its visibility is not looked at."""
    if not (prim := stage.GetPrimAtPath(path)) or not prim.IsActive():
        return False
    visibility = None if time is None else prim.GetAttribute("visibility")
    return not visibility or bool(visibility.Get(time) != "invisible")


def _remove_prims(stage: Usd.Stage, going: set[str], time: Usd.TimeCode) -> None:
    others, target = _others(stage, going), stage.GetEditTarget()
    lenders = _lenders(stage, going, others)
    watched = time if lenders else None
    staying = [path for prim in others if _is_shown(stage, path := prim.GetPath(), watched)]
    for name in sorted(lenders):
        UsdGeom.Imageable(stage.GetPrimAtPath(name)).CreateVisibilityAttr("invisible")
    for batch in batches(sorted(going - lenders)):
        with Sdf.ChangeBlock():
            for name in batch:
                Sdf.CreatePrimInLayer(target.GetLayer(), target.MapToSpecPath(name)).active = False
    for name in sorted(going):
        if _is_shown(stage, name, watched):
            raise ValueError(f"{name} cannot be removed in this layer, because a stronger one keeps it")
    # A prim that refers to one which has gone would go with it.
    for path in staying:
        if not _is_shown(stage, path, watched):
            if not (prim := stage.GetPrimAtPath(path)) or prim.IsInstanceProxy():
                raise ValueError(f"{path} would be removed too, because it is an instance of what is to go")
            prim.SetActive(True)
            if not _is_shown(stage, path, watched):
                UsdGeom.Imageable(prim).CreateVisibilityAttr("inherited")


def remove(stage: Usd.Stage, names: Iterable[str], time: float | Usd.TimeCode | None = None) -> None:
    """Deactivates prims, with their proxies, and point instances. A refusal changes nothing.

    A prim that holds a material of some other prim is hidden instead, so that the other keeps its look.
    """
    code, prims, instances = default_time(stage, time), set[str](), defaultdict(list)
    pieces = Pieces(stage)
    for name in names:
        prim, index = locate(stage, name)
        if index is None:
            prims.update(str(one.GetPath()) for one in (prim, *pieces.stand_ins(prim)))
        else:
            instances[prim].append(index)
    with all_or_nothing(stage):
        for prim, indices in instances.items():
            _deactivate_instances(UsdGeom.PointInstancer(prim), indices, code)
        if prims:
            _remove_prims(stage, prims, code)
        parents = (stage.GetPrimAtPath(Sdf.Path(name).GetParentPath()) for name in prims)
        refresh_bounds([*instances, *filter(None, parents)], code)
