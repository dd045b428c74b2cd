"""The text of a prop that is copied many times into an OBJ file."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from .._arguments import Floats, Integers


def use_material(material: str) -> str:
    return f"usemtl {material or 'None'}\n"


class Template(NamedTuple):
    """A prop's lines, with a % field for each number, so that one formatting writes a whole copy."""

    points: Floats
    normals: Floats
    #: They count from its own first vertex and normal.
    corners: Integers
    vectors: str
    faces: str
    #: Of its first face and its last.
    materials: tuple[str, str]

    @classmethod
    def of(
        cls,
        points: Floats,
        colours: list[list[str]],
        normals: Floats,
        corners: Integers,
        faces: list[tuple[str, int]],
    ) -> Template:
        """`faces` has the material of each, and its number of corners."""
        xyz = "%.10g %.10g %.10g"
        vectors = [f"v {xyz} {' '.join(words).replace('%', '%%')}".rstrip() + "\n" for words in colours]
        fields = ("/".join("%d" * present for present in row).rstrip("/") for row in (corners >= 0).tolist())
        lines, last = [], faces[0][0]
        for material, count in faces:
            lines += [use_material(material).replace("%", "%%")] * (material != last)
            lines.append(" ".join(["f", *islice(fields, count)]) + "\n")
            last = material
        text = "".join(vectors) + f"vn {xyz}\n" * len(normals)
        return cls(points, normals, corners, text, "".join(lines), (faces[0][0], last))
