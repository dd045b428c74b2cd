"""The checks of what a directed school assumes about Maya. They need no mouse."""

# Maya ships no pytest.
# ruff: noqa: PT009, PT027

import math

from maya import cmds

from .. import direction, school
from ..common import plugin
from .cases import WithSchool


class Direction(WithSchool):
    def add_boat(self) -> str:
        """A block that crosses the school's way."""
        boat = str(cmds.polyCube(width=300, height=500, depth=300)[0])
        cmds.setAttr(f"{boat}.translate", -900, -200, 0)
        for frame, z in ((1, 900), (48, -300)):
            cmds.setKeyframe(boat, attribute="translateZ", time=frame, value=z)
        school.add_obstacles(self.school, [boat])
        return boat

    def lift_by_deformer(self, mesh: str) -> str:
        """Raises its points by 10 cm a frame, from 0 on frame 1, and returns the handle that does so."""
        handle = str(plugin.cluster(mesh)[1])
        for frame in (1, 101):
            cmds.setKeyframe(
                handle,
                attribute="translateY",
                time=frame,
                value=10 * (frame - 1),
                inTangentType="linear",
                outTangentType="linear",
            )
        return handle

    def add_sea(self) -> str:
        """Returns a mesh that shows the school's water."""
        sea = cmds.polyPlane(width=20_000, height=20_000)[0]
        self.lift_by_deformer(sea)
        direction.set_water(self.school, sea)
        return school.add_surface(self.school)

    def assert_water_rises(self, surface: str) -> None:
        for frame in (21, 6):
            cmds.currentTime(frame)
            point = cmds.xform(f"{surface}.vtx[0]", query=True, worldSpace=True, translation=True)
            self.assertAlmostEqual(point[1], 10 * (frame - 1), delta=0.1)

    def assert_any_order(self, frame: int) -> list[tuple[float, float, float]]:
        expected = self.positions(frame)
        self.assertEqual(len(expected), 12)
        for mode in ("off", "parallel"):
            cmds.evaluationManager(mode=mode)
            self.positions(7)
            self.assertEqual(self.positions(frame), expected)
        return expected

    def test_deforming_water_is_read_at_other_times(self) -> None:
        self.assert_water_rises(self.add_sea())

    def test_a_keyed_obstacle_gives_one_take(self) -> None:
        free = self.positions(45)
        self.add_boat()
        self.assertNotEqual(self.assert_any_order(45), free)

    def test_a_deforming_obstacle_is_noticed(self) -> None:
        self.lift_by_deformer(self.add_boat())
        self.assertIn("deforms", " ".join(direction.misses(self.school)))
        self.assert_any_order(45)

    def test_a_scripts_key_shows_at_the_next_change_of_time(self) -> None:
        before = self.positions(40)
        cmds.setKeyframe(self.leader, attribute="translateZ", time=20, value=-3000)
        self.positions(39)
        self.assertNotEqual(self.positions(40), before)

    def test_a_shape_takes_stepped_keys(self) -> None:
        plain = self.positions(110)
        direction.key_shape(self.school, "vortex", 60)
        shapes = [cmds.getAttr(f"{self.school}.schoolShape", time=frame) for frame in (59, 60)]
        self.assertEqual(shapes, [0, 2])
        self.assertNotEqual(self.assert_any_order(110), plain)

    def test_a_mark_goes_with_its_locator(self) -> None:
        locator = direction.add_mark(self.school, 3, 70)
        place = cmds.xform(locator, query=True, worldSpace=True, translation=True)
        self.assertLess(math.dist(self.positions(70)[3], place), 25)
        cmds.delete(locator)
        self.assertEqual(school.elements(self.school, "marks"), [])
        cmds.undo()
        (mark,) = school.elements(self.school, "marks")
        self.assertEqual((cmds.getAttr(f"{mark}.markFish"), cmds.getAttr(f"{mark}.markFrame")), (3, 70))

    def test_one_school_reaches_another_and_a_circle_is_not_connected(self) -> None:
        alone, tuna = self.positions(90), school.create()
        cmds.setAttr(f"{tuna}.count", 12)
        cmds.setAttr(f"{tuna}.seed", 2)
        direction.yield_to(self.school, tuna)
        self.assertNotEqual(self.assert_any_order(90), alone)
        with self.assertRaises(RuntimeError):
            cmds.connectAttr(f"{self.school}.outSchool", f"{tuna}.yieldsTo[0].yieldSchool")

    def test_a_new_school_has_its_motions_number(self) -> None:
        made = cmds.createNode("jostleSchool")
        self.assertGreater(cmds.getAttr(f"{made}.motion"), 1)
