"""The `join` command."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from pxr import UsdUtils

from ..usd._joining import BakedRange, join_ranges, spans
from .options import Commands, add_command
from .run import Run, counted, listed

#: The result names its ranges, and so cannot be a .usdz, which must hold all that it needs.
SUFFIXES = (".usd", ".usda", ".usdc")


def split(first: int, last: int, size: int) -> list[tuple[int, int]]:
    """Returns the first and last frame of each range of this size. The final one may be shorter."""
    return [(start, min(start + size - 1, last)) for start in range(first, last + 1, size)]


def _numbered(pattern: Path, expected: Sequence[tuple[int, int]] | None) -> list[Path]:
    """Returns the files whose names have a frame in place of the pattern's last #."""
    before, _, after = pattern.name.rpartition("#")
    if expected is None:
        name = re.compile(rf"{re.escape(before)}-?\d+{re.escape(after)}")
        if not (files := sorted(file for file in pattern.parent.iterdir() if name.fullmatch(file.name))):
            raise ValueError(f"{pattern}: there is no such file, with any frame in place of the #")
        return files
    named = {pattern.with_name(f"{before}{frames[0]}{after}"): frames for frames in expected}
    if missing := {str(file): frames for file, frames in named.items() if not file.is_file()}:
        raise ValueError(f"frames {spans(list(missing.values()))} are missing: bake {listed(list(missing))}")
    return list(named)


def _files(names: Sequence[Path], frames: Sequence[int] | None, every: int | None) -> list[Path]:
    if frames and frames[0] > frames[1]:
        raise ValueError(f"the frames are {frames[0]} to {frames[1]}, but must ascend")
    if every is not None and not (every > 0 and frames and all("#" in name.name for name in names)):
        raise ValueError("--every must be positive, and needs --frames and a name with a # in it")
    expected = split(frames[0], frames[1], every) if frames and every else None
    files = []
    for name in names:
        if name.is_file():
            files.append(name)
        elif "#" in name.name:
            files += _numbered(name, expected)
        else:
            raise ValueError(f"{name}: there is no such file")
    return files


def join(run: Run) -> None:
    given = run.arguments
    draft, files = run.draft(given.output, *SUFFIXES), _files(given.ranges, given.frames, given.every)
    run.protect(files)
    if wrong := [str(file) for file in files if file.suffix.lower() not in SUFFIXES]:
        raise ValueError(f"{listed(wrong)}: a range must end in {' or '.join(SUFFIXES)}")
    ranges, side_files = list(map(BakedRange.read, files)), run.side_files(given.output)
    # The ranges must share their scene, so one of them tells all the layers that the result builds on.
    run.protect(Path(layer.realPath) for layer in UsdUtils.ComputeAllDependencies(str(files[0]))[0])
    layer = join_ranges(
        ranges,
        given.frames,
        given.output.absolute(),
        lambda data: side_files.companion(".manifest.usda", data),
    )
    layer.Export(str(draft))
    if not all(take for _, take in ranges[0].marks("take")):
        run.notes.append(
            "These ranges were not baked by jostle school, so nothing says that they are one take."
        )
    first, last = round(layer.startTimeCode), round(layer.endTimeCode)
    run.lines.append(
        f"Joined {counted(len(ranges), 'range')} over frames {first} to {last}. The result reads its frames "
        "from their files, so keep those with it."
    )
    run.report |= {"frames": [first, last], "ranges": list(map(str, files))}


def add_commands(commands: Commands) -> None:
    example = '"shot.#.usdc" --frames 1001 1240 -o shot.usdc'
    parser = add_command(commands, "join", join, "join a school's baked ranges as USD value clips", example)
    parser.add_argument(
        "ranges", type=Path, nargs="+", metavar="RANGE", help="a bake; a # in its name stands for any frame"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help=".usd, .usda or .usdc"
    )
    parser.add_argument(
        "--frames",
        type=int,
        nargs=2,
        metavar=("FIRST", "LAST"),
        help="all that the ranges must hold (theirs)",
    )
    parser.add_argument(
        "--every", type=int, metavar="N", help="the # is each Nth frame from FIRST, and no other file is read"
    )
