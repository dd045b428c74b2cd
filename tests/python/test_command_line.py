"""Each command on each format. Results are read back by OpenUSD or by trimesh."""

import os
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from file_tools import Command, bounds, usd_text, write_scene
from PIL import Image
from pxr import Usd, UsdGeom

from jostle import _engine
from jostle._cli import main, pictures
from jostle._demo.schooling import Shot
from jostle._files import open_document
from jostle._layout import Prop


@pytest.fixture
def jostle(capfd):
    return Command(capfd)


@pytest.fixture(params=[".usda", ".glb", ".obj"])
def file(request, tmp_path):
    return write_scene(tmp_path / f"my set{request.param}")


@pytest.fixture
def usd(tmp_path):
    return write_scene(tmp_path / "set.usda")


def test_check_tells_crossing_from_resting(jostle, file):
    report = jostle("check", file, status=1)
    assert (report["objects"], report["triangles"], report["skipped"]) == (4, 48, [])
    assert [[name.rpartition("/")[2] for name in pair] for pair in report["overlaps"]] == [["crate", "stray"]]


def test_every_command_takes_threads_and_hands_them_to_the_engine(jostle, usd):
    out, recording = ("-o", usd.with_stem("out")), usd.with_suffix(".jostle")
    jostle("move", usd, "stray", "--by", 0, 1, 0, *out, "--record", recording, "--threads", 1)
    for words in [
        ("check", usd),
        ("replay", recording),
        ("demo", "-o", usd.with_name("demo")),
        *((name, usd, "stray", "--by", 1, 1, 1, *out) for name in ("move", "rotate", "scale")),
        *((name, usd, "stray", *out) for name in ("drop", "settle", "separate")),
        ("place", usd, "stray", "--on", "floor", *out),
        ("scatter", usd, "stray", "--over", "floor", *out),
        ("strew", usd, "stray", "--on", "floor", *out),
        ("fill", usd, "stray", "--into", "floor", *out),
        ("audit", usd),
        ("erase", usd, "stray", *out),
    ]:
        assert "threads is -1" in jostle.refuses(*words, "--threads", -1)


def test_drop_lands_and_leaves_the_input_alone(jostle, file):
    before, out = file.read_bytes(), file.with_stem("out")
    report = jostle("drop", file, "caf*", "floor", "-o", out)
    assert len(report["landed"]) == len(report["nothing_beneath"]) == 1
    np.testing.assert_allclose(bounds(out, "caf"), [(-0.5, 0, -0.5), (0.5, 1, 0.5)], atol=1e-3)
    np.testing.assert_array_equal(bounds(out, "crate"), bounds(file, "crate"))
    assert file.read_bytes() == before
    assert set(file.parent.iterdir()) == {file, out}


def test_a_move_slides_is_blocked_and_pushes(jostle, file):
    out = file.with_stem("out")
    jostle("drop", file, "caf*", "-o", start := file.with_stem("start"))
    report = jostle("move", start, "caf*", "--by", 3, "-1e-1", 0, "-o", out)
    assert report["status"] == "blocked"
    assert bounds(out, "caf")[1, 0] == pytest.approx(2.5, abs=1e-3)
    report = jostle(
        "move",
        start,
        "caf*",
        "--by",
        3,
        0,
        0,
        "--push",
        "crate",
        "--ignore",
        "stray",
        "-o",
        file.with_stem("b"),
    )
    assert report["status"] == "reached"
    assert bounds(file.with_stem("b"), "crate")[0, 0] == pytest.approx(3.5, abs=2e-3)


def test_rotate_and_scale(jostle, file):
    jostle("scale", file, "caf*", "--by", 1, 2, 3, "-o", tall := file.with_stem("tall"))
    np.testing.assert_allclose(np.ptp(bounds(tall, "caf"), axis=0), (1, 2, 3), atol=1e-5)
    jostle("rotate", tall, "caf*", "--by", 90, 90, 0, "-o", turned := file.with_stem("turned"))
    np.testing.assert_allclose(np.ptp(bounds(turned, "caf"), axis=0), (2, 3, 1), atol=1e-5)
    jostle(
        "scale",
        file,
        "caf*",
        "--by",
        9,
        "--no-give-way",
        "--ignore",
        "crate",
        "stray",
        "-o",
        big := file.with_stem("big"),
    )
    assert bounds(big, "caf")[0, 1] == pytest.approx(0, abs=5e-3)


def test_separate_leaves_no_overlap(jostle, file):
    report = jostle("separate", file, "stray", "-o", out := file.with_stem("out"))
    assert (len(report["moved"]), report["stuck"]) == (1, [])
    assert jostle("check", out)["overlaps"] == []


def test_each_takes_a_group_apart(jostle, usd):
    assert jostle("drop", usd, "Set", "-o", usd.with_stem("a"))["landed"] == []
    assert "/Set/cafe_table" in jostle("drop", usd, "Set", "--each", "-o", usd.with_stem("b"))["landed"]


