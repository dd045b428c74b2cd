"""A school keeps clear of moving obstacles and of the schools that it yields to."""

import threading

import numpy as np
import pytest

import jostle
from jostle._shapes import Shape, ball, box, join, ring, rotation, scaling, sheet, translation
from tests.support.bodies import overlapping_pairs
from tests.support.schools import film, noses, scene_of, school

MILL = (10, -2, 0)
HULL = np.array([7, 3, 2.5])


def milling(count=120, **settings):
    return school(count, MILL, **{"threads": 1} | settings)


def keyed(shape, times, matrices):
    return jostle.MovingObstacle(jostle.Mesh(*shape), times, matrices)


def sliding(shape, start, end, times):
    return keyed(shape, times, [translation(*start), translation(*end)])


def with_obstacles(made, *obstacles):
    made.set_moving_obstacles(obstacles)
    return made


def spines(made, times):
    """Five points along the spine of each fish, as (time, fish, point, axis)."""
    along = np.linspace(-0.4, 0.4, 5)[:, None]
    frames = [made.at(time) for time in times]
    return np.array([f.positions[:, None] + (noses(f) * f.lengths[:, None])[:, None] * along for f in frames])


def seen_from(matrices, points):
    inverses = np.linalg.inv(matrices)
    return np.einsum("tij,tfpj->tfpi", inverses[:, :3, :3], points) + inverses[:, None, None, :3, 3]


def distance_to_box(points, extents):
    return np.linalg.norm(np.maximum(np.abs(points) - np.divide(extents, 2), 0), axis=-1)


def ticks_computed(made, time):
    shares = []
    made.at(time, lambda share: shares.append(share) or True)
    return len(set(shares))


def assert_same(made, fresh, *times):
    for time in times:
        np.testing.assert_array_equal(made.at(time).positions, fresh.at(time).positions)


def open_hull():
    points, triangles = ball(1).under(scaling(*HULL))
    return Shape(points, triangles[points[triangles][..., 1].max(axis=1) < 1.5])


@pytest.mark.parametrize(
    ("shape", "inner"),
    [
        (open_hull(), np.eye(4)),
        (ball(1), scaling(*HULL * (1, 1, -1))),
        (Shape(ball(1).points, ball(1).triangles[:, ::-1]), scaling(*HULL)),
    ],
    ids=["open", "mirrored", "inside out"],
)
def test_a_school_parts_closely_round_a_hull_and_closes_again(shape, inner):
    ends = [translation(x, -0.5, 0) @ inner for x in (-25, 55)]
    made = with_obstacles(milling(), keyed(shape, [0, 16], ends))
    times = np.arange(0, 16, 1 / 12)
    points = seen_from([translation(-25 + 5 * t, -0.5, 0) for t in times], spines(made, times))
    assert np.linalg.norm(points / HULL, axis=-1)[points[..., 1] < 1].min() > 1
    assert (np.linalg.norm(points / (HULL + 2.5), axis=-1) < 1).any(axis=(0, 2)).sum() > 30
    assert np.percentile(np.linalg.norm(made.at(16).positions - MILL, axis=1), 95) < 18
    assert made.misses(0, 16) == []


def test_a_fast_shark_touches_no_fish_of_a_bait_ball():
    made = school(1500, (0, -30, 0), start=(0, -30, 0), leap_rate=0)
    made.set_shapes([0], ["ball"])
    made.set_moving_obstacles([sliding(box(10, 2, 2), (-48, -30, 0), (24, -30, 0), [0, 6])])
    times = np.arange(2.5, 5.5, 1 / 12)
    points = seen_from([translation(-48 + 12 * t, -30, 0) for t in times], spines(made, times))
    assert 0.1 < distance_to_box(points, (10, 2, 2)).min() < 1.5
    assert made.misses(0, 6) == []
    assert overlapping_pairs(made.at(4).positions, noses(made.at(4))) == 0


def test_an_obstacle_turns_evenly_between_keys_and_may_be_flat():
    paddle = [translation(*MILL) @ rotation((0, 1, 0), 15 * t) for t in np.arange(0, 10.01, 1 / 12)]
    made = with_obstacles(milling(), keyed(box(), [0, 10], [m @ scaling(16, 8, 0) for m in paddle[::120]]))
    points = seen_from(paddle, spines(made, np.arange(121) / 12))
    assert 0.1 < distance_to_box(points, (16, 8, 0)).min() < 1.5
    assert made.misses(0, 10) == []


