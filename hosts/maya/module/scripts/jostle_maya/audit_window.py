"""The window that lists the scene's faults, to look at, mend, mark as meant and export."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from maya import cmds

from . import audit, fields, tools
from .common import is_prim, one_step, plugin, reporting, selectable

if TYPE_CHECKING:
    from jostle.report import Line

NAME = "jostleAuditWindow"
_LIST, _SUMMARY = f"{NAME}List", f"{NAME}Summary"
_FLAGS = ("tolerance", "allowBedding")

#: The rows of the list, or None until the scene that is open has been audited.
_lines: list[Line] | None = None


def _options() -> dict[str, Any]:
    return tools.values("ignoreSet", *_FLAGS)


def _say(words: str) -> None:
    cmds.text(_SUMMARY, edit=True, label=words)


def _list(lines: list[Line] | None) -> None:
    global _lines
    _lines = lines
    cmds.textScrollList(_LIST, edit=True, removeAll=True)
    if lines is None:
        _say("Press Audit to look for faults.")
        return
    if lines:
        cmds.textScrollList(_LIST, edit=True, append=list(map(audit.describe, lines)))
    count = sum(not line.meant for line in lines)
    faults = f"{count:,} fault{'s' * (count > 1)}" if count else "No faults"
    _say(f"{faults}, and {len(lines) - count:,} meant." if count < len(lines) else f"{faults}.")


def _note_change() -> None:
    if _lines is not None:
        _say("The scene has changed. Press Audit to look again.")


def run() -> None:
    _note_change()  # which stays if the audit is cancelled
    _list(audit.findings(**_options()))


def _rows() -> list[Line]:
    numbers = cmds.textScrollList(_LIST, query=True, selectIndexedItem=True) or ()
    return [(_lines or [])[number - 1] for number in numbers]


def _chosen() -> list[Line]:
    if rows := _rows():
        return rows
    raise ValueError("choose a fault in the list first")


def _select_and_frame() -> None:
    names = list(dict.fromkeys(selectable(line.name) for line in _rows()))
    if gone := [name for name in names if not is_prim(name) and not cmds.objExists(name)]:
        raise ValueError(f'"{gone[0]}" has been renamed or deleted; press Audit to look again')
    if names:
        cmds.select(names)
        cmds.viewFit(animate=False)


def _mend_chosen() -> None:
    plugin.jostleRepair(*(line.name for line in _chosen()), **_options())
    run()


def _mend_all() -> None:
    plugin.jostleRepair(everything=True, **_options())
    run()


def _mark(is_meant: bool) -> None:
    lines = _chosen()
    with one_step("Jostle Meant"):
        for kind in sorted({line.kind for line in lines}):
            plugin.jostleMeant(
                *(line.name for line in lines if line.kind == kind), kind=kind, remove=not is_meant
            )
    run()


def _export() -> None:
    """The scene is audited again, so that the file is never out of date."""
    kinds = "JSON (*.json);;Spreadsheet (*.csv);;Text (*.txt)"
    if files := cmds.fileDialog2(caption="Export the Audit", fileMode=0, fileFilter=kinds):
        run()
        audit.export(_lines or [], files[0])


_BUTTONS: dict[str, Callable[[], object]] = {
    "Audit": run,
    "Repair": _mend_chosen,
    "Repair All": _mend_all,
    "Mark as Meant": partial(_mark, True),
    "Unmark": partial(_mark, False),
    "Export...": _export,
}


def _show_options() -> None:
    for option in tools.options_called(*_FLAGS):
        fields.show(NAME, option)


def _options_changed() -> None:
    _show_options()
    _list(None)


def _build() -> None:
    options = tools.options_called(*_FLAGS)
    cmds.window(NAME, title="Jostle Audit", widthHeight=(560, 420))
    form = cmds.formLayout()
    top = cmds.columnLayout(adjustableColumn=True, rowSpacing=2, parent=form)
    for option in options:
        fields.add(NAME, option, _options_changed)
    cmds.text(_SUMMARY, label="", align="left")
    cmds.textScrollList(
        _LIST, allowMultiSelection=True, selectCommand=reporting(_select_and_frame), parent=form
    )
    bottom = cmds.rowLayout(numberOfColumns=len(_BUTTONS), parent=form)
    for label, work in _BUTTONS.items():
        cmds.button(label=label, command=reporting(work), width=88)
    sides = [(part, side, 4) for part in (top, _LIST, bottom) for side in ("left", "right")]
    plugin.formLayout(
        form,
        edit=True,
        attachForm=[*sides, (top, "top", 4), (bottom, "bottom", 4)],
        attachControl=[(_LIST, "top", 4, top), (_LIST, "bottom", 4, bottom)],
    )
    for event in ("SceneOpened", "NewSceneOpened"):
        cmds.scriptJob(event=(event, _options_changed), parent=NAME)
    for event in ("Undo", "Redo"):
        cmds.scriptJob(event=(event, _note_change), parent=NAME)
    _options_changed()


def show() -> None:
    """Opens the window, and audits the scene."""
    if not cmds.window(NAME, exists=True):
        _build()
    cmds.showWindow(NAME)
    run()


def close() -> None:
    if cmds.window(NAME, exists=True):
        cmds.deleteUI(NAME)
