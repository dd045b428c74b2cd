"""The control for each of the tools' options, for Tool Settings and for the windows that also show some."""

from collections.abc import Callable
from functools import partial
from typing import Any

from maya import cmds

from . import tools
from .common import reporting

#: For each option that is shown as radio buttons: its label, and the value of each button.
_CHOICES: dict[str, tuple[str, dict[str, object]]] = {
    "objectAxes": ("Axis Orientation", {"World": False, "Object": True}),
    "brush": ("Mode", {"Strew": "strew", "Pour": "pour", "Erase": "erase", "Push": "push"}),
}


def changing(work: Callable[[Any], object], refresh: Callable[[], object]) -> Callable[[Any], None]:
    """For a control: after a refusal, it shows the value that still holds."""

    def change(value: object) -> None:
        reporting(partial(work, value))()
        refresh()

    return change


def add(prefix: str, option: list[str], refresh: Callable[[], object]) -> None:
    """Adds the control for one row of `tools.options_in`. Its name is the prefix, "_" and the flag."""
    flag, kind, _, label, hint = option
    name, change = f"{prefix}_{flag}", changing(partial(tools.set_option, flag), refresh)
    if flag in _CHOICES:
        label, values = _CHOICES[flag]
        buttons: dict[str, Any] = {f"labelArray{len(values)}": tuple(values)}
        for number, value in enumerate(values.values(), 1):
            buttons[f"onCommand{number}"] = lambda *_, value=value: change(value)
        if len(values) == 4:  # At their usual width, four would not fit in Tool Settings.
            buttons["columnWidth5"] = (140, 60, 60, 60, 60)
        cmds.radioButtonGrp(name, label=label, annotation=hint, numberOfRadioButtons=len(values), **buttons)
    elif kind == "bool":
        cmds.checkBoxGrp(name, label="", label1=label, annotation=hint, changeCommand=change)
    elif kind == "int":
        cmds.intFieldGrp(name, label=label, annotation=hint, changeCommand=change)
    elif kind == "float":
        cmds.floatFieldGrp(name, label=label, annotation=hint, changeCommand=change, precision=3)
    else:
        cmds.textFieldGrp(name, label=label, annotation=hint, changeCommand=change)


def show(prefix: str, option: list[str], is_shown: bool = True) -> None:
    """Gives the control its option's value."""
    flag, kind, *_ = option
    name, value = f"{prefix}_{flag}", tools.option(flag)
    if flag in _CHOICES:
        number = list(_CHOICES[flag][1].values()).index(value) + 1
        cmds.radioButtonGrp(name, edit=True, select=number, manage=is_shown)
    elif kind == "bool":
        cmds.checkBoxGrp(name, edit=True, value1=value, manage=is_shown)
    elif kind == "int":
        cmds.intFieldGrp(name, edit=True, value1=value, manage=is_shown)
    elif kind == "float":
        cmds.floatFieldGrp(name, edit=True, value1=value, manage=is_shown)
    else:
        cmds.textFieldGrp(name, edit=True, text=value or "", manage=is_shown)
