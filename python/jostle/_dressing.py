from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from numpy.typing import ArrayLike

from . import _engine, controls
from ._arguments import ANY, Ids, Progress, floats, going_on, id_groups, id_list, number
from ._drag import Locks
from ._mesh import Mesh, handle_of
from ._outcome import Outcome, outcome, outcome_of_groups

#: For each group, the locked channels of the transform that places it, or None if it has none.
GroupLocks: TypeAlias = Iterable[Locks | None]


def _locked_groups(groups: Iterable[Ids], locks: GroupLocks | None) -> list[_engine.LockedGroup]:
    listed = id_groups(groups)
    given = [None] * len(listed) if locks is None else list(locks)
    if len(given) != len(listed):
        raise ValueError(f"locks has {len(given)} entries, but there are {len(listed)} groups")
    free = Locks()._to_engine()
    for k, one in enumerate(given):
        if not isinstance(one, Locks | None):
            raise ValueError(f"locks[{k}] must be a jostle.Locks or None, not {type(one).__name__}")
    return [
        _engine.LockedGroup(ids, one._to_engine() if one else free)
        for ids, one in zip(listed, given, strict=True)
    ]


def handles_of(meshes: Mesh | Iterable[Mesh]) -> list[_engine.Mesh]:
    props = [meshes] if isinstance(meshes, Mesh) else list(meshes)
    return [handle_of(mesh, f"meshes[{k}]") for k, mesh in enumerate(props)]


def settle_options(arguments: Mapping[str, object]) -> _engine.SettleOptions:
    options = _engine.SettleOptions()
    controls.fill(options, controls.SETTLE, arguments)
    return options