def test_fish_keep_out_of_the_disc_of_a_propeller():
    times = np.arange(0, 8, 1 / 24)
    spin = [translation(14, -2, 0) @ rotation((0, 0, 1), 2000 * t) for t in times]
    made = with_obstacles(milling(), keyed(box(6, 0.5, 0.2), times, spin))
    x, y, z = np.moveaxis(spines(made, times[::2]) - (14, -2, 0), -1, 0)
    assert np.hypot(x, y)[np.abs(z) < 0.2].min() > 3
    assert made.misses(0, 8) == []


def test_a_slow_blunt_boat_does_not_herd_fish_away():
    made = with_obstacles(
        milling(30, leap_rate=0), sliding(box(8, 3, 3), (40, -0.5, 1), (-20, -0.5, 1), [0, 18])
    )
    assert np.linalg.norm(film(made, 20, fps=2)[16:] - MILL, axis=2).max() < 16


def test_fish_swim_through_a_ring():
    hoop = ring(5, 0.5).under(rotation((0, 0, 1), 90))
    made = with_obstacles(school(120, leap_rate=0), sliding(hoop, (40, -2, 0), (20, -2, 0), [0, 8]))
    places = film(made, 8) - np.linspace((40, -2, 0), (20, -2, 0), 193)[:, None]
    at_hoop = places[np.abs(places[..., 0]).argmin(axis=0), np.arange(120)]
    from_axis = np.hypot(at_hoop[:, 1], at_hoop[:, 2])
    assert (from_axis < 4.4).sum() > 30
    assert np.abs(from_axis - 5).min() > 0.6
    assert made.misses(0, 8) == []


def test_fish_between_a_boat_and_a_quay_take_the_way_that_is_open():
    quay = join(sheet(200).under(translation(0, -3.5, 0)), box(200, 20, 1).under(translation(0, 0, 8.5)))
    boat = sliding(box(12, 6, 4), (-30, -0.3, 5.8), (40, -0.3, 5.8), [0, 14])
    made = with_obstacles(milling(80, scene=scene_of(quay)), boat)
    times = np.arange(0, 14, 1 / 12)
    points = seen_from([translation(-30 + 5 * t, -0.3, 5.8) for t in times], spines(made, times))
    assert 0.1 < distance_to_box(points, (12, 6, 4)).min() < 1.5


@pytest.mark.parametrize("seconds", [0.5, 1e-6])
def test_each_touch_is_reported_once_when_it_begins_however_fast(seconds):
    made = with_obstacles(milling(), sliding(box(0.1, 400, 400), (-100, 0, 0), (300, 0, 0), [3, 3 + seconds]))
    misses = made.misses(0, 6)
    assert sorted(miss.id for miss in misses) == list(range(120))
    for miss in misses[::10]:
        wall = -100 + 400 * (miss.time - 3) / seconds + 0.05
        assert spines(made, [miss.time])[0, miss.id, :, 0].min() - 0.1 == pytest.approx(wall, abs=0.01)


def test_the_fish_that_are_reported_are_those_that_were_touched_and_they_get_out():
    # The block grows from nothing in an instant, and is too wide for those in its middle to leave in time.
    extents, centre = np.array([120, 120, 120]), np.array([10, 0, 45])
    grown = [translation(*centre) @ scaling(*extents * share) for share in (0, 1)]
    made = with_obstacles(milling(speed=1.5, leap_rate=0), keyed(box(), [8, 8.001], grown))
    touched = distance_to_box(spines(made, [8.001])[0] - centre, extents).min(axis=1) < 0.1
    assert 10 < touched.sum() < 110
    assert sorted(miss.id for miss in made.misses(0, 20)) == list(np.flatnonzero(touched))
    assert distance_to_box(made.at(20).positions - centre, extents).min() > 0


