"""Baked schools, as OpenUSD plays them."""

import json

import numpy as np
import pytest
import trimesh
from file_tools import Command, usd_text
from pxr import Usd, UsdGeom

import jostle
from jostle._shapes import Shape, rotation
from jostle.usd import bake_school

#: A settings file as version 1 wrote it. It must give the same school for ever.
VERSION_1 = """\
version = 1
count = 12
seed = 4
leap-rate = 0.5
fps = 25
frames = [1030, 1032]
target = [[1001, 0, -1, 0], [1100, 20, -1, 9]]
key = [["speed", 1001, 4], ["speed", 1051, 7]]

[[repellers]]
keys = [[1001, 5, -1, 0], [1051, 5, -1, 3]]
radius = 2

[[overrides]]
id = 3
size = 2
leaps = [1026]
"""


@pytest.fixture
def command(capfd):
    return Command(capfd)


def fish_positions(path, frame):
    stage = Usd.Stage.Open(str(path))
    return np.array(stage.GetPrimAtPath("/School/Fish").GetAttribute("positions").Get(frame))


def test_velocities_carry_each_fish_to_where_it_is_between_frames():
    school, stage = jostle.School(30, leap_rate=1), Usd.Stage.CreateInMemory()
    bake_school(school, stage, 60, 61, poses=31)
    fish = UsdGeom.PointInstancer(stage.GetPrimAtPath("/School/Fish"))
    still, blurred = (
        np.array(fish.ComputeInstanceTransformsAtTime(t, 60)).swapaxes(1, 2) for t in (60, 60.5)
    )
    np.testing.assert_allclose(still, school.at(60 / 24).matrices(), atol=1e-5)
    np.testing.assert_allclose(blurred, school.at(60.5 / 24).matrices(), atol=0.02)
    assert np.abs(blurred - still)[:, :3, :3].max() > 0.04
    assert list(fish.GetProtoIndicesAttr().Get(60)) == list(school.at(60 / 24).poses)
    drops = UsdGeom.PointInstancer(stage.GetPrimAtPath("/School/Droplets"))
    assert list(drops.GetIdsAttr().Get(61)) == list(school.spray(61 / 24).droplets.ids) != []


def test_cancelling_leaves_nothing():
    stage = Usd.Stage.CreateInMemory()
    with pytest.raises(jostle.Cancelled):
        bake_school(jostle.School(5), stage, 1, 9, progress=lambda share: share < 0.5)
    assert not stage.GetPrimAtPath("/School")


def test_a_range_matches_the_whole_bake_of_a_school_that_follows_a_prim(command, tmp_path):
    locator = """def Sphere "Lead" {
        double3 xformOp:translate.timeSamples = {10: (0, -4, 0), 100: (0, -4, -25)}
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }"""
    (scene := tmp_path / "set.usda").write_text(usd_text().replace("(20, 1, 20)", "(1, 1, 1)") + locator)
    shared = [
        "school",
        "--scene",
        scene,
        "--target-prim",
        "Lead",
        "--count",
        20,
        "--leap-rate",
        1,
        "--fps",
        30,
    ]
    stages = []
    for first, last in ((10, 90), (80, 85)):
        report = command(*shared, "--frames", first, last, "-o", out := tmp_path / "school.usdc")
        stages.append(Usd.Stage.Open(str(out := out.rename(tmp_path / f"{first}.usdc"))))
    assert (report["start_frame"], UsdGeom.GetStageMetersPerUnit(stages[1])) == (10, 0.1)
    assert fish_positions(out, 85)[:, 2].mean() < -3
    unused = set()
    for instancer in filter(None, map(UsdGeom.PointInstancer, stages[1].Traverse())):
        used = {k for frame in range(80, 86) for k in instancer.GetProtoIndicesAttr().Get(frame)}
        unused |= {path for k, path in enumerate(instancer.GetPrototypesRel().GetTargets()) if k not in used}
    for prim in stages[1].Traverse():
        for attribute in () if prim.GetPath() in unused else prim.GetAuthoredAttributes():
            whole = stages[0].GetAttributeAtPath(attribute.GetPath())
            assert all(attribute.Get(frame) == whole.Get(frame) for frame in (80, 83, 85))


