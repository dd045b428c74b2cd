"""Drags that shove their neighbours."""

import numpy as np
import pytest

from jostle._shapes import ball, box, join, post, rotation, sheet, translation

NEAR = 2e-3


@pytest.fixture
def room(scene):
    """A floor, and a wall whose face is at x = 8."""
    scene.put(sheet(400))
    scene.put(box(1, 4, 9), 8.5, 2, 0)
    return scene


def test_one_jump_packs_a_row_against_the_wall_and_cancel_restores_it(room):
    row = [room.put(box(), 2 * k, 0.5, 0) for k in range(4)]
    before = [room.matrix(item) for item in row]
    with room.grab(row[0], push=row) as drag:
        result = drag.move((50, 0, 0))
        assert (result.status, result.touched[-1], result.pushed) == ("blocked", row[1], row[1:])
        for k, item in enumerate(row):
            room.assert_at(item, 4.5 + k, 0.5, 0, within=NEAR)
        assert drag.move((0, 0, 0)).pushed == row[1:]
        room.assert_at(row[1], 5.5, 0.5, 0, within=NEAR)
        drag.cancel()
    np.testing.assert_array_equal([room.matrix(item) for item in row], before)


def test_a_long_row_that_starts_exactly_touching_moves_no_further_than_it_must(room):
    books = [room.put(box(0.25, 1, 1), -20 + k / 4, 0.5, 0) for k in range(60)]
    with room.grab(books[0], push=books) as drag:
        for x in np.linspace(0, 2, 9):
            result = drag.move((x, 0, 0))
    assert result.status == "reached"
    for k, book in enumerate(books):
        room.assert_at(book, -18 + k / 4, 0.5, 0, within=3e-4 * (k + 1))
    assert np.diff([room.position(book)[0] for book in books]).min() > 0.25 - 3e-5


def test_what_is_not_reached_or_cannot_yield_stays_bit_for_bit(room):
    cube, under, aside = room.put(box(), 0, 3, 0), room.put(box(), 0, 0.5, 0), room.put(box(), 4, 0.5, 0)
    with room.grab(cube, push=[under, aside]) as drag:
        assert drag.move((0.2, -5, 0)).pushed == []
    room.assert_at(cube, 0.2, 1.5, 0)
    room.assert_at(under, 0, 0.5, 0, within=0)


def test_a_pusher_that_is_held_pushes_nothing_ahead(room):
    room.put(box(1, 1, 1), 2, 0.5, 1)
    plank, cube = room.put(box(1, 1, 2), 0, 0.5, 0.5), room.put(box(1, 1, 0.5), 1.5, 0.5, 0)
    with room.grab(plank, push=[cube]) as drag:
        drag.move((5, 0, 0))
    room.assert_at(plank, 1, 0.5, 0.5)
    room.assert_at(cube, 2, 0.5, 0, within=NEAR)


def test_a_tray_lifts_its_cup(room):
    tray, cup = room.put(box(2, 0.2, 2), 0, 0.1, 0), room.put(post(0.2, 0.5), 0.3, 0.2, 0)
    with room.grab(tray, push=[cup]) as drag:
        assert drag.move((0.5, 2, 0)).status == "reached"
    room.assert_at(cup, 0.8, 2.2, 0, within=NEAR)


def test_a_large_ball_shoves_a_small_one_along_the_floor_and_not_into_the_air(room):
    small, large = room.put(ball(0.3), 0, 0.3, 0), room.put(ball(0.6), 2, 0.6, 0.05)
    with room.grab(small, push=[large]) as drag:
        assert drag.move((4, 0, 0)).status == "reached"
    assert room.position(large)[0] > 4.5
    assert room.position(large)[1] == pytest.approx(0.6, abs=NEAR)


def test_a_pushed_box_slides_along_a_slanting_wall(scene):
    scene.put(sheet(40))
    scene.put(box(20, 2, 0.2), 4, 1, 0, turn=rotation((0, 1, 0), -30))
    blade, cube = scene.put(box(0.2, 1, 9), 0, 2.6, 0), scene.put(box(1, 3, 1), 1, 1.5, 0.5)
    with scene.grab(blade, push=[cube]) as drag:
        assert drag.move((6, 0, 0)).status == "reached"
    assert scene.position(cube)[0] == pytest.approx(6.6, abs=NEAR)
    assert 2.2 < scene.position(cube)[2] < 2.5


