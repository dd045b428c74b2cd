"""A viewport with Jostle's tools in it, which writes the plug-in's trace and answers each unknown both ways.

It follows the plug-in's behaviour only as far as Check Installation looks: one unit cube above a floor, seen
along -Z. Each name in `faults` breaks it in one way, so that the tests can see a check fail.
"""

import importlib
import pickle
from dataclasses import dataclass, field

import numpy as np
from fake_maya import Misuse

REST = {"move": (0, 0, 0), "rotate": (0, 0, 0), "scale": (1, 1, 1)}
TOOL_UNKNOWNS = {
    **dict.fromkeys(("handle_value_lags", "handle_value_needs_plug", "handle_adds_undo"), False),
    **dict.fromkeys(("handle_keeps_value", "context_hears_handle_drag", "prims_change_active_list"), False),
    **dict.fromkeys(("middle_button_reaches_context", "timer_runs_in_drag", "feedback_drawn_in_drag"), True),
}


@dataclass
class Stroke:
    is_on_handle: bool
    is_middle: bool
    pressed_at: np.ndarray
    #: The scene before it, pickled.
    before: bytes
    duplicates: bool
    is_cancelled: bool = False
    offsets: list = field(default_factory=lambda: [np.zeros(3)])
    has_edited: bool = False


