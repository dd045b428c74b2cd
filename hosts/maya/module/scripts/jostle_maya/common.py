"""What the scripts share: loading the plug-in, units, the selection, undo steps and progress."""

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from maya import cmds
from maya.api import OpenMaya

#: The plug-in's commands are called through this name, since the type stubs know only Maya's own.
plugin: Any = cmds

_steps = itertools.count(1)


def is_loaded() -> bool:
    return bool(cmds.pluginInfo("jostle", query=True, loaded=True))


def load() -> None:
    if not is_loaded():
        cmds.loadPlugin("jostle", quiet=True)


def in_scene_units(centimetres: float) -> float:
    return float(OpenMaya.MDistance.internalToUI(centimetres))


def up_vector() -> tuple[int, int, int]:
    return (0, 0, 1) if cmds.upAxis(query=True, axis=True) == "z" else (0, 1, 0)


def frame_range(first: float | None, last: float | None) -> tuple[float, float]:
    """An end that is not given is that of the playback range."""
    return (
        cmds.playbackOptions(query=True, minTime=True) if first is None else first,
        cmds.playbackOptions(query=True, maxTime=True) if last is None else last,
    )


def dag_path(name: str) -> OpenMaya.MDagPath:
    return OpenMaya.MSelectionList().add(name).getDagPath(0)


def selected_transforms() -> list[str]:
    if found := cmds.ls(selection=True, transforms=True, long=True):
        return list(found)
    raise ValueError("select an object first")


def selection() -> list[str]:
    """Returns all that is selected, including USD prims, which Maya otherwise leaves out."""
    return list(cmds.ls(selection=True, ufeObjects=True, long=True) or ())


def is_prim(name: str) -> bool:
    return "," in name


def selectable(path: str) -> str:
    """An instancer's point is selected by its instancer, and a USD point instance by its index alone."""
    return re.sub(r"(/\d+)/.*", r"\1", path) if is_prim(path) else re.sub(r"\|\[\d+]$", "", path)


def shapes_under(nodes: list[str], kind: str) -> list[str]:
    """Returns the full path of each shape of that kind, and of each instance, at or beneath the nodes."""
    if roots := nodes and cmds.ls(nodes, long=True):
        shapes = cmds.ls(roots, dagObjects=True, allPaths=True, type=kind, noIntermediate=True, long=True)
        starts = tuple(f"{root}|" for root in roots)
        if found := [shape for shape in shapes or () if f"{shape}|".startswith(starts)]:
            return found
    raise ValueError(f"select a {'curve' if kind == 'nurbsCurve' else kind} first")


@contextmanager
def one_step(name: str) -> Iterator[None]:
    """Makes the work one undo step, and takes it back if it fails."""
    load()
    label = f"{name} {next(_steps)}"  # unique, or work that did nothing would undo its last run
    cmds.undoInfo(openChunk=True, chunkName=label)
    try:
        yield
    except BaseException:
        cmds.undoInfo(closeChunk=True)
        if cmds.undoInfo(query=True, undoName=True) == label:
            cmds.undo()
        raise
    cmds.undoInfo(closeChunk=True)


@contextmanager
def progress(status: str, count: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number done. It raises ValueError once Esc has been pressed."""

    def show(done: int) -> None:
        if cmds.progressWindow(query=True, isCancelled=True):
            raise ValueError("cancelled")
        cmds.progressWindow(edit=True, progress=done)

    if cmds.about(batch=True):
        yield lambda _: None
        return
    cmds.progressWindow(title="Jostle", status=status, maxValue=max(count, 1), isInterruptable=True)
    try:
        yield show
    finally:
        cmds.progressWindow(endProgress=True)


def reporting(work: Callable[[], object]) -> Callable[..., None]:
    """For a button: a refusal becomes one line in the status bar."""

    def run(*_: object) -> None:
        try:
            work()
        except (ValueError, RuntimeError) as error:
            OpenMaya.MGlobal.displayError(f"Jostle: {str(error).strip().removeprefix('Jostle: ')}")

    return run
