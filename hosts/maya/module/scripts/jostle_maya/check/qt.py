"""All that the checks ask of Qt: a timer, and mouse and key events for one widget."""

import importlib
from collections.abc import Callable

from ..pyside import major, module


def version() -> str:
    return str(module("QtCore").qVersion())


def later(seconds: float, work: Callable[[], None]) -> None:
    module("QtCore").QTimer.singleShot(round(1000 * seconds), work)


class Input:
    """Places are in Qt's pixels, from the top left. A button is Left or Middle, and a key has its Qt name."""

    def __init__(self, address: int) -> None:
        self._core, self._gui, widgets = map(module, ("QtCore", "QtGui", "QtWidgets"))
        self._names, self._send = self._core.Qt, widgets.QApplication.sendEvent
        self._widget = importlib.import_module(f"shiboken{major()}").wrapInstance(address, widgets.QWidget)
        self._place, self._button, self._has_shift = (0, 0), "No", False
        self._widget.setFocus()

    def size(self) -> tuple[int, int]:
        return self._widget.width(), self._widget.height()

    def _modifiers(self) -> object:
        return getattr(self._names.KeyboardModifier, "ShiftModifier" if self._has_shift else "NoModifier")

    def _mouse(self, kind: str, changed: str) -> None:
        place = self._core.QPoint(*self._place)
        places = map(self._core.QPointF, (place, self._widget.mapToGlobal(place)))
        buttons = (getattr(self._names.MouseButton, f"{name}Button") for name in (changed, self._button))
        event = self._gui.QMouseEvent(
            getattr(self._core.QEvent.Type, kind), *places, *buttons, self._modifiers()
        )
        self._send(self._widget, event)

    def move(self, x: int, y: int) -> None:
        self._place = x, y
        self._mouse("MouseMove", "No")

    def press(self, button: str) -> None:
        self._button = button
        self._mouse("MouseButtonPress", button)

    def release(self) -> None:
        button, self._button = self._button, "No"
        if button != "No":
            self._mouse("MouseButtonRelease", button)

    def key(self, name: str, is_down: bool) -> None:
        """QtTest is preferred, because only its events change what Qt says of the keys that are held."""
        self._has_shift = is_down if name == "Shift" else self._has_shift
        key = getattr(self._names.Key, f"Key_{name}")
        try:
            test = module("QtTest").QTest
        except ImportError:
            kind = getattr(self._core.QEvent.Type, "KeyPress" if is_down else "KeyRelease")
            self._send(self._widget, self._gui.QKeyEvent(kind, key, self._modifiers()))
        else:
            (test.keyPress if is_down else test.keyRelease)(self._widget, key, self._modifiers())

    def let_go(self) -> None:
        self.release()
        if self._has_shift:
            self.key("Shift", False)
