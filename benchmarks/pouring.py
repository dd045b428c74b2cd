"""Pours vegetables into a bin, beside Jolt, Rapier and Bullet, and judges each heap on the real triangles."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import jostle
from jostle import _shapes as shapes
from jostle._arguments import Floats
from jostle._shapes import Shape
from tests.support.heaps import judge

from .measure import CutOffError, Table, digest, in_fresh_process, limit_time
from .models import Models
from .peers import installed, load
from .simulations import Boxes, Heap, simulation

COUNT = 500
#: The thread counts that each peer is run with.
PEERS = {"Jolt": (1, 2), "Rapier": (1, 2), "Bullet": (1,)}
#: A peer is cut off after this many seconds.
LONGEST_POUR = 30.0
#: A heap may tremble long after it looks finished. So a peer stops when all its props are asleep, or
#: sooner if none has moved by this share of its size in this many steps.
STILL_SHARE, STILL_STEPS = 0.01, 30
#: As a share of a prop's size. A wider gap is reported as infinite.
WIDEST_GAP = 0.01


class Job:
    """The props and the bin. A vegetable is about one unit long, which suits every peer's defaults."""

    def __init__(self, vegetables: list[Shape], count: int = COUNT) -> None:
        # Bullet takes a shape's origin for its centre of mass.
        middles = [(shape.points.min(axis=0) + shape.points.max(axis=0)) / 2 for shape in vegetables]
        self.props = [s.under(shapes.translation(*-m)) for s, m in zip(vegetables, middles, strict=True)]
        self.count = count
        self.size = float(np.mean([np.linalg.norm(np.ptp(prop.points, axis=0)) for prop in self.props]))
        #: Every heap is about as deep as it is wide.
        self.width = 0.6 * self.size * float(np.cbrt(count))

    def boards(self) -> Boxes:
        width = self.width
        wall, place = np.array([1, 6 * width, width + 2]), shapes.translation(width / 2 + 0.5, 3 * width, 0)
        walls = [(wall, shapes.rotation((0, 1, 0), 90 * k) @ place) for k in range(4)]
        return [(np.array([width + 2, 1, width + 2]), shapes.translation(0, -0.5, 0)), *walls]

    def loose_start(self) -> Heap:
        """The props turned at random, with their bounding spheres packed so that the fall is short."""
        random, kinds = np.random.default_rng(1), np.arange(self.count) % len(self.props)
        radii = 1.01 * np.array([np.linalg.norm(prop.points, axis=1).max() for prop in self.props])[kinds]
        centres, start = np.zeros((self.count, 3)), []
        for k, radius in enumerate(radii):
            spots = random.uniform(-1, 1, (64, 1, 2)) * (self.width / 2 - radius)
            squares = (radius + radii[:k]) ** 2 - ((spots - centres[:k, ::2]) ** 2).sum(axis=2)
            heights = (centres[:k, 1] + np.sqrt(np.abs(squares))).max(
                axis=1, where=squares > 0, initial=radius
            )
            centres[k, ::2], centres[k, 1] = spots[heights.argmin(), 0], heights.min()
            turn = shapes.rotation(random.normal(size=3), random.uniform(0, 360))
            start.append((int(kinds[k]), shapes.translation(*centres[k]) @ turn))
        return start


@dataclass
class Run:
    seconds: float  # from plain arrays to the finished heap
    cpu_seconds: float
    heap: Heap
    remark: str = ""


def _clocks() -> Floats:
    return np.array([time.perf_counter(), time.process_time()])


def _jostle(job: Job, threads: int, settle: bool = False) -> Run:
    """Pours the props, or with `settle` lets them fall from where the peers start."""
    start = job.loose_start() if settle else []
    began = _clocks()
    scene = jostle.Scene(threads=threads)
    for extent, matrix in job.boards():
        scene.add(jostle.Mesh(*shapes.box(*extent)), matrix)
    meshes = [jostle.Mesh(*prop) for prop in job.props]
    if settle:
        ids = scene.settle([scene.add(meshes[kind], matrix) for kind, matrix in start])
    else:
        ids = scene.scatter(meshes, job.count, (0, 2 * job.width, 0), (job.width - job.size) / 2)
    seconds, cpu_seconds = _clocks() - began
    assert len(ids) == job.count
    return Run(seconds, cpu_seconds, [(meshes.index(scene.mesh(id)), scene.matrix(id)) for id in ids])


