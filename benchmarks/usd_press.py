"""Times a press of Maya's Place tool with a USD stage in view, beside the first reading of that stage.

The plug-in's own C++ makes the press and the module's own Python answers it, so every call across the bridge
is counted, with the parsing of its reply. A press runs to the end of the drag's first event. Maya is absent,
so its own work is not counted: listing the stages, and turning each reply into an MString and back.
"""

from __future__ import annotations

import ast
import ctypes
import importlib
import math
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, Vt

import jostle

from .measure import Table

SIZES, KINDS, REPEATS, TARGET = (2_000, 20_000), 50, 7, 20
SHAPE, SPACING = "|stage|stageShape", 4.0
_SCRIPTS = Path(__file__).parents[1] / "hosts/maya/module/scripts"
_ASK = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)


def _drum(sides: int) -> tuple[Any, list[int], list[int]]:
    angles = np.arange(sides) * 2 * np.pi / sides
    ring = np.stack([np.cos(angles) / 2, np.zeros(sides), -np.sin(angles) / 2], axis=1)
    walls = [[k, (k + 1) % sides, (k + 1) % sides + sides, k + sides] for k in range(sides)]
    faces = [*walls, list(range(sides))[::-1], list(range(sides, 2 * sides))]
    points = Vt.Vec3fArray.FromNumpy(np.concatenate([ring, ring + np.array([0, 1, 0])]).astype(np.float32))
    return points, [len(face) for face in faces], [corner for face in faces for corner in face]


