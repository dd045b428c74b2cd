"""Marks, cued leaps and bursts: they are kept, or else reported."""

import numpy as np
import pytest

import jostle
from jostle._shapes import box
from tests.support.schools import film, noses, scene_of, school

MILL = (20, -2, 10)


def block(size, middle):
    points, triangles = box(*size)
    return scene_of((points + middle, triangles))


def exits(made, end, fish=None):
    splashes = made.splashes(0, end)
    chosen = ~splashes.entering if fish is None else ~splashes.entering & (splashes.ids == fish)
    return splashes.times[chosen], splashes.ids[chosen]


def missed(made, begin, end):
    return [(miss.kind, miss.id, miss.time) for miss in made.misses(begin, end)]


def assert_on_marks(made, fish, times, points):
    for time, point in zip(times, points, strict=True):
        assert np.linalg.norm(made.at(time).positions[fish] - point) < 0.04


def assert_apart(made, times):
    """Points along the spines stand in for the capsules, which are 0.2 wide."""
    for time in times:
        frame = made.at(time)
        beads = frame.positions[:, None] + noses(frame)[:, None] * np.linspace(-0.4, 0.4, 9)[:, None]
        i, j = np.nonzero(np.triu(np.linalg.norm(frame.positions[:, None] - frame.positions, axis=2) < 1, 1))
        assert np.linalg.norm(beads[i, :, None] - beads[j, None], axis=3).min(initial=1) > 0.199


MARKS = {
    "on the way": ({}, [4.37, 8.02], [(27, 2.5, 3), (47, -3, -2)]),
    "at short notice": ({}, [2.5], [(15, 1.5, 0)]),
    "behind": ({}, [6.1], [(-10, 1, 0)]),
    "far ahead": ({}, [8], [(84, -2, 0)]),
    "in a mill": ({"target": MILL}, [6, 9, 12], [(14, -2, 6), (24, 1, 12), (20, -2.5, 10)]),
    "on the spot": ({"target": MILL}, [6, 8, 10], [MILL] * 3),
    "leap after leap": ({}, [5, 7, 9], [(30, 1.5, 0), (42, 1.5, 2), (54, 1.5, 0)]),
    "on the surface": ({}, [4, 7], [(24, 0, 0), (42, 0.1, 2)]),
    "on a swell": ({"swell_height": 0.6, "swell_length": 9}, [5, 8], [(30, 2, 0), (48, -1, 3)]),
    "slowly": ({"speed": 1.5}, [7], [(10, 1, 2)]),
}


@pytest.mark.parametrize("case", MARKS)
def test_a_hero_is_on_its_marks(case):
    settings, times, points = MARKS[case]
    for seed in range(3):
        made = school(100, seed=seed, **settings)
        made.override(seed, marks=(times, points))
        assert_on_marks(made, seed, times, points)
        assert made.misses(0, times[-1] + 1) == []
        for time, point in zip(times, points, strict=True):
            assert point[1] <= 0 or abs(made.at(time).velocities[seed, 1]) < 0.05
    assert_apart(made, np.arange(times[0] - 2, times[-1] + 1, 0.23))
    velocities = film(made, times[-1] + 1, "velocities")[:, seed]
    assert np.hypot(velocities[:, 0], velocities[:, 2]).max() <= 2.001 * settings.get("speed", 6)
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=1).max() < 2.5


def test_a_hero_follows_a_mark_on_every_frame():
    times = np.arange(120, 200) / 24
    points = np.c_[6 * times, -2 + 0.5 * np.sin(2 * times), 3 * np.sin(times)]
    made = school(150)
    made.override(4, marks=(times, points))
    assert_on_marks(made, 4, times, points)


def test_slow_fish_move_out_of_a_hero_s_way():
    for seed in range(8):
        made = school(30, (3, -2, 0), seed=seed, speed=0.6, leap_rate=0)
        made.override(0, marks=([13], [(2, -2, -1)]))
        assert_on_marks(made, 0, [13], [(2, -2, -1)])


def test_several_heroes_cross_a_bait_ball():
    made = school(500, (0, -30, 0), start=(0, -30, 0), leap_rate=0)
    made.set_shapes([0], ["ball"])
    for fish in range(4):
        made.override(fish, marks=([7], [(fish - 1.5, -30, 0)]))
    for fish in range(4):
        assert_on_marks(made, fish, [7], [(fish - 1.5, -30, 0)])
    assert_apart(made, [6.5, 6.8, 7, 7.2])


