"""The audit for scripts, such as a publish check. Its reports are the same as those of `jostle audit`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from .common import in_scene_units, load, plugin

if TYPE_CHECKING:
    from jostle import report
else:
    from .jostle import report  # the module ships a copy

_WRITERS = {".json": report.to_json, ".csv": report.to_csv, ".txt": report.to_text}


def metres_per_unit() -> float:
    return 0.01 / in_scene_units(1)


def findings(**flags: object) -> list[report.Line]:
    """Returns every fault, with those that are meant last. The flags are those of `jostleAudit`."""
    load()
    words = plugin.jostleAudit(listMeant=True, **flags) or []
    rows = (words[k : k + 5] for k in range(0, len(words), 5))
    return [
        report.Line(name, kind, float(amount), other or None, bool(meant))
        for name, kind, amount, other, meant in rows
    ]


def describe(line: report.Line) -> str:
    """Returns a sentence, in which each prop has only the last name of its path."""
    line = line._replace(name=_short(line.name), other=line.other and _short(line.other))
    return f"{line.name} {report.describe(line, metres_per_unit())}{' (meant)' * line.meant}"


def _short(path: str) -> str:
    """An instancer's point keeps the instancer's name, and a prim its path in the stage."""
    return path.partition(",")[2] or "".join(path.split("|")[-2 if path.endswith("]") else -1 :])


def export(lines: Iterable[report.Line], file: str | Path) -> None:
    """Writes JSON, CSV or text, as the end of the file's name says."""
    if (write := _WRITERS.get(Path(file).suffix.lower())) is None:
        raise ValueError(f'"{Path(file).name}" must end in {" or ".join(_WRITERS)}')
    try:
        Path(file).write_text(write(lines, metres_per_unit()), encoding="utf-8")
    except OSError as error:
        raise ValueError(f'could not write "{file}": {error.strerror}') from error
