"""Where systems differ: code pages, drives, locked files, signals, line endings and the width of an integer.

tools/try_dist.py runs these on Windows. JOSTLE_OTHER_DRIVE names a folder on another drive than pytest's.
"""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import trimesh
from file_tools import THINGS, Command, bounds, gltf_parts, obj_text, write_scene
from pxr import Usd, UsdGeom, Vt

import jostle as package
from jostle._cli import main, pictures
from jostle._shapes import sheet
from jostle.usd.stage import read_layout

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has such files")
#: pip puts it beside Python, or in bin/ beside the package if it is given --target.
SCRIPT = shutil.which(
    "jostle", path=f"{Path(package.__file__).parents[1] / 'bin'}{os.pathsep}{Path(sys.executable).parent}"
)


@pytest.fixture
def jostle(capfd):
    return Command(capfd)


@pytest.fixture
def usd(tmp_path):
    return write_scene(tmp_path / "set.usda")


@pytest.fixture
def other_drive(tmp_path):
    """A folder that no relative path can reach from `tmp_path`."""
    where = Path(os.environ.get("JOSTLE_OTHER_DRIVE", tmp_path))
    if where.drive == tmp_path.drive:
        pytest.skip("there is no second drive")
    with tempfile.TemporaryDirectory(prefix="prise é ", dir=where) as folder:
        yield Path(folder)


