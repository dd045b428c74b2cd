"""Select Resting On."""

import bpy
from bpy.props import BoolProperty

from ..common import in_object_mode, reporting
from .hierarchy import families_of, select_only
from .load import PropsAround
from .selection import read_with


class SelectRestingOn(bpy.types.Operator):
    """Select the props that would fall without the selection: those that it would carry"""

    bl_idname, bl_label, bl_options = "jostle.select_resting_on", "Select Resting On", {"REGISTER", "UNDO"}

    extend: BoolProperty(name="Extend", default=True, description="Keep what is selected now")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            context.view_layer.update()  # a script may just have added or removed objects
            families = families_of(context, context.selected_objects)
            reader = read_with(context, families)
            props = PropsAround(context, reader, families)
            ids = [id for family in families.values() for member in family for id in reader.ids_of[member]]
            roots = dict.fromkeys(map(props.root_of, reader.scene.resting_on(ids, props.ids_of)))
            found = [member for root in roots for member in props.family_of(root)]
            select_only(context, context.selected_objects * self.extend + found)
            counts = {0: "Nothing rests", 1: "1 prop rests"}
            self.report({"INFO"}, f"{counts.get(len(roots), f'{len(roots)} props rest')} on the selection")
            return {"FINISHED"}
        return {"CANCELLED"}


CLASSES = (SelectRestingOn,)