def generated(count: int) -> Usd.Stage:
    """Meshes in rows on a floor, all in one group. Their few kinds make the first read cheap."""
    layer, side = Sdf.Layer.CreateAnonymous(), math.isqrt(count) + 1
    drums, types = [_drum(12 + kind) for kind in range(KINDS)], Sdf.ValueTypeNames
    group = Sdf.PrimSpec(layer, "Set", Sdf.SpecifierDef, "Xform")
    for k in range(count):
        mesh = Sdf.PrimSpec(group, f"Prop{k}", Sdf.SpecifierDef, "Mesh")
        for name, kind, value in (
            ("points", types.Point3fArray, drums[k % KINDS][0]),
            ("faceVertexCounts", types.IntArray, drums[k % KINDS][1]),
            ("faceVertexIndices", types.IntArray, drums[k % KINDS][2]),
            ("xformOp:translate", types.Double3, Gf.Vec3d(k % side * SPACING, 0.001, k // side * SPACING)),
            ("xformOpOrder", types.TokenArray, ["xformOp:translate"]),
        ):
            Sdf.AttributeSpec(mesh, name, kind).default = value
    stage = Usd.Stage.Open(layer)
    floor = UsdGeom.Plane.Define(stage, "/Floor")
    floor.GetAxisAttr().Set("Y")
    for size in (floor.GetWidthAttr(), floor.GetLengthAttr()):
        size.Set(3 * side * SPACING)
    stage.SetEditTarget(stage.GetSessionLayer())  # so that a first edit of each prim has its specs to make
    return stage


def _bridge_module() -> Any:  # noqa: ANN401
    """The module ships a copy of two folders of the package. Here the package itself stands in for that."""
    sys.path.append(str(_SCRIPTS))
    sys.modules["jostle_maya.jostle"] = jostle
    sys.modules["jostle_maya.jostle.usd"] = importlib.import_module("jostle.usd")
    return importlib.import_module("jostle_maya.bridge")


class _Plugin:
    def __init__(self, library: ctypes.CDLL, stage: Usd.Stage) -> None:
        module = _bridge_module()
        proxies = {SHAPE: module.Proxy(stage, np.eye(4), Usd.TimeCode(1))}
        self._bridge, self._library, self._reply = module.Bridge(lambda: proxies, print), library, b""
        self.calls: Counter[str] = Counter()
        self.in_python = 0.0
        self._ask = _ASK(self._answer)
        library.pressCreate.restype = ctypes.c_void_p
        self._handle = ctypes.c_void_p(library.pressCreate(self._ask))

    def __del__(self) -> None:
        self._library.pressDestroy(self._handle)

    def _answer(self, source: bytes) -> int | None:
        began = time.process_time()
        arguments = ast.literal_eval(f"({source.decode()},)")
        self.calls[arguments[0]] += 1
        self._reply = self._bridge.call(*arguments).encode()
        self.in_python += time.process_time() - began
        return ctypes.cast(self._reply, ctypes.c_void_p).value

    def do(self, name: str, *arguments: object) -> tuple[float, float, int]:
        """Returns the milliseconds in all, those of them in C++, and the count of calls."""
        function = getattr(self._library, f"press{name}")
        function.restype, self.calls, self.in_python = ctypes.c_char_p, Counter(), 0.0
        began = time.process_time()
        if error := function(self._handle, *arguments):
            raise RuntimeError(error.decode())
        spent = time.process_time() - began
        return spent * 1e3, (spent - self.in_python) * 1e3, self.calls.total()


def _cases(plugin: _Plugin, stage: Usd.Stage) -> dict[str, Callable[[int], object]]:
    """What happens between two presses."""
    group = UsdGeom.Xformable(stage.GetPrimAtPath("/Set")).AddTranslateOp()
    other = UsdGeom.Mesh.Get(stage, "/Set/Prop500")

    def drag(turn: int) -> None:
        _press(plugin, stage, 20 + turn)
        plugin.do("End", True)

    def undo(turn: int) -> None:
        drag(REPEATS + turn)
        plugin.do("Read")
        plugin.do("Undo")

    return {
        "no change": lambda _: plugin.do("Read"),
        "a dragged prim": drag,
        "an undo": undo,
        "its group moved": lambda turn: group.Set((0, 1e-4 * (turn + 1), 0)),
        "points edited": lambda _: other.GetPointsAttr().Set(np.array(other.GetPointsAttr().Get()) * 0.99),
        "a prim added": lambda turn: UsdGeom.Xform.Define(stage, f"/Set/New{turn}"),
    }


def _press(plugin: _Plugin, stage: Usd.Stage, prop: int) -> tuple[float, float, int]:
    place = stage.GetAttributeAtPath(f"/Set/Prop{prop}.xformOp:translate")
    x, _, z = place.Get()
    numbers = map(ctypes.c_double, (x, z, x + SPACING / 2))
    timing = plugin.do("Begin", f"{SHAPE},/Set/Prop{prop}".encode(), *numbers)
    if abs(place.Get()[0] - x - SPACING / 2) > 0.01:
        raise RuntimeError("the drag did not move the prim")
    return timing


def run(peers: Path) -> None:
    library = ctypes.CDLL(str(peers.with_stem("jostle_usd_press")))
    table = Table(
        {
            "": "<29",
            "meshes": "7,",
            "ms": "9.1f",
            "C++ ms": "9.1f",
            "calls": "7.0f",
            "first read / this": "19.1f",
        }
    )
    for count in SIZES:
        stage = generated(count)
        first = np.median([_Plugin(library, stage).do("Read") for _ in range(3)], axis=0)
        table.row("first read", count, *first)
        plugin = _Plugin(library, stage)
        for name, between in _cases(plugin, stage).items():
            timings = []
            for turn in range(REPEATS):
                plugin.do("Read")
                between(turn)
                timings.append(_press(plugin, stage, 10))
                plugin.do("End", False)
            whole, native, calls = np.median(timings, axis=0)
            ratio = first[0] / whole
            verdict = "" if ratio > TARGET else f"(the target is {TARGET})"
            table.row(f"press after {name}", count, whole, native, calls, ratio, remark=verdict)
    print("The calls of a press:", end=" ")
    _press(plugin, stage, 10)
    print(", ".join(f"{verb} {times}" for verb, times in plugin.calls.items()))
    plugin.do("End", False)
