from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _engine
from ._arguments import ANY, Floats, Progress, floats, going_on, integer, number, small_integer, vector
from ._scene import Scene
from ._school_data import Droplets, Frame, Repeller, Rings, Splashes, Spray

Control: TypeAlias = Literal["speed", "height", "leap_rate", "twist"]


def _keys(times: ArrayLike, points: ArrayLike, owner: str = "") -> tuple[Floats, Floats]:
    return floats(times, f"{owner}times", ANY), floats(points, f"{owner}points", ANY, 3)


class School:
    """A school of leaping fish, whose state is a pure function of its settings, keys and the time.

    Lengths and speeds left as None follow from `length`; the numbers below are for a length of 1.
    Settings are fixed once the school is made. Calls from several threads take turns.

    Args:
        count: How many fish, up to a million.
        seed: Another seed gives another school.
        style: "natural", or "classic" for the sine wave of the 1999 original, which has no avoidance.
        length: For avoidance, a fish is a capsule this long...
        width: ...and this wide: 0.2.
        start: They start scattered round this point: two lengths under the water.
        start_time: Earlier times give the starting state.
        speed: Cruising speed, and the horizontal speed of a leap: 6.
        height: The apex of a leap above the water: 1.5.
        leap_rate: Leaps for each fish each second.
        twist: How much bodies roll, twist and arch in the air, from 0 to 3.
        glide: Seconds of gliding after the apex.
        variation: Each fish's speed and height lie within this share of the above.
        turn_rate: Radians a second.
        max_beat_rate: Tail beats a second. True rates would strobe at 24 frames a second.
        cohesion: How strongly stragglers make for the school, from 0 to 4.
        alignment: How strongly a fish heads the way of its neighbours, from 0 to 4.
        spacing: The mean distance between neighbours, seen from above: 1.25.
        depth: How deep the middle of the school swims, unless the target is deeper: 2.4.
        water_level: Measured along `up`.
        gravity: In the scene's units.
        up: The direction out of the water.
        swell_height: From the mean level to the highest crest.
        swell_length: From crest to crest: 16.
        swell_direction: The way that the swell travels.
        avoid: Bodies never overlap each other or cross an obstacle.
        scene: Its meshes, as they stand now, are the obstacles.
        threads: 0 is every core. The result is the same for any number.
        cache_bytes: Checkpoints for scrubbing are thinned out to stay under this.
    """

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
    ) -> None:
        if style not in ("natural", "classic"):
            raise ValueError(f"style is {style!r}, but must be 'natural' or 'classic'")
        if scene is not None and not isinstance(scene, Scene):
            raise ValueError(f"scene must be a jostle.Scene, not {type(scene).__name__}")
        settings = _engine.SchoolSettings()
        if style == "classic":
            settings.use_classic()
        numbers = {
            "length": length,
            "start_time": start_time,
            "leap_rate": leap_rate,
            "twist": twist,
            "glide": glide,
            "variation": variation,
            "turn_rate": turn_rate,
            "max_beat_rate": max_beat_rate,
            "cohesion": cohesion,
            "alignment": alignment,
            "water_level": water_level,
            "gravity": gravity,
            "swell_height": swell_height,
        }
        optional = {
            "width": width,
            "speed": speed,
            "height": height,
            "spacing": spacing,
            "depth": depth,
            "swell_length": swell_length,
        }
        for name, value in (numbers | {k: v for k, v in optional.items() if v is not None}).items():
            setattr(settings, name, number(value, name))
        if start is not None:
            settings.start = vector(start, "start")
        settings.up, settings.swell_direction = vector(up, "up"), vector(swell_direction, "swell_direction")
        settings.count, settings.seed = integer(count, "count"), integer(seed, "seed")
        settings.threads, settings.cache_bytes = (
            small_integer(threads, "threads"),
            integer(cache_bytes, "cache_bytes"),
        )
        settings.avoid = bool(avoid)
        self._handle = _engine.School(settings, None if scene is None else scene._handle)

    def set_target(self, times: ArrayLike, points: ArrayLike) -> None:
        """Keys the locator that leads the school: linear between keys; one key is a fixed locator.

        With no keys, the school swims along +X. Only what follows the first changed key is recomputed.
        """
        self._handle.set_target(*_keys(times, points))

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
        given = []
        for k, one in enumerate(repellers):
            if not isinstance(one, Repeller):
                raise ValueError(f"repellers[{k}] must be a jostle.Repeller, not {type(one).__name__}")
            name = f"repellers[{k}] "
            given.append(
                (*_keys(one.times, one.points, name), number(one.radius, f"{name}radius"), bool(one.startle))
            )
        self._handle.set_repellers(given)

    def set_keys(self, control: Control, times: ArrayLike, values: ArrayLike) -> None:
        """Keys "speed", "height", "leap_rate" or "twist". With no keys it has its value from the settings."""
        if control not in get_args(Control):
            raise ValueError(f"control is {control!r}, but only {', '.join(get_args(Control))} take keys")
        self._handle.set_keys(
            get_args(Control).index(control), floats(times, "times", ANY), floats(values, "values", ANY)
        )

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
    ) -> None:
        """Makes one fish differ, replacing any earlier override of it. What is None follows the school.

        Args:
            size: Times the school's length and width, from 0.1 to 10.
            target: Its own locator, as times and points.
            leaps: It leaves the water at these times, to within a tenth of a second, or as soon after
                as it can.
        """
        if target is not None and (not isinstance(target, tuple | list) or len(target) != 2):
            raise ValueError("target must be a pair: times and points")
        named = {"speed": speed, "height": height, "size": size, "twist": twist}
        traits = tuple(None if value is None else number(value, name) for name, value in named.items())
        times, points = _keys(*(target or ((), ())), "target ")
        self._handle.set_override(integer(id, "id"), traits, times, points, floats(leaps, "leaps", ANY))

    def at(self, time: float, progress: Progress | None = None) -> Frame:
        """The school at any time, asked in any order, up to ten hours after the start.

        A long catch-up calls `progress` with the share done; if that returns False, this raises
        `Cancelled`. Ctrl-C works too. Either way the work done so far is kept.
        """
        columns = self._handle.at(number(time, "time"), going_on(progress))
        return Frame(np.arange(len(columns[0]), dtype=np.int64), *columns)

    def splashes(self, begin: float, end: float, progress: Progress | None = None) -> Splashes:
        """Every time in [begin, end) that a fish's centre crosses the water."""
        return Splashes(
            *self._handle.splashes(number(begin, "begin"), number(end, "end"), going_on(progress))
        )

    def spray(self, time: float, progress: Progress | None = None) -> Spray:
        """The droplets and rings at a time."""
        droplets, rings = self._handle.spray(number(time, "time"), going_on(progress))
        return Spray(Droplets(*droplets), Rings(*rings))

    def surface(self, points: ArrayLike, time: float) -> Floats:
        """Each of (n, 3) points moved along `up` onto the water, swell included."""
        return self._handle.surface(floats(points, "points", ANY, 3), number(time, "time"))

    @property
    def cached_bytes(self) -> int:
        """What the checkpoints hold now."""
        return self._handle.cached_bytes()