class Viewport:
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.unknowns, self.faults = dict(TOOL_UNKNOWNS), set()
        self.port, self.pixel_ratio, self.shots = (1600, 1000), 2, []
        self.hears_mouse, self.hears_escape, self.hears_shift, self.has_shift = True, True, True, False
        self.is_tracing, self.lines = False, []
        self.stroke, self.stood, self.is_handle_stale, self.knows_of_extra_step = None, None, False, False

    @property
    def mode(self):
        return self.contexts.get(self.tool)

    def jostleTrace(self, record=None):
        if record is not None:
            self.is_tracing = record
            return None
        lines, self.lines = self.lines, []
        return lines or None

    def log(self, word, numbers=()):
        self.lines += [" ".join([word, *map(str, numbers)])] * self.is_tracing

    def getModifiers(self):
        return int(self.has_shift)

    def eye(self):
        assert self.editors["camera"] == "persp"
        assert not any(self.getAttr("persp.rotate")[0])
        return np.array(self.getAttr("persp.translate")[0])

    def project(self, point):
        """The camera's 54° span the width."""
        x, y, z = np.array(point) - self.eye()
        return [round(self.port[0] * (0.5 - x / z)), round(self.port[1] / 2 - self.port[0] * y / z), False]

    def point_under(self, place, axis=2):
        """Returns where the cursor's ray meets the plane on which that coordinate is 0."""
        x, y = place.x * self.pixel_ratio, self.port[1] - 1 - place.y * self.pixel_ratio
        ray = np.array([x - self.port[0] / 2, y - self.port[1] / 2, -self.port[0]])
        return self.eye() - ray * self.eye()[axis] / ray[axis]

    def lead(self):
        return (self.ls(selection=True, ufeObjects=True, long=True) or [None])[-1]

    def pivot(self):
        shape, _, prim = self.lead().partition(",")
        if prim:
            reply = importlib.import_module("jostle_maya.usd").call("open", self.lead(), "")
            return tuple(np.frombuffer(bytes.fromhex(reply.split()[1]))[12:].tolist())
        return tuple(self.value(self.node(shape), f"translate{axis}") for axis in "XYZ")

    def select(self, *names, **flags):
        had_node = any("," not in str(one) for one in self.scene.selection)
        super().select(*names, **flags)
        has_node = any("," not in str(one) for one in self.scene.selection)
        if self.mode:
            if had_node or has_node or self.unknowns["prims_change_active_list"]:
                self.log("selection-changed")
            self.log("ufe-selection-changed")
        self.is_handle_stale = True

    def setAttr(self, *arguments, **flags):
        super().setAttr(*arguments, **flags)
        self.is_handle_stale |= "handle_stays_behind" not in self.faults

    def setToolTo(self, name):
        super().setToolTo(name)
        self.stood, self.is_handle_stale = None, True

    def jostleContext(self, name, refresh=False, **flags):
        self.is_handle_stale |= refresh
        return super().jostleContext(name, **flags)

    def stand(self):
        self.stood = self.pivot()
        self.log("stand", self.stood)

    def tick(self):
        if self.stroke:
            if self.unknowns["timer_runs_in_drag"]:
                self.log("tick-held")
            return
        if self.is_handle_stale and self.mode in REST and self.lead():
            self.log("put-back" if self.stood else "make-handle")
            self.stand()
        self.is_handle_stale = False

    def receive(self, event):
        if event.kind == "KeyPress" and event.key == "Key_Escape" and self.hears_escape:
            self.escape()
        elif event.kind.startswith("Key") and event.key == "Key_J":
            is_heard = self.unknowns["j_turns_on_step_snap"] or self.tool == "moveSuperContext"
            self.steps["Move"]["snap"] = is_heard and event.kind == "KeyPress"
        elif event.kind == "MouseButtonPress" and self.mode == "pour" and self.is_resizing:
            self.options["radius"] += 1
        elif event.kind == "MouseMove" and self.mode == "pour" and self.hears_mouse and not self.stroke:
            self.log("draw-disc")
        elif event.kind == "MouseButtonPress" and self.hears_mouse:
            self.press_at(event)
        elif event.kind == "MouseMove" and self.stroke:
            if event.buttons == "NoButton":
                raise Misuse("a drag must say which button is down")
            self.drag_to(event.place)
        elif event.kind == "MouseButtonRelease" and self.stroke:
            self.release()

    def is_over_handle(self, point):
        if self.stood is None or not self.editors["manipulators"]:
            return False
        if self.is_handle_stale and "quick_press_is_swallowed" in self.faults:
            return False
        is_doubled = self.mode == "scale" and "scale_handle_at_twice_the_pivot" in self.faults
        distance = np.linalg.norm(point - np.array(self.stood) * (1 + is_doubled))
        return 0.3 < distance < 2 if self.mode == "rotate" else distance < 0.3

    def tell_handle(self, word, offset):
        if self.unknowns["handle_value_needs_plug"]:
            self.log(word)
            self.log("value-failed")
        else:
            self.log(word, offset + REST[self.mode])

    def press_at(self, event):
        point, is_middle = self.point_under(event.place), event.button == "MiddleButton"
        passed_on = is_middle and not self.unknowns["middle_button_reaches_context"]
        is_on_handle = self.mode in REST and (passed_on if is_middle else self.is_over_handle(point))
        if is_on_handle:
            self.tell_handle("handle-press", np.zeros(3))
        if not passed_on and (not is_on_handle or self.unknowns["context_hears_handle_drag"]):
            self.log("middle-press" if is_middle else "left-press")
        if self.mode in REST and not is_on_handle and not is_middle:
            self.select(clear=True)
        elif is_on_handle or not passed_on:
            duplicates = (
                self.has_shift and self.options["shiftDuplicate"] and "no_duplicate" not in self.faults
            )
            self.stroke = Stroke(is_on_handle, is_middle, point, pickle.dumps(self.scene), duplicates)

    def drag_to(self, place):
        stroke = self.stroke
        stroke.offsets.append(self.point_under(place) - stroke.pressed_at)
        offset = stroke.offsets[-1 - (stroke.is_on_handle and self.unknowns["handle_value_lags"])]
        if stroke.is_on_handle:
            self.tell_handle("handle-drag", offset)
        if not stroke.is_on_handle or self.unknowns["context_hears_handle_drag"]:
            self.log("context-drag")
        if self.unknowns["feedback_drawn_in_drag"]:
            self.log("draw-feedback")
        stroke.place = place
        self.show(offset)

    def show(self, offset):
        """Edits the scene as the plug-in does, with no undo step."""
        stroke = self.stroke
        if stroke.is_cancelled or (stroke.is_on_handle and self.unknowns["handle_value_needs_plug"]):
            return
        if not offset.any() or self.node(self.lead()).locked:
            return
        self.scene, was_on, self.undo_on = pickle.loads(stroke.before), self.undo_on, False
        prop, stroke.has_edited = self.lead(), True
        if stroke.duplicates or self.mode == "pour":
            prop = self.instance(prop, "copy#")[0]
        if self.mode == "scale":
            channel, values = "scale", [1 + offset[0] / 3] * 3
        elif self.mode == "rotate" or (self.mode == "place" and stroke.is_middle):
            channel, values = "rotate", (0, 20 * offset[0], 0)
        else:
            moved = self.pivot() + offset if self.mode == "move" else self.point_under(stroke.place, axis=1)
            if step := self.options["snapOffset"] or 7 * self.modes["snapMode"]["grid"]:
                moved = np.round(moved / step) * step
            least = -99 if "passes_through" in self.faults else 0.5002
            channel, values = "translate", (moved[0], max(moved[1], least), moved[2])
        self.setAttr(f"{prop}.{channel}", *map(float, values))
        self.undo_on = was_on

    def escape(self):
        self.log("escape")
        if self.stroke.is_cancelled and "second_escape_deletes_the_handle" in self.faults:
            self.log("delete-handle")
        if "escape_does_nothing" not in self.faults:
            self.scene, self.stroke.is_cancelled = pickle.loads(self.stroke.before), True
            self.stroke.has_edited = False

    def release(self):
        stroke = self.stroke
        if stroke.is_on_handle:
            self.tell_handle("handle-release", stroke.offsets[-1])
            self.show(stroke.offsets[-1])
        else:
            self.log("context-release")
        self.stroke, self.is_handle_stale = None, True
        has_own = stroke.is_on_handle and self.unknowns["handle_adds_undo"]
        is_merged = stroke.has_edited and self.knows_of_extra_step
        self.undos += [("jostleEdit", stroke.before)] * stroke.has_edited
        if (has_own and not is_merged) or (stroke.has_edited and "two_undo_steps" in self.faults):
            self.undos.append(("", pickle.dumps(self.scene)))
        self.knows_of_extra_step |= has_own and stroke.has_edited
        if stroke.is_on_handle:
            self.log("put-back")
            self.stand()
            if self.unknowns["handle_keeps_value"]:
                for word in ("put-back-failed", "delete-handle", "make-handle"):
                    self.log(word)
