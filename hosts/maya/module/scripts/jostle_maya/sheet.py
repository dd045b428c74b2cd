"""The Tool Settings sheet. Its rows are the flags of `jostleContext`, typed values and Maya's Step Snap."""

from collections.abc import Callable
from functools import partial
from typing import Any

from maya import cmds

from . import fields, tools
from .common import plugin, reporting

_HANDLES = ("move", "rotate", "scale")
_DRAGS = ("place", *_HANDLES)

#: For each section: the tools that show it, and the groups of options that it holds.
SECTIONS = {
    "Placing": (("place",), ("Placing",)),
    "Handle": (_HANDLES, ("Handle",)),
    "Snapping": (_DRAGS, ("Snapping",)),
    "Contact": (_DRAGS, ("Turning", "Moving", "Contact")),
    "Brush": (("pour",), ("Brush", "Pouring", "Strewing")),
    "Scene": (tools.MODES, ("Scene", "Falling")),
    "Advanced": (_DRAGS, ("Solving",)),
}
#: The tools, and the modes of the brush, that an option does not bear on though its section is shown.
_NO_USE_IN = {
    "objectAxes": ("scale",),  # which is always along the object's axes
    "carry": ("place",),  # which has a switch of its own
    "eachPivot": ("move",),
    "bedding": (*_DRAGS, "erase", "push"),
    "count": ("strew", "pour", "erase", "push"),
    **dict.fromkeys(("flow", "sizeVariation"), ("erase", "push")),
    **dict.fromkeys(("alignToSlope", "maxSlope", "spacing", "colorSet"), ("pour", "erase", "push")),
}


def _changing(work: Callable[[Any], object]) -> Callable[[Any], None]:
    return fields.changing(work, refresh)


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


def build() -> None:
    cmds.setParent(cmds.toolPropertyWindow(query=True, location=True))
    cmds.setUITemplate("DefaultTemplate", pushTemplate=True)
    try:
        cmds.columnLayout("jostleTool", adjustableColumn=True)
        for section, (_, groups) in SECTIONS.items():
            cmds.frameLayout(f"jostle{section}", label=section, collapsable=True, collapse=False)
            cmds.columnLayout(adjustableColumn=True)
            for option in tools.options_in(*groups):
                fields.add("jostle", option, refresh)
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
    doing = tools.option("brush") if mode == "pour" else mode
    for section, (modes, groups) in SECTIONS.items():
        cmds.frameLayout(f"jostle{section}", edit=True, manage=mode in modes)
        for option in tools.options_in(*groups):
            fields.show("jostle", option, doing not in _NO_USE_IN.get(option[0], ()))
    if mode in _DRAGS:
        cmds.checkBoxGrp("jostleStepSnap", edit=True, value1=_steps()(query=True, snap=True))
        cmds.floatFieldGrp("jostleStep", edit=True, value1=_steps()(query=True, snapValue=True))
