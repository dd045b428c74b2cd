from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _engine, controls
from ._arguments import (
    ANY,
    Floats,
    Ids,
    Integers,
    Progress,
    Vector,
    check_rows,
    floats,
    going_on,
    id_list,
    integer,
    integers,
    small_integer,
    vector,
)
from ._audit import Auditing
from ._drag import Drag, Locks, Snap, snap_steps
from ._dressing import Dressing
from ._mesh import Loader, Mesh, Source, checked_mesh, handle_of
from ._seating import Seating
from ._stored import Stored
from ._strewing import Strewing


def _directions(within: ArrayLike) -> list[Vector]:
    try:
        rows = floats(within, "within", 3)[None]
    except ValueError:
        rows = floats(within, "within", ANY, 3)
    return [vector(row, "within") for row in rows]


@dataclass(frozen=True, eq=False)
class RayHit:
    """Where a ray first meets a scene.

    Attributes:
        id: The object that it meets.
        point: The place, in the world.
        distance: From the ray's origin to that place, in scene units.
        normal: The unit normal of the triangle there, on the side that faces the ray.
        corner: That triangle's corner which is nearest to the place, for snapping.
    """

    id: int
    point: Floats
    distance: float
    normal: Floats
    corner: Floats = field(default_factory=lambda: np.zeros(3))


