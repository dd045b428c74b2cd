"""Finds the prims of a stage that are of some sort, such as its point instancers, without searching it twice.

Each sort is searched for when it is first wanted. After that, only the prims that change are looked at again.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from pxr import Sdf, Tf, Usd

from ..._layout.layout import outermost
from .index import Index

#: Gives the keys under which a prim is listed, or none if it is not of the sort. It may not read transforms,
#: visibility or any other prim.
Sort: TypeAlias = Callable[[Usd.Prim], Collection[str]]
_Value = TypeVar("_Value")
_catalogues: WeakValueDictionary[Usd.Stage, Catalogue] = WeakValueDictionary()


class Changes:
    """The paths of the prims that have changed, by how much of each must be read again."""

    def __init__(self) -> None:
        #: Only their transforms or their visibility have changed.
        self.placed: set[str] = set()
        self.edited: set[str] = set()
        #: Anything at or beneath them may have changed, come or gone.
        self.recomposed: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self.placed or self.edited or self.recomposed)

    def hear(self, notice: Usd.Notice.ObjectsChanged) -> None:
        resynced = notice.GetResyncedPaths()
        for k, path in enumerate((*resynced, *notice.GetChangedInfoOnlyPaths())):
            if path == Sdf.Path.absoluteRootPath:
                if k < len(resynced) or notice.HasChangedFields(path):
                    self.recomposed.add("/")
            elif path.IsPrimPath():
                (self.recomposed if k < len(resynced) else self.edited).add(str(path))
            elif path.name.startswith("xformOp") or path.name == "visibility":
                self.placed.add(str(path.GetPrimPath()))
            else:
                self.edited.add(str(path.GetPrimPath()))


class _Listing:
    def __init__(self) -> None:
        self.by_key, self._by_path = Index(), Index()
        self.edited, self.recomposed = set[str](), {"/"}

    def _file(self, path: str, keys: Collection[str]) -> None:
        self.by_key.file(path, keys)
        self._by_path.file(path, [path] if keys else ())

    def catch_up(self, stage: Usd.Stage, sort: Sort) -> None:
        for name in ["/"] if "/" in self.recomposed else outermost(self.recomposed):
            for path in (name, *self._by_path.starting_with(name.rstrip("/") + "/")):
                self._file(path, ())
            roots = filter(None, [stage.GetPrimAtPath(name), *(stage.GetPrototypes() if name == "/" else ())])
            for prim in (prim for root in roots for prim in Usd.PrimRange(root, Usd.PrimIsActive)):
                if keys := sort(prim):
                    self._file(str(prim.GetPath()), keys)
        for name in self.edited:
            prim = stage.GetPrimAtPath(name)
            self._file(name, sort(prim) if prim and prim.IsActive() else ())
        self.edited, self.recomposed = set(), set()


class Catalogue:
    """It lists active prims, in classes and in the prototypes of instances too."""

    def __init__(self, stage: Usd.Stage) -> None:
        self.stage = stage
        self._listings: dict[Sort, _Listing] = {}
        self._memos: dict[Hashable, Any] = {}
        self._listener = Tf.Notice.Register(Usd.Notice.ObjectsChanged, self._hear, stage)

    @staticmethod
    def of(stage: Usd.Stage) -> Catalogue:
        """Everyone gets the same one, for as long as anyone holds it."""
        if (found := _catalogues.get(stage)) is None:
            found = _catalogues[stage] = Catalogue(stage)
        return found

    def _hear(self, notice: Usd.Notice.ObjectsChanged, _: Usd.Stage) -> None:
        (changes := Changes()).hear(notice)
        for listing in self._listings.values():
            listing.edited |= changes.edited
            listing.recomposed |= changes.recomposed
        if changes.edited or changes.recomposed:
            self._memos.clear()

    def prims(self, sort: Sort, keys: Iterable[str]) -> list[Usd.Prim]:
        """Returns the prims of a sort that are listed under any of the keys, in order of path."""
        if sort not in self._listings:
            self._listings[sort] = _Listing()
        if (listing := self._listings[sort]).edited or listing.recomposed:
            listing.catch_up(self.stage, sort)
        paths = {path for key in keys for path in listing.by_key[key]}
        return [self.stage.GetPrimAtPath(path) for path in sorted(paths)]

    def traversed(self, sort: Sort, keys: Iterable[str]) -> list[Usd.Prim]:
        """Returns those of them that `Usd.Stage.Traverse` would come to."""
        found = self.prims(sort, keys)
        return [prim for prim in found if Usd.PrimDefaultPredicate(prim) and not prim.IsInPrototype()]

    def memo(self, compute: Callable[[Catalogue], _Value]) -> _Value:
        """Keeps an answer until something changes, other than transforms and visibility."""
        if compute not in self._memos:
            self._memos[compute] = compute(self)
        value: _Value = self._memos[compute]
        return value


#: Every point instancer is listed under this key, as well as under the path of each of its prototypes.
ANY_INSTANCER = ""


def instancers(prim: Usd.Prim) -> list[str]:
    if prim.GetTypeName() != "PointInstancer":
        return []
    return [ANY_INSTANCER, *map(str, prim.GetRelationship("prototypes").GetTargets())]
