"""Moves, removes and copies the nodes of a glTF file. No index changes, since any extension may hold one."""

from __future__ import annotations

import copy
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from .._arguments import Floats
from .._layout.matrices import affine, in_space
from .gltf_animation import Drivers, forget_channels
from .gltf_data import Json
from .gltf_extensions import SINGLE_ROOT
from .gltf_marks import set_marks
from .gltf_nodes import HOLDER, Nodes, is_holder
from .gltf_transforms import local_matrix, set_local


def _holders(child: Json, move: Floats) -> list[Json]:
    """Returns new nodes that together make `move`, from the inside out. Shear takes two."""
    inner, outer = (
        {"name": f"{child.get('name', 'node')} offset", "extras": copy.deepcopy(HOLDER)} for _ in range(2)
    )
    if set_local(inner, move):
        return [inner]
    left, stretch, right = np.linalg.svd(move[:3, :3])
    set_local(inner, affine(right))
    set_local(outer, affine(left * stretch, move[:3, 3]))
    return [inner, outer]


class Editor:
    """`single_root` is the node that the file declares to be its one root, which may have no transform."""

    def __init__(self, nodes: Nodes, drivers: Drivers) -> None:
        self._nodes, self._data, self._placed = nodes, nodes.data, drivers.placed
        self._joints = {joint for joints in nodes.skinned.values() for joint in joints}
        is_declared = SINGLE_ROOT in self._data.json.get("extensionsUsed", ()) and len(nodes.roots) == 1
        self.single_root = nodes.roots[0] if is_declared else None

    def hold(self, index: int, move: Floats) -> int:
        """Puts a node beneath new ones that move it, and returns the outermost."""
        for holder in _holders(self._nodes[index], move):
            index = self._data.append("nodes", holder | {"children": [index]})
        return index

    def move(self, index: int, move: Floats, name: str) -> None:
        """Moves a node and all beneath it in the world. `name` is for errors."""
        nodes = self._nodes
        is_bare_root = index == self.single_root and "mesh" not in nodes[index]
        if (is_bare_root or index in nodes.skinned) and index not in self._joints:
            # The first may have no transform, and that of the second is ignored.
            for child in list(nodes[index].get("children", ())):
                self.move(child, move, name)
            return
        if index == self.single_root:
            self._data.withdraw(SINGLE_ROOT)
        parent = nodes.parents[index]
        if index in self._placed and parent is not None and is_holder(nodes[parent]):
            index, parent = parent, nodes.parents[parent]
        local = in_space(move, nodes.rest.world(parent), name)
        if index in self._placed or not set_local(nodes[index], local @ local_matrix(nodes[index])):
            outer = self.hold(index, local)
            scenes = [scene.get("nodes", []) for scene in self._data.json.get("scenes", ())]
            for siblings in scenes if parent is None else [nodes[parent]["children"]]:
                siblings[:] = [outer if sibling == index else sibling for sibling in siblings]

    def remove(self, going: Collection[int]) -> None:
        """The nodes stay, empty and in no scene."""
        if not going:
            return
        emptied = {index for top in going for index in self._nodes.beneath(top)}
        for index in emptied:
            for key in ("mesh", "skin", "weights", "camera", "extensions"):
                self._nodes[index].pop(key, None)
        forget_channels(self._nodes, emptied)
        lists = [(node, "children") for node in self._data.json["nodes"]]
        for holder, key in lists + [(scene, "nodes") for scene in self._data.json.get("scenes", ())]:
            if any(index in going for index in holder.get(key, ())):
                holder[key] = [index for index in holder[key] if index not in going]
                if not holder[key]:  # glTF allows no empty list
                    del holder[key]
        if self.single_root in going:
            self._data.withdraw(SINGLE_ROOT)

    def _copy(self, index: int, copies: dict[int, int]) -> int:
        node = {key: value for key, value in self._nodes[index].items() if key not in ("children", "camera")}
        if not is_holder(node):
            set_marks(node, fixed=False, meant=[])
        if children := [self._copy(child, copies) for child in self._nodes[index].get("children", ())]:
            node["children"] = children
        copies[index] = self._data.append("nodes", node)
        return copies[index]

    def _reskin(self, copies: Mapping[int, int]) -> None:
        """Gives the copies of skinned meshes the copies of their joints."""
        skins: dict[int, int] = {}
        for node in (self._nodes[copies[index]] for index in copies if index in self._nodes.skinned):
            if node["skin"] not in skins:
                skin = {
                    key: value
                    for key, value in self._data.item("skins", node["skin"]).items()
                    if key != "skeleton"
                }
                skins[node["skin"]] = self._data.append(
                    "skins", skin | {"joints": [copies[k] for k in skin["joints"]]}
                )
            node["skin"] = skins[node["skin"]]

    def _needs_group(self, tops: Sequence[int]) -> bool:
        """The nodes that stand in for one at a distance have transforms of their own, so it keeps its too."""
        return len(tops) > 1 or "MSFT_lod" in self._nodes[tops[0]].get("extensions", ())

    def space_of_copy(self, tops: Sequence[int]) -> Floats:
        """Returns the matrix that would put a copy of some nodes where they are."""
        return np.eye(4) if self._needs_group(tops) else self._nodes.rest.world(tops[0])

    def copy(self, tops: Sequence[int]) -> int:
        """Returns one new node for some nodes and all beneath them. It shares their meshes, at rest."""
        copies: dict[int, int] = {}
        made = [self._copy(top, copies) for top in tops]
        self._reskin(copies)
        if not self._needs_group(tops):
            return made[0]
        spaces = (self._nodes.rest.world(self._nodes.parents[top]) for top in tops)
        return self._data.append("nodes", {"children": list(map(self.hold, made, spaces))})

    def add_to_scene(self, node: Json) -> str:
        """Adds a node that stands in the world's space, and returns its full name."""
        nodes, index, root = self._nodes, self._data.append("nodes", node), self.single_root
        is_still = root not in self._placed and np.array_equal(nodes.rest.world(root), np.eye(4))
        if root is not None and root in nodes.names and is_still:
            nodes[root].setdefault("children", []).append(index)
            return nodes.unique(node["name"], nodes.names[root])
        self._data.withdraw(SINGLE_ROOT)
        nodes.roots.append(index)
        return nodes.unique(node["name"])
