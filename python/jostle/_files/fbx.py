"""Reads FBX through ufbx. Call it only through `read_apart`."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._arguments import Floats, Integers
from .._layout import Geometry, Layout
from .._layout.layout import MAX_DEPTH, MAX_OBJECTS, MAX_TRIANGLES, check_limit
from .._layout.matrices import transformed, unit_rows
from .._layout.model import Cycle, Material, Model, Part, if_moving
from .._layout.polygons import check_faces, triangulate
from .document import UniqueNames, Up, read_bytes
from .fbx_access import Ufbx, floats, held, integers, matrix_of
from .fbx_materials import material_of
from .looks import from_srgb


class FbxScene(NamedTuple):
    layout: Layout
    #: The matrix of each node, by name.
    worlds: dict[str, Floats]
    animated: list[str]


def _load(path: Path) -> tuple[Ufbx, Up]:
    """A file that has Z up keeps that, and any other is given Y up. Both are made right-handed."""
    import ufbx

    data = read_bytes(path)
    try:
        (header,) = held([ufbx.load_memory(data, ignore_all_content=True, file_format=ufbx.FileFormat.FBX)])
        is_z_up = header.settings.axes.up == ufbx.CoordinateAxis.POSITIVE_Z
        scene = ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            target_axes=ufbx.axes_right_handed_z_up if is_z_up else ufbx.axes_right_handed_y_up,
            evaluate_skinning=True,
            use_blender_pbr_material=True,
            node_depth_limit=MAX_DEPTH,
        )
    except Exception as error:  # ufbx has a class for each fault, and no base for them.
        raise ValueError(f"it is damaged, or is not FBX: {error}") from error
    held([scene])
    check_limit(len(scene.nodes), MAX_OBJECTS, "objects")
    check_limit(sum(mesh.num_triangles for mesh in held(scene.meshes)), MAX_TRIANGLES, "distinct triangles")
    return scene, (0, 0, 1) if is_z_up else (0, 1, 0)


def _nodes(scene: Ufbx) -> Iterator[tuple[str, Ufbx, bool]]:
    """Yields each node's path, the node, and whether it is drawn. Of levels of detail, only the first is."""
    unique, waiting = UniqueNames(), [("", scene.root_node, True)]
    for path, parent, is_drawn in waiting:  # which grows as children are found
        for number, node in enumerate(held(parent.children)):
            is_coarser = number > 0 and parent.attrib_type.name == "LOD_GROUP"
            name = unique(node.name or f"node{node.typed_id}", path)
            waiting.append((name, node, is_drawn and node.visible and not is_coarser))
            yield waiting[-1]


def _faces(mesh: Ufbx, points: Floats) -> tuple[Integers, Integers]:
    """Returns counts and corners."""
    counts, corners = floats(mesh.faces)[:, 1].astype(np.int64), integers(mesh.vertex_indices)
    check_faces(points, counts, corners)
    return counts, corners


def _posed(node: Ufbx) -> tuple[Floats, Floats]:
    """Returns a node's points as its skin and its blend shapes leave them, and their matrix."""
    matrix = matrix_of(node.geometry_to_world) if node.mesh.skinned_is_local else np.eye(4)
    return floats(node.mesh.skinned_position.values), matrix


def read_scene(path: Path) -> FbxScene:
    scene, up = _load(path)
    keyed = {
        one.element.element_id
        for layer in held(scene.anim_layers)
        for one in held(layer.anim_props)
        if any(curve and curve.min_value != curve.max_value for curve in one.anim_value.curves)
    }
    meshes: list[Geometry] = []
    numbers: dict[int, int] = {}
    names, indices, matrices, skipped, animated, worlds = [], [], [], [], [], {}
    for name, node, is_drawn in _nodes(scene):
        worlds[name] = matrix_of(node.node_to_world)
        bones = [
            cluster.bone_node
            for skin in held(node.mesh.skin_deformers if node.mesh else [])
            for cluster in held(skin.clusters)
        ]
        if any(one and one.element_id in keyed for one in (node, *bones)):
            animated.append(name)
        if is_drawn and node.attrib_type.name.startswith(("NURBS", "LINE")):
            skipped.append(f"{name}: curves and NURBS surfaces are not read")
        if not (is_drawn and node.mesh and node.mesh.num_triangles):
            continue
        points, matrix = _posed(node)
        if node.mesh.typed_id not in numbers:
            try:
                meshes.append(Geometry(points, triangulate(points, *_faces(node.mesh, points))))
            except ValueError as error:
                skipped.append(f"{name}: {error}")
                continue
            numbers[node.mesh.typed_id] = len(meshes) - 1
        names.append(name)
        indices.append(numbers[node.mesh.typed_id])
        matrices.append(matrix)
    rows, placed = np.array(indices, np.int64), np.array(matrices).reshape(-1, 4, 4)
    metres = scene.settings.unit_meters
    layout = Layout(
        meshes, names, rows, placed, np.arange(len(names)), skipped, up, metres, single_precision=True
    )
    return FbxScene(layout, worlds, animated)


