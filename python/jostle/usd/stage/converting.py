"""Turns props into one point instancer, and point instances into prims. Poses and looks stay as they were."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import reduce

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from ..._layout.layout import Floats
from .copies import Copier, Source, anchor
from .looks import Original, Originals, as_key
from .marks import meant_faults, set_meant
from .reading import default_time
from .removing import remove
from .undoing import all_or_nothing

#: Hears the share done. It raises to cancel.
Tick = Callable[[float], None]


class Conversion:
    """Replaces some props, of which none is beneath another. What it writes goes beside them."""

    def __init__(self, stage: Usd.Stage, names: Sequence[str], time: float | Usd.TimeCode | None) -> None:
        self._stage, self._names, self._time = stage, names, default_time(stage, time)
        self._originals = Originals(stage, self._time)
        self._drawn = [self._originals[name] for name in names]
        holders = list(dict.fromkeys(one.instancer or one.prim for one in self._drawn))
        home = reduce(Sdf.Path.GetCommonPrefix, (prim.GetPath().GetParentPath() for prim in holders))
        self._check_still(holders, home)
        self._copier = Copier(self._originals, stage.GetPrimAtPath(home), self._time)
        self._matrices = np.array([one.matrix for one in self._drawn])
        self._place = anchor(self._matrices[:, :3, 3])

    def _check_still(self, holders: list[Usd.Prim], home: Sdf.Path) -> None:
        above = {
            path for prim in holders for path in prim.GetPath().GetPrefixes() if not home.HasPrefix(path)
        }
        prototypes = {one.prim.GetPath() for one in self._drawn}
        for prim in map(self._stage.GetPrimAtPath, sorted(above | prototypes)):
            for attribute in prim.GetAuthoredAttributes():
                name = attribute.GetName()
                places = name.startswith(("xformOp", "visibility")) or prim.IsA(UsdGeom.PointInstancer)
                if places and attribute.ValueMightBeTimeVarying():
                    raise ValueError(f"{prim.GetPath()} cannot be converted, because its {name} is animated")

    def roundings(self) -> tuple[Floats, Floats]:
        """Returns each prop's world shift to the nearest floats, and to those on its other side."""
        exact = self._matrices[:, :3, 3] - self._place
        nearest = exact.astype(np.float32)
        beyond = np.nextafter(nearest, np.where(nearest < exact, np.inf, -np.inf).astype(np.float32))
        return nearest.astype(np.float64) - exact, beyond.astype(np.float64) - exact

    def _sources(self, key: Callable[[Original], Hashable], tick: Tick) -> tuple[list[Source], list[int]]:
        numbers: dict[Hashable, int] = {}
        sources, which = list[Source](), []
        for k, original in enumerate(self._drawn):
            which.append(numbers.setdefault(key(original), len(numbers)))
            if len(numbers) > len(sources):
                sources.append(Source(original.prim.GetName(), original, np.eye(4)))
            tick(0.7 * k / len(self._drawn))
        return sources, which

    def _replace(self, new_names: Sequence[str], tick: Tick) -> None:
        tick(0.85)
        renamed = dict(zip(self._names, new_names, strict=True))
        marks = meant_faults(self._stage, self._time)
        kept = [(renamed[name], kind) for name, kind in marks if name in renamed]
        set_meant(self._stage, kept, True, self._time)
        remove(self._stage, self._names, self._time)
        tick(1)

    def to_instancer(self, name: str, shifts: Floats, tick: Tick) -> str:
        """Returns its path. Instance k is the kth name, shifted in the world by `shifts[k]`."""
        looks: dict[Hashable, Hashable] = {}

        def look(original: Original) -> Hashable:
            key = original.prim, original.instancer, as_key(self._originals.instance_primvars(original))
            if key not in looks:
                looks[key] = self._originals.look(original)
            return looks[key]

        sources, which = self._sources(look, tick)
        matrices = self._matrices.copy()
        matrices[:, :3, 3] += shifts
        with all_or_nothing(self._stage):
            path = self._copier.instancer(name, sources, np.array(which), matrices, self._place)
            self._replace([f"{path}[{k}]" for k in range(len(which))], tick)
        return path

    def to_prims(self, name: str, tick: Tick) -> list[str]:
        """Returns their paths, in the order of the names."""
        sources, which = self._sources(lambda original: (original.prim, original.instancer), tick)
        own = [self._originals.instance_primvars(original) for original in self._drawn]

        def paint(k: int, spec: Sdf.PrimSpec) -> None:
            for attribute, primvar in own[k].items():
                spec.attributes[attribute].default = primvar.values[None]
            tick(0.7)

        with all_or_nothing(self._stage):
            _, paths = self._copier.prims(name, sources, np.array(which), self._matrices, paint)
            self._replace(paths, tick)
        return paths
