"""A shot that is baked in ranges and joined is the same as one that is baked whole."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from file_tools import Command, obj_text
from pxr import Sdf, Usd, UsdGeom

import jostle

#: Each of these would end or begin something, if it were not kept as text.
ODD = "it's {{Param.Name}} #1 é" + ("" if os.name == "nt" else ' "a" $HOME')
SCENE = """#usda 1.0
(defaultPrim = "Bay"; metersPerUnit = 1; upAxis = "Y")
def Xform "Bay" {
    double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 90: (1, 0, 0)}
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Sphere "Rock" {
        double3 xformOp:translate = (4, -2, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
}"""
LIVELY = "--count", 8, "--leap-rate", 2, "--threads", 1, "--poses", 40


@pytest.fixture
def command(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capfd)


@pytest.fixture
def ranges(command):
    def bake(*spans, words=()):
        for first, last in spans:
            command("school", *LIVELY, *words, "--frames", first, last, "-o", f"part.{first}.usdc")

    return bake


def referenced(path):
    stage = Usd.Stage.CreateInMemory()
    stage.DefinePrim("/Shot").GetReferences().AddReference(str(Path(path).absolute()))
    return stage


def contents(value):
    return Path(value.resolvedPath).read_bytes() if isinstance(value, Sdf.AssetPath) else value


def assert_same_stages(joined, whole, first, last):
    """Compares every property, on the frames, between them and beyond them."""
    times = np.arange(first - 1, last + 1.1, 0.5).tolist()
    assert {prim.GetPath() for prim in joined.Traverse()} == {prim.GetPath() for prim in whole.Traverse()}
    animated = 0
    for theirs in whole.Traverse():
        ours = joined.GetPrimAtPath(theirs.GetPath())
        assert ours.GetTypeName() == theirs.GetTypeName()
        assert ours.GetAuthoredPropertyNames() == theirs.GetAuthoredPropertyNames()
        for link in theirs.GetAuthoredRelationships():
            assert ours.GetRelationship(link.GetName()).GetTargets() == link.GetTargets()
        for attribute in theirs.GetAuthoredAttributes():
            own, samples = ours.GetAttribute(attribute.GetName()), attribute.GetTimeSamples()
            assert (own.GetTimeSamples(), own.GetAllMetadata()) == (samples, attribute.GetAllMetadata())
            assert own.GetConnections() == attribute.GetConnections()
            animated += bool(samples)
            for time in times if samples else times[:1]:
                assert contents(own.Get(time)) == contents(attribute.Get(time)), (own.GetPath(), time)
        if theirs.IsA(UsdGeom.PointInstancer):  # as a renderer asks for motion blur
            for frame in range(first, last + 1):
                blurred = [
                    UsdGeom.PointInstancer(prim).ComputeInstanceTransformsAtTimes(
                        [frame - 0.25, frame + 0.25], frame
                    )
                    for prim in (ours, theirs)
                ]
                assert blurred[0] == blurred[1]
    assert animated > 5


def assert_same_shots(joined, whole, first, last):
    stages = [Usd.Stage.Open(str(path)) for path in (joined, whole)]
    for key in (
        "startTimeCode",
        "endTimeCode",
        "timeCodesPerSecond",
        "upAxis",
        "metersPerUnit",
        "defaultPrim",
    ):
        assert stages[0].GetMetadata(key) == stages[1].GetMetadata(key)
    assert_same_stages(*stages, first, last)
    assert_same_stages(referenced(joined), referenced(whole), first, last)


def test_a_job_run_by_openjd_on_another_mount_equals_a_whole_bake(command, tmp_path):
    (desk := tmp_path / "desk" / ODD / "jobs").mkdir(parents=True)
    home = desk.parent
    (home / f"{ODD}.usda").write_text(SCENE)
    (home / "crate.obj").write_text(obj_text({"crate": ((0, 0, 0), (6, 3, 3))}))
    (home / "tuna.toml").write_text(
        'count = 2\nlength = 2\nposes = 31\nshape = [[5, "crate.obj"]]\nname = "{{Tuna}}"'
    )
    (home / "shot.toml").write_text(
        'yields_to = "tuna.toml"\noverrides = [{id = 1, leaps = ["1.3 s"]}]\nfps = 25'
    )
    words = "school", "--settings", home / "shot.toml", "--scene", home / f"{ODD}.usda", *LIVELY
    words += "--frames", 40, 46, "--key", "speed", 1, 4, "--key", "speed", 50, 7
    command(*words, "-o", home / "whole.usdc")
    report = command(*words, "-o", home / f"{ODD}.usd", "--job", desk / "job.json", "--frames-per-task", 4)
    assert report["ranges"] == [[40, 43], [44, 46]]
    assert not (home / f"{ODD}.usd").exists()

    # The job must hold the settings, and find every other file through the farm's rules.
    for name in ("shot.toml", "tuna.toml"):
        (home / name).unlink()
    farm = Path(shutil.move(tmp_path / "desk", tmp_path / "farm")) / ODD
    rule = {"source_path_format": "WINDOWS" if os.name == "nt" else "POSIX"}
    rule |= {"source_path": str(tmp_path / "desk"), "destination_path": str(tmp_path / "farm")}
    rules = json.dumps({"version": "pathmapping-1.0", "path_mapping_rules": [rule]})
    # A package that pip has put in a folder of its own has its command in that folder.
    folders = str(Path(jostle.__file__).parents[1] / "bin"), sysconfig.get_path("scripts")
    program = shutil.which("jostle", path=os.pathsep.join(folders))
    openjd = [sys.executable, "-m", "openjd", "run", "job.json", "-p", "file://job.parameters.json"]
    done = subprocess.run(
        [*openjd, "-p", f"Jostle={program}", "--path-mapping-rules", rules],
        cwd=farm / "jobs",
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert_same_shots(farm / f"{ODD}.usd", farm / "whole.usdc", 40, 46)


@pytest.mark.parametrize("form", ["--no-skinned", "--skinned"])
def test_ranges_joined_by_hand_in_another_folder_equal_a_whole_bake(command, ranges, tmp_path, form):
    words = "--start-frame", -50, form
    ranges((-2, 0), (1, 1), (2, 5), words=words)
    command("school", *LIVELY, *words, "--frames", -2, 5, "-o", "whole.usdc")
    (tmp_path / "out").mkdir()
    assert command("join", "part.#.usdc", "-o", "out/shot.usda")["frames"] == [-2, 5]
    assert_same_shots("out/shot.usda", "whole.usdc", -2, 5)


def test_ranges_that_are_not_one_whole_shot_are_named_and_nothing_is_written(command, ranges, tmp_path):
    def refusal(*words):
        before = set(tmp_path.iterdir())
        said = command.refuses("join", "part.#.usdc", *words, "-o", "shot.usdc")
        assert set(tmp_path.iterdir()) == before
        return said

    def bake(*spans, words=()):
        ranges(*spans, words=("--no-splashes", *words))

    bake((1, 2), (5, 6))
    assert "no range holds frames 3 to 4" in refusal()
    assert "frames 0, 3 to 4, 7 to 9" in refusal("--frames", 0, 9)
    assert "frames 3 to 4 are missing: bake part.3.usdc" in refusal("--frames", 1, 6, "--every", 2)
    bake((3, 5))
    assert "part.3.usdc and part.5.usdc overlap, on frames 5" in refusal()
    (tmp_path / "cube.obj").write_text(obj_text({"fish": ((0, 0, 0), (3, 1, 1))}))
    for words, cause in (
        (("--burst", 900), "part.3.usdc: another take"),
        (("--fish", "cube.obj"), "part.3.usdc: another fish"),
        (("--splashes",), "part.3.usdc: another layout"),
        (("--fps", 48), "part.3.usdc and part.1.usdc were not baked alike"),
    ):
        bake((3, 4), words=words)
        assert cause in refusal()
    (tmp_path / "part.3.usdc").write_bytes((tmp_path / "part.1.usdc").read_bytes()[:200])
    assert "part.3.usdc cannot be read" in refusal()


def test_neither_a_join_nor_a_job_may_replace_its_input(command, ranges, tmp_path):
    (tmp_path / "rocks.usda").write_text(SCENE)
    (tmp_path / "set.usda").write_text("#usda 1.0\n(subLayers = [@rocks.usda@])")
    ranges((1, 1), words=("--scene", "set.usda", "--no-splashes"))
    for output in ("part.1.usdc", "rocks.usda"):
        assert "never changed" in command.refuses("join", "part.1.usdc", "-o", output)
    job = "school", "--scene", "set.usda", "--job", "job.json", "-o"
    assert "never changed" in command.refuses(*job, "rocks.usda")
    assert "no folder" in command.refuses(*job, "lost/a.usdc")


def test_the_limit_on_a_bake_is_a_limit_on_each_range(command):
    words = "school", "--count", 2000, "--frames", 1, 50_000, "-o", "a.usdc"
    assert "several ranges" in command.refuses(*words)
    assert len(command(*words, "--job", "job.json")["ranges"]) == 500
    assert "several ranges" in command.refuses(*words, "--job", "job.json", "--frames-per-task", 25_000)
    assert "1,024 tasks" in command.refuses(*words, "--job", "job.json", "--frames-per-task", 10)


def test_a_job_whose_every_task_would_fail_is_not_written(command, tmp_path):
    said = command.refuses("school", "--count", 2, "--poses", 5, "-o", "a.usdc", "--job", "job.json")
    assert "poses is 5" in said
    assert not list(tmp_path.iterdir())
