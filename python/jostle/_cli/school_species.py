"""The schools of one shot: the one that was asked for, and all that it yields to."""

from __future__ import annotations

import argparse
import dataclasses
import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from .._direction import SCHOOL_MOTION, WaterSurface, motion_notice
from .._school import School
from .._shot import Shot, yielding_order
from .school_description import Describer
from .school_scene import Obstacles, SchoolScene
from .school_settings import DEFAULTS, Settings, gather, given_flags, read

MAX_SCHOOLS = 100
#: The schools of a shot have these settings in common.
SHARED = ("scene", "surface", "fps", "up", "metres_per_unit")


@dataclass(eq=False)
class Species:
    """One school's settings. `file` is None for a school that flags alone describe."""

    file: Path | None
    settings: Settings
    leaders: list[Species] = dataclasses.field(default_factory=list)
    is_main: bool = False

    @property
    def name(self) -> str:
        return str(self.file or "the school")

    @property
    def prim_name(self) -> str:
        return str(self.settings.get("name", "School" if self.is_main else Path(self.name).stem))

    @property
    def count(self) -> int:
        return int((DEFAULTS | self.settings)["count"])


def _share(cast: Sequence[Species], flags: Settings) -> None:
    """Gives every school what a flag says of the shared settings, or else what any of the files says."""
    for name in SHARED:
        stated = [(one, one.settings[name]) for one in cast if name in one.settings]
        if name not in flags:
            meant = [value.resolve() if isinstance(value, Path) else value for _, value in stated]
            for (other, value), meaning in zip(stated, meant, strict=True):
                if meaning != meant[0]:
                    raise ValueError(
                        f"{name} is {stated[0][1]} in {stated[0][0].name} and {value} in {other.name}, "
                        "but the schools of a shot must share it"
                    )
        for one in cast if stated else ():
            one.settings[name] = flags.get(name, stated[0][1])


def read_cast(arguments: argparse.Namespace) -> list[Species]:
    """Returns each school after those that it yields to, so the one that was asked for is the last."""
    main = Species(arguments.settings, gather(arguments), is_main=True)
    by_file = {main.file.resolve(): main} if main.file else {}
    cast = [main]
    for one in cast:  # which grows as files are found
        for file in one.settings.get("yields_to", ()):
            if file.resolve() not in by_file:
                if not file.is_file():
                    raise ValueError(f"{one.name} yields to {file}, but there is no such file")
                if len(cast) == MAX_SCHOOLS:
                    raise ValueError(f"a shot may have {MAX_SCHOOLS} schools at most")
                cast.append(Species(file, read(file, dict(arguments.use_file))))
                by_file[file.resolve()] = cast[-1]
            if (leader := by_file[file.resolve()]) not in one.leaders:
                one.leaders.append(leader)
    flags = given_flags(arguments)
    _share(cast, flags)
    if "threads" in main.settings:
        for one in cast:
            one.settings["threads"] = main.settings["threads"]
    named = {one.name: one for one in cast}
    order = yielding_order({one.name: [leader.name for leader in one.leaders] for one in cast}, main.name)
    return [named[name] for name in order]


def motion_notes(cast: Sequence[Species]) -> list[str]:
    """Gives each notice once, for all the files that it is about. One that states no motion has 1."""
    files: dict[str, list[str]] = {}
    for one in cast:
        if one.file and (notice := motion_notice(one.settings.get("motion", 1))):
            files.setdefault(notice, []).append(one.name)
    return [
        f"{', '.join(names)}: {notice} To quiet this, set motion = {SCHOOL_MOTION} at the top of the file."
        for notice, names in files.items()
    ]


@dataclass(eq=False)
class Swimming:
    """A species, and the school that it has become."""

    species: Species
    shot: Shot
    start_frame: float
    told: Describer
    obstacles: Obstacles
    leaders: list[Swimming]

    @property
    def school(self) -> School:
        return self.shot.school

    @cached_property
    def take(self) -> str:
        """A checksum of all that the fish's motion depends on."""
        parts = [self.shot.checksum(), *(leader.take for leader in self.leaders)]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


@contextmanager
def _naming(species: Species, among: Sequence[Species]) -> Iterator[None]:
    """Where there are several schools, an error says whose settings are at fault."""
    try:
        yield
    except ValueError as error:
        if len(among) > 1:
            raise ValueError(f"{species.name}: {error}") from error
        raise


def _in_our_names(error: ValueError, told: Describer, obstacles: Obstacles) -> ValueError:
    """The engine knows a shape or a moving obstacle only by its place in a list."""
    names = {"shapes": told.shape_names, "obstacles": list(obstacles.moving)}

    def name(match: re.Match[str]) -> str:
        listed, place = names[match[1]], int(match[2])
        return f"the {match[1][:-1]} {listed[place]}" if place < len(listed) else match[0]

    return ValueError(re.sub(r"\b(shapes|obstacles)\[(\d+)\]", name, str(error)))


def make_schools(cast: Sequence[Species], scene: SchoolScene, opens: float, metres: float) -> list[Swimming]:
    """A school's take never depends on those that yield to it.

    Args:
        cast: As `read_cast` gives it.
        opens: The scene's first frame.
        metres: The length of the scene's unit.
    """
    surface: WaterSurface | None = None
    waters: list[str] = []
    if "surface" in cast[-1].settings:
        waters, surface = scene.water(cast[-1].settings["surface"])
    made: dict[Species, Swimming] = {}
    for species in cast:
        with _naming(species, cast):
            told = Describer(species.settings, scene)
            leaders = [made[leader] for leader in species.leaders]
            told.guides += [name for leader in leaders for name in leader.told.guides]
            obstacles = (
                scene.obstacles([*told.guides, *waters])
                if species.settings.get("scene_obstacles", True)
                else Obstacles()
            )
            moving = [
                dataclasses.replace(one, times=np.divide(one.times, scene.fps))
                for one in obstacles.moving.values()
            ]
            if saved := told.saved:
                moving += saved.moving_obstacles
                obstacles.fixed += saved.obstacles
                for k, one in enumerate(saved.moving_obstacles, 1):
                    name = f"number {k} in {species.settings['geometry'].name}"
                    obstacles.moving[name] = dataclasses.replace(one, times=np.multiply(one.times, scene.fps))
            times, stated = told.target[0], species.settings.get("start_frame")
            unstated = times[0] if len(times) > 1 else told.seconds(opens)
            begins = unstated if stated is None else told.seconds(stated)
            from_scene = {"gravity": DEFAULTS["gravity"] / metres, "start_time": begins, "up": scene.up}
            description = dataclasses.replace(
                told.description,
                settings={**from_scene, **told.description.settings},
                obstacles=obstacles.fixed,
                moving_obstacles=moving,
                surface=surface or (saved.surface if saved else None),
                yields_to=[leader.school for leader in leaders],
            )
            try:
                made[species] = Swimming(
                    species, Shot(description), scene.frame(begins), told, obstacles, leaders
                )
            except ValueError as error:
                raise _in_our_names(error, told, obstacles) from error
    return list(made.values())
