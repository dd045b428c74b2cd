"""The Tool Settings sheet. Its rows are the flags of `jostleContext`."""

from functools import partial

from maya import cmds

from . import tools
from .common import reporting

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


def _change(flag: str, value: object) -> None:
    reporting(partial(tools.set_option, flag, value))()
    refresh()


def build() -> None:
    cmds.setParent(cmds.toolPropertyWindow(query=True, location=True))
    cmds.setUITemplate("DefaultTemplate", pushTemplate=True)
    try:
        cmds.columnLayout("jostleTool", adjustableColumn=True)
        for section, (_, groups) in SECTIONS.items():
            cmds.frameLayout(f"jostle{section}", label=section, collapsable=True, collapse=False)
            cmds.columnLayout(adjustableColumn=True)
            for flag, kind, _, label, hint in tools.options_in(*groups):
                name, change = f"jostle_{flag}", partial(_change, flag)
                if kind == "bool":
                    cmds.checkBoxGrp(name, label="", label1=label, annotation=hint, changeCommand=change)
                elif kind == "int":
                    cmds.intFieldGrp(name, label=label, annotation=hint, changeCommand=change)
                elif kind == "float":
                    cmds.floatFieldGrp(name, label=label, annotation=hint, changeCommand=change, precision=3)
                else:
                    cmds.textFieldGrp(name, label=label, annotation=hint, changeCommand=change)
            cmds.setParent("..")
            cmds.setParent("..")
        cmds.setParent("..")
    finally:
        cmds.setUITemplate(popTemplate=True)


def refresh() -> None:
    mode = next((mode for mode in tools.MODES if cmds.currentCtx() == tools.context(mode)), "move")
    for section, (modes, groups) in SECTIONS.items():
        cmds.frameLayout(f"jostle{section}", edit=True, manage=mode in modes)
        for flag, kind, *_ in tools.options_in(*groups):
            name, value = f"jostle_{flag}", tools.option(flag)
            if kind == "bool":
                cmds.checkBoxGrp(name, edit=True, value1=value)
            elif kind == "int":
                cmds.intFieldGrp(name, edit=True, value1=value)
            elif kind == "float":
                cmds.floatFieldGrp(name, edit=True, value1=value)
            else:
                cmds.textFieldGrp(name, edit=True, text=value or "")
    cmds.checkBoxGrp("jostle_carry", edit=True, manage=mode != "place")  # which has a switch of its own
