"""Times `check` beside FCL on the same pairs.

Both start from arrays, and are timed in CPU seconds over all threads. FCL is handed the pairs whose boxes
meet, free of charge, and builds trees only for the objects in them. It cannot scale an instance, so each
size of a mesh needs a tree of its own.
"""

from __future__ import annotations

import itertools
import time
from pathlib import Path

import numpy as np

from jostle._arguments import Integers
from jostle._binding import Binding
from jostle._demo import crate
from jostle._files import open_document
from jostle._layout import Geometry, Layout
from jostle._shapes import rotation, scaling, translation

from .measure import Table, in_fresh_process
from .peers import FclPairs

REPEATS = 3


def generated() -> Layout:
    """A thousand peppers of many sizes, strewn so that some cross."""
    random, count = np.random.default_rng(1), 1000
    pepper = crate.vegetables()[1][1]
    matrices = [
        translation(x, 0, z)
        @ rotation(random.normal(size=3), random.uniform(0, 360))
        @ scaling(random.uniform(0.7, 1.3))
        for x, z in random.uniform(-30, 30, (count, 2))
    ]
    rows = np.arange(count)
    return Layout([Geometry(*pepper)], [f"pepper{k}" for k in rows], 0 * rows, np.array(matrices), rows)


def _near_pairs(layout: Layout) -> Integers:
    boxes = [(mesh.points.min(axis=0), mesh.points.max(axis=0)) for mesh in layout.meshes]
    corners = np.array([list(itertools.product(*zip(*box, strict=True))) for box in boxes])[
        layout.mesh_indices
    ]
    world = corners @ layout.matrices[:, :3, :3].swapaxes(1, 2) + layout.matrices[:, None, :3, 3]
    low, high = world.min(axis=1), world.max(axis=1)
    pairs = [
        (a, b)
        for a in range(len(low))
        for b in np.flatnonzero(((low[:a] <= high[a]) & (high[:a] >= low[a])).all(axis=1))
        if layout.assets[a] != layout.assets[b]
    ]
    return np.array(pairs, np.int64).reshape(-1, 2)


def _ours(layout: Layout) -> tuple[float, float, int]:
    began = time.process_time()
    binding = Binding(layout)
    found = binding.overlaps()
    warm = time.process_time()
    binding.overlaps()
    return warm - began, time.process_time() - warm, len(found)


def _fcl(library: Path, layout: Layout, pairs: Integers) -> tuple[float, float, int]:
    fcl = FclPairs(library)
    rows, local = np.unique(pairs, return_inverse=True)
    left, stretch, right = np.linalg.svd(layout.matrices[rows, :3, :3])
    mirrored = np.sign(np.linalg.det(left @ right))[:, None, None]
    rigid = layout.matrices[rows]
    rigid[:, :3, :3] = mirrored * left @ right
    baked = mirrored * right.swapaxes(1, 2) * stretch[:, None] @ right
    models: dict[tuple[int, bytes], int] = {}
    began = time.process_time()
    for index, linear, matrix in zip(layout.mesh_indices[rows], baked, rigid, strict=True):
        if (key := (index, (linear.round(6) + 0.0).tobytes())) not in models:
            models[key] = len(models)
            points, triangles = layout.meshes[index]
            fcl.add_mesh(points @ linear.T, triangles)
        fcl.place(models[key], matrix)
    warm = time.process_time()
    crossing = fcl.cross(*local.reshape(-1, 2).T)
    ended = time.process_time()
    return ended - began, ended - warm, int(crossing.sum())


def _compare(library: Path, scene: Path | None) -> None:
    began = time.process_time()
    layout = open_document(scene).layout if scene else generated()
    print(
        f"{scene.name if scene else 'A generated scene'}, read in {time.process_time() - began:.2f} s: ",
        end="",
    )
    pairs = _near_pairs(layout)
    print(f"{len(layout.names):,} objects, {layout.triangle_count:,} triangles, {len(pairs):,} near pairs")
    ours, theirs = np.median([(_ours(layout), _fcl(library, layout, pairs)) for _ in range(REPEATS)], axis=0)
    table = Table({"": "<12", "from arrays, ms": "17.1f", "trees built, ms": "17.2f", "overlaps": "10.0f"})
    for name, (cold, warm, found) in (("Jostle", ours), ("FCL", theirs)):
        table.row(name, cold * 1e3, warm * 1e3, found)
    table.row("FCL / ours", *theirs[:2] / ours[:2])


def run(library: Path, scene: Path | None = None) -> None:
    """Without a scene file, one is generated."""
    in_fresh_process(_compare, library, scene)
