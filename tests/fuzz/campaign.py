"""Runs fuzzers side by side, once they are built: campaign.py [SECONDS [NAME...]].

Each keeps its log, the inputs that it has learnt from, and any that fails, in a folder of build/fuzz.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import jostle
from jostle._shapes import box, sheet, translation

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/fuzz"
CHECKSUM_BYTES = 16


def recordings():
    """Yields one of version 1, and then some of today's, which between them use every option and event."""
    yield (ROOT / "tests/python/version-1.jostle").read_bytes()
    locks = jostle.Locks(rotate=(True, False, False))
    for options in (
        {"carry": True, "sink": 0.1},
        {"push": [3], "tilt": True, "snap": (0.25, 0.5, 0.1)},
        {"push_groups": [[3, 4]], "load": [2], "within": [(1, 0, 0), (0, 0, 1)], "time_budget": 1e-9},
        {"locks": [locks], "ignore": [2], "pivot": (0, 0, 0), "give_way": False},
    ):
        scene = jostle.Scene()
        scene.add_on_demand([[(-9, -1, -9), (9, 0, 9)]], [np.eye(4)], lambda _: jostle.Mesh(*sheet(18)))
        places = [(0, 0.5, 0), (0, 1.5, 0), (1.5, 0.5, 0), (3, 0.5, 0), (-1, 0.5, 0)]
        scene.add_many(jostle.Mesh(*box()), [translation(*place) for place in places])
        with scene.grab([1], record=True, **options) as drag:
            drag.move((2, -1, 0))
            scene.set_matrix(5, translation(2, 0.5, 1.2))
            drag.rotate((0, 1, 0), 0.5)
            scene.remove(5)
            drag.place((5, 9, 5), (0, -1, 0), align=True, spin=1)
            drag.scale((1.2, 1, 1), through=True)
        yield drag.recording()


def geometry_files():
    """Yields one for each thing that such a file holds, without its checksum."""
    cube, water = jostle.Mesh(*box()), sheet(9)
    for parts in (
        {"obstacles": [(cube, translation(2, -2, z)) for z in (0, 2)]},
        {"moving_obstacles": [jostle.MovingObstacle(cube, [0, 1], [translation(2, -2, z) for z in (-2, 2)])]},
        {"surface": jostle.WaterSurface([0, 1], [water.points, water.points + 0.1], water.triangles)},
        {"shapes": ([0], [(cube, np.diag([3, 2, 3, 1]))])},
    ):
        description = jostle.ShotDescription(settings={"count": 3}, **parts)
        _, geometry = jostle.save_settings(BUILD / "seed.toml", description)
        yield geometry.read_bytes()[:-CHECKSUM_BYTES]


#: The seeds of those that engine_fuzzer.cpp serves. files.py serves the rest, and has their seeds.
IN_THE_ENGINE = {"recording": recordings, "geometry": geometry_files}
IN_PYTHON = ["obj", "mtl", "glb", "gltf", "settings", "stl", "ply", "fbx", "usd", "pickle"]


def fuzz(name, seconds):
    """Returns whether it found nothing."""
    folder = BUILD / name
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    if name in IN_THE_ENGINE:
        for number, seed in enumerate(IN_THE_ENGINE[name]()):
            (corpus / f"seed-{number}").write_bytes(seed)
        command = [BUILD / "tests/fuzz/engine_fuzzer", "-timeout=30", "-malloc_limit_mb=64", "-max_len=16384"]
    else:
        command = [sys.executable, ROOT / "tests/fuzz/files.py", name]
    # Some inputs take a hundred times as long as others, and are then tried less often.
    command += ["-entropic_scale_per_exec_time=1"]
    command += [f"-max_total_time={seconds}", f"-artifact_prefix={folder}/", "-print_funcs=0", corpus]
    with (log := folder / "log").open("w") as file:
        status = subprocess.run(command, stdout=file, stderr=file, check=False).returncode
    done = re.search(r"Done (\d+) runs", log.read_text(errors="replace"))
    passed = status == 0 and done is not None
    print(f"{name}: " + (f"no fault in {done[1]} inputs" if passed else f"FAILED; see {log}"), flush=True)
    return passed


def main(seconds=60, *names):
    known = [*IN_THE_ENGINE, *IN_PYTHON]
    if not str(seconds).isdigit() or not int(seconds) or not {*names} <= {*known}:
        sys.exit(f"Give a number of seconds, and then any of: {' '.join(known)}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda name: fuzz(name, seconds), names or known))
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
