"""The geometry nodes that make bent copies of one mesh, from the points that the engine gives them.

Each copy is an instance with its own mesh. Realised instances would be simpler, but they lose their UV maps
and custom normals in older Blenders, and their own Object Info and texture space in all. Blender 3.4 has no
loops, so each level of node groups calls the level below it several times. A call past the last point does
nothing.
"""

import bpy

from ..nodes import Builder, output

_BRANCHES, _LEVELS = 16, 4
#: The nodes count in single precision, which is exact up to this many points.
MOST_POINTS = 2**24
MOST_COPIES = _BRANCHES**_LEVELS
#: The name of the Object Info node through which a tree of ours reads the object that it draws.
SOURCE = "Jostle Source"


def add_source(nodes: Builder) -> bpy.types.NodeSocket:
    return output(nodes.add("ObjectInfo", name=SOURCE), "Geometry")


def _one_copy(nodes: Builder) -> bpy.types.Node:
    index = nodes.math("ADD", nodes.add("InputIndex"), nodes.given["First"])
    places = nodes.add(
        "SampleIndex",
        {0: nodes.given["Points"], "Value": nodes.add("InputPosition"), "Index": index},
        data_type="FLOAT_VECTOR",
    )
    return nodes.add(
        "GeometryToInstance", {0: nodes.add("SetPosition", {0: nodes.given[0], "Position": places})}
    )


def _branches(nodes: Builder, below: bpy.types.NodeTree) -> bpy.types.Node:
    mesh, points, total, first, span = nodes.given[:5]
    part = nodes.math("DIVIDE", span, _BRANCHES)
    calls = []
    for k in range(_BRANCHES):
        inputs = mesh, points, total, nodes.math("MULTIPLY_ADD", part, k, first), part
        calls.append(nodes.add("Group", dict(enumerate(inputs)), node_tree=below))
    return nodes.join(calls)


def _level(level: int) -> bpy.types.NodeTree:
    """Returns the group that makes the copies for `Span` points, from the point `First` on."""
    name = f".Jostle Bend {level}"
    if tree := bpy.data.node_groups.get((name, None)):
        return tree
    if level > 1:  # These differ only in what they call, and copying nodes is far quicker than adding them.
        below = _level(level - 1)
        tree = below.copy()
        tree.name = name
        for node in (node for node in tree.nodes if node.type == "GROUP"):
            node.node_tree = below
        return tree
    nodes = Builder(name, Points="Geometry", Total="Float", First="Float", Span="Float")
    copies = _branches(nodes, _level(0)) if level else _one_copy(nodes)
    is_needed = nodes.math("LESS_THAN", nodes.given["First"], nodes.given["Total"])
    return nodes.finish(nodes.add("Switch", {"Switch": is_needed, "True": copies}, input_type="GEOMETRY"))


def _pattern() -> bpy.types.NodeTree:
    if tree := bpy.data.node_groups.get((name := ".Jostle Bend Pattern", None)):
        return tree
    nodes = Builder(name)
    mesh, points = add_source(nodes), nodes.given[0]
    each, total = (nodes.add("AttributeDomainSize", {0: geometry}) for geometry in (mesh, points))
    # Blender 3.4 would copy a mesh for every sampling of it.
    cloud = nodes.add("MeshToPoints", {0: points})
    inputs = mesh, cloud, total, 0, nodes.math("MULTIPLY", each, MOST_COPIES)
    return nodes.finish(nodes.add("Group", dict(enumerate(inputs)), node_tree=_level(_LEVELS)))


def new_tree(model: bpy.types.Object | None = None) -> bpy.types.NodeTree:
    """Makes the nodes for a mesh that holds the points of the copies, one copy after another."""
    tree = _pattern().copy()
    tree.name, tree.nodes[SOURCE].inputs["Object"].default_value = ".Jostle Bends", model
    return tree
