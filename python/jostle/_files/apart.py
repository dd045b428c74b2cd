"""Calls a reader in a process of its own, so that a compiled library cannot crash or hang this one."""

from __future__ import annotations

import gc
import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar, cast

Result = TypeVar("Result")

#: A reader is stopped after a minute, and a second more for each megabyte. It needs a small share of that.
_SECONDS, _SECONDS_A_BYTE = 60, 1e-6
#: What the names of Python's programs start with. Maya's and Houdini's come first.
_INTERPRETERS = ("mayapy", "hython", "python", "pypy")
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def interpreter() -> str:
    """Returns the program that runs this Python by itself. In a host, `sys.executable` may be the host."""
    own = Path(sys.executable or "")
    if own.name.lower().startswith(_INTERPRETERS):
        return str(own)
    folders = os.pathsep.join(map(str, (*own.parents[:1], Path(sys.exec_prefix, "bin"), sys.exec_prefix)))
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    for name in (*_INTERPRETERS[:2], version, "python"):
        if found := shutil.which(name, path=folders):
            return found
    raise ValueError(f"reading it needs a Python program, and there is none beside {own}")


def read_apart(reader: Callable[..., Result], path: Path, *arguments: object) -> Result:
    """Returns `reader(path, *arguments)`. Every fault is a ValueError."""
    patience = _SECONDS + _SECONDS_A_BYTE * path.stat().st_size
    try:
        child = subprocess.run(
            [interpreter(), "-c", _SERVE, *sys.path],
            input=pickle.dumps((reader, (path.absolute(), *arguments))),
            capture_output=True,
            timeout=patience,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ValueError(f"it seems to be damaged: its reader gave no answer in {patience:.0f} s") from None
    if child.returncode:
        raise ValueError("it is damaged, or too large for the memory: its reader stopped")
    if isinstance(answer := pickle.loads(child.stdout), ValueError):
        raise answer
    return cast(Result, answer)


def serve() -> NoReturn:
    """Answers one call, and leaves without freeing anything, which ufbx's bindings cannot survive."""
    gc.disable()
    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # What a library prints must not get into the answer.
        reader, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = reader(*arguments)
        except ValueError as error:
            answer = ValueError(str(error))
        except ImportError as error:
            answer = ValueError(
                f"reading it needs the Python package {error.name}, which could not be loaded"
            )
        except Exception as error:  # The libraries have many kinds of error, with no common base.
            answer = ValueError(
                f"it is damaged: {' '.join(str(error).split())[:200] or type(error).__name__}"
            )
        pickle.dump(answer, output)
    os._exit(0)
