"""Runs Pythons on this system, or Windows Pythons under Wine."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from shipping import conda
from shipping.engine import zig
from shipping.programs import ROOT
from shipping.targets import TARGETS, this_machine

TRIALS = ROOT / "build/trials"
#: It has spaces, accents, and a letter that Western code pages lack.
AWKWARD_NAME = "Zoë Müller 魚 "
#: Starts pytest with its first argument as the temporary folder. Wine lets no one set that from outside.
_PYTEST = (
    "import os, sys, pytest;"
    "os.environ.update(dict.fromkeys(('TMPDIR', 'TEMP', 'TMP'), sys.argv[1]));"
    "sys.exit(pytest.main(sys.argv[2:]))"
)
#: Wine says this whenever Blender starts.
_NOISE = re.compile(rb"wine: Read access denied for device .*\n")
#: Wine 8 lacks this function of Windows 10. Libraries written in Rust, such as pydantic-core, all need it.
_RANDOM_BYTES = """
unsigned char SystemFunction036(void*, unsigned long);
__declspec(dllexport) int ProcessPrng(void* bytes, unsigned long long count) {
  return SystemFunction036(bytes, count);
}
"""


def _relay(pipe: int) -> None:
    with open(sys.stdout.fileno(), "wb", closefd=False) as shown:
        while output := os.read(pipe, 4096):
            shown.write(_NOISE.sub(b"", output))
            shown.flush()
    os.close(pipe)


class System:
    """The system that this script runs on."""

    def __init__(self) -> None:
        self.target = this_machine()
        self._temporary = Path(tempfile.gettempdir()).resolve()
        # Python's settings here could hide a fault: a user has no such path, and no UTF-8 mode.
        self._variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}

    @property
    def is_windows(self) -> bool:
        return self.target.system == "windows"

    def spelled(self, word: str | Path) -> str:
        """Returns a path as the system's programs write it. Other words stay as they are."""
        return str(word)

    def run(self, *command: str | Path, **variables: str | Path) -> None:
        """Runs a program in the project's folder, and raises CalledProcessError if it fails."""
        words = self._words(*command)
        # Python under Wine cannot start if its output is a file, so it always gets a pipe.
        reading, writing = os.pipe()
        relay = threading.Thread(target=_relay, args=[reading], daemon=True)
        relay.start()
        settings = self._variables | {name: self.spelled(value) for name, value in variables.items()}
        status = subprocess.call(
            words, cwd=ROOT, env=settings, stdin=subprocess.DEVNULL, stdout=writing, stderr=writing
        )
        os.close(writing)
        relay.join(timeout=1)  # Wine's services may inherit the pipe, and keep it open
        if status:
            raise subprocess.CalledProcessError(status, " ".join(words))

    def program(self, environment: Path, name: str) -> Path:
        """Returns the path of a program in a virtual environment."""
        return environment / (f"Scripts/{name}.exe" if self.is_windows else f"bin/{name}")

    def clean_python(self, version: str, environment: Path) -> Path:
        """Makes a virtual environment that holds only pip, and returns its Python."""
        base = self._conda_python(version) / ("python.exe" if self.is_windows else "bin/python")
        self.run(base, "-m", "venv", "--clear", environment)
        return self.program(environment, "python")

    def install(self, python: Path, *requirements: str | Path) -> None:
        options = "--quiet", "--disable-pip-version-check", "--no-compile", "--only-binary=:all:"
        self.run(python, "-m", "pip", "install", *options, *requirements)

    def pytest(self, python: Path, scratch: Path, *arguments: str | Path, **variables: str | Path) -> None:
        """Runs tests, with all their temporary files in `scratch`."""
        options = "-q", "-rfEs", "--tb=short", "-p", "no:cacheprovider"
        self.run(python, "-c", _PYTEST, scratch, *options, *arguments, **variables)

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        """Lends an empty folder with an awkward name."""
        with tempfile.TemporaryDirectory(
            prefix=AWKWARD_NAME, dir=self._temporary, ignore_cleanup_errors=True
        ) as folder:
            yield Path(folder)

    def _words(self, *command: str | Path) -> list[str]:
        return list(map(self.spelled, command))

    def _conda_python(self, version: str) -> Path:
        return conda.environment(f"trial-python-{version}", f"python={version}")


class Wine(System):
    """Windows, with the project on drive Z and the scratch folders on drive C."""

    def __init__(self) -> None:
        super().__init__()
        if not shutil.which("wine"):
            sys.exit("Install Wine, which runs the Windows files. Debian's packages are wine and wine64.")
        self.target = TARGETS["windows-x64"]
        prefix = TRIALS / "wine"
        self._drive_c = prefix / "drive_c"
        self._temporary = self._drive_c / "scratch"
        self._variables |= {
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            # Wine 8 aborts in the WMI query of Python 3.12, and its C runtime lacks functions of NumPy 2.
            # So there is no WMI, and the C runtime is Microsoft's own, which comes with conda-forge's Python.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,wbemprox=;ucrtbase=n,b",
            # Wine reads file names as UTF-8 in this locale, and gives programs code page 1252.
            "LC_ALL": "C.UTF-8",
        }
        prefix.mkdir(parents=True, exist_ok=True)
        quiet = subprocess.DEVNULL
        setup = ["wine", "winecfg", "-v", "win10"]
        subprocess.run(setup, env=self._variables, stdin=quiet, stdout=quiet, stderr=quiet, check=True)
        self._temporary.mkdir(exist_ok=True)
        if not (library := self._drive_c / "windows/system32/bcryptprimitives.dll").exists():
            (source := prefix / "random.c").write_text(_RANDOM_BYTES)
            compiler = zig() / "zig", "cc", "-target", self.target.zig, "-O3", "-g0"
            subprocess.run([*compiler, "-shared", source, "-ladvapi32", "-o", library], check=True)

    def spelled(self, word: str | Path) -> str:
        if isinstance(word, str):
            return word
        if word.is_relative_to(self._drive_c):
            return str(PureWindowsPath("C:/", word.relative_to(self._drive_c)))
        return str(PureWindowsPath("Z:", word))

    def _words(self, *command: str | Path) -> list[str]:
        return ["wine", *super()._words(*command)]

    def _conda_python(self, version: str) -> Path:
        folder = conda.environment(f"trial-python-{version}-win-64", f"python={version}", platform="win-64")
        # micromamba lays pip out as on Linux, in a folder lib that Wine would take for Python's own Lib.
        shutil.rmtree(folder / "lib", ignore_errors=True)
        # Wine 8 also lacks CopyFile2. Python 3.12 and later copy files in the old way if it is not offered.
        (folder / "Lib/sitecustomize.py").write_text("import _winapi\nvars(_winapi).pop('CopyFile2', None)\n")
        return folder
