"""Bakes schools into one glTF file, as skinned fish and pools of spray under one animation."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._arguments import Floats, Progress, integer, number, part_of, report
from .._direction import SCHOOL_MOTION
from .._files.document import UniqueNames
from .._files.gltf_data import SUFFIXES, GltfData, Json
from .._files.gltf_looks import LookWriter
from .._files.gltf_marks import set_marks
from .._files.gltf_saving import save
from .._files.side_files import SideFiles
from .._fish_look import FishLook
from .._school import School
from .._spray import spray_shapes
from ._fish import FishTracks
from ._keys import Clip, Conversion
from ._spray import Pool, splash_points

#: Each fish is six nodes and seven channels, and importers take minutes over this many.
MAX_FISH = 10_000
#: Fish times frames. Each takes about 100 bytes, and 64 more with a swim cycle.
MAX_SAMPLES = 4_000_000
MAX_FRAMES = 100_000
#: Keys are floats, so they are measured from a place on a grid of this many metres that is near the fish.
_GRID = 1000


class Species(NamedTuple):
    """One school of a shot.

    Attributes:
        name: That of its node.
        school: Its fish.
        look: By default the flying fish.
        splashes: Whether to write its spray and its splash points.
    """

    name: str
    school: School
    look: FishLook | None = None
    splashes: bool = True


def check_size(count: int, first: int, last: int) -> None:
    if not 0 <= last - first < MAX_FRAMES:
        raise ValueError(f"the frames are {first} to {last}, but must ascend, and be {MAX_FRAMES:,} at most")
    if count > MAX_FISH:
        raise ValueError(
            f"{count:,} fish are past glTF's limit of {MAX_FISH:,}, since each has a skeleton; "
            "use fewer, or bake to USD"
        )
    if count * (last - first + 1) > MAX_SAMPLES:
        raise ValueError(
            f"{count:,} fish for {last - first + 1:,} frames is past glTF's limit of {MAX_SAMPLES:,} "
            f"samples; bake at most {MAX_SAMPLES // count:,} frames to a file, use fewer fish, or bake to USD"
        )


class _Shot:
    """A file that is being filled. `times` are the schools', and the file's are later by `delay`."""

    def __init__(self, times: Floats, delay: float, metres: float) -> None:
        self._times, self._delay, self._metres = times, delay, metres
        self.data = GltfData.empty()
        self.looks, self._clip = LookWriter(self.data), Clip(self.data, times + delay)
        self.notes: list[str] = []

    def _spray(self, name: str, school: School, pools: Sequence[Pool], conversion: Conversion) -> list[int]:
        nodes = []
        for pool in pools:
            if pieces := pool.write(self.data, self.looks, self._clip):
                shadow = {"casts_shadow": pool.shapes.casts_shadow}
                group = {"name": pool.kind.title(), "children": pieces, "extras": shadow}
                nodes.append(self.data.append("nodes", group))
            if pool.peak > pool.most:
                self.notes.append(
                    f"{name} has up to {pool.peak:,} {pool.kind} at once, which were thinned to "
                    f"{pool.most:,} for glTF. A USD bake keeps them all."
                )
        if len((splashes := school.splashes(self._times[0], self._times[-1])).ids):
            nodes.append(splash_points(self.data, splashes, conversion, self._delay))
        return nodes

    def add(self, species: Species, name: str, progress: Progress | None) -> int:
        """Returns the school's node."""
        school, grid = species.school, _GRID / self._metres
        places = school.at(self._times[0], part_of(progress, 0, 0)).positions
        origin = np.round(places.sum(axis=0) / max(len(places), 1) / grid) * grid
        conversion = Conversion.of(school.up, self._metres, origin)
        fish = FishTracks(school, species.look or FishLook.flying_fish(), conversion)
        kinds = spray_shapes()._asdict() if species.splashes else {}
        pools = [Pool(kind, shapes, len(self._times), conversion) for kind, shapes in kinds.items()]
        for done, time in enumerate(self._times.tolist(), 1):
            fish.record(time)
            spray = school.spray(time) if pools else None
            for pool in pools:
                pool.record(getattr(spray, pool.kind))
            report(progress, done / len(self._times), "bake")
        children = fish.write(self.data, self.looks, self._clip, f"{name}_Fish")
        children += self._spray(name, school, pools, conversion) if pools else []
        node: Json = {"name": name} | ({"children": children} if children else {})
        node |= {"translation": conversion.vectors(origin).tolist()} if origin.any() else {}
        set_marks(node, school=True, motion=SCHOOL_MOTION)
        return self.data.append("nodes", node)


