"""Shots: one description gives the same fish everywhere, whatever came before it."""

import dataclasses
import json
import re

import numpy as np
import pytest
from file_tools import Command
from pxr import Usd

import jostle
from jostle import Repeller, Shot, ShotDescription, tracks
from jostle._shapes import box, rotation, translation
from tests.support import one_shot as one

CUBE = jostle.Mesh(*one.CUBE)
SHARED = ShotDescription(
    settings=one.SETTINGS | {"start": one.START, "start_time": one.START_FRAME, "up": (0, 0, 1)},
    keys=one.KEYS,
    target=one.TARGET,
    repellers=[Repeller(*one.REPELLER, one.REPELLER_RADIUS)],
    overrides={
        one.OVERRIDE_FISH: one.OVERRIDE | {"target": one.OVERRIDE_TARGET, "leaps": [one.OVERRIDE_LEAP]}
    },
    obstacles=[(CUBE, one.OBSTACLE)],
    fps=one.FPS,
)


def shared_but(**changes):
    return dataclasses.replace(SHARED, **changes)


def fish(shot):
    return shot.school.at(one.FRAME / one.FPS).positions


def test_the_shared_shot_in_python():
    plain = one.plain_school().at(one.FRAME / one.FPS).positions
    one.assert_same_fish(plain)
    np.testing.assert_array_equal(fish(Shot(SHARED)), plain)


def test_the_shared_shot_on_the_command_line(capfd, tmp_path):
    (tmp_path / "set.obj").write_text(
        "".join("v {} {} {}\n".format(*(one.OBSTACLE @ [*point, 1])[:3]) for point in one.CUBE[0])
        + "".join("f {} {} {}\n".format(*triangle + 1) for triangle in one.CUBE[1])
    )
    hero = {"id": one.OVERRIDE_FISH, "target": one.rows("override_target"), "leaps": [one.OVERRIDE_LEAP]}
    settings = {
        "scene": "set.obj",
        "fps": one.FPS,
        "start_frame": one.START_FRAME,
        "start": one.START,
        "key": one.rows("key"),
        "target": one.rows("target"),
        "repellers": [{"keys": one.rows("repeller"), "radius": one.REPELLER_RADIUS}],
        "overrides": [one.OVERRIDE | hero],
    }
    (path := tmp_path / "shot.json").write_text(json.dumps(settings))
    flags = [word for name, value in one.SETTINGS.items() for word in (f"--{name.replace('_', '-')}", value)]
    out = tmp_path / "school.usdc"
    Command(capfd)(
        "school", "--settings", path, *flags, "--up", "z", "--frames", one.FRAME, one.FRAME, "-o", out
    )
    stage = Usd.Stage.Open(str(out))
    one.assert_same_fish(stage.GetPrimAtPath("/School/Fish").GetAttribute("positions").Get(one.FRAME))


EDITS = {
    "setting": {"settings": SHARED.settings | {"cohesion": 3}},
    "swell angle": {"swell_angle": 1},
    "no speed keys": {"keys": {"height": one.KEYS["height"]}},
    "no height keys": {"keys": {"speed": one.KEYS["speed"]}},
    "more keys": {"keys": one.KEYS | {"leap_rate": ([6, 9], [0.5, 0])}},
    "no target": {"target": None},
    "take": {"take": ([0], [(0, 40, -3)])},
    "path": {"path": [(0, 0, -3), (0, 50, -3)]},
    "no repeller": {"repellers": []},
    "no override": {"overrides": {}},
    "another override": {"overrides": SHARED.overrides | {0: {"speed": 2}}},
    "no obstacle": {"obstacles": []},
    "fps": {"fps": 25},
}


@pytest.mark.parametrize("edit", EDITS)
def test_each_part_counts_and_an_edit_of_it_can_be_taken_back(edit):
    shot, edited = Shot(SHARED), shared_but(**EDITS[edit])
    before = fish(shot)
    assert shot.update(edited)
    np.testing.assert_array_equal(fish(shot), fish(Shot(edited)))
    assert np.abs(fish(shot) - before).max() > 0.01
    assert shot.update(SHARED)
    np.testing.assert_array_equal(fish(shot), before)


def test_only_what_follows_an_edit_is_computed_again():
    shot = Shot(SHARED)
    shot.school.at(30)
    held = shot.school.cached_bytes
    assert not shot.update(shared_but(obstacles=[(CUBE, one.OBSTACLE.copy())]))
    assert (shot.school.cached_bytes, shot.revision) == (held, 1)
    frames, points = one.TARGET
    assert shot.update(shared_but(target=([*frames, 480, 481], [*points, points[-1], (0, 0, -3)])))
    assert held / 2 < shot.school.cached_bytes < held


