"""The window behind the option box of a dressing action. Its options are those that the tools share."""

from collections.abc import Callable
from functools import partial

from maya import cmds

from . import dressing, fields, tools
from .common import reporting

NAME = "jostleOptionBox"
_SOURCES, _ROWS = f"{NAME}Sources", f"{NAME}SourceRows"


def _later(key: str) -> None:
    """A control cannot be deleted while its own script runs."""
    cmds.evalDeferred(partial(_refresh, key))


def _list_sources(key: str) -> None:
    if cmds.columnLayout(_ROWS, exists=True):
        cmds.deleteUI(_ROWS)
    cmds.columnLayout(_ROWS, adjustableColumn=True, parent=_SOURCES)
    sources = dressing.sources()
    if not sources:
        cmds.text(label="There are none, so all that is selected but the last is used.")
    for source in sources:
        label = source.rpartition("|")[2]
        if key != "strew":  # Pouring takes even shares.
            cmds.text(label=label)
            continue
        cmds.floatFieldGrp(
            label=label,
            extraLabel="weight",
            value1=dressing.weight(source),
            annotation="A source with twice the weight is twice as common.",
            changeCommand=fields.changing(partial(dressing.set_weight, source), partial(_later, key)),
        )


def _refresh(key: str) -> None:
    if not cmds.columnLayout(NAME + key, exists=True):
        return
    for option in tools.options_called(*dressing.FLAGS[key]):
        fields.show(NAME, option)
    if cmds.frameLayout(_SOURCES, exists=True):
        reporting(partial(_list_sources, key))()


def _add_sources(key: str) -> None:
    cmds.frameLayout(_SOURCES, label="Sources")
    cmds.setParent("..")
    for label, work in (
        ("Use Selected as Sources", dressing.use_selected_as_sources),
        ("Clear Sources", partial(dressing.set_sources, [])),
    ):
        cmds.button(label=label, command=fields.changing(reporting(work), partial(_later, key)))


def show(key: str, label: str, work: Callable[[], object]) -> None:
    """Opens the options of the action with this key, over a button that does it."""
    options = tools.options_called(*dressing.FLAGS[key])
    close()
    cmds.window(NAME, title=f"Jostle: {label}")
    cmds.columnLayout(NAME + key, adjustableColumn=True, rowSpacing=2)
    if "seed" in dressing.FLAGS[key]:
        _add_sources(key)
    for option in options:
        fields.add(NAME, option, partial(_later, key))
    cmds.button(label=label, command=reporting(work))
    for event in ("Undo", "Redo", "SceneOpened", "NewSceneOpened"):
        cmds.scriptJob(event=(event, partial(_later, key)), parent=NAME)
    _refresh(key)
    cmds.showWindow(NAME)


def close() -> None:
    if cmds.window(NAME, exists=True):
        cmds.deleteUI(NAME)
