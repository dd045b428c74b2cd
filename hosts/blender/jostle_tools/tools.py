"""The toolbar's entries."""

from pathlib import Path
from typing import Any

import bpy

from .dressing.brush import draw_cursor
from .settings import draw_settings, grab_names

_Event = dict[str, Any]
_Binding = tuple[str, _Event, dict[str, object]]
_tools: list[type] = []


def _bind(operator: str, event: _Event, **properties: object) -> _Binding:
    return operator, event, {"properties": list(properties.items())}


def _key(name: str, value: str = "PRESS") -> _Event:
    return {"type": name, "value": value}


def _held(modifier: str) -> _Event:
    return {modifier: True}


_CLICK, _DRAG, _PRESS = (_key("LEFTMOUSE", value) for value in ("CLICK", "CLICK_DRAG", "PRESS"))
_SHIFT, _CTRL, _ALT = map(_held, ("shift", "ctrl", "alt"))
_SELECTING = (
    _bind("view3d.select", _CLICK, deselect_all=True),
    _bind("view3d.select", _CLICK | _SHIFT, toggle=True),
)


def _tool(
    name: str, options: tuple[str, ...], panel: str, buttons: tuple[str, ...] = (), **members: object
) -> type:
    def draw(context: bpy.types.Context, layout: bpy.types.UILayout, _tool: object) -> None:
        draw_settings(context, layout, *options)
        row = layout.row(align=True)
        row.operator_context = "INVOKE_REGION_WIN"
        for button in buttons:
            row.operator(f"jostle.{button}")
        layout.popover(panel, text="More")

    members |= {
        "bl_space_type": "VIEW_3D",
        "bl_context_mode": "OBJECT",
        "bl_idname": f"jostle.{name}_tool",
        "bl_label": f"Jostle {name.title()}",
        "bl_icon": str(Path(__file__).with_name("icons") / name),
        "draw_settings": draw,
    }
    return type(f"Jostle{name.title()}Tool", (bpy.types.WorkSpaceTool,), members)


def _place_tool() -> type:
    picking = [
        _bind("jostle.place", drag, pick=True, release_confirm=True) for drag in (_DRAG, _DRAG | _SHIFT)
    ]
    return _tool(
        "place",
        ("place_carry", "align", "sink", "ignore"),
        "JOSTLE_PT_options",
        ("stamp", "repeat", "swap"),
        bl_description="Drag any prop onto the surface under the cursor. Shift slides it. Ctrl box selects",
        bl_keymap=(
            # A drag on nothing passes through to the box select. Older Blenders read these from last to
            # first, so picking up is on both sides of it.
            *picking,
            _bind("view3d.select_box", _DRAG, mode="SET"),
            _bind("view3d.select_box", _DRAG | _SHIFT, mode="ADD"),
            _bind("view3d.select_box", _DRAG | _CTRL, mode="SET"),
            _bind("view3d.select_box", _DRAG | _CTRL | _SHIFT, mode="ADD"),
            *picking,
            *_SELECTING,
            _bind("jostle.duplicate_place", _key("D") | _SHIFT, only_shapes=True),
            _bind("jostle.duplicate_place", _key("D") | _ALT, only_shapes=True, linked=True),
            _bind("jostle.stamp", _key("V")),
            _bind("jostle.repeat", _key("R") | _CTRL | _SHIFT),
        ),
    )


def _dragging_tool(name: str, group: str) -> type:
    return _tool(
        name,
        (*grab_names(group), "carry", "settle_on_release", "sink", "ignore"),
        "JOSTLE_PT_options",
        bl_description=f"{name.title()} the selection without entering other meshes. Alt passes through",
        bl_widget=f"JOSTLE_GGT_{name}",
        bl_keymap=(_bind(f"jostle.{name}", _DRAG, release_confirm=True), *_SELECTING),
    )


def register() -> None:
    _tools[:] = (
        _place_tool(),
        _dragging_tool("move", "Moving"),
        _dragging_tool("rotate", "Turning"),
        _dragging_tool("scale", "Turning"),
        _tool(
            "pour",
            ("props", "radius", "flow"),
            "JOSTLE_PT_dressing",
            bl_description="Pour copies of the selected objects, or of the Props collection, under the mouse",
            bl_keymap=(_bind("jostle.pour_brush", _PRESS),),
            draw_cursor=draw_cursor,
        ),
    )
    for tool in _tools:
        bpy.utils.register_tool(tool, separator=tool is _tools[0])


def unregister() -> None:
    while _tools:
        bpy.utils.unregister_tool(_tools.pop())
