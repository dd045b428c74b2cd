"""Drags that shove their neighbours."""

import numpy as np
import pytest

from jostle import Mesh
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


def test_a_jump_to_the_horizon_along_a_floor_arrives_too(scene):
    scene.put(sheet(1e9))
    first, second = scene.put(box(), 0, 0.5, 0), scene.put(box(), 2, 0.5, 0)
    with scene.grab(first, push=[second]) as drag:
        assert drag.move((1e8, 0, 0)).status == "reached"
    assert scene.position(second)[0] - scene.position(first)[0] == pytest.approx(1, abs=NEAR)


def test_a_shove_that_would_take_for_ever_is_given_up(scene):
    """All that the blade pushes is cast again at each of the low steps that the post climbs."""
    steps = np.tile(np.eye(4), (1000, 1, 1))
    steps[:, :2, 3] = np.arange(1000)[:, None] * (1, 0.15) - (0, 0.5)
    scene.add_many(Mesh(*box()), steps)
    loose = [scene.put(box(1, 16, 2), 0, 8, 0)]
    loose += list(scene.add_many(Mesh(*box()), [translation(0, 0, 3 + 2 * k) for k in range(400)]))
    blade = scene.put(box(1, 400, 900), -1.1, 0, 450.6)
    with scene.grab(blade, push=loose, within=[(1, 0, 0)]) as drag:
        results = [drag.move((990, 0, 0)) for _ in range(11)]
    assert results[0].status == "unfinished"
    assert (results[-1].status, results[-1].gave_up) == ("blocked", True)


class Bricks:
    """Objects made of upright boxes. They never turn, so arithmetic says whether two overlap."""

    def __init__(self, scene):
        self.scene, self.boxes = scene, {}

    def put(self, boxes, *position):
        """Each box is a centre and a size."""
        item = self.scene.put(join(*(box(*size).under(translation(*at)) for at, size in boxes)), *position)
        self.boxes[item] = np.array(boxes, float)
        return item

    def apart(self):
        """Returns the objects of each pair of boxes, and how far apart they are. An overlap is negative."""
        ids = np.concatenate([[item] * len(boxes) for item, boxes in self.boxes.items()])
        centres, sizes = np.concatenate(list(self.boxes.values())).transpose(1, 0, 2)
        centres = centres + [self.scene.position(item) for item in ids]
        apart = (abs(centres - centres[:, None]) - (sizes + sizes[:, None]) / 2).max(2)
        first, second = np.nonzero(ids != ids[:, None])
        return ids[first], ids[second], apart[first, second]

    def assert_clear(self):
        assert self.apart()[2].min() > -1e-9

    def joined_to(self, item, among):
        """Returns what a chain of touching objects leads to."""
        first, second, apart = self.apart()
        touching = (apart < NEAR) & np.isin(second, among)
        found = [item]
        for _ in among:
            found = np.union1d(found, second[touching & np.isin(first, found)])
        return found

    def tangle(self, seed):
        """Rows of hooks. Each has a peg in the next, so that neither can go far without the other."""
        random, hooks = np.random.default_rng(seed), []
        for row in range(-2, 3):
            for k in range(6):
                x, z = random.uniform(-0.004, 0.004), 0.35 * row + random.uniform(-0.06, 0.06)
                hooks.append(self.put(HOOK, 0.34 * k + x, 0.003, z))
        return hooks


def slab(*size):
    return [((0, size[1] / 2, 0), size)]


HOOK = [
    ((0, 0.1, 0), (0.1, 0.2, 0.2)),
    ((0.16, 0.025, 0), (0.22, 0.05, 0.2)),  # a foot that reaches forward
    ((0.245, 0.085, 0), (0.05, 0.07, 0.2)),  # a peg that stands on it
    ((-0.135, 0.185, 0), (0.17, 0.03, 0.2)),  # an arm that reaches back
    ((-0.165, 0.125, 0), (0.05, 0.09, 0.2)),  # a finger that hangs behind the last one's peg
]
SCOOP = [((0, 0.5, 0), (0.2, 1, 1.3)), *(((0.35, 0.5, z), (0.5, 1, 0.1)) for z in (-0.6, 0.6))]


@pytest.mark.parametrize("events", [1, 20])
@pytest.mark.parametrize("pusher", [slab(0.2, 1, 2), SCOOP], ids=["board", "scoop"])
def test_a_tangle_on_tiles_never_stops_a_push(scene, pusher, events):
    bricks = Bricks(scene)
    for k in range(-2, 12):
        bricks.put(slab(1, 1, 30), k, -1 + 3e-4 * (k % 2), 0)
    hooks = bricks.tangle(events)
    lead = bricks.put(pusher, -1, 0.001, 0)
    bricks.assert_clear()
    with scene.grab(lead, push=hooks) as drag:
        for x in np.linspace(0, 5, events + 1)[1:]:
            assert drag.move((x, 0, 0)).status == "reached"
    bricks.assert_clear()
    assert max(scene.position(hook)[1] for hook in hooks) < 0.004


