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

from .layout import Floats, Geometry, Integers
from .polygons import triangulate

#: What a texture may drive. The first, the fifth and the sixth take colours, and the rest one channel.
Slot: TypeAlias = Literal["colour", "opacity", "metallic", "roughness", "normal", "emission", "occlusion"]
Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]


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

    def corner_materials(self) -> Integers:
        """Returns for each corner the index of its face's material, or -1 for none."""
        if self.face_materials is None:
            return np.full(len(self.corners), 0 if self.materials else -1)
        return np.repeat(self.face_materials, self.counts)

    def moved(self, matrix: Floats) -> Part:
        """Returns it carried by a 4x4 matrix. A mirror reverses the faces, so they still face outward."""
        linear, order = matrix[:3, :3], np.arange(len(self.corners))
        # The cofactors carry normals as the inverse transpose does, and exist for a flattened part too.
        cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
        if np.linalg.det(linear) < 0:
            ends = np.cumsum(self.counts)
            order, cofactors = np.repeat(2 * ends - self.counts - 1, self.counts) - order, -cofactors

        def carried(points: Floats) -> Floats:
            return np.asarray(points @ linear.T + matrix[:3, 3])

        return dataclasses.replace(
            self,
            points=carried(self.points),
            corners=self.corners[order],
            uvs=None if self.uvs is None else self.uvs[order],
            normals=None if self.normals is None else unit_rows(self.normals[order] @ cofactors.T),
            colours=None if self.colours is None else self.colours[order],
            morphs={name: carried(points) for name, points in self.morphs.items()},
            cycle=None if self.cycle is None else carried(self.cycle),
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


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that a file draws.

    Attributes:
        parts: Its meshes. Each instance is a part of its own.
        source: The file that it came from, and the matrix from that file's space to the model's. A result of
            the same format may refer to the file, or copy from it, to keep more than the parts hold.
        notes: Sentences about looks that could not be read.
    """

    parts: tuple[Part, ...]
    source: tuple[Path, Floats] | None = None
    notes: tuple[str, ...] = ()

    def moved(self, matrix: Floats) -> Model:
        source = self.source and (self.source[0], matrix @ self.source[1])
        return Model(tuple(part.moved(matrix) for part in self.parts), source, self.notes)

    def geometry(self) -> Geometry:
        """Returns all of its parts as one mesh, with their points in order."""
        firsts = np.cumsum([0, *(len(part.points) for part in self.parts)])
        triangles = [
            part.corners[part.triangle_corners()] + first
            for part, first in zip(self.parts, firsts, strict=False)
        ]
        return Geometry(
            np.concatenate([np.zeros((0, 3)), *(part.points for part in self.parts)]),
            np.concatenate([np.zeros((0, 3), np.int64), *triangles]),
        )

    def materials(self) -> list[Material]:
        """Returns each material once."""
        return list(dict.fromkeys(material for part in self.parts for material in part.materials))


def unit_rows(vectors: Floats) -> Floats:
    """A vector of no length stays so."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300))
