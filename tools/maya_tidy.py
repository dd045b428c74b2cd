"""Runs tools/tidy.py's checks on the code that needs Maya's headers, but for those that these defeat."""

from __future__ import annotations

import json
import sys
from pathlib import Path

import tidy

#: Comparing the iterators of Maya's arrays is ambiguous in C++20, so loops over them must count.
FOR_USERS = ["modernize-loop-convert"]
#: The stand-in defines Maya's functions, whose declarations it cannot change.
FOR_DEFINITIONS = [
    *FOR_USERS,
    "performance-trivially-destructible",
    "performance-unnecessary-value-param",
    "readability-inconsistent-declaration-parameter-name",
    "readability-make-member-function-const",
]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: maya_tidy.py BUILD, which is the build folder of the preset `standin`")
    entries = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    flags = tidy.flags_of([entry["command"] for entry in entries])
    standin = sorted(tidy.ROOT.glob("tests/maya/standin/*.cpp"))
    definitions = [file for file in standin if '"standin/api.h"' in file.read_text()]
    units = [
        (sorted(tidy.ROOT.glob("hosts/maya/plugin/*.cpp")), FOR_USERS),
        (definitions, FOR_DEFINITIONS),
        ([file for file in standin if file not in definitions], FOR_USERS),
        (sorted(tidy.ROOT.glob("tests/maya/plugin/*.cpp")), FOR_USERS),
    ]
    first, second = tidy.PASSES
    findings = ""
    for files, left_out in units:
        findings += tidy.check(files, [*first, "--checks=-" + ",-".join(left_out)], flags)
        findings += tidy.check(files, second, flags)
    count = sum(len(files) for files, _ in units)
    print(f"{findings}clang-tidy checked {count} files, and found {findings.count(': error: ')} faults")
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