@pytest.mark.parametrize("events", [1, 20])
def test_a_tangle_against_a_wall_stops_a_push_by_contact(scene, events):
    bricks = Bricks(scene)
    bricks.put(slab(30, 1, 30), 0, -1, 0)
    wall, hooks = bricks.put(slab(1, 2, 30), 4, 0, 0), bricks.tangle(events)
    board = bricks.put(slab(0.2, 1, 2), -1, 0, 0)
    with scene.grab(board, push=hooks) as drag:
        results = [drag.move((x, 0, 0)) for x in np.linspace(0, 5, events + 1)[1:]]
    assert results[-1].status == "blocked"
    assert not any(result.gave_up for result in results)
    assert wall in bricks.joined_to(board, [*hooks, wall])
    bricks.assert_clear()


@pytest.mark.parametrize("slope", [-12, 0, 12])
def test_a_ball_parts_a_heap_of_balls_and_leaves_it_on_the_ground(scene, slope):
    tilt = rotation((0, 0, 1), slope)
    scene.put(sheet(60), turn=tilt)
    random, axes = np.random.default_rng(slope + 12), tilt[:3, :3]
    places = [(0.45 * x, 0.2, 0.45 * z + 0.22 * (x % 2)) for x in range(10) for z in range(-5, 5)]
    places += random.uniform(-0.02, 0.02, (100, 3)) * (1, 0, 1)
    balls = [scene.put(ball(0.2, 16), *axes @ place, turn=tilt) for place in places]
    lead = scene.put(ball(0.6, 16), *axes @ (-1, 0.6, 0), turn=tilt)
    with scene.grab(lead, push=balls) as drag:
        for x in np.linspace(0, 8, 11)[1:]:
            assert drag.move(axes @ (x, 0, 0)).status == "reached"
    ends = np.array([scene.position(item) for item in balls]) @ axes
    inner = np.cos(np.pi / 16) ** 2  # the share of a ball's radius that its facets hold
    assert np.sort(np.linalg.norm(ends - ends[:, None], axis=2))[:, 1].min() > 0.4 * inner
    assert np.linalg.norm(ends - (7, 0.6, 0), axis=1).min() > 0.8 * inner
    assert ends[:, 1].min() > 0.2 - 1e-4
    assert np.median(ends[:, 1]) < 0.2 + NEAR
    assert (ends[:, 0] < 7).sum() > 50


def test_what_is_hooked_round_the_pusher_goes_along_with_it(scene):
    """The row fills the tray from end to end, so neither it nor the tray can move first."""
    bricks = Bricks(scene)
    bricks.put(slab(90, 1, 9), 0, -1, 0)
    frame = bricks.put([((x, 0.6, 0), (0.2, 1, 1)) for x in (-0.6, 2.6)], 0, 0, 0)
    row = [bricks.put(slab(0.9995, 1, 1), x, 0, 0) for x in range(3)]
    with scene.grab(frame, push=row) as drag:
        assert drag.move((20, 0, 0)).status == "reached"
    scene.assert_at(row[2], 22, 0, 0, within=NEAR)
    bricks.assert_clear()


@pytest.mark.parametrize("events", [1, 15])
def test_a_box_that_a_wedge_lifts_rests_on_it_after_every_event(room, events):
    points, triangles = box(2, 1, 2)
    points[:, 1] = np.where(points[:, 1] > 0, 0.25 * (1 - points[:, 0]), 0)  # 0.5 high behind, sharp in front
    wedge = room.put((points, triangles), -1.6, 0, 0)
    cube = room.put(box(), 0, 0.55, 0)
    room.put(box(1, 3, 9), 1.001, 2.1, 0)  # a stop, under which the wedge passes
    with room.grab(wedge, push=[cube]) as drag:
        for x in np.linspace(0.4, 2.6, events + 1)[1:]:
            assert drag.move((x, 0, 0)).status == "reached"
            left, bottom, _ = room.position(cube) - 0.5
            beneath = min(0.5, 0.25 * (x - 0.6 - left))
            assert 0 < bottom - beneath < 5e-4 * 2.8


def test_a_stack_rests_on_its_tray_as_that_rises_and_comes_down_again(room):
    tray = room.put(box(2, 0.2, 2), 0, 0.1, 0)
    stack = [room.put(box(1, 0.1, 1), 0.01 * k, 0.25 + 0.1 * k, 0) for k in range(30)]
    with room.grab(tray, push=stack) as drag:
        for height in (0.3, 2, 1.2, 1.3, 0.1):
            assert drag.move((0, height, 0)).status == "reached"
            gaps = np.diff([height + 0.15, *(room.position(item)[1] for item in stack)]) - 0.1
            assert gaps.min() > -1e-4
            assert gaps.max() < 5e-4 * 1.4


