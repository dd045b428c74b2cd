"""Geometry nodes that put a shape on each point of a mesh, as a school and an instancer of props both do.

Each point has the attributes `shape`, `turn` and `size`. The shapes are numbered in the order of their names.
"""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .common import set_column

#: These refer to a data block only to show it in an editor.
INTERFACE = (bpy.types.Screen, bpy.types.WindowManager, bpy.types.WorkSpace)


def set_attribute(mesh: bpy.types.Mesh, name: str, kind: str, values: NDArray[Any]) -> None:
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "POINT")
    typed = values.astype(np.int32 if kind == "INT" else np.float32)
    set_column(attribute.data, "vector" if kind == "FLOAT_VECTOR" else "value", typed)


def shared(blocks: list[bpy.types.ID], *owners: bpy.types.ID) -> set[bpy.types.ID]:
    """Returns the blocks that are linked from a library, or that something besides `owners` uses."""
    known = set(owners)
    return {
        block
        for block, users in bpy.data.user_map(subset=blocks).items()
        if block.library or any(user not in known and not isinstance(user, INTERFACE) for user in users)
    }


def instancing_tree(name: str, collection: bpy.types.Collection, size_kind: str) -> bpy.types.NodeTree:
    """Makes the nodes for the shapes of a collection. `size_kind` is the type of the attribute `size`."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side, way in (("inputs", "INPUT"), ("outputs", "OUTPUT")):
        if hasattr(tree, "interface"):
            tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
        else:
            getattr(tree, side).new("NodeSocketGeometry", "Geometry")

    def node(kind: str, x: int, y: int) -> bpy.types.Node:
        made = tree.nodes.new(kind)
        made.location = x, y
        return made

    instancer, shapes = (
        node("GeometryNodeInstanceOnPoints", 0, 0),
        node("GeometryNodeCollectionInfo", -300, 0),
    )
    shapes.inputs["Collection"].default_value = collection
    shapes.inputs["Separate Children"].default_value = instancer.inputs["Pick Instance"].default_value = True
    tree.links.new(node("NodeGroupInput", -300, 120).outputs[0], instancer.inputs["Points"])
    tree.links.new(shapes.outputs[0], instancer.inputs["Instance"])
    tree.links.new(instancer.outputs[0], node("NodeGroupOutput", 250, 0).inputs[0])
    sockets = [
        ("Instance Index", "shape", "INT"),
        ("Rotation", "turn", "FLOAT_VECTOR"),
        ("Scale", "size", size_kind),
    ]
    for row, (socket, attribute, kind) in enumerate(sockets):
        reader = node("GeometryNodeInputNamedAttribute", -300, -200 - 150 * row)
        reader.data_type, reader.inputs["Name"].default_value = kind, attribute
        tree.links.new(next(output for output in reader.outputs if output.enabled), instancer.inputs[socket])
    return tree
