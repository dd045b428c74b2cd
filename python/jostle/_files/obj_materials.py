"""Reads and writes the .mtl libraries that hold an OBJ's materials."""

from __future__ import annotations

import dataclasses
import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TypeAlias

from .._layout.model import Material, Slot, Texture
from .document import decode, read_bytes
from .looks import find_file, for_slot, holds_normals, missing_note
from .obj_text import rest_of, split_lines, words_of

#: The lines of one material, by their keywords in small letters.
Statements: TypeAlias = dict[str, str]

#: The statement that is written for each slot. Blender takes a normal map only as map_Bump.
_MAPS: dict[Slot, str] = {
    "colour": "map_Kd",
    "opacity": "map_d",
    "metallic": "map_Pm",
    "roughness": "map_Pr",
    "emission": "map_Ke",
    "normal": "map_Bump",
}
_SLOTS: dict[str, Slot] = {word.lower(): slot for slot, word in _MAPS.items()}
_SLOTS |= {"bump": "normal", "norm": "normal"}
_NAMES_A_PICTURE = re.compile(r"map_.*|bump|norm|disp|decal|refl")
_OPTION = re.compile(
    r"(?<!\S)-(?:(?:[ost]|mm)(?:\s+[-+]?[.,\d]+(?:[eE][-+]?\d+)?(?!\S)){1,3}"
    r"|(?:blend[uv]|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s+\S+)"
)
#: The Ns of a mirror. Roughness is 1 less the square root of a share of it, as in Blender.
_SHINIEST = 1000


def library_files(line: str, obj: Path) -> list[Path]:
    """Returns the files of an mtllib line. Spaces may part them, or be in their names.

    If the OBJ is a link, they may lie beside the file that it leads to.
    """
    whole = rest_of(line)
    names = re.findall(r'(?i)"[^"]+"|[^\s#].*?\.mtl(?!\S)', whole)
    readings = [
        [find_file(folder, name) for name in one]
        for folder in (obj.parent, obj.resolve().parent)
        for one in ([whole], names, whole.split())
    ]
    return next((files for files in readings if any(map(os.path.isfile, files))), readings[bool(names)])


def read_library(path: Path) -> dict[str, Statements]:
    materials: dict[str, Statements] = {}
    statements: Statements = {}
    for line in split_lines(decode(read_bytes(path)).text.rstrip("\0")):
        if (keyword := "".join(words_of(line)[:1]).lower()) == "newmtl":
            statements = materials[rest_of(line)] = {}
        elif keyword:
            statements[keyword] = line
    return materials


