"""Turns what the viewport shows into an engine scene."""

import bisect
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from operator import attrgetter

import bpy
import numpy as np
from numpy.typing import NDArray

from . import meshes
from .common import ROLE, UP, Floats, column, jostle, stacked
from .job import on_main_thread
from .settings import settings_of

Test = Callable[[bpy.types.Object], bool]


def is_wire(obj: bpy.types.Object) -> bool:
    """Whether it is a helper that is drawn as lines, such as a boolean cutter or a box of fog.

    Heavy props are displayed as Bounds too, to be drawn quickly, so of those only a plain box counts.
    """
    if obj.display_type == "BOUNDS":
        return bool(obj.type == "MESH" and len(obj.data.vertices) == 8 and len(obj.data.polygons) in (6, 12))
    return bool(obj.display_type == "WIRE")


def _is_solid(evaluated: bpy.types.Object) -> bool:
    """Curves and text are not: their surfaces come as instances. Nor are helpers drawn as wire."""
    hidden_instancer = evaluated.is_instancer and not evaluated.show_instancer_for_viewport
    shown = evaluated.is_evaluated and not is_wire(evaluated) and not hidden_instancer
    return bool(evaluated.type == "MESH" and shown)


def _boxes(corners: NDArray[np.float32]) -> NDArray[np.float32]:
    """From (n, 8, 3) corners. Blender's box may come from a subdivision cage, and fall a little short."""
    low, high = corners[:, 0].T.copy(), corners[:, 6].T.copy()  # NumPy is slow along rows of three
    low, high = np.minimum(low, high), np.maximum(low, high)
    slack = 0.01 * (high - low).max(axis=0)
    return np.array([low - slack, high + slack]).transpose(2, 0, 1)


def _sound_objects(
    layer: bpy.types.ViewLayer,
) -> tuple[list[bpy.types.Object], NDArray[np.float32], NDArray[np.float32]]:
    """Returns the objects, their boxes' corners and their matrices, without any that are not finite."""
    # Blender copies evaluated boxes and matrices to the originals, which are five times quicker to read.
    everything = layer.objects
    objects = everything[:]
    corners = column(everything, "bound_box", np.float32, 8, 3, count=len(objects))
    matrices = column(everything, "matrix_world", np.float32, 4, 4, count=len(objects)).transpose(0, 2, 1)
    # One damaged object somewhere in the file must not stop all work.
    if not np.isfinite(corners.sum() + matrices.sum()):
        sound = np.isfinite(corners.sum(axis=(1, 2)) + matrices.sum(axis=(1, 2)))
        return [objects[k] for k in np.flatnonzero(sound)], corners[sound], matrices[sound]
    return objects, corners, matrices


def _backdrops(scene: bpy.types.Scene) -> list[bpy.types.ViewLayer]:
    """What is shown of its background scenes."""
    behind = scene.background_set
    return [behind.view_layers[0], *_backdrops(behind)] if behind else []


def seniority(obj: bpy.types.Object) -> list[str | int]:
    """A key that sorts an original before the copies that Blender numbers: Cup, Cup.999, Cup.1000."""
    return [int(part) if k % 2 else part for k, part in enumerate(re.split(r"([0-9]+)", obj.name_full))]


def ignored_objects(context: bpy.types.Context) -> set[bpy.types.Object]:
    ignore = settings_of(context).ignore
    return set(ignore.all_objects) if ignore else set()


def visibility_test(context: bpy.types.Context) -> Test:
    """Passes what the artist sees in this viewport, apart from schools and their water."""
    where, view = {"view_layer": context.view_layer}, context.space_data
    if view and view.type == "VIEW_3D":
        where["viewport"] = view
    places = [where, *({"view_layer": layer} for layer in _backdrops(context.scene))]
    return lambda obj: ROLE not in obj and any(obj.visible_get(**at) for at in places)


def obstacle_test(context: bpy.types.Context) -> Test:
    """Passes what the artist sees in this viewport and has not chosen to ignore."""
    ignored, is_visible = ignored_objects(context), visibility_test(context)
    return lambda obj: obj not in ignored and is_visible(obj)


def all_obstacles(context: bpy.types.Context, even_if_hidden: Test) -> list[bpy.types.Object]:
    """Lists what the view layer shows and is not ignored, whatever a viewport or its local view hides."""
    ignored = ignored_objects(context)
    return [
        obj
        for layer in (context.view_layer, *_backdrops(context.scene))
        for obj in _sound_objects(layer)[0]
        if obj not in ignored
        and ROLE not in obj
        and (obj.visible_get(view_layer=layer) or even_if_hidden(obj))
    ]


