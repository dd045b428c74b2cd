from __future__ import annotations

import argparse
from pathlib import Path

from . import models, placing, pouring, schooling
from .standard_drags import DRAGS

NAMES = [*DRAGS, "pour", "school"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description="Time Jostle beside its peers.")
    parser.add_argument("only", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; by default all")
    parser.add_argument("--models", type=Path, help="a folder with kit/*.obj and scan/*.obj; else stand-ins")
    parser.add_argument("--peers", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    names = arguments.only or NAMES
    if unknown := set(names) - {*NAMES}:
        parser.error(f"no benchmark is called {unknown.pop()}")
    if arguments.models and not (arguments.models / "kit").is_dir():
        parser.error(f"{arguments.models} has no kit folder")
    if drags := [name for name in names if name in DRAGS]:
        placing.run(arguments.peers, models.load(arguments.models), drags)
    if "pour" in names:
        pouring.run(arguments.peers)
    if "school" in names:
        schooling.run()


if __name__ == "__main__":
    main()
