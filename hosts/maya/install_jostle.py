"""Drop this file on Maya's viewport to install, update or uninstall Jostle.

It stands alone, because it must also remove older versions. It keeps to Python 3.7, so that a Maya which is
too old for Jostle can still be told so.
"""

from __future__ import annotations

import importlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from maya import cmds, mel

PLUGIN = "jostle"
SYSTEMS = {"win64": "Windows", "mac": "macOS", "linux": "Linux"}
SHELF = "Jostle"
SHELF_VERSION = "jostle_shelfVersion"
WINDOW = "jostleSchoolWindow"
HOTKEY_SET_PREFIX = "Jostle_"
KEYS = ("w", "e", "r", "d", "Insert")
#: Each runtime command that Jostle makes, and the one of Maya's that can take its place.
COMMANDS = {
    "JostleMoveTool": "MoveTool",
    "JostleRotateTool": "RotateTool",
    "JostleScaleTool": "ScaleTool",
    "JostleMoveToolPress": "TranslateToolWithSnapMarkingMenu",
    "JostleMoveToolRelease": "TranslateToolWithSnapMarkingMenuPopDown",
    "JostleRotateToolPress": "RotateToolWithSnapMarkingMenu",
    "JostleRotateToolRelease": "RotateToolWithSnapMarkingMenuPopDown",
    "JostleScaleToolPress": "ScaleToolWithSnapMarkingMenu",
    "JostleScaleToolRelease": "ScaleToolWithSnapMarkingMenuPopDown",
    "JostleEditPivot": "EnterEditMode",
    "JostleEditPivotPress": "EnterEditModePress",
}
_ENTRY = re.compile(r"[+-] MAYAVERSION:(\d+) PLATFORM:(\w+) Jostle ")


class Refusal(Exception):
    """Its message tells the artist what is wrong and what to do."""


def this_build() -> str:
    """Returns the name of the build that suits this Maya, such as 2024-win64."""
    system = "win64" if cmds.about(windows=True) else "mac" if cmds.about(macOS=True) else "linux"
    return f"{int(cmds.about(apiVersion=True)) // 10000}-{system}"


def in_words(build: str) -> str:
    year, system = build.split("-")
    return f"Maya {year} on {SYSTEMS.get(system, system)}"


class Module:
    """A folder that holds jostle.mod and its builds. It is either the download or the artist's modules."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.mod = folder / "jostle.mod"

    def path(self, build: str) -> Path:
        return self.folder / "jostle" / build

    def plugin(self, build: str) -> Path | None:
        return plugin_in(self.path(build) / "plug-ins")

    def sections(self) -> list[tuple[str, str]]:
        """Splits jostle.mod before each entry. Returns each part's build, if it has one, and its text."""
        text = self.mod.read_text("utf-8-sig", "surrogateescape") if self.mod.exists() else ""
        parts = [(_ENTRY.match(part), part) for part in re.split(r"(?m)^(?=[+-] )", text) if part]
        return [("-".join(entry.groups()) if entry else "", part) for entry, part in parts]

    def entries(self) -> dict[str, str]:
        """Returns the line of jostle.mod for each build whose plug-in is there."""
        return {
            build: text.splitlines()[0] for build, text in self.sections() if build and self.plugin(build)
        }

    def set_entry(self, build: str, line: str | None, scratch: Path) -> None:
        """Writes or removes one build's entry. Other builds, and lines that someone has added, stay."""
        sections = self.sections()
        kept = [text.rstrip("\n") for name, text in sections if name != build and text.strip()]
        if line:
            added = dict(sections).get(build, "").partition("\n")[2]
            kept.append(f"{line}\n{added}".rstrip("\n"))
        if kept:
            draft = scratch / self.mod.name
            draft.write_text("".join(f"{text}\n\n" for text in kept), "utf-8", "surrogateescape")
            draft.replace(self.mod)
        elif self.mod.exists():
            self.mod.unlink()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Gives a folder on the same disk, so that a build moves in or out in one step."""
        (self.folder / "jostle").mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".old-", dir=self.folder / "jostle"))
        try:
            yield scratch
            shutil.rmtree(scratch, ignore_errors=True)
        finally:
            if (scratch / "old").exists():  # It could not be put back, or could not be deleted.
                cmds.warning(f"Jostle's earlier files are in {scratch / 'old'}.")
            else:
                shutil.rmtree(scratch, ignore_errors=True)
            if not os.listdir(scratch.parent):
                scratch.parent.rmdir()


def plugin_in(folder: Path) -> Path | None:
    files = [folder / f"{PLUGIN}{suffix}" for suffix in (".mll", ".bundle", ".so")]
    return next(filter(os.path.isfile, files), None)


def copy_contents(source: Path, target: Path) -> None:
    """Leaves permissions behind, since a copy of a read-only download could not be updated."""
    for file in source.rglob("*"):
        if file.is_file() and "__pycache__" not in file.parts[-2:]:
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def search_path(variable: str) -> list[str]:
    """Asks Maya, because Python's copy of the environment misses what MEL has changed."""
    return [folder for folder in mel.eval(f'getenv "{variable}"').split(os.pathsep) if folder]


