"""Bakes a school's splashes. Each bone plays one piece of spray after another.

The droplets are one skinned mesh. A ring or a crown changes its shape, so each is an object with shape keys.
"""

from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np

from ..common import Floats, jostle
from ..nodes import Builder, output
from . import bake_rig, joining, points, spray
from .bake_rig import Bone, Keyer

#: The most pieces of each kind that show at once. Each needs a bone, and exporters are slow with many.
_MOST_PIECES = {"droplets": 2000, "rings": 1000, "crowns": 250}
#: Past this many frames there is room for fewer pieces, in proportion, which keeps the keys under a gigabyte.
_FULL_POOL_FRAMES = 400
#: A life is blended through this many shapes. With "Gone" that is four morph targets, which any engine takes.
_MOST_SHAPES = 4
#: Exporters divide by a bone's scale, so none falls below this share of its greatest. A droplet is then too
#: small to see. What hangs from a bone needs more precision, so it has a shape key "Gone" instead.
_LEAST_DROPLET_SCALE, _LEAST_HUNG_SCALE = 1e-3, 0.02


class _Seat(NamedTuple):
    """One object of a pool, with the indices of the parts that it blends between."""

    name: str
    parts: list[int]
    track: jostle.SprayTrack


def _play(seat: _Seat, keyer: Keyer, least_scale: float) -> bpy.types.PoseBone:
    bone, track = keyer.carrier(seat.name), seat.track
    keyer.key(bone.path_from_id("location"), track.positions, track.frames)
    keyer.turn(bone, track.orientations, track.frames)
    keyer.key(bone.path_from_id("scale"), track.scales.clip(least_scale * track.scales.max()), track.frames)
    return bone


def _droplets(seats: list[_Seat], shapes: jostle.SprayShapes, keyer: Keyer) -> Iterator[bpy.types.Object]:
    (part,), count = shapes.parts, len(seats)
    one = spray.mesh_of(shapes, 0)
    mesh = joining.joined("Droplets", [one] * count, np.tile(part.points, (count, 1)))
    bpy.data.meshes.remove(one)
    obj = bpy.data.objects.new("Droplets", mesh)
    for seat, own in zip(seats, np.arange(len(mesh.vertices)).reshape(count, -1), strict=True):
        bone = _play(seat, keyer, _LEAST_DROPLET_SCALE)
        obj.vertex_groups.new(name=bone.name).add(own.tolist(), 1, "REPLACE")
    bake_rig.skin_to(obj, keyer.obj)
    yield obj


def _changing(seats: list[_Seat], shapes: jostle.SprayShapes, keyer: Keyer) -> Iterator[bpy.types.Object]:
    meshes = {index: spray.mesh_of(shapes, index) for index in {seat.parts[0] for seat in seats}}
    for seat in seats:
        first, *later = seat.parts
        obj = bpy.data.objects.new(seat.name, meshes[first].copy())
        obj.data.name = obj.name
        steps = {f"Step {k}": shapes.parts[index].points for k, index in enumerate(later, 1)}
        bake_rig.add_shape_keys(obj, steps | {"Gone": np.zeros_like(shapes.parts[first].points)})
        bone, gone = _play(seat, keyer, _LEAST_HUNG_SCALE), ~seat.track.scales.any(axis=1, keepdims=True)
        keyer.morph(obj, bone, np.hstack([seat.track.weights * ~gone, gone]), seat.track.frames)
        bake_rig.hang_from(obj, bone)
        yield obj
    bpy.data.batch_remove(list(meshes.values()))


class BakedSpray:
    """Records the spray, frame by frame, and then makes its objects."""

    def __init__(self, engine: jostle.School, frames: int) -> None:
        room = _FULL_POOL_FRAMES / max(frames, _FULL_POOL_FRAMES)
        self._engine = engine
        self._pools = {
            kind: jostle.SprayPool(shapes, int(_MOST_PIECES[kind] * room))
            for kind, shapes in jostle.spray_shapes()._asdict().items()
        }
        self._seats: dict[str, list[_Seat]] = {}

    def record(self, time: float) -> None:
        pieces = self._engine.spray(time)
        for kind, pool in self._pools.items():
            pool.record(getattr(pieces, kind))

    def bones(self) -> list[Bone]:
        """Shares out what was recorded, and returns the bones that `objects` needs."""
        for kind, pool in self._pools.items():
            tracks = [(parts, one) for parts, many in pool.tracks(_MOST_SHAPES) for one in many]
            self._seats[kind] = [_Seat(f"{kind[:-1].title()} {k}", *one) for k, one in enumerate(tracks)]
        return [Bone(bake_rig.carrier_name(seat.name)) for seats in self._seats.values() for seat in seats]

    def objects(self, keyer: Keyer) -> Iterator[bpy.types.Object]:
        for kind, seats in self._seats.items():
            shapes = self._pools[kind].shapes
            for obj in (_changing if shapes.steps > 1 else _droplets)(seats, shapes, keyer) if seats else ():
                obj.visible_shadow = shapes.casts_shadow
                yield obj

    def warnings(self) -> list[str]:
        return [
            f"There are up to {pool.peak:,} {kind} at once, which were thinned to {pool.most:,}."
            for kind, pool in self._pools.items()
            if pool.peak > pool.most
        ]


def splash_events(engine: jostle.School, frames: Floats, fps: float) -> bpy.types.Object:
    """Returns an object with a point for each splash, from the first frame until the last one ends."""
    events = engine.splashes(frames[0] / fps, (frames[-1] + 1) / fps)
    lengths, mesh = engine.at(frames[0] / fps).lengths, bpy.data.meshes.new("Splash Events")
    points.set_places(mesh, events.positions)
    # Blender would blur the points by an attribute named "velocity", though they stand still.
    for name, kind, values in (
        ("frame", "FLOAT", (events.times * fps).astype(np.float32)),
        ("size", "FLOAT", (spray.EVENT_RADIUS * lengths[events.ids]).astype(np.float32)),
        ("fish", "INT", events.ids.astype(np.int32)),
        ("entering", "BOOLEAN", events.entering),
        ("fish_velocity", "FLOAT_VECTOR", events.velocities.astype(np.float32)),
    ):
        data = mesh.attributes.new(name, kind, "POINT").data
        data.foreach_set("vector" if values.ndim > 1 else "value", values.ravel())

    def is_recent(nodes: Builder) -> bpy.types.Node:
        half_life = spray.EVENT_LIFE * fps / 2
        middle = nodes.math("ADD", nodes.attribute("frame", "FLOAT"), half_life)
        return nodes.math("COMPARE", output(nodes.add("InputSceneTime"), "Frame"), middle, half_life)

    spray.add_balls(obj := bpy.data.objects.new("Splash Events", mesh), is_recent)
    return obj
