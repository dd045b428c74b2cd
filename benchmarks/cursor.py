"""Times placing under the cursor beside one FCL distance query an event, and grabbing with a load."""

from __future__ import annotations

import time
from functools import partial
from pathlib import Path

import numpy as np

import jostle
from jostle import _shapes as shapes
from jostle._arguments import Floats
from jostle._shapes import translation

from .measure import Table, digest, in_fresh_process, median_and_p99, time_a_peer
from .models import Models
from .peers import Fcl
from .standard_drags import DRAGS, StandardDrag


def _query(library: Path, drag: StandardDrag, positions: Floats) -> Floats:
    """FCL is asked at each seat, raised by a gap: it answers at once for things that meet.

    It takes the seats in a random order, so that those which it has time for are a fair sample.
    """
    fcl, offsets = Fcl(library, drag), positions - drag.start + 1e-4 * drag.size * drag.axes[:, 1]
    return time_a_peer(partial(fcl.distance, at) for at in np.random.default_rng(0).permutation(offsets))


def laid_tables(tables: int, plates: int) -> tuple[jostle.Scene, int]:
    """A scene of tables with a plate on each, and the one table that holds many plates, in stacks."""
    scene, side = jostle.Scene(), int(np.ceil(np.sqrt(tables)))
    scene.add(jostle.Mesh(*shapes.sheet(20.0 * side)))
    table, plate = jostle.Mesh(*shapes.box(4, 1, 4)), jostle.Mesh(*shapes.box(0.2, 0.02, 0.2))
    places = [translation(5 * (k % side), 0.5, 5 * (k // side)) for k in range(tables)]
    first = scene.add_many(table, places)[0]
    laid = [
        translation(k % 10 * 0.3 - 1.4, 0.51 + k // 100 * 0.02, k // 10 % 10 * 0.3 - 1.4)
        for k in range(plates)
    ]
    scene.add_many(plate, [places[0] @ spot for spot in laid] + [place @ laid[0] for place in places[1:]])
    return scene, int(first)


def _time_grab(tables: int, plates: int) -> float:
    """The median seconds to grab a table and find its plates."""
    scene, table = laid_tables(tables, plates)
    seconds = []
    for _ in range(9):
        began = time.perf_counter()
        with scene.grab([table], carry=True) as gesture:
            carried = gesture.move((0, 0, 0)).carried
            seconds.append(time.perf_counter() - began)
        if len(carried) != plates:
            raise RuntimeError("the table did not take all its plates")
    return float(np.median(seconds))


def run(library: Path, models: Models) -> None:
    table = Table(
        {"drag": "<11", "method": "<15", "events": "7", "median ms": "11.3f", "p99 ms": "9.2f"}
        | {"median / ours": "15.1f", "p99 / ours": "12.1f"}
    )
    for name in ("kitchen", "scan", "dense_scan"):
        drag = DRAGS[name](models)
        played = in_fresh_process(StandardDrag.played, drag, StandardDrag.placings)
        queries = in_fresh_process(_query, library, drag, played.positions)
        ours, theirs = median_and_p99(played.calls), median_and_p99(queries)
        table.row(name, "place", len(played.calls), *ours, remark=f"result {digest(played.positions)}")
        table.row(name, "one FCL query", len(queries), *theirs, *theirs / ours)

    print()
    table = Table({"objects": "9", "carried": "9", "grab and first event, ms": "26.2f"})
    for tables, plates in [(50, 10), (5000, 10), (500000, 10), (50, 100), (50, 1000)]:
        table.row(2 * tables + plates, plates, _time_grab(tables, plates) * 1e3)
