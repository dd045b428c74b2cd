"""A stage's layout, kept up to date by reading again only the prims that USD says have changed.

Each prim is a node that holds its own transform and its own shapes, in its own space. So moving or hiding a
group reads one prim, and the world matrices of all the rest follow from a few products of whole arrays.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from pxr import Sdf, Tf, Usd

from ..._layout.layout import Geometry, Layout, lineage
from .branches import LOOSE, Branch, Place
from .moving import Prototypes, find_prototypes
from .nodes import IDENTITY, Node, Table
from .reading import Walk, composition_faults, default_time
from .shapes import Shapes

_ANY_CHILD = Usd.TraverseInstanceProxies(Usd.PrimAllPrimsPredicate)


class View(NamedTuple):
    """Which of a stage's shapes count."""

    time: Usd.TimeCode
    #: Shapes of this purpose count, besides those of the default purpose.
    purpose: str = "render"
    #: Only this prim and its descendants count.
    root: str = "/"
    #: These prims and their descendants do not count. A part of an instance cannot be left out by itself.
    excluded: frozenset[str] = frozenset()


@dataclass
class _Changes:
    """The paths of prims, by how much of each must be read again."""

    placed: set[str] = field(default_factory=set)
    edited: set[str] = field(default_factory=set)
    recomposed: set[str] = field(default_factory=set)


