"""Real events in a real window, seen from the front: X is to the right and Z is up.

Each `yield` lets Blender run its loop once, which handles every event sent so far and redraws. Whatever may
take longer than that is waited for by its condition, so a busy machine changes nothing.
"""

import contextlib
import time
import weakref
from types import SimpleNamespace
from unittest import mock

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler
from stage import addon, addon_name

_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
_KEYS = {"-": "MINUS", ".": "PERIOD"} | {str(k): name for k, name in enumerate(_DIGITS)}

gestures = weakref.WeakSet()
_start_gesture = addon("placing.gesture").Gesture.__init__


def _watch(gesture, *arguments, **keywords):
    _start_gesture(gesture, *arguments, **keywords)
    gestures.add(gesture)


addon("placing.gesture").Gesture.__init__ = _watch


#: What the viewport showed after the last event of a gesture.
shown = SimpleNamespace()
_show = addon("placing.modal").Transform._show


def _watch_viewport(operator, context):
    _show(operator, context)
    tinted = [operator.gesture.selection.owner_of(id).name for id in operator.outcome.blockers]
    assert len(tinted) == len(operator.overlay.tinted)
    vars(shown).update(words=operator.outcome.words, tinted=tinted, plumb_line=operator.overlay.plumb_line)


addon("placing.modal").Transform._show = _watch_viewport


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        yield


def is_idle():
    return not addon("job")._running and not any(gesture.is_unfinished for gesture in gestures)


@contextlib.contextmanager
def stalled():
    """Every move and hop is unfinished meanwhile, as at the start of a drag of thousands of props."""
    engine = addon("common").jostle
    paused = engine.DragResult("unfinished", [], np.zeros((0, 3)), np.zeros((0, 3)))
    with mock.patch.multiple(engine.Drag, move=lambda *_: paused, place=lambda *_: paused):
        yield


class Hand:
    def __init__(self, tool="jostle.move_tool", take_over=True, distance=14):
        self.window = bpy.context.window_manager.windows[0]
        self.area = next(area for area in self.window.screen.areas if area.type == "VIEW_3D")
        self.region = next(region for region in self.area.regions if region.type == "WINDOW")
        self.view = self.area.spaces.active.region_3d
        self.view.view_perspective, self.view.view_rotation = (
            "ORTHO",
            Euler((np.pi / 2, 0, 0)).to_quaternion(),
        )
        self.view.view_location, self.view.view_distance = (0, 0, 1), distance
        self.area.spaces.active.overlay.show_ortho_grid = False
        bpy.context.preferences.addons[addon_name()].preferences.take_over_keys = take_over
        self.call(bpy.ops.wm.tool_set_by_id, name=tool)
        self.call(bpy.ops.ed.undo_push)
        self.area.spaces.active.overlay.show_floor = False
        self.area.spaces.active.shading.type = "WIREFRAME"  # the quickest to draw with no graphics card
        self.held, self.pixel = {}, np.zeros(2)

    def call(self, operator, *context, **arguments):
        with bpy.context.temp_override(window=self.window, area=self.area, region=self.region):
            return operator(*context, **arguments)

    def send(self, kind, value="NOTHING", wait=True, **more):
        x, y = map(int, self.pixel.round())
        self.window.event_simulate(kind, value, x=x, y=y, **self.held, **more)
        yield
        if wait:
            yield from until(is_idle)

    def look_down(self):
        self.view.view_perspective, self.view.view_rotation = "PERSP", Euler((0.9, 0, 0)).to_quaternion()

    def go(self, x, z, steps=4, pixels=(0, 0), wait=True):
        yield from self.point_at((x, 0, z), steps, pixels, wait)

    def point_at(self, point, steps=3, pixels=(0, 0), wait=True):
        yield
        spot = location_3d_to_region_2d(self.region, self.view, point)
        end = np.add(spot, (self.region.x, self.region.y)) + pixels
        for self.pixel in np.linspace(self.pixel, end, steps + 1)[1:]:  # noqa: B020
            yield from self.send("MOUSEMOVE", wait=wait)

    def hover(self, x, z, pixels=(0, 0)):
        for nudge in (2, 1, 0):
            yield from self.go(x, z, 1, np.add(pixels, nudge))

    def press_on(self, point):
        yield from self.point_at(point, steps=1)
        yield from self.send("LEFTMOUSE", "PRESS")

    def let_go(self):
        yield from self.send("LEFTMOUSE", "RELEASE")
        yield

    def bring(self, start, end):
        yield from self.press_on(start)
        yield from self.point_at(end)
        yield from self.let_go()

    def click_on(self, point):
        yield from self.point_at(point, steps=1)
        yield from self.tap("LEFTMOUSE")

    def tap(self, *keys, **modifiers):
        """Blender draws after each key."""
        for key in keys:
            yield from self.type(key, **modifiers)

    def type(self, *keys, wait=True, **modifiers):
        """Sends all the keys before Blender draws again, which is quicker."""
        x, y = map(int, self.pixel.round())
        for key in keys:
            name, text = _KEYS.get(key, key), {"unicode": key} if key in _KEYS else {}
            self.window.event_simulate(name, "PRESS", x=x, y=y, **self.held, **modifiers, **text)
            self.window.event_simulate(name, "RELEASE", x=x, y=y, **self.held)
        yield
        if wait:
            yield from until(is_idle)

    def press_button(self, operator, **arguments):
        """As a click on its button in a menu does: by invoking it, with an undo step."""
        keys = bpy.context.window_manager.keyconfigs.addon.keymaps.new(name="Object Mode").keymap_items
        item = keys.new(operator, "F7", "PRESS")
        for name, value in arguments.items():
            setattr(item.properties, name, value)
        yield from self.hover(0, 0)
        yield from self.send("F7", "PRESS", wait=False)
        keys.remove(item)

    def hold(self, name, down=True):
        self.held = {name: True} if down else {}
        yield from self.send(f"LEFT_{name.upper()}", "PRESS" if down else "RELEASE")

    def drag(self, *waypoints):
        yield from self.send("LEFTMOUSE", "PRESS")
        for waypoint in waypoints:
            yield from self.go(*waypoint)
        yield from self.send("LEFTMOUSE", "RELEASE")
        yield
