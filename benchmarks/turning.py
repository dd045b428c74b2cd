"""Rotate, scale and tilt on the scenes of the standard drags, beside one FCL distance query an event."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import jostle
from jostle._arguments import Floats

from .measure import in_fresh_process
from .models import Models
from .peers import Kind, Peer
from .standard_drags import DRAGS, StandardDrag

GESTURES = ("rotate", "scale", "tilt")
EVENTS = 300
#: FCL is cut off after this many seconds. It takes the poses in a random order, so that is a fair sample.
PATIENCE = 8.0


def events(gesture: str, drag: StandardDrag, handle: jostle.Drag) -> Iterator[Callable[[], object]]:
    """Tilt follows the drag's own path. The others are pressed into contact a third of the way along it."""
    offsets = drag.targets - drag.start
    if gesture == "tilt":
        yield from (partial(handle.move, offset) for offset in offsets)
        return
    for offset in offsets[: len(offsets) // 3]:
        handle.move(offset)
    for event in range(EVENTS):
        swing = np.sin(4 * np.pi * event / EVENTS)
        if gesture == "scale":
            yield partial(handle.scale, 1 + 0.25 * swing)
        else:  # first it spins on the surface, and then it rocks, by up to 35 degrees
            yield partial(handle.rotate, drag.axes[:, 1 if 2 * event < EVENTS else 0], 0.6 * swing)


def _play(gesture: str, drag: StandardDrag) -> tuple[Floats, Floats]:
    scene, mover = drag.staged()
    seconds, poses = [], []
    with scene.grab([mover], tilt=gesture == "tilt") as handle:
        for event in events(gesture, drag, handle):
            began = time.perf_counter()
            event()
            seconds.append(time.perf_counter() - began)
            poses.append(scene.matrix(mover))
    return np.array(seconds), np.array(poses)


def _query(library: Path, drag: StandardDrag, poses: Floats) -> Floats:
    peer, seconds = Peer(library, Kind.FCL, drag), []
    end = time.perf_counter() + PATIENCE
    for pose in np.random.default_rng(0).permutation(poses):
        peer.pose(pose)
        began = time.perf_counter()
        peer.distance(np.zeros(3))
        seconds.append(time.perf_counter() - began)
        if time.perf_counter() > end:
            break
    return np.array(seconds)


def run(library: Path, models: Models, names: Iterable[str]) -> None:
    print(
        f"{'drag':11}{'gesture':8}{'median ms':>10}{'p99 ms':>9}{'FCL poses':>11}{'FCL median':>12}", end=""
    )
    print(f"{'FCL p99':>9}{'median / FCL':>14}{'p99 / FCL':>11}")
    for name in names:
        drag = DRAGS[name](models)
        for gesture in GESTURES:
            seconds, poses = in_fresh_process(_play, gesture, drag)
            queries = in_fresh_process(_query, library, drag, poses)
            ours, theirs = (np.percentile(times, [50, 99]) * 1e3 for times in (seconds, queries))
            print(
                f"{name:11}{gesture:8}{ours[0]:10.3f}{ours[1]:9.2f}{len(queries):11}{theirs[0]:12.3f}", end=""
            )
            print(f"{theirs[1]:9.2f}{ours[0] / theirs[0]:14.2f}{ours[1] / theirs[1]:11.2f}", flush=True)
