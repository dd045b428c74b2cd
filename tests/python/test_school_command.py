"""Directing a school from the command line, judged by the bake."""

import json

import numpy as np
import pytest
from file_tools import Command, obj_text
from PIL import Image
from pxr import Usd, UsdGeom

import jostle
from jostle import _shapes as shapes
from jostle._cli import main

STILL = ("--target", 0, 0, -2, 0)


@pytest.fixture
def command(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capfd)


@pytest.fixture
def bake(command, tmp_path):
    """Returns the report, with the stage in it."""

    def run(*words):
        name = f"bake{len(list(tmp_path.iterdir()))}.usdc"
        report = command("school", "--threads", 1, *words, "-o", name)
        return report | {"stage": Usd.Stage.Open(str(tmp_path / name))}

    return run


def column(report, frame, name="positions", prim="/School/Fish"):
    return np.array(report["stage"].GetPrimAtPath(prim).GetAttribute(name).Get(frame))


def new_stage(path, metres=1, up="Y"):
    stage = Usd.Stage.CreateNew(str(path))
    UsdGeom.SetStageMetersPerUnit(stage, metres)
    UsdGeom.SetStageUpAxis(stage, up)
    return stage


def add_mesh(stage, path, shape):
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreatePointsAttr(shape.points.astype(np.float32))
    mesh.CreateFaceVertexCountsAttr([3] * len(shape.triangles))
    mesh.CreateFaceVertexIndicesAttr(shape.triangles.ravel().tolist())
    return mesh


def slide(prim, keys):
    op = prim.AddTranslateOp()
    for frame, place in keys.items():
        op.Set(tuple(map(float, place)), frame)


def river(points, frame):
    """The height of water that slopes, and rises with time."""
    return 0.1 * points[..., 0] + frame / 200


def write_set(path, scale=1):
    """A ball that crosses the origin under the water, a hidden river, and a locator in the air."""
    stage = new_stage(path, metres=1 / scale)
    slide(
        UsdGeom.Xform.Define(stage, "/Rig"),
        {24: (-16 * scale, -3 * scale, 0), 120: (16 * scale, -3 * scale, 0)},
    )
    UsdGeom.Sphere.Define(stage, "/Rig/Shark").CreateRadiusAttr(1.5 * scale)
    sheet = shapes.sheet(200, 4)
    water = add_mesh(stage, "/River", sheet)
    water.MakeInvisible()
    for frame in (0, 60, 200):
        points = sheet.points + np.outer(river(sheet.points, frame), (0, 1, 0))
        water.GetPointsAttr().Set((points * scale).astype(np.float32), frame)
    apex = UsdGeom.Sphere.Define(stage, "/Apex")
    apex.CreatePurposeAttr("guide")
    slide(apex, {0: (0, 0, 0), 192: (8 * scale, 4 * scale, 0)})
    stage.Save()
    return path


def test_fish_part_round_an_animated_mesh(bake, tmp_path):
    words = "--scene", write_set(tmp_path / "set.usda"), "--count", 80, *STILL, "--frames", 40, 100

    def nearest(report):
        centres = {frame: ((frame - 72) / 3, -3, 0) for frame in range(40, 101)}
        return min(np.linalg.norm(column(report, k) - at, axis=1).min() for k, at in centres.items())

    report = bake(*words)
    assert (report["moving_obstacles"], report["misses"]) == (["/Rig/Shark"], [])
    assert nearest(report) > 1.5 > nearest(bake(*words, "--ignore", "Rig"))


def test_rings_lie_on_the_artists_water(bake, tmp_path):
    words = "--surface", "River", "--count", 40, "--leap-rate", 1, *STILL, "--frames", 90, 90
    report = bake("--scene", write_set(tmp_path / "set.usda"), *words)
    rings = UsdGeom.PointInstancer(report["stage"].GetPrimAtPath("/School/Rings"))
    matrices = np.array(rings.ComputeInstanceTransformsAtTime(90, 90))
    rims = np.array([(1, 0, 0, 1), (-1, 0, 0, 1), (0, 0, 1, 1)]) @ matrices
    assert len(rims) > 5
    np.testing.assert_allclose(rims[..., 1], river(rims, 90), atol=1e-3)


def test_farm_chunks_agree_and_share_out_the_misses(bake, tmp_path):
    words = ["--scene", write_set(tmp_path / "set.usda"), "--surface", "River", "--count", 20, *STILL]
    words += ["--burst", 55, "--shape", 65, "ball", "--mark", 1, 60, 900, 0, 0, "--mark", 2, 61, 900, 0, 0]
    whole, *chunks = (bake(*words, "--frames", *span) for span in ((50, 70), (50, 60), (61, 70)))
    for chunk, frame in zip(chunks, (60, 70), strict=True):
        for prim in ("/School/Fish", "/School/Rings"):
            assert np.array_equal(column(chunk, frame, prim=prim), column(whole, frame, prim=prim))
    assert chunks[0]["misses"] + chunks[1]["misses"] == whole["misses"]
    assert {"prim": "/School", "kind": "mark", "id": 2, "frame": 61} in chunks[1]["misses"]


