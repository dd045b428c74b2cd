"""Runs inside Blender: times the press and the dabs of the brush, on a hill that is strewn with rocks.

Usage: blender -b --python blender_dab.py -- OUT.json
"""

import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import addon_utils
import bpy
import numpy as np

DABS, RADIUS, SPACING = 24, 1.5, 0.5
#: The engine's call for each mode of the brush.
CALLS = {"STREW": "strew", "POUR": "scatter", "ERASE": "erase", "PUSH": "push_aside"}


def _milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1e3


def build(count: int, as_instances: bool) -> None:
    """Strews one rock of 320 triangles to the square metre, on a hill of 80,000, from a hidden collection."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    settings, random = bpy.context.scene.jostle, np.random.default_rng(1)
    settings.props = bpy.data.collections.new("Rocks")
    for _ in range(3):
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3, radius=0.2)
        rock = bpy.context.object
        for vertex in rock.data.vertices:
            vertex.co *= random.uniform(0.85, 1.15)
        settings.props.objects.link(rock)
        bpy.context.scene.collection.objects.unlink(rock)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=200, y_subdivisions=200, size=np.sqrt(count))
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = np.sin(vertex.co.x / 4) * np.cos(vertex.co.y / 5)
    settings.radius, settings.spacing, settings.strew_bed = RADIUS, SPACING, 0.1
    bpy.ops.jostle.strew(count=count, as_instances=as_instances)


def time_stroke(mode: str, y: float = 0) -> dict[str, float]:
    """Returns the milliseconds for one stroke along this Y, across the scene that `build` made.

    `press` is the time to start it. `dab` and `worst` are the median and the longest dab, with the engine.
    `add-on` is the median of the part that is not the engine's call. `Blender` and `hitch` are the median and
    the longest of Blender's own updates after a dab. `release` ends the stroke, with Blender's update.
    """
    strokes, started = importlib.import_module("jostle_tools.dressing.stroke"), []
    bpy.context.view_layer.update()
    press = _milliseconds(lambda: started.append(strokes.begin(bpy.context, mode)))
    (stroke,), engine, dabs, updates = started, [], [], []
    call = getattr(stroke.scene, CALLS[mode])

    def timed_call(*arguments: object, **keywords: object) -> object:
        results = []
        engine.append(_milliseconds(lambda: results.append(call(*arguments, **keywords))))
        return results[0]

    setattr(stroke.scene, CALLS[mode], timed_call)

    def dab(origin: object, ray: object) -> None:
        stroke.dab(bpy.context, stroke.aim(origin, ray))

    for k in range(DABS):
        ray = np.array([(k - DABS / 2) * min(stroke.STEP, 0.5) * RADIUS, y, 50]), np.array([0, 0, -1.0])
        dabs.append(_milliseconds(partial(dab, *ray)))
        updates.append(_milliseconds(bpy.context.view_layer.update))
    if stroke.is_empty:
        raise RuntimeError(stroke.words)
    release = _milliseconds(lambda: stroke.finish(bpy.context)) + _milliseconds(bpy.context.view_layer.update)
    return {
        "press": press,
        "dab": statistics.median(dabs),
        "worst": max(dabs),
        "add-on": float(np.median(np.subtract(dabs, engine))),
        "Blender": statistics.median(updates),
        "hitch": max(updates),
        "release": release,
    }


def time_dabs(count: int, as_instances: bool) -> dict[str, dict[str, float]]:
    """Returns what `time_stroke` gives for each mode of the brush, in a job of this many rocks."""
    addon_utils.enable("jostle_tools", default_set=True)
    build(count, as_instances)
    return {mode: time_stroke(mode, (k - 1.5) * 3 * RADIUS) for k, mode in enumerate(CALLS)}


def main(out: str) -> None:
    jobs = [(500, False), (3000, False), (10_000, True)]
    figures = {
        f"{count:,} {'instances' if light else 'objects'}": time_dabs(count, light) for count, light in jobs
    }
    Path(out).write_text(json.dumps({"version": bpy.app.version_string, "jobs": figures}))


if __name__ == "__main__":
    main(sys.argv[-1])
