"""Reads every obstacle at once, as pieces: an object's own surface, or one of its instances."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import bpy
import numpy as np

from ..common import Floats, jostle
from ..dressing.instancer import is_instancer
from ..dressing.marks import INSTANCER
from ..reader import SceneReader


@dataclass(eq=False)
class Piece:
    owner: bpy.types.Object
    #: Its number among its owner's instances, or None if it is the owner itself.
    instance: int | None
    shapes: list[tuple[jostle.Mesh, Floats]]
    #: The lowest and the highest corner, in the world.
    box: Floats

    @property
    def size(self) -> float:
        return size_of(self.box)


def size_of(box: Floats) -> float:
    return float(np.sqrt(np.square(box[1] - box[0]).sum()))


def box_round(boxes: list[Floats]) -> Floats:
    if len(boxes) == 1:
        return boxes[0]
    corners = np.concatenate(boxes)
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _world_boxes(shapes: list[tuple[jostle.Mesh, Floats]]) -> Floats:
    """The box of a shape that has no faces is not finite."""

    @cache
    def own_box(mesh: jostle.Mesh) -> Floats:
        if not len(mesh.triangles):
            return np.full((2, 3), np.nan)
        points = mesh.points.T.copy()  # NumPy is slow along rows of three
        return np.array([points.min(axis=1), points.max(axis=1)])

    boxes = np.array([own_box(mesh) for mesh, _ in shapes]).reshape(-1, 2, 3)
    matrices = np.array([matrix for _, matrix in shapes]).reshape(-1, 4, 4)
    ends = matrices[:, None, :3, :3] * boxes[:, :, None, :]
    spans = np.stack([ends.min(axis=1).sum(axis=2), ends.max(axis=1).sum(axis=2)], axis=1)
    return np.asarray(spans + matrices[:, None, :3, 3])


def _numbers(paths: list[tuple[int, ...]]) -> list[int]:
    """Numbers the shapes of one instancer, so that those of one instance share a number.

    Blender's persistent id lists an index for each level of instancing, from the innermost outward, and is
    padded with the largest integer. The outermost level at which the shapes differ tells the instances apart.
    """
    levels = [[index for index in reversed(path) if index != 2**31 - 1] + [0] for path in paths]
    for column in zip(*levels, strict=False):
        if len(set(column)) > 1:
            return list(column)
    return [0] * len(paths)


def read_pieces(
    context: bpy.types.Context, objects: list[bpy.types.Object]
) -> dict[bpy.types.Object, list[Piece]]:
    """A collection instance is one piece unless the artist says otherwise, and so is a curve or a text."""
    reader = SceneReader(context.evaluated_depsgraph_get(), None, objects)
    ids = reader.scene.ids().tolist()
    shapes = {id: (reader.scene.mesh(id), reader.matrix_as_read(id)) for id in ids}
    boxes = _world_boxes(list(shapes.values()))
    sound = np.isfinite(boxes.sum(axis=(1, 2)))
    box_of = {id: box for id, box, is_sound in zip(ids, boxes, sound, strict=True) if is_sound}
    pieces: dict[bpy.types.Object, list[Piece]] = {}
    for owner, owned in reader.ids_of.items():
        instanced = [id for id in owned if id in reader.instance_ids]
        number_of: dict[int, int] = {}
        if instanced and (owner.instance_type != "COLLECTION" or owner.jostle_audit_as == "GROUP"):
            numbers = _numbers([reader.instance_ids[id] for id in instanced])
            if is_instancer(owner) and len(owner.data.vertices) == 1:  # what differs are the prop's parts
                numbers = [0] * len(numbers)
            if len(set(numbers)) > 1 or INSTANCER in owner:
                number_of = dict(zip(instanced, numbers, strict=True))
        parts = defaultdict(list)
        for id in filter(box_of.__contains__, owned):
            parts[number_of.get(id)].append(id)
        if parts:
            pieces[owner] = [
                Piece(owner, number, [shapes[id] for id in part], box_round([box_of[id] for id in part]))
                for number, part in parts.items()
            ]
    return pieces
