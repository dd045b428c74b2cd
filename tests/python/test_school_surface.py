"""A school in the artist's own water."""

import numpy as np
import pytest

import jostle
from jostle._shapes import box, grid, rotation, sheet, translation
from tests.support.schools import film, scene_of, school

AHEAD = (900, 200, 0)  # a locator this high leaves the depth to the school


def strip(step=1.0, xs=(-20, 70), zs=(-16, 16)):
    x, z = np.meshgrid(*(np.arange(low, high + 1e-9, step) for low, high in (xs, zs)), indexing="ij")
    return grid(np.stack([x, 0 * x, z], axis=-1))


def keyed(shape, height, times=(0,)):
    """The arguments of set_surface, for a level shape raised to `height(x, z, time)`."""
    points = np.tile(shape.points, (len(times), 1, 1))
    points[..., 1] = height(points[..., 0], points[..., 2], np.reshape(times, (-1, 1)))
    return times, points, shape.triangles


def waves(x, z, time):
    return 0.7 * np.sin(0.25 * x - 0.1 * z + 1.4 * time) + 0.2 * np.sin(0.5 * z + 0.3 * x - 2.3 * time)


def altitudes(made, height, seconds, fps=24):
    x, y, z = np.moveaxis(film(made, seconds, fps=fps), 2, 0)
    return y - height(x, z, np.arange(len(y))[:, None] / fps)


def top_by_brute_force(points, triangles, x, z):
    corners = points[triangles]
    matrices = np.stack([corners[..., 0], corners[..., 2], np.ones(triangles.shape)], axis=1)
    weights = np.linalg.inv(matrices) @ (x, z, 1)
    heights = (weights * corners[..., 1]).sum(1)[(weights >= 0).all(1)]
    return heights.max() if len(heights) else 0


@pytest.mark.parametrize(("unit", "turn", "offset"), [(1, 0, 0), (100, 90, 1e7), (0.01, 140, -50)])
def test_the_surface_is_the_highest_triangle_of_any_moving_soup(unit, turn, offset):
    random = np.random.default_rng(turn)
    sizes = 10 ** random.uniform(-1, 1, (300, 1, 1))
    keys = (random.uniform(-20, 20, (300, 1, 3)) + sizes * random.normal(size=(3, 300, 3, 3))).reshape(
        3, -1, 3
    )
    triangles, times = np.arange(900).reshape(-1, 3), [0.2, 0.3, 4]
    axes = rotation((1, 2, 3), turn)[:3, :3]

    def in_world(points):
        return points @ axes.T * unit + offset * axes[:, 0]

    made = jostle.School(1, length=unit, gravity=9.81 * unit, up=axes[:, 1])
    made.set_surface(times, in_world(keys), triangles)
    for time in 0, 0.27, 2.1, 9:
        points = np.tensordot([np.interp(time, times, one) for one in np.eye(3)], keys, 1)
        asked = random.uniform(-25, 25, (40, 3))
        expected = [top_by_brute_force(points, triangles, x, z) for x, _, z in asked]
        assert made.surface(in_world(asked), time) @ axes[:, 1] / unit == pytest.approx(expected, abs=1e-2)
        assert 5 < np.count_nonzero(expected) < 40


@pytest.mark.parametrize(
    "height", [waves, lambda x, z, time: 30 - 0.2 * x, lambda x, z, time: 0.15 * x - 20 + 0.3 * time]
)
def test_leaps_splashes_and_spray_lie_on_the_surface(height):
    made = school(40, AHEAD, height=1.2, variation=0)
    made.set_surface(*keyed(strip(), height, np.arange(0, 8.1, 0.125)))
    above = altitudes(made, height, 8, fps=96)
    splashes = made.splashes(0, 8)
    x, y, z = splashes.positions.T
    assert len(y) == np.diff(above > 0, axis=0).sum() > 80
    assert y == pytest.approx(height(x, z, splashes.times), abs=0.04)
    rising = film(made, 8, "velocities", fps=96)[..., 1] > 0
    assert above[1:][rising[:-1] & ~rising[1:] & (above[1:] > 0)] == pytest.approx(1.2, abs=0.1)

    last_seen = {}
    for time in np.arange(4, 6, 0.02):
        spray = made.spray(time)
        x, y, z = spray.rings.positions.T
        assert y == pytest.approx(height(x, z, time), abs=0.04)
        x, y, z = spray.droplets.positions.T
        last_seen |= zip(spray.droplets.ids, y - height(x, z, time), strict=True)
    ended = [altitude for droplet, altitude in last_seen.items() if droplet not in spray.droplets.ids]
    assert len(ended) > 100
    assert np.abs(ended).max() < 0.15


@pytest.mark.parametrize(
    "height", [waves, lambda x, z, time: 30 - 0.25 * x, lambda x, z, time: 0.2 * x - 20 + 0 * z]
)
def test_swimmers_keep_their_depth_under_the_surface(height):
    made = school(40, AHEAD, leap_rate=0)
    made.set_surface(*keyed(strip(), height, np.arange(0, 8.1, 0.25)))
    above = altitudes(made, height, 8)
    assert above.max() < 0
    assert above[-48:].mean() == pytest.approx(-2.8, abs=0.8)


def test_the_top_of_a_closed_box_is_the_surface():
    made = school(30, (0, 20, 0), leap_rate=0)
    points, triangles = box(70, 8, 70).under(translation(0, 10, 0))
    made.set_surface([0], [points], triangles)
    heights = film(made, 10)[-48:, :, 1]
    assert heights.max() < 14
    assert heights.mean() == pytest.approx(14 - 2.4, abs=0.6)


