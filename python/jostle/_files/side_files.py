"""The files that a result needs beside it, such as a material library or a texture that was embedded."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Callable, Collection
from pathlib import Path

#: Windows allows none of these in a name, and OBJ and USD would misread the rest.
_UNSAFE = re.compile(r'[\x00-\x20<>:"/\\|?*#@%\[\]]')


def _in_place(path: Path) -> Path:
    path.parent.mkdir(exist_ok=True)
    return path


class SideFiles:
    """Names them after the result. Each call returns the file's final, absolute path.

    Args:
        result: The final path of the result.
        draft: Returns where to write what will become a path. By default that is the path itself.
        inputs: Their names are not used.
    """

    def __init__(
        self, result: Path, draft: Callable[[Path], Path] = _in_place, inputs: Collection[Path] = ()
    ) -> None:
        self.result, self._draft, self._inputs = result, draft, inputs
        #: What the user should know of the files.
        self.notes: list[str] = []
        self._stem = _UNSAFE.sub("_", result.stem)
        self._paths: dict[tuple[Path, bytes], Path] = {}

    def companion(self, suffix: str, data: bytes) -> Path:
        """Writes `out.mtl` for `out.obj`."""
        return self._write(self.result.with_name(self._stem + suffix), data)

    def texture(self, name: str, data: bytes) -> Path:
        """Writes `out_textures/name` for `out.usd`."""
        safe = _UNSAFE.sub("_", name).strip(".") or "texture"
        return self._write(self.result.with_name(f"{self._stem}_textures") / safe, data)

    def _is_taken(self, path: Path) -> bool:
        # Windows and macOS do not tell capitals apart.
        return any(str(path).casefold() == str(one).casefold() for one in self._paths.values()) or (
            path.exists() and any(map(path.samefile, filter(os.path.exists, self._inputs)))
        )

    def _write(self, wanted: Path, data: bytes) -> Path:
        """The same bytes under the same name are written once. Other bytes get a number."""
        if (wanted, data) not in self._paths:
            numbered = (wanted.with_stem(f"{wanted.stem}_{number}") for number in itertools.count(2))
            path = next(itertools.filterfalse(self._is_taken, itertools.chain([wanted], numbered)))
            self._draft(path).write_bytes(data)
            self._paths[wanted, data] = path
        return self._paths[wanted, data].absolute()
