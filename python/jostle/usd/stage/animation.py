"""Follows the shapes and locators of a stage through their whole animation, whatever range is wanted.

A name is placed by a chain of links: the transforms of the prims above it, and the point instances that it
lies in. Each link is sampled once, however many names share it.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, Usd, UsdGeom

from ..._layout.animation import Animation, Placed, only, placed
from ..._layout.layout import MAX_COORDINATE, Floats, Integers, Layout, in_range
from ..._layout.matrices import compose
from ..._layout.names import choose
from .reading import default_time, from_usd, instance_ids, instance_matrices, read_layout
from .shapes import Shapes
from .survey import POSES, RATES, Change, survey

MAX_KEYS = 1_000_000
#: Of one point instancer: its moving instances times their keys. Each takes 128 bytes.
MAX_INSTANCE_KEYS = 2_000_000
#: Motion is sampled at every time code, unless that is less or more often in a second than these.
_KEY_RATES = (24, 120)
_STEP = re.compile(r"/([^/\[]+)|\[(\d+)\]")
_Value = TypeVar("_Value")


class _Link(NamedTuple):
    """The transform of a prim, or with an index that of one of its point instances."""

    path: str
    instance: int | None = None


def _sample_times(attribute: Usd.Attribute) -> list[float]:
    """A spline has no samples, and may go on past its knots, so it counts for the stage's whole range too."""
    if (samples := attribute.GetTimeSamples()) or not attribute.ValueMightBeTimeVarying():
        return list(samples)
    stage = attribute.GetStage()
    knots = attribute.GetSpline().GetKnots().keys() if hasattr(attribute, "GetSpline") else []
    return [*knots, stage.GetStartTimeCode(), stage.GetEndTimeCode()]


