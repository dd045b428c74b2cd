"""What an artist has said of a set: which prims are fixed, and which faults are meant.

Saved layers hold these names and forms, and docs/files.md describes them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from pxr import Sdf, Usd, UsdGeom, Vt

from ..._layout.layout import lineage
from .catalogue import Catalogue
from .pieces import locate
from .reading import instance_ids
from .referrers import pinning
from .undoing import all_or_nothing, will_edit

#: The name of a collection, on any prim.
FIXED = "jostleFixed"
#: The key of a dictionary in a prim's custom data.
_MEANT = "jostle:meant"
_VERSION = 1


def _collecting(prim: Usd.Prim) -> list[str]:
    return [FIXED] if f"CollectionAPI:{FIXED}" in prim.GetAppliedSchemas() else []


def _collections(catalogue: Catalogue) -> list[Usd.CollectionAPI]:
    return [Usd.CollectionAPI(prim, FIXED) for prim in catalogue.traversed(_collecting, [FIXED])]


class FixedSets:
    """Says which prims are in a Fixed set, or are taken in by its rule, without listing them all."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._sets = [
            (one.ComputeMembershipQuery(), one.GetExpansionRuleAttr().Get() == "explicitOnly")
            for one in _collections(catalogue)
        ]
        #: The prims that a set picks by a pattern, which USD can only list.
        self._picked = {
            str(path)
            for query, _ in self._sets
            if not query.GetAsPathExpansionRuleMap()
            for path in Usd.CollectionAPI.ComputeIncludedPaths(
                query, catalogue.stage, Usd.TraverseInstanceProxies()
            )
        }
        rules = (rule for query, _ in self._sets for rule in query.GetAsPathExpansionRuleMap().items())
        paths = (str(path).rstrip("/") for path, rule in rules if rule != "exclude")
        #: All the members are at or beneath these names. The whole stage has the empty name.
        self.roots = frozenset(paths).union(self._picked)

    def holds(self, path: str) -> bool:
        # Where a set lists only a group, moving a part of that would change the whole.
        return any(
            step in self._picked or query.IsPathIncluded(step)
            for query, is_explicit in self._sets
            for step in (lineage(path) if is_explicit else [path])
        )


def _members(prim: Usd.Prim) -> dict[str, list[Sdf.Path]]:
    """A prim inside an instance has no say in what is fixed."""
    names = [f"collection:{FIXED}:{part}" for part in ("includes", "excludes") if not prim.IsInstanceProxy()]
    return {name: link.GetTargets() if (link := prim.GetRelationship(name)) else [] for name in names}


def _set_members(prim: Usd.Prim, members: dict[str, list[Sdf.Path]]) -> None:
    for name, paths in members.items():
        prim.CreateRelationship(name, False).SetTargets(paths)


def set_fixed(stage: Usd.Stage, names: Iterable[str], fixed: bool) -> None:
    """Adds prims to the Fixed set of their root prim, or takes them out of every Fixed set."""
    with all_or_nothing(stage):
        collections = _collections(Catalogue.of(stage))
        for name in names:
            prim, index = locate(stage, name)
            if index is not None:
                raise ValueError(f"{name} is a point instance, and only its whole instancer can be fixed")
            if fixed:
                root = stage.GetPrimAtPath(lineage(name)[0])
                with pinning(root, _members, _set_members):
                    Usd.CollectionAPI.Apply(root, FIXED).IncludePath(prim.GetPath())
                continue
            for collection in collections:
                with pinning(collection.GetPrim(), _members, _set_members):
                    for path in collection.GetIncludesRel().GetTargets():
                        if path.HasPrefix(prim.GetPath()):
                            collection.GetIncludesRel().RemoveTarget(path)
                    if collection.ComputeMembershipQuery().IsPathIncluded(prim.GetPath()):
                        collection.ExcludePath(prim.GetPath())


