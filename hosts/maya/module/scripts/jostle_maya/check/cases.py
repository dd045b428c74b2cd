"""The checks that need no mouse. Both Check Installation and jostle_selftest.py run them."""

# Maya ships no pytest.
# ruff: noqa: PT009

import importlib.util
import math
import unittest
from typing import Any

from maya import cmds

from .. import bake, school
from ..common import plugin


def height(node: str) -> float:
    """Of its lowest vertex."""
    return float(min(cmds.xform(f"{node}.vtx[*]", query=True, worldSpace=True, translation=True)[1::3]))


def cube(x: float, y: float, z: float) -> str:
    node = cmds.polyCube(width=1, height=1, depth=1)[0]
    cmds.setAttr(f"{node}.translate", x, y, z)
    return str(node)


def stage_with(**boxes: tuple[float, float, float]) -> tuple[str, list[Any]]:
    """Makes a USD stage with cubes of these names and places. Returns its shape, and their translate ops."""
    if importlib.util.find_spec("numpy") is None:
        raise unittest.SkipTest("NumPy is not installed")
    if not cmds.pluginInfo("mayaUsdPlugin", query=True, loaded=True):
        if not cmds.about(batch=True):  # an artist's Maya is left with the plug-ins that it had
            raise unittest.SkipTest("mayaUsd is not loaded")
        try:
            cmds.loadPlugin("mayaUsdPlugin", quiet=True)
        except RuntimeError:
            raise unittest.SkipTest("mayaUsd is not installed") from None
    import mayaUsd.ufe  # type: ignore[import-not-found]
    from pxr import UsdGeom

    parent = cmds.createNode("transform", name="stage")
    shape = cmds.ls(cmds.createNode("mayaUsdProxyShape", name="stageShape", parent=parent), long=True)[0]
    stage = mayaUsd.ufe.getStage(shape)
    ops = [UsdGeom.Cube.Define(stage, f"/{name}").AddTranslateOp() for name in boxes]
    for op, place in zip(ops, boxes.values(), strict=True):
        op.Set(place)
    return shape, ops


def new_scene() -> None:
    cmds.file(newFile=True, force=True)
    cmds.currentUnit(linear="cm", angle="deg", time="film")
    cmds.upAxis(axis="y")
    cmds.undoInfo(state=True, infinity=True)
    cmds.autoKeyframe(state=False)


class InScene(unittest.TestCase):
    def setUp(self) -> None:
        new_scene()


