"""Keeps every school in step with the frame, and with edits.

An edit in the window is followed at once as far as F-curves tell, and whatever must be sampled waits until
the edits pause. A script has no pauses, so its edits are read when it changes the frame, renders or saves.
"""

import contextlib
import threading
from collections.abc import Iterator

import bpy

from ..common import frames_a_second, in_words
from . import census, companions, fingerprints, models, points, readings, spray, telling
from .description import has_surface
from .simulation import Reach, all_simulations, forget_all_but, simulation_of, with_leaders
from .stepping import layer_of

#: Sampling waits this many seconds for the edits to stop.
_QUIET = 0.4
#: The kinds of data block that a school's inputs are made of.
_INPUT_KINDS = (
    *("OBJECT", "ACTION", "COLLECTION", "MESH", "CURVE", "NODETREE"),
    *("KEY", "ARMATURE", "LATTICE", "TEXTURE", "PARTICLE", "META"),
)


class _State:
    busy = False  # Our own writes, and our own stepping, call the handlers too.
    rendering = False
    rendered_frame: float | None = None  # Motion blur looks at other times around it.
    edited = False  # Something was edited since every input was last looked at.


@contextlib.contextmanager
def _working() -> Iterator[None]:
    was, _State.busy = _State.busy, True
    try:
        yield
    finally:
        _State.busy = was


def _is_playing() -> bool:
    windows = () if _State.rendering else bpy.context.window_manager.windows
    return any(window.screen.is_animation_playing for window in windows)


def is_idle() -> bool:
    return not (_State.rendering or _is_playing())


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _reach_now() -> Reach:
    if not _is_main_thread():
        return Reach.CURVES
    return Reach.REAL_SCENE if is_idle() else Reach.SCRATCH_SCENE


def _update(obj: bpy.types.Object, scene: bpy.types.Scene, reach: Reach) -> None:
    """Updates a school's shot, after those that it yields to."""
    for school in with_leaders(obj):
        simulation = simulation_of(school)
        try:
            simulation.upgrade(school)
            simulation.steer(school, scene, _is_playing())
            simulation.update(school, scene, reach)
        except ValueError as error:
            if school == obj:
                raise
            raise ValueError(f'it yields to "{school.name}", which does not swim: {error}') from None
        if simulation.description is None:  # Its first sampling is awaited.
            simulation_of(obj).awaited = simulation.awaited
            return


def _moment(scene: bpy.types.Scene) -> points.Moment:
    frame = scene.frame_current_final
    held = _State.rendered_frame if _State.rendering and _State.rendered_frame is not None else round(frame)
    return points.Moment(frame, held, frames_a_second(scene), _State.rendering)


def _show(obj: bpy.types.Object, scene: bpy.types.Scene) -> None:
    simulation, settings, moment = simulation_of(obj), obj.jostle_school, _moment(scene)
    points.claim_mesh(obj)
    is_new = simulation.description and simulation.look.show(obj, simulation.school, simulation.state, moment)
    if is_new and not has_surface(settings):
        points.write_swell(settings.water, simulation.school, moment.time)


def _lead_companions(is_rearranged: bool) -> None:
    with _working():
        for school in census.all_schools():
            companions.follow(school, is_rearranged)
            spray.follow_materials(school)
            models.release_parts(school)
        if is_rearranged:
            companions.release_strays()


def sync(obj: bpy.types.Object, scene: bpy.types.Scene, reach: Reach) -> None:
    """Shows the school at the scene's frame, after reading whatever has been edited."""
    simulation, error = simulation_of(obj), ""
    try:
        with _working():
            _update(obj, scene, reach)
            _show(obj, scene)
        if simulation.awaited and _State.rendering:
            raise ValueError(f'"{simulation.awaited[0]}" had not been sampled yet; render again')
    except Exception as raised:  # A handler has no report. The panel shows this, and a farm's log has it.
        error = in_words(raised)
    if error and error != simulation.error:
        telling.log(obj, error)
    simulation.error = error
    if simulation.awaited and _is_main_thread():
        _sample_when_quiet()


def _sync_all(scene: bpy.types.Scene, reach: Reach) -> None:
    for obj in census.schools_in(scene):
        sync(obj, scene, reach)
    telling.give_notices(census.schools_in(scene))


def _lock_interfaces() -> None:
    """Renders from the window run the frame handlers on another thread, which is unsafe without this."""
    for scene in bpy.data.scenes:
        if not scene.render.use_lock_interface and census.schools_in(scene):
            scene.render.use_lock_interface = True


def _doubt(edited: set[int] | None = None) -> None:
    fingerprints.forget(edited)
    for simulation in all_simulations():
        simulation.doubt(edited)


def _review(scene: bpy.types.Scene) -> None:
    """Has every input looked at again. Those that turn out to be unchanged are not sampled."""
    census.forget()
    if census.all_schools() and not _State.rendering and scene == bpy.context.scene:
        with _working():
            bpy.context.view_layer.update()  # Blender finishes some edits here, such as a new Child Of.
    if not _State.rendering:
        _lead_companions(is_rearranged=True)
    _lock_interfaces()
    _doubt()
    _State.edited = False


