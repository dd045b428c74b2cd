"""Checks calls against pymel's data on Maya 2024's commands, and against what the plug-in registers."""

import ast
import importlib.metadata
import re
from functools import cache
from pathlib import Path

SURFACE = [
    line.split() for line in (Path(__file__).parents[1] / "plugin_surface.txt").read_text().splitlines()
]
_OUR_TYPES = {"bool": "<type bool>", "long": "<type int>", "string": "<type str>"}
_PYTHON_TYPES = {
    "<type bool>": int,
    "<type int>": int,
    "<type float>": (int, float),
    "<type str>": str,
    "PyNode": str,
    "time": (int, float, str),
}
#: The reference lists these for other modes alone, but its own examples use them in create mode.
_ALSO_IN_CREATE = {
    ("sets", "addElement"),
    ("sets", "remove"),
    ("sets", "forceElement"),
    ("upAxis", "axis"),
    ("particle", "position"),
}


class Misuse(AssertionError):
    """The call goes against Maya's reference."""


class NotModelled(AssertionError):
    """The call may be right, but the fake does not know what it does."""


@cache
def _texts():
    """Each command's part of the file, which takes over a second to parse whole."""
    file = importlib.metadata.distribution("pymel").locate_file("pymel/cache/mayaCmdsList2024.py")
    text = file.read_text("utf-8")
    parts = re.split(r"\n  '(\w+)': (?=\{)", text[: text.index("},\n [")])
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _our_flags(command):
    modes = ["create", "query", "edit"] if command == "jostleContext" else ["create"]
    flags = {mode: {"shortname": mode[0], "args": "<type bool>", "numArgs": 0} for mode in modes[1:]}
    for name, short, *types in (line[2:] for line in SURFACE if line[:2] == ["flag", command]):
        args = [_OUR_TYPES.get(kind, "<type float>") for kind in types if kind != "multi"]
        flags[name] = {
            "shortname": short,
            "args": args if len(args) > 1 else (args or ["<type bool>"])[0],
            "numArgs": len(args),
            "modes": modes + ["multiuse"] * ("multi" in types),
        }
    return flags


@cache
def entry(command):
    if ["command", command] in SURFACE:
        return {"type": "jostle", "flags": _our_flags(command)}
    if command not in _texts():
        raise Misuse(f"there is no command called {command}")
    return ast.literal_eval(_texts()[command].rstrip(","))


def is_runtime_command(name):
    return name in _texts() and entry(name)["type"] == "runtime"


@cache
def flag(command, name):
    """Returns the flag's long name and its description."""
    flags = entry(command).get("flags", {})
    for long in [name] * (name in flags) + [key for key in flags if flags[key]["shortname"] == name]:
        return long, flags[long]
    raise Misuse(f"{command} has no flag {name}")


def mode_of(command, names):
    modes = [mode for mode in ("query", "edit") if mode in names]
    if len(modes) > 1:
        raise Misuse(f"{command} cannot query and edit at once")
    return modes[0] if modes else "create"


@cache
def check_mode(command, name, mode):
    modes = flag(command, name)[1].get("modes")
    if modes and mode not in modes and name != "exists" and (command, name) not in _ALSO_IN_CREATE:
        raise Misuse(f"{command} does not take {name} in {mode} mode")


def _fits(value, kind):
    if isinstance(kind, list):
        return isinstance(value, list | tuple) and len(value) == len(kind) and all(map(_fits, value, kind))
    if kind == "script":
        return isinstance(value, str) or callable(value)
    return isinstance(value, _PYTHON_TYPES.get(kind, object))


def checked(command, arguments, flags):
    """Returns the flags under their long names."""
    entry(command)
    flags = {flag(command, name)[0]: value for name, value in flags.items()}
    mode = mode_of(command, [name for name, value in flags.items() if value])
    for name, value in flags.items():
        check_mode(command, name, mode)
        spec = flag(command, name)[1]
        many = "multiuse" in spec.get("modes", ()) and isinstance(value, list | tuple)
        if mode == "query" and value is True:
            continue
        if not (_fits(value, spec["args"]) or (many and all(_fits(one, spec["args"]) for one in value))):
            raise Misuse(f"{command} takes {spec['args']} for {name}, and not {value!r}")
    if any(argument is None or argument == [] for argument in arguments):
        raise Misuse(
            f"{command} was given nothing to work on, so Maya would take the selection or everything"
        )
    return flags