class StageAnimation(Animation):
    """The stage must stay as it is. The other arguments are those that its layout was read with."""

    is_played = True

    def __init__(self, stage: Usd.Stage, time: float | None, purpose: str, subdivide: int) -> None:
        super().__init__()
        self._stage, self._time = stage, default_time(stage, time)
        self._purpose, self._subdivide = purpose, subdivide
        self._shapes = Shapes(self._time, subdivide)
        self._known: dict[Hashable, object] = {}
        self.rate = stage.GetTimeCodesPerSecond()
        found, then = survey(stage), f"at time code {self._time.GetValue():g}"
        self.moving, self.schools, self._blinking = (
            [path for path, change in found if change is kind]
            for kind in (Change.MOVES, Change.SWIMS, Change.BLINKS)
        )
        words = {
            Change.DEFORMS: f"its deforming is left out; it collides at rest, in the form that it has {then}",
            Change.BLINKS: "its keys of visibility are left out; it collides throughout",
            Change.TURNS_OVER: f"any coming and going of its instances is left out; those {then} collide",
        }
        for path, change in found:
            if change in words:
                self.left_out[path] = "; ".join(filter(None, [self.left_out.get(path), words[change]]))
        turning_over = (path for path, change in found if change is Change.TURNS_OVER)
        self.unfilled = [path for path in turning_over if not self._prototypes(path)]

    def _once(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        if key not in self._known:
            self._known[key] = make()
        return cast(_Value, self._known[key])

    def _is_late(self, path: str) -> bool:
        prim = UsdGeom.Imageable(self._stage.GetPrimAtPath(path))
        if not prim or prim.ComputePurpose() not in ("default", self._purpose):
            return False
        above = (UsdGeom.Imageable(self._stage.GetPrimAtPath(one)) for one in Sdf.Path(path).GetPrefixes())
        times = {time for one in above if one for time in one.GetVisibilityAttr().GetTimeSamples()}
        return prim.ComputeVisibility(self._time) == "invisible" and any(
            prim.ComputeVisibility(time) != "invisible" for time in times
        )

    def latecomers(self) -> Layout | None:
        found: dict[str, Placed] = {}
        for path in filter(self._is_late, self._blinking):
            layout = read_layout(
                self._stage, self._time, purpose=self._purpose, subdivide=self._subdivide, source=path
            )
            found |= {name: placed(layout, row) for row, name in enumerate(layout.names)}
        if not found:
            return None
        names, meshes, matrices = zip(*found.values(), strict=True)
        rows = np.arange(len(names))
        return Layout(list(meshes), list(names), rows, np.array(matrices), rows)

    def locator(self, pattern: str) -> str:
        def paths() -> list[str]:
            return [str(prim.GetPath()) for prim in self._stage.Traverse(Usd.TraverseInstanceProxies())]

        instance = re.fullmatch(r"(.+)\[(\d+)\]", pattern)
        path = only(choose(self._once("paths", paths), instance[1] if instance else pattern, "prim"), pattern)
        if instance and int(instance[2]) >= len(self._prototypes(path)):
            raise ValueError(f"{path} has no instance {instance[2]}")
        return f"{path}[{instance[2]}]" if instance else path

    def _prototypes(self, path: str) -> list[str]:
        """Returns the path of each instance's prototype."""

        def read() -> list[str]:
            if not (instancer := UsdGeom.PointInstancer(self._stage.GetPrimAtPath(path))):
                return []
            targets = list(map(str, instancer.GetPrototypesRel().GetTargets()))
            which = list(instancer.GetProtoIndicesAttr().Get(self._time) or [])
            return [targets[k] for k in which] if all(0 <= k < len(targets) for k in which) else []

        return self._once(("prototypes", path), read)

    def _xformable(self, path: str) -> UsdGeom.Xformable:
        return self._once(("prim", path), lambda: UsdGeom.Xformable(self._stage.GetPrimAtPath(path)))

    def _chain(self, name: str) -> tuple[list[_Link], Usd.Prim]:
        """Returns the links that place a name, from the world inward, and the prim that it stands for."""
        links: list[_Link] = []
        path, kept = "", 0
        for child, index in _STEP.findall(name):
            if index:
                links.append(_Link(path, int(index)))
                path, kept = self._prototypes(path)[int(index)], len(links)
            else:
                path = f"{path}/{child}"
            if xformable := self._xformable(path):
                if self._once(("reset", path), xformable.GetResetXformStack):
                    del links[kept:]  # a prototype stays with its instance, as it does in a layout
                links.append(_Link(path))
        return links, self._stage.GetPrimAtPath(path)

    def _authored_times(self, link: _Link) -> tuple[float, ...]:
        def read() -> tuple[float, ...]:
            xformable = self._xformable(link.path)
            if link.instance is None:
                attributes, ends = [op.GetAttr() for op in xformable.GetOrderedXformOps()], []
            else:
                prim = xformable.GetPrim()
                attributes = list(filter(None, map(prim.GetAttribute, POSES)))
                # Velocities carry instances on past their last sample.
                drifts = any(prim.GetAttribute(name).GetNumTimeSamples() for name in RATES)
                ends = [self._stage.GetEndTimeCode()] if drifts else []
            return tuple(sorted({time for one in attributes for time in _sample_times(one)}.union(ends)))

        return self._once(("times", link.path, link.instance is None), read)

    def _filled(self, name: str, authored: tuple[float, ...]) -> Floats:
        """Adds the times between keys, since USD blends each op by itself: two keys may make a whole turn."""
        if not authored:
            return np.zeros(0)
        step = self.rate / float(np.clip(self.rate, *_KEY_RATES))
        first, last = min(authored) / step, max(authored) / step
        if not last - first < MAX_KEYS:
            raise ValueError(f"{name} is animated over more than {MAX_KEYS:,} frames")
        times = np.unique(authored)
        between = np.arange(math.ceil(first), last) * step
        # A time that differs from a key's by rounding alone would be the same time in seconds.
        near = np.searchsorted(times, between - 1e-6 * step) < np.searchsorted(times, between + 1e-6 * step)
        return np.union1d(times, between[~near])

    def _instances_at(self, path: str, time: float) -> tuple[Integers, Floats]:
        """Returns the layout's indices of the instances that are there at a time, and their matrices."""
        instancer = UsdGeom.PointInstancer(self._xformable(path))
        matrices = instance_matrices(instancer, Usd.TimeCode(time))
        if not instancer.GetIdsAttr().ValueMightBeTimeVarying():
            count = min(len(matrices), len(self._prototypes(path)))
            return np.arange(count), matrices[:count]
        ids = self._once(("ids", path), lambda: instance_ids(instancer, self._time))
        now = instance_ids(instancer, Usd.TimeCode(time))[: len(matrices)]
        _, indices, rows = np.intersect1d(ids, now, return_indices=True)
        return indices, matrices[rows]

    def _resting_instances(self, path: str) -> Floats:
        instancer = UsdGeom.PointInstancer(self._xformable(path))
        return self._once(("rest", path), lambda: instance_matrices(instancer, self._time))

    def _moving_instances(self, path: str) -> NDArray[np.bool_]:
        def compare() -> NDArray[np.bool_]:
            rest = self._resting_instances(path)
            moving = np.zeros(len(rest), np.bool_)
            times = self._authored_times(_Link(path, 0))
            keys = len(self._filled(path, times))
            for time in times:
                indices, matrices = self._instances_at(path, time)
                moving[indices] |= (matrices != rest[indices]).any(axis=(1, 2))
                if moving.sum() * keys > MAX_INSTANCE_KEYS:
                    raise ValueError(
                        f"{path} moves at least {moving.sum():,} instances for {keys:,} frames, which is "
                        f"past the limit of {MAX_INSTANCE_KEYS:,} keys"
                    )
            return moving

        return self._once(("moving", path), compare)

    def _instance_tracks(self, path: str, times: Floats) -> dict[int, Floats]:
        """An instance that is not there at some time waits where it was last, or where it first will be."""
        moving = np.flatnonzero(self._moving_instances(path))
        tracks = np.tile(self._resting_instances(path)[moving], (len(times), 1, 1, 1))
        there = np.zeros(tracks.shape[:2], np.bool_)
        for k, time in enumerate(times):
            indices, matrices = self._instances_at(path, time)
            _, columns, rows = np.intersect1d(moving, indices, return_indices=True)
            tracks[k, columns], there[k, columns] = matrices[rows], True
        latest = np.maximum.accumulate(np.where(there, np.arange(len(times))[:, None], there.argmax(axis=0)))
        return {index: tracks[latest[:, k], k] for k, index in enumerate(moving.tolist())}

    def _transforms(self, path: str, times: Floats) -> Floats:
        def read() -> Floats:
            xformable = self._xformable(path)
            ops = xformable.GetOrderedXformOps()
            return from_usd([xformable.GetLocalTransformation(ops, time) for time in times.tolist()])

        return self._once(("transforms", path, times.tobytes()), read)

    def _link_moves(self, link: _Link) -> bool:
        """Exporters often key what stands still, so it is the values that count."""
        if link.instance is not None:
            return bool(self._moving_instances(link.path)[link.instance])

        def compare() -> bool:
            if len(authored := self._authored_times(link)) < 2:
                return False
            matrices = self._transforms(link.path, self._filled(link.path, authored))
            return bool((matrices != matrices[0]).any())

        return self._once(("moves", link.path), compare)

    def _link_matrices(self, link: _Link, times: Floats) -> Floats:
        path, index = link
        if index is None:
            return self._transforms(path, times if self._link_moves(link) else np.zeros(1))
        if not self._link_moves(link):
            return np.asarray(self._resting_instances(path)[index])
        return self._once(("tracks", path, times.tobytes()), lambda: self._instance_tracks(path, times))[
            index
        ]

    def _world(self, name: str, links: list[_Link], times: Floats) -> Floats:
        with np.errstate(all="ignore"):
            start = np.tile(np.eye(4), (len(times), 1, 1))
            matrices = compose(start, *(self._link_matrices(link, times) for link in links))
        if not (sound := in_range(matrices).all(axis=(1, 2))).all():
            raise ValueError(
                f"the transform of {name} at time code {times[sound.argmin()]:g} is not finite, "
                f"or is beyond {MAX_COORDINATE:g}"
            )
        return matrices

    def origins(self, name: str, times: Floats) -> Floats:
        return self._world(name, self._chain(name)[0], times)[:, :3, 3]

    def key_times(self, name: str) -> Floats:
        authored = tuple(time for link in self._chain(name)[0] for time in self._authored_times(link))
        return self._once(("filled", authored), lambda: self._filled(name, authored))

    def moves(self, name: str) -> bool:
        return any(map(self._link_moves, self._chain(name)[0]))

    def matrices(self, shape: Placed, times: Floats) -> Floats:
        links, prim = self._chain(shape.name)
        world = self._world(shape.name, links, times)
        return world if prim.IsA(UsdGeom.Mesh) else compose(world, self._shapes.implicit(prim)[1])

    def point_times(self, shape: Placed) -> Floats:
        mesh = UsdGeom.Mesh(self._chain(shape.name)[1])
        return np.array(mesh.GetPointsAttr().GetTimeSamples() if mesh else [], np.float64)

    def points(self, shape: Placed, time: float) -> Floats:
        mesh = UsdGeom.Mesh(self._chain(shape.name)[1])
        if not mesh or not mesh.GetPointsAttr().ValueMightBeTimeVarying():
            return shape.geometry.points
        now, then = f"at time code {time:g}", f"at {self._time.GetValue():g}"
        count, wanted = (np.size(mesh.GetPointsAttr().Get(when)) // 3 for when in (time, self._time))
        if count != wanted:
            raise ValueError(
                f"{shape.name} has {count:,} points {now} and {wanted:,} {then}, but must keep its number "
                "of points"
            )
        for faces in (mesh.GetFaceVertexCountsAttr(), mesh.GetFaceVertexIndicesAttr()):
            if faces.ValueMightBeTimeVarying() and faces.Get(time) != faces.Get(self._time):
                raise ValueError(f"{shape.name} has other faces {now} than {then}, but must keep its faces")
        try:
            return Shapes(Usd.TimeCode(time), self._subdivide).points(mesh.GetPrim())
        except ValueError as error:
            raise ValueError(f"{shape.name} {now}: {error}") from error
