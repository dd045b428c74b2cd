"""Makes the armatures of a bake, and keys them.

Blender's exporters make a separate clip of each action. So everything on a rig is keyed in the rig's one
action: its bones, and custom properties of those, which drive the shape keys.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common import Floats, jostle

#: A bone that only carries something points along +Y, so its axes are those of its rig.
CARRIER_LENGTH = 0.25
_LINEAR = 1
_HAS_LAYERS = bpy.app.version >= (4, 4)
#: A custom property of a bake's actions and changing meshes, which holds the version of its layout.
_MARK, _VERSION = "jostle_bake", 1


class Bone(NamedTuple):
    name: str
    parent: str = ""
    head: Sequence[float] = (0, 0, 0)
    tail: Sequence[float] = (0, CARRIER_LENGTH, 0)


def carrier_name(name: str) -> str:
    """Returns the name of the bone that carries an object. Game engines cannot tell namesakes apart."""
    return f"{name} Root"


def new_rigs(
    context: bpy.types.Context, collection: bpy.types.Collection, bones: Mapping[str, Sequence[Bone]]
) -> dict[str, bpy.types.Object]:
    """Returns an armature for each name that has bones. They share one visit to Edit Mode, which is slow."""
    rigs = {name: bpy.data.objects.new(name, bpy.data.armatures.new(name)) for name in bones if bones[name]}
    if not rigs:
        return rigs
    objects = context.view_layer.objects
    active, selected = objects.active, list(objects.selected)
    if active and active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for rig in rigs.values():
        rig.data.display_type = "WIRE"
        collection.objects.link(rig)
    _select(selected, rigs.values())
    objects.active = first = next(iter(rigs.values()))
    with context.temp_override(active_object=first, object=first):
        bpy.ops.object.mode_set(mode="EDIT")
        for name, rig in rigs.items():
            made = {bone.name: rig.data.edit_bones.new(bone.name) for bone in bones[name]}
            for bone in bones[name]:
                one = made[bone.name]
                one.head, one.tail, one.parent = bone.head, bone.tail, made.get(bone.parent)
        bpy.ops.object.mode_set(mode="OBJECT")
    _select(rigs.values(), selected)
    objects.active = active
    return rigs


def _select(before: Iterable[bpy.types.Object], after: Iterable[bpy.types.Object]) -> None:
    for objects, state in ((before, False), (after, True)):
        for obj in objects:
            obj.select_set(state)


def remove_leftovers() -> None:
    """Removes what lingers of a deleted bake. Exporters would write its actions, and 3.4 its shape keys."""
    meshes = [mesh for mesh in bpy.data.meshes if _MARK in mesh and not mesh.users]
    actions = [action for action in bpy.data.actions if _MARK in action and not action.users]
    bpy.data.batch_remove([*meshes, *filter(None, (mesh.shape_keys for mesh in meshes)), *actions])


class Clip:
    """The animation of one bake, arranged so that exporters write one clip, however many objects it has.

    The glTF exporter joins objects that share a layered action, or before those, tracks of one name. The FBX
    exporter makes a clip of each active action, with its object alone, and of each unmuted strip, with the
    whole scene. So rigs play on solo tracks, which play even when muted, and only one is unmuted. Its clip
    comes first in the file, so that is the one that an importer plays.

    A rig is left tweaking its strip. Otherwise the FBX exporter plays every action of the file on each rig,
    and the glTF exporter plays the scene once for each rig.
    """

    def __init__(self, name: str, frames: Floats) -> None:
        self.name, self.frames = name, frames
        self._action: bpy.types.Action | None = None
        self._objects: list[bpy.types.Object] = []

    def action_for(self, obj: bpy.types.Object) -> bpy.types.Action:
        if not (_HAS_LAYERS and self._action):
            self._action = bpy.data.actions.new(self.name if _HAS_LAYERS else f"{obj.name}Action")
            self._action[_MARK] = _VERSION
        obj.animation_data_create().action = self._action
        self._objects.append(obj)
        return self._action

    def finish(self) -> None:
        """Call it once all is keyed. A rigid fish keeps its active action, which scripts may read."""
        for k, obj in enumerate(self._objects):
            animation = obj.animation_data
            track = animation.nla_tracks.new()
            track.name, track.mute, track.is_solo = self.name, k > 0, True
            strip = track.strips.new(self.name, int(self.frames[0]), animation.action)
            if _HAS_LAYERS:
                strip.action_slot = animation.action_slot
            if obj.pose:
                animation.action = None
                animation.nla_tracks.active, strip.select = track, True
                animation.use_tweak_mode = True


class Keyer:
    """Keys an object, and its bones, over all the frames of a clip."""

    def __init__(self, obj: bpy.types.Object, clip: Clip) -> None:
        self.obj, self._frames, self._action = obj, clip.frames, clip.action_for(obj)
        # The FBX exporter also tries an action on each object that has all its paths, and none has this one.
        self._curve('["jostle_bake"]', 0).mute = True

    def carrier(self, name: str) -> bpy.types.PoseBone:
        return self.obj.pose.bones[carrier_name(name)]

    def _curve(self, path: str, index: int) -> bpy.types.FCurve:
        if _HAS_LAYERS:
            return self._action.fcurve_ensure_for_datablock(self.obj, path, index=index)
        return self._action.fcurves.new(path, index=index)

    def key(self, path: str, values: NDArray[Any], rows: NDArray[Any] | None = None) -> None:
        """`values` has a row for each frame, or for each of the frames whose indices are `rows`."""
        frames = self._frames if rows is None else self._frames[rows]
        # An exporter starts a clip at its action's first key, so every curve has both ends.
        frames, kept = np.unique([self._frames[0], *frames, self._frames[-1]], return_index=True)
        columns = values.reshape(len(values), -1)[np.clip(kept - 1, 0, len(values) - 1)].astype(np.float32)
        changes = np.diff(columns, axis=0, prepend=np.nan, append=np.nan) != 0
        for index, is_needed in enumerate((changes[:-1] | changes[1:]).T):
            points = np.column_stack([frames, columns[:, index]])[is_needed].astype(np.float32)
            curve = self._curve(path, index)
            curve.keyframe_points.add(len(points))
            curve.keyframe_points.foreach_set("co", points.ravel())
            curve.keyframe_points.foreach_set("interpolation", [_LINEAR] * len(points))
            curve.update()

    def turn(self, owner: Any, orientations: NDArray[Any], rows: NDArray[Any] | None = None) -> None:
        """Keys the object, or one of its pose bones, by quaternions x, y, z, w. None turns the long way."""
        turns = np.roll(jostle.tracks.unflipped(orientations), 1, axis=1)
        owner.rotation_mode = "QUATERNION"
        self.key(owner.path_from_id("rotation_quaternion"), turns, rows)

    def morph(
        self,
        obj: bpy.types.Object,
        bone: bpy.types.PoseBone,
        weights: NDArray[Any],
        rows: NDArray[Any] | None = None,
    ) -> None:
        """Plays a column of `weights` on each of an object's shape keys after the basis."""
        for shape, column in zip(obj.data.shape_keys.key_blocks[1:], weights.T, strict=True):
            bone[shape.name] = 0.0
            path = f'{bone.path_from_id()}["{shape.name}"]'
            self.key(path, column, rows)
            driver = shape.driver_add("value").driver
            driver.type = "AVERAGE"  # It runs no script, so it works in a file that is not trusted.
            target = driver.variables.new().targets[0]
            target.id, target.data_path = self.obj, path


def add_shape_keys(obj: bpy.types.Object, shapes: Mapping[str, ArrayLike]) -> None:
    obj.data[_MARK] = _VERSION
    obj.shape_key_add(name="Basis", from_mix=False)
    for name, points in shapes.items():
        shape = obj.shape_key_add(name=name, from_mix=False)
        shape.data.foreach_set("co", np.asarray(points, np.float32).ravel())
        shape.value = 0


def skin_to(obj: bpy.types.Object, rig: bpy.types.Object) -> None:
    obj.parent = obj.modifiers.new("Armature", "ARMATURE").object = rig


def hang_from(obj: bpy.types.Object, bone: bpy.types.PoseBone) -> None:
    """Gives an object the matrix of a carrier bone. Blender hangs a child from the bone's tail."""
    obj.parent, obj.parent_type, obj.parent_bone = bone.id_data, "BONE", bone.name
    obj.location.y = -CARRIER_LENGTH
