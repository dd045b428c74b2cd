"""Writes a school's bake as a job for a farm, in Open Job Description's 2023-09 schema.

The settings are embedded in the job. No text of the user's stands in a format string, where "{{" would begin
an expression: paths and the shot's name are parameters, and the settings' braces are escaped as JSON.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from .._direction import SCHOOL_MOTION
from . import joining
from .options import Parser
from .run import Run, counted
from .school_settings import VERSION
from .school_species import Species

#: The specification's limits on the values of a task's parameter, and on the length of a job's name.
MAX_TASKS, MAX_NAME = 1024, 128
#: Each task swims from the start to its own range, so short ranges waste work.
FRAMES_PER_TASK = 100

#: Refuses a first and a last frame if one bake cannot hold them.
SizeCheck: TypeAlias = Callable[[int, int], None]


def add_job_flags(parser: Parser) -> None:
    group = parser.add_argument_group("the farm")
    group.add_argument(
        "--job", type=Path, metavar="FILE", help="bake nothing, but write an Open Job Description job (.json)"
    )
    group.add_argument(
        "--frames-per-task",
        type=int,
        metavar="N",
        help=f"({FRAMES_PER_TASK}, or fewer if one bake cannot hold them)",
    )
    group.add_argument(
        "--use-file",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "FILE"),
        help="read FILE wherever the settings name the file NAME; repeat it",
    )


def _usual_size(check_size: SizeCheck) -> int:
    for size in range(FRAMES_PER_TASK, 1, -1):
        with contextlib.suppress(ValueError):
            check_size(1, size)
            return size
    return 1


class Job:
    """A job that is being written. Making one checks the flags, so that a mistake costs no work."""

    def __init__(self, run: Run, first: int, last: int, check_size: SizeCheck) -> None:
        given = self._given = run.arguments
        if given.picture:
            raise ValueError("a job makes no picture; give --job or --picture")
        if given.output.suffix.lower() not in joining.SUFFIXES:
            raise ValueError(
                f"{given.output} must end in {' or '.join(joining.SUFFIXES)} for a job to join it"
            )
        if len(given.output.stem) > MAX_NAME or not given.output.stem.isprintable():
            raise ValueError(f"{given.output} names the job, so it may have {MAX_NAME} plain letters at most")
        self._size = _usual_size(check_size) if given.frames_per_task is None else given.frames_per_task
        if self._size < 1:
            raise ValueError(f"--frames-per-task is {self._size}, but must be positive")
        check_size(first, min(last, first + self._size - 1))
        if last - first >= MAX_TASKS * self._size:
            raise ValueError(
                f"frames {first} to {last} in ranges of {self._size} are past the limit of "
                f"{MAX_TASKS:,} tasks; raise --frames-per-task"
            )
        self._run, self._ranges = run, joining.split(first, last, self._size)
        self._draft = run.draft(given.job, ".json")
        self._values_file = given.job.with_suffix(".parameters.json")
        self._values_draft = run.draft(self._values_file)
        #: The name of the parameter for each file that the settings name.
        self._inputs: dict[Path, str] = {}

    @classmethod
    def asked_for(cls, run: Run, first: int, last: int, check_size: SizeCheck) -> Job | None:
        if run.arguments.frames_per_task is not None and not run.arguments.job:
            raise ValueError("--frames-per-task needs --job")
        return cls(run, first, last, check_size) if run.arguments.job else None

    def _stand_in(self, setting: str, file: Path) -> str:
        """Returns what the embedded settings call a file, which --use-file then gives its place."""
        label = setting.title().replace("_", "")
        taken = sum(name.rstrip("0123456789") == label for name in self._inputs.values())
        return (
            f"<{self._inputs.setdefault(Path(os.path.abspath(file)), label + str(taken + 1) * bool(taken))}>"
        )

    def _embedded(self, species: Species, names: dict[Species, str]) -> dict[str, str]:
        def plain(setting: str, value: object) -> object:
            if isinstance(value, list):
                return [plain(setting, one) for one in value]
            return self._stand_in(setting, value) if isinstance(value, Path) else value

        given = species.settings | {"name": species.prim_name, "motion": SCHOOL_MOTION}
        given["yields_to"] = [f"<{names[leader]}>" for leader in species.leaders]
        settings = {"version": VERSION} | {name: plain(name, value) for name, value in given.items()}
        # No table ends where another does, so only text can hold two braces together.
        lines = [f"{json.dumps(name)}: {json.dumps(value, default=str)}" for name, value in settings.items()]
        data = (
            "{\n" + ",\n".join(lines).replace("{{", r"\u007b\u007b").replace("}}", r"\u007d\u007d") + "\n}\n"
        )
        return {"name": names[species], "type": "TEXT", "filename": f"{names[species]}.json", "data": data}

    def _range_file(self, frame: str) -> str:
        return "{{Param.Folder}}/{{Param.Name}}." + frame + ".usdc"

    def _bake_step(self, cast: Sequence[Species]) -> dict[str, Any]:
        names = {one: f"School{k}" for k, one in enumerate(reversed(cast), 1)}
        files = [self._embedded(one, names) for one in names]
        words = ["school", "--settings", "{{Task.File.School1}}", *_reading_flags(self._given)]
        for name in list(names.values())[1:]:
            words += ["--use-file", f"<{name}>", "{{Task.File." + name + "}}"]
        for name in self._inputs.values():
            words += ["--use-file", f"<{name}>", "{{Param." + name + "}}"]
        words += ["--frames", "{{Task.Param.First}}", "{{Task.Param.Last}}"]
        words += ["-o", self._range_file("{{Task.Param.First}}")]
        ends = zip(("First", "Last"), zip(*self._ranges, strict=True), strict=True)
        return {
            "name": "Bake",
            "parameterSpace": {
                "taskParameterDefinitions": [
                    {"name": name, "type": "INT", "range": frames} for name, frames in ends
                ],
                "combination": "(First, Last)",
            },
            "script": _running(words) | {"embeddedFiles": files},
        }

    def _join_step(self) -> dict[str, Any]:
        words = ["join", self._range_file("#"), "--frames", str(self._ranges[0][0]), str(self._ranges[-1][1])]
        words += [
            "--every",
            str(self._size),
            "-o",
            "{{Param.Folder}}/{{Param.Name}}" + self._given.output.suffix,
        ]
        return {"name": "Join", "dependencies": [{"dependsOn": "Bake"}], "script": _running(words)}

    def _path_parameter(self, name: str, path: Path, kind: str, flow: str) -> dict[str, str]:
        """A default may lie only within the job's own folder."""
        home = Path(os.path.abspath(self._given.job)).parent
        default = {"default": path.relative_to(home).as_posix()} if path.is_relative_to(home) else {}
        return {"name": name, "type": "PATH", "objectType": kind, "dataFlow": flow} | default

    def write(self, cast: Sequence[Species]) -> None:
        given, steps = self._given, [self._bake_step(cast), self._join_step()]
        folder = Path(os.path.abspath(given.output)).parent
        parameters = [
            self._path_parameter("Folder", folder, "DIRECTORY", "INOUT")
            | {"description": "Where the ranges and the joined file go."},
            {
                "name": "Name",
                "type": "STRING",
                "default": given.output.stem,
                "description": "What they are called.",
            },
            *(self._path_parameter(name, file, "FILE", "IN") for file, name in self._inputs.items()),
            {
                "name": "Jostle",
                "type": "STRING",
                "default": "jostle",
                "description": "The command on a worker.",
            },
        ]
        job = {
            "specificationVersion": "jobtemplate-2023-09",
            "name": "{{Param.Name}}",
            "description": "Bakes a school of fish in ranges of frames, and joins them as USD value clips.",
            "parameterDefinitions": parameters,
            "steps": steps,
        }
        values = {"Folder": str(folder)} | {name: str(file) for file, name in self._inputs.items()}
        for draft, content in ((self._draft, job), (self._values_draft, values)):
            draft.write_text(json.dumps(content, indent=2) + "\n", "ascii")
        self._run.withdraw(given.output)
        first, last = self._ranges[0][0], self._ranges[-1][1]
        self._run.lines.append(
            f"The job bakes frames {first} to {last} in {counted(len(self._ranges), 'task')}, and joins "
            f"them as {given.output}. Submit it with the paths in {self._values_file}."
        )
        self._run.report |= {"frames": [first, last], "ranges": self._ranges}


def _reading_flags(given: argparse.Namespace) -> list[str]:
    """These say how the scene is read, and are no settings."""
    values = {name: getattr(given, name) for name in ("up", "time", "purpose", "subdivide")}
    return [f"--{name}={value}" for name, value in values.items() if value is not None]


def _running(words: list[str]) -> dict[str, Any]:
    """No shell comes between, so the words reach the command as they are on every system."""
    action = {"command": "{{Param.Jostle}}", "args": words, "cancelation": {"mode": "NOTIFY_THEN_TERMINATE"}}
    return {"actions": {"onRun": action}}