@pytest.mark.parametrize("point", [(27.5, 1.5, 0), (27, -2, 1), (33, -2, 0)])
def test_a_hero_finds_a_mark_beside_a_wall_or_behind_it(point):
    made = school(30, scene=block((2, 20, 14), (30, 0, 0)))
    made.override(2, marks=([8], [point]))
    assert_on_marks(made, 2, [8], [point])
    track = film(made, 10)[:, 2]
    assert not ((abs(track[:, 0] - 30) < 1.09) & (abs(track[:, 2]) < 7.09)).any()


@pytest.mark.parametrize("glide", [0, 1])
@pytest.mark.parametrize(("time", "x"), [(5, 15), (5, 21), (7, 29), (9, 37)])
@pytest.mark.parametrize("before", ["burst", "cue", "mark", "its own leaps"])
def test_a_fast_leap_does_not_carry_a_hero_past_its_mark(before, time, x, glide):
    for fish in range(2):
        rate = 1 if before == "its own leaps" else 0
        made = jostle.School(8, length=0.25, speed=4.5, height=0.6, air_speed=10, glide=glide, leap_rate=rate)
        made.set_target([0, 12], [(1, -1, 0), (49, -1, 0)])
        marks = [(2, (7, 0.5, 0))] * (before == "mark") + [(time, (x, 0.6 - 1.5 * fish, 2))]
        made.override(fish, marks=tuple(zip(*marks, strict=True)), leaps=[1.8] * (before == "cue"))
        made.set_bursts([1.6] * (before == "burst"))
        assert made.at(time).positions[fish] == pytest.approx(marks[-1][1], abs=0.01)
        assert made.misses(0, time + 0.1) == []
        assert all(made.at(moment).velocities[fish, 0] > 0 for moment in np.arange(1, time + 0.1, 0.2))


@pytest.mark.parametrize("height", [0.1, 0.25, 0.5, 1, 2])
def test_a_mark_in_the_air_needs_no_more_depth_than_the_manual_says(height):
    bed = block((200, 2, 200), (0, -1 - 0.7 - height, 0))
    made = jostle.School(1, length=0.7, speed=2, scene=bed)
    made.override(0, marks=([6], [(12, height, 0)]))
    assert_on_marks(made, 0, [6], [(12, height, 0)])


def test_a_hero_goes_back_to_the_school():
    made = school(leap_rate=0)
    made.override(0, marks=([5], [(0, -2, 15)]))
    distances = [np.linalg.norm((p := made.at(time).positions)[0] - p.mean(0)) for time in (5, 25)]
    assert distances[0] > 25
    assert distances[1] < 10


def test_only_the_marks_that_cannot_be_kept_are_missed():
    made = school(scene=block((4, 10, 4), (50, 0, 20)))
    made.override(
        1, marks=([-3, 2, 5, 9, 13], [(0, -2, 0), (400, 1, 0), (30, -2, 4), (50, -2, 20), (75, 1, 9)])
    )
    assert missed(made, -5, 15) == [("mark", 1, -3), ("mark", 1, 2), ("mark", 1, 9)]
    assert missed(made, 2, 9) == [("mark", 1, 2)]
    assert_on_marks(made, 1, [5, 13], [(30, -2, 4), (75, 1, 9)])
    assert np.linalg.norm(np.diff(film(made, 14)[:, 1], axis=0), axis=1).max() < 15 / 24


def test_cues_are_on_time_in_a_crowd():
    made = school(200, MILL)
    cues = {fish: [5, 7 + fish / 200, 10] for fish in range(0, 200, 4)}
    for fish, times in cues.items():
        made.override(fish, leaps=times)
    times, ids = exits(made, 11)
    for fish, wanted in cues.items():
        assert abs(times[ids == fish][:, None] - wanted).min(0).max() <= 0.1
    assert made.misses(0, 11) == []
    assert_apart(made, np.arange(4, 11, 0.31))


def test_a_deep_fish_comes_up_for_its_cue():
    made = school(20, (0, -25, 0), start=(0, -25, 0), leap_rate=0)
    made.override(3, leaps=[9])
    assert exits(made, 12)[0] == pytest.approx([9], abs=0.02)


def test_a_late_cue_is_reported_and_made_up_for():
    made = school(leap_rate=0)
    made.override(0, leaps=[-1, 6, 6.4, 12])
    made.override(1, leaps=[3], height=0)
    assert missed(made, -2, 14) == [("leap", 0, -1), ("leap", 1, 3), ("leap", 0, 6.4)]
    first, second, third, fourth = exits(made, 20)[0]
    assert first < 2
    assert 7 < third < 9
    assert [second, fourth] == pytest.approx([6, 12], abs=0.1)


