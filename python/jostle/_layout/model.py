"""A model with its looks, as plain arrays: what a `--prop` or a `--fish` carries from one format to another.

A `Layout` holds only what collides. A `Model` also holds faces, texture coordinates, normals, colours and
materials. Each format reads its files into one, and writes one into its own results.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .layout import Floats, Geometry, Integers, joined
from .matrices import cofactors, transformed, unit_rows
from .polygons import reversed_corners, triangulate

#: What a texture may drive. "colour", "normal" and "emission" take three channels, and the rest take one.
Slot: TypeAlias = Literal["colour", "opacity", "metallic", "roughness", "normal", "emission", "occlusion"]
Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]

#: A part that strays by less than this share of its size has only been rounded, and does not move.
_STILL = 1e-6


@dataclass(frozen=True)
class Texture:
    """A picture, which is either a file or the bytes of one.

    Attributes:
        name: A file name with its suffix, for when the bytes must be written out.
        file: Its absolute path, whether or not the file is there.
        data: Its bytes, if it was held inside the model's file.
        channel: "rgb", or one of "r", "g", "b" and "a".
        wraps: What happens past the edge, along u and along v.
        transform: The two rows of a matrix that takes (u, v, 1) to the place in the picture.
    """

    name: str
    file: Path | None = None
    data: bytes | None = field(default=None, repr=False)
    channel: str = "rgb"
    wraps: tuple[Wrap, Wrap] = ("repeat", "repeat")
    transform: tuple[tuple[float, float, float], tuple[float, float, float]] = ((1, 0, 0), (0, 1, 0))


def uv_matrix(angle: float, scale: ArrayLike, offset: ArrayLike) -> Floats:
    """Returns the 3x3 matrix that scales (u, v, 1), turns it anticlockwise in radians, and then shifts it."""
    cosine, sine, matrix = np.cos(angle), np.sin(angle), np.eye(3)
    matrix[:2, :2], matrix[:2, 2] = np.array([(cosine, -sine), (sine, cosine)]) * np.asarray(scale), offset
    return matrix


def uv_steps(matrix: Floats) -> tuple[float, list[float], list[float]]:
    """Returns the angle, the scale and the offset that `uv_matrix` takes. Any shear is lost."""
    angle = float(np.arctan2(matrix[1, 0], matrix[0, 0]))
    scale = np.hypot(*matrix[:2, 0]), np.cos(angle) * matrix[1, 1] - np.sin(angle) * matrix[0, 1]
    return angle, list(map(float, scale)), matrix[:2, 2].tolist()


@dataclass(frozen=True, eq=False)
class Material:
    """The metallic and roughness surface that glTF and UsdPreviewSurface share.

    Colours are linear. A texture is multiplied by the value of its slot, and `colour` by a part's `colours`.
    `source` is a file and a name in it, from which a result of the same format takes the material whole.
    """

    name: str
    colour: tuple[float, float, float] = (0.8, 0.8, 0.8)
    opacity: float = 1
    metallic: float = 0
    roughness: float = 0.5
    emission: tuple[float, float, float] = (0, 0, 0)
    textures: Mapping[Slot, Texture] = field(default_factory=dict)
    source: tuple[Path, str] | None = None


@dataclass(frozen=True, eq=False)
class Part:
    """One mesh of a model, in the model's space, with faces that wind anticlockwise.

    Attributes:
        name: Its own name, with no path.
        points: (m, 3), at rest.
        counts: The number of corners of each face.
        corners: (c,) into `points`, face after face.
        uvs: (c, 2), with v running up the picture.
        normals: (c, 3), of length 1.
        colours: (c, 4), linear, with alpha.
        materials: Those that its faces use. Parts that share a material hold the same object.
        face_materials: Each face's index into `materials`, or -1 for none. Without it, all have the first.
        double_sided: Its back faces are drawn too.
        subdivision: USD's name for its subdivision scheme.
        morphs: (m, 3) points for each of its blend shapes at full weight, by name.
        cycle: (k, m, 3) points at even steps through one loop of its animation, if that was asked for and
            it moves. Every part that has a cycle has the same k, and the step after the last is the first.
        primvars: USD's type and (c, n) values for each primvar of a USD mesh. Only a USD result keeps them.
    """

    name: str
    points: Floats
    counts: Integers
    corners: Integers
    uvs: Floats | None = None
    normals: Floats | None = None
    colours: Floats | None = None
    materials: tuple[Material, ...] = ()
    face_materials: Integers | None = None
    double_sided: bool = False
    subdivision: str = "none"
    morphs: Mapping[str, Floats] = field(default_factory=dict)
    cycle: Floats | None = None
    primvars: Mapping[str, tuple[str, Floats]] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, geometry: Geometry) -> Part:
        """Returns a part that has triangles and no looks."""
        triangles = np.asarray(geometry.triangles, np.int64)
        return cls(name, geometry.points, np.full(len(triangles), 3), triangles.ravel())

    def triangle_corners(self) -> Integers:
        """Returns (t, 3) indices into `corners`, and so into `uvs`, `normals` and `colours`."""
        return triangulate(self.points[self.corners], self.counts, np.arange(len(self.corners)))

    def geometry(self) -> Geometry:
        return Geometry(self.points, self.corners[self.triangle_corners()])

    def corner_materials(self) -> Integers:
        """Returns for each corner the index of its face's material, or -1 for none."""
        if self.face_materials is None:
            return np.full(len(self.corners), 0 if self.materials else -1)
        return np.repeat(self.face_materials, self.counts)

    def moved(self, matrix: Floats) -> Part:
        """Returns it carried by a 4x4 matrix. A mirror reverses the faces, so they still face outward."""
        order, turn = np.arange(len(self.corners)), cofactors(matrix[:3, :3])
        if np.linalg.det(matrix[:3, :3]) < 0:
            order, turn = reversed_corners(self.counts), -turn
        return dataclasses.replace(
            self,
            points=transformed(self.points, matrix),
            corners=self.corners[order],
            uvs=None if self.uvs is None else self.uvs[order],
            normals=None if self.normals is None else unit_rows(self.normals[order] @ turn.T),
            colours=None if self.colours is None else self.colours[order],
            morphs={name: transformed(points, matrix) for name, points in self.morphs.items()},
            cycle=None if self.cycle is None else transformed(self.cycle, matrix),
            primvars={name: (kind, values[order]) for name, (kind, values) in self.primvars.items()},
        )


