"""Hotkeys, the commands that they run, and Maya's own tools."""

import copy
from functools import partial

from . import reference
from .base import Base
from .reference import Misuse

_OWN_TOOLS = {"Translate": "moveSuperContext", "Rotate": "RotateSuperContext", "Scale": "scaleSuperContext"}
_FACTORY_COMMANDS = {
    **{
        key: (f"{tool}ToolWithSnapMarkingMenu", f"{tool}ToolWithSnapMarkingMenuPopDown")
        for key, tool in zip("wer", _OWN_TOOLS, strict=True)
    },
    "d": ("EnterEditModePress", "EnterEditModeRelease"),
    "Insert": ("EnterEditMode",),
}
FACTORY_KEYS = {
    key: {
        half: f"{command}NameCommand"
        for half, command in zip(("name", "releaseName"), commands, strict=False)
    }
    for key, commands in _FACTORY_COMMANDS.items()
}


class Keys(Base):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.hotkey_sets, self.hotkey_set = {"Maya_Default": copy.deepcopy(FACTORY_KEYS)}, "Maya_Default"
        self.commands, self.name_commands = {}, {}
        #: The runtime commands of Maya's own that have run.
        self.own_commands = []
        self.tool, self.editing_pivot = "selectSuperContext", False
        self.contexts = {"selectSuperContext": None} | dict.fromkeys(_OWN_TOOLS.values())
        self.steps = {
            name: {"snap": False, "snapValue": value}
            for name, value in (("Move", 1.0), ("Rotate", 15.0), ("Scale", 0.5))
        }
        for name in self.steps:
            setattr(self, f"manip{name}Context", partial(self._manip_context, name))
        for command in (command for commands in _FACTORY_COMMANDS.values() for command in commands):
            assert reference.is_runtime_command(command)
            self.name_commands[f"{command}NameCommand"] = command
            self.procedures[command] = partial(self._run_own, command)
        for command in ("MoveTool", "RotateTool", "ScaleTool"):
            assert reference.is_runtime_command(command)
            self.procedures[command] = partial(self._run_own, command)

    def _run_own(self, command):
        self.own_commands.append(command)
        if "Tool" in command:
            self.setToolTo(_OWN_TOOLS[command.partition("Tool")[0].replace("Move", "Translate")])
        elif command in ("EnterEditMode", "EnterEditModePress"):
            self.ctxEditMode()

    def key_down(self, key, half="name"):
        if name := self.hotkey_sets[self.hotkey_set].get(key, {}).get(half):
            command = self.name_commands[name]
            if command not in self.commands:
                self.run_mel(command)
            elif self.commands[command]["commandLanguage"] == "python":
                self.run_python(self.commands[command]["command"])
            else:
                self.run_mel(self.commands[command]["command"])
        self.idle()

    def key_up(self, key):
        self.key_down(key, "releaseName")

    def tap(self, key):
        self.key_down(key)
        self.key_up(key)

    def hotkeySet(
        self, name=None, query=False, edit=False, exists=False, source=None, current=False, **flags
    ):
        if query:
            return (
                self.hotkey_set if current else {"hotkeySetArray": list(self.hotkey_sets)}[next(iter(flags))]
            )
        if exists:
            return name in self.hotkey_sets
        if edit != (name in self.hotkey_sets):
            raise Misuse(f"the hotkey set {name} {'is missing' if edit else 'exists'}")
        if flags:
            assert flags == {"delete": True}
            assert name not in (self.hotkey_set, "Maya_Default")
            del self.hotkey_sets[name]
        elif not edit:
            self.hotkey_sets[name] = copy.deepcopy(self.hotkey_sets[source or self.hotkey_set])
        self.hotkey_set = name if current else self.hotkey_set
        return name

    def hotkey(self, key=None, query=False, keyShortcut=None, name=None, releaseName=None):
        keys = self.hotkey_sets[self.hotkey_set]
        if query:
            return keys.get(key, {}).get("name" if name else "releaseName")
        if self.hotkey_set == "Maya_Default":
            raise Misuse("the factory set is locked")
        for half, command in (("name", name), ("releaseName", releaseName)):
            if command and command not in self.name_commands:
                raise Misuse(f"there is no name command {command}")
            if command:
                keys.setdefault(keyShortcut, {})[half] = command
            elif command == "":
                keys.get(keyShortcut, {}).pop(half, None)
        return None

    def runTimeCommand(self, name, exists=False, edit=False, delete=False, **flags):
        if exists:
            return name in self.commands
        if edit != (name in self.commands):
            raise RuntimeError(f"The command {name} {'is missing' if edit else 'exists'}.")
        self.commands[name] = self.commands.get(name, {"commandLanguage": "mel"}) | flags
        if delete:
            del self.commands[name]
        return None

    def nameCommand(self, name, annotation, command):
        self.name_commands[name] = command

    def assignCommand(self, index=None, query=False, numElements=False, command=False, keyString=False):
        if numElements:
            return len(self.name_commands)
        name = list(self.name_commands)[index - 1]
        keys = [key for key, halves in self.hotkey_sets[self.hotkey_set].items() if name in halves.values()]
        return self.name_commands[name] if command else [(keys or ["NONE"])[0], "0", "0", "0", "0", "0", "0"]

    def currentCtx(self):
        return self.tool

    def contextInfo(self, name, exists):
        return name in self.contexts

    def setToolTo(self, name):
        if name not in self.contexts:
            raise RuntimeError(f"Object '{name}' not found.")
        self.tool, self.editing_pivot = name, False
        self.fire("ToolChanged")

    def ctxEditMode(self):
        self.editing_pivot = self.tool in _OWN_TOOLS.values() and not self.editing_pivot

    def _manip_context(self, kind, name, query=False, edit=False, **flags):
        if name != kind:
            raise RuntimeError(f"Object '{name}' not found.")
        if query:
            pivot = self.editing_pivot and self.tool.lower().startswith(kind.lower())
            return (self.steps[kind] | {"editPivotMode": pivot})[next(iter(flags))]
        assert edit
        assert flags.keys() <= self.steps[kind].keys()
        self.steps[kind] |= flags
        return None
