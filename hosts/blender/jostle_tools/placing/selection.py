"""The selected objects, held in an engine scene with everything else that is visible."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import bpy
import numpy as np

from ..common import Floats, jostle
from ..reader import SceneReader, obstacle_test
from .channels import Channels

Families = dict[bpy.types.Object, list[bpy.types.Object]]


@dataclass(eq=False)
class Held:
    """An object and everything that follows it."""

    channels: Channels
    ids: list[int]  # the first has no triangles, and stands for `channels.frame`

    @property
    def object(self) -> bpy.types.Object:
        return self.channels.object


def locked_groups(objects: list[Held]) -> dict[str, Any]:
    """The `groups` and `locks` arguments of the engine's dressing calls."""
    return {
        "groups": [held.ids for held in objects],
        "locks": [held.channels.locks(rigid=True) for held in objects],
    }


def ancestors(obj: bpy.types.Object) -> list[bpy.types.Object]:
    found = []
    while obj := obj.parent:
        found.append(obj)
    return found


def families_of(context: bpy.types.Context, objects: Iterable[bpy.types.Object]) -> Families:
    """For each object that does not descend from another of them: itself, then all its descendants."""
    chosen, children = dict.fromkeys(objects), defaultdict(list)
    # Object.children would search the whole file for each.
    for child in filter(attrgetter("parent"), context.view_layer.objects[:]) if chosen else ():
        children[child.parent].append(child)
    families = {root: [root] for root in chosen if chosen.keys().isdisjoint(ancestors(root))}
    for family in families.values():
        for member in family:
            family += children[member]
    return families


def read_with(context: bpy.types.Context, families: Families) -> SceneReader:
    """The scene, with the shapes of these families listed."""
    shown = [member for family in families.values() for member in family if member.visible_get()]
    return SceneReader(context.evaluated_depsgraph_get(), obstacle_test(context), shown)


def pivot_of(context: bpy.types.Context) -> Floats:
    """As Blender's own tools find it in object mode: from the origins."""
    mode = context.scene.tool_settings.transform_pivot_point
    if mode == "CURSOR":
        return np.array(context.scene.cursor.location)
    if mode == "ACTIVE_ELEMENT" and context.active_object:
        return np.array(context.active_object.matrix_world.translation)
    origins = np.array([obj.matrix_world.translation for obj in context.selected_objects])
    middle = (origins.min(axis=0) + origins.max(axis=0)) / 2
    return np.asarray(middle if mode == "BOUNDING_BOX_CENTER" else origins.mean(axis=0))


class Selection:
    """`held` is what is selected, and `loose` what may be pushed: the members of `push` that are free."""

    def __init__(self, context: bpy.types.Context, push: bpy.types.Collection | None = None) -> None:
        context.view_layer.update()  # a script may just have added or removed objects
        active = context.active_object
        families = families_of(context, sorted(context.selected_objects, key=lambda obj: obj != active))
        if not families:
            raise ValueError("nothing is selected")
        # Pushing an ancestor of the selection would move the selection too.
        taken = {obj for root, family in families.items() for obj in (*family, *ancestors(root))}
        members = [obj for obj in push.all_objects if obj not in taken] if push else []
        neighbours = families_of(context, filter(obstacle_test(context), members))
        reader, nothing = read_with(context, families | neighbours), jostle.Mesh([], [])
        self.scene = reader.scene

        def hold(family: list[bpy.types.Object]) -> Held:
            channels, ids = Channels(family[0]), [id for member in family for id in reader.ids_of[member]]
            return Held(channels, [self.scene.add(nothing, channels.frame), *ids])

        self.held = [hold(family) for family in families.values()]
        self.loose: list[Held] = []
        for family in neighbours.values():
            with contextlib.suppress(ValueError):  # one that cannot be placed stays a plain obstacle
                locks = (one := hold(family)).channels.locks()
                if not (locks and np.any(locks.translate)):
                    self.loose.append(one)
        self._loose_by_id = {id: one for one in self.loose for id in one.ids}
        #: The selection, and whatever it has pushed so far.
        self.moved = list(self.held)
        #: False while the engine has a pose that Blender refused.
        self.is_written = True

    def note_pushed(self, ids: Iterable[int]) -> None:
        self.moved = list(dict.fromkeys([*self.moved, *(self._loose_by_id[id] for id in ids)]))

    def write(self) -> None:
        """Copies the engine's result to Blender: all of it, or none if Blender cannot hold some."""
        self.is_written = False
        solved = [held.channels.solve(self.scene.matrix(held.ids[0])) for held in self.moved]
        for held, values in zip(self.moved, solved, strict=True):
            held.channels.write(values)
        self.is_written = True

    def restore(self) -> None:
        for held in self.moved:
            with contextlib.suppress(ReferenceError):  # a script has deleted it meanwhile
                held.channels.restore()

    def auto_key(self, context: bpy.types.Context) -> None:
        for held in self.moved:
            held.channels.auto_key(context)
