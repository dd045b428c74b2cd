"""Keeps every school in step with the frame, and with edits."""

import contextlib
import threading
from collections.abc import Iterator

import bpy
import numpy as np

from ..common import fcurves, in_words, jostle, placement
from . import instancer, points, sampling
from .settings import VERSION, is_school
from .simulation import forget_all_but, frames_a_second, simulation_of

#: Stepping through the frames waits this many seconds for the edits to stop.
_QUIET = 0.4


class _State:
    busy = False  # our own writes, and our own stepping, call the handlers too
    rendering = False
    schools: dict[str, list[str]] = {}  # names by scene; searching 10,000 objects at every event would show


@contextlib.contextmanager
def _working() -> Iterator[None]:
    was, _State.busy = _State.busy, True
    try:
        yield
    finally:
        _State.busy = was


def schools_in(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    if scene.name_full not in _State.schools:
        _State.schools[scene.name_full] = [
            obj.name for obj in scene.objects if is_school(obj) and not obj.library
        ]
    return [obj for name in _State.schools[scene.name_full] if is_school(obj := scene.objects.get(name))]


def active_school(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active object if it is a school, or the school that it leads."""
    active = context.active_object
    if active is None or is_school(active):
        return active
    return next((obj for obj in schools_in(context.scene) if obj.jostle_school.locator == active), None)


def _is_playing() -> bool:
    return not _State.rendering and any(
        w.screen.is_animation_playing for w in bpy.context.window_manager.windows
    )


def _is_free(locator: bpy.types.Object) -> bool:
    return not (locator.parent or locator.constraints or fcurves(locator))


def _steer(obj: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """A free locator that moves during playback is recorded. Moved at any other time, it ends the take."""
    simulation, locator = simulation_of(obj), obj.jostle_school.locator
    now = locator.location[:] if locator and _is_free(locator) else None
    seen, simulation.locator_seen = simulation.locator_seen, now
    moved = seen not in (None, now)
    if now is None or (moved and not _is_playing()):
        sampling.forget(obj, lambda name: name == "take")
    elif moved:
        rest, position = np.add(np.array([seen, now]), locator.delta_location)
        frame, fps = scene.frame_current_final, frames_a_second(scene)
        if take := jostle.tracks.steer(sampling.track(obj, "take"), rest, frame, position, fps):
            sampling.store(obj, "take", *take)


def _first_depsgraph(scene: bpy.types.Scene) -> bpy.types.Depsgraph:
    """For a school not yet read: the add-on came on after the file opened, or it is in another scene."""
    if threading.current_thread() is not threading.main_thread():
        raise ValueError("show this school's scene once before rendering it")
    layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    layer.update()
    return layer.depsgraph


def sync(obj: bpy.types.Object, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph | None = None) -> None:
    """Shows the school at the scene's frame. With a depsgraph, first reads whatever may have been edited."""
    simulation = simulation_of(obj)
    try:
        with _working():
            if obj.jostle_school.version > VERSION:  # before anything that it stores is touched
                raise ValueError("this school was saved by a newer Jostle")
            if depsgraph is None and simulation.obstacles is None:
                depsgraph = _first_depsgraph(scene)
            points.claim_mesh(obj)
            _steer(obj, scene)
            if depsgraph is not None:
                instancer.update(obj, depsgraph)
                simulation.read_obstacles(obj, depsgraph)
                sampling.sample_curves(obj, scene)
            simulation.update(obj, scene)
            frame, fps, settings = scene.frame_current_final, frames_a_second(scene), obj.jostle_school
            where = obj.data.as_pointer(), placement(obj)
            showing = (frame, simulation.shot.revision, settings.splashes, where)
            if showing != simulation.shown:
                points.write(obj, simulation.school, frame, fps)
                points.write_swell(settings.water, simulation.school, frame / fps)
            simulation.shown, simulation.error = showing, ""
    except Exception as error:  # a handler has no report; the panel shows this
        simulation.error = in_words(error)


def refresh(obj: bpy.types.Object, context: bpy.types.Context) -> None:
    """Reads everything again, stepping through the frames if need be. Raises what goes wrong."""
    _State.schools.clear()
    with _working():
        if obj.jostle_school.version <= VERSION:
            sampling.sample_by_playing(obj, context.scene)
        sync(obj, context.scene, context.evaluated_depsgraph_get())
    if simulation_of(obj).error:
        raise ValueError(simulation_of(obj).error)


def _play_through() -> float | None:
    if _is_playing() or _State.rendering:
        return _QUIET
    for obj in schools_in(bpy.context.scene):
        with contextlib.suppress(ValueError):  # it is in the panel
            refresh(obj, bpy.context)
    return None


def _on_frame(scene: bpy.types.Scene, *_: object) -> None:
    for obj in () if _State.busy else schools_in(scene):
        sync(obj, scene)


def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if _State.busy or _State.rendering:
        return
    if not (schools_in(scene) or depsgraph.id_type_updated("COLLECTION")):
        return  # listing the updates of a large scene takes milliseconds
    updated = {update.id.original for update in depsgraph.updates}
    known = _State.schools.get(scene.name_full, ())
    if depsgraph.id_type_updated("COLLECTION") or any(
        is_school(id) and id.name not in known for id in updated
    ):
        _State.schools.clear()
        forget_all_but([obj for each in bpy.data.scenes for obj in schools_in(each)])
    timing = depsgraph.id_type_updated("ACTION") or (depsgraph.id_type_updated("SCENE") and len(updated) == 1)
    for obj in schools_in(scene):
        settings, followed = obj.jostle_school, sampling.followed_objects(obj)
        watched = {settings.fish, settings.path, settings.water, settings.obstacles}
        watched.update(settings.obstacles.all_objects if settings.obstacles else ())
        if timing or updated & (followed | watched):
            sync(obj, scene, depsgraph)
        if (timing or updated & followed) and sampling.needs_playing(obj):
            _cancel_timer()
            bpy.app.timers.register(_play_through, first_interval=_QUIET)


def _cancel_timer() -> bool:
    pending = bool(bpy.app.timers.is_registered(_play_through))
    if pending:
        bpy.app.timers.unregister(_play_through)
    return pending


def _on_save(*_: object) -> None:
    if _cancel_timer():
        _play_through()


def _on_reload(*_: object) -> None:
    """After undo or loading, the locator has not been moved by hand, wherever it is now."""
    _State.schools.clear()
    for scene in bpy.data.scenes:
        for obj in schools_in(scene):
            simulation_of(obj).locator_seen = simulation_of(obj).shown = None
            with _working():
                sync(obj, scene, _first_depsgraph(scene))


def unregister(*_: object) -> None:
    _cancel_timer()
    _State.schools.clear()
    forget_all_but([])


def _rendering(flag: bool) -> object:
    return lambda *_: setattr(_State, "rendering", flag)


HANDLERS = (
    ("frame_change_pre", _on_frame),
    ("depsgraph_update_post", _on_update),
    ("save_pre", _on_save),
    ("load_pre", unregister),
    ("load_post", _on_reload),
    ("undo_post", _on_reload),
    ("redo_post", _on_reload),
    ("render_init", _rendering(True)),
    ("render_complete", _rendering(False)),
    ("render_cancel", _rendering(False)),
)
