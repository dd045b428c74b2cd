"""Spray for a bake whose objects are never born and never die.

Each kind of piece has a pool of objects. An object plays one piece after another, and between them it has a
scale of zero.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arguments import Floats, Integers
from ._layout.layout import grouped
from ._spray import Crowns, Droplets, Rings, SprayShapes

#: Multiplying ids by this, the golden share of 2^64, ranks them so that any run of ids is thinned evenly.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)

Columns: TypeAlias = dict[str, NDArray[Any]]


class SprayTrack(NamedTuple):
    """The keys of one object of a pool. Its values are linear between them, and held beyond them.

    Attributes:
        frames: They count the calls of `SprayPool.record` from 0, and ascend.
        weights: (k, n - 1) weights of the later of its n shapes, as morph targets of the first.
    """

    frames: Integers
    positions: Floats
    orientations: Floats
    scales: Floats
    weights: Floats


def _seats(firsts: Integers, lasts: Integers) -> Integers:
    """Numbers the fewest objects that can play some spans of frames, and returns that of each span."""
    seats, busy = np.zeros(len(firsts), np.int64), list[tuple[int, int]]()
    for k in np.argsort(firsts, kind="stable").tolist():
        seats[k] = heapq.heappop(busy)[1] if busy and busy[0][0] < firsts[k] else len(busy)
        heapq.heappush(busy, (int(lasts[k]), int(seats[k])))
    return seats


def _taken(columns: Columns, rows: NDArray[Any]) -> Columns:
    return {key: values[rows] for key, values in columns.items()}


def _seated(columns: Columns, frames: int) -> Columns:
    """Adds a key with no size before and after each piece, and gives every key its "seat"."""
    columns = _taken(columns, np.lexsort((columns["frame"], columns["id"])))
    is_new = (np.diff(columns["id"]) != 0) | (np.diff(columns["frame"]) != 1)
    is_first, is_last = np.append(True, is_new), np.append(is_new, True)
    before, after = _taken(columns, is_first), _taken(columns, is_last)
    for ends, step in ((before, -1), (after, 1)):
        ends["frame"] += step
        ends["scale"][:] = 0
    before["seat"] = after["seat"] = seats = _seats(before["frame"], after["frame"])
    columns["seat"] = seats[np.cumsum(is_first) - 1]
    columns = {key: np.concatenate([before[key], values, after[key]]) for key, values in columns.items()}
    order = np.argsort(columns["frame"], kind="stable")
    return _taken(columns, order[(columns["frame"][order] >= 0) & (columns["frame"][order] < frames)])


class SprayPool:
    """Records one kind of piece, frame by frame, and then shares the pieces out among few objects.

    Attributes:
        most: How many may show at once. Where there are more, an even share of them is left out for life.
        peak: The most that there were at once.
    """

    def __init__(self, shapes: SprayShapes, most: int) -> None:
        self.shapes, self.most, self.peak = shapes, most, 0
        self._frames: dict[str, list[NDArray[Any]]] = defaultdict(list)
        #: For each frame, the rank of the first piece that there was no room for.
        self._cuts: list[np.uint64] = []

    def record(self, pieces: Droplets | Rings | Crowns) -> None:
        """Takes the next frame's pieces."""
        ranks, count = pieces.ids.astype(np.uint64) * _GOLDEN, len(pieces.ids)
        cut = np.partition(ranks, self.most)[self.most] if count > self.most else ~np.uint64(0)
        columns: Columns = {
            "id": pieces.ids,
            "rank": ranks,
            "frame": np.full(count, len(self._cuts)),
            "position": pieces.positions,
            "orientation": pieces.orientations,
            "scale": pieces.scales,
            "variant": pieces.shapes // self.shapes.steps,
            "spent": np.zeros(count) if isinstance(pieces, Droplets) else 1 - pieces.strengths,
        }
        for key, values in _taken(columns, np.flatnonzero(ranks < cut)).items():
            self._frames[key].append(values)
        self._cuts.append(cut)
        self.peak = max(self.peak, count)

    def _whole_lives(self) -> Columns:
        """Leaves out each piece that would appear late or vanish early for lack of room."""
        columns = {key: np.concatenate(self._frames.pop(key)) for key in list(self._frames)}
        cuts, frames = np.pad(np.array(self._cuts), 1, mode="edge"), columns["frame"]
        broken = columns["id"][columns["rank"] >= np.minimum(cuts[frames], cuts[frames + 2])]
        return _taken(columns, ~np.isin(columns["id"], broken))

    def tracks(self, most_shapes: int) -> Iterator[tuple[list[int], list[SprayTrack]]]:
        """Yields for each variant the indices of the parts to blend between, and a track for each object.

        It uses up what was recorded.
        """
        if not self.peak:
            return
        columns, steps = self._whole_lives(), self.shapes.steps
        kept = np.linspace(0, steps - 1, min(steps, most_shapes)).round().astype(np.int64)
        for variant, rows in grouped(columns["variant"]).items():
            keys = _seated(_taken(columns, rows), len(self._cuts))
            weights = np.column_stack([np.interp(keys["spent"] * (steps - 1), kept, kept == k) for k in kept])
            values = keys["frame"], keys["position"], keys["orientation"], keys["scale"], weights[:, 1:]
            tracks = [SprayTrack(*(one[seat] for one in values)) for seat in grouped(keys["seat"]).values()]
            yield (variant * steps + kept).tolist(), tracks