def test_no_fish_starts_inside_traffic():
    made = with_obstacles(milling(yields_to=[milling(40)]), keyed(box(9, 9, 9), [0], [np.eye(4)]))
    assert distance_to_box(spines(made, [0]), (9, 9, 9)).min() > 0.1
    assert made.misses(0, 2) == []


def test_parts_that_move_as_one_are_avoided_as_one():
    times = np.arange(0, 8.01, 1 / 24)
    path = np.array([translation(-20 + 5 * t, -2, 0) @ rotation((0, 1, 0), 5 * t) for t in times])
    places = [translation(x, y, 0) @ scaling(1, 1, 3 * (-1) ** x) for x in range(-5, 6) for y in (-1, 0, 1)]
    made = with_obstacles(milling(), *(keyed(box(), times, path @ place) for place in places))
    assert 0.1 < distance_to_box(seen_from(path[::2], spines(made, times[::2])), (11, 3, 3)).min() < 1.5


def test_obstacles_follow_the_school_s_units_and_up_axis_far_from_the_origin():
    x, y = 3e6, -2e6
    made = school(80, (x + 250, y, -50), length=25, gravity=981, up=(0, 0, 1), start=(x, y, -50))
    made.set_moving_obstacles([sliding(box(300, 100, 200), (x - 700, y, 0), (x + 500, y, 0), [0, 8])])
    times = np.arange(0, 8, 1 / 12)
    points = seen_from([translation(x + 150 * t - 700, y, 0) for t in times], spines(made, times))
    assert 2.5 < distance_to_box(points, (300, 100, 200)).min() < 40


def test_an_edit_of_an_obstacle_recomputes_only_from_the_look_ahead():
    def boat(last):
        return keyed(open_hull(), [0, 12, 16], [translation(-40, 0, 0), translation(0, 0, 0), last])

    turning = translation(20, 0, 5) @ rotation((0, 1, 0), 40) @ scaling(1.2, 1, 1)
    made = with_obstacles(milling(260), boat(translation(20, 0, 0)))
    whole = ticks_computed(made, 16)
    made.set_moving_obstacles([boat(turning)])
    assert ticks_computed(made, 16) < whole * 12 / 16
    assert_same(made, with_obstacles(milling(260, threads=2), boat(turning)), 16, 3, 11)


@pytest.mark.parametrize("settings", [{"avoid": False}, {"style": "classic"}])
def test_traffic_is_ignored_without_avoidance(settings):
    made = milling(yields_to=[milling()], **settings)
    made.set_moving_obstacles([keyed(box(9, 9, 9), [0], [translation(*MILL)])])
    assert_same(made, milling(**settings), 4)
    assert made.misses(0, 4) == []


@pytest.mark.parametrize(
    ("times", "matrices", "message"),
    [
        ([1, 1], [np.eye(4)] * 2, r"obstacles\[1\] times\[1\] is 1, but times must ascend"),
        ([0, 1], [np.eye(4)], r"obstacles\[1\] times has 2 entries, but matrices has 1"),
        ([], np.zeros((0, 4, 4)), r"obstacles\[1\] has no keys"),
        ([0], [translation(np.nan, 0, 0)], r"obstacles\[1\] matrices\[0\]"),
    ],
)
def test_bad_keys_are_refused_by_name_and_change_nothing(times, matrices, message):
    good = keyed(box(5, 5, 5), [0], [translation(*MILL)])
    made = with_obstacles(milling(20), good)
    with pytest.raises(ValueError, match=message):
        made.set_moving_obstacles([good, keyed(box(), times, matrices)])
    assert_same(made, with_obstacles(milling(20), good), 3)


def least_gaps(made, leader, times):
    """One for each fish, and perhaps a little too large. All fish are a fifth as wide as they are long."""
    least = np.inf
    for time in times:
        own, other = made.at(time), leader.at(time)
        off = spines(made, [time])[0][:, :, None] - other.positions
        along = np.clip((off * noses(other)).sum(axis=-1), -0.4 * other.lengths, 0.4 * other.lengths)
        apart = np.linalg.norm(off - along[..., None] * noses(other), axis=-1)
        least = np.minimum(least, (apart - 0.1 * other.lengths).min(axis=(1, 2)) - 0.1 * own.lengths)
    return least


