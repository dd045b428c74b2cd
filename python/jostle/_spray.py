"""A school's splashes, the pieces that show of them, and the meshes that those are drawn with.

Droplets, rings and crowns all have `ids`, `fish`, `ages`, `positions`, `orientations`, `scales`, `shapes` and
`matrices()`, so one piece of code can instance all three. A piece keeps its id for life, and no other of its
kind has it. `fish` made it. Ages are in seconds, and orientations are quaternions x, y, z, w.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _engine
from ._arguments import Floats, Integers
from ._layout import Geometry
from ._layout.model import Material, Part
from ._mesh import Mesh
from ._school_data import placements


def _no_rows(kind: DTypeLike, *row: int) -> Callable[[], NDArray[Any]]:
    """Returns a maker of empty columns."""
    return lambda: np.zeros((0, *row), kind)


@dataclass(frozen=True, eq=False)
class Splashes:
    """Crossings of the surface by a fish's centre, one row each, by time. `ids` are the fish's."""

    times: Floats
    ids: Integers
    positions: Floats
    velocities: Floats
    entering: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Droplets:
    """Drops of water in free fall. Each swells from nothing, and dwindles to nothing before it goes.

    Attributes:
        lives: The age by which each is gone. A wave may take it sooner.
        drips: True for one that fell from a fish in the air, and false for the spray of a splash.
        orientations: They point the mesh's +Y the way that each flies.
    """

    ids: Integers
    positions: Floats
    velocities: Floats
    radii: Floats
    fish: Integers = field(default_factory=_no_rows(np.int64))
    ages: Floats = field(default_factory=_no_rows(np.float64))
    lives: Floats = field(default_factory=_no_rows(np.float64))
    drips: NDArray[np.bool_] = field(default_factory=_no_rows(np.bool_))
    orientations: Floats = field(default_factory=_no_rows(np.float64, 4))

    @property
    def scales(self) -> Floats:
        return np.repeat(self.radii[:, None], 3, axis=1)

    @property
    def shapes(self) -> NDArray[np.int32]:
        """All zeros, since droplets have one mesh."""
        return np.zeros(len(self.ids), np.int32)

    def matrices(self) -> Floats:
        """(n, 4, 4) matrices from the mesh to the world."""
        return placements(self.positions, self.orientations, self.scales)


@dataclass(frozen=True, eq=False)
class Rings:
    """Arcs of broken rings of foam, which spread on the water while their strength fades from 1 to 0.

    Attributes:
        positions: The centres that they spread from, on the water.
        orientations: They lay each mesh on its own part of a wave.
        shapes: Indices into `spray_shapes().rings.parts`.
    """

    ids: Integers
    positions: Floats
    radii: Floats
    strengths: Floats
    fish: Integers = field(default_factory=_no_rows(np.int64))
    ages: Floats = field(default_factory=_no_rows(np.float64))
    orientations: Floats = field(default_factory=_no_rows(np.float64, 4))
    shapes: NDArray[np.int32] = field(default_factory=_no_rows(np.int32))

    @property
    def scales(self) -> Floats:
        return np.repeat(self.radii[:, None], 3, axis=1)

    def matrices(self) -> Floats:
        """(n, 4, 4) matrices from the meshes to the world."""
        return placements(self.positions, self.orientations, self.scales)


@dataclass(frozen=True, eq=False)
class Crowns:
    """The sheets of water that stand up round fish as they enter or leave.

    Attributes:
        scales: (n, 3), along the mesh's own axes.
        strengths: Each falls from 1 to 0 as the crown rises and collapses.
        shapes: Indices into `spray_shapes().crowns.parts`.
    """

    ids: Integers = field(default_factory=_no_rows(np.int64))
    fish: Integers = field(default_factory=_no_rows(np.int64))
    positions: Floats = field(default_factory=_no_rows(np.float64, 3))
    orientations: Floats = field(default_factory=_no_rows(np.float64, 4))
    scales: Floats = field(default_factory=_no_rows(np.float64, 3))
    ages: Floats = field(default_factory=_no_rows(np.float64))
    strengths: Floats = field(default_factory=_no_rows(np.float64))
    shapes: NDArray[np.int32] = field(default_factory=_no_rows(np.int32))

    def matrices(self) -> Floats:
        """(n, 4, 4) matrices from the meshes to the world."""
        return placements(self.positions, self.orientations, self.scales)


@dataclass(frozen=True, eq=False)
class Spray:
    """What shows, at one time, of the splashes before it."""

    droplets: Droplets
    rings: Rings
    crowns: Crowns = field(default_factory=Crowns)


@dataclass(frozen=True, eq=False)
class SprayShapes:
    """All that is needed to draw one kind of piece.

    Attributes:
        parts: The meshes, with normals and UVs. Their +Y is up, whatever the school's up is.
        material: The usual look, which every part has. Its opacity stands in for `transmission`.
        steps: The parts come in runs of this many, each of which is the life of one variant. A piece stays in
            one run, at the step that is nearest to `(1 - strength) * (steps - 1)`. The parts of a run differ
            only in their points and normals, so they can be blended.
        reach: No point is further than this from the origin.
        ior: The index of refraction.
        transmission: The share of it that is clear water, for a renderer that refracts.
        casts_shadow: False for foam that lies on the water.
    """

    parts: tuple[Part, ...]
    material: Material
    steps: int
    reach: float
    ior: float
    transmission: float
    casts_shadow: bool


class SprayKinds(NamedTuple):
    """The shapes of each kind of piece, under the names that a `Spray` has for the pieces."""

    droplets: SprayShapes
    rings: SprayShapes
    crowns: SprayShapes


def _part(name: str, mesh: Mesh, normals: Floats, uvs: Floats, material: Material) -> Part:
    bare = Part.of(name, Geometry(mesh.points, mesh.triangles.astype(np.int64)))
    looks = uvs[bare.corners], normals[bare.corners]
    return Part(
        name, bare.points, bare.counts, bare.corners, *looks, materials=(material,), double_sided=True
    )


@functools.cache
def spray_shapes() -> SprayKinds:
    """Returns the meshes and the usual looks of droplets, rings and crowns."""
    kinds = []
    for stem, row in zip(("Droplet", "Ring", "Crown"), _engine.spray_shapes(), strict=True):
        meshes, (name, colour, opacity, roughness), rest = row
        material = Material(name, colour, opacity, roughness=roughness)
        parts = tuple(
            _part(f"{stem}{k:02}", Mesh._wrap(mesh), normals, uvs, material)
            for k, (mesh, normals, uvs) in enumerate(meshes)
        )
        kinds.append(SprayShapes(parts, material, *rest))
    return SprayKinds(*kinds)
