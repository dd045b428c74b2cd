"""Tells the engine which shapes make one prop, so that what rests on the selection is carried whole."""

from collections.abc import Iterable

import bpy

from ..dressing.marks import INSTANCER
from ..fixed import Fixed
from ..reader import SceneReader, ignored_objects
from .channels import is_immovable
from .hierarchy import ancestors, children_by_parent, family_of


class PropsAround:
    """A prop is the largest hierarchy that holds a shape, and holds nothing `selected` or fixed."""

    def __init__(
        self, context: bpy.types.Context, reader: SceneReader, selected: Iterable[bpy.types.Object]
    ) -> None:
        self._reader, self._children = reader, children_by_parent(context)
        self._taken = {obj for one in selected for obj in (one, *ancestors(one))}
        self._fixed = Fixed(context)
        self._taken.update(self._fixed.holders)
        self._ignored, self._in_layer = ignored_objects(context), set(context.view_layer.objects[:])
        self._ids: dict[bpy.types.Object, list[int]] = {}

    def root_of(self, id: int) -> bpy.types.Object:
        part = self._reader.owner_of(id)
        return [part, *(obj for obj in ancestors(part) if obj not in self._taken)][-1]

    def family_of(self, root: bpy.types.Object) -> list[bpy.types.Object]:
        return family_of(root, self._children)

    def ids_of(self, id: int) -> list[int]:
        """The shapes that move with this one, or none if it must stay. This is the engine's `prop_of`."""
        root = self.root_of(id)
        if root not in self._ids:
            is_behind = root not in self._in_layer  # as in a background scene
            stays = root in self._ignored or root in self._taken or is_behind or root.hide_select
            stays = stays or any(root.lock_location) or any(root.lock_rotation) or is_immovable(root)
            stays = stays or self._fixed.is_fixed(root) or INSTANCER in root
            family = [] if stays else self.family_of(root)
            self._ids[root] = [one for member in family for one in self._reader.shapes_of(member)]
        return self._ids[root]
