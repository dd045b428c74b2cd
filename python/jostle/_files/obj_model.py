"""Reads an OBJ's objects with their looks."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from .._arguments import Floats, Integers
from .._layout.matrices import unit_rows
from .._layout.model import Material, Model, Part
from .looks import from_srgb
from .obj_colours import Polypaint, colours
from .obj_materials import material_of, read_library
from .obj_text import NORMAL, UV, VERTEX, ObjText, words_of


def _vectors(obj: ObjText, keyword: str, width: int) -> Floats:
    """One that is not a number is zero. So is one more at the end, which the index -1 finds."""
    vectors = np.zeros((len(obj.places[keyword]) + 1, width))
    for row, place in enumerate(obj.places[keyword]):
        words = words_of(obj.lines[place].replace(",", "."))[1 : 1 + width]
        try:
            vectors[row, : len(words)] = list(map(float, words))
        except ValueError:
            continue
    return np.nan_to_num(vectors, posinf=0, neginf=0)


def _smoothed(points: Floats, counts: Integers, corners: Integers, groups: Integers) -> Floats:
    """Returns each corner's normal. The faces of a smoothing group share theirs, except in group 0."""
    faces, starts = np.repeat(np.arange(len(counts)), counts), np.cumsum(counts) - counts
    arms = points[corners] - points[corners[starts]][faces]
    # A face's first arm is zero, so no product reaches from one face into the next.
    areas = np.add.reduceat(np.cross(arms, np.roll(arms, -1, axis=0)), starts)
    sharers = np.where(groups > 0, groups + len(counts), np.arange(len(counts)))[faces]
    which = np.unique(sharers * len(points) + corners, return_inverse=True)[1]
    sums = np.array([np.bincount(which, column) for column in areas[faces].T], np.float64)
    return unit_rows(sums.T[which])


def _materials(obj: ObjText, libraries: Sequence[Path], notes: list[str]) -> dict[str, Material]:
    wanted = dict.fromkeys(one.material for one in obj.sections if one.material not in ("", "None", "(null)"))
    found: dict[str, Material] = {}
    absent = [library for library in libraries if not os.path.isfile(library)]
    for library in (one for one in libraries if one not in absent):
        for name, statements in read_library(library).items():
            if name in wanted and name not in found:
                found[name] = material_of(name, statements, library, notes)
    if lost := [name for name in wanted if name not in found]:
        cause = f"{absent[0].name} is missing" if absent else "no material library has it"
        notes += [f"the material {name} is plain grey, because {cause}" for name in lost]
    return found | {name: Material(name) for name in lost}


def read_parts(obj: ObjText, objects: Mapping[str, Integers], libraries: Sequence[Path]) -> Model:
    """`objects` has the elements of each, by name."""
    notes: list[str] = []
    materials, polypaint = _materials(obj, libraries, notes), Polypaint(obj)
    all_uvs, all_normals = _vectors(obj, "vt", 2), unit_rows(_vectors(obj, "vn", 3))
    groups = {"off": 0}
    for section in obj.sections:
        groups.setdefault(section.smoothing, len(groups))
    parts = []
    for name, elements in objects.items():
        if not len(faces := obj.faces_among(elements)):
            continue
        written, counts, sections = obj.corners_of(faces), obj.counts[faces], obj.sections_of(faces)
        used, corners = np.unique(written[:, VERTEX], return_inverse=True)
        normals = all_normals[written[:, NORMAL]]
        smoothing = np.array([groups[one.smoothing] for one in sections])
        given = normals.any(axis=1)
        if not given.all():
            normals[~given] = _smoothed(obj.points[used], counts, corners, smoothing)[~given]
        own = list(dict.fromkeys(one.material for one in sections if one.material in materials))
        numbers, paint = {material: k for k, material in enumerate(own)}, colours(obj, polypaint, used)
        parts.append(
            Part(
                name.rpartition("/")[2],
                obj.points[used],
                counts,
                corners,
                uvs=all_uvs[written[:, UV]] if (written[:, UV] >= 0).any() else None,
                normals=normals if given.any() or smoothing.any() else None,
                colours=None if paint is None else from_srgb(paint)[corners],
                materials=tuple(materials[material] for material in own),
                face_materials=np.array([numbers.get(one.material, -1) for one in sections]) if own else None,
            )
        )
    return Model(tuple(parts), notes=tuple(dict.fromkeys(notes)))
