"""The text of a prop that is copied many times into an OBJ file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from .._arguments import Floats, Integers
from .._layout.model import Material, Model
from .looks import to_srgb
from .obj_colours import Polypaint, polypaint_lines, tails
from .obj_text import NORMAL, UV, VERTEX, ObjText


class Finish(NamedTuple):
    """What holds for every face until another statement changes it."""

    material: str
    smoothing: str

    def after(self, last: Finish) -> str:
        """Returns the statements that change to it."""
        material = f"usemtl {self.material or 'None'}\n" * (self.material != last.material)
        return material + f"s {self.smoothing}\n" * (self.smoothing != last.smoothing)


class Template(NamedTuple):
    """A prop's lines, with a % field for each number, so that one formatting writes a whole copy."""

    points: Floats
    normals: Floats
    #: They count from its own first vertex and normal. All copies share their texture coordinates.
    corners: Integers
    vectors: str
    faces: str
    first: Finish
    last: Finish


def _template(
    points: Floats,
    colours: Sequence[Sequence[str]],
    polypaint: str,
    normals: Floats,
    corners: Integers,
    faces: Sequence[tuple[Finish, int]],
) -> Template:
    """`faces` has the finish of each, and its number of corners."""
    xyz = "%.10g %.10g %.10g"
    vectors = [f"v {xyz} {' '.join(words).replace('%', '%%')}".rstrip() + "\n" for words in colours]
    fields = ("/".join("%d" * present for present in row).rstrip("/") for row in (corners >= 0).tolist())
    lines, last = [], faces[0][0]
    for finish, count in faces:
        lines += [finish.after(last).replace("%", "%%"), " ".join(["f", *islice(fields, count)]), "\n"]
        last = finish
    text = "".join(vectors) + polypaint + f"vn {xyz}\n" * len(normals)
    return Template(points, normals, corners, text, "".join(lines), faces[0][0], last)


def from_elements(
    obj: ObjText, polypaint: Polypaint, elements: Integers, origin: Sequence[float]
) -> Template:
    """Returns the template of something that is in the file."""
    faces = obj.faces_among(elements)
    corners, used = obj.corners_of(faces), {}
    for slot in (VERTEX, NORMAL):
        present = corners[:, slot] >= 0
        used[slot], corners[present, slot] = np.unique(corners[present, slot], return_inverse=True)
    finishes = [Finish(one.material, one.smoothing) for one in obj.sections_of(faces)]
    entries = [polypaint.entries[k] for k in used[VERTEX].tolist()]
    return _template(
        obj.points[used[VERTEX]] - origin,
        tails(obj, used[VERTEX]),
        polypaint_lines(entries) if all(entries) else "",
        obj.vectors(NORMAL, used[NORMAL]),
        corners,
        list(zip(finishes, obj.counts[faces].tolist(), strict=True)),
    )


def _indexed(values: Floats | None, corners: int, rows: list[Floats]) -> Integers:
    """Adds the distinct values to `rows`, and returns each corner's place among all of those, or -1."""
    if values is None:
        return np.full(corners, -1)
    first, (distinct, which) = sum(map(len, rows)), np.unique(values, axis=0, return_inverse=True)
    rows.append(distinct)
    return np.asarray(which.ravel() + first)


def from_model(model: Model, names: Mapping[Material, str], first_uv: int) -> tuple[Template, Floats]:
    """Returns the template of another file's model, and the UVs to write once, numbered from `first_uv`."""
    points, uvs, normals = [np.zeros((0, 3))], [np.zeros((0, 2))], [np.zeros((0, 3))]
    colours: list[list[str]] = []
    faces: list[tuple[Finish, int]] = []
    corners = []
    for part in model.parts:
        vertices, count = part.corners + len(colours), len(part.corners)
        rows = np.column_stack(
            [vertices, _indexed(part.uvs, count, uvs), _indexed(part.normals, count, normals)]
        )
        rows[:, UV] += first_uv * (part.uvs is not None)
        is_face = part.counts > 2
        corners.append(rows[np.repeat(is_face, part.counts)])
        points.append(part.points)
        # A vertex has one colour, which is that of its last corner.
        painted = np.ones((len(part.points), 0 if part.colours is None else 3))
        if part.colours is not None:
            painted[part.corners] = to_srgb(part.colours)
        colours += [[f"{value:.6g}" for value in row] for row in painted.tolist()]
        smoothing = "off" if part.normals is None and part.subdivision == "none" else "1"
        finishes = [Finish(name, smoothing) for name in (*(names[one] for one in part.materials), "")]
        which = part.corner_materials()[(np.cumsum(part.counts) - 1)[is_face]]
        faces += zip((finishes[k] for k in which.tolist()), part.counts[is_face].tolist(), strict=True)
    template = _template(np.vstack(points), colours, "", np.vstack(normals), np.vstack(corners), faces)
    return template, np.vstack(uvs)
