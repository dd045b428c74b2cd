"""Reads a primvar as a density mask."""

from __future__ import annotations

import re

import numpy as np
from pxr import Usd, UsdGeom

from ..._layout.layout import Painted
from ..._layout.paint import missing, paint_name, shares
from .reading import default_time
from .shapes import Shapes


def _drawn_prim(stage: Usd.Stage, shape: str, time: Usd.TimeCode) -> Usd.Prim:
    """For a shape of a point instance, that is the prim in its prototype."""
    path, *steps = re.split(r"\[(\d+)\]", shape)
    for index, beneath in zip(steps[::2], steps[1::2], strict=True):
        instancer = UsdGeom.PointInstancer(stage.GetPrimAtPath(path))
        which = instancer.GetProtoIndicesAttr().Get(time)[int(index)]
        path = f"{instancer.GetPrototypesRel().GetTargets()[which]}{beneath}"
    return stage.GetPrimAtPath(path)


def painted(
    stage: Usd.Stage, shape: str, mask: str, time: float | Usd.TimeCode | None = None, subdivide: int = 0
) -> Painted:
    """`mask` is the name of a primvar of any interpolation, and may end in a channel such as ".g"."""
    code = default_time(stage, time)
    prim, name = _drawn_prim(stage, shape, code), paint_name(mask).removeprefix("primvars:")
    primvars = {one.GetPrimvarName(): one for one in UsdGeom.PrimvarsAPI(prim).FindPrimvarsWithInheritance()}
    if name not in primvars or (flattened := primvars[name].ComputeFlattened(code)) is None:
        raise missing(mask, shape, sorted(primvars.keys() - {name}))
    primvar = primvars[name]
    values = shares(flattened if primvar.GetTypeName().isArray else [flattened], mask, shape)
    if (interpolation := primvar.GetInterpolation()) == "constant" or len(values) == 1:
        return Painted(values[:1])
    if not (mesh := UsdGeom.Mesh(prim)):
        raise ValueError(f"{shape} is no mesh, so its {name} must be constant")
    counts = np.array(mesh.GetFaceVertexCountsAttr().Get(code))
    corners = np.array(mesh.GetFaceVertexIndicesAttr().Get(code))
    needed, places = {
        "uniform": (len(counts), np.repeat(np.arange(len(counts)), counts)),
        "faceVarying": (len(corners), np.arange(len(corners))),
    }.get(interpolation, (len(mesh.GetPointsAttr().Get(code)), corners))
    if len(values) != needed:
        raise ValueError(
            f"the {name} of {shape} has {len(values)} values, but {interpolation} takes {needed}"
        )
    if places is corners and not subdivide:
        return Painted(values)
    return Shapes(code, subdivide, {}).painted(prim, values[places])
