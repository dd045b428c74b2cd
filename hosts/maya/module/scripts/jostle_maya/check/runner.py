"""Asks the artist, runs each check in a new scene, puts their settings back, and says where the report is."""

import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import SkipTest

from maya import cmds, mel
from maya.api import OpenMaya

from ..common import load
from . import cases, plan, qt, settings
from .privacy import Scrubber
from .report import Report
from .trial import PAUSE, Failure, Steps, Trial

_TITLE = "Check Installation"
_QUESTION = (
    "This closes your scene, tries Jostle in new ones, and writes a report. It takes a minute or two, and "
    "ends with an empty scene. Leave the mouse and the keyboard alone until then.\n\nSave your scene first?"
)
_MOST_MESSAGES = 10
#: The run in progress, if there is one.
_running: list["_Run"] = []


def _may_close_scene() -> bool:
    answer = cmds.confirmDialog(
        title=_TITLE,
        message=_QUESTION,
        button=["Save", "Don't Save", "Cancel"],
        defaultButton="Save",
        cancelButton="Cancel",
        dismissString="Cancel",
    )
    if answer != "Save":
        return bool(answer == "Don't Save")
    try:
        mel.eval("SaveScene")  # which asks for a name, and about USD layers, as File > Save does
    except RuntimeError as error:
        raise ValueError(f"the scene could not be saved, so nothing was checked: {error}") from None
    if cmds.file(query=True, modified=True) or not cmds.file(query=True, sceneName=True):
        raise ValueError("the scene was not saved, so nothing was checked")
    return True


class _Run:
    def __init__(self) -> None:
        """Nothing has changed yet, so a failure here leaves Maya as it was."""
        self._scrubber = Scrubber(cmds.file(query=True, sceneName=True) or "", cmds.ls())
        self._checks, self._steps = plan.checks(), self._all()
        self._report = Report(Path(cmds.internalVar(userAppDir=True)))
        self._restorers: dict[str, settings.Restorer] = {}

    def begin(self) -> None:
        for name, read in settings.SETTINGS.items():
            self._attempt(f"remember.{name}", partial(self._remember, name, read))
        if not self._attempt("close_the_scene", partial(cmds.file, newFile=True, force=True)):
            self._end("The scene could not be closed, so nothing was checked.", is_our_scene=False)
        else:
            qt.later(PAUSE, self._advance)

    def _remember(self, name: str, read: Callable[[], settings.Restorer]) -> None:
        self._restorers[name] = read()

    def _attempt(self, name: str, work: Callable[[], object]) -> bool:
        """Only a failure of this work is reported."""
        self._report.begin(name)
        try:
            work()
        except Exception as error:
            self._report.add("failed", name, self._scrubber.error(error))
            return False
        return True

    def _advance(self) -> None:
        # No check names its scene, so one with a name is the artist's, and must not be closed unasked.
        if cmds.file(query=True, sceneName=True):
            self._end("Stopped, because a scene was opened or saved.", is_our_scene=False)
            return
        try:
            qt.later(next(self._steps), self._advance)
        except StopIteration:
            self._end("Finished.", is_our_scene=True)
        except BaseException:
            self._end("Stopped by an error.", is_our_scene=True)
            raise

    def _all(self) -> Steps[None]:
        for check in self._checks:
            self._report.begin(check.name)
            yield from self._one(check)
            yield 0

    def _hear(self, trial: Trial, message: str, kind: int, *_: object) -> None:
        """The plug-in cannot raise an error in a drag, and shows it instead."""
        is_error = kind == OpenMaya.MCommandMessage.kError
        if is_error or (kind == OpenMaya.MCommandMessage.kWarning and "Jostle" in message):
            line = f"Maya said: {self._scrubber.text(message)}"
            if line not in trial.notes and len(trial.notes) < _MOST_MESSAGES:
                trial.notes.append(line)
            trial.errors += [line] * is_error

    def _one(self, check: plan.Check) -> Steps[None]:
        trial, reason = Trial(contextlib.ExitStack()), []
        try:
            with trial.cleanup:
                cmds.setToolTo("selectSuperContext")
                if not check.makes_its_own_scene:
                    cases.new_scene()
                    yield PAUSE  # whatever other scripts do in a new scene is no part of the check
                trial.listen(OpenMaya.MCommandMessage.addCommandOutputCallback(partial(self._hear, trial)))
                answer = yield from check.steps(trial)
            outcome = "passed" if answer is None else "yes" if answer else "no"
        except SkipTest as error:
            outcome, reason = "unsettled" if check.is_question else "skipped", [str(error)]
        except Exception as error:
            outcome = "unsettled" if check.is_question else "failed"
            reason = [str(error)] if isinstance(error, Failure) else self._scrubber.error(error)
        trace = [f"trace: {trial.whole_trace.brief()}"] if trial.whole_trace else []
        self._report.add(outcome, check.name, [*reason, *trial.notes, *trace])

    def _end(self, ending: str, is_our_scene: bool) -> None:
        _running.clear()
        self._attempt("stop", self._steps.close)
        if is_our_scene:
            self._attempt("empty_the_scene", partial(cmds.file, newFile=True, force=True))
        for name, restore in self._restorers.items():
            if is_our_scene or name not in settings.OF_SCENE:
                self._attempt(f"put_back.{name}", restore)
        if is_our_scene:
            self._attempt("mark_as_unchanged", partial(cmds.file, modified=False))
        self._report.close(ending)
        message = f"{ending} {self._report.summary()}\n\nPlease send us this report:\n{self._report.path}"
        if not self._report.is_whole:
            message += "\n\nSome of it could not be written."
        OpenMaya.MGlobal.displayInfo(f"Jostle: the report is {self._report.path}")
        cmds.confirmDialog(
            title=_TITLE,
            message=message,
            button=["OK"],
            defaultButton="OK",
            cancelButton="OK",
            dismissString="OK",
        )


def start() -> None:
    if cmds.about(batch=True):
        raise ValueError("Check Installation needs Maya's window; in mayapy, run jostle_selftest.py")
    if _running:
        raise ValueError("the check is running already")
    load()
    qt.version()  # which raises if there is no Qt to go on with
    if _may_close_scene():
        _running.append(_Run())
        _running[0].begin()
