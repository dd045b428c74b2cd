"""Saves a shot as settings for the command line, and reads the geometry that goes with them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import _engine, controls
from ._arguments import Floats, integers, number
from ._direction import WaterSurface, moving_obstacles_of
from ._mesh import Mesh
from ._shot import Shot, ShotDescription


@dataclass(frozen=True, eq=False)
class SchoolToSave:
    """One school for `save_settings`.

    Attributes:
        shot: What it does.
        name: What it is called. The bake names a school after this if another yields to it.
        settings: More of the command line's settings by name, such as "fish_forward".
        files: Settings that name a file, such as "fish". Each file is copied beside the settings, so it must
            be whole in itself, as a .glb or a .usdz is.
    """

    shot: Shot | ShotDescription
    name: str = "School"
    settings: Mapping[str, controls.Value] = field(default_factory=dict)
    files: Mapping[str, str | os.PathLike[str]] = field(default_factory=dict)


def _row(
    school: SchoolToSave, name: str
) -> tuple[str, _engine.Shot, dict[str, controls.Value], dict[str, Path]]:
    if not isinstance(school, SchoolToSave):
        raise ValueError(f"{name} must be a jostle.SchoolToSave, not {type(school).__name__}")
    shot = school.shot if isinstance(school.shot, Shot) else Shot(school.shot)
    files = {setting: Path(file) for setting, file in school.files.items()}
    return str(school.name), shot._handle, dict(school.settings), files


def save_settings(
    path: str | os.PathLike[str],
    school: Shot | ShotDescription | SchoolToSave,
    *,
    frames: tuple[int, int] = (1, 120),
    fps: float = 24,
    metres_per_unit: float = 1,
    others: Sequence[SchoolToSave] = (),
) -> list[Path]:
    """Writes a file from which `jostle school --settings` bakes the same take, to the bit.

    Meshes, the water and other schools go into files beside it. Returns all that it wrote, with `path` first.
    No file is replaced until all have been written.

    Args:
        path: A name that ends in .toml.
        school: Its up direction must be +Y or +Z.
        frames: The first and the last frame to bake.
        fps: The frames in a second of the bake. The take is the same at any rate.
        metres_per_unit: The length of the scene's unit.
        others: The schools that it yields to, and those that they yield to, each with its `Shot`.
    """
    main = school if isinstance(school, SchoolToSave) else SchoolToSave(school)
    rows = [_row(main, "school"), *(_row(one, f"others[{k}]") for k, one in enumerate(others))]
    first, last = integers(frames, "frames", 2).tolist()
    return _engine.save_settings(
        Path(path), rows, first, last, number(fps, "fps"), number(metres_per_unit, "metres_per_unit")
    )


class SavedGeometry:
    """What a geometry file holds, in the forms that a `ShotDescription` takes. Its times are seconds."""

    def __init__(self, path: Path) -> None:
        try:
            fixed, moving, water, shapes, self.checksum = _engine.read_geometry(path.read_bytes())
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        self.obstacles = list(map(_placed, fixed))
        self.moving_obstacles = moving_obstacles_of(moving)
        self.surface = WaterSurface._wrap(*water) if water else None
        #: By the names that the settings give them.
        self.shapes = {f"saved mesh {k}": _placed(shape) for k, shape in enumerate(shapes, 1)}


def _placed(row: tuple[_engine.Mesh, Floats]) -> tuple[Mesh, Floats]:
    return Mesh._wrap(row[0]), row[1].reshape(4, 4)
