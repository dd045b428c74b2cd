"""Qt, in whichever PySide this Maya has."""

import importlib
from functools import cache
from typing import Any


@cache
def major() -> int:
    """Maya 2024 has PySide2, and later years have PySide6. Only Maya's own has an application running."""
    for number in (6, 2):
        try:
            if importlib.import_module(f"PySide{number}.QtWidgets").QApplication.instance():
                return number
        except ImportError:
            continue
    raise RuntimeError("this Maya has neither PySide6 nor PySide2")


def module(name: str) -> Any:  # noqa: ANN401
    return importlib.import_module(f"PySide{major()}.{name}")
