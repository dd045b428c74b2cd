"""The Tool Settings sheet. Its rows are the flags of `jostleContext`, typed values and Maya's Step Snap."""

from collections.abc import Callable
from functools import partial
from typing import Any

from maya import cmds

from . import tools
from .common import plugin, reporting

_HANDLES = ("move", "rotate", "scale")
_DRAGS = ("place", *_HANDLES)

#: For each section: the tools that show it, and the groups of options that it holds.
SECTIONS = {
    "Placing": (("place",), ("Placing",)),
    "Handle": (_HANDLES, ("Handle",)),
    "Snapping": (_DRAGS, ("Snapping",)),
    "Contact": (_DRAGS, ("Turning", "Moving", "Contact")),
    "Pouring": (("pour",), ("Pouring", "Brush")),
    "Scene": (tools.MODES, ("Scene", "Falling")),
    "Advanced": (_DRAGS, ("Solving",)),
}


def _changing(work: Callable[[Any], object]) -> Callable[[Any], None]:
    """For a control: after a refusal, it shows the value that still holds."""

    def change(value: object) -> None:
        reporting(partial(work, value))()
        refresh()

    return change


def _steps() -> Callable[..., Any]:
    """Returns the command for the current tool's Step Snap. The Place tool spins by that of Rotate."""
    mode = tools.current() or "move"
    return tools.mayas_settings("rotate" if mode == "place" else mode)


def _set_step(step: float) -> None:
    if not step > 0:
        raise ValueError(f"the step is {step:g}, but must be more than 0")
    _steps()(edit=True, snapValue=step)


def _add_steps() -> None:
    cmds.checkBoxGrp(
        "jostleStepSnap",
        label="",
        label1="Step Snap",
        annotation="This is the setting of Maya's own tool. Holding J turns it on.",
        changeCommand=_changing(lambda on: _steps()(edit=True, snap=on)),
    )
    cmds.floatFieldGrp(
        "jostleStep",
        label="Step Snap Size",
        annotation="Holding J snaps to this step, which Maya's own tool shares. Contact still wins.",
        changeCommand=_changing(_set_step),
        precision=3,
    )


def _type(name: str, is_absolute: bool, text: str) -> None:
    """The field is emptied, so that the same values can be entered again."""
    cmds.textFieldGrp(name, edit=True, text="")
    words = text.split()
    try:
        values = {
            f"value{axis}": float(word) for axis, word in zip("XYZ", words, strict=False) if word != "."
        }
    except ValueError:
        values = {}
    if words and (not values or len(words) > 3):
        raise ValueError(f'"{text}" is not up to three numbers; a dot leaves its axis alone')
    if values:
        plugin.jostleType(absolute=is_absolute, **values)


def _add_typing() -> None:
    for word, meaning in (
        ("By", "along the handle's axes"),
        ("To", "as the place in the world, or the channels"),
    ):
        cmds.textFieldGrp(
            name := f"jostleType{word}",
            label=f"{word} X Y Z",
            annotation=f"Type up to three numbers, {meaning}. A dot leaves its axis alone.",
            changeCommand=_changing(partial(_type, name, word == "To")),
        )


def _add_option(flag: str, kind: str, label: str, hint: str) -> None:
    name, change = f"jostle_{flag}", _changing(partial(tools.set_option, flag))
    if flag == "objectAxes":
        cmds.radioButtonGrp(
            name,
            label="Axis Orientation",
            annotation="Moves and turns are along the world's axes, or the lead object's.",
            numberOfRadioButtons=2,
            labelArray2=("World", "Object"),
            onCommand1=lambda *_: change(False),
            onCommand2=lambda *_: change(True),
        )
    elif kind == "bool":
        cmds.checkBoxGrp(name, label="", label1=label, annotation=hint, changeCommand=change)
    elif kind == "int":
        cmds.intFieldGrp(name, label=label, annotation=hint, changeCommand=change)
    elif kind == "float":
        cmds.floatFieldGrp(name, label=label, annotation=hint, changeCommand=change, precision=3)
    else:
        cmds.textFieldGrp(name, label=label, annotation=hint, changeCommand=change)


def build() -> None:
    cmds.setParent(cmds.toolPropertyWindow(query=True, location=True))
    cmds.setUITemplate("DefaultTemplate", pushTemplate=True)
    try:
        cmds.columnLayout("jostleTool", adjustableColumn=True)
        for section, (_, groups) in SECTIONS.items():
            cmds.frameLayout(f"jostle{section}", label=section, collapsable=True, collapse=False)
            cmds.columnLayout(adjustableColumn=True)
            for flag, kind, _, label, hint in tools.options_in(*groups):
                _add_option(flag, kind, label, hint)
            if section == "Handle":
                _add_typing()
                cmds.button(label="Edit Pivot", command=reporting(tools.edit_pivot))
            elif section == "Snapping":
                _add_steps()
            cmds.setParent("..")
            cmds.setParent("..")
        cmds.setParent("..")
    finally:
        cmds.setUITemplate(popTemplate=True)


def refresh() -> None:
    mode = tools.current() or "move"
    for section, (modes, groups) in SECTIONS.items():
        cmds.frameLayout(f"jostle{section}", edit=True, manage=mode in modes)
        for flag, kind, *_ in tools.options_in(*groups):
            name, value = f"jostle_{flag}", tools.option(flag)
            if flag == "objectAxes":  # Scaling is always along the object's axes.
                cmds.radioButtonGrp(name, edit=True, select=2 if value else 1, manage=mode != "scale")
            elif kind == "bool":
                cmds.checkBoxGrp(name, edit=True, value1=value)
            elif kind == "int":
                cmds.intFieldGrp(name, edit=True, value1=value)
            elif kind == "float":
                cmds.floatFieldGrp(name, edit=True, value1=value)
            else:
                cmds.textFieldGrp(name, edit=True, text=value or "")
    cmds.checkBoxGrp("jostle_carry", edit=True, manage=mode != "place")  # which has a switch of its own
    cmds.checkBoxGrp("jostle_eachPivot", edit=True, manage=mode != "move")
    if mode in _DRAGS:
        cmds.checkBoxGrp("jostleStepSnap", edit=True, value1=_steps()(query=True, snap=True))
        cmds.floatFieldGrp("jostleStep", edit=True, value1=_steps()(query=True, snapValue=True))
