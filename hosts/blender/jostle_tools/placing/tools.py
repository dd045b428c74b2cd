"""The toolbar's entries."""

import bpy

from .settings import draw_settings


def _tool(name: str, icon: str, *options: str) -> type:
    def draw(context: bpy.types.Context, layout: bpy.types.UILayout, _tool: object) -> None:
        draw_settings(context, layout, *options)
        layout.operator("jostle.drop", text="Drop")

    click, drag = ({"type": "LEFTMOUSE", "value": value} for value in ("CLICK", "CLICK_DRAG"))
    members = {
        "bl_space_type": "VIEW_3D",
        "bl_context_mode": "OBJECT",
        "bl_idname": f"jostle.{name}_tool",
        "bl_label": f"Jostle {name.title()}",
        "bl_description": f"{name.title()} the selection without entering other meshes. Hold Alt to pass through",
        "bl_icon": f"ops.transform.{icon}",
        "bl_widget": f"JOSTLE_GGT_{name}",
        "bl_keymap": (
            (f"jostle.{name}", drag, {"properties": [("release_confirm", True)]}),
            ("view3d.select", click, {"properties": [("deselect_all", True)]}),
            ("view3d.select", click | {"shift": True}, {"properties": [("toggle", True)]}),
        ),
        "draw_settings": draw,
    }
    return type(f"Jostle{name.title()}Tool", (bpy.types.WorkSpaceTool,), members)


_tools: list[type] = []


def register() -> None:
    _tools[:] = (
        _tool("move", "translate", "tilt", "snap_offset"),
        _tool("rotate", "rotate", "give_way", "snap_angle"),
        _tool("scale", "resize", "give_way", "snap_factor"),
    )
    for tool in _tools:
        bpy.utils.register_tool(tool, separator=tool is _tools[0])


def unregister() -> None:
    while _tools:
        bpy.utils.unregister_tool(_tools.pop())
