"""Reads an FBX material. ufbx gives the same names to the values of every program's shaders."""

from __future__ import annotations

from pathlib import Path, PureWindowsPath

from .._layout.model import Material, Slot, Texture
from .fbx_access import Ufbx, held
from .looks import find_file, for_slot, holds_normals, missing_note


def _texture(texture: Ufbx, folder: Path) -> Texture | None:
    """Returns the first picture of a texture, which may have layers."""
    for one in held(texture.file_textures)[:1] if texture else []:
        if written := [name for name in (one.relative_filename, one.absolute_filename) if name]:
            across, up, _, offset = one.texture_to_uv
            wrap_u, wrap_v = (wrap.name == "CLAMP" for wrap in (one.wrap_u, one.wrap_v))
            return Texture(
                PureWindowsPath(written[0]).name,
                file=None if one.content else find_file(folder, *written),
                data=one.content or None,
                wraps=("clamp" if wrap_u else "repeat", "clamp" if wrap_v else "repeat"),
                transform=((across.x, up.x, offset.x), (across.y, up.y, offset.y)),
            )
    return None


def _textures(material: Ufbx, folder: Path, notes: list[str]) -> dict[Slot, Texture]:
    pbr, plain = material.pbr, material.fbx
    maps: dict[Slot, list[Ufbx]] = {
        "colour": [pbr.base_color],
        "opacity": [pbr.opacity, plain.transparency_color, plain.transparency_factor],
        "metallic": [pbr.metalness],
        "roughness": [pbr.roughness],
        "normal": [pbr.normal_map, plain.bump],
        "emission": [pbr.emission_color],
        "occlusion": [pbr.ambient_occlusion],
    }
    textures = {}
    for slot, choices in maps.items():
        if not (texture := next(filter(None, (_texture(one.texture, folder) for one in choices)), None)):
            continue
        if slot == "normal" and not holds_normals(texture):
            notes.append(f"the height map {texture.name} is left out")
            continue
        textures[slot] = for_slot(texture, slot)
        notes += missing_note(texture)
    return textures


def _opacity(material: Ufbx) -> float:
    """Programs disagree on what the transparency of a plain material means, but most also write Opacity."""
    import ufbx

    if material.pbr.opacity.has_value:
        return float(material.pbr.opacity.value_vec4.x)
    factor, colour = material.fbx.transparency_factor.value_vec4, material.fbx.transparency_color.value_vec4
    return float(ufbx.find_real(material.props, "Opacity", 1 - factor.x * sum(colour[:3]) / 3))


def material_of(material: Ufbx, folder: Path, notes: list[str]) -> Material:
    """Adds to `notes` what could not be read."""
    pbr, textures = material.pbr, _textures(material, folder, notes)

    def number(value: Ufbx, default: float) -> float:
        return float(value.value_vec4.x) if value.has_value else default

    # In FBX a texture takes the place of a value, and is not multiplied by it.
    def colour(slot: Slot, value: Ufbx, factor: Ufbx, default: float) -> tuple[float, float, float]:
        own = (1, 1, 1) if slot in textures else value.value_vec4[:3] if value.has_value else (default,) * 3
        red, green, blue = (number(factor, 1) * channel for channel in own)
        return red, green, blue

    def share(slot: Slot, value: float) -> float:
        return 1 if slot in textures else min(max(value, 0), 1)

    return Material(
        material.name,
        colour=colour("colour", pbr.base_color, pbr.base_factor, 0.8),
        opacity=share("opacity", _opacity(material)),
        metallic=share("metallic", number(pbr.metalness, 0)),
        roughness=share("roughness", number(pbr.roughness, 0.5)),
        emission=colour("emission", pbr.emission_color, pbr.emission_factor, 0),
        textures=textures,
    )
