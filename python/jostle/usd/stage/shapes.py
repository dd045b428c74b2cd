"""The triangles of one prim: a mesh, or an implicit shape."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from pxr import Usd

from ..._layout.layout import MAX_COORDINATE, MAX_TRIANGLES, Floats, Geometry, Integers, Painted, check_limit
from ..._layout.matrices import affine, cosines_and_sines
from ..._layout.polygons import check_faces, reversed_corners, triangulate
from .skinning import Rig
from .subdivision import Cage, subdivide

#: Round shapes get this many sides, which keeps their facets within the engine's touching gap.
SIDES = 96
MAX_LEVEL = 6
IMPLICIT = {"Cube", "Sphere", "Plane", "Cone", "Cylinder", "Cylinder_1", "Capsule", "Capsule_1"}
#: Where X, Y and Z go, as columns, for a shape that is built along Z.
_AXES = {"X": np.eye(3)[:, [1, 2, 0]], "Y": np.eye(3)[:, [2, 0, 1]], "Z": np.eye(3)}
_NOTHING = Geometry(np.zeros((0, 3)), np.zeros((0, 3), np.int64))


def _lathe(profile: Floats) -> Geometry:
    """Spins (radius, z) points about Z, and closes both ends."""
    cosines, sines = cosines_and_sines(np.arange(SIDES) * 2 * np.pi / SIDES)
    rings = [np.stack([r * cosines, r * sines, np.full(SIDES, z)], axis=1) for r, z in profile]
    points = np.concatenate([rings[0] * (0, 0, 1), *rings, rings[-1] * (0, 0, 1)])
    points, welded = np.unique(points + 0.0, axis=0, return_inverse=True)
    index = welded.reshape(-1, SIDES)
    turned = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], turned[:-1], turned[1:], index[1:]], axis=-1)
    triangles = quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return Geometry(points, triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)])


def _capsule(bottom: float, top: float, height: float) -> Geometry:
    """The hull of two balls, whose centres are `height` apart."""
    seam = np.arcsin(np.clip((bottom - top) / height, -1, 1)) if height else 0.0
    cosines, sines = cosines_and_sines(np.linspace((-np.pi / 2, seam), (seam, np.pi / 2), SIDES // 4 + 1).T)
    radii = np.append(bottom * cosines[0], top * cosines[1])
    heights = np.append(bottom * sines[0] - height / 2, top * sines[1] + height / 2)
    return _lathe(np.stack([radii, heights], axis=1))


def _build(kind: str, *sizes: float) -> Geometry:
    if kind == "Capsule":
        return _capsule(*sizes)
    if kind == "Cylinder":
        return _lathe(np.array([(sizes[0], -0.5), (sizes[1], 0.5)]))
    points = np.array([(x, y, z) for z in (-0.5, 0.5) for y in (-0.5, 0.5) for x in (-0.5, 0.5)])
    if kind == "Plane":
        return Geometry(points[:4] * (1, 1, 0), np.array([(0, 1, 3), (0, 3, 2)]))
    quads = np.array([(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)])
    return Geometry(points, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


class _Surface(NamedTuple):
    """A mesh before it is subdivided."""

    points: Floats
    counts: Integers
    corners: Integers
    holes: Integers
    #: The arguments of `_sharpness`, if it is subdivided.
    sharp: list[Any]
    scheme: str
    flipped: bool
    pinned: bool


class Shapes:
    """Gives prims that look alike one mesh, whether or not they are instances."""

    def __init__(self, time: Usd.TimeCode, level: int) -> None:
        if not 0 <= level <= MAX_LEVEL:
            raise ValueError(f"the subdivision level is {level}, but must be from 0 to {MAX_LEVEL}")
        self.meshes: list[Geometry] = []
        self.indices: dict[Hashable, int] = {}
        self.time, self.level, self._triangles = time, level, 0
        #: Reading an attribute that changes with time sets this.
        self.is_timed = False
        self._keys: dict[int, Hashable] = {}

    def _get(self, prim: Usd.Prim, name: str) -> Any:  # noqa: ANN401
        if not (attribute := prim.GetAttribute(name)):
            return None
        self.is_timed |= attribute.ValueMightBeTimeVarying()
        return attribute.Get(self.time)

    def _add(self, key: Hashable, mesh: Geometry) -> None:
        check_limit(self._triangles + len(mesh.triangles), MAX_TRIANGLES, "distinct triangles")
        self._triangles += len(mesh.triangles)
        self.indices[key], self._keys[len(self.meshes)] = len(self.meshes), key
        self.meshes.append(mesh)

    def free(self, index: int) -> None:
        """The other meshes keep their indices, and this one is never used again."""
        del self.indices[self._keys.pop(index)]
        self._triangles -= len(self.meshes[index].triangles)
        self.meshes[index] = _NOTHING

    def implicit(self, prim: Usd.Prim) -> tuple[int, Floats]:
        """A mesh of unit size, and the matrix that gives it the prim's size and axis."""

        def size(name: str) -> float:
            value = self._get(prim, name)
            if not isinstance(value, int | float) or not abs(value) <= MAX_COORDINATE:
                raise ValueError(f"its {name} is not a number within {MAX_COORDINATE:g}")
            return abs(value)

        kind, axis = prim.GetTypeName(), self._get(prim, "axis") or "Z"
        if not isinstance(axis, str) or axis not in _AXES:
            raise ValueError(f"its axis is {axis}, not X, Y or Z")
        key: tuple[Any, ...]
        if kind == "Cube":
            key, scale = ("Cube",), [size("size")] * 3
        elif kind == "Sphere":
            key, scale = ("Capsule", 1, 1, 0), [size("radius")] * 3
        elif kind == "Plane":
            # The width lies along X, or along Z if the plane faces X.
            key, scale = ("Plane",), [*[size("width"), size("length")][:: 1 if axis == "Z" else -1], 1]
        else:
            two = kind.endswith("_1")
            bottom = size("radiusBottom" if two else "radius")
            top = 0 if kind == "Cone" else size("radiusTop" if two else "radius")
            unit = max(bottom, top) or 1
            if kind.startswith("Capsule"):
                key, scale = ("Capsule", bottom / unit, top / unit, size("height") / unit), [unit] * 3
            else:
                key, scale = ("Cylinder", bottom / unit, top / unit), [unit, unit, size("height")]
        if key not in self.indices:
            self._add(key, _build(*key))
        return self.indices[key], affine(_AXES[axis] * scale)

    def _array(self, prim: Usd.Prim, name: str, kinds: str, *row: int) -> Any:  # noqa: ANN401
        value = self._get(prim, name)
        array = np.zeros((0, *row), np.int64) if value is None else np.asarray(value)
        if array.shape[:1] == (0,):
            return np.zeros((0, *row), np.int64)
        if array.dtype.kind not in kinds or array.ndim == 0 or array.shape[1:] != row:
            raise ValueError(f"its {name} are of the wrong type")
        return array

    def surface(self, prim: Usd.Prim, rig: Rig | None = None) -> _Surface:
        """With a rig, its points are posed."""
        points = self._array(prim, "points", "fiu", 3)
        counts, corners, holes = (
            self._array(prim, name, "iu") for name in ("faceVertexCounts", "faceVertexIndices", "holeIndices")
        )
        if not len(points) or not len(counts):
            raise ValueError(f"it has no {'faces' if len(points) else 'points'}")
        points = rig.posed(points, self.time) if rig else points
        scheme = str(self._get(prim, "subdivisionScheme")) if self.level else "none"
        sharp = [
            self._array(prim, name, "fiu")
            for name in (
                "creaseIndices",
                "creaseLengths",
                "creaseSharpnesses",
                "cornerIndices",
                "cornerSharpnesses",
            )
            if scheme != "none"
        ]
        if scheme == "loop" and (counts != 3).any():
            scheme = "catmullClark"
        flipped = self._get(prim, "orientation") == "leftHanded"
        pinned = scheme != "none" and self._get(prim, "interpolateBoundary") == "edgeAndCorner"
        return _Surface(points, counts, corners, holes, sharp, scheme, flipped, pinned)

    def faces(self, surface: _Surface) -> tuple[Floats, Integers, Integers]:
        """Returns its points, counts and corners, once it is subdivided and its holes are left out."""
        points, scheme = surface.points.astype(np.float64), surface.scheme
        counts, corners = surface.counts.astype(np.int64), surface.corners.astype(np.int64)
        check_faces(points, counts, corners)
        is_hole = np.isin(np.arange(len(counts)), surface.holes).astype(np.int64)
        if scheme != "none":
            finest = self._triangles + len(corners) * 4**self.level // (3 if scheme == "loop" else 2)
            check_limit(finest, MAX_TRIANGLES, f"distinct triangles at subdivision level {self.level}")
            cage = Cage(points, counts, corners, is_hole, *_sharpness(len(points), *surface.sharp))
            for _ in range(self.level):
                cage = subdivide(cage, scheme, surface.pinned)
            points, counts, corners, is_hole = cage[:4]
        solid = is_hole == 0
        return points, counts[solid], corners[np.repeat(solid, counts)]

    def mesh(self, prim: Usd.Prim, rig: Rig | None = None) -> int:
        surface, digest = self.surface(prim, rig), hashlib.sha256()
        for array in (surface.points, surface.counts, surface.corners, surface.holes, *surface.sharp):
            digest.update(f"{array.dtype.str}{array.shape}".encode())
            digest.update(np.ascontiguousarray(array).data)
        key = (digest.digest(), surface.scheme, self.level, surface.flipped, surface.pinned)
        if key not in self.indices:
            points, counts, corners = self.faces(surface)
            triangles = triangulate(points, counts, corners)
            self._add(key, Geometry(points, triangles[:, :: -1 if surface.flipped else 1]))
        return self.indices[key]

    def points(self, prim: Usd.Prim) -> Floats:
        """Returns the points that `mesh` would give, without the work of making its triangles."""
        return self.faces(self.surface(prim))[0]


