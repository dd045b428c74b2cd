"""How long the hand may have to wait, and how cost grows with the job, each beside its limit.

A figure counts only if its job was really done, so each job checks its result.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from pxr import Usd, UsdGeom

import jostle
from jostle import _shapes as shapes
from jostle._arguments import Floats, Ids, Integers
from jostle._shapes import Shape, translation
from jostle.usd import StageScene

from . import usd_press
from .cursor import laid_tables
from .measure import CutOffError, Table, in_fresh_process, seconds_of
from .models import Models, lattice, standing
from .schooling import FPS
from .standard_drags import BUDGET, DRAGS, Event, StandardDrag, play
from .strewing import Hillside

#: No call of a drag may take more than this many budgets.
MOST_BUDGETS = 3
#: A long call must report its progress, and so hear Ctrl-C, at least this often, in seconds.
LONGEST_SILENCE = 0.2

Figure = Callable[[Models], float]
#: A call that lacks only its `progress`.
LongCall = Callable[..., object]


def _floored(shape: Shape, matrices: ArrayLike) -> tuple[jostle.Scene, Integers]:
    scene = jostle.Scene()
    scene.add(jostle.Mesh(*shapes.sheet(5000)))
    return scene, scene.add_many(jostle.Mesh(*shape), matrices)


def _hills() -> Shape:
    """Two million triangles, 200 across."""
    points, triangles = shapes.sheet(200, 1000)
    points[:, 1] = np.sin(points[:, 0]) * np.cos(points[:, 2])
    return Shape(points, triangles)


def _over_hills(hills: Shape, chair: Shape, count: int) -> tuple[jostle.Scene, Integers]:
    """2,000 chairs cover nearly all the hills."""
    scene = jostle.Scene()
    scene.add(jostle.Mesh(*hills))
    return scene, scene.add_many(jostle.Mesh(*chair), lattice(count, 3.9, 3))


def _drag(
    scene: jostle.Scene,
    ids: Ids,
    way: ArrayLike,
    events: int,
    push: Ids | None = None,
    carry: bool = False,
) -> Floats:
    """Returns the seconds of the grab and of every call, on a budget, as the handle goes all the way."""
    began = time.perf_counter()
    with scene.grab(ids, time_budget=BUDGET, push=push, carry=carry) as handle:
        grab = time.perf_counter() - began
        offsets = np.linspace(0, np.asarray(way, float), events + 1)[1:]
        return np.append(grab, play(partial(handle.move, offset) for offset in offsets)[0])


def _check_place(scene: jostle.Scene, id: int, axis: int, expected: float) -> None:
    if abs((found := scene.matrix(id)[axis, 3]) - expected) > 0.01:
        raise RuntimeError(f"an object should have ended at {expected}, but is at {found}")


# The longest call of a drag, in budgets.


def _slide_chairs(count: int, depth: float, models: Models) -> float:
    scene, chairs = _floored(models.chair, lattice(count, 2, -depth))
    calls = _drag(scene, chairs, (0.15, -0.15, 0.06), 3)
    _check_place(scene, chairs[0], 0, 0.15)
    return float(calls.max()) / BUDGET


def _touch_hills(models: Models) -> float:
    scene, chair = _over_hills(_hills(), models.chair, 1)
    calls = _drag(scene, chair, (0, -5, 0), 1)
    assert -1.5 < scene.matrix(chair[0])[1, 3] < 1
    return float(calls.max()) / BUDGET


def _lower_one_of_many(models: Models) -> float:
    scene, chairs = _floored(models.chair, lattice(300_000, 2, 0.5))
    calls = _drag(scene, chairs[:1], (0, -1, 0), 1)
    _check_place(scene, chairs[0], 1, 0)
    return float(calls.max()) / BUDGET


def _standard(
    name: str, events_of: Callable[[StandardDrag, jostle.Drag], list[Event]], models: Models
) -> float:
    return float(DRAGS[name](models).played(events_of, time_budget=BUDGET).calls.max()) / BUDGET


def _carry_plates(_: Models) -> float:
    scene, table = laid_tables(1, 1000)
    plate = table + 1000
    height = scene.matrix(plate)[1, 3]
    calls = _drag(scene, [table], (0, 0.3, 0), 3, carry=True)
    _check_place(scene, plate, 1, height + 0.3)
    return float(calls.max()) / BUDGET


BUDGETS: dict[str, Figure] = {
    "sliding 2,000 bedded chairs": partial(_slide_chairs, 2000, 0.02),
    "sliding 10,000 flush chairs": partial(_slide_chairs, 10_000, 0),
    "first touching 2 million triangles": _touch_hills,
    "a first event among 300,000 chairs": _lower_one_of_many,
    "the drag called shells": partial(_standard, "shells", StandardDrag.moves),
    "placing in the kitchen": partial(_standard, "kitchen", StandardDrag.placings),
    "placing on the dense scan": partial(_standard, "dense_scan", StandardDrag.placings),
    "grabbing and carrying 1,000 plates": _carry_plates,
}


# The seconds of a job of some size.


def _drop_on_hills(models: Models, count: int) -> float:
    """The time runs from plain arrays."""
    hills, began = _hills(), time.perf_counter()
    scene, chairs = _over_hills(hills, models.chair, count)
    assert len(scene.drop(chairs)) == count
    return time.perf_counter() - began


def _lift_deck(models: Models, count: int) -> float:
    scene = jostle.Scene()
    deck = scene.add(jostle.Mesh(*shapes.sheet(200, 100)))
    chairs = scene.add_many(jostle.Mesh(*models.chair), lattice(count, 2))
    calls = _drag(scene, [deck], (0, 0.35, 0), 7, push=chairs)
    _check_place(scene, chairs[-1], 1, 0.35)
    return float(calls.sum())


def _plough_heap(models: Models, count: int) -> float:
    scene, board = _floored(shapes.box(0.2, 1, 2), [translation(-3, 0.5, 0)])
    prop = jostle.Mesh(*standing(models.vegetables[-1], 0.5))
    heap = scene.scatter(prop, count, (0, 1, 0), 0.5 * float(np.cbrt(count / 30)))
    calls = _drag(scene, board, (3, 0, 0), 30, push=heap)
    _check_place(scene, board[0], 0, 0)
    return float(calls.sum())


def _find_overlaps(models: Models, spacing: float) -> float:
    """Four boots cross each other, or with no spacing are twins."""
    scene, _ = _floored(standing(models.boot, 1), lattice(4, spacing, 1))
    assert len(scene.overlaps()) == 6
    return seconds_of(scene.overlaps)


def _separate_twins(models: Models, count: int) -> float:
    scene, chairs = _floored(models.chair, lattice(count, 0))
    seconds = seconds_of(lambda: scene.separate(chairs))
    assert not scene.overlaps()
    return seconds


def _edit_stage(_: Models, count: int) -> float:
    """Six props of a live stage are each lifted by USD, and dropped again by Jostle."""
    stage = usd_press.generated(count)
    bound = StageScene(stage)
    bound.drop("/Set/Prop0")
    began = time.perf_counter()
    for k in range(1, 7):
        place = stage.GetAttributeAtPath(f"/Set/Prop{k}.xformOp:translate")
        place.Set((place.Get()[0], 1, place.Get()[2]))
        bound.drop(f"/Set/Prop{k}")
        prop = UsdGeom.Xformable(place.GetPrim())
        assert prop.ComputeLocalToWorldTransform(Usd.TimeCode.Default())[3][1] < 0.01
    return time.perf_counter() - began


def _ratio(job: Callable[..., float], first: float, second: float, models: Models) -> float:
    return job(models, first) / job(models, second)


def _play_backward(_: Models) -> float:
    """A tenth of the fish with a tenth of the default memory stand for seven minutes of 10,000."""
    school, frames, back = jostle.School(1000, threads=1, cache_bytes=(256 << 20) // 10), 10_000, 4 * FPS
    school.set_target([0, 400], [(0, -2, 0), (1500, -2, 0)])
    forward = seconds_of(lambda: school.at(frames / FPS)) / frames
    school.at(250)
    return seconds_of(lambda: [school.at(250 - (k + 1) / FPS) for k in range(back)]) / back / forward


def _silences(call: LongCall) -> Floats:
    """The seconds before, between and after the reports of progress."""
    times = [time.perf_counter()]
    call(progress=lambda _: times.append(time.perf_counter()))
    return np.diff([*times, time.perf_counter()])


def _check_chairs(models: Models) -> LongCall:
    return _floored(models.chair, lattice(30_000, 2))[0].overlaps


def _silent_share(models: Models) -> float:
    silences = _silences(_check_chairs(models))
    return float(silences.max() / silences.sum())


RATIOS: dict[str, tuple[Figure, float]] = {
    "touching a terrain once / all over": (partial(_ratio, _drop_on_hills, 1, 2000), 0.3),
    "lifting 1,000 chairs / 100": (partial(_ratio, _lift_deck, 1000, 100), 15),
    "pushing through 300 props / 30": (partial(_ratio, _plough_heap, 300, 30), 20),
    "finding twins / crossings": (partial(_ratio, _find_overlaps, 0, 0.01), 20),
    "separating 24 twins / 6": (partial(_ratio, _separate_twins, 24, 6), 8),
    "the longest silence of overlaps / all of it": (_silent_share, 0.1),
    "an edit on a stage of 3,000 prims / 300": (partial(_ratio, _edit_stage, 3000, 300), 2),
    "a long school backward / forward": (_play_backward, 5),
}


# Long calls, each with its scene ready.


def _on_chairs(name: str, count: int, spacing: float, height: float, models: Models) -> LongCall:
    scene, chairs = _floored(models.chair, lattice(count, spacing, height))
    return partial(getattr(scene, name), chairs)


def _drop_one(models: Models) -> LongCall:
    scene, chair = _over_hills(_hills(), models.chair, 1)
    return partial(scene.drop, chair)


def _pour(models: Models) -> LongCall:
    scene = _floored(models.chair, lattice(1, 0))[0]
    return partial(scene.scatter, [jostle.Mesh(*shape) for shape in models.vegetables], 500, (0, 5, 0), 4)


def _fill(models: Models) -> LongCall:
    scene, bowl = _floored(standing(models.bowl, 12), lattice(1, 0))
    return partial(scene.fill, [jostle.Mesh(*shape) for shape in models.vegetables], int(bowl[0]))


def _strew(models: Models) -> LongCall:
    return partial(Hillside(models, 50_000).strew, 50_000)


def _audit(models: Models) -> LongCall:
    return _floored(models.chair, lattice(30_000, 2))[0].audit


def _repair(models: Models) -> LongCall:
    scene = _floored(models.chair, lattice(2000, 2, -0.2))[0]
    return partial(scene.repair, scene.audit())


def _repeat(models: Models) -> LongCall:
    scene, chair = _floored(models.chair, lattice(1, 0))
    return partial(scene.repeat, chair, translation(2, 0, 0), 1000)


def _check_stage(_: Models) -> LongCall:
    return StageScene(usd_press.generated(10_000)).overlaps


LONG_CALLS: dict[str, Callable[[Models], LongCall]] = {
    "overlaps among 30,000 chairs": _check_chairs,
    "overlaps on a stage of 10,000 prims": _check_stage,
    "drop of 10,000 chairs": partial(_on_chairs, "drop", 10_000, 2, 1),
    "drop onto 2 million triangles": _drop_one,
    "separate of 24 twins": partial(_on_chairs, "separate", 24, 0, 0),
    "settle of 2,000 chairs": partial(_on_chairs, "settle", 2000, 2, 1),
    "pour of 500 vegetables": _pour,
    "fill of a large bowl": _fill,
    "strew of 50,000 rocks": _strew,
    "repeat of a chair 1,000 times": _repeat,
    "audit of 30,000 chairs": _audit,
    "repair of 2,000 sunk chairs": _repair,
    "a school of 100,000 fish": lambda _: partial(jostle.School(100_000).at, 1),
}


def _longest_silence(name: str, models: Models) -> float:
    return float(_silences(LONG_CALLS[name](models)).max())


def run(models: Models, words: Iterable[str]) -> None:
    """Measures each figure whose name or heading holds one of the words."""
    sections: dict[str, dict[str, tuple[Figure, float]]] = {
        "the longest call, in budgets": {name: (job, MOST_BUDGETS) for name, job in BUDGETS.items()},
        "ratios of time": RATIOS,
        "the longest silence, in seconds": {
            name: (partial(_longest_silence, name), LONGEST_SILENCE) for name in LONG_CALLS
        },
    }
    for heading, figures in sections.items():
        chosen = [name for name in figures if any(word in name or word in heading for word in words)]
        if not chosen:
            continue
        table = Table({heading: "<46", "figure": "9.2f", "at most": "9"})
        for name in chosen:
            measure, limit = figures[name]
            try:
                figure = in_fresh_process(measure, models)
                table.row(name, figure, limit, remark="" if figure <= limit else "OVER")
            except CutOffError:
                table.row(name, None, limit, remark="cut off")
        print()
