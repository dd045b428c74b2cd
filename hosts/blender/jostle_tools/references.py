"""Finds what would lose its hold on an object, if the object were removed."""

from collections.abc import Collection, Iterator

import bpy

from .dressing.marks import JOB
from .instancing import INTERFACE


def _pointers(struct: bpy.types.bpy_struct) -> Iterator[object]:
    return (getattr(struct, one.identifier) for one in struct.bl_rna.properties if one.type == "POINTER")


def _targets(block: bpy.types.Object | bpy.types.Scene) -> Iterator[object]:
    """What it refers to, apart from an object's parent and a scene's contents."""
    yield from block.values()
    for curve in block.animation_data.drivers if block.animation_data else ():
        yield from (target.id for variable in curve.driver.variables for target in variable.targets)
    if isinstance(block, bpy.types.Scene):
        yield from (block.camera, block.jostle.swap_for)
    else:
        yield from (value for part in (*block.constraints, *block.modifiers) for value in _pointers(part))


class References:
    """Searches the whole file once, and can then be asked about each of these objects."""

    def __init__(self, objects: Collection[bpy.types.Object]) -> None:
        self._users = bpy.data.user_map(subset=objects) if objects else {}
        self._of_scenes = {scene: list(_targets(scene)) for scene in bpy.data.scenes}
        # Blender itself puts each copy of a rigid body into these.
        self._of_physics = {one.rigidbody_world.collection for one in bpy.data.scenes if one.rigidbody_world}

    def _holds(self, user: bpy.types.ID, obj: bpy.types.Object) -> bool:
        if isinstance(user, bpy.types.Scene):
            return obj in self._of_scenes[user]
        if isinstance(user, bpy.types.Collection):
            return JOB not in user and user not in self._of_physics
        if isinstance(user, bpy.types.Object) and user.parent == obj:
            return obj in list(_targets(user))
        return not isinstance(user, INTERFACE)

    def to(self, obj: bpy.types.Object) -> list[bpy.types.ID]:
        """All that refers to it, and its collections. Its job, its scenes and mere children do not count."""
        return sorted((user for user in self._users[obj] if self._holds(user, obj)), key=lambda one: one.name)
