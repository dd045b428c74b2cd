"""usd.py itself, between the fake of Maya's commands, a fake of mayaUsd, and real stages."""

import sys

import numpy as np
import pytest
from fake_maya import Maya
from fake_usd import Stages
from pxr import UsdGeom
from usd_plugin import matrix_in

SET = """#usda 1.0
def Xform "Set" {
    double3 xformOp:translate = (1, 0, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Xform "Left" {
        def Cube "Box" {}
        def Cube "Boxer" {}
    }
    def Cube "Fine" {
        uniform token purpose = "render"
    }
    def Cube "Rough" {
        uniform token purpose = "proxy"
    }
}
def Cube "Floor" {}
"""
SHAPE = "|stage|stageShape"


class MayaWithUsd(Stages, Maya):
    pass


@pytest.fixture
def maya_class():
    return MayaWithUsd


@pytest.fixture
def stage(maya, cmds):
    cmds.createNode("mayaUsdProxyShape", name="stageShape", parent=cmds.createNode("transform", name="stage"))
    stage = maya.stage_of(SHAPE)
    stage.GetRootLayer().ImportFromString(SET)
    return stage


@pytest.fixture
def shapes(stage, script):
    def ask():
        rows = (line.split("\t") for line in script("usd").call("shapes").splitlines())
        return {row[0].removeprefix(f"{SHAPE},"): matrix_in(row[2]) for row in rows}

    return ask


@pytest.mark.parametrize(
    ("root", "excluded", "wanted"),
    [
        ("", "", "/Floor /Set/Left/Box /Set/Left/Boxer /Set/Rough"),
        ("/Set/Left", "", "/Set/Left/Box /Set/Left/Boxer"),
        ("/Floor", "", "/Floor"),
        ("", "/Set/Left/Box, /Floor,", "/Set/Left/Boxer /Set/Rough"),
        ("/Set", "/Set/Left,not a path!,/Set.size", "/Set/Rough"),
        ("/Gone", "", ""),
        ("/Set.size", "", ""),
        ("", "/", ""),
    ],
)
def test_only_what_the_proxy_shape_draws_collides(cmds, shapes, root, excluded, wanted):
    assert len(shapes()) == 4
    for name, text in (("primPath", root), ("excludePrimPaths", excluded)):
        if text:
            cmds.setAttr(f"{SHAPE}.{name}", text, type="string")
    assert sorted(shapes()) == wanted.split()


def test_a_root_prim_keeps_its_place_in_the_stage_and_in_maya(cmds, shapes):
    cmds.setAttr(f"{SHAPE}.primPath", "/Set/Left", type="string")
    cmds.setAttr("stage.translateY", 5)
    assert np.array_equal(shapes()["/Set/Left/Box"][:3, 3], (1, 5, 0))
    cmds.setAttr("stage.visibility", False)
    assert shapes() == {}


@pytest.mark.parametrize(
    ("render", "proxy", "wanted"),
    [
        (False, True, {"/Set/Rough"}),
        (True, False, {"/Set/Fine"}),
        (True, True, {"/Set/Fine"}),
        (False, False, set()),
    ],
)
def test_a_purpose_that_is_not_drawn_does_not_collide(cmds, shapes, render, proxy, wanted):
    cmds.setAttr(f"{SHAPE}.drawRenderPurpose", render)
    cmds.setAttr(f"{SHAPE}.drawProxyPurpose", proxy)
    assert shapes().keys() & {"/Set/Fine", "/Set/Rough"} == wanted


def refreshes_after_edits(maya, stage):
    maya.calls.clear()
    for x in (2, 3, 4):
        stage.GetAttributeAtPath("/Set.xformOp:translate").Set((x, 0, 0))
    assert maya.calls == []
    maya.idle()
    return [arguments for arguments, flags in maya.called("jostleContext") if flags.get("refresh")]


def test_changes_to_a_stage_ask_the_current_tool_once_to_stand_its_handle_again(maya, stage, script):
    script("usd").call("movable", f"{SHAPE},/Set")  # as the tool does for a selected prim, before any press
    assert refreshes_after_edits(maya, stage) == []
    script("tools").activate("rotate")
    maya.idle()
    for _ in range(2):
        assert refreshes_after_edits(maya, stage) == [("jostleRotateTool",)]
    maya.cmds.unloadPlugin("jostle")
    maya.idle()
    assert refreshes_after_edits(maya, stage) == []


def test_nothing_is_deferred_without_a_window(maya, stage, shapes):
    maya.batch = True
    maya.idle()
    shapes()
    UsdGeom.Cube.Define(stage, "/New")
    assert maya.deferred == []
    assert "/New" in shapes()


def test_a_stage_is_not_heard_once_its_shape_has_gone(maya, cmds, stage, shapes):
    shapes()
    cmds.delete("stage")
    maya.idle()
    assert shapes() == {}
    UsdGeom.Cube.Define(stage, "/New")
    assert maya.deferred == []


def test_without_numpy_prims_are_left_out_with_one_warning(maya, stage, script, monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert [script("usd").call("shapes") for _ in range(2)] == ["", ""]
    assert "no NumPy" in script("usd").call("movable", f"{SHAPE},/Set")
    assert len(maya.warnings) == 1
