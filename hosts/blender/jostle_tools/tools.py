"""The toolbar's entries."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from bl_ui.space_toolsystem_common import activate_by_id

from .common import active_tool
from .dressing.disc import draw_cursor
from .dressing.panels import draw_brush_header
from .settings import draw_settings, grab_names

_Event = dict[str, Any]
_Binding = tuple[str, _Event, dict[str, object]]
_Header = Callable[[bpy.types.Context, bpy.types.UILayout, bpy.types.WorkSpaceTool], None]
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


def _header(options: tuple[str, ...], buttons: tuple[str, ...] = ()) -> _Header:
    def draw(context: bpy.types.Context, layout: bpy.types.UILayout, _tool: object) -> None:
        draw_settings(context, layout, *options)
        row = layout.row(align=True)
        row.operator_context = "INVOKE_REGION_WIN"
        for button in buttons:
            row.operator(f"jostle.{button}")
        layout.popover("JOSTLE_PT_options", text="More")

    return draw


def _tool(name: str, draw: _Header, **members: object) -> type:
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
        _header(("place_carry", "align", "sink", "ignore"), ("stamp", "repeat", "swap")),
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
        _header((*grab_names(group), "carry", "settle_on_release", "sink", "ignore")),
        bl_description=f"{name.title()} the selection without entering other meshes. Alt passes through",
        bl_widget=f"JOSTLE_GGT_{name}",
        bl_keymap=(_bind(f"jostle.{name}", _DRAG, release_confirm=True), *_SELECTING),
    )


def _brush_tool(name: str, operator: str, description: str) -> type:
    smaller, larger = (
        _bind(
            "wm.context_scale_float",
            _key(key) | {"repeat": True},
            data_path="scene.jostle.radius",
            value=factor,
        )
        for key, factor in (("LEFT_BRACKET", 0.9), ("RIGHT_BRACKET", 1 / 0.9))
    )
    return _tool(
        name,
        draw_brush_header,
        bl_description=f"{description}. Ctrl erases, and F sets the radius",
        bl_cursor="PAINT_CROSS",
        bl_keymap=(
            _bind(operator, _PRESS),
            _bind("jostle.brush", _PRESS | _CTRL, mode="ERASE"),
            _bind("jostle.brush_radius", _key("F")),
            _bind("wm.radial_control", _key("F") | _SHIFT, data_path_primary="scene.jostle.strength"),
            smaller,
            larger,
        ),
        draw_cursor=draw_cursor,
    )


def register() -> None:
    _tools[:] = (
        _place_tool(),
        _dragging_tool("move", "Moving"),
        _dragging_tool("rotate", "Turning"),
        _dragging_tool("scale", "Turning"),
        _brush_tool("brush", "jostle.brush", "Strew, pour, erase or push aside the props of a job"),
        _brush_tool(
            "pour", "jostle.pour_brush", "Pour copies of the selected objects, or of the Sources collection"
        ),
    )
    for tool in _tools:
        bpy.utils.register_tool(tool, separator=tool is _tools[0])


def unregister() -> None:
    """Blender would keep a tool active after it has gone, with no keys and with its cursor still drawn."""
    if active_tool(bpy.context).startswith("jostle."):
        activate_by_id(bpy.context, "VIEW_3D", "builtin.select_box")
    while _tools:
        bpy.utils.unregister_tool(_tools.pop())