def test_the_script_takes_and_prints_names_beyond_the_code_page(tmp_path):
    scene = write_scene(tmp_path / "décor 魚.glb", THINGS | {"魚 é": THINGS["stray"]})
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}  # as a pipe is on a Western Windows
    out = scene.with_stem("écarté 魚")
    done = subprocess.run(
        [SCRIPT, "separate", scene, "魚 é", "-o", out, "--json"], env=narrow, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert json.loads(done.stdout)["wrote"] == [str(out)]
    assert not np.allclose(bounds(out, "魚"), bounds(scene, "魚"))
    done = subprocess.run([SCRIPT, "check", scene], env=narrow, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    assert "\\u9b5a é" in done.stdout.decode("cp1252")


def test_a_reader_that_leaves_early_is_no_error(usd):
    with subprocess.Popen([SCRIPT, "check", usd], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_no_example_in_the_help_needs_single_quotes(capfd):
    """The Command Prompt of Windows passes them on as part of the name."""
    for command in ("drop", "settle", "separate", "place", "move", "scatter", "school"):
        with pytest.raises(SystemExit):
            main([command, "--help"])
        assert " '" not in capfd.readouterr().out


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", *(["SIGBREAK"] if sys.platform == "win32" else [])])
@pytest.mark.parametrize("swallowed", [(), (KeyboardInterrupt,)], ids=["raised", "swallowed"])
def test_a_signal_leaves_no_half_written_file(usd, monkeypatch, name, swallowed):
    def save(*_):
        with suppress(*swallowed):
            signal.raise_signal(number)

    number = getattr(signal, name)
    before = signal.signal(number, signal.default_int_handler if name == "SIGINT" else signal.SIG_IGN)
    monkeypatch.setattr(pictures.Film, "save", save)
    try:
        assert main(["drop", str(usd), "cafe_table", "-o", str(usd.with_stem("out"))]) == 130
    finally:
        signal.signal(number, before)
    assert list(usd.parent.iterdir()) == [usd]


def test_ctrl_c_is_heard_while_usd_loads(usd):
    """USD swallows any exception that is raised in a module that it loads."""
    script = """if True:
        import contextlib, runpy, signal, sys

        def press(event, details):
            if event == "import" and details[0] == "pxr":
                with contextlib.suppress(KeyboardInterrupt):
                    signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(press)
        runpy.run_module("jostle", run_name="__main__")"""
    run = subprocess.run([sys.executable, "-c", script, "check", usd], capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (130, "", "jostle: interrupted\n")


def test_a_usd_result_has_the_same_line_endings_and_slashes_everywhere(jostle, usd, monkeypatch):
    (usd.parent / "魚/shots").mkdir(parents=True)
    monkeypatch.chdir(usd.parent / "魚")
    jostle("drop", Path("..", usd.name), "cafe_table", "-o", out := Path("shots", "out.usda"))
    assert b"@../../set.usda@" in out.read_bytes()
    assert b"\r" not in out.read_bytes()


def test_a_usd_result_on_another_drive_finds_its_source(jostle, usd, other_drive):
    jostle("drop", usd, "cafe_table", "-o", out := other_drive / "out.usda")
    assert f"@{usd.as_posix()}@" in out.read_text("utf-8")
    assert bounds(out, "caf")[0, 1] == pytest.approx(0, abs=1e-3)
    assert "never changed" in jostle.refuses("drop", out, "crate", "-o", usd)


def test_a_gltf_result_on_another_drive_finds_its_buffer(jostle, tmp_path, other_drive):
    tree, data = gltf_parts()
    tree["buffers"][0]["uri"] = "my%20set.bin"
    (tmp_path / "my set.bin").write_bytes(data)
    (scene := tmp_path / "set.gltf").write_text(json.dumps(tree))
    jostle("drop", scene, "caf*", "-o", out := other_drive / "out.gltf")
    assert jostle("check", out, status=1)["triangles"] == 48


def test_an_obj_result_on_another_drive_finds_its_materials(jostle, tmp_path, other_drive):
    (materials := tmp_path / "set.mtl").write_text("newmtl paint0\n")
    jostle("drop", write_scene(tmp_path / "set.obj"), "caf*", "-o", out := other_drive / "out.obj")
    assert materials.samefile(out.read_text("utf-8").splitlines()[1].removeprefix("mtllib "))


def test_an_obj_in_a_code_page_is_refused_a_link_that_it_cannot_spell(jostle, tmp_path):
    (folder := tmp_path / "魚").mkdir()
    (folder / "set.mtl").write_text("newmtl paint0\n")
    (scene := folder / "set.obj").write_bytes(obj_text().encode("cp1252"))
    assert "魚/set.mtl" in jostle.refuses("drop", scene, "caf*", "-o", tmp_path / "out.obj")
    assert list(tmp_path.iterdir()) == [folder]
    jostle("drop", scene, "caf*", "-o", folder / "out.obj")


def test_settings_written_on_windows_are_read_anywhere(jostle, tmp_path):
    (tmp_path / "models").mkdir()
    trimesh.creation.box((3, 1, 1)).export(tmp_path / "models/thon é.glb")
    words = "school", "--settings", tmp_path / "shot.toml", "-o", tmp_path / "out.usda"
    text = "count = 3\r\nframes = [1, 2]\r\nfish = 'models\\thon é.glb'\r\n"
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):  # Notepad, PowerShell, and older editors
        (tmp_path / "shot.toml").write_bytes(text.encode(encoding))
        assert jostle(*words)["fish"] == 3
    for path in ("models\\thon é.glb", "C:\\Users\\fish.glb"):  # the first holds a tab
        (tmp_path / "shot.toml").write_bytes(f'fish = "{path}"'.encode())
        assert "forward slashes" in jostle.refuses(*words)


@windows_only
def test_an_output_that_another_program_holds_is_named_and_nothing_is_written(jostle, usd):
    (picture := usd.with_suffix(".png")).write_text("old")
    with picture.open():
        words = "drop", usd, "cafe_table", "-o", usd.with_stem("out"), "--picture", picture
        assert f"{picture} cannot be written: another program has it open" in jostle.refuses(*words)
    assert (picture.read_text(), set(usd.parent.iterdir())) == ("old", {usd, picture})


@windows_only
def test_an_output_that_is_opened_during_the_work_is_named(jostle, usd, monkeypatch):
    (out := usd.with_stem("out")).write_text("old")
    held = []
    monkeypatch.setattr(pictures.Film, "save", lambda *_: held.append(out.open()))
    assert f"{out} cannot be written: another program" in jostle.refuses("drop", usd, "crate", "-o", out)
    held[0].close()
    assert (out.read_text(), set(usd.parent.iterdir())) == ("old", {usd, out})


@windows_only
def test_a_read_only_output_is_refused_and_a_read_only_input_is_not(jostle, usd):
    usd.chmod(stat.S_IREAD)  # as Perforce keeps its files
    jostle("drop", usd, "cafe_table", "-o", out := usd.with_stem("out"))
    out.chmod(stat.S_IREAD)
    assert f"{out} cannot be written: it is read-only" in jostle.refuses("drop", usd, "crate", "-o", out)
    assert set(usd.parent.iterdir()) == {usd, out}


@windows_only
def test_the_input_in_other_capitals_is_still_the_input(jostle, usd):
    assert "never changed" in jostle.refuses("drop", usd, "crate", "-o", str(usd).upper())


@windows_only
def test_a_name_that_windows_forbids_is_named(jostle, usd):
    out = usd.with_stem("take?")
    assert str(out) in jostle.refuses("drop", usd, "crate", "-o", out)
    assert list(usd.parent.iterdir()) == [usd]


def test_a_forest_s_triangles_are_counted_beyond_32_bits():
    stage, (points, triangles), count = Usd.Stage.CreateInMemory(), sheet(1, 250), 20_000
    forest = UsdGeom.PointInstancer.Define(stage, "/Forest")
    tree = UsdGeom.Mesh.Define(stage, "/Forest/Tree")
    tree.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(points.astype(np.float32)))
    tree.CreateFaceVertexCountsAttr(Vt.IntArray(len(triangles), [3]))
    tree.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(triangles.astype(np.int32).ravel()))
    forest.CreatePrototypesRel().AddTarget("/Forest/Tree")
    forest.CreateProtoIndicesAttr(Vt.IntArray(count))
    forest.CreatePositionsAttr(Vt.Vec3fArray(count))
    assert read_layout(stage).triangle_count == count * len(triangles) > 2**31
