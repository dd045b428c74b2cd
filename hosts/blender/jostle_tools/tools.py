"""The toolbar's entries."""

import bpy

from .dressing.brush import draw_cursor
from .settings import draw_settings, grab_names

_CLICK, _DRAG, _PRESS = ({"type": "LEFTMOUSE", "value": value} for value in ("CLICK", "CLICK_DRAG", "PRESS"))
_tools: list[type] = []


def _tool(name: str, options: tuple[str, ...], panel: str, **members: object) -> type:
    def draw(context: bpy.types.Context, layout: bpy.types.UILayout, _tool: object) -> None:
        draw_settings(context, layout, *options)
        layout.popover(panel, text="More")

    members |= {
        "bl_space_type": "VIEW_3D",
        "bl_context_mode": "OBJECT",
        "bl_idname": f"jostle.{name}_tool",
        "bl_label": f"Jostle {name.title()}",
        "draw_settings": draw,
    }
    return type(f"Jostle{name.title()}Tool", (bpy.types.WorkSpaceTool,), members)


def _dragging_tool(name: str, icon: str, group: str) -> type:
    return _tool(
        name,
        (*grab_names(group), "settle_on_release", "push"),
        "JOSTLE_PT_placing",
        bl_description=f"{name.title()} the selection without entering other meshes. Alt passes through",
        bl_icon=f"ops.transform.{icon}",
        bl_widget=f"JOSTLE_GGT_{name}",
        bl_keymap=(
            (f"jostle.{name}", _DRAG, {"properties": [("release_confirm", True)]}),
            ("view3d.select", _CLICK, {"properties": [("deselect_all", True)]}),
            ("view3d.select", _CLICK | {"shift": True}, {"properties": [("toggle", True)]}),
        ),
    )


def register() -> None:
    _tools[:] = (
        _dragging_tool("move", "translate", "Moving"),
        _dragging_tool("rotate", "rotate", "Turning"),
        _dragging_tool("scale", "resize", "Turning"),
        _tool(
            "pour",
            ("props", "radius", "flow"),
            "JOSTLE_PT_dressing",
            bl_description="Pour copies of the selected objects, or of the Props collection, under the mouse",
            bl_icon="brush.particle.add",
            bl_keymap=(("jostle.pour_brush", _PRESS, None),),
            draw_cursor=draw_cursor,
        ),
    )
    for tool in _tools:
        bpy.utils.register_tool(tool, separator=tool is _tools[0])


def unregister() -> None:
    while _tools:
        bpy.utils.unregister_tool(_tools.pop())
