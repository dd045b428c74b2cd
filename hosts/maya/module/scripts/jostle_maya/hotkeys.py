"""W, E and R for Jostle's tools, if the artist asks.

They are bound in a copy of the current hotkey set. The original, with both the press and the release half of
each key, is never touched, and restoring it is switching back.
"""

from maya import cmds

_KEYS = {"w": "move", "e": "rotate", "r": "scale"}
_PREFIX = "Jostle_"


def are_on() -> bool:
    return str(cmds.hotkeySet(query=True, current=True)).startswith(_PREFIX)


def turn_on() -> None:
    if not are_on():
        source = cmds.hotkeySet(query=True, current=True)
        if cmds.hotkeySet(_PREFIX + source, exists=True):
            cmds.hotkeySet(_PREFIX + source, edit=True, current=True)
        else:
            cmds.hotkeySet(_PREFIX + source, source=source, current=True)
    for key, mode in _KEYS.items():
        command = f"Jostle{mode.title()}Tool"
        if not cmds.runTimeCommand(command, exists=True):
            cmds.runTimeCommand(
                command,
                annotation=f"Jostle {mode.title()} Tool",
                category="Custom Scripts",
                commandLanguage="python",
                command=f"import jostle_maya.tools; jostle_maya.tools.activate({mode!r})",
            )
        cmds.nameCommand(f"{command}NameCommand", annotation=f"Jostle {mode.title()} Tool", command=command)
        cmds.hotkey(keyShortcut=key, name=f"{command}NameCommand")
        cmds.hotkey(keyShortcut=key, releaseName="")  # Maya's release half would switch to its own tool


def turn_off() -> None:
    if are_on():
        source = cmds.hotkeySet(query=True, current=True).removeprefix(_PREFIX)
        cmds.hotkeySet(
            source if cmds.hotkeySet(source, exists=True) else "Maya_Default", edit=True, current=True
        )
