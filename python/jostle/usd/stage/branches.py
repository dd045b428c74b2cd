"""What a walk finds beneath one prim, and how its instances are multiplied out into rows."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._layout.layout import Floats, Integers
from ..._layout.matrices import compose

#: In place of an asset's number: the shape is an asset by itself, unless a component holds it.
LOOSE = -1
IDENTITY = np.eye(4)
IDENTITY.flags.writeable = False
#: These stand among a branch's sources for what is no prim: it changes with time, something in it was left
#: out, or it holds a point instancer.
TIMED, FAULTY, INSTANCER = "time", "fault", "instancer"
#: Before a path, this makes a source of that prim alone, and not of its descendants.
PLACED = "@"


class Place(NamedTuple):
    """What a prim inherits, within its branch."""

    name: str
    matrix: Floats
    purpose: str
    depth: int
    component: int = LOOSE
    #: The transform stack was reset, so `matrix` is in the world, wherever the branch is put.
    reset: bool = False


class Rows(NamedTuple):
    names: list[str]
    meshes: Integers
    matrices: Floats
    assets: Integers
    #: Whether the asset is a point instance, which a component round it does not absorb.
    instanced: Integers
    reset: Integers


class Copies(NamedTuple):
    place: Place
    branch: Branch
    #: For point instances, the number of their prototype, and their indices and matrices.
    number: int | None = None
    indices: Integers = np.zeros(0, np.int64)
    matrices: Floats = np.zeros((0, 4, 4))

    def names(self) -> list[str]:
        """Returns those of the shapes of the point instances."""
        own, parts = self.place.name, self.branch.rows.names
        return [f"{own}[{index}]{part}" for index in self.indices.tolist() for part in parts]


@dataclass(eq=False)
class Branch:
    shapes: list[tuple[Place, int]] = field(default_factory=list)
    copies: list[Copies] = field(default_factory=list)
    components: int = 0
    count: int = 0
    #: The paths of the prototypes and skeletons that it was made from, however deeply they are nested.
    sources: set[str] = field(default_factory=set)

    @cached_property
    def rows(self) -> Rows:
        places = [place for place, _ in self.shapes]
        parts = [
            Rows(
                [place.name for place in places],
                np.array([mesh for _, mesh in self.shapes], np.int64),
                np.array([place.matrix for place in places]).reshape(-1, 4, 4),
                np.array([place.component for place in places], np.int64),
                np.zeros(len(places), np.int64),
                np.array([place.reset for place in places], np.int64),
            )
        ]
        free = self.components
        for copies in self.copies:
            place, branch, number, indices, matrices = copies
            rows = branch.rows
            if number is None:
                assets = np.where(rows.assets == LOOSE, LOOSE, rows.assets + free)
                free = max(free, assets.max() + 1)
                if place.component != LOOSE:
                    assets[rows.instanced == 0] = place.component
                placed = np.where(
                    rows.reset[:, None, None], rows.matrices, compose(place.matrix, rows.matrices)
                )
                names = [place.name + name for name in rows.names]
                parts.append(
                    Rows(names, rows.meshes, placed, assets, rows.instanced, rows.reset | place.reset)
                )
            else:
                total = len(indices) * branch.count
                parts.append(
                    Rows(
                        copies.names(),
                        np.tile(rows.meshes, len(indices)),
                        compose(place.matrix, matrices[:, None], rows.matrices).reshape(-1, 4, 4),
                        free + np.arange(total) // branch.count,
                        np.ones(total, np.int64),
                        np.full(total, int(place.reset)),
                    )
                )
                free += len(indices)
        columns = list(zip(*parts, strict=True))
        return Rows([name for names in columns[0] for name in names], *map(np.concatenate, columns[1:]))
