"""Gives what a school reads from the scene as keys over the whole shot, whatever the current frame."""

import functools
import hashlib
import math
from collections.abc import Callable
from typing import NamedTuple

import bpy
import numpy as np

from ..common import Floats, frames_a_second, jostle
from ..meshes import geometry_of
from . import curves, fingerprints, pieces, readings, samplers
from .fingerprints import Fingerprint, Trait
from .readings import Reading, Request
from .samplers import Arrays, Sampler

#: Fish see what is coming, and plan for marks around it. So inputs are sampled for this many seconds past the
#: last frame, and then the scene's range changes no fish. Water is too large for that, and has its own end.
LOOK_AHEAD = 20.0
#: A frame past the end of the scene lengthens the shot by this many more, so that the next frame need not.
_EXTENSION = 250
#: A stray key far beyond the shot is not sampled up to.
_MOST_FRAMES = 100_000
_UNMOVED = {"frames": np.zeros(1), "values": np.eye(4)[None]}


def last_frame(scene: bpy.types.Scene, first: int) -> int:
    """Returns the last frame that the scene renders or previews, but none before `first`."""
    return int(max(first, scene.frame_end, scene.frame_preview_end if scene.use_preview_range else first))


class Span(NamedTuple):
    """The frames that a school's inputs are sampled over. What was sampled as far as `needed` will do."""

    first: int
    needed: int
    last: int
    fps: float

    @staticmethod
    def of(school: bpy.types.Object, scene: bpy.types.Scene) -> "Span":
        first, fps = school.jostle_school.start_frame, frames_a_second(scene)
        end = last_frame(scene, first)
        beyond = max(math.floor(scene.frame_current_final) - end, 0)
        needed = end + beyond + math.ceil(LOOK_AHEAD * fps)
        return Span(first, needed, needed + _EXTENSION * bool(beyond), fps)


def _surface_of(arrays: Arrays) -> jostle.WaterSurface:
    return jostle.WaterSurface(arrays["frames"], arrays["values"] + arrays["origin"], arrays["triangles"])


def _is_bare(obj: bpy.types.Object) -> bool:
    """Returns whether the object shows its mesh just as it is stored."""
    changed = obj.modifiers or obj.instance_type != "NONE" or obj.parent_type in ("ARMATURE", "LATTICE")
    return bool(obj.type == "MESH" and not changed and obj.data.shape_keys is None)


