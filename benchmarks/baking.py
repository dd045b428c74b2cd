"""Bakes schools to files, beside USD writing the same data, and measures how closely poses follow a fish."""

from __future__ import annotations

import contextlib
import io
import tempfile
from pathlib import Path

import numpy as np
from pxr import Sdf

import jostle
from jostle._cli import main

from .measure import Table, in_fresh_process, measured, seconds_of

FRAMES = 120
#: A result's suffix, and the options that make it.
BAKES = {
    "10,000 fish": (".usdc", "--count 10000"),
    "the same, 31 poses, no splashes": (".usdc", "--count 10000 --poses 31 --no-splashes"),
    "300 fish": (".usdc", "--count 300"),
    "300 fish, skinned": (".usdc", "--count 300 --skinned"),
    "300 fish, glTF": (".glb", "--count 300"),
}
POSE_COUNTS = (31, 128, 256, 1024, 4096)


def _bake(options: str, path: Path) -> tuple[float, float]:
    words = ["school", *options.split(), "--frames", "1", str(FRAMES), "-o", str(path)]
    with contextlib.redirect_stdout(io.StringIO()):
        seconds, megabytes, status = measured(lambda: main(words))
    if status:
        raise RuntimeError(f"jostle {' '.join(words)} failed")
    return seconds, megabytes


def _rewrite(path: Path) -> float:
    """No baker could be quicker than USD reading a finished bake and writing it again."""
    return seconds_of(lambda: Sdf.Layer.FindOrOpen(str(path)).Export(str(path.with_stem("again"))))


def _poses() -> None:
    school, body = jostle.School(200), jostle.FishBody()
    school.set_target([0, 4, 8], [(0, -2, 0), (20, -2, 0), (20, -2, 15)])
    postures = np.vstack([school.postures(time) for time in np.arange(1, 9, 0.21)])
    exact, air = body.shape(postures), postures[:, 5]
    print()
    table = Table(
        {"poses": "6", "median in water": "17.3f", "worst in water": "16.3f"}
        | {"median in the air": "19.3f", "worst in the air": "18.3f"}
    )
    for count in POSE_COUNTS:
        poses = jostle.PoseSet(body, count)
        errors = np.linalg.norm(body.shape(poses.postures)[poses.nearest(postures)] - exact, axis=2).max(
            axis=1
        )
        wet, dry = errors[air == 0], errors[air == 1]
        table.row(count, np.median(wet), wet.max(), np.median(dry), dry.max())


def run() -> None:
    table = Table(
        {
            f"{FRAMES} frames": "<32",
            "seconds": "8.2f",
            "file MB": "9.1f",
            "memory MB": "11.0f",
            "/ USD alone": "13.1f",
        }
    )
    for name, (suffix, options) in BAKES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"school{suffix}")
            seconds, megabytes = in_fresh_process(_bake, options, path)
            ratio = seconds / in_fresh_process(_rewrite, path) if suffix == ".usdc" else None
            table.row(name, seconds, path.stat().st_size / 1e6, megabytes, ratio)
    _poses()
