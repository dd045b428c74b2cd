"""Makes the tools, switches to them, and lets Maya's own stand in for components and for pivots."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from maya import cmds
from maya.api import OpenMaya

from . import radius_key
from .common import is_prim, load, plugin, selection

MODES = ("place", "move", "rotate", "scale", "pour")
_MAYAS = {"move": "moveSuperContext", "rotate": "RotateSuperContext", "scale": "scaleSuperContext"}
_SECONDS_BETWEEN_LOOKS = 0.2

#: These end the jobs and the timer that wait while Maya's own tool stands in.
_stoppers: list[Callable[[], object]] = []
#: The job that hands B to the brush, for as long as there is a brush.
_brush_jobs: list[int] = []


def _name(mode: str) -> str:
    return f"jostle{mode.title()}Tool"


def context(mode: str) -> str:
    """The tool's name. It is made when it is first asked for."""
    load()
    name = _name(mode)
    if not cmds.contextInfo(name, exists=True):
        plugin.jostleContext(name)
        plugin.jostleContext(name, edit=True, mode=mode)
        if mode == "pour" and not _brush_jobs:
            _brush_jobs.append(cmds.scriptJob(event=("ToolChanged", _follow_brush)))
    return name


def _follow_brush() -> None:
    if current() == "pour":
        radius_key.listen(lambda is_down: plugin.jostleContext(_name("pour"), edit=True, resizing=is_down))
    else:
        radius_key.stop()


def current() -> str | None:
    """Returns the mode of the current tool, if that is one of Jostle's."""
    return {_name(mode): mode for mode in MODES}.get(cmds.currentCtx())


def _rows() -> list[list[str]]:
    load()
    words = plugin.jostleOptions()
    return [words[k : k + 5] for k in range(0, len(words), 5)]


def options_in(*groups: str) -> list[list[str]]:
    """The flag, type, group, label and help of each option in these groups, as the plug-in lists them."""
    rows = _rows()
    return [row for group in groups for row in rows if row[2] == group]


def options_called(*flags: str) -> list[list[str]]:
    rows = {row[0]: row for row in _rows()}
    return [rows[flag] for flag in flags]


def option(flag: str) -> Any:  # noqa: ANN401
    """The tools share their options."""
    return plugin.jostleContext(context("move"), query=True, **{flag: True})


def values(*flags: str) -> dict[str, Any]:
    """Returns these options as the flags of a command. Maya gives None for an empty string."""
    return {flag: "" if (value := option(flag)) is None else value for flag in flags}


def set_name(text: str) -> str:
    """Drops the namespace, since the preferences serve every scene and a set is found in any namespace."""
    name = text.strip().rpartition(":")[2]
    if not re.fullmatch(r"([^\W\d]\w*)?", name):
        raise ValueError(f'"{text}" cannot be the name of a set')
    return name


def set_option(flag: str, value: object) -> None:
    """It goes through the current tool, because Tool Settings hears only of the tool that was edited."""
    if flag in ("ignoreSet", "pushSet"):
        value = set_name(str(value))
    plugin.jostleContext(context(current() or "move"), edit=True, **{flag: value})


def mayas_settings(mode: str) -> Callable[..., Any]:
    """Returns the command that queries and edits Maya's own Move, Rotate or Scale tool."""
    if mode == "rotate":
        return partial(cmds.manipRotateContext, "Rotate")
    return (
        partial(cmds.manipScaleContext, "Scale")
        if mode == "scale"
        else partial(cmds.manipMoveContext, "Move")
    )


def activate(mode: str) -> None:
    _stop_waiting()
    cmds.setToolTo(context(mode))


def has_components() -> bool:
    return any("." in name and not is_prim(name) for name in selection())


def hand_over(mode: str) -> None:
    """Maya's own tool takes over until whole objects are selected again, or another tool is chosen."""
    if current() != mode:
        return
    _stop_waiting()
    cmds.setToolTo(_MAYAS[mode])

    def take_back() -> None:
        if not _stoppers:
            return
        if cmds.currentCtx() != _MAYAS[mode]:
            _stop_waiting()
        elif selection() and not has_components():
            activate(mode)

    for event in ("SelectionChanged", "UFESelectionChanged", "ToolChanged"):
        # A job cannot be killed while it runs.
        _stoppers.append(partial(_kill, cmds.scriptJob(event=(event, lambda: cmds.evalDeferred(take_back)))))


def hand_over_for_pivot(mode: str) -> None:
    """Switches to Maya's own tool, for the caller to put in its pivot mode, and comes back when that ends.

    The reference names no event for the end of that mode, so a timer looks.
    """
    own = mode if mode in _MAYAS else "move"
    _stop_waiting()
    cmds.setToolTo(_MAYAS[own])

    def is_editing() -> bool:
        return cmds.currentCtx() == _MAYAS[own] and bool(mayas_settings(own)(query=True, editPivotMode=True))

    def take_back() -> None:
        if stop in _stoppers and not is_editing():
            _stop_waiting()
            if cmds.currentCtx() == _MAYAS[own]:
                activate(mode)

    def look(*_: object) -> None:
        if not is_editing():
            cmds.evalDeferred(take_back)  # A timer is not removed from inside its own call.

    timer = OpenMaya.MTimerMessage.addTimerCallback(_SECONDS_BETWEEN_LOOKS, look)
    stop = partial(OpenMaya.MMessage.removeCallback, timer)
    _stoppers.append(stop)


def edit_pivot() -> None:
    """Starts editing the pivot in Maya's own tool, or ends that."""
    if not selection():
        raise ValueError("select an object first")
    if not (_stoppers and cmds.currentCtx() in _MAYAS.values()):  # which stands in for Jostle's already
        hand_over_for_pivot(current() or "move")
    cmds.ctxEditMode()


def _kill(job: int) -> None:
    if cmds.scriptJob(exists=job):
        cmds.scriptJob(kill=job, force=True)


def _stop_waiting() -> None:
    while _stoppers:
        _stoppers.pop()()


def remove() -> None:
    _stop_waiting()
    radius_key.stop()
    while _brush_jobs:
        _kill(_brush_jobs.pop())
    if current():
        cmds.setToolTo("selectSuperContext")
    for name in map(_name, MODES):
        if cmds.contextInfo(name, exists=True):
            cmds.deleteUI(name, toolContext=True)
