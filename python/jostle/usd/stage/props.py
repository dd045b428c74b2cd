"""What a stage says of its assets, and of what can be edited in its edit target."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from pxr import Usd, UsdGeom

from ..._layout.matrices import affine
from ..._layout.props import Rules
from .catalogue import ANY_INSTANCER, Catalogue, instancers
from .instances import has_only_halves
from .marks import FixedSets, meant_faults
from .moving import check_move
from .pieces import Pieces, locate
from .reading import default_time, is_component


class StageRules(Rules):
    def __init__(self, stage: Usd.Stage, time: float | Usd.TimeCode | None = None) -> None:
        self._catalogue = Catalogue.of(stage)
        self._stage, self._time = stage, default_time(stage, time)
        self.pieces = Pieces(stage)
        self._editable: dict[str, bool] = {}
        #: By a prim's path. It is None for an instancer, each of whose instances is an asset.
        self._assets: dict[str, str | None] = {}
        self._models: dict[str, str | None] = {}

    def asset(self, shape: str) -> str:
        """An asset is a point instance, the outermost component, or else what moves with the shape."""
        path, bracket, rest = shape.partition("[")
        if path not in self._assets:
            prim = locate(self._stage, shape)[0]
            is_point_instance = bracket and not prim.IsInstanceProxy()
            self._assets[path] = None if is_point_instance else self._piece(path, prim)
        return self._assets[path] or f"{path}[{rest.partition(']')[0]}]"

    def _piece(self, path: str, prim: Usd.Prim) -> str:
        whole = self._model(path) or str(self.pieces.sharing_stand_in(prim).GetPath())
        try:
            return self.pieces.mover(whole)
        except ValueError:
            return whole

    def _model(self, path: str) -> str | None:
        """Returns the outermost component or instance that is at or above a path."""
        if path and path not in self._models:
            prim = self._stage.GetPrimAtPath(path)
            is_model = prim.IsInstance() or is_component(prim)
            self._models[path] = self._model(path.rpartition("/")[0]) or (path if is_model else None)
        return self._models.get(path)

    def shows_all(self, group: str) -> bool:
        prim, index = locate(self._stage, group)
        for below in Usd.PrimRange(prim) if index is None else ():
            visibility = UsdGeom.Imageable(below).GetVisibilityAttr()
            if not below.IsLoaded() or (visibility and visibility.Get(self._time) == "invisible"):
                return False
            if below.IsA(UsdGeom.PointInstancer) and UsdGeom.PointInstancer(below).ComputeMaskAtTime(
                self._time
            ):
                return False
        return True

    def movers(self, name: str) -> list[str]:
        # The instances of one instancer share its arrays, so one answer serves for them all.
        key = name.partition("[")[0] + "[" * ("[" in name)
        if key not in self._editable:
            try:
                check_move(self._stage, {name: affine(offset=np.ones(3))}, self._time)
                self._editable[key] = True
            except ValueError:
                self._editable[key] = False
        return [self.pieces.mover(name)] if self._editable[key] else []

    def can_remove(self, name: str) -> bool:
        return True

    def needs_squaring(self) -> bool:
        found = self._catalogue.traversed(instancers, [ANY_INSTANCER])
        return any(has_only_halves(UsdGeom.PointInstancer(prim), self._time) for prim in found)

    def fixed(self, shapes: Iterable[str]) -> list[str]:
        sets = self._catalogue.memo(FixedSets)
        return [shape for shape in shapes if sets.holds(shape.partition("[")[0])]

    def fixed_roots(self) -> frozenset[str]:
        return self._catalogue.memo(FixedSets).roots

    def meant(self) -> list[tuple[str, str]]:
        return meant_faults(self._stage, self._time)
