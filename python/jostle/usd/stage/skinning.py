"""Poses a mesh by its blend shapes and its skeleton, as UsdSkel would draw it."""

from __future__ import annotations

import numpy as np
from pxr import Gf, Usd, UsdGeom, UsdSkel, Vt

from ..._layout.layout import Floats
from ..._layout.matrices import transformed

#: Joints whose matrices differ by less than this share of their size have only been rounded.
_UNBENT = 1e-4


def _unbent(skinning: Vt.Matrix4dArray, root_bind: Gf.Matrix4d, skeleton: Gf.Matrix4d) -> Vt.Matrix4dArray:
    """Returns skinning matrices that leave a mesh in the form that it was bound in, where the root has it.

    The root's turn is rounded to quarter turns. That drops its share of a pose, but keeps a change of axes.
    """
    given = np.array(skinning)
    if np.ptp(given, axis=0).max() <= _UNBENT * np.abs(given[:, :, :3]).max():
        return skinning
    world, joint = given[0] @ skeleton, np.array(root_bind)[3]
    if not (scale := np.cbrt(abs(np.linalg.det(world)))):
        return skinning
    place, axes = (joint @ world)[:3], np.round(world[:3, :3] / scale)
    if np.array_equal(axes @ axes.T, np.eye(3)):
        world[:3, :3] = axes * scale
        world[3, :3] = place - joint[:3] @ world[:3, :3]
    return Vt.Matrix4dArray([Gf.Matrix4d(world) * skeleton.GetInverse()] * len(given))


class Rig:
    """The blend shapes and the skin of one mesh, either of which it may lack."""

    def __init__(self, prim: Usd.Prim, caches: dict[Usd.Prim, UsdSkel.Cache]) -> None:
        """`caches` lets the meshes of a SkelRoot share one search of it, for as long as nothing changes."""
        self._prim, binding = prim, UsdSkel.BindingAPI(prim)
        self._skin = self._skeleton = None
        #: The paths at and beneath which a change may alter its pose. There are none without a skeleton.
        self.sources: set[str] = set()
        if (root := UsdSkel.Root.Find(prim).GetPrim()) and (skeleton := binding.GetInheritedSkeleton()):
            if root not in caches:
                caches[root] = UsdSkel.Cache()
                caches[root].Populate(UsdSkel.Root(root), Usd.TraverseInstanceProxies(Usd.PrimIsActive))
            self._skin = caches[root].GetSkinningQuery(prim)
            self._skeleton = caches[root].GetSkelQuery(skeleton)
            animation = UsdSkel.BindingAPI(skeleton).GetInheritedAnimationSource()
            self.sources = {str(one.GetPath()) for one in (root, skeleton, animation) if one}
            if targets := binding.GetBlendShapeTargetsRel():
                self.sources.update(map(str, targets.GetTargets()))
        names = binding.GetBlendShapesAttr().Get() if binding.GetBlendShapesAttr() else None
        self._names = list(names or ())
        self._shapes = UsdSkel.BlendShapeQuery(binding) if names else None

    def _blended(self, points: Floats, weights: Floats) -> Floats:
        if not (shapes := self._shapes) or shapes.GetNumBlendShapes() != len(weights):
            raise ValueError("its blend shapes and their names differ in number")
        blended = Vt.Vec3fArray.FromNumpy(points.astype(np.float32))
        if not shapes.ComputeDeformedPoints(
            *shapes.ComputeSubShapeWeights(Vt.FloatArray(weights.tolist())),
            shapes.ComputeBlendShapePointIndices(),
            shapes.ComputeSubShapePointOffsets(),
            blended,
        ):
            raise ValueError("its blend shapes do not fit its points")
        return np.array(blended, np.float64)

    def morphs(self, points: Floats) -> dict[str, Floats]:
        """Returns the points under each blend shape at full weight, before they are skinned."""
        weights = np.eye(len(self._names))
        return {name: self._blended(points, one) for name, one in zip(self._names, weights, strict=True)}

    def _weighted(self, points: Floats, time: Usd.TimeCode) -> Floats:
        """Returns the points under the weights that the skeleton's animation has at a time."""
        if not self._names or not self._skeleton or not (animation := self._skeleton.GetAnimQuery()):
            return points
        given = dict(
            zip(animation.GetBlendShapeOrder(), animation.ComputeBlendShapeWeights(time) or (), strict=False)
        )
        return self._blended(points, np.array([given.get(name, 0.0) for name in self._names]))

    def matrices(self, count: int, time: Usd.TimeCode, at_rest: bool) -> Floats | None:
        """Returns for each point a matrix from the mesh's space to the same, or None if it has no skin."""
        if not self._skin or not self._skeleton or not self._skin.HasJointInfluences():
            return None
        joints = self._skeleton.ComputeJointSkelTransforms(time, at_rest)
        binds = self._skeleton.GetJointWorldBindTransforms()
        influences = self._skin.ComputeVaryingJointInfluences(count, time)
        if not joints or not binds or len(joints) != len(binds) or not influences:
            raise ValueError("its skeleton or its skin is incomplete")
        skinning = Vt.Matrix4dArray(
            [bind.GetInverse() * joint for bind, joint in zip(binds, joints, strict=True)]
        )
        transforms = UsdGeom.XformCache(time)
        own, skeleton = map(transforms.GetLocalToWorldTransform, (self._prim, self._skeleton.GetPrim()))
        if at_rest and self._skeleton.GetAnimQuery():  # Blender saves the frame that it shows as the rest.
            skinning = _unbent(skinning, binds[0], skeleton)
        if mapper := self._skin.GetJointMapper():
            skinning = mapper.RemapTransforms(skinning, Vt.Matrix4dArray())
        indices, weights = (np.array(one).reshape(count, -1) for one in influences)
        if indices.min() < 0 or indices.max() >= len(skinning):
            raise ValueError("its skin names a joint that its skeleton lacks")
        # Until the last line these are USD's matrices, which act on rows.
        each, by_joint = np.zeros((count, 4, 4)), np.array(skinning)
        for joint, weight in zip(indices.T, weights.T, strict=True):
            each += weight[:, None, None] * by_joint[joint]
        each[:, :, 3] = (0, 0, 0, 1)
        each = np.array(self._skin.GetGeomBindTransform(time)) @ each
        if own != skeleton:  # Most often they are equal, and then a move must not round the points anew.
            if not own.GetDeterminant():
                raise ValueError("it is skinned, but its own scale is zero")
            each = each @ np.array(skeleton * own.GetInverse())
        return np.asarray(each).swapaxes(1, 2)

    def posed(self, points: Floats, time: Usd.TimeCode) -> Floats:
        """Returns the points as they are drawn at a time, in the mesh's own space."""
        return skinned(self._weighted(points, time), self.matrices(len(points), time, at_rest=False))


def skinned(points: Floats, matrices: Floats | None) -> Floats:
    """Returns points that are moved by what `Rig.matrices` gave."""
    return points if matrices is None else transformed(points, matrices)
