"""A school takes keyed shapes: a ball, a vortex or a closed mesh."""

import numpy as np
import pytest

import jostle
from jostle._shapes import Shape, ball, box, join, post, ring, rotation, scaling, sheet, translation
from tests.support.bodies import overlapping_pairs
from tests.support.schools import film, noses, scene_of, school

DEEP = np.array([0.0, -40, 0])


def shaped(shapes, times=(0,), count=300, place=DEEP, **settings):
    made = school(count, place, **{"start": tuple(place), "leap_rate": 0, "threads": 1} | settings)
    made.set_shapes(times, shapes)
    return made


def moved(shape, *offset):
    return shape.under(translation(*offset))


def inside_out(shape):
    return Shape(shape.points, shape.triangles[:, ::-1])


def assert_round(positions, within=1.25):
    arms = positions - positions.mean(axis=0)
    spread, reach = np.linalg.svd(arms, compute_uv=False), np.linalg.norm(arms, axis=1)
    assert spread[0] < within * spread[2]
    # In a ball that is filled evenly, the median distance is 0.81 of the 95th percentile.
    assert 0.73 < np.median(reach) / np.percentile(reach, 95) < 0.88


def turning(frame):
    """Runs from 1 if all the fish circle anticlockwise, as seen from above, to -1 if none does."""
    return np.sign(np.cross(frame.positions - frame.positions.mean(axis=0), frame.velocities)[:, 1]).mean()


@pytest.mark.parametrize(
    ("settings", "seconds"),
    [
        ({}, 10),
        ({"speed": 1}, 30),
        ({"speed": 25}, 12),
        ({"turn_rate": 1.2}, 25),
        ({"size_variation": 0.5, "spacing": 0.3}, 10),
    ],
)
def test_a_plain_school_gathers_into_a_round_filled_ball_that_swirls(settings, seconds):
    frame = shaped(["ball"], [1], **settings).at(seconds)
    assert_round(frame.positions)
    assert np.linalg.norm(frame.positions.mean(axis=0) - DEEP) < 1.5
    assert turning(frame) > 0.9
    assert np.linalg.norm(frame.velocities, axis=1).min() > 0.05 * settings.get("speed", 6)
    assert overlapping_pairs(frame.positions, noses(frame), frame.lengths) == 0


@pytest.mark.parametrize("count", [0, 1, 2, 10])
@pytest.mark.parametrize("shape", ["ball", "vortex", jostle.Mesh(*box(4, 4, 4))])
def test_a_handful_of_fish_stay_by_the_locator(count, shape):
    assert (np.linalg.norm(shaped([shape], count=count).at(8).positions - DEEP, axis=1) < 6).all()


@pytest.mark.parametrize("shape", ["ball", "vortex", jostle.Mesh(*ring(10, 3))])
@pytest.mark.parametrize(("circling", "sign"), [("anticlockwise", 1), ("clockwise", -1)])
def test_a_shape_turns_the_chosen_way_from_its_first_frame(shape, circling, sign):
    made = shaped([shape], circling=circling)
    for frame in made.at(0), made.at(0.1), made.at(4):
        assert sign * turning(frame) > 0.95
        assert overlapping_pairs(frame.positions, noses(frame)) == 0
    np.testing.assert_allclose(made.at(0).positions.std(axis=0), made.at(4).positions.std(axis=0), rtol=0.15)


def test_twice_the_spacing_makes_a_ball_twice_as_wide():
    near, far = (shaped(["ball"], spacing=spacing).at(5).positions.std(axis=0) for spacing in (1.5, 3))
    assert np.linalg.norm(far) / np.linalg.norm(near) == pytest.approx(2, rel=0.06)


def test_a_vortex_is_tall_and_hollow():
    x, y, z = (shaped(["ball", "vortex"], [0, 1], 600).at(12).positions - DEEP).T
    reach = np.hypot(x, z)
    assert np.ptp(y) > 3 * np.median(reach)
    assert np.percentile(reach, 2) > 0.4 * np.median(reach)


@pytest.mark.parametrize("velocity", [(1, 0, 0), (0, 0.5, 3), (-5, 0, 0)])
def test_a_ball_follows_its_locator_as_a_body(velocity):
    made = shaped(["ball"])
    made.set_target([0, 100], [DEEP, DEEP + np.multiply(velocity, 100)])
    positions = made.at(20).positions
    assert_round(positions)
    assert np.linalg.norm(positions.mean(axis=0) - DEEP - np.multiply(velocity, 20)) < 3


def test_a_ball_travels_along_a_path_and_swirls_at_its_end():
    made = shaped(["ball"])
    corner, end = np.add(DEEP, (45, 0, 0)), np.add(DEEP, (45, 6, 45))
    made.set_path([DEEP, corner, end])
    middles = film(made, 30, fps=2).mean(axis=1)
    assert np.linalg.norm(middles - corner, axis=1).min() < 12
    assert np.linalg.norm(middles[-1] - end) < 2
    assert_round(made.at(10).positions)
    assert turning(made.at(30)) > 0.9


