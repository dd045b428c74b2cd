"""The tools' options, which are stored with the scene."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty

from .common import jostle
from .controls import offered, property_of

#: Of the stored form. Blender stores no value that is a default, so a later version must set its own.
VERSION = 1

GRAB, SETTLE, SCATTER = map(offered, (jostle.controls.GRAB, jostle.controls.SETTLE, jostle.controls.SCATTER))


def _properties(table: jostle.controls.Table, *options: str) -> dict[str, Any]:
    return {name: property_of(spec, options=set(options)) for name, spec in table.items()}


class Falling:
    """Options that the scene stores, and that an operator takes from there unless it is given its own."""

    __annotations__ = _properties(SETTLE, "SKIP_SAVE")


class Pouring(Falling):
    __annotations__ = _properties(SCATTER, "SKIP_SAVE")


class _Grabbing:
    __annotations__ = _properties(GRAB)


class JostleSettings(_Grabbing, Pouring, bpy.types.PropertyGroup):
    version: IntProperty(default=1, options={"HIDDEN"})
    ignore: PointerProperty(
        name="Ignore", type=bpy.types.Collection, description="Objects in this collection are no obstacle"
    )
    fixed: PointerProperty(
        name="Fixed",
        type=bpy.types.Collection,
        description="Objects in this collection, and their children, collide but are never moved or removed",
    )
    push: PointerProperty(
        name="Push",
        type=bpy.types.Collection,
        description="A drag shoves the objects in this collection along, instead of stopping at them",
    )
    place_carry: property_of(GRAB["carry"], default=True, options=set())
    align: BoolProperty(
        name="Align", options=set(), description="Tip what is placed to match the slope of the surface"
    )
    swap_for: PointerProperty(
        name="Swap For",
        type=bpy.types.Object,
        description="The prop that Swap puts in; by default the active object",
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
    show_contacts: BoolProperty(
        name="Show Contacts", default=True, options=set(), description="Mark where the selection touches"
    )


def settings_of(context: bpy.types.Context) -> JostleSettings:
    settings: JostleSettings = context.scene.jostle
    if settings.version > VERSION:
        raise ValueError("this scene's tool settings were saved by a newer Jostle")
    return settings


def grab_names(*groups: str) -> list[str]:
    """The properties in these groups of the engine's table for drags."""
    return [name for name, spec in GRAB.items() if spec.group in groups]


def arguments_of(owner: object, table: jostle.controls.Table, *leave_out: str) -> dict[str, Any]:
    """The engine's keyword arguments from the settings or an operator, without the groups named."""
    return {spec.name: getattr(owner, name) for name, spec in table.items() if spec.group not in leave_out}


def fill_from_scene(operator: bpy.types.Operator, context: bpy.types.Context) -> None:
    for name in (*SETTLE, *SCATTER):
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
