"""Keeps the engine's shot for each school up to date. It is only a cache of what is in the file."""

import enum
import re

import bpy

from ..common import frames_a_second, jostle
from . import fingerprints, instancer, readings, takes
from .description import Obstacles, cover_scene, describe
from .inputs import Inputs, Span
from .look import Look
from .roles import is_school
from .settings import VERSION

#: How the engine's refusals point at an entry of a list.
_NUMBERED = re.compile(r"\w+\[\d+\]( matrices)?")


class Reach(enum.IntEnum):
    """How much may be done to read a school's inputs, at the moment."""

    CURVES = 0  # Nothing may be evaluated.
    SCRATCH_SCENE = 1
    REAL_SCENE = 2


class Simulation:
    """One school's shot, and what is known of its inputs.

    Attributes:
        error: Why the school does not swim.
        notice: What is said once about a school from another release.
        awaited: The names of the objects that must be sampled before the shot is up to date.
        stored: A sentence that says what the water stores.
    """

    def __init__(self) -> None:
        self.shot = jostle.Shot()
        self.description: jostle.ShotDescription | None = None
        self.error = self.notice = self.stored = ""
        self.awaited: list[str] = []
        self.look = Look()
        # It changes whenever the fish may, also through a school that they yield to.
        self.state: object = None
        self._locator_seen: tuple[float, ...] | None = None
        self._read_for: object = None
        self._refusal = ""
        self._water_ends: int | None = None
        self._obstacles: Obstacles | None = None
        self._passes: list[Inputs] = []  # Those of the latest description.
        self._held: list[object] = []  # Keeps alive all that was read, until a description succeeds.

    @property
    def school(self) -> jostle.School:
        return self.shot.school

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for inputs in self._passes for note in inputs.notes))

    def notes_at(self, frame: float) -> list[str]:
        """Returns the notes, and any that holds only from some frame on."""
        if self._water_ends is None or frame <= self._water_ends:
            return self.notes
        return [
            f"The fish take the water as still after frame {self._water_ends}. Raise Sample Until.",
            *self.notes,
        ]

    @property
    def readings(self) -> list[readings.Reading]:
        return [reading for inputs in self._passes for reading in inputs.used.values()]

    def doubt(self, edited: set[int] | None = None) -> None:
        """Has the inputs read again that depend on the data blocks at these addresses, or all of them."""
        if edited is None or self._refusal or any(not edited.isdisjoint(one.blocks) for one in self._passes):
            self._read_for = None
        if edited is None or (self._obstacles and not edited.isdisjoint(self._obstacles.inputs.blocks)):
            self._obstacles = None

    def start_over(self) -> None:
        """After undo the file may hold other points and poses, and the locator was not moved by hand."""
        self._locator_seen = None
        self.look.start_over()
        self.doubt()

    def steer(self, obj: bpy.types.Object, scene: bpy.types.Scene, is_playing: bool) -> None:
        """A free locator that moves during playback is recorded. Any other move ends the take."""
        now = takes.free_place(obj.jostle_school.locator)
        seen, self._locator_seen = self._locator_seen, now
        if seen and now and seen != now and is_playing:
            takes.record(obj, seen, now, scene.frame_current_final, frames_a_second(scene))
            self._read_for = None
        elif (now is None or seen not in (None, now)) and takes.clear(obj):
            self._read_for = None

    def upgrade(self, obj: bpy.types.Object) -> None:
        settings = obj.jostle_school
        if settings.version > VERSION:  # This comes before anything that it stores is touched.
            raise ValueError("this school was saved by a newer Jostle")
        if settings.version < 2:
            takes.drop_sampled_keys(obj)
        if settings.version < VERSION:
            settings.version = VERSION
        if notice := jostle.motion_notice(settings.motion):
            self.notice, settings.motion = notice, jostle.SCHOOL_MOTION

    def update(self, obj: bpy.types.Object, scene: bpy.types.Scene, reach: Reach) -> None:
        """The schools that it yields to must be up to date. If nothing was edited, this is quick."""
        leaders = [simulation_of(one) for one in leaders_of(obj)]
        cover_scene(obj.jostle_school, scene)
        span, own = Span.of(obj, scene), fingerprints.of_settings(obj)
        scenery = fingerprints.of_property(scene, "gravity").digest, span.fps, scene.as_pointer()
        wanted = own, scenery, [(one, one.shot.revision) for one in leaders]
        if any(span.needed > inputs.holds_until for inputs in self._passes):
            self.doubt()
        if wanted != self._read_for or (self.awaited and reach > Reach.CURVES):
            self._read_for, self._refusal, self.awaited = wanted, "", []
            fingerprints.forget({obj.as_pointer()})
            try:
                self._read(obj, scene, span, reach, [one.school for one in leaders])
                blocks, awaited = self.look.read(obj, scene, may_evaluate=reach > Reach.CURVES)
                self._passes[0].blocks |= blocks
                self.awaited += awaited
                self._passes[0].notes += instancer.faults(obj)
            except ValueError as error:
                self._refusal = str(error)
            except BaseException:
                self._read_for = None
                raise
        if self._refusal:
            raise ValueError(self._refusal)
        self.state = self.shot.revision, [one.state for one in leaders]

    def _describe(
        self, obj: bpy.types.Object, scene: bpy.types.Scene, span: Span, leaders: list[jostle.School]
    ) -> jostle.ShotDescription:
        collection, inputs = obj.jostle_school.obstacles, Inputs(span)
        obstacles = Obstacles(collection, span)
        if self._obstacles and self._obstacles.source == obstacles.source:
            obstacles = self._obstacles
        self._passes = [inputs, obstacles.inputs]
        if obstacles is not self._obstacles:
            obstacles.read(collection)
            self._obstacles = None if obstacles.inputs.requests else obstacles
        description, self.stored = describe(obj, scene, inputs, obstacles, leaders)
        return description

    def _read(
        self,
        obj: bpy.types.Object,
        scene: bpy.types.Scene,
        span: Span,
        reach: Reach,
        leaders: list[jostle.School],
    ) -> None:
        description = self._describe(obj, scene, span, leaders)
        if requests := [one for inputs in self._passes for one in inputs.requests.values()]:
            if reach < max(Reach.REAL_SCENE if one.is_simulated else Reach.SCRATCH_SCENE for one in requests):
                self.awaited = sorted({one.sampler.obj.name for one in requests})
                return
            self._held += readings.sample(requests, scene)
            description = self._describe(obj, scene, span, leaders)
        self._held = [*self._passes]
        try:
            self.shot.update(description)
        except ValueError as error:
            names = self._passes[0].names | self._passes[1].names
            raise ValueError(_NUMBERED.sub(lambda one: names.get(one[0], one[0]), str(error))) from None
        self.description = description
        moves = description.surface and len(description.surface.times) > 1
        self._water_ends = obj.jostle_school.surface_end if moves else None


_simulations: dict[str, Simulation] = {}


def simulation_of(obj: bpy.types.Object) -> Simulation:
    """By name, since undo moves objects in memory."""
    if obj.name_full not in _simulations:
        _simulations[obj.name_full] = Simulation()
    return _simulations[obj.name_full]


def all_simulations() -> list[Simulation]:
    return list(_simulations.values())


def forget_all_but(schools: list[bpy.types.Object]) -> None:
    for name in _simulations.keys() - {obj.name_full for obj in schools}:
        del _simulations[name]


def leaders_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    chosen = list(dict.fromkeys(one.object for one in obj.jostle_school.yields_to if one.object))
    for one in chosen:
        if not is_school(one):
            raise ValueError(f'"{obj.name}" yields to "{one.name}", which is no school')
    return chosen


def with_leaders(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """Returns the school and all that it depends on, each after those that it yields to."""
    schools = [obj]
    for school in schools:  # The list grows as it is walked.
        schools += [leader for leader in leaders_of(school) if leader not in schools]
    by_name = {school.name_full: school for school in schools}
    graph = {name: [leader.name_full for leader in leaders_of(school)] for name, school in by_name.items()}
    return [by_name[name] for name in jostle.yielding_order(graph, obj.name_full)]
