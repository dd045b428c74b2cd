"""Writes the parts and materials of a `Model` into a glTF file, which then holds their pictures too."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._layout.layout import grouped
from .._layout.model import Material, Part, Texture, uv_steps
from .document import read_bytes
from .gltf_data import INDICES, SUFFIXES, VERTICES, GltfData, Json, objects_in
from .gltf_extensions import used_in
from .gltf_images import content_of, media_type, pack_channels, picture_of
from .gltf_materials import FLIP, PACKING, TRANSFORM, WRAPS, main_uv_set, texture_uses, uv_set_of

#: By the name of an attribute, a row for each point of a part. For NORMAL it is a row for each corner.
Attributes: TypeAlias = Mapping[str, NDArray[Any]]

_SURFACE = ("baseColorTexture", "metallicRoughnessTexture")
#: glTF's own default is a white metal, which is no stand-in for a part that has no material.
_PLAIN = Material("Plain")


def _placing(texture: Texture) -> Json:
    """Returns the values of KHR_texture_transform that are not its defaults. It cannot hold a shear."""
    angle, scale, offset = uv_steps(FLIP @ np.array([*texture.transform, (0, 0, 1)], np.float64) @ FLIP)
    values: Json = {"offset": (offset, 0), "rotation": (-angle, 0), "scale": (scale, 1)}
    return {key: value for key, (value, default) in values.items() if not np.allclose(value, default)}


class LookWriter:
    """Writes each material, texture and picture once. `notes` are sentences about what was left out."""

    def __init__(self, data: GltfData) -> None:
        self._data = data
        self._materials: dict[tuple[Material, bool], int] = {}
        self._images: dict[bytes, int] = {}
        self._sources: dict[Path, GltfData] = {}
        self.notes: list[str] = []

    def _once(self, kind: str, item: Json) -> int:
        items = self._data.json.get(kind, [])
        return int(items.index(item)) if item in items else self._data.append(kind, item)

    def _image(self, content: bytes, name: str) -> int:
        if content not in self._images:
            if (kind := media_type(content, name)) is None:
                raise ValueError(f"{name} is no picture that glTF can hold")
            image = {
                "name": PurePath(name).stem,
                "mimeType": kind,
                "bufferView": self._data.add_view(content),
            }
            self._images[content] = self._data.append("images", image)
        return self._images[content]

    def _copied_texture(self, source: GltfData, index: int) -> int:
        texture = copy.deepcopy(source.item("textures", index))
        for holder in (one for one in objects_in(texture) if "source" in one):
            picture = picture_of(source, source.item("images", holder["source"]))
            holder["source"] = self._image(content_of(picture), picture.name)
        if "sampler" in texture:
            texture["sampler"] = self._once("samplers", source.item("samplers", texture["sampler"]))
        for name in used_in(texture):
            self._data.declare(name, required="source" not in texture)
        return self._once("textures", texture)

    def _copied(self, material: Material, file: Path, pointer: str) -> Json:
        """Returns a material of another glTF file whole, with its extensions."""
        if file not in self._sources:
            self._sources[file] = GltfData(file, read_bytes(file))
        source = self._sources[file]
        result = copy.deepcopy(source.item("materials", int(pointer.rpartition("/")[2])))
        # An extension that has data at the root of its file refers to that by index.
        for name in ("MSFT_lod", *source.json.get("extensions", ())):
            result.get("extensions", {}).pop(name, None)
        uv_set = main_uv_set(result)
        for holder, key in texture_uses(result):
            if uv_set_of(use := holder.pop(key)) == uv_set:
                for one in objects_in(use):
                    one.pop("texCoord", None)
                try:
                    holder[key] = use | {"index": self._copied_texture(source, use["index"])}
                except ValueError as error:
                    self.notes.append(f"The {key} of {material.name} is left out, because {error}.")
        return result

    def _texture_use(self, channels: Mapping[str, Texture]) -> Json:
        """Textures that share a picture in glTF all lie as the first does."""
        first = next(iter(channels.values()))
        codes = {wrap: code for code, wrap in WRAPS.items()}
        texture = {"source": self._image(pack_channels(channels), first.name)}
        texture["sampler"] = self._once(
            "samplers", {"wrapS": codes[first.wraps[0]], "wrapT": codes[first.wraps[1]]}
        )
        use: Json = {"index": self._once("textures", texture)}
        return use | ({"extensions": {TRANSFORM: placing}} if (placing := _placing(first)) else {})

    def _made(self, material: Material) -> Json:
        surface: Json = {
            "baseColorFactor": np.clip([*material.colour, material.opacity], 0, 1).tolist(),
            "metallicFactor": float(np.clip(material.metallic, 0, 1)),
            "roughnessFactor": float(np.clip(material.roughness, 0, 1)),
        }
        result: Json = {"name": material.name, "pbrMetallicRoughness": surface}
        if material.opacity < 1 or "opacity" in material.textures:
            result["alphaMode"] = "BLEND"
        if (strength := float(max(material.emission))) > 0:
            result["emissiveFactor"] = (np.maximum(material.emission, 0) / max(strength, 1)).tolist()
        if strength > 1:
            result["extensions"] = {"KHR_materials_emissive_strength": {"emissiveStrength": strength}}
        for key, slots in PACKING.items():
            given = material.textures
            if channels := {channel: given[slot] for slot, channel in slots.items() if slot in given}:
                try:
                    (surface if key in _SURFACE else result)[key] = self._texture_use(channels)
                except ValueError as error:
                    self.notes.append(f"The {key} of {material.name} is left out, because {error}.")
        return result

    def material(self, material: Material, double_sided: bool = False) -> int:
        if (material, double_sided) not in self._materials:
            if material.source and material.source[0].suffix.lower() in SUFFIXES:
                result = self._copied(material, *material.source)
            else:
                result = self._made(material) | ({"doubleSided": True} if double_sided else {})
            for name in sorted(used_in(result)):
                self._data.declare(name)
            self._materials[material, double_sided] = self._once("materials", result)
        return self._materials[material, double_sided]

    def primitives(
        self, part: Part, more: Attributes | None = None, targets: Sequence[Attributes] = ()
    ) -> list[Json]:
        """Returns a primitive for each of a part's materials, with `more` attributes and morph `targets`."""
        triangles, primitives = part.triangle_corners(), []
        for place, faces in grouped(part.corner_materials()[triangles[:, 0]]).items():
            material = part.materials[place] if place >= 0 else _PLAIN
            primitive = self._primitive(
                part, triangles[faces].ravel(), bool(material.textures), more or {}, targets
            )
            primitives.append(primitive | {"material": self.material(material, part.double_sided)})
        return primitives

    def _primitive(
        self,
        part: Part,
        corners: NDArray[Any],
        is_textured: bool,
        more: Attributes,
        targets: Sequence[Attributes],
    ) -> Json:
        """Corners become one vertex where they agree in everything."""
        looks = {}
        if part.normals is not None:
            looks["NORMAL"] = np.where(part.normals.any(axis=1, keepdims=True), part.normals, (0, 1, 0))
        if part.uvs is not None or is_textured:
            looks["TEXCOORD_0"] = (
                np.zeros((len(part.corners), 2)) if part.uvs is None else part.uvs * (1, -1) + (0, 1)
            )
        if part.colours is not None:
            looks["COLOR_0"] = part.colours.clip(0, 1)
        rows = np.column_stack([part.corners, *looks.values()])[corners]
        _, firsts, indices = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        kept = corners[firsts]

        def written(attributes: Attributes) -> Json:
            return {
                name: self._data.add_accessor(
                    values[kept if name in looks else part.corners[kept]],
                    VERTICES,
                    bounded=name == "POSITION",
                )
                for name, values in attributes.items()
            }

        narrowest = "<u2" if len(kept) < 0xFFFF else "<u4"  # The greatest value of each is reserved.
        primitive: Json = {"attributes": written({"POSITION": part.points, **looks, **more})}
        primitive["indices"] = self._data.add_accessor(indices.ravel().astype(narrowest), INDICES)
        return primitive | ({"targets": list(map(written, targets))} if targets else {})

    def mesh(self, name: str, parts: Sequence[Part]) -> int:
        primitives = [primitive for part in parts for primitive in self.primitives(part)]
        return self._data.append("meshes", {"name": name, "primitives": primitives})