def test_a_usd_result_keeps_its_metadata_and_travels_with_its_source(jostle, tmp_path):
    for name in ("show/sets", "show/shots"):
        (tmp_path / name).mkdir(parents=True)
    source = write_scene(tmp_path / "show/sets/@ é'.usda")
    jostle("drop", source, "cafe_table", "-o", tmp_path / "show/shots/out.usda")
    out = (tmp_path / "show").rename(tmp_path / "moved") / "shots/out.usda"
    stage = Usd.Stage.Open(str(out))
    assert (UsdGeom.GetStageMetersPerUnit(stage), stage.GetTimeCodesPerSecond()) == (0.1, 30)
    assert stage.GetDefaultPrim().GetName() == "Set"
    assert bounds(out, "caf")[0, 1] == pytest.approx(0, abs=1e-3)


def test_a_recorded_gesture_replays(jostle, usd, tmp_path):
    jostle(
        "move",
        usd,
        "cafe_table",
        "--by",
        1,
        -5,
        0,
        "--record",
        tmp_path / "a.jostle",
        "-o",
        usd.with_stem("out"),
    )
    report = jostle("replay", tmp_path / "a.jostle")
    assert (report["first_difference"], report["events"][-1]["status"]) == (None, "blocked")
    assert "set.usda" in jostle.refuses("replay", usd)


@pytest.mark.parametrize("name", ["a.png", "a.GIF"])
def test_pictures_show_what_moved(jostle, usd, name, monkeypatch):
    for size in (pictures.STILL, pictures.MOVING):
        monkeypatch.setitem(size, "width", 90)
        monkeypatch.setitem(size, "height", 60)
    jostle(
        "move",
        usd,
        "cafe_table",
        "--by",
        0,
        -5,
        0,
        "-o",
        usd.with_stem("out"),
        "--picture",
        usd.parent / name,
    )
    with Image.open(usd.parent / name) as image:
        assert (image.n_frames > 5) == (name == "a.GIF")
        red, _, blue = np.asarray(image.convert("RGB"), int).T
    assert 0.005 < (red > blue + 80).mean() < 0.5


def test_a_picture_does_not_blame_the_floor_that_a_prop_slides_along(jostle, tmp_path, monkeypatch):
    painted = []
    monkeypatch.setattr(pictures.Film, "save", lambda _film, _subject, colours, _eye: painted.append(colours))
    (scene := tmp_path / "set.obj").write_text(
        "o Floor\nv -9 0 -9\nv 0 0 9\nv 9 0 -9\nf -3 -2 -1\n"
        "o Wall\nv 2 0 -9\nv 2 0 9\nv 2 9 0\nf -3 -2 -1\n"
        "o Prop\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n"
    )
    report = jostle("move", scene, "Prop", "--by", 5, 0, 0, "-o", tmp_path / "out.obj")
    assert (report["touched"], report["blockers"]) == (["Floor", "Wall"], ["Wall"])
    assert list(painted[0].values()).count(pictures.TOUCHED) == 1


def test_bad_input_gets_one_line_and_writes_nothing(jostle, file):
    out, folder = file.with_stem("out"), file.parent
    (broken := file.with_stem("broken")).write_bytes(file.read_bytes()[:200] + b"\nf 1 2 999\n")
    os.link(file, twin := file.with_stem("twin"))
    for words, cause in [
        ([file.with_stem("gone"), "crate", "-o", out], "gone"),
        ([broken, "crate", "-o", out], "broken"),
        ([folder, "crate", "-o", out], "not a file"),
        ([file, "crates", "-o", out], "crate?"),
        ([file, "crate", "-o", file], "never changed"),
        ([file, "crate", "-o", twin], "never changed"),
        ([file, "crate", "-o", folder / "no" / out.name], "no folder"),
        ([file, "crate", "-o", folder / "out.fbx"], "must end in"),
        ([file, "crate", "-o", out, "--picture", folder / "a.jpg"], ".png or .gif"),
        ([file, "crate"], "--output"),
    ]:
        assert cause in jostle.refuses("drop", *words)
    assert "nan" in jostle.refuses("move", file, "crate", "--by", 0, "nan", 0, "-o", out)
    assert set(folder.iterdir()) == {file, broken, twin}


def test_a_layer_beneath_the_input_is_not_written_over(jostle, usd):
    jostle("drop", usd, "cafe_table", "-o", out := usd.with_stem("out"))
    assert "never changed" in jostle.refuses("drop", out, "crate", "-o", usd)


def test_an_ambiguous_name_is_refused(jostle, usd):
    usd.write_text(usd_text() + 'def "Other" (references = </Set>) {}')
    assert "/Set/crate, /Other/crate" in jostle.refuses("drop", usd, "crate", "-o", usd.with_stem("out"))
    assert len(jostle("drop", usd, "*/crate", "-o", usd.with_stem("out"))["landed"]) == 2


