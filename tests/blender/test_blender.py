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
def outcomes(module, session):
    chosen = [item.callspec.params["name"] for item in session.items if f"[{module}-" in item.name]
    with tempfile.TemporaryDirectory() as home:
        screen = ["xvfb-run", "-a", "-s", "-screen 0 800x520x24"]
        window = [*screen, BLENDER, "--enable-event-simulate", "-p", "0", "0", "800", "520"]
        command = window if module.startswith("cases_mouse") else [BLENDER, "-b"]
        command += ["--factory-startup", "-noaudio", "--python-exit-code", "1"]
        command += ["--python", INSIDE / "run.py", "--", module, ZIPS, home, *chosen]
        # Debian's Blender takes its Python from the first one on PATH.
        environment = os.environ | {
            "PATH": "/usr/bin:/bin",
            "HOME": home,
            "JOSTLE_BLENDER": BLENDER,
            "XDG_CONFIG_HOME": home,
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        run = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=1200, check=False
        )
        results = Path(home, "results.json")
        return json.loads(results.read_text()) if results.exists() else {}, run.stdout + run.stderr


@pytest.mark.parametrize(("module", "name"), CASES)
def test_case(module, name, request):
    results, output = outcomes(module, request.session)
    assert name in results, output[-3000:]
    if results[name] != "passed":
        pytest.fail(results[name], pytrace=False)


@pytest.mark.parametrize("module", sorted({module for module, _ in CASES}))
def test_the_artist_sees_no_traceback(module, request):
    output = outcomes(module, request.session)[1]
    if "Traceback" in output:
        pytest.fail(output[output.find("Traceback") :][:2000], pytrace=False)
