"""Checks that what was built will load on the systems that it is named for, and clash with nothing there."""

from __future__ import annotations

import fnmatch
import re
import sys
from pathlib import Path

import lief

from .programs import run_module
from .targets import STABLE, Target

#: The libraries that a module may need, which every such system has.
_LIBRARIES = {
    "linux": ["libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "libgcc_s.so.1", "ld-linux-*"],
    "windows": ["python3*.dll", "kernel32.dll", "ntdll.dll", "api-ms-win-*"],
    "macos": ["/usr/lib/libsystem.b.dylib", "/usr/lib/libc++.1.dylib"],
}


def check_module(module: Path, target: Target) -> None:
    binary = lief.parse(module)
    names = [getattr(library, "name", library) for library in binary.libraries]
    allowed = _LIBRARIES[target.system]
    if extra := [name for name in names if not any(fnmatch.fnmatch(name.lower(), one) for one in allowed)]:
        sys.exit(f"package: {module} needs {', '.join(extra)}, which an artist's machine may not have")
    if target.system == "windows":
        return  # one library's exports never stand in for another's there
    exports = sorted(symbol.name.lstrip("_") for symbol in binary.exported_symbols)
    if exports != ["PyInit__engine"]:
        sys.exit(f"package: {module} must export PyInit__engine alone, but exports {', '.join(exports[:9])}")


def check_wheel(wheel: Path, target: Target, minor: int) -> None:
    if minor == STABLE:
        run_module(f"{wheel.name} steps outside Python's stable ABI", "abi3audit", "--strict", wheel)
    if target.system == "linux":
        report = " ".join(
            run_module(f"auditwheel cannot read {wheel.name}", "auditwheel", "show", wheel).split()
        )
        needed = re.search(r'following platform tag: "manylinux_2_(\d+)_', report)
        if not needed or int(needed[1]) > int(target.wheel.split("_")[2]):
            sys.exit(f"{report}\npackage: {wheel.name} needs a newer Linux than its name says")
