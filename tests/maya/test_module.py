"""The module's layout, and that the names which its scripts use are the ones that the plug-in declares."""

import ast
import inspect
import re
import subprocess
import sys
from functools import reduce
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from fake_maya.plugin import OPTIONS, TABLES
from fake_maya.reference import SURFACE

import jostle


def text_of(folder, *patterns):
    return "\n".join(file.read_text() for pattern in patterns for file in sorted(folder.glob(pattern)))


def strings_in(file, *names):
    """Those in the tuples that are assigned to the names."""
    found = []
    for node in ast.parse(file.read_text()).body:
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") in names:
            found += ast.literal_eval(node.value)
    return found


def test_the_mod_file_lists_every_build(dist):
    assert dist.joinpath("jostle.mod").read_text().split("\n\n") == [
        "+ MAYAVERSION:2024 PLATFORM:linux Jostle 1.2.3 ./jostle/2024-linux",
        "+ MAYAVERSION:2026 PLATFORM:win64 Jostle 1.2.3 ./jostle/2026-win64",
        "",
    ]
    assert (dist / "jostle/2026-win64/plug-ins/jostle.mll").exists()


def test_the_report_works_without_the_package(scripts):
    code = "import sys; sys.modules['jostle'] = None; import jostle_maya.jostle.report"
    subprocess.run([sys.executable, "-B", "-c", code], cwd=scripts, check=True)


def test_the_bridge_to_usd_works_without_the_package(scripts):
    code = "import sys; sys.modules['jostle'] = None; import jostle_maya.bridge"
    subprocess.run([sys.executable, "-B", "-c", code], cwd=scripts, check=True)


def test_each_mel_file_is_named_after_its_procedure_and_calls_what_exists(scripts):
    files = list(scripts.glob("*.mel"))
    assert len(files) == 5
    for file in files:
        assert f"global proc {file.stem}(" in file.read_text()
        for module, function in re.findall(r"jostle_maya\.(\w+)\.(\w+)\(", file.read_text()):
            assert f"def {function}(" in (scripts / "jostle_maya" / f"{module}.py").read_text()


def test_every_icon_is_there(scripts):
    used = set(
        re.findall(r'^    "\w+": \("[^"]+", "(\w+)"', (scripts / "jostle_maya/menu.py").read_text(), re.M)
    )
    icons = list((scripts.parent / "icons").iterdir())
    assert {icon.name for icon in icons} == {f"jostle{name}.svg" for name in used}
    assert all(ElementTree.parse(icon).getroot().get("width") == "32" for icon in icons)


def test_the_sheet_and_the_manual_have_every_option(host, scripts):
    own = re.findall(r'k\w+,\s+"(\w+)",\s+"\w+",\s+"(\w+)",', (host / "core/options.cpp").read_text())
    specs = [spec for table in TABLES for spec in table.values() if "maya" in spec.hosts]
    groups = dict(own, brush="Brush") | {spec.hosts["maya"]: spec.group for spec in specs}
    assert len(groups) == 40
    assert groups == {name: group for name, (group, _, _) in OPTIONS.items()}
    sections = re.findall(
        r'^    "\w+": \(.*, \((.*)\)\),$', (scripts / "jostle_maya/sheet.py").read_text(), re.M
    )
    in_windows = ["Auditing", "Delivery", "Dropping"]
    assert sorted(re.findall(r"\w+", " ".join(sections)) + in_windows) == sorted(set(groups.values()))
    manual = text_of(host.parents[1] / "docs", "maya-scripting.md")
    assert [name for name in groups if f"`{name}`" not in manual] == []