def test_a_cue_may_share_its_leap_with_a_mark_and_a_burst():
    made = school(leap_rate=0)
    made.set_bursts([5.2])
    made.override(0, leaps=[5.45], marks=([6], [(36, 1.5, 0)]))
    assert exits(made, 9, 0)[0] == pytest.approx([5.45], abs=0.02)
    assert made.misses(0, 9) == []


@pytest.mark.parametrize(("target", "leap_rate"), [((5000, -2, 0), 0), (MILL, 0.2)])
def test_every_fish_is_in_every_burst(target, leap_rate):
    made, bursts = school(300, target, leap_rate=leap_rate), [40 / 24, 6, 8.2]
    made.set_bursts(bursts)
    times, ids = exits(made, 9)
    for burst in bursts:
        assert sorted(ids[(times >= burst) & (times <= burst + 0.75)]) == list(range(300))
        assert not ((times > burst - 1) & (times < burst)).any()
    assert made.misses(0, 10) == []
    assert_apart(made, np.arange(5, 10, 0.27))


def test_a_fish_keeps_what_it_can_of_bursts_that_are_too_close():
    made, bursts = school(4), np.arange(0, 5, 0.01)
    made.set_bursts(bursts)
    misses = missed(made, 0, 5)
    for fish in range(4):
        times = exits(made, 6, fish)[0]
        kept = ((times[:, None] >= bursts) & (times[:, None] <= bursts + 0.75)).any(0)
        assert len(times) >= 3
        assert [time for _, who, time in misses if who == fish] == list(bursts[~kept])


def test_a_hero_keeps_its_cue_in_a_burst_that_has_no_room_for_all():
    made = school(1200, (0, -8, 0), start=(0, -8, 0), leap_rate=0)
    made.set_shapes([0], ["ball"])
    made.set_bursts([2], spread=0.2)
    made.override(5, leaps=[2.1])
    times, ids = exits(made, 2.3)
    assert times[ids == 5] == pytest.approx([2.1], abs=0.1)
    assert len(ids) > 600


def test_exactly_the_fish_that_miss_a_burst_are_reported():
    made = school(100, (0, -6, 0), start=(0, -6, 0), thickness=10, leap_rate=0)
    made.set_bursts([0.2], spread=0.75)
    times, ids = exits(made, 3)
    absent = sorted(set(range(100)) - set(ids[(times >= 0.2) & (times <= 0.95)]))
    assert 0 < len(absent) < 100
    assert missed(made, 0, 1) == [("leap", fish, 0.2) for fish in absent]


@pytest.mark.parametrize(
    ("look_ahead", "edit"),
    [
        (10, lambda made: made.override(3, marks=([20], [(110, 1, 6)]))),
        (8, lambda made: made.override(3, leaps=[20])),
        (8, lambda made: made.set_bursts([3, 20])),
    ],
)
def test_a_new_note_recomputes_only_its_look_ahead(look_ahead, edit):
    edited, fresh, steps = school(), school(), []
    for made in edited, fresh:
        made.set_bursts([3])
    edited.at(22)
    for made in edited, fresh:
        edit(made)
    np.testing.assert_array_equal(edited.at(22, steps.append).positions, fresh.at(22).positions)
    assert 0 < len(steps) <= 6 * (look_ahead + 3)


def test_direction_is_the_same_on_any_number_of_threads():
    def take(threads):
        made = jostle.School(400, threads=threads)
        made.set_bursts([2.5])
        for fish in range(5):
            made.override(fish, marks=([5.5], [(33, fish - 2, 2 * fish)]))
        return made.at(7).positions

    np.testing.assert_array_equal(take(1), take(3))


def test_a_mark_under_water_keeps_a_hero_out_of_a_burst_and_so_on_its_next_mark():
    school = jostle.School(count=30, threads=1)
    school.set_bursts([28 / 24], 0.4)
    times = [28 / 24, 60 / 24]
    points = np.array([school.at(time).positions[3] for time in times])
    points[:, 1] = -2, 1.5
    school.override(3, marks=(times, points))
    assert np.linalg.norm(school.at(times[1]).positions[3] - points[1]) < 0.1
    assert np.flatnonzero(school.at(40 / 24).positions[:, 1] < 0).tolist() == [3]
