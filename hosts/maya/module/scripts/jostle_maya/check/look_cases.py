"""The checks of what a school's look, its splashes and its bake assume about Maya. They need no mouse."""

# Maya ships no pytest.
# ruff: noqa: PT009

import json
import math
import tempfile
import unittest
from pathlib import Path

from maya import cmds, mel
from maya.api import OpenMaya

from .. import bake, fish, looks, saving, school, splashes
from ..common import dag_path, plugin, shapes_under
from .cases import WithSchool, new_scene


def _mesh(node: str) -> OpenMaya.MFnMesh:
    return OpenMaya.MFnMesh(dag_path(shapes_under([node], "mesh")[0]))


def _points(node: str, frame: float) -> list[list[float]]:
    cmds.currentTime(frame)
    numbers = cmds.xform(f"{node}.vtx[*]", query=True, worldSpace=True, translation=True)
    return [numbers[k : k + 3] for k in range(0, len(numbers), 3)]


def _shown(group: str, frame: float) -> int:
    cmds.currentTime(frame)
    return sum(cmds.getAttr(f"{one}.visibility") for one in cmds.listRelatives(group, fullPath=True) or ())


def _quoted(text: str) -> str:
    """MEL's strings are escaped as JSON's are."""
    return json.dumps(text, ensure_ascii=False)


def _need(name: str) -> None:
    """An artist's Maya is left with the plug-ins that it had."""
    if not cmds.pluginInfo(name, query=True, loaded=True):
        if not cmds.about(batch=True):
            raise unittest.SkipTest(f"{name} is not loaded")
        cmds.loadPlugin(name, quiet=True)


