"""The file that artists drop on the viewport, on real folders and a fake of Maya."""

import ast
import importlib
import os
import runpy
import shutil
import sys
from pathlib import Path

import pytest
from fake_maya.installer import InstallingMaya
from fake_maya.keys import FACTORY_KEYS

INSTALLER = "install_jostle.py"
VARIABLES = "MAYA_PLUG_IN_PATH", "MAYA_SCRIPT_PATH", "XBMLANGPATH"
LINUX = "+ MAYAVERSION:2024 PLATFORM:linux Jostle 1.2.3 ./jostle/2024-linux\n\n"


def is_ours(name):
    return name.split(".")[0] == "jostle_maya"


@pytest.fixture
def maya(tmp_path, monkeypatch):
    fake = InstallingMaya(tmp_path / 'Zoë\'s "maya" $HOME')
    for name, module in fake.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if not path.endswith("scripts")])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for variable in VARIABLES:
        monkeypatch.setenv(variable, str(tmp_path / "studio"))
    for name in list(filter(is_ours, sys.modules)):
        monkeypatch.delitem(sys.modules, name)
    yield fake
    for name in list(filter(is_ours, sys.modules)):
        del sys.modules[name]


@pytest.fixture
def download(dist, tmp_path):
    """Makes an unzipped download whose plug-ins hold this text, and returns its installer."""

    def make(text):
        folder = shutil.copytree(dist, tmp_path / f"Téléchargés 'n' more ({text})")
        for plugin in folder.glob("jostle/*/plug-ins/*"):
            plugin.write_text(text)
        return folder / INSTALLER

    return make


def contents(folder):
    return {file.relative_to(folder): file.is_file() and file.read_bytes() for file in folder.rglob("*")}


def state(maya):
    files = contents(maya.home / "modules")
    return (
        files,
        maya.plugin_text,
        maya.saved_autoload,
        [os.environ[name] for name in VARIABLES],
        list(sys.path),
    )


def test_a_drop_installs_and_loads_this_mayas_build(maya, download, tmp_path):
    file = download("first")
    assert "is installed" in maya.drop(file, "Install")
    folder = maya.home / "modules/jostle/2024-linux"
    assert contents(folder) == contents(file.parent / "jostle/2024-linux")
    assert list(folder.parent.iterdir()) == [folder]
    assert (maya.home / "modules/jostle.mod").read_text() == LINUX
    assert (maya.loaded, maya.saved_autoload) == (folder / "plug-ins/jostle.so", True)
    assert maya.folders("XBMLANGPATH") == [tmp_path / "studio", folder / "icons/%B"]


def test_cancelling_changes_nothing(maya, download):
    maya.drop(download("first"))
    assert (maya.home.exists(), maya.loaded, len(maya.dialogs)) == (False, None, 1)


def test_a_second_drop_updates_from_its_own_folder(maya, download):
    maya.drop(download("first"), "Install")
    paths, old_scripts = state(maya)[3:], sys.modules["jostle_maya"]
    stale = maya.home / "modules/jostle/2024-linux/scripts/stale.py"
    stale.touch()
    assert "Restart Maya" in maya.drop(download("second"), "Update")
    assert (maya.plugin_text, stale.exists(), state(maya)[3:]) == ("second", False, paths)
    assert sys.modules["jostle_maya"] is not old_scripts
    assert os.listdir(maya.home / "modules/jostle") == ["2024-linux"]


def test_a_module_that_was_copied_in_by_hand_can_be_dropped_from_there(maya, download):
    shutil.copytree(download("first").parent, maya.home / "modules")
    before = contents(maya.home / "modules/jostle")
    maya.drop(maya.home / "modules" / INSTALLER, "Update")
    assert (maya.plugin_text, contents(maya.home / "modules/jostle")) == ("first", before)


