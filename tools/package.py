"""Builds the Blender add-on's zips into dist/, with the engine inside. Needs cmake and nanobind from pip.

The engine is built for each Python that Blender has used: 3.10, 3.11, and 3.12 or later, which one
stable-ABI module serves. Interpreters are looked for on PATH, in pyenv and through the Windows
launcher, unless --python names them.
"""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLENDERS = {
    10: "3.4 to 4.0 from blender.org",
    11: "4.1 to 5.0, and Debian's 3.4",
    12: "5.1 and later, and Debian's 4.3",
}
#: Prints the minor version, or 0 if the headers are missing.
_PROBE = (
    "import sys, sysconfig, os;"
    "print(sys.version_info[1] * os.path.exists(sysconfig.get_path('include') + '/Python.h'))"
)


def _output(*command: str | Path) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def find_pythons(given: list[str]) -> dict[int, str]:
    """By their key in BLENDERS. Each has its C headers."""
    names = [f"python3.{minor}" for minor in range(10, 16)]
    asked = "import sys; print(sys.executable)"
    launched = [_output("py", f"-3.{minor}", "-c", asked) for minor in range(10, 16) if os.name == "nt"]
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob("versions/3.1[0-9]*/bin/python3")
    found: dict[int, str] = {}
    for candidate in given or [
        sys.executable,
        *filter(None, [*map(shutil.which, names), *launched]),
        *map(str, sorted(pyenv)),
    ]:
        minor = min(int(_output(candidate, "-c", _PROBE) or 0), 12)
        if minor in BLENDERS:
            found.setdefault(minor, candidate)
        elif given:
            sys.exit(f"package: {candidate} is not Python 3.10 or later with its C headers")
    return found


def build_engine(minor: int, python: str, into: Path) -> None:
    print(f"Building the engine for Blender {BLENDERS[minor]}", flush=True)
    folder = ROOT / "build" / f"python3.{minor}"
    options = {
        "CMAKE_BUILD_TYPE": "Release",
        "JOSTLE_PYTHON": "ON",
        "Python_EXECUTABLE": python,
        "nanobind_ROOT": _output(sys.executable, "-m", "nanobind", "--cmake_dir"),
    }
    for command in (
        ["-S", ROOT, "-B", folder, *(f"-D{name}={value}" for name, value in options.items())],
        ["--build", folder, "--config", "Release", "--target", "_engine", "--parallel", os.cpu_count() or 1],
    ):
        cmake = [sys.executable, "-m", "cmake", *map(str, command)]
        done = subprocess.run(cmake, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        if done.returncode:
            sys.exit(f"{done.stdout}\npackage: the engine could not be built for {python}")
    # Some generators put it in a folder named after the configuration.
    modules = [file for file in (folder / "python").rglob("_engine*") if file.suffix in (".so", ".pyd")]
    shutil.copy(max(modules, key=lambda file: file.stat().st_mtime), into)


def _platform() -> str:
    system = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
    return f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run package", description=__doc__)
    parser.add_argument(
        "--python", action="append", default=[], help="an interpreter to build for; repeatable"
    )
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="FOLDER")
    parser.add_argument(
        "--scripts",
        type=Path,
        default=ROOT / "build/blender",
        metavar="FOLDER",
        help="where the add-on is left unpacked, for BLENDER_USER_SCRIPTS",
    )
    parser.add_argument("--module", type=Path, help="the engine, if it is already built for this Python")
    arguments = parser.parse_args()
    pythons, addon = find_pythons(arguments.python), arguments.scripts / "addons/jostle_tools"
    if not pythons:
        sys.exit("package: found no Python 3.10 or later with its C headers")

    shutil.rmtree(addon, ignore_errors=True)
    litter = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "hosts/blender/jostle_tools", addon, ignore=litter)
    unused = shutil.ignore_patterns(
        "__pycache__", "__main__.py", "_binding.py", "_cli", "_files", "_layout", "usd"
    )
    shutil.copytree(ROOT / "python/jostle", addon / "jostle", ignore=unused)
    shutil.copy(ROOT / "LICENSE", addon)
    for minor, python in sorted(pythons.items()):
        if arguments.module and minor == min(sys.version_info.minor, 12):
            shutil.copy(arguments.module, addon / "jostle")
        else:
            build_engine(minor, python, addon / "jostle")

    manifest = addon / "blender_manifest.toml"
    name = arguments.output.resolve() / f"jostle-blender-{_platform()}"
    manifest.write_text(manifest.read_text() + f'platforms = ["{_platform()}"]\n')
    print("Wrote", shutil.make_archive(f"{name}-extension", "zip", addon))
    manifest.unlink()
    print("Wrote", shutil.make_archive(f"{name}-classic", "zip", addon.parent, addon.name))
    for minor in sorted(BLENDERS.keys() - pythons.keys()) if not arguments.python else ():
        print(
            f"These will not load in Blender {BLENDERS[minor]}: install Python 3.{minor} and run this again."
        )


if __name__ == "__main__":
    main()