def _numbers(line: str) -> list[float]:
    """Returns those that follow the keyword, without any word such as -halo."""
    words = (word.replace(",", ".") for word in words_of(line)[1:])
    numbers = [float(word) for word in words if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", word)]
    return list(filter(math.isfinite, numbers))


def _picture(line: str, folder: Path) -> Path:
    name = _OPTION.sub("", rest_of(line)).strip()
    return find_file(folder, name, name.partition(" #")[0].strip())


def pictures(library: Path) -> set[Path]:
    """Returns every file that a library names. One that cannot be read names none."""
    try:
        materials = read_library(library).values()
    except (OSError, ValueError):
        return set()
    lines = {line for one in materials for word, line in one.items() if _NAMES_A_PICTURE.fullmatch(word)}
    return {_picture(line, library.parent) for line in lines if rest_of(line)}


def _texture(line: str, folder: Path, slot: Slot) -> Texture:
    options = {option.split()[0]: option for option in _OPTION.findall(rest_of(line))}
    scale, offset = ([*_numbers(options.get(key, "")), rest, rest] for key, rest in (("-s", 1), ("-o", 0)))
    file = _picture(line, folder)
    texture = Texture(
        file.name,
        file,
        wraps=("clamp", "clamp") if options.get("-clamp", "").endswith("on") else ("repeat", "repeat"),
        transform=((scale[0], 0, offset[0]), (0, scale[1], offset[1])),
    )
    texture = for_slot(texture, slot)
    channel = {"r": "r", "g": "g", "b": "b", "m": "a"}.get(options.get("-imfchan", "")[-1:])
    return dataclasses.replace(texture, channel=channel) if channel and texture.channel != "rgb" else texture


def material_of(name: str, statements: Statements, library: Path, notes: list[str]) -> Material:
    """Adds to `notes` what could not be read."""
    textures: dict[Slot, Texture] = {}
    for keyword, line in statements.items():
        if (slot := _SLOTS.get(keyword)) and rest_of(line):
            texture = _texture(line, library.parent, slot)
            if "bump" in keyword and not holds_normals(texture):
                notes.append(f"the height map {texture.name} is kept only in an OBJ result")
            else:
                textures[slot] = texture
                notes += missing_note(texture)

    def values(keyword: str, slot: Slot, default: float) -> tuple[float, float, float]:
        numbers = _numbers(statements.get(keyword, ""))
        # A map is multiplied by its value, but Maya and others write a value of 0 beside a map.
        if slot in textures and not any(numbers):
            numbers = [1]
        red, green, blue = numbers[:3] if len(numbers) > 2 else [[*numbers, default][0]] * 3
        return red, green, blue

    clearness = next(iter(_numbers(statements.get("tr", ""))), 0)
    shine = next(iter(_numbers(statements.get("ns", ""))), _SHINIEST / 4)  # That is a roughness of a half.
    return Material(
        name,
        colour=values("kd", "colour", 0.8),
        opacity=values("d", "opacity", 1 - clearness)[0],
        metallic=values("pm", "metallic", 0)[0],
        roughness=values("pr", "roughness", 1 - math.sqrt(min(max(shine / _SHINIEST, 0), 1)))[0],
        emission=values("ke", "emission", 0),
        textures=textures,
        source=(library, name),
    )


def _copied(statements: Statements, library: Path, way_to: Callable[[Texture], str]) -> Iterator[str]:
    for keyword, line in statements.items():
        if _NAMES_A_PICTURE.fullmatch(keyword) and rest_of(line):
            file = _picture(line, library.parent)
            yield " ".join([line.split()[0], *_OPTION.findall(line), way_to(Texture(file.name, file))])
        else:
            yield line.strip()


def _translated(material: Material, way_to: Callable[[Texture], str]) -> Iterator[str]:
    yield "Kd {:g} {:g} {:g}".format(*material.colour)
    yield "Ks 0.5 0.5 0.5"
    yield "Ke {:g} {:g} {:g}".format(*material.emission)
    yield f"Ns {_SHINIEST * (1 - material.roughness) ** 2:g}"
    yield f"d {material.opacity:g}"
    yield f"Pr {material.roughness:g}"
    yield f"Pm {material.metallic:g}"
    yield "illum 2"
    for slot, texture in material.textures.items():
        if slot in _MAPS:
            (across, _, right), (_, up, higher) = texture.transform
            options = [f"-s {across:g} {up:g} 1"] * ((across, up) != (1, 1))
            options += [f"-o {right:g} {higher:g} 0"] * bool(right or higher)
            options += ["-clamp on"] * (texture.wraps == ("clamp", "clamp"))
            options += [f"-imfchan {texture.channel.replace('a', 'm')}"] * (texture.channel != "rgb")
            yield " ".join([_MAPS[slot], *options, way_to(texture)])


def library_text(
    materials: Sequence[tuple[str, Material]], libraries: Sequence[Path], way_to: Callable[[Texture], str]
) -> str:
    """Returns one library of named materials, and of all that other libraries hold.

    `way_to` gives the path to write for a picture.
    """
    read, entries = cache(read_library), {}
    for name, material in materials:
        if material.source and (library := material.source[0]).suffix.lower() == ".mtl":
            entries[name] = _copied(read(library)[material.source[1]], library, way_to)
        else:
            entries[name] = _translated(material, way_to)
    for library in libraries:
        for name, statements in read(library).items():
            entries.setdefault(name, _copied(statements, library, way_to))
    return "\n".join(line for name, lines in entries.items() for line in (f"newmtl {name}", *lines, ""))
