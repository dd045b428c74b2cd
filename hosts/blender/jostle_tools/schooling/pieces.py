"""Reads an obstacle as rigid pieces: its own mesh, and each mesh that it instances, with their matrices."""

import hashlib
import weakref
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ..common import Floats, jostle
from ..meshes import Geometry, geometry_of, geometry_shown
from ..reader import is_wire
from . import stepping
from .samplers import Arrays, Sampler, matrix_keys

#: The most instances times frames of one obstacle. Reading that many takes most of a minute.
MOST_INSTANCE_KEYS = 2_000_000
#: A mesh deforms if a point moves by this share of its size. Less may be the rounding of a modifier.
_LEAST_DEFORMATION = 1e-3

_meshes: weakref.WeakValueDictionary[bytes, jostle.Mesh] = weakref.WeakValueDictionary()


def mesh_of(points: NDArray[Any], triangles: NDArray[Any]) -> jostle.Mesh:
    """Returns the same mesh for the same shape, or else a school would start again whenever one is read."""
    digest = hashlib.sha1(points.tobytes() + b"/" + triangles.tobytes()).digest()
    return _meshes.get(digest) or _meshes.setdefault(digest, jostle.Mesh(points, triangles))


def _carrying_bone(obj: bpy.types.Object) -> tuple[bpy.types.Object, str] | None:
    """Returns the mesh's rig, and the last of its bones that all those which deform the mesh hang from."""
    rig = next((one.object for one in obj.modifiers if one.type == "ARMATURE" and one.show_viewport), None)
    bones = [one for one in rig.data.bones if one.use_deform and one.name in obj.vertex_groups] if rig else []
    lines = [[bone, *bone.parent_recursive] for bone in bones]
    shared = [bone for bone in lines[0] if all(bone in line for line in lines)] if lines else []
    return (rig, shared[0].name) if shared else None


class _Shape:
    """A mesh as it was first seen. It has a `source` unless nodes or a curve made it."""

    def __init__(self, geometry: Geometry, source: bpy.types.Object | None) -> None:
        self.geometry, self.source, self.deforms = geometry, source, False
        self._bone = _carrying_bone(source) if source else None
        #: A rigged shark is moved by its root bone. This is that move at each frame, in the mesh's own space.
        self.carried: dict[float, Matrix] = {}

    def compare(self, points: NDArray[np.float32]) -> None:
        first = self.geometry[0]
        same = points.shape == first.shape
        self.deforms = not same or np.abs(points - first).max() > _LEAST_DEFORMATION * np.ptp(first, 0).max()

    def follow_bone(self, depsgraph: bpy.types.Depsgraph, frame: float) -> None:
        if self.source and self._bone:
            rig = self._bone[0].evaluated_get(depsgraph)
            into_rig = rig.matrix_world.inverted_safe() @ self.source.evaluated_get(depsgraph).matrix_world
            move = rig.pose.bones[self._bone[1]].matrix_channel
            self.carried[frame] = into_rig.inverted_safe() @ move @ into_rig


@dataclass
class _Piece:
    shape: _Shape
    matrices: dict[float, Matrix] = field(default_factory=dict)

    def keys(self) -> Arrays:
        carried = self.shape.carried if self.shape.deforms else {}
        moved = [one @ carried[frame] if frame in carried else one for frame, one in self.matrices.items()]
        return matrix_keys(list(self.matrices), moved)


