"""What the gestures share: they run modally under the mouse, or at once from a script."""

import time

import bpy
import numpy as np
from bpy.props import BoolProperty, BoolVectorProperty, FloatVectorProperty, StringProperty

from ..common import ROLE, in_object_mode, in_words, reporting
from ..job import Job, is_cancel
from ..left import report_left
from .backlog import Backlog
from .gesture import Event, Gesture
from .goals import Goal, MoveBy, ScaleBy, TurnBy
from .modes import MODES_BY_KEY, Mode, Moving
from .outcome import Outcome, outcome_of
from .overlay import Overlay
from .pointer import Constraint, Pointer, press_of
from .units import length_unit

#: A gesture's properties are hidden so that there is no redo panel. That would solve again along a straight
#: line, and end somewhere else.
UNSEEN = {"HIDDEN", "SKIP_SAVE"}
_SHAPELESS = {"EMPTY", "CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER", "LATTICE"}


def _may_have_shapes(context: bpy.types.Context) -> bool:
    return any(
        ROLE not in obj and (obj.type not in _SHAPELESS or obj.is_instancer or obj.children)
        for obj in context.selected_objects
    )


class Transform(bpy.types.Operator):
    # Repeat Last skips an operator that is not registered, and replays whichever came before it.
    bl_options = {"REGISTER", "UNDO", "BLOCKING", "GRAB_CURSOR"}
    #: How the gesture is steered at first.
    MODE: type[Mode] = Moving
    #: Whether it moves a new copy of the selection.
    COPYING = False
    #: The search for the load, while it goes on.
    loading: Job | None = None

    constraint_axis: BoolVectorProperty(options=UNSEEN)
    orientation: StringProperty(description="For the axes; by default the scene's", options=UNSEEN)
    release_confirm: BoolProperty(options=UNSEEN)
    only_shapes: BoolProperty(
        description="Leave the key to Blender if only cameras, lights and the like are selected",
        options=UNSEEN,
    )
    done_mode: StringProperty(description="What the mouse did, for Repeat Last", options=UNSEEN)
    done_amount: FloatVectorProperty(size=4, description="A vector, then an angle", options=UNSEEN)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def scripted(self) -> Goal:
        raise NotImplementedError

    def carries(self, context: bpy.types.Context) -> bool:
        return bool(context.scene.jostle.carry)

    def hints(self) -> str:
        return (
            f"{'Release' if self.release_confirm else 'Click'}: confirm    Esc: cancel    {self.mode.HINTS}"
        )

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            goal = self._repeated() if self.done_mode else self.scripted()
            gesture = Gesture(context, self.done_mode or self.MODE.NAME, False, self.carries(context))
            gesture.restart(gesture.mode, self._constraint(context).axes)
            self.play_whole(context, gesture, goal)
            return {"FINISHED"}
        return {"CANCELLED"}

    def play_whole(self, context: bpy.types.Context, gesture: Gesture, event: Event) -> None:
        """Plays a gesture of one event to its end."""
        try:
            if gesture.load_search:
                gesture.load_search(lambda _: True)
            gesture.play(event)
            outcome = outcome_of(context, gesture, event if isinstance(event, Goal) else None)
            work = gesture.release()
            self._keep(context, gesture, outcome, Job("Settle", work) if work else None)
        except Exception:
            gesture.cancel()
            raise

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if context.region_data is None:
            self.report({"ERROR"}, "Jostle's tools work in the 3D viewport")
            return {"CANCELLED"}
        if self.only_shapes and not _may_have_shapes(context):
            return {"PASS_THROUGH"}
        with reporting(self):
            if not self.choose(context, event):
                return {"PASS_THROUGH", "CANCELLED"}  # Blender shows reports only from an operator that ends
            self.grab(context, event)
            self.backlog = Backlog()
            if search := self.gesture.load_search:
                self.loading = Job("Finding what to carry", search)
                self._load(context)
            self.overlay = Overlay()
            self.timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.workspace.status_text_set(self.hints())
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        self.take_back(context)
        return {"CANCELLED"}

    def choose(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        """Selects what is to move. Returns False to leave the event to Blender."""
        return True

    def objection(self) -> str:
        """Says why the gesture may not end where it is, or else nothing."""
        return ""

    def take_back(self, context: bpy.types.Context) -> None:
        """Undoes what `choose` did."""

    def grab(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        self.gesture = Gesture(context, self.MODE.NAME, True, self.carries(context), self.COPYING)
        pointer = Pointer(context, self.gesture.pivot, press_of(event))
        self.mode = self.MODE(context, self.gesture, pointer, self._constraint(context))
        self.mode.restart()
        self.refusal, self.outcome = "", Outcome()
        self.is_released, self._released_at = False, 0.0
        self.settling: Job | None = None

    def _load(self, context: bpy.types.Context) -> None:
        """Waits a little for the load. Once that is known, the gesture hears what it has missed."""
        if self.loading and self.loading.is_done():
            loading, self.loading = self.loading, None
            loading.result(context)
            context.workspace.status_text_set(self.hints())
            for event in self.backlog.events:
                if not self.is_released:
                    self.steer(context, event)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            if not is_cancel(event):
                if self.loading:
                    self.backlog.add(event)
                    self.loading.show(context)
                    if event.type == "TIMER":
                        self._load(context)
                    return {"RUNNING_MODAL"}
                if not self.is_released:
                    self.steer(context, event)
                if event.type == "TIMER" and self.gesture.is_unfinished:
                    self.play(context, None)
                if not self._is_over(context):
                    return {"RUNNING_MODAL"}
                self._keep(context, self.gesture, self.outcome, self.settling)
                if self.refusal:
                    self.report({"WARNING"}, self.refusal)
                return self.conclude(context, event)
        self.cancel(context)
        return {"CANCELLED"}

    def conclude(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        """Is called once the gesture's result is in Blender."""
        self._remember()
        self.overlay.fade()
        self.end(context)
        return {"FINISHED"}

    def cancel(self, context: bpy.types.Context) -> None:
        if job := self.loading or self.settling:
            job.stop(context)
        self.gesture.cancel()
        self.take_back(context)
        self.overlay.remove()
        self.end(context)

    def steer(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        pressed = event.value == "PRESS"
        clicked = event.type == "LEFTMOUSE" and event.value == (
            "RELEASE" if self.release_confirm else "PRESS"
        )
        if clicked or (pressed and event.type in ("RET", "NUMPAD_ENTER", "SPACE")):
            self.is_released, self._released_at = True, time.monotonic()
        elif (pressed and self._switch(context, event)) or self.mode.take(event):
            self.play(context, event)

    def _switch(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        """G, R and S start again as another kind of gesture, as in Blender's own."""
        old, new = self.mode, MODES_BY_KEY.get(event.type)
        if new is None or isinstance(old, new) or type(old) not in MODES_BY_KEY.values():
            return False
        self.gesture.selection.restore()
        context.view_layer.update()
        pointer = Pointer(context, self.gesture.pivot, old.pointer.mouse)
        self.mode = new(context, self.gesture, pointer, old.constraint)
        self.mode.restart()
        return True

    def play(self, context: bpy.types.Context, event: bpy.types.Event | None) -> None:
        """With no event, goes on with the last."""
        self.refusal, gesture = "", self.gesture
        before = gesture.writes, self.outcome
        try:
            if event is not None:
                self.mode.play(context, event)
            elif self.is_released:
                gesture.hurry()
            else:
                gesture.go_on()
        except ValueError as error:  # the last pose that Blender could hold stays
            self.refusal = in_words(error)
        self.outcome = outcome_of(context, gesture, self.mode.goal)
        # Drawing a heavy set takes many budgets, so drawing it after each would starve a long solve.
        has_news = self.refusal or before != (gesture.writes, self.outcome)
        if has_news or (event is not None and event.type != "MOUSEMOVE"):
            self._show(context)

    def _show(self, context: bpy.types.Context) -> None:
        gesture, overlay, constraint = self.gesture, self.overlay, self.mode.constraint
        if gesture.results and context.scene.jostle.show_contacts:
            overlay.points = np.concatenate([result.points for result in gesture.results])
            overlay.normals = np.concatenate([result.normals for result in gesture.results])
        overlay.pivot, overlay.plumb_line = gesture.pivot, gesture.plumb_line()
        overlay.axes = {k: constraint.basis[k] for k in range(3) if constraint.chosen[k]}
        overlay.tint(gesture.selection.scene, self.outcome.blockers)
        parts = [self.mode.heading(context), self.outcome.words]
        if line := overlay.plumb_line:
            height = length_unit(context).text(float(np.linalg.norm(line.top - line.foot)))
            parts.append(f"{height} above {gesture.selection.owner_of(line.ground).name}")
        if load := gesture.selection.load:
            parts.append(f"Carrying {len(load)}")
        context.area.header_text_set(self.refusal or "    ".join(filter(None, parts)))
        context.area.tag_redraw()

    def _is_over(self, context: bpy.types.Context) -> bool:
        """After the release the solve may still have to finish, and then the selection to settle."""
        if not self.is_released:
            return False
        if self.gesture.is_unfinished:
            waited = time.monotonic() - self._released_at
            context.workspace.status_text_set(f"Finishing the drag: {waited:.0f} s    Esc: cancel")
            return False
        if not self.settling:
            if words := self.objection():
                self.is_released = False
                self.report({"WARNING"}, words)
                context.workspace.status_text_set(self.hints())
                return False
            if not (work := self.gesture.release()):
                return True
            self.settling, self.overlay.plumb_line = Job("Settle", work), None
        self.settling.show(context)
        return self.settling.is_done()

    def _keep(
        self, context: bpy.types.Context, gesture: Gesture, outcome: Outcome, settling: Job | None
    ) -> None:
        if outcome.fell_short:
            self.report({"INFO"}, outcome.words)
        if settling:
            reasons = settling.result(context)
            gesture.selection.write()
            report_left(self, "Not settled", reasons)
        gesture.selection.auto_key(context)

    def _constraint(self, context: bpy.types.Context) -> Constraint:
        return Constraint(context, tuple(self.constraint_axis), self.orientation)

    def _remember(self) -> None:
        """Stores what the gesture really did, for Repeat Last."""
        goal, results = self.mode.goal, self.gesture.results
        self.constraint_axis, self.orientation = self.mode.constraint.chosen, self.mode.constraint.name
        if not results:
            self.done_mode = "MOVE"
        elif isinstance(goal, TurnBy):
            self.done_mode, self.done_amount = "ROTATE", (*goal.axis, results[0].angle)
        elif isinstance(goal, ScaleBy):
            self.done_mode, self.done_amount = "SCALE", (*results[0].factors, 0)
        else:
            self.done_mode, self.done_amount = "MOVE", (*results[0].offset, 0)

    def _repeated(self) -> Goal:
        vector, angle = np.array(self.done_amount[:3]), self.done_amount[3]
        if self.done_mode == "ROTATE":
            return TurnBy(vector, angle)
        return ScaleBy(vector) if self.done_mode == "SCALE" else MoveBy(vector)

    def end(self, context: bpy.types.Context) -> None:
        context.window_manager.event_timer_remove(self.timer)
        self.__dict__.clear()  # Blender keeps the operator for Repeat Last, and so the scene
        if context.workspace:
            context.workspace.status_text_set(None)
        if context.area:
            context.area.header_text_set(None)
            context.area.tag_redraw()
