"""The Jostle menu and shelf."""

import importlib
from collections.abc import Callable
from functools import partial

from maya import cmds, mel

from . import actions, hotkeys, marking, tools, window
from .common import reporting

_MENU, _SHELF = "jostleMenu", "Jostle"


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
    "pour": ("Pour Brush", "Pour", partial(tools.activate, "pour")),
    "pivot": ("Edit Pivot", None, tools.edit_pivot),
    "align": ("Toggle Align", None, partial(actions.toggle, "align")),
    "stamp": ("Toggle Stamp", None, actions.toggle_stamp),
    "repeat": ("Repeat Last Duplicate", "Repeat", actions.repeat),
    "repeats": ("Repeat Several Times...", None, actions.repeat_asking),
    "swap": ("Swap for Last Selected", "Swap", actions.swap),
    "resting": ("Select Resting On", "Resting", actions.select_resting_on),
    "drop": ("Drop", "Drop", actions.drop),
    "settle": ("Settle", "Settle", actions.settle),
    "separate": ("Separate", "Separate", actions.separate),
    "scatter": ("Scatter over Last Selected", None, actions.scatter),
    "overlaps": ("Select Overlapping", "Overlaps", actions.select_overlapping),
    "ignore": ("Add to Ignore Set", None, partial(actions.change_set, "ignoreSet", True)),
    "unignore": ("Remove from Ignore Set", None, partial(actions.change_set, "ignoreSet", False)),
    "push": ("Add to Push Set", None, partial(actions.change_set, "pushSet", True)),
    "unpush": ("Remove from Push Set", None, partial(actions.change_set, "pushSet", False)),
    "school": ("Create School", "School", window.create_school),
    "controls": ("School Controls...", "Controls", window.show),
    "hotkeys": ("Use W, E and R for Jostle", None, hotkeys.turn_on),
    "unhotkeys": ("Restore W, E and R", None, hotkeys.turn_off),
    "shelf": ("Restore Shelf", None, _restore_shelf),
    "check": ("Check Installation...", None, _check),
}
_DIVIDERS = {
    "place": "Tools",
    "align": "Place",
    "drop": "Dress",
    "ignore": "Sets",
    "school": "Fish",
    "hotkeys": "Hotkeys",
    "shelf": "Installation",
}

#: The shelf's version that first had each button, where that is not 1.
_ADDED_IN = {"place": 2, "repeat": 2, "swap": 2, "resting": 2}
_SHELF_VERSION = "jostle_shelfVersion"


def run(key: str) -> None:
    reporting(ITEMS[key][2])()


def _command(key: str) -> str:
    return f"import jostle_maya.menu; jostle_maya.menu.run({key!r})"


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
            if key in tools.MODES:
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
        item = cmds.menuItem(parent=_MENU, label=label, sourceType="python", command=_command(key))
        if icon:
            cmds.menuItem(item, edit=True, image=f"jostle{icon}.svg")
    # At start-up, Maya reads the saved shelves, hotkeys and workspace after it loads the plug-ins.
    for work in (_add_shelf, hotkeys.update, window.refresh):
        cmds.evalDeferred(work, lowestPriority=True)


def uninstall() -> None:
    window.close()
    marking.close()
    tools.remove()
    if cmds.menu(_MENU, exists=True):
        cmds.deleteUI(_MENU)
