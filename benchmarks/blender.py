"""Drags in a Blender scene of 10,000 objects and 10 million distinct triangles, beside Blender's own work."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

#: Where tools/package.py leaves the add-on.
SCRIPTS = Path(__file__).resolve().parent.parent / "build/blender"


def run_in_blender(name: str, *arguments: Path) -> Any:  # noqa: ANN401
    """Runs a script of this folder, whose last argument is a JSON file to write. Returns what it wrote."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "figures.json")
        blender = shutil.which(os.environ.get("JOSTLE_BLENDER", "blender")) or "blender"
        script = ["--python", str(Path(__file__).with_name(name)), "--", *map(str, arguments), str(out)]
        # Debian's Blender takes its Python from the first one on PATH.
        subprocess.run(
            [blender, "-b", "--factory-startup", "--python-exit-code", "1", *script],
            check=True,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"PATH": "/usr/bin:/bin", "BLENDER_USER_SCRIPTS": str(SCRIPTS)},
        )
        return json.loads(out.read_text())


def run() -> None:
    figures = run_in_blender("blender_drag.py")
    ours, theirs = figures["ours"], figures["theirs"]
    rows = {
        "first drag, against a bare walk": (figures["first"], figures["walk"]),
        "median event, against its update": (np.median(ours), np.median(theirs)),
        "worst event, against its median": (max(ours), np.median(theirs)),
    }
    title = f"Blender {figures['version']}"
    print(f"{title:34}{'ours ms':>9}{'Blender ms':>12}{'ratio':>8}")
    for name, (our, their) in rows.items():
        print(f"{name:34}{our * 1e3:9.2f}{their * 1e3:12.2f}{our / their:8.2f}")
    print(f"{figures['touching']} of {len(ours)} events were in contact")


if __name__ == "__main__":
    run()
