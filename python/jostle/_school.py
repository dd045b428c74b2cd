from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _engine, controls
from ._arguments import ANY, Floats, Progress, floats, going_on, integer, number, part_of, vector
from ._direction import (
    MISS_KINDS,
    SCHOOL_MOTION,
    Miss,
    MovingObstacle,
    Shape,
    WaterSurface,
    burst_keys,
    motion_notice,
    moving_obstacles_of,
    moving_rows,
    shape_keys,
    shape_of,
    surface_keys,
)
from ._scene import Scene
from ._school_data import Frame, Repeller
from ._school_input import KEYABLE, control_keys, fish_override, override_of, point_keys, repeller_rows
from ._spray import Crowns, Droplets, Rings, Splashes, Spray
from ._stored import Shared

Control: TypeAlias = Literal["speed", "height", "leap_rate", "twist"]


class School(Shared):
    """A school of leaping fish, whose state is a pure function of its settings, keys and the time.

    The settings are fixed once the school is made, and `jostle.controls.SCHOOL` describes each of them.
    Those left as None follow from `length`. The meshes of `scene`, as they stand now, are the obstacles.
    The fish keep clear of the schools in `yields_to`, follow any edits of those, and never change them.
    Calls from several threads take turns.

    Args:
    """

    _handle: _engine.School

    def __init__(
        self,
        count: int = 200,
        seed: int = 1,
        *,
        style: Literal["natural", "classic"] = "natural",
        length: float = 1.0,
        width: float | None = None,
        start: ArrayLike | None = None,
        start_time: float = 0.0,
        speed: float | None = None,
        height: float | None = None,
        leap_rate: float = 0.2,
        twist: float = 1.0,
        glide: float = 0.0,
        variation: float = 0.15,
        turn_rate: float = 3.0,
        max_beat_rate: float = 4.0,
        cohesion: float = 1.0,
        alignment: float = 1.0,
        spacing: float | None = None,
        depth: float | None = None,
        water_level: float = 0.0,
        gravity: float = 9.81,
        up: ArrayLike = (0, 1, 0),
        swell_height: float = 0.0,
        swell_length: float | None = None,
        swell_direction: ArrayLike = (1, 0, 0),
        avoid: bool = True,
        scene: Scene | None = None,
        threads: int = 0,
        cache_bytes: int = 256 << 20,
        air_speed: float | None = None,
        size_variation: float = 0.0,
        thickness: float | None = None,
        circling: Literal["anticlockwise", "clockwise"] = "anticlockwise",
        yields_to: Iterable[School] = (),
        splash_amount: float = 1.0,
        splash_size: float = 1.0,
        splash_life: float = 1.0,
        progress: Progress | None = None,
    ) -> None:
        given = locals()
        if scene is not None and not isinstance(scene, Scene):
            raise ValueError(f"scene must be a jostle.Scene, not {type(scene).__name__}")
        settings = _engine.SchoolSettings()
        controls.fill(settings, controls.SCHOOL, given)
        obstacles = None if scene is None else scene._handle
        self._adopt(_engine.School(settings, obstacles, school_handles(yields_to), going_on(progress)))

    def _fields(self) -> dict[str, Any]:
        inputs = self._handle.inputs()
        surface, (shape_times, shapes), bursts = inputs.surface(), inputs.shapes(), inputs.bursts()
        return {
            "motion": SCHOOL_MOTION,
            "settings": controls.read(self._handle.settings(), controls.SCHOOL),
            "scene": Scene._wrap(inputs.scene()),
            "yields_to": [School._wrap(leader) for leader in inputs.yields_to()],
            "target": inputs.target(),
            "path": inputs.path(),
            "repellers": [Repeller(*keys, radius, startle) for keys, radius, startle in inputs.repellers()],
            "keys": {KEYABLE[control]: keys for control, keys in inputs.keys().items()},
            "overrides": {id: override_of(changes) for id, changes in inputs.overrides().items()},
            "moving_obstacles": moving_obstacles_of(inputs.moving_obstacles()),
            "surface": WaterSurface._wrap(*surface) if surface else None,
            "shapes": (shape_times, [shape_of(shape) for shape in shapes]),
            "bursts": (bursts.times(), bursts.get("spread")),
        }

    def _restore(self, fields: dict[str, Any]) -> None:
        School.__init__(self, **fields["settings"], scene=fields["scene"], yields_to=fields["yields_to"])
        self.set_target(*fields["target"])
        self.set_path(*fields["path"])
        self.set_repellers(fields["repellers"])
        for control, keys in fields["keys"].items():
            self.set_keys(control, *keys)
        for id, changes in fields["overrides"].items():
            self.override(id, **changes)
        self.set_moving_obstacles(fields["moving_obstacles"])
        self._handle.set_surface(surface_keys(fields["surface"]), None)
        self.set_shapes(*fields["shapes"])
        self.set_bursts(*fields["bursts"])
        if notice := motion_notice(fields["motion"]):
            warnings.warn(notice, stacklevel=3)

    @property
    def up(self) -> Floats:
        """The direction out of the water, of length 1."""
        up = np.array(self._handle.settings().get("up"), np.float64)
        return np.asarray(up / np.linalg.norm(up))

    def set_target(self, times: ArrayLike, points: ArrayLike) -> None:
        """Keys the locator that leads the school: linear between keys; one key is a fixed locator.

        With no keys, the school swims along +X. Only what follows the first changed key is recomputed.
        """
        self._handle.set_target(point_keys(times, points))

    def target(self) -> tuple[Floats, Floats]:
        """The locator's keys, those fed live included, as times and points."""
        return self._handle.target()

    def feed(self, time: float, position: ArrayLike) -> None:
        """Live mode: says where the locator is now. That becomes a key, and replaces any later ones.

        The past is left as it was, so a school given `target()` replays the take exactly.
        """
        self._handle.feed(number(time, "time"), vector(position, "position"))

    def set_path(self, points: ArrayLike, closed: bool = False) -> None:
        """Gives a line to swim along, which outranks the target. No points removes it."""
        self._handle.set_path(floats(points, "points", ANY, 3), bool(closed))

    def set_repellers(self, repellers: Iterable[Repeller]) -> None:
        """Replaces the things that scatter the school."""
        self._handle.set_repellers(repeller_rows(repellers))

    def set_keys(self, control: Control, times: ArrayLike, values: ArrayLike) -> None:
        """Keys "speed", "height", "leap_rate" or "twist". With no keys it has its value from the settings."""
        self._handle.set_keys(*control_keys(control, times, values))

    def override(
        self,
        id: int,
        *,
        speed: float | None = None,
        height: float | None = None,
        size: float | None = None,
        twist: float | None = None,
        target: tuple[ArrayLike, ArrayLike] | None = None,
        leaps: ArrayLike = (),
        marks: tuple[ArrayLike, ArrayLike] | None = None,
        hidden: bool = False,
    ) -> None:
        """Makes one fish differ, replacing any earlier override of it. What is None follows the school.

        Args:
            size: Times the school's length and width.
            target: Its own locator, as times and points.
            leaps: It leaves the water at these times, to within a tenth of a second.
            marks: Times and points. Its centre is there then, and a point in the air is the apex of a leap.
            hidden: It swims as before, but is not `visible` in a frame and makes no splash or spray.
        """
        changes = fish_override(locals())
        self._handle.set_override(integer(id, "id"), changes)

    def set_moving_obstacles(
        self, obstacles: Iterable[MovingObstacle], progress: Progress | None = None
    ) -> None:
        """Replaces the moving meshes that fish see coming and part round."""
        self._handle.set_moving_obstacles(moving_rows(obstacles), going_on(progress))

    def set_surface(
        self, times: ArrayLike, points: ArrayLike, triangles: ArrayLike, progress: Progress | None = None
    ) -> None:
        """Gives the school the artist's own water: one mesh, with (keys, n, 3) points. No keys removes it.

        Beyond its edge, `water_level` holds. `WaterSurface` says what it costs to store.
        """
        # Storing the points is the first half of the work, and comparing them with the old ones the second.
        storing, setting = part_of(progress, 0, 0.5), part_of(progress, 0.5, 1)
        has_keys = len(floats(times, "times", ANY)) > 0
        surface = WaterSurface(times, points, triangles, storing) if has_keys else None
        self._handle.set_surface(surface_keys(surface), going_on(setting))

    def set_shapes(self, times: ArrayLike, shapes: Sequence[Shape], progress: Progress | None = None) -> None:
        """From each time on, the school takes a shape about its locator.

        Each is "school", "ball", "vortex", a closed `Mesh`, or such a mesh paired with a matrix that turns
        and scales it.
        """
        self._handle.set_shapes(shape_keys(times, shapes), going_on(progress))

    def set_bursts(self, times: ArrayLike, spread: float = 0.75) -> None:
        """Makes every fish leave the water in the `spread` seconds after each time."""
        self._handle.set_bursts(burst_keys(times, spread))

    def at(self, time: float, progress: Progress | None = None) -> Frame:
        """The school at any time, asked in any order, up to ten hours after the start.

        A long catch-up calls `progress` with the share done; if that returns False, this raises
        `Cancelled`. Ctrl-C works too. Either way the work done so far is kept.
        """
        columns = self._handle.at(number(time, "time"), going_on(progress))
        return Frame(np.arange(len(columns[0]), dtype=np.int64), *columns)

    def postures(self, time: float, progress: Progress | None = None) -> NDArray[np.float32]:
        """What each fish is doing with its body, for `FishBody.shape` or `PoseSet.nearest`.

        The columns of the (n, 6) result are the beat, effort, curl, arch, twist and air.
        """
        return self._handle.postures(number(time, "time"), going_on(progress))

    @property
    def randoms(self) -> Floats:
        """A number in [0, 1) for each fish, for shading. It follows from the seed and the fish's id alone."""
        return self._handle.randoms()

    def splashes(self, begin: float, end: float, progress: Progress | None = None) -> Splashes:
        """Every time in [begin, end) that a fish's centre crosses the water."""
        return Splashes(
            *_engine.splashes(self._handle, number(begin, "begin"), number(end, "end"), going_on(progress))
        )

    def spray(self, time: float, progress: Progress | None = None) -> Spray:
        """The droplets, rings and crowns at a time. `spray_shapes` has the meshes to draw them with."""
        droplets, rings, crowns = _engine.spray(self._handle, number(time, "time"), going_on(progress))
        return Spray(Droplets(*droplets), Rings(*rings), Crowns(*crowns))

    def misses(self, begin: float, end: float, progress: Progress | None = None) -> list[Miss]:
        """What could not be kept in [begin, end), by time. `describe_misses` puts it into sentences."""
        rows = self._handle.misses(number(begin, "begin"), number(end, "end"), going_on(progress))
        return [Miss(MISS_KINDS[kind], fish, time) for kind, fish, time in rows]

    def surface(self, points: ArrayLike, time: float, progress: Progress | None = None) -> Floats:
        """Each of (n, 3) points moved along `up` onto the water, swell included."""
        return self._handle.surface(
            floats(points, "points", ANY, 3), number(time, "time"), going_on(progress)
        )

    @property
    def cached_bytes(self) -> int:
        """What the checkpoints hold now."""
        return self._handle.cached_bytes()


def school_handles(schools: Iterable[School]) -> list[_engine.School]:
    """Takes the argument `yields_to`."""
    listed = list(schools) if isinstance(schools, Iterable) else [schools]
    for k, school in enumerate(listed):
        if not isinstance(school, School):
            raise ValueError(f"yields_to[{k}] must be a jostle.School, not {type(school).__name__}")
    return [school._handle for school in listed]


School.__doc__ = inspect.cleandoc(School.__doc__ or "") + "".join(
    f"\n    {name}: {spec.help}" for name, spec in controls.SCHOOL.items()
)
