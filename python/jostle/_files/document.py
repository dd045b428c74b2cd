"""What the formats have in common."""

from __future__ import annotations

import logging
import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeAlias

from .._arguments import Floats, Integers
from .._layout import Layout, Prop
from .._layout.animation import Animation
from .._layout.layout import Painted
from .._layout.model import Cycle, Model
from .._layout.names import component
from .._layout.props import Rules
from .side_files import SideFiles

Up: TypeAlias = tuple[float, float, float]

#: Files of every format but USD are held in memory whole.
MAX_FILE_BYTES = 2 << 30

# Without a handler, an empty text would print a warning about characters that could not be decoded.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Reading:
    time: float | None = None
    purpose: str = "render"
    subdivide: int = 0


class Document(ABC):
    """A scene file in memory. It takes one edit, which `layout` does not show, and is then saved."""

    #: What a result may be saved as.
    SUFFIXES: ClassVar[tuple[str, ...]]
    HAS_INSTANCERS: ClassVar[bool] = False
    #: Whether the format can state its unit and its up axis.
    HAS_UNITS: ClassVar[bool] = True
    #: What most files of the format have, for a model that states no up axis. None means the scene's.
    USUAL_UP: ClassVar[Up | None] = (0, 1, 0)
    layout: Layout

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, self.reading = path, reading
        #: Every file that the scene is made of; none may be written over.
        self.inputs = [path]
        self.rules: Rules = MovableRules(self)
        #: Whether the file itself says what `layout` has for its unit, and for its up axis.
        self.states_unit = self.states_up = self.HAS_UNITS
        #: What an edit could not keep, for the user to be told.
        self.notes: list[str] = []
        #: Whoever saves under a draft's name sets this first, so that other files are named after the result.
        self.side_files: SideFiles | None = None

    def beside(self, path: Path) -> SideFiles:
        """Returns what writes the other files of a result that is being saved at `path`."""
        return self.side_files or SideFiles(path, inputs=self.inputs)

    def check_editable(self) -> None:  # noqa: B027
        """Refuses a scene whose format is only read. Ask early, so that the refusal costs no work."""

    def movable(self, name: str) -> list[str]:
        """What must move to move `name`."""
        return [name]

    def squaring(self, names: Sequence[str]) -> dict[str, Floats]:
        """Tiny world moves to make before turning things, where the file could not otherwise be exact."""
        return {}

    @abstractmethod
    def move(self, moves: Mapping[str, Floats]) -> None:
        """Applies world moves to names, of which none is beneath another."""

    @abstractmethod
    def remove(self, names: Sequence[str]) -> None:
        """Takes names out of the scene. It may follow a `move`."""

    @abstractmethod
    def add(
        self, name: str, props: Sequence[Prop], which: Integers, matrices: Floats, instancer: bool = True
    ) -> str:
        """Adds a copy of `props[which[k]]` at each of `matrices[k]`, and returns a name that means them all.

        `instancer` asks for one point instancer, in a format that has them.
        """

    @abstractmethod
    def painted(self, shape: str, mask: str) -> Painted:
        """Returns the density that is painted on a shape under a name."""

    def hidden(self, pattern: str) -> dict[str, Layout]:
        """Returns the shapes of each thing that a pattern means, among those that are not drawn."""
        return {}

    def animation(self) -> Animation:
        """Returns how the scene changes with time."""
        return Animation()

    @abstractmethod
    def model(self, cycle: Cycle | None = None) -> Model:
        """Returns what `layout` holds with its looks, in the file's own units and axes.

        With `cycle`, the parts that move also hold one loop of their animation. It is refused if none moves.
        """

    @abstractmethod
    def mark(self, names: Sequence[str], kind: str | None, marked: bool) -> None:
        """Marks the names' faults of a kind as meant, or with no kind marks the names as fixed."""

    @abstractmethod
    def save(self, path: Path) -> None:
        """References to other files are made relative to `path`'s folder."""


class MovableRules(Rules):
    """Whatever a document will move can be carried."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def movers(self, name: str) -> list[str]:
        try:
            return self._document.movable(name)
        except ValueError:
            return []


class UniqueNames:
    """The second "cup" becomes "cup#2"."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def __call__(self, own: str, parent: str = "") -> str:
        name = stem = f"{parent}/{component(own)}" if parent else component(own)
        while self._counts[name]:
            self._counts[stem] += 1
            name = f"{stem}#{self._counts[stem]}"
        self._counts[name] += 1
        return name


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise ValueError(f"the file {path.name} is missing")
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise ValueError(f"{path.name} has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
    return path.read_bytes()


class Decoded(NamedTuple):
    """`mark + text.encode(encoding)` gives the same bytes back."""

    text: str
    encoding: str
    #: The byte-order mark, if there was one.
    mark: bytes


def decode(data: bytes) -> Decoded:
    """Reads text as its byte-order mark says, or else as UTF-8, or else as Windows text.

    Statistical detectors misread one small file in ten, where a single accent is all that they have to go by.
    """
    from bs4 import UnicodeDammit  # Imported late, since most commands read no text.

    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    mark = data[: len(data) - len(found.detector.markup)]
    return Decoded(found.unicode_markup or "", found.original_encoding or "utf-8", mark)


def absolute(path: Path) -> Path:
    """Keeps the links in a path, but for those that a ".." climbs out of."""
    climbed = next((one for one in (path, *path.parents) if one.name == ".."), None)
    return climbed.resolve() / path.relative_to(climbed) if climbed else path.absolute()


def relative(file: Path, beside: Path) -> str:
    """The way to a file from another's folder, or its full path if no way works for every program.

    That is so for another drive, and for some links: the system takes ".." from where a link leads, but USD
    and browsers take it from where the link is.
    """
    file, folder = absolute(file), absolute(beside.parent)
    starts = (folder, folder.resolve())
    for start, end in zip(starts, (file, file.parent.resolve() / file.name), strict=True):
        try:
            way = os.path.relpath(end, start)
        except ValueError:
            continue
        if all(os.path.realpath(os.path.normpath(one / way)) == os.path.realpath(file) for one in starts):
            return Path(way).as_posix()
    return file.as_posix()


def same_folder(a: Path, b: Path) -> bool:
    return a.parent.resolve() == b.parent.resolve()