def _peer(library: Path, engine: str, job: Job, threads: int) -> Run:
    start, hulls = job.loose_start(), [np.unique(prop.points, axis=0) for prop in job.props]
    limit_time(LONGEST_POUR)
    load(library, engine)
    began = _clocks()
    world = simulation(library, engine, threads, hulls, start, job.boards())
    spent, matrices = _clocks() - began, world.matrices()
    steps, awake, moving = 0, True, True
    while awake and moving:
        began = _clocks()
        while (awake := world.step()) and (steps := steps + 1) % STILL_STEPS:
            pass
        spent += _clocks() - began
        before, matrices = matrices, world.matrices()
        moving = np.linalg.norm((matrices - before)[:, :3, 3], axis=1).max() > STILL_SHARE * job.size
    heap = [(kind, matrix) for (kind, _), matrix in zip(start, matrices, strict=True)]
    return Run(spent[0], spent[1], heap, f", {'still' if awake else 'asleep'} after {steps} steps")


def _judged(job: Job, heap: Heap) -> tuple[float, float | None]:
    """The deepest crossing and the widest gap under any prop, as shares of a prop's size.

    The judge is slow, so of a larger heap it sees only the column in the middle, which cannot show gaps.
    """
    column = sorted(heap, key=lambda placed: float(np.hypot(*placed[1][::2, 3])))[:COUNT]
    props = [job.props[kind].under(matrix).points[job.props[kind].triangles] for kind, matrix in column]
    points, triangles = shapes.join(*(shapes.box(*extent).under(matrix) for extent, matrix in job.boards()))
    crossing, gap = judge(props, points[triangles], WIDEST_GAP * job.size)
    return crossing / job.size, gap / job.size if len(heap) == COUNT else None


def run(library: Path, models: Models, engines: Iterable[str]) -> None:
    engines, job = installed(library, engines), Job(models.vegetables)
    table = Table(
        {"method": "<16", "props": "6", "threads": "8", "seconds": "9.2f", "CPU": "7.2f", "/ ours": "8.1f"}
        | {"crossing": "10.2%", "gap": "9.3%", "mean height": "13.2f"}
    )
    ours: dict[int, float] = {}  # the seconds of our pour, by the count of threads
    results: dict[tuple[str, int], str] = {}

    def report(method: str, job: Job, threads: int, result: Run) -> None:
        ratio = result.seconds / ours[threads] if threads in ours else None
        row = method, job.count, threads, result.seconds, result.cpu_seconds, ratio
        matrices = np.array([matrix for _, matrix in result.heap])
        if (earlier := results.get((method, job.count))) == digest(matrices):
            table.row(*row, remark="the same result")
            return
        results[method, job.count] = digest(matrices)
        remark = f"{'ANOTHER result' if earlier else 'result'} {digest(matrices)}{result.remark}"
        table.row(*row, *_judged(job, result.heap), matrices[:, 1, 3].mean(), remark=remark)

    if "Jostle" in engines:
        for method, settle in (("Jostle, pour", False), ("Jostle, settle", True)):
            for threads in (1, 2):
                result = in_fresh_process(_jostle, job, threads, settle)
                ours.setdefault(threads, result.seconds)
                report(method, job, threads, result)
    for engine in engines:
        for threads in PEERS.get(engine, ()):
            try:
                report(engine, job, threads, in_fresh_process(_peer, library, engine, job, threads))
            except CutOffError:
                table.row(engine, job.count, threads, remark=f"cut off after {LONGEST_POUR:.0f} seconds")
    if "Jostle" in engines:
        tenfold = Job(models.vegetables, 10 * COUNT)
        report("Jostle, pour", tenfold, 2, in_fresh_process(_jostle, tenfold, 2))
