"""Settles what Maya's reference leaves unsaid about the scene, by trying it.

Each function returns its answer, or raises Inconclusive. Its name is that of a switch in the tests' stand-in,
or of something that the code assumes.
"""

import time

from maya import OpenMaya as OldOpenMaya
from maya import cmds, mel
from maya.api import OpenMaya, OpenMayaUI

from .. import menu, school
from ..common import dag_path, is_loaded, plugin
from . import cases
from .trial import PAUSE, REST, Inconclusive, Steps, Trial, expect, model_panel, view_of

#: Maya shows its progress bar only for work that lasts.
PROGRESS_SECONDS = 1.0


def _which(found: float, yes: float, no: float) -> bool:
    if min(abs(found - yes), abs(found - no)) > 1e-6:
        raise Inconclusive(f"it gave {found:g}, which is neither {yes:g} nor {no:g}")
    return abs(found - yes) <= 1e-6


def _keyed_cube() -> str:
    cube = cases.cube(0, 0, 0)
    for frame in (1, 100):
        cmds.setKeyframe(cube, attribute="translateX", time=frame, value=frame)
    return cube


def exclusive_matrix_has_offset(trial: Trial) -> Steps[bool]:
    cube = cases.cube(0, 0, 0)
    cmds.setAttr(
        f"{cube}.offsetParentMatrix", [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1], type="matrix"
    )
    yield PAUSE
    return _which(dag_path(cube).exclusiveMatrix().getElement(3, 0), yes=5, no=0)


def api_write_auto_keys(trial: Trial) -> Steps[bool]:
    plug = f"{_keyed_cube()}.translateX"
    cmds.currentTime(10)
    cmds.autoKeyframe(state=True)
    OpenMaya.MSelectionList().add(plug).getPlug(0).setDouble(-7)
    yield REST
    cmds.select(clear=True)  # auto key may wait for the end of a command
    yield REST
    return _which(cmds.keyframe(plug, query=True, keyframeCount=True), yes=3, no=2)


def progress_bar_redraws(trial: Trial) -> Steps[bool]:
    """It drives the bar as the plug-in does, while the viewport has a change waiting to be drawn."""
    cube, panel, draws = cases.cube(0, 0, 0), model_panel(), list[object]()
    trial.listen(OpenMayaUI.MUiMessage.add3dViewPostRenderMsgCallback(panel, lambda *_: draws.append(None)))
    cmds.refresh(force=True)
    yield REST
    if not draws:
        raise Inconclusive("even a forced redraw was not heard")
    cmds.setAttr(f"{cube}.translateX", 1)
    view_of(panel).scheduleRefresh()
    draws.clear()
    bar = OldOpenMaya.MComputation()
    bar.beginComputation(True)
    try:
        bar.setProgressRange(0, 100)
        for share in range(0, 100, 5):
            bar.setProgress(share)
            bar.isInterruptRequested()
            time.sleep(PROGRESS_SECONDS / 20)
        return bool(draws)
    finally:
        bar.endComputation()


def dirty_messages_in_playback(trial: Trial) -> Steps[bool]:
    """The first frames are left out, since Maya builds its evaluation graph from dirty messages."""
    node, messages, frames = (
        OpenMaya.MSelectionList().add(_keyed_cube()).getDependNode(0),
        list[object](),
        set(),
    )
    cmds.evaluationManager(mode="parallel")
    trial.listen(OpenMaya.MNodeMessage.addNodeDirtyPlugCallback(node, lambda *_: messages.append(None)))
    trial.cleanup.callback(cmds.play, state=False)
    cmds.play(forward=True)
    yield 2 * REST
    messages.clear()
    for _ in range(8):
        yield PAUSE
        frames.add(cmds.currentTime(query=True))
    if len(frames) < 3:
        raise Inconclusive("playback did not advance")
    if cmds.evaluationManager(query=True, mode=True)[0] == "off":
        raise Inconclusive("the evaluation manager would not run")
    trial.notes.append(f"{len(messages)} messages came in {len(frames)} frames or more")
    if 0 < len(messages) < len(frames) - 1:
        raise Inconclusive("messages came on some frames only")
    return bool(messages)


def rotate_order_counts_from_zero(trial: Trial) -> Steps[bool]:
    cube = cases.cube(0, 0, 0)
    cmds.xform(cube, rotateOrder="zxy")  # the third of the six
    yield PAUSE
    return _which(cmds.getAttr(f"{cube}.rotateOrder"), yes=2, no=3)


def set_attr_uses_ui_units(trial: Trial) -> Steps[bool]:
    cube = cases.cube(0, 0, 0)
    cmds.currentUnit(linear="m")
    cmds.setAttr(f"{cube}.translateX", 2)
    yield PAUSE
    return _which(dag_path(cube).inclusiveMatrix().getElement(3, 0), yes=200, no=2)


def instancer_positions_in_centimetres(trial: Trial) -> Steps[bool]:
    """If the positions were taken as metres, the fish would be a hundred times as far out as their start."""
    cmds.currentUnit(linear="m")
    node = school.create()
    cmds.setAttr(f"{node}.count", 5)
    yield REST
    (start,) = cmds.listConnections(f"{node}.startMatrix") or []
    (instancer,) = cmds.listConnections(f"{node}.outFish", type="instancer") or []
    box = cmds.exactWorldBoundingBox(instancer)
    ratio = (box[0] + box[3]) / 2 / cmds.getAttr(f"{start}.translateX")
    trial.notes.append(f"the fish are {ratio:.3g} times as far from the origin as their start")
    if not (0.3 < ratio < 3 or 30 < ratio < 300):
        raise Inconclusive("the instancer's box is at neither place")
    return bool(ratio < 3)


def _load_again(file: str, autoload: bool) -> None:
    if not is_loaded():
        cmds.loadPlugin(file, quiet=True)
    if bool(cmds.pluginInfo("jostle", query=True, autoload=True)) != autoload:
        cmds.pluginInfo("jostle", edit=True, autoload=autoload)


def maya_deletes_ui_first(trial: Trial) -> Steps[bool]:
    """The plug-in calls jostleDeleteUI once while it still has its commands, so a second call is Maya's."""
    file, autoload = (
        plugin.pluginInfo("jostle", query=True, **{flag: True}) for flag in ("path", "autoload")
    )
    uninstall, had_commands = menu.uninstall, []

    def watched() -> None:
        had_commands.append(bool(mel.eval("exists jostleTrace")))
        uninstall()

    trial.cleanup.callback(_load_again, file, bool(autoload))
    trial.cleanup.callback(setattr, menu, "uninstall", uninstall)
    menu.uninstall = watched
    cmds.flushUndo()
    cmds.unloadPlugin("jostle")
    yield REST
    trial.notes.append(f"jostleDeleteUI ran {sum(had_commands)} times before the commands went")
    trial.notes.append(f"it ran {had_commands.count(False)} times after")
    expect(not is_loaded() and not cmds.menu("jostleMenu", exists=True), "the plug-in or its menu stayed")
    return _which(sum(had_commands), yes=2, no=1)


QUESTIONS = (
    *(exclusive_matrix_has_offset, api_write_auto_keys, progress_bar_redraws, dirty_messages_in_playback),
    *(rotate_order_counts_from_zero, set_attr_uses_ui_units, instancer_positions_in_centimetres),
)
