"""The selected objects, held in an engine scene with everything else that is visible."""

from collections import defaultdict
from dataclasses import dataclass

import bpy
import numpy as np

from ..common import Floats, jostle
from ..reader import SceneReader
from .channels import Channels


@dataclass
class Held:
    """A selected object with no selected ancestor, and everything that follows it."""

    channels: Channels
    ids: list[int]  # the first has no triangles, and stands for `channels.frame`


def _families(context: bpy.types.Context) -> dict[bpy.types.Object, list[bpy.types.Object]]:
    selected = dict.fromkeys(sorted(context.selected_objects, key=lambda obj: obj != context.active_object))
    children = defaultdict(list)  # Object.children would search the whole file for each
    for obj in context.scene.objects:
        if parent := obj.parent:
            children[parent].append(obj)
    families = {}
    for root in selected:
        ancestor = root.parent
        while ancestor and ancestor not in selected:
            ancestor = ancestor.parent
        if not ancestor:
            families[root] = family = [root]
            for member in family:
                family += children[member]
    return families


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
    def __init__(self, context: bpy.types.Context) -> None:
        families = _families(context)
        if not families:
            raise ValueError("nothing is selected")
        settings, view = context.scene.jostle, context.space_data
        ignored = set(settings.ignore.all_objects) if settings.ignore else set()
        where = {"viewport": view} if view and view.type == "VIEW_3D" else {}
        reader = SceneReader(
            context.evaluated_depsgraph_get(),
            lambda obj: obj not in ignored and obj.visible_get(**where),
            frozenset(member for family in families.values() for member in family),
        )
        self.scene, self.held, nothing = reader.scene, [], jostle.Mesh([], [])
        for root, family in families.items():
            channels = Channels(root)
            ids = [id for member in family for id in reader.ids_of[member]]
            self.held.append(Held(channels, [self.scene.add(nothing, channels.frame), *ids]))

    def write(self) -> None:
        """Copies the engine's result to Blender: all of it, or none if Blender cannot hold some."""
        solved = [held.channels.solve(self.scene.matrix(held.ids[0])) for held in self.held]
        for held, values in zip(self.held, solved, strict=True):
            held.channels.write(values)

    def restore(self) -> None:
        for held in self.held:
            held.channels.restore()

    def auto_key(self, context: bpy.types.Context) -> None:
        for held in self.held:
            held.channels.auto_key(context)
