"""What the scripts share: loading the plug-in, units, the selection and undo steps."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from maya import cmds
from maya.api import OpenMaya

_steps = itertools.count(1)


def load() -> None:
    if not cmds.pluginInfo("jostle", query=True, loaded=True):
        cmds.loadPlugin("jostle", quiet=True)


def in_scene_units(centimetres: float) -> float:
    return float(OpenMaya.MDistance.internalToUI(centimetres))


def up_vector() -> tuple[int, int, int]:
    return (0, 0, 1) if cmds.upAxis(query=True, axis=True) == "z" else (0, 1, 0)


def dag_path(name: str) -> OpenMaya.MDagPath:
    return OpenMaya.MSelectionList().add(name).getDagPath(0)


def selected_transforms() -> list[str]:
    if found := cmds.ls(selection=True, transforms=True, long=True):
        return list(found)
    raise ValueError("select an object first")


def shapes_under(nodes: list[str], kind: str) -> list[str]:
    """The full path of each shape of that kind, at or beneath the nodes."""
    if nodes and (found := cmds.ls(nodes, dagObjects=True, type=kind, noIntermediate=True, long=True)):
        return list(found)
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


def reporting(work: Callable[[], object]) -> Callable[..., None]:
    """For a button: a refusal becomes one line in the status bar."""

    def run(*_: object) -> None:
        try:
            work()
        except (ValueError, RuntimeError) as error:
            OpenMaya.MGlobal.displayError(f"Jostle: {str(error).strip().removeprefix('Jostle: ')}")

    return run
