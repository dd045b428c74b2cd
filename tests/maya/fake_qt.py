"""As much of PySide as the scripts use. Its one widget hands each event to the fake viewport."""

from collections import namedtuple
from types import SimpleNamespace

from fake_maya.base import Strict

Point = namedtuple("Point", "x y")
MouseEvent = namedtuple("MouseEvent", "kind place on_screen button buttons modifiers")
KeyEvent = namedtuple("KeyEvent", "kind key modifiers")
ADDRESS = 4096


def _names(title, words):
    return Strict(title, **{word: word for word in words.split()})


def as_qt_gives(event):
    return SimpleNamespace(
        type=lambda: event.kind,
        key=lambda: event.key,
        modifiers=lambda: event.modifiers,
        isAutoRepeat=lambda: False,
        accept=lambda: None,
    )


def modules(maya, major, has_test):
    """Returns what to put in `sys.modules`. None makes an import fail."""
    widget = SimpleNamespace(
        width=lambda: maya.port[0] // maya.pixel_ratio,
        height=lambda: maya.port[1] // maya.pixel_ratio,
        mapToGlobal=lambda place: Point(place.x + 100, place.y + 50),
        setFocus=lambda: None,
    )

    def send(target, event):
        assert target is widget
        if not maya.filters_take(event):
            maya.receive(event)

    def test_key(kind):
        def post(target, key, modifiers):
            maya.has_shift = maya.hears_shift and kind == "KeyPress" if key == "Key_Shift" else maya.has_shift
            send(target, KeyEvent(kind, key, modifiers))

        return post

    core = Strict(
        "QtCore",
        qVersion=lambda: {2: "5.15.2", 6: "6.5.3"}[major],
        QTimer=SimpleNamespace(singleShot=lambda milliseconds, work: maya.shots.append((milliseconds, work))),
        QObject=object,
        QPoint=Point,
        QPointF=lambda point: point,
        QEvent=SimpleNamespace(
            Type=_names(
                "Type",
                "MouseMove MouseButtonPress MouseButtonRelease KeyPress KeyRelease "
                "ShortcutOverride ApplicationDeactivate",
            )
        ),
        Qt=SimpleNamespace(
            MouseButton=_names("MouseButton", "NoButton LeftButton MiddleButton"),
            KeyboardModifier=_names("KeyboardModifier", "NoModifier ShiftModifier"),
            Key=_names("Key", "Key_Shift Key_Escape Key_J Key_B"),
        ),
    )
    running = SimpleNamespace(
        installEventFilter=maya.event_filters.append, removeEventFilter=maya.event_filters.remove
    )
    application = SimpleNamespace(instance=lambda: running, sendEvent=send, focusWidget=lambda: None)
    test = SimpleNamespace(keyPress=test_key("KeyPress"), keyRelease=test_key("KeyRelease"))
    return {
        f"PySide{8 - major}.QtWidgets": None,
        f"PySide{major}.QtCore": core,
        f"PySide{major}.QtGui": Strict("QtGui", QMouseEvent=MouseEvent, QKeyEvent=KeyEvent),
        f"PySide{major}.QtWidgets": Strict("QtWidgets", QApplication=application, QWidget=object),
        f"PySide{major}.QtTest": Strict("QtTest", QTest=test) if has_test else None,
        f"shiboken{major}": Strict("shiboken", wrapInstance=lambda address, kind: {ADDRESS: widget}[address]),
    }