def test_a_version_1_settings_file_means_what_it_did(command, tmp_path):
    school = jostle.School(12, 4, leap_rate=0.5, start_time=1001 / 25)
    school.set_target([1001 / 25, 44], [(0, -1, 0), (20, -1, 9)])
    school.set_keys("speed", [1001 / 25, 1051 / 25], [4, 7])
    school.set_repellers([jostle.Repeller([1001 / 25, 1051 / 25], [(5, -1, 0), (5, -1, 3)], 2)])
    school.override(3, size=2, leaps=[1026 / 25])
    (settings := tmp_path / "shot.toml").write_bytes(VERSION_1.replace("\n", "\r\n").encode("utf-8-sig"))
    command("school", "--settings", settings, "-o", tmp_path / "a.usdc")
    np.testing.assert_allclose(
        fish_positions(tmp_path / "a.usdc", 1032), school.at(1032 / 25).positions, atol=1e-5
    )
    assert command("school", "--settings", settings, "--count", 5, "-o", tmp_path / "b.usdc")["fish"] == 5


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"version": 2}, "newer Jostle"),
        ({"sped": 1}, "did you mean speed?"),
        ({"count": "many"}, "count"),
        ({"avoid": "no"}, "true or false"),
        ({"frames": [9, 1]}, "must ascend"),
        ({"count": 10**6, "frames": [1, 1000]}, "several ranges"),
        ({"key": [["depth", 1, 2]]}, "takes no keys"),
        ({"target_prim": "Lead"}, "USD --scene"),
        ({"target": [[5, 0, 0, 0], [5, 1, 0, 0]]}, "the locator has two keys on frame 5"),
        ({"shape": [[5, "ball"], [5, "vortex"]]}, "shape has two keys on frame 5"),
        ({"shape": [[5, "bal"]]}, "bal, but there is no --scene"),
        ({"shape": [5, "ball"]}, "list of [frame, shape]"),
        ({"shape": [[5, "star.obj"]]}, "star.obj: there is no such file"),
        ({"surface": "Sea"}, "no --scene"),
        ({"hide": 200}, "there are 200 fish"),
        ({"mark": [[0, 9, 0, 0, 0]], "overrides": [{"id": 0, "marks": [[9, 1, 1, 1]]}]}, "fish 0 has two"),
        (
            {"overrides": [{"id": 0, "marks": [9, 1, 1, 1]}]},
            "marks is [9, 1, 1, 1], but must be a list of [frame, x, y, z]",
        ),
        ({"overrides": [{"id": 0, "hidden": "no"}]}, "true or false"),
        ({"burst": [9], "burst_spread": -1}, "spread"),
        ({"yields_to": "tuna.toml"}, "tuna.toml, but there is no such file"),
        ({"motion": 0}, "motion is 0"),
    ],
)
def test_bad_settings_are_named(command, tmp_path, settings, cause):
    (path := tmp_path / "shot.json").write_text(json.dumps(settings))
    assert cause in command.refuses("school", "--settings", path, "-o", tmp_path / "a.usdc")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_a_fish_file_is_turned_to_swim_nose_first(command, tmp_path, degrees):
    fish = jostle.fish_mesh()
    slim = Shape(fish.points * (1, 1, 0.5), fish.triangles)
    trimesh.Trimesh(*slim.under(rotation((0, 1, 0), degrees)), process=False).export(tmp_path / "fish.obj")
    command(
        "school", "--count", 2, "--frames", 1, 1, "--fish", tmp_path / "fish.obj", "-o", tmp_path / "a.usdc"
    )
    stage = Usd.Stage.Open(str(tmp_path / "a.usdc"))
    points = stage.GetPrimAtPath("/School/Fish/Prototypes/Shape00").GetAttribute("points").Get()
    np.testing.assert_allclose(points, jostle.FishBody(jostle.Mesh(*slim)).poses()[0], atol=1e-5)
