"""The marking menus of the Move, Rotate and Scale tools, which the left button opens while a key is held."""

from functools import partial

from maya import cmds, mel

from . import tools
from .common import reporting

#: Maya gives this name to every menu that lasts while a key is held, so that each replaces the last.
_NAME = "tempMM"
_ALL = ("move", "rotate", "scale")
#: The label, the flag, the place and the tools of each switch. Those with no place are listed below the ring.
_SWITCHES = (
    ("Each Pivot", "eachPivot", "SW", ("rotate", "scale")),
    ("Center Pivot", "centerPivot", "S", _ALL),
    ("Carry", "carry", "E", _ALL),
    ("Tilt", "tilt", "NE", ("move",)),
    ("Give Way", "giveWay", "NE", ("rotate", "scale")),
    ("Settle on Release", "settle", "SE", _ALL),
    ("Stay on Handle", "confine", None, ("move",)),
    ("Shift-Drag Duplicates", "shiftDuplicate", None, _ALL),
)


def _add_switch(label: str, place: str | None, is_on: bool, flag: str, value: bool) -> None:
    command = reporting(partial(tools.set_option, flag, value))
    if place:
        cmds.menuItem(parent=_NAME, label=label, checkBox=is_on, command=command, radialPosition=place)
    else:
        cmds.menuItem(parent=_NAME, label=label, checkBox=is_on, command=command)


def _fill(mode: str, *_: object) -> None:
    """Runs each time the menu opens, since it can open several times while the key is held."""
    cmds.popupMenu(_NAME, edit=True, deleteAllItems=True)
    if mode != "scale":  # which is always along the object's axes
        own = bool(tools.option("objectAxes"))
        _add_switch("World", "W", not own, "objectAxes", False)
        _add_switch("Object", "NW", own, "objectAxes", True)
    cmds.menuItem(parent=_NAME, label="Edit Pivot", radialPosition="N", command=reporting(tools.edit_pivot))
    for label, flag, place, modes in _SWITCHES:
        if mode in modes:
            is_on = bool(tools.option(flag))
            _add_switch(label, place, is_on, flag, not is_on)
    cmds.menuItem(parent=_NAME, label="Tool Settings", command=reporting(cmds.toolPropertyWindow))


def offer(mode: str) -> None:
    close()
    cmds.popupMenu(
        _NAME,
        parent=mel.eval("findPanelPopupParent"),
        button=1,
        markingMenu=True,
        postMenuCommand=partial(_fill, mode),
    )


def close() -> None:
    if cmds.popupMenu(_NAME, exists=True):
        cmds.deleteUI(_NAME)
