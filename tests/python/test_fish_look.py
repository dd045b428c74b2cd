"""What is drawn of a fish: its postures, wings, swim cycle, poses, skin and looks."""

import io

import numpy as np
import pytest
from PIL import Image

import jostle
from jostle import _shapes as shapes
from jostle._layout import Geometry
from jostle._layout.matrices import rotation
from jostle._layout.model import Material, Model, Part

BEAT, EFFORT, CURL, ARCH, TWIST, AIR = range(6)
BODY = jostle.FishBody()
STRAIGHT = BODY.mesh.points


def posture(beat=0, effort=0, curl=0, arch=0, twist=0, air=0):
    return [[beat, effort, curl, arch, twist, air]]


def turning_school(**settings):
    school = jostle.School(count=30, threads=1, **settings)
    school.set_target([0, 3, 6], [(0, -2, 0), (18, -2, 0), (18, -2, 15)])
    return school


def sampled(school, times):
    return np.vstack([school.postures(time) for time in times])


def furthest(a, b):
    return np.linalg.norm(a - b, axis=-1).max(axis=-1)


def face_normals(points, triangles):
    a, b, c = points[triangles].transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)
    return areas / np.maximum(np.linalg.norm(areas, axis=1, keepdims=True), 1e-30)


def eel():
    return shapes.ball(1, 12).under(shapes.scaling(2, 0.3, 0.2))


@pytest.mark.parametrize("style", ["natural", "classic"])
def test_a_posture_gives_the_shape_that_the_joints_give(style):
    school, body = turning_school(style=style), jostle.FishBody(jostle.Mesh(*eel()))
    frame = school.at(4.2)
    bent = np.array([body.bend(joints) for joints in frame.joints])
    np.testing.assert_allclose(body.shape(school.postures(4.2)), bent, atol=1e-6)
    placed = bent @ frame.matrices()[:, :3, :3].transpose(0, 2, 1) + frame.positions[:, None]
    np.testing.assert_allclose(body.shape(school.postures(4.2), frame.matrices()), placed, atol=1e-5)


def test_a_glider_is_straight_with_its_wings_open():
    school, times = turning_school(glide=2, air_speed=15, leap_rate=1), np.arange(1, 6, 0.1)
    heights = np.array([school.at(time).positions[:, 1] for time in times])
    # These have been out of the water for 0.4 seconds, and will be for as long again.
    gliding = np.all([np.roll(heights, shift, axis=0) > 0 for shift in range(-4, 5)], axis=0)[4:-4]
    assert gliding.sum() > 100
    joints = np.array([school.at(time).joints for time in times[4:-4]])[gliding]
    assert np.abs(joints).max() < 1e-6
    shown = BODY.shape(sampled(school, times[4:-4])[gliding.ravel()])
    assert (np.ptp(shown[:, :, 2], axis=1) > 1).all()


def test_wings_are_folded_under_water_and_open_without_a_jump():
    school, times = turning_school(leap_rate=1), np.arange(0, 5, 1 / 96)
    air = np.array([school.postures(time)[:, AIR] for time in times])
    heights = np.array([school.at(time).positions[:, 1] for time in times])
    assert air[heights < -0.01].max() == 0
    assert air[heights > 1].min() == 1
    assert np.abs(np.diff(air, axis=0)).max() < 0.11
    assert np.ptp(STRAIGHT[:, 2]) < 0.2


def test_a_resting_fish_swims_gently_and_a_turn_bends_it_inward():
    resting = sampled(jostle.School(count=5, speed=0.2, leap_rate=0), np.arange(3, 5, 0.1))
    assert 0.02 < furthest(BODY.shape(resting), STRAIGHT).max() < 0.06
    for circling, left in (("anticlockwise", -1), ("clockwise", 1)):
        school = jostle.School(count=20, leap_rate=0, circling=circling)
        school.set_target([0], [(0, -2, 0)])
        mean = BODY.shape(sampled(school, np.arange(8, 10, 0.07))).mean(axis=0) - STRAIGHT
        assert (left * mean[np.abs(STRAIGHT[:, 0]) > 0.45, 2] > 0.02).all()


@pytest.mark.parametrize(("count", "most"), [(128, 0.1), (1024, 0.06)])
def test_the_nearest_pose_looks_like_the_fish(count, most):
    poses, wanted = jostle.PoseSet(BODY, count), sampled(turning_school(), np.arange(1, 7, 0.23))
    wanted = wanted[wanted[:, AIR] % 1 == 0]
    picked = poses.postures[poses.nearest(wanted)]
    errors = furthest(BODY.shape(picked), BODY.shape(wanted))
    assert errors.max() < most
    assert np.median(errors) < most / 3.5
    np.testing.assert_array_equal(picked[:, AIR], wanted[:, AIR])


def test_a_pose_set_begins_with_the_basic_poses_and_each_pose_finds_itself():
    small, large = jostle.PoseSet(BODY, 100), jostle.PoseSet(BODY)
    np.testing.assert_array_equal(large.postures[:100], small.postures)
    np.testing.assert_allclose(BODY.shape(small.postures[:31]), BODY.poses(), atol=1e-6)
    assert large.nearest(large.postures).tolist() == list(range(1024))
    school = turning_school(leap_rate=1)
    basic = jostle.PoseSet(BODY, 31).nearest(school.postures(3))
    np.testing.assert_array_equal(basic, school.at(3).poses)


