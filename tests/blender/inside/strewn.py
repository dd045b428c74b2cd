"""Reads strewn props as Blender itself shows them, whether they are objects or instances."""

import itertools
from collections import Counter
from typing import NamedTuple

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from stage import add, addon, box, collection, select


class Shown(NamedTuple):
    name: str  # of its mesh, without Blender's number
    matrix: np.ndarray
    points: np.ndarray  # in the world
    faces: list
    materials: tuple

    @property
    def middle(self):
        return self.points.mean(axis=0)


def shown(job=None):
    """Every mesh that is drawn for a job, by default the chosen one, in the order of their places."""
    members, found = set((job or bpy.context.scene.jostle.job).all_objects), []
    for one in bpy.context.evaluated_depsgraph_get().object_instances:
        obj, owner = one.object, (one.parent if one.is_instance else one.object).original
        if owner in members and obj.type == "MESH" and obj.data.polygons:
            matrix = np.array(one.matrix_world)
            points = np.array([vertex.co for vertex in obj.data.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]
            faces = [face.vertices[:] for face in obj.data.polygons]
            materials = tuple(slot.material.name for slot in obj.material_slots)
            found.append(Shown(obj.original.data.name.partition(".")[0], matrix, points, faces, materials))
    return sorted(found, key=lambda one: one.middle @ (1, 0.37, 0.11))


def kinds(props):
    return Counter(one.name for one in props)


def middles(props):
    return np.array([one.middle for one in props]).reshape(-1, 3)


def crossing(props):
    trees = [BVHTree.FromPolygons(one.points.tolist(), one.faces) for one in props]
    return sum(bool(a.overlap(b)) for a, b in itertools.combinations(trees, 2))


def closest(props):
    """The least distance between two of the props, seen from above."""
    flat = middles(props)[:, :2]
    return np.sort(np.linalg.norm(flat[:, None] - flat, axis=2))[:, 1].min()


def assert_same(props, expected):
    assert [(one.name, one.materials) for one in props] == [(one.name, one.materials) for one in expected]
    for one, other in zip(props, expected, strict=True):
        np.testing.assert_allclose(one.matrix, other.matrix, atol=2e-5)
        np.testing.assert_allclose(one.points, other.points, atol=2e-5)


def ground(name="Ground", side=10, cuts=10, height=lambda x, y: 0, **properties):
    steps, mesh = np.linspace(-side / 2, side / 2, cuts + 1), bpy.data.meshes.new(name)
    firsts = [i * (cuts + 1) + j for i in range(cuts) for j in range(cuts)]
    faces = [(k, k + cuts + 1, k + cuts + 2, k + 1) for k in firsts]
    mesh.from_pydata([(x, y, height(x, y)) for x in steps for y in steps], [], faces)
    return add(name, mesh, **properties)


def stones(*names, size=0.3):
    """Puts cubes into a new Sources collection, away from the ground."""
    props = bpy.context.scene.jostle.props = collection("Stones")
    return [box(name, (30 + k, 0, 0), (size,) * 3, collection=props) for k, name in enumerate(names)]


def strew_on(surface, **options):
    select(surface)
    bpy.ops.jostle.strew(**options)
    return shown()


def paint(mode, *places, keep=True, ground=None):
    """One stroke from above, with a dab at each (x, y). Returns what it says."""
    stroke = addon("dressing.stroke").begin(bpy.context, mode, ground)
    for x, y in places:
        stroke.dab(bpy.context, stroke.aim(np.array((x, y, 50.0)), np.array((0, 0, -1.0))))
        bpy.context.view_layer.update()
    if keep:
        stroke.finish(bpy.context)
    else:
        stroke.take_back()
    return stroke.words


def blocks():
    """The names of all that the file holds."""
    groups = ("objects", "collections", "meshes", "node_groups", "scenes")
    return {group: sorted(getattr(bpy.data, group).keys()) for group in groups}
