import importlib
import subprocess
import sys
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest
from fake_maya import Maya

HOST = Path(__file__).parents[2] / "hosts" / "maya"


@pytest.fixture(scope="session")
def host():
    return HOST


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """The module as the build lays it out for two Mayas, with empty files for the plug-ins."""
    folder = tmp_path_factory.mktemp("maya module")
    for year, platform, plugin in (("2024", "linux", "jostle.so"), ("2026", "win64", "jostle.mll")):
        (folder / plugin).touch()
        values = {"PLUGIN": folder / plugin, "DIST": folder / "dist", "YEAR": year, "PLATFORM": platform}
        defines = [f"-D{name}={value}" for name, value in values.items()]
        subprocess.run(["cmake", *defines, "-DVERSION=1.2.3", "-P", HOST / "assemble.cmake"], check=True)
    return folder / "dist"


@pytest.fixture(scope="session")
def scripts(dist):
    """Makes the shipped `jostle_maya` importable."""
    folder = dist / "jostle" / "2024-linux" / "scripts"
    sys.path.insert(0, str(folder))
    yield folder
    sys.path.remove(str(folder))


@pytest.fixture
def maya_class():
    """A test file overrides this to use a fake that models more."""
    return Maya


@cache
def _compiled(source, path, **_):
    """Each test imports the scripts afresh, and compiling them again would take most of its time."""
    return compile(source, path, "exec", dont_inherit=True)


def _our_modules():
    return [name for name in sys.modules if name.split(".")[0] == "jostle_maya"]


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return tmp_path_factory.mktemp("maya project")


@pytest.fixture
def maya(maya_class, scripts, project, monkeypatch):
    """A fake Maya that has just started, with the plug-in not loaded and none of the scripts imported."""
    fake = maya_class(scripts)
    fake.project_folder = project
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(SourceFileLoader, "source_to_code", staticmethod(_compiled))
    for name, module in fake.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    for name in _our_modules():
        monkeypatch.delitem(sys.modules, name)
    yield fake
    for name in _our_modules():
        del sys.modules[name]
    assert (fake.errors, fake.chunks, fake.templates) == ([], [], [])
    assert (fake.undo_on, fake.progress_open) == (True, False)


@pytest.fixture
def cmds(maya):
    """The fake's commands, once the plug-in is loaded."""
    maya.cmds.loadPlugin("jostle")
    maya.idle()
    return maya.cmds


@pytest.fixture
def script(maya):
    """Imports a module of `jostle_maya` by its last name."""
    return lambda name: importlib.import_module(f"jostle_maya.{name}")
