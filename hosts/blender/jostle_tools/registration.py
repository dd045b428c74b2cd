"""Adds the add-on's classes, handlers and menu items to Blender, and takes them away."""

import bpy

from . import job, menus, meshes, settings, tools
from .auditing import exporting, mending, stored, watching
from .auditing import operators as audit_operators
from .auditing import panel as audit_panel
from .dressing import (
    brush,
    converting,
    fixing,
    jobs,
    operators,
    overlapping,
    panels,
    pouring,
    props,
    strewing,
    swap,
)
from .placing import copies, gizmos, keymap, overlay, place, recording, resting, transform
from .schooling import bake, create, directing, handlers, labels, misses, panel, saving
from .schooling import settings as school_settings

# A module may list CLASSES, HANDLERS and MENU_ITEMS, and may have its own register and unregister.
_MODULES = (
    job,
    meshes,
    settings,
    overlay,
    transform,
    place,
    copies,
    resting,
    swap,
    recording,
    operators,
    overlapping,
    fixing,
    props,
    jobs,
    strewing,
    pouring,
    converting,
    brush,
    gizmos,
    tools,
    panel,  # It comes first in the sidebar. Below the dressing panels it would be out of sight.
    menus,
    panels,
    stored,
    audit_operators,
    mending,
    exporting,
    watching,
    audit_panel,
    keymap,
    school_settings,
    create,
    directing,
    bake,
    saving,
    handlers,
    misses,
    labels,
)


def register() -> None:
    for module in _MODULES:
        for cls in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(cls)
        for event, handler in getattr(module, "HANDLERS", ()):
            getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))
        for menu, draw in getattr(module, "MENU_ITEMS", ()):
            getattr(bpy.types, menu).append(draw)
        getattr(module, "register", lambda: None)()


def unregister() -> None:
    for module in reversed(_MODULES):
        getattr(module, "unregister", lambda: None)()
        for menu, draw in getattr(module, "MENU_ITEMS", ()):
            getattr(bpy.types, menu).remove(draw)
        for event, handler in getattr(module, "HANDLERS", ()):
            if handler in getattr(bpy.app.handlers, event):  # some scripts clear the whole list
                getattr(bpy.app.handlers, event).remove(handler)
        for cls in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(cls)
