"""Keeps the list true while the artist works by hand. It looks only while the panel is showing."""

import contextlib
import time
from types import SimpleNamespace

import bpy

from ..common import in_object_mode
from ..job import is_busy
from .listing import digest_of, latest, store
from .stored import audit_of, forget_deleted
from .survey import Survey

#: Seconds for which edits must pause before the list is checked.
_PAUSE = 0.3
#: An audit that took longer than this many seconds is not repeated unasked.
_LONGEST_UNASKED = 0.5
_watch = SimpleNamespace(edited_at=0.0, is_checked=False, window=0, layer=0)


def is_stale(context: bpy.types.Context) -> bool:
    """For the panel's drawing, which may not change anything. It starts a check if one is due."""
    if _watch.layer != context.view_layer.as_pointer():  # the artist has gone to another scene or layer
        _watch.layer, _watch.is_checked = context.view_layer.as_pointer(), False
    if not _watch.is_checked and not bpy.app.timers.is_registered(_check_later):
        _watch.window = context.window_manager.windows[:].index(context.window)
        bpy.app.timers.register(_check_later, first_interval=_PAUSE)
    return bool(latest.is_stale)


def check(context: bpy.types.Context) -> None:
    """Audits a small set again if it has changed, and marks the list of a large one as out of date."""
    context.view_layer.update()
    audit = audit_of(context)
    forget_deleted(context.scene)
    latest.is_stale = bool(audit.props) and (latest.was_reshaped or audit.digest != digest_of(context))
    if latest.is_stale and audit.seconds <= _LONGEST_UNASKED:
        survey = Survey(context)
        store(context, survey, survey.faults(lambda _: True))


def _check_later() -> float | None:
    windows = bpy.context.window_manager.windows
    if time.monotonic() < _watch.edited_at + _PAUSE or is_busy() or bpy.app.is_job_running("RENDER"):
        return _PAUSE
    with bpy.context.temp_override(window=windows[min(_watch.window, len(windows) - 1)]):
        if in_object_mode(bpy.context):
            with contextlib.suppress(ValueError):  # the Audit button will report it
                check(bpy.context)
        _watch.is_checked = True
        for area in bpy.context.window.screen.areas:
            area.tag_redraw()
    return None


def _doubt(*_: object) -> None:
    _watch.edited_at, _watch.is_checked = time.monotonic(), False


def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if scene.jostle_audit.props:
        _doubt()
        latest.was_reshaped = latest.was_reshaped or any(
            update.is_updated_geometry and isinstance(update.id, bpy.types.Object)
            for update in depsgraph.updates
        )


def _on_load(*_: object) -> None:
    latest.was_reshaped = latest.is_stale = False
    _doubt()


def unregister() -> None:
    if bpy.app.timers.is_registered(_check_later):
        bpy.app.timers.unregister(_check_later)


HANDLERS = (
    ("depsgraph_update_post", _on_update),
    *((event, _doubt) for event in ("frame_change_post", "undo_post", "redo_post")),
    ("load_post", _on_load),
)
