"""Turns what the viewport shows into an engine scene."""

from collections import defaultdict
from collections.abc import Callable

import bpy
import numpy as np
from numpy.typing import NDArray

from . import meshes
from .common import ROLE, UP, column, jostle


def _is_solid(evaluated: bpy.types.Object) -> bool:
    """Curves and text are not: their surfaces come as instances. Nor are boolean cutters shown as wire."""
    hidden_instancer = evaluated.is_instancer and not evaluated.show_instancer_for_viewport
    return bool(evaluated.type == "MESH" and evaluated.display_type != "WIRE" and not hidden_instancer)


def _boxes(corners: NDArray[np.float32]) -> NDArray[np.float32]:
    """From (n, 8, 3) corners. Blender's box may come from a subdivision cage, and fall a little short."""
    low, high = np.minimum(corners[:, 0], corners[:, 6]), np.maximum(corners[:, 0], corners[:, 6])
    slack = 0.01 * (high - low).max(axis=1, keepdims=True)
    return np.stack([low - slack, high + slack], axis=1)


class SceneReader:
    """Reads only boxes and matrices. An object's triangles are pulled when something first comes near it.

    Args:
        is_obstacle: Says whether an original object, and whatever it instances, is one.
        moving: Original objects whose shapes must be listed in `ids_of` instead.
    """

    def __init__(
        self,
        depsgraph: bpy.types.Depsgraph,
        is_obstacle: Callable[[bpy.types.Object], bool],
        moving: frozenset[bpy.types.Object] = frozenset(),
    ) -> None:
        meshes.trim()
        self.scene = jostle.Scene(UP, single_precision=True)
        self.ids_of: dict[bpy.types.Object, list[int]] = defaultdict(list)
        self._add_objects(depsgraph, is_obstacle, moving)
        self._add_instances(depsgraph, is_obstacle, moving)

    def _add_objects(
        self,
        depsgraph: bpy.types.Depsgraph,
        is_obstacle: Callable[[bpy.types.Object], bool],
        moving: frozenset[bpy.types.Object],
    ) -> None:
        listed = depsgraph.objects
        objects = list(listed)
        corners = column(listed, "bound_box", np.float32, 8, 3)
        matrices = column(listed, "matrix_world", np.float32, 4, 4).transpose(0, 2, 1)

        def source(index: int) -> jostle.Mesh | None:
            original = objects[index].original
            wanted = original not in moving and ROLE not in original and is_obstacle(original)
            return meshes.of_object(objects[index]) if wanted and _is_solid(objects[index]) else None

        self.scene.add_on_demand(_boxes(corners), matrices, source)
        for original in sorted(moving, key=lambda obj: obj.name_full):
            evaluated = original.evaluated_get(depsgraph)
            if _is_solid(evaluated) and ROLE not in original and original.visible_get():
                self.ids_of[original].append(
                    self.scene.add(meshes.of_object(evaluated), evaluated.matrix_world)
                )

    def _add_instances(
        self,
        depsgraph: bpy.types.Depsgraph,
        is_obstacle: Callable[[bpy.types.Object], bool],
        moving: frozenset[bpy.types.Object],
    ) -> None:
        wanted: dict[bpy.types.Object, bool] = {}
        shapes: dict[int, bpy.types.Object | jostle.Mesh] = {}
        matrices = defaultdict(list)
        for instance in depsgraph.object_instances:
            if not instance.is_instance:
                continue
            owner, shown = instance.parent.original, instance.object
            if owner not in wanted:
                wanted[owner] = ROLE not in owner and (owner in moving or is_obstacle(owner))
            if not wanted[owner] or shown.type != "MESH":
                continue
            key = shown.data.as_pointer()
            if key not in shapes:
                source = shown.original.evaluated_get(depsgraph)
                lasting = source.type == "MESH" and source.data.as_pointer() == key
                shapes[key] = source if lasting else meshes.of_generated(instance)
            matrices[key, owner if owner in moving else None].append(instance.matrix_world.copy())

        for (key, owner), placed in matrices.items():
            shape = shapes[key]
            if isinstance(shape, jostle.Mesh):
                ids = self.scene.add_many(shape, placed)
            elif shape.display_type == "WIRE":
                continue
            elif owner is not None:
                ids = self.scene.add_many(meshes.of_object(shape), placed)
            else:
                ids = self.scene.add_on_demand(
                    _boxes(np.array([shape.bound_box])).repeat(len(placed), axis=0), placed, _puller(shape)
                )
            if owner is not None:
                self.ids_of[owner] += ids.tolist()


def _puller(evaluated: bpy.types.Object) -> Callable[[int], jostle.Mesh]:
    return lambda _: meshes.of_object(evaluated)
