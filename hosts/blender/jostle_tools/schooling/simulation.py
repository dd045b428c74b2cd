"""Describes a school to the engine's shot, which is only a cache: everything it needs is in the file."""

from typing import Any, TypeAlias

import bpy
import numpy as np
from mathutils import geometry

from ..common import UP, Floats, fcurves, jostle, placement
from ..reader import SceneReader
from . import sampling
from .settings import CONTROLS, FISH_CONTROLS, KEYABLE

_Obstacles: TypeAlias = list[tuple[jostle.Mesh, Floats]]
_TRANSFORMS = ("location", "rotation_", "scale", "delta_")


def frames_a_second(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def _path_of(curve: bpy.types.Object | None) -> tuple[Floats, bool]:
    if curve is None or not curve.data.splines:
        return np.zeros((0, 3)), False
    spline = curve.data.splines[0]
    knots = list(spline.bezier_points)
    spans = zip(knots, knots[1:] + knots[:1] * spline.use_cyclic_u, strict=False)
    points = [
        p
        for a, b in spans
        for p in geometry.interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, 13)
    ]
    points += [point.co.xyz for point in spline.points]
    matrix = placement(curve)
    return np.array([matrix @ point for point in points]).reshape(-1, 3), spline.use_cyclic_u


def _check_still(obj: bpy.types.Object | None) -> None:
    """Where the school starts, and the water level, are settings: the engine takes no keys for them."""
    while obj:
        if any(curve.data_path.startswith(_TRANSFORMS) and not curve.mute for curve in fcurves(obj)):
            raise ValueError(f'"{obj.name}" moves the school or its water; animate the locator instead')
        obj = obj.parent


def _changes_of(obj: bpy.types.Object, index: int) -> dict[str, Any]:
    one = obj.jostle_school.overrides[index]
    own = {
        spec.name: getattr(one, name)
        for name, spec in FISH_CONTROLS.items()
        if getattr(one, f"use_{name}", True)
    }
    return own | {"target": sampling.track(obj, f"override {index}"), "leaps": [one.leap] * one.use_leap}


def _describe(obj: bpy.types.Object, scene: bpy.types.Scene, obstacles: _Obstacles) -> jostle.ShotDescription:
    """Reads the school's properties and its stored keys, and evaluates nothing, so a render may call it."""
    settings = obj.jostle_school
    _check_still(obj)
    _check_still(settings.water)
    keyed = {CONTROLS[name].name: sampling.track(obj, name) for name in KEYABLE}
    path, closed = _path_of(settings.path)
    return jostle.ShotDescription(
        settings={spec.name: getattr(settings, name) for name, spec in CONTROLS.items()}
        | {
            "start": placement(obj).translation[:],
            "start_time": settings.start_frame,
            "water_level": placement(settings.water).translation.z if settings.water else 0,
            "gravity": (scene.gravity.length or 9.81) / scene.unit_settings.scale_length,
            "up": UP,
        },
        keys={name: (frames, rows[:, 0]) for name, (frames, rows) in keyed.items()},
        target=sampling.track(obj, "locator"),
        take=sampling.track(obj, "take"),
        path=path,
        closed=closed,
        repellers=[
            jostle.Repeller(*sampling.track(obj, f"repeller {k}"), one.radius, one.startle)
            for k, one in enumerate(settings.repellers)
            if one.object
        ],
        overrides={one.fish: _changes_of(obj, k) for k, one in enumerate(settings.overrides)},
        obstacles=obstacles,
        swell_angle=settings.swell_angle,
        fps=frames_a_second(scene),
        in_body_lengths=True,
        lenient=True,
    )


class Simulation:
    def __init__(self) -> None:
        self.shot = jostle.Shot()
        self.error = ""
        self.shown: object = None  # what the points were last written for
        self.locator_seen: tuple[float, ...] | None = None
        self.obstacles: _Obstacles | None = None  # until they have been read

    @property
    def school(self) -> jostle.School:
        return self.shot.school

    def read_obstacles(self, obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> None:
        found = []
        if collection := obj.jostle_school.obstacles:
            reader = SceneReader(depsgraph, None, collection.all_objects)
            found = [
                (reader.scene.mesh(id), reader.scene.matrix(id))
                for ids in reader.ids_of.values()
                for id in ids
            ]
        self.obstacles = found

    def update(self, obj: bpy.types.Object, scene: bpy.types.Scene) -> None:
        self.shot.update(_describe(obj, scene, self.obstacles or []))


_simulations: dict[str, Simulation] = {}


def simulation_of(obj: bpy.types.Object) -> Simulation:
    """By name, since undo moves objects in memory."""
    return _simulations.setdefault(obj.name_full, Simulation())


def forget_all_but(schools: list[bpy.types.Object]) -> None:
    for name in _simulations.keys() - {obj.name_full for obj in schools}:
        del _simulations[name]
