"""Bakes a school's fish: each is a mesh that four bones bend, with shape keys for its wings and its cycle."""

from collections.abc import Iterator

import bpy
import numpy as np

from ..common import Floats, jostle
from . import bake_rig, materials, models
from .bake_rig import Bone, Keyer

#: How far each joint's bone reaches toward the nose, in the order of the engine's joints.
_REACHES = (0.25, 0.25, -0.25, -0.25)


def name_of(id: int) -> str:
    return f"Fish {id}"


def _joint_names(id: int) -> list[str]:
    return [f"{name_of(id)} {joint}" for joint in jostle.FishBody.JOINT_NAMES]


def bones_of(id: int, bend: bool) -> Iterator[Bone]:
    yield Bone(root := bake_rig.carrier_name(name_of(id)))
    names, body = _joint_names(id), jostle.FishBody
    for k, (x, y, z) in enumerate(body.JOINT_PIVOTS if bend else ()):
        parent = body.JOINT_PARENTS[k]
        yield Bone(names[k], root if parent < 0 else names[parent], (x, y, z), (x + _REACHES[k], y, z))


class BakedFish:
    """Records the fish that show, frame by frame, and then makes their objects."""

    def __init__(self, engine: jostle.School, times: Floats) -> None:
        first = engine.at(times[0])
        self._engine, self._lengths, self._randoms = engine, first.lengths, engine.randoms
        self.ids: list[int] = np.flatnonzero(first.visible).tolist()
        self._places = np.empty((len(times), len(first.ids), 7), np.float32)
        self._postures = np.empty((len(times), len(first.ids), 6), np.float32)

    def record(self, row: int, time: float) -> None:
        frame = self._engine.at(time)
        self._places[row] = np.column_stack([frame.positions, frame.orientations])
        self._postures[row] = self._engine.postures(time)

    def new_object(self, id: int, mesh: bpy.types.Mesh) -> bpy.types.Object:
        obj = bpy.data.objects.new(name_of(id), mesh)
        obj[materials.RANDOM] = float(self._randoms[id])
        return obj

    def move(self, id: int, keyer: Keyer, carrier: bpy.types.Object | bpy.types.PoseBone) -> None:
        # The glTF exporter clears whatever part of a pose has no key.
        keyer.key(carrier.path_from_id("scale"), np.full((len(self._places), 3), self._lengths[id]))
        keyer.key(carrier.path_from_id("location"), self._places[:, id, :3])
        keyer.turn(carrier, self._places[:, id, 3:])

    def bend(self, id: int, obj: bpy.types.Object, body: jostle.FishBody, keyer: Keyer) -> None:
        """The object has its own copy of a mesh that `add_skin` prepared."""
        obj.data.name = obj.name
        turns, weights = body.skin_poses(self._postures[:, id])
        for k, (name, group) in enumerate(zip(_joint_names(id), obj.vertex_groups, strict=True)):
            group.name, bone = name, keyer.obj.pose.bones[name]
            axes = np.array(bone.bone.matrix_local)[:3, :3]  # A bone turns about its own axes.
            keyer.turn(bone, np.column_stack([turns[:, k, :3] @ axes, turns[:, k, 3]]))
        if weights.size:
            keyer.morph(obj, keyer.carrier(name_of(id)), weights)
        bake_rig.skin_to(obj, keyer.obj)


def add_morphs(obj: bpy.types.Object, body: jostle.FishBody) -> None:
    if names := body.morph_names:
        bake_rig.add_shape_keys(obj, dict(zip(names, body.morph_targets(), strict=True)))


def add_skin(fish: models.Fish) -> None:
    """Gives the fish's mesh a vertex group for each joint, and a shape key for each morph target."""
    obj = bpy.data.objects.new("Fish", fish.mesh)
    obj.vertex_groups.clear()
    for name, weights in zip(fish.body.JOINT_NAMES, fish.body.skin_weights().T, strict=True):
        group = obj.vertex_groups.new(name=name)
        for point in np.flatnonzero(weights).tolist():
            group.add((point,), weights[point], "REPLACE")
    add_morphs(obj, fish.body)
    bpy.data.objects.remove(obj)
