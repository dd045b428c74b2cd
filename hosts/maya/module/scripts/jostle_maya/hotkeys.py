"""W, E and R for Jostle's tools, and D and Insert for their pivot, if the artist asks.

They are bound in a copy of the current hotkey set. The original is never touched, and restoring it is
switching back. The commands live in the preferences and may outlive Jostle, so each falls back on Maya's own.
"""

from collections.abc import Iterable

from maya import cmds

from . import marking, tools
from .common import is_loaded, load, selection

_PREFIX, _FACTORY = "Jostle_", "Maya_Default"
_TOOL_KEYS = {"w": "move", "e": "rotate", "r": "scale"}
_MAYAS_MENUS = {
    "move": "TranslateToolWithSnapMarkingMenu",
    "rotate": "RotateToolWithSnapMarkingMenu",
    "scale": "ScaleToolWithSnapMarkingMenu",
}
#: The release of D stays Maya's own, which tells a tap from a hold.
_PIVOT_KEYS = {"d": "JostleEditPivotPress", "Insert": "JostleEditPivot"}

#: For each runtime command: its label, its call of this module, and the command of Maya's that it replaces.
COMMANDS = {
    "JostleEditPivot": ("Edit Pivot", "before_pivot()", "EnterEditMode"),
    "JostleEditPivotPress": ("Edit Pivot (Press)", "before_pivot()", "EnterEditModePress"),
    **{
        f"Jostle{mode.title()}Tool{half}": (f"{mode.title()} Tool{note}", f"{function}({mode!r})", own)
        for mode, menu in _MAYAS_MENUS.items()
        for half, note, function, own in (
            ("", "", "choose", f"{mode.title()}Tool"),
            ("Press", " with Marking Menu (Press)", "press", menu),
            ("Release", " with Marking Menu (Release)", "release", f"{menu}PopDown"),
        )
    },
}
#: Saved preferences call `choose`, `press`, `release` and `before_pivot`. Each says whether it took the key.
_SCRIPT = """import maya.mel
try:
    from jostle_maya.hotkeys import {function} as _jostle_key
except ImportError:
    _jostle_key = None
if not (_jostle_key and _jostle_key({arguments}):
    maya.mel.eval("{own}")
"""

#: The tools whose keys are down, and were taken when they went down.
_held: set[str] = set()


def _kind_of_panel() -> str:
    panel = cmds.getPanel(underPointer=True) or cmds.getPanel(withFocus=True)
    return str(cmds.getPanel(typeOf=panel)) if panel else ""


def _is_ours() -> bool:
    """Editors such as the Graph Editor need Maya's own tools. The Outliner only selects for the viewport."""
    return _kind_of_panel() in ("modelPanel", "outlinerPanel")


def choose(mode: str) -> bool:
    if not _is_ours():
        return False
    try:
        load()
    except RuntimeError:
        return False
    if is_loaded():  # The artist may have refused it.
        tools.activate(mode)
    return is_loaded()


def press(mode: str) -> bool:
    _held.discard(mode)
    if not choose(mode):
        return False
    if tools.has_components():
        tools.hand_over(mode)
        return False
    _held.add(mode)
    if _kind_of_panel() == "modelPanel":
        marking.offer(mode)
    return True


def release(mode: str) -> bool:
    """Maya's own release would switch to its own tool, so it follows only its own press."""
    if mode not in _held:
        return False
    _held.remove(mode)
    marking.close()
    return True


def before_pivot() -> bool:
    """Maya's own command always follows, and puts the tool that this hands over to in its pivot mode."""
    if (mode := tools.current()) and _is_ours() and selection():
        tools.hand_over_for_pivot(mode)
    return False


def _define_commands() -> None:
    for name, (label, call, own) in COMMANDS.items():
        function, _, arguments = call.partition("(")
        script, label = _SCRIPT.format(function=function, arguments=arguments, own=own), f"Jostle {label}"
        if cmds.runTimeCommand(name, exists=True):
            cmds.runTimeCommand(name, edit=True, commandLanguage="python", command=script)
        else:
            cmds.runTimeCommand(
                name, annotation=label, category="Custom Scripts", commandLanguage="python", command=script
            )


def _named(command: str) -> str:
    cmds.nameCommand(f"{command}NameCommand", annotation=f"Jostle {COMMANDS[command][0]}", command=command)
    return f"{command}NameCommand"


def _current_set() -> str:
    return str(cmds.hotkeySet(query=True, current=True))


def _switch_to(name: str) -> None:
    cmds.hotkeySet(name, edit=True, current=True)


def _binding(key: str) -> str:
    return str(cmds.hotkey(key, query=True, name=True) or "")


def _bind(tool_keys: Iterable[str]) -> None:
    """D and Insert are taken only if they still do what Maya ships them to do."""
    for key in tool_keys:
        command = f"Jostle{_TOOL_KEYS[key].title()}Tool"
        cmds.hotkey(keyShortcut=key, name=_named(f"{command}Press"))
        cmds.hotkey(keyShortcut=key, releaseName=_named(f"{command}Release"))
    ours = _current_set()
    _switch_to(_FACTORY)
    try:
        shipped = {key: _binding(key) for key in _PIVOT_KEYS}
    finally:
        _switch_to(ours)
    for key, command in _PIVOT_KEYS.items():
        if _binding(key) == shipped[key]:
            cmds.hotkey(keyShortcut=key, name=_named(command))


def are_on() -> bool:
    return _current_set().startswith(_PREFIX)


def _switch_to_copy(source: str) -> bool:
    """Only the artist knows whether an earlier copy lacks their newer keys, or holds keys of its own."""
    copy = _PREFIX + source
    if cmds.hotkeySet(copy, exists=True) and source != _FACTORY:  # which never changes
        answer = cmds.confirmDialog(
            title="Jostle",
            message=f"The hotkey set {copy} is an earlier copy of {source}, and lacks any later changes.\n\n"
            f"Copy {source} again? Keys that you bound only in {copy} would be lost.",
            button=["Copy Again", "Use Earlier Copy", "Cancel"],
            defaultButton="Copy Again",
            cancelButton="Cancel",
            dismissString="Cancel",
        )
        if answer == "Cancel":
            return False
        if answer == "Copy Again":
            cmds.hotkeySet(copy, edit=True, delete=True)
    if cmds.hotkeySet(copy, exists=True):
        _switch_to(copy)
    else:
        cmds.hotkeySet(copy, source=source, current=True)
    return True


def turn_on() -> None:
    if are_on() or _switch_to_copy(_current_set()):
        _define_commands()
        _bind(_TOOL_KEYS)


def turn_off() -> None:
    if are_on():
        source = _current_set().removeprefix(_PREFIX)
        _switch_to(source if cmds.hotkeySet(source, exists=True) else _FACTORY)


def update() -> None:
    """Brings the commands and keys that an older Jostle left in the preferences up to date."""
    if not cmds.runTimeCommand("JostleMoveTool", exists=True) or cmds.runTimeCommand(
        "JostleEditPivot", exists=True
    ):
        return
    _define_commands()
    older = [
        key for key, mode in _TOOL_KEYS.items() if _binding(key) == f"Jostle{mode.title()}ToolNameCommand"
    ]
    if older and are_on():
        _bind(older)
