"""A school's controls, from flags and from a settings file. Times are frames in both."""

from __future__ import annotations

import argparse
import difflib
import json
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any, get_args

from .._arguments import ANY, Floats, floats, integer, integers, number
from .._files.document import decode
from .._school import Control, School
from .._school_data import Repeller
from . import options

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

VERSION = 1
MAX_BYTES = 16 << 20

_WHOLE, _NUMBER = {"type": int, "metavar": "N"}, {"type": options.number, "metavar": "X"}
_SWITCH = {"action": argparse.BooleanOptionalAction}
_ROWS = {"action": "append", "type": options.number}
#: The arguments of `School`. Lengths are for a fish of length 1, and grow with it.
CONTROLS: dict[str, tuple[dict[str, Any], str]] = {
    "count": (_WHOLE, "how many fish (200)"),
    "seed": (_WHOLE, "another seed gives another school (1)"),
    "style": ({"choices": ("natural", "classic")}, "classic is the 1999 sine wave, with no avoidance"),
    "length": (_NUMBER, "of a fish, in the scene's units (1)"),
    "width": (_NUMBER, "of a fish, for avoidance (0.2 lengths)"),
    "start": (options.XYZ, "they start round this point (2 lengths under the water)"),
    "speed": (_NUMBER, "cruising, and across the water in a leap (6 lengths a second)"),
    "height": (_NUMBER, "of a leap (1.5 lengths)"),
    "leap_rate": (_NUMBER, "leaps for each fish each second (0.2)"),
    "twist": (_NUMBER, "roll, twist and arch in the air, 0 to 3 (1)"),
    "glide": (_NUMBER, "seconds of gliding after the apex (0)"),
    "variation": (_NUMBER, "each fish's speed and height lie within this share (0.15)"),
    "turn_rate": (_NUMBER, "radians a second (3)"),
    "max_beat_rate": (_NUMBER, "tail beats a second (4)"),
    "cohesion": (_NUMBER, "how strongly stragglers rejoin, 0 to 4 (1)"),
    "alignment": (_NUMBER, "how strongly neighbours head one way, 0 to 4 (1)"),
    "spacing": (_NUMBER, "between neighbours (1.25 lengths)"),
    "depth": (_NUMBER, "of the middle of the school (2.4 lengths)"),
    "water_level": (_NUMBER, "along the up axis (0)"),
    "gravity": (_NUMBER, "in the scene's units (9.81 metres a second squared)"),
    "swell_height": (_NUMBER, "from the mean level to a crest (0)"),
    "swell_length": (_NUMBER, "from crest to crest (16 lengths)"),
    "swell_direction": (options.XYZ, "the way that it travels (1 0 0)"),
    "avoid": (_SWITCH, "bodies keep clear of each other and of the scene (on)"),
    "threads": (_WHOLE, "the result is the same for any number (0: every core)"),
}
SHOT: dict[str, tuple[dict[str, Any], str]] = {
    "frames": ({"nargs": 2, "type": int, "metavar": ("FIRST", "LAST")}, "to bake (the scene's, or 1 120)"),
    "fps": (_NUMBER, "frames a second (the scene's, or 24)"),
    "start_frame": (
        _NUMBER,
        "when the swimming begins, whatever is baked (the target's first key, or the scene's start, or 0)",
    ),
    "scene": (
        {"type": Path, "metavar": "SCENE"},
        "obstacles, units and up axis; a USD one becomes a sublayer",
    ),
    "fish": ({"type": Path, "metavar": "MESH"}, "a file with an unrigged fish (a flying fish)"),
    "fish_forward": (options.XYZ, "the way that its nose points in that file (judged from its shape)"),
    "splashes": (_SWITCH, "write droplets and rings (on)"),
}
DIRECTION: dict[str, tuple[dict[str, Any], str]] = {
    "target": (_ROWS | {"nargs": 4, "metavar": ("FRAME", "X", "Y", "Z")}, "a key of the locator; repeat it"),
    "target_prim": ({"metavar": "NAME"}, "an animated prim of the USD scene, as the locator"),
    "path": (_ROWS | options.XYZ, "a point of a line to swim along; repeat it"),
    "closed": (_SWITCH, "the path is a loop (off)"),
    "repeller": (
        _ROWS | {"nargs": 4, "metavar": ("X", "Y", "Z", "RADIUS")},
        "a place to flee from; repeat it",
    ),
    "key": (
        {"action": "append", "nargs": 3, "metavar": ("CONTROL", "FRAME", "VALUE")},
        "keys speed, height, leap-rate or twist; repeat it",
    ),
    "leap": (_ROWS | {"nargs": 2, "metavar": ("FISH", "FRAME")}, "this fish leaps then; repeat it"),
}
_FLAGS = SHOT | DIRECTION | CONTROLS
#: Tables that only a file can hold, and what each may hold.
_TABLES = {
    "repellers": ("keys", "radius", "startle"),
    "overrides": ("id", "speed", "height", "size", "twist", "target", "leaps"),
}


