"""The Python end of the bridge to USD prims. It needs `pxr` and NumPy, and nothing of Maya.

The plug-in calls `Bridge.call` with a verb and strings, and gets one string. A reply that starts with "!" is
a refusal. Lines end in newlines and fields in tabs; arrays are their bytes in hexadecimal. A matrix is its
four columns of three doubles, in Maya's world. A path is a UFE path: `|stage|stageShape,/Set/Pawns/3`.

    shapes                  a line for each: path, serial, matrix with its box's low and high corners, asset
    mesh serial             points as floats, and triangles as 32-bit integers
    movable path            a line for each path that must move to move that one
    asset path              the path of the asset that a shape is part of
    editable path           "yes" if it has a transform that the edit target can change, and else nothing
    open path closed        a token, and the matrix with the pivot; `closed` lists tokens that are done with
    write token numbers     places it at that matrix, given as text
    restore token           takes back every write

What was read of a stage is kept. After a change, only the prims that USD names are read again.
"""

from __future__ import annotations

import itertools
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pxr import Tf, Usd, UsdGeom

from .snapshot import Snapshot

if TYPE_CHECKING:
    from jostle.usd import stage as usd
else:
    from .jostle.usd import stage as usd  # the module ships a copy

Floats = NDArray[np.float64]
_STAGE_NUMBERS = itertools.count()


class Proxy(NamedTuple):
    """A stage as Maya shows it."""

    stage: Usd.Stage
    #: From the stage to Maya's world, for column vectors.
    matrix: Floats
    time: Usd.TimeCode
    purpose: str = "render"
    visible: bool = True
    #: Only this prim and its descendants are drawn, less those at and beneath the excluded paths.
    root: str = "/"
    excluded: frozenset[str] = frozenset()


def _hex(matrix: Floats, *points: ArrayLike) -> str:
    return np.concatenate([matrix[:3].T.ravel(), *points]).astype(np.float64).tobytes().hex()


def _to_path(shape: str, name: str) -> str:
    return f"{shape},{name.replace('[', '/').replace(']', '')}"


class _Known(NamedTuple):
    serial: str
    mesh: usd.Geometry
    #: The low and high corners, in hexadecimal.
    box: str


def _describe(mesh: usd.Geometry) -> _Known:
    points = mesh.points.astype(np.float32) if len(mesh.points) else np.zeros((1, 3))
    box = np.concatenate([points.min(axis=0), points.max(axis=0)]).astype(np.float64)
    return _Known(uuid.uuid4().hex, mesh, box.tobytes().hex())


class _Shown:
    """One proxy shape's lines of the reply to `shapes`. A line is written again only after it changes."""

    def __init__(self, shape: str, stage: Usd.Stage, changed: Callable[[], None]) -> None:
        self.live = usd.LiveLayout(stage, changed)
        self.by_serial: dict[str, usd.Geometry] = {}
        self._shape, self._text = shape, ""
        self._number = next(_STAGE_NUMBERS)
        #: By the index of the mesh.
        self._known: dict[int, _Known] = {}
        self._matrix = np.eye(4)
        #: By the row of the layout.
        self._lines: list[str] = []

    def lines(self, proxy: Proxy, skip: Callable[[list[str]], None]) -> str:
        layout = self.live.read(usd.View(proxy.time, proxy.purpose, proxy.root, proxy.excluded))
        skip(self.live.take_faults())
        rows, count = layout.take_changed(), len(layout.names)
        if not np.array_equal(proxy.matrix, self._matrix):
            rows, self._matrix = np.arange(count), proxy.matrix.copy()
        if not len(rows) and count == len(self._lines):
            return self._text
        used = np.unique(layout.mesh_indices).tolist()
        if used != list(self._known):
            self._known = {mesh: self._known.get(mesh) or _describe(layout.meshes[mesh]) for mesh in used}
            self.by_serial = {one.serial: one.mesh for one in self._known.values()}
        self._lines[count:] = []
        self._lines += [""] * (count - len(self._lines))
        columns = (proxy.matrix @ layout.matrices[rows])[:, :3].swapaxes(1, 2)
        matrices = columns.tobytes().hex("\n", 12 * 8).split()
        indices, assets = layout.mesh_indices[rows].tolist(), layout.assets[rows].tolist()
        changed, known, shape, number = rows.tolist(), self._known, self._shape, str(self._number)
        # Converting all the names as one text is several times as fast, and a group may have very many.
        paths = _to_path("", "\n,".join(map(layout.names.__getitem__, changed))).split("\n")
        for row, path, matrix, mesh, asset in zip(changed, paths, matrices, indices, assets, strict=False):
            serial, _, box = known[mesh]
            self._lines[row] = f"{shape}{path}\t{serial}\t{matrix}{box}\t{number}.{asset}"
        # Going by name makes the order the same whichever edits led here.
        self._text = "\n".join(map(self._lines.__getitem__, layout.rows_by_name()))
        return self._text


