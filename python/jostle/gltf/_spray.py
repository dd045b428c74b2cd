"""The splashes of a baked school.

glTF has no particles, and its nodes are never born. So each kind of piece has a pool of nodes. A node plays
one piece after another, and between them it has a scale of zero.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._arguments import Integers
from .._files.gltf_data import VERTICES, GltfData, Json
from .._files.gltf_looks import LookWriter
from .._layout.layout import grouped
from .._layout.model import Part
from .._spray import Crowns, Droplets, Rings, Splashes, SprayShapes
from ._keys import Clip, Conversion

#: The most pieces of each kind that show at once. An engine draws and animates each as an object.
MAX_PIECES = {"droplets": 2000, "rings": 1000, "crowns": 250}
#: Past this many frames the pools are made smaller in proportion, which keeps their keys to about 200 MB.
FULL_POOL_FRAMES = 1000
#: Multiplying ids by this, the golden share of 2^64, ranks them so that any run of ids is thinned evenly.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
#: The steps of a life that are kept, to be blended between. Older engines take four morph targets at most.
_STEPS = 5
_POINTS = 0

Columns: TypeAlias = dict[str, NDArray[Any]]


def _mesh(data: GltfData, looks: LookWriter, life: Sequence[Part]) -> int:
    """The later steps of a piece's life are morph targets, since a node cannot change its mesh."""
    first, *later = life
    targets = [
        {"POSITION": part.points - first.points, "NORMAL": np.asarray(part.normals) - first.normals}
        for part in later
    ]
    mesh: Json = {"name": first.name, "primitives": looks.primitives(first, targets=targets)}
    return data.append(
        "meshes", mesh | ({"extras": {"targetNames": [part.name for part in later]}} if later else {})
    )


def _seats(firsts: Integers, lasts: Integers) -> Integers:
    """Numbers the fewest nodes that can play some spans of frames, and returns that of each span."""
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


class Pool:
    """Records one kind of piece, frame by frame, and then writes the nodes that play them.

    Attributes:
        most: How many may show at once. Where there are more, an even share of them is left out for life.
        peak: The most that there were at once.
    """

    def __init__(self, kind: str, shapes: SprayShapes, frames: int, conversion: Conversion) -> None:
        self.kind, self._shapes, self._conversion = kind, shapes, conversion
        self.most, self.peak = MAX_PIECES[kind] * FULL_POOL_FRAMES // max(frames, FULL_POOL_FRAMES), 0
        self._frames: dict[str, list[NDArray[Any]]] = defaultdict(list)
        #: For each frame, the rank of the first piece that there was no room for.
        self._cuts: list[np.uint64] = []

    def record(self, pieces: Droplets | Rings | Crowns) -> None:
        ranks, count = pieces.ids.astype(np.uint64) * _GOLDEN, len(pieces.ids)
        cut = np.partition(ranks, self.most)[self.most] if count > self.most else ~np.uint64(0)
        kept = np.flatnonzero(ranks < cut)
        columns: Columns = {
            "id": pieces.ids[kept],
            "rank": ranks[kept],
            "frame": np.full(len(kept), len(self._cuts)),
        }
        columns |= self._conversion.placings(
            pieces.positions[kept], pieces.orientations[kept], pieces.scales[kept]
        )
        columns["variant"] = pieces.shapes[kept] // self._shapes.steps
        if not isinstance(pieces, Droplets):
            columns["step"] = (1 - pieces.strengths[kept]) * (self._shapes.steps - 1)
        for key, values in columns.items():
            self._frames[key].append(values)
        self._cuts.append(cut)
        self.peak = max(self.peak, count)

    def _whole_lives(self) -> Columns:
        """Leaves out each piece that would appear late or vanish early for lack of room."""
        columns = {key: np.concatenate(self._frames.pop(key)) for key in list(self._frames)}
        cuts, frames = np.pad(np.array(self._cuts), 1, mode="edge"), columns["frame"]
        broken = columns["id"][columns["rank"] >= np.minimum(cuts[frames], cuts[frames + 2])]
        return _taken(columns, ~np.isin(columns["id"], broken))

    def write(self, data: GltfData, looks: LookWriter, clip: Clip) -> list[int]:
        """Returns the nodes."""
        columns, steps, pool = self._whole_lives(), self._shapes.steps, list[int]()
        kept = np.linspace(0, steps - 1, min(steps, _STEPS)).round().astype(np.int64)
        for variant, rows in grouped(columns["variant"]).items():
            mesh = _mesh(data, looks, [self._shapes.parts[k] for k in variant * steps + kept])
            keys = _seated(_taken(columns, rows), len(clip.times))
            paths = ["translation", "rotation", "scale"]
            if steps > 1:
                keys["weights"] = np.column_stack(
                    [np.interp(keys["step"], kept, kept == k) for k in kept[1:]]
                )
                paths.append("weights")
            seats = list(grouped(keys["seat"]).values())
            names = (f"{self.kind[:-1].title()}_{len(pool) + k}" for k in range(len(seats)))
            nodes = [data.append("nodes", {"name": name, "mesh": mesh}) for name in names]
            tracks = {path: [keys[path][seat] for seat in seats] for path in paths}
            clip.key(nodes, tracks, [keys["frame"][seat] for seat in seats])
            pool += nodes
        return pool


def splash_points(data: GltfData, splashes: Splashes, conversion: Conversion, delay: float) -> int:
    """Returns a node with a point for each splash. `delay` is what the file's times add to the school's."""
    columns = {
        "POSITION": conversion.vectors(splashes.positions - conversion.origin),
        "_TIME": splashes.times + delay,
        "_VELOCITY": conversion.vectors(splashes.velocities),
        "_FISH": splashes.ids,
        "_ENTERING": splashes.entering,
    }
    attributes = {
        name: data.add_accessor(rows.astype(np.float32), VERTICES, bounded=name == "POSITION")
        for name, rows in columns.items()
    }
    unseen = {
        "name": "Unseen",
        "alphaMode": "MASK",
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]},
    }
    primitive = {"mode": _POINTS, "attributes": attributes, "material": data.append("materials", unseen)}
    mesh = data.append("meshes", {"name": "Splashes", "primitives": [primitive]})
    return data.append("nodes", {"name": "Splashes", "mesh": mesh})