def test_an_own_cycle_plays_at_the_beat_in_place_of_the_wave():
    points, triangles = eel()
    lifts = [0, 0.4, 0, -0.4]
    # It bobs up and down, and was animated swimming ahead.
    cycle = [points + np.array([k, lift, 0]) for k, lift in enumerate(lifts)]
    body = jostle.FishBody(jostle.Mesh(points, triangles), cycle=cycle)
    for beat, effort, lift in [(0.25, 1, 0.1), (0.375, 1.3, 0.05), (1.875, 1, -0.05), (0.25, 0.5, 0.05)]:
        moved = body.shape(posture(beat, effort))[0] - body.mesh.points
        np.testing.assert_allclose(moved, np.tile((0, lift, 0), (len(points), 1)), atol=1e-6)
    poses, wanted = jostle.PoseSet(body), sampled(turning_school(leap_rate=0), [2, 3, 4, 5])
    assert furthest(body.shape(poses.postures[poses.nearest(wanted)]), body.shape(wanted)).max() < 0.06


def test_a_skin_follows_the_exact_shape():
    postures = sampled(turning_school(leap_rate=1), [2, 3.1, 4.3])
    turns, weights = BODY.skin_poses(postures)
    morphed = STRAIGHT + np.einsum("nt,tmk->nmk", weights, BODY.morph_targets() - STRAIGHT)
    skinned = np.zeros_like(morphed)
    for joint, shares in enumerate(BODY.skin_weights().T):
        points = morphed
        while joint >= 0:
            pivot = BODY.JOINT_PIVOTS[joint]
            points = (points - pivot) @ rotation(turns[:, joint]).transpose(0, 2, 1) + pivot
            joint = BODY.JOINT_PARENTS[joint]
        skinned += points * shares[:, None]
    assert furthest(skinned, BODY.shape(postures)).max() < 0.04


def test_normals_turn_with_the_faces():
    triangles, pose = BODY.mesh.triangles, posture(0.3, 1, 0.8, 0.5, 0.5, air=1)
    before, after = (face_normals(points, triangles) for points in (STRAIGHT, BODY.shape(pose)[0]))
    real = before.any(axis=1) & after.any(axis=1)
    turned = BODY.normals(pose, triangles[:, 0], before)[0]
    assert np.percentile((before * after).sum(axis=1)[real], 20) < 0.5
    assert np.percentile((turned * after).sum(axis=1)[real], 20) > 0.97
    opened = face_normals(BODY.morph_targets()[0], triangles)
    assert (
        np.percentile((BODY.morph_normals(0, triangles[:, 0], before) * opened).sum(axis=1)[real], 20) > 0.97
    )


def test_a_random_value_follows_from_the_seed_and_the_id_alone():
    values = jostle.School(count=2000).randoms
    np.testing.assert_array_equal(jostle.School(count=7, speed=2, style="classic").randoms, values[:7])
    assert np.abs(np.sort(values) - np.linspace(0, 1, 2000)).max() < 0.04
    assert not np.isin(jostle.School(count=7, seed=2).randoms, values).any()


def test_the_flying_fish_is_dark_above_and_pale_below():
    (part,), (plain,) = (jostle.FishLook.flying_fish(textured).parts for textured in (True, False))
    picture = np.asarray(Image.open(io.BytesIO(part.materials[0].textures["colour"].data))) / 255
    columns, rows = (part.uvs * len(picture)).astype(int).T
    x, y, _ = part.points[part.corners].T
    for shades in (picture[-1 - rows, columns].mean(axis=1), np.sqrt(plain.colours[:, :3]).mean(axis=1)):
        assert shades[(x > 0.1) & (y > 0.07)].max() < 0.3 < 0.7 < shades[(x > 0.1) & (y < -0.06)].min()
    assert (part.normals[(x > 0.1) & (y > 0.07), 1] > 0.7).all()


def test_a_fish_of_several_meshes_is_fitted_as_one():
    trunk = Part.of("Trunk", Geometry(*eel().under(shapes.rotation((0, 1, 0), -90))))
    ball = Geometry(*shapes.ball(0.1, 6).under(shapes.translation(0.2, 0, 1.5)))
    eye = Part.of("Eye", ball)
    blinking = Part(
        "Eye",
        eye.points,
        eye.counts,
        eye.corners,
        materials=(Material("Ink"),),
        cycle=np.stack([eye.points] * 2),
    )
    look = jostle.FishLook.of_model(Model((trunk, blinking)), forward=(0, 0, 1))
    assert look.body.morph_names == ["Swim00", "Swim01"]
    for part, points in zip(look.parts, look.split(look.body.mesh.points), strict=True):
        np.testing.assert_allclose(part.points, points, atol=1e-12)
    assert look.parts[1].points[:, 0].mean() == pytest.approx(0.375, abs=0.01)
    assert [len(part.materials) for part in look.parts] == [0, 1]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: jostle.FishBody(air=np.zeros((3, 3))), "air has 3 points"),
        (lambda: jostle.FishBody(cycle=[STRAIGHT]), "from 2 to 256 steps"),
        (lambda: jostle.FishBody(cycle=[STRAIGHT, STRAIGHT * np.nan]), r"cycle\[1"),
        (lambda: BODY.shape(posture(beat=-1)), r"postures\[0\]"),
        (lambda: BODY.shape(posture(curl=1e300)), r"postures\[0"),
        (lambda: BODY.shape(posture(), [np.eye(4)] * 2), "2 matrices for 1"),
        (lambda: BODY.normals(posture(), [10**6], [(0, 1, 0)]), r"points\[0\]"),
        (lambda: BODY.morph_normals(1, [0], [(0, 1, 0)]), "target is 1"),
        (lambda: jostle.PoseSet(BODY, 30), "number of poses"),
        (lambda: jostle.PoseSet(BODY, 2**40), "number of poses"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
