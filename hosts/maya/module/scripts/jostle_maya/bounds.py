"""The box in the world round a Maya object or a USD prim."""

import re

from maya import cmds

from .common import dag_path, in_scene_units, is_prim


def _prim_box(name: str) -> list[float]:
    import mayaUsd.ufe  # type: ignore[import-not-found]
    from pxr import Gf, UsdGeom

    shape, _, path = name.partition(",")
    instance = re.fullmatch(r"(.*)/(\d+)", path)
    prim = mayaUsd.ufe.getStage(shape).GetPrimAtPath(instance[1] if instance else path)
    drawn = "render" if cmds.getAttr(f"{shape}.drawRenderPurpose") else "proxy"
    boxes = UsdGeom.BBoxCache(mayaUsd.ufe.getTime(shape), ["default", drawn])
    if instance:
        box = boxes.ComputePointInstanceWorldBound(UsdGeom.PointInstancer(prim), int(instance[2]))
    else:
        box = boxes.ComputeWorldBound(prim)
    matrix = dag_path(shape).inclusiveMatrix()
    box.Transform(Gf.Matrix4d(*(matrix.getElement(row, column) for row in range(4) for column in range(4))))
    if (extent := box.ComputeAlignedRange()).IsEmpty():
        raise ValueError(f'"{path}" has nothing that is drawn')
    return [in_scene_units(number) for number in (*extent.GetMin(), *extent.GetMax())]


def world_box(name: str) -> list[float]:
    """Returns its least corner and then its greatest, in the scene's units."""
    return _prim_box(name) if is_prim(name) else list(cmds.exactWorldBoundingBox(name))
