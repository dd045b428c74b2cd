"""Times placing under the cursor beside one FCL distance query an event, and grabbing with a load."""

from __future__ import annotations

import hashlib
import time
from pathlib import Path

import numpy as np

import jostle
from jostle import _shapes as shapes
from jostle._arguments import Floats
from jostle._shapes import translation

from .models import Models
from .peers import Kind, Peer
from .standard_drags import DRAGS, StandardDrag

#: The eye looks down at about 40 degrees, from this many of the mover's sizes away.
EYE = np.array([2.0, 9.0, 11.0])


def _place(drag: StandardDrag) -> tuple[Floats, Floats, int]:
    """The seconds and the position of each event, and how many found a seat."""
    scene, mover = drag.staged()
    eye = EYE * drag.size
    seconds, positions, seated = [], [], 0
    with scene.grab([mover]) as gesture:
        for target in drag.targets:
            direction = target - eye
            began = time.perf_counter()
            result = gesture.place(eye, direction)
            seconds.append(time.perf_counter() - began)
            positions.append(scene.matrix(mover)[:3, 3])
            seated += bool(result.touched)
    return np.array(seconds), np.array(positions), seated


def _query(library: Path, drag: StandardDrag, positions: Floats) -> Floats:
    """FCL is asked at each seat, raised by a gap: it answers at once for things that meet."""
    peer, seconds = Peer(library, Kind.FCL, drag), []
    for offset in positions - drag.start + 1e-4 * drag.size * drag.axes[:, 1]:
        began = time.perf_counter()
        peer.distance(offset)
        seconds.append(time.perf_counter() - began)
    return np.array(seconds)


def _time_grab(tables: int, plates: int) -> float:
    """The median seconds to grab one of many laid tables with its plates."""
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
    seconds = []
    for _ in range(9):
        began = time.perf_counter()
        with scene.grab([first], carry=True) as gesture:
            seconds.append(time.perf_counter() - began)
            if len(gesture.move((0, 0, 0)).carried) != plates:
                raise RuntimeError("the table did not take all its plates")
    return float(np.median(seconds))


def run(library: Path, models: Models) -> None:
    print(f"{'drag':11}{'method':15}{'events':>7}{'seated':>8}{'median ms':>11}{'p99 ms':>9}", end="")
    print(f"{'median / ours':>15}{'p99 / ours':>12}")
    for name in ("kitchen", "scan", "dense_scan"):
        drag = DRAGS[name](models)
        seconds, positions, seated = _place(drag)
        ours = np.percentile(seconds, [50, 99]) * 1e3
        theirs = np.percentile(_query(library, drag, positions), [50, 99]) * 1e3
        digest, ratios = hashlib.sha256(positions.tobytes()).hexdigest()[:8], theirs / ours
        print(
            f"{name:11}{'place':15}{len(seconds):7}{seated:8}{ours[0]:11.3f}{ours[1]:9.2f}   result {digest}"
        )
        print(
            f"{name:11}{'one FCL query':15}{len(seconds):7}{'-':>8}{theirs[0]:11.3f}{theirs[1]:9.2f}", end=""
        )
        print(f"{ratios[0]:15.1f}{ratios[1]:12.1f}", flush=True)

    print(f"\n{'objects':>9}{'carried':>9}{'grab ms':>9}")
    for tables, plates in [(50, 10), (5000, 10), (500000, 10), (50, 100), (50, 1000)]:
        print(f"{2 * tables + plates:9}{plates:9}{_time_grab(tables, plates) * 1e3:9.2f}", flush=True)
