"""The Tool Settings sheet. Its rows are the flags of `jostleContext`."""

from functools import partial

from maya import cmds

from . import tools
from .common import reporting

_DRAGS = ("move", "rotate", "scale")

#: For each section: the tools that show it, and its rows as flag, type, label and help.
SECTIONS: dict[str, tuple[tuple[str, ...], list[tuple[str, type, str, str]]]] = {
    "Handle": (
        _DRAGS,
        [
            ("objectAxes", bool, "Object Axes", "Move and rotate along the lead object's axes"),
            ("centerPivot", bool, "Center Pivot", "Turn and scale about the middle of the selection's box"),
            ("confine", bool, "Stay on Handle", "An arrow or a square keeps the move on its line or plane"),
            ("snapOffset", float, "Move Step", "0 is off. Contact still wins"),
            ("snapAngle", float, "Rotate Step", "0 is off"),
            ("snapFactor", float, "Scale Step", "0 is off"),
        ],
    ),
    "Contact": (
        _DRAGS,
        [
            (
                "giveWay",
                bool,
                "Give Way",
                "While turning or growing, shift as little as it takes to make room",
            ),
            ("tilt", bool, "Tilt", "While moving, let contacts turn the selection"),
            ("sink", float, "Sink", "How deep the selection may bed into whatever is beneath it"),
            ("pushSet", str, "Push Set", "Members of this set are shoved along"),
            ("settle", bool, "Settle on Release", "Let the selection fall and come to rest after each drag"),
            ("showContacts", bool, "Show Contacts", "Mark where the selection touches"),
        ],
    ),
    "Pouring": (
        ("pour",),
        [
            (
                "radius",
                float,
                "Radius",
                "Of the disc that props fall from. 0 is the size of the largest prop",
            ),
            ("flow", int, "Props a Dab", "For the brush"),
            ("count", int, "Scatter Count", "For Scatter"),
            ("sizeVariation", float, "Size Variation", "From 0 to 0.99"),
            ("seed", int, "Seed", "The same seed gives the same heap"),
        ],
    ),
    "Scene": (
        tools.MODES,
        [
            ("ignoreSet", str, "Ignore Set", "Members of this set are no obstacle"),
            ("friction", float, "Friction", "The tangent of the steepest slope that things stay on"),
            ("upright", bool, "Keep Upright", "Nothing tips as it settles"),
        ],
    ),
    "Advanced": (
        _DRAGS,
        [
            (
                "timeBudget",
                float,
                "Time Budget (ms)",
                "For each mouse event; the rest is done while it is idle",
            ),
            ("recordFolder", str, "Record to Folder", "Saves each gesture there, for a bug report"),
        ],
    ),
}


def _change(flag: str, value: object) -> None:
    reporting(partial(tools.set_option, flag, value))()
    refresh()


def build() -> None:
    cmds.setParent(cmds.toolPropertyWindow(query=True, location=True))
    cmds.setUITemplate("DefaultTemplate", pushTemplate=True)
    try:
        cmds.columnLayout("jostleTool", adjustableColumn=True)
        for section, (_, rows) in SECTIONS.items():
            cmds.frameLayout(f"jostle{section}", label=section, collapsable=True, collapse=False)
            cmds.columnLayout(adjustableColumn=True)
            for flag, kind, label, hint in rows:
                name, change = f"jostle_{flag}", partial(_change, flag)
                if kind is bool:
                    cmds.checkBoxGrp(name, label="", label1=label, annotation=hint, changeCommand=change)
                elif kind is int:
                    cmds.intFieldGrp(name, label=label, annotation=hint, changeCommand=change)
                elif kind is float:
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
    for section, (modes, rows) in SECTIONS.items():
        cmds.frameLayout(f"jostle{section}", edit=True, manage=mode in modes)
        for flag, kind, _, _ in rows:
            name, value = f"jostle_{flag}", tools.option(flag)
            if kind is bool:
                cmds.checkBoxGrp(name, edit=True, value1=value)
            elif kind is int:
                cmds.intFieldGrp(name, edit=True, value1=value)
            elif kind is float:
                cmds.floatFieldGrp(name, edit=True, value1=value)
            else:
                cmds.textFieldGrp(name, edit=True, text=value or "")
