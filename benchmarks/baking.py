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

from .measure import in_fresh_process, measured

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
    return measured(lambda: Sdf.Layer.FindOrOpen(str(path)).Export(str(path.with_stem("again"))))[0]


def _poses() -> None:
    school, body = jostle.School(200), jostle.FishBody()
    school.set_target([0, 4, 8], [(0, -2, 0), (20, -2, 0), (20, -2, 15)])
    postures = np.vstack([school.postures(time) for time in np.arange(1, 9, 0.21)])
    exact, air = body.shape(postures), postures[:, 5]
    print(f"\n{'poses':>6}{'in water: median':>18}{'worst':>8}{'in the air: median':>20}{'worst':>8}")
    for count in POSE_COUNTS:
        poses = jostle.PoseSet(body, count)
        errors = np.linalg.norm(body.shape(poses.postures)[poses.nearest(postures)] - exact, axis=2).max(
            axis=1
        )
        wet, dry = errors[air == 0], errors[air == 1]
        print(f"{count:6}{np.median(wet):18.3f}{wet.max():8.3f}{np.median(dry):20.3f}{dry.max():8.3f}")


def run() -> None:
    print(f"{f'{FRAMES} frames':32}{'seconds':>8}{'file MB':>9}{'memory MB':>11}{'/ USD alone':>13}")
    for name, (suffix, options) in BAKES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"school{suffix}")
            seconds, megabytes = in_fresh_process(_bake, options, path)
            ratio = f"{seconds / in_fresh_process(_rewrite, path):13.1f}" if suffix == ".usdc" else ""
            print(
                f"{name:32}{seconds:8.2f}{path.stat().st_size / 1e6:9.1f}{megabytes:11.0f}{ratio}", flush=True
            )
    _poses()