def test_body_lengths_and_an_angle_mean_what_they_say():
    def hero(speed):
        return {1: {"speed": speed, "twist": 2}}

    scene_units = ShotDescription(
        settings={"count": 9, "length": 4, "spacing": 8, "swell_height": 2, "swell_direction": (0, 0, -1)},
        keys={"height": ([0, 1], [4, 8])},
        overrides=hero(12),
    )
    lengths = ShotDescription(
        settings={"count": 9, "length": 4, "spacing": 2, "swell_height": 0.5},
        swell_angle=np.pi / 2,
        keys={"height": ([0, 1], [1, 2])},
        overrides=hero(3),
        in_body_lengths=True,
    )
    np.testing.assert_allclose(fish(Shot(lengths)), fish(Shot(scene_units)), atol=1e-5)


def test_a_lenient_description_is_clamped_where_another_is_refused():
    wild = shared_but(
        settings=SHARED.settings | {"variation": 0.95},
        keys={"leap_rate": ([5, 20, 30], [0.4, -0.05, 0])},
        overrides={12: {"size": 2}, 1: {"twist": 9}},
    )
    tame = shared_but(
        settings=SHARED.settings | {"variation": 0.9},
        keys={"leap_rate": ([5, 20, 30], [0.4, 0, 0])},
        overrides={1: {"twist": 3}},
    )
    assert not Shot(tame).update(dataclasses.replace(wild, lenient=True))
    with pytest.raises(ValueError, match="variation is"):
        Shot(wild)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"settings": {"sped": 1}}, "settings has 'sped'"),
        ({"settings": {"length": np.nan}, "lenient": True}, "length is nan"),
        ({"fps": 0}, "fps is 0"),
        ({"swell_angle": np.inf}, "swell_angle is inf"),
        ({"keys": {"depth": ([0], [1])}}, "control is 'depth'"),
        ({"keys": {"speed": ([0], [])}}, "speed times has 1"),
        ({"keys": one.KEYS | {"twist": ([0, 9], [1.5, 4])}, "target": None}, "twist values[1] is 4"),
        ({"target": [1, 2, 3]}, "target must be a pair"),
        ({"path": [(9, 9, 9)], "repellers": [Repeller([], [], 1)]}, "repellers[0] has no keys"),
        ({"overrides": {12: {}}}, "id is 12"),
        ({"overrides": {1: {"sise": 2}}}, "overrides[1] has 'sise'"),
        ({"obstacles": [(CUBE, translation(1, 2, 3).T)]}, "obstacles[0] matrix[3]"),
    ],
)
def test_a_bad_description_is_named_and_changes_nothing(changes, message):
    shot = Shot(SHARED)
    with pytest.raises(ValueError, match=re.escape(message)):
        shot.update(shared_but(**changes))
    one.assert_same_fish(fish(shot))
    assert not shot.update(SHARED)


def test_a_school_outlives_its_place_in_a_shot():
    shot = Shot()
    with pytest.raises(ValueError, match="no school"):
        _ = shot.school
    shot.update(SHARED)
    old = shot.school
    shot.update(ShotDescription())
    del shot
    one.assert_same_fish(old.at(one.FRAME / one.FPS).positions)


def test_sampled_keys_are_thinned_and_give_the_same_fish():
    frames = tracks.frames_to_sample(5, 90)
    assert frames.tolist() == list(range(5, 92))
    points = np.column_stack([np.interp(frames, one.TARGET[0], part) for part in one.TARGET[1].T])
    target = tracks.thinned(frames, points)
    assert target[0].tolist() == [5, 24, 25, 26, 91]
    np.testing.assert_array_equal(fish(Shot(shared_but(target=target))), fish(Shot(SHARED)))
    assert [part.tolist() for part in tracks.thinned(frames, np.full(len(frames), 2))] == [[5], [2]]
    with pytest.raises(ValueError, match="million frames"):
        tracks.frames_to_sample(0, 1e6)
    with pytest.raises(ValueError, match="values has 1"):
        tracks.thinned([1, 2], [1])


def test_a_live_take_steers_and_replays_what_was_shown():
    rest, take, shown, shot = (40, 0, -3), None, [], Shot()
    for frame in range(5, 78):
        position = (40, 2 * (np.clip(frame, 20, 35) + np.clip(frame, 50, 55) - 70), -3)
        steered = tracks.steer(take, rest, frame, position, one.FPS)
        assert (steered is not None) == (20 < frame <= 35 or 50 < frame <= 55)
        take = steered or take
        shot.update(shared_but(target=([0], [rest]), take=take))
        shown.append(shot.school.at(frame / one.FPS).positions)
    replay = Shot(shared_but(take=take)).school
    np.testing.assert_array_equal([replay.at(frame / one.FPS).positions for frame in range(5, 78)], shown)
    assert (shown[-1] - fish(Shot(shared_but(target=([0], [rest])))))[:, 1].mean() > 2
    retake = tracks.steer(take, rest, 22, (0, 0, 0), one.FPS)
    np.testing.assert_array_equal(retake[0] * one.FPS, [20, 21, 22])


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_nose_is_guessed_though_the_fin_is_the_longest_part(degrees):
    points = box(4, 9, 1)[0]
    points[points[:, 0] < 0, 2] *= 0.1
    turn = rotation((0, 1, 0), degrees)[:3, :3]
    np.testing.assert_allclose(jostle.guess_nose(points @ turn.T + 7, (0, 1, 0)), turn[:, 0], atol=1e-9)
