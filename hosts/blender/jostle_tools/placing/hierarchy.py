"""Parents and children, and which objects are selected."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

import bpy

Families = dict[bpy.types.Object, list[bpy.types.Object]]


def ancestors(obj: bpy.types.Object) -> list[bpy.types.Object]:
    found = []
    while obj := obj.parent:
        found.append(obj)
    return found


def children_of(objects: Iterable[bpy.types.Object]) -> Families:
    """Object.children would search the whole file for each parent."""
    children: Families = defaultdict(list)
    for child in filter(attrgetter("parent"), objects):
        children[child.parent].append(child)
    return children


def children_by_parent(context: bpy.types.Context) -> Families:
    return children_of(context.view_layer.objects[:])


def family_of(root: bpy.types.Object, children: Families) -> list[bpy.types.Object]:
    """The object, and then all its descendants."""
    family = [root]
    for member in family:
        family += children[member]
    return family


def families_of(context: bpy.types.Context, objects: Iterable[bpy.types.Object]) -> Families:
    """The family of each object that does not descend from another of them."""
    chosen = dict.fromkeys(objects)
    children = children_by_parent(context) if chosen else {}
    return {root: family_of(root, children) for root in chosen if chosen.keys().isdisjoint(ancestors(root))}


def select_only(context: bpy.types.Context, objects: Sequence[bpy.types.Object]) -> None:
    """The first becomes the active object, unless that is one of them already."""
    for obj in context.selected_objects:
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
    if objects and context.active_object not in objects:
        context.view_layer.objects.active = objects[0]


def select_descendants(context: bpy.types.Context) -> None:
    for family in families_of(context, context.selected_objects).values():
        for member in family:
            member.select_set(True)


class Selected:
    """Remembers what is selected and what is active."""

    def __init__(self, context: bpy.types.Context) -> None:
        self.objects, self._active = context.selected_objects[:], context.active_object

    def restore(self, context: bpy.types.Context) -> None:
        with contextlib.suppress(ReferenceError):  # a script has deleted one meanwhile
            select_only(context, self.objects)
            context.view_layer.objects.active = self._active
