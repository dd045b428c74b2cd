"""A scene as plain arrays, whatever file it came from."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from .model import Model

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
_Number = TypeVar("_Number", bound=np.generic)

MAX_OBJECTS = 5_000_000
#: Of distinct meshes; instances add none.
MAX_TRIANGLES = 100_000_000
MAX_DEPTH = 200
MAX_COORDINATE = 1e12
_MARK = re.compile(r"[/\[]")


class LimitError(ValueError):
    """The scene is past a stated limit. Unlike a fault in one mesh, this stops the reading."""


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"the scene has at least {count:,} {what}; the limit is {limit:,}")


def in_range(numbers: Floats) -> NDArray[np.bool_]:
    """False for what is not a number, too."""
    return np.abs(numbers) <= MAX_COORDINATE


def transform_faults(matrices: Floats) -> dict[int, str]:
    """Says why each matrix that cannot place a shape cannot."""
    sound = np.asarray(in_range(matrices).all(axis=(1, 2)))
    affine = (np.abs(matrices[:, 3] - (0, 0, 0, 1)) < 1e-6).all(axis=1)
    faults = f"its transform is not finite, or is beyond {MAX_COORDINATE:g}", "its transform has perspective"
    return {row: faults[bool(sound[row])] for row in np.flatnonzero(~(sound & affine)).tolist()}


class Geometry(NamedTuple):
    points: Floats
    triangles: Integers


class Painted(NamedTuple):
    """A number that is painted on a shape."""

    #: One for each point, or a single one for all.
    values: Floats
    #: The shape's mesh with some points split, if the paint has hard edges.
    geometry: Geometry | None = None


class Prop(NamedTuple):
    """Something to pour or strew.

    Attributes:
        name: What its prototype is called.
        geometry: As it stands in the world, less `origin`.
        source: The name of its original in the scene. Without one, `model` is written, or else `geometry`.
        origin: The world point of the original that becomes an instance's position.
        model: The same as `geometry` and in its space, with its looks, for a prop from another file.
    """

    name: str
    geometry: Geometry
    source: str | None = None
    origin: tuple[float, float, float] = (0, 0, 0)
    model: Model | None = None


@dataclass(eq=False)
class Layout:
    """One row for each placed shape.

    Attributes:
        meshes: The distinct meshes.
        names: Paths, with `/` before a child and `[3]` for an instance.
        mesh_indices: (n,) into `meshes`.
        matrices: (n, 4, 4) from a mesh's space to the world.
        assets: (n,); the shapes of one asset share a number.
        skipped: What could not be read, each as "name: reason".
        up: The direction away from the ground.
        metres_per_unit: The length of one unit.
        single_precision: Some positions are stored as floats.
        aliases: Other names, each of which stands for some full names wherever no path matches.
    """

    meshes: list[Geometry]
    names: list[str]
    mesh_indices: Integers
    matrices: Floats
    assets: Integers
    skipped: list[str] = field(default_factory=list)
    up: tuple[float, float, float] = (0, 1, 0)
    metres_per_unit: float = 1.0
    single_precision: bool = False
    aliases: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if faults := transform_faults(self.matrices):
            self.skipped += [f"{self.names[row]}: {fault}" for row, fault in faults.items()]
            kept = np.delete(np.arange(len(self.names)), list(faults))
            self.names = [self.names[row] for row in kept]
            self.mesh_indices, self.assets = self.mesh_indices[kept], self.assets[kept]
            self.matrices = self.matrices[kept]
        self.matrices[:, 3] = (0, 0, 0, 1)

    def taking(self, kept: NDArray[np.bool_]) -> Layout:
        """Returns a layout of the rows that are true."""
        return replace(
            self,
            names=[self.names[row] for row in np.flatnonzero(kept)],
            mesh_indices=self.mesh_indices[kept],
            matrices=self.matrices[kept],
            assets=self.assets[kept],
        )

    @property
    def triangle_count(self) -> int:
        """With every instance counted."""
        counts = np.array([len(mesh.triangles) for mesh in self.meshes], np.int64)
        return int(counts[self.mesh_indices].sum())

    @cached_property
    def _by_name(self) -> list[int]:
        return sorted(range(len(self.names)), key=self.names.__getitem__)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    def row(self, shape: str) -> int:
        return self._rows[shape]

    def is_shape(self, name: str) -> bool:
        """Whether a shape has exactly this name."""
        return name in self._rows

    def rows(self, name: str) -> list[int]:
        """The shapes at and beneath a name, in order."""
        spans = spans_beneath(self._by_name, name, self.names.__getitem__)
        return sorted(row for span in spans for row in self._by_name[span.start : span.stop])

    def beneath(self, name: str) -> Iterator[str]:
        """Yields the names of the same shapes, in any order and only as they are wanted."""
        spans = spans_beneath(self._by_name, name, self.names.__getitem__)
        return (self.names[self._by_name[place]] for span in spans for place in span)

    def in_order(self, rows: list[int]) -> list[int]:
        return sorted(rows)

    @cached_property
    def _paths(self) -> dict[str, None]:
        return dict.fromkeys(path for name in self.names for path in lineage(name))

    def paths(self, pattern: str) -> Collection[str]:
        """Returns names that hold shapes, in order. All that the pattern can mean are among them."""
        return self._paths

    def boxes(self, rows: list[int] | None = None) -> tuple[Floats, Floats, Floats]:
        """The middle and the half widths of each shape's box in the world, and the shape's own size."""
        chosen = slice(None) if rows is None else rows
        used, which = np.unique(self.mesh_indices[chosen], return_inverse=True)
        corners = np.zeros((len(used), 2, 3))
        for k, points in enumerate(self.meshes[index].points for index in used):
            corners[k] = (points.min(axis=0), points.max(axis=0)) if len(points) else 0
        middles, halves = corners.mean(axis=1)[which, None], np.diff(corners, axis=1)[which] / 2
        linear, offsets = self.matrices[chosen, :3, :3], self.matrices[chosen, :3, 3]
        arms = linear * halves
        return (
            (linear * middles).sum(axis=2) + offsets,
            np.abs(arms).sum(axis=2),
            2 * np.sqrt((arms**2).sum(axis=(1, 2))),
        )

    @cached_property
    def _all_boxes(self) -> tuple[Floats, Floats, Floats]:
        return self.boxes()

    def all_boxes(self) -> tuple[Floats, Floats, Floats]:
        """Returns the `boxes` of every shape, which are kept."""
        return self._all_boxes

    def largest(self) -> str | None:
        """Returns the name of the first shape that has the greatest size."""
        sizes = self.all_boxes()[2]
        rows = np.flatnonzero(sizes == sizes.max(initial=0)).tolist()
        return self.names[self.in_order(rows)[0]] if rows else None

    def asset_rows(self) -> list[Integers]:
        """The rows of each asset that has more than one shape."""
        _, which, counts = np.unique(self.assets, return_inverse=True, return_counts=True)
        shared = np.flatnonzero(counts[which] > 1)
        return [shared[rows] for rows in grouped(self.assets[shared]).values()]


def joined(meshes: Sequence[Geometry]) -> Geometry:
    """Returns them as one mesh, with their points in order."""
    firsts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    triangles = (mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False))
    return Geometry(
        np.concatenate([np.zeros((0, 3)), *(mesh.points for mesh in meshes)]),
        np.concatenate([np.zeros((0, 3), np.int64), *triangles]),
    )


def grouped(keys: Integers) -> dict[int, Integers]:
    """For each key, ascending, the places where it occurs."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=False))