def test_ctrl_c_keeps_the_old_output(usd, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(pictures.Film, "save", interrupt)  # by then the layer has been written
    (out := usd.with_stem("out")).write_text("old")
    assert main(["drop", str(usd), "cafe_table", "-o", str(out)]) == 130
    assert (out.read_text(), set(usd.parent.iterdir())) == ("old", {usd, out})


def test_usd_s_own_warnings_are_summed_up(usd):
    usd.write_text(usd_text() + 'def "Lost" (references = @lost.usd@) {}')
    run = subprocess.run([sys.executable, "-m", "jostle", "check", usd], capture_output=True, text=True)
    skipped, summary = run.stderr.splitlines()
    assert "/Lost" in skipped
    assert "lost.usd" in skipped
    assert summary == "jostle: USD gave 1 warning; --verbose lists them"


def test_settle_tips_a_leaning_cube_flat(jostle, file):
    jostle("rotate", file, "caf*", "--by", 20, 0, 10, "-o", leaning := file.with_stem("leaning"))
    jostle("settle", leaning, "caf*", "-o", out := file.with_stem("out"))
    np.testing.assert_allclose(bounds(out, "caf")[:, 1], (0, 1), atol=5e-3)


def test_scatter_adds_props_that_cross_nothing(jostle, file):
    prop = file.parent / "pebble.obj"
    trimesh.creation.icosphere(1, 0.4).export(prop)
    words = [
        "crate",
        "--prop",
        prop,
        "--count",
        6,
        "--centre",
        -4,
        3,
        0,
        "--radius",
        2,
        "--size-variation",
        0.2,
    ]
    out = file.with_stem("out")
    assert jostle("scatter", file, *words, "-o", out)["poured"] == 6
    report = jostle("check", out, status=1)
    assert (report["objects"], report["triangles"], len(report["overlaps"])) == (10, 48 + 3 * (12 + 80), 1)


def test_the_demo_writes_scenes_in_which_nothing_crosses(jostle, tmp_path, monkeypatch):
    render = _engine.render_preview
    monkeypatch.setattr(_engine, "render_preview", lambda *given: render(*given[:4], 32, 18, *given[6:]))
    monkeypatch.setattr(Shot, "FRAMES", (60, 64))
    assert len(jostle("demo", "-o", tmp_path)["wrote"]) == len(list(tmp_path.iterdir())) == 9
    assert jostle("check", tmp_path / "placing.usdc")["objects"] == 8
    assert jostle("check", tmp_path / "dressing.usdc")["objects"] > 75
    assert jostle("audit", tmp_path / "hillside.usdc", "--bed", 0.15)["findings"] == []
    with Image.open(tmp_path / "schooling.gif") as film:
        assert film.n_frames == 5


def test_an_instancer_drops_as_its_instances(jostle, usd):
    rocks = """def PointInstancer "Rocks" {
        rel prototypes = </Rocks/Rock>
        int[] protoIndices = [0, 0]
        point3f[] positions = [(-4, 3, 0), (-7, 8, 0)]
        def Cube "Rock" {}
    }"""
    usd.write_text(usd_text() + rocks)
    jostle("drop", usd, "Rocks", "-o", out := usd.with_stem("out"))
    np.testing.assert_allclose(bounds(out, "Rocks"), [(-8, 0, -1), (-3, 2, 1)], atol=2e-3)


def test_the_manuals_words_do_what_the_older_names_do(jostle, usd):
    def written(*words):
        jostle(*words, "-o", out := usd.with_name("out.usda"))
        return out.read_text()

    heap = usd, "crate", "--over", "floor", "--count", 2
    assert written("pour", *heap) == written("scatter", *heap)
    school = "school", "--count", 3, "--frames", 1, 9, "--poses", 31
    led = written(*school, "--locator", 1, 0, -2, 30)
    assert led == written(*school, "--target", 1, 0, -2, 30) != written(*school)
    school += "--scene", usd
    assert written(*school, "--locator-prim", "stray") == written(*school, "--target-prim", "stray")


def test_a_transform_op_that_usd_does_not_know_is_bad_input(usd):
    stage = Usd.Stage.Open(str(usd))
    crate = next(prim for prim in stage.Traverse() if prim.GetName() == "crate")
    order = crate.GetAttribute("xformOpOrder")
    order.Set([*order.Get(), "xformOp:wobble"])
    stage.Save()
    document, name = open_document(usd), str(crate.GetPath())
    prop = Prop("crate", document.layout.meshes[0], name, np.eye(4))
    with pytest.raises(ValueError, match=r"USD cannot copy it.*wobble"):
        document.add("heap", [prop], np.zeros(1, int), np.eye(4)[None])


def test_an_attribute_of_a_type_that_usd_does_not_know_is_bad_input(tmp_path):
    (path := tmp_path / "a.usda").write_text("""#usda 1.0
def Mesh "Tent" {
    point3f[] points = [(0, 0, 0), (2, 0, 0), (0, 2, 0)]
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    def GeomSubset "Door" {
        uniform token familyName = "materialBind"
        wobble[] indices = [0]
    }
}""")
    with pytest.raises(ValueError, match=r"USD cannot read its looks.*wrong type"):
        open_document(path).model()
