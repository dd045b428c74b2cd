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

from .measure import TIME_LIMIT, CutOffError, Table

#: Where tools/package.py leaves the add-on.
SCRIPTS = Path(__file__).resolve().parent.parent / "build/blender"


def start_blender(name: str, *arguments: object, threads: int = 0) -> None:
    """Runs a script of this folder to its end."""
    blender = shutil.which(os.environ.get("JOSTLE_BLENDER", "blender")) or "blender"
    script = ["--python", str(Path(__file__).with_name(name)), "--", *map(str, arguments)]
    try:
        subprocess.run(
            [blender, "-b", "--factory-startup", "-t", str(threads), "--python-exit-code", "1", *script],
            check=True,
            stdout=subprocess.DEVNULL,
            # Debian's Blender takes its Python from the first one on PATH.
            env=os.environ | {"PATH": "/usr/bin:/bin", "BLENDER_USER_SCRIPTS": str(SCRIPTS)},
            timeout=TIME_LIMIT,
        )
    except subprocess.TimeoutExpired:
        raise CutOffError(f"{name} reached its time limit") from None


def run_in_blender(name: str, *arguments: Path) -> Any:  # noqa: ANN401
    """Runs a script of this folder, whose last argument is a JSON file to write. Returns what it wrote."""
    with tempfile.TemporaryDirectory() as folder:
        start_blender(name, *arguments, out := Path(folder, "figures.json"))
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
    table = Table({title: "<34", "ours ms": "9.2f", "Blender ms": "12.2f", "ratio": "8.2f"})
    for name, (our, their) in rows.items():
        table.row(name, our * 1e3, their * 1e3, our / their)
    print(f"{figures['touching']} of {len(ours)} events were in contact")


if __name__ == "__main__":
    run()