class PieceSampler(Sampler):
    """At each frame, `see_instance` is called for each of the object's instances before `see`."""

    def __init__(self, obj: bpy.types.Object, frames: Floats, may_deform: bool) -> None:
        super().__init__(obj, frames)
        self._may_deform = may_deform
        self._pieces: dict[tuple[int, ...], _Piece] = {}  # By Blender's persistent id. Its own mesh has none.
        self._shapes_now: dict[int, _Shape | None] = {}  # By the address of the mesh, for one frame.

    def _shape_of(
        self, name: tuple[int, ...], shown: bpy.types.Object, depsgraph: bpy.types.Depsgraph
    ) -> _Shape | None:
        source = shown.original.evaluated_get(depsgraph)
        is_own = source.type == "MESH" and source.data.as_pointer() == shown.data.as_pointer()

        def read(with_triangles: bool) -> Geometry:
            return (
                geometry_shown(source, with_triangles) if is_own else geometry_of(shown.data, with_triangles)
            )

        if name not in self._pieces:
            geometry = read(True)
            return _Shape(geometry, shown.original if is_own else None) if len(geometry[1]) else None
        shape = self._pieces[name].shape
        if self._may_deform and not shape.deforms:
            shape.compare(read(False)[0])
        return shape

    def _add(
        self,
        name: tuple[int, ...],
        shown: bpy.types.Object,
        matrix: Matrix,
        depsgraph: bpy.types.Depsgraph,
        frame: float,
    ) -> None:
        address = shown.data.as_pointer()
        if address not in self._shapes_now:
            self._shapes_now[address] = self._shape_of(name, shown, depsgraph)
        if shape := self._shapes_now[address]:
            self._pieces.setdefault(name, _Piece(shape)).matrices[frame] = matrix
        if len(self._pieces) * len(self.frames) > MOST_INSTANCE_KEYS:
            raise ValueError(
                f"has too many animated instances: over {len(self.frames):,} frames the limit is "
                f"{MOST_INSTANCE_KEYS // len(self.frames):,}"
            )

    def see_instance(
        self, instance: bpy.types.DepsgraphObjectInstance, depsgraph: bpy.types.Depsgraph, frame: float
    ) -> None:
        if instance.object.type == "MESH" and not is_wire(instance.object.original):
            self._add(
                instance.persistent_id[:], instance.object, instance.matrix_world.copy(), depsgraph, frame
            )

    def see(self, depsgraph: bpy.types.Depsgraph, frame: float) -> None:
        evaluated = self.obj.evaluated_get(depsgraph)
        if evaluated.type == "MESH" and (evaluated.show_instancer_for_viewport or not evaluated.is_instancer):
            self._add((), evaluated, evaluated.matrix_world.copy(), depsgraph, frame)
        for shape in filter(None, self._shapes_now.values()):
            shape.follow_bone(depsgraph, frame)
        self._shapes_now.clear()

    def finish(self, scene: bpy.types.Scene) -> Arrays:
        pieces = list(self._pieces.values())
        if not pieces:
            return {}
        shapes = {shape: k for k, shape in enumerate(dict.fromkeys(piece.shape for piece in pieces))}
        for shape in shapes:
            if shape.deforms and shape.source:
                with stepping.at_rest(shape.source, scene, int(self.frames[0])) as evaluated:
                    shape.geometry = geometry_shown(evaluated)
        keys = [piece.keys() for piece in pieces]
        lists: dict[str, list[NDArray[Any]]] = {
            "points": [shape.geometry[0] for shape in shapes],
            "triangles": [shape.geometry[1] for shape in shapes],
            "frames": [one["frames"] for one in keys],
            "values": [one["values"] for one in keys],
        }
        return {
            **{name: np.concatenate(parts) for name, parts in lists.items()},
            **{f"{name} ends": np.cumsum([len(part) for part in parts]) for name, parts in lists.items()},
            "shapes": np.array([shapes[piece.shape] for piece in pieces]),
            "deforms": np.array(any(shape.deforms for shape in shapes)),
            "flickers": np.array(any(len(piece.matrices) < len(self.frames) for piece in pieces)),
        }


def obstacles_of(arrays: Arrays) -> list[jostle.MovingObstacle]:
    """Takes what a `PieceSampler` ends with. A piece that stands still has one key."""

    def parts(name: str) -> list[NDArray[Any]]:
        return np.split(arrays[name], arrays[f"{name} ends"][:-1])

    if not arrays:
        return []
    meshes = list(map(mesh_of, parts("points"), parts("triangles")))
    return list(
        map(jostle.MovingObstacle, [meshes[k] for k in arrays["shapes"]], parts("frames"), parts("values"))
    )