class Placing(InScene):
    def setUp(self) -> None:
        super().setUp()
        self.floor = cmds.polyPlane(width=40, height=40)[0]
        self.prop = cube(0, 3, 0)

    def assert_rests(self, node: str, level: float = 0) -> None:
        self.assertAlmostEqual(height(node), level + 1e-3, delta=1.1e-3)

    def test_move_stops_at_contact_and_is_one_undo_step(self) -> None:
        self.assertEqual(plugin.jostleMove(self.prop, offset=(0, -10, 0))[0], "blocked")
        self.assert_rests(self.prop)
        cmds.undo()
        self.assertEqual(cmds.getAttr(f"{self.prop}.translateY"), 3)
        cmds.redo()
        self.assert_rests(self.prop)

    def test_the_options_are_listed_for_the_sheet(self) -> None:
        words = plugin.jostleOptions()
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
        plugin.jostleRotate(self.prop, axis=(0, 1, 0), angle=90, pivot=(0, 0, 0), through=True)
        after = cmds.xform(f"{self.prop}.vtx[0]", query=True, worldSpace=True, translation=True)
        self.assertLess(math.dist(after, (before[2], before[1], -before[0])), 1e-5)
        plugin.jostleDrop(self.prop)
        self.assert_rests(self.prop)

    def test_growing_gives_way(self) -> None:
        plugin.jostleDrop(self.prop)
        plugin.jostleScale(self.prop, factors=(2, 2, 2))
        self.assertAlmostEqual(cmds.getAttr(f"{self.prop}.scaleY"), 2)
        self.assert_rests(self.prop)

    def test_locked_channel(self) -> None:
        cmds.setAttr(f"{self.prop}.translateX", lock=True)
        plugin.jostleMove(self.prop, offset=(1, 1, 1))
        self.assertLess(math.dist(cmds.getAttr(f"{self.prop}.translate")[0], (0, 4, 1)), 1e-9)

    def test_other_units(self) -> None:
        cmds.currentUnit(linear="m")
        plugin.jostleMove(self.prop, offset=(2, 0, 0))
        self.assertAlmostEqual(cmds.getAttr(f"{self.prop}.translateX"), 2)

    def test_edited_mesh_is_read_again(self) -> None:
        plugin.jostleDrop(self.prop)
        cmds.move(0, -1, 0, f"{self.floor}.vtx[*]", relative=True)
        plugin.jostleDrop(self.prop)
        self.assert_rests(self.prop, -1)

    def test_smooth_preview(self) -> None:
        cmds.displaySmoothness(self.prop, polygonObject=3)
        plugin.jostleDrop(self.prop)
        self.assertLess(cmds.getAttr(f"{self.prop}.translateY"), 0.49)

    def test_auto_key(self) -> None:
        plug = f"{self.prop}.translateY"
        cmds.setKeyframe(plug, time=1)
        cmds.currentTime(10)
        cmds.autoKeyframe(state=True)
        plugin.jostleDrop(self.prop)
        self.assertEqual(cmds.keyframe(plug, query=True), [1, 10])
        cmds.undo()
        self.assertEqual(cmds.keyframe(plug, query=True), [1])

    def test_journal_line(self) -> None:
        plugin.jostleEdit(place=[(self.prop, "1 2 3 0 0 0 1 1 1 0 0 0")])
        self.assertEqual(cmds.getAttr(f"{self.prop}.translate"), [(1, 2, 3)])

    def test_push_and_ignore_sets(self) -> None:
        pushed, ignored = cube(2, 3, 0), cube(4, 3, 0)
        cmds.sets(pushed, name="jostlePush")
        cmds.sets(ignored, name="jostleIgnore")
        plugin.jostleMove(self.prop, offset=(5, 0, 0))
        self.assertAlmostEqual(cmds.getAttr(f"{pushed}.translateX"), 6, delta=0.01)
        cmds.undo()
        self.assertEqual(cmds.getAttr(f"{pushed}.translateX"), 2)

    def test_separate_and_settle(self) -> None:
        other = cube(0.5, 3.2, 0)
        self.assertEqual(len(plugin.jostleOverlaps()), 2)
        plugin.jostleSeparate(other)
        plugin.jostleSettle(self.prop, other)
        self.assertFalse(plugin.jostleOverlaps())
        self.assert_rests(self.prop)

    def test_scatter(self) -> None:
        made = plugin.jostleScatter(self.prop, count=10, center=(8, 2, 8), radius=2)
        self.assertEqual(len(made), 10)
        self.assertFalse(plugin.jostleOverlaps())
        cmds.undo()
        self.assertFalse(cmds.ls(made))
        cmds.redo()
        self.assertEqual(len(cmds.ls(made)), 10)
        self.assertFalse(plugin.jostleOverlaps())

    def test_place_hops_onto_what_the_ray_meets(self) -> None:
        cube(5, 0.5, 0)
        outcome = plugin.jostlePlace(self.prop, origin=(5, 9, 0), direction=(0, -1, 0), spin=30)
        self.assertEqual(outcome[0], "reached")
        self.assert_rests(self.prop, 1)
        self.assertAlmostEqual(cmds.getAttr(f"{self.prop}.rotateY"), 30)
        cmds.undo()
        self.assertEqual(cmds.getAttr(f"{self.prop}.translate"), [(0, 3, 0)])

    def test_place_aligns_to_a_slope(self) -> None:
        cmds.setAttr(f"{self.floor}.rotateZ", 20)
        plugin.jostlePlace(self.prop, origin=(5, 9, 0), direction=(0, -1, 0), align=True)
        self.assertAlmostEqual(cmds.getAttr(f"{self.prop}.rotateZ"), 20, delta=0.01)

    def test_a_group_is_carried_whole(self) -> None:
        group = cmds.ls(cmds.group(cube(0, 4, 0), cube(0, 5, 0)), long=True)[0]
        self.assertEqual(plugin.jostleRestingOn(self.prop), [group])
        plugin.jostleMove(self.prop, offset=(2, 0, 0), carry=True)
        self.assertAlmostEqual(cmds.getAttr(f"{group}.translateX"), 2)
        cmds.undo()
        self.assertEqual(cmds.getAttr(f"{group}.translateX"), 0)

    def test_what_is_locked_or_referenced_is_not_carried(self) -> None:
        cup = cube(0, 4, 0)
        cmds.setAttr(f"{cup}.translateX", lock=True)
        self.assertFalse(plugin.jostleRestingOn(self.prop))
        cmds.setAttr(f"{cup}.translateX", lock=False)
        self.assertEqual(len(plugin.jostleRestingOn(self.prop)), 1)
        cmds.setAttr(f"{cmds.createDisplayLayer(cup)}.displayType", 2)
        self.assertFalse(plugin.jostleRestingOn(self.prop))

    def test_repeat_goes_on_from_the_last_duplicate(self) -> None:
        plugin.jostleDrop(self.prop)
        plugin.jostleMove(cmds.duplicate(self.prop)[0], offset=(2, 0, 0))
        made = plugin.jostleRepeat(count=3)
        self.assertEqual([round(cmds.getAttr(f"{node}.translateX"), 3) for node in made], [4, 6, 8])
        cmds.undo()
        self.assertFalse(cmds.ls(made))

    def test_swap_seats_the_asset_and_is_one_undo_step(self) -> None:
        plugin.jostleDrop(self.prop)
        asset = cube(9, 9, 0)
        cmds.setAttr(f"{asset}.scaleY", 2)
        (made,) = plugin.jostleSwap(self.prop, asset)
        self.assertAlmostEqual(cmds.getAttr(f"{made}.translateY"), 1, delta=0.01)
        self.assertFalse(cmds.objExists(self.prop))
        self.assertEqual(cmds.ls(selection=True, long=True), [made])
        cmds.undo()
        self.assertEqual((cmds.objExists(self.prop), cmds.objExists(made)), (True, False))

    def test_usd_prim(self) -> None:
        shape, (place,) = stage_with(Box=(0, 9, 0))
        plugin.jostleDrop(f"{shape},/Box")
        self.assertAlmostEqual(place.Get()[1], 4.5, delta=0.01)
        self.assertEqual(plugin.jostleRestingOn(self.prop), [f"{shape},/Box"])
        cmds.undo()
        self.assertEqual(place.Get()[1], 9)


