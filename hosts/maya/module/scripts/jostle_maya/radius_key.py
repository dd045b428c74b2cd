"""Holding B resizes the brush, as it does Maya's own.

Maya tells a plug-in's tool of no keys, and gives B to soft selection unless the tool is one that it knows. So
while the brush is the current tool, Qt hands B to Jostle first. No hotkey is changed.
"""

from collections.abc import Callable
from typing import Any

from maya import cmds

from . import pyside

_TEXT_FIELDS = ("QLineEdit", "QTextEdit", "QPlainTextEdit", "QAbstractSpinBox")

#: The event filter, while there is one.
_filters: list[Any] = []


def _is_for_the_brush() -> bool:
    focus = pyside.module("QtWidgets").QApplication.focusWidget()
    if focus is not None and any(map(focus.inherits, _TEXT_FIELDS)):
        return False
    panel = cmds.getPanel(underPointer=True)
    return bool(panel) and cmds.getPanel(typeOf=panel) == "modelPanel"


def _new_filter(tell: Callable[[bool], object]) -> Any:  # noqa: ANN401
    core = pyside.module("QtCore")
    kinds, names = core.QEvent.Type, core.Qt
    keys = (kinds.ShortcutOverride, kinds.KeyPress, kinds.KeyRelease)
    is_down = False

    def hold(now: bool) -> None:
        nonlocal is_down
        if now != is_down:
            tell(is_down := now)

    def takes(_self: object, _target: object, event: Any) -> bool:  # noqa: ANN401
        kind = event.type()
        if kind == kinds.ApplicationDeactivate:  # No release will come.
            hold(False)
        if kind not in keys or event.key() != names.Key.Key_B:
            return False
        is_plain = event.modifiers() == names.KeyboardModifier.NoModifier
        if not is_down and (kind == kinds.KeyRelease or not is_plain or not _is_for_the_brush()):
            return False
        if kind != kinds.ShortcutOverride and not event.isAutoRepeat():
            hold(kind == kinds.KeyPress)
        event.accept()
        return True

    return type("RadiusKey", (core.QObject,), {"eventFilter": takes})()


def listen(tell: Callable[[bool], object]) -> None:
    """From now on, `tell` hears whether B is down. Without Qt, only the middle button resizes the brush."""
    try:
        application = pyside.module("QtWidgets").QApplication.instance()
    except RuntimeError:
        return
    if not _filters:
        _filters.append(_new_filter(tell))
        application.installEventFilter(_filters[0])


def stop() -> None:
    while _filters:
        pyside.module("QtWidgets").QApplication.instance().removeEventFilter(_filters.pop())
