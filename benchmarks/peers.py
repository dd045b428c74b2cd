"""Bullet and FCL, from the library that peers.cpp builds."""

from __future__ import annotations

import ctypes
import importlib.util
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path

import numpy as np

from jostle._arguments import Floats

from .standard_drags import StandardDrag

_ADDRESS, _SIZE = ctypes.c_void_p, ctypes.c_size_t

ENGINES = ("Jostle", "Jolt", "Rapier", "Bullet", "FCL")


def jolt_library(library: Path) -> Path:
    """Jolt's side is built apart from the other peers' library, and lies beside it."""
    return library.with_name("jostle_jolt.so")


def installed(library: Path, engines: Iterable[str]) -> list[str]:
    """Returns those of the engines that are here, and prints why each of the others is not."""
    missing = {}
    if not jolt_library(library).exists():
        missing["Jolt"] = "micromamba is not on PATH, or could not get jolt-physics from conda-forge"
    if not importlib.util.find_spec("rapier3d"):
        missing["Rapier"] = "pip could not get rapier3d from PyPI"
    for engine in engines:
        if engine in missing:
            print(f"{engine} is left out, because {missing[engine]}.")
    return [engine for engine in engines if engine not in missing]


class Kind(IntEnum):
    ORIGINAL = 0
    TUNED = 1
    FCL = 2


class Peer:
    def __init__(self, library: Path, kind: Kind, drag: StandardDrag) -> None:
        self._c = c = ctypes.CDLL(str(library))
        c.peerCreate.restype, c.peerDistance.restype, c.peerCrosses.restype = (
            _ADDRESS,
            ctypes.c_double,
            ctypes.c_bool,
        )
        self._handle = _ADDRESS(c.peerCreate(kind))
        self._vector = (ctypes.c_double * 3)()
        for shape in drag.shapes:
            points = np.ascontiguousarray(shape.points, np.float64)
            triangles = np.ascontiguousarray(shape.triangles, np.int64)
            c.peerMesh(
                self._handle, points.ctypes, _SIZE(points.size), triangles.ctypes, _SIZE(triangles.size)
            )
        for index, matrix in drag.obstacles:
            c.peerPlace(self._handle, _SIZE(index), np.ascontiguousarray(matrix).ctypes, False)
        c.peerPlace(self._handle, _SIZE(0), drag.start_matrix.ctypes, True)

    def __del__(self) -> None:
        self._c.peerDestroy(self._handle)

    def move_to(self, target: Floats) -> list[float]:
        self._vector[:] = target.tolist()
        self._c.peerMove(self._handle, self._vector)
        return list(self._vector)

    def pose(self, matrix: Floats) -> None:
        """For FCL: the offsets that follow are from here. A matrix that scales costs a new tree."""
        self._c.peerPlace(self._handle, _SIZE(0), np.ascontiguousarray(matrix).ctypes, True)

    def distance(self, offset: Floats) -> float:
        self._vector[:] = offset.tolist()
        return float(self._c.peerDistance(self._handle, self._vector))

    def crosses(self, offset: Floats) -> bool:
        self._vector[:] = offset.tolist()
        return bool(self._c.peerCrosses(self._handle, self._vector))