class Scene(Dressing, Seating, Strewing, Auditing, Stored):
    """Meshes placed by affine matrices, which may mirror, shear or flatten.

    Calls from several threads take turns, and release the GIL. While a drag is open, the objects it
    holds cannot be moved or removed; any other edit is seen by its next event.

    Args:
        up: The direction away from the ground.
        single_precision: Set this if results will be stored as floats. Far from the origin the gap then
            widens, so that they stay clear once rounded.
        threads: The most threads that any call on this scene uses; 0 is every core. Results do not depend
            on it.
    """

    def __init__(
        self, up: ArrayLike = (0, 1, 0), *, single_precision: bool = False, threads: int = 0
    ) -> None:
        self._adopt(
            _engine.Scene(vector(up, "up"), bool(single_precision), small_integer(threads, "threads"))
        )

    def _adopt(self, handle: _engine.Scene) -> None:
        self._handle = handle
        #: The engine owns each loader, so an entry goes with the last of its meshes.
        self._sources: weakref.WeakKeyDictionary[object, Source] = weakref.WeakKeyDictionary()

    @classmethod
    def _wrap(cls, handle: _engine.Scene) -> Scene:
        scene = cls.__new__(cls)
        scene._adopt(handle)
        return scene

    def _taken(self, mesh: Mesh, name: str = "mesh") -> _engine.Mesh:
        """Returns the handle of a mesh that is to join the scene, and holds its source if it has one."""
        handle = handle_of(mesh, name)
        if mesh._source is not None:
            self._sources[handle.loader()] = mesh._source
        return handle

    def _fields(self) -> dict[str, Any]:
        up, single_precision, threads, next_id, meshes, ids, mesh_indices, matrices = self._handle.stored()
        return {
            "up": up,
            "single_precision": single_precision,
            "threads": threads,
            "next_id": next_id,
            "meshes": [Mesh._wrap(mesh) for mesh in meshes],
            "ids": ids,
            "mesh_indices": mesh_indices,
            "matrices": matrices,
        }

    def _restore(self, fields: dict[str, Any]) -> None:
        self._sources = weakref.WeakKeyDictionary()
        self._handle = _engine.Scene.from_stored(
            vector(fields["up"], "up"),
            bool(fields["single_precision"]),
            small_integer(fields["threads"], "threads"),
            integer(fields["next_id"], "next_id"),
            [self._taken(mesh, "each of meshes") for mesh in fields["meshes"]],
            integers(fields["ids"], "ids", ANY),
            integers(fields["mesh_indices"], "mesh_indices", ANY),
            floats(fields["matrices"], "matrices", ANY, 4, 4),
        )

    @property
    def up(self) -> Floats:
        """The up direction, at unit length."""
        return np.array(self._handle.up())

    def add(self, mesh: Mesh, matrix: ArrayLike | None = None) -> int:
        """Places a mesh, by default at the origin, and returns its id. Ids ascend and are never reused."""
        return self._handle.add(
            self._taken(mesh), np.eye(4) if matrix is None else floats(matrix, "matrix", 4, 4)
        )

    def add_many(self, mesh: Mesh, matrices: ArrayLike, progress: Progress | None = None) -> Integers:
        """Places one instance for each of (k, 4, 4) matrices, and returns their k ids."""
        check_rows(matrices, "matrices", _engine.MAX_OBJECTS)
        return self._handle.add_many(
            self._taken(mesh), floats(matrices, "matrices", ANY, 4, 4), going_on(progress)
        )

    def add_on_demand(
        self,
        boxes: ArrayLike,
        matrices: ArrayLike,
        source: Callable[[int], Mesh | None],
        progress: Progress | None = None,
    ) -> Integers:
        """Adds k objects whose triangles are asked for only when something comes near, and returns their ids.

        Args:
            boxes: (k, 2, 3) lowest and highest corners, each in its mesh's own space.
            matrices: (k, 4, 4).
            source: Given a row's index, returns a mesh that lies within its box, or None for nothing. It
                runs once a row, on the thread that needs the mesh, and must not call this scene.
        """
        check_rows(boxes, "boxes", _engine.MAX_OBJECTS)
        check_rows(matrices, "matrices", _engine.MAX_OBJECTS)
        empty, corners, placed = (
            Mesh([], []),
            floats(boxes, "boxes", ANY, 2, 3),
            floats(matrices, "matrices", ANY, 4, 4),
        )
        if len(corners) != len(placed):
            raise ValueError(f"boxes has {len(corners)} rows, but matrices has {len(placed)}")

        def checked(row: int) -> Mesh:
            return checked_mesh(source(row) or empty, "what source returns")

        loader = Loader(checked)
        self._sources[loader] = checked
        return self._handle.add_on_demand(corners, placed, loader, going_on(progress))

    def ids(self) -> Integers:
        """Every object's id, ascending."""
        return self._handle.ids()

    def matrix(self, id: int) -> Floats:
        """A copy of the object's matrix."""
        return self._handle.matrix(integer(id, "id"))

    def mesh(self, id: int) -> Mesh:
        """The object's mesh."""
        return Mesh._wrap(self._handle.mesh(integer(id, "id")))

    def set_matrix(self, id: int, matrix: ArrayLike) -> None:
        """Puts the object somewhere else, with no regard to collisions."""
        self._handle.set_matrix(integer(id, "id"), floats(matrix, "matrix", 4, 4))

    def remove(self, id: int) -> None:
        """Takes the object out of the scene."""
        self._handle.remove(integer(id, "id"))

    def merge(self, ids: Ids, frame: ArrayLike | None = None, progress: Progress | None = None) -> Mesh:
        """Returns the triangles of several objects as one mesh, such as a prop and its children to pour.

        The mesh is in the world, or in the space whose world matrix is `frame`. Objects that are mirrored
        in that space are rewound, so that their triangles still face outward.
        """
        space = np.eye(4) if frame is None else floats(frame, "frame", 4, 4)
        return Mesh._wrap(_engine.merge(self._handle, id_list(ids, "ids"), space, going_on(progress)))

    def cast(
        self, origin: ArrayLike, direction: ArrayLike, ignore: Ids = (), progress: Progress | None = None
    ) -> RayHit | None:
        """Returns the nearest triangle that a ray meets, from either side, or None if it meets none.

        Args:
            origin: Where the ray starts.
            direction: Any vector of non-zero length.
            ignore: Objects that the ray passes through.
        """
        hit = self._handle.cast(
            vector(origin, "origin"),
            vector(direction, "direction"),
            id_list(ignore, "ignore"),
            going_on(progress),
        )
        if hit is None:
            return None
        return RayHit(
            hit.object, np.array(hit.point), hit.distance, np.array(hit.normal), np.array(hit.corner)
        )

    def grab(
        self,
        ids: Ids,
        *,
        pivot: ArrayLike | None = None,
        within: ArrayLike | None = None,
        give_way: bool = True,
        tilt: bool = False,
        sink: float = 0.0,
        snap: Snap = None,
        ignore: Ids | None = None,
        locks: Iterable[Locks] = (),
        push: Ids | None = None,
        push_groups: Iterable[Ids] | None = None,
        time_budget: float | None = None,
        record: bool = False,
        carry: bool = False,
        load: Ids | None = None,
    ) -> Drag:
        """Starts a gesture on objects that move as one. A scene has one open drag at a time.

        The gesture never enters an object that it was clear of at the grab, and never goes deeper into
        one that it started in. A twin in the same place is ignored until the two have parted, and a lift
        passes through anything under a quarter of its size that it starts in.

        Args:
            ids: The objects.
            pivot: The world point that rotation and scale are about; by default the centre of their box.
            within: One or two directions: the selection stays on that line or plane.
            give_way: While turning or growing, the selection shifts as little as it must to make room.
            tilt: While moving, contacts may turn it, as they would a thing held loosely.
            sink: How deep it may bed into whatever is beneath it.
            snap: Grid steps for (offset, angle, factor), with None or 0 for no grid; one number is the
                step for offset. They round what is wanted, and contact still wins.
            ignore: Objects that are no obstacle.
            locks: Channels that a host will not let change: one for each transform that has any.
            push: Objects that it shoves along, in chains, until something fixed stops them. They slide
                without turning. Those that are also grabbed or ignored are left out.
            push_groups: More of the same, in groups that each move as one.
            time_budget: Seconds after which an event returns "unfinished", at a safe pose; 0.008 suits a
                viewport. Repeating the event goes on, to the pose that it would have reached in one go.
            record: Keeps what `Drag.recording` needs.
            carry: What rests on the objects comes along as part of the selection; see `resting_on`.
            load: More objects that come along. Like those that `carry` finds, they are no part of the base
                that `place` seats.
        """
        options = _engine.GrabOptions()
        steps = dict(zip(("snap_offset", "snap_angle", "snap_factor"), snap_steps(snap), strict=True))
        budget = {"time_budget": 0 if time_budget is None else time_budget}
        controls.fill(options, controls.GRAB, locals() | steps | budget)
        if within is not None:
            options.within = _directions(within)
        if ignore is not None:
            options.ignore = id_list(ignore, "ignore")
        if load is not None:
            options.load = id_list(load, "load")
        if push is not None:
            options.push = id_list(push, "push")
        if push_groups is not None:
            options.push_groups = [id_list(ids, f"push_groups[{k}]") for k, ids in enumerate(push_groups)]
        options.locks = [one._to_engine() for one in locks]
        return Drag(_engine.Drag(self._handle, id_list(ids, "ids"), options), self)
