"""The nodes of a glTF file's default scene: their names, their parents and where they stand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from .._arguments import Floats
from .._layout.layout import MAX_DEPTH, MAX_OBJECTS, check_limit, grouped
from .._layout.matrices import compose
from .document import UniqueNames
from .gltf_data import GltfData, Json
from .gltf_transforms import PARTS, local_matrices, poses

#: In the extras of a node that only holds a move. Such a node is no part of anything's name.
HOLDER = {"jostle": {"version": 1}}


def is_holder(node: Json) -> bool:
    return node.get("extras") == HOLDER and "mesh" not in node


class Pose:
    """Where the nodes stand at one time, and so how their meshes are placed and deformed."""

    def __init__(self, nodes: Nodes, changes: Mapping[int, Json]) -> None:
        """`changes` has the properties that differ from the file's, by a node's index."""
        self._nodes, self._data, self._changes = nodes, nodes.data, changes
        # The last row stands for the world.
        self._rows = {index: row for row, index in enumerate([*nodes.parents, None])}
        posed = [*map(self._node, nodes.parents), {}]
        try:
            self._worlds = local_matrices(posed)
        except ValueError as error:
            raise ValueError(f"a node's transform is not a list of the right numbers ({error})") from error
        parents = np.array([self._rows[parent] for parent in nodes.parents.values()], np.int64)
        for level in grouped(np.array(nodes.depths, np.int64)).values():
            self._worlds[level] = compose(self._worlds[parents[level]], self._worlds[level])

    def _node(self, index: int) -> Json:
        node = self._nodes[index]
        return node | self._changes[index] if index in self._changes else node

    def world(self, index: int | None) -> Floats:
        return np.asarray(self._worlds[self._rows[index]])

    def weights(self, index: int) -> tuple[float, ...]:
        node = self._node(index)
        return tuple(node.get("weights") or self._data.item("meshes", node["mesh"]).get("weights") or ())

    def joints(self, index: int) -> Floats | None:
        """Returns (j, 4, 4) matrices from a skinned mesh's space to the world."""
        if index not in self._nodes.skinned:
            return None
        skin = self._data.item("skins", self._nodes[index]["skin"])
        worlds = np.array([self.world(joint) for joint in skin["joints"]])
        if "inverseBindMatrices" not in skin:
            return worlds
        inverses = self._data.accessor(skin["inverseBindMatrices"], 16)[: len(worlds)]
        return compose(worlds, inverses.reshape(-1, 4, 4).swapaxes(1, 2))

    def placings(self, index: int) -> dict[str, Floats]:
        """Returns the name and the matrix of each shape that a node draws. Its joints place a skinned one."""
        name = self._nodes.names[index]
        world = np.eye(4) if index in self._nodes.skinned else self.world(index)
        instancing = self._nodes[index].get("extensions", {}).get("EXT_mesh_gpu_instancing", {})
        if not (attributes := instancing.get("attributes")):
            return {name: world}
        count = self._data.item("accessors", next(iter(attributes.values())))["count"]
        check_limit(count, MAX_OBJECTS, "objects")
        offsets, turns, scales = (
            self._data.accessor(attributes[part.upper()], len(blank), count)
            if part.upper() in attributes
            else np.tile(np.array(blank, np.float64), (count, 1))
            for part, blank in PARTS.items()
        )
        return {f"{name}[{k}]": one for k, one in enumerate(compose(world, poses(offsets, turns, scales)))}


class Nodes:
    """The tree as it was read. Nodes are known by their indices.

    Attributes:
        roots: The scene's own list of them.
        parents: For each node of the scene, hidden ones too, and for the skeletons that are outside it.
        depths: In the order of `parents`.
        names: For each node that is shown. A holder has its parent's.
        named: The node that each name means.
        skinned: The joints of each skinned mesh that is shown.
    """

    def __init__(self, data: GltfData) -> None:
        self.data, self.unique = data, UniqueNames()
        self.parents: dict[int, int | None] = {}
        self.depths: list[int] = []
        self.names: dict[int, str] = {}
        self.named: dict[str, int] = {}
        if data.json.get("scenes"):
            self.roots: list[int] = data.item("scenes", data.json.get("scene", 0)).setdefault("nodes", [])
        else:
            self.roots = self._orphans()
        self._walk(self.roots, shown=True)
        self.skinned: dict[int, list[int]] = {
            index: data.item("skins", self[index]["skin"])["joints"]
            for index in self.names
            if self._is_skinned(self[index])
        }
        if not self.parents.keys() >= {joint for joints in self.skinned.values() for joint in joints}:
            self._walk([index for index in self._orphans() if index not in self.parents], shown=False)
        self.rest = Pose(self, {})

    def __getitem__(self, index: int) -> Json:
        return self.data.item("nodes", index)

    def _orphans(self) -> list[int]:
        nodes = self.data.json.get("nodes", [])
        children = {child for node in nodes for child in node.get("children", ())}
        return [index for index in range(len(nodes)) if index not in children]

    def _is_skinned(self, node: Json) -> bool:
        primitives = (
            self.data.item("meshes", node["mesh"])["primitives"] if {"skin", "mesh"} <= node.keys() else ()
        )
        return any("JOINTS_0" in primitive["attributes"] for primitive in primitives)

    def _walk(self, roots: Sequence[int], shown: bool) -> None:
        pending: list[tuple[int, int | None, int]] = [(index, None, 0) for index in reversed(roots)]
        while pending:
            index, parent, depth = pending.pop()
            check_limit(depth, MAX_DEPTH, "levels of nesting")
            node = self[index]
            if index in self.parents:
                raise ValueError(f"nodes[{index}] has two parents, or is its own ancestor")
            self.parents[index] = parent
            self.depths.append(depth)
            is_visible = node.get("extensions", {}).get("KHR_node_visibility", {}).get("visible") is not False
            if is_visible and (shown if parent is None else parent in self.names):
                self._name(index, "" if parent is None else self.names[parent])
            pending += [(child, index, depth + 1) for child in reversed(node.get("children", []))]

    def _name(self, index: int, name: str) -> None:
        if not is_holder(node := self[index]):
            own = node.get("name") or ("mesh" in node and self.data.item("meshes", node["mesh"]).get("name"))
            name = self.unique(str(own or f"node{index}"), name)
            self.named[name] = index
        self.names[index] = name

    def drawing(self) -> list[int]:
        """Returns the nodes that are shown and have a mesh."""
        return [index for index in self.names if "mesh" in self[index]]

    def above(self, index: int) -> list[int]:
        """Returns a node and its ancestors, from the inside out."""
        line = [index]
        while (parent := self.parents[line[-1]]) is not None:
            line.append(parent)
        return line

    def beneath(self, index: int) -> Iterator[int]:
        """Yields a node and its descendants."""
        pending = [index]
        while pending:
            yield (index := pending.pop())
            pending += self[index].get("children", ())
