"""A school's controls, which are stored on its object. The school starts where that object is."""

from typing import Any, Final

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
)

from ..common import ROLE

#: Of the stored form: these properties, and the sampled keys.
VERSION = 1
KEYABLE: Final = ("speed", "height", "leap_rate", "twist")
#: Shown in body lengths, so that a school can be resized with one control.
IN_LENGTHS = ("speed", "height", "width", "spacing", "depth", "swell_height", "swell_length")
_DIRECTIONS = [(name, name, "", k) for k, name in enumerate(("+X", "+Y", "+Z", "-X", "-Y", "-Z"))]


def is_school(obj: bpy.types.Object | None) -> bool:
    return obj is not None and obj.get(ROLE) == "school"


def _number(
    name: str, default: float, low: float, high: float, description: str, keyable: bool = False, **more: Any
) -> Any:
    options = {"ANIMATABLE"} if keyable else set()
    return FloatProperty(
        name=name, default=default, min=low, max=high, description=description, options=options, **more
    )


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
    radius: _number("Radius", 5, 0, 1e6, "Fish within this flee", unit="LENGTH")
    startle: BoolProperty(name="Startle", default=True, description="They also leap", options=set())


class JostleOverride(bpy.types.PropertyGroup):
    fish: IntProperty(name="Fish", min=0, description="Its id; turn on Show Ids to see them", options=set())
    size: _number("Size", 1, 0.1, 10, "Times the school's length")
    use_speed: BoolProperty(name="Own Speed", options=set())
    speed: _number("Speed", 6, 0, 200, "Body lengths a second")
    use_height: BoolProperty(name="Own Height", options=set())
    height: _number("Leap Height", 3, 0, 1000, "In body lengths")
    use_twist: BoolProperty(name="Own Twist", options=set())
    twist: _number("Twist", 1, 0, 3, "How much it rolls, twists and arches in the air")
    use_leap: BoolProperty(name="Leap on Cue", options=set())
    leap: IntProperty(name="Leap at Frame", default=48, options=set())
    target: _object("Target", "Its own locator")


class JostleSchool(bpy.types.PropertyGroup):
    version: IntProperty(default=1, options={"HIDDEN"})
    locator: _object("Locator", "Leads the school. Animate it, or drag it during playback")
    path: _object("Path", "A curve to swim along, instead of following the locator", "CURVE")
    count: IntProperty(name="Number", default=200, min=0, max=1_000_000, soft_max=5000, options=set())
    seed: IntProperty(name="Seed", default=1, options=set())
    start_frame: IntProperty(
        name="Start Frame", default=1, description="Before this, the fish wait", options=set()
    )
    style: EnumProperty(
        name="Style",
        options=set(),
        items=[
            ("natural", "Natural", "Swim, leap and dive", 0),
            ("classic", "Classic", "A plain sine wave, with no avoidance", 1),
        ],
    )

    cohesion: _number("Cohesion", 1, 0, 4, "How strongly stragglers make for the school")
    alignment: _number("Alignment", 1, 0, 4, "How strongly a fish heads the way of its neighbours")
    spacing: _number("Spacing", 1.25, 0.301, 1000, "Between neighbours, in body lengths", soft_max=5)
    depth: _number("Depth", 2.4, 0.301, 1000, "Of the middle of the school, in body lengths", soft_max=10)

    speed: _number("Speed", 6, 0, 200, "Body lengths a second", True, soft_max=20)
    height: _number("Leap Height", 1.5, 0, 1000, "In body lengths", True, soft_max=6)
    leap_rate: _number("Leap Rate", 0.2, 0, 10, "Leaps for each fish each second", True, soft_max=0.5)
    twist: _number("Twist", 1, 0, 3, "How much bodies roll, twist and arch in the air", True)
    glide: _number("Glide", 0, 0, 30, "Seconds of gliding after the top of a leap", soft_max=4)
    variation: _number("Variation", 0.15, 0, 0.89, "How much speed and height differ from fish to fish")
    turn_rate: _number("Turn Rate", 3, 0.051, 30, "The most that a fish turns in a second", unit="ROTATION")
    max_beat_rate: _number("Tail Beats", 4, 0, 100, "The most tail beats a second", soft_max=10)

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
    length: _number("Length", 1, 1e-4, 1e4, "Of one fish", unit="LENGTH")
    width: _number("Width", 0.2, 0.011, 1, "For avoidance, in body lengths")

    avoid: BoolProperty(name="Avoid Collisions", default=True, options=set())
    obstacles: PointerProperty(
        name="Obstacles", type=bpy.types.Collection, description="Meshes to avoid. They must not be animated"
    )
    repellers: CollectionProperty(type=JostleRepeller)

    water: _object("Water", "Its height is the water level")
    swell_height: _number("Swell Height", 0, 0, 20, "In body lengths", soft_max=2)
    swell_length: _number("Swell Length", 16, 1, 1e4, "From crest to crest, in body lengths", soft_max=100)
    swell_angle: _number("Swell Direction", 0, -7, 7, "From the X axis", unit="ROTATION")
    splashes: BoolProperty(name="Splashes", default=True, options=set())

    show_ids: BoolProperty(name="Show Ids", options=set())
    overrides: CollectionProperty(type=JostleOverride)


CLASSES = (JostleRepeller, JostleOverride, JostleSchool)


def register() -> None:
    bpy.types.Object.jostle_school = PointerProperty(type=JostleSchool)


def unregister() -> None:
    del bpy.types.Object.jostle_school
