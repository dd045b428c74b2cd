from __future__ import annotations

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from . import _engine, controls
from ._arguments import ANY, Progress, floats, going_on, integer, number
from ._direction import MovingObstacle, Shape, WaterSurface, burst_keys, moving_rows, shape_keys, surface_keys
from ._mesh import Mesh, handle_of
from ._school import School, school_handles
from ._school_data import Repeller
from ._school_input import Keys, control_keys, fish_override, named_point_keys, pair, repeller_rows
from ._stored import Stored


@dataclass(frozen=True, eq=False, kw_only=True)
class ShotDescription:
    """Everything that a school depends on. Keys are a pair: times, and a value or a point for each.

    Attributes:
        settings: Arguments of `School`, by name, but for `scene` and `yields_to`.
        swell_angle: The way that the swell travels, as a turn of +X about the up direction. It outranks
            `swell_direction`.
        keys: For each control that has them. Its first key stands in for its setting.
        target: The locator's keys.
        take: The locator's moves as `jostle.tracks.steer` recorded them, always in seconds. They outrank the
            target.
        path: The points of a line to swim along, which outranks both.
        closed: The path is a loop.
        repellers: The things that scatter the school.
        overrides: For a fish's id, the keyword arguments of `School.override`.
        obstacles: Meshes, each with its matrix. Meshes are compared by identity, so keep them from one
            description to the next.
        fps: Every time but the take's is a frame at this rate, `start_time` too. At 1 they are seconds.
        in_body_lengths: The controls whose unit is "body_lengths" are given as multiples of `length`, in the
            settings, the keys and the overrides alike.
        lenient: Numbers are clamped to their limits, and overrides of fish that the school lacks are passed
            over, where both would be refused. This suits a host whose curves overshoot their keys.
        moving_obstacles: Their meshes are compared by identity too. One that never moves counts among the
            `obstacles`, so a host may list here whatever is animated.
        surface: The artist's own water. It is compared by identity.
        shapes: Times, and for each a shape as `School.set_shapes` takes it.
        bursts: The times at which the whole school leaps.
        burst_spread: The seconds that a burst takes.
        yields_to: The schools of other shots, which must be brought up to date first: see `yielding_order`.
    """

    settings: Mapping[str, Any] = field(default_factory=dict)
    swell_angle: float | None = None
    keys: Mapping[str, Keys] = field(default_factory=dict)
    target: Keys | None = None
    take: Keys | None = None
    path: ArrayLike = ()
    closed: bool = False
    repellers: Sequence[Repeller] = ()
    overrides: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    obstacles: Sequence[tuple[Mesh, ArrayLike]] = ()
    fps: float = 1.0
    in_body_lengths: bool = False
    lenient: bool = False
    moving_obstacles: Sequence[MovingObstacle] = ()
    surface: WaterSurface | None = None
    shapes: tuple[ArrayLike, Sequence[Shape]] = ((), ())
    bursts: ArrayLike = ()
    burst_spread: float = 0.75
    yields_to: Sequence[School] = ()


def _known(values: Mapping[str, Any], names: Collection[str], owner: str) -> Mapping[str, Any]:
    if not isinstance(values, Mapping):
        raise ValueError(f"{owner} must map names to values, and not be a {type(values).__name__}")
    for name in values:
        if name not in names:
            raise ValueError(f"{owner} has {name!r}, but there is no such setting")
    return values


def _for_engine(given: ShotDescription) -> _engine.ShotDescription:
    shot = _engine.ShotDescription()
    controls.fill(shot.settings, controls.SCHOOL, _known(given.settings, controls.SCHOOL, "settings"))
    shot.swell_angle = None if given.swell_angle is None else number(given.swell_angle, "swell_angle")
    for name, keys in given.keys.items():
        shot.set_keys(*control_keys(name, *pair(keys, name)))
    shot.direct(
        named_point_keys(given.target, "target"),
        named_point_keys(given.take, "take"),
        floats(given.path, "path", ANY, 3),
        repeller_rows(given.repellers),
    )
    shot.overrides = {
        integer(id, "id"): fish_override(
            _known(one, [*controls.OVERRIDE, "target", "leaps", "marks"], f"overrides[{id}]")
        )
        for id, one in given.overrides.items()
    }
    for k, (mesh, matrix) in enumerate(given.obstacles):
        shot.add_obstacle(
            handle_of(mesh, f"obstacles[{k}] mesh"), floats(matrix, f"obstacles[{k}] matrix", 4, 4)
        )
    shot.stage(moving_rows(given.moving_obstacles), surface_keys(given.surface), shape_keys(*given.shapes))
    shot.bursts, shot.yields_to = (
        burst_keys(given.bursts, given.burst_spread),
        school_handles(given.yields_to),
    )
    shot.closed, shot.fps = bool(given.closed), number(given.fps, "fps")
    shot.in_body_lengths, shot.lenient = bool(given.in_body_lengths), bool(given.lenient)
    return shot


def yielding_order(yields_to: Mapping[str, Sequence[str]], name: str) -> list[str]:
    """Returns the school of this name and all that it depends on, each after those that it yields to.

    Schools that yield to each other in a circle are refused by name.

    Args:
        yields_to: For each of a host's schools, the names of those that it keeps clear of.
    """
    names = list(yields_to)
    if name not in names:
        raise ValueError(f"name is {name!r}, but there is no such school")
    return [names[k] for k in _engine.yielding_order(list(yields_to.items()), names.index(name))]


class Shot(Stored):
    """A school that is kept in step with one description of everything that it depends on.

    The same description gives the same fish in every host, whatever descriptions came before it.

    Attributes:
        revision: How many descriptions have changed the school.
    """

    _handle: _engine.Shot

    def __init__(self, description: ShotDescription | None = None, progress: Progress | None = None) -> None:
        self._handle = _engine.Shot()
        self.revision = 0
        if description is not None:
            self.update(description, progress)

    def _fields(self) -> dict[str, Any]:
        return {"school": self.school if self.revision else None}

    def _restore(self, fields: dict[str, Any]) -> None:
        school = fields["school"]
        self._handle = _engine.Shot() if school is None else _engine.Shot(school._handle)

    def __copy__(self) -> Shot:
        """A shot edits its school, so even a shallow copy has one of its own."""
        rebuild, arguments, (fields, attributes) = self.__reduce__()
        shot: Shot = rebuild(*arguments)
        shot.__setstate__(({"school": copy.copy(fields["school"])}, attributes))
        return shot

    def update(self, description: ShotDescription, progress: Progress | None = None) -> bool:
        """Brings the school up to date, and returns whether the description has changed.

        New settings, fixed obstacles or schools to yield to make a new school. Anything else edits the old
        one, which recomputes only what follows the edit. After a bad description, or a cancel, the school is
        as it was.
        """
        if not isinstance(description, ShotDescription):
            raise ValueError(
                f"description must be a jostle.ShotDescription, not {type(description).__name__}"
            )
        changed = self._handle.update(_for_engine(description), going_on(progress))
        self.revision += changed
        return changed

    @property
    def school(self) -> School:
        """The school of the last good description. Read it again after each update, and do not edit it."""
        return School._wrap(self._handle.school())

    def checksum(self) -> str:
        """Returns a short text that differs between takes. The schools that it yields to have their own."""
        return self._handle.take_checksum()
