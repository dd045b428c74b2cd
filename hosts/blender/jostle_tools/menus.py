"""The Object and Select menus' entries, and the sidebar's panels for placing and dressing."""

import bpy

from .common import active_tool, in_object_mode
from .schooling.census import active_school
from .settings import SETTLE, draw_settings, grab_names


class ObjectMenu(bpy.types.Menu):
    bl_idname, bl_label = "JOSTLE_MT_object", "Jostle"

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        for names in (
            ("place", "move", "rotate", "scale"),
            ("duplicate", "stamp", "repeat", "swap"),
            ("drop", "settle", "separate"),
            ("strew", "scatter", "fill"),
            ("make_instances", "make_objects"),
            ("select_resting_on", "select_overlapping"),
        ):
            for name in names:
                self.layout.operator(f"jostle.{name}")
            self.layout.separator()


class SidebarPanel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Jostle"
    bl_ui_units_x = 13

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def buttons(self, *rows: tuple[str, ...]) -> None:
        column = self.layout.column(align=True)
        column.operator_context = "INVOKE_REGION_WIN"
        for names in rows:
            row = column.row(align=True)
            for name in names:
                row.operator(f"jostle.{name}")

    def section(self, context: bpy.types.Context, *names: str) -> bpy.types.UILayout:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        draw_settings(context, column, *names)
        return column


class OpenPanel(SidebarPanel):
    """The open panels make way for a school's."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and not (context.selected_objects and active_school(context))


class PlacingPanel(OpenPanel):
    bl_idname, bl_label = "JOSTLE_PT_placing", "Placing"

    def draw(self, context: bpy.types.Context) -> None:
        self.buttons(("stamp", "repeat", "swap"), ("select_resting_on",))
        self.section(context, "swap_for", "sink", "ignore")


class OptionsPanel(SidebarPanel):
    bl_idname, bl_label, bl_options = "JOSTLE_PT_options", "Drag Options", {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        carry = "place_carry" if active_tool(context) == "jostle.place_tool" else "carry"
        self.section(context, *grab_names("Turning", "Moving"), carry, "settle_on_release", "push")
        self.section(context, *grab_names("Snapping"))
        self.section(context, "time_budget", "show_contacts")
        row = self.layout.row()
        row.prop(context.window_manager, "jostle_record")
        row.operator("jostle.save_recording", text="Save Last")


class DressingPanel(OpenPanel):
    bl_idname, bl_label = "JOSTLE_PT_dressing", "Dressing"

    def draw(self, context: bpy.types.Context) -> None:
        self.buttons(("drop", "settle", "separate"), ("select_overlapping",))
        self.section(context, *SETTLE)


def _in_object_menu(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.menu(ObjectMenu.bl_idname)


def _in_select_menu(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.operator("jostle.select_resting_on")
    menu.layout.operator("jostle.select_overlapping")


CLASSES = (ObjectMenu, PlacingPanel, OptionsPanel, DressingPanel)
MENU_ITEMS = (("VIEW3D_MT_object", _in_object_menu), ("VIEW3D_MT_select_object", _in_select_menu))