class SceneReader:
    """Reads only boxes and matrices. An object's triangles are pulled when something first comes near it.

    Args:
        is_obstacle: Says whether an original object, and whatever it instances, is one. With None, none is.
        listed: Original objects that are read at once, and whose shapes are listed in `ids_of`.
    """

    def __init__(
        self,
        depsgraph: bpy.types.Depsgraph,
        is_obstacle: Test | None,
        listed: Iterable[bpy.types.Object] = (),
    ) -> None:
        meshes.trim()
        self.scene = jostle.Scene(UP, single_precision=True)
        self.ids_of: dict[bpy.types.Object, list[int]] = defaultdict(list)
        #: For each shape that a listed object instances, Blender's persistent id of that instance.
        self.instance_ids: dict[int, tuple[int, ...]] = {}
        self._first_ids: list[int] = []
        self._owners: list[Sequence[bpy.types.Object]] = []
        self._matrices: list[NDArray[np.floating]] = []
        wanted = frozenset(obj for obj in listed if ROLE not in obj)
        if is_obstacle:
            for layer in (depsgraph.view_layer, *_backdrops(depsgraph.scene)):
                self._add_obstacles(depsgraph, layer, is_obstacle, wanted)
        shown = (obj.evaluated_get(depsgraph) for obj in sorted(wanted, key=lambda obj: obj.name_full))
        solids = list(filter(_is_solid, shown))
        for evaluated, matrix in zip(solids, stacked(obj.matrix_world for obj in solids), strict=True):
            id = self.scene.add(meshes.of_object(evaluated), matrix)
            self.ids_of[evaluated.original].append(id)
            self._note(id, [evaluated.original], matrix[None])
        self._add_instances(depsgraph, is_obstacle, wanted)

    def owner_of(self, id: int) -> bpy.types.Object:
        """The original object that is, or instances, this shape."""
        run = bisect.bisect(self._first_ids, id) - 1
        return self._owners[run][id - self._first_ids[run]]

    def matrix_as_read(self, id: int) -> Floats:
        """Where the shape was before the engine moved anything."""
        run = bisect.bisect(self._first_ids, id) - 1
        return np.asarray(self._matrices[run][id - self._first_ids[run]], np.float64)

    def shapes_of(self, original: bpy.types.Object) -> list[int]:
        """The ids of any object, listed or not. Some may turn out to have no triangles."""
        return self.ids_of.get(original) or self._ids_by_owner.get(original, [])

    @cached_property
    def _ids_by_owner(self) -> dict[bpy.types.Object, list[int]]:
        found = defaultdict(list)
        for first_id, owners in zip(self._first_ids, self._owners, strict=True):
            for id, owner in enumerate(owners, int(first_id)):
                found[owner].append(id)
        return found

    def _note(
        self, first_id: int, owners: Sequence[bpy.types.Object], matrices: NDArray[np.floating]
    ) -> None:
        self._matrices.append(matrices)
        self._first_ids.append(first_id)
        self._owners.append(owners)

    def _add_obstacles(
        self,
        depsgraph: bpy.types.Depsgraph,
        layer: bpy.types.ViewLayer,
        is_obstacle: Test,
        listed: frozenset[bpy.types.Object],
    ) -> None:
        objects, corners, matrices = _sound_objects(layer)

        def source(index: int) -> jostle.Mesh | None:
            original = objects[index]
            if original in listed or not is_obstacle(original):
                return None
            evaluated = original.evaluated_get(depsgraph)
            return meshes.of_object(evaluated) if _is_solid(evaluated) else None

        if objects:
            ids = self.scene.add_on_demand(_boxes(corners), matrices, on_main_thread(source))
            self._note(ids[0], objects, matrices)

    def _add_instances(
        self, depsgraph: bpy.types.Depsgraph, is_obstacle: Test | None, listed: frozenset[bpy.types.Object]
    ) -> None:
        wanted: dict[bpy.types.Object, bool] = {}
        shapes: dict[int, bpy.types.Object | jostle.Mesh] = {}
        found = defaultdict(list)
        for instance in filter(attrgetter("is_instance"), depsgraph.object_instances):
            owner, shown = instance.parent.original, instance.object
            if owner not in wanted:
                wanted[owner] = owner in listed or bool(is_obstacle and is_obstacle(owner))
            if not wanted[owner] or shown.type != "MESH":
                continue
            key = shown.data.as_pointer()
            if key not in shapes:
                source = shown.original.evaluated_get(depsgraph)
                lasting = source.type == "MESH" and source.data.as_pointer() == key
                shapes[key] = source if lasting else meshes.of_generated(instance)
            is_listed = owner in listed
            path = instance.persistent_id[:] if is_listed else ()
            found[key, is_listed].append((owner, instance.matrix_world.copy(), path))

        for (key, is_listed), rows in found.items():
            shape, (owners, matrices, paths) = shapes[key], zip(*rows, strict=True)
            placed = stacked(matrices)
            if isinstance(shape, jostle.Mesh):
                ids = self.scene.add_many(shape, placed)
            elif is_wire(shape):
                continue
            elif is_listed:
                ids = self.scene.add_many(meshes.of_object(shape), placed)
            else:
                boxes = _boxes(np.array([shape.bound_box])).repeat(len(placed), axis=0)
                ids = self.scene.add_on_demand(boxes, placed, _puller(shape.original, depsgraph))
            self._note(ids[0], owners, placed)
            for owner, id, path in zip(owners, ids.tolist(), paths, strict=True) if is_listed else ():
                self.ids_of[owner].append(id)
                self.instance_ids[id] = path


def _puller(original: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> Callable[[int], jostle.Mesh]:
    return on_main_thread(lambda _: meshes.of_object(original.evaluated_get(depsgraph)))