class Cover:
    """The faces that a mesh is drawn with, and what becomes of values that are given on its authored ones.

    They wind anticlockwise, are subdivided, and leave out its holes.
    """

    def __init__(self, shapes: Shapes, prim: Usd.Prim, rig: Rig | None = None) -> None:
        self._faces, self._surface = shapes.faces, shapes.surface(prim, rig)
        self.given_points = self._surface.points.astype(np.float64)
        self._points, self.counts, corners = self._faces(self._surface)
        self._order = np.arange(len(corners))
        if self._surface.flipped:
            self._order = reversed_corners(self.counts)
        self.corners = corners[self._order]

    def points(self, given: Floats) -> Floats:
        return self._faces(self._surface._replace(points=given))[0]

    def corner_values(self, given: Floats) -> Floats:
        """Takes and returns (c, n) values."""
        # Faces that share no points are subdivided linearly, which is how paint should be.
        paint = self._surface._replace(
            points=given.clip(-MAX_COORDINATE, MAX_COORDINATE),
            corners=np.arange(len(given)),
            sharp=[one[:0] for one in self._surface.sharp],
            pinned=True,
        )
        values, _, places = self._faces(paint)
        return values[places[self._order]]

    def painted(self, at_corners: Floats) -> Painted:
        """Returns its triangles, with a number for each point.

        A point is split where the faces round it disagree, so that the paint keeps its hard edges.
        """
        shares, which = np.unique(self.corner_values(at_corners[:, None])[:, 0], return_inverse=True)
        pairs, split = np.unique(self.corners * len(shares) + which, return_inverse=True)
        points = self._points[pairs // len(shares)]
        # The faces are cut as they are authored, so that the triangles are those of the layout.
        triangles = triangulate(points, self.counts, split[self._order])
        return Painted(
            shares[pairs % len(shares)], Geometry(points, triangles[:, :: -1 if self._surface.flipped else 1])
        )


def _sharpness(
    size: int, chains: Integers, lengths: Integers, values: Floats, corners: Integers, corner_values: Floats
) -> tuple[Integers, Floats, Floats]:
    """USD gives creases as chains of points, with a sharpness for each chain or for each of its edges."""
    if (
        (lengths < 2).any()
        or lengths.sum(dtype=np.int64) != len(chains)
        or len(values) not in (len(lengths), len(chains) - len(lengths))
        or len(corners) != len(corner_values)
        or ((corners < 0) | (corners >= size)).any()
    ):
        raise ValueError("its creases or corners are inconsistent")
    first = np.delete(np.arange(len(chains)), np.cumsum(lengths) - 1)
    at_points = np.zeros(size)
    at_points[corners] = corner_values
    along = values if len(values) == len(first) else np.repeat(values, lengths - 1)
    pairs = np.stack([chains[first], chains[first + 1]], axis=1).astype(np.int64)
    return pairs, np.nan_to_num(along).clip(0, 10), np.nan_to_num(at_points)
