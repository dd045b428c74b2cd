"""Plays the standard drags in Jostle, in two kinds of Bullet, and beside one FCL distance query an event."""

from __future__ import annotations

import ctypes
import hashlib
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jostle._arguments import Floats

from .measure import in_fresh_process, resident_megabytes
from .models import Models
from .peers import Kind, Peer
from .standard_drags import DRAGS, StandardDrag

#: A peer is cut off after this many seconds of events.
PATIENCE = 6.0
ERROR_SAMPLES = 12
#: What the hosts allow one event, in seconds.
BUDGET = 0.008

#: Plays one event, and reads the position afterwards; only the first is timed.
Player = tuple[Callable[[Floats], object], Callable[[], ArrayLike]]


@dataclass
class Run:
    first: float  # seconds from plain arrays to the end of the first event
    events: Floats
    positions: Floats
    megabytes: float


def _jostle(drag: StandardDrag) -> Player:
    scene, mover = drag.staged()
    gesture = scene.grab([mover])
    return lambda target: gesture.move(target - drag.start), lambda: scene.matrix(mover)[:3, 3]


def _peer(library: Path, kind: Kind, drag: StandardDrag) -> Player:
    peer, position = Peer(library, kind, drag), np.zeros(3)

    def event(target: Floats) -> None:
        if kind == Kind.FCL:
            peer.distance(target - drag.start)
        else:
            position[:] = peer.move_to(target)

    return event, lambda: position


def _play(library: Path, kind: Kind | None, drag: StandardDrag) -> Run:
    ctypes.CDLL(str(library))
    events, positions = np.zeros(len(drag.targets)), np.zeros_like(drag.targets)
    memory, began = resident_megabytes(), time.perf_counter()
    event, position = _jostle(drag) if kind is None else _peer(library, kind, drag)
    setup, played = time.perf_counter() - began, 0

    def play_all() -> None:
        nonlocal began, played
        for target in drag.targets:
            began = time.perf_counter()
            event(target)
            events[played], positions[played] = time.perf_counter() - began, position()
            played += 1

    # On a thread, since one event of the original method can take many minutes.
    thread = threading.Thread(target=play_all, daemon=True)
    thread.start()
    thread.join(None if kind is None else PATIENCE)
    count, times, places = played, events.copy(), positions.copy()
    if count < len(times):  # the event under way counts with the time that it has had
        times[count], places[count] = time.perf_counter() - began, places[count - 1] if count else drag.start
        count += 1
    return Run(setup + times[0], times[:count], places[:count], resident_megabytes() - memory)


def _play_on_budget(drag: StandardDrag) -> tuple[Floats, Floats]:
    """The seconds of every call, and the positions, when each event is repeated until it finishes."""
    scene, mover = drag.staged()
    calls, positions = [], []
    with scene.grab([mover], time_budget=BUDGET) as gesture:
        for offset in drag.targets - drag.start:
            status = "unfinished"
            while status == "unfinished":
                began = time.perf_counter()
                status = gesture.move(offset).status
                calls.append(time.perf_counter() - began)
            positions.append(scene.matrix(mover)[:3, 3])
    return np.array(calls), np.array(positions)


def _error(judge: Peer, drag: StandardDrag, run: Run) -> float:
    """The median gap or depth of crossing at the stops, as a share of the mover's size."""
    stops = np.flatnonzero(_stopped(drag, run))
    errors = []
    for event in stops[np.linspace(0, len(stops) - 1, ERROR_SAMPLES, dtype=int)]:
        offset = run.positions[event] - drag.start
        if judge.crosses(offset):
            ways = np.vstack([np.eye(3), -np.eye(3)])
            depths = 1e-5 * drag.size * 1.3 ** np.arange(48)
            clearing = (d for d in depths if not all(judge.crosses(offset + d * way) for way in ways))
            errors.append(next(clearing, np.inf))
        else:
            errors.append(judge.distance(offset))
    return float(np.median(errors)) / drag.size


def _stopped(drag: StandardDrag, run: Run) -> NDArray[np.bool_]:
    short: Floats = np.linalg.norm(run.positions - drag.targets[: len(run.positions)], axis=1)
    return short > 1e-4 * drag.size


def run(library: Path, models: Models, names: Iterable[str]) -> None:
    print(f"{'drag':11}{'method':17}{'events':>7}{'first ms':>10}{'median ms':>11}{'p99 ms':>9}", end="")
    print(f"{'MB':>7}{'error %':>9}{'median / ours':>15}{'p99 / ours':>12}")
    for name in names:
        drag = DRAGS[name](models)
        ours = in_fresh_process(_play, library, None, drag)
        followed = StandardDrag(drag.shapes, drag.obstacles, drag.start, ours.positions)
        runs = {
            "Jostle": ours,
            "original method": in_fresh_process(_play, library, Kind.ORIGINAL, drag),
            "tuned Bullet": in_fresh_process(_play, library, Kind.TUNED, drag),
            "one FCL query": in_fresh_process(_play, library, Kind.FCL, followed),
        }
        judge = Peer(library, Kind.FCL, drag)
        our_figures = np.percentile(ours.events, [50, 99]) * 1e3
        for method, result in runs.items():
            # The first events fall freely. They would make up most of a run that was cut off early.
            whole = len(result.events) == len(ours.events)
            touching = result.events[min(int(_stopped(drag, ours).argmax()), len(result.events) - 1) :]
            median, p99 = figures = np.percentile(result.events if whole else touching, [50, 99]) * 1e3
            ratios = figures / our_figures
            judged = "FCL" not in method and len(result.events) >= 2 * ERROR_SAMPLES
            error = f"{100 * _error(judge, drag, result):.3f}" if judged else "-"
            last = f"{ratios[0]:15.1f}{ratios[1]:12.1f}"
            if result is ours:
                last = f"   result {hashlib.sha256(ours.positions.tobytes()).hexdigest()[:8]}"
            print(
                f"{name:11}{method:17}{len(result.events):7}{result.first * 1e3:10.1f}{median:11.3f}", end=""
            )
            print(f"{p99:9.2f}{result.megabytes:7.1f}{error:>9}{last}", flush=True)
        calls, positions = in_fresh_process(_play_on_budget, drag)
        median, p99 = np.percentile(calls, [50, 99]) * 1e3
        end = "the same" if np.array_equal(positions, ours.positions) else "ANOTHER"
        print(f"{name:11}{'Jostle, budgeted':17}{len(calls):7}{'-':>10}{median:11.3f}{p99:9.2f}", end="")
        print(f"{'-':>7}{'-':>9}   {end} result", flush=True)