def failing(monkeypatch, owner, name, error, when):
    real = getattr(owner, name)

    def call(path, *rest):
        if when(Path(path)):
            raise error
        return real(path, *rest)

    monkeypatch.setattr(owner, name, call)


@pytest.mark.parametrize(
    ("fault", "choice", "words"),
    [
        ("in use", "Update", "restart Maya"),
        ("in use", "Uninstall", "restart Maya"),
        ("locked", "Update", "Close every other Maya"),
        ("locked", "Uninstall", "Close every other Maya"),
        ("full", "Update", "No space left"),
        ("mod", "Update", "jostle.mod is read-only"),
        ("broken", "Update", "undefined symbol"),
        ("denied", "Update", "choose Allow"),
    ],
)
def test_a_failure_leaves_the_older_install_running(maya, download, monkeypatch, fault, choice, words):
    maya.drop(download("first"), "Install")
    file, before = download(fault), state(maya)
    maya.in_use = fault == "in use"
    if fault == "locked":
        failing(monkeypatch, Path, "rename", PermissionError(), lambda path: path.name == "2024-linux")
    if fault == "full":
        failing(monkeypatch, shutil, "copyfile", OSError("No space left"), lambda path: path.suffix == ".svg")
    if fault == "mod":
        failing(monkeypatch, Path, "replace", PermissionError("jostle.mod is read-only"), lambda path: True)
    assert words in maya.drop(file, choice)
    assert state(maya) == before


def test_older_files_that_cannot_be_put_back_are_kept(maya, download, monkeypatch):
    maya.drop(download("first"), "Install")
    failing(monkeypatch, Path, "rename", OSError("gone away"), lambda path: path.name in ("new", "old"))
    monkeypatch.setattr(maya, "loadPlugin", lambda *_, **__: None)
    maya.drop(download("second"), "Update")
    (kept,) = maya.home.glob("modules/jostle/*/old")
    assert (kept / "plug-ins/jostle.so").read_text() == "first"
    assert str(kept) in maya.warnings[0]
    assert "Nothing was changed" not in maya.dialogs[-1]["message"]


def test_a_first_install_that_does_not_load_leaves_nothing(maya, download):
    before = state(maya)
    assert "undefined symbol" in maya.drop(download("broken"), "Install")
    assert state(maya) == before


def test_uninstalling_takes_back_everything_but_the_artists_own_hotkeys(maya, download, tmp_path):
    before = state(maya)
    file = download("first")
    maya.drop(file, "Install")
    importlib.import_module("jostle_maya.hotkeys").turn_on()
    maya.nameCommand("theirs", "Theirs", "EnterEditMode")
    maya.hotkey(keyShortcut="k", name="theirs")
    assert len(maya.commands) == 11

    assert "is uninstalled" in maya.drop(Path(shutil.copy(file, tmp_path)), "Uninstall")
    assert state(maya) == before
    assert ("Jostle" in maya.widgets, maya.commands, maya.hotkey_set) == (False, {}, "Maya_Default")
    assert maya.hotkey_sets["Jostle_Maya_Default"] == FACTORY_KEYS | {"k": {"name": "theirs"}}
    assert not any(map(is_ours, sys.modules))


def test_after_uninstalling_a_key_that_the_artist_gave_to_jostle_runs_mayas_tool(maya, download):
    file = download("first")
    maya.drop(file, "Install")
    importlib.import_module("jostle_maya.hotkeys").turn_on()
    maya.hotkeySet("Theirs", source="Jostle_Maya_Default", current=True)
    maya.nameCommand("turn", "Turn", "JostleRotateTool")
    maya.hotkey(keyShortcut="k", name="turn")
    maya.drop(file, "Uninstall")
    for key, tool in (("k", "RotateSuperContext"), ("w", "moveSuperContext")):
        maya.tap(key)
        assert (maya.hotkey_set, maya.tool) == ("Theirs", tool)
    assert "JostleScaleTool" not in maya.commands