class Dressing:
    """The calls of `Scene` that dress a whole set.

    Each takes `progress`, which hears the share done. If that returns False the call raises `Cancelled`,
    and as with Ctrl-C, nothing has changed.

    Those that move or add props return an `Outcome`: a list that also says why each prop was left.

    The calls on groups refuse an id that is in two of them. Their `locks` have one entry for each group: a
    `Locks` for the transform that places it, or None.
    """

    _handle: _engine.Scene

    def overlaps(
        self, groups: Iterable[Ids] = (), *, progress: Progress | None = None
    ) -> list[tuple[int, int]]:
        """The sorted (low id, high id) pairs that cross. Resting contact and an exact fit are no overlap.

        Objects of one of the `groups`, such as the shapes of an asset, are not compared with each other.
        """
        return _engine.overlaps(self._handle, id_groups(groups), going_on(progress))

    def drop(
        self, ids: Ids, *, together: bool = False, bed: float = 0.0, progress: Progress | None = None
    ) -> Outcome:
        """Lowers objects straight down until they touch, lowest first, keeping their orientation.

        With `together` they fall as one, as a parent and its children should. Returns the ids that
        landed; an object with nothing beneath it, or with no triangles, stays where it is. Each beds into
        the ground by the share `bed` of its own size.
        """
        listed, depth = id_list(ids, "ids"), number(bed, "bed")
        return outcome(*_engine.drop(self._handle, listed, bool(together), depth, going_on(progress)))

    def drop_groups(
        self,
        groups: Iterable[Ids],
        *,
        bed: float = 0.0,
        locks: GroupLocks | None = None,
        progress: Progress | None = None,
    ) -> Outcome:
        """Drops several groups, each of which falls as one. Returns the indices of those that landed.

        A group whose fall would change a locked channel stays where it is.
        """
        depth, heard = number(bed, "bed"), going_on(progress)
        if locks is None:
            return outcome(*_engine.drop_groups(self._handle, id_groups(groups), depth, heard))
        return outcome_of_groups(
            _engine.drop_with_locks(self._handle, _locked_groups(groups, locks), depth, heard)
        )

    def separate(self, ids: Ids, *, progress: Progress | None = None) -> Outcome:
        """Moves overlapping objects the shortest way clear, but never down through the ground.

        Returns the ids that are now clear; the others have not moved.
        """
        return outcome(*_engine.separate(self._handle, id_list(ids, "ids"), going_on(progress)))

    def separate_groups(
        self, groups: Iterable[Ids], *, locks: GroupLocks | None = None, progress: Progress | None = None
    ) -> Outcome:
        """Separates groups, each of which moves as one. Returns the indices of those now clear.

        A group whose shortest way clear would change a locked channel stays where it is.
        """
        heard = going_on(progress)
        if locks is None:
            return outcome(*_engine.separate_groups(self._handle, id_groups(groups), heard))
        return outcome_of_groups(
            _engine.separate_with_locks(self._handle, _locked_groups(groups, locks), heard)
        )

    def settle(
        self,
        ids: Ids,
        *,
        friction: float = 0.6,
        upright: bool = False,
        bed: float = 0.0,
        progress: Progress | None = None,
    ) -> Outcome:
        """Lets objects fall, tip and come to a stable rest, on each other too.

        Returns the ids that landed; an object with nothing beneath it stays where it is.

        Args:
            ids: The objects.
            friction: The tangent of the steepest slope that things stay on, from 0 to 10.
            upright: Nothing turns, so that trees and posts stay as they stand.
            bed: How deep each beds into the ground, as a share of its own size.
            progress: Hears the share done, and returns False to cancel.
        """
        options = settle_options(locals())
        return outcome(*_engine.settle(self._handle, id_list(ids, "ids"), options, going_on(progress)))

    def settle_groups(
        self,
        groups: Iterable[Ids],
        *,
        friction: float = 0.6,
        upright: bool = False,
        bed: float = 0.0,
        locks: GroupLocks | None = None,
        progress: Progress | None = None,
    ) -> Outcome:
        """Settles groups, each of which falls as one. Returns the indices of those that landed.

        A group with a locked rotate or translate channel does not tip. If sliding would change a locked
        channel it falls straight down, and if that would too it stays where it is.
        """
        options, heard = settle_options(locals()), going_on(progress)
        if locks is None:
            return outcome(*_engine.settle_groups(self._handle, id_groups(groups), options, heard))
        return outcome_of_groups(
            _engine.settle_with_locks(self._handle, _locked_groups(groups, locks), options, heard)
        )

    def settle_after_drag(
        self,
        groups: Iterable[Ids],
        grabbed: Ids,
        pushed: Ids,
        *,
        friction: float = 0.6,
        upright: bool = False,
        bed: float = 0.0,
        locks: GroupLocks | None = None,
        progress: Progress | None = None,
    ) -> tuple[Outcome, list[int]]:
        """Settles what a finished drag has moved, so that nothing it pushed off an edge stays in the air.

        `groups` are the selection and all that it might have pushed. Only those that hold an id of
        `grabbed` or of `pushed` fall, as they do in `settle_groups`. Returns the indices of those that
        landed, and of those that could not.
        """
        result = _engine.settle_after_drag(
            self._handle,
            _locked_groups(groups, locks),
            id_list(grabbed, "grabbed"),
            id_list(pushed, "pushed"),
            settle_options(locals()),
            going_on(progress),
        )
        return outcome_of_groups(result), result.left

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
        bed: float = 0.0,
        progress: Progress | None = None,
    ) -> Outcome:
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
            bed: As for `settle`.
            progress: Hears the share done, and returns False to cancel.
        """
        options = _engine.ScatterOptions()
        controls.fill(options, controls.SCATTER, locals())
        options.settle = settle_options(locals())
        if matrices is not None:
            options.set_matrices(floats(matrices, "matrices", ANY, 4, 4))
        return outcome(*_engine.scatter(self._handle, handles_of(meshes), options, going_on(progress)))

    def fill(
        self,
        meshes: Mesh | Iterable[Mesh],
        container: Ids,
        seed: int = 1,
        *,
        size_variation: float = 0.0,
        matrices: ArrayLike | None = None,
        friction: float = 0.6,
        upright: bool = False,
        progress: Progress | None = None,
    ) -> Outcome:
        """Pours new instances into a container until the heap reaches its rim, and returns their ids.

        Nothing spills. `container` is one id, or several that together make it. One that has no inside, that
        no prop fits into, or that would take more than 100,000 is refused. The options are as for `scatter`.
        """
        options = _engine.FillOptions()
        controls.fill(options, controls.FILL, locals())
        options.settle = settle_options(locals())
        if matrices is not None:
            options.set_matrices(floats(matrices, "matrices", ANY, 4, 4))
        ids = id_list(container, "container")
        return outcome(*_engine.fill(self._handle, handles_of(meshes), ids, options, going_on(progress)))
