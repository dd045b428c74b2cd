"""Checks the installed module in a real Maya, with no window:  mayapy jostle_selftest.py

It cannot press a mouse button, so the tools, the brush and the windows are not covered.
"""

# Maya ships no pytest.
# ruff: noqa: PT009

import importlib.util
import math
import os
import sys
import tempfile
import unittest
from pathlib import Path

import maya.standalone
from maya import cmds


def height(node: str) -> float:
    """Of its lowest vertex."""
    return float(min(cmds.xform(f"{node}.vtx[*]", query=True, worldSpace=True, translation=True)[1::3]))


def cube(x: float, y: float, z: float) -> str:
    node = cmds.polyCube(width=1, height=1, depth=1)[0]
    cmds.setAttr(f"{node}.translate", x, y, z)
    return str(node)


class InScene(unittest.TestCase):
    def setUp(self) -> None:
        cmds.file(newFile=True, force=True)
        cmds.currentUnit(linear="cm", angle="deg", time="film")
        cmds.upAxis(axis="y")
        cmds.undoInfo(state=True, infinity=True)
        cmds.autoKeyframe(state=False)


class Placing(InScene):
    def setUp(self) -> None:
        super().setUp()
        self.floor = cmds.polyPlane(width=40, height=40)[0]
        self.prop = cube(0, 3, 0)

    def assert_rests(self, node: str, level: float = 0) -> None:
        self.assertAlmostEqual(height(node), level + 1e-3, delta=1.1e-3)

    def test_move_stops_at_contact_and_is_one_undo_step(self) -> None:
        self.assertEqual(cmds.jostleMove(self.prop, offset=(0, -10, 0))[0], "blocked")
        self.assert_rests(self.prop)
        cmds.undo()
        self.assertEqual(cmds.getAttr(f"{self.prop}.translateY"), 3)
        cmds.redo()
        self.assert_rests(self.prop)

    def test_the_options_are_listed_for_the_sheet(self) -> None:
        words = cmds.jostleOptions()
        self.assertEqual(len(words) % 5, 0)
        self.assertEqual(dict(zip(words[::5], words[1::5], strict=True))["ignoreSet"], "str")

    def test_every_term_of_a_transform(self) -> None:
        parent = cmds.group(self.prop)
        cmds.xform(parent, rotation=(10, 20, 30), scale=(1, 2, 1.5), translation=(1, 30, 0))
        cmds.xform(self.prop, rotatePivot=(1, 2, 3), scalePivot=(0, 1, 0), shear=(0.1, 0.2, 0.3))
        cmds.setAttr(f"{self.prop}.rotateAxis", 20, 40, 60)
        cmds.setAttr(f"{self.prop}.rotateOrder", 4)
        offset = [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 2, 3, 0, 1]
        cmds.setAttr(f"{self.prop}.offsetParentMatrix", offset, type="matrix")
        before = cmds.xform(f"{self.prop}.vtx[0]", query=True, worldSpace=True, translation=True)
        cmds.jostleRotate(self.prop, axis=(0, 1, 0), angle=90, pivot=(0, 0, 0), through=True)
        after = cmds.xform(f"{self.prop}.vtx[0]", query=True, worldSpace=True, translation=True)
        self.assertLess(math.dist(after, (before[2], before[1], -before[0])), 1e-5)
        cmds.jostleDrop(self.prop)
        self.assert_rests(self.prop)

    def test_growing_gives_way(self) -> None:
        cmds.jostleDrop(self.prop)
        cmds.jostleScale(self.prop, factors=(2, 2, 2))
        self.assertAlmostEqual(cmds.getAttr(f"{self.prop}.scaleY"), 2)
        self.assert_rests(self.prop)

    def test_locked_channel(self) -> None:
        cmds.setAttr(f"{self.prop}.translateX", lock=True)
        cmds.jostleMove(self.prop, offset=(1, 1, 1))
        self.assertLess(math.dist(cmds.getAttr(f"{self.prop}.translate")[0], (0, 4, 1)), 1e-9)

    def test_other_units(self) -> None:
        cmds.currentUnit(linear="m")
        cmds.jostleMove(self.prop, offset=(2, 0, 0))
        self.assertAlmostEqual(cmds.getAttr(f"{self.prop}.translateX"), 2)

    def test_edited_mesh_is_read_again(self) -> None:
        cmds.jostleDrop(self.prop)
        cmds.move(0, -1, 0, f"{self.floor}.vtx[*]", relative=True)
        cmds.jostleDrop(self.prop)
        self.assert_rests(self.prop, -1)

    def test_smooth_preview(self) -> None:
        cmds.displaySmoothness(self.prop, polygonObject=3)
        cmds.jostleDrop(self.prop)
        self.assertLess(cmds.getAttr(f"{self.prop}.translateY"), 0.49)

    def test_auto_key(self) -> None:
        plug = f"{self.prop}.translateY"
        cmds.setKeyframe(plug, time=1)
        cmds.currentTime(10)
        cmds.autoKeyframe(state=True)
        cmds.jostleDrop(self.prop)
        self.assertEqual(cmds.keyframe(plug, query=True), [1, 10])
        cmds.undo()
        self.assertEqual(cmds.keyframe(plug, query=True), [1])

    def test_journal_line(self) -> None:
        cmds.jostleEdit(place=[(self.prop, "1 2 3 0 0 0 1 1 1 0 0 0")])
        self.assertEqual(cmds.getAttr(f"{self.prop}.translate"), [(1, 2, 3)])

    def test_push_and_ignore_sets(self) -> None:
        pushed, ignored = cube(2, 3, 0), cube(4, 3, 0)
        cmds.sets(pushed, name="jostlePush")
        cmds.sets(ignored, name="jostleIgnore")
        cmds.jostleMove(self.prop, offset=(5, 0, 0))
        self.assertAlmostEqual(cmds.getAttr(f"{pushed}.translateX"), 6, delta=0.01)
        cmds.undo()
        self.assertEqual(cmds.getAttr(f"{pushed}.translateX"), 2)

    def test_separate_and_settle(self) -> None:
        other = cube(0.5, 3.2, 0)
        self.assertEqual(len(cmds.jostleOverlaps()), 2)
        cmds.jostleSeparate(other)
        cmds.jostleSettle(self.prop, other)
        self.assertFalse(cmds.jostleOverlaps())
        self.assert_rests(self.prop)

    def test_scatter(self) -> None:
        made = cmds.jostleScatter(self.prop, count=10, center=(8, 2, 8), radius=2)
        self.assertEqual(len(made), 10)
        self.assertFalse(cmds.jostleOverlaps())
        cmds.undo()
        self.assertFalse(cmds.ls(made))
        cmds.redo()
        self.assertEqual(len(cmds.ls(made)), 10)
        self.assertFalse(cmds.jostleOverlaps())

    def test_place_hops_onto_what_the_ray_meets(self) -> None:
        cube(5, 0.5, 0)
        outcome = cmds.jostlePlace(self.prop, origin=(5, 9, 0), direction=(0, -1, 0), spin=30)
        self.assertEqual(outcome[0], "reached")
        self.assert_rests(self.prop, 1)
        self.assertAlmostEqual(cmds.getAttr(f"{self.prop}.rotateY"), 30)
        cmds.undo()
        self.assertEqual(cmds.getAttr(f"{self.prop}.translate"), [(0, 3, 0)])

    def test_place_aligns_to_a_slope(self) -> None:
        cmds.setAttr(f"{self.floor}.rotateZ", 20)
        cmds.jostlePlace(self.prop, origin=(5, 9, 0), direction=(0, -1, 0), align=True)
        self.assertAlmostEqual(cmds.getAttr(f"{self.prop}.rotateZ"), 20, delta=0.01)

    def test_a_group_is_carried_whole(self) -> None:
        group = cmds.ls(cmds.group(cube(0, 4, 0), cube(0, 5, 0)), long=True)[0]
        self.assertEqual(cmds.jostleRestingOn(self.prop), [group])
        cmds.jostleMove(self.prop, offset=(2, 0, 0), carry=True)
        self.assertAlmostEqual(cmds.getAttr(f"{group}.translateX"), 2)
        cmds.undo()
        self.assertEqual(cmds.getAttr(f"{group}.translateX"), 0)

    def test_what_is_locked_or_referenced_is_not_carried(self) -> None:
        cup = cube(0, 4, 0)
        cmds.setAttr(f"{cup}.translateX", lock=True)
        self.assertFalse(cmds.jostleRestingOn(self.prop))
        cmds.setAttr(f"{cup}.translateX", lock=False)
        self.assertEqual(len(cmds.jostleRestingOn(self.prop)), 1)
        cmds.setAttr(f"{cmds.createDisplayLayer(cup)}.displayType", 2)
        self.assertFalse(cmds.jostleRestingOn(self.prop))

    def test_repeat_goes_on_from_the_last_duplicate(self) -> None:
        cmds.jostleDrop(self.prop)
        cmds.jostleMove(cmds.duplicate(self.prop)[0], offset=(2, 0, 0))
        made = cmds.jostleRepeat(count=3)
        self.assertEqual([round(cmds.getAttr(f"{node}.translateX"), 3) for node in made], [4, 6, 8])
        cmds.undo()
        self.assertFalse(cmds.ls(made))

    def test_swap_seats_the_asset_and_is_one_undo_step(self) -> None:
        cmds.jostleDrop(self.prop)
        asset = cube(9, 9, 0)
        cmds.setAttr(f"{asset}.scaleY", 2)
        (made,) = cmds.jostleSwap(self.prop, asset)
        self.assertAlmostEqual(cmds.getAttr(f"{made}.translateY"), 1, delta=0.01)
        self.assertFalse(cmds.objExists(self.prop))
        self.assertEqual(cmds.ls(selection=True, long=True), [made])
        cmds.undo()
        self.assertEqual((cmds.objExists(self.prop), cmds.objExists(made)), (True, False))

    def test_usd_prim(self) -> None:
        if importlib.util.find_spec("numpy") is None:
            self.skipTest("NumPy is not installed")
        try:
            cmds.loadPlugin("mayaUsdPlugin", quiet=True)
        except RuntimeError:
            self.skipTest("mayaUsd is not installed")
        import mayaUsd.ufe  # type: ignore[import-not-found]
        from pxr import UsdGeom

        shape = cmds.ls(cmds.createNode("mayaUsdProxyShape"), long=True)[0]
        box = UsdGeom.Cube.Define(mayaUsd.ufe.getStage(shape), "/Box")
        place = box.AddTranslateOp()
        place.Set((0, 9, 0))
        cmds.jostleDrop(f"{shape},/Box")
        self.assertAlmostEqual(place.Get()[1], 4.5, delta=0.01)
        self.assertEqual(cmds.jostleRestingOn(self.prop), [f"{shape},/Box"])
        cmds.undo()
        self.assertEqual(place.Get()[1], 9)


