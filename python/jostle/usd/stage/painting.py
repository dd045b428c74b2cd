"""Reads a primvar as a density mask."""

from __future__ import annotations

import re

import numpy as np
from pxr import Usd, UsdGeom

from ..._layout.layout import Integers, Painted
from ..._layout.paint import missing, paint_name, shares
from .reading import default_time
from .shapes import Cover, Shapes
from .skinning import Rig


def drawn_prims(stage: Usd.Stage, shape: str, time: Usd.TimeCode) -> list[Usd.Prim]:
    """Returns a shape's prim, which may be in a prototype, and then the instancers that draw it."""
    path, *steps = re.split(r"\[(\d+)\]", shape)
    prims = [stage.GetPrimAtPath(path)]
    for index, beneath in zip(steps[::2], steps[1::2], strict=True):
        instancer = UsdGeom.PointInstancer(prims[-1])
        which = instancer.GetProtoIndicesAttr().Get(time)[int(index)]
        prims.append(stage.GetPrimAtPath(f"{instancer.GetPrototypesRel().GetTargets()[which]}{beneath}"))
    return prims[::-1]


def corner_places(mesh: UsdGeom.Mesh, time: Usd.TimeCode) -> dict[str, tuple[int, Integers]]:
    """Returns for each interpolation how many values it takes, and which of them is at each corner."""
    counts = np.array(mesh.GetFaceVertexCountsAttr().Get(time), np.int64)
    corners = np.array(mesh.GetFaceVertexIndicesAttr().Get(time), np.int64)
    return {
        "constant": (1, np.zeros_like(corners)),
        "uniform": (len(counts), np.repeat(np.arange(len(counts)), counts)),
        "faceVarying": (len(corners), np.arange(len(corners))),
        **dict.fromkeys(("vertex", "varying"), (len(mesh.GetPointsAttr().Get(time)), corners)),
    }


def painted(
    stage: Usd.Stage, shape: str, mask: str, time: float | Usd.TimeCode | None = None, subdivide: int = 0
) -> Painted:
    """`mask` is the name of a primvar of any interpolation, and may end in a channel such as ".g"."""
    code = default_time(stage, time)
    prim, name = drawn_prims(stage, shape, code)[0], paint_name(mask).removeprefix("primvars:")
    primvars = {one.GetPrimvarName(): one for one in UsdGeom.PrimvarsAPI(prim).FindPrimvarsWithInheritance()}
    if name not in primvars or (flattened := primvars[name].ComputeFlattened(code)) is None:
        raise missing(mask, shape, sorted(primvars.keys() - {name}))
    primvar = primvars[name]
    values = shares(flattened if primvar.GetTypeName().isArray else [flattened], mask, shape)
    if (interpolation := primvar.GetInterpolation()) == "constant" or len(values) == 1:
        return Painted(values[:1])
    if not (mesh := UsdGeom.Mesh(prim)):
        raise ValueError(f"{shape} is no mesh, so its {name} must be constant")
    by_interpolation = corner_places(mesh, code)
    needed, places = by_interpolation.get(interpolation, by_interpolation["vertex"])
    if len(values) != needed:
        raise ValueError(
            f"the {name} of {shape} has {len(values)} values, but {interpolation} takes {needed}"
        )
    if places is by_interpolation["vertex"][1] and not subdivide:
        return Painted(values)
    return Cover(Shapes(code, subdivide), prim, Rig(prim, {})).painted(values[places])
