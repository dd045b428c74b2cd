"""Runs the tests of Maya's USD bridge on the USD that an older Maya ships, with that Maya's Python and NumPy.

    python tools/older_usd.py [--usd VERSION] [PYTEST_OPTION...]

Those USDs have no wheel for a Python after 3.10, so the first run gets that from conda-forge, into build/.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

from shipping import conda
from shipping.programs import ROOT

#: These need neither Maya nor the engine.
TESTS = ("test_bridge.py", "test_bridge_cache.py", "test_bridge_locks.py")


def prepare(version: str) -> tuple[Path, Path]:
    """Returns the Python, and the folder of packages to put on its path. Each is installed only once."""
    python = conda.environment("python-3.10", "python=3.10") / "bin/python"
    packages = ROOT / f"build/usd-{version}"
    wanted, receipt = [f"usd-core=={version}", "numpy<2", "pytest"], packages / "request.txt"
    if not receipt.exists() or receipt.read_text() != " ".join(wanted):
        print(f"Installing {' '.join(wanted)}", flush=True)
        install = [
            "install",
            "--quiet",
            "--disable-pip-version-check",
            "--root-user-action=ignore",
            "--upgrade",
        ]
        options = ["--no-compile", "--only-binary=:all:", f"--target={packages}"]
        if subprocess.run([python, "-m", "pip", *install, *options, *wanted], check=False).returncode:
            sys.exit(f"pip could not install USD {version} for Python 3.10.")
        receipt.write_text(" ".join(wanted))
    return python, packages


def main() -> int:
    parser = argparse.ArgumentParser(description="Run the USD bridge's tests on an older USD.")
    parser.add_argument("--usd", default="23.11", help="a version of usd-core; by default Maya 2025's, 23.11")
    given, options = parser.parse_known_args()
    python, packages = prepare(given.usd)
    # The tests lay the module out with CMake, which may be only beside this Python.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(packages), "tests/maya"]), "PATH": path}
    tests = [f"tests/maya/{name}" for name in TESTS]
    plugins = ["--noconftest", "-p", "bare_fixtures", "-p", "no:cacheprovider"]
    command = [str(python), "-m", "pytest", "-q", *plugins, *tests, *options]
    return subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