class Inputs:
    """One pass over a school's inputs.

    What is not sampled yet is listed in `requests`, and a placeholder is returned for it. So the answers
    count only if there are no requests afterwards.

    Attributes:
        used: The readings that are worth saving.
        blocks: The addresses of the data blocks that the answers depend on.
        notes: Sentences for the artist about what could not be taken as it is.
        holds_until: The answers must be asked for again when a later frame than this is needed.
        names: What to call a thing that the engine refuses by its number, such as "shapes[2]".
    """

    def __init__(self, span: Span) -> None:
        self.span = span
        self.requests: dict[str, Request] = {}
        self.used: dict[str, Reading] = {}
        self.blocks: set[int] = set()
        self.notes: list[str] = []
        self.holds_until = math.inf
        self.names: dict[str, str] = {}
        self._bare_meshes: dict[str, Reading] = {}

    def _read(
        self,
        kind: str,
        obj: bpy.types.Object,
        fingerprint: Fingerprint,
        sampler: Callable[[bpy.types.Object, Floats], Sampler],
        from_curves: Callable[[Floats], Arrays] | None = None,
        *,
        step: int | None = 1,
        until: int | None = None,
    ) -> Reading | None:
        """With no `step`, only the first frame is read. `until` takes the place of the span's end."""
        self.blocks |= fingerprint.blocks
        first, needed, last, fps = self.span
        if until is not None:
            needed = last = until
        moves = Trait.MOVES in fingerprint.traits and step is not None
        name = hashlib.sha1(repr((kind, fingerprint.digest, first, fps, step)).encode()).hexdigest()
        reading = readings.find(name, needed)
        if reading is None:
            frames = np.array([first], float)
            if moves:
                frames = jostle.tracks.frames_to_sample(first, last + (step or 1) - 2)[::step]
            holds_until = last if moves else math.inf
            if from_curves is None or Trait.COMPUTED in fingerprint.traits:
                simulated = Trait.SIMULATED in fingerprint.traits
                self.requests[name] = Request(name, holds_until, sampler(obj, frames), simulated)
                return None
            reading = readings.keep(Reading(name, holds_until, from_curves(frames)))
        self.used[name] = reading
        if until is None:
            self.holds_until = min(self.holds_until, reading.last)
        if reading.error:
            raise ValueError(f'"{obj.name}" {reading.error}')
        return reading

    def matrices(self, obj: bpy.types.Object) -> Arrays:
        """Returns "frames", and as "values" the object's world matrix at each."""

        def from_curves(frames: Floats) -> Arrays:
            # An obstacle that sets off only after the shot is still a moving one, however long the shot is.
            until = min(curves.last_key(obj), frames[0] + _MOST_FRAMES)
            if len(frames) > 1 and until > frames[-1]:
                frames = jostle.tracks.frames_to_sample(frames[0], until)
            return samplers.matrix_keys(frames, curves.matrices_at(obj, frames))

        fingerprint = fingerprints.of_placement(obj)
        if not fingerprint.traits:
            self.blocks |= fingerprint.blocks
            frames = np.array([self.span.first], float)
            return {"frames": frames, "values": np.array(curves.matrices_at(obj, frames)[0])[None]}
        reading = self._read("matrices", obj, fingerprint, samplers.MatrixSampler, from_curves)
        return reading.arrays if reading else _UNMOVED

    def positions(self, obj: bpy.types.Object | None) -> tuple[Floats, Floats]:
        if obj is None:
            return np.zeros(0), np.zeros((0, 3))
        keys = self.matrices(obj)
        return jostle.tracks.thinned(keys["frames"], keys["values"][:, :3, 3])

    def position_at(self, obj: bpy.types.Object, frame: float) -> list[float]:
        frames, points = self.positions(obj)
        return [float(np.interp(frame, frames, axis)) for axis in points.T]

    def numbers(self, school: bpy.types.Object, name: str) -> tuple[Floats, Floats]:
        """Returns the keys of one of the school's controls. A choice comes as its number."""
        path = f"jostle_school.{name}"

        def from_curves(frames: Floats) -> Arrays:
            return samplers.keys_of(frames, curves.values_at(school, path, frames)[:, 0])

        sampler = functools.partial(samplers.PropertySampler, path=path)
        reading = self._read(path, school, fingerprints.of_property(school, path), sampler, from_curves)
        return (reading.arrays["frames"], reading.arrays["values"]) if reading else (np.zeros(1), np.zeros(1))

    def path(self, curve: bpy.types.Object | None) -> tuple[Floats, bool]:
        """Returns the points of a path, and whether it is a loop."""

        def from_curves(frames: Floats) -> Arrays:
            assert curve
            return samplers.path_of(curve.data, curves.matrices_at(curve, frames)[0])

        if curve is None:
            return np.zeros((0, 3)), False
        fingerprint = fingerprints.of_whole(curve)
        if moves := Trait.MOVES in fingerprint.traits:
            self.notes.append(
                f'The path "{curve.name}" is animated, but is taken as it is on the Start Frame.'
            )
        quick = None if moves or samplers.is_nurbs(curve.data) else from_curves
        reading = self._read("path", curve, fingerprint, samplers.PathSampler, quick, step=None)
        return (reading.arrays["points"], bool(reading.arrays["closed"])) if reading else self.path(None)

    def surface(self, school: bpy.types.Object) -> tuple[jostle.WaterSurface | None, str]:
        """Also returns a sentence that says what it stores."""
        settings = school.jostle_school
        water, until = settings.water, settings.surface_end
        # Another end gives another take. A linked school cannot store its end, so what was saved stands.
        kind = "surface" if school.library else f"surface until {until}"
        fingerprint, step = fingerprints.of_whole(water), settings.surface_step
        reading = self._read(kind, water, fingerprint, samplers.SurfaceSampler, step=step, until=until)
        if reading is None:
            return None, ""
        keys, points, _ = reading.arrays["values"].shape
        frames = "1 frame" if keys == 1 else f"{keys:,} frames"
        stored = f"{frames} of {points:,} points: {reading.size / 1e6:,.1f} MB in the file"
        return reading.made(water, _surface_of), stored

    def _bare_mesh(self, obj: bpy.types.Object) -> jostle.Mesh | None:
        """The file has this mesh already, so its reading is not saved."""
        data = obj.data
        fingerprint = fingerprints.of_contents(data)
        self.blocks |= fingerprint.blocks
        name = f"bare {fingerprint.digest}"
        reading = self._bare_meshes[name] = readings.find(name, 0) or readings.keep(
            Reading(name, math.inf, {})
        )
        return reading.made(obj, lambda _: pieces.mesh_of(*geometry_of(data))) if data.polygons else None

    def pieces(self, obj: bpy.types.Object) -> list[jostle.MovingObstacle]:
        """Returns the object's own mesh and those that it instances, each with its keys."""
        self.blocks.add(obj.as_pointer())
        if _is_bare(obj) and not obj.data.animation_data:
            mesh, keys = self._bare_mesh(obj), self.matrices(obj)
            return [jostle.MovingObstacle(mesh, keys["frames"], keys["values"])] if mesh else []
        if obj.type in ("EMPTY", "ARMATURE", "LATTICE", "CAMERA", "LIGHT") and not obj.instance_collection:
            return []
        may_deform = Trait.MOVES in fingerprints.of_contents(obj).traits
        sampler = functools.partial(pieces.PieceSampler, may_deform=may_deform)
        reading = self._read("pieces", obj, fingerprints.of_whole(obj), sampler)
        if reading is None:
            return []
        if reading.arrays.get("deforms"):
            self.notes.append(f'"{obj.name}" deforms, so the fish take it in its rest shape.')
        if reading.arrays.get("flickers"):
            self.notes.append(f'Parts of "{obj.name}" come and go, but the fish take them as always there.')
        return reading.made(obj, pieces.obstacles_of)
