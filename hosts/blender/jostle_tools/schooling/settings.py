"""A school's controls, which are stored on its object. The school starts where that object is."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..common import jostle
from ..controls import offered, property_of
from . import companions, models, proportions
from .roles import is_school

#: Of the stored form: these properties, and the take. Version 1 also kept sampled keys beside the take.
#: Version 2 had only the basic look.
VERSION = 3
#: The engine's controls, by the names of their properties. The classes below declare only Blender's own.
CONTROLS, FISH_CONTROLS = offered(jostle.controls.SCHOOL), offered(jostle.controls.OVERRIDE)
#: These are the school's too, but are no settings of the engine's.
DIRECTIONS = offered(jostle.controls.SHAPE) | offered(jostle.controls.BURST)
KEYABLE = [name for name, spec in CONTROLS.items() if spec.keyable]
#: Where a fish's own value does not start at the school's default.
_OWN_DEFAULTS = {"height": 3}
_AXES = [(name, name, "", k) for k, name in enumerate(("+X", "+Y", "+Z", "-X", "-Y", "-Z"))]
_BODIES = [
    (
        "AUTO",
        "Automatic",
        "Exact while the school is small enough, and otherwise Poses. A render affords more",
        1,
    ),
    ("EXACT", "Exact", "Each fish has its own mesh, bent exactly. It suits close-ups", 2),
    ("POSES", "Poses", "Each fish shows the nearest of many poses. It suits large schools", 3),
    ("BASIC", "Basic", "The look of the first release: 31 poses, no wings, and spray on the same points", 0),
]


def _object(name: str, description: str, kind: str = "", **more: Any) -> Any:
    return PointerProperty(
        name=name,
        description=description,
        type=bpy.types.Object,
        poll=lambda _, obj: not is_school(obj) and kind in ("", obj.type),
        **more,
    )


def _fit_width(settings: "JostleSchool", _context: bpy.types.Context) -> None:
    """Or the bodies of a fat fish would pass through each other."""
    source = settings.fish_collection or settings.fish
    sizes = [sorted(models.size_of(obj)) for obj in models.parts_in(source)] if source else []
    _, girth, length = max(sizes, key=sum, default=(0, 0, 0))  # The largest part is the body.
    settings.width = girth / length if length else 0.2


def _shape_keys(settings: "JostleSchool", _context: bpy.types.Context, _typed: str) -> list[str]:
    parts = models.parts_of(settings.id_data)
    return sorted({name for obj in parts for name in list(models.key_blocks(obj).keys())[1:]})


def _frame(description: str) -> Any:
    return IntProperty(name="Frame", default=48, description=description, options=set())


def _shape_mesh(name: str) -> Any:
    return _object(name, "A closed mesh or a text for the fish to fill. Its place does not matter")


class JostleBurst(bpy.types.PropertyGroup):
    frame: _frame("The whole school begins to leave the water at this frame")


class JostleCue(bpy.types.PropertyGroup):
    frame: _frame("The fish leaves the water at this frame")


class JostleMark(bpy.types.PropertyGroup):
    object: _object("Mark", "Where the fish is at that frame. A mark in the air is the top of a leap")
    frame: _frame("The fish is on the mark at this frame")


class JostleMeshChange(bpy.types.PropertyGroup):
    object: _shape_mesh("Mesh")
    frame: _frame("From this frame on, the shape Mesh means this object")


class JostleLeader(bpy.types.PropertyGroup):
    object: PointerProperty(
        name="School",
        description="These fish keep clear of that school, which takes no notice of them",
        type=bpy.types.Object,
        poll=lambda entry, obj: is_school(obj) and obj != entry.id_data,
    )


class JostleRepeller(bpy.types.PropertyGroup):
    object: _object("Object", "A predator or a boat")
    radius: FloatProperty(
        name="Radius",
        default=5,
        min=0,
        max=1e6,
        unit="LENGTH",
        description="Fish within this flee",
        options=set(),
    )
    startle: BoolProperty(name="Startle", default=True, description="They also leap", options=set())


class JostleOverride(bpy.types.PropertyGroup):
    fish: IntProperty(name="Fish", min=0, description="Its number, which Show Ids shows", options=set())
    use_leap: BoolProperty(name="Leap on Cue", options=set())
    leap: IntProperty(name="Leap at Frame", default=48, options=set())
    target: _object("Own Locator", "This fish follows that object instead of the school's locator")
    cues: CollectionProperty(type=JostleCue)
    marks: CollectionProperty(type=JostleMark)


class JostleSchool(bpy.types.PropertyGroup):
    # A file leaves out a value that is at its default, so these defaults are what the oldest files mean.
    version: IntProperty(default=1, options={"HIDDEN"})
    motion: IntProperty(default=1, options={"HIDDEN"})
    laid_out_for: FloatProperty(default=1, options={"HIDDEN"})

    locator: _object("Locator", "Leads the school. Animate it, or drag it during playback")
    path: _object("Path", "A curve to swim along, instead of following the locator", "CURVE")
    start_frame: IntProperty(
        name="Start Frame", default=1, description="Before this, the fish wait", options=set()
    )

    fish: _object(
        "Mesh",
        "Any mesh, rig or empty, with its children, to be bent as it swims. Choosing one sets Width",
        update=_fit_width,
    )
    fish_collection: PointerProperty(
        name="Collection",
        type=bpy.types.Collection,
        description="All the meshes in this collection are the fish, in place of Mesh",
        update=_fit_width,
    )
    air_shape: StringProperty(
        search=_shape_keys,
        name="Air Shape",
        description="A shape key that the fish takes on while it is in the air",
        options=set(),
    )
    use_cycle: BoolProperty(
        name="Own Swim Cycle",
        description="Each fish plays some frames of the mesh's own animation, at its own beat and phase",
        options=set(),
    )
    cycle_start: IntProperty(
        name="First Frame", default=1, description="One beat of the tail begins here", options=set()
    )
    cycle_end: IntProperty(
        name="Last Frame",
        default=25,
        description="The fish looks the same here as on the First Frame",
        options=set(),
    )
    bodies: EnumProperty(
        name="Bodies", default="BASIC", options=set(), description="How the fish are drawn", items=_BODIES
    )
    forward: EnumProperty(
        name="Nose",
        default="AUTO",
        options=set(),
        description="The way that the mesh faces, as it stands in the world",
        items=[*_AXES, ("AUTO", "Guess", "Along its length, toward the thicker end", 6)],
    )
    back: EnumProperty(
        name="Back",
        default="+Z",
        options=set(),
        description="The way that its back points in the world",
        items=_AXES,
    )
    cone: BoolProperty(name="Cone Stand-in", options=set())

    obstacles: PointerProperty(
        name="Obstacles", type=bpy.types.Collection, description="Things to avoid, still or animated"
    )
    repellers: CollectionProperty(type=JostleRepeller)
    yields_to: CollectionProperty(type=JostleLeader)

    shape_mesh: _shape_mesh("Shape Mesh")
    mesh_changes: CollectionProperty(type=JostleMeshChange)
    bursts: CollectionProperty(type=JostleBurst)

    water: _object(
        "Water", "Any mesh, such as one with an Ocean modifier. Beyond it, its origin is the level"
    )
    use_surface: BoolProperty(
        name="Follow Its Surface",
        description="Leaps and splashes follow the water's mesh. Otherwise only its origin counts",
        options=set(),
    )
    surface_end: IntProperty(
        name="Sample Until",
        description="The water is sampled up to this frame, which rises when the scene outgrows it",
        options=set(),
    )
    surface_step: IntProperty(
        name="Frame Step",
        default=1,
        min=1,
        max=100,
        description="The water is sampled this many frames apart. A longer step stores less",
        options=set(),
    )
    swell_angle: FloatProperty(
        name="Swell Direction", min=-7, max=7, unit="ROTATION", description="From the X axis", options=set()
    )
    splashes: BoolProperty(name="Splashes", default=True, options=set())

    show_ids: BoolProperty(name="Show Ids", options=set())
    overrides: CollectionProperty(type=JostleOverride)


def _fish_properties() -> Iterator[tuple[str, Any]]:
    """A control that otherwise follows the school comes after a switch that gives the fish its own value."""
    for name, spec in FISH_CONTROLS.items():
        if spec.default is None:
            yield f"use_{name}", BoolProperty(name=f"Own {spec.label}", options=set())
            yield name, property_of(spec, default=_OWN_DEFAULTS.get(name, CONTROLS[name].default))
        else:
            yield name, property_of(spec)


def _overridable(declared: Any) -> Any:
    """Without this, a library override loses the property when its file is opened again."""
    flags = {"LIBRARY_OVERRIDABLE", *(["USE_INSERTION"] if declared.function is CollectionProperty else [])}
    return declared.function(**declared.keywords | {"override": flags})


_CHANGES: dict[str, dict[str, Any]] = {
    "length": {"update": proportions.follow_length},
    "shape": {"options": {"ANIMATABLE"}},
}
JostleSchool.__annotations__ |= {
    name: property_of(spec, **_CHANGES.get(name, {})) for name, spec in (CONTROLS | DIRECTIONS).items()
}
JostleSchool.__annotations__ |= {
    role: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    for role in (*companions.SHOWN, *companions.UNSEEN)
}
JostleOverride.__annotations__ |= dict(_fish_properties())

CLASSES = (
    *(JostleBurst, JostleCue, JostleMark, JostleMeshChange, JostleLeader),
    *(JostleRepeller, JostleOverride, JostleSchool),
)
for _class in CLASSES:
    _class.__annotations__ = {name: _overridable(one) for name, one in _class.__annotations__.items()}


def register() -> None:
    bpy.types.Object.jostle_school = _overridable(PointerProperty(type=JostleSchool))


def unregister() -> None:
    del bpy.types.Object.jostle_school
