"""Names that Jostle no longer uses, which are kept for scripts that were written for an older release.

Each is still offered by the module that had it.
"""

#: The rings that an instancer on a school's `outSplashes` picks from, as kRingShapes.
RINGS = 8

#: The attributes that the older window showed for a school, and for each of its overrides.
SECTIONS = {
    "Leader": ("useLeader", "startFrame"),
    "Number": ("count", "seed"),
    "Avoidance": ("avoid", "width"),
    "Individual": (
        *("length", "speed", "leapHeight", "leapRate", "twist"),
        *("glide", "variation", "turnRate", "tailBeats"),
    ),
    "Group": ("style", "cohesion", "alignment", "spacing", "depth"),
    "Water": ("gravity", "swellHeight", "swellLength", "swellAngle", "splashes"),
    "Body": (),
    "Single Fish": ("showIds",),
    "Bake": (),
}
OVERRIDE = (
    *("fishId", "fishSize", "fishSpeed", "fishLeapHeight", "fishTwist"),
    *("fishUseLeap", "fishLeapFrame", "fishUseTarget"),
)


def weights(x: float) -> list[float]:
    """Returns each joint's share in a point that is this far along a fish of length 1.

    The shares blend evenly from the middle of one part to the next. A bake takes the engine's smoother ones,
    from `jostleLook -skinWeights`.
    """
    place = min(max(1.5 - 4 * x, 0.0), 3.0)
    return [max(0.0, 1 - abs(place - joint)) for joint in range(4)]
