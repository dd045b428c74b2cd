"""The triangles of a glTF mesh, with its morph weights and its skin applied."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._arguments import Floats, Integers
from .._layout import Geometry
from .._layout.layout import MAX_TRIANGLES, check_limit
from .._layout.paint import missing, paint_name, shares
from .._layout.polygons import check_faces
from .gltf_data import WIDTHS, GltfData, Json

#: Modes; strips lie between these two.
_TRIANGLES, _FAN = 4, 6


def has_surface(primitive: Json) -> bool:
    return primitive.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in primitive["attributes"]


def _draco(data: GltfData, extension: Json) -> tuple[Floats, Integers]:
    try:
        import DracoPy
    except ImportError:
        raise ValueError("it is compressed with Draco; pip install DracoPy, or export it without") from None
    packed = bytes(data.view(extension["bufferView"]))
    try:
        mesh = DracoPy.decode(packed)
    except Exception as error:  # it has no base class of its own
        raise ValueError(f"its Draco data is damaged: {error}") from error
    return np.array(mesh.points, np.float64), np.array(mesh.faces, np.int64).ravel()


def _primitive(data: GltfData, primitive: Json, weights: Sequence[float], joints: Floats | None) -> Geometry:
    attributes = primitive["attributes"]
    draco = primitive.get("extensions", {}).get("KHR_draco_mesh_compression")
    if packed := draco and "bufferView" not in data.item("accessors", attributes["POSITION"]):
        points, corners = _draco(data, draco)
    else:
        points = data.accessor(attributes["POSITION"], 3)
        corners = np.arange(len(points))
        if "indices" in primitive:
            corners = data.accessor(primitive["indices"], 1)[:, 0].astype(np.int64)
    for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
        if weight and "POSITION" in target:
            points += weight * data.accessor(target["POSITION"], 3, len(points))
    if joints is not None and "JOINTS_0" in attributes:
        if packed:
            raise ValueError("a mesh is both skinned and compressed with Draco; export it without Draco")
        rest, points, k = np.hstack([points, np.ones((len(points), 1))]), np.zeros_like(points), 0
        while f"JOINTS_{k}" in attributes:
            which, pulls = (
                data.accessor(attributes[f"{n}_{k}"], 4, len(rest)) for n in ("JOINTS", "WEIGHTS")
            )
            for joint, share in zip(which.T.astype(np.int64), pulls.T, strict=True):
                points += share[:, None] * (joints[joint, :3] * rest[:, None]).sum(axis=-1)
            k += 1
    mode = primitive.get("mode", _TRIANGLES)
    if mode == _TRIANGLES:
        triangles = corners[: len(corners) // 3 * 3].reshape(-1, 3)
    else:
        step = np.arange(max(len(corners) - 2, 0))
        order = (
            (0 * step, step + 1, step + 2)
            if mode == _FAN
            else (step, step + 1 + step % 2, step + 2 - step % 2)
        )
        triangles = corners[np.stack(order, axis=1)]
    check_faces(points, np.array([triangles.size]), triangles.ravel())
    return Geometry(points, triangles)


def read_mesh(data: GltfData, mesh: Json, weights: Sequence[float], joints: Floats | None) -> Geometry:
    """`joints` are (j, 4, 4) from the mesh's space to the world, for a skinned one."""
    points, triangles, count, total = [np.zeros((0, 3))], [np.zeros((0, 3), np.int64)], 0, 0
    for primitive in filter(has_surface, mesh["primitives"]):
        part = _primitive(data, primitive, weights, joints)
        points.append(part.points)
        triangles.append(part.triangles + count)
        count, total = count + len(part.points), total + len(part.triangles)
        check_limit(max(total, count // 3), MAX_TRIANGLES, "distinct triangles")
    return Geometry(np.concatenate(points), np.concatenate(triangles))


def read_paint(data: GltfData, mesh: Json, mask: str, shape: str) -> Floats:
    """Returns a share for each point of `read_mesh`, from an attribute such as COLOR_0."""
    name, parts = "COLOR_0" if paint_name(mask) == "color" else paint_name(mask), []
    for attributes in (primitive["attributes"] for primitive in filter(has_surface, mesh["primitives"])):
        if name not in attributes:
            raise missing(mask, shape, sorted(one for one in attributes if one.startswith(("COLOR_", "_"))))
        accessor, count = (
            data.item("accessors", attributes[name]),
            data.item("accessors", attributes["POSITION"])["count"],
        )
        if not accessor.keys() & {"bufferView", "sparse"}:
            raise ValueError(f"the {name} of {shape} is compressed; export it without Draco")
        try:
            values = data.accessor(attributes[name], WIDTHS[accessor["type"]], count)
        except (KeyError, TypeError, IndexError) as error:
            raise ValueError(f"the {name} of {shape} is not valid glTF") from error
        parts.append(shares(values, mask, shape))
    return np.concatenate(parts)