def resized(array: NDArray[_Number], count: int) -> NDArray[_Number]:
    """Returns it with another number of rows, of which any new ones are unset. It is seldom copied.

    The array must own its memory, or else have come from this function.
    """
    room = array.base if isinstance(array.base, np.ndarray) else array
    if count > len(room):
        room = np.zeros((count + count // 4, *array.shape[1:]), array.dtype)
        room[: len(array)] = array
    return room[:count]


def spans_beneath(items: Sequence[Any], name: str, key: Callable[[Any], str] | None = None) -> list[range]:
    """Returns the places of the names at and beneath a name, in a list that is sorted by name."""
    ends = ((name, name + "\0"), (name + "/", name + "0"), (name + "[", name + "\\"))
    return [range(bisect_left(items, low, key=key), bisect_left(items, high, key=key)) for low, high in ends]


def lineage(name: str) -> list[str]:
    """`/a/b[2]` gives `/a`, `/a/b` and `/a/b[2]`."""
    return [*(name[: mark.start()] for mark in _MARK.finditer(name, 1)), name]


def outermost(names: Iterable[str]) -> list[str]:
    """Each name once, without those that lie beneath another."""
    given = dict.fromkeys(names)
    return [name for name in given if not any(above in given for above in lineage(name)[:-1])]