def test_a_ball_sits_under_the_surface_and_only_its_top_leaps():
    made = shaped(["ball"], count=800, place=(0, -1, 0), leap_rate=0.2)
    positions = made.at(15).positions
    arms = positions - np.median(positions, axis=0)
    assert_round(positions[np.linalg.norm(arms, axis=1) < 10])
    assert (np.linalg.norm(arms, axis=1) < 10).mean() > 0.95
    assert np.percentile(positions[:, 1], 97) > -3.5
    assert 10 < len(made.splashes(0, 15).times) < 400


@pytest.mark.parametrize("obstacle", [moved(box(10, 70, 70), 7.5, -40, 0), moved(box(90, 2, 90), 0, -44, 0)])
def test_a_ball_gives_way_to_a_wall_or_a_bed_and_stays_round(obstacle):
    made = shaped(["ball"], scene=scene_of(obstacle))
    for frame in made.at(0), made.at(12):
        assert_round(frame.positions, within=1.3)
        assert np.linalg.norm(frame.positions - DEEP, axis=1).max() < 15
        assert turning(frame) > 0.9


@pytest.mark.parametrize(
    ("walls", "stays_round"),
    [
        ([((4, 200, 40), (25, -40, 0))], True),
        ([((4, 200, 60), (25, -40, 32.5)), ((4, 200, 60), (25, -40, -32.5))], False),
        ([((8, 40, 300), (25, -52, 0))], False),
    ],
    ids=["corner", "gap", "ridge"],
)
def test_a_ball_finds_its_way_to_a_hidden_locator(walls, stays_round):
    made = shaped(["ball"], count=200, scene=scene_of(join(*(moved(box(*size), *at) for size, at in walls))))
    made.set_target([0], [(50, -40, 0)])
    if stays_round:
        assert_round(made.at(8).positions, within=1.4)
    assert np.linalg.norm(made.at(38).positions - (50, -40, 0), axis=1).max() < 9


def test_a_ball_flattens_in_shallow_water():
    frame = shaped(["ball"], place=(0, -2, 0), scene=scene_of(moved(sheet(200), 0, -6, 0))).at(8)
    y = frame.positions[:, 1]
    assert -6 < y.min() < -4
    assert -1.5 < y.max() < 0
    assert turning(frame) > 0.9


def test_a_ball_closes_again_after_a_fright():
    made = shaped(["ball"])
    made.set_repellers(
        [jostle.Repeller([0, 6], [DEEP - (30, 0, 0), np.add(DEEP, (60, 0, 0))], radius=4, startle=False)]
    )
    assert made.at(2.7).positions.std(axis=0).max() > 1.3 * made.at(0).positions.std(axis=0).max()
    assert_round(made.at(14).positions)


def test_a_school_goes_back_to_its_plain_form():
    made, plain = shaped(["vortex", "school"], [0, 2]), shaped(["school"])
    np.testing.assert_allclose(
        made.at(25).positions.std(axis=0), plain.at(25).positions.std(axis=0), rtol=0.25
    )


#: Each is the size and the middle of a box. They overlap, touch face to face, and stand apart.
LETTER = [
    ((6, 30, 4), (-8, 0, 0)),
    ((20, 6, 4), (0, 10, 0)),
    ((6, 6, 4), (13, 10, 0)),
    ((8, 8, 4), (12, -9, 0)),
]


@pytest.mark.parametrize(
    "matrix", [np.eye(4), rotation((1, 0, 0), 90), scaling(-1, 1, 1), rotation((1, 2, 0), 50) @ scaling(1.4)]
)
def test_fish_fill_every_part_of_a_letter_evenly_and_keep_swimming(matrix):
    letter = jostle.Mesh(*join(*(moved(box(*size), *middle) for size, middle in LETTER)))
    frame = shaped(["ball", (letter, translation(500, 0, 0) @ matrix)], [0, 1], 500).at(16)
    points = (frame.positions - DEEP) @ np.linalg.inv(matrix[:3, :3]).T

    def within(points, margin):
        return np.array(
            [(np.abs(points - at) < np.divide(size, 2) + margin).all(axis=1) for size, at in LETTER]
        )

    assert within(points, 0.8).any(axis=0).mean() > 0.95
    even = within(np.random.default_rng(0).uniform(-20, 20, (200_000, 3)), 0)
    np.testing.assert_allclose(
        within(points, 0.4).mean(axis=1), even.sum(axis=1) / even.any(axis=0).sum(), atol=0.06
    )
    assert np.median(np.linalg.norm(frame.velocities, axis=1)) > 3
    assert overlapping_pairs(frame.positions, noses(frame)) == 0


@pytest.mark.parametrize("change", [lambda shape: shape, inside_out])
def test_a_cavity_stays_empty_whichever_way_the_mesh_faces(change):
    hollow = jostle.Mesh(*change(join(ball(12), inside_out(ball(8)))))
    reach = np.linalg.norm(shaped([hollow]).at(5).positions - DEEP, axis=1)
    assert 7 < reach.min() < 9
    assert 11 < reach.max() < 13


