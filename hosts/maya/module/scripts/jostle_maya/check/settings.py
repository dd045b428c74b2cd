"""The artist's settings that the checks change, and how each is put back."""

from collections.abc import Callable
from functools import partial
from typing import Any

from maya import cmds

from .. import audit_window, option_box, tools, window
from ..common import plugin

#: The checks assume these options. Any other is left as the artist has it.
OPTIONS: dict[str, object] = {
    **dict.fromkeys(("giveWay", "confine", "placeCarry", "shiftDuplicate", "showContacts"), True),
    **dict.fromkeys(("align", "stamp", "tilt", "carry", "settle", "upright"), False),
    **dict.fromkeys(("centerPivot", "eachPivot", "objectAxes"), False),
    **dict.fromkeys(("sink", "snapOffset", "snapAngle", "snapFactor", "radius", "sizeVariation"), 0.0),
    **{"brush": "pour", "jobGroup": "", "bedding": 0.0},
    **{"ignoreSet": "jostleIgnore", "pushSet": "jostlePush", "recordFolder": ""},
    **{"timeBudget": 8.0, "flow": 3, "seed": 1},
}
_SNAPS = ("grid", "curve", "point", "viewPlane", "meshCenter")
_HANDLES = ("move", "rotate", "scale")
_DOCKS = ("ToolSettings", "AttributeEditor", "ChannelBoxLayerEditor")

Restorer = Callable[[], object]


def _remember(command: Callable[..., Any], *flags: str, **mode: bool) -> Restorer:
    values = {flag: command(query=True, **{flag: True}) for flag in flags}

    def restore() -> None:
        for flag, value in values.items():
            command(**mode, **{flag: value})

    return restore


def _set_options(values: dict[str, object]) -> None:
    for flag, value in values.items():
        if (tools.option(flag) or None) != (value or None):
            plugin.jostleContext(tools.context("move"), edit=True, **{flag: value})


def _options() -> Restorer:
    """An edit of one option saves them all, so the saved variables are put back too, to the last digit."""
    values = {flag: tools.option(flag) or type(usual)() for flag, usual in OPTIONS.items()}

    def names() -> list[str]:
        return [name for name in cmds.optionVar(list=True) or () if name.startswith("jostle_")]

    saved = {name: cmds.optionVar(query=name) for name in names()}

    def restore() -> None:
        _set_options(values)
        for name in set(names()) - saved.keys():
            cmds.optionVar(remove=name)
        for name, value in saved.items():
            kind = {int: "intValue", float: "floatValue", str: "stringValue"}.get(type(value))
            if kind and cmds.optionVar(query=name) != value:
                plugin.optionVar(**{kind: (name, value)})

    return restore


def _undo() -> Restorer:
    """Giving a length makes the queue finite, so only one of the two is given."""
    is_infinite = cmds.undoInfo(query=True, infinity=True)
    return _remember(cmds.undoInfo, *(("infinity",) if is_infinite else ("infinity", "length")), "state")


def _evaluation() -> Restorer:
    return partial(cmds.evaluationManager, mode=cmds.evaluationManager(query=True, mode=True)[0])


def _selection_mode() -> Restorer:
    modes = ("component", "root", "leaf", "template", "preset", "hierarchical", "object")
    current = next((mode for mode in modes if plugin.selectMode(query=True, **{mode: True})), "object")
    return partial(plugin.selectMode, **{current: True})


def _tool() -> Restorer:
    mode = tools.current()
    return partial(tools.activate, mode) if mode else partial(cmds.setToolTo, cmds.currentCtx())


def _is_open(dock: str) -> bool:
    return bool(
        cmds.workspaceControl(dock, exists=True) and cmds.workspaceControl(dock, query=True, visible=True)
    )


def _windows() -> Restorer:
    opened = [dock for dock in (*_DOCKS, window.NAME) if _is_open(dock)]
    raised = [dock for dock in opened if cmds.workspaceControl(dock, query=True, r=True)]

    def restore() -> None:
        audit_window.close()
        option_box.close()
        window.show() if window.NAME in opened else window.close()
        for dock in _DOCKS:
            if dock not in opened and _is_open(dock):
                cmds.workspaceControl(dock, edit=True, close=True)
        for dock in raised:
            cmds.workspaceControl(dock, edit=True, restore=True)

    return restore


#: These belong to the scene. They come first, because Jostle's options are given in the scene's units.
OF_SCENE = ("units", "up_axis")
#: Each function reads a setting, and returns what puts it back.
SETTINGS: dict[str, Callable[[], Restorer]] = {
    "units": lambda: _remember(cmds.currentUnit, "linear", "angle", "time"),
    "up_axis": lambda: _remember(cmds.upAxis, "axis"),
    "options": _options,
    "auto_key": lambda: _remember(cmds.autoKeyframe, "state"),
    "evaluation": _evaluation,
    "snapping": lambda: _remember(cmds.snapMode, *_SNAPS),
    **{
        f"step_snap_of_{mode}": partial(_remember, tools.mayas_settings(mode), "snap", edit=True)
        for mode in _HANDLES
    },
    "selection_mode": _selection_mode,
    "windows": _windows,
    "tool": _tool,
    "undo": _undo,
}


def make_plain() -> None:
    """Turns off whatever would change the outcome of a drag."""
    _set_options(OPTIONS)
    for flag in _SNAPS:
        plugin.snapMode(**{flag: False})
    for mode in _HANDLES:
        tools.mayas_settings(mode)(edit=True, snap=False)
    cmds.selectMode(object=True)
