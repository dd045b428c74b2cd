"""Turns one school's settings, and the names that they use in the scene, into a `ShotDescription`."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .. import controls
from .._arguments import ANY, Floats, floats, integer, number
from .._direction import Shape
from .._school_data import Repeller
from .._school_input import KEYABLE, Keys
from .._shot import ShotDescription
from . import options
from .school_scene import SchoolScene
from .school_settings import CONTROLS, DEFAULTS, SHAPES, Settings


def _order(frames: Sequence[float] | Floats, what: str) -> list[int]:
    """Each key states its frame, so they may be given in any order, but no two may share one."""
    order = np.argsort(frames, kind="stable")
    ascending = np.asarray(frames)[order]
    if len(twice := ascending[1:][np.diff(ascending) == 0]):
        raise ValueError(f"{what} has two keys on frame {twice[0]:g}")
    return list(order.tolist())


def _point_keys(rows: Any, what: str) -> tuple[Floats, Floats]:  # noqa: ANN401
    """Returns frames and points, from rows of frame, x, y and z."""
    keys = floats(rows, what, ANY, 4)
    keys = keys[_order(keys[:, 0], what)]
    return keys[:, 0], keys[:, 1:]


def _numbers(words: Sequence[object], advice: str) -> list[float]:
    """A row that holds text as well comes from its flag as words."""
    try:
        return [options.number(str(word)) for word in words]
    except ValueError:
        raise ValueError(f"{advice}, not {' '.join(map(str, words))}") from None


def _repellers(settings: Settings) -> list[Repeller]:
    return [Repeller([0], [row[:3]], row[3]) for row in settings.get("repeller", ())] + [
        Repeller(
            *_point_keys(one.get("keys"), "a repeller's keys"), one.get("radius"), one.get("startle", True)
        )
        for one in settings.get("repellers", ())
    ]


def _control_keys(settings: Settings) -> dict[str, Keys]:
    keyed: dict[str, list[list[float]]] = defaultdict(list)
    for control, *words in settings.get("key", ()):
        if (name := str(control).replace("-", "_")) not in KEYABLE:
            raise ValueError(f"{control} takes no keys; only {', '.join(KEYABLE)} do")
        keyed[name].append(_numbers(words, f"a key of {control} needs a frame and a value"))
    tables = {name: np.array(rows)[_order([row[0] for row in rows], name)] for name, rows in keyed.items()}
    return {name: (table[:, 0], table[:, 1]) for name, table in tables.items()}


class Describer:
    """Reads a school's settings against a scene.

    Attributes:
        description: All but the obstacles, the water, the start and the schools that it yields to.
        locators: The full names of its locator and its marks.
        guides: The full names of all in the scene that directs it, and so is no obstacle.
        shape_names: What the user called the shape of each key.
    """

    def __init__(self, settings: Settings, scene: SchoolScene) -> None:
        self._settings, self._scene = settings, scene
        self.locators: list[str] = []
        self.guides = [name for one in settings.get("ignore", ()) for name in scene.names(one, "ignore")]
        self.shape_names: list[str] = []
        self.target = self._target()
        self.description = ShotDescription(
            settings={name: settings[name] for name in CONTROLS if name in settings},
            keys=_control_keys(settings),
            target=self.target,
            path=settings.get("path", []),
            closed=settings.get("closed", False),
            repellers=_repellers(settings),
            overrides=self._overrides(),
            shapes=self._shapes(),
            bursts=sorted(set(settings.get("burst", ()))),
            burst_spread=(DEFAULTS | settings)["burst_spread"],
            fps=scene.fps,
        )
        self.guides += self.locators

    def _locate(self, pattern: str, frame: float | None = None) -> tuple[Floats, Floats]:
        name, frames, points = self._scene.locator(pattern, frame)
        self.locators.append(name)
        return frames, points

    def _target(self) -> tuple[Floats, Floats]:
        frames, points = _point_keys(self._settings.get("target", []), "target")
        if "target_prim" not in self._settings:
            return frames, points
        if len(frames):
            raise ValueError("give a target or a target prim, not both")
        return self._locate(self._settings["target_prim"])

    def _mark(self, row: object) -> list[float]:
        """Returns a frame and a point, from those or from a frame and the name of a locator."""
        advice = "a mark needs a frame, and then x, y and z or the name of a locator"
        if isinstance(row, list) and len(row) == 2 and isinstance(row[1], str):
            (frame,) = _numbers(row[:1], advice)
            return [frame, *self._locate(row[1], frame)[1][0]]
        if not isinstance(row, list) or len(row) != 4:
            raise ValueError(f"{advice}, not {row}")
        return _numbers(row, advice)

    def _overrides(self) -> dict[int, dict[str, Any]]:
        """All that is said of one fish adds up, whether it comes from tables or from flags."""
        settings, count = self._settings, (DEFAULTS | self._settings)["count"]
        overrides: dict[int, dict[str, Any]] = defaultdict(lambda: {"leaps": [], "marks": []})

        def fish(given: object, what: str) -> dict[str, Any]:
            if not 0 <= (id := integer(given, what)) < count:
                raise ValueError(f"{what} is {id}, but there are {count:,} fish, and the first is 0")
            return overrides[id]

        for table in settings.get("overrides", ()):
            one = fish(table.get("id"), "an override's id")
            for name in table.keys() & controls.OVERRIDE.keys():
                is_switch = controls.OVERRIDE[name].kind == "switch"
                if is_switch and not isinstance(table[name], bool):
                    raise ValueError(f"{name} must be true or false")
                one[name] = table[name] if is_switch else number(table[name], name)
            if "target" in table:
                one["target"] = _point_keys(table["target"], "an override's target")
            one["leaps"] += floats(table.get("leaps", []), "leaps", ANY).tolist()
            marks = table.get("marks", [])
            one["marks"] += map(self._mark, marks if isinstance(marks, list) else [marks])
        for id, frame in settings.get("leap", ()):
            fish(id, "the fish of a leap")["leaps"].append(frame)
        for id, *row in [*settings.get("mark", ()), *settings.get("mark_prim", ())]:
            (id,) = _numbers([id], "a mark begins with the number of a fish")
            fish(id, "the fish of a mark")["marks"].append(self._mark(row))
        for id in settings.get("hide", ()):
            fish(id, "a fish to hide")["hidden"] = True
        for id, one in overrides.items():
            one["leaps"] = sorted(set(one["leaps"]))
            one["marks"] = _point_keys(one["marks"], f"the list of marks of fish {id}")
        return dict(overrides)

    def _shapes(self) -> tuple[list[float], list[Shape]]:
        rows = self._settings.get("shape", ())
        frames = [_numbers(row[:1], "a shape begins with its frame")[0] for row in rows]
        order, shapes = _order(frames, "shape"), list[Shape]()
        if not (scale := self._settings.get("shape_scale", 1)) > 0:
            raise ValueError(f"shape_scale is {scale:g}, but must be positive")
        for k in order:
            source: str | Path = rows[k][1]
            self.shape_names.append(str(source))
            if isinstance(source, str) and source in SHAPES:
                shapes.append(source)
            else:
                try:
                    names, mesh = self._scene.shape(source, frames[k], scale)
                except ValueError as error:
                    if close := difflib.get_close_matches(str(source)[:100].lower(), SHAPES, 1, 0.75):
                        raise ValueError(f"{error}; the shape that needs no mesh is {close[0]}") from error
                    raise
                self.guides += names
                shapes.append(mesh)
        return [frames[k] for k in order], shapes