@pytest.mark.parametrize(
    "settings",
    [
        {"circling": "clockwise"},
        {"count": 12, "length": 3, "start_time": 1.3},
        {"length": 0.3, "start_time": -2, "turn_rate": 7},
        {"up": (0, 0, 1), "water_level": 3, "leap_rate": 0, "count": 20},
    ],
    ids=str,
)
def test_a_school_mingles_with_its_leader_and_neither_touches_nor_changes_it(settings):
    settings = {"count": 50, "seed": 9} | settings
    leader = milling(**settings)
    made = milling(50, yields_to=[leader])
    assert 0 < least_gaps(made, leader, np.arange(0, 8, 0.1)).min() < 1
    assert made.misses(0, 8) == []
    assert_same(leader, milling(**settings), 8, 2)


def test_a_touch_by_another_school_is_reported():
    whale = school(1, (5000, -300, 0), length=200, speed=300, start=(0, -300, 0), leap_rate=0)
    place = tuple(whale.at(3).positions[0])
    made = school(30, place, start=place, speed=1, leap_rate=0, yields_to=[whale])
    misses = made.misses(0, 5)
    assert sorted(miss.id for miss in misses) == list(range(30))
    for miss in misses[::6]:
        assert miss.kind == "obstacle"
        assert least_gaps(made, whale, [miss.time])[miss.id] == pytest.approx(0, abs=0.01)


def chain(turn=None):
    first = milling(15, length=2, seed=5)
    second = milling(30, seed=6, yields_to=[first])
    if turn:
        first.set_target([0, 14, 15], [MILL, MILL, turn])
    return first, second, milling(40, length=0.7, yields_to=[second])


def test_an_edit_of_a_leader_s_leader_is_followed_from_the_look_ahead():
    first, _, last = chain()
    before = last.at(20).positions
    first.set_target([0, 14, 15], [MILL, MILL, (0, -2, 10)])
    assert ticks_computed(last, 20) < ticks_computed(chain()[2], 20) * 0.85
    assert (last.at(20).positions != before).any()
    assert_same(last, chain((0, -2, 10))[2], 20, 5, 13)


def test_reading_a_leader_ahead_leaves_its_own_playback_alone():
    leader = milling(20, cache_bytes=0)
    made = milling(20, seed=2, yields_to=[leader])
    for frame in range(60):
        made.at(frame / 12)
        assert ticks_computed(leader, frame / 12) <= 1


def test_a_follower_can_be_cancelled_while_it_waits_for_its_leader():
    def follower():
        return milling(20, start_time=30, yields_to=[milling(20, seed=2)])

    made, calls = follower(), []
    with pytest.raises(jostle.Cancelled):
        made.at(30, lambda share: calls.append(share) or len(calls) < 50)
    assert_same(made, follower(), 31)


def test_a_leader_that_started_too_long_ago_is_refused():
    with pytest.raises(ValueError, match="yields_to has a school whose start_time is -50000"):
        milling(5, yields_to=[milling(5, start_time=-50000)]).at(0)


def test_progress_may_not_call_a_school_that_is_joined_to_the_one_at_work():
    first, _, last = chain()
    for working, called in (last, first), (first, last):
        with pytest.raises(ValueError, match="yields_to"):
            working.at(40, lambda _, called=called: called.at(0))


def test_threads_may_call_and_edit_all_the_schools_of_a_chain():
    schools = chain()

    def work(k):
        for step in range(12):
            schools[0].set_target([0, 2 + step, 20], [MILL, MILL, (k, -2, step)])
            schools[(k + step) % 3].at(step / 2, lambda _: True)

    threads = [threading.Thread(target=work, args=(k,), daemon=True) for k in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(120)
        assert not thread.is_alive()
    fresh = chain()
    fresh[0].set_target(*schools[0].target())
    assert_same(schools[2], fresh[2], 6)


def test_a_turning_floor_a_million_lengths_wide_leaves_the_fish_over_it_untouched():
    under = translation(10, -5, 0)
    floor = keyed(box(2e6, 1, 2e6), [0, 10], [under, under @ rotation((0, 1, 0), 90)])
    made = with_obstacles(milling(50), floor)
    assert made.misses(0, 3) == []
    assert film(made, 3)[..., 1].min() > -4.5
