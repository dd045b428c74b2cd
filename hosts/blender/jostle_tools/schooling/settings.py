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
)

from ..common import ROLE, jostle
from ..controls import offered, property_of

#: Of the stored form: these properties, and the sampled keys.
VERSION = 1
#: The engine's controls, by the names of their properties. The classes below declare only Blender's own.
CONTROLS, FISH_CONTROLS = offered(jostle.controls.SCHOOL), offered(jostle.controls.OVERRIDE)
KEYABLE = [name for name, spec in CONTROLS.items() if spec.keyable]
#: Where a fish's own value does not start at the school's default.
_OWN_DEFAULTS = {"height": 3}
_DIRECTIONS = [(name, name, "", k) for k, name in enumerate(("+X", "+Y", "+Z", "-X", "-Y", "-Z"))]


def is_school(obj: bpy.types.Object | None) -> bool:
    return obj is not None and obj.get(ROLE) == "school"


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
    _, girth, length = sorted(settings.fish.dimensions) if settings.fish else (0, 0, 0)
    settings.width = girth / length if length else 0.2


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
    fish: IntProperty(name="Fish", min=0, description="Its id; turn on Show Ids to see them", options=set())
    use_leap: BoolProperty(name="Leap on Cue", options=set())
    leap: IntProperty(name="Leap at Frame", default=48, options=set())
    target: _object("Target", "Its own locator")


class JostleSchool(bpy.types.PropertyGroup):
    version: IntProperty(default=1, options={"HIDDEN"})
    locator: _object("Locator", "Leads the school. Animate it, or drag it during playback")
    path: _object("Path", "A curve to swim along, instead of following the locator", "CURVE")
    start_frame: IntProperty(
        name="Start Frame", default=1, description="Before this, the fish wait", options=set()
    )

    fish: _object(
        "Mesh", "Any mesh, to be bent as it swims. Choosing one sets Width", "MESH", update=_fit_width
    )
    forward: EnumProperty(
        name="Nose",
        default="AUTO",
        options=set(),
        description="The way that the mesh faces, as it stands in the world",
        items=[*_DIRECTIONS, ("AUTO", "Guess", "Along its length, toward the thicker end", 6)],
    )
    back: EnumProperty(
        name="Back",
        default="+Z",
        options=set(),
        description="The way that its back points in the world",
        items=_DIRECTIONS,
    )
    cone: BoolProperty(name="Cone Stand-in", options=set())

    obstacles: PointerProperty(
        name="Obstacles", type=bpy.types.Collection, description="Meshes to avoid. They must not be animated"
    )
    repellers: CollectionProperty(type=JostleRepeller)

    water: _object("Water", "Its height is the water level")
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


JostleSchool.__annotations__ |= {name: property_of(spec) for name, spec in CONTROLS.items()}
# The panel shows an override's properties in this order, with the fish's id first.
JostleOverride.__annotations__ = {"fish": None, **dict(_fish_properties()), **JostleOverride.__annotations__}

CLASSES = (JostleRepeller, JostleOverride, JostleSchool)


def register() -> None:
    bpy.types.Object.jostle_school = PointerProperty(type=JostleSchool)


def unregister() -> None:
    del bpy.types.Object.jostle_school
