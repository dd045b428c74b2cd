"""The Jostle menu and shelf."""

import importlib
from collections.abc import Callable
from functools import partial

from maya import cmds, mel

from . import actions, audit_window, dressing, hotkeys, marking, option_box, saving, sets, tools, window
from .common import reporting

_MENU, _SETS_MENU, _SHELF = "jostleMenu", "jostleSetsMenu", "Jostle"


def _check() -> None:
    importlib.import_module("jostle_maya.check").run()


def _restore_shelf() -> None:
    if cmds.shelfLayout(_SHELF, exists=True):
        raise ValueError("the shelf is there already; delete it first to get a new one")
    cmds.optionVar(remove=_SHELF_VERSION)
    _add_shelf()


#: Label, icon and work, by a key. Artists' saved shelves call `run` with these keys, so they never change.
ITEMS: dict[str, tuple[str, str | None, Callable[[], object]]] = {
    "place": ("Place Tool", "Place", partial(tools.activate, "place")),
    "move": ("Move Tool", "Move", partial(tools.activate, "move")),
    "rotate": ("Rotate Tool", "Rotate", partial(tools.activate, "rotate")),
    "scale": ("Scale Tool", "Scale", partial(tools.activate, "scale")),
    "pivot": ("Edit Pivot", None, tools.edit_pivot),
    "align": ("Toggle Align", None, partial(actions.toggle, "align")),
    "stamp": ("Toggle Stamp", None, actions.toggle_stamp),
    "repeat": ("Repeat Last Duplicate", "Repeat", actions.repeat),
    "repeats": ("Repeat Several Times...", None, actions.repeat_asking),
    "swap": ("Swap for Last Selected", "Swap", actions.swap),
    "resting": ("Select Resting On", "Resting", actions.select_resting_on),
    "strewBrush": ("Strew Brush", "StrewBrush", partial(dressing.brush, "strew")),
    "pour": ("Pour Brush", "Pour", partial(dressing.brush, "pour")),
    "eraseBrush": ("Erase Brush", "Erase", partial(dressing.brush, "erase")),
    "pushBrush": ("Push Brush", "Push", partial(dressing.brush, "push")),
    "job": ("Brush the Selected Job", None, dressing.brush_selected_job),
    "newJob": ("Brush a New Job", None, dressing.brush_new_job),
    "sources": ("Use Selected as Sources", None, dressing.use_selected_as_sources),
    "unsources": ("Clear Sources", None, partial(dressing.set_sources, [])),
    "strew": ("Strew", "Strew", dressing.strew),
    "fill": ("Fill", "Fill", dressing.fill),
    "scatter": ("Pour over Last Selected", None, dressing.scatter),
    "instancer": ("Turn into Instancer", "Instancer", dressing.to_instancer),
    "objects": ("Turn into Objects", "Objects", dressing.to_objects),
    "drop": ("Drop", "Drop", actions.drop),
    "settle": ("Settle", "Settle", actions.settle),
    "separate": ("Separate", "Separate", actions.separate),
    "overlaps": ("Select Overlapping", "Overlaps", actions.select_overlapping),
    "audit": ("Audit...", "Audit", audit_window.show),
    "fixed": ("Add to Fixed Set", None, partial(sets.change, sets.FIXED, True)),
    "unfixed": ("Remove from Fixed Set", None, partial(sets.change, sets.FIXED, False)),
    "whole": ("Add to Whole Set", None, partial(sets.change, sets.WHOLE, True)),
    "unwhole": ("Remove from Whole Set", None, partial(sets.change, sets.WHOLE, False)),
    "ignore": ("Add to Ignore Set", None, partial(actions.change_set, "ignoreSet", True)),
    "unignore": ("Remove from Ignore Set", None, partial(actions.change_set, "ignoreSet", False)),
    "push": ("Add to Push Set", None, partial(actions.change_set, "pushSet", True)),
    "unpush": ("Remove from Push Set", None, partial(actions.change_set, "pushSet", False)),
    "school": ("Create School", "School", window.create_school),
    "controls": ("School Controls...", "Controls", window.show),
    "saveSchool": ("Save School Settings...", None, saving.save_selected),
    "hotkeys": ("Use W, E and R for Jostle", None, hotkeys.turn_on),
    "unhotkeys": ("Restore W, E and R", None, hotkeys.turn_off),
    "shelf": ("Restore Shelf", None, _restore_shelf),
    "check": ("Check Installation...", None, _check),
}
#: These items are in a submenu, so that the menu fits on a small screen.
_SETS = ("fixed", "unfixed", "whole", "unwhole", "ignore", "unignore", "push", "unpush")
_BRUSHES = ("strewBrush", "eraseBrush", "pushBrush")
_DIVIDERS = {
    "place": "Tools",
    "align": "Place",
    "strewBrush": "Brush",
    "sources": "Dress",
    "drop": "Repair",
    "school": "Fish",
    "hotkeys": "Hotkeys",
    "shelf": "Installation",
}

