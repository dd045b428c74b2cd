"""A drag with a time budget pauses in the middle of a step.

No test here is timed. Each tile of the floor takes longer than the budget to load, so a pause follows each.
"""

import os
import threading
import time

import numpy as np
import pytest

import jostle
from jostle._shapes import box, translation

BUDGET = 2e-4
TILES = 12


class Yard:
    """A row of tiles on demand, with a crate bedded in each and a cup on the first crate."""

    def __init__(self):
        self.scene, self.loads, self.failing = jostle.Scene(), [], set()
        self.cube = jostle.Mesh(*box())
        places = [translation(0, 0, 2 * k) for k in range(TILES)]
        slabs = [place @ translation(0, -0.5, 0) @ np.diag([20, 1, 2, 1]) for place in places]
        self.tiles = self.scene.add_on_demand([[(-0.5,) * 3, (0.5,) * 3]] * TILES, slabs, self.load)
        self.crates = self.scene.add_many(self.cube, [place @ translation(0, 0.45, 0) for place in places])
        self.cup = self.scene.add(self.cube, translation(0, 1.1, 0) @ np.diag([0.3, 0.3, 0.3, 1]))
        self.loose = self.scene.add(self.cube, translation(2, 0.5, 4))

    def load(self, row):
        self.loads.append(threading.get_ident())
        time.sleep(5 * BUDGET)
        if row in self.failing:
            raise OSError("the tile is missing")
        return self.cube

    def grab(self, budget=BUDGET, **options):
        return self.scene.grab(self.crates, time_budget=budget, push=[self.loose], **options)

    def poses(self):
        return np.array([self.scene.matrix(id) for id in self.scene.ids()])


def finished(event, *arguments):
    while (result := event(*arguments)).status == "unfinished":
        pass
    return result


@pytest.mark.parametrize("carry", [False, True])
def test_no_call_goes_on_past_its_budget_and_the_end_is_the_same(carry):
    whole, paused = Yard(), Yard()
    events = [("move", (3, -1, 0)), ("rotate", (0, 1, 0), 0.1), ("place", (-4, 9, 11), (0, -1, 0))]
    with whole.grab(None, carry=carry) as drag:
        wanted = [getattr(drag, name)(*arguments) for name, *arguments in events]

    def counted(call, *arguments, **options):
        before = len(paused.loads)
        result = call(*arguments, **options)
        assert len(paused.loads) - before <= 2
        return result

    with counted(paused.grab, carry=carry, record=True) as drag:
        for (name, *arguments), expected in zip(events, wanted, strict=True):
            got = finished(counted, getattr(drag, name), *arguments)
            assert (got.status, got.touched, got.pushed) == (
                expected.status,
                expected.touched,
                expected.pushed,
            )
            assert got.carried == [paused.cup] * carry
    np.testing.assert_array_equal(paused.poses(), whole.poses())
    assert paused.loads == [threading.get_ident()] * TILES
    assert jostle.replay(drag.recording()).first_difference is None


def test_a_mouse_that_never_rests_loses_no_work_and_replays():
    yard = Yard()
    with yard.grab(record=True) as drag:
        for k in range(3 * TILES):
            drag.move((-0.1 * k, 0, 0))
            drag.scale((1 - 0.01 * k, 1, 1))
        assert len(yard.loads) == TILES
        assert finished(drag.move, (-4, 0, 0)).status == "reached"
    np.testing.assert_allclose(yard.scene.matrix(yard.crates[0])[0], (0.65, 0, 0, -4), atol=1e-9)
    assert jostle.replay(drag.recording()).first_difference is None


def test_an_event_that_passes_through_is_not_dropped_for_a_later_one():
    yard = Yard()
    with yard.grab() as drag:
        assert drag.move((0, -1, 0)).status == "unfinished"
        drag.move((0, -5, 0), through=True)
        assert finished(drag.move, (0, -6, 0)).status == "reached"


