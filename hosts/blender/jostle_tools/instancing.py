"""Geometry nodes that put a shape on each point of a mesh, as a school and an instancer of props both do.

Each point has the attributes `shape`, `turn` and `size`. The shapes are numbered in the order of their names.
"""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .common import set_column
from .nodes import Builder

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


def add_instancer(nodes: Builder, shapes: Any, size_kind: str, index: str = "shape") -> bpy.types.Node:
    """`size_kind` is the type of the attribute `size`, and the attribute `index` picks among the shapes."""
    inputs: dict[str | int, Any] = {
        "Points": nodes.given[0],
        "Instance": shapes,
        "Pick Instance": True,
        "Instance Index": nodes.attribute(index, "INT"),
        "Rotation": nodes.attribute("turn", "FLOAT_VECTOR"),
        "Scale": nodes.attribute("size", size_kind),
    }
    return nodes.add("InstanceOnPoints", inputs)


def instancing_tree(name: str, collection: bpy.types.Collection, size_kind: str) -> bpy.types.NodeTree:
    """Makes the nodes for the shapes of a collection."""
    nodes = Builder(name)
    shapes = nodes.add("CollectionInfo", {"Collection": collection, "Separate Children": True})
    return nodes.finish(add_instancer(nodes, shapes, size_kind))
