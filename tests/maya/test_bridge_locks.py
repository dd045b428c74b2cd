"""Attributes that an artist has locked in Maya are never written, nor got round."""

import numpy as np
import pytest
from pxr import Sdf
from usd_plugin import SHAPE, Plugin, declare_maya_lock, turn

STAGE = """#usda 1.0
def Cube "Still" {
    double3 xformOp:translate = (1, 2, 3)
    float3 xformOp:translate:pivot = (0, 1, 0)
    float3 xformOp:rotateXYZ = (10, 20, 30)
    float3 xformOp:scale = (1, 1, 1)
    uniform token[] xformOpOrder = [
        "xformOp:translate", "xformOp:translate:pivot", "xformOp:rotateXYZ", "xformOp:scale",
        "!invert!xformOp:translate:pivot"
    ]
}
def Cube "Keyed" {
    double3 xformOp:translate.timeSamples = {1: (0, 2, 0), 9: (8, 2, 0)}
    float xformOp:rotateY = 30
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateY"]
}
def Cube "Hinged" {
    float xformOp:rotateY = 30
    uniform token[] xformOpOrder = ["xformOp:rotateY"]
}
def PointInstancer "Pawns" {
    point3f[] positions = [(0, 0, 0)]
    int[] protoIndices = [0]
    rel prototypes = </Pawns/Pawn>
    def Cube "Pawn" {}
}
"""
MOVES = {"move": turn(0, (1, 0, 0)), "turn": turn(1), "grow": np.diag([2, 2, 2, 1])}


def try_with_lock(name, attribute, motion, value="on"):
    """Returns the reply to a motion about the prim's pivot, whether the stage changed, and the plug-in."""
    declare_maya_lock()
    plugin = Plugin(STAGE, np.eye(4))
    path = Sdf.Path(name.removesuffix("/0")).AppendProperty(attribute)
    plugin.stage.GetAttributeAtPath(path).SetMetadata("mayaLock", value)
    before, (token, start) = plugin.text(), plugin.open(name)
    pivot = (start @ (0, name == "/Still", 0, 1))[:3]
    reply = plugin.write(token, turn(0, pivot) @ MOVES[motion] @ turn(0, -pivot) @ start)
    return reply, plugin.text() != before, plugin


@pytest.mark.parametrize(
    ("name", "attribute", "motion"),
    [
        ("/Still", "xformOp:translate", "move"),
        ("/Still", "xformOp:rotateXYZ", "turn"),
        ("/Still", "xformOp:scale", "grow"),
        ("/Keyed", "xformOp:translate", "move"),
        ("/Keyed", "xformOp:rotateY", "turn"),
        ("/Hinged", "xformOp:rotateY", "turn"),
        ("/Hinged", "xformOpOrder", "move"),
        ("/Pawns/0", "positions", "move"),
    ],
)
def test_a_locked_attribute_refuses_the_motion_and_the_prim_is_not_picked_up(
    scripts, name, attribute, motion
):
    reply, changed, plugin = try_with_lock(name, attribute, motion)
    assert reply.startswith("!")
    assert reply.endswith(f"its {attribute} is locked")
    assert not changed
    assert plugin.call("editable", f"{SHAPE},{name}") == ("" if motion == "move" else "yes")


@pytest.mark.parametrize(
    ("name", "attribute", "motion", "value"),
    [
        ("/Still", "xformOp:translate", "move", "off"),
        ("/Still", "xformOp:translate", "turn", "on"),
        ("/Still", "xformOp:translate", "grow", "on"),
        ("/Still", "xformOp:rotateXYZ", "move", "on"),
        ("/Still", "xformOp:scale", "turn", "on"),
        ("/Still", "xformOp:translate:pivot", "move", "on"),
        ("/Keyed", "xformOp:rotateY", "move", "on"),
    ],
)
def test_a_lock_leaves_the_other_motions_free(scripts, name, attribute, motion, value):
    assert try_with_lock(name, attribute, motion, value)[:2] == ("", True)