@pytest.mark.parametrize("scale", [128, 0.25])
def test_other_units_and_a_short_length_give_the_same_shot_in_proportion(bake, tmp_path, scale):
    """The scales are powers of two, so that rounding cannot send the two takes apart."""
    words = "--surface", "River", "--count", 12, "--leap-rate", 1, "--frames", 60, 60
    plain = bake("--scene", write_set(tmp_path / "plain.usda"), *words)
    scaled = bake("--scene", write_set(tmp_path / "scaled.usda", scale), "--length", scale, *words)
    np.testing.assert_allclose(column(scaled, 60) / scale, column(plain, 60), atol=1e-3)


def test_a_hero_keeps_many_marks_and_cues(bake, tmp_path):
    write_set(tmp_path / "set.usda")
    (tmp_path / "shot.toml").write_text("""scene = "set.usda"
        ignore = "Rig"
        overrides = [{id = 3, marks = [[96, "Apex"]]}, {id = 3, leaps = [220]}]""")
    words = "--count", 30, *STILL, "--leap-rate", 0, "--frames", 90, 226, "--mark", 3, 170, 0, -2, 5
    report = bake("--settings", "shot.toml", *words)
    assert report["misses"] == []
    np.testing.assert_allclose([column(report, k)[3] for k in (96, 170)], [(4, 2, 0), (0, -2, 5)], atol=0.25)
    assert column(report, 216)[3, 1] < 0 < column(report, 224)[3, 1]


def test_everyone_is_out_in_a_burst(bake):
    words = "--count", 30, "--leap-rate", 0, "--frames", 55, 72
    report = bake(*words, "--burst", 60, "--burst-spread", 0.4)
    heights = np.array([column(report, frame)[:, 1] for frame in range(55, 73)])
    assert (heights[:4] < 0).all()
    assert (heights.max(axis=0) > 0).all()


def test_a_miss_is_printed_and_the_status_is_0(command, capfd):
    words = "school --count 3 --frames 1 9 --mark 1 5 900 0 0 --leap 2 -4 -o a.usdc"
    assert main(words.split()) == 0
    out, error = capfd.readouterr()
    assert "Fish 1 missed a mark on frame 5." in out
    assert "Fish 2 did not leap on time on frame -4." in out
    assert (
        "takes no shape"
        in command(
            "school",
            "--style",
            "classic",
            "--shape",
            1,
            "ball",
            "--count",
            1,
            "--frames",
            1,
            1,
            "-o",
            "a.usdc",
        )["notes"][0]
    )
    assert "on frame -4, but the school begins to swim on frame 0" in error


def test_a_hidden_fish_is_left_out_and_nothing_else_changes(bake):
    words = "--count", 6, "--leap-rate", 1, "--frames", 70, 70
    every, some = bake(*words), bake(*words, "--hide", 1, 4)
    assert (some["hidden"], column(some, 70, "ids").tolist()) == ([1, 4], [0, 2, 3, 5])
    for name in ("positions", "velocities", "angularVelocities", "orientations", "scales", "protoIndices"):
        assert np.array_equal(column(some, 70, name), column(every, 70, name)[[0, 2, 3, 5]])
    none = bake(*words, "--hide", *range(6))
    assert len(column(every, 70, prim="/School/Rings")) > 0 == len(column(none, 70, prim="/School/Rings"))


@pytest.fixture
def orange_pixels(bake, monkeypatch):
    """Counts those of a small picture of the school."""
    monkeypatch.setattr("jostle._cli.school_picture.STILL", {"width": 96, "height": 64, "samples": 1})

    def count(*words):
        bake("--frames", 1, 1, "--poses", 31, "--picture", "a.png", *words)
        with Image.open("a.png") as picture:
            pixels = np.array(picture, np.int64)
        return (pixels[..., 0] > pixels[..., 2] + 30).sum()

    return count


def test_a_picture_has_no_hidden_fish(orange_pixels):
    words = "--count", 3, "--eye", 0, -2, 8
    assert orange_pixels(*words) > 0 == orange_pixels(*words, "--hide", 0, 1, 2)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_picture_is_not_taken_from_behind_a_cliff(orange_pixels, tmp_path, side):
    stage = new_stage(tmp_path / "set.usda")
    cliff = UsdGeom.Cube.Define(stage, "/Cliff")
    slide(cliff, {0: (0, 0, 7 * side)})
    cliff.AddScaleOp().Set((90, 90, 1))
    stage.Save()
    words = "--count", 20, "--start", 0, -20, 0
    assert orange_pixels(*words, "--scene", "set.usda") > orange_pixels(*words) / 2 > 0


