"""Installs a wheel in a clean Python, uses it, and runs the Python and command-line tests against it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from shipping.targets import STABLE

from .systems import TRIALS, System


@dataclass(frozen=True)
class Trial:
    tests: str = "tests/python"
    #: What the user's Python is held to, beside the wheel's own requirements.
    pins: tuple[str, ...] = ()


PYTHONS = {
    # This is the oldest NumPy that Jostle allows. Its default integer has only 32 bits on Windows.
    "3.10": Trial(pins=("numpy==1.23.*",)),
    "3.11": Trial(),
    # This is the newest Python for which usd-core has wheels.
    "3.14": Trial(tests="tests/python/test_command_line.py"),
}
_TEST_TOOLS = "pytest", "trimesh", "DracoPy", "openjd-cli"
_TRIANGLES = {
    "one.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    "one.stl": "solid one\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"
    "endloop\nendfacet\nendsolid one\n",
}


def try_wheel(system: System, dist: Path, version: str) -> None:
    trial = PYTHONS[version]
    minor = min(int(version.partition(".")[2]), STABLE)
    pattern = f"jostle-*-{system.target.wheel_tag(minor)}.whl"
    if len(wheels := list(dist.glob(pattern))) != 1:
        raise FileNotFoundError(f"{dist} must hold one wheel called {pattern}, but it holds {len(wheels)}")
    with system.scratch() as scratch:
        python = system.clean_python(version, environment := scratch / "python")
        system.install(python, wheels[0], *trial.pins)
        # This runs before the tests' tools are there, so that they cannot supply a missing requirement.
        school = "school", "--count", "20", "--frames", "1", "2", "-o", scratch / "school.usdc"
        system.run(system.program(environment, "jostle"), *school)
        # Each of these is read by a library that is imported only when it is needed.
        for name, text in _TRIANGLES.items():
            (scratch / name).write_text(text)
            system.run(system.program(environment, "jostle"), "check", scratch / name)
        system.install(python, *_TEST_TOOLS, *trial.pins)
        TRIALS.mkdir(parents=True, exist_ok=True)
        system.pytest(python, scratch, trial.tests, JOSTLE_OTHER_DRIVE=TRIALS)
