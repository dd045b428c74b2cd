"""Installs the packaged add-on in a real Blender, and runs the cases of inside/ there: one run a file.

JOSTLE_BLENDER names another Blender, and JOSTLE_ZIPS the folder of zips that suit it.
"""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

INSIDE = Path(__file__).with_name("inside")
ZIPS = Path(os.environ.get("JOSTLE_ZIPS", INSIDE.parents[2] / "build/blender")).resolve()
BLENDER = shutil.which(os.environ.get("JOSTLE_BLENDER", "blender"))
CASES = [
    (file.stem, name)
    for file in sorted(INSIDE.glob("cases_*.py"))
    for name in re.findall(r"^def (case_\w+)", file.read_text(), re.M)
]


@functools.cache
def outcomes(module):
    with tempfile.TemporaryDirectory() as home:
        window = [
            "xvfb-run",
            "-a",
            "-s",
            "-screen 0 1280x800x24",
            BLENDER,
            "--enable-event-simulate",
            "-p",
            "0",
            "0",
            "1280",
            "800",
        ]
        command = window if module == "cases_mouse" else [BLENDER, "-b"]
        command += [
            "--factory-startup",
            "-noaudio",
            "--python-exit-code",
            "1",
            "--python",
            INSIDE / "run.py",
            "--",
            module,
            ZIPS,
            home,
        ]
        # Debian's Blender takes its Python from the first one on PATH.
        environment = os.environ | {
            "PATH": "/usr/bin:/bin",
            "HOME": home,
            "XDG_CONFIG_HOME": home,
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        run = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=600, check=False
        )
        results = Path(home, "results.json")
        return json.loads(results.read_text()) if results.exists() else {}, run.stdout + run.stderr


@pytest.mark.parametrize(("module", "name"), CASES)
def test_case(module, name):
    results, output = outcomes(module)
    assert name in results, output[-3000:]
    assert results[name] == "passed", results[name]


@pytest.mark.parametrize("module", sorted({module for module, _ in CASES}))
def test_the_artist_sees_no_traceback(module):
    output = outcomes(module)[1]
    assert "Traceback" not in output, output[output.find("Traceback") :][:2000]
