"""What a live layout keeps of each prim, and which prims a change makes it read again.

Each prim is a node that holds its own transform and its own shapes, in its own space. So moving or hiding a
group reads one prim.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
from pxr import Sdf, Usd

from ..._layout.layout import lineage, outermost
from .branches import FAULTY, IDENTITY, LOOSE, PLACED, TIMED, Branch, Place
from .catalogue import Changes
from .index import Index
from .reading import CHILDREN, DEFINED, Walk
from .shapes import Shapes


class View(NamedTuple):
    """Which of a stage's shapes count."""

    time: Usd.TimeCode
    #: Shapes of this purpose count, besides those of the default purpose.
    purpose: str = "render"
    #: Only this prim and its descendants count.
    root: str = "/"
    #: These prims and their descendants do not count. A part of an instance cannot be left out by itself.
    excluded: frozenset[str] = frozenset()


@dataclass(eq=False, slots=True)
class Node:
    name: str
    prim: Usd.Prim
    #: A small number that no other node has, and that of its parent. The world's is 0.
    index: int
    parent: int
    depth: int
    #: The purpose that it inherited when it was entered, or None if it must be entered again.
    inherited: str | None = None
    #: Its matrix is in its parent's space. There is none if the prim hides itself.
    place: Place | None = None
    #: The purpose that its content was read for, or None if that must be read again.
    purpose: str | None = None
    content: Branch = field(default_factory=Branch)
    #: Whether its children are drawn as themselves, which those of instances and instancers are not.
    is_open: bool = False
    #: The index of the outermost component at or above it.
    component: int = LOOSE
    #: By name, once they have been listed. The hidden ones are kept, so that showing them reads nothing.
    children: dict[str, Node] | None = None
    #: The place of each child among the others, once that has been asked for.
    ranks: dict[str, int] | None = None


class Redrawn(NamedTuple):
    """What the changes to a stage do to its shapes."""

    #: The shapes at and beneath these names go, but for those of `placed`.
    cleared: list[str]
    #: These nodes are drawn anew.
    placed: list[Node]
    #: These have moved, with all that is beneath them.
    moved: list[Node]
    #: The content of these is no longer the one that is given.
    reshaped: list[tuple[Node, Branch]]