class LiveLayout:
    def __init__(self, stage: Usd.Stage, changed: Callable[[], None] = lambda: None) -> None:
        """`changed` is called during each change to the stage, so it must not read or edit that."""
        self.stage, self._changed = stage, changed
        self._known: dict[Hashable, Geometry] = {}
        self._changes = _Changes()
        self._last: tuple[View, Layout] | None = None
        self._prototypes: Prototypes | None = None
        self._listener = Tf.Notice.Register(Usd.Notice.ObjectsChanged, self._hear, stage)

    @property
    def prototypes(self) -> Prototypes:
        if self._prototypes is None:
            self._prototypes = find_prototypes(self.stage)
        return self._prototypes

    def _hear(self, notice: Usd.Notice.ObjectsChanged, _: Usd.Stage) -> None:
        resynced = notice.GetResyncedPaths()
        paths = (*resynced, *notice.GetChangedInfoOnlyPaths())
        if any(not path.IsPropertyPath() for path in resynced) or any(
            path.name == "prototypes" for path in paths
        ):
            self._prototypes = None
        if self._last:
            for k, path in enumerate(paths):
                if path == Sdf.Path.absoluteRootPath:
                    if k < len(resynced) or notice.HasChangedFields(path):
                        self._last = None
                elif path.IsPrimPath():
                    (self._changes.recomposed if k < len(resynced) else self._changes.edited).add(str(path))
                elif path.name.startswith("xformOp") or path.name == "visibility":
                    self._changes.placed.add(str(path.GetPrimPath()))
                else:
                    self._changes.edited.add(str(path.GetPrimPath()))
        self._changed()

    def read(self, view: View) -> Layout:
        """Returns the very same layout until something changes, and unchanged meshes are the same objects.

        It has the shapes that `read_layout` gives, in another order. Its `skipped` may list only the faults
        of the prims that were read for it.
        """
        last, changes = self._last, self._changes
        if last and last[0] == view and changes == _Changes():
            return last[1]
        self._last, self._changes = None, _Changes()  # so that a failure leaves nothing half done
        with np.errstate(all="ignore"):  # Layout names the shapes whose matrices overflow
            if not last or last[0] != view or self._is_tangled(changes):
                self._start(view)
                self._tabulate(view)
            elif self._apply(changes):
                if changes.recomposed:
                    self._walk.skipped += composition_faults(self.stage)
                self._tabulate(view)
            layout = self._layout()
        self._last = view, layout
        return layout

    def _start(self, view: View) -> None:
        time = default_time(self.stage, view.time)
        self._shapes = Shapes(time, 0, self._known)
        self._walk = Walk(time, view.purpose, self._shapes)
        self._walk.skipped += composition_faults(self.stage)
        self._top, self._meshes_seen = Node(""), -1
        #: The prototypes whose changes matter to some node.
        self._sources: set[str] = set()
        self._ancestors = {"", *lineage(view.root)[:-1]} if view.root != "/" else set()
        # USD reports no change under the paths that lie inside an instance.
        above = (self.stage.GetPrimAtPath(name) for name in self._ancestors if name)
        self._is_opaque: bool = any(prim and prim.IsInstance() for prim in above)

    def _is_tangled(self, changes: _Changes) -> bool:
        """Whether the reach of these changes is unknown, so that all must be read again."""
        return self._is_opaque or self._walk.found_cycle or not self._ancestors.isdisjoint(changes.recomposed)

    def _find(self, name: str) -> Node | None:
        node: Node | None = self._top
        for part in name.split("/")[1:]:
            node = node.children.get(part) if node and node.children else None
        return node

    def _apply(self, changes: _Changes) -> bool:
        """Marks what must be read again. Returns False if the table could be mended as it stands."""
        for name in changes.recomposed:
            above, _, own = name.rpartition("/")
            if (parent := self._find(above)) and parent.children is not None:
                parent.children.pop(own, None)
                if (prim := self.stage.GetPrimAtPath(name)) and not prim.IsPrototype():
                    parent.children[own] = Node(name)
        is_stale = self._forget_prototypes(changes) or bool(changes.recomposed)
        for node in filter(None, map(self._find, sorted(changes.placed | changes.edited))):
            is_edited = node.name in changes.edited
            if is_stale or not self._table.holds(node):
                node.inherited, node.content, is_stale = None, None if is_edited else node.content, True
            else:
                is_stale = not self._mend(node, is_edited)
        return is_stale

    def _mend(self, node: Node, is_edited: bool) -> bool:
        """Reads a drawn node again. Returns whether it still fits its place in the table."""
        old, content, was_open = node.place, node.content, node.is_open
        if old is None or content is None or node.inherited is None:
            return False
        self._enter(node, node.inherited, old.depth)
        node.content = None if is_edited else content
        if (new := node.place) is None or new._replace(matrix=old.matrix) != old:
            return False
        self._table.locals[node.index] = new.matrix
        if not is_edited:
            return True
        fresh = self._read_content(node, new)
        if content.copies or fresh.copies or fresh.count != content.count or node.is_open != was_open:
            return False
        for shape, mesh in fresh.shapes:
            self._table.replace_shape(node, shape.matrix, mesh)
        return True

    def _forget_prototypes(self, changes: _Changes) -> bool:
        """Returns whether any prototype changed."""
        names = changes.placed | changes.edited | changes.recomposed
        holders = {above for name in names for above in lineage(name)}
        touched = {
            source
            for source in self._sources
            if source in holders
            or (changes.recomposed and not changes.recomposed.isdisjoint(lineage(source)))
        }
        if not touched:
            return False
        branches = self._walk.branches
        for key in [key for key, branch in branches.items() if branch and branch.sources & touched]:
            del branches[key]
        for node in self._all_nodes():
            if node.content and not touched.isdisjoint(node.content.sources):
                node.content = None
        return True

    def _all_nodes(self) -> list[Node]:
        """The hidden ones are kept too, so that showing a group again reads nothing."""
        nodes = [self._top]
        for node in nodes:
            if node.children:
                nodes += node.children.values()
        return nodes

    def _enter(self, node: Node, purpose: str, depth: int) -> None:
        prim, node.inherited, node.place = self.stage.GetPrimAtPath(node.name), purpose, None
        if (
            prim
            and prim.IsActive()
            and prim.HasDefiningSpecifier()
            and prim.GetSpecifier() != Sdf.SpecifierClass
        ):
            node.place = self._walk.enter(prim, Place(node.name, IDENTITY, purpose, depth), Branch(), "")

    def _read_content(self, node: Node, place: Place) -> Branch:
        content, inside = Branch(), Place(node.name, IDENTITY, place.purpose, place.depth)
        prim = self.stage.GetPrimAtPath(node.name)
        node.is_open = node.name in self._ancestors or self._walk.content(prim, inside, content, "")
        node.content, node.purpose = content, place.purpose
        self._sources |= content.sources
        return content

    def _gather(self, parent: Node, view: View, purpose: str, component: int, depth: int) -> None:
        if parent.children is None:
            prim = self.stage.GetPrimAtPath(parent.name or "/")
            names = (child.GetName() for child in prim.GetFilteredChildren(_ANY_CHILD))
            parent.children = {name: Node(f"{parent.name}/{name}") for name in names}
        is_above = parent.name in self._ancestors
        # Sorting makes the order the same whichever edits led here.
        for _, node in sorted(parent.children.items()):
            is_ancestor = is_above and node.name in self._ancestors
            if not is_ancestor and (node.name in view.excluded or (is_above and node.name != view.root)):
                continue
            if node.inherited != purpose:
                self._enter(node, purpose, depth)
            if (place := node.place) is None:
                continue
            content = node.content if node.purpose == place.purpose else None
            inner = self._table.add(
                node, place, content or self._read_content(node, place), parent.index, component
            )
            if node.is_open and node.children != {}:
                self._gather(node, view, place.purpose, inner, depth + 1)

    def _tabulate(self, view: View) -> None:
        self._table = Table()
        if view.root != "/" or "/" not in view.excluded:
            self._gather(self._top, view, "default", LOOSE, 1)
        self._table.close()

    def _layout(self) -> Layout:
        # Memory grows only when a new mesh is read, so that is the time to look for unused ones.
        if self._meshes_seen != len(self._shapes.meshes):
            self._meshes_seen = len(self._shapes.meshes)
            self._free_unused()
        self._walk.skeletons.clear()
        table, skipped, self._walk.skipped = self._table, self._walk.skipped, []
        used, indices = np.unique(table.mesh_indices, return_inverse=True)
        meshes = [self._shapes.meshes[index] for index in used.tolist()]
        return Layout(meshes, table.names, indices, table.matrices(), table.asset_numbers, skipped)

    def _free_unused(self) -> None:
        contents = [node.content for node in self._all_nodes() if node.content]
        self._sources = {source for content in contents for source in content.sources}
        branches = self._walk.branches
        for key in [
            key for key, branch in branches.items() if not branch or not branch.sources <= self._sources
        ]:
            del branches[key]
        contents += filter(None, branches.values())
        self._shapes.keep_only({mesh for content in contents for _, mesh in content.shapes})
