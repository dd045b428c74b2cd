"""Evaluates some objects at any frame, whatever is hidden, and leaves the artist's work as it was.

They are put into a scratch scene, where Blender evaluates nothing else and writes nothing back. Only what is
simulated needs the real scene, and there the artist's unkeyed changes are put back afterwards.
"""

import contextlib
import math
from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias

import bpy

from ..common import fcurves
from . import fingerprints, unkeyed
from .fingerprints import Trait

#: Goes to a frame, and returns the evaluated scene.
Step: TypeAlias = Callable[[float], bpy.types.Depsgraph]

_SCRATCH = "Jostle Scratch"
#: A mesh is at rest without those of these modifiers that change with time. The others give it its shape.
_DEFORMERS = {
    *("ARMATURE", "CAST", "CLOTH", "CURVE", "DISPLACE", "DYNAMIC_PAINT", "EXPLODE", "HOOK", "LATTICE"),
    *("MESH_CACHE", "MESH_DEFORM", "SIMPLE_DEFORM", "SOFT_BODY", "SURFACE_DEFORM", "WARP", "WAVE"),
}


def layer_of(scene: bpy.types.Scene) -> bpy.types.ViewLayer:
    return bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]


def _set_for_now(undo: contextlib.ExitStack, owner: bpy.types.bpy_struct, name: str, value: bool) -> None:
    if getattr(owner, name) != value:
        undo.callback(setattr, owner, name, not value)
        setattr(owner, name, value)


def _reveal(
    undo: contextlib.ExitStack, objects: Collection[bpy.types.Object], scene: bpy.types.Scene
) -> None:
    """Shows the objects in the scene. Of the collections that they instance, it shows all that renders."""
    collection = bpy.data.collections.new(_SCRATCH)
    undo.callback(bpy.data.collections.remove, collection)
    # An object that instances its children on its vertices or faces needs those in the scene too.
    children = [child for obj in objects if obj.instance_type in ("VERTS", "FACES") for child in obj.children]
    for obj in {*objects, *children}:
        collection.objects.link(obj)
        for curve in (*fcurves(obj), *(obj.animation_data.drivers if obj.animation_data else ())):
            if curve.data_path == "hide_viewport":
                _set_for_now(undo, curve, "mute", True)
        _set_for_now(undo, obj, "hide_viewport", False)
    scene.collection.children.link(collection)
    instanced = list({obj.instance_collection for obj in objects} - {None})
    for holder in instanced:  # The list grows as it is walked.
        _set_for_now(undo, holder, "hide_viewport", False)
        inner = {one for one in holder.children if not one.hide_render}
        for obj in (one for one in holder.objects if not one.hide_render):
            _set_for_now(undo, obj, "hide_viewport", False)
            inner.add(obj.instance_collection)
        instanced += inner - {None, *instanced}


def _stepper(scene: bpy.types.Scene, layer: bpy.types.ViewLayer) -> Step:
    def step(frame: float) -> bpy.types.Depsgraph:
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        return layer.depsgraph

    return step


@contextlib.contextmanager
def in_scratch_scene(objects: Collection[bpy.types.Object], like: bpy.types.Scene) -> Iterator[Step]:
    with contextlib.ExitStack() as undo:
        # Other people's frame handlers expect the artist's scene.
        for handlers in (bpy.app.handlers.frame_change_pre, bpy.app.handlers.frame_change_post):
            undo.callback(handlers.extend, handlers[:])
            handlers.clear()
        scene = bpy.data.scenes.new(_SCRATCH)
        undo.callback(bpy.data.scenes.remove, scene)
        scene.render.fps, scene.render.fps_base = like.render.fps, like.render.fps_base
        _reveal(undo, objects, scene)
        yield _stepper(scene, scene.view_layers[0])


@contextlib.contextmanager
def in_real_scene(
    objects: Collection[bpy.types.Object], scene: bpy.types.Scene, first: int
) -> Iterator[Step]:
    """A simulation is run up from the start of the scene to the frame `first`."""
    layer = layer_of(scene)
    with unkeyed.kept(layer), contextlib.ExitStack() as undo:
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        _reveal(undo, objects, scene)
        layer.update()
        for obj in objects:
            if obj.hide_get(view_layer=layer):
                undo.callback(obj.hide_set, True, view_layer=layer)
                obj.hide_set(False, view_layer=layer)
        step = _stepper(scene, layer)
        for frame in range(scene.frame_start, first):
            step(frame)
        yield step


def _moves(fingerprint: fingerprints.Fingerprint) -> bool:
    return Trait.MOVES in fingerprint.traits


def stop_deformers(obj: bpy.types.Object, copy: bpy.types.Object) -> None:
    """Switches off, on a copy of the object, the modifiers that animate its shape."""
    for own, copied in zip(obj.modifiers, copy.modifiers, strict=True):
        if own.type in _DEFORMERS and _moves(fingerprints.of_modifier(own)):
            copied.show_viewport = False


@contextlib.contextmanager
def at_rest(obj: bpy.types.Object, scene: bpy.types.Scene, frame: int) -> Iterator[bpy.types.Object]:
    """Gives an evaluated copy of the object, without the rig, shape keys or cloth that animate it."""
    copy = obj.copy()
    try:
        stop_deformers(obj, copy)
        keys = getattr(obj.data, "shape_keys", None)
        if keys and _moves(fingerprints.of_contents(keys)):
            copy.active_shape_key_index, copy.show_only_shape_key = 0, True
        with in_scratch_scene([copy], scene) as step:
            yield copy.evaluated_get(step(frame))
    finally:
        bpy.data.objects.remove(copy)
