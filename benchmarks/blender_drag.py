"""Runs inside Blender: drags one rock among 10,000, each with its own 1,000 triangles, and saves the times.

Usage: blender -b --python blender_drag.py -- OUT.json
"""

import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import addon_utils
import bpy
import numpy as np

SIDE, EVENTS, ROUNDS = 100, 120, 9


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _build() -> None:
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.mesh.primitive_uv_sphere_add(segments=25, ring_count=21, radius=0.4)
    model, random = bpy.context.object.data, np.random.default_rng(1)
    points = np.array([vertex.co for vertex in model.vertices])
    bpy.data.objects.remove(bpy.context.object)
    rocks = bpy.data.collections.new("Rocks")
    for k in range(SIDE * SIDE):
        rock = bpy.data.objects.new(f"Rock {k}", model.copy())
        lumpy = points * random.uniform(0.95, 1.05, (len(points), 1))
        rock.data.vertices.foreach_set("co", lumpy.astype(np.float32).ravel())
        rock.location = 2 * (k % SIDE), 2 * (k // SIDE), 0
        rocks.objects.link(rock)
    bpy.context.scene.collection.children.link(rocks)
    held = bpy.context.view_layer.objects.active = bpy.data.objects[f"Rock {SIDE * (SIDE + 1) // 2}"]
    held.select_set(True)
    bpy.context.view_layer.update()


def _bare_walk() -> None:
    for _ in bpy.context.evaluated_depsgraph_get().object_instances:
        pass


def _time_handlers(spent: list[float]) -> None:
    """The add-on's handlers run inside Blender's update, but are our share."""

    def timed(handler: Callable[..., None]) -> Callable[[object, object], None]:
        return lambda scene, depsgraph: spent.append(_seconds(lambda: handler(scene, depsgraph)))

    handlers = bpy.app.handlers.depsgraph_update_post
    handlers[:] = map(timed, list(handlers))


def main(out: str) -> None:
    addon_utils.enable("jostle_tools", default_set=True)
    gestures = importlib.import_module("jostle_tools.placing.gesture")
    meshes = importlib.import_module("jostle_tools.meshes")
    _build()

    started = []

    def start() -> None:
        meshes.unregister()  # so that every start is a first one
        started.append(gestures.Gesture(bpy.context, "MOVE", budgeted=True))
        started[-1].play(lambda drag: drag.move((0.01, 0, 0)))

    rounds = []
    for _ in range(ROUNDS):
        rounds.append((_seconds(_bare_walk), _seconds(start)))
        started.pop().cancel()
        bpy.context.view_layer.update()

    gesture, ours, theirs, touching = gestures.Gesture(bpy.context, "MOVE", budgeted=True), [], [], 0
    in_handlers: list[float] = []
    _time_handlers(in_handlers)
    for k in range(EVENTS):  # along the next row, bumping round each of its rocks
        began = time.perf_counter()
        gesture.play(lambda drag, k=k: drag.move((0.8 + 0.1 * k, 1.4, 0)))
        played = time.perf_counter() - began
        in_handlers.clear()
        theirs.append(_seconds(bpy.context.view_layer.update) - sum(in_handlers))
        ours.append(played + sum(in_handlers))
        touching += bool(gesture.results[0].touched)

    walk, first = (statistics.median(column) for column in zip(*rounds, strict=True))
    figures = {"walk": walk, "first": first, "ours": ours, "theirs": theirs, "touching": touching}
    Path(out).write_text(json.dumps(figures | {"version": bpy.app.version_string}))


if __name__ == "__main__":
    main(sys.argv[-1])
