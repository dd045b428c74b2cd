"""Rotate, scale and tilt on the scenes of the standard drags, beside one FCL distance query an event."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import jostle
from jostle._arguments import Floats

from .measure import Table, in_fresh_process, median_and_p99, time_a_peer
from .models import Models
from .peers import Fcl
from .standard_drags import DRAGS, Event, Played, StandardDrag

GESTURES = ("rotate", "scale", "tilt")
EVENTS = 300


def _events(gesture: str, drag: StandardDrag, handle: jostle.Drag) -> Iterator[Event]:
    """Tilt follows the drag's own path. The others are pressed into contact a third of the way along it."""
    moves = drag.moves(handle)
    if gesture == "tilt":
        yield from moves
        return
    for move in moves[: len(moves) // 3]:
        move()
    for event in range(EVENTS):
        swing = np.sin(4 * np.pi * event / EVENTS)
        if gesture == "scale":
            yield partial(handle.scale, 1 + 0.25 * swing)
        else:  # first it spins on the surface, and then it rocks, by up to 35 degrees
            yield partial(handle.rotate, drag.axes[:, 1 if 2 * event < EVENTS else 0], 0.6 * swing)


def _play(gesture: str, drag: StandardDrag) -> Played:
    return drag.played(partial(_events, gesture), tilt=gesture == "tilt")


def _query(library: Path, drag: StandardDrag, poses: dict[str, Floats]) -> dict[str, Floats]:
    """FCL takes each gesture's poses in a random order, so that those it has time for are a fair sample."""
    fcl = Fcl(library, drag)

    def queries(matrices: Floats) -> Iterator[Callable[[], object]]:
        for matrix in np.random.default_rng(0).permutation(matrices):
            fcl.pose(matrix)
            yield partial(fcl.distance, np.zeros(3))

    return {gesture: time_a_peer(queries(matrices)) for gesture, matrices in poses.items()}


def run(library: Path, models: Models, names: Iterable[str]) -> None:
    table = Table(
        {"drag": "<11", "gesture": "<8", "median ms": "10.3f", "p99 ms": "9.2f", "FCL poses": "11"}
        | {"FCL median": "12.3f", "FCL p99": "9.2f", "median / FCL": "14.2f", "p99 / FCL": "11.2f"}
    )
    for name in names:
        drag = DRAGS[name](models)
        played = {gesture: in_fresh_process(_play, gesture, drag) for gesture in GESTURES}
        queries = in_fresh_process(_query, library, drag, {key: one.poses for key, one in played.items()})
        for gesture in GESTURES:
            ours, theirs = median_and_p99(played[gesture].calls), median_and_p99(queries[gesture])
            table.row(name, gesture, *ours, len(queries[gesture]), *theirs, *ours / theirs)
