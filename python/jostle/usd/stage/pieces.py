"""Says what moves as one piece, and which prims must be edited to move it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from pxr import Sdf, Usd, UsdGeom, UsdSkel

from .reading import is_component

#: A prim whose payload is not loaded has a place all the same.
_PRESENT = Usd.PrimIsActive & Usd.PrimIsDefined & ~Usd.PrimIsAbstract
_WITH_PROXIES = Usd.TraverseInstanceProxies(_PRESENT)


def locate(stage: Usd.Stage, name: str) -> tuple[Usd.Prim, int | None]:
    """The prim, or the outermost instancer and the index in it."""
    instance = re.match(r"([^[]*)\[(\d+)\]", name)
    path = instance[1] if instance else name
    prim = stage.GetPrimAtPath(path) if path.startswith("/") and Sdf.Path.IsValidPathString(path) else None
    if not prim or (instance and not prim.IsA(UsdGeom.PointInstancer)):
        raise ValueError(f"the stage has no {name}")
    return prim, int(instance[2]) if instance else None


def _lineage(prim: Usd.Prim) -> Iterator[Usd.Prim]:
    """Yields it, and then its ancestors."""
    while not prim.IsPseudoRoot():
        yield prim
        prim = prim.GetParent()


def _shapes(root: Usd.Prim) -> Iterator[Usd.Prim]:
    for prim in Usd.PrimRange(root, _WITH_PROXIES):
        if prim.IsA(UsdGeom.Gprim) or prim.IsA(UsdGeom.PointInstancer) or not prim.IsLoaded():
            yield prim


def _own_purpose(prim: Usd.Prim) -> str:
    attribute = prim.GetAttribute("purpose")
    return str(attribute.Get() or "default") if attribute else "default"


def _purpose(prim: Usd.Prim) -> str:
    return next((own for one in _lineage(prim) if (own := _own_purpose(one)) != "default"), "default")


def _is_all_of(part: Usd.Prim, whole: Usd.Prim) -> bool:
    """Whether the whole has no other shapes, but for guides and for stand-ins of another purpose."""
    path = part.GetPath()
    outside = (_purpose(shape) for shape in _shapes(whole) if not shape.GetPath().HasPrefix(path))
    return not any(
        purpose == "default" or (purpose != "guide" and _draws(part, purpose)) for purpose in outside
    )


def _draws(prim: Usd.Prim, purpose: str) -> bool:
    """Whether it is drawn when a purpose is, so that shapes of that purpose cannot be standing in for it."""
    return any(_purpose(shape) in ("default", purpose) for shape in _shapes(prim))


def _placer(instance: Usd.Prim) -> Usd.Prim:
    """Maya exports an instance as a scope, beneath the transform that places it."""
    above = next((one for one in _lineage(instance) if one.IsA(UsdGeom.Xformable)), None)
    if above and (
        _is_all_of(instance, above)
        or (
            above == instance.GetParent()
            and not above.IsGroup()
            and UsdGeom.Xformable(above).GetOrderedXformOps()
        )
    ):
        return above
    raise ValueError(f"{instance.GetPath()} cannot be moved: it is an instance with no transform of its own")


def rigs(root: Usd.Prim) -> list[list[Sdf.Path]]:
    """Returns each skeleton that skins something in a SkelRoot, followed by what it skins."""
    cache, skel_root = UsdSkel.Cache(), UsdSkel.Root(root)
    cache.Populate(skel_root, _WITH_PROXIES)
    found = [
        [one.GetSkeleton().GetPath()]
        + [skin.GetPrim().GetPath() for skin in one.GetSkinningTargets() if skin.HasJointInfluences()]
        for one in cache.ComputeSkelBindings(skel_root, _WITH_PROXIES)
    ]
    return [rig for rig in found if len(rig) > 1]


def _with_skeleton(prim: Usd.Prim) -> Usd.Prim:
    """A skinned mesh is drawn where its skeleton is, so only what holds them both can move it."""
    if not (root := UsdSkel.Root.Find(prim)):
        return prim
    path = prim.GetPath()
    parts = [one for rig in rigs(root.GetPrim()) if any(one.HasPrefix(path) for one in rig) for one in rig]
    whole = prim.GetStage().GetPrimAtPath(reduce(Sdf.Path.GetCommonPrefix, parts, path))
    others = (one.GetPath() for one in _shapes(whole) if _purpose(one) != "guide")
    if whole.IsPseudoRoot() or not all(one in parts or one.HasPrefix(path) for one in others):
        advice = "" if whole.IsPseudoRoot() else f"; move {whole.GetPath()}, which holds both"
        raise ValueError(
            f"{path} cannot be moved without the skeleton {parts[0]} and all that it skins{advice}"
        )
    return whole


def members(prim: Usd.Prim) -> list[Usd.Prim]:
    """Returns the prims whose transforms place a prim. A scope has none, so those are its children."""
    if prim.IsA(UsdGeom.Xformable):
        return [prim]
    if prim.IsInstance() and next(_shapes(prim), None):
        raise ValueError(f"{prim.GetPath()} cannot be moved: it is an instance with no transform of its own")
    return [member for child in prim.GetFilteredChildren(_PRESENT) for member in members(child)]


def _proxies(prim: Usd.Prim) -> list[Sdf.Path]:
    link = prim.GetRelationship("proxyPrim")
    return list(link.GetForwardedTargets()) if link else []


class _Holders(NamedTuple):
    """The nearest prim at or above another that is for render or proxy, and the nearest component."""

    purpose: Usd.Prim | None
    component: Usd.Prim | None


class Pieces:
    """Remembers what it reads, so that many props share the work. Make a new one once prims come or go."""

    def __init__(self, stage: Usd.Stage) -> None:
        self._stage = stage
        self._holders: dict[Usd.Prim, _Holders] = {stage.GetPseudoRoot(): _Holders(None, None)}
        self._children: dict[Usd.Prim, dict[str, list[Usd.Prim]]] = {}
        self._movers: dict[str, str] = {}
        self._has_loose_parts: dict[Usd.Prim, bool] = {}

    def _holders_of(self, prim: Usd.Prim) -> _Holders:
        if not (found := self._holders.get(prim)):
            above = self._holders_of(prim.GetParent())
            found = self._holders[prim] = _Holders(
                prim if _own_purpose(prim) in ("render", "proxy") else above.purpose,
                prim if is_component(prim) else above.component,
            )
        return found

    def _with_stand_ins(self, prim: Usd.Prim) -> Usd.Prim:
        """A group that holds only a render prim and its proxy is one thing, also to copy or remove."""
        top = self._holders_of(prim).purpose
        if not top or (group := top.GetParent()).IsPseudoRoot() or not _is_all_of(prim, group):
            return prim
        others = [one for one in group.GetFilteredChildren(_PRESENT) if one != top and members(one)]
        return group if others and all(_own_purpose(one) != "default" for one in others) else prim

    def _find_mover(self, name: str) -> str:
        prim, index = locate(self._stage, name)
        if index is not None and not prim.IsInstanceProxy():
            return f"{prim.GetPath()}[{index}]"
        while prim.IsInstanceProxy():
            prim = prim.GetParent()
        if prim.IsInstance() and not prim.IsA(UsdGeom.Xformable):
            prim = _placer(prim)
        prim = self._with_stand_ins(_with_skeleton(prim))
        component = self._holders_of(prim).component or prim
        return str((component if component != prim and _is_all_of(prim, component) else prim).GetPath())

    def mover(self, name: str) -> str:
        """Returns what must move to move `name`.

        That is itself, as a rule. For a part of an instance, which cannot be edited, it is the instance. For
        a skinned mesh it is what holds it and its skeleton, and for all that a component draws it is the
        component.
        """
        if name not in self._movers:
            self._movers[name] = self._find_mover(name)
        return self._movers[name]

    def _by_purpose(self, parent: Usd.Prim) -> dict[str, list[Usd.Prim]]:
        if parent not in self._children:
            found = self._children[parent] = {"render": [], "proxy": []}
            for child in parent.GetFilteredChildren(_PRESENT):
                found.get(_own_purpose(child), []).append(child)
        return self._children[parent]

    def stand_ins(self, prim: Usd.Prim) -> list[Usd.Prim]:
        """Returns the proxies of a render prim, or the other way round.

        They are linked by `proxyPrim`, or are the only such siblings, or have the same path beneath those.
        """
        if not (top := self._holders_of(prim).purpose):
            return []
        siblings, is_render = self._by_purpose(top.GetParent()), _own_purpose(top) == "render"
        own, others = (siblings[one] for one in ("render", "proxy")[:: 1 if is_render else -1])
        stage, path = prim.GetStage(), top.GetPath()
        if is_render:
            if linked := _proxies(prim):
                return [one for one in map(stage.GetPrimAtPath, linked) if one and not one.IsInstanceProxy()]
            twins = list(filter(None, map(stage.GetPrimAtPath, _proxies(top))))
        else:
            twins = [one for one in others if path in _proxies(one)]
        twins = twins or (others if len(own) == 1 else [])
        if not _is_all_of(prim, top):
            twins = [twin.GetPrimAtPath(prim.GetPath().MakeRelativePath(path)) for twin in twins]
        return [one for one in twins if one and not one.IsInstanceProxy()]

    def sharing_stand_in(self, shape: Usd.Prim) -> Usd.Prim:
        """Returns the group round a shape that has a stand-in only as a whole, or else the shape.

        A group that is all that the stage draws is a set, and its shapes stay apart.
        """
        if not (top := self._holders_of(shape).purpose):
            return shape
        within = (one for one in _lineage(shape) if one.GetPath().HasPrefix(top.GetPath()))
        if (group := next(filter(self.stand_ins, within), shape)) == shape:
            return shape
        if group not in self._has_loose_parts:
            parts = (one for one in group.GetFilteredChildren(_PRESENT) if next(_shapes(one), None))
            is_set = _is_all_of(group, self._stage.GetPseudoRoot())
            self._has_loose_parts[group] = is_set or any(map(self.stand_ins, parts))
        return shape if self._has_loose_parts[group] else group


def movable(stage: Usd.Stage, name: str) -> list[str]:
    """Returns what must move to move `name`, as `Pieces.mover` does."""
    return [Pieces(stage).mover(name)]
