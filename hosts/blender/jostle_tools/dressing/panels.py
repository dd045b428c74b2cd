"""The sidebar's panels for strewing and pouring, and the brush's header."""

import bpy

from ..menus import OpenPanel, SidebarPanel
from ..settings import draw_settings
from .disc import POUR_TOOL, mode_of_tool
from .props import roots_among
from .strewing import draw_mask

#: The Props panel lists the weights of at most this many sources.
_MOST_WEIGHTS = 40
_LYING = ("strew_bed", "align_to_slope", "max_slope", "spacing")
_FALLING = ("friction", "upright", "bed")
#: For each mode of the brush: its settings in the header, and those under More.
_BRUSH = {
    "STREW": (("dab_count", "spacing"), ("size_variation", *_LYING, "seed", "as_instances")),
    "POUR": (("flow",), ("size_variation", *_FALLING, "seed", "as_instances")),
    "ERASE": (("strength",), _FALLING),
    "PUSH": (("strength",), _FALLING),
}


def _draw_job(context: bpy.types.Context, layout: bpy.types.UILayout, text: str = "Job") -> None:
    row = layout.row(align=True)
    row.prop(context.scene.jostle, "job", text=text, icon="COLLECTION_COLOR_02")
    row.operator("jostle.new_job", text="", icon="ADD")


def _draw_sources(context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
    draw_settings(context, layout, "props")
    chosen = context.scene.jostle.props
    roots = roots_among(chosen.all_objects[:]) if chosen else []
    if len(roots) > 1:
        column = layout.column(align=True)
        for root in roots[:_MOST_WEIGHTS]:
            column.prop(root, "jostle_weight", text=root.name, translate=False)


class PropsPanel(OpenPanel):
    bl_idname, bl_label = "JOSTLE_PT_props", "Props"

    def draw(self, context: bpy.types.Context) -> None:
        _draw_sources(context, self.section(context))
        _draw_job(context, self.section(context, "size_variation", "seed", "as_instances"))
        row = self.layout.row(align=True)
        row.enabled = context.scene.jostle.job is not None
        for name, text in (("make_instances", "To Instances"), ("make_objects", "To Objects")):
            row.operator(f"jostle.{name}", text=text).of = "JOB"


class StrewPanel(OpenPanel):
    bl_idname, bl_label = "JOSTLE_PT_strew", "Strew"

    def draw(self, context: bpy.types.Context) -> None:
        self.buttons(("strew",))
        draw_mask(self.section(context, "strew_count", *_LYING), context.scene.jostle)


class PourPanel(OpenPanel):
    bl_idname, bl_label = "JOSTLE_PT_pour", "Pour and Fill"

    def draw(self, context: bpy.types.Context) -> None:
        self.buttons(("scatter", "fill"))
        self.section(context, "count", "radius")


class BrushPanel(SidebarPanel):
    """Opens from the brush's header."""

    bl_idname, bl_label, bl_region_type, bl_category = "JOSTLE_PT_brush", "Brush", "HEADER", ""

    def draw(self, context: bpy.types.Context) -> None:
        mode = mode_of_tool(context)
        if mode in ("STREW", "POUR"):
            _draw_sources(context, self.section(context))
        self.section(context, *_BRUSH[mode][1])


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
    _draw_job(context, layout)
    layout.popover(BrushPanel.bl_idname, text="More")


CLASSES = (PropsPanel, StrewPanel, PourPanel, BrushPanel)