def set_paths(folder: Path, present: bool) -> None:
    """Does for this session what Maya does with jostle.mod when it starts, or takes that back."""
    for variable, name in (
        ("MAYA_PLUG_IN_PATH", "plug-ins"),
        ("MAYA_SCRIPT_PATH", "scripts"),
        ("XBMLANGPATH", "icons/%B" if folder.name.endswith("linux") else "icons"),
    ):
        others = [path for path in search_path(variable) if Path(path) != folder / name]
        os.environ[variable] = os.pathsep.join(others + [(folder / name).as_posix()] * present)
    mel.eval("rehash")
    # Ours goes last: Maya puts the dropped file's folder first, and removes whatever is first afterwards.
    scripts = folder / "scripts"
    sys.path[:] = [path for path in sys.path if Path(path) != scripts] + [str(scripts)] * present


def forget_scripts() -> None:
    for name in [name for name in sys.modules if name.split(".")[0] == "jostle_maya"]:
        del sys.modules[name]
    importlib.invalidate_caches()


def is_loaded() -> bool:
    return bool(cmds.pluginInfo(PLUGIN, query=True, loaded=True))


def load(folder: Path) -> None:
    forget_scripts()
    cmds.loadPlugin(PLUGIN, quiet=True)
    if not is_loaded():
        raise Refusal("Maya did not load the plug-in. If it asks whether to allow that, choose Allow.")
    # MEL keeps a procedure that it has once read, which may be an older version's.
    for script in sorted(folder.glob("scripts/*.mel")):
        mel.eval(f'source "{script.name}"')


def load_again(folder: Path) -> None:
    """Maya prints why if this fails too. The dialog is for the first failure."""
    with suppress(Refusal, RuntimeError):
        load(folder)


def unload() -> None:
    try:
        cmds.unloadPlugin(PLUGIN)
    except RuntimeError as error:
        raise Refusal(
            "The open scene, or its undo history, is using Jostle. Save your work, restart Maya, and drop "
            "this file again before you open a scene."
        ) from error


def check_no_other_copy(folder: Path) -> None:
    """With two copies, Maya would mix the plug-in of one with the scripts of the other."""
    plugins = [plugin_in(Path(path)) for path in search_path("MAYA_PLUG_IN_PATH")]
    if is_loaded():
        plugins.append(Path(cmds.pluginInfo(PLUGIN, query=True, path=True)))
    for plugin in plugins:
        if plugin and plugin.parent.resolve() != (folder / "plug-ins").resolve():
            raise Refusal(
                f"This Maya already gets Jostle from {plugin.parent}, which this file did not install. "
                "Update that copy, or take it off MAYA_MODULE_PATH and restart Maya."
            )