@pytest.mark.parametrize(
    ("rates", "fps", "frames"),
    [
        ("timeCodesPerSecond = 30", 30, [1000, 1002]),  # This is all that Blender writes.
        ("framesPerSecond = 25", 25, [1000, 1002]),
        ("timeCodesPerSecond = 48; framesPerSecond = 24", 24, [500, 501]),
        ("timeCodesPerSecond = 1000", 24, [24, 24]),
    ],
)
def test_a_bake_keeps_the_frame_numbers_of_its_scene(bake, tmp_path, rates, fps, frames):
    (tmp_path / "set.usda").write_text(f"#usda 1.0\n({rates}; startTimeCode = 1000; endTimeCode = 1002)")
    report = bake("--scene", "set.usda", "--count", 1, "--poses", 31)
    assert (report["fps"], report["frames"], report["stage"].GetTimeCodesPerSecond()) == (fps, frames, fps)


@pytest.mark.parametrize("source", ["Crate", "crate.obj"])
def test_a_school_fills_a_mesh_of_the_scene_or_of_a_file(bake, tmp_path, source):
    stage = new_stage(tmp_path / "set.usda")
    crate = add_mesh(stage, "/Crate", shapes.box())
    crate.AddTranslateOp().Set((50, 0, 0))
    crate.AddScaleOp().Set((8, 3, 3))
    stage.Save()
    (tmp_path / "crate.obj").write_text(obj_text({"crate": ((0, 0, 0), (8, 3, 3))}))
    words = "--scene", "set.usda", "--count", 60, "--target", 0, 0, -9, 0, "--frames", 200, 200
    report = bake(*words, "--shape", 0, source, "--shape-scale", 2)
    offsets = np.abs(column(report, 200) - (0, -9, 0))
    assert (offsets < (8.5, 3.5, 3.5)).all(axis=1).mean() > 0.85
    assert offsets[:, 0].max() > 5


def test_a_school_yields_to_another_file_which_it_does_not_change(bake, tmp_path):
    (tmp_path / "tuna.toml").write_text(
        "count = 6\nlength = 2\nwidth = 0.8\nseed = 3\ntarget = [[0, 0, -2, 0]]"
    )
    alone = bake("--settings", "tuna.toml", "--fps", 30, "--frames", 90, 90)
    words = "--count", 40, *STILL, "--fps", 30, "--frames", 90, 90
    both = bake(*words, "--yields-to", "tuna.toml")
    assert [one["prim"] for one in both["other_schools"]] == ["/tuna"]
    assert np.array_equal(column(both, 90, prim="/tuna/Fish"), column(alone, 90))

    tuna = jostle.School(6, 3, length=2, width=0.8)
    sardines = jostle.School(40, yields_to=[tuna])
    for school in (tuna, sardines):
        school.set_target([0], [(0, -2, 0)])
    np.testing.assert_allclose(column(both, 90), sardines.at(3).positions, atol=1e-5)
    assert not np.allclose(column(both, 90), column(bake(*words), 90))
    assert not bake(*words, "--yields-to", "tuna.toml", "--alone")["stage"].GetPrimAtPath("/tuna")


def test_files_that_cannot_be_one_shot_are_refused_by_name(command, tmp_path):
    (tmp_path / "a.toml").write_text('yields_to = ["b.toml"]\nfps = 24')
    words = "school", "--settings", "a.toml", "-o", "out.usdc"
    for text, cause in (
        ('yields_to = "./a.toml"', "a.toml yields to b.toml, which yields to a.toml"),
        ("fps = 25", "fps is 24.0 in a.toml and 25.0 in b.toml"),
        ("speed = -1", "b.toml: speed"),
    ):
        (tmp_path / "b.toml").write_text(text)
        assert cause in command.refuses(*words)


def test_a_baked_school_in_the_scene_is_no_obstacle(bake):
    words = "--count", 5, "--leap-rate", 1, "--frames", 1, 40
    first = bake(*words)
    second = bake(*words, "--scene", first["stage"].GetRootLayer().realPath, "--start-frame", 0)
    assert np.array_equal(column(second, 40, prim="/School2/Fish"), column(first, 40))
    assert "--yields-to" in second["notes"][0]


@pytest.mark.parametrize(("motion", "notices"), [(None, 1), (1, 1), (jostle.SCHOOL_MOTION, 0), (99, 1)])
def test_a_file_of_another_motion_gets_one_notice(bake, tmp_path, motion, notices):
    for name, more in (("a.json", {"yields_to": "b.json"}), ("b.json", {})):
        (tmp_path / name).write_text(json.dumps({"count": 1, "frames": [1, 1], "motion": motion} | more))
    report = bake("--settings", "a.json")
    assert len(report["notes"]) == notices
    assert all(f"motion = {jostle.SCHOOL_MOTION}" in note for note in report["notes"])
    assert (
        report["stage"].GetPrimAtPath("/School").GetCustomDataByKey("jostle:motion") == jostle.SCHOOL_MOTION
    )


def test_the_help_begins_with_the_four_main_controls(capfd):
    with pytest.raises(SystemExit):
        main(["school", "--help"])
    lines = capfd.readouterr().out.partition("\nschool:")[2].splitlines()
    flags = [line.split()[0] for line in lines if line.startswith("  --")]
    assert flags[:4] == ["--count", "--speed", "--height", "--locator"]
    assert {"--air-speed", "--size-variation", "--thickness", "--circling"} < set(flags)
