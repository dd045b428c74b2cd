"""Where fish start, and how they swim when they are tiny, slow, fast or hemmed in."""

import numpy as np
import pytest

import jostle
from jostle._shapes import box, grid, join, rotation, sheet, translation
from tests.support.bodies import overlapping_pairs
from tests.support.schools import film, noses, scene_of, school


def bed(depth, size=300):
    return sheet(size).under(translation(0, -depth, 0))


@pytest.mark.parametrize("start", [None, (0, -2, 0), (0, -40, 0)])
@pytest.mark.parametrize(
    "ground",
    [
        bed(1.2),
        bed(1.2).under(translation(0, -2.4, 0) @ rotation((1, 0, 0), 180)),
        join(bed(1.2), bed(90)),
        box(300, 3, 300).under(translation(0, -2.7, 0)),
    ],
    ids=["sheet", "upside down", "over a ground plane", "slab"],
)
def test_fish_start_over_the_bed(ground, start):
    heights = jostle.School(40, start=start, scene=scene_of(ground)).at(0).positions[:, 1]
    assert -1.1 < heights.min() < heights.max() < -0.1


def test_no_fish_starts_under_a_bed_that_ends_near_the_start():
    x, y, z = jostle.School(400, depth=4, scene=scene_of(bed(1.2, 10))).at(0).positions.T
    assert (y < -1.2).any()
    assert y[np.maximum(abs(x), abs(z)) < 4].min() > -1.2


def test_a_school_starts_closer_together_in_a_narrow_channel():
    banks = [box(300, 9, 1).under(translation(0, 0, z)) for z in (-3, 3)]
    assert np.abs(jostle.School(60, scene=scene_of(join(bed(1.7), *banks))).at(0).positions).max() < 12


def test_a_start_on_dry_land_moves_to_the_water():
    beach = sheet(300).under(translation(0, 2, 0) @ rotation((0, 0, 1), 10))
    x, y, _ = jostle.School(40, scene=scene_of(beach)).at(0).positions.T
    assert (y > 2 + x * np.tan(np.radians(10))).all()
    assert y.max() < 0
    assert x.min() > -40


@pytest.mark.parametrize(
    "cover",
    [box(30, 2, 30), box(8, 3, 8).under(translation(0, -3, 0)), bed(-0.1)],
    ids=["boat", "sunken cage", "ice"],
)
def test_fish_stay_where_they_start_under_anything_but_ground(cover):
    positions = jostle.School(10, start=(0, -3, 0), scene=scene_of(cover)).at(0).positions
    assert np.abs(positions[:, ::2]).max() < 4
    assert positions[:, 1].max() < -1


@pytest.mark.parametrize("depth", [0.32, 0.6])
def test_fish_cruise_between_a_shallow_bed_and_the_surface(depth):
    positions = film(school(20, scene=scene_of(bed(depth)), leap_rate=0), 6)
    assert 0.1 - depth < positions[..., 1].min() < positions[..., 1].max() < -0.1 + 1e-6
    assert np.median(positions[-1, :, 0] - positions[0, :, 0]) > 30


@pytest.mark.parametrize(("length", "speed"), [(0.5, 0.5), (0.04, 2), (0.25, 24), (0.25, 60)])
def test_fish_of_any_size_and_speed_mill_smoothly(length, speed):
    made = school(60, (3 * length, -2 * length, 0), length=length, speed=speed * length, leap_rate=0)
    velocities = film(made, 10, "velocities") / (speed * length)
    pace = np.linalg.norm(velocities, axis=2)
    assert np.percentile(pace, 1) > 0.6
    assert np.percentile(-np.diff(pace, axis=0), 99.9) < 0.2
    assert np.degrees(np.abs(np.diff(np.arcsin(velocities[..., 1] / pace), axis=0))).max() < 6


@pytest.mark.parametrize("seed", range(4))
def test_fish_back_out_of_a_slot_too_narrow_to_turn_in(seed):
    walls = [box(8, 9, 1).under(translation(-1, 0, z)) for z in (-0.85, 0.85)]
    slot = join(*walls, box(1, 9, 3).under(translation(3, 0, 0)))
    made = jostle.School(1, seed, speed=2, leap_rate=0, scene=scene_of(slot))
    made.set_target([0, 1, 1.1], [(30, -2, 0), (30, -2, 0), (-30, -2, 0)])
    assert np.linalg.norm(made.at(60).positions[0] - (-30, -2, 0)) < 6


@pytest.mark.parametrize("seed", [1, 2])
def test_fish_that_start_facing_a_shelving_bank_all_get_away(seed):
    x, z = np.meshgrid(np.linspace(-20, 100, 121), np.linspace(-20, 80, 101), indexing="ij")
    across = (z - 0.75 * x) * 0.8
    creek = grid(np.stack([x, 0.6 * np.minimum((across / 3) ** 2, 2) - 0.6, z], axis=2))
    made = jostle.School(40, seed, speed=3, leap_rate=0, start=(0, -0.4, 0), scene=scene_of(creek))
    made.set_target([0, 0.1], [(80, -0.3, 0), (80, -0.3, 60)])
    assert made.at(16).positions[:, 0].min() > 12


def test_sizes_vary_evenly_and_large_fish_keep_their_distance():
    made = school(400, (0, -2, 0), size_variation=0.5, spacing=0.7)
    made.override(3, size=0.2)
    for time in (0, 2, 5):
        frame = made.at(time)
        assert overlapping_pairs(frame.positions, noses(frame), frame.lengths) == 0
    assert frame.lengths[3] == pytest.approx(0.2)
    assert np.percentile(frame.lengths, [10, 50, 90]) == pytest.approx([0.6, 1, 1.4], abs=0.06)