def _by_corner(attribute: Ufbx) -> Floats | None:
    if not attribute.exists or not len(attribute.values):
        return None
    return np.nan_to_num(floats(attribute.values)[integers(attribute.indices)])


def _morphs(mesh: Ufbx, points: Floats) -> dict[str, Floats]:
    morphs = {}
    for channel in (one for deformer in held(mesh.blend_deformers) for one in held(deformer.channels)):
        if shape := channel.target_shape:
            # Maya puts the name of the deformer first.
            name = channel.name.removeprefix(f"{held(mesh.blend_deformers)[0].name}.")
            morphs[name], vertices = points.copy(), integers(shape.offset_vertices)
            inside = vertices < len(points)
            morphs[name][vertices[inside]] += floats(shape.position_offsets)[inside]
    return morphs


def _part(node: Ufbx, materials: Sequence[Material]) -> Part:
    """Returns a node's mesh in the world, before its skin and its blend shapes change it."""
    mesh, points = node.mesh, floats(node.mesh.vertices)
    own = tuple(materials[one.typed_id] for one in held(node.materials))
    which = integers(mesh.face_material)
    normals, colours = _by_corner(mesh.vertex_normal), _by_corner(mesh.vertex_color)
    part = Part(
        node.name,
        points,
        *_faces(mesh, points),
        uvs=_by_corner(mesh.vertex_uv),
        normals=None if normals is None else unit_rows(normals),
        colours=None if colours is None else from_srgb(colours),
        materials=own,
        face_materials=np.where(which < len(own), which, -1) if own and len(which) else None,
        morphs=_morphs(mesh, points),
    )
    return part.moved(matrix_of(node.geometry_to_world))


def _cycles(scene: Ufbx, nodes: Sequence[Ufbx], cycle: Cycle) -> list[Floats | None]:
    """Returns each node's points in the first chosen take that moves any, or None for a still one."""
    import ufbx

    takes = held(scene.anim_stacks)
    # Blender calls a take "Armature|Swim".
    chosen = [take for take in takes if cycle.name in (None, take.name, take.name.rpartition("|")[2])]
    if takes and not chosen:
        raise ValueError(f"it has no animation {cycle.name}; it has {', '.join(take.name for take in takes)}")
    for take in chosen:
        steps = []
        for time in cycle.times(take.time_begin, take.time_end).tolist():
            (then,) = held([ufbx.evaluate_scene(scene, take.anim, time, evaluate_skinning=True)])
            posed = held(then.nodes)
            steps.append([transformed(*_posed(posed[node.typed_id])) for node in nodes])
        loops = [if_moving(np.array(points)) for points in zip(*steps, strict=True)]
        if any(loop is not None for loop in loops):
            return loops
    raise ValueError("it has no animation that moves a mesh")


def read_parts(path: Path, cycle: Cycle | None) -> Model:
    scene, _ = _load(path)
    nodes = [
        node for _, node, is_drawn in _nodes(scene) if is_drawn and node.mesh and node.mesh.num_triangles
    ]
    notes: list[str] = []
    materials = [material_of(one, path.parent, notes) for one in held(scene.materials)]
    parts = [_part(node, materials) for node in nodes]
    if cycle:
        loops = _cycles(scene, nodes, cycle)
        parts = [dataclasses.replace(part, cycle=loop) for part, loop in zip(parts, loops, strict=True)]
    return Model(tuple(parts), notes=tuple(dict.fromkeys(notes)))
