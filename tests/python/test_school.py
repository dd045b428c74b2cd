"""What an animator may count on from a school."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import jostle
from jostle._shapes import box, join, post, rotation, sheet, translation
from tests.support.bodies import overlapping_pairs
from tests.support.schools import film, noses, scene_of, school


@pytest.mark.parametrize("seed", range(8))
def test_bodies_never_overlap_under_random_settings(seed):
    random = np.random.default_rng(seed)
    width = random.uniform(0.1, 0.5)
    made = jostle.School(
        150,
        seed,
        width=width,
        speed=random.uniform(1, 20),
        height=random.uniform(0.2, 4),
        turn_rate=random.uniform(1, 8),
        spacing=random.uniform(0.3, 1),
        depth=random.uniform(0.5, 3),
        leap_rate=0.5,
        glide=seed % 3 / 2,
        swell_height=seed % 2 * 0.4,
    )
    made.set_target(np.arange(8), random.uniform(-15, 15, (8, 3)) * (1, 0.1, 1))
    made.set_repellers([jostle.Repeller([2, 6], [(-20, -1, 0), (20, -1, 0)], 4)])
    made.override(3, size=4, speed=9)
    for time in np.arange(0, 8, 0.031):
        frame = made.at(time)
        assert overlapping_pairs(frame.positions, noses(frame), frame.lengths, width) == 0
    assert len(made.splashes(0, 8).times) > 20


def test_avoidance_is_a_switch():
    frame = school(300, (0, -2, 0), avoid=False, spacing=0.3).at(8)
    assert overlapping_pairs(frame.positions, noses(frame)) > 10


@pytest.mark.parametrize(("unit", "turn"), [(100, rotation((1, 0, 0), 90)), (0.01, rotation((1, 2, 3), 140))])
def test_units_and_up_axis_make_no_difference(unit, turn):
    axes = turn[:3, :3]
    made = school(100, axes @ (5000, -2, 0) * unit, length=unit, gravity=9.81 * unit, up=axes[:, 1])
    positions = film(made, 15) @ axes / unit
    assert positions[-1, :, 0].mean() == pytest.approx(90, rel=0.1)
    assert positions[..., 1].max() == pytest.approx(1.5, rel=0.16)
    assert (made.at(0).matrices()[:, :3, 1] @ axes[:, 1] > 0.99 * unit).all()


def test_real_flying_fish_leap_under_real_gravity():
    made = school(100, length=0.3)
    assert (~made.splashes(5, 25).entering).sum() == pytest.approx(400, rel=0.15)


def test_a_leap_is_unchanged_by_moving_the_locator_in_mid_air():
    made = school()
    airborne = (made.at(6).positions[:, 1] > 0) & (made.at(6.4).positions[:, 1] > 0)
    before = made.at(6.4).positions
    made.set_target([0, 6, 6.01], [(5000, -2, 0), (5000, -2, 0), (0, -2, 900)])
    same = (made.at(6.4).positions == before).all(axis=1)
    assert airborne.any()
    assert same[airborne].all()
    assert not same.all()


def test_a_live_take_responds_at_once_and_replays_exactly():
    live, times = school(target=(30, -2, 0)), 2 + np.arange(150) / 30
    past = live.at(1.99).positions
    shown = []
    for time in times:
        live.feed(time, (12, -2, 40 + 10 * np.sin(time)))
        shown.append(live.at(time).positions)
    assert (shown[20] - shown[0])[:, 2].mean() > 0.5
    replay = jostle.School(60)
    replay.set_target(*live.target())
    np.testing.assert_array_equal([replay.at(time).positions for time in times[::-1]], shown[::-1])
    np.testing.assert_array_equal(replay.at(1.99).positions, past)


@pytest.mark.parametrize("style", ["natural", "classic"])
def test_chunks_in_other_processes_match_one_run(style):
    frame = f"jostle.School(400, style={style!r}, threads=3).at(75 / 24)"
    code = f"import jostle; print({frame}.positions.tobytes().hex())"
    chunk = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    played = jostle.School(400, style=style, threads=1)
    assert (
        film(played, 5)[75].tobytes().hex() == chunk.strip() == played.at(75 / 24).positions.tobytes().hex()
    )


def test_python_threads_share_one_school():
    shared, targets = school(400), [(5000, -2, 0), (0, -2, 40)]
    times = np.arange(0, 4, 0.4)
    expected = [[school(400, target).at(time).positions for target in targets] for time in times]

    def scrub(seed):
        random = np.random.default_rng(seed)
        for k in random.integers(len(times), size=25):
            positions = shared.at(times[k], lambda _: True).positions
            assert any(np.array_equal(positions, one) for one in expected[k])
            shared.spray(times[k])
            shared.splashes(0, times[k])
            if random.random() < 0.3:
                shared.set_target([0], [targets[random.integers(2)]])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(scrub, range(3)))


def test_checkpoints_keep_to_their_cap_and_change_nothing():
    tight, roomy = school(cache_bytes=200_000), school()
    for time in (60, 3, 41.3, 0):
        np.testing.assert_array_equal(tight.at(time).positions, roomy.at(time).positions)
        assert 0 < tight.cached_bytes <= 200_000 < roomy.cached_bytes


@pytest.mark.parametrize(("kept", "most_replays"), [(5, 3.5), (16, 2.2), (500, 1)])
def test_playing_backward_replays_few_ticks_and_changes_nothing(kept, most_replays):
    """`kept` is about how many states fit in the cache. Progress is heard once for each simulated tick."""
    roomy, times, steps = jostle.School(8), (np.arange(300) + 0.5) / 6, []
    wanted = [roomy.at(time).positions for time in times]
    cap = int((kept + 0.5) * roomy.cached_bytes / 50)  # States differ a little in size.
    tight = jostle.School(8, cache_bytes=cap)
    tight.at(times[-1])
    ticks = [*range(299, -1, -1)]
    to_and_fro = [*range(150, 170), *range(170, 130, -1), *range(130, 160)]
    for visits in (ticks, [150], to_and_fro):
        steps.clear()
        for tick in visits:
            np.testing.assert_array_equal(tight.at(times[tick], steps.append).positions, wanted[tick])
            assert tight.cached_bytes <= cap
        assert len(visits) == 1 or len(steps) <= most_replays * len(visits)


def test_an_edit_recomputes_only_what_follows_it():
    made, steps = school(), []
    made.set_keys("height", [0, 18, 20], [1, 2, 2])
    made.at(20)
    made.set_keys("height", [0, 18, 20], [1, 2, 3])
    made.at(20, steps.append)
    assert 0 < len(steps) <= 16


def test_moving_an_ordered_leap_recomputes_only_its_run_up():
    moved, fresh, steps = school(), school(), []
    moved.override(3, leaps=[4, 28])
    moved.at(30)
    for made in (moved, fresh):
        made.override(3, leaps=[4, 27])
    np.testing.assert_array_equal(moved.at(30, steps.append).positions, fresh.at(30).positions)
    assert 0 < len(steps) < 70


def test_a_catch_up_can_be_cancelled_and_resumed():
    made, shares = school(), []
    with pytest.raises(jostle.Cancelled):
        made.at(30, lambda share: shares.append(share) or share < 0.5)
    assert shares == sorted(shares)
    with pytest.raises(ValueError, match="progress"):
        made.at(30, lambda _: made.at(0))
    np.testing.assert_array_equal(made.at(30).positions, school().at(30).positions)


def test_keyed_controls_take_effect():
    made = school(100)
    made.set_keys("speed", [10, 11], [3, 9])
    made.set_keys("height", [10, 11], [0.5, 3])
    made.set_keys("leap_rate", [20, 20.1], [0.3, 0])
    made.set_keys("twist", [10, 11], [0, 1])
    positions, joints = film(made, 28), film(made, 28, "joints")
    for frames, speed, height in [(slice(100, 240), 3, 0.5), (slice(340, 480), 9, 3)]:
        assert np.diff(positions[frames, :, 0], axis=0).mean() * 24 == pytest.approx(speed, rel=0.1)
        assert positions[frames, :, 1].max() == pytest.approx(height, rel=0.16)
    assert np.abs(joints[:240, ..., 0]).max() == 0 < np.abs(joints[340:, ..., 0]).max()
    assert len(made.splashes(24, 28).times) == 0


def test_one_fish_can_be_directed():
    made = school(leap_rate=0)
    made.override(7, height=4, size=2, speed=8, leaps=[5, 11])
    made.override(9, target=([0], [(0, -2, -60)]))
    splashes = made.splashes(0, 20)
    assert set(splashes.ids) == {7}
    np.testing.assert_allclose(splashes.times[~splashes.entering], [5, 11], atol=0.1)
    assert film(made, 8, fps=60)[:, 7, 1].max() == pytest.approx(4, abs=0.01)
    assert made.at(20).lengths[7] == 2
    assert np.linalg.norm(made.at(20).positions[9] - (0, -2, -60)) < 8


def test_every_fish_can_have_its_own_size():
    made, sizes = school(3000), np.random.default_rng(0).uniform(0.6, 1.8, 3000)
    for fish, size in enumerate(sizes):
        made.override(fish, size=size)
    for frame in (made.at(0), made.at(2)):
        np.testing.assert_allclose(frame.lengths, sizes, rtol=1e-6)
        assert overlapping_pairs(frame.positions, noses(frame), frame.lengths) == 0
        assert np.abs(frame.positions).max() < 70


@pytest.mark.parametrize("depth", [0.5, 6])
def test_shallow_and_deep_schools_leap_high_at_their_rate(depth):
    made = school(100, (5000, 0, 0), depth=depth, height=3, leap_rate=0.1, spacing=2)
    assert (~made.splashes(10, 40).entering).sum() == pytest.approx(300, rel=0.15)


def test_a_glide_stretches_the_flight_but_not_the_height():
    def flight(glide):
        made = school(1, glide=glide, variation=0)
        return np.diff(made.splashes(0, 20).times)[0], film(made, 20, fps=60)[..., 1].max()

    assert np.subtract(flight(2), flight(0)) == pytest.approx([1.7, 0], abs=0.2)


def test_a_glider_keeps_its_wings_level():
    def steepest_roll(glide):
        return np.abs(film(school(5, glide=glide), 12, "orientations")[..., 0]).max()

    assert steepest_roll(2) < 0.15 < 0.3 < steepest_roll(0)


def test_a_fish_hollows_its_back_to_rise_and_arches_it_in_the_air():
    made = school(1, leap_rate=0, seed=2)  # this fish starts at the depth that it cruises at
    made.override(0, leaps=[3])
    arch = film(made, 5, "joints")[:, 0, 3, 2]
    assert arch[:72].min() < -0.08
    assert arch[72:].max() > 0.15
    assert not arch[:30].any()


def test_a_lone_fish_leaps_when_it_is_told_to():
    for seed in range(12):
        made = school(1, leap_rate=0, seed=seed)
        made.override(0, leaps=[3])
        assert made.splashes(0, 5).times[0] == pytest.approx(3, abs=0.1)


def test_splashes_lie_on_the_swell():
    made = school(swell_height=0.6, swell_length=9)
    splashes = made.splashes(0, 10)
    above = [(p - made.surface(p, k / 240))[:, 1] > 0 for k, p in enumerate(film(made, 10, fps=240))]
    assert len(splashes.times) == np.diff(above, axis=0).sum() > 100
    assert splashes.positions[:, 1].std() > 0.1
    for time, position in zip(splashes.times, splashes.positions, strict=True):
        np.testing.assert_allclose(made.surface([position], time)[0], position, atol=1e-6)


@pytest.mark.parametrize("style", ["natural", "classic"])
def test_droplets_are_ballistic_and_rings_spread_under_stable_ids(style):
    made = school(300, (30, -2, 0), style=style)
    a, b = made.spray(6), made.spray(6.1)
    _, i, j = np.intersect1d(a.droplets.ids, b.droplets.ids, return_indices=True)
    assert len(i) > 100
    assert len(set(a.droplets.ids)) == len(a.droplets.ids) > len(i)
    expected = a.droplets.positions[i] + 0.1 * a.droplets.velocities[i] - (0, 9.81 * 0.005, 0)
    np.testing.assert_allclose(b.droplets.positions[j], expected, atol=1e-9)
    assert b.droplets.positions[:, 1].min() > -1e-9
    _, i, j = np.intersect1d(a.rings.ids, b.rings.ids, return_indices=True)
    assert (b.rings.radii[j] > a.rings.radii[i]).all()
    assert (b.rings.strengths[j] < a.rings.strengths[i]).all()
    assert a.rings.strengths[np.setdiff1d(range(len(a.rings.ids)), i)].max() < 0.1


def test_a_path_is_followed_round_and_round():
    made, angle = school(leap_rate=0), np.linspace(0, 2 * np.pi, 40, endpoint=False)
    made.set_path(np.column_stack([25 * np.sin(angle), 0 * angle - 2, 25 - 25 * np.cos(angle)]), closed=True)
    around = film(made, 60, fps=2)[..., ::2] - (0, 25)
    assert np.percentile(np.abs(np.linalg.norm(around, axis=2) - 25), 95) < 5
    assert np.ptp(np.unwrap(np.arctan2(*around.T), axis=1), axis=1).min() > 4 * np.pi


@pytest.mark.parametrize("sides", [4, 40])
def test_leaps_keep_to_a_path_that_bends(sides):
    made, angle = school(), np.linspace(0, 2 * np.pi, sides + 1)
    corners = np.column_stack([20 * np.sin(angle), 0 * angle - 2, 20 - 20 * np.cos(angle)])
    made.set_path(corners[:-1], closed=True)
    line = np.linspace(corners[:-1], corners[1:], 200 // sides).reshape(-1, 3)
    positions = film(made, 40, fps=4)[30:].reshape(-1, 1, 3)
    off = np.linalg.norm((positions - line)[..., ::2], axis=2).min(axis=1)
    assert off[positions[:, 0, 1] > 0].max() < 6
    assert np.percentile(off, 95) < 4.5
    assert (~made.splashes(10, 40).entering).sum() == pytest.approx(0.2 * 60 * 30, rel=0.15)


def test_an_open_path_ends_in_a_mill():
    made = school()
    made.set_path([(0, -2, 0), (30, -2, 0), (30, -2, 30), (0, -2, 30)])
    assert np.linalg.norm(made.at(40).positions.mean(axis=0) - (0, -2, 30)) < 6


def test_a_repeller_clears_the_water_and_startles():
    calm, hunted = (school(300, (0, -2, 0), leap_rate=0) for _ in range(2))
    hunted.set_repellers([jostle.Repeller([5, 6], [(60, -2, 0), (6, -2, 0)], 5)])
    near = [(np.linalg.norm(made.at(12).positions - (6, -2, 0), axis=1) < 5).sum() for made in (calm, hunted)]
    assert near[1] < near[0] / 4
    assert (
        len(calm.splashes(0, 9).times)
        == len(hunted.splashes(0, 5).times)
        == 0
        < len(hunted.splashes(5, 9).times)
    )


def test_fish_start_on_their_own_side_of_walls_and_outside_posts():
    wall = sheet(400).under(translation(2, 0, 0) @ rotation((0, 0, 1), 90))
    scene = scene_of(
        join(wall, post(2, 60).under(translation(-4, -30, 0)), sheet(400).under(translation(0, -3, 0)))
    )
    positions = film(school(300, scene=scene), 10)
    assert positions[..., 0].max() < 1.9
    assert positions[..., 1].min() > -2.9
    assert np.hypot(positions[..., 0] + 4, positions[..., 2]).min() > 2.08


def test_a_school_finds_its_way_out_of_a_bay():
    walls = [box(1, 40, 24).under(translation(30, 0, 0))]
    walls += [box(14, 40, 1).under(translation(23, 0, z)) for z in (-12, 12)]
    made = school(target=(90, -2, 0), scene=scene_of(join(*walls)))
    assert (made.at(45).positions[:, 0] > 60).mean() > 0.95


def test_the_classic_style_follows_its_formulas():
    made, locator = school(20, (30, 5, 10), style="classic"), np.array([30, 10])
    first = made.at(0)
    rate = first.velocities[:, 1] / 1.5
    assert 3 <= rate.min() < rate.max() <= 4
    frame = made.at(7.31)
    np.testing.assert_allclose(frame.positions[:, 1], 1.5 * np.sin(rate * 7.31), atol=1e-9)
    np.testing.assert_allclose(np.arcsin(noses(frame)[:, 1]), np.radians(50) * np.cos(rate * 7.31), atol=1e-9)
    for fish, w in enumerate(rate):
        place, times = first.positions[fish, ::2], [0, *np.arange(1.5 * np.pi / w, 7.31, 2 * np.pi / w), 7.31]
        for run in np.diff(times):
            place = place + 0.15 * (locator - place) * run
        np.testing.assert_allclose(frame.positions[fish, ::2], place, atol=1e-9)
    splashes = made.splashes(0, 7)
    assert len(splashes.times) == (rate * 7 // np.pi).sum()


def test_three_full_circles_never_wrap():
    orientations = film(school(3, (0, -2, 0), leap_rate=0), 25, "orientations")
    assert (orientations[1:] * orientations[:-1]).sum(axis=2).min() > 0.99
    assert (
        np.ptp(np.unwrap(np.arctan2(orientations[..., 1], orientations[..., 3]), axis=0), axis=0).min()
        > 3 * np.pi
    )


def test_the_body_wave_runs_from_head_to_tail_and_follows_speed():
    def tail(speed):
        joints = film(school(1, leap_rate=0, speed=speed), 8, "joints", fps=100)[200:, 0, :, 1]
        spectrum = np.fft.rfft(np.cumsum(joints[:, 1:], axis=1), axis=0)[1:]
        peak = np.abs(spectrum[:, 2]).argmax()
        return peak, np.abs(spectrum[peak]), np.angle(spectrum[peak, 2] / spectrum[peak, 1])

    (slow, gentle, _), (fast, strong, lag) = tail(1), tail(6)
    assert slow < fast < 4 * 6
    assert gentle[2] < strong[2] > strong[1] > strong[0]
    assert -3 < lag < -0.3


@pytest.mark.parametrize("forward", [*np.eye(3), *-np.eye(3)])
def test_a_mesh_facing_any_axis_swims_the_same(forward):
    fish, back = jostle.fish_mesh(), np.roll(np.abs(forward), 1)
    points = 7 * fish.points @ np.stack([forward, back, np.cross(forward, back)]) + (3, 4, 5)
    body, joints = (
        jostle.FishBody(jostle.Mesh(points, fish.triangles), forward, back),
        school().at(3).joints[0],
    )
    np.testing.assert_allclose(body.bend(joints), jostle.FishBody().bend(joints), atol=1e-12)


def test_bending_keeps_the_length_and_picked_poses_are_close():
    line = np.linspace((-0.5, 0, 0), (0.5, 0, 0), 65)
    body, frame = jostle.FishBody(jostle.Mesh(line, [(0, 1, 64)])), school().at(7)
    np.testing.assert_allclose(body.bend(np.zeros((4, 3))), line, atol=1e-12)
    bent = np.array([body.bend(joints) for joints in frame.joints])
    np.testing.assert_allclose(np.linalg.norm(np.diff(bent, axis=1), axis=2).sum(axis=1), 1, atol=1e-9)
    assert (
        np.abs(bent - line).max()
        > 0.08
        > np.percentile(np.abs(bent - body.poses()[frame.poses]).max(axis=(1, 2)), 90)
    )


def test_no_fish_and_no_speed_are_fine():
    assert jostle.School(0).at(5).positions.shape == (0, 3)
    assert np.isfinite(film(school(speed=0), 5, "orientations")).all()
    np.testing.assert_array_equal(school(start_time=9).at(-3).positions, school(start_time=9).at(9).positions)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: jostle.School(10**7), "count is 10000000"),
        (lambda: jostle.School(style="waltz"), "style"),
        (lambda: jostle.School(width=2), "width is 2"),
        (lambda: jostle.School(gravity=1e-6), "height is 1.5"),
        (lambda: jostle.School(up=(0, 0, 0)), "up has no length"),
        (lambda: jostle.School(900, scene=scene_of(box(4, 6, 4))), "room for only"),
        (lambda: jostle.School(length=1e-6), "gravity is 9.81"),
        (lambda: school(10**6).splashes(0, 100), "limit for 1000000 fish is 20"),
        (lambda: jostle.School(start=(0, -1e12, 0)), "start is 1e+12 lengths under"),
        (lambda: school().at(1e9), "time is 1e+09"),
        (lambda: school().splashes(0, np.nan), "end is nan"),
        (lambda: school().set_target([1, 1], np.zeros((2, 3))), "times[1]"),
        (lambda: school().set_target([1], np.zeros((2, 3))), "points has 2"),
        (lambda: school().set_keys("depth", [0], [1]), "control"),
        (lambda: school().set_keys("speed", [0], [-1]), "speed values[0]"),
        (lambda: school().override(60), "id is 60"),
        (lambda: school().override(0, size=0), "size is 0"),
        (lambda: school().set_repellers([jostle.Repeller([0], [(0, 0, 0)], -1)]), "repellers[0] radius"),
        (lambda: jostle.FishBody(back=(2, 0, 0)), "back is parallel"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        call()
