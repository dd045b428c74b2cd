"""Poses a mesh by its blend shapes and its skeleton, as UsdSkel would draw it."""

from __future__ import annotations

import numpy as np
from pxr import Usd, UsdGeom, UsdSkel, Vt

from .._layout.layout import Floats
from .stage.instances import vectors
from .stage.reading import from_usd


class Rig:
    """The blend shapes and the skin of one mesh, either of which it may lack."""

    def __init__(self, prim: Usd.Prim) -> None:
        self._prim, self._cache, binding = prim, UsdSkel.Cache(), UsdSkel.BindingAPI(prim)
        self._skin = self._skeleton = None
        if (root := UsdSkel.Root.Find(prim)) and (skeleton := binding.GetInheritedSkeleton()):
            self._cache.Populate(root, Usd.TraverseInstanceProxies())
            self._skin, self._skeleton = (
                self._cache.GetSkinningQuery(prim),
                self._cache.GetSkelQuery(skeleton),
            )
        names = binding.GetBlendShapesAttr().Get() if binding.GetBlendShapesAttr() else None
        self._names = list(names or ())
        self._shapes = UsdSkel.BlendShapeQuery(binding) if names else None

    def _blended(self, points: Floats, weights: Floats) -> Floats:
        if not (shapes := self._shapes) or shapes.GetNumBlendShapes() != len(weights):
            raise ValueError("its blend shapes and their names differ in number")
        blended = vectors(points)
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

    def blended(self, points: Floats, time: Usd.TimeCode) -> Floats:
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
        if mapper := self._skin.GetJointMapper():
            skinning = mapper.RemapTransforms(skinning, Vt.Matrix4dArray())
        indices, weights = (np.array(one).reshape(count, -1) for one in influences)
        if indices.min() < 0 or indices.max() >= len(skinning):
            raise ValueError("its skin names a joint that its skeleton lacks")
        each = np.einsum("pk,pkij->pij", weights, from_usd(skinning)[indices])
        each[:, 3] = (0, 0, 0, 1)
        transforms = UsdGeom.XformCache(time)
        own, skeleton = (
            from_usd(transforms.GetLocalToWorldTransform(one))
            for one in (self._prim, self._skeleton.GetPrim())
        )
        return np.asarray(
            np.linalg.solve(own, skeleton) @ each @ from_usd(self._skin.GetGeomBindTransform(time))
        )


def carried(points: Floats, matrices: Floats | None) -> Floats:
    """Returns points that are moved by one matrix, or each by its own."""
    if matrices is None:
        return points
    return np.asarray((matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3])
