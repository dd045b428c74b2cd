"""A Maya whose plug-ins and scripts are real files, for the installer."""

import importlib
import os
import sys
from pathlib import Path

from .api import Api
from .keys import Keys
from .ui import Ui


class InstallingMaya(Api, Keys, Ui):
    def __init__(self, home):
        super().__init__()
        self.home, self.year, self.system, self.answer = home, 2024, "linux", None
        self.loaded, self.plugin_text, self.registered, self.in_use = None, None, False, False
        self.autoload = self.saved_autoload = False
        self.mel_files = set()
        self.procedures |= {"getenv": lambda name: os.environ.get(name, ""), "source": self.source}

    def drop(self, file, answer=None):
        """Imports the file by its name, as Maya does, and returns the last message."""
        self.answer = answer
        sys.path.insert(0, str(file.parent))
        importlib.import_module(file.stem).onMayaDroppedPythonFile("")
        assert sys.path.pop(0) == str(file.parent)
        return self.dialogs[-1]["message"]

    def folders(self, variable):
        return [Path(folder) for folder in os.environ.get(variable, "").split(os.pathsep) if folder]

    def rehash(self):
        self.mel_files = {
            file.name for folder in self.folders("MAYA_SCRIPT_PATH") for file in folder.glob("*.mel")
        }

    def source(self, name):
        assert name in self.mel_files

    def about(self, apiVersion=False, windows=False, macOS=False):
        return self.year * 10000 + 200 if apiVersion else self.system == ("win64" if windows else "mac")

    def internalVar(self, userAppDir):
        return f"{self.home.as_posix()}/"

    def confirmDialog(self, **dialog):
        self.dialogs.append(dialog)
        assert {dialog["defaultButton"], dialog["cancelButton"]} <= set(dialog["button"])
        return self.answer if self.answer in dialog["button"] else dialog["dismissString"]

    def loadPlugin(self, name, quiet):
        """A plug-in's text stands for its code: "broken" fails, and "denied" is turned down by the artist."""
        folders = self.folders("MAYA_PLUG_IN_PATH")
        file = next(file for folder in folders for file in folder.glob(f"{name}.*"))
        if file.read_text() == "broken":
            raise RuntimeError("undefined symbol")
        if file.read_text() != "denied":
            assert "jostleCreateUI.mel" in self.mel_files
            scripts = Path(importlib.import_module("jostle_maya").__file__).parents[1]
            assert scripts == file.parents[1] / "scripts"
            self.loaded, self.plugin_text, self.registered = file, file.read_text(), True
            if "Jostle" not in self.widgets:
                self.run_mel("addNewShelfTab Jostle")

    def unloadPlugin(self, name):
        if self.in_use:
            raise RuntimeError(f'Plug-in, "{name}", cannot be unloaded because it is still in use.')
        assert Path(importlib.import_module("jostle_maya").__file__).exists()  # for jostleDeleteUI
        self.loaded = self.plugin_text = None

    def pluginInfo(self, name=None, query=False, edit=False, savePluginPrefs=False, **flags):
        if savePluginPrefs:
            self.saved_autoload = self.autoload
        elif edit:
            assert self.registered
            self.autoload = flags["autoload"]
        else:
            (flag,) = flags
            return {"loaded": bool(self.loaded), "path": str(self.loaded), "registered": self.registered}[
                flag
            ]
