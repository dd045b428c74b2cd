"""A stage's layout, kept up to date at a cost that follows the size of each edit and not that of the stage.

USD says which prims have changed. A tree of nodes reads those again, and their shapes are then placed in the
world and written into a table. The products of matrices are those of `read_layout`, in the same order.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from pxr import Tf, Usd, UsdGeom

from ..._layout.layout import MAX_OBJECTS, Integers, check_limit, grouped, lineage, resized
from ..._layout.matrices import compose
from .branches import IDENTITY, INSTANCER, LOOSE, Branch, Copies
from .catalogue import Catalogue, Changes
from .nodes import Node, Redrawn, Tree, View
from .reading import composition_faults, default_time, up_of
from .shapes import Shapes
from .table import Batch, Table

#: The number of an asset is that of a node, times this, plus a number within the node.
_ASSETS_IN_A_NODE = 1 << 32


def _only(copies: Copies, chosen: Integers) -> Copies:
    """Returns some of the instances of a point instancer's prototype."""
    return copies._replace(indices=copies.indices[chosen], matrices=copies.matrices[chosen])


def _differences(old: list[Copies], new: list[Copies]) -> tuple[list[Copies], list[Copies]]:
    """Returns the point instances that have gone, and those that have come or moved."""
    before, gone, come = {(one.number, one.branch): one for one in old}, [], []
    for now in new:
        if (was := before.pop((now.number, now.branch), None)) is None:
            come.append(now)
        elif np.array_equal(was.indices, now.indices):
            come.append(_only(now, np.flatnonzero((was.matrices != now.matrices).any(axis=(1, 2)))))
        else:
            _, had, has = np.intersect1d(was.indices, now.indices, assume_unique=True, return_indices=True)
            still = has[(was.matrices[had] == now.matrices[has]).all(axis=(1, 2))]
            gone.append(_only(was, np.delete(np.arange(len(was.indices)), had)))
            come.append(_only(now, np.delete(np.arange(len(now.indices)), still)))
    return gone + list(before.values()), [one for one in come if len(one.indices)]


def _are_points(content: Branch) -> bool:
    return not content.shapes and all(copies.number is not None for copies in content.copies)


class _Poses:
    """What places each node and its own shape, as arrays by index, so that a group moves at once."""

    def __init__(self) -> None:
        self.worlds, self._locals, self._sizings = (IDENTITY[None].copy() for _ in range(3))
        #: (n, 5): the node that it is placed in, its depth, its mesh, its asset, and whether it has a sizing.
        self._facts = np.zeros((1, 5), np.int64)

    def note(self, nodes: list[Node], count: int) -> None:
        """Copies from nodes that have changed. Every index is less than `count`."""
        self.worlds, self._locals = resized(self.worlds, count), resized(self._locals, count)
        self._sizings, self._facts = resized(self._sizings, count), resized(self._facts, count)
        for node in nodes:
            if place := node.place:
                shape, mesh = node.content.shapes[0] if node.content.shapes else (place, 0)
                asset = (node.index if node.component == LOOSE else node.component) * _ASSETS_IN_A_NODE
                parent, is_sized = 0 if place.reset else node.parent, shape.matrix is not IDENTITY
                self._locals[node.index], self._sizings[node.index] = place.matrix, shape.matrix
                self._facts[node.index] = parent, node.depth, mesh, asset, is_sized

    def place(self, nodes: list[Node]) -> None:
        """Works out their world matrices, one generation at a time."""
        indices = np.array([node.index for node in nodes], np.int64)
        for places in grouped(self._facts[indices, 1]).values():
            level = indices[places]
            self.worlds[level] = compose(self.worlds[self._facts[level, 0]], self._locals[level])

    def own_shapes(self, nodes: list[Node]) -> Batch:
        origins = np.full((len(nodes), 4), -1, np.int64)
        indices = origins[:, 0] = np.array([node.index for node in nodes])
        (*_, meshes, assets, is_sized), matrices = self._facts[indices].T, self.worlds[indices]
        sized = np.flatnonzero(is_sized)
        matrices[sized] = compose(matrices[sized], self._sizings[indices[sized]])
        return Batch([node.name for node in nodes], meshes, matrices, assets, origins)


