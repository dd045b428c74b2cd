"""The tools' options, which are stored with the scene."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from .common import jostle
from .controls import offered, property_of
from .dressing.marks import JOB
from .dressing.masks import mask_names

#: Of the stored form. Blender stores no value that is a default, so a later version must set its own.
VERSION = 1

GRAB, SETTLE, SCATTER = map(offered, (jostle.controls.GRAB, jostle.controls.SETTLE, jostle.controls.SCATTER))
FILL, STREW, DAB = map(offered, (jostle.controls.FILL, jostle.controls.STREW, jostle.controls.DAB))
#: For each option of Strew, the scene's setting. It has a Bed of its own, or a plate that is dropped after
#: strewing rocks would sink into its table.
STREW_SETTINGS = {name: name for name in (*STREW, "mask", "invert_mask", "as_instances")} | {
    "count": "strew_count",
    "bed": "strew_bed",
}
BRUSH_MODES = [
    ("STREW", "Strew", "Set props down on the surface under the brush", "OUTLINER_OB_POINTCLOUD", 0),
    ("POUR", "Pour", "Let props fall and heap up under the brush", "MOD_FLUIDSIM", 1),
    ("ERASE", "Erase", "Remove the job's props, and settle what rested on them", "TRASH", 2),
    ("PUSH", "Push Aside", "Move the job's props out from under the brush", "FULLSCREEN_ENTER", 3),
]


def _properties(table: jostle.controls.Table, *options: str) -> dict[str, Any]:
    return {name: property_of(spec, options=set(options)) for name, spec in table.items()}


class Falling:
    """Options that the scene stores, and that an operator takes from there unless it is given its own."""

    __annotations__ = _properties(SETTLE, "SKIP_SAVE")


class Delivering:
    as_instances: BoolProperty(
        name="As Instances",
        options={"SKIP_SAVE"},
        description="Start the job as one instancer, which is far lighter than an object for each prop",
    )


class Pouring(Falling, Delivering):
    __annotations__ = _properties(SCATTER, "SKIP_SAVE")


class Filling(Delivering):
    __annotations__ = _properties(
        {name: SETTLE[name] for name in ("friction", "upright")} | FILL, "SKIP_SAVE"
    )


class _Masking:
    mask: StringProperty(
        name="Mask",
        options={"SKIP_SAVE"},
        search=lambda _self, context, _text: mask_names(context),
        description="A vertex group or a colour attribute. Props lie thickest where it is 1 or white",
    )
    invert_mask: BoolProperty(
        name="Invert Mask",
        options={"SKIP_SAVE"},
        description="Props lie thickest where the mask is 0 or black",
    )


class Strewing(_Masking, Delivering):
    __annotations__ = _properties(STREW, "SKIP_SAVE")


class _StoredStrewing(_Masking):
    __annotations__ = _properties(
        {STREW_SETTINGS[name]: spec for name, spec in STREW.items() if STREW_SETTINGS[name] not in SCATTER}
    )


class _Grabbing:
    __annotations__ = _properties(GRAB)


class JostleSettings(_Grabbing, Pouring, _StoredStrewing, bpy.types.PropertyGroup):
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
        name="Time Budget (ms)",
        default=8,
        min=0,
        max=1000,
        soft_max=100,
        options=set(),
        description="Milliseconds of solving between redraws; the rest follows while the mouse is still. "
        "0 is no limit",
    )
    props: PointerProperty(
        name="Sources",
        type=bpy.types.Collection,
        description="What is strewn or poured, even if it is hidden; by default the selected objects",
    )
    job: PointerProperty(
        name="Job",
        type=bpy.types.Collection,
        poll=lambda _self, collection: JOB in collection and not collection.library,
        description="The collection that the brush adds to and edits. With none, the next stroke starts one",
    )
    brush_mode: EnumProperty(name="Mode", items=BRUSH_MODES, options=set())
    strength: property_of(DAB["strength"], subtype="FACTOR")
    dab_count: IntProperty(
        name="Per Dab",
        default=4,
        min=1,
        max=1000,
        soft_max=30,
        options=set(),
        description="The brush strews this many props at a click, and at each half radius of travel",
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


def fill_from_scene(
    operator: bpy.types.Operator, context: bpy.types.Context, settings: Mapping[str, str] | None = None
) -> None:
    """`settings` names the scene's setting for each option. By default they are those of pouring."""
    for name, setting in (settings or {name: name for name in (*SETTLE, *SCATTER, "as_instances")}).items():
        if hasattr(operator.properties, name) and not operator.properties.is_property_set(name):
            setattr(operator, name, getattr(settings_of(context), setting))


def draw_settings(context: bpy.types.Context, layout: bpy.types.UILayout, *names: str) -> None:
    for name in names:
        layout.prop(context.scene.jostle, name)


def weight_property() -> Any:
    return FloatProperty(
        name="Weight",
        default=1,
        min=0,
        max=1e6,
        soft_max=10,
        options=set(),
        description="How common this prop is among those that are strewn. At 0 it is left out",
    )


CLASSES = (JostleSettings,)


def register() -> None:
    bpy.types.Scene.jostle = PointerProperty(type=JostleSettings)
    bpy.types.Object.jostle_weight = weight_property()


def unregister() -> None:
    del bpy.types.Scene.jostle, bpy.types.Object.jostle_weight
