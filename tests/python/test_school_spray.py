"""What shows of splashes: judged by the fish's own frames, by the water and by the meshes' points."""

import numpy as np
import pytest

import jostle

GLIDERS = {"length": 0.25, "air_speed": 7, "glide": 1.2}


def school(count=40, **settings):
    return jostle.School(count, seed=5, threads=1, **settings)


def kinds(spray):
    return [(getattr(spray, name), shapes) for name, shapes in jostle.spray_shapes()._asdict().items()]


def drawn(pieces, shapes):
    """Returns each piece's points in the world."""
    return [
        shapes.parts[shape].points @ matrix[:3, :3].T + matrix[:3, 3]
        for shape, matrix in zip(pieces.shapes, pieces.matrices(), strict=True)
    ]


def area(points, part):
    a, b, c = points[part.corners.reshape(-1, 3).T]
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def test_the_meshes_can_be_shaded_and_blended_and_dwindle_away():
    for shapes in jostle.spray_shapes():
        for k, part in enumerate(shapes.parts):
            first = shapes.parts[k - k % shapes.steps]
            assert np.array_equal(part.corners, first.corners)
            np.testing.assert_allclose(np.linalg.norm(part.normals, axis=1), 1)
            assert 0 <= part.uvs.min() <= part.uvs.max() <= 1
            assert np.linalg.norm(part.points, axis=1).max() <= shapes.reach + 1e-9
            if k % shapes.steps == shapes.steps - 1 > 0:
                assert area(part.points, part) < 0.02 * area(first.points, first)
    assert [shapes.casts_shadow for shapes in jostle.spray_shapes()] == [True, False, True]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        GLIDERS,
        {"swell_height": 0.4, "splash_life": 0.4},
        {"splash_life": 2, "splash_size": 3},
        {"style": "classic", "height": 0.1, "speed": 40, "splash_size": 10, "splash_life": 0.8},
    ],
)
def test_nothing_pops_in_or_out(settings):
    """Each birth and death is pinned down in time, and the piece is then too small to see."""
    made, times = school(6, leap_rate=0.4, **settings), np.arange(1, 6, 0.1)
    unit = settings.get("length", 1) * settings.get("splash_size", 1)
    for kind, shapes in jostle.spray_shapes()._asdict().items():
        seen, ends = [set(getattr(made.spray(time), kind).ids) for time in times], 0
        for k in range(len(times) - 1):
            for id in sorted(seen[k] ^ seen[k + 1])[:: 12 if kind == "droplets" else 2]:
                there, gone = times[[k, k + 1] if id in seen[k] else [k + 1, k]]
                for _ in range(14):
                    middle = (there + gone) / 2
                    there, gone = (
                        (middle, gone) if id in getattr(made.spray(middle), kind).ids else (there, middle)
                    )
                pieces = getattr(made.spray(there), kind)
                (row,) = np.flatnonzero(pieces.ids == id)
                part = shapes.parts[pieces.shapes[row]]
                assert (
                    area(part.points * pieces.scales[row], part)
                    < (1e-6 if kind == "droplets" else 0.02) * unit**2
                )
                ends += 1
        assert ends > 5