def take_out(folder: Path, scratch: Path, undo: ExitStack) -> None:
    """Unloads the installed build and moves it to the scratch folder. `undo` learns how to put it back."""
    if is_loaded():
        unload()
        undo.callback(load_again, folder)
    if folder.exists():
        try:
            folder.rename(scratch / "old")
        except PermissionError as error:
            raise Refusal(
                f"{folder} is in use, or you may not change it. Close every other Maya, and try again."
            ) from error
        undo.callback((scratch / "old").rename, folder)


def install(download: Module, modules: Module, build: str) -> str:
    folder, line = modules.path(build), download.entries()[build]
    check_no_other_copy(folder)
    was_there, was_loaded = folder.exists(), is_loaded()
    # After a failure, `undo` takes back each step, last first.
    with modules.scratch() as scratch, ExitStack() as undo:
        copy_contents(download.path(build), scratch / "new")
        take_out(folder, scratch, undo)
        (scratch / "new").rename(folder)
        undo.callback(folder.rename, scratch / "new")
        set_paths(folder, True)
        undo.callback(set_paths, folder, was_there)
        undo.callback(lambda: cmds.unloadPlugin(PLUGIN) if is_loaded() else None)
        if not was_there and not cmds.shelfLayout(SHELF, exists=True):
            cmds.optionVar(remove=SHELF_VERSION)  # Otherwise the shelf counts as one that the artist deleted.
        load(folder)
        modules.set_entry(build, line, scratch)
        undo.pop_all()
    cmds.pluginInfo(PLUGIN, edit=True, autoload=True)
    cmds.pluginInfo(savePluginPrefs=True)
    done = "Jostle is installed, and will load whenever this Maya starts. Look for its menu and its shelf."
    # Linux and macOS may keep an unloaded library in memory, and hand the same one back.
    if was_loaded and not build.endswith("win64"):
        done += "\n\nRestart Maya when you can. Until then, it may go on using the older plug-in."
    return done


def restore_hotkeys() -> None:
    """Gives the keys back. Jostle's hotkey sets stay, since the artist may have bound more keys in them."""
    current, sets = cmds.hotkeySet(query=True, current=True), cmds.hotkeySet(query=True, hotkeySetArray=True)
    for name in [name for name in sets if name.startswith(HOTKEY_SET_PREFIX)]:
        source = name[len(HOTKEY_SET_PREFIX) :]
        source = source if source in sets else "Maya_Default"
        cmds.hotkeySet(source, edit=True, current=True)
        originals = {
            key: (cmds.hotkey(key, query=True, name=True), cmds.hotkey(key, query=True, releaseName=True))
            for key in KEYS
        }
        cmds.hotkeySet(name, edit=True, current=True)
        for key, (press, release) in originals.items():
            if (cmds.hotkey(key, query=True, name=True) or "").startswith("Jostle"):
                cmds.hotkey(keyShortcut=key, name=press or "")
                cmds.hotkey(keyShortcut=key, releaseName=release or "")
        current = source if current == name else current
    cmds.hotkeySet(current, edit=True, current=True)


def bound_commands() -> set[str]:
    """Returns what the keys run, in every hotkey set."""
    current, commands = cmds.hotkeySet(query=True, current=True), set()
    for name in cmds.hotkeySet(query=True, hotkeySetArray=True):
        cmds.hotkeySet(name, edit=True, current=True)
        for index in range(1, cmds.assignCommand(query=True, numElements=True) + 1):
            if (cmds.assignCommand(index, query=True, keyString=True) or ["NONE"])[0] != "NONE":
                commands.update(re.findall(r"\w+", cmds.assignCommand(index, query=True, command=True) or ""))
    cmds.hotkeySet(current, edit=True, current=True)
    return commands


