from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

from . import (
    baking,
    blender,
    checking,
    cursor,
    growth,
    models,
    placing,
    pouring,
    scale,
    schooling,
    shipped,
    strewing,
    turning,
    usd_press,
)
from .measure import CutOffError
from .peers import ENGINES
from .standard_drags import DRAGS


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description="Time Jostle beside its peers.")
    benchmarks: dict[str, Callable[[], None]] = {
        "move": lambda: placing.run(
            given.peers, models.load(given.models), given.drag or DRAGS, given.engine or ENGINES
        ),
        "turn": lambda: turning.run(given.peers, models.load(given.models), given.drag or DRAGS),
        "place": lambda: cursor.run(given.peers, models.load(given.models)),
        "scale": lambda: scale.run(given.peers, models.load(given.models)),
        "growth": lambda: growth.run(models.load(given.models), given.figure or [""]),
        "pour": lambda: pouring.run(given.peers, models.load(given.models), given.engine or ENGINES),
        "strew": lambda: strewing.run(given.peers, models.load(given.models)),
        "check": lambda: checking.run(given.peers, given.scene),
        "blender": blender.run,
        "maya": lambda: usd_press.run(given.peers),
        "school": schooling.run,
        "bake": baking.run,
        "shipped": lambda: shipped.run(Path("dist"), models.load(given.models), given.drag or DRAGS),
    }
    parser.add_argument(
        "only", nargs="*", metavar="NAME", help=f"any of {', '.join(benchmarks)}; by default all but shipped"
    )
    parser.add_argument(
        "--drag", action="append", choices=DRAGS, help="for move, turn and shipped; by default all"
    )
    parser.add_argument(
        "--engine", action="append", choices=ENGINES, help="for move and pour; by default all"
    )
    parser.add_argument(
        "--figure", action="append", metavar="WORD", help="for growth, the figures with this word"
    )
    parser.add_argument("--models", type=Path, help="a folder with kit/*.obj and scan/*.obj; else stand-ins")
    parser.add_argument("--scene", type=Path, help="the file for check; else a generated scene")
    parser.add_argument("--peers", type=Path, required=True, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if unknown := set(given.only) - {*benchmarks}:
        parser.error(f"no benchmark is called {unknown.pop()}")
    if given.models and not (given.models / "kit").is_dir():
        parser.error(f"{given.models} has no kit folder")
    failed = []
    for name in given.only or [name for name in benchmarks if name != "shipped"]:
        print(f"\n{name}", flush=True)
        began = time.perf_counter()
        try:
            benchmarks[name]()
        except (CutOffError, ChildProcessError) as error:
            print(f"The rest of {name} is left out, because {error}.")
            failed.append(name)
        print(f"({name} took {time.perf_counter() - began:.0f} seconds)")
    if failed:
        sys.exit(f"These did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
