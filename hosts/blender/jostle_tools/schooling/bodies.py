"""Draws a school's fish as the engine bends them: each one exactly, or as the nearest of many poses.

Both ways use the same nodes. One hidden object holds the straight fish, and another the points of its bent
copies, of which each of the school's points picks one by its attribute `pose`. There is a copy for each fish,
written at every frame, or one for each pose, written once.
"""

import io

import bpy
import numpy as np
from numpy.typing import NDArray

from ..common import column, jostle
from ..instancing import add_instancer
from ..nodes import Builder
from . import bending, companions, instancer, models, points

#: Of the stored form: the school's tree, and the custom property `_FISH` of the straight fish's object.
VERSION = 1
_FISH = "jostle_fish"
#: Automatic bodies are exact up to this many points and fish. Each fish costs a mesh, however light it is.
_IN_VIEWPORT, _IN_RENDERS = (150_000, 100), (2_000_000, 2_000)


def _new_tree() -> bpy.types.NodeTree:
    nodes = Builder("Jostle School")
    tree = nodes.finish(add_instancer(nodes, bending.add_source(nodes), "FLOAT", index="pose"))
    tree[instancer.BODIES] = VERSION
    return tree


def _new_bends(school: bpy.types.Object, role: str) -> bpy.types.Object:
    obj = companions.new(school, role)
    obj.modifiers.new("Jostle", "NODES").node_group = bending.new_tree()
    return obj


def claim(school: bpy.types.Object) -> None:
    """Gives the school the objects and nodes that draw its fish, unless it has its own."""
    straight, bent = (
        companions.claim(school, "straight_fish"),
        companions.claim(school, "bent_fish", _new_bends),
    )
    for modifier in bent.modifiers[:1]:
        companions.set_input(modifier, bending.SOURCE, "Object", straight)
    modifier = instancer.modifier_for(school, instancer.BODIES)
    if not modifier.node_group:  # Setting even the same tree has Blender rebuild the whole scene's relations.
        modifier.node_group = _new_tree()
    companions.set_input(modifier, bending.SOURCE, "Object", bent)


def _stored(school: bpy.types.Object) -> "bpy.types.bpy_struct | None":
    straight = companions.of(school, "straight_fish")
    stored = straight.get(_FISH) if straight else None
    return stored if stored and stored.get("version") == VERSION else None


def set_fish(school: bpy.types.Object, fish: models.Fish) -> None:
    """Stores the fish, with all that bends it, so that a linked school needs nothing evaluated."""
    straight, stored, digest = companions.of(school, "straight_fish"), _stored(school), models.digest_of(fish)
    assert straight
    unused = fish.mesh
    if not (stored and stored["digest"] == digest and len(straight.data.vertices) == len(unused.vertices)):
        shapes = np.concatenate([fish.body.mesh.points[None], fish.body.morph_targets()])
        np.save(file := io.BytesIO(), shapes.astype(np.float32))
        has_air = "Air" in fish.body.morph_names
        straight[_FISH] = {
            "version": VERSION,
            "digest": digest,
            "has_air": has_air,
            "shapes": file.getvalue(),
        }
        unused, straight.data = straight.data, fish.mesh
    instancer.remove_unused([unused])


class Bodies:
    """The engine's form of a school's stored fish, and what was last written of it."""

    def __init__(self) -> None:
        self._digest = ""
        self._body: jostle.FishBody | None = None
        self._size = 0
        self._poses: jostle.PoseSet | None = None
        self._posed: object = None  # The mesh that holds the poses now.

    def _load(self, school: bpy.types.Object) -> jostle.FishBody | None:
        stored = _stored(school)
        if stored and stored["digest"] != self._digest:
            rest, *cycle = np.load(io.BytesIO(stored["shapes"]))
            air = cycle.pop(0) if stored["has_air"] else None
            self._body = jostle.FishBody(jostle.Mesh(rest, []), air=air, cycle=cycle or None)
            self._digest, self._size, self._poses, self._posed = stored["digest"], len(rest), None, None
        return self._body if stored else None

    def is_exact(self, school: bpy.types.Object, is_rendering: bool) -> bool:
        settings = school.jostle_school
        if self._load(school) is None or settings.bodies not in ("AUTO", "EXACT"):
            return False
        most_points, most_fish = _IN_RENDERS if is_rendering else _IN_VIEWPORT
        if settings.bodies == "EXACT":
            most_points, most_fish = bending.MOST_POINTS, bending.MOST_COPIES
        elif school.library and not is_rendering:  # Blender lets linked points be set only one by one.
            return False
        most = min(most_points // self._size, most_fish)
        if settings.bodies == "EXACT" and settings.count > most:
            raise ValueError(f"at most {most:,} of these fish can be Exact; set Bodies to Automatic")
        return bool(settings.count <= most)

    def state(self, school: bpy.types.Object, is_rendering: bool) -> object:
        """Returns something that changes whenever the bodies must be written again."""
        return self.is_exact(school, is_rendering), self._digest

    def write(
        self, school: bpy.types.Object, engine: jostle.School, shown: NDArray[np.bool_], moment: points.Moment
    ) -> NDArray[np.int32] | None:
        """Writes the bent copies, and returns the one that each shown fish takes."""
        body, bent = self._load(school), companions.of(school, "bent_fish")
        if not (body and bent):
            return None
        points.make_single_user(bent)
        if self.is_exact(school, moment.is_rendering):
            self._posed = None
            points.set_places(bent.data, body.shape(engine.postures(moment.time)[shown]).reshape(-1, 3))
            return np.arange(shown.sum(), dtype=np.int32)
        self._poses = self._poses or jostle.PoseSet(body)
        if self._posed != bent.data.as_pointer():
            places = body.shape(self._poses.postures).reshape(-1, 3)
            # They are still there after most undos, and Blender takes a while to make a thousand meshes.
            if not np.array_equal(places, column(bent.data.vertices, "co", np.float32, 3)):
                points.set_places(bent.data, places)
            self._posed = bent.data.as_pointer()
        return self._poses.nearest(engine.postures(moment.held_time)[shown])

    def start_over(self) -> None:
        self._posed = None

    def shrink(self, school: bpy.types.Object) -> None:
        """Leaves one straight copy, which keeps a saved file small, and shows if the add-on is off."""
        body, bent = self._load(school), companions.of(school, "bent_fish")
        if body and bent and not bent.library:
            points.make_single_user(bent)
            points.set_places(bent.data, body.mesh.points)
            self._posed = None
