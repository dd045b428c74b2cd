"""The checks of strewing, instancers and the audit that need no mouse."""

# Maya ships no pytest.
# ruff: noqa: PT009

import math

from maya import cmds

from .. import audit, dressing, sets
from ..common import dag_path, plugin
from .cases import InScene, cube, height


def places(nodes: list[str]) -> list[list[float]]:
    return sorted(
        cmds.xform(f"{node}.vtx[0]", query=True, worldSpace=True, translation=True) for node in nodes
    )


class Dressing(InScene):
    def setUp(self) -> None:
        super().setUp()
        self.floor = cmds.polyPlane(width=40, height=40)[0]
        self.rock = cube(0, 3, 0)

    def strew(self, **flags: object) -> list[str]:
        return list(plugin.jostleStrew(self.rock, surface=[self.floor], count=8, **flags))

    def assert_shows_rocks_at(self, wanted: list[list[float]]) -> None:
        """It asks Maya what the instancer draws, on frames before, at and after the start of time."""
        from maya import OpenMaya, OpenMayaFX  # type: ignore[attr-defined]

        found, instancer = OpenMaya.MSelectionList(), OpenMaya.MDagPath()
        found.add(cmds.ls(type="instancer", long=True)[0])
        found.getDagPath(0, instancer)
        for frame in (1, 1001, -5, 0):
            cmds.currentTime(frame)
            paths, matrices = OpenMaya.MDagPathArray(), OpenMaya.MMatrixArray()
            indices = OpenMaya.MIntArray(), OpenMaya.MIntArray()
            OpenMayaFX.MFnInstancer(instancer).allInstances(paths, matrices, *indices)
            corners = [OpenMaya.MPoint(-0.5, -0.5, 0.5) * matrices[k] for k in range(matrices.length())]
            drawn = sorted([corner.x, corner.y, corner.z] for corner in corners)
            self.assertEqual(len(drawn), len(wanted), f"on frame {frame}")
            self.assertLess(max(map(math.dist, drawn, wanted)), 1e-3, f"on frame {frame}")

    def test_copies_of_a_hidden_source_show_and_are_no_sources(self) -> None:
        group = cmds.group(self.rock)
        dressing.set_sources([self.rock])
        cmds.setAttr(f"{cmds.createDisplayLayer(self.rock, noRecurse=True)}.visibility", False)
        cmds.hide(group, self.rock)
        made = self.strew()
        self.assertEqual([dag_path(node).isVisible() for node in made], [True] * 8)
        self.assertLess(max(abs(height(node)) for node in made), 0.01)
        self.assertEqual(len(dressing.sources()), 1)
        cmds.undo()
        self.assertFalse(cmds.ls(made))
        cmds.redo()
        self.assertEqual(len(cmds.ls(made)), 8)

    def test_a_color_set_masks_the_cage_and_its_smooth_preview(self) -> None:
        cmds.polyColorSet(self.floor, create=True, colorSet="moss")
        cmds.polyColorSet(self.floor, currentColorSet=True, colorSet="moss")
        cmds.polyColorPerVertex(f"{self.floor}.vtx[0:32]", colorRGB=(1, 1, 1))  # the rows from z = 20 to 12
        for smoothness in (1, 3):
            cmds.displaySmoothness(self.floor, polygonObject=smoothness)
            self.assertGreater(min(place[2] for place in places(self.strew(colorSet="moss"))), 2)

    def test_an_instancer_stands_still_and_turns_back_into_objects(self) -> None:
        wanted = places(self.strew(sizeVariation=0.3))
        plugin.jostleToInstancer("strewn1")
        self.assert_shows_rocks_at(wanted)
        cmds.undo()
        cmds.redo()
        self.assert_shows_rocks_at(wanted)
        self.assertLess(max(map(math.dist, places(plugin.jostleToObjects("strewn1")), wanted)), 1e-4)
        self.assertFalse(cmds.ls(type=["instancer", "particle"]))

    def test_what_is_meant_follows_its_prop_into_a_namespace(self) -> None:
        plugin.jostleMeant(self.rock, kind="floating")
        cmds.rename(self.rock, f"{cmds.namespace(addNamespace='set')}:lamp")
        self.assertFalse(plugin.jostleAudit())
        self.assertEqual([(line.name, line.meant) for line in audit.findings()], [("|set:lamp", True)])

    def test_repair_removes_a_twin_and_leaves_what_is_fixed(self) -> None:
        sets.add(sets.FIXED, [self.floor, shelf := cube(9, 9, 0)])
        plugin.jostleDrop(self.rock)
        twin = cmds.duplicate(self.rock)[0]
        self.assertEqual(plugin.jostleRepair(everything=True), [f"|{twin}"])
        self.assertEqual((cmds.objExists(twin), height(shelf)), (False, 8.5))
