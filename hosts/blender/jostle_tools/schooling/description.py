"""Describes a school to the engine: its settings, and what `Inputs` reads of the objects that they name."""

from collections import Counter
from typing import Any

import bpy
import numpy as np

from ..common import ROLE, UP, frames_a_second, jostle, placement
from ..reader import is_wire
from . import curves, fingerprints, points, takes
from .fingerprints import Trait
from .inputs import Inputs, Span, last_frame
from .roles import is_sheet
from .settings import CONTROLS, DIRECTIONS, FISH_CONTROLS, KEYABLE

_EARTH_GRAVITY = 9.81
#: The water is sampled for this many seconds past the scene's end, so that adding handles changes no fish.
_SPARE_WATER = 3


class Obstacles:
    """A collection of obstacles, read by itself so that dragging a locator does not read it again."""

    def __init__(self, collection: bpy.types.Collection | None, span: Span) -> None:
        self.inputs = Inputs(span)
        self.source = collection.as_pointer() if collection else 0, span.first, span.fps
        self.fixed: list[tuple[jostle.Mesh, Any]] = []
        self.moving: list[jostle.MovingObstacle] = []

    def read(self, collection: bpy.types.Collection | None) -> None:
        objects = collection.all_objects if collection else ()
        for obj in sorted((obj for obj in objects if ROLE not in obj), key=lambda obj: obj.name_full):
            if is_wire(obj):
                self.inputs.blocks.add(obj.as_pointer())
                self.inputs.notes.append(f'"{obj.name}" is displayed as wire, so it is no obstacle.')
                continue
            for piece in self.inputs.pieces(obj):
                matrices = np.asarray(piece.matrices)
                if len(matrices) > 1:
                    self.inputs.names[f"obstacles[{len(self.moving)}] matrices"] = (
                        f'the obstacle "{obj.name}" at its keys'
                    )
                    self.moving.append(piece)
                else:
                    self.inputs.names[f"obstacles[{len(self.fixed)}]"] = f'the obstacle "{obj.name}":'
                    self.fixed.append((piece.mesh, matrices[0]))


def has_surface(settings: bpy.types.PropertyGroup) -> bool:
    """Returns whether the water is sampled. A plain sheet of ours only shows the engine's own water."""
    water = settings.water
    if not (settings.use_surface and water and water.type == "MESH"):
        return False
    return not is_sheet(water) or (not settings.swell_height and _is_reshaped(water))


def cover_scene(settings: bpy.types.PropertyGroup, scene: bpy.types.Scene) -> None:
    """Raises the water's last frame if the scene has outgrown it. A farm's narrower range never lowers it."""
    end = last_frame(scene, settings.start_frame)
    if settings.surface_end <= end and has_surface(settings):
        settings.surface_end = end + round(_SPARE_WATER * frames_a_second(scene))


def _is_reshaped(sheet: bpy.types.Object) -> bool:
    moves = Trait.MOVES in fingerprints.of_placement(sheet).traits
    return bool(sheet.modifiers or sheet.data.shape_keys or moves or any(placement(sheet)[2][:2]))


def _standing_place(inputs: Inputs, obj: bpy.types.Object, advice: str) -> list[float]:
    """Where the school starts, and the water level, are settings: the engine takes no keys for them."""
    keys = inputs.matrices(obj)
    if len(keys["frames"]) > 1:
        while obj.parent and Trait.MOVES in fingerprints.of_placement(obj.parent).traits:
            obj = obj.parent
        raise ValueError(f'"{obj.name}" moves the {advice}')
    return list(keys["values"][0, :3, 3].tolist())


def _water_level(inputs: Inputs, settings: bpy.types.PropertyGroup) -> float:
    water = settings.water
    if water is None:
        return 0
    if has_surface(settings):
        return inputs.position_at(water, settings.start_frame)[2]
    inputs.blocks.add(water.as_pointer())
    if settings.use_surface and is_sheet(water) and _is_reshaped(water):
        inputs.notes.append(
            f'The fish follow the swell and not the shape of "{water.name}". Set Swell Height to 0.'
        )
    return _standing_place(inputs, water, "water; use a mesh as the water, and tick Follow Its Surface")[2]


def _gravity(scene: bpy.types.Scene, frame: int) -> float:
    """Blender's rigid bodies take it in the scene's own units, whatever the unit scale."""
    x, y, z = curves.values_at(scene, "gravity", np.array([frame], float))[0].tolist()
    return float(np.sqrt(x * x + y * y + z * z)) or _EARTH_GRAVITY


def _chosen(inputs: Inputs, entries: bpy.types.bpy_prop_collection, what: str) -> list[Any]:
    if not all(entry.object for entry in entries):
        inputs.notes.append(f"{what} has no object, so it does nothing.")
    return [entry for entry in entries if entry.object]


def _changes_of(inputs: Inputs, one: bpy.types.PropertyGroup) -> dict[str, Any]:
    marks = sorted(_chosen(inputs, one.marks, f"A mark of fish {one.fish}"), key=lambda mark: mark.frame)
    frames = [mark.frame for mark in marks]
    if twice := [frame for frame, count in Counter(frames).items() if count > 1]:
        raise ValueError(f"fish {one.fish} has two marks on frame {twice[0]}")
    # A size of 1 is left out, or merely hiding a fish would undo its share of the Size Variation.
    own = {
        spec.name: getattr(one, name)
        for name, spec in FISH_CONTROLS.items()
        if getattr(one, f"use_{name}", getattr(one, name) != spec.default)
    }
    return own | {
        "target": inputs.positions(one.target),
        "leaps": sorted({*(cue.frame for cue in one.cues), *[one.leap] * one.use_leap}),
        "marks": (frames, [inputs.position_at(mark.object, mark.frame) for mark in marks]),
    }


