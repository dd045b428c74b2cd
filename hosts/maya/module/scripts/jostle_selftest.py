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

import maya.standalone
from jostle_maya.check import cases, dressing_cases
from jostle_maya.common import plugin
from maya import cmds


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
