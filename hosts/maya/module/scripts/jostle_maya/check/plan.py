"""Every check, in the order that they run."""

import importlib
import platform
import unittest
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from maya import cmds

from . import (
    cases,
    direction_cases,
    drags,
    dressing_cases,
    look_cases,
    qt,
    scene_questions,
    settings,
    tool_questions,
    windows,
)
from .trial import Steps, Trial


class Check(NamedTuple):
    name: str
    #: A question returns its answer, and any other check returns None.
    steps: Callable[[Trial], Steps[bool] | Steps[None]]
    is_question: bool = False
    makes_its_own_scene: bool = False


def _versions(trial: Trial) -> Steps[None]:
    """It gives no build string of the system, which may name the machine."""
    yield 0
    trial.notes.append(f"Jostle {cmds.pluginInfo('jostle', query=True, version=True)}")
    trial.notes.append(f"Maya {cmds.about(apiVersion=True)} on {platform.system()} {platform.machine()}")
    trial.notes.append(f"Python {platform.python_version()}, Qt {qt.version()}")
    try:
        trial.notes.append(f"NumPy {importlib.import_module('numpy').__version__}")
    except ImportError:
        trial.notes.append("NumPy is not installed")
    if cmds.pluginInfo("mayaUsdPlugin", query=True, loaded=True):
        usd = ".".join(map(str, importlib.import_module("pxr.Usd").GetVersion()[1:]))
        trial.notes.append(f"mayaUsd {cmds.pluginInfo('mayaUsdPlugin', query=True, version=True)}, USD {usd}")


def _plain_settings(trial: Trial) -> Steps[None]:
    settings.make_plain()
    yield 0


def _case(case: unittest.TestCase, trial: Trial) -> Steps[None]:
    yield 0
    case.debug()


def _question(steps: Callable[[Trial], Steps[bool]]) -> Check:
    return Check(steps.__name__, steps, is_question=True)


def checks() -> list[Check]:
    """What is likeliest to stop Maya comes last, so that the rest is in the report by then.

    The questions come before the drags because the plug-in learns from its first drag whether Maya adds an
    undo step, and the windows come after because they take room from the viewport.
    """
    return [
        Check("versions", _versions),
        Check("plain_settings", _plain_settings),
        *(
            Check(f"{kind.__name__.lower()}.{name[5:]}", partial(_case, kind(name)), makes_its_own_scene=True)
            for kind in (
                cases.Placing,
                dressing_cases.Dressing,
                cases.Schooling,
                direction_cases.Direction,
                look_cases.Look,
            )
            for name in unittest.TestLoader().getTestCaseNames(kind)
        ),
        *map(_question, (*scene_questions.QUESTIONS, *tool_questions.QUESTIONS)),
        *(Check(f"drag.{name}", steps) for name, steps in drags.CHECKS.items()),
        *(Check(f"window.{name}", steps) for name, steps in windows.CHECKS.items()),
        _question(scene_questions.maya_deletes_ui_first),
    ]
