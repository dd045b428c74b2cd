"""Pours props into a bin, beside Bullet, and judges both heaps on the props' real triangles."""

from __future__ import annotations

import ctypes
import time
from pathlib import Path

import numpy as np

import jostle
from jostle import _shapes as shapes
from jostle._arguments import Floats
from tests.support.heaps import judge

from .measure import in_fresh_process

#: 400 triangles each, and about 0.7 in size: large enough for Bullet's default tolerances.
PROPS = [
    shapes.rock(0.2, 20, seed).under(shapes.scaling(1 + seed / 6, 1, 1 - seed / 12)) for seed in range(4)
]
SIZE = float(np.mean([np.linalg.norm(np.ptp(prop.points, axis=0)) for prop in PROPS]))
FRICTION = 0.6
#: Bullet's default of 0.04 would hold these props a tenth of their size apart.
MARGIN = 0.004
MOST_STEPS = 3600

Heap = list[tuple[int, Floats]]


def _width(count: int) -> float:
    """Of the bin, so that every heap is about as deep as it is wide."""
    return float(3.6 * (count / 500) ** (1 / 3))


def _bin(count: int) -> list[tuple[Floats, Floats]]:
    """The extent and the matrix of each board."""
    width = _width(count)
    wall = np.array([1, 6 * width, width + 2]), shapes.translation(width / 2 + 0.5, 3 * width, 0)
    walls = [(wall[0], shapes.rotation((0, 1, 0), 90 * k) @ wall[1]) for k in range(4)]
    return [(np.array([width + 2, 1, width + 2]), shapes.translation(0, -0.5, 0)), *walls]


def _loose_start(count: int) -> Heap:
    """Turned at random, in layers as close as they can be without touching."""
    random = np.random.default_rng(1)
    pitch = 2.02 * max(float(np.linalg.norm(prop.points, axis=1).max()) for prop in PROPS)
    side = int(_width(count) / pitch)
    start = []
    for k in range(count):
        x, z = (np.array([k % side, k // side % side]) - (side - 1) / 2) * _width(count) / side
        turn = shapes.rotation(random.normal(size=3), random.uniform(0, 360))
        start.append((k % len(PROPS), shapes.translation(x, (k // side**2 + 0.6) * pitch, z) @ turn))
    return start


def _jostle(count: int, settle: bool) -> tuple[float, Heap, str]:
    start = _loose_start(count)
    began = time.perf_counter()
    scene = jostle.Scene()
    for extent, matrix in _bin(count):
        scene.add(jostle.Mesh(*shapes.box(*extent)), matrix)
    meshes = [jostle.Mesh(*prop) for prop in PROPS]
    if settle:
        ids = scene.settle([scene.add(meshes[kind], matrix) for kind, matrix in start])
    else:
        ids = scene.scatter(meshes, count, (0, 2 * _width(count), 0), _width(count) / 2 - SIZE / 2)
    seconds = time.perf_counter() - began
    assert len(ids) == count
    return seconds, [(meshes.index(scene.mesh(id)), scene.matrix(id)) for id in ids], ""


def _bullet(library: Path, count: int, reduced: bool) -> tuple[float, Heap, str]:
    c, size, number = ctypes.CDLL(str(library)), ctypes.c_size_t, ctypes.c_double
    c.pourCreate.restype = ctypes.c_void_p
    start, boards = _loose_start(count), _bin(count)
    began = time.perf_counter()
    world = ctypes.c_void_p(c.pourCreate())
    for prop in PROPS:
        points = np.unique(prop.points, axis=0)
        c.pourHull(world, points.ctypes, size(len(points)), number(MARGIN), reduced)
    for kind, matrix in start:
        c.pourAdd(world, size(kind), matrix.ctypes, number(1), number(FRICTION))
    for k, (extent, matrix) in enumerate(boards):
        c.pourBox(world, extent.ctypes)
        c.pourAdd(world, size(len(PROPS) + k), matrix.ctypes, number(0), number(FRICTION))
    steps = c.pourRun(world, MOST_STEPS)
    seconds = time.perf_counter() - began
    for k, (_, matrix) in enumerate(start):
        c.pourRead(world, size(k), matrix.ctypes)
    c.pourDestroy(world)
    return seconds, start, f"{'asleep' if steps < MOST_STEPS else 'still awake'} after {steps} steps"


def _report(name: str, count: int, result: tuple[float, Heap, str], reach: float) -> float:
    seconds, heap, remark = result
    props = [PROPS[kind].under(matrix).points[PROPS[kind].triangles] for kind, matrix in heap]
    points, triangles = shapes.join(*(shapes.box(*extent).under(matrix) for extent, matrix in _bin(count)))
    crossing, gap = judge(props, points[triangles], reach * SIZE)
    height = np.mean([matrix[1, 3] for _, matrix in heap])
    print(
        f"{name:22}{count:6}{seconds:9.2f}{crossing / SIZE:10.2%}{gap / SIZE:9.3%}{height:13.2f}  {remark}",
        flush=True,
    )
    return seconds


def run(library: Path) -> None:
    print(f"{'':22}{'props':>6}{'seconds':>9}{'crossing':>10}{'gap':>9}{'mean height':>13}")
    poured = _report("Jostle, scatter", 500, in_fresh_process(_jostle, 500, False), 1e-3)
    settled = _report("Jostle, settle", 500, in_fresh_process(_jostle, 500, True), 1e-3)
    theirs = min(
        _report(name, 500, in_fresh_process(_bullet, library, 500, reduced), 0.04)
        for name, reduced in (("Bullet, whole hulls", False), ("Bullet, reduced hulls", True))
    )
    tenfold = _report("Jostle, scatter", 5000, in_fresh_process(_jostle, 5000, False), 1e-3)
    print(f"The quicker Bullet takes {theirs / poured:.1f} times as long as scatter", end="")
    print(f" and {theirs / settled:.1f} times as long as settle.")
    print(f"Ten times the props take {tenfold / poured:.1f} times as long.")