def _marked(prim: Usd.Prim) -> list[str]:
    return [_MEANT] if prim.HasCustomDataKey(_MEANT) else []


def _marks(prim: Usd.Prim) -> dict[str, Any]:
    if (marks := prim.GetCustomDataByKey(_MEANT)) is None:
        return {}
    if isinstance(marks, dict) and marks.get("version", _VERSION) != _VERSION:
        raise ValueError(
            f"{prim.GetPath()} has {_MEANT} of version {marks['version']}, but this Jostle reads {_VERSION}"
        )
    if not (
        isinstance(marks, dict)
        and isinstance(marks.get("kinds", []), list | Vt.TokenArray | Vt.StringArray)
        and isinstance(instances := marks.get("instances", {}), dict)
        and all(isinstance(ids, list | Vt.Int64Array | Vt.IntArray) for ids in instances.values())
    ):
        raise ValueError(f"the custom data {_MEANT} of {prim.GetPath()} has a value of the wrong type")
    return marks


def meant_faults(stage: Usd.Stage, time: Usd.TimeCode) -> list[tuple[str, str]]:
    """Returns the name and the kind of each mark."""
    found = []
    for prim in Catalogue.of(stage).traversed(_marked, [_MEANT]):
        marks = _marks(prim)
        found += [(str(prim.GetPath()), str(kind)) for kind in marks.get("kinds", ())]
        if marks.get("instances") and (instancer := UsdGeom.PointInstancer(prim)):
            indices = {id: index for index, id in enumerate(instance_ids(instancer, time))}
            for kind, ids in marks["instances"].items():
                found += [(f"{prim.GetPath()}[{indices[id]}]", kind) for id in ids if id in indices]
    return found


def _set_mark(prim: Usd.Prim, key: str, value: Vt.TokenArray | Vt.Int64Array) -> None:
    def read(one: Usd.Prim) -> list[Any]:
        return [] if one.IsInstanceProxy() else list(one.GetCustomDataByKey(key) or ())

    with pinning(prim, read, lambda one, old: one.SetCustomDataByKey(key, type(value)(old))):
        prim.SetCustomDataByKey(key, value)
    if read(prim) != list(value):
        raise ValueError(f"a stronger layer says which faults of {prim.GetPath()} are meant")


def set_meant(stage: Usd.Stage, faults: Iterable[tuple[str, str]], meant: bool, time: Usd.TimeCode) -> None:
    """Marks each name's fault of a kind as meant, or takes that mark away."""
    by_prim: dict[tuple[Usd.Prim, str], list[int | None]] = defaultdict(list)
    for name, kind in faults:
        prim, index = locate(stage, name)
        by_prim[prim, kind].append(index)
    change = set.union if meant else set.difference
    with all_or_nothing(stage):
        for (prim, kind), indices in by_prim.items():
            marks, values = _marks(prim), {}
            if None in indices:
                values["kinds"] = Vt.TokenArray(sorted(change(set(marks.get("kinds", ())), {kind})))
            if chosen := [index for index in indices if index is not None]:
                ids = instance_ids(UsdGeom.PointInstancer(prim), time)
                old = set(marks.get("instances", {}).get(kind, ()))
                values[f"instances:{kind}"] = Vt.Int64Array(sorted(change(old, {ids[k] for k in chosen})))
            will_edit(stage, prim.GetPath())
            prim.SetCustomDataByKey(f"{_MEANT}:version", _VERSION)
            for key, value in values.items():
                _set_mark(prim, f"{_MEANT}:{key}", value)


def clear_marks(copy: Usd.Prim) -> None:
    """A prim that refers to another would otherwise share its marks."""
    if _marks(copy).get("kinds"):
        copy.SetCustomDataByKey(f"{_MEANT}:kinds", Vt.TokenArray())
    if includes := copy.GetRelationship(f"collection:{FIXED}:includes"):
        includes.SetTargets([])
