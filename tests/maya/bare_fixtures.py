"""Stands in for conftest.py under tools/older_usd.py, whose Python has no engine and so no fake Maya."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def scripts(tmp_path_factory):
    """Makes the shipped `jostle_maya` importable."""
    folder, assemble = (
        tmp_path_factory.mktemp("module"),
        Path(__file__).parents[2] / "hosts/maya/assemble.cmake",
    )
    (folder / "jostle.so").touch()
    values = (
        f"PLUGIN={folder / 'jostle.so'}",
        f"DIST={folder}",
        "YEAR=2025",
        "PLATFORM=linux",
        "VERSION=1.2.3",
    )
    subprocess.run(["cmake", *(f"-D{value}" for value in values), "-P", assemble], check=True)
    sys.path.insert(0, str(folder / "jostle/2025-linux/scripts"))
