"""The primitives of a glTF mesh, with morph weights and skins applied. DracoPy decodes those that need it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._arguments import Floats, Integers
from .._layout import Geometry
from .._layout.layout import MAX_TRIANGLES, check_limit, joined
from .._layout.matrices import cofactors, transformed
from .._layout.paint import missing, paint_name, shares
from .._layout.polygons import check_faces
from .gltf_data import WIDTHS, GltfData, Json, normalised

if TYPE_CHECKING:
    from DracoPy import DracoMesh

#: Modes; strips lie between these two.
_TRIANGLES, _FAN = 4, 6


def has_surface(primitive: Json) -> bool:
    return primitive.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in primitive["attributes"]


def _decode_draco(packed: memoryview) -> DracoMesh:
    try:
        import DracoPy
    except ImportError:
        raise ValueError("it is compressed with Draco; pip install DracoPy, or export it without") from None
    try:
        return DracoPy.decode(bytes(packed))
    except Exception as error:  # it has no base class of its own
        raise ValueError(f"its Draco data is damaged: {error}") from error


class Primitive:
    """One that has a surface.

    Attributes:
        json: Its entry in the mesh.
        points: (n, 3), as they are stored.
        triangles: (t, 3) into `points`.
    """

    def __init__(self, data: GltfData, primitive: Json) -> None:
        self._data, self.json = data, primitive
        draco = primitive.get("extensions", {}).get("KHR_draco_mesh_compression")
        position = primitive["attributes"]["POSITION"]
        # A file may hold a plain copy too, which needs no library.
        is_packed = draco and "bufferView" not in data.item("accessors", position)
        self._draco = _decode_draco(data.view(draco["bufferView"])) if is_packed else None
        self._draco_ids: Json = draco.get("attributes", {}) if is_packed else {}
        if self._draco is None:
            self.points = data.accessor(position, 3)
            self.triangles = self._triangles()
        else:
            self.points = self._unpacked("POSITION", self._draco.points, 3)
            self.triangles = np.array(self._draco.faces, np.int64).reshape(-1, 3)
        check_faces(self.points, np.array([self.triangles.size]), self.triangles.ravel())

    def _triangles(self) -> Integers:
        corners, mode = np.arange(len(self.points)), self.json.get("mode", _TRIANGLES)
        if "indices" in self.json:
            corners = self._data.accessor(self.json["indices"], 1)[:, 0].astype(np.int64)
        if mode == _TRIANGLES:
            return corners[: len(corners) // 3 * 3].reshape(-1, 3)
        step = np.arange(max(len(corners) - 2, 0))
        order = (
            (0 * step, step + 1, step + 2)
            if mode == _FAN
            else (step, step + 1 + step % 2, step + 2 - step % 2)
        )
        return corners[np.stack(order, axis=1)]

    def _unpacked(self, name: str, stored: NDArray[Any] | None, width: int) -> Floats:
        if stored is None or stored.shape[1] != width:
            raise ValueError(f"its Draco data has no {name} of the type that its accessor gives")
        values = np.array(stored, np.float64)
        # DracoPy has normalised signed integers already if Draco's own mark asks it to, and does not say so.
        if stored.dtype.kind == "f" and np.abs(values).max(initial=0) <= 1:
            return values
        return normalised(values, self._data.item("accessors", self.json["attributes"][name]))

    def has(self, name: str) -> bool:
        return name in self.json["attributes"]

    def attribute(self, name: str, width: int | None = None) -> Floats:
        """Returns a row for each point. Without `width`, it is as wide as its accessor says."""
        index = self.json["attributes"][name]
        width = width or WIDTHS[self._data.item("accessors", index)["type"]]
        if self._draco is None or name not in self._draco_ids:
            return self._data.accessor(index, width, len(self.points))
        found = self._draco.get_attribute_by_unique_id(self._draco_ids[name])
        return self._unpacked(name, found and found["data"], width)

    def _morphed(self, name: str, rows: Floats, weights: Sequence[float]) -> Floats:
        for weight, target in zip(weights, self.json.get("targets", ()), strict=False):
            if weight and name in target:
                rows = rows + weight * self._data.accessor(target[name], 3, len(rows))
        return rows

    def _skinning(self, joints: Floats) -> Floats:
        """Returns (n, 3, 4) matrices. Weights are made to add up to 1, so that points follow a move."""
        if not (sets := [name[6:] for name in self.json["attributes"] if name.startswith("JOINTS_")]):
            return joints[:1, :3]
        which = np.hstack([self.attribute(f"JOINTS{k}", 4) for k in sets]).round().astype(np.int64)
        pulls = np.hstack([self.attribute(f"WEIGHTS{k}", 4) for k in sets])
        pulls[~pulls.any(axis=1), 0] = 1
        which[pulls == 0] = 0
        pulls /= pulls.sum(axis=1, keepdims=True)
        return np.asarray(sum(pulls[:, k, None, None] * joints[which[:, k], :3] for k in range(len(which.T))))

    def posed_points(self, weights: Sequence[float], joints: Floats | None) -> Floats:
        """`joints` are (j, 4, 4) from the mesh's space to the world, for a skinned one."""
        points = self._morphed("POSITION", self.points, weights)
        if joints is not None:
            points = transformed(points, self._skinning(joints))
        if points is not self.points:
            check_faces(points, np.zeros(0, np.int64), np.zeros(0, np.int64))
        return points

    def posed_normals(self, weights: Sequence[float], joints: Floats | None) -> Floats:
        """They are of any length."""
        normals = self._morphed("NORMAL", self.attribute("NORMAL", 3), weights)
        if joints is None:
            return normals
        return np.asarray((cofactors(self._skinning(joints)[:, :, :3]) * normals[:, None]).sum(axis=2))


def read_primitives(data: GltfData, mesh: Json) -> list[Primitive]:
    primitives, points, triangles = [], 0, 0
    for one in filter(has_surface, mesh["primitives"]):
        primitives.append(Primitive(data, one))
        points, triangles = points + len(primitives[-1].points), triangles + len(primitives[-1].triangles)
        check_limit(max(triangles, points // 3), MAX_TRIANGLES, "distinct triangles")
    return primitives


def posed(primitives: Sequence[Primitive], weights: Sequence[float], joints: Floats | None) -> Geometry:
    """Returns the primitives as one mesh."""
    return joined([Geometry(one.posed_points(weights, joints), one.triangles) for one in primitives])


def read_paint(data: GltfData, mesh: Json, mask: str, shape: str) -> Floats:
    """Returns a share for each point of a mesh, from an attribute such as COLOR_0."""
    name, parts = "COLOR_0" if paint_name(mask) == "color" else paint_name(mask), []
    for primitive in read_primitives(data, mesh):
        if not primitive.has(name):
            present = (one for one in primitive.json["attributes"] if one.startswith(("COLOR_", "_")))
            raise missing(mask, shape, sorted(present))
        parts.append(shares(primitive.attribute(name), mask, shape))
    return np.concatenate(parts)