class Tree:
    def __init__(self, stage: Usd.Stage, view: View, shapes: Shapes) -> None:
        self.stage, self.view, self.walk, self._shapes = stage, view, Walk(view.purpose, shapes), shapes
        world = Node("", stage.GetPseudoRoot(), 0, 0, 0)
        #: By index. A node that has gone stays here until its index is used again.
        self.nodes = [world]
        self._by_name, self._free = {"": world}, list[int]()
        #: The indices of the nodes that this update has taken out. One that comes back gets its own again.
        self._leaving: dict[str, int] = {}
        self._ancestors = {"", *lineage(view.root)[:-1]} if view.root != "/" else set()
        #: The names of nodes: by the sources of their places, by those of their contents, and by last part.
        self._places, self.contents, self.called = Index(), Index(), Index()
        #: Prototypes, as a path, a space and a purpose, by each part of a name within them.
        self.called_within = Index()
        #: How many contents and prototypes hold each mesh, and the meshes that may have lost their last.
        self._uses, self._released = Counter[int](), set(shapes.indices.values())
        self._counted: dict[tuple[str, str], Branch] = {}
        #: The sources that may have lost their last node.
        self._orphaned: set[str] = set()
        # USD reports no change under the paths that lie inside an instance.
        above = (stage.GetPrimAtPath(name) for name in self._ancestors if name)
        self._is_opaque: bool = any(prim and prim.IsInstance() for prim in above)

    def can_follow(self, changes: Changes, view: View) -> bool:
        """Returns False if the reach of the changes is unknown, so that all must be read again."""
        is_tangled = self._is_opaque or self.walk.found_cycle or "/" in changes.recomposed
        return not is_tangled and view[1:] == self.view[1:]

    def read(self) -> Redrawn:
        redrawn, world = Redrawn([], [], [], []), self.nodes[0]
        world.place, world.is_open = Place("", IDENTITY, "default", 0), True
        for node in self._children(world):
            self._visit(node, "default", LOOSE, redrawn.placed)
        self._tidy()
        return redrawn

    def update(self, changes: Changes, view: View) -> Redrawn:
        redrawn, to_enter = Redrawn([], [], [], []), changes.placed | changes.edited
        touched = self._touched_sources(changes)
        if view.time != self.view.time:
            self.view, self._shapes.time = view, view.time
            to_enter.update(self._places[TIMED])
            touched.add(TIMED)
        to_read = changes.edited.union(*(self.contents[source] for source in touched))
        self._forget_branches(touched)
        self.walk.skipped = []
        for name in outermost(changes.recomposed):
            self._replace(name)
            redrawn.cleared.append(name)
        for node in filter(None, map(self._by_name.get, to_enter)):
            node.inherited = None
        for node in filter(None, map(self._by_name.get, to_read)):
            node.purpose = None
        for node in filter(None, map(self._by_name.get, sorted(to_enter | to_read | changes.recomposed))):
            self._revisit(node, redrawn)
        self._tidy()
        return redrawn

    def _touched_sources(self, changes: Changes) -> set[str]:
        names = changes.placed | changes.edited | changes.recomposed
        sources = {above for name in names for above in lineage(name)}
        sources.update(PLACED + name for name in names)
        sources.update(key for name in changes.recomposed for key in self.contents.starting_with(f"{name}/"))
        return {source for source in sources if self.contents[source]}

    def _adopt(self, parent: Node, prim: Usd.Prim) -> None:
        name, view = f"{parent.name}/{(part := prim.GetName())}", self.view
        if parent.children is None or prim.GetSpecifier() == Sdf.SpecifierClass:
            return
        is_beside_root = parent.name in self._ancestors and name != view.root
        is_excluded = name in view.excluded or (view.root == "/" and "/" in view.excluded)
        if name not in self._ancestors and (is_beside_root or is_excluded):
            return
        index = self._leaving.pop(name, 0) or (self._free.pop() if self._free else len(self.nodes))
        node = Node(name, prim, index, parent.index, parent.depth + 1)
        self.nodes[index : index + 1] = [node]
        parent.children[part] = self._by_name[name] = node
        self.called.file(name, (part,))

    def _children(self, node: Node) -> Iterable[Node]:
        if node.children is None:
            node.children = {}
            for prim in node.prim.GetFilteredChildren(CHILDREN):
                self._adopt(node, prim)
        return node.children.values()

    def _replace(self, name: str) -> None:
        """Takes out all that is known at and beneath a name, and puts an unread node there if one belongs."""
        above, _, part = name.rpartition("/")
        if (parent := self._by_name.get(above)) is None or parent.children is None:
            return
        leaving = list(filter(None, [parent.children.pop(part, None)]))
        for node in leaving:
            leaving += (node.children or {}).values()
            self._set_content(node, Branch())
            self._places.file(node.name)
            self.called.file(node.name)
            self._leaving[node.name] = self._by_name.pop(node.name).index
        if (prim := self.stage.GetPrimAtPath(name)) and DEFINED(prim) and not prim.IsPrototype():
            self._adopt(parent, prim)
            parent.ranks = None

    def _enter(self, node: Node, purpose: str) -> None:
        found, outside = Branch(), Place(node.name, IDENTITY, purpose, node.depth)
        node.inherited, node.place = purpose, self.walk.enter(node.prim, outside, found, "")
        self._places.file(node.name, found.sources)

    def _read(self, node: Node, purpose: str) -> None:
        content, inside = Branch(), Place(node.name, IDENTITY, purpose, node.depth)
        node.is_open = node.name in self._ancestors or self.walk.content(node.prim, inside, content, "")
        node.purpose = purpose
        self._set_content(node, content)

    def _set_content(self, node: Node, content: Branch) -> None:
        self._count(node.content, -1)
        self._count(content, 1)
        node.content = content
        # Changes to a source that no node has are not looked for, so nothing made from it may be kept.
        self._orphaned.update(self.contents.file(node.name, content.sources))

    def _visit(self, node: Node, purpose: str, component: int, placed: list[Node]) -> None:
        if node.inherited != purpose:
            self._enter(node, purpose)
        if (place := node.place) is None:
            return
        if node.purpose != place.purpose:
            self._read(node, place.purpose)
        node.component = node.index if component == LOOSE and place.component != LOOSE else component
        placed.append(node)
        if node.is_open and node.children != {}:
            for child in self._children(node):
                self._visit(child, place.purpose, node.component, placed)

    def _revisit(self, node: Node, redrawn: Redrawn) -> None:
        """Draws a node again, and its descendants too if they are affected. A hidden one waits."""
        parent = self.nodes[node.parent]
        if not self.is_reached(node) or parent.place is None:
            return
        old, content, was_open = node.place, node.content, node.is_open
        if node.inherited is None:
            self._enter(node, parent.place.purpose)
        if old and node.place and old._replace(matrix=IDENTITY) == node.place._replace(matrix=IDENTITY):
            if node.purpose is None:
                self._read(node, old.purpose)
            if node.is_open == was_open:
                if node.content is not content:
                    redrawn.reshaped.append((node, content))
                if not np.array_equal(old.matrix, node.place.matrix):
                    redrawn.moved.append(node)
                return
        redrawn.cleared.append(node.name)
        self._visit(node, parent.place.purpose, parent.component, redrawn.placed)

    def drawn_beneath(self, roots: list[Node]) -> list[Node]:
        """Returns them and their drawn descendants, each once."""
        nodes = [self._by_name[name] for name in outermost(node.name for node in roots)]
        for node in nodes:
            if node.children and node.is_open:
                nodes += [child for child in node.children.values() if child.place]
        return nodes

    def is_reached(self, node: Node) -> bool:
        """Whether all the prims above it are drawn."""
        while node.index:
            if (node := self.nodes[node.parent]).place is None or not node.is_open:
                return False
        return True

    def has_drawn(self, source: str) -> bool:
        nodes = map(self._by_name.__getitem__, self.contents[source])
        return any(node.place is not None and self.is_reached(node) for node in nodes)

    def _count(self, branch: Branch, change: int) -> None:
        for _, mesh in branch.shapes:
            self._uses[mesh] += change
            if not self._uses[mesh]:
                self._released.add(mesh)

    def _forget_branches(self, sources: set[str]) -> None:
        branches = self.walk.branches
        for key in [key for key, one in branches.items() if one and one.sources & sources] if sources else ():
            del branches[key]
            if counted := self._counted.pop(key, None):
                self._count(counted, -1)
                self.called_within.file(" ".join(key))

    def _tidy(self) -> None:
        """Frees the indices, prototypes and meshes that are no longer used."""
        self._free += self._leaving.values()
        self._forget_branches({source for source in self._orphaned if not self.contents[source]})
        branches = self.walk.branches
        for key in list(islice(reversed(branches), len(branches) - len(self._counted))):  # the new ones
            branch = self._counted[key] = branches[key] or Branch()
            self._count(branch, 1)
            places = [place for place, _ in branch.shapes] + [copies.place for copies in branch.copies]
            parts = {part for place in places for part in place.name.split("/")}
            self.called_within.file(" ".join(key), parts)
        for mesh in self._released:
            if not self._uses[mesh]:
                del self._uses[mesh]
                self._shapes.free(mesh)
        self._leaving, self._orphaned, self._released = {}, set(), set()
        self.walk.skeletons.clear()

    def in_order(self, indices: Collection[int]) -> list[int]:
        """Sorts nodes as a walk of the stage would come to them."""
        chosen, below = set(indices), defaultdict[int, set[Node]](set)
        for node in map(self.nodes.__getitem__, chosen):
            while node.index and node not in below[node.parent]:
                below[node.parent].add(node)
                node = self.nodes[node.parent]
        found, waiting = [], [self.nodes[0]]
        while waiting:
            node = waiting.pop()
            found += [node.index] if node.index in chosen else []
            if len(children := list(below.get(node.index, ()))) > 1:
                ranks = self._ranks(node)
                children.sort(key=lambda child: ranks.get(child.name.rpartition("/")[2], 0), reverse=True)
            waiting += children
        return found

    def _ranks(self, node: Node) -> dict[str, int]:
        if node.ranks is None:
            names = node.prim.GetFilteredChildrenNames(CHILDREN) if node.prim else []
            node.ranks = dict(zip(names, range(len(names)), strict=True))
        return node.ranks

    def faults(self) -> list[str]:
        """Returns what a walk of the whole stage would leave out, by walking only the prims at fault."""
        nodes = map(self._by_name.__getitem__, {*self._places[FAULTY], *self.contents[FAULTY]})
        walk = Walk(self.view.purpose, Shapes(self.view.time, self._shapes.level))
        for index in self.in_order([node.index for node in nodes if self.is_reached(node)]):
            node = self.nodes[index]
            outside = Place(node.name, IDENTITY, node.inherited or "default", node.depth)
            if node.prim and (place := walk.enter(node.prim, outside, Branch(), "")):
                walk.content(node.prim, place, Branch(), "")
        return walk.skipped
