"""The menu's placing actions: the plug-in's commands, with the options from Tool Settings."""

import re
from typing import Any

from maya import cmds
from maya.api import OpenMaya

from . import tools
from .common import one_step, selected_transforms, up_vector


def _options(*groups: str) -> dict[str, Any]:
    values = {flag: tools.option(flag) for flag, *_ in tools.options_in("Scene", *groups)}
    return {flag: "" if value is None else value for flag, value in values.items()}


def drop() -> None:
    options = _options()  # which loads the plug-in
    cmds.jostleDrop(**options)


def settle() -> None:
    options = _options("Falling")
    cmds.jostleSettle(**options)


def separate() -> None:
    options = _options()
    cmds.jostleSeparate(**options)


def scatter() -> None:
    """Pours the selected props over the object that was selected last."""
    options = _options("Falling", "Pouring")
    *props, place = selected_transforms()
    if not props:
        raise ValueError("select the props, and then what to pour them into")
    box, up = cmds.exactWorldBoundingBox(place), up_vector()
    centre = [box[k + 3] if up[k] else (box[k] + box[k + 3]) / 2 for k in range(3)]
    options["radius"] = options["radius"] or min(box[k + 3] - box[k] for k in range(3) if not up[k]) / 3
    with one_step("Scatter"):
        if made := cmds.jostleScatter(*props, center=centre, **options):
            cmds.select(made)


def repeat(count: int = 1) -> None:
    options = _options()
    cmds.jostleRepeat(count=count, **options)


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
    cmds.jostleSwap(**options)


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
    if props := cmds.jostleRestingOn(**options) or []:
        cmds.select(props, add=True)
    OpenMaya.MGlobal.displayInfo(f"Jostle: props resting on the selection: {len(props)}")


def select_overlapping() -> None:
    options = _options()
    shapes = cmds.jostleOverlaps(**options) or []
    objects = [path if "," in path else path.rpartition("|")[0] for path in shapes]
    # A point instance is selected by its index, without the path into its prototype.
    objects = [re.sub(r"(/\d+)/.*", r"\1", path) for path in objects]
    if objects:
        cmds.select(list(dict.fromkeys(objects)))
    else:
        cmds.select(clear=True)
    OpenMaya.MGlobal.displayInfo(f"Jostle: overlapping pairs: {len(shapes) // 2}")


def change_set(flag: str, add: bool) -> None:
    """Adds the selection to the ignore or the push set, or takes it out."""
    name, members = tools.option(flag), selected_transforms()
    with one_step("Jostle Set"):
        if name and cmds.objExists(name):
            cmds.sets(members, **{"addElement" if add else "remove": name})
        elif add:
            tools.set_option(flag, cmds.sets(members, name=name or "jostleSet"))
