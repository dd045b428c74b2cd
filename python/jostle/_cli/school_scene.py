"""What a scene gives a school: obstacles, water, locators and shapes. Times are frames."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._arguments import Floats
from .._direction import MovingObstacle, WaterSurface
from .._files import Document
from .._files.document import Up
from .._files.models import Fitted, Space
from .._layout import Geometry, Layout
from .._layout.animation import Animation, Placed, only, placed
from .._layout.layout import lineage
from .._layout.matrices import transformed
from .._layout.names import AmbiguousNameError, find
from .._mesh import Mesh

#: Of all moving obstacles together. Each is held in 128 bytes, several times over.
MAX_OBSTACLE_KEYS = 2_000_000


class Obstacles:
    """The fixed ones are meshes with their matrices, and the moving ones are listed by name."""

    def __init__(self) -> None:
        self.fixed: list[tuple[Mesh, Floats]] = []
        self.moving: dict[str, MovingObstacle] = {}


def _without_holds(times: Floats, matrices: Floats) -> tuple[Floats, Floats]:
    """A hold keeps only its two ends."""
    changes = (matrices[1:] != matrices[:-1]).any(axis=(1, 2))
    kept = np.r_[True, changes[1:] | changes[:-1], True]
    return times[kept], matrices[kept]


def up_and_metres(
    settings: Mapping[str, Any], document: Document | None, up_flag: str | None
) -> tuple[Up, float]:
    """The settings' numbers are never converted, so what they state must agree with what the scene states."""
    axes: dict[str | None, Up] = {"y": (0, 1, 0), "z": (0, 0, 1), None: (0, 1, 0)}
    up, metres = (document.layout.up, document.layout.metres_per_unit) if document else (axes[up_flag], 1)
    own_up, own_metres = (
        axes[settings["up"]] if "up" in settings else up,
        settings.get("metres_per_unit", metres),
    )
    if (up_flag or (document and document.states_up)) and tuple(own_up) != tuple(up):
        other = "--up" if up_flag else "the scene"
        raise ValueError(f"the settings are for {settings['up']} up, but {other} has the other axis up")
    # Some hosts keep the unit in single precision.
    if document and document.states_unit and not math.isclose(own_metres, metres, rel_tol=1e-6):
        raise ValueError(f"metres_per_unit is {own_metres:g}, but the scene's is {metres:g}")
    if document:
        document.layout.up = own_up
    return own_up, own_metres


