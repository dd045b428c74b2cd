"""Compiles the engine once for a target, and links it into a module for each Python."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import nanobind

from . import conda
from .programs import ROOT, cmake, product
from .targets import OLDEST_MACOS, STABLE, Target


def zig() -> Path:
    """Returns the folder that holds Zig."""
    return Path(str(resources.files("ziglang")))


@dataclass(frozen=True)
class Build:
    target: Target
    #: Whether to compile with the system's own compiler, and not with Zig.
    is_native: bool = False

    @property
    def folder(self) -> Path:
        return ROOT / "build" / ("native" if self.is_native else "shipped") / self.target.name

    def toolchain(self) -> dict[str, str | Path]:
        if self.is_native:
            # With Visual Studio's runtime inside, the module neither needs nor meets a host's copy of it.
            return {
                "CMAKE_MSVC_RUNTIME_LIBRARY": "MultiThreaded",
                "CMAKE_OSX_DEPLOYMENT_TARGET": OLDEST_MACOS,
            }
        return {
            "CMAKE_TOOLCHAIN_FILE": ROOT / "cmake/zig.cmake",
            "ZIG": zig() / "zig",
            "ZIG_TARGET": self.target.zig,
        }

    def library(self) -> Path:
        print(f"Building the engine for {self.target.name}", flush=True)
        folder = self.folder / "engine"
        cmake(ROOT, folder, "jostle", self.toolchain() | {"HIGHWAY_INCLUDE_DIR": conda.highway_headers()})
        return product(folder, "libjostle.a", "jostle.lib")

    def module(self, library: Path, minor: int) -> Path:
        """Links the library into the module for Python 3.`minor`."""
        target, version = self.target, f"3.{minor}"
        name = f"headers-{target.name}-{version}"
        python = conda.environment(name, f"python={version}", platform=target.conda, dependencies=False)
        print(f"Building its module for Python {version}{' and later' * (minor == STABLE)}", flush=True)
        options: dict[str, str | Path] = {
            **self.toolchain(),
            "JOSTLE_PYTHON": "ON",
            "JOSTLE_PREBUILT_ENGINE": library,
            "CMAKE_MODULE_PATH": ROOT / "cmake/given_python",
            "Python_EXECUTABLE": Path(sys.executable),
            "Python_VERSION": version,
            "Python_INCLUDE_DIRS": next(python.glob("include/**/Python.h")).parent,
            "nanobind_ROOT": Path(nanobind.cmake_dir()),
            "NB_SUFFIX": target.module_suffix(minor),
            "NB_SUFFIX_S": target.stable_suffix,
        }
        if target.system == "windows":
            options["Python_LIBRARY"] = python / f"libs/python3{'' if minor == STABLE else minor}.lib"
        if target.system == "linux" and not self.is_native:
            options["CMAKE_PROJECT_INCLUDE"] = ROOT / "cmake/zig_linux.cmake"
        if target.system == "macos" and not self.is_native:
            options["LD64"] = conda.environment("lld", "lld=22") / "bin/ld64.lld"
            options["CMAKE_PROJECT_INCLUDE"] = ROOT / "cmake/zig_macos.cmake"
        folder = self.folder / f"python{version}"
        cmake(ROOT, folder, "_engine", options)
        return product(folder / "python", f"_engine{target.module_suffix(minor)}")
