"""The Object and Select menus' entries, and the sidebar's panels for placing and dressing."""

import bpy

from .common import in_object_mode
from .schooling.handlers import active_school
from .settings import SCATTER, SETTLE, draw_settings, grab_names


class ObjectMenu(bpy.types.Menu):
    bl_idname, bl_label = "JOSTLE_MT_object", "Jostle"

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        for name in ("move", "rotate", "scale", "duplicate_move"):
            self.layout.operator(f"jostle.{name}")
        self.layout.separator()
        for name in ("drop", "settle", "separate", "scatter", "select_overlapping"):
            self.layout.operator(f"jostle.{name}")


class _Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Jostle"
    bl_ui_units_x = 13

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def section(self, context: bpy.types.Context, *names: str) -> None:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        draw_settings(context, column, *names)


class PlacingPanel(_Panel):
    bl_idname, bl_label, bl_options = "JOSTLE_PT_placing", "Placing", {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        self.section(
            context, *grab_names("Turning", "Moving", "Contact"), "settle_on_release", "push", "ignore"
        )
        self.section(context, *grab_names("Snapping"))
        self.section(context, "time_budget", "show_contacts")
        row = self.layout.row()
        row.prop(context.window_manager, "jostle_record")
        row.operator("jostle.save_recording", text="Save Last")


class DressingPanel(_Panel):
    bl_idname, bl_label = "JOSTLE_PT_dressing", "Dressing"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        """It makes way for a school's panel."""
        return in_object_mode(context) and not (context.selected_objects and active_school(context))

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        for names in (("drop", "settle"), ("select_overlapping",), ("separate",)):
            row = column.row(align=True)
            for name in names:
                row.operator(f"jostle.{name}")
        self.section(context, *SETTLE)
        self.layout.operator("jostle.scatter")
        self.section(context, "props", *SCATTER)


def _in_object_menu(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.menu(ObjectMenu.bl_idname)


def _in_select_menu(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.operator("jostle.select_overlapping")


CLASSES = (ObjectMenu, PlacingPanel, DressingPanel)
MENU_ITEMS = (("VIEW3D_MT_object", _in_object_menu), ("VIEW3D_MT_select_object", _in_select_menu))