@dataclass(eq=False)
class _Shared:
    """The instances of one instancer live in the same arrays, so those moved together share a snapshot."""

    moved: int = 0
    snapshot: Snapshot | None = None


@dataclass
class _Prim:
    """It keeps the edit target and the time that it was opened with, so that redo does the same again."""

    proxy: Proxy
    name: str
    target: Usd.EditTarget
    shared: _Shared
    #: Of the prims outside it that a move writes to. It is taken before any prim of the gesture has moved.
    outside: Snapshot = field(init=False)
    start: Floats = field(init=False)
    #: The start within the stage, less the trace of shear that halves give to a point instance.
    squared: Floats = field(init=False)
    wanted: Floats | None = None

    def __post_init__(self) -> None:
        stage, time = self.proxy.stage, self.proxy.time
        inside = usd.world_matrix(stage, self.name, time)
        self.start = self.proxy.matrix @ inside
        self.squared = usd.squaring(stage, [self.name], time).get(self.name, np.eye(4)) @ inside
        paths = [self.target.MapToSpecPath(path) for path in usd.reach(stage, self.name)]
        self.outside = Snapshot(self.target.GetLayer(), paths, deep=False)

    @property
    def prim(self) -> Usd.Prim:
        return self.proxy.stage.GetPrimAtPath(self.name.partition("[")[0])

    def pivot(self) -> Floats:
        local = [0.0, 0.0, 0.0]
        for op in () if "[" in self.name else UsdGeom.Xformable(self.prim).GetOrderedXformOps():
            if op.GetName() in ("xformOp:translate:pivot", "xformOp:translate:rotatePivot"):
                local = list(op.GetAttr().Get(self.proxy.time) or local)
        return np.asarray(self.start @ [*local, 1])[:3]

    def _move_to(self, wanted: Floats) -> None:
        stage, time, inward = self.proxy.stage, self.proxy.time, np.linalg.inv(self.proxy.matrix)
        now, goal = usd.world_matrix(stage, self.name, time), inward @ wanted
        if np.array_equal(wanted[:3, :3], (self.start if self.wanted is None else self.wanted)[:3, :3]):
            goal[:3, :3] = now[:3, :3]  # rounding is no reason to write a rotation
        elif "[" in self.name:
            # That shear would otherwise pass for a change of scale, which grows with each drag.
            goal[:3, :3] = (usd.motion(inward @ self.start, goal) @ self.squared)[:3, :3]
        with Usd.EditContext(stage, self.target):
            usd.move(stage, {self.name: usd.motion(now, goal)}, time, dragging=True)

    def write(self, wanted: Floats) -> None:
        if not self.prim:
            raise ValueError(f"the stage has no {self.name}")
        if not self.shared.moved:
            self.shared.snapshot = Snapshot(
                self.target.GetLayer(), self.target.MapToSpecPath(self.prim.GetPath())
            )
        self._move_to(wanted)
        self.shared.moved += self.wanted is None
        self.wanted = wanted

    def restore(self) -> None:
        if self.wanted is None or self.shared.snapshot is None:
            return
        if self.shared.moved > 1:
            self._move_to(self.start)
        else:
            self.shared.snapshot.restore()
            self.outside.restore()
        self.shared.moved -= 1
        self.wanted = None


