"""Keeps the events that arrive while a gesture is not yet ready for them."""

from types import SimpleNamespace

import bpy

#: All that steering reads from an event. Blender's own event lasts only while it is being handled.
_FIELDS = ("type", "value", "ascii", "is_repeat", "shift", "ctrl", "alt", "mouse_x", "mouse_y")


class Backlog:
    def __init__(self) -> None:
        self.events: list[SimpleNamespace] = []

    def add(self, event: bpy.types.Event) -> None:
        """Of several movements of the mouse in a row, only the last is kept."""
        if event.type.startswith(("TIMER", "INBETWEEN")):
            return
        if self.events and self.events[-1].type == event.type == "MOUSEMOVE":
            self.events.pop()
        self.events.append(SimpleNamespace(**{name: getattr(event, name) for name in _FIELDS}))
