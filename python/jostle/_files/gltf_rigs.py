"""What must move as one in a glTF file, because skins tie meshes to joints anywhere in the tree."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from .._layout import Layout
from .gltf_nodes import Nodes


@dataclass(eq=False)
class RiggedLayout(Layout):
    """A name in `joined` stands for several, which move as one though no node holds only them."""

    joined: dict[str, list[str]] = field(default_factory=dict)

    def rows(self, name: str) -> list[int]:
        own = super().rows
        return (
            sorted(row for one in self.joined[name] for row in own(one)) if name in self.joined else own(name)
        )


class Rigs:
    def __init__(self, nodes: Nodes, layout: RiggedLayout, pinned: int | None) -> None:
        """`pinned` is a node that should not be moved for the sake of another."""
        self._nodes, self._layout, self._pinned = nodes, layout, pinned
        #: For a skinned mesh its joints, and for a joint the meshes that it bends.
        self._ties: dict[int, list[int]] = defaultdict(list)
        for mesh, joints in nodes.skinned.items():
            self._ties[mesh] += joints
            for joint in joints:
                self._ties[joint].append(mesh)

    def _reach(self, starts: list[int]) -> set[int]:
        """Returns every node that goes where these do."""
        found, pending = set(), list(starts)
        while pending:
            if (index := pending.pop()) not in found:
                found.add(index)
                pending += [*self._nodes[index].get("children", ()), *self._ties.get(index, ())]
        return found

    def _is_bare(self, index: int) -> bool:
        is_needed = index in self._ties or index == self._pinned
        return not is_needed and not self._nodes[index].keys() & {"mesh", "camera", "extensions"}

    def tops(self, name: str) -> list[int]:
        """Returns the outermost nodes that move with a name.

        That is the one node that holds them all, such as an armature, if it holds only empty nodes besides.
        """
        nodes = self._nodes
        starts = [nodes.named[one] for one in self._layout.joined.get(name, [name])]
        if not self._ties:
            return starts
        reach = self._reach(starts)
        tops = sorted(index for index in reach if nodes.parents[index] not in reach)
        if len(tops) > 1:
            lines = [set(nodes.above(top)) for top in tops]
            shared = (one for one in nodes.above(tops[0]) if all(one in line for line in lines))
            holder = next((one for one in shared if nodes.named.get(nodes.names.get(one, "")) == one), None)
            if holder is not None and all(k in reach or self._is_bare(k) for k in nodes.beneath(holder)):
                return [holder]
        return tops

    def unit(self, name: str) -> str:
        """Returns one name for all the shapes that move with a name."""
        if not self._ties:
            return name
        names = (self._nodes.names[top] for top in self.tops(name) if top in self._nodes.names)
        shaped = [one for one in names if self._layout.rows(one)] or [name]
        if len(shaped) > 1:
            self._layout.joined[" + ".join(shaped)] = shaped
        return " + ".join(shaped)

    def pieces(self) -> dict[str, str]:
        """Returns the `unit` of each shape that a skeleton bends or holds."""
        names, rows = self._nodes.names, self._layout.rows
        drawn = (names[mesh] for mesh in self._nodes.skinned if mesh in names and rows(names[mesh]))
        units = dict.fromkeys(map(self.unit, drawn))
        # The largest comes last, so that a rider is part of the horse whose joint holds it.
        by_size = sorted(units, key=lambda unit: len(rows(unit)))
        return {self._layout.names[row]: unit for unit in by_size for row in rows(unit)}
