"""Strews rocks on a terrain beside Blender's Poisson disks, and times audits and dabs. Z is up."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import jostle
from jostle import _shapes as shapes
from jostle._arguments import Floats, Integers
from tests.support.bodies import near_pairs

from .blender import run_in_blender
from .measure import Table, in_fresh_process, measured, seconds_of
from .models import Models, standing
from .peers import FclPairs

COUNT = 10_000
#: The rocks' boxes cover this share of the terrain's, seen from above, whatever their number.
COVER = 0.35
#: The largest gap that counts as touching, as a share of a rock's size.
TOUCH = 5e-4
Z_UP = np.round(shapes.rotation((1, 0, 0), 90))

#: Which rock each is, and its matrix.
Strewn = tuple[Integers, Floats]


class Hillside:
    """A terrain, and twelve rocks of 400 triangles in three sizes."""

    def __init__(self, models: Models, count: int, threads: int = 0) -> None:
        self.terrain = standing(models.mountain, 100).under(Z_UP)
        rocks = [
            standing(
                shapes.rock(1, 20, seed).under(shapes.scaling(1 + seed / 6, 0.7, 1 - seed / 12)), size
            ).under(Z_UP)
            for seed in range(4)
            for size in (0.6, 1, 1.4)
        ]
        areas = [np.prod(np.ptp(shape.points, axis=0)[:2]) for shape in (self.terrain, *rocks)]
        self.size = float(np.sqrt(COVER * areas[0] / count / np.mean(areas[1:])))
        self.rocks = [rock.under(shapes.scaling(self.size)) for rock in rocks]
        self.meshes = [jostle.Mesh(*rock) for rock in self.rocks]
        self.scene = jostle.Scene(up=(0, 0, 1), threads=threads)
        self.ground = self.scene.add(jostle.Mesh(*self.terrain))

    def strew(self, count: int, **options: Any) -> list[int]:  # noqa: ANN401
        return self.scene.strew(
            self.meshes, self.ground, count, matrices=[np.eye(4)] * len(self.meshes), **options
        )

    def strewn(self, ids: list[int]) -> Strewn:
        kinds = [self.meshes.index(self.scene.mesh(id)) for id in ids]
        return np.array(kinds), np.array([self.scene.matrix(id) for id in ids])


def _strew(models: Models, threads: int) -> tuple[float, Strewn]:
    hill = Hillside(models, COUNT, threads)
    seconds, _, ids = measured(lambda: hill.strew(COUNT))
    return seconds, hill.strewn(ids)


def _drop(models: Models, strewn: Strewn) -> float:
    """The same rocks fall from a little above their places."""
    hill = Hillside(models, COUNT)
    lift = shapes.translation(0, 0, hill.size)
    ids = [hill.scene.add(hill.meshes[kind], lift @ matrix) for kind, matrix in zip(*strewn, strict=True)]
    return seconds_of(lambda: hill.scene.drop(ids))


def _blender(hill: Hillside, distances: list[float]) -> tuple[str, list[tuple[float, Strewn]]]:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            source := Path(folder, "scene.npz"),
            points=hill.terrain.points,
            triangles=hill.terrain.triangles,
            rocks=[rock.points for rock in hill.rocks],
            rock_triangles=hill.rocks[0].triangles,
            distances=distances,
            count=COUNT,
        )
        figures = run_in_blender("blender_poisson.py", source)
    runs = [(run["seconds"], (np.array(run["kinds"]), np.array(run["matrices"]))) for run in figures["runs"]]
    return figures["version"], runs


def _faults(peers: Path, models: Models, strewn: Strewn) -> tuple[int, int, int]:
    """FCL counts the pairs of rocks that cross, the rocks that cross the ground, and those that float."""
    hill, fcl, (kinds, matrices), count = Hillside(models, COUNT), FclPairs(peers), strewn, len(strewn[0])
    for shape in (*hill.rocks, hill.terrain):
        fcl.add_mesh(*shape)
    sizes = np.array([np.linalg.norm(np.ptp(rock.points, axis=0)) for rock in hill.rocks])
    # A rock floats if it misses the ground even when it is lowered along its own up by the allowed gap.
    lowered = matrices.copy()
    lowered[:, :3, 3] -= matrices[:, :3, 2] * TOUCH * sizes[kinds, None]
    for kind, matrix in zip([*kinds, *kinds, len(hill.rocks)], [*matrices, *lowered, np.eye(4)], strict=True):
        fcl.place(kind, matrix)
    sunk, touching = (fcl.cross(np.arange(count) + first, 2 * count) for first in (0, count))
    crossing = fcl.cross(*near_pairs(matrices[:, :3, 3], 1.5 * sizes.max()))
    return int(crossing.sum()), int(sunk.sum()), count - int((sunk | touching).sum())


def _compare(peers: Path, models: Models) -> None:
    hill = Hillside(models, COUNT)
    radii = [np.linalg.norm(rock.points[:, :2], axis=1).max() for rock in hill.rocks]
    version, theirs = _blender(hill, [2 * np.mean(radii), 2 * max(radii)])
    alone, ours = in_fresh_process(_strew, models, 1), in_fresh_process(_strew, models, 0)
    rows = {
        "Jostle": ours,
        "Jostle, one thread": alone,
        f"Blender {version}, mean width apart": theirs[0],
        f"Blender {version}, most width apart": theirs[1],
    }
    table = Table(
        {"": "<34", "rocks": "7", "ms": "7.0f", "cross a rock": "14", "cross the ground": "18", "float": "7"}
    )
    for name, (seconds, strewn) in rows.items():
        table.row(name, len(strewn[0]), seconds * 1e3, *in_fresh_process(_faults, peers, models, strewn))
    drop = in_fresh_process(_drop, models, ours[1])
    print(f"Dropping the same rocks takes {drop * 1e3:.0f} ms, on one thread. ", end="")
    print(
        f"Strewing takes {ours[0] / drop:.2f} times as long, and {alone[0] / drop:.2f} times on one thread."
    )


def _grow(models: Models, count: int) -> list[float]:
    """Returns the seconds and megabytes of a strew, and then of an audit with one rock in fifty lifted."""
    hill = Hillside(models, count)
    hill.scene.cast((0, 0, 100), (0, 0, -1))  # builds the terrain's tree, which would flatter the ratio
    *strew, ids = measured(lambda: hill.strew(count, bed=0.1))
    for id in ids[::50]:
        hill.scene.set_matrix(id, shapes.translation(0, 0, 20 * hill.size) @ hill.scene.matrix(id))
    *audit, findings = measured(lambda: hill.scene.audit(bed=0.1))
    assert len(ids) == count
    assert [one.id for one in findings] == ids[::50]
    return [*strew, *audit]


def _growth(models: Models) -> None:
    print()
    table = Table(
        {"rocks": "8", "strew ms": "10.0f", "strew MB": "10.1f", "audit ms": "10.0f", "audit MB": "10.1f"}
    )
    before = None
    for count in (COUNT // 10, COUNT, 10 * COUNT):
        row = np.median([in_fresh_process(_grow, models, count) for _ in range(3)], axis=0)
        ratios = "" if before is None else "grown by" + "".join(f"{ratio:6.1f}" for ratio in row / before)
        table.row(count, *row * (1e3, 1, 1e3, 1), remark=ratios)
        before = row


def _dabs(models: Models) -> None:
    """Times a stroke of each kind across the strewn terrain, with a brush that is ten rocks wide."""
    hill = Hillside(models, COUNT)
    scene, ids, radius = hill.scene, hill.strew(COUNT, bed=0.1), 5 * hill.size
    upright = [np.eye(4)]

    def own(id: int) -> int | None:
        return None if id == hill.ground else id

    dabs: dict[str, Callable[[Floats, int], object]] = {
        "strew 5": lambda at, seed: hill.strew(
            5, seed=seed, centre=at, radius=radius, bed=0.1, spacing=hill.size / 2, spaced_from=ids
        ),
        "pour 1": lambda at, seed: scene.scatter(
            hill.meshes[1], 1, at, radius, seed, matrices=upright, bed=0.1
        ),
        "push aside": lambda at, _: scene.push_aside(at, radius, heading=(1, 0, 0), own=own),
        "erase": lambda at, _: scene.erase(at, radius, own=own),
    }
    print()
    table = Table({f"a dab among {COUNT:,} rocks": "<26", "median ms": "10.2f", "worst ms": "10.2f"})
    for row, (name, dab) in enumerate(dabs.items()):
        seconds = []
        for k in range(60):
            hit = scene.cast(((k - 30) * radius / 4, 12 * row - 18, 100), (0, 0, -1))
            assert hit
            seconds.append(seconds_of(partial(dab, hit.point, k)))
        table.row(name, np.median(seconds) * 1e3, max(seconds) * 1e3)


def _dabs_in_blender() -> None:
    figures = run_in_blender("blender_dab.py")
    columns = figures["jobs"]["500 objects"]["STREW"]
    print()
    table = Table({f"Blender {figures['version']}, ms": "<26"} | dict.fromkeys(columns, "9.1f"))
    for job, modes in figures["jobs"].items():
        for mode, times in modes.items():
            table.row(f"{job:18}{mode.lower()}", *times.values())


def run(peers: Path, models: Models) -> None:
    _compare(peers, models)
    _growth(models)
    _dabs(models)
    _dabs_in_blender()
