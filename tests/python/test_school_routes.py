"""A school finds its way among fixed obstacles, and along a path."""

import numpy as np
import pytest

import jostle
from jostle._shapes import box, grid, join, post, rotation, sheet, translation
from tests.support.schools import film, noses, scene_of, school


def wall(x0, z0, x1, z1):
    size = abs(x1 - x0) + 0.5, 20, abs(z1 - z0) + 0.5
    return box(*size).under(translation((x0 + x1) / 2, 0, (z0 + z1) / 2))


def pen(x0, z0, x1, z1):
    return join(wall(x0, z0, x1, z0), wall(x0, z1, x1, z1), wall(x0, z0, x0, z1), wall(x1, z0, x1, z1))


def terrain(xs, zs, height):
    x, z = np.meshgrid(xs, zs, indexing="ij")
    return grid(np.stack([x, height(x, z), z], axis=-1))


def distances(positions, point):
    return np.linalg.norm((positions - point)[..., ::2], axis=-1)


def slowest_stretch(positions, frames):
    """The shortest way that any fish swims in so many frames."""
    swum = np.linalg.norm(np.diff(positions, axis=0), axis=2).cumsum(axis=0)
    return (swum[frames:] - swum[:-frames]).min()


BED = sheet(1000).under(translation(0, -6, 0))
BEACH = sheet(900).under(translation(30, 0, 0) @ rotation((0, 0, 1), 12))
MAZE = join(BED, pen(-10, -12, 55, 12), wall(10, -12, 10, 8), wall(15, -8, 15, 12), wall(20, -12, 20, 8))
PILES = [post(0.4, 9, 8).under(translation(x, -7, z)) for x in (15, 17) for z in np.arange(-20, 21, 2)]
CROSSINGS = {
    "bay": (join(BED, wall(25, -15, 25, 15), wall(-8, 15, 25, 15), wall(-8, -15, 25, -15)), 30),
    "breakwater": (join(BED, wall(12, -400, 12, 90)), 50),
    "maze": (MAZE, 35),
    "pier": (join(BED, pen(-20, -20, 60, 20), *PILES), 20),
    "roof": (join(BED, box(8, 8, 900).under(translation(20, 0, 0))), 20),
    "reef": (join(BED, box(3, 10, 900).under(translation(20, -5.8, 0))), 20),
}


@pytest.mark.parametrize("name", CROSSINGS)
def test_every_fish_finds_its_way_to_the_locator(name):
    shape, seconds = CROSSINGS[name]
    made = school(40, (40, -2, 0), scene=scene_of(shape), leap_rate=0)
    assert distances(made.at(seconds).positions, (40, -2, 0)).max() < 10


def test_a_route_is_found_at_any_unit_and_up_axis_far_from_the_origin():
    world = translation(3e6, -2e6, 1e6) @ rotation((1, 2, 3), 100) @ np.diag([50, 50, 50, 1])
    start, locator = (world @ np.array([(0, -2, 0, 1), (40, -2, 0, 1)]).T).T[:, :3]
    up = world[:3, 1] / 50
    settings = {"length": 50, "gravity": 490, "up": up, "water_level": world[:3, 3] @ up, "start": start}
    made = school(30, locator, scene=scene_of(MAZE.under(world)), leap_rate=0, **settings)
    assert np.linalg.norm(made.at(35).positions - locator, axis=1).max() < 10 * 50


def test_a_fish_finds_its_own_target_and_a_school_the_end_of_its_path():
    made = school(20, (0, -2, 0), scene=scene_of(MAZE), leap_rate=0)
    made.override(3, target=([0], [(40, -2, 0)]))
    assert list(np.flatnonzero(made.at(30).positions[:, 0] > 20)) == [3]
    made.set_path([(0, -2, 0), (40, -2, 0)])  # it runs straight through the walls
    assert distances(made.at(45).positions, (40, -2, 0)).max() < 10


@pytest.mark.parametrize(
    ("shape", "locator", "nearest"),
    [
        pytest.param(wall(9, -200, 9, 200), (8, -2, 0), (8, -2, 0), id="beside a wall"),
        pytest.param(join(BED, pen(-40, -40, 9, 9)), (8, -2, 8), (8, -2, 8), id="in a corner"),
        pytest.param(BEACH, (50, -2, 30), (28, 0, 30), id="on land"),
        pytest.param(join(BED, pen(20, -5, 30, 5)), (21, -2, 0), (20, -2, 0), id="walled in"),
        pytest.param(box(40, 9, 40).under(translation(0, -4, 0)), (1e6, 50, 1e6), (20, -2, 20), id="outside"),
    ],
)
def test_a_school_keeps_milling_as_near_to_its_locator_as_it_can(shape, locator, nearest):
    positions = film(school(40, locator, scene=scene_of(shape), leap_rate=0), 30, fps=2)[30:]
    assert distances(positions, nearest).max() < 20
    assert np.median(distances(positions, nearest)) < 12
    assert slowest_stretch(positions, 6) > 3


def test_fish_beside_a_wall_still_leap_and_never_over_it():
    low_wall = box(0.3, 6.2, 400).under(translation(9, -3, 0))
    made = school(60, (7, -2, 0), scene=scene_of(join(BED, low_wall)))
    splashes = made.splashes(5, 25)
    assert (~splashes.entering).sum() > 0.6 * 0.2 * 60 * 20
    assert splashes.positions[:, 0].max() < 9


