"""Times the shipped wheel beside the developer's build, and checks that the two give the same bits."""

from __future__ import annotations

import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from .measure import Table, digest, in_fresh_process, median_and_p99
from .models import Models
from .schooling import TARGETS, swim
from .standard_drags import DRAGS, StandardDrag

#: The two builds take turns this many times, and each figure is the least.
RUNS = 15
FISH = 10000

#: Milliseconds by the name of the figure, and the digest of the result.
Timing = tuple[dict[str, float], str]


def _drag(drag: StandardDrag) -> Timing:
    played = drag.played()
    median, p99 = median_and_p99(played.calls[1:])
    return {"first": played.first * 1e3, "median": median, "p99": p99}, digest(played.poses)


def _school(target_x: float) -> Timing:
    seconds, frame = swim(FISH, target_x, 1)
    return {"frame": seconds * 1e3}, digest(frame.positions)


def _compare(table: Table, name: str, unpacked: str, work: Callable[[Any], Timing], argument: object) -> None:
    own, shipped = [], []
    for _ in range(RUNS):
        own.append(in_fresh_process(work, argument))
        sys.path.insert(0, unpacked)  # a fresh process takes this path with it
        shipped.append(in_fresh_process(work, argument))
        sys.path.remove(unpacked)
    results = {result for _, result in own + shipped}
    verdict = results.pop() if len(results) == 1 else "THEY DIFFER"
    for figure in own[0][0]:
        before, after = (min(figures[figure] for figures, _ in runs) for runs in (own, shipped))
        table.row(name, figure, before, after, after / before, remark=verdict)


def run(dist: Path, models: Models, names: Iterable[str]) -> None:
    wheel = next(dist.glob(f"jostle-*-cp3{min(sys.version_info.minor, 12)}-*manylinux*x86_64.whl"), None)
    if not wheel:
        print(f"There is no wheel for this Python in {dist}. Make one with: ./run package --target linux-x64")
        return
    table = Table(
        {"job": "<12", "figure": "<8", "developer ms": "14.3f", "shipped ms": "12.3f", "ratio": "8.2f"}
    )
    with tempfile.TemporaryDirectory() as unpacked, zipfile.ZipFile(wheel) as archive:
        archive.extractall(unpacked)
        for name in names:
            _compare(table, name, unpacked, _drag, DRAGS[name](models))
        for name, target_x in TARGETS.items():
            _compare(table, name, unpacked, _school, target_x)