class LiveLayout:
    def __init__(
        self, stage: Usd.Stage, changed: Callable[[], None] = lambda: None, subdivide: int = 0
    ) -> None:
        """`changed` is called during each change to the stage, so it must not read or edit that."""
        self.stage, self._changed = stage, changed
        self._shapes = Shapes(default_time(stage), subdivide)
        self._tree: Tree | None = None
        self._table, self._changes, self._was_recomposed = Table(), Changes(), False
        self._poses = _Poses()
        self._catalogue = Catalogue.of(stage)  # Holding it spares each edit a search of the stage.
        self._listener = Tf.Notice.Register(Usd.Notice.ObjectsChanged, self._hear, stage)

    def _hear(self, notice: Usd.Notice.ObjectsChanged, _: Usd.Stage) -> None:
        self._changes.hear(notice)
        self._changed()

    def read(self, view: View) -> Table:
        """Returns the table, brought up to date. It is always the same one, and a mesh keeps its index."""
        view, table = view._replace(time=default_time(self.stage, view.time)), self._table
        tree, changes = self._tree, self._changes
        if tree and tree.view == view and not changes:
            return table
        self._tree, self._changes = None, Changes()  # After a failure, all is read again.
        with np.errstate(all="ignore"):  # The table names the shapes whose matrices overflow.
            if tree and tree.can_follow(changes, view):
                self._was_recomposed |= bool(changes.recomposed)
                redrawn = tree.update(changes, view)
            else:
                self._shapes.time, self._was_recomposed = view.time, True
                tree = Tree(self.stage, view, self._shapes)
                redrawn = tree.read()
                table.start(tree)
            self._draw(tree, redrawn)
        table.meshes, table.single_precision = self._shapes.meshes, tree.has_drawn(INSTANCER)
        table.up, table.metres_per_unit = up_of(self.stage), UsdGeom.GetStageMetersPerUnit(self.stage)
        self._tree = tree
        return table

    def take_faults(self) -> list[str]:
        """Returns some of what the table has `skipped`, with all that the last change has added to that."""
        if self._tree is None:
            return []
        walk, was_recomposed, self._was_recomposed = self._tree.walk, self._was_recomposed, False
        faults, walk.skipped = walk.skipped, []
        faults += composition_faults(self.stage) if was_recomposed else []
        return faults + [f"{name}: {fault}" for name, (fault, _) in self._table.bad_shapes.items()]

    def _draw(self, tree: Tree, redrawn: Redrawn) -> None:
        table, cleared, whole = self._table, set(redrawn.cleared), list(redrawn.placed)
        going: set[str] = set()
        points: list[tuple[Node, Copies]] = []
        for node, old in redrawn.reshaped:
            if _are_points(old) and _are_points(node.content):
                gone, come = _differences(old.copies, node.content.copies)
                going.update(name for copies in gone for name in copies.names())
                points += [(node, copies) for copies in come]
            else:
                going.update(old.rows.names if old.copies else [node.name])
                whole.append(node)
        going.update(name for root in cleared for name in table.beneath(root))
        going.update(name for name in table.bad_shapes if not cleared.isdisjoint(lineage(name)))
        count = sum(node.content.count for node in whole)
        check_limit(len(table.names) - len(going) + count, MAX_OBJECTS, "objects")
        carried = tree.drawn_beneath(redrawn.moved)
        self._poses.note(whole + redrawn.moved, len(tree.nodes))
        self._poses.place(redrawn.placed + carried)
        table.change(going, self._batches(list(dict.fromkeys(whole + carried)) if whole else carried, points))

    def _batches(self, nodes: list[Node], points: list[tuple[Node, Copies]]) -> Iterator[Batch]:
        instances: dict[Branch, list[Node]] = defaultdict(list)
        for node in [node for node in nodes if node.content.copies]:
            for copies in node.content.copies:
                if copies.number is None:
                    instances[copies.branch].append(node)
                else:
                    points.append((node, copies))
        if plain := [node for node in nodes if node.content.shapes]:
            yield self._poses.own_shapes(plain)
        yield from (self._instances(alike, branch) for branch, alike in instances.items())
        yield from (self._point_instances(node, copies) for node, copies in points)

    def _instances(self, nodes: list[Node], branch: Branch) -> Batch:
        rows, parts = branch.rows, np.arange(branch.count)
        indices, components = np.array([(node.index, node.component) for node in nodes]).T[:, :, None]
        placed = compose(self._poses.worlds[indices], rows.matrices)
        own = 1 + np.where(rows.assets == LOOSE, parts, branch.count + rows.assets)
        is_absorbed = (components != LOOSE) & (rows.instanced == 0)
        return Batch(
            [node.name + name for node in nodes for name in rows.names],
            np.tile(rows.meshes, len(nodes)),
            np.where(rows.reset[:, None, None], rows.matrices, placed).reshape(-1, 4, 4),
            np.where(is_absorbed, components * _ASSETS_IN_A_NODE, indices * _ASSETS_IN_A_NODE + own).ravel(),
            np.stack(np.broadcast_arrays(indices, 0, 0, parts), axis=-1).reshape(-1, 4),
        )

    def _point_instances(self, node: Node, copies: Copies) -> Batch:
        rows, indices = copies.branch.rows, copies.indices[:, None]
        origins = np.broadcast_arrays(node.index, copies.number or 0, indices, np.arange(len(rows.names)))
        return Batch(
            copies.names(),
            np.tile(rows.meshes, len(indices)),
            compose(self._poses.worlds[node.index], copies.matrices[:, None], rows.matrices).reshape(
                -1, 4, 4
            ),
            np.repeat(node.index * _ASSETS_IN_A_NODE + 1 + indices, len(rows.names)),
            np.stack(origins, axis=-1).reshape(-1, 4),
        )