def _overrides(inputs: Inputs, settings: bpy.types.PropertyGroup) -> dict[int, dict[str, Any]]:
    for fish, count in Counter(one.fish for one in settings.overrides).items():
        if fish >= settings.count:
            inputs.notes.append(
                f"There is no fish {fish} among {settings.count}, so its override does nothing."
            )
        elif count > 1:
            inputs.notes.append(f"Fish {fish} has {count} overrides, and only the last counts.")
    return {one.fish: _changes_of(inputs, one) for one in settings.overrides}


def _mesh_shape(inputs: Inputs, obj: bpy.types.Object | None) -> Any:
    if obj is None:
        inputs.notes.append("The shape Mesh needs a Shape Mesh. Until it has one, the fish stay a school.")
        return "school"
    found = inputs.pieces(obj)
    if inputs.requests:
        return "school"
    if len(found) != 1:
        raise ValueError(f'the shape "{obj.name}" must be one mesh, but has {len(found)}')
    matrices = np.array(found[0].matrices, float)
    matrices[:, :3, 3] = 0
    if (matrices != matrices[0]).any():
        inputs.notes.append(f'The shape "{obj.name}" is animated, but is taken as it is on the Start Frame.')
    return found[0].mesh, matrices[0]


def _shapes(inputs: Inputs, school: bpy.types.Object) -> tuple[list[float], list[Any]]:
    settings, names = school.jostle_school, [choice.name for choice in DIRECTIONS["shape"].choices]
    kinds = dict(zip(*(keys.tolist() for keys in inputs.numbers(school, "shape")), strict=True))
    meshes = {one.frame: one.object for one in _chosen(inputs, settings.mesh_changes, "A change of mesh")}
    frames: list[float] = []
    shapes = []
    kind, mesh, before = "school", settings.shape_mesh, ("school", None)
    for frame in sorted(kinds.keys() | meshes.keys()):
        kind = names[int(np.clip(kinds[frame], 0, len(names) - 1))] if frame in kinds else kind
        mesh = meshes.get(frame, mesh)
        if before != (now := (kind, mesh if kind == "mesh" else None)):
            inputs.names[f"shapes[{len(frames)}]"] = f'the shape "{mesh.name if mesh else kind}"'
            frames.append(frame)
            shapes.append(_mesh_shape(inputs, mesh) if kind == "mesh" else kind)
            before = now
    return frames, shapes


def _note_water(inputs: Inputs, settings: bpy.types.PropertyGroup) -> None:
    """Notes where the water that the fish know is not the water that renders."""
    for one in settings.water.modifiers if settings.water else ():
        is_ocean = one.type == "OCEAN"
        if is_ocean and not settings.use_surface:
            inputs.notes.append("The fish ignore the waves. Tick Follow Its Surface, under Water.")
        elif one.show_viewport != one.show_render and has_surface(settings):
            inputs.notes.append(
                f'The fish follow the water in the viewport, but its "{one.name}" renders otherwise.'
            )
        elif is_ocean and one.viewport_resolution != one.resolution:
            inputs.notes.append("The fish follow the Ocean's viewport resolution, but it renders at another.")


def _note_deleted(inputs: Inputs, settings: bpy.types.PropertyGroup) -> None:
    """Blender keeps a deleted object in the file for as long as a school points at it."""
    entries = [
        *settings.yields_to,
        *settings.repellers,
        *(mark for one in settings.overrides for mark in one.marks),
    ]
    for obj in filter(
        None, [settings.locator, settings.path, settings.water, *(one.object for one in entries)]
    ):
        if not obj.library and not obj.users_collection:
            inputs.notes.append(f'"{obj.name}" was deleted from the scene, but the school still uses it.')


def describe(
    school: bpy.types.Object,
    scene: bpy.types.Scene,
    inputs: Inputs,
    obstacles: Obstacles,
    leaders: list[jostle.School],
) -> tuple[jostle.ShotDescription, str]:
    """Also returns a sentence that says what the water stores. This evaluates nothing."""
    settings, surface, stored = school.jostle_school, None, ""
    if has_surface(settings):
        points.write_swell(settings.water, None)
        fingerprints.forget({settings.water.data.as_pointer()} if ROLE in settings.water else set())
        surface, stored = inputs.surface(school)
    path, closed = inputs.path(settings.path)
    _note_water(inputs, settings)
    _note_deleted(inputs, settings)
    _chosen(inputs, settings.yields_to, "An entry of Yield to a School")
    description = jostle.ShotDescription(
        settings={spec.name: getattr(settings, name) for name, spec in CONTROLS.items()}
        | {
            "start": _standing_place(inputs, school, "school; animate the locator instead"),
            "start_time": settings.start_frame,
            "water_level": _water_level(inputs, settings),
            "gravity": _gravity(scene, settings.start_frame),
            "up": UP,
        },
        keys={CONTROLS[name].name: inputs.numbers(school, name) for name in KEYABLE},
        target=inputs.positions(settings.locator),
        take=takes.take_of(school),
        path=path,
        closed=closed,
        repellers=[
            jostle.Repeller(*inputs.positions(one.object), one.radius, one.startle)
            for one in _chosen(inputs, settings.repellers, "A repeller")
        ],
        overrides=_overrides(inputs, settings),
        obstacles=obstacles.fixed,
        moving_obstacles=obstacles.moving,
        surface=surface,
        shapes=_shapes(inputs, school),
        bursts=sorted({one.frame for one in settings.bursts}),
        burst_spread=settings.burst_spread,
        yields_to=leaders,
        swell_angle=settings.swell_angle,
        fps=inputs.span.fps,
        in_body_lengths=True,
        lenient=True,
    )
    return description, stored
