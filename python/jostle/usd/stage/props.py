"""What a stage says of its assets, and of what can be edited in its edit target."""

from __future__ import annotations

import numpy as np
from pxr import Kind, Usd, UsdGeom

from ..._layout.layout import lineage
from ..._layout.matrices import affine
from ..._layout.props import Rules
from .moving import check_move, locate, movable
from .reading import default_time


class StageRules(Rules):
    def __init__(self, stage: Usd.Stage, time: float | Usd.TimeCode | None = None) -> None:
        self._stage, self._time = stage, default_time(stage, time)
        self._editable: dict[str, bool] = {}

    def asset(self, shape: str) -> str:
        """An asset is a point instance, or else the outermost component, or else an instance."""
        prim, index = locate(self._stage, shape)
        if index is not None and not prim.IsInstanceProxy():
            return f"{prim.GetPath()}[{index}]"
        for step in lineage(str(prim.GetPath())):
            above = self._stage.GetPrimAtPath(step)
            kind = Usd.ModelAPI(above).GetKind()
            if above.IsInstance() or (kind and Kind.Registry.IsA(kind, "component")):
                return step
        return shape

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
        return movable(self._stage, name) if self._editable[key] else []