class WithSchool(InScene):
    def setUp(self) -> None:
        super().setUp()
        self.school = school.create()
        self.leader = cmds.ls(selection=True)[0]
        cmds.setAttr(f"{self.school}.count", 12)
        cmds.setKeyframe(self.leader, attribute="translateZ", time=1, value=0)
        cmds.setKeyframe(self.leader, attribute="translateZ", time=48, value=3000)
        plugin.jostleKeys(self.school)

    def positions(self, frame: float) -> list[tuple[float, float, float]]:
        from maya import OpenMaya

        cmds.currentTime(frame)
        found, plug = OpenMaya.MSelectionList(), OpenMaya.MPlug()
        found.add(f"{self.school}.outFish")
        found.getPlug(0, plug)
        data = plug.asMObject()
        array = OpenMaya.MFnArrayAttrsData(data).getVectorData("position")
        return [(array[k].x, array[k].y, array[k].z) for k in range(array.length())]


class Schooling(WithSchool):
    def test_any_order_and_any_evaluation_mode(self) -> None:
        expected = self.positions(40)
        self.assertEqual(len(expected), 12)
        self.assertNotEqual(self.positions(1), expected)
        for mode in ("off", "parallel"):
            cmds.evaluationManager(mode=mode)
            self.positions(90)
            self.assertEqual(self.positions(40), expected)

    def test_the_layout_names_the_nodes_attributes(self) -> None:
        names = [name for group in plugin.jostleLayout() for name in plugin.jostleLayout(group=group)]
        self.assertIn("leapHeight", names)
        for name in (*names, *plugin.jostleLayout(override=True)):
            self.assertTrue(cmds.attributeQuery(name, node=self.school, exists=True), name)

    def test_own_mesh(self) -> None:
        school.use_mesh(self.school, cube(0, 0, 0))
        self.assertEqual(cmds.polyEvaluate(school.pose_shapes(self.school)[0], vertex=True), 8)

    def test_bake_outlives_the_school(self) -> None:
        expected = self.positions(20)[5]
        groups = [bake.bake(self.school, 1, 24, skeletons) for skeletons in (False, True)]
        school.delete(self.school)
        self.assertFalse(cmds.ls(type=["jostleSchool", "jostleFish", "jostleLabels"]))
        for group in groups:
            self.assertLess(math.dist(cmds.getAttr(f"{group}|fish5.translate", time=20)[0], expected), 1e-3)
