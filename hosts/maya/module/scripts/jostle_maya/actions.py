"""The menu's placing actions: the plug-in's commands, with the options from Tool Settings."""

from typing import Any

from maya import cmds
from maya.api import OpenMaya

from . import sets, tools
from .common import is_prim, plugin, selectable
from .dressing import FLAGS
from .dressing import scatter as scatter


def _options(*flags: str) -> dict[str, Any]:
    values = tools.values("ignoreSet", *flags)
    return {"bedding" if flag == "dropBedding" else flag: value for flag, value in values.items()}


def drop() -> None:
    options = _options(*FLAGS["drop"])  # which loads the plug-in
    plugin.jostleDrop(**options)


def settle() -> None:
    options = _options(*FLAGS["settle"])
    plugin.jostleSettle(**options)


def separate() -> None:
    options = _options()
    plugin.jostleSeparate(**options)


def repeat(count: int = 1) -> None:
    options = _options()
    plugin.jostleRepeat(count=count, **options)


def repeat_asking() -> None:
    answer = cmds.promptDialog(
        title="Repeat",
        message="How many more copies?",
        text="5",
        style="integer",
        button=["Repeat", "Cancel"],
        defaultButton="Repeat",
        cancelButton="Cancel",
        dismissString="Cancel",
    )
    if answer == "Repeat":
        repeat(int(cmds.promptDialog(query=True, text=True) or 0))


def swap() -> None:
    options = _options()
    plugin.jostleSwap(**options)


def toggle(flag: str) -> None:
    """Turns a switch of the tools on or off, and says which."""
    tools.set_option(flag, on := not tools.option(flag))
    OpenMaya.MGlobal.displayInfo(f"Jostle: {flag.title()} is {'on' if on else 'off'}")


def toggle_stamp() -> None:
    toggle("stamp")
    tools.activate("place")


def select_resting_on() -> None:
    """Adds what rests on the selection to it."""
    options = _options()
    if props := plugin.jostleRestingOn(**options) or []:
        cmds.select(props, add=True)
    OpenMaya.MGlobal.displayInfo(f"Jostle: props resting on the selection: {len(props)}")


def select_overlapping() -> None:
    """Selects all that crosses something, but of twins only the copy."""
    options = _options()
    shapes = plugin.jostleOverlaps(offenders=True, **options) or []
    objects = dict.fromkeys(selectable(path) if is_prim(path) else path.rpartition("|")[0] for path in shapes)
    if objects:
        cmds.select(list(objects))
    else:
        cmds.select(clear=True)
    OpenMaya.MGlobal.displayInfo(f"Jostle: overlapping objects: {len(objects)}")


def change_set(flag: str, add: bool) -> None:
    """Adds the selection to the ignore or the push set, or takes it out of that set in every namespace."""
    sets.change(name := tools.set_name(tools.option(flag) or "jostleSet"), add)
    if add:
        tools.set_option(flag, name)
