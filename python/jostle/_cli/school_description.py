"""Turns one school's settings, and the names that they use in the scene, into a `ShotDescription`."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from .. import controls
from .._arguments import integer
from .._direction import Shape
from .._school_data import Repeller
from .._school_input import Keys
from .._shot import ShotDescription
from .._shot_files import SavedGeometry
from .school_forms import Seconds, Time
from .school_scene import SchoolScene
from .school_settings import CONTROLS, DEFAULTS, SHAPES, Settings

#: A row of a setting, such as a time and a point.
Row: TypeAlias = list[Any]


def _saved_geometry(settings: Settings) -> SavedGeometry | None:
    if (path := settings.get("geometry")) is None:
        return None
    saved = SavedGeometry(path)
    if settings.get("geometry_checksum", saved.checksum) != saved.checksum:
        raise ValueError(
            f"{path} was not saved with these settings, and would give another take; save them again, or "
            "remove geometry_checksum to use it"
        )
    return saved


class Describer:
    """Reads a school's settings against a scene. The times that it gives are in seconds.

    Attributes:
        description: All but the obstacles, the water, the start and the schools that it yields to.
        saved: What its geometry file holds, if it has one.
        locators: The full names of its locator and its marks.
        guides: The full names of all in the scene that directs it, and so is no obstacle.
        shape_names: What the user called the shape of each key.
    """

    def __init__(self, settings: Settings, scene: SchoolScene) -> None:
        self._settings, self._scene = settings, scene
        self.saved = _saved_geometry(settings)
        self.locators: list[str] = []
        self.guides = [name for one in settings.get("ignore", ()) for name in scene.names(one, "ignore")]
        self.shape_names: list[str] = []
        self.target = self._target()
        self.description = ShotDescription(
            settings={name: settings[name] for name in CONTROLS if name in settings},
            keys=self._control_keys(),
            target=self.target,
            path=settings.get("path", []),
            closed=settings.get("closed", False),
            repellers=self._repellers(),
            overrides=self._overrides(),
            shapes=self._shapes(),
            bursts=self._once_each(settings.get("burst", ())),
            burst_spread=(DEFAULTS | settings)["burst_spread"],
        )
        self.guides += self.locators

    def seconds(self, time: Time) -> float:
        return time.count if isinstance(time, Seconds) else time / self._scene.fps

    def _frame(self, time: Time) -> float:
        return time.count * self._scene.fps if isinstance(time, Seconds) else time

    def _once_each(self, times: Iterable[Time]) -> list[float]:
        return sorted(set(map(self.seconds, times)))

    def _in_order(self, rows: Iterable[Row], what: str) -> list[Row]:
        """Each key begins with its time, so they may be given in any order, but no two may share one."""
        ordered = sorted(rows, key=lambda row: self.seconds(row[0]))
        for (time, *_), (next_time, *_) in pairwise(ordered):
            if self.seconds(time) == self.seconds(next_time):
                raise ValueError(f"{what} has two keys on frame {self._frame(time):g}")
        return ordered

    def _keys(self, rows: Iterable[Row], what: str) -> tuple[list[float], list[Any]]:
        """Returns the times, and the number or the point that follows each."""
        ordered = self._in_order(rows, what)
        values = [row[1] if len(row) == 2 else row[1:] for row in ordered]
        return [self.seconds(row[0]) for row in ordered], values

    def _control_keys(self) -> dict[str, Keys]:
        keyed: dict[str, list[Row]] = defaultdict(list)
        for control, *row in self._settings.get("key", ()):
            keyed[control].append(row)
        return {name: self._keys(rows, name) for name, rows in keyed.items()}

    def _repellers(self) -> list[Repeller]:
        return [Repeller([0], [row[:3]], row[3]) for row in self._settings.get("repeller", ())] + [
            Repeller(*self._keys(one["keys"], f"repellers[{k}]"), one["radius"], one.get("startle", True))
            for k, one in enumerate(self._settings.get("repellers", ()))
        ]

    def _locate(self, pattern: str, frame: float | None = None) -> list[Row]:
        name, frames, points = self._scene.locator(pattern, frame)
        self.locators.append(name)
        return list(np.column_stack([frames, points]).tolist())

    def _target(self) -> tuple[list[float], list[Any]]:
        rows = self._settings.get("target", [])
        if "target_prim" in self._settings:
            if rows:
                raise ValueError("give the locator as keys or as a prim, not both")
            rows = self._locate(self._settings["target_prim"])
        return self._keys(rows, "the locator")

    def _mark(self, row: Row) -> Row:
        """Returns a time and a point, from those or from a time and the name of a locator."""
        return [row[0], *self._locate(row[1], self._frame(row[0]))[0][1:]] if len(row) == 2 else row

    def _overrides(self) -> dict[int, dict[str, Any]]:
        """All that is said of one fish adds up, whether it comes from tables or from flags."""
        settings, count = self._settings, (DEFAULTS | self._settings)["count"]
        overrides: dict[int, dict[str, Any]] = defaultdict(lambda: {"leaps": [], "marks": []})

        def fish(id: float, what: str) -> dict[str, Any]:
            if not 0 <= integer(id, what) < count:
                raise ValueError(f"{what} is {int(id)}, but there are {count:,} fish, and the first is 0")
            return overrides[int(id)]

        for k, table in enumerate(settings.get("overrides", ())):
            one = fish(table["id"], f"overrides[{k}].id")
            one |= {name: table[name] for name in controls.OVERRIDE if name in table}
            if "target" in table:
                one["target"] = self._keys(table["target"], f"overrides[{k}].target")
            one["leaps"] += table.get("leaps", [])
            one["marks"] += map(self._mark, table.get("marks", []))
        for id, time in settings.get("leap", ()):
            fish(id, "the fish of a leap")["leaps"].append(time)
        for id, *row in [*settings.get("mark", ()), *settings.get("mark_prim", ())]:
            fish(id, "the fish of a mark")["marks"].append(self._mark(row))
        for id in settings.get("hide", ()):
            fish(id, "a fish to hide")["hidden"] = True
        for id, one in overrides.items():
            one["leaps"] = self._once_each(one["leaps"])
            one["marks"] = self._keys(one["marks"], f"the list of marks of fish {id}")
        return dict(overrides)

    def _shapes(self) -> tuple[list[float], list[Shape]]:
        rows, shapes = self._in_order(self._settings.get("shape", ()), "shape"), list[Shape]()
        if not (scale := self._settings.get("shape_scale", 1)) > 0:
            raise ValueError(f"shape_scale is {scale:g}, but must be positive")
        for time, source in rows:
            self.shape_names.append(str(source))
            if isinstance(source, str) and source in SHAPES:
                shapes.append(source)
            elif self.saved and source in self.saved.shapes:
                mesh, matrix = self.saved.shapes[source]
                shapes.append((mesh, matrix * (scale, scale, scale, 1)))
            else:
                try:
                    names, mesh = self._scene.shape(source, self._frame(time), scale)
                except ValueError as error:
                    if close := difflib.get_close_matches(str(source)[:100].lower(), SHAPES, 1, 0.75):
                        raise ValueError(f"{error}; the shape that needs no mesh is {close[0]}") from error
                    raise
                self.guides += names
                shapes.append(mesh)
        return [self.seconds(time) for time, _ in rows], shapes
