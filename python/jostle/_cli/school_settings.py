"""A school's settings, from flags and from a file. A flag's row also says what a file may give for it."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from .. import controls
from .._engine import MAX_SETTINGS_BYTES
from .._files.document import decode
from .._school_input import KEYABLE
from . import forms, options
from .school_forms import BACKSLASH_ADVICE, SchoolForms, is_of_words

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

VERSION = 1

#: What was given, by the name that it has in a file.
Settings: TypeAlias = dict[str, Any]

_ROWS = {"action": "append", "type": options.number}
_LIST = {"action": "extend", "nargs": "+"}
#: The settings of a school that the command line offers.
CONTROLS = {name: spec for name, spec in controls.SCHOOL.items() if "command_line" in spec.hosts}
#: What is taken for a control that was not given.
DEFAULTS: Settings = {
    spec.hosts["command_line"]: spec.default for spec in (*CONTROLS.values(), *controls.BURST.values())
}
#: The shapes that need no mesh.
SHAPES = [choice.name for choice in controls.SHAPE["shape"].choices if choice.name != "mesh"]
#: The help begins with these controls, and the locator.
_FIRST_CONTROLS = ("count", "speed", "height")
#: By the title of their group in the help: what each flag takes, and its meaning.
_GROUPS: dict[str, dict[str, tuple[dict[str, Any], str]]] = {
    "school": {
        "target": (
            _ROWS | {"nargs": 4, "metavar": ("FRAME", "X", "Y", "Z")},
            "a key of the locator that leads the school; repeat it",
        ),
        "target_prim": ({"metavar": "NAME"}, "a prim of the scene, animated or not, as the locator"),
    },
    "shot": {
        "frames": (
            {"nargs": 2, "type": int, "metavar": ("FIRST", "LAST")},
            "to bake (the scene's, or 1 120)",
        ),
        "fps": (options.NUMBER, "frames a second (the scene's, or 24)"),
        "start_frame": (
            options.NUMBER | {"metavar": "FRAME"},
            "when they set off, whatever is baked (the locator's first key, or the scene's start, or 0)",
        ),
        "metres_per_unit": (options.NUMBER, "the length of a unit (the scene's, or 1)"),
        "name": ({"metavar": "NAME"}, "of the school's prim (School)"),
        "scene": (
            {"type": Path, "metavar": "SCENE"},
            "fixed and moving obstacles, units and up axis; a USD one becomes a sublayer",
        ),
        "scene_obstacles": (options.SWITCH, "the scene's shapes are obstacles (on)"),
        "surface": ({"metavar": "NAME"}, "a mesh of the scene, animated or not, as the water"),
        "ignore": (_LIST | {"metavar": "NAME"}, "these things in the scene are no obstacles"),
        "splashes": (options.SWITCH, "write droplets, rings, crowns and splash events (on)"),
    },
    "the fish": {
        "fish": ({"type": Path, "metavar": "MESH"}, "a file with a fish and its materials (a flying fish)"),
        "fish_forward": (options.XYZ, "the way that its nose points in that file (judged from its shape)"),
        "fish_back": (options.XYZ, "the way that its back points in that file (the file's up)"),
        "fish_air": ({"metavar": "NAME"}, "the blend shape that it takes in the air (one called air)"),
        "fish_air_file": ({"type": Path, "metavar": "MESH"}, "a file with the same points, as in the air"),
        "fish_cycle": (options.SWITCH, "play the file's animation as one beat of the tail (off)"),
        "fish_clip": ({"metavar": "NAME"}, "play the animation of this name (the first)"),
        "fish_cycle_span": (
            {"nargs": 2, "type": options.number, "metavar": ("FIRST", "LAST")},
            "play this part of it, in USD's time codes or else in seconds (all of it)",
        ),
        "fish_cycle_steps": ({"type": int, "metavar": "N"}, "play it from this many even samples (16)"),
        "poses": (
            {"type": int, "metavar": "N"},
            "poses to instance, from 31 to 4096 (1024, or fewer if heavy)",
        ),
        "skinned": (options.SWITCH, "write each fish with a skeleton, in place of instanced poses (off)"),
    },
    "directing the school": {
        "path": (_ROWS | options.XYZ, "a point of a line to swim along; repeat it"),
        "closed": (options.SWITCH, "the path is a loop (off)"),
        "repeller": (
            _ROWS | {"nargs": 4, "metavar": ("X", "Y", "Z", "RADIUS")},
            "a place to flee from; repeat it",
        ),
        "key": (
            {"action": "append", "nargs": 3, "metavar": ("CONTROL", "FRAME", "VALUE")},
            f"a key of one of {', '.join(KEYABLE).replace('_', '-')}; repeat it",
        ),
        "shape": (
            {"action": "append", "nargs": 2, "metavar": ("FRAME", "SHAPE")},
            f"from then on: {', '.join(SHAPES)}, or a closed mesh of the scene or in a file; repeat it",
        ),
        "shape_scale": (options.NUMBER, "the meshes of shapes are made this many times as large (1)"),
        "burst": (_LIST | {"type": options.number, "metavar": "FRAME"}, "every fish leaps then"),
        "burst_spread": (
            options.NUMBER,
            f"{controls.BURST['spread'].help} ({controls.BURST['spread'].shown_default()})",
        ),
    },
    "directing one fish, by its number from 0": {
        "leap": (_ROWS | {"nargs": 2, "metavar": ("FISH", "FRAME")}, "it leaps then; repeat it"),
        "mark": (
            _ROWS | {"nargs": 5, "metavar": ("FISH", "FRAME", "X", "Y", "Z")},
            "it is there then, and a point in the air is the top of a leap; repeat it",
        ),
        "mark_prim": (
            {"action": "append", "nargs": 3, "metavar": ("FISH", "FRAME", "NAME")},
            "a mark at a locator of the scene; repeat it",
        ),
        "hide": (_LIST | {"type": int, "metavar": "FISH"}, "these are left out, and no other fish changes"),
    },
    "several species": {
        "yields_to": (
            _LIST | {"type": Path, "metavar": "FILE"},
            "keep clear of the schools that these settings files describe",
        ),
        "alone": (options.SWITCH, "leave those schools out of the result (off)"),
    },
}
_FLAGS = {name: shape for flags in _GROUPS.values() for name, (shape, _) in flags.items()} | {
    name: options.flag_shape(spec) for name, spec in CONTROLS.items()
}


def add_flags(parser: options.Parser) -> None:
    about = (
        "Defaults are in brackets. Give distances in the scene's units. A default in lengths\n"
        "grows with --length, and that of --gravity is in metres, whatever the scene's units."
    )
    groups = {"school": parser.add_argument_group("school", about)}

    def group(title: str) -> argparse._ArgumentGroup:
        if title not in groups:
            groups[title] = parser.add_argument_group(title)
        return groups[title]

    for name in _FIRST_CONTROLS:
        options.add_control(group("school"), CONTROLS[name])
    for title, flags in _GROUPS.items():
        for name, (shape, meaning) in flags.items():
            spellings = dict.fromkeys((name.replace("target", "locator"), name))
            flag_names = (f"--{spelling.replace('_', '-')}" for spelling in spellings)
            group(title).add_argument(*flag_names, dest=name, **shape, help=meaning)
    for name, spec in CONTROLS.items():
        if name not in _FIRST_CONTROLS:
            options.add_control(group("school" if spec.group == "Number" else spec.group.lower()), spec)


def parse(data: bytes, path: Path, stand_ins: Mapping[str, str] | None = None) -> Settings:
    """JSON if the name says so, or else TOML."""
    text = decode(data).text
    is_json = path.suffix.lower() == ".json"
    try:
        loaded = json.loads(text) if is_json else tomllib.loads(re.sub(r"\r\n?", "\n", text))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except ValueError as error:
        advice = f"; {BACKSLASH_ADVICE}" if re.search(r"escape|hex value", str(error), re.IGNORECASE) else ""
        raise ValueError(f"it is not valid {'JSON' if is_json else 'TOML'}: {error}{advice}") from None
    # A newer file may hold names that are unknown here, so its version is the first thing to judge.
    stated = loaded.pop("version", 1) if isinstance(loaded, dict) else 1
    version = forms.checked(forms.table({"version": forms.whole()}), {"version": stated}).get("version", 1)
    if version > VERSION:
        raise ValueError(f"it is of version {version}, which needs a newer Jostle; this one reads {VERSION}")
    settings: Settings = forms.checked(SchoolForms(path.parent, stand_ins).of_file(_FLAGS), loaded)
    return settings


def read(path: Path, stand_ins: Mapping[str, str] | None = None) -> Settings:
    try:
        with path.open("rb") as file:
            if len(data := file.read(MAX_SETTINGS_BYTES + 1)) > MAX_SETTINGS_BYTES:
                raise ValueError(f"it is past the limit of {MAX_SETTINGS_BYTES >> 20} MB")
        return parse(data, path, stand_ins)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def given_flags(arguments: argparse.Namespace) -> Settings:
    flags = {name: value for name in _FLAGS if (value := getattr(arguments, name)) is not None}
    # The parser has checked all but the rows that mix numbers with text.
    words = {name: value for name, value in flags.items() if is_of_words(_FLAGS[name])}
    return flags | dict(forms.checked(SchoolForms(Path()).of_file(_FLAGS), words))


def gather(arguments: argparse.Namespace) -> Settings:
    """Only what was given. A flag outranks the file."""
    settings = read(arguments.settings, dict(arguments.use_file)) if arguments.settings else {}
    flags = given_flags(arguments)
    if flags.keys() & {"target", "target_prim"}:
        settings = {name: value for name, value in settings.items() if name not in ("target", "target_prim")}
    return settings | flags
