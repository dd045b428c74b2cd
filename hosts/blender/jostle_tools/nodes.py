"""Builds geometry node trees in the same way for every Blender."""

from typing import Any

import bpy


def _in_use(sockets: bpy.types.bpy_prop_collection, key: str | int) -> bpy.types.NodeSocket:
    """Older Blenders give a node one socket for each type of data, and switch the others off."""
    used = [socket for socket in sockets if socket.enabled]
    return used[key] if isinstance(key, int) else next(socket for socket in used if socket.name == key)


def output(node: bpy.types.Node, key: str | int = 0) -> bpy.types.NodeSocket:
    return _in_use(node.outputs, key)


class Builder:
    """A new tree. It takes and gives a geometry, and takes the further `inputs`, whose types it is given."""

    def __init__(self, name: str, **inputs: str) -> None:
        self.tree = tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
        sockets = [("INPUT", *one) for one in ({"Geometry": "Geometry"} | inputs).items()]
        for way, label, kind in (*sockets, ("OUTPUT", "Geometry", "Geometry")):
            if hasattr(tree, "interface"):
                tree.interface.new_socket(label, in_out=way, socket_type=f"NodeSocket{kind}")
            else:
                getattr(tree, f"{way.lower()}s").new(f"NodeSocket{kind}", label)
        self.given = self.add("NodeGroupInput").outputs

    def add(self, kind: str, inputs: dict[str | int, Any] | None = None, **settings: Any) -> bpy.types.Node:
        """Adds a node, to the right of those that feed it. An input is a value, a socket or a node."""
        node = self.tree.nodes.new(kind if "Node" in kind else f"GeometryNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            self.feed(node, key, value)
        x = max(
            (link.from_node.location.x + 220 for link in self.tree.links if link.to_node == node), default=0
        )
        node.location = x, -220 * sum(other.location.x == x for other in self.tree.nodes if other != node)
        return node

    def feed(self, node: bpy.types.Node, key: str | int, value: Any) -> None:
        if isinstance(value, bpy.types.Node | bpy.types.NodeSocket):
            source = output(value) if isinstance(value, bpy.types.Node) else value
            self.tree.links.new(source, _in_use(node.inputs, key))
        else:
            _in_use(node.inputs, key).default_value = value

    def join(self, geometries: list[Any]) -> bpy.types.Node:
        """Their instances keep this order."""
        node = self.add("JoinGeometry", {0: geometries[-1]})
        for geometry in reversed(geometries[:-1]):  # The latest link comes first.
            self.feed(node, 0, geometry)
        return node

    def math(self, operation: str, *values: Any) -> bpy.types.Node:
        return self.add("ShaderNodeMath", dict(enumerate(values)), operation=operation)

    def attribute(self, name: str, kind: str) -> bpy.types.Node:
        return self.add("InputNamedAttribute", {"Name": name}, data_type=kind)

    def finish(self, geometry: bpy.types.Node) -> bpy.types.NodeTree:
        self.add("NodeGroupOutput", {0: geometry})
        return self.tree
