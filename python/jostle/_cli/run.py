"""One run of a command: what it says, and files that appear whole or not at all."""

from __future__ import annotations

import argparse
import os
import secrets
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType

from tqdm import tqdm

from .. import _stopping
from .._arguments import Progress
from .._files import Document, Reading, open_document
from .._files.document import Up
from .._files.models import Fitted, Space, read_model
from .._files.side_files import SideFiles
from .._layout.model import Cycle

_AXES: dict[str | None, Up] = {"y": (0, 1, 0), "z": (0, 0, 1)}
_IN_USE = "another program has it open; close it there, or give another name"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def reason_lines(reasons: Mapping[str, str], verbose: bool) -> list[str]:
    """A sentence for each name and the words of its reason. Unless `verbose`, ten of each kind are enough."""
    by_words: dict[str, list[str]] = defaultdict(list)
    for name, words in reasons.items():
        by_words[words].append(name)
    lines = []
    for words, names in by_words.items():
        shown = names if verbose else names[:10]
        lines += [f"  {name} {words}." for name in shown]
        if len(shown) < len(names):
            lines.append(f"  The same goes for {len(names) - len(shown):,} more; --verbose lists them.")
    return lines


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Shown on a terminal, once the work has taken half a second."""
    shape = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    with tqdm(desc=title, total=1000, bar_format=shape, delay=0.5, leave=False, disable=None) as bar:

        def hear(share: float) -> None:
            _stopping.check()
            bar.update(int(1000 * share) - bar.n)

        yield hear


@contextmanager
def _writing(path: Path, denied: str | None) -> Iterator[None]:
    """Makes a failure name the output, and not its draft. `denied` explains a PermissionError."""
    try:
        yield
    except OSError as error:
        cause = denied if denied and isinstance(error, PermissionError) else error.strerror
        raise ValueError(f"{path} cannot be written: {cause}") from error


def _check_replaceable(path: Path) -> None:
    """Windows replaces neither a read-only file nor one that is open."""
    if sys.platform == "win32" and path.exists():
        if not os.access(path, os.W_OK):
            raise ValueError(f"{path} cannot be written: it is read-only")
        with _writing(path, denied=_IN_USE):
            path.rename(path)  # which changes nothing, but needs the same rights


class Run:
    """Each output is written under another name beside its place, and all are renamed once all are whole."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        #: The result, as words and for --json.
        self.lines: list[str] = []
        self.report: dict[str, object] = {}
        self.skipped: list[str] = []
        #: What else the user should know, for standard error.
        self.notes: list[str] = []
        self._inputs: list[Path] = []
        self._drafts: dict[Path, Path] = {}

    def protect(self, inputs: Iterable[Path]) -> None:
        self._inputs += filter(os.path.exists, inputs)
        for output in filter(os.path.exists, self._drafts):
            if any(map(output.samefile, self._inputs)):
                raise ValueError(f"{output} is part of the input, which is never changed; give another name")

    def _read(self, path: Path) -> Document:
        given = self.arguments
        self.protect([path])
        document = open_document(path, Reading(given.time, given.purpose, given.subdivide))
        self.protect(document.inputs)
        self.skipped += document.layout.skipped
        self.report["skipped"] = self.skipped
        return document

    def open(self, path: Path) -> Document:
        """Opens the scene."""
        document = self._read(path)
        document.layout.up = _AXES.get(self.arguments.up, document.layout.up)
        return document

    def model(
        self,
        path: Path,
        space: Space,
        cycle: Cycle | None = None,
        up: str | None = None,
        keeps_size: bool = True,
    ) -> Fitted:
        """Reads another file for the scene, and tells the user what was converted or lost.

        `up` is "y" or "z", for a file that states none. By default it is what --up says. Without
        `keeps_size` the caller fits the model anew, so the user is not told of the conversion.
        """
        document = self._read(path)
        fitted = read_model(document, space, cycle, _AXES.get(up or self.arguments.up))
        textures = [one for material in fitted.model.materials() for one in material.textures.values()]
        self.protect([*document.inputs, *(texture.file for texture in textures if texture.file)])
        notes = [
            fitted.conversion if keeps_size else "",
            *(f"{path.name}: {note}" for note in fitted.model.notes),
        ]
        self.notes += [note for note in notes if note and note not in self.notes]
        return fitted

    def draft(self, path: Path, *suffixes: str) -> Path:
        """Where to write what will become `path`. Ask early, so that a bad name costs no work."""
        if suffixes and path.suffix.lower() not in suffixes:
            raise ValueError(f"{path} must end in {' or '.join(suffixes)}")
        if path.exists() and not path.is_file():
            raise ValueError(f"{path} is there already, and is not a file")
        if not path.parent.is_dir():
            raise ValueError(f"{path} cannot be written: there is no folder {path.parent}")
        return self._draft_in(path.parent, path)

    def withdraw(self, path: Path) -> None:
        """Gives up an output that `draft` has checked, because another run will write it."""
        del self._drafts[path]

    def side_files(self, result: Path) -> SideFiles:
        """Returns what writes the other files of a result. They appear with it, or not at all."""

        def draft(path: Path) -> Path:
            if os.path.lexists(path.parent):
                return self.draft(path)
            return self._draft_in(result.parent, path)

        files = SideFiles(result, draft, self._inputs)
        files.notes = self.notes
        return files

    def _draft_in(self, folder: Path, path: Path) -> Path:
        draft = folder / f".jostle-{secrets.token_hex(6)}{path.suffix.lower()}"
        with _writing(path, denied="its folder is read-only"):
            draft.touch()  # on Windows, os.access calls every folder writable
            draft.unlink()
        self._drafts[path] = draft
        self.protect([])
        _check_replaceable(path)
        return draft

    def picture_draft(self) -> Path | None:
        return self.draft(self.arguments.picture, ".png", ".gif") if self.arguments.picture else None

    def __enter__(self) -> Run:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            _stopping.check()
            finished = self._drafts if kind is None else {}
            for path in finished:
                _check_replaceable(path)
            for path, draft in finished.items():
                with _writing(path, denied=_IN_USE if sys.platform == "win32" else None):
                    if path.exists():
                        shutil.copymode(path, draft)
                    path.parent.mkdir(exist_ok=True)
                    draft.replace(path)
                self.lines.append(f"Wrote {path}")
            if self._drafts:
                self.report["wrote"] = list(map(str, self._drafts))
        finally:
            for draft in self._drafts.values():
                draft.unlink(missing_ok=True)
