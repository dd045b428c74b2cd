"""Knows which schools the file has, and which of them each scene shows.

Searching 10,000 objects at every event would be felt, so the answers are kept until `forget` is called. They
are kept by name, since undo moves objects in memory.
"""

import functools
from typing import TypeAlias

import bpy

from ..common import ROLE
from .roles import is_school, is_sheet

#: An object's name, and the path of its library. A linked object and a local one may have the same name.
_Name: TypeAlias = tuple[str, str | None]

_shown: dict[str, list[_Name]] = {}


def _name_of(obj: bpy.types.Object) -> _Name:
    return obj.name, obj.library.filepath if obj.library else None


def _named(names: list[_Name]) -> list[bpy.types.Object]:
    return [obj for name in names if is_school(obj := bpy.data.objects.get(name))]


@functools.cache
def _all_names() -> list[_Name]:
    return [_name_of(obj) for obj in bpy.data.objects if is_school(obj)]


def all_schools() -> list[bpy.types.Object]:
    return _named(_all_names())


@functools.cache
def _sheet_names() -> list[_Name]:
    return [_name_of(obj) for obj in bpy.data.objects if is_sheet(obj)]


def spare_sheets(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Returns the sheets of water that still render in the scene, though no school uses them."""
    used = {obj.jostle_school.water for obj in all_schools()}
    spare = [obj for name in _sheet_names() if (obj := bpy.data.objects.get(name)) and obj not in used]
    return [obj for obj in spare if not obj.hide_render and scene in obj.users_scene]


def is_news(obj: bpy.types.ID) -> bool:
    """Returns whether an edit of this data block may have changed the answers."""
    if not isinstance(obj, bpy.types.Object):
        return False
    return _name_of(obj) not in _all_names() if is_school(obj) else obj.instance_collection is not None


def schools_in(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Includes those of its background scenes, and those in the collections that it instances."""
    if not _all_names():
        return []
    if scene.name_full not in _shown:
        objects, instanced = scene.objects[:], set()
        for obj in objects:  # The list grows as it is walked.
            if (collection := obj.instance_collection) and collection not in instanced:
                instanced.add(collection)
                objects += collection.all_objects[:]
        _shown[scene.name_full] = [_name_of(obj) for obj in objects if is_school(obj)]
    behind = schools_in(scene.background_set) if scene.background_set else []
    return list(dict.fromkeys(_named(_shown[scene.name_full]) + behind))


def active_school(context: bpy.types.Context) -> bpy.types.Object | None:
    """Returns the active school, or the one that the active object leads, marks, instances or belongs to.

    A click on a fish under water selects the sheet above it, so that counts too.
    """
    active = context.active_object or context.view_layer.objects.active  # A bake hides the school.
    if active is None or is_school(active):
        return active
    for obj in schools_in(context.scene):
        settings = obj.jostle_school
        marks = [mark.object for one in settings.overrides for mark in one.marks]
        guides = [settings.locator, settings.path, *marks, *(one.target for one in settings.overrides)]
        instanced = active.instance_collection and active.instance_collection.all_objects.get(obj.name) == obj
        is_spray = active.parent == obj and ROLE in active
        if active in guides or instanced or is_spray or (active == settings.water and is_sheet(active)):
            return obj
    return None


def forget() -> None:
    _all_names.cache_clear()
    _sheet_names.cache_clear()
    _shown.clear()
