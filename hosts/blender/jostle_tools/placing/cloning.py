"""Copies of whole hierarchies. Blender's own Duplicate would rebuild the dependency graph for each one."""

from collections.abc import Iterable, Sequence

import bpy

from ..fixed import MADE_BY_JOSTLE


def clone(family: Sequence[bpy.types.Object]) -> list[bpy.types.Object]:
    """Linked copies that refer to one another, and are in no collection yet. The first is not animated."""
    copies = {member: member.copy() for member in family}
    for member, copy in copies.items():
        if member.parent in copies:
            copy.parent = copies[member.parent]
            # Setting a parent clears these.
            copy.parent_type, copy.matrix_parent_inverse = member.parent_type, member.matrix_parent_inverse
        for part in (*copy.modifiers, *copy.constraints):
            for name in ("object", "mirror_object", "offset_object", "origin", "target"):
                if getattr(part, name, None) in family:
                    setattr(part, name, copies[getattr(part, name)])
    copies[family[0]].animation_data_clear()
    return list(copies.values())


def homes_of(context: bpy.types.Context, obj: bpy.types.Object) -> list[bpy.types.Collection]:
    """The collections for an object that is to stand beside this one."""
    own = [home for home in obj.users_collection if not (home.library or home.override_library)]
    return [home for home in own if MADE_BY_JOSTLE not in home] or [context.scene.collection]


def show_in_view(context: bpy.types.Context, objects: Iterable[bpy.types.Object]) -> None:
    """Brings objects that have just been linked into the view layer, and into a local view."""
    context.view_layer.update()
    for obj in objects if getattr(context.space_data, "local_view", None) else ():
        obj.local_view_set(context.space_data, True)
