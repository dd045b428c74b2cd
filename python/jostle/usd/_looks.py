from __future__ import annotations

from collections.abc import Iterable

from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade

from .._arguments import Vector


def paint(stage: Usd.Stage, path: Sdf.Path, shapes: Iterable[UsdGeom.Gprim], colour: Vector) -> None:
    """Gives shapes a linear colour, for viewports, and a new material at `path`, for renderers."""
    material = UsdShade.Material.Define(stage, path)
    shader = UsdShade.Shader.Define(stage, path.AppendChild("Surface"))
    shader.CreateIdAttr("UsdPreviewSurface")
    shader.CreateInput("diffuseColor", Sdf.ValueTypeNames.Color3f).Set(Gf.Vec3f(*colour))
    material.CreateSurfaceOutput().ConnectToSource(shader.CreateOutput("surface", Sdf.ValueTypeNames.Token))
    for shape in shapes:
        shape.CreateDisplayColorAttr([Gf.Vec3f(*colour)])
        UsdShade.MaterialBindingAPI.Apply(shape.GetPrim()).Bind(material)