class Schooling(InScene):
    def setUp(self) -> None:
        from jostle_maya import school

        super().setUp()
        self.school = school.create()
        self.leader = cmds.ls(selection=True)[0]
        cmds.setAttr(f"{self.school}.count", 12)
        cmds.setKeyframe(self.leader, attribute="translateZ", time=1, value=0)
        cmds.setKeyframe(self.leader, attribute="translateZ", time=48, value=3000)
        cmds.jostleKeys(self.school)

    def positions(self, frame: float) -> list[tuple[float, float, float]]:
        from maya import OpenMaya

        cmds.currentTime(frame)
        found, plug = OpenMaya.MSelectionList(), OpenMaya.MPlug()
        found.add(f"{self.school}.outFish")
        found.getPlug(0, plug)
        data = plug.asMObject()
        array = OpenMaya.MFnArrayAttrsData(data).getVectorData("position")
        return [(array[k].x, array[k].y, array[k].z) for k in range(array.length())]

    def test_any_order_and_any_evaluation_mode(self) -> None:
        expected = self.positions(40)
        self.assertEqual(len(expected), 12)
        self.assertNotEqual(self.positions(1), expected)
        for mode in ("off", "parallel"):
            cmds.evaluationManager(mode=mode)
            self.positions(90)
            self.assertEqual(self.positions(40), expected)

    def test_the_layout_names_the_nodes_attributes(self) -> None:
        names = [name for group in cmds.jostleLayout() for name in cmds.jostleLayout(group=group)]
        self.assertIn("leapHeight", names)
        for name in (*names, *cmds.jostleLayout(override=True)):
            self.assertTrue(cmds.attributeQuery(name, node=self.school, exists=True), name)

    def test_saved_scene(self) -> None:
        expected = self.positions(30)
        with tempfile.TemporaryDirectory() as folder:
            for name, kind in (("school.ma", "mayaAscii"), ("school.mb", "mayaBinary")):
                cmds.file(rename=str(Path(folder, name)))
                cmds.file(cmds.file(save=True, type=kind), open=True, force=True)
                self.assertLess(max(map(math.dist, self.positions(30), expected)), 0.01)

    def test_own_mesh(self) -> None:
        from jostle_maya import school

        school.use_mesh(self.school, cube(0, 0, 0))
        self.assertEqual(cmds.polyEvaluate(school.pose_shapes(self.school)[0], vertex=True), 8)

    def test_bake_outlives_the_school(self) -> None:
        from jostle_maya import bake, school

        expected = self.positions(20)[5]
        groups = [bake.bake(self.school, 1, 24, skeletons) for skeletons in (False, True)]
        school.delete(self.school)
        self.assertFalse(cmds.ls(type=["jostleSchool", "jostleFish", "jostleLabels"]))
        for group in groups:
            self.assertLess(math.dist(cmds.getAttr(f"{group}|fish5.translate", time=20)[0], expected), 1e-3)


class Unloading(InScene):
    def test_unload_and_load_again(self) -> None:
        cmds.flushUndo()
        cmds.unloadPlugin("jostle")
        self.assertFalse(cmds.pluginInfo("jostle", query=True, loaded=True))
        cmds.file(newFile=True, force=True)
        cmds.loadPlugin("jostle")


def main() -> None:
    modules = [str(Path(__file__).resolve().parents[3]), os.environ.get("MAYA_MODULE_PATH", "")]
    os.environ["MAYA_MODULE_PATH"] = os.pathsep.join(filter(None, modules))
    maya.standalone.initialize()
    cmds.loadPlugin("jostle")
    passed = unittest.main(exit=False, verbosity=2).result.wasSuccessful()
    maya.standalone.uninitialize()
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
