"""Reads the surface of a USD material, as far as the other formats can hold it."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, Usd, UsdShade

from .._layout.model import Material, Slot, Texture, Wrap, uv_matrix
from ._pictures import anchored, packed

#: The input of UsdPreviewSurface for each slot.
PREVIEW_INPUTS: dict[Slot, str] = {
    "colour": "diffuseColor",
    "opacity": "opacity",
    "metallic": "metallic",
    "roughness": "roughness",
    "normal": "normal",
    "emission": "emissiveColor",
    "occlusion": "occlusion",
}
_PREVIEW_DEFAULTS: dict[Slot, Any] = {"colour": (0.18, 0.18, 0.18)}
#: By a part of the shader's id: its inputs, and those of its defaults that differ from `Material`'s.
_SURFACES: dict[str, tuple[dict[Slot, str], dict[Slot, Any]]] = {
    "UsdPreviewSurface": (PREVIEW_INPUTS, _PREVIEW_DEFAULTS),
    "standard_surface": (
        {
            "colour": "base_color",
            "metallic": "metalness",
            "roughness": "specular_roughness",
            "normal": "normal",
        },
        {"roughness": 0.2},
    ),
    "open_pbr_surface": (
        {
            "colour": "base_color",
            "opacity": "geometry_opacity",
            "metallic": "base_metalness",
            "roughness": "specular_roughness",
            "normal": "geometry_normal",
        },
        {"roughness": 0.3},
    ),
}
_WRAPS: dict[str, Wrap] = {"clamp": "clamp", "black": "clamp", "mirror": "mirror"}
#: The most nodes that are followed in a row, which also ends a network that loops.
_LONGEST_CHAIN = 8


class Look(NamedTuple):
    material: Material
    #: The primvars that it reads for texture coordinates, and for its colour.
    uv_name: str | None = None
    colour_name: str | None = None
    #: What the other formats will not get.
    notes: tuple[str, ...] = ()


class _Network:
    """Reads one surface shader, and remembers which primvars it met."""

    def __init__(self, time: Usd.TimeCode) -> None:
        self._time = time
        self.values: dict[str, Any] = {}
        self.textures: dict[Slot, Texture] = {}
        self.uv_name: str | None = None
        self.colour_name: str | None = None

    def _source(self, node: UsdShade.Shader, *names: str) -> Usd.Attribute | None:
        """The attribute that gives the first of some inputs its value, through any node graphs."""
        inputs = filter(None, map(node.GetInput, names))
        return next((found for one in inputs for found in one.GetValueProducingAttributes()), None)

    def _value(self, node: UsdShade.Shader, name: str, default: Any = None) -> Any:  # noqa: ANN401
        source = self._source(node, name)
        return default if not source or (value := source.Get(self._time)) is None else value

    def _upstream(self, node: UsdShade.Shader, *names: str) -> UsdShade.Shader | None:
        source = self._source(node, *names)
        return UsdShade.Shader(source.GetPrim()) if source and UsdShade.Output.IsOutput(source) else None

    def _primvar(self, node: UsdShade.Shader) -> str | None:
        return str(self._value(node, "varname") or self._value(node, "geomprop") or "") or None

    def _placing(self, picture: UsdShade.Shader) -> Any:  # noqa: ANN401
        """Follows a texture's coordinates back to their primvar, and returns the matrix on the way."""
        matrix, node = np.eye(3), picture
        for _ in range(_LONGEST_CHAIN):
            if not (node := self._upstream(node, "st", "texcoord", "in")):
                break
            self.uv_name = self.uv_name or self._primvar(node)
            if "UsdTransform2d" in str(node.GetShaderId()):
                angle = np.radians(self._value(node, "rotation", 0))
                scale, offset = self._value(node, "scale", (1, 1)), self._value(node, "translation", (0, 0))
                matrix = matrix @ uv_matrix(angle, scale, offset)
        return tuple(map(tuple, matrix[:2].tolist()))

    def _texture(self, node: UsdShade.Shader, file: Usd.Attribute, channel: str) -> Texture:
        path = anchored(file.Get(self._time), file)
        along_u, along_v = (_WRAPS.get(str(self._value(node, name)), "repeat") for name in ("wrapS", "wrapT"))
        inside = packed(path)
        return Texture(
            inside[0] if inside else Path(path).name,
            None if inside else Path(path).absolute(),
            inside[1] if inside else None,
            channel,
            (along_u, along_v),
            self._placing(node),
        )

    def read(self, surface: UsdShade.Shader, slot: Slot, name: str) -> bool:
        """Returns False if the input is driven by nodes that are not understood."""
        is_colour, node = slot in ("colour", "normal", "emission"), surface
        if not (source := self._source(surface, name)):
            return True
        if not UsdShade.Output.IsOutput(source):
            return self._set(slot, source.Get(self._time), is_colour)
        for _ in range(_LONGEST_CHAIN):
            node, output = UsdShade.Shader(source.GetPrim()), source.GetBaseName()
            if slot == "colour" and (primvar := self._primvar(node)):
                self.colour_name = primvar
                return self._set(slot, 1, is_colour)
            if (file := self._source(node, "file")) and isinstance(file.Get(self._time), Sdf.AssetPath):
                if not file.Get(self._time).path:
                    return False
                channel = output if output in ("r", "g", "b", "a") else "rgb" if is_colour else "r"
                self.textures[slot] = self._texture(node, file, channel)
                scale = np.resize(self._value(node, "scale", 1), 4)
                return self._set(
                    slot, scale[:3] if channel == "rgb" else scale["rgba".index(channel)], is_colour
                )
            # MaterialX puts a node that only converts, such as a normal map, after the picture.
            if not (source := self._source(node, "in")) or not UsdShade.Output.IsOutput(source):
                break
        return False

    def _set(self, slot: Slot, value: Any, is_colour: bool) -> bool:  # noqa: ANN401
        numbers = np.asarray(value)
        if numbers.dtype.kind not in "fiu" or not np.isfinite(numbers).all():
            return False
        if slot not in ("normal", "occlusion"):
            self.values[slot] = tuple(np.resize(numbers, 3).tolist()) if is_colour else float(numbers.mean())
        return True


def read_look(stage: Usd.Stage, file: Path, path: Sdf.Path, time: Usd.TimeCode) -> Look:
    """Reads the material at a path. There may be no prim there, if it is in a file that USD cannot open."""
    network, source = _Network(time), (file, str(path))
    material = UsdShade.Material(stage.GetPrimAtPath(path))
    shaders = [material.ComputeSurfaceSource(context)[0] for context in ("", "mtlx")] if material else []
    known = [
        (shader, *_SURFACES[kind])
        for shader in filter(None, shaders)
        for kind in _SURFACES
        if kind in str(shader.GetShaderId())
    ]
    if not known:
        note = f"only a USD result can keep the shaders of {path}"
        return Look(Material(path.name, (1, 1, 1), source=source), None, "displayColor", (note,))
    surface, inputs, defaults = known[0]
    lost = [name for slot, name in inputs.items() if not network.read(surface, slot, name)]
    values: dict[str, Any] = {**defaults, **network.values}  # type: ignore[dict-item]
    return Look(
        Material(path.name, **values, textures=network.textures, source=source),
        network.uv_name,
        network.colour_name,
        (f"only a USD result can keep the {', '.join(lost)} of {path}",) if lost else (),
    )
