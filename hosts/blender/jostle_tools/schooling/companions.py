"""The objects that belong to a school, and follow it when it is copied, moved, hidden or deleted.

A school points at each of them, so they come along when it is appended or linked. A duplicate begins by
pointing at the same ones, and is then given copies.
"""

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

import bpy

from ..common import ROLE
from . import census, fingerprints
from .roles import is_school

#: These are roles, and also the names of the school's properties that point at them.
SHOWN = ("droplets", "rings", "crowns", "splash_events")
#: The school's nodes read these, which are in no scene. They are not its children: the glTF exporter would
#: write them, and every edit of the school would have all its poses made again.
UNSEEN = ("straight_fish", "bent_fish")
#: The role of the objects that the spray's nodes read. They too are in no scene, and schools share them.
SPRAY_SHAPES = "spray_shapes"
_SWITCHES = ("hide_render", "hide_viewport")


def of(school: bpy.types.Object, role: str) -> bpy.types.Object | None:
    """Returns the companion, unless it is missing or the child of another school."""
    obj = getattr(school.jostle_school, role)
    return obj if obj and (role in UNSEEN or obj.parent == school) else None


def shown(school: bpy.types.Object) -> list[bpy.types.Object]:
    return [obj for role in SHOWN if (obj := of(school, role))]


def new(school: bpy.types.Object, role: str) -> bpy.types.Object:
    name = f"{'.' * (role in UNSEEN)}{school.name} {role.replace('_', ' ').title()}"
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj[ROLE] = role
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (True,) * 3
    return obj


def _homes(obj: bpy.types.Object) -> frozenset[bpy.types.Collection]:
    return frozenset(obj.users_collection)


def _rehouse(obj: bpy.types.Object, homes: frozenset[bpy.types.Collection]) -> None:
    """A collection that is linked or overridden cannot be edited, so the scene's own stands in for it."""
    now = _homes(obj)
    for home in now - homes:
        if not (home.library or home.override_library):
            home.objects.unlink(obj)
    for home in homes - now:
        if not home.library:
            with contextlib.suppress(RuntimeError):  # It is there already.
                (bpy.context.scene.collection if home.override_library else home).objects.link(obj)


def _set_hidden(obj: bpy.types.Object, name: str, value: bool) -> None:
    if name in _SWITCHES:
        setattr(obj, name, value)
        return
    with contextlib.suppress(RuntimeError):  # It is not in this view layer.
        obj.hide_set(value)


def _hiding(school: bpy.types.Object) -> dict[str, bool]:
    """A switch that is keyed is left out, since the spray is then emptied frame by frame."""
    keyed = fingerprints.animated_paths(school) if school.animation_data else ()
    return {name: getattr(school, name) for name in _SWITCHES if name not in keyed} | {
        "eye": school.hide_get()
    }


def claim(
    school: bpy.types.Object, role: str, make: Callable[..., bpy.types.Object] = new
) -> bpy.types.Object:
    """Returns the school's own companion. It copies one that is shared, and makes one that is missing."""
    obj = getattr(school.jostle_school, role)
    if role in UNSEEN:
        others = (one for one in census.all_schools() if one != school)
        if obj is None or obj.library or any(of(one, role) == obj for one in others):
            obj = obj.copy() if obj else make(school, role)
            obj.hide_render = obj.hide_viewport = True  # Appending puts it in the scene.
            setattr(school.jostle_school, role, obj)
        return obj
    if of(school, role) and not obj.library:
        return obj
    if obj is None or obj.library or is_school(obj.parent):
        # An override may have lost its pointer when its file was opened.
        stray = next((one for one in school.children if one.get(ROLE) == role and not one.library), None)
        obj = stray or (obj.copy() if obj else make(school, role))
        setattr(school.jostle_school, role, obj)
    obj.parent = school
    obj.matrix_parent_inverse.identity()
    obj.matrix_basis.identity()
    if not obj.users_collection:
        _rehouse(obj, _homes(school))
        for name in (name for name, is_hidden in _hiding(school).items() if is_hidden):
            _set_hidden(obj, name, True)
    return obj


def set_input(modifier: bpy.types.NodesModifier, node: str, socket: str, value: Any) -> bool:
    """Returns whether it changed an input of a node. A tree that others use is copied first."""
    tree = modifier.node_group
    if not (tree and node in tree.nodes) or tree.nodes[node].inputs[socket].default_value == value:
        return False
    if tree.library or tree.users > 1:
        modifier.node_group = tree = tree.copy()
    tree.nodes[node].inputs[socket].default_value = value
    return True


class _Seen(NamedTuple):
    hiding: dict[str, bool]
    homes: set[str]
    has_splashes: bool


#: How each school was when it was last looked at. Only changes are passed on, so the artist's own stand.
_seen: dict[str, _Seen] = {}


def _names(homes: frozenset[bpy.types.Collection]) -> set[str]:
    return {home.name_full for home in homes}


def _follow_homes(school: bpy.types.Object, before: _Seen | None, is_switched_on: bool) -> set[str]:
    """Moves the companions that were beside the school, and returns the names of its collections."""
    homes = _homes(school)
    old = before.homes if before else _names(homes)
    for obj in shown(school):
        own = _names(_homes(obj))
        is_left_behind = own == old != _names(homes)
        is_wanted_back = not own and (obj.library or is_switched_on)
        if is_left_behind or is_wanted_back or not homes:
            _rehouse(obj, homes)
    return _names(homes)


def follow(school: bpy.types.Object, is_rearranged: bool) -> None:
    """Passes on the school's changes. Its collections take long to find, so say whether any has changed."""
    before, hiding, splashes = _seen.get(school.name_full), _hiding(school), school.jostle_school.splashes
    is_switched_on = bool(before and splashes and not before.has_splashes)
    if before and not (is_rearranged or is_switched_on):
        homes = before.homes
    else:
        homes = _follow_homes(school, before, is_switched_on)
    _seen[school.name_full] = _Seen(hiding, homes, splashes)
    for name in (name for name in hiding if before and before.hiding.get(name) != hiding[name]):
        for obj in shown(school):
            _set_hidden(obj, name, hiding[name])


def release_strays() -> None:
    """Takes out of the scene the spray of deleted schools, and the unseen objects that appending put there.

    A copy that the artist made of some spray is theirs.
    """
    ours = [obj for obj in bpy.data.objects if obj.get(ROLE) in (*SHOWN, *UNSEEN, SPRAY_SHAPES)]
    owned = {getattr(school.jostle_school, role) for school in census.all_schools() for role in SHOWN}
    strays = [obj for obj in ours if obj not in owned]
    homes = [*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)] if strays else []
    housed = {obj for home in homes for obj in home.objects}
    for obj in (obj for obj in strays if obj in housed):
        if not is_school(obj.parent):
            _rehouse(obj, frozenset())
        elif of(obj.parent, obj[ROLE]) and not obj.library:
            del obj[ROLE]


def forget() -> None:
    _seen.clear()
