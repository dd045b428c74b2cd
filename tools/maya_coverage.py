"""Prints how many lines of the Maya plug-in its tests have run, from the counts that GCC left in a build."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

PLUGIN = Path(__file__).resolve().parent.parent / "hosts/maya/plugin"


def lines_run(build: Path) -> dict[str, dict[int, bool]]:
    """Says for each line of code in each file whether it ran. A header's line may have run from any file."""
    files: dict[str, dict[int, bool]] = defaultdict(dict)
    for source in sorted(PLUGIN.glob("*.cpp")):
        notes = build / f"hosts/maya/CMakeFiles/jostle_maya_plugin.dir/plugin/{source.name}.gcno"
        if not notes.exists():
            sys.exit(f"{source.name} has not been built for coverage in {build}")
        command = ["gcov", "--json-format", "--stdout", str(notes)]
        report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        for file in report["files"]:
            path = Path(report["current_working_directory"], file["file"]).resolve()
            for line in file["lines"] if path.parent == PLUGIN else []:
                lines, number = files[path.name], line["line_number"]
                lines[number] = lines.get(number, False) or line["count"] > 0
    return files


def row(name: str, ran: list[bool]) -> str:
    return f"{name:24} {sum(ran):5} of {len(ran):5} {sum(ran) / len(ran):7.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder of the preset `standin`")
    parser.add_argument("--least", type=float, default=0, help="fail below this percentage in all")
    parser.add_argument("--missed", action="store_true", help="list the lines that never ran")
    arguments = parser.parse_args()
    files = lines_run(arguments.build)
    for name, lines in sorted(files.items()):
        missed = [number for number, ran in sorted(lines.items()) if arguments.missed and not ran]
        print(row(name, list(lines.values())), *missed)
    every = [ran for lines in files.values() for ran in lines.values()]
    print(row("The plug-in in all", every))
    if 100 * sum(every) < arguments.least * len(every):
        sys.exit(f"The tests must run at least {arguments.least:g}% of the plug-in's lines.")


if __name__ == "__main__":
    main()
