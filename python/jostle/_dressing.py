from __future__ import annotations

from collections.abc import Iterable

from numpy.typing import ArrayLike

from . import _engine
from ._arguments import ANY, Ids, Progress, floats, going_on, id_groups, id_list, integer, number, vector
from ._mesh import Mesh, handle_of


class Dressing:
    """The calls of `Scene` that dress a whole set.

    Each takes `progress`, which hears the share done. If that returns False the call raises `Cancelled`,
    and as with Ctrl-C, nothing has changed.
    """

    _handle: _engine.Scene

    def overlaps(
        self, groups: Iterable[Ids] = (), *, progress: Progress | None = None
    ) -> list[tuple[int, int]]:
        """The sorted (low id, high id) pairs that cross. Resting contact and an exact fit are no overlap.

        Objects of one of the `groups`, such as the shapes of an asset, are not compared with each other.
        """
        return _engine.overlaps(self._handle, id_groups(groups), going_on(progress))

    def separate(self, ids: Ids, *, progress: Progress | None = None) -> list[int]:
        """Moves overlapping objects the shortest way clear, but never down through the ground.

        Returns the ids that are now clear; the others have not moved.
        """
        return _engine.separate(self._handle, id_list(ids, "ids"), going_on(progress))

    def separate_groups(self, groups: Iterable[Ids], *, progress: Progress | None = None) -> list[int]:
        """Separates groups, each of which moves as one. Returns the indices of those now clear."""
        return _engine.separate_groups(self._handle, id_groups(groups), going_on(progress))

    def settle(
        self, ids: Ids, *, friction: float = 0.6, upright: bool = False, progress: Progress | None = None
    ) -> list[int]:
        """Lets objects fall, tip and come to a stable rest, on each other too.

        Returns the ids that landed; an object with nothing beneath it stays where it is.

        Args:
            ids: The objects.
            friction: The tangent of the steepest slope that things stay on, from 0 to 10.
            upright: Nothing turns, so that trees and posts stay as they stand.
            progress: Hears the share done, and returns False to cancel.
        """
        return _engine.settle(
            self._handle, id_list(ids, "ids"), number(friction, "friction"), bool(upright), going_on(progress)
        )

    def settle_groups(
        self,
        groups: Iterable[Ids],
        *,
        friction: float = 0.6,
        upright: bool = False,
        progress: Progress | None = None,
    ) -> list[int]:
        """Settles groups, each of which falls as one. Returns the indices of those that landed."""
        return _engine.settle_groups(
            self._handle, id_groups(groups), number(friction, "friction"), bool(upright), going_on(progress)
        )

    def scatter(
        self,
        meshes: Mesh | Iterable[Mesh],
        count: int = 60,
        centre: ArrayLike = (0, 0, 0),
        radius: float = 1.0,
        seed: int = 1,
        *,
        size_variation: float = 0.0,
        matrices: ArrayLike | None = None,
        friction: float = 0.6,
        upright: bool = False,
        progress: Progress | None = None,
    ) -> list[int]:
        """Pours new instances, turned at random, and returns their ids; `mesh(id)` tells which is which.

        One that finds nothing to land on is left out. The same seed gives the same heap.

        Args:
            meshes: The props, which come in even shares.
            count: How many in all, up to 100,000.
            centre: Of the level disc that they are poured from. Where it is crowded, they start above it.
            radius: Of that disc.
            seed: Picks the heap.
            size_variation: Each prop's size lies within this share of its mesh's.
            matrices: One for each mesh: how it is scaled and stood up. Translation is ignored.
            friction: As for `settle`.
            upright: Props are turned about the up direction alone, and do not tip.
            progress: Hears the share done, and returns False to cancel.
        """
        props = [meshes] if isinstance(meshes, Mesh) else list(meshes)
        options = _engine.ScatterOptions()
        options.count, options.seed = integer(count, "count"), integer(seed, "seed") % 2**64
        options.centre, options.radius = vector(centre, "centre"), number(radius, "radius")
        options.size_variation = number(size_variation, "size_variation")
        options.set_settle(number(friction, "friction"), bool(upright))
        if matrices is not None:
            options.set_matrices(floats(matrices, "matrices", ANY, 4, 4))
        handles = [handle_of(mesh, f"meshes[{k}]") for k, mesh in enumerate(props)]
        return _engine.scatter(self._handle, handles, options, going_on(progress))
