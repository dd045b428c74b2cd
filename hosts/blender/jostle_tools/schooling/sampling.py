"""Animated inputs as keys, stored on the school's object, so that any frame can be computed on its own.

The property holds, for each track, `frames` and flat `values`. A track is "locator", "repeller N",
"override N" or a keyable control. A locator that was dragged during playback has a `take` instead.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ..common import Floats, fcurves, jostle
from . import unkeyed
from .settings import KEYABLE

KEYS = "jostle_keys"
#: A stray key far beyond the shot is not sampled up to.
_MOST_FRAMES = 100_000


@dataclass
class _Input:
    name: str
    owner: bpy.types.Object
    path: str  # "location" means the position in the world

    def read(self) -> ArrayLike:
        value: ArrayLike = (
            self.owner.matrix_world.translation[:]
            if self.path == "location"
            else self.owner.path_resolve(self.path)
        )
        return value

    def curves(self) -> list[bpy.types.FCurve]:
        return [curve for curve in fcurves(self.owner) if curve.data_path == self.path and not curve.mute]

    def needs_playing(self) -> bool:
        """Whether only evaluating the scene at each frame can tell where it goes."""
        animation = self.owner.animation_data
        if animation and (
            animation.nla_tracks or any(driver.data_path == self.path for driver in animation.drivers)
        ):
            return True
        return self.path == "location" and bool(
            self.owner.parent or self.owner.constraints or self.owner.rigid_body
        )


def _inputs(school: bpy.types.Object) -> Iterator[_Input]:
    settings = school.jostle_school
    followed = [("locator", settings.locator)]
    followed += [(f"repeller {k}", one.object) for k, one in enumerate(settings.repellers)]
    followed += [(f"override {k}", one.target) for k, one in enumerate(settings.overrides)]
    yield from (_Input(name, obj, "location") for name, obj in followed if obj)
    yield from (_Input(name, school, f"jostle_school.{name}") for name in KEYABLE)


def followed_objects(school: bpy.types.Object) -> set[bpy.types.Object]:
    return {one.owner for one in _inputs(school)}


def needs_playing(school: bpy.types.Object) -> bool:
    return any(one.needs_playing() for one in _inputs(school))


def track(school: bpy.types.Object, name: str) -> tuple[Floats, Floats]:
    """Frames, and a row of values for each. Empty if there is no such track."""
    stored = school.get(KEYS, {}).get(name)
    if stored is None:
        return np.zeros(0), np.zeros((0, 3))
    return np.array(stored["frames"], float), np.array(stored["values"], float).reshape(
        len(stored["frames"]), -1
    )


def store(school: bpy.types.Object, name: str, frames: Floats, values: ArrayLike) -> None:
    """Takes a number or a point for each frame."""
    if name != "take":
        frames, values = jostle.tracks.thinned(frames, values)
    if KEYS not in school:
        school[KEYS] = {}
    old_frames, old_values = track(school, name)
    if not (np.array_equal(old_frames, frames) and np.array_equal(old_values.ravel(), np.ravel(values))):
        school[KEYS][name] = {"frames": frames.tolist(), "values": np.ravel(values).tolist()}


def forget(school: bpy.types.Object, unwanted: Callable[[str], bool]) -> None:
    for name in [name for name in school.get(KEYS, {}).keys() if unwanted(name)]:  # noqa: SIM118
        del school[KEYS][name]


def _frames(school: bpy.types.Object, scene: bpy.types.Scene, inputs: list[_Input]) -> Floats:
    """Never fewer than before, so that narrowing the scene's range, as a farm does, changes no frame."""
    first = school.jostle_school.start_frame
    ends = [first + 1, scene.frame_end + 1, (scene.frame_preview_end + 1) * scene.use_preview_range]
    for one in inputs:
        ends += [min(curve.range()[1], first + _MOST_FRAMES) for curve in one.curves()]
        ends += track(school, one.name)[0][-1:].tolist()
    return jostle.tracks.frames_to_sample(first, max(ends) - 1)  # which goes one frame past the last


def sample_curves(school: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Samples whatever is still or plainly keyed. That is quick, and safe in any handler."""
    inputs = list(_inputs(school))
    forget(school, lambda name: name != "take" and name not in {one.name for one in inputs})
    start = np.array([school.jostle_school.start_frame], float)
    for one in inputs:
        if one.needs_playing():
            if not len(track(school, one.name)[0]):
                store(school, one.name, start, np.array([one.read()]))
            continue
        curves = one.curves()
        frames = _frames(school, scene, inputs) if curves else start
        rows = np.tile(np.array(one.owner.path_resolve(one.path), float), (len(frames), 1))
        for curve in curves:
            rows[:, curve.array_index] = [curve.evaluate(frame) for frame in frames]
        values = rows + one.owner.delta_location[:] if one.path == "location" else rows[:, 0]
        store(school, one.name, frames, values)


def sample_by_playing(school: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Samples the rest by stepping through the frames. Never call this from a frame or render handler."""
    inputs = [one for one in _inputs(school) if one.needs_playing()]
    if not inputs:
        return
    frames = _frames(school, scene, inputs)
    now, samples = (scene.frame_current, scene.frame_subframe), []
    with unkeyed.kept(bpy.context.view_layer):
        try:
            for frame in frames:
                scene.frame_set(int(frame))
                samples.append([one.read() for one in inputs])
        finally:
            scene.frame_set(now[0], subframe=now[1])
    for one, values in zip(inputs, zip(*samples, strict=True), strict=True):
        store(school, one.name, frames, np.array(values))