def test_the_installer_knows_every_command_of_the_hotkeys(maya, download):
    file = download("first")
    maya.drop(file, "Install")
    commands = importlib.import_module("jostle_maya.hotkeys").COMMANDS
    assert runpy.run_path(str(file))["COMMANDS"] == {name: own for name, (_, _, own) in commands.items()}


def test_uninstalling_takes_the_window_out_of_the_workspace(maya, download):
    file = download("first")
    maya.drop(file, "Install")
    maya.cmds.workspaceControl("jostleSchoolWindow", uiScript="pass")
    maya.drop(file, "Uninstall")
    assert ("jostleSchoolWindow" in maya.widgets, maya.window_states) == (False, set())


def test_a_new_install_forgets_that_the_shelf_was_deleted_but_an_update_does_not(maya, download):
    file = download("first")
    for choice, expected in (("Install", {}), ("Update", {"jostle_shelfVersion": 2})):
        maya.variables["jostle_shelfVersion"] = 2
        maya.drop(file, choice)
        maya.deleteUI("Jostle")
        assert maya.variables == expected


def test_other_years_and_added_lines_stay(maya, download):
    other = "+ MAYAVERSION:2025 PLATFORM:linux Jostle 0.1.0 ./jostle/2025-linux\nNOTE=é\n\n"
    older = "+ MAYAVERSION:2024 PLATFORM:linux Jostle 0.1.0 ./jostle/2024-linux\nOURS=1\n\n"
    mod = maya.home / "modules/jostle.mod"
    for year in (2024, 2025):
        (mod.parent / f"jostle/{year}-linux/plug-ins").mkdir(parents=True)
    mod.write_bytes((older + other).encode("latin-1"))
    file = download("first")
    maya.drop(file, "Update")
    assert mod.read_text("latin-1") == other + older.replace("0.1.0", "1.2.3")
    maya.drop(file, "Uninstall")
    assert mod.read_text("latin-1") == other
    assert os.listdir(mod.parent / "jostle") == ["2025-linux"]


def test_windows_gets_its_own_build(maya, download):
    maya.year, maya.system = 2026, "win64"
    maya.drop(download("first"), "Install")
    assert maya.loaded == maya.home / "modules/jostle/2026-win64/plug-ins/jostle.mll"
    assert maya.folders("XBMLANGPATH")[-1].name == "icons"


@pytest.mark.parametrize(
    ("year", "system", "words"),
    [(2025, "linux", "2025 on Linux"), (2024, "mac", "2024 on macOS"), (2022, "win64", "2024 or later")],
)
def test_another_maya_is_told_what_the_download_holds(maya, download, year, system, words):
    maya.year, maya.system = year, system
    message = maya.drop(download("first"), "Install")
    assert all(part in message for part in (words, "Maya 2024 on Linux", "Maya 2026 on Windows"))
    assert (maya.dialogs[-1]["button"], maya.home.exists()) == (["OK"], False)


def test_a_drop_from_inside_the_zip_says_to_unzip_it(maya, dist, tmp_path):
    """Windows copies the one file that is dragged to a temporary folder."""
    assert "Unzip the whole download" in maya.drop(Path(shutil.copy(dist / INSTALLER, tmp_path)), "Install")


def test_a_studios_copy_is_not_doubled(maya, download, tmp_path):
    (tmp_path / "studio").mkdir()
    (tmp_path / "studio/jostle.so").touch()
    assert f"already gets Jostle from {tmp_path / 'studio'}" in maya.drop(download("first"), "Install")
    assert not maya.home.exists()


def test_a_compile_check_is_named_as_one(maya, download):
    file = download("first")
    (file.parent / "jostle/2024-linux/COMPILE-CHECK.txt").touch()
    assert "not linked to Maya's libraries" in maya.drop(file)


def test_maya_2022_can_read_the_installer(host):
    assert ast.parse((host / INSTALLER).read_text("ascii"), feature_version=(3, 7)).body
