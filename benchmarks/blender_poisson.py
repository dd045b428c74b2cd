"""Runs inside Blender: scatters rocks over a terrain with Distribute Points on Faces, as an artist would.

Usage: blender -b --python blender_poisson.py -- SCENE.npz OUT.json
"""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray


def _object(name: str, points: NDArray[Any], triangles: NDArray[Any]) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points.tolist(), [], triangles.tolist())
    return bpy.data.objects.new(name, mesh)


def _scatter(ground: bpy.types.Object, rocks: bpy.types.Collection) -> bpy.types.Node:
    """Stands the rocks on the normals, turned at random. Returns the node that makes the points."""
    tree = ground.modifiers.new("Scatter", "NODES").node_group = bpy.data.node_groups.new(
        "Scatter", "GeometryNodeTree"
    )
    if hasattr(tree, "interface"):
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    else:
        for sockets in (tree.inputs, tree.outputs):
            sockets.new("NodeSocketGeometry", "Geometry")

    def node(kind: str, inputs: dict[str | int, Any]) -> bpy.types.Node:
        made = tree.nodes.new(kind)
        for name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, made.inputs[name])
            else:
                made.inputs[name].default_value = value
        return made

    points = node("GeometryNodeDistributePointsOnFaces", {0: node("NodeGroupInput", {}).outputs[0]})
    points.distribute_method = "POISSON"
    kinds = node("GeometryNodeCollectionInfo", {"Collection": rocks, "Separate Children": True})
    spin = tree.nodes.new("FunctionNodeRandomValue")
    spin.data_type = "FLOAT_VECTOR"
    spin.inputs[1].default_value = 0, 0, 2 * math.pi
    placed = node(
        "GeometryNodeInstanceOnPoints",
        {
            0: points.outputs[0],
            "Instance": kinds.outputs[0],
            "Pick Instance": True,
            "Rotation": points.outputs[2],
        },
    )
    turned = node("GeometryNodeRotateInstances", {0: placed.outputs[0], "Rotation": spin.outputs[0]})
    node("NodeGroupOutput", {0: turned.outputs[0]})
    return points


def main(source: str, out: str) -> None:
    given = np.load(source)
    bpy.data.batch_remove(list(bpy.data.objects))
    ground, rocks = _object("Ground", given["points"], given["triangles"]), bpy.data.collections.new("Rocks")
    bpy.context.scene.collection.objects.link(ground)
    for k, rock in enumerate(given["rocks"]):
        rocks.objects.link(_object(f"{k:03}", rock, given["rock_triangles"]))
    points, area = _scatter(ground, rocks), sum(face.area for face in ground.data.polygons)

    def evaluate(density: float) -> tuple[float, list[Any]]:
        points.inputs["Density Max"].default_value = density
        began = time.perf_counter()
        graph = bpy.context.evaluated_depsgraph_get()
        seconds = time.perf_counter() - began
        placed = (one for one in graph.object_instances if one.is_instance)
        return seconds, [(int(one.object.name), np.array(one.matrix_world).tolist()) for one in placed]

    runs = []
    for distance in given["distances"]:
        # The node takes a density and no count, so look for the density that comes nearest to the count.
        points.inputs["Distance Min"].default_value = distance
        density = given["count"] / area
        for _ in range(5):
            density *= given["count"] / len(evaluate(density)[1])
        seconds, placed = min(evaluate(density) for _ in range(3))
        kinds, matrices = zip(*placed, strict=True)
        runs.append({"seconds": seconds, "kinds": kinds, "matrices": matrices})
    Path(out).write_text(json.dumps({"version": bpy.app.version_string, "runs": runs}))


if __name__ == "__main__":
    main(*sys.argv[-2:])
