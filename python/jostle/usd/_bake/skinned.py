"""Fish as UsdSkel characters, which all refer to one skeleton and its meshes."""

from __future__ import annotations

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdSkel, Vt

from ..._arguments import Floats
from ..._fish_body import FishBody
from ..._fish_look import FishLook
from ..._layout.matrices import affine
from ..._school import School
from .._model_writing import ModelWriter
from ..stage.copies import unused_path
from ..stage.instances import orientations, vectors
from .meshes import Normals, define_copies, define_part
from .rows import box

#: No point follows more joints than this.
_INFLUENCES = 2


def _joint_path(joint: int) -> str:
    name, parent = FishBody.JOINT_NAMES[joint], FishBody.JOINT_PARENTS[joint]
    return name if parent < 0 else f"{_joint_path(parent)}/{name}"


#: The engine's index of each of USD's joints, among which a parent must come before its children.
_ORDER = sorted(range(len(FishBody.JOINT_NAMES)), key=_joint_path)
_JOINTS = [_joint_path(joint) for joint in _ORDER]
_PIVOTS = np.array(FishBody.JOINT_PIVOTS)
_OFFSETS = (_PIVOTS - [_PIVOTS[k] if k >= 0 else (0, 0, 0) for k in FishBody.JOINT_PARENTS])[_ORDER]


def _translations(offsets: Floats) -> Vt.Matrix4dArray:
    return Vt.Matrix4dArray.FromNumpy(np.array([affine(offset=offset).T for offset in offsets]))


class SkinnedFish:
    """Each fish is a SkelRoot that is named after its id. A hidden fish has none."""

    def __init__(self, school: School, stage: Usd.Stage, path: Sdf.Path, look: FishLook) -> None:
        self._school, self._stage, self._look = school, stage, look
        UsdGeom.Xform.Define(stage, path)
        self._rig = UsdSkel.Root.Define(stage, path.AppendChild("Rig"))
        self._define_skeleton()
        self._ids = np.flatnonzero(school.at(-1e9).visible)
        paths = [path.AppendChild(f"Fish{id:04}") for id in self._ids]
        define_copies(self._rig.GetPrim(), paths)
        roots = [UsdSkel.Root.Get(stage, one) for one in paths]
        self._channels = []
        for root, random in zip(roots, school.randoms[self._ids].tolist(), strict=True):
            UsdGeom.PrimvarsAPI(root).CreatePrimvar("random", Sdf.ValueTypeNames.Float, "constant").Set(
                random
            )
            animation = UsdSkel.Animation(root.GetPrim().GetChild("Animation"))
            moves = [op.GetAttr() for op in root.GetOrderedXformOps()]
            self._channels.append(
                (*moves, animation.GetRotationsAttr(), animation.GetBlendShapeWeightsAttr())
            )

    def _define_skeleton(self) -> None:
        stage, rig = self._stage, self._rig
        rig.AddTranslateOp()
        rig.AddOrientOp()
        rig.AddScaleOp()
        skeleton = UsdSkel.Skeleton.Define(stage, rig.GetPath().AppendChild("Skeleton"))
        skeleton.CreateJointsAttr(_JOINTS)
        skeleton.CreateBindTransformsAttr(_translations(_PIVOTS[_ORDER]))
        skeleton.CreateRestTransformsAttr(_translations(_OFFSETS))
        skeleton.CreatePurposeAttr("guide")  # Otherwise some viewers draw its bones.
        animation = UsdSkel.Animation.Define(stage, rig.GetPath().AppendChild("Animation"))
        animation.CreateJointsAttr(_JOINTS)
        animation.CreateTranslationsAttr(vectors(_OFFSETS))
        animation.CreateScalesAttr([(1, 1, 1)] * len(_JOINTS))
        if names := self._look.body.morph_names:
            animation.CreateBlendShapesAttr(names)
        UsdSkel.BindingAPI.Apply(skeleton.GetPrim()).CreateAnimationSourceRel().AddTarget(animation.GetPath())

    def sample(self, time: int, rate: float) -> None:
        now, ids = self._school.at(time / rate), self._ids
        turns, weights = self._look.body.skin_poses(self._school.postures(time / rate)[ids])
        columns = now.positions[ids].tolist(), now.orientations[ids].tolist(), now.lengths[ids].tolist()
        with Sdf.ChangeBlock():
            for channels, position, (*axis, cosine), length, joints, shares in zip(
                self._channels, *columns, turns[:, _ORDER], weights.tolist(), strict=True
            ):
                values = [Gf.Vec3d(*position), Gf.Quatf(cosine, *axis), Gf.Vec3f(length)]
                values += [orientations(joints, halves=False), *([Vt.FloatArray(shares)] if shares else [])]
                for channel, value in zip(channels, values, strict=False):
                    channel.Set(value, time)

    def _add_blend_shapes(self, mesh: UsdGeom.Mesh, index: int, normals: Normals) -> None:
        look, binding = self._look, UsdSkel.BindingAPI(mesh)
        body, straight = look.body, look.parts[index].points
        for k, (name, points) in enumerate(zip(body.morph_names, body.morph_targets(), strict=True)):
            shape = UsdSkel.BlendShape.Define(self._stage, unused_path(self._stage, mesh.GetPath(), name))
            shape.CreateOffsetsAttr(vectors(look.split(points)[index] - straight))
            # A blend shape has one normal for each point, so it cannot turn those of hard edges.
            if len(normals.points) and normals.indices is None:
                turned = body.morph_normals(k, normals.points + look.firsts[index], normals.values)
                shape.CreateNormalOffsetsAttr(vectors(turned - normals.values))
            binding.CreateBlendShapeTargetsRel().AddTarget(shape.GetPath())
        binding.CreateBlendShapesAttr(body.morph_names)

    def finish(self, writer: ModelWriter) -> None:
        look, rig = self._look, self._rig.GetPath()
        all_shares = look.split(look.body.skin_weights()[:, _ORDER])
        for index, (part, shares) in enumerate(zip(look.parts, all_shares, strict=True)):
            normals = Normals.of(part)
            mesh = define_part(writer, unused_path(self._stage, rig, part.name or "Mesh"), part, normals)
            binding = UsdSkel.BindingAPI.Apply(mesh.GetPrim())
            binding.CreateSkeletonRel().AddTarget(rig.AppendChild("Skeleton"))
            binding.CreateGeomBindTransformAttr(Gf.Matrix4d(1))
            joints = np.argsort(-shares, axis=1, kind="stable")[:, :_INFLUENCES]
            weights = np.take_along_axis(shares, joints, axis=1).astype(np.float32)
            indices = Vt.IntArray.FromNumpy(joints.astype(np.int32).ravel())
            binding.CreateJointIndicesPrimvar(False, _INFLUENCES).Set(indices)
            binding.CreateJointWeightsPrimvar(False, _INFLUENCES).Set(
                Vt.FloatArray.FromNumpy(weights.ravel())
            )
            if look.body.morph_names:
                self._add_blend_shapes(mesh, index, normals)
        # However the joints turn, a point is no further out than by way of the furthest pivot.
        points = np.vstack([look.body.mesh.points, *look.body.morph_targets()])
        reach = np.linalg.norm(points, axis=1).max() + 2 * np.abs(_PIVOTS).max()
        self._rig.CreateExtentAttr(box(np.zeros((1, 3)), reach))
