"""The menu's placing actions: the plug-in's commands, with the options from Tool Settings."""

import re
from typing import Any

from maya import cmds
from maya.api import OpenMaya

from . import tools
from .bounds import world_box
from .common import is_prim, one_step, plugin, selected_transforms, selection, up_vector


def _options(*groups: str) -> dict[str, Any]:
    values = {flag: tools.option(flag) for flag, *_ in tools.options_in("Scene", *groups)}
    return {flag: "" if value is None else value for flag, value in values.items()}


def drop() -> None:
    options = _options()  # which loads the plug-in
    plugin.jostleDrop(**options)


def settle() -> None:
    options = _options("Falling")
    plugin.jostleSettle(**options)


def separate() -> None:
    options = _options()
    plugin.jostleSeparate(**options)


def scatter() -> None:
    """Pours the selected props over the object that was selected last."""
    options = _options("Falling", "Pouring")
    chosen = selection()
    prims = [name for name in chosen if is_prim(name)]
    objects = cmds.ls(selection=True, transforms=True, long=True) or []
    objects = objects + prims if chosen and is_prim(chosen[-1]) else prims + objects
    if len(objects) < 2:
        raise ValueError("select the props, and then what to pour them into")
    *props, place = objects
    box, up = world_box(place), up_vector()
    centre = [box[k + 3] if up[k] else (box[k] + box[k + 3]) / 2 for k in range(3)]
    options["radius"] = options["radius"] or min(box[k + 3] - box[k] for k in range(3) if not up[k]) / 3
    with one_step("Scatter"):
        if made := plugin.jostleScatter(*props, center=centre, **options):
            cmds.select(made)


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
    options = _options()
    shapes = plugin.jostleOverlaps(**options) or []
    objects = [path if is_prim(path) else path.rpartition("|")[0] for path in shapes]
    # A point instance is selected by its index, without the path into its prototype.
    objects = [re.sub(r"(/\d+)/.*", r"\1", path) for path in objects]
    if objects:
        cmds.select(list(dict.fromkeys(objects)))
    else:
        cmds.select(clear=True)
    OpenMaya.MGlobal.displayInfo(f"Jostle: overlapping pairs: {len(shapes) // 2}")


def _sets_called(name: str) -> list[str]:
    """Returns the sets of that name in every namespace, with the root's first."""
    found = cmds.ls(name, recursive=True) or []
    if others := set(found) - set(cmds.ls(name, recursive=True, type="objectSet") or ()):
        raise ValueError(f'"{min(others)}" is not a set; rename it, or name another set in Tool Settings')
    return sorted(found, key=lambda one: (one.count(":"), one))


def change_set(flag: str, add: bool) -> None:
    """Adds the selection to the ignore or the push set, or takes it out of that set in every namespace."""
    name = tools.set_name(tools.option(flag) or "jostleSet")
    if any(map(is_prim, selection())):
        raise ValueError("a USD prim cannot be in a set, though its whole stage can")
    members, sets = selected_transforms(), _sets_called(name)
    with one_step("Jostle Set"):
        if not add:
            for one in sets:
                if held := [member for member in members if cmds.sets(member, isMember=one)]:
                    cmds.sets(held, edit=True, remove=one)
            return
        # A referenced set would lose these members when its reference is unloaded.
        if own := [one for one in sets if not cmds.referenceQuery(one, isNodeReferenced=True)]:
            cmds.sets(members, edit=True, addElement=own[0])
        else:
            cmds.sets(members, name=f":{name}")
        tools.set_option(flag, name)
