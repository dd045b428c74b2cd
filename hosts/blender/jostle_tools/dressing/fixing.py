"""Commands that add the selection to the Fixed collection, take it out, and select what is in it."""

import bpy

from ..common import in_object_mode, reporting
from ..fixed import MADE_BY_JOSTLE, Fixed
from ..left import counted, in_sentences
from ..placing.hierarchy import select_only
from ..settings import settings_of


def _editable(collection: bpy.types.Collection) -> bpy.types.Collection:
    if collection.library or collection.override_library:
        raise ValueError(f'the Fixed collection "{collection.name}" comes from another file')
    return collection


class _Fixing(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)


class Fix(_Fixing):
    """Add the selection to the Fixed collection. It still collides, but Jostle never moves or removes it"""

    bl_idname, bl_label = "jostle.fix", "Add to Fixed"

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            settings, members = settings_of(context), Fixed(context).members
            if settings.fixed is None:
                # In the scene it would keep its objects showing when their own collections are hidden.
                settings.fixed = bpy.data.collections.new("Fixed")
                settings.fixed[MADE_BY_JOSTLE] = True
            collection = _editable(settings.fixed)
            for obj in context.selected_objects:
                if obj not in members:
                    collection.objects.link(obj)
            self.report({"INFO"}, f"Fixed {counted(len(context.selected_objects), 'object')}")
            return {"FINISHED"}
        return {"CANCELLED"}


class Unfix(_Fixing):
    """Take the selection out of the Fixed collection, so that Jostle may move it again"""

    bl_idname, bl_label = "jostle.unfix", "Remove from Fixed"

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            collection, selected = settings_of(context).fixed, context.selected_objects[:]
            taken = set(collection.objects[:] if collection else ()).intersection(selected)
            if taken:
                self._take_out(context, _editable(collection), taken)
            fixed = Fixed(context)
            left = {
                obj: "is in a collection inside the Fixed one" if obj in fixed.members else fixed.refusal(obj)
                for obj in filter(fixed.is_fixed, selected)
            }
            if left:
                self.report({"WARNING"}, f"Still fixed: {in_sentences(left)}")
            else:
                self.report({"INFO"}, f"Freed {counted(len(taken), 'object')}")
            return {"FINISHED"}
        return {"CANCELLED"}

    def _take_out(
        self, context: bpy.types.Context, collection: bpy.types.Collection, objects: set[bpy.types.Object]
    ) -> None:
        """An object that has no other home in the scene goes to the scene's own collection."""
        top = context.scene.collection
        housed = {
            obj for home in (top, *top.children_recursive) if home != collection for obj in home.objects
        }
        for obj in objects:
            if obj not in housed:
                top.objects.link(obj)
            collection.objects.unlink(obj)


class SelectFixed(bpy.types.Operator):
    """Select the objects that Jostle never moves or removes"""

    bl_idname, bl_label, bl_options = "jostle.select_fixed", "Select Fixed", {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and context.scene.jostle.fixed is not None

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            select_only(context, list(filter(Fixed(context).is_fixed, context.selectable_objects)))
            return {"FINISHED"}
        return {"CANCELLED"}


def _let_go_of_deleted(*_: object) -> None:
    """Blender deletes an object only from its scene, so our collection would keep it in the file for ever."""
    made = [one for one in bpy.data.collections if MADE_BY_JOSTLE in one and not one.library]
    present = {obj for scene in bpy.data.scenes for obj in scene.objects[:]} if made else set()
    for collection in made:
        for obj in collection.objects[:]:
            if obj not in present:
                collection.objects.unlink(obj)


CLASSES = (Fix, Unfix, SelectFixed)
HANDLERS = (("save_pre", _let_go_of_deleted),)