def test_a_piece_keeps_its_id_its_fish_and_its_variant():
    made = school(splash_amount=10, **GLIDERS)
    for (before, shapes), (after, _) in zip(kinds(made.spray(4)), kinds(made.spray(4.05)), strict=True):
        assert len(set(before.ids)) == len(before.ids)
        _, i, j = np.intersect1d(before.ids, after.ids, return_indices=True)
        assert len(i) > 3
        assert np.array_equal(before.fish[i], after.fish[j])
        assert np.array_equal(before.shapes[i] // shapes.steps, after.shapes[j] // shapes.steps)
        np.testing.assert_allclose(after.ages[j] - before.ages[i], 0.05)
        assert len(np.unique(before.scales, axis=0)) == len(before.ids)


@pytest.mark.parametrize("settings", [{}, GLIDERS, GLIDERS | {"swell_height": 0.1}, {"style": "classic"}])
def test_drips_leave_a_fish_that_is_in_the_air(settings):
    made, length = school(**settings), settings.get("length", 1)
    drops = made.spray(4).droplets
    assert 10 < drops.drips.sum() < len(drops.ids)
    assert (drops.ages < drops.lives).all()
    for k in np.flatnonzero(drops.drips):
        age, fish = drops.ages[k], made.at(4 - drops.ages[k]).positions[drops.fish[k]]
        start = drops.positions[k] - age * drops.velocities[k] - (0, 9.81 * age**2 / 2, 0)
        assert np.linalg.norm(start - fish) < 0.6 * length
        assert fish[1] > made.surface([fish], 4 - age)[0, 1]


def test_rings_lie_on_the_waves():
    made = school(swell_height=0.5, swell_length=12, up=(0, 0, 1))
    rings = made.spray(4).rings
    points = np.concatenate(drawn(rings, jostle.spray_shapes().rings))
    heights = (points - made.surface(points, 4))[:, 2]
    assert len(rings.ids) > 50
    assert np.abs(heights).max() < 0.08
    assert (heights > 0).mean() > 0.8


def test_a_faster_fish_makes_a_larger_splash_and_a_shallow_one_a_longer():
    def measures(**settings):
        made = school(**settings)
        sprays, splashes = [made.spray(time) for time in np.arange(3, 6, 0.2)], made.splashes(3, 6)
        scales = np.concatenate([spray.crowns.scales for spray in sprays])
        drops = sum((~spray.droplets.drips).sum() for spray in sprays) / len(splashes.times)
        return np.quantile(scales[:, 1], 0.9), drops, np.median(scales[:, 0] / scales[:, 2])

    gentle, usual, shallow = measures(speed=2, height=0.3), measures(), measures(air_speed=25, height=0.6)
    assert usual[0] > 1.5 * gentle[0]
    assert usual[1] > 1.5 * gentle[1]
    assert shallow[2] > 1.6 * usual[2]


def test_the_controls_change_the_spray_and_never_the_fish():
    plain = school()
    usual = plain.spray(4)
    changes = {"splash_amount": 3}, {"splash_size": 2}, {"splash_life": 2}, {"splash_amount": 0}
    others = [school(**change) for change in changes]
    for other in others:
        assert np.array_equal(other.at(4).positions, plain.at(4).positions)
        assert np.array_equal(other.splashes(0, 4).times, plain.splashes(0, 4).times)
    more, larger, longer, none = (other.spray(4) for other in others)
    assert len(more.droplets.ids) == pytest.approx(3 * len(usual.droplets.ids), rel=0.2)
    assert set(usual.droplets.ids) < set(more.droplets.ids)
    np.testing.assert_allclose(larger.rings.radii, 2 * usual.rings.radii)
    np.testing.assert_allclose(larger.crowns.scales, 2 * usual.crowns.scales)
    assert longer.rings.ages.max() > 1.7 * usual.rings.ages.max()
    assert not any(len(pieces.ids) for pieces, _ in kinds(none))
    with pytest.raises(ValueError, match="splash_size"):
        school(splash_size=0)


def test_a_splash_is_the_same_in_other_units_and_with_another_up():
    metres, centimetres = school(10), school(10, length=128, gravity=9.81 * 128, up=(0, 0, 1))
    for ours, theirs in zip(kinds(metres.spray(2.5)), kinds(centimetres.spray(2.5)), strict=True):
        x, y, z = np.concatenate(drawn(*ours)).T
        np.testing.assert_allclose(
            np.concatenate(drawn(*theirs)) / 128, np.column_stack([x, -z, y]), atol=1e-6
        )


def test_a_pool_plays_every_piece_on_few_objects():
    made, shapes = school(10), jostle.spray_shapes().rings
    pool, frames = jostle.SprayPool(shapes, 1000), [made.spray(frame / 12).rings for frame in range(96)]
    for rings in frames:
        pool.record(rings)
    tracks = [track for _, many in pool.tracks(4) for track in many]
    assert pool.peak <= len(tracks) < len({id for rings in frames for id in rings.ids}) / 2
    for frame, rings in enumerate(frames):
        sizes = np.array([np.interp(frame, track.frames, track.scales[:, 0]) for track in tracks])
        np.testing.assert_allclose(np.sort(sizes[sizes > 0]), np.sort(rings.radii))
