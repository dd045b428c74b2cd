"""Tells the objects that Add > Fish School makes from the artist's own."""

import bpy

from ..common import ROLE


def is_school(obj: bpy.types.Object | None) -> bool:
    return obj is not None and obj.get(ROLE) == "school"


def is_sheet(obj: bpy.types.Object | None) -> bool:
    """Returns whether it is the sheet of water that came with a school."""
    return obj is not None and obj.get(ROLE) == "water"
