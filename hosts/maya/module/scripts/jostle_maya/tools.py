"""Makes the tools, switches to them, and lets Maya's own stand in while components are selected."""

from typing import Any

from maya import cmds

from .common import load

MODES = ("place", "move", "rotate", "scale", "pour")
_MAYAS = {"move": "moveSuperContext", "rotate": "RotateSuperContext", "scale": "scaleSuperContext"}
_jobs: list[int] = []


def context(mode: str) -> str:
    """The tool's name. It is made when it is first asked for."""
    load()
    name = f"jostle{mode.title()}Tool"
    if not cmds.contextInfo(name, exists=True):
        cmds.jostleContext(name)
        cmds.jostleContext(name, edit=True, mode=mode)
    return name


def options_in(*groups: str) -> list[list[str]]:
    """The flag, type, group, label and help of each option in these groups, as the plug-in lists them."""
    load()
    words = cmds.jostleOptions()
    return [words[k : k + 5] for group in groups for k in range(0, len(words), 5) if words[k + 2] == group]


def option(flag: str) -> Any:  # noqa: ANN401
    """The tools share their options."""
    return cmds.jostleContext(context("move"), query=True, **{flag: True})


def set_option(flag: str, value: object) -> None:
    cmds.jostleContext(context("move"), edit=True, **{flag: value})


def activate(mode: str) -> None:
    _stop_waiting()
    cmds.setToolTo(context(mode))


def hand_over(mode: str) -> None:
    """Maya's own tool takes over until whole objects are selected again, or another tool is chosen."""
    if cmds.currentCtx() != context(mode):
        return
    _stop_waiting()
    cmds.setToolTo(_MAYAS[mode])

    def take_back() -> None:
        if cmds.currentCtx() != _MAYAS[mode]:
            _stop_waiting()
        elif (selected := cmds.ls(selection=True)) and not any("." in name for name in selected):
            activate(mode)

    # A job cannot be killed while it runs.
    _jobs.append(cmds.scriptJob(event=["SelectionChanged", lambda: cmds.evalDeferred(take_back)]))


def _stop_waiting() -> None:
    while _jobs:
        if cmds.scriptJob(exists=(job := _jobs.pop())):
            cmds.scriptJob(kill=job, force=True)


def remove() -> None:
    _stop_waiting()
    for name in (f"jostle{mode.title()}Tool" for mode in MODES):
        if cmds.currentCtx() == name:
            cmds.setToolTo("selectSuperContext")
        if cmds.contextInfo(name, exists=True):
            cmds.deleteUI(name, toolContext=True)