def test_the_scene_shows_what_the_last_result_says():
    yard = Yard()
    with yard.grab() as drag:
        while True:
            result = drag.move((3, 0, 0))
            lead = [yard.scene.matrix(id)[0, 3] for id in yard.crates]
            assert lead == [result.offset[0]] * TILES
            assert yard.scene.matrix(yard.loose)[0, 3] >= lead[0] + 1 - 1e-9
            assert (yard.scene.matrix(yard.loose)[0, 3] == 2) or result.pushed == [yard.loose]
            if result.status != "unfinished":
                break
    assert lead[0] == 3


@pytest.mark.parametrize("carry", [False, True])
def test_ending_at_any_pause_leaves_the_scene_whole(carry):
    for calls in range(0, 2 * TILES, 3):
        yard = Yard()
        start = yard.poses()
        for ending in ("cancel", "finish"):
            drag = yard.grab(carry=carry)
            for _ in range(calls):
                drag.move((3, 0, 0))
            seen = yard.poses()
            getattr(drag, ending)()
            np.testing.assert_array_equal(yard.poses(), start if ending == "cancel" else seen)


def test_an_edit_during_a_pause_is_seen_and_replays():
    yard = Yard()
    with yard.grab(record=True) as drag:
        assert drag.move((-3, 0, 0)).status == "unfinished"
        yard.scene.remove(yard.tiles[5])
        wall = yard.scene.add(yard.cube, translation(-5, 0.5, 0))
        assert finished(drag.move, (-9, 0, 0)).blockers == [wall]
    assert jostle.replay(drag.recording()).first_difference is None


def test_a_ray_cast_during_a_pause_does_not_wait_for_the_step():
    yard = Yard()
    with yard.grab() as drag:
        drag.move((-1, 0, 0))
        assert yard.scene.cast((2, 9, 4), (0, -1, 0)).id == yard.loose
        assert len(yard.loads) < TILES / 2
        assert finished(drag.move, (-1, 0, 0)).status == "reached"


def test_an_event_that_fails_in_mid_push_moves_nothing():
    yard = Yard()
    yard.failing = {TILES}
    wall = [(-0.5,) * 3, (0.5,) * 3]
    yard.scene.add_on_demand([wall], [translation(6, 0.5, 4)], lambda _: yard.load(TILES))
    start = yard.poses()
    with yard.grab(None) as drag:
        with pytest.raises(OSError, match="the tile is missing"):
            finished(drag.move, (8, 0, 0))
        np.testing.assert_array_equal(yard.poses(), start)
        yard.failing = set()
        assert finished(drag.move, (8, 0, 0)).status == "blocked"
    assert yard.scene.matrix(yard.loose)[0, 3] == pytest.approx(5, abs=1e-3)


def test_the_load_is_held_before_it_has_been_found():
    yard = Yard()
    with yard.grab(carry=True), pytest.raises(ValueError, match="open drag holds"):
        yard.scene.remove(yard.cup)


def test_an_error_of_a_source_reaches_the_caller_and_the_drag_goes_on():
    yard = Yard()
    yard.failing = {7}
    with yard.grab() as drag:
        with pytest.raises(OSError, match="the tile is missing"):
            finished(drag.move, (-1, 0, 0))
        yard.failing = set()
        assert finished(drag.move, (-1, 0, 0)).status == "reached"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.parametrize("is_paused", [False, True])
def test_a_forked_child_is_not_left_waiting_for_the_drags_thread(is_paused):
    yard = Yard()
    start = yard.poses()
    with yard.grab() as drag:
        drag.move((-1, 0, 0)) if is_paused else finished(drag.move, (-1, 0, 0))
        if not (child := os.fork()):
            status = 1
            try:
                if is_paused:
                    with pytest.raises(ValueError, match="forked"):
                        drag.move((-2, 0, 0))
                else:
                    assert finished(drag.move, (-2, 0, 0)).status == "reached"
                drag.cancel()
                status = int(not np.array_equal(yard.poses(), start))
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
        assert finished(drag.move, (-2, 0, 0)).status == "reached"