def test_routes_are_the_same_after_edits_and_in_any_order_of_asking():
    keys = [0, 2, 3], [(40, -2, 0), (40, -2, 8), (12, -2, 0)]
    edited = school(260, (70, -2, 5), scene=scene_of(MAZE), threads=3)
    edited.at(1)
    edited.set_target(keys[0], [*keys[1][:2], (17, -2, 3)])
    edited.at(3)
    edited.set_target(*keys)
    fresh = jostle.School(260, scene=scene_of(MAZE), threads=1)
    fresh.set_target(*keys)
    for time in (4, 1.5):
        np.testing.assert_array_equal(edited.at(time).positions, fresh.at(time).positions)


def test_routes_follow_a_change_of_the_water():
    weir = scene_of(join(BED, box(2, 7, 300).under(translation(15, -3, 0))))
    flood = sheet(400).under(translation(0, 3, 0))
    edited, fresh = (school(20, (40, -2, 0), scene=weir, leap_rate=0) for _ in range(2))
    assert edited.at(12).positions[:, 0].max() < 15
    for made in (edited, fresh):
        made.set_surface([0], [flood.points], flood.triangles)
    np.testing.assert_array_equal(edited.at(15).positions, fresh.at(15).positions)
    assert fresh.at(15).positions[:, 0].min() > 15


def test_a_distant_rock_changes_nothing():
    rock = scene_of(box(5, 5, 5).under(translation(0, 0, -1000)))
    takes = [school(30, (20, -2, 5), scene=scene).at(8).positions for scene in (None, rock)]
    np.testing.assert_array_equal(*takes)


def test_slow_fish_use_a_small_pond_without_stopping_or_nodding():
    side = np.linspace(-7, 7, 30)
    pond = terrain(side, side, lambda x, z: -1.6 + (np.hypot(x, 1.3 * z) / 4.5) ** 4)
    made = school(10, (3, -1, 0), scene=scene_of(pond), speed=0.6, depth=0.8, start=(0, -0.8, 0), leap_rate=0)
    frames = [made.at(k / 12) for k in range(480)]
    assert slowest_stretch(np.array([frame.positions for frame in frames]), 48) > 0.5
    assert np.abs(np.diff([noses(frame)[:, 1] for frame in frames], axis=0)).max() < 0.1


@pytest.mark.parametrize("slope", [0.08, -0.08])
@pytest.mark.parametrize("guide", ["path", "locator"])
def test_fish_swim_along_a_winding_river_that_slopes(slope, guide):
    def middle(x):
        return 5 * np.sin(x / 7)

    xs, zs = np.linspace(-30, 130, 161), np.linspace(-12, 12, 49)
    banks = terrain(xs, zs, lambda x, z: slope * x - 2.5 + np.minimum(((z - middle(x)) / 2.2) ** 2, 5))
    water = terrain(xs[::20], zs[::48], lambda x, z: slope * x)
    made = school(
        25, (110, slope * 110 - 1, middle(110)), scene=scene_of(banks), speed=4, depth=1, leap_rate=0
    )
    made.set_surface([0], [water.points], water.triangles)
    if guide == "path":
        made.set_path(np.column_stack([xs, slope * xs + 0.5, middle(xs)]))  # it is drawn over the water
    x, y, _ = film(made, 20, fps=4).T
    assert (np.maximum.accumulate(x, axis=1) - x).max() < 2
    assert x[:, -1].min() > 35
    assert (y - slope * x).max() < 0
    assert np.median((y - slope * x)[:, 20:]) == pytest.approx(-1, abs=0.35)


def test_a_school_joins_a_path_that_crosses_itself_on_one_branch():
    angle = np.linspace(-1.2, 2 * np.pi - 1.2, 80, endpoint=False)
    made = school(60, leap_rate=0)
    made.set_path(np.column_stack([60 * np.sin(angle), 0 * angle - 2, 30 * np.sin(2 * angle)]), closed=True)
    positions = film(made, 4, fps=4)
    assert (np.diff(positions, axis=0) @ (1, 0, 1) > 0).all()
    assert np.abs(positions[-1, :, 0] - positions[-1, :, 2]).max() < 10


@pytest.mark.parametrize(("circling", "sign"), [("anticlockwise", 1), ("clockwise", -1)])
def test_a_mill_and_its_leaps_turn_the_way_that_is_asked(circling, sign):
    made = school(200, (0, -2, 0), circling=circling)
    frame, splashes = made.at(20), made.splashes(10, 20)
    assert (sign * np.cross(frame.positions, frame.velocities)[:, 1] > 0).mean() > 0.85
    assert np.median(distances(splashes.positions[splashes.entering], 0)) < 15


@pytest.mark.parametrize("thickness", [1, 12])
def test_a_mill_is_as_thick_as_is_asked(thickness):
    heights = school(100, (0, -2, 0), thickness=thickness, leap_rate=0).at(20).positions[:, 1]
    assert np.ptp(np.percentile(heights, [5, 95])) == pytest.approx(0.9 * thickness, rel=0.3)
    assert heights.max() < 0
