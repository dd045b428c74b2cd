"""The tools' options, which are stored with the scene."""

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty

#: Of the stored form. Blender stores no value that is a default, so a later version must set its own.
VERSION = 1


class Falling:
    """Options that the scene stores, and that an operator takes from there unless it is given its own."""

    friction: FloatProperty(
        name="Friction",
        default=0.6,
        min=0,
        max=10,
        soft_max=2,
        options={"SKIP_SAVE"},
        description="The steepest slope that things stay on, as rise over run",
    )
    upright: BoolProperty(
        name="Upright",
        options={"SKIP_SAVE"},
        description="Nothing tips, so that trees and posts stay vertical",
    )


class Pouring(Falling):
    count: IntProperty(name="Number", default=30, min=1, max=100_000, soft_max=500, options={"SKIP_SAVE"})
    radius: FloatProperty(
        name="Radius",
        default=0.5,
        min=0,
        soft_max=10,
        unit="LENGTH",
        options={"SKIP_SAVE"},
        description="Of the disc that props are poured from",
    )
    size_variation: FloatProperty(
        name="Vary Size",
        min=0,
        max=0.9,
        subtype="FACTOR",
        options={"SKIP_SAVE"},
        description="Each prop's size lies within this share of the original's",
    )
    seed: IntProperty(name="Seed", default=1, min=0, options={"SKIP_SAVE"}, description="Picks the heap")


class JostleSettings(Pouring, bpy.types.PropertyGroup):
    version: IntProperty(default=1, options={"HIDDEN"})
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
    push: PointerProperty(
        name="Push",
        type=bpy.types.Collection,
        description="A drag shoves the objects in this collection along, instead of stopping at them",
    )
    settle_on_release: BoolProperty(
        name="Settle on Release",
        options=set(),
        description="At the end of a drag, the selection and what it pushed fall and come to rest",
    )
    time_budget: FloatProperty(
        name="Time Budget",
        default=8,
        min=0,
        max=1000,
        soft_max=100,
        options=set(),
        description="Milliseconds of solving between redraws; the rest follows while the mouse is still. "
        "0 is no limit",
    )
    props: PointerProperty(
        name="Props", type=bpy.types.Collection, description="What is poured; by default the selected objects"
    )
    flow: FloatProperty(
        name="Flow", default=8, min=0.1, max=60, options=set(), description="Props a second from the brush"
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


def settings_of(context: bpy.types.Context) -> JostleSettings:
    settings: JostleSettings = context.scene.jostle
    if settings.version > VERSION:
        raise ValueError("this scene's tool settings were saved by a newer Jostle")
    return settings


def fill_from_scene(operator: bpy.types.Operator, context: bpy.types.Context) -> None:
    for name in (*Falling.__annotations__, *Pouring.__annotations__):
        if hasattr(operator.properties, name) and not operator.properties.is_property_set(name):
            setattr(operator, name, getattr(settings_of(context), name))


def draw_settings(context: bpy.types.Context, layout: bpy.types.UILayout, *names: str) -> None:
    for name in names:
        layout.prop(context.scene.jostle, name)


CLASSES = (JostleSettings,)


def register() -> None:
    bpy.types.Scene.jostle = PointerProperty(type=JostleSettings)


def unregister() -> None:
    del bpy.types.Scene.jostle
