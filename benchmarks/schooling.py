"""Plays schools of three sizes, travelling and milling, beside Blender's boids and a directed school."""

from __future__ import annotations

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import jostle
from jostle._shapes import rock, scaling, sheet, translation
from tests.support.bodies import overlapping_pairs

from .blender import start_blender
from .measure import Table, in_fresh_process

FPS = 24
#: Frames before the timing starts, and frames timed. They are the same for every count, so that each is timed
#: in the same state: formed up, and leaping at its full rate.
FRAMES = (120, 144)
#: The same for boids, by count. At 100,000 they take seconds a frame.
BOIDS_FRAMES = {1000: (120, 144), 10000: (120, 48), 100000: (6, 6)}
#: Each of our figures is the median of this many runs. One run of the largest school is long enough.
RUNS = 3
TARGETS = {"travelling": 5000.0, "milling": 0.0}


def _add_shark(school: jostle.School) -> None:
    """A shark of 12 lengths goes through the middle of the school, during the frames that are timed."""
    body = jostle.Mesh(*rock(1, 48, seed=1).under(scaling(6, 1.2, 1)))
    ends = [translation(x, -4, 0) for x in (-64, 32)]
    school.set_moving_obstacles([jostle.MovingObstacle(body, [0, 12], ends)])


def _add_sea(school: jostle.School) -> None:
    """Waves on a mesh of 26,000 points, with a key on every frame."""
    times, (points, triangles) = np.arange(sum(FRAMES) + 2) / FPS, sheet(200, 160)
    sea = np.tile(points, (len(times), 1, 1))
    sea[..., 1] = 0.6 * np.sin(points @ (0.3, 0, 0.1) - 1.5 * times[:, None])
    school.set_surface(times, sea, triangles)


def _add_ball(school: jostle.School) -> None:
    school.set_shapes([0], ["ball"])


DIRECTIONS = {
    "plain": [],
    "shark": [_add_shark],
    "sea": [_add_sea],
    "ball": [_add_ball],
    "all three": [_add_shark, _add_sea, _add_ball],
}


def swim(count: int, target_x: float, threads: int, direction: str = "plain") -> tuple[float, jostle.Frame]:
    """Returns the seconds that a frame takes, and the last frame."""
    warm, timed = FRAMES
    school = jostle.School(count, threads=threads)
    school.set_target([0], [(target_x, -2, 0)])
    for add in DIRECTIONS[direction]:
        add(school)
    school.at(warm / FPS)
    began = time.perf_counter()
    for k in range(warm + 1, warm + timed + 1):
        frame = school.at(k / FPS)
    return (time.perf_counter() - began) / timed, frame


def _jostle(count: int, target_x: float, threads: int, direction: str = "plain") -> tuple[float, int]:
    seconds, frame = swim(count, target_x, threads, direction)
    return seconds, overlapping_pairs(frame.positions, frame.matrices()[:, :3, 0])


def _boids(count: int, target_x: float) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "boids.npz")
        start_blender("boids.py", count, target_x, *BOIDS_FRAMES[count], out, threads=1)
        with np.load(out) as saved:
            noses = saved["velocities"] / (np.linalg.norm(saved["velocities"], axis=1, keepdims=True) + 1e-30)
            return float(saved["seconds"].mean()), overlapping_pairs(saved["positions"].astype(float), noses)


def _ours(count: int, target_x: float) -> tuple[float, float, int]:
    """Seconds a frame on one thread and on two, and the most overlaps that any run ended with."""
    repeats = range(RUNS if count < max(BOIDS_FRAMES) else 1)
    runs = [in_fresh_process(_jostle, count, target_x, threads) for _ in repeats for threads in (1, 2)]
    one, two = (statistics.median(seconds for seconds, _ in runs[k::2]) for k in (0, 1))
    return one, two, max(overlaps for _, overlaps in runs)


def _directed() -> None:
    print()
    table = Table({"10,000 milling": "<16", "ms a frame": "11.2f", "/ plain": "10.2f", "overlaps": "10"})
    # The kinds take turns, so that a change in the load on the machine falls on them all.
    runs = [
        {name: in_fresh_process(_jostle, 10000, 0.0, 1, name) for name in DIRECTIONS} for _ in range(RUNS)
    ]
    seconds = {name: statistics.median(one[name][0] for one in runs) for name in DIRECTIONS}
    for name, taken in seconds.items():
        overlaps = max(one[name][1] for one in runs)
        table.row(name, taken * 1e3, taken / seconds["plain"], overlaps)


def run() -> None:
    table = Table(
        {"school": "<11", "fish": "7", "ms a frame": "11.2f", "2 threads": "11.2f", "speed-up": "10.2f"}
        | {"/ 10,000": "10.1f", "overlaps": "10", "boids ms": "11.1f", "their overlaps": "16"}
        | {"boids / ours": "14.1f"}
    )
    for name, target_x in TARGETS.items():
        ours = {count: _ours(count, target_x) for count in BOIDS_FRAMES}
        for count, (one, two, overlaps) in ours.items():
            theirs, their_overlaps = _boids(count, target_x)
            figures = one * 1e3, two * 1e3, one / two, one / ours[10000][0], overlaps
            table.row(name, count, *figures, theirs * 1e3, their_overlaps, theirs / one)
    _directed()
