"""What a settings file may give for each setting, worked out from its flag or its row of controls."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from .. import controls
from .._files import SCENE_SUFFIXES
from .._school_input import KEYABLE
from . import forms, options
from .forms import Form

BACKSLASH_ADVICE = "a backslash between double quotes starts an escape, so write paths with forward slashes"

#: The arguments of `add_argument` that say what a flag takes.
Flag: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Seconds:
    """A time that is written as "1.5 s". Some moments are no exact number of frames, to the last bit."""

    count: float

    def __str__(self) -> str:
        return f"{self.count!r} s"


#: A plain number is a frame.
Time: TypeAlias = float | Seconds


def _seconds(text: str) -> Seconds:
    if not (text.endswith("s") and math.isfinite(count := float(text[:-1]))):
        raise ValueError
    return Seconds(count)


def _time(number: Form) -> Form:
    words = 'a frame number, or a time such as "1.5 s"'
    return forms.called(words, forms.either(number, forms.then(forms.TEXT, _seconds)))


def _keyable(word: str) -> str:
    if (name := word.replace("-", "_")) not in KEYABLE:
        raise ValueError(f"which takes no keys; only {', '.join(KEYABLE)} do")
    return name


def is_of_words(flag: Flag) -> bool:
    """Returns whether a flag's rows mix numbers with text, and so come from the parser as words."""
    return "type" not in flag and isinstance(flag.get("nargs"), int)


class SchoolForms:
    """The forms of the settings of one file, whose paths begin at `folder`.

    Args:
        stand_ins: The file to use in place of each of some names, as --use-file gives them.
    """

    def __init__(self, folder: Path, stand_ins: Mapping[str, str] | None = None) -> None:
        self._folder, self._stand_ins = folder, stand_ins or {}

    def _file(self, path: str) -> Path:
        """A file that was named on Windows is found on every system."""
        if path in self._stand_ins:
            return Path(self._stand_ins[path])
        if not path.strip():
            raise ValueError("but must name a file")
        if any(letter < " " for letter in path):
            raise ValueError(f"but {BACKSLASH_ADVICE}")
        return self._folder / path.replace("\\", "/")

    def _shape(self, source: str) -> str | Path:
        """A shape that ends as a scene file does is that file. Any other is a name."""
        is_file = source in self._stand_ins or source.lower().endswith(SCENE_SUFFIXES)
        return self._file(source) if is_file else source

    def _value(self, flag: Flag, metavar: str | None) -> Form:
        """Returns the form of one of the values that a flag takes, which its help calls `metavar`."""
        kind, number = flag.get("type"), forms.NUMBER_OR_WORD if is_of_words(flag) else forms.NUMBER
        if "choices" in flag:
            return forms.choice(flag["choices"])
        if flag.get("action") is options.SWITCH["action"]:
            return forms.SWITCH
        if kind is Path:
            return forms.then(forms.TEXT, self._file)
        if kind is int or metavar == "FISH":
            return forms.whole(or_word=number is forms.NUMBER_OR_WORD)
        if metavar == "FRAME":
            return _time(number)
        if kind is options.number or metavar == "VALUE":
            return number
        converters = {"CONTROL": _keyable, "SHAPE": self._shape}
        return forms.then(forms.TEXT, converters[metavar]) if metavar in converters else forms.TEXT

    def _of_flag(self, flag: Flag) -> Form:
        repeats = flag.get("action") in ("append", "extend")
        if isinstance(flag.get("nargs"), int):
            columns = {metavar.lower(): self._value(flag, metavar) for metavar in flag["metavar"]}
            return forms.rows_of(columns) if repeats else forms.row(columns)
        value = self._value(flag, flag.get("metavar"))
        return forms.one_or_more(value) if repeats else value

    def of_file(self, flags: Mapping[str, Flag]) -> Form:
        """A file holds what these flags say, and a few things that no flag can."""
        keys, number = self._of_flag(flags["target"]), forms.NUMBER_OR_WORD
        marks = "[frame, x, y, z] or [frame, name]"
        mark = forms.either(
            forms.row({"frame": _time(number), "x": number, "y": number, "z": number}),
            forms.row({"frame": _time(number), "name": forms.TEXT}),
        )
        repeller = {"keys": keys, "radius": forms.NUMBER, "startle": forms.LOOSE_SWITCH}
        override = {
            name: self._of_flag(options.flag_shape(spec)) for name, spec in controls.OVERRIDE.items()
        } | {
            "id": forms.whole(),
            "target": keys,
            "leaps": forms.one_or_more(_time(forms.NUMBER)),
            "marks": forms.rows(forms.called(marks, mark), marks),
        }
        return forms.table(
            {name: self._of_flag(flag) for name, flag in flags.items()}
            | {
                "motion": forms.whole(1, (1 << 31) - 1),
                "up": forms.choice(("y", "z")),
                "geometry": forms.then(forms.TEXT, self._file),
                "geometry_checksum": forms.TEXT,
                "repellers": forms.one_or_more(forms.table(repeller, required=("keys", "radius"))),
                "overrides": forms.one_or_more(forms.table(override, required=("id",))),
            }
        )