class Look(WithSchool):
    def setUp(self) -> None:
        super().setUp()
        cmds.setAttr(f"{self.school}.count", 3)
        cmds.setAttr(f"{self.school}.leapRate", 3)

    def exact(self) -> str:
        fish.set_exact(self.school, True)
        return str(fish.exact_mesh(self.school))

    def box_fish(self) -> str:
        return str(cmds.polyCube(width=2, height=4, depth=10)[0])

    def assert_near(self, found: list[list[float]], wanted: list[list[float]], centimetres: float) -> None:
        self.assertEqual(len(found), len(wanted))
        self.assertLess(max(map(math.dist, found, wanted)), centimetres)

    def test_the_texture_is_the_right_way_up_and_the_back_is_blue(self) -> None:
        pose = _mesh(school.pose_shapes(self.school)[0])
        points, (us, vs) = pose.getPoints(), pose.getUVs()
        body = [k for k in range(len(points)) if 0.2 < points[k].x < 0.3 and abs(points[k].z) < 0.03]
        belly, back = (
            plugin.colorAtPoint("jostleFlyingFishMaterialTexture", output="RGB", coordU=us[k], coordV=vs[k])
            for k in (pick(body, key=lambda k: points[k].y) for pick in (min, max))
        )
        self.assertGreater(min(belly), 0.8)
        self.assertGreater(back[2], 2 * back[0])

    def test_the_exact_mesh_moves_and_has_uvs_and_random_numbers(self) -> None:
        exact = self.exact()
        self.assertEqual(len(_points(exact, 20)), len(_points(exact, 20.25)))
        self.assertNotEqual(_points(exact, 20), _points(exact, 20.25))
        self.assertEqual(_mesh(exact).numUVs(), _mesh(exact).numVertices)
        colours = _mesh(exact).getVertexColors(looks.RANDOM)
        self.assertEqual(len({round(colours[k].r, 4) for k in range(len(colours))}), 3)

    def test_joined_parts_keep_hard_edges_locked_normals_and_materials(self) -> None:
        hard, soft = self.box_fish(), self.box_fish()
        plugin.polySoftEdge(soft, angle=180)
        plugin.polyNormalPerVertex(f"{soft}.vtx[0]", normalXYZ=(0, 1, 0))
        looks.give_usual("rings", shapes_under([soft], "mesh"))
        fish.use_mesh(self.school, str(cmds.group(hard, soft)))
        pose = _mesh(school.pose_shapes(self.school)[0])
        self.assertGreaterEqual(sum(not pose.isEdgeSmooth(edge) for edge in range(pose.numEdges)), 12)
        self.assertGreater(pose.getVertexNormal(8, False).y, 0.9)
        materials = looks.materials_of(shapes_under([self.exact()], "mesh")[0])
        self.assertEqual(materials, (["initialShadingGroup"] * 6 + ["jostleRingsMaterialSG"] * 6) * 3)

    def test_a_rigged_fish_gives_its_rest_pose_its_later_uvs_and_its_cycle(self) -> None:
        tuna = self.box_fish()
        fish.use_mesh(self.school, tuna)
        pose = school.pose_shapes(self.school)[0]
        rest = _points(pose, 1)
        handle = plugin.cluster(f"{tuna}.vtx[6:7]")[1]
        for frame, x in ((1, 0), (5, 3), (9, 0)):
            cmds.setKeyframe(handle, attribute="translateX", time=frame, value=x)
        cmds.currentTime(5)
        fish.use_mesh(self.school, tuna)
        self.assert_near(_points(pose, 5), rest, 1e-5)
        plugin.polyEditUV(f"{tuna}.map[*]", uValue=2)
        cmds.currentTime(6)
        self.assertGreater(min(_mesh(pose).getUVs()[0]), 2)
        fish.use_cycle(self.school, 1, 9)
        self.assertEqual(plugin.jostleLook(morphTargets=school.part(self.school, "fishBody")), [0, 8])

    def test_a_fish_with_animated_history_and_no_deformers_stands_still(self) -> None:
        tuna, maker = cmds.polyCube(width=2, height=4, depth=10)
        for frame, width in ((1, 2), (9, 6)):
            cmds.setKeyframe(maker, attribute="width", time=frame, value=width)
        fish.use_mesh(self.school, tuna)
        pose = school.pose_shapes(self.school)[0]
        self.assertEqual(len(_points(pose, 1)), 8)
        self.assert_near(_points(pose, 9), _points(pose, 1), 1e-5)

    def test_splash_points_keep_their_values_as_time_passes(self) -> None:
        frames = plugin.jostleSplashes(self.school, first=1, last=72)[::9]
        running, stopped = (splashes.add_points(self.school, 1, 72) for _ in range(2))
        splashes.stop_clock(stopped)
        for frame in (1, 2, 3):
            cmds.currentTime(frame)
            for shape in shapes_under([running, stopped], "particle"):
                self.assertEqual(cmds.getAttr(f"{shape}.count"), len(frames))
                self.assertLess(math.dist(cmds.getAttr(f"{shape}.splashFrame"), frames), 1e-3)

    def baked(self) -> tuple[int, list[list[float]], int]:
        """Bakes and deletes the school. Returns a frame, the first fish's points and the rings in sight."""
        frame = round(plugin.jostleSplashes(self.school, first=1, last=96)[0]) + 6
        exact = _points(self.exact(), frame)
        group = bake.bake(self.school, frame - 3, frame + 3, skeletons=True)
        school.delete(self.school)
        points, rings = _points(f"{group}|fish0Skin", frame), _shown(f"{group}|rings", frame)
        self.assert_near(points, exact[: len(points)], 8)
        self.assertGreater(rings, 0)
        cmds.select(group)
        return frame, points, rings

    def assert_came_back(self, frame: int, points: list[list[float]], rings: int) -> None:
        self.assert_near(_points("fish0Skin", frame), points, 0.5)
        self.assertGreater(_mesh("fish0Skin").numUVs(), 0)
        self.assertEqual(_shown("rings", frame), rings)

    def test_a_skinned_bake_is_the_exact_mesh_and_needs_no_plugin(self) -> None:
        self.baked()
        self.assertFalse(cmds.ls(type=["jostleSchool", "jostleFish", "jostleSpray"]))

    def test_a_bake_comes_back_from_fbx(self) -> None:
        _need("fbxmaya")
        expected = self.baked()
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "school.fbx").as_posix()
            mel.eval("FBXPushSettings; FBXResetExport; FBXResetImport")
            try:
                cmds.file(file, exportSelected=True, type="FBX export", force=True, prompt=False)
                new_scene()
                cmds.file(file, i=True, type="FBX", prompt=False)
            finally:
                mel.eval("FBXPopSettings")
        self.assert_came_back(*expected)
        self.assertEqual(len(cmds.ls(type="blendShape")), 3)
        self.assertTrue(cmds.ls(type="file"))

    def test_saved_settings_take_an_own_fish_and_its_air_shape_along(self) -> None:
        _need("fbxmaya")
        fish.use_mesh(self.school, self.box_fish())
        fish.use_air_shape(self.school, str(cmds.polyCube(width=8, height=4, depth=10)[0]))
        with tempfile.TemporaryDirectory() as folder:
            settings, model = map(Path, saving.save(self.school, Path(folder, "shot.toml").as_posix()))
            self.assertIn(model.name, settings.read_text("utf-8"))
            self.assertIn(b"BlendShapeChannel", model.read_bytes())

    def test_a_bake_comes_back_from_alembic(self) -> None:
        for name in ("AbcExport", "AbcImport"):
            _need(name)
        frame, points, rings = self.baked()
        with tempfile.TemporaryDirectory() as folder:
            file, root = Path(folder, "school.abc").as_posix(), cmds.ls(selection=True, long=True)[0]
            job = f'-frameRange {frame - 3} {frame + 3} -uvWrite -writeVisibility -root {root} -file "{file}"'
            mel.eval(f"AbcExport -jobArg {_quoted(job)}")
            new_scene()
            try:
                mel.eval(f"AbcImport -mode import {_quoted(file)}")
                self.assert_came_back(frame, points, rings)
            finally:
                new_scene()  # which lets go of the file
