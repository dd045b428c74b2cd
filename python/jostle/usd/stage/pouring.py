"""Writes poured props as one point instancer."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdShade, Vt

from ..._layout.layout import Floats, Geometry, Integers, Prop
from ..._layout.matrices import affine, quaternion
from .instances import HAS_FLOAT_ORIENTATIONS, orientations, vectors
from .moving import locate, world_matrix
from .reading import default_time, from_usd


def unused_path(stage: Usd.Stage, parent: Sdf.Path, name: str) -> Sdf.Path:
    stem = Tf.MakeValidIdentifier(name)
    path, number = parent.AppendChild(stem), 1
    while stage.GetPrimAtPath(path):
        number += 1
        path = parent.AppendChild(f"{stem}{number}")
    return path


def define_mesh(stage: Usd.Stage, path: Sdf.Path | str, geometry: Geometry) -> UsdGeom.Mesh:
    mesh = UsdGeom.Mesh.Define(stage, path)
    points, triangles = geometry
    mesh.CreatePointsAttr(vectors(points))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(triangles), 3, np.int32)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(triangles.astype(np.int32).ravel()))
    mesh.CreateExtentAttr(vectors(np.array([points.min(axis=0), points.max(axis=0)])))
    mesh.CreateSubdivisionSchemeAttr("none")
    return mesh


def _refer(stage: Usd.Stage, path: Sdf.Path, prop: Prop, source: str, time: Usd.TimeCode) -> None:
    """A prototype that refers to the original, and so has its materials and follows its changes."""
    original, index = locate(stage, source)
    if index is None:
        above = from_usd(UsdGeom.XformCache(time).GetLocalToWorldTransform(original))
    else:
        instancer = UsdGeom.PointInstancer(original)
        target = instancer.GetPrototypesRel().GetTargets()[instancer.GetProtoIndicesAttr().Get(time)[index]]
        original = stage.GetPrimAtPath(target)
        above = world_matrix(stage, source, time)
        if xformable := UsdGeom.Xformable(original):
            above = above @ from_usd(xformable.GetLocalTransformation(time))
    prim = stage.DefinePrim(path, "" if original.IsA(UsdGeom.Xformable) else "Xform")
    prim.GetReferences().AddInternalReference(original.GetPath())
    if prim.GetMetadata("kind"):
        Usd.ModelAPI(prim).SetKind("subcomponent")  # a model may stand only beneath a group
    matrix = affine(offset=-np.array(prop.origin)) @ above
    UsdGeom.Xformable(prim).SetXformOpOrder([])
    UsdGeom.Xformable(prim).AddTransformOp(opSuffix="prop").Set(Gf.Matrix4d(matrix.T.tolist()))
    inherited = UsdShade.MaterialBindingAPI(original).ComputeBoundMaterial()[0]
    if inherited and not UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0]:
        UsdShade.MaterialBindingAPI.Apply(prim).Bind(inherited)


def add_instancer(
    stage: Usd.Stage,
    name: str,
    props: Sequence[Prop],
    which: Integers,
    matrices: Floats,
    time: float | Usd.TimeCode | None = None,
) -> str:
    """Adds instances of `props[which[k]]` at world `matrices[k]`, which turn and scale evenly.

    The instancer goes beneath the default prim, so that references to the stage get it. Returns its path.
    """
    code, home = default_time(stage, time), stage.GetDefaultPrim()
    sources = [locate(stage, prop.source)[0] for prop in props if prop.source]
    if not home or home.IsInstance() or home.IsA(UsdGeom.Boundable) or home in sources:
        home = stage.GetPseudoRoot()
    parent = from_usd(UsdGeom.XformCache(code).GetLocalToWorldTransform(home))
    instancer = UsdGeom.PointInstancer.Define(stage, unused_path(stage, home.GetPath(), name))
    # Positions are floats, so they are kept small.
    middle = matrices[:, :3, 3].mean(axis=0) if len(matrices) else np.zeros(3)
    if np.array_equal(parent, np.eye(4)):
        instancer.AddTranslateOp().Set(Gf.Vec3d(*middle.tolist()))
    else:
        instancer.AddTransformOp().Set(
            Gf.Matrix4d((np.linalg.pinv(parent) @ affine(offset=middle)).T.tolist())
        )
    scope = UsdGeom.Scope.Define(stage, instancer.GetPath().AppendChild("Prototypes")).GetPath()
    for prop in props:
        path = unused_path(stage, scope, prop.name)
        if prop.source:
            _refer(stage, path, prop, prop.source, code)
        else:
            define_mesh(stage, path, prop.geometry)
        instancer.CreatePrototypesRel().AddTarget(path)
    scales = np.linalg.norm(matrices[:, :3, :3], axis=1)
    turns = quaternion(matrices[:, :3, :3] / scales[:, None])
    instancer.CreateProtoIndicesAttr(Vt.IntArray.FromNumpy(np.asarray(which, np.int32)))
    instancer.CreatePositionsAttr(vectors(matrices[:, :3, 3] - middle))
    instancer.CreateScalesAttr(vectors(scales))
    instancer.CreateOrientationsAttr(orientations(turns, halves=True))
    if HAS_FLOAT_ORIENTATIONS:
        instancer.CreateOrientationsfAttr(orientations(turns, halves=False))
    if extent := instancer.ComputeExtentAtTime(code, code):
        instancer.CreateExtentAttr(extent)
    return str(instancer.GetPath())