def add_flags(parser: options.Parser) -> None:
    for title, flags in (("shot", SHOT), ("direction", DIRECTION), ("fish and water", CONTROLS)):
        group = parser.add_argument_group(f"{title} (defaults in brackets)")
        for name, (shape, meaning) in flags.items():
            group.add_argument(f"--{name.replace('_', '-')}", **shape, help=meaning)


def _table(value: object, known: Collection[str], what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be a table of names and values")
    table = {key.replace("-", "_"): item for key, item in value.items()}
    for key in table.keys() - known:
        close = difflib.get_close_matches(key[:100], known, 1)
        raise ValueError(
            f"there is no setting called {key}" + (f"; did you mean {close[0]}?" if close else "")
        )
    return table


def _checked(name: str, value: Any, folder: Path) -> object:  # noqa: ANN401
    if name in _TABLES:
        if not isinstance(value, list):
            raise ValueError(f"{name} must be a list of tables")
        return [_table(one, _TABLES[name], f"each of {name}") for one in value]
    shape = _FLAGS[name][0]
    if name == "key":
        if not isinstance(value, list) or any(not isinstance(row, list) or len(row) != 3 for row in value):
            raise ValueError("key must be a list of [control, frame, value]")
        return value
    if shape.get("type") in (int, options.number):
        sizes = [ANY] * ("action" in shape) + ([shape["nargs"]] if "nargs" in shape else [])
        return (integers if shape["type"] is int else floats)(value, name, *sizes).tolist()
    if not isinstance(value, bool if shape is _SWITCH else str):
        raise ValueError(f"{name} must be {'true or false' if shape is _SWITCH else 'text'}")
    return folder / str(value) if shape.get("type") is Path else value


def parse(data: bytes, path: Path) -> dict[str, Any]:
    """JSON if the name says so, or else TOML."""
    text = decode(data)[0].lstrip("\ufeff")
    try:
        loaded = json.loads(text) if path.suffix.lower() == ".json" else tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if isinstance(loaded, dict) and (version := integer(loaded.pop("version", 1), "version")) > VERSION:
        raise ValueError(f"it is of version {version}, which needs a newer Jostle; this one reads {VERSION}")
    table = _table(loaded, [*_FLAGS, *_TABLES], "the file")
    return {name: _checked(name, value, path.parent) for name, value in table.items() if value is not None}


def gather(arguments: argparse.Namespace) -> dict[str, Any]:
    """Only what was given. A flag outranks the file."""
    settings = {}
    if path := arguments.settings:
        try:
            with path.open("rb") as file:
                if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
                    raise ValueError(f"it is past the limit of {MAX_BYTES >> 20} MB")
            settings = parse(data, path)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error
    flags = {name: value for name in _FLAGS if (value := getattr(arguments, name)) is not None}
    if flags.keys() & {"target", "target_prim"}:
        settings = {name: value for name, value in settings.items() if name not in ("target", "target_prim")}
    return settings | flags


def timed(rows: Any, name: str, fps: float) -> tuple[Floats, Floats]:  # noqa: ANN401
    """Seconds and points, from rows of frame, x, y and z in any order."""
    keys = floats(rows, name, ANY, 4)
    keys = keys[keys[:, 0].argsort(kind="stable")]
    return keys[:, 0] / fps, keys[:, 1:]


def direct(school: School, settings: dict[str, Any], fps: float) -> None:
    """Everything but the target."""
    school.set_path(settings.get("path", []), settings.get("closed", False))
    repellers = [Repeller([0], [row[:3]], row[3]) for row in settings.get("repeller", ())]
    for one in settings.get("repellers", ()):
        keys = timed(one.get("keys"), "a repeller's keys", fps)
        repellers.append(Repeller(*keys, one.get("radius"), one.get("startle", True)))
    school.set_repellers(repellers)

    keyed: dict[Any, list[list[float]]] = {}
    for control, *words in settings.get("key", ()):
        if (name := str(control).replace("-", "_")) not in get_args(Control):
            raise ValueError(f"{control} takes no keys; only {', '.join(get_args(Control))} do")
        try:
            keyed.setdefault(name, []).append([options.number(str(word)) for word in words])
        except ValueError:
            raise ValueError(f"a key of {control} needs a frame and a value, not {words}") from None
    for control, rows in keyed.items():
        frames, values = zip(*sorted(rows), strict=True)
        school.set_keys(control, [frame / fps for frame in frames], values)

    overrides = {
        integer(one.get("id"), "an override's id"): dict(one) for one in settings.get("overrides", ())
    }
    for one in overrides.values():
        one["leaps"] = floats(one.get("leaps", []), "leaps", ANY).tolist()
    for fish, frame in settings.get("leap", ()):
        overrides.setdefault(integer(fish, "the fish of a leap"), {"leaps": []})["leaps"].append(frame)
    for id, one in overrides.items():
        school.override(
            id,
            **{name: number(one[name], name) for name in ("speed", "height", "size", "twist") if name in one},
            target=timed(one["target"], "an override's target", fps) if "target" in one else None,
            leaps=sorted(frame / fps for frame in one["leaps"]),
        )
