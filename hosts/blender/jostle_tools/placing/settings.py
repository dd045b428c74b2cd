"""The tools' options, which are stored with the scene."""

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty


class JostleSettings(bpy.types.PropertyGroup):
    version: IntProperty(
        default=1,
        options={"HIDDEN"},
        description="Of this stored form; Blender omits a default, so it stays 1",
    )
    give_way: BoolProperty(
        name="Give Way",
        default=True,
        options=set(),
        description="While turning or growing, shift as little as it takes to make room",
    )
    tilt: BoolProperty(
        name="Tilt",
        options=set(),
        description="While moving, let contacts turn the selection, as if it were held loosely",
    )
    sink: FloatProperty(
        name="Sink",
        min=0,
        soft_max=1,
        unit="LENGTH",
        options=set(),
        description="How deep the selection may bed into whatever is beneath it",
    )
    ignore: PointerProperty(
        name="Ignore", type=bpy.types.Collection, description="Objects in this collection are no obstacle"
    )
    snap_offset: FloatProperty(
        name="Move Step",
        default=1,
        min=0,
        unit="LENGTH",
        options=set(),
        description="The grid for moves while snapping",
    )
    snap_angle: FloatProperty(
        name="Rotate Step",
        default=0.0872664626,
        min=0,
        unit="ROTATION",
        options=set(),
        description="The step for turns while snapping",
    )
    snap_factor: FloatProperty(
        name="Scale Step",
        default=0.1,
        min=0,
        max=10,
        options=set(),
        description="The step for scaling while snapping",
    )
    show_contacts: BoolProperty(
        name="Show Contacts", default=True, options=set(), description="Mark where the selection touches"
    )


def draw_settings(context: bpy.types.Context, layout: bpy.types.UILayout, *names: str) -> None:
    for name in (*names, "sink", "ignore", "show_contacts"):
        layout.prop(context.scene.jostle, name)


CLASSES = (JostleSettings,)


def register() -> None:
    bpy.types.Scene.jostle = PointerProperty(type=JostleSettings)


def unregister() -> None:
    del bpy.types.Scene.jostle
