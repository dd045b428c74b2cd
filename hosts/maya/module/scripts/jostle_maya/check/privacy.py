"""Takes paths, and the names of the user and of their scene, out of text that others wrote."""

import contextlib
import getpass
import platform
import re
import traceback
from collections.abc import Iterable
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
#: A folder's name may hold spaces and quotes, so a path runs to the end, or to where Maya names a line.
_PATH = re.compile(r"\S*[/\\].*?(?= line \d+: |$)")
_WORD = re.compile(r"[^\W_]+")


def _own_names() -> list[str]:
    names = [platform.node()]
    for find in (getpass.getuser, lambda: Path.home().name):
        with contextlib.suppress(KeyError, OSError, RuntimeError, ImportError):  # the user may have no name
            names.append(find())
    return names


class Scrubber:
    def __init__(self, scene_file: str, nodes: Iterable[str]) -> None:
        """It hides each word of the user's name and of the scene's path, and each node's name as a whole."""
        self._words = set(_WORD.findall(" ".join([scene_file, *_own_names()]).casefold()))
        self._nodes = {part for node in nodes for part in re.split("[|:]", node)}

    def text(self, text: str) -> str:
        """Only the first line is kept, since a traceback or a listing may follow it."""
        line = _PATH.sub("<>", (text.strip().splitlines() or [""])[0].removeprefix("// ").removesuffix(" //"))
        line = re.sub(r"\w+", lambda name: "<>" if name[0] in self._nodes else name[0], line)
        return _WORD.sub(lambda word: "<>" if word[0].casefold() in self._words else word[0], line)[:300]

    def error(self, error: BaseException) -> list[str]:
        """Returns the message, and then the places in Jostle's own scripts that it came through."""
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if Path(frame.filename).is_relative_to(_PACKAGE)]
        places = [f"in {Path(one.filename).name}, line {one.lineno}, {one.name}" for one in ours]
        return [f"{type(error).__name__}: {self.text(str(error))}", *places]
