import subprocess
import sys
from pathlib import Path

import pytest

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