def refresh(obj: bpy.types.Object, context: bpy.types.Context, afresh: bool = False) -> None:
    """Brings a school up to date now, and raises what goes wrong. With `afresh`, it samples all again."""
    _review(context.scene)
    if afresh:
        readings.forget(simulation_of(obj).readings)
        simulation_of(obj).start_over()
    sync(obj, context.scene, Reach.REAL_SCENE)
    _sync_all(context.scene, Reach.CURVES)
    if simulation_of(obj).error:
        raise ValueError(simulation_of(obj).error)


def _sample_awaited() -> float | None:
    if not _State.rendering:
        _sync_all(bpy.context.scene, _reach_now())
        telling.redraw_panels()
    return _QUIET if any(simulation_of(obj).awaited for obj in census.schools_in(bpy.context.scene)) else None


def _sample_when_quiet() -> None:
    if not bpy.app.timers.is_registered(_sample_awaited):
        bpy.app.timers.register(_sample_awaited, first_interval=_QUIET)


def _cancel_sampling() -> None:
    if bpy.app.timers.is_registered(_sample_awaited):
        bpy.app.timers.unregister(_sample_awaited)


def _has_unseen_edits(scene: bpy.types.Scene) -> bool:
    """A script's edits are still pending when it changes the frame, and then no handler is told of them."""
    depsgraph = layer_of(scene).depsgraph
    return _State.edited or depsgraph is None or any(map(depsgraph.id_type_updated, _INPUT_KINDS))


def _on_frame(scene: bpy.types.Scene, *_: object) -> None:
    if _State.busy:
        return
    if is_idle() and _has_unseen_edits(scene):
        _review(scene)
    elif is_idle():  # Closing a school's eye counts as no edit.
        _lead_companions(is_rearranged=False)
    _sync_all(scene, Reach.CURVES if _is_playing() else _reach_now())


def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if _State.busy or _State.rendering:
        return
    _State.edited = True
    is_rearranged = depsgraph.id_type_updated("COLLECTION")
    if not (is_rearranged or census.all_schools()):
        return  # Listing the updates of a large scene takes milliseconds.
    updated = {update.id.original for update in depsgraph.updates}
    if is_rearranged or any(map(census.is_news, updated)):
        census.forget()
    # Blender does not list an object that is switched off, but one can be edited only while it is active.
    active = depsgraph.view_layer.objects.active
    if active and not active.visible_get(view_layer=depsgraph.view_layer):
        updated |= {active, active.data} - {None}
    if depsgraph.id_type_updated("ACTION"):
        updated.update(bpy.data.actions)
    _doubt(None if is_rearranged else {block.as_pointer() for block in updated})
    _lock_interfaces()
    _cancel_sampling()
    _sync_all(scene, Reach.CURVES)
    _lead_companions(is_rearranged)
    forget_all_but(census.all_schools())  # A renamed school has taken over its readings by now.


def _sync_file(reach: Reach) -> None:
    """The scene in the window comes last, so that it decides the frame of a school that others share."""
    for scene in sorted(bpy.data.scenes, key=lambda scene: scene == bpy.context.scene):
        _sync_all(scene, reach)


def _on_save(*_: object) -> None:
    _review(bpy.context.scene)
    _sync_file(Reach.REAL_SCENE)
    readings.save(reading for obj in census.all_schools() for reading in simulation_of(obj).readings)
    for obj in census.all_schools():
        simulation_of(obj).look.shrink(obj)
        models.hold_parts(obj)


def _after_save(*_: object) -> None:
    _sync_file(Reach.CURVES)
    _lead_companions(is_rearranged=False)


def _start_over(reach: Reach) -> None:
    census.forget()
    fingerprints.forget()
    for simulation in all_simulations():
        simulation.start_over()
    _lock_interfaces()
    _sync_file(reach)
    companions.forget()
    _lead_companions(is_rearranged=True)


def _on_load(*_: object) -> None:
    _start_over(Reach.REAL_SCENE)


def _on_undo(*_: object) -> None:
    _start_over(Reach.CURVES)


def _on_render(scene: bpy.types.Scene, *_: object) -> None:
    if _is_main_thread():
        _review(scene)
        _sync_all(scene, Reach.REAL_SCENE)
        # Sampling leaves the view layers out of date, and then a render of Blender 5.2 crashes.
        with _working():
            for layer in scene.view_layers if census.schools_in(scene) else ():
                if layer.use:
                    layer.update()
    _State.rendering = True


def _on_rendered_frame(scene: bpy.types.Scene, *_: object) -> None:
    _State.rendered_frame = scene.frame_current_final


def _after_render(*_: object) -> None:
    _State.rendering, _State.rendered_frame = False, None


def unregister(*_: object) -> None:
    _cancel_sampling()
    for module in (census, companions, fingerprints, readings, telling):
        module.forget()
    forget_all_but([])
    _State.edited = True


HANDLERS = (
    ("frame_change_pre", _on_frame),
    ("depsgraph_update_post", _on_update),
    ("save_pre", _on_save),
    ("save_post", _after_save),
    ("load_pre", unregister),
    ("load_post", _on_load),
    ("undo_post", _on_undo),
    ("redo_post", _on_undo),
    ("render_init", _on_render),
    ("render_pre", _on_rendered_frame),
    ("render_complete", _after_render),
    ("render_cancel", _after_render),
)
