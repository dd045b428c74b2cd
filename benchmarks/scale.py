"""Large scenes: how soon the first event ends, what they weigh, and what far objects cost an event."""

from __future__ import annotations

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import jostle
from jostle import _shapes as shapes
from jostle._arguments import Floats
from jostle._shapes import Shape

from .measure import Table, in_fresh_process, resident_megabytes
from .models import Models, lattice, standing
from .peers import Kind, Peer, load
from .standard_drags import StandardDrag

#: The original method converts every instance, at some 50 KB each, so it cannot hold the million.
MOST_ORIGINAL_INSTANCES = 10_000
TILES = 400
TILE_TRIANGLES = 50_000


@dataclass
class Set:
    shapes: list[Shape]  # the mover's is first
    matrices: list[Floats]  # (k, 4, 4) for each of the others
    start: Floats
    targets: Floats


@dataclass
class Figures:
    first: float
    median: float = np.nan
    megabytes: float = np.nan


def _round_trip(radius: float, height: float) -> Floats:
    angle = np.linspace(0, 2 * np.pi, 1000)
    return np.column_stack([radius * np.cos(angle), np.full_like(angle, height), radius * np.sin(angle)])


def _instances(models: Models, count: int) -> Set:
    """A chair dragged over a field of others."""
    targets = _round_trip(4, 0.8)
    return Set([models.chair] * 2, [lattice(count, 1.5)], targets[0] + (0, 2, 0), targets)


def _terrain(models: Models, tiles: int) -> Set:
    """A boot pressed on a terrain of 20 million triangles, or on the middle of it; no two tiles are alike."""
    points, triangles = shapes.sheet(34, round(np.sqrt(TILE_TRIANGLES / 2)))
    places, ground = lattice(tiles, 34), []
    for place in places:
        x, z = (points + place[:3, 3])[:, ::2].T
        heights = np.sin(0.4 * x) * np.cos(0.3 * z) + 0.1 * np.sin(2.3 * x + 1.7 * z)
        ground.append(Shape(np.column_stack([points[:, 0], heights, points[:, 2]]), triangles.copy()))
    targets = _round_trip(9, -1.5)
    return Set([standing(models.boot, 5), *ground], list(places[:, None]), targets[0] + (0, 4, 0), targets)


def _ours(kind: str, models: Models, count: int) -> Figures:
    stage = (_instances if kind == "instances" else _terrain)(models, count)
    memory, began = resident_megabytes(), time.perf_counter()
    scene = jostle.Scene()
    for shape, matrices in zip(stage.shapes[1:], stage.matrices, strict=True):
        scene.add_many(jostle.Mesh(*shape), matrices)
    drag = scene.grab(scene.add(jostle.Mesh(*stage.shapes[0]), shapes.translation(*stage.start)))
    ends = [began]
    for offset in stage.targets - stage.start:
        drag.move(offset)
        ends.append(time.perf_counter())
    seconds = np.diff(ends)
    return Figures(seconds[0], float(np.median(seconds)), resident_megabytes() - memory)


def _original(library: Path, kind: str, models: Models, count: int) -> Figures:
    """Its start-up alone, without an event."""
    stage = (_instances if kind == "instances" else _terrain)(models, count)
    obstacles = [(k + 1, matrix) for k, matrices in enumerate(stage.matrices) for matrix in matrices]
    load(library, "Bullet")
    began = time.perf_counter()
    peer = Peer(library, Kind.ORIGINAL, StandardDrag(stage.shapes, obstacles, stage.start, stage.targets))
    seconds = time.perf_counter() - began
    del peer
    return Figures(seconds)


def run(library: Path, models: Models) -> None:
    table = Table(
        {"scene": "<24", "first ms": "10.1f", "original ms": "13.0f", "sooner": "8.0f", "median ms": "11.3f"}
        | {"MB": "8.1f", "bytes each": "12.0f"}
    )
    for kind, count in [
        ("instances", 100),
        ("instances", MOST_ORIGINAL_INSTANCES),
        ("instances", 1_000_000),
        ("triangles", 1),
        ("triangles", TILES),
    ]:
        ours = in_fresh_process(_ours, kind, models, count)
        units = count if kind == "instances" else count * TILE_TRIANGLES + len(models.boot.triangles)
        against: tuple[float | None, ...] = None, None
        if count in (MOST_ORIGINAL_INSTANCES, TILES):
            original = in_fresh_process(_original, library, kind, models, count).first
            against = original * 1e3, original / ours.first
        each = ours.megabytes * 1e6 / units if units > 1000 else None  # less is lost among the fixed costs
        table.row(f"{units:,} {kind}", ours.first * 1e3, *against, ours.median * 1e3, ours.megabytes, each)
