"""Sprints, glides, and leaps from shallow water."""

import numpy as np
import pytest

import jostle
from jostle._shapes import sheet, translation
from tests.support.schools import film, noses, scene_of, school

FLYING_FISH = {"length": 0.25, "speed": 1.5, "height": 0.6, "glide": 2, "leap_rate": 0.1}


def flights(made, seconds):
    """The seconds that each whole flight lasts, by fish."""
    splashes = made.splashes(0, seconds)
    return [np.diff(splashes.times[splashes.ids == fish])[::2] for fish in np.unique(splashes.ids)]


@pytest.mark.parametrize("air_speed", [4, 10, 18])
def test_flying_fish_sprint_under_water_leave_it_low_and_slow_down_smoothly(air_speed):
    made = jostle.School(30, air_speed=air_speed, **FLYING_FISH)
    splashes = made.splashes(0, 20)
    leaving = splashes.velocities[~splashes.entering]
    level = np.hypot(leaving[:, 0], leaving[:, 2])
    assert len(level) == pytest.approx(0.1 * 30 * 20, rel=0.25)
    assert level == pytest.approx(air_speed, rel=0.151)
    assert np.degrees(np.arctan2(leaving[:, 1], level)).max() < 35

    heights, pace = film(made, 20)[..., 1], np.linalg.norm(film(made, 20, "velocities"), axis=2)
    assert np.median(heights.max(0)) == pytest.approx(0.6, rel=0.1)
    assert np.median(pace[heights < 0]) < 2
    assert np.abs(np.diff(pace, axis=0))[pace[1:] > 2].max() < max(0.6, 0.1 * air_speed)


def test_glides_differ_within_the_variation():
    alike = np.concatenate(flights(school(20, glide=3, variation=0), 30))
    by_fish = flights(school(20, glide=3, variation=0.3), 30)
    extra = np.concatenate(by_fish) - alike.mean()
    assert np.ptp(alike) < 0.1
    assert np.std([one.mean() for one in by_fish]) > 0.2
    assert np.median([np.ptp(one) for one in by_fish]) > 0.15
    assert np.abs(extra).max() < 0.3 * alike.mean() + 0.2


def test_a_glider_sinks_steadily_from_the_top_of_its_leap():
    made = jostle.School(1, air_speed=10, variation=0, **FLYING_FISH)
    exit_time = made.splashes(0, 20).times[0]
    heights = np.array([made.at(exit_time + after).positions[0, 1] for after in np.arange(0.75, 2.1, 0.25)])
    assert heights[0] > 0.5
    assert np.diff(heights) == pytest.approx(-0.05, abs=0.015)


def test_gliders_ride_over_waves_that_are_higher_than_their_leaps():
    made = jostle.School(30, air_speed=10, swell_height=0.7, swell_length=20, **FLYING_FISH)
    assert np.percentile(np.concatenate(flights(made, 20)), 25) > 1.9


@pytest.mark.parametrize(
    ("depth", "settings"), [(2, {}), (1.6, {}), (2, {"speed": 3, "height": 0.7, "gravity": 14})]
)
def test_fish_leap_from_shallow_water_at_their_rate(depth, settings):
    bed = scene_of(sheet(600).under(translation(0, -depth, 0)))
    made = school(20, start=(0, -depth / 2, 0), scene=bed, **settings)
    heights = film(made, 20)[..., 1]
    assert (~made.splashes(5, 20).entering).sum() == pytest.approx(0.2 * 20 * 15, rel=0.2)
    assert np.median(heights.max(0)) == pytest.approx(settings.get("height", 1.5), rel=0.1)
    assert heights.min() > 0.1 - depth


@pytest.mark.parametrize(
    "settings",
    [
        {"length": 0.04},
        {"length": 0.25},
        {"length": 0.1, "air_speed": 6, "glide": 1},
        {"speed": 1},
        {"speed": 60},
    ],
)
def test_no_part_of_a_leap_snaps(settings):
    made = jostle.School(1, leap_rate=1, **settings)
    nose = np.array([noses(made.at(k / 24))[0] for k in range(24 * 12)])
    assert len(made.splashes(0, 12).times) >= 4
    assert np.degrees(np.arccos((nose[1:] * nose[:-1]).sum(1).clip(-1, 1))).max() < 19


def test_a_tiny_slow_fish_neither_runs_far_nor_plunges_deep_for_a_leap():
    made = jostle.School(1, length=0.035, speed=0.14, leap_rate=0.3)
    pace = np.linalg.norm(film(made, 20, "velocities", fps=96), axis=2)
    leaps = (~made.splashes(0, 20).entering).sum()
    assert leaps >= 4
    assert pace[pace > 0.2].sum() / 96 / leaps < 28 * 0.035
    assert film(made, 20)[..., 1].min() > -12 * 0.035


@pytest.mark.parametrize(("depth", "least"), [(0.6, 0.3), (0.9, 0.5), (1.1, 0.7)])
def test_water_too_shallow_for_the_height_gives_lower_leaps_at_the_same_rate(depth, least):
    made = school(20, start=(0, -depth / 2, 0), scene=scene_of(sheet(600).under(translation(0, -depth, 0))))
    heights = film(made, 20)[..., 1]
    assert (~made.splashes(5, 20).entering).sum() == pytest.approx(0.2 * 20 * 15, rel=0.25)
    assert least < np.median(heights.max(0)) < 1.5
    assert heights.min() > 0.099 - depth


@pytest.mark.parametrize("lid", [0.6, 1.2])
def test_fish_leap_lower_under_a_lid_and_do_not_touch_it(lid):
    made = school(20, scene=scene_of(sheet(600).under(translation(0, lid, 0))))
    frames = [made.at(k / 48) for k in range(48 * 20)]
    backs = [frame.positions[:, 1] + 0.4 * np.abs(noses(frame)[:, 1]) + 0.1 for frame in frames]
    assert (~made.splashes(5, 20).entering).sum() == pytest.approx(0.2 * 20 * 15, rel=0.25)
    assert 0.7 * lid < np.max(backs) < lid


@pytest.mark.parametrize("boat_speed", [0, 2.5, 4])
def test_gliders_stay_within_one_flight_of_their_locator_and_keep_flying(boat_speed):
    made = jostle.School(60, air_speed=10, **{**FLYING_FISH, "speed": 2.5, "leap_rate": 0.15})
    made.set_target([0, 60], [(0, -1, 0), (60 * boat_speed, -1, 0)])
    away = np.array(
        [np.linalg.norm(made.at(t).positions - (boat_speed * t, -1, 0), axis=1) for t in range(60)]
    )
    assert np.median(away) < 20
    assert away.max() < 60  # The longest leap covers about 48 metres, and starts up to 10 away.
    assert (~made.splashes(0, 60).entering).sum() == pytest.approx(0.15 * 60 * 60, rel=0.2)
    assert np.median(np.concatenate(flights(made, 60))) > 2.4


def test_a_glider_that_has_overshot_a_moving_locator_swims_back_to_it():
    made = jostle.School(40, air_speed=10, **{**FLYING_FISH, "speed": 2.5})
    made.set_target([0, 40], [(0, -1, 0), (80, -1, 0)])
    made.set_keys("leap_rate", [3, 3.1], [0.1, 0])
    assert made.at(8).positions[:, 0].max() > 16 + 15
    assert np.linalg.norm(made.at(22).positions - (44, -1, 0), axis=1).max() < 6
