"""Checks that the C++ keeps to its layers, by reading its #include lines."""

from __future__ import annotations

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

_CORE = ["base", "geometry", "collision", "scene"]
#: For each folder of src/, the others that it may include. Every folder may include the public headers.
LAYERS = {
    "base": [],
    "geometry": _CORE[:1],
    "collision": _CORE[:2],
    "scene": _CORE[:3],
    "contact": _CORE,
    "drag": [*_CORE, "contact"],
    "dressing": [*_CORE, "contact", "drag"],
    "school": [*_CORE, "contact"],
    "replay": [*_CORE, "contact", "drag", "dressing"],
    "preview": _CORE,
    "kit": [],
}
#: Every folder of src/ may include this too, since any of them may have a long loop.
SAFEPOINT = Path("src/base/safepoint.h")
#: These include nothing from src/.
PUBLIC = ["include", "python", "hosts", "examples"]


def read_includes(root: Path) -> dict[Path, list[Path]]:
    """For each file, those of the project that it includes. Paths are relative to the root."""
    includes = {}
    for file in sorted(file for top in ["src", *PUBLIC] for file in (root / top).rglob("*")):
        if file.suffix in (".h", ".cpp"):
            names = re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', file.read_text(), re.MULTILINE)
            folders = [file.parent, root / "include", root / "hosts/maya", root / "src"]
            found = (next(filter(Path.is_file, (path / name for path in folders)), None) for name in names)
            includes[file.relative_to(root)] = [path.resolve().relative_to(root) for path in found if path]
    return includes


def layer_of(file: Path) -> str | None:
    return file.parts[1] if file.parts[0] == "src" else None


def faults(root: Path) -> Iterator[str]:
    includes = read_includes(root.resolve())
    for file, headers in includes.items():
        own = layer_of(file)
        if own and own not in LAYERS:
            yield f"{file} is in no layer; add its folder to tools/layers.py"
            continue
        allowed = [None, own, *LAYERS.get(own or "", [])]
        for header in headers:
            if layer_of(header) not in allowed and not (own and header == SAFEPOINT):
                yield f"{file} may not include {header}"
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        yield f"these headers include each other: {', '.join(map(str, error.args[1][1:]))}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent)) or 0)