def test_the_scripts_use_only_attributes_that_exist(host, scripts):
    sources = text_of(host, "core/controls.cpp", "plugin/school_attributes.cpp", "plugin/fish_node.cpp")
    sources += text_of(host.parents[1], "src/school/controls.cpp")
    pairs = re.findall(r'[({]"(\w+)",\s+"(\w{3})"[,)}]', sources)
    declared = dict(pairs)
    assert len(set(declared.values())) == len(declared) == len(pairs)
    assert set(pairs) <= {tuple(line[2:]) for line in SURFACE if line[0] == "attribute"}
    tables = *jostle.controls.SCHOOL.values(), *jostle.controls.OVERRIDE.values()
    assert {spec.hosts["maya"] for spec in tables if "maya" in spec.hosts} <= declared.keys()

    template = set(re.findall(r'-(?:addControl|suppress) "(\w+)"', text_of(scripts, "AE*.mel")))
    rows = "CUE", "MARK", "LEADER", "SINGLE_FISH", "FOLLOWING", "REPELLER", "OVERRIDE", "BODY", "CYCLE"
    window = set(strings_in(scripts / "jostle_maya/rows.py", *rows))
    plugs = set(
        re.findall(
            r"\{(?:school|fish|body|rig|element|override)\}\.(\w+\b)(?!\{)", text_of(scripts, "**/*.py")
        )
    )
    assert len(plugs) > 20
    assert (template | window | plugs) - declared.keys() == {"aiExportAttributes"}  # which the scripts add


def test_the_scripts_call_only_commands_that_exist(host, scripts):
    called = set(re.findall(r"(?:cmds|plugin)\.(jostle\w+)", text_of(scripts, "**/*.py")))
    assert len(called) >= 18
    assert called <= set(re.findall(r'"(jostle\w+)"', text_of(host, "plugin/*", "core/*")))


def test_the_scripts_counts_and_names_are_the_plugins(host, scripts):
    poses = re.search(r"POSES, MOST_POSES = (\d+), (\d+)", text_of(scripts, "jostle_maya/fish.py")).groups()
    assert int(poses[0]) == len(jostle.FishBody().poses())
    assert f"kMaxPoses = {poses[1]};" in text_of(host.parents[1], "include/jostle/pose_set.h")
    random = re.search(r'RANDOM = ("\w+")', text_of(scripts, "jostle_maya/looks.py"))[1]
    assert f"kRandomName = {random};" in text_of(host, "core/instances.h")


def test_every_released_name_is_there_and_takes_the_same_arguments(script, monkeypatch):
    """An argument may have been added, if it comes last and has a default."""
    monkeypatch.setitem(sys.modules, "maya.utils", SimpleNamespace(executeDeferred=None))
    for line in Path(__file__).with_name("released_scripts.txt").read_text().splitlines():
        path, is_function, arguments = line.removesuffix(")").partition("(")
        module, *names = path.split(".")
        found = reduce(getattr, names, script(module))
        if is_function:
            now = [one.replace(annotation=one.empty) for one in inspect.signature(found).parameters.values()]
            released = arguments.split(", ") if arguments else []
            assert list(map(str, now[: len(released)])) == released, path
            assert all(one.default is not one.empty for one in now[len(released) :]), path


def test_the_names_that_are_kept_for_older_scripts_still_fit_the_plugin(host, script):
    assert f"kRingShapes = {script('school').RINGS};" in text_of(host, "core/instances.h")
    window = script("window")
    shown = {
        name for names in (*window.SECTIONS.values(), window.OVERRIDE, window.REPELLER) for name in names
    }
    assert shown <= {line[2] for line in SURFACE if line[:2] == ["attribute", "jostleSchool"]}


@pytest.mark.parametrize("source", ["engine", "script"])
def test_a_skinned_fish_bends_as_the_engine_does(script, source):
    skeleton, body = script("skeleton"), jostle.FishBody()
    points = np.c_[body.mesh.points, np.ones(len(body.mesh.points))]
    weights = body.skin_weights() if source == "engine" else np.array([*map(skeleton.weights, points[:, 0])])
    assert np.allclose(weights.sum(axis=1), 1)

    def world(joint, angles):
        _, parent, place = skeleton.JOINTS[joint]
        matrix = np.eye(4)
        matrix[0, 3] = place
        for axis in (1, 2, 0):  # rotateOrder xzy
            i, j, step = (axis + 1) % 3, (axis + 2) % 3, np.eye(4)
            step[i, i] = step[j, j] = np.cos(angles[joint, axis])
            step[j, i], step[i, j] = np.sin(angles[joint, axis]), -np.sin(angles[joint, axis])
            matrix = matrix @ step
        return matrix if parent is None else world(parent, angles) @ matrix

    for angles in jostle.School(count=20).at(3.0).joints:
        skins = [world(k, angles) @ np.linalg.inv(world(k, 0 * angles)) for k in range(4)]
        skinned = np.einsum("pk,kij,pj->pi", weights, skins, points)[:, :3]
        assert np.abs(skinned - body.bend(angles)).max() < 0.03
