"""Runs clang-tidy on C++ files, a folder at a time.

Nearly all of clang-tidy's time on one file goes on the standard headers, so the files that the build compiles
as one are checked as one. They are joined end to end, because the static analyzer and a few other checks pass
over whatever the main file merely includes. Findings are reported at their places in the real files.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

#: Files that are compiled apart, but that are checked together to share their headers.
COMPANIONS = [
    ["benchmarks/peers.cpp", "tests/support/oracle.cpp"],
    ["tests/support/plain_oracle.cpp", "tests/fuzz/recording_fuzzer.cpp", "examples/cpp/slide.cpp"],
]


def _analyzer(settings: str) -> list[str]:
    # By default the analyzer skips a function that it has entered from a caller, however briefly. Among
    # joined files that is most functions, and more than half of the faults would be missed.
    options = ["-analyzer-inlining-mode=all", "-analyzer-config", settings]
    return [f"--extra-arg={word}" for option in options for word in ("-Xclang", option)]


#: The analyzer needs to enter the standard library to see a misused `unique_ptr` or `std::move`. But there it
#: spends most of its steps and loses many of its findings, so a second, longer pass stays in our own code.
PASSES = [
    _analyzer("max-nodes=4000"),
    [
        "--checks=-bugprone-*,-misc-*,-modernize-*,-performance-*,-readability-*",
        *_analyzer("c++-stdlib-inlining=false,max-nodes=25000"),
    ],
]


class Unit:
    """Source files, written end to end into one."""

    def __init__(self, sources: list[Path], path: Path) -> None:
        self.sources, self.path = sources, path
        texts = [source.read_text().removesuffix("\n") + "\n" for source in sources]
        path.write_text("".join(texts))
        #: For each line of the joined file, its place in its own.
        self.places = [
            f"{source}:{line + 1}"
            for source, text in zip(sources, texts, strict=True)
            for line in range(text.count("\n"))
        ]

    def check(self, options: list[str], flags: list[str]) -> str:
        """Returns the findings, or nothing if it passes."""
        folders = dict.fromkeys(f"-iquote{source.parent}" for source in self.sources)
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *options, str(self.path)]
        done = subprocess.run([*command, "--", *folders, *flags], capture_output=True, text=True, check=False)
        if not done.returncode:
            return ""
        report = done.stdout or f"clang-tidy failed on {self.path}\n{done.stderr}"
        return re.sub(rf"{re.escape(str(self.path))}:(\d+)", lambda at: self.places[int(at[1]) - 1], report)


def flags_of(commands: list[str]) -> list[str]:
    """The language, warnings, macros and include folders of all the targets together."""
    words = (word for command in commands for word in shlex.split(command.replace("-isystem ", "-isystem")))
    kept = dict.fromkeys(word for word in words if word.startswith(("-std", "-W", "-D", "-I", "-isystem")))
    return [*kept, "-Wno-unknown-warning-option"]


def group(sources: list[Path], compiled: list[Path]) -> list[list[Path]]:
    """Groups the sources as the build's unity files and COMPANIONS do."""
    unities = [file.read_text() for file in compiled if file.parent.name == "Unity"]
    joined = [re.findall(r'#include "(.*)"', text) for text in unities] + COMPANIONS
    groups = {source: [source] for source in sources}
    for names in joined:
        members = [member for name in names for member in groups.get(ROOT / name, [])]
        groups.update(dict.fromkeys(members, members))
    return list({members[0]: members for members in groups.values()}.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with a compile_commands.json")
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    entries = json.loads((build / "compile_commands.json").read_text())
    flags = flags_of([entry["command"] for entry in entries if "nanobind-static" not in entry["command"]])
    groups = group([path.resolve() for path in arguments.sources], [Path(entry["file"]) for entry in entries])

    (build / "tidy").mkdir(exist_ok=True)
    units = [Unit(files, build / "tidy" / f"{k}-{files[0].name}") for k, files in enumerate(groups)]
    # The longest go first, so that no core is left with a long one at the end.
    units.sort(key=lambda unit: -len(unit.places))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = [pool.submit(unit.check, options, flags) for options in PASSES for unit in units]
        # A finding in a header comes once from each unit that includes it.
        findings = dict.fromkeys(
            finding
            for report in reports
            for finding in re.split(r"^(?=.*: error: )", report.result(), flags=re.MULTILINE)
            if finding
        )
    print(*findings, sep="", end="")
    print(
        f"clang-tidy checked {len(arguments.sources)} files as {len(units)}, and found {len(findings)} faults"
    )
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
