"""Keeps a new school's start, locator and water in proportion to the length of its fish."""

import bpy
import numpy as np
from mathutils import Vector

from . import takes
from .roles import is_school, is_sheet

#: In body lengths, from the point of the water above the start.
START, LOCATOR = Vector((0, 0, -2)), Vector((15, 0, 0))


def _is_loose(obj: bpy.types.Object | None) -> bool:
    return obj is not None and not obj.library and takes.free_place(obj) is not None


def _is_near(a: Vector, b: Vector) -> bool:
    return bool(np.allclose(a, b, rtol=1e-5, atol=1e-6))


def follow_length(settings: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    """Moves only what is still as it was laid out. Whatever the artist has placed or keyed stays."""
    school, locator, water = settings.id_data, settings.locator, settings.water
    old, new = settings.laid_out_for, settings.length
    settings.laid_out_for = new
    if school.parent or school.constraints or (water and water.parent):
        return
    above = Vector((*school.location.xy, water.location.z if water else 0))
    if _is_near(school.location, above + START * old):
        school.location = above + START * new
    others = [obj.jostle_school for obj in bpy.data.objects if is_school(obj) and obj != school]
    if _is_loose(locator) and all(other.locator != locator for other in others):
        if _is_near(locator.location, above + LOCATOR * old) and not len(takes.take_of(school)[0]):
            locator.location = above + LOCATOR * new
        # Blender keeps the size of an empty within these limits.
        if np.isclose(locator.empty_display_size, np.clip(old, 1e-4, 1e3)):
            locator.empty_display_size = new
    is_our_sheet = _is_loose(water) and is_sheet(water) and not water.modifiers
    if (
        is_our_sheet
        and all(other.water != water for other in others)
        and _is_near(water.scale, Vector((old,) * 3))
    ):
        water.scale = (new,) * 3
