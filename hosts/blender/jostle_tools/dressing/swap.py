"""Swap, which replaces each selected prop with a linked copy of another, seated where the old one stood."""

import bpy
import numpy as np
from bpy.props import StringProperty
from mathutils import Matrix

from ..common import Floats, in_object_mode, jostle, named, placement
from ..job import JobOperator, Work, on_main_thread
from ..left import in_sentences, report_left
from ..placing.cloning import homes_of, show_in_view
from ..placing.hierarchy import Selected, ancestors, families_of, select_only
from ..placing.selection import Selection, sort_out
from ..references import References
from ..settings import settings_of
from .props import copy_family


class Swap(JobOperator):
    """Replace each selected prop with a linked copy of the Swap For object, or else of the active one"""

    bl_idname, bl_label = "jostle.swap", "Swap"

    asset: StringProperty(name="Swap For", description="The name of the new prop", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop_search(self, "asset", bpy.data, "objects")

    def _asset(self, context: bpy.types.Context) -> bpy.types.Object:
        if self.asset and self.asset not in bpy.data.objects:
            raise ValueError(f'there is no object called "{self.asset}"')
        if chosen := bpy.data.objects[self.asset] if self.asset else settings_of(context).swap_for:
            return chosen
        active = context.active_object
        line = [active, *ancestors(active)] if active else []
        roots = families_of(context, context.selected_objects)
        if len(roots) < 2 or roots.keys().isdisjoint(line):
            raise ValueError("choose a Swap For object, or select the props and then Shift click the new one")
        return next(obj for obj in line if obj in roots)

    def prepare(self, context: bpy.types.Context) -> Work:
        context.view_layer.update()  # a script may just have added or removed objects
        asset, self.before = self._asset(context), Selected(context)
        self.asset, source = asset.name, [asset, *asset.children_recursive]
        families, self.refused = sort_out(context, (obj for obj in self.before.objects if obj not in source))
        self.olds = [family for family in families.values() if asset not in family]
        if self.refused and not self.olds:
            raise ValueError(f"nothing was swapped: {in_sentences(self.refused)}")
        if not self.olds:
            raise ValueError(f'select the props that "{asset.name}" is to replace')
        # The copies are made first, because only an object in the scene has a shape to read.
        self.news = [_stand_in(context, source, old[0]) for old in self.olds]
        try:
            show_in_view(context, (obj for family in self.news for obj in family))
            select_only(context, [family[0] for family in self.olds + self.news])
            selection = self.selection = Selection(context)
            self.props = selection.props_around(context)
            ids = {held.object: held.ids for held in selection.held}
            olds, news = ([ids[family[0]] for family in group] for group in (self.olds, self.news))
            if not any(len(selection.scene.mesh(id).triangles) for id in news[0]):
                raise ValueError(f'"{asset.name}" has no faces to stand on')
        except Exception:
            self._take_back(context)
            raise
        prop_of = on_main_thread(self.props.ids_of)
        return lambda progress: selection.scene.swap(olds, news, prop_of, progress=progress)

    def _take_back(self, context: bpy.types.Context) -> None:
        bpy.data.batch_remove([obj for family in self.__dict__.pop("news", ()) for obj in family])
        self.before.restore(context)

    def cancel(self, context: bpy.types.Context) -> None:
        super().cancel(context)
        if "news" in self.__dict__:
            self._take_back(context)

    def finish(self, context: bpy.types.Context, result: jostle.SwapResult) -> None:
        selection, kept = self.selection, [self.news[k] for k in result.done]
        left = [self.olds[k][0] for k in result.left]
        staying = {*left, *(family[0] for family in kept)}
        selection.moved = [held for held in selection.held if held.object in staying]
        selection.note_shifted(self.props, set(result.moved) - set(selection.ids))
        selection.write()
        selection.auto_key(context)
        report_left(self, "Not swapped", {}, self.refused)
        if left:
            self.report({"WARNING"}, f'No room for "{self.asset}" in place of {named(left)}')
        bpy.data.batch_remove([obj for k in result.left for obj in self.news[k]])
        del self.news
        going = [obj for k in result.done for obj in self.olds[k]]
        references = References(going)
        users = dict.fromkeys(user for obj in going for user in references.to(obj))
        if lost := [one for one in users if one not in going and not isinstance(one, bpy.types.Collection)]:
            self.report({"WARNING"}, f"These referred to a prop that was swapped out: {named(lost)}")
        # Unlike removing them, this leaves the old props in any other scene that uses them.
        with context.temp_override(selected_objects=going):
            bpy.ops.object.delete()
        select_only(context, [obj for family in kept for obj in family] + left)


def _size_of(obj: bpy.types.Object) -> Floats:
    """Its scale in the world, with its own mirroring."""
    return np.asarray(np.copysign(placement(obj).to_scale(), obj.scale))


def _stand_in(
    context: bpy.types.Context, source: list[bpy.types.Object], old: bpy.types.Object
) -> list[bpy.types.Object]:
    """Copies the source, at its own size, with the place, turn, parent and collections of the old prop."""
    axes = np.array(old.matrix_world)[:3, :3] * np.copysign(1, old.scale)
    axes[:, 0] *= np.copysign(1, np.linalg.det(axes))  # taking a mirror for a turn would stand it on its head
    turn = Matrix(axes).normalized().to_quaternion()
    matrix = Matrix.LocRotScale(old.matrix_world.translation, turn, _size_of(source[0]))
    family = copy_family(source, matrix)
    root = family[0]
    root.parent = old.parent
    root.matrix_parent_inverse = old.parent.matrix_world.inverted_safe() if old.parent else Matrix()
    root.hide_viewport, root.hide_render, root.hide_select = False, old.hide_render, False
    root.lock_location = root.lock_rotation = (False, False, False)
    for home in homes_of(context, old):
        for obj in family:
            home.objects.link(obj)
    return family


CLASSES = (Swap,)