class SchoolScene:
    """Everything is sampled over its own keys, so that no take depends on the frames that are baked.

    Args:
        metres: The length of the unit, if the settings state it.

    Attributes:
        left_out: For each name that was used, what was not followed of the way that it changes.
    """

    def __init__(
        self,
        document: Document | None,
        fps: float,
        up: tuple[float, float, float],
        read_model: Callable[[Path, Space], Fitted],
        metres: float | None = None,
    ) -> None:
        self._document, self.fps, self.up, self._read_model = document, fps, up, read_model
        self.space = Space(up, metres) if metres else Space.of(document) if document else Space(up)
        self.animation = document.animation() if document else Animation()
        self._layouts = list(
            filter(None, [document.layout if document else None, self.animation.latecomers()])
        )
        self._meshes: dict[int, Mesh] = {}
        self.left_out: dict[str, str] = {}

    def _frames(self, times: Floats) -> Floats:
        return times * self.fps / self.animation.rate

    def _time(self, frame: float) -> Floats:
        return np.array([frame * self.animation.rate / self.fps])

    def frame(self, seconds: float) -> float:
        """Returns a time as a report gives it, without the last digits that division leaves."""
        return round(seconds * self.fps, 9)

    def is_drawn(self, name: str) -> bool:
        return any(layout.rows(name) for layout in self._layouts)

    def _named(self, pattern: str, role: str) -> dict[str, list[Placed]]:
        """Returns the shapes of each thing that a pattern means. It may be hidden, or a guide."""
        if self._document is None:
            raise ValueError(f"{role} is {pattern}, but there is no --scene to find it in")
        layout = self._document.layout
        try:
            layouts = dict.fromkeys(find(layout, [pattern]), layout)
        except AmbiguousNameError:
            raise
        except ValueError as error:
            if not (layouts := self._document.hidden(pattern)):
                raise ValueError(f"{role}: {error}") from None
        return {name: [placed(one, row) for row in one.rows(name)] for name, one in layouts.items()}

    def names(self, pattern: str, role: str) -> list[str]:
        return list(self._named(pattern, role))

    def _note_unplayed(self, names: Collection[str]) -> None:
        """These are followed in full where the format's animation is read, and otherwise not at all."""
        if not self.animation.is_played:
            above = {one for name in names for one in lineage(name)}
            self.left_out |= {name: why for name, why in self.animation.left_out.items() if name in above}

    def locator(self, pattern: str, frame: float | None = None) -> tuple[str, Floats, Floats]:
        """Returns its full name, frames and points: for one frame, or else for its whole animation."""
        name = self.animation.locator(pattern)
        self._note_unplayed([name])
        times = self.animation.key_times(name) if frame is None else self._time(frame)
        times = times if len(times) else np.zeros(1)
        return name, self._frames(times), np.asarray(self.animation.origins(name, times))

    def water(self, pattern: str) -> tuple[list[str], WaterSurface]:
        """Returns the full names that a pattern means, and all their shapes as one surface, in seconds."""
        named = self._named(pattern, "the surface")
        shapes = [shape for group in named.values() for shape in group]
        self._note_unplayed([shape.name for shape in shapes])
        try:
            times, points, triangles = self.animation.world_mesh(shapes, WaterSurface.check_size)
            return list(named), WaterSurface(self._frames(times) / self.fps, points, triangles)
        except ValueError as error:
            raise ValueError(f"the surface {pattern}: {error}") from error

    def shape(self, source: str | Path, frame: float, scale: float) -> tuple[list[str], Mesh]:
        """Returns the names that it takes from the scene, and a mesh as it stands then, about its origin."""
        if isinstance(source, Path):
            geometry = self._read_model(source, self.space).model.geometry()
            return [], Mesh(geometry.points * scale, geometry.triangles)
        named, time, animation = self._named(source, "a shape"), self._time(frame), self.animation
        shapes = named[name := only(list(named), source)]
        self._note_unplayed([shape.name for shape in shapes])
        parts = [
            transformed(animation.points(shape, time[0]), animation.matrices(shape, time)[0])
            for shape in shapes
        ]
        starts, points = np.cumsum([0, *map(len, parts)]), np.concatenate(parts)
        triangles = [shape.geometry.triangles + start for shape, start in zip(shapes, starts, strict=False)]
        if (origin := animation.origins(name, time)) is None:
            origin = (points.min(axis=0) + points.max(axis=0)) / 2
        return [name], Mesh((points - origin) * scale, np.concatenate(triangles))

    def _mesh(self, geometry: Geometry) -> Mesh:
        if id(geometry) not in self._meshes:
            self._meshes[id(geometry)] = Mesh(*geometry)
        return self._meshes[id(geometry)]

    def _moving(self, layout: Layout, rows: Sequence[int], into: Obstacles) -> list[int]:
        """Adds those of the rows that move, and returns them."""
        try:
            moving = [row for row in rows if self.animation.moves(layout.names[row])]
            keyed = [self.animation.key_times(layout.names[row]) for row in moving]
            if (keys := sum(map(len, keyed))) > MAX_OBSTACLE_KEYS:
                raise ValueError(
                    f"{len(moving):,} shapes move, such as {layout.names[moving[0]]}, and their {keys:,} "
                    f"keys are past the limit of {MAX_OBSTACLE_KEYS:,}"
                )
            for row, times in zip(moving, keyed, strict=True):
                shape = placed(layout, row)
                track = _without_holds(self._frames(times), self.animation.matrices(shape, times))
                into.moving[shape.name] = MovingObstacle(self._mesh(shape.geometry), *track)
        except ValueError as error:
            raise ValueError(f"{error}; --ignore leaves a thing out of the obstacles") from error
        return moving

    def obstacles(self, ignored: Collection[str]) -> Obstacles:
        """Returns every shape that is ever drawn, but for baked schools and those beneath some full names."""
        found, animation = Obstacles(), self.animation
        ignored = {*ignored, *animation.schools}
        for layout in self._layouts:
            kept = np.ones(len(layout.names), np.bool_)
            for name in ignored:
                kept[layout.rows(name)] = False
            for name, why in animation.left_out.items():
                if kept[layout.rows(name)].any():
                    self.left_out[name] = why
            rows = sorted({row for name in animation.moving for row in layout.rows(name) if kept[row]})
            kept[self._moving(layout, rows, found)] = False
            meshes = (self._mesh(layout.meshes[index]) for index in layout.mesh_indices[kept].tolist())
            found.fixed += zip(meshes, layout.matrices[kept], strict=True)
        # An instancer that is empty at first has no rows to be named by.
        self.left_out |= {
            name: animation.left_out[name] for name in animation.unfilled if ignored.isdisjoint(lineage(name))
        }
        return found