def test_pusher_and_pushed_both_ride_over_seams(scene):
    for k in range(8):
        scene.put(box(2, 1, 2), 2 * k, -0.5 + 1e-3 * (k % 2), 0)
    first, second = scene.put(box(), -0.4, 0.5, 0), scene.put(box(), 2, 0.501, 0)
    with scene.grab(first, push=[second]) as drag:
        drag.move((10, 0, 0))
    scene.assert_at(second, 10.6, 0.5005, 0, within=NEAR)


def test_a_group_moves_and_stops_as_one(room):
    cube, near, far = (room.put(box(), x, 0.5, z) for x, z in [(0, 0), (2, 0), (5, 3)])
    with room.grab(cube, push=[far], push_groups=[[near, far]]) as drag:
        assert drag.move((9, 0, 0)).pushed == [near, far]
    room.assert_at(far, 7.5, 0.5, 3, within=NEAR)
    room.assert_at(near, 4.5, 0.5, 0, within=NEAR)


def test_turning_and_growing_push_too(room):
    door, cube = room.put(box(4, 1, 0.2), 0, 0.5, 0), room.put(box(0.5, 0.5, 0.5), 1, 0.25, -0.6)
    with room.grab(door, push=[cube], give_way=False) as drag:
        assert drag.rotate((0, 1, 0), np.pi / 2).status == "reached"
        assert room.position(cube)[0] == pytest.approx(-0.35, abs=NEAR)
        assert drag.scale((1, 1, 10)).status == "reached"
    assert room.position(cube)[0] == pytest.approx(-1.25, abs=NEAR)


def test_a_ring_round_the_pusher_follows_it_every_way(room):
    sides = [box(3, 1, 0.2).under(rotation((0, 1, 0), 90 * k) @ translation(0, 0, 1.4)) for k in range(4)]
    cube, frame = room.put(box(), 0, 0.5, 0), room.put(join(*sides), 0, 0.5, 0)
    with room.grab(cube, push=[frame]) as drag:
        for offset in [(3, 0, 0), (3, 0, 3), (-3, 0, -3)]:
            assert drag.move(offset).status == "reached"
    room.assert_at(frame, -2.2, 0.5, -2.2, within=0.01)


def test_a_jump_to_the_horizon_takes_a_row_along_in_one_event(scene):
    scene.put(sheet(20))
    row = [scene.put(box(), 2 * k, 0.5, 0) for k in range(4)]
    with scene.grab(row[0], push=row) as drag:
        assert drag.move((1e9, 0, 0)).status == "reached"
    scene.assert_at(row[3], 1e9 + 3, 0.5, 0, within=NEAR)


def test_a_shove_that_would_take_for_ever_is_given_up(scene):
    scene.put(sheet(1e9))
    first, second = scene.put(box(), 0, 0.5, 0), scene.put(box(), 2, 0.5, 0)
    with scene.grab(first, push=[second]) as drag:
        statuses = [drag.move((1e8, 0, 0)).status for _ in range(11)]
    assert statuses[0] == "unfinished"
    assert statuses[-1] == "blocked"
    assert scene.position(second)[0] - scene.position(first)[0] == pytest.approx(1, abs=NEAR)


def test_bad_lists_are_refused_and_pushable_objects_are_held(room):
    a, b, c = (room.put(box(), 2 * k, 0.5, 0) for k in range(3))
    with pytest.raises(ValueError, match=r"push\[1\] is 99"):
        room.grab(a, push=[b, 99])
    with pytest.raises(ValueError, match=r"push_groups\[1\] has 3, which is also in push_groups\[0\]"):
        room.grab(a, push_groups=[[b], [c, b]])
    with room.grab(a, push=[b]), pytest.raises(ValueError, match="an open drag holds"):
        room.remove(b)