def _check_cast(cast: Sequence[Species]) -> None:
    if not cast:
        raise ValueError("cast is empty, but must have a school")
    for one in cast:
        if not isinstance(one, Species):
            raise ValueError(f"cast must hold jostle.gltf.Species, not {type(one).__name__}")
        if not isinstance(one.school, School):
            raise ValueError(f"school must be a jostle.School, not {type(one.school).__name__}")
        if not isinstance(one.look, FishLook | None):
            raise ValueError(f"look must be a jostle.FishLook, not {type(one.look).__name__}")


def bake_schools(
    cast: Sequence[Species],
    path: str | os.PathLike[str],
    first: int,
    last: int,
    *,
    fps: float = 24,
    metres_per_unit: float = 1,
    from_zero: bool = False,
    progress: Progress | None = None,
    side_files: SideFiles | None = None,
) -> list[str]:
    """Writes several schools into one file, and returns sentences about whatever was left out.

    The arguments are those of `bake_school`. `side_files` is for the command line, which drafts its files.
    """
    first, last = integer(first, "first"), integer(last, "last")
    fps, metres, file = number(fps, "fps"), number(metres_per_unit, "metres_per_unit"), Path(path)
    if not (0 < fps < np.inf and 0 < metres < np.inf):
        raise ValueError(f"fps is {fps:g} and metres_per_unit is {metres:g}, but both must be positive")
    if file.suffix.lower() not in SUFFIXES or not file.parent.is_dir():
        raise ValueError(f"path is {file}, but must end in .glb or .gltf, and be in a folder that is there")
    _check_cast(cast)
    check_size(sum(len(one.school.randoms) for one in cast), first, last)
    times = np.arange(first, last + 1) / fps
    delay = -times[0] if from_zero or first < 0 else 0.0  # glTF has no time before 0.
    if not np.diff((times + delay).astype(np.float32)).all():
        raise ValueError(f"frame {last} is too late for glTF to tell frames apart; start the clip from zero")
    shot, unique, roots = _Shot(times, delay, metres), UniqueNames(), list[int]()
    for k, one in enumerate(cast):
        roots.append(shot.add(one, unique(one.name), part_of(progress, k / len(cast), (k + 1) / len(cast))))
    extras = {"fps": fps, "frames": [first, last]}
    shot.data.json |= {"scene": 0, "scenes": [{"name": "Shot", "nodes": roots, "extras": extras}]}
    save(shot.data, file, side_files or SideFiles(file))
    return [*shot.looks.notes, *shot.notes]


def bake_school(
    school: School,
    path: str | os.PathLike[str],
    first: int,
    last: int,
    *,
    fps: float = 24,
    look: FishLook | None = None,
    splashes: bool = True,
    metres_per_unit: float = 1,
    from_zero: bool = False,
    progress: Progress | None = None,
) -> list[str]:
    """Writes a school in metres with Y up, and returns sentences about whatever was left out.

    All fish share one mesh, which is skinned to four joints. Hidden fish are left out. Cancelling writes
    nothing.

    Args:
        school: It may have any up direction.
        path: A .glb, or a .gltf, which gets a .bin beside it.
        first: The first frame. Frame 0 is the school's time 0.
        last: The last, which is included.
        fps: Frames a second. There is a key on each.
        look: By default the flying fish.
        splashes: Whether to write the spray and the splash points.
        metres_per_unit: The length of the school's unit.
        from_zero: Whether the first frame is at the file's time 0. It always is if it is negative.
        progress: Hears the share done, and returns False to cancel.
    """
    return bake_schools(
        [Species("School", school, look, splashes)],
        path,
        first,
        last,
        fps=fps,
        metres_per_unit=metres_per_unit,
        from_zero=from_zero,
        progress=progress,
    )
