"""What the plug-in's build does with the libraries that a devkit has, or lacks. Nothing is compiled."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBRARIES = ["Foundation", "OpenMaya", "OpenMayaAnim", "OpenMayaFX", "OpenMayaRender", "OpenMayaUI"]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the libraries are named as on Linux")


def configure(folder, libraries):
    """Returns what CMake said, in one line, and the build's rules. The devkit's files are our own."""
    devkit = folder / "devkit"
    (devkit / "include/maya").mkdir(parents=True, exist_ok=True)
    (devkit / "include/maya/MFnPlugin.h").touch()
    (devkit / "include/maya/MTypes.h").write_text("#define MAYA_API_VERSION 20240200\n")
    (devkit / "lib").mkdir(exist_ok=True)
    for name in libraries:
        (devkit / f"lib/lib{name}.so").touch()
    options = [f"-DMAYA_DEVKIT={devkit}", f"-DJOSTLE_PREBUILT_ENGINE={folder / 'libjostle.a'}"]
    command = ["cmake", "-S", ROOT, "-B", folder / "build", "-G", "Ninja", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    rules = "" if done.returncode else (folder / "build/build.ninja").read_text()
    return " ".join(done.stderr.split()), rules


def test_libraries_are_linked_or_else_it_is_only_a_compile_check(tmp_path):
    said, rules = configure(tmp_path, [])
    assert "this is only a compile check" in said
    assert "-DUNLINKED=ON" in rules

    said, rules = configure(tmp_path, LIBRARIES[:3])
    assert "lacks OpenMayaFX, OpenMayaRender, OpenMayaUI" in said
    assert not rules

    said, rules = configure(tmp_path, LIBRARIES)
    assert "compile check" not in said
    assert "-DUNLINKED=OFF" in rules
    words = rules.split()
    assert all(f"-l{name}" in words or f"{tmp_path}/devkit/lib/lib{name}.so" in words for name in LIBRARIES)


@pytest.mark.parametrize("unlinked", ["ON", "OFF"])
def test_only_an_unlinked_module_is_marked(host, tmp_path, unlinked):
    (tmp_path / "jostle.so").touch()
    values = {"PLUGIN": tmp_path / "jostle.so", "DIST": tmp_path / "dist", "YEAR": 2024, "PLATFORM": "linux"}
    defines = [f"-D{name}={value}" for name, value in {**values, "VERSION": 1, "UNLINKED": unlinked}.items()]
    subprocess.run(["cmake", *defines, "-P", host / "assemble.cmake"], check=True)
    assert (tmp_path / "dist/jostle/2024-linux/COMPILE-CHECK.txt").exists() == (unlinked == "ON")