#: The shelf's version that first had each button, where that is not 1.
_ADDED_IN = {"place": 2, "repeat": 2, "swap": 2, "resting": 2}
_ADDED_IN |= dict.fromkeys((*_BRUSHES, "strew", "fill", "instancer", "objects", "audit"), 3)
_SHELF_VERSION = "jostle_shelfVersion"


def run(key: str) -> None:
    reporting(ITEMS[key][2])()


def show_options(key: str) -> None:
    """Artists' saved shelves call this too."""
    label, _, work = ITEMS[key]
    reporting(partial(option_box.show, key, label, work))()


def _command(key: str, function: str = "run") -> str:
    return f"import jostle_maya.menu; jostle_maya.menu.{function}({key!r})"


def _add_shelf() -> None:
    """Adds each button once: from then on the shelf is the artist's, and Maya saves it with the others."""
    if cmds.shelfLayout(_SHELF, exists=True):
        version = cmds.optionVar(query=_SHELF_VERSION) or 1
    elif cmds.optionVar(exists=_SHELF_VERSION):
        return  # The artist has deleted it.
    else:
        version = 0
        mel.eval(f'addNewShelfTab "{_SHELF}"')
    cmds.optionVar(intValue=(_SHELF_VERSION, max(version, *_ADDED_IN.values())))
    for key, (label, icon, _) in ITEMS.items():
        if icon and _ADDED_IN.get(key, 1) > version:
            button = cmds.shelfButton(
                parent=_SHELF,
                label=label,
                annotation=f"Jostle: {label}",
                image1=f"jostle{icon}.svg",
                sourceType="python",
                command=_command(key),
            )
            if key in dressing.FLAGS:
                # A double click would do the action first, so the options are under the right button.
                cmds.shelfButton(
                    button,
                    edit=True,
                    menuItem=("Options...", _command(key, "show_options")),
                    menuItemPython=0,
                )
            if key in (*tools.MODES, *_BRUSHES):
                cmds.shelfButton(
                    button, edit=True, doubleClickCommand="import maya.cmds; maya.cmds.toolPropertyWindow()"
                )
            if key == "place":
                cmds.shelfLayout(_SHELF, edit=True, position=(button, 1))


def install() -> None:
    if cmds.menu(_MENU, exists=True):
        cmds.deleteUI(_MENU)
    cmds.menu(_MENU, label="Jostle", parent="MayaWindow", tearOff=True)
    for key, (label, icon, _) in ITEMS.items():
        if key in _DIVIDERS:
            cmds.menuItem(parent=_MENU, divider=True, dividerLabel=_DIVIDERS[key])
        if key == _SETS[0]:
            cmds.menuItem(_SETS_MENU, parent=_MENU, label="Sets", subMenu=True, tearOff=True)
        parent = _SETS_MENU if key in _SETS else _MENU
        item = cmds.menuItem(parent=parent, label=label, sourceType="python", command=_command(key))
        if icon:
            cmds.menuItem(item, edit=True, image=f"jostle{icon}.svg")
        if key in dressing.FLAGS:
            cmds.menuItem(
                parent=_MENU, optionBox=True, sourceType="python", command=_command(key, "show_options")
            )
    # At start-up, Maya reads the saved shelves, hotkeys and workspace after it loads the plug-ins.
    for work in (_add_shelf, hotkeys.update, window.refresh):
        cmds.evalDeferred(work, lowestPriority=True)


def uninstall() -> None:
    window.close()
    audit_window.close()
    option_box.close()
    marking.close()
    tools.remove()
    if cmds.menu(_MENU, exists=True):
        cmds.deleteUI(_MENU)
