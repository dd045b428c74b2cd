"""Plays the standard drags in Jostle and in its peers, and beside one FCL distance query an event."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jostle._arguments import Floats
from jostle._shapes import translation

from .measure import (
    LONGEST_EVENT,
    CutOffError,
    Table,
    digest,
    in_fresh_process,
    median_and_p99,
    resident_megabytes,
    time_a_peer,
)
from .models import Models
from .peers import Fcl, Kind, Peer, RapierSlide, installed, load
from .standard_drags import BUDGET, DRAGS, Played, StandardDrag

ERROR_SAMPLES = 12

#: The engine of each method, and how it takes up a drag.
METHODS: dict[str, tuple[str, Callable[[Path, StandardDrag], Peer | RapierSlide]]] = {
    "original method": ("Bullet", lambda library, drag: Peer(library, Kind.ORIGINAL, drag)),
    "tuned Bullet": ("Bullet", lambda library, drag: Peer(library, Kind.TUNED, drag)),
    "Jolt, hull": ("Jolt", lambda library, drag: Peer(library, Kind.JOLT, drag)),
    "Rapier, hull": ("Rapier", lambda _, drag: RapierSlide(drag, as_hull=True)),
    "Rapier, triangles": ("Rapier", lambda _, drag: RapierSlide(drag, as_hull=False)),
    "one FCL query": ("FCL", Fcl),
}


def _budgeted(drag: StandardDrag) -> Played:
    return drag.played(time_budget=BUDGET)


def _peer(library: Path, method: str, drag: StandardDrag, ours: Played) -> Played:
    """FCL moves nothing, so it is asked at each pose that Jostle reached."""
    engine, take_up = METHODS[method]
    load(library, engine)
    memory, began = resident_megabytes(), time.perf_counter()
    peer = take_up(library, drag)
    setup, poses = time.perf_counter() - began, []

    def events() -> Iterator[Callable[[], object]]:
        if isinstance(peer, Fcl):
            yield from (partial(peer.distance, offset) for offset in ours.positions - drag.start)
            return
        for target in drag.targets:
            yield partial(peer.move_to, target)
            poses.append(translation(*peer.position))

    calls = time_a_peer(events())
    return Played(setup + calls[0], calls, np.reshape(poses, (-1, 4, 4)), resident_megabytes() - memory)


def _shortfalls(drag: StandardDrag, run: Played) -> Floats:
    """How far the mover is from the handle after each event, as a share of its size."""
    return np.asarray(np.linalg.norm(run.positions - drag.targets[: len(run.poses)], axis=1) / drag.size)


def _stops(drag: StandardDrag, run: Played) -> NDArray[np.intp]:
    return np.flatnonzero(_shortfalls(drag, run) > 1e-4)


def _error(judge: Fcl, drag: StandardDrag, run: Played) -> float | None:
    """The median gap or depth of crossing at the stops, as a share of the mover's size."""
    stops = _stops(drag, run)
    if len(stops) < ERROR_SAMPLES:
        return None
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


def _errors(library: Path, drag: StandardDrag, runs: dict[str, Played]) -> dict[str, float | None]:
    judge = Fcl(library, drag)
    return {method: _error(judge, drag, run) for method, run in runs.items()}


def _lag(drag: StandardDrag, run: Played, ours: Played) -> float | None:
    """The median of how much further from the handle than Jostle the mover is. It shows a peer that snags."""
    if len(run.poses) < ERROR_SAMPLES:
        return None
    return float(np.median(_shortfalls(drag, run) - _shortfalls(drag, ours)[: len(run.poses)]))


def _compare(table: Table, library: Path, name: str, drag: StandardDrag, methods: list[str]) -> None:
    ours, budgeted = in_fresh_process(StandardDrag.played, drag), in_fresh_process(_budgeted, drag)
    runs = {"Jostle": ours}
    for method in methods:
        with contextlib.suppress(CutOffError):
            runs[method] = in_fresh_process(_peer, library, method, drag, ours)
    errors, our_figures = in_fresh_process(_errors, library, drag, runs), median_and_p99(ours.calls)

    def row(method: str, run: Played, figures: Floats, *more: float | None, remark: str = "") -> None:
        table.row(
            name, method, len(run.calls), run.first * 1e3, *figures, run.megabytes, *more, remark=remark
        )

    row("Jostle", ours, our_figures, errors["Jostle"], remark=f"result {digest(ours.positions)}")
    verdict = "the same" if np.array_equal(budgeted.poses, ours.poses) else "ANOTHER"
    row("Jostle, budgeted", budgeted, median_and_p99(budgeted.calls), remark=f"{verdict} result")
    for method in methods:
        if not (run := runs.get(method)):
            table.row(name, method, remark=f"cut off in an event of over {LONGEST_EVENT:.0f} seconds")
            continue
        # The first events fall freely. They would make up most of a run that was stopped early.
        free = 0 if len(run.calls) == len(ours.calls) else min(_stops(drag, ours)[0], len(run.calls) - 1)
        figures = median_and_p99(run.calls[free:])
        row(method, run, figures, errors[method], _lag(drag, run, ours), *figures / our_figures)


def run(library: Path, models: Models, names: Iterable[str], engines: Iterable[str]) -> None:
    engines = installed(library, engines)
    methods = [method for method, (engine, _) in METHODS.items() if engine in engines]
    table = Table(
        {"drag": "<11", "method": "<18", "events": "6", "first ms": "9.1f", "median ms": "10.3f"}
        | {"p99 ms": "9.2f", "MB": "7.1f", "error": "9.3%", "lag": "8.1%", "median / ours": "15.1f"}
        | {"p99 / ours": "12.1f"}
    )
    for name in names:
        _compare(table, library, name, DRAGS[name](models), methods)
