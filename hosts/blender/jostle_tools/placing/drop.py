"""Drop, and the Object menu's entries."""

import bpy
import numpy as np

from ..common import UP, in_object_mode, reporting
from .selection import Held, Selection


def _may_fall(held: Held) -> bool:
    changes = [
        np.linalg.solve(np.transpose(locks.translate_axes), UP) * np.asarray(locks.translate)
        for locks in held.channels.locks()
    ]
    return bool(np.allclose(changes, 0, atol=1e-6))


class Drop(bpy.types.Operator):
    """Lower the selected objects straight down until they touch"""

    bl_idname, bl_label, bl_options = "jostle.drop", "Jostle Drop", {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            selection = Selection(context)
            landed = set(
                selection.scene.drop_groups([held.ids if _may_fall(held) else [] for held in selection.held])
            )
            selection.write()
            selection.auto_key(context)
            left = [held.channels.object.name for k, held in enumerate(selection.held) if k not in landed]
            if left:
                names = ", ".join(left[:5]) + (f" and {len(left) - 5} more" if len(left) > 5 else "")
                self.report({"WARNING"}, f"Not dropped, being locked, without faces or over nothing: {names}")
            return {"FINISHED"}
        return {"CANCELLED"}


def _menu(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    for name in ("move", "rotate", "scale", "duplicate_move", "drop"):
        menu.layout.operator(f"jostle.{name}")


CLASSES = (Drop,)
MENU_ITEMS = (("VIEW3D_MT_object", _menu),)