def remove_commands() -> None:
    """One that the artist has put on a key of their own stays, and runs Maya's tool instead."""
    ours = [command for command in COMMANDS if cmds.runTimeCommand(command, exists=True)]
    bound = bound_commands() if ours else set()
    for command in ours:
        if command in bound:
            cmds.runTimeCommand(command, edit=True, commandLanguage="mel", command=COMMANDS[command])
        else:
            cmds.runTimeCommand(command, edit=True, delete=True)


def uninstall(modules: Module, build: str) -> str:
    folder = modules.path(build)
    with modules.scratch() as scratch, ExitStack() as undo:
        take_out(folder, scratch, undo)  # The plug-in takes its menu, windows and tools with it.
        modules.set_entry(build, None, scratch)
        undo.pop_all()
    set_paths(folder, False)
    forget_scripts()
    if cmds.pluginInfo(PLUGIN, query=True, registered=True):
        cmds.pluginInfo(PLUGIN, edit=True, autoload=False)
        cmds.pluginInfo(savePluginPrefs=True)
    restore_hotkeys()
    remove_commands()
    if cmds.workspaceControl(WINDOW, exists=True):  # The workspace brings it back even with no plug-in.
        cmds.deleteUI(WINDOW)
    if cmds.workspaceControlState(WINDOW, exists=True):
        cmds.workspaceControlState(WINDOW, remove=True)
    if cmds.shelfLayout(SHELF, exists=True):
        mel.eval(f'deleteShelfTab "{SHELF}"')  # Maya asks first, and keeps the shelf's file as a backup.
    return "Jostle is uninstalled from this Maya. Your scenes and your tool settings are untouched."


def why_none_suits(download: Module, build: str) -> str:
    builds = sorted(download.entries())
    if not builds:
        return (
            "The rest of Jostle is not beside this file. Unzip the whole download first, and then drop "
            f"{Path(__file__).name} from the unzipped folder."
        )
    lines = [f"This is {in_words(build)}, and this download has no build of Jostle for it. It has:", ""]
    lines += [f"    {in_words(other)}" for other in builds]
    if int(build[:4]) < 2024:
        lines += ["", "Jostle needs Maya 2024 or later."]
    return "\n".join(lines)


def ask(message: str, *buttons: str) -> str:
    """Returns the button that was pressed. Closing the dialog counts as the last one."""
    return str(
        cmds.confirmDialog(
            title="Jostle",
            message=message,
            button=list(buttons),
            defaultButton=buttons[-1] if buttons[0] == "Uninstall" else buttons[0],
            cancelButton=buttons[-1],
            dismissString=buttons[-1],
        )
    )


def run(download: Module) -> None:
    build, modules = this_build(), Module(Path(cmds.internalVar(userAppDir=True), "modules"))
    installed, suits = modules.path(build).exists(), build in download.entries()
    if not suits:
        lines, choices = [why_none_suits(download, build)], []
    elif installed:
        lines, choices = [f"Replace Jostle for {in_words(build)} with this download?"], ["Update"]
    else:
        lines, choices = [f"Install Jostle for {in_words(build)} in {modules.folder}?"], ["Install"]
    if suits and (download.path(build) / "COMPILE-CHECK.txt").exists():
        lines.append("This build was not linked to Maya's libraries, so it may not load.")
    if installed:
        lines.append(f"You can also uninstall the Jostle that is in {modules.path(build)}.")
        choices.append("Uninstall")
    choice = ask("\n\n".join(lines), *choices, "Cancel" if choices else "OK")
    if choice == "Uninstall":
        ask(uninstall(modules, build), "OK")
    elif choice in choices:
        ask(install(download, modules, build), "OK")


def onMayaDroppedPythonFile(*_: object) -> None:
    # Otherwise Maya would answer the next drop with this copy, even if that came from another folder.
    sys.modules.pop(__name__, None)
    try:
        run(Module(Path(__file__).resolve().parent))
    except Refusal as refusal:
        ask(f"{refusal}\n\nNothing was changed.", "OK")
    except (OSError, RuntimeError) as error:
        ask(f"Jostle could not finish: {str(error).strip()}", "OK")
