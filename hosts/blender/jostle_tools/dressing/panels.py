"""The sidebar's panels for strewing and pouring, and the brush's header."""

import bpy

from ..menus import OpenPanel, SidebarPanel
from ..settings import draw_settings
from .disc import POUR_TOOL, mode_of_tool
from .props import roots_among
from .strewing import draw_mask

#: A panel lists the weights of at most this many sources.
_MOST_WEIGHTS = 40
_LYING = ("strew_bed", "align_to_slope", "max_slope", "spacing")
_FALLING = ("friction", "upright")
#: For each mode of the brush: its settings in the header, and those under More.
_BRUSH = {
    "STREW": (("dab_count", "spacing"), ("size_variation", *_LYING, "seed", "as_instances")),
    "POUR": (("flow",), ("size_variation", *_FALLING, "bed", "seed", "as_instances")),
    "ERASE": (("strength",), _FALLING),
    "PUSH": (("strength",), _FALLING),
}


def _draw_job(context: bpy.types.Context, layout: bpy.types.UILayout, text: str) -> None:
    row = layout.row(align=True)
    row.prop(context.scene.jostle, "job", text=text, icon="COLLECTION_COLOR_02")
    row.operator("jostle.new_job", text="", icon="ADD")


def _draw_weights(context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
    chosen = context.scene.jostle.props
    roots = roots_among(chosen.all_objects[:]) if chosen else []
    if len(roots) > 1:
        column = layout.column(align=True)
        column.label(text="Weights")
        for root in roots[:_MOST_WEIGHTS]:
            column.prop(root, "jostle_weight", text=root.name, translate=False)


class AddingPanel(OpenPanel):
    """Its numbers have their names inside them, since the sidebar is too narrow for names beside them."""

    bl_idname, bl_label = "JOSTLE_PT_adding", "Strew, Pour and Fill"

    def draw(self, context: bpy.types.Context) -> None:
        self.buttons(("strew", "fill"), ("scatter",))
        column = self.layout.column(align=True)
        column.label(text="Sources")
        column.prop(context.scene.jostle, "props", text="")
        draw_settings(context, self.layout.column(align=True), "size_variation", "seed", "as_instances")
        column = self.layout.column(align=True)
        column.label(text="Job")
        _draw_job(context, column, "")
        row = column.row(align=True)
        row.enabled = context.scene.jostle.job is not None
        for name, text in (("make_instances", "To Instances"), ("make_objects", "To Objects")):
            row.operator(f"jostle.{name}", text=text).of = "JOB"


class StrewingPanel(SidebarPanel):
    bl_idname, bl_label, bl_parent_id = "JOSTLE_PT_strewing", "Strewing", AddingPanel.bl_idname

    def draw(self, context: bpy.types.Context) -> None:
        draw_settings(context, self.layout.column(align=True), "strew_count", *_LYING)
        draw_mask(self.layout, context.scene.jostle)
        _draw_weights(context, self.layout)


class PouringPanel(SidebarPanel):
    bl_idname, bl_label, bl_parent_id = "JOSTLE_PT_pouring", "Pouring", AddingPanel.bl_idname

    def draw(self, context: bpy.types.Context) -> None:
        draw_settings(context, self.layout.column(align=True), "count", "radius")


class BrushPanel(SidebarPanel):
    """Opens from the brush's header."""

    bl_idname, bl_label, bl_region_type, bl_category = "JOSTLE_PT_brush", "Brush", "HEADER", ""

    def draw(self, context: bpy.types.Context) -> None:
        mode = mode_of_tool(context)
        column = self.section(context, *_BRUSH[mode][1])
        if mode in ("STREW", "POUR"):
            _draw_weights(context, column)


def draw_brush_header(
    context: bpy.types.Context, layout: bpy.types.UILayout, tool: bpy.types.WorkSpaceTool
) -> None:
    settings, mode = context.scene.jostle, mode_of_tool(context)
    in_header = context.region.type == "TOOL_HEADER"
    if tool.idname != POUR_TOOL:
        layout.prop(settings, "brush_mode", text="" if in_header else "Mode")
    draw_settings(context, layout, "radius", *_BRUSH[mode][0])
    if mode in ("STREW", "POUR"):
        draw_settings(context, layout, "props")
    _draw_job(context, layout, "Job")
    layout.popover(BrushPanel.bl_idname, text="More")


CLASSES = (AddingPanel, StrewingPanel, PouringPanel, BrushPanel)
