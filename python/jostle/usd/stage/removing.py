"""Takes props out of a stage, by opinions in its edit target that can be taken back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from pxr import Sdf, Usd, UsdGeom, UsdShade

from ..._layout.layout import lineage
from .catalogue import Catalogue, instancers
from .edits import batches
from .extents import refresh_bounds
from .pieces import Pieces, locate
from .reading import default_time, instance_ids
from .referrers import pinning, referrers
from .undoing import all_or_nothing, will_edit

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


def _binders(prim: Usd.Prim) -> set[str]:
    """Lists a prim under each material that it binds, and under all that holds one."""
    links = (
        link for link in prim.GetAuthoredRelationships() if link.GetName().startswith("material:binding")
    )
    return {step for link in links for path in link.GetTargets() for step in lineage(str(path))}


def _stays(prim: Usd.Prim, going: set[str]) -> bool:
    """A part of a prototype stays for as long as any of its instances does."""
    steps = lineage(str(prim.GetPath()))
    if prim.IsInPrototype():
        return any(_stays(one, going) for one in prim.GetStage().GetPrimAtPath(steps[0]).GetInstances())
    return going.isdisjoint(steps)


def _lenders(stage: Usd.Stage, going: set[str]) -> set[str]:
    """Returns those that hold a material which another prim uses. A prototype of an instancer is refused."""
    catalogue, lenders = Catalogue.of(stage), set()
    for name in sorted(going):
        parts = list(Usd.PrimRange(stage.GetPrimAtPath(name), _ACTIVE))
        for prim in catalogue.prims(instancers, (str(part.GetPath()) for part in parts)):
            if _stays(prim, going):
                raise ValueError(f"{name} cannot be removed, because {prim.GetPath()} draws instances of it")
        has_material = any(part.IsA(UsdShade.Material) for part in parts)
        if has_material and any(_stays(prim, going) for prim in catalogue.prims(_binders, [name])):
            lenders.add(name)
    return lenders


def _is_shown(stage: Usd.Stage, path: Sdf.Path | str, time: Usd.TimeCode | None) -> bool:
    """Whether the prim itself is switched on. Without a time, its visibility is not looked at."""
    if not (prim := stage.GetPrimAtPath(path)) or not prim.IsActive():
        return False
    visibility = None if time is None else prim.GetAttribute("visibility")
    return not visibility or bool(visibility.Get(time) != "invisible")


def _remove_prims(stage: Usd.Stage, going: set[str], time: Usd.TimeCode) -> None:
    lenders, target = _lenders(stage, going), stage.GetEditTarget()
    watched = time if lenders else None
    others = {
        one.GetPath() for name in going for one in referrers(stage.GetPrimAtPath(name)) if _stays(one, going)
    }
    staying = [path for path in sorted(others) if _is_shown(stage, path, watched)]
    for name in sorted(going):
        will_edit(stage, name)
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
            will_edit(stage, path)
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
