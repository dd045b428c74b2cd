"""Finds what each school could not keep.

That takes swimming through the whole shot, so for the panel it goes a little at a time, while nothing plays.
"""

import math
import time
import weakref
from dataclasses import dataclass, field

import bpy
import numpy as np

from ..common import in_words, jostle
from . import census, handlers, telling
from .simulation import Simulation, simulation_of

#: The search works for about this many seconds at a time, and rests for as long.
_SLICE = 0.02
#: With nothing to search, or just after an edit, the timer waits this many seconds.
_WAIT = 0.5
#: The engine is asked about this many fish times frames at once, which takes it about a slice.
_FISH_FRAMES = 20_000


def _can_miss(shot: jostle.ShotDescription) -> bool:
    directed = any(one["leaps"] or one["marks"][0] for one in shot.overrides.values())
    return bool(directed or shot.moving_obstacles or shot.yields_to or np.size(shot.bursts))


def between(simulation: Simulation, first: float, last: float) -> list[str]:
    """Returns sentences about the misses on these frames, and on those between them."""
    shot = simulation.description
    if shot is None or not _can_miss(shot):
        return []
    return jostle.describe_misses(
        simulation.school.misses(first / shot.fps, (last + 0.5) / shot.fps), shot.fps
    )


@dataclass
class Search:
    """It has covered the frames before `reached`, and is done when that has passed `last`."""

    made_for: object
    reached: float
    last: float
    found: list[jostle.Miss] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)

    @property
    def is_done(self) -> bool:
        return self.reached > self.last

    def go_on(self, school: jostle.School, shot: jostle.ShotDescription) -> None:
        frames, deadline = math.ceil(_FISH_FRAMES / max(shot.settings["count"], 1)), time.monotonic() + _SLICE
        try:
            while not self.is_done and time.monotonic() < deadline:
                end = min(self.reached + frames, self.last + 0.5)
                self.found += school.misses(self.reached / shot.fps, end / shot.fps)
                self.reached = end
            self.sentences = jostle.describe_misses(self.found, shot.fps)
        except ValueError as error:
            self.reached, self.sentences = math.inf, [in_words(error)]


_searches: weakref.WeakKeyDictionary[Simulation, Search] = weakref.WeakKeyDictionary()


def _subject(simulation: Simulation, scene: bpy.types.Scene) -> object:
    return simulation.state, scene.frame_start, scene.frame_end


def search_of(school: bpy.types.Object, scene: bpy.types.Scene) -> Search | None:
    """Returns the search of the scene's frames as far as it has got, or None if nothing can be missed."""
    simulation = simulation_of(school)
    if simulation.error or simulation.description is None or not _can_miss(simulation.description):
        return None
    made_for = _subject(simulation, scene)
    if simulation not in _searches or _searches[simulation].made_for != made_for:
        _searches[simulation] = Search(made_for, scene.frame_start, scene.frame_end)
        _rest()
    return _searches[simulation]


def _search() -> float | None:
    if not handlers.is_idle():
        return _WAIT
    scene = bpy.context.scene
    for obj in census.schools_in(scene):
        simulation, search = simulation_of(obj), _searches.get(simulation_of(obj))
        is_current = search and search.made_for == _subject(simulation, scene)
        if search and is_current and simulation.description and not search.is_done:
            before = search.sentences
            search.go_on(simulation.school, simulation.description)
            if search.is_done or search.sentences != before:
                telling.redraw_panels()
            return _SLICE
    return None


def _rest() -> None:
    """Starts the timer again, so that the search never competes with a drag."""
    unregister()
    bpy.app.timers.register(_search, first_interval=_WAIT)


_rendered: dict[str, list[int]] = {}


def _note_frame(scene: bpy.types.Scene, *_: object) -> None:
    _rendered.setdefault(scene.name_full, []).append(scene.frame_current)


def _log_render(scene: bpy.types.Scene, *_: object) -> None:
    """A farm has no panel, so its log is told about the frames that it has rendered."""
    frames = _rendered.pop(scene.name_full, [])
    for obj in census.schools_in(scene) if frames and bpy.app.background else ():
        simulation = simulation_of(obj)
        if not simulation.error:
            for sentence in simulation.notes_at(max(frames)) + between(simulation, min(frames), max(frames)):
                telling.log(obj, sentence)


def unregister() -> None:
    if bpy.app.timers.is_registered(_search):
        bpy.app.timers.unregister(_search)


HANDLERS = (("render_post", _note_frame), ("render_complete", _log_render), ("render_cancel", _log_render))