@pytest.mark.parametrize("count", [1, 100])
def test_small_props_rest_on_a_large_deck_by_their_own_measure(scene, count):
    deck = scene.put(sheet(200, 10))
    cubes = [scene.put(box(), 2 * (k % 10), 0.6, 2 * (k // 10)) for k in range(count)]
    with scene.grab(deck, push=cubes) as drag:
        for offset in [(0, 0.2, 0), (0, 1, 0), (30, 1, 0), (30, 0.5, 0), (30, 0.501, 0)]:
            assert drag.move(offset).status == "reached"
            gaps = np.array([scene.position(cube)[1] for cube in cubes]) - 0.5 - offset[1]
            assert 0 < gaps.min() <= gaps.max() < 5e-4 * 3**0.5


def test_what_a_growing_or_turning_pusher_lifts_rests_on_it(scene):
    plank, cube = scene.put(box(4, 0.2, 1), 0, 0, 0), scene.put(box(0.5, 0.5, 0.5), 1, 0.35, 0)
    with scene.grab(plank, push=[cube], give_way=False) as drag:
        for factor, angle in [(3, 0), (1.5, 0), (1.5, 0.2), (1.5, 0.4), (2, 0.1)]:
            drag.scale((1, factor, 1))
            assert drag.rotate((0, 0, 1), angle).status == "reached"
            normal = np.array([-np.sin(angle), np.cos(angle), 0])
            lowest = scene.position(cube) @ normal - 0.25 * abs(normal).sum()
            assert 0 < lowest - 0.1 * factor < 5e-4 * 4


def test_what_is_ignored_is_no_obstacle_to_pushed_props_whatever_their_ids(room):
    far = room.add_many(Mesh(*box()), [translation(-50, 0.5, 2 * k) for k in range(2100)])
    row = [room.put(box(), 2 * k, 0.5, 0) for k in range(3)]
    ghost = room.put(box(), 5.5, 0.5, 0)
    with room.grab(row[0], push=[row[2], far[3], ghost, *row], ignore=[ghost, far[1500]]) as drag:
        assert drag.move((9, 0, 0)).pushed == row[1:]
    room.assert_at(row[2], 7.5, 0.5, 0, within=NEAR)
    room.assert_at(ghost, 5.5, 0.5, 0, within=0)


def test_a_wall_that_is_turned_in_mid_drag_stops_a_crowd_that_has_been_passing_it(scene):
    scene.put(sheet(99))
    wall = scene.put(box(20, 2, 0.2), 12, 1, 0.7)
    row = [scene.put(box(), 1.01 * k, 0.5, 0) for k in range(-18, 7)]
    with scene.grab(row[0], push=row) as drag:
        for x in (0.5, 1, 1.5):
            assert drag.move((x, 0, 0)).status == "reached"
        scene.set_matrix(wall, translation(12, 1, 0.7) @ rotation((0, 1, 0), 90))
        assert drag.move((9, 0, 0)).status == "blocked"
    scene.assert_at(row[-1], 11.4, 0.5, 0, within=NEAR)


def test_a_push_goes_on_soundly_after_events_that_failed_midway(scene):
    failures = [OSError("not now")] * 3

    def supply(_):
        if failures:
            raise failures.pop()
        return Mesh(*box())

    scene.put(sheet(99))
    blade = scene.put(box(0.2, 1, 9), 0, 0.5, 0)
    cubes = [scene.put(box(), 1, 0.5, z) for z in (-2, 0, 2)]
    scene.add_on_demand([[(-0.5, -0.5, -0.5), (0.5, 0.5, 0.5)]], [translation(4, 0.5, 2)], supply)
    with scene.grab(blade, push=cubes) as drag:
        for _ in range(3):
            with pytest.raises(OSError, match="not now"):
                drag.move((9, 0, 0))
            scene.assert_at(cubes[0], 1, 0.5, -2, within=0)
        assert drag.move((9, 0, 0)).status == "blocked"
    for cube, z in zip(cubes, (-2, 0, 2), strict=True):
        scene.assert_at(cube, 3, 0.5, z, within=NEAR)


def test_bad_lists_are_refused_and_pushable_objects_are_held(room):
    a, b, c = (room.put(box(), 2 * k, 0.5, 0) for k in range(3))
    with pytest.raises(ValueError, match=r"push\[1\] is 99"):
        room.grab(a, push=[b, 99])
    with pytest.raises(ValueError, match=r"push_groups\[1\] has 3, which is also in push_groups\[0\]"):
        room.grab(a, push_groups=[[b], [c, b]])
    with room.grab(a, push=[b]), pytest.raises(ValueError, match="an open drag holds"):
        room.remove(b)