@pytest.mark.parametrize(("level", "xs"), [(2, (-20, 30)), (10, (-20, 30)), (-6, (25, 45))])
def test_fish_pass_under_a_step_or_splash_through_it(level, xs):
    def height(x, z, time):
        return np.where((xs[0] <= x) & (x <= xs[1]), level, 0)

    calm, lively = school(30, AHEAD, leap_rate=0), school(30, AHEAD, leap_rate=0.4)
    for made in calm, lively:
        made.set_surface(*keyed(strip(10, xs, (-80, 80)), lambda x, z, time: level))
    assert altitudes(calm, height, 18).max() < 0
    assert calm.at(18).positions[:, 0].min() > 50
    # Between any two samples, a fish changes sides if and only if it splashes an odd number of times.
    splashes, counts = lively.splashes(0, 10), np.zeros((480, 30), int)
    np.add.at(counts, ((splashes.times * 48).astype(int), splashes.ids), 1)
    assert counts.sum() > 100
    aloft = altitudes(lively, height, 10, fps=48) > 0
    np.testing.assert_array_equal(counts % 2, np.diff(aloft, axis=0))
    falling = np.diff(film(lively, 10, "velocities", fps=48)[..., 1], axis=0) * 48
    assert falling[aloft[1:] & aloft[:-1]] == pytest.approx(-9.81, abs=0.05)


@pytest.mark.parametrize("slope", [0.1, -0.1])
def test_salmon_swim_and_leap_along_a_shallow_river_far_above_the_water_level(slope):
    def height(x, z, time):
        return 25 + slope * x

    _, (bed,), triangles = keyed(strip(zs=(-6, 6)), lambda x, z, time: height(x, z, 0) - 2 + 2 * (z / 4) ** 8)
    made = school(
        20,
        (900, 25 + 900 * slope, 0),
        start=(0, 24, 0),
        depth=1,
        speed=4,
        height=1,
        scene=scene_of((bed, triangles)),
    )
    made.set_surface(*keyed(strip(zs=(-4, 4)), height))
    above = altitudes(made, height, 14)
    assert -2 < above.min() < above.max() < 1.3
    assert np.median(made.at(14).positions[:, 0]) > 45
    assert (~made.splashes(2, 14).entering).sum() > 0.7 * 0.2 * 20 * 12


def test_an_edit_recomputes_only_its_look_ahead_and_equals_a_fresh_school():
    times, points, triangles = keyed(sheet(60, 20), waves, np.arange(0, 34.1, 0.5))
    changed = points + np.where(times > 30, 1.5, 0)[:, None, None] * (0, 1, 0)

    def directed(*surface, **settings):
        made = school(
            30, (0, -2, 0), glide=0.5, scene=scene_of(sheet(200).under(translation(0, -7, 0))), **settings
        )
        made.override(1, leaps=[29.5], marks=([32], [(3, 3, 3)]))
        made.set_surface(*surface)
        return made

    edited = directed(times[:61], points[:61], triangles)
    for surface in (times, changed, triangles), ([0], points[:1] - (0, 2, 0), triangles), ([], [], []):
        edited.at(34)
        edited.set_surface(*surface)
        assert (edited.cached_bytes > 0) == (len(surface[0]) > 1)
        fresh = directed(*surface, cache_bytes=0)
        for time in 12, 28, 34:
            np.testing.assert_array_equal(edited.at(time).positions, fresh.at(time).positions)


def test_threads_and_the_order_of_asking_change_nothing():
    one, many = school(600, threads=1), school(600, threads=4)
    for made in one, many:
        made.set_surface(*keyed(strip(), waves, np.arange(0, 4, 0.25)))
    many.surface([(5, 0, 5)], 3)
    many.spray(1)
    np.testing.assert_array_equal(one.at(3).positions, many.at(3).positions)


POINTS, TRIANGLES = sheet(10)


@pytest.mark.parametrize(
    ("times", "points", "triangles", "message"),
    [
        ([1, 0], [POINTS] * 2, TRIANGLES, r"surface times\[1\] is 0, but times must ascend"),
        ([0, np.nan], [POINTS] * 2, TRIANGLES, r"times\[1\]"),
        ([0, 1, 2], [POINTS] * 2, TRIANGLES, "surface times has 3 entries, but points has 2"),
        ([0, 1], [POINTS, POINTS[:3]], TRIANGLES, r"points\[1\] has 3 points"),
        ([0, 1], [POINTS, POINTS + np.inf], TRIANGLES, r"points\[1\]\[0\]"),
        ([0], [POINTS], [(0, 1, 4)], r"triangles\[0\]\[2\] is 4"),
        ([0], [POINTS], np.zeros((0, 3), int), "surface has no triangles"),
        (range(1000), np.broadcast_to(0.0, (1000, 60000, 3)), TRIANGLES, "limit is 50000000"),
    ],
)
def test_a_bad_surface_is_refused_by_name_and_changes_nothing(times, points, triangles, message):
    made = school(1)
    made.set_surface([0], [np.add(POINTS, (0, 3, 0))], TRIANGLES)
    with pytest.raises(ValueError, match=message):
        made.set_surface(times, points, triangles)
    assert made.surface([(0, 0, 0)], 0)[0, 1] == 3
