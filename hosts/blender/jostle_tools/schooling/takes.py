"""The take: the moves of a locator that was dragged during playback, which are stored on the school."""

import bpy
import numpy as np

from ..common import Floats, fcurves, jostle

#: A custom property of the school. Its "take" has "frames", which are in seconds, and flat "values".
_KEYS = "jostle_keys"


def free_place(locator: bpy.types.Object | None) -> tuple[float, ...] | None:
    """Returns where the locator is, if nothing but the artist's hand moves it."""
    if locator is None or locator.parent or locator.constraints or locator.rigid_body or fcurves(locator):
        return None
    if (animation := locator.animation_data) and (animation.drivers or animation.nla_tracks):
        return None
    return tuple(locator.location + locator.delta_location)


def can_record(school: bpy.types.Object) -> bool:
    """Blender would not save the take of a school from another file."""
    return not (school.library or school.override_library)


def take_of(school: bpy.types.Object) -> tuple[Floats, Floats]:
    """A take from a library holds only while the locator is where that take left it."""
    if stored := school.get(_KEYS, {}).get("take"):
        times, places = np.array(stored["frames"], float), np.array(stored["values"], float).reshape(-1, 3)
        now = free_place(school.jostle_school.locator)
        if can_record(school) or (now and np.allclose(places[-1], now)):
            return times, places
    return np.zeros(0), np.zeros((0, 3))


def record(
    school: bpy.types.Object, was: tuple[float, ...], now: tuple[float, ...], frame: float, fps: float
) -> None:
    if can_record(school) and (take := jostle.tracks.steer(take_of(school), was, frame, now, fps)):
        school[_KEYS] = {"take": {"frames": take[0].tolist(), "values": take[1].ravel().tolist()}}


def clear(school: bpy.types.Object) -> bool:
    """Returns whether there was a take."""
    return can_record(school) and school.pop(_KEYS, None) is not None


def drop_sampled_keys(school: bpy.types.Object) -> None:
    """Version 1 kept the samples of every input beside the take."""
    for name in set(school.get(_KEYS, {}).keys()) - {"take"}:
        del school[_KEYS][name]
