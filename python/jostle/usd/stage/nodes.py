"""What a live layout keeps of each prim, and the table that turns those into rows in the world."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..._layout.layout import MAX_OBJECTS, Floats, check_limit
from ..._layout.matrices import compose
from .branches import LOOSE, Branch, Place

IDENTITY = np.eye(4)


@dataclass(eq=False)
class Node:
    name: str
    #: The purpose that it inherited when it was entered, or None if it must be entered again.
    inherited: str | None = None
    #: Its matrix is in its parent's space. There is none if the prim is not drawn.
    place: Place | None = None
    #: There is none if it must be read again.
    content: Branch | None = None
    #: The purpose that the content was read for.
    purpose: str = ""
    #: Whether its children are drawn as themselves, which those of instances and instancers are not.
    is_open: bool = False
    children: dict[str, Node] | None = None
    #: Its place in the table that was last made, if it is in that.
    index: int = 0
    #: The row of its own shape in that table.
    row: int = 0


class Table:
    """The drawn nodes and their shapes, as arrays. Node 0 is the world."""

    def __init__(self) -> None:
        self.nodes = [Node("")]
        self.names: list[str] = []
        self._meshes: list[int] = []
        self._assets: list[int] = []
        self._parents, self._owners = [0], list[int]()
        self._levels: dict[int, list[int]] = defaultdict(list)
        self._places, self._blocks = [IDENTITY], [np.zeros((0, 4))]
        self._free = 0

    def add(self, node: Node, place: Place, content: Branch, parent: int, component: int) -> int:
        """Returns the component that the node's children are in."""
        node.index = len(self.nodes)
        self.nodes.append(node)
        self._places.append(place.matrix)
        self._parents.append(0 if place.reset else parent)
        self._levels[place.depth].append(node.index)
        if component == LOOSE and place.component != LOOSE:
            component, self._free = self._free, self._free + 1
        if content.copies:
            self._add_copies(node, content, component)
        elif content.shapes:
            shape, mesh = content.shapes[0]
            node.row = len(self.names)
            self.names.append(shape.name)
            self._meshes.append(mesh)
            self._assets.append(self._free if component == LOOSE else component)
            self._owners.append(node.index)
            self._blocks.append(shape.matrix)
            self._free += 1
        return component

    def _add_copies(self, node: Node, content: Branch, component: int) -> None:
        check_limit(len(self.names) + content.count, MAX_OBJECTS, "objects")
        rows = content.rows
        assets, free = rows.assets.tolist(), self._free
        alone = free + max(assets) + 1
        self._assets += [
            component if component != LOOSE and not instanced else alone + k if one == LOOSE else free + one
            for k, (one, instanced) in enumerate(zip(assets, rows.instanced.tolist(), strict=True))
        ]
        self._free = alone + len(assets)
        self.names += rows.names
        self._meshes += rows.meshes.tolist()
        self._owners += [0 if reset else node.index for reset in rows.reset.tolist()]
        self._blocks.append(rows.matrices.reshape(-1, 4))

    def close(self) -> None:
        """Makes the arrays, once every node has been added."""
        self.mesh_indices, self.asset_numbers = (
            np.array(one, np.int64) for one in (self._meshes, self._assets)
        )
        self.locals = np.concatenate(self._places).reshape(-1, 4, 4)
        self._rows = np.concatenate(self._blocks).reshape(-1, 4, 4)
        self._row_owners, parents = np.array(self._owners, np.int64), np.array(self._parents)
        levels = [np.array(level) for _, level in sorted(self._levels.items())]
        self._generations = [(parents[level], level) for level in levels]

    def replace_shape(self, node: Node, matrix: Floats, mesh: int) -> None:
        self._rows[node.row], self.mesh_indices[node.row] = matrix, mesh

    def holds(self, node: Node) -> bool:
        return node.index < len(self.nodes) and self.nodes[node.index] is node

    def matrices(self) -> Floats:
        worlds = self.locals.copy()
        for parents, children in self._generations:
            worlds[children] = compose(worlds[parents], worlds[children])
        return compose(worlds[self._row_owners], self._rows)
