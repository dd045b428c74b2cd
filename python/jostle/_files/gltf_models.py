"""Reads a glTF scene into a `Model`."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from .._arguments import Floats
from .._layout.layout import MAX_TRIANGLES, check_limit
from .._layout.matrices import transformed, unit_rows
from .._layout.model import Cycle, Model, Part, if_moving
from .gltf_animation import cycle_poses
from .gltf_data import GltfData, Json
from .gltf_materials import MaterialReader, main_uv_set
from .gltf_meshes import Primitive, posed, read_primitives
from .gltf_nodes import Nodes, Pose

_MIRROR = np.diag([-1.0, 1, 1, 1])


def _at_corners(
    primitives: Sequence[Primitive],
    read: Callable[[Primitive], Floats | None],
    stand_in: Callable[[Primitive], Floats],
) -> Floats | None:
    """`read` gives rows for a primitive's points. Where only some have any, `stand_in` gives the corners'."""
    found = [read(one) for one in primitives]
    if all(rows is None for rows in found):
        return None
    pairs = zip(primitives, found, strict=True)
    return np.concatenate(
        [stand_in(one) if rows is None else rows[one.triangles.ravel()] for one, rows in pairs]
    )


def _material_json(data: GltfData, primitive: Primitive) -> Json:
    return data.item("materials", primitive.json["material"]) if "material" in primitive.json else {}


def _colours(primitive: Primitive) -> Floats | None:
    if not primitive.has("COLOR_0"):
        return None
    rows = primitive.attribute("COLOR_0")
    return np.pad(rows, ((0, 0), (0, 4 - rows.shape[1])), constant_values=1)


def _morph_names(mesh: Json) -> list[str]:
    """glTF itself gives them no names, but exporters agree on where to put those."""
    count = max(len(primitive.get("targets", ())) for primitive in mesh["primitives"])
    given = extras.get("targetNames", ()) if isinstance(extras := mesh.get("extras"), dict) else ()
    return [str(given[k]) if k < len(given) else f"target{k}" for k in range(count)]


def _part(
    data: GltfData,
    mesh: Json,
    primitives: Sequence[Primitive],
    weights: Sequence[float],
    joints: Floats | None,
) -> Part:
    """Returns a mesh with everything but its name and its materials."""

    def uvs(one: Primitive) -> Floats | None:
        name = f"TEXCOORD_{main_uv_set(_material_json(data, one))}"
        return one.attribute(name, 2) * (1, -1) + (0, 1) if one.has(name) else None

    def flat_normals(one: Primitive) -> Floats:
        a, b, c = one.posed_points(weights, joints)[one.triangles.T]
        return np.repeat(np.cross(b - a, c - a), 3, axis=0)

    def morphed(target: int) -> Floats:
        full = [*weights, *[0] * (target + 1)]
        full[target] = 1
        return posed(primitives, full, joints).points

    normals = _at_corners(
        primitives,
        lambda one: one.posed_normals(weights, joints) if one.has("NORMAL") else None,
        flat_normals,
    )
    return dataclasses.replace(
        Part.of("", posed(primitives, weights, joints)),
        uvs=_at_corners(primitives, uvs, lambda one: np.zeros((one.triangles.size, 2))),
        normals=None if normals is None else unit_rows(normals),
        colours=_at_corners(primitives, _colours, lambda one: np.ones((one.triangles.size, 4))),
        double_sided=any(_material_json(data, one).get("doubleSided") for one in primitives),
        morphs={name: morphed(k) for k, name in enumerate(_morph_names(mesh))},
    )


def _with_materials(part: Part, primitives: Sequence[Primitive], reader: MaterialReader) -> Part:
    indices = [one.json.get("material") for one in primitives]
    used = [index for index in dict.fromkeys(indices) if index is not None]
    places = [-1 if index is None else used.index(index) for index in indices]
    faces = np.repeat(places, [len(one.triangles) for one in primitives]) if len(set(places)) > 1 else None
    return dataclasses.replace(part, materials=tuple(map(reader.material, used)), face_materials=faces)


def _parts(
    nodes: Nodes, index: int, primitives: Sequence[Primitive], reader: MaterialReader, steps: Sequence[Pose]
) -> Iterator[tuple[str, Part]]:
    """Yields the full name and the part of each shape that a node draws."""
    mesh, rest = nodes.data.item("meshes", nodes[index]["mesh"]), nodes.rest
    joints, mirror = rest.joints(index), np.eye(4)
    if joints is not None and np.linalg.det(joints[0]) < 0:  # `Part.moved` then turns the faces round.
        joints, mirror = _MIRROR @ joints, _MIRROR
    part = _with_materials(
        _part(nodes.data, mesh, primitives, rest.weights(index), joints), primitives, reader
    )
    shapes = [
        (posed(primitives, at.weights(index), at.joints(index)).points, at.placings(index)) for at in steps
    ]
    for name, matrix in rest.placings(index).items():
        loop = np.array([transformed(points, placings[name]) for points, placings in shapes])
        own, cycle = name.rpartition("/")[2], if_moving(loop) if steps else None
        yield name, dataclasses.replace(part.moved(matrix @ mirror), name=own, cycle=cycle)


def model_of_nodes(nodes: Nodes, shapes: Collection[str], cycle: Cycle | None) -> Model:
    """`shapes` are the names of those that are sound."""
    data, reader = nodes.data, MaterialReader(nodes.data)
    steps = cycle_poses(nodes, cycle) if cycle else []
    meshes: dict[int, list[Primitive]] = {}
    parts, triangles = list[Part](), 0
    for index in nodes.drawing():
        if (mesh := nodes[index]["mesh"]) not in meshes:
            meshes[mesh] = read_primitives(data, data.item("meshes", mesh))
        if count := sum(len(one.triangles) for one in meshes[mesh]):
            triangles += count * len(nodes.rest.placings(index))
            check_limit(triangles, MAX_TRIANGLES, "triangles in one model")
            found = _parts(nodes, index, meshes[mesh], reader, steps)
            parts += [part for name, part in found if name in shapes]
    if cycle and all(part.cycle is None for part in parts):
        span = f" from {cycle.span[0]:g} to {cycle.span[1]:g} seconds" if cycle.span else ""
        raise ValueError(f"nothing moves in {cycle.name or 'its first animation'}{span}")
    return Model(tuple(parts), tuple(reader.notes))