class Bridge:
    def __init__(
        self,
        proxies: Callable[[], dict[str, Proxy]],
        warn: Callable[[str], None],
        changed: Callable[[], None] = lambda: None,
    ) -> None:
        """`proxies` gives the stages by the full path of their shapes.

        `changed` is called in the midst of each change to a stage that the bridge has seen.
        """
        self._proxies, self._warn, self._changed = proxies, warn, changed
        self._shown: dict[str, _Shown] = {}
        self._warned: set[str] = set()
        self._open: dict[str, _Prim] = {}
        self._tokens = itertools.count()

    def call(self, verb: str, *arguments: str) -> str:
        try:
            return str(getattr(self, f"_do_{verb}")(*arguments) or "")
        except (ValueError, Tf.ErrorException) as error:
            return "!" + " ".join(str(error).split())

    def _watch(self) -> dict[str, Proxy]:
        """Returns the stages. It listens to those that are new, and forgets those that have gone."""
        proxies, old, self._shown = self._proxies(), self._shown, {}
        for shape, proxy in proxies.items():
            is_same = shape in old and old[shape].live.stage == proxy.stage
            self._shown[shape] = old[shape] if is_same else _Shown(shape, proxy.stage, self._changed)
        return proxies

    def _find(self, path: str) -> tuple[str, Proxy, str]:
        shape, _, name = path.partition(",")
        if (proxy := self._watch().get(shape)) is None:
            raise ValueError(f'there is no USD stage at "{shape}"')
        return shape, proxy, re.sub(r"/(\d+)(?=/|$)", r"[\1]", name)

    def _skip(self, faults: list[str]) -> None:
        if new := [line for line in faults if line not in self._warned]:
            self._warn(f"left out {new[0]}" + (f", and {len(new) - 1} more" if len(new) > 1 else ""))
            self._warned.update(new)

    def _do_shapes(self) -> str:
        visible = [(shape, proxy) for shape, proxy in self._watch().items() if proxy.visible]
        texts = [self._shown[shape].lines(proxy, self._skip) for shape, proxy in visible]
        return "\n".join(filter(None, texts))

    def _do_mesh(self, serial: str) -> str:
        found = (shown.by_serial[serial] for shown in self._shown.values() if serial in shown.by_serial)
        if (mesh := next(found, None)) is None:
            raise ValueError("a USD stage changed during the drag")
        arrays = mesh.points.astype(np.float32), mesh.triangles.astype(np.int32)
        return "\t".join(array.tobytes().hex() for array in arrays)

    def _do_movable(self, path: str) -> str:
        shape, proxy, name = self._find(path)
        return "\n".join(_to_path(shape, unit) for unit in usd.movable(proxy.stage, name))

    def _do_asset(self, path: str) -> str:
        shape, proxy, name = self._find(path)
        return _to_path(shape, usd.StageRules(proxy.stage, proxy.time).asset(name))

    def _do_editable(self, path: str) -> str:
        _, proxy, name = self._find(path)
        rules = usd.StageRules(proxy.stage, proxy.time)
        return "yes" if rules.movers(name) == [name] else ""

    def _do_open(self, path: str, closed: str) -> str:
        for token in closed.split():
            self._open.pop(token, None)
        _, proxy, name = self._find(path)
        if np.linalg.matrix_rank(proxy.matrix) < 4:
            raise ValueError(f"{name} is in a stage that is scaled flat")
        opened = _Prim(proxy, name, proxy.stage.GetEditTarget(), _Shared())
        for other in reversed(self._open.values()) if "[" in name else ():
            if other.prim == opened.prim and other.target == opened.target:
                opened.shared = other.shared if other.shared.snapshot is None else opened.shared
                break
        token = str(next(self._tokens))
        self._open[token] = opened
        return f"{token}\t{_hex(opened.start, opened.pivot())}"

    def _do_write(self, token: str, numbers: str) -> None:
        matrix = np.eye(4)
        matrix[:3] = np.array(numbers.split(), float).reshape(4, 3).T
        self._open[token].write(matrix)

    def _do_restore(self, token: str) -> None:
        self._open[token].restore()
