"""Reads the materials of a glTF file."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

import numpy as np

from .._layout.model import Material, Slot, Texture, Wrap, uv_matrix
from .gltf_data import GltfData, Json, objects_in
from .gltf_images import picture_of

TRANSFORM = "KHR_texture_transform"
WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
#: Takes (u, v, 1) between glTF, whose v runs down a picture, and a `Model`. It is its own inverse.
FLIP = np.array([(1, 0, 0), (0, -1, 1), (0, 0, 1)], np.float64)
#: The slots that each of glTF's textures holds, and in which channels.
PACKING: dict[str, dict[Slot, str]] = {
    "baseColorTexture": {"colour": "rgb", "opacity": "a"},
    "metallicRoughnessTexture": {"roughness": "g", "metallic": "b"},
    "normalTexture": {"normal": "rgb"},
    "emissiveTexture": {"emission": "rgb"},
    "occlusionTexture": {"occlusion": "r"},
}


def texture_uses(material: Json) -> Iterator[tuple[Json, str]]:
    """Yields each object of a material or its extensions that refers to a texture, with the key that does."""
    for holder in list(objects_in(material)):
        for key, use in list(holder.items()):
            if "texture" in key.lower() and isinstance(use, dict) and "index" in use:
                yield holder, key


def uv_set_of(use: Json) -> int:
    return int(use.get("extensions", {}).get(TRANSFORM, {}).get("texCoord", use.get("texCoord", 0)))


def _flattened(material: Json) -> Json:
    """Returns its values in one object. A specular and glossy surface is given the nearest of ours."""
    if old := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
        surface = {key.replace("diffuse", "baseColor"): value for key, value in old.items()}
        return (
            material | surface | {"metallicFactor": 0, "roughnessFactor": 1 - old.get("glossinessFactor", 1)}
        )
    return {**material, **material.get("pbrMetallicRoughness", {})}


def main_uv_set(material: Json) -> int:
    """A `Part` has one set of texture coordinates: those of its colour, or else of its first texture."""
    values = _flattened(material)
    uses = [values[key] for key in PACKING if key in values]
    uses += [holder[key] for holder, key in texture_uses(material)]
    return uv_set_of(uses[0]) if uses else 0


class MaterialReader:
    def __init__(self, data: GltfData) -> None:
        self._data = data
        self._materials: dict[int, Material] = {}
        self._pictures: dict[int, Texture] = {}
        self.notes: list[str] = []

    def _picture(self, texture: Json) -> Texture | None:
        """Prefers a plain picture to one that needs an extension."""
        sources = [one["source"] for one in objects_in(texture) if "source" in one]
        if sources and sources[0] not in self._pictures:
            self._pictures[sources[0]] = picture_of(self._data, self._data.item("images", sources[0]))
        picture = self._pictures[sources[0]] if sources else None
        return picture if picture and (picture.file or picture.data) else None

    def _texture(self, use: Json) -> Texture | None:
        texture = self._data.item("textures", use["index"])
        if (picture := self._picture(texture)) is None:
            return None
        sampler = self._data.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        along_u, along_v = (WRAPS.get(sampler.get(key, 0), "repeat") for key in ("wrapS", "wrapT"))
        placing = use.get("extensions", {}).get(TRANSFORM, {})
        angle = -placing.get("rotation", 0)
        matrix = uv_matrix(angle, placing.get("scale", (1, 1)), placing.get("offset", (0, 0)))
        first, second, _ = (FLIP @ matrix @ FLIP + 0.0).tolist()
        return dataclasses.replace(picture, wraps=(along_u, along_v), transform=(tuple(first), tuple(second)))

    def _textures(self, material: Json, name: str) -> dict[Slot, Texture]:
        values, textures = _flattened(material), dict[Slot, Texture]()
        for key in (key for key in PACKING if key in values):
            if uv_set_of(values[key]) != main_uv_set(material):
                self.notes.append(f"the {key} of {name} is left out, because it needs a second set of UVs")
            elif texture := self._texture(values[key]):
                textures |= {
                    slot: dataclasses.replace(texture, channel=channel)
                    for slot, channel in PACKING[key].items()
                }
            else:
                self.notes.append(f"the {key} of {name} is left out, because its picture is not a local file")
        return textures

    def _read(self, index: int) -> Material:
        material = self._data.item("materials", index)
        values, name = _flattened(material), str(material.get("name") or f"material{index}")
        red, green, blue, alpha = map(float, values.get("baseColorFactor", (1, 1, 1, 1)))
        glow = (
            material.get("extensions", {})
            .get("KHR_materials_emissive_strength", {})
            .get("emissiveStrength", 1)
        )
        textures = self._textures(material, name)
        if material.get("alphaMode", "OPAQUE") == "OPAQUE":
            alpha = 1
            textures.pop("opacity", None)
        return Material(
            name,
            (red, green, blue),
            alpha,
            float(values.get("metallicFactor", 1)),
            float(values.get("roughnessFactor", 1)),
            tuple((np.array(values.get("emissiveFactor", (0, 0, 0)), np.float64).reshape(3) * glow).tolist()),
            textures,
            (self._data.path.absolute(), f"/materials/{index}"),
        )

    def material(self, index: int) -> Material:
        if index not in self._materials:
            self._materials[index] = self._read(index)
        return self._materials[index]
