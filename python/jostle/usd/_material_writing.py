"""Defines a `Material` on a stage: a copy of its USD original, or else a UsdPreviewSurface network."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Usd, UsdShade

from .._layout.model import Material, Slot, Texture, uv_steps
from ._material_reading import PREVIEW_INPUTS
from ._pictures import Keep, anchored, packed
from .stage.copies import unused_path
from .stage.reading import CHILDREN

_TYPES = Sdf.ValueTypeNames
_KINDS: dict[Slot, Any] = {"colour": _TYPES.Color3f, "emission": _TYPES.Color3f, "normal": _TYPES.Normal3f}


def is_from_usd(material: Material) -> bool:
    return material.source is not None and material.source[0].suffix.lower().startswith(".usd")


class _Copy:
    """Copies a material as it is composed, with any nodes outside it that it is connected to."""

    def __init__(self, original: Usd.Prim, stage: Usd.Stage, path: Sdf.Path, keep: Keep) -> None:
        self._source, self._stage, self._path, self._keep = original.GetStage(), stage, path, keep
        self._places = {original.GetPath(): path}
        self._copy(original, path)

    def _place(self, target: Sdf.Path) -> Sdf.Path:
        for old, new in self._places.items():
            if target.HasPrefix(old):
                return target.ReplacePrefix(old, new)
        if not (node := self._source.GetPrimAtPath(target.GetPrimPath())):
            return target
        self._places[node.GetPath()] = unused_path(self._stage, self._path, f"shared_{node.GetName()}")
        self._copy(node, self._places[node.GetPath()])
        return self._place(target)

    def _copy(self, original: Usd.Prim, path: Sdf.Path) -> None:
        prim = self._stage.DefinePrim(path, original.GetTypeName())
        for key in ("apiSchemas", "customData", "sdrMetadata"):
            if original.HasAuthoredMetadata(key):
                prim.SetMetadata(key, original.GetMetadata(key))
        for attribute in original.GetAuthoredAttributes():
            copy = attribute.FlattenTo(prim)
            if connections := attribute.GetConnections():
                copy.SetConnections([self._place(target) for target in connections])
            if isinstance(asset := attribute.Get(), Sdf.AssetPath):
                inside = packed(file := anchored(asset, attribute))
                copy.Set(Sdf.AssetPath(self._keep(*inside).as_posix() if inside else file))
        for child in original.GetFilteredChildren(CHILDREN):
            self._copy(child, path.AppendChild(child.GetName()))


class _Preview:
    """Writes the network of a material from another format."""

    def __init__(self, material: UsdShade.Material, keep: Keep) -> None:
        self._material, self._keep = material, keep

    def _node(self, name: str, kind: str, **inputs: tuple[Sdf.ValueTypeName, object]) -> UsdShade.Shader:
        node = UsdShade.Shader.Define(
            self._material.GetPrim().GetStage(), self._material.GetPath().AppendChild(name)
        )
        node.CreateIdAttr(kind)
        for input_name, (value_kind, value) in inputs.items():
            created = node.CreateInput(input_name, value_kind)
            (created.ConnectToSource if isinstance(value, UsdShade.Output) else created.Set)(value)
        return node

    def _coordinates(self, slot: Slot, texture: Texture) -> UsdShade.Output:
        node = self._node("Coordinates", "UsdPrimvarReader_float2", varname=(_TYPES.String, "st"))
        if not np.array_equal(matrix := np.array(texture.transform, float), np.eye(3)[:2]):
            angle, scale, offset = uv_steps(matrix)
            node = self._node(
                f"{slot.title()}Placing",
                "UsdTransform2d",
                rotation=(_TYPES.Float, float(np.degrees(angle))),
                scale=(_TYPES.Float2, Gf.Vec2f(*scale)),
                translation=(_TYPES.Float2, Gf.Vec2f(*offset)),
                **{"in": (_TYPES.Float2, node.CreateOutput("result", _TYPES.Float2))},
            )
        return node.CreateOutput("result", _TYPES.Float2)

    def _picture(self, slot: Slot, texture: Texture, factor: Any) -> UsdShade.Output:  # noqa: ANN401
        file = texture.file if texture.data is None else self._keep(texture.name, texture.data)
        scale = (*factor, 1) if isinstance(factor, Gf.Vec3f) else (factor,) * 4
        node = self._node(
            f"{slot.title()}Texture",
            "UsdUVTexture",
            file=(_TYPES.Asset, Path(file or texture.name).as_posix()),
            st=(_TYPES.Float2, self._coordinates(slot, texture)),
            wrapS=(_TYPES.Token, texture.wraps[0]),
            wrapT=(_TYPES.Token, texture.wraps[1]),
            sourceColorSpace=(_TYPES.Token, "sRGB" if slot in ("colour", "emission") else "raw"),
            scale=(_TYPES.Float4, Gf.Vec4f(2, 2, 2, 1) if slot == "normal" else Gf.Vec4f(*scale)),
        )
        if slot == "normal":
            node.CreateInput("bias", _TYPES.Float4).Set(Gf.Vec4f(-1, -1, -1, 0))
        if slot in _KINDS:
            return node.CreateOutput("rgb", _TYPES.Float3)
        return node.CreateOutput(texture.channel[0], _TYPES.Float)

    def write(self, material: Material, painted: bool) -> None:
        inputs = {}
        for slot, name in PREVIEW_INPUTS.items():
            value = getattr(material, slot, None)
            if value is not None:
                value = Gf.Vec3f(*map(float, value)) if slot in _KINDS else float(value)
            if slot in material.textures:
                value = self._picture(slot, material.textures[slot], 1 if value is None else value)
            elif slot == "colour" and painted:
                reader = self._node(
                    "Paint", "UsdPrimvarReader_float3", varname=(_TYPES.String, "displayColor")
                )
                value = reader.CreateOutput("result", _TYPES.Float3)
            if value is not None:
                inputs[name] = (_KINDS.get(slot, _TYPES.Float), value)
        surface = self._node("Surface", "UsdPreviewSurface", **inputs)
        self._material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", _TYPES.Token))


def define_material(
    stage: Usd.Stage, path: Sdf.Path, material: Material, keep: Keep, painted: bool = False
) -> UsdShade.Material:
    """With `painted`, a material that has no colour texture takes its colour from displayColor."""
    defined = UsdShade.Material.Define(stage, path)
    if material.source and is_from_usd(material):
        file, name = os.path.abspath(material.source[0]), material.source[1]
        source = Usd.Stage.Open(file)
        if (original := source.GetPrimAtPath(name)) and original.IsA(UsdShade.Material):
            _Copy(original, stage, path, keep)
        else:  # It is in a file that only a renderer's own USD can open, such as a .mtlx.
            defined.GetPrim().GetReferences().AddReference(file, name)
    else:
        _Preview(defined, keep).write(material, painted)
    return defined
