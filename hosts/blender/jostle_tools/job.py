"""Long work on another thread, so that Blender can show its progress and hear Escape."""

import queue
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeAlias, TypeVar

import bpy

from .common import jostle, reporting

Result = TypeVar("Result")
Progress: TypeAlias = Callable[[float], bool]
#: Calls the engine, and must not touch Blender. It is given the function that hears its progress.
Work: TypeAlias = Callable[[Progress], Any]

#: Seconds. Shorter work shows no progress, and longer work lets Blender draw this often.
PATIENCE = 0.1
_running: list["Job"] = []


def on_main_thread(function: Callable[[int], Result]) -> Callable[[int], Result]:
    """The engine asks for triangles on whichever thread needs them, but only one may touch Blender."""

    def call(index: int) -> Result:
        if not _running or threading.current_thread() is threading.main_thread():
            return function(index)
        answer: Future[Result] = Future()
        _running[-1].requests.put(lambda: _fulfil(answer, lambda: function(index)))
        return answer.result()

    return call


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))


def is_busy() -> bool:
    return bool(_running)


def _fulfil(future: Future[Result], call: Callable[[], Result]) -> None:
    try:
        future.set_result(call())
    except Exception as error:
        future.set_exception(error)


class Job:
    """Nothing else may call the engine's scene until this is done: the work holds its lock."""

    def __init__(self, label: str, work: Work) -> None:
        self.requests: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._label, self._share, self._going_on = label, 0.0, True
        self._outcome: Future[Any] = Future()
        self._outcome.add_done_callback(lambda _: self.requests.put(lambda: None))
        self._timer = None
        _running.append(self)
        threading.Thread(target=_fulfil, args=(self._outcome, lambda: work(self._hear)), daemon=True).start()

    def _hear(self, share: float) -> bool:
        self._share = share
        return self._going_on

    def is_done(self) -> bool:
        """Waits a little, and meanwhile reads whatever triangles the work asks for."""
        deadline = time.monotonic() + PATIENCE
        while not self._outcome.done() and (left := deadline - time.monotonic()) > 0:
            try:
                self.requests.get(timeout=left)()
            except queue.Empty:
                break
        return self._outcome.done()

    def show(self, context: bpy.types.Context) -> None:
        """For a modal operator, which from now on gets timer events."""
        self._timer = self._timer or context.window_manager.event_timer_add(0.01, window=context.window)
        context.workspace.status_text_set(f"{self._label}: {self._share:.0%}    Esc: cancel")

    def stop(self, context: bpy.types.Context) -> None:
        """Cancels whatever is still going on."""
        self._going_on = False
        while not self.is_done():
            pass
        if self in _running:
            _running.remove(self)
        if self._timer:
            context.window_manager.event_timer_remove(self._timer)
            if context.workspace:
                context.workspace.status_text_set(None)
            self._timer = None

    def result(self, context: bpy.types.Context) -> Any:
        """Waits for the end, and raises what the work raised."""
        while not self.is_done():
            context.window_manager.progress_update(self._share)
        self.stop(context)
        return self._outcome.result()


class JobOperator(bpy.types.Operator):
    """Blender's data changes only in `finish`, so cancelling changes nothing."""

    bl_options = {"REGISTER", "UNDO"}

    def prepare(self, context: bpy.types.Context) -> Work:
        raise NotImplementedError

    def finish(self, context: bpy.types.Context, result: Any) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            self.job = Job(self.bl_label, self.prepare(context))
            context.window_manager.progress_begin(0, 1)
            try:
                return self._conclude(context)
            finally:
                context.window_manager.progress_end()
        return {"CANCELLED"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        with reporting(self):
            self.job = Job(self.bl_label, self.prepare(context))
            if self.job.is_done():
                return self._conclude(context)
            self.job.show(context)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        with reporting(self):
            if not is_cancel(event):
                if event.type == "TIMER" and self.job.is_done():
                    return self._conclude(context)
                self.job.show(context)
                return {"RUNNING_MODAL"}
        self.cancel(context)
        return {"CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        if job := self.__dict__.get("job"):
            job.stop(context)

    def _conclude(self, context: bpy.types.Context) -> set[str]:
        try:
            self.finish(context, self.job.result(context))
        except Exception:
            self.cancel(context)
            raise
        finally:
            self.__dict__.clear()  # Blender keeps the operator for its redo panel, and so the scene
        return {"FINISHED"}


def is_cancel(event: bpy.types.Event) -> bool:
    return bool(event.value == "PRESS" and event.type in ("ESC", "RIGHTMOUSE"))


def register() -> None:
    """The operators say in their own reports when the steps ran out.

    The warning is raised on the job's thread, where it cannot safely be caught. Its class belongs to the
    add-on's own copy of the package, so no other script is affected.
    """
    warnings.filterwarnings("ignore", category=jostle.NotAtRestWarning)
