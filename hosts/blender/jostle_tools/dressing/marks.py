"""The custom properties that mark what dressing has made. Nothing without one is ever removed."""

import re
from typing import Any

import bpy

#: Of the stored forms. Each mark is a group of values, one of which is its version.
VERSION = 1

#: On a job's collection. `made_by` names the command that started it, and `ground` the objects that it
#: strewed on or filled. `bed` is the deepest Bed that any of its props was given.
JOB = "jostle_job"
#: On each object of a copy, where `stem` is the `stem_of` the name that it was made with. It is also on each
#: collection that holds an instancer's shapes.
COPY = "jostle_copy"
#: On an instancer. `shapes` is the collection of its shapes, and `nodes` how many nodes its tree was given.
INSTANCER = "jostle_instancer"
#: On an object of the artist's that is hidden while an instance stands for it. `hide_render` is as it was.
PUT_AWAY = "jostle_put_away"


def mark(block: bpy.types.ID, name: str, **values: object) -> None:
    block[name] = {"version": VERSION, **values}


def mark_of(block: bpy.types.ID, name: str) -> Any:
    """Returns the values of a mark, or None if the block has no such mark."""
    values = block.get(name)
    if not hasattr(values, "to_dict"):
        return None
    if values.get("version", VERSION) > VERSION:
        raise ValueError(f'"{block.name}" was made by a newer Jostle')
    return values


def stem_of(obj: bpy.types.Object) -> str:
    """Its name without Blender's number, and without the end that Blender may cut off to fit a number in."""
    return re.sub(r"\.[0-9]+$", "", obj.name).encode()[:50].decode(errors="ignore")


def is_dressing(obj: bpy.types.Object) -> bool:
    """Whether the object is a prop of some job, or an instancer of them, and so is no ground to paint on."""
    return COPY in obj or INSTANCER in obj
