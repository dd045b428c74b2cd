"""Runs clang-tidy on C++ files, many at a time.

On any one file clang-tidy spends most of its time in the standard headers, so files are checked together.
They are joined end to end, because the static analyzer and a few other checks pass over whatever the main
file merely includes. Findings are reported at their places in the real files.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

#: Each pattern joins the files whose paths it is the first to match. A unit can hold only one `main`, and
#: only one of the files that Highway includes again. Any other file is checked by itself.
UNITS = [
    r"src/(school|kit)/",
    r"src/(?!collision/farthest_point)",
    r"src/|hosts/|python/|examples/",
    r"tests/engine/soak/|tests/support/plain_oracle",
    r"benchmarks/|tests/support/",
    r"tests/",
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
        *_analyzer("c++-stdlib-inlining=false,max-nodes=8000"),
    ],
]


#: The same two passes with the analyzer's own budget of steps, which takes many times as long.
DEEP_PASSES = [[re.sub(r"max-nodes=\d+", "max-nodes=225000", word) for word in words] for words in PASSES]


def movable_text(source: Path) -> str:
    """The file's text, with the full path of each header that it includes from its own folder."""

    def anchored(include: re.Match[str]) -> str:
        header = source.parent / include[1]
        return f'#include "{header}"' if header.exists() else include[0]

    return re.sub(r'#include "(.*?)"', anchored, source.read_text().removesuffix("\n") + "\n")


def check(sources: list[Path], options: list[str], flags: list[str]) -> str:
    """Returns the findings in the files, joined into one."""
    texts = [movable_text(source) for source in sources]
    places = [
        f"{source}:{line + 1}"
        for source, text in zip(sources, texts, strict=True)
        for line in range(text.count("\n"))
    ]
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder, "joined.cpp")
        joined.write_text("".join(texts))
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *options, str(joined)]
        done = subprocess.run([*command, "--", *flags], capture_output=True, text=True, check=False)
    if not done.returncode:
        return ""
    report = done.stdout or f"clang-tidy failed on {sources[0]} and its neighbours\n{done.stderr}"
    return re.sub(rf"{re.escape(str(joined))}:(\d+)", lambda at: places[int(at[1]) - 1], report)


def check_unit(sources: list[Path], options: list[str], flags: list[str]) -> str:
    """File-local names are unique only within a folder, so a unit that does not compile is taken apart."""
    report = check(sources, options, flags)
    folders = dict.fromkeys(source.parent for source in sources)
    if len(folders) == 1 or not (error := re.search(r".*\[clang-diagnostic-.*", report)):
        return report
    print(
        f"Checking {len(folders)} folders apart, which is slower, due to: {error[0]}",
        flush=True,
    )
    return "".join(
        check([one for one in sources if one.parent == folder], options, flags) for folder in folders
    )


def flags_of(commands: list[str]) -> list[str]:
    """The language, warnings, macros and include folders of all the targets together."""
    words = (word for command in commands for word in shlex.split(command.replace("-isystem ", "-isystem")))
    kept = dict.fromkeys(word for word in words if word.startswith(("-std", "-W", "-D", "-I", "-isystem")))
    return [*kept, "-Wno-unknown-warning-option"]


def group(sources: list[Path]) -> list[list[Path]]:
    """The longest unit comes first, so that no core is left with it at the end."""
    units: dict[str, list[Path]] = {}
    # Highway's settings must come before any other use of its headers.
    for source in sorted(sources, key=lambda file: ("<hwy/foreach_target.h>" not in file.read_text(), file)):
        name = source.relative_to(ROOT).as_posix()
        units.setdefault(next((unit for unit in UNITS if re.match(unit, name)), name), []).append(source)
    return sorted(units.values(), key=lambda files: -sum(file.stat().st_size for file in files))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with a compile_commands.json")
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--deep", action="store_true", help="give the analyzer its full budget of steps")
    arguments = parser.parse_args()
    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    flags = flags_of([entry["command"] for entry in entries if "nanobind-static" not in entry["command"]])
    units = group([path.resolve() for path in arguments.sources])
    passes = DEEP_PASSES if arguments.deep else PASSES
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = [pool.submit(check_unit, unit, options, flags) for options in passes for unit in units]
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