class Cycle(NamedTuple):
    """Which animation to read as one loop."""

    #: By default the first, in a format that names its animations.
    name: str | None = None
    #: Its first time, and the time at which it looks the same again, in the file's own time codes or else in
    #: seconds. By default it is all of the animation.
    span: tuple[float, float] | None = None
    steps: int = 16

    def times(self, first_key: float, last_key: float) -> Floats:
        """Returns the time of each step, in an animation that has these keys."""
        first, last = self.span or (first_key, last_key)
        return np.linspace(first, last, self.steps, endpoint=False, dtype=np.float64)


def if_moving(loop: Floats) -> Floats | None:
    """Returns (k, m, 3) points as a part's `cycle`, which is None if they stand still."""
    return loop if np.ptp(loop, axis=0).max() > _STILL * np.ptp(loop[0], axis=0).max() else None


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that a file draws.

    Attributes:
        parts: Its meshes. Each instance is a part of its own.
        notes: Sentences about looks that could not be read.
    """

    parts: tuple[Part, ...]
    notes: tuple[str, ...] = ()

    def moved(self, matrix: Floats) -> Model:
        return Model(tuple(part.moved(matrix) for part in self.parts), self.notes)

    def geometry(self) -> Geometry:
        """Returns all of its parts as one mesh, with their points in order."""
        return joined([part.geometry() for part in self.parts])

    def materials(self) -> list[Material]:
        """Returns each material once."""
        return list(dict.fromkeys(material for part in self.parts for material in part.materials))