def test_a_part_that_is_inside_out_is_filled_where_it_overlaps_another():
    pair = join(moved(box(14, 10, 10), -3, 0, 0), inside_out(moved(box(13, 9, 9), 3, 0, 0)))
    assert (np.abs(shaped([jostle.Mesh(*pair)]).at(0).positions[:, 0]) < 3).mean() > 0.25


def test_boxes_that_share_a_face_and_loose_triangles_count_as_closed():
    points, triangles = join(moved(box(10, 10, 10), -5, 0, 0), moved(box(10, 10, 10), 5, 0, 0))
    loose = jostle.Mesh(points[triangles].reshape(-1, 3), np.arange(triangles.size).reshape(-1, 3))
    np.testing.assert_allclose(np.ptp(shaped([loose]).at(3).positions, axis=0), (20, 10, 10), atol=1.5)


def test_a_mesh_that_is_too_small_grows_and_keeps_its_proportions():
    size = np.ptp(shaped([jostle.Mesh(*box(0.02, 0.01, 0.01))], count=1000).at(5).positions, axis=0)
    np.testing.assert_allclose(size / size[1], (2, 1, 1), rtol=0.2)
    assert 1.5 < size.prod() / 1000 < 3.5


def test_a_mesh_thinner_than_a_fish_is_still_filled():
    x, y, z = (shaped([jostle.Mesh(*post(25, 0.01))]).at(5).positions - DEEP).T
    assert np.abs(y).max() < 1
    assert np.median(np.hypot(x, z)) == pytest.approx(25 / np.sqrt(2), rel=0.1)


def test_a_mesh_is_in_the_scene_s_units_and_axes_far_from_the_origin():
    place = np.array([1e6, -2e6, -900])
    column = jostle.Mesh(*box(200, 300, 700))
    made = shaped([column], place=place, up=(0, 0, 1), length=25, gravity=981)
    arms = made.at(5).positions - place
    np.testing.assert_allclose([-arms.min(axis=0), arms.max(axis=0)], [(100, 150, 350)] * 2, atol=25)


@pytest.mark.parametrize(
    ("times", "shapes", "message"),
    [
        ([0, 1], ["ball", jostle.Mesh(*sheet(5))], r"shapes\[1\] is not a closed mesh"),
        ([0], [jostle.Mesh(box().points, box().triangles[1:])], r"shapes\[0\] is not a closed mesh"),
        ([0], [jostle.Mesh(np.zeros((0, 3)), np.zeros((0, 3), int))], r"shapes\[0\] is an empty mesh"),
        ([0], [(jostle.Mesh(*box()), scaling(1, 0, 1))], r"shapes\[0\] is flat"),
        ([0], [(jostle.Mesh(*box()), scaling(np.nan))], r"shapes\[0\] matrix"),
        ([0], [jostle.Mesh(*box(1e6, 1e6, 1e6))], r"shapes\[0\] reaches .* the limit"),
        ([2, 1], ["ball", "vortex"], r"times\[1\] is 1, but times must ascend"),
        ([0], ["ball", "vortex"], "times has 1 entries, but shapes has 2"),
    ],
)
def test_bad_shapes_are_refused_by_name_and_change_nothing(times, shapes, message):
    made = shaped(["vortex"], count=20)
    with pytest.raises(ValueError, match=message):
        made.set_shapes(times, shapes)
    np.testing.assert_array_equal(made.at(2).positions, shaped(["vortex"], count=20).at(2).positions)


def test_an_edited_school_equals_a_fresh_one_on_any_number_of_threads():
    hoop = jostle.Mesh(*ring(8, 3))
    made = shaped(["ball"], threads=2)
    for times, shapes in [
        ([0, 2], ["ball", hoop]),
        ([0, 2.5, 4], ["ball", hoop, "school"]),
        ([-1, 2.5], ["vortex", (hoop, scaling(2))]),
        ([1], ["vortex"]),
        ([], []),
    ]:
        made.at(6)
        made.set_shapes(times, shapes)
        fresh = shaped(shapes, times)
        for time in 6, 0, 2.6:
            np.testing.assert_array_equal(made.at(time).positions, fresh.at(time).positions)


def test_an_edit_keeps_what_lies_before_the_first_changed_key():
    made = shaped([jostle.Mesh(*ring(8, 3)), "ball"], [0, 30], 40)
    made.at(29)
    kept = made.cached_bytes
    made.set_shapes([0, 10, 29.5], [jostle.Mesh(*ring(8, 3)), jostle.Mesh(*ring(8, 3)), "vortex"])
    assert made.cached_bytes == kept > 0
    made.set_shapes([0, 5], [jostle.Mesh(*ring(8, 3)), "vortex"])
    assert 0 < made.cached_bytes < kept
