"""Checks the installed module in a real Maya, with no window:  mayapy jostle_selftest.py

It cannot press a mouse button. Jostle > Check Installation covers the tools, the brush and the windows too.
"""

# Maya ships no pytest.
# ruff: noqa: PT009

import math
import os
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import maya.standalone
from jostle_maya.check import cases, direction_cases, dressing_cases, look_cases
from jostle_maya.common import plugin
from maya import cmds
from maya.api import OpenMaya


class Placing(cases.Placing):
    pass


class Dressing(dressing_cases.Dressing):
    def test_a_saved_instancer_needs_no_plugin(self) -> None:
        wanted = dressing_cases.places(self.strew())
        plugin.jostleToInstancer("strewn1")
        with tempfile.TemporaryDirectory() as folder:
            for name, kind in (("rocks.ma", "mayaAscii"), ("rocks.mb", "mayaBinary")):
                cmds.file(rename=str(Path(folder, name)))
                cmds.file(cmds.file(save=True, type=kind), open=True, force=True)
                self.assert_shows_rocks_at(wanted)
                self.assertNotIn("jostle", cmds.pluginInfo(query=True, pluginsInUse=True) or ())


class Schooling(cases.Schooling):
    def test_saved_scene(self) -> None:
        expected = self.positions(30)
        with tempfile.TemporaryDirectory() as folder:
            for name, kind in (("school.ma", "mayaAscii"), ("school.mb", "mayaBinary")):
                cmds.file(rename=str(Path(folder, name)))
                cmds.file(cmds.file(save=True, type=kind), open=True, force=True)
                self.assertLess(max(map(math.dist, self.positions(30), expected)), 0.01)


class Direction(direction_cases.Direction):
    def test_a_saved_scene_samples_its_water_again(self) -> None:
        surface = self.add_sea()
        self.add_boat()
        expected = self.positions(45)
        self.positions(20)
        with tempfile.TemporaryDirectory() as folder:
            for name, kind in (("sea.ma", "mayaAscii"), ("sea.mb", "mayaBinary")):
                cmds.file(rename=str(Path(folder, name)))
                cmds.file(cmds.file(save=True, type=kind), open=True, force=True)
                self.assertLess(max(map(math.dist, self.positions(45), expected)), 0.01)
                self.assert_water_rises(surface)

    def test_a_file_holds_the_motions_number_and_an_older_one_is_noticed(self) -> None:
        current, said = cmds.getAttr(f"{self.school}.motion"), []
        commands: Any = OpenMaya.MCommandMessage
        listener = commands.addCommandOutputCallback(lambda text, *_: said.append(text))
        self.addCleanup(OpenMaya.MMessage.removeCallback, listener)
        with tempfile.TemporaryDirectory() as folder:
            cmds.file(rename=str(Path(folder, "old.ma")))
            file = Path(cmds.file(save=True, type="mayaAscii"))
            line = f'setAttr ".mot" {current};'.encode()
            self.assertIn(line, file.read_bytes())
            file.write_bytes(file.read_bytes().replace(line, b""))
            cmds.file(str(file), open=True, force=True)
        self.assertEqual(sum("swim differently" in text for text in said), 1)


class Look(look_cases.Look):
    pass


class Unloading(cases.InScene):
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
