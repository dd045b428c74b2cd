"""The school's control window, which docks, and which Maya's workspace brings back when it starts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from maya import cmds
from maya.api import OpenMaya

from . import rows
from . import school as schools
from .common import is_loaded, load, one_step, reporting, shapes_under
from .older import OVERRIDE as OVERRIDE
from .older import SECTIONS as SECTIONS
from .rows import BODY as BODY
from .rows import REPELLER as REPELLER

NAME = "jostleSchoolWindow"
_SCROLL, _COLUMN = f"{NAME}Scroll", f"{NAME}Column"
#: The workspace saves this line, and may run it after Jostle has been removed.
_BUILD = (
    "import importlib.util; importlib.util.find_spec('jostle_maya') "
    "and importlib.import_module('jostle_maya.window').build()"
)


@dataclass
class _Shown:
    """What is on the screen. The UUID finds the school again after it is renamed."""

    school: str | None = None
    uuid: str | None = None
    #: What the whole column was built for, or None if it must be built again.
    heading: object = None
    sections: dict[str, list[rows.Row]] = field(default_factory=dict)
    unfolded: set[str] = field(default_factory=lambda: {rows.FIRST_SECTION})


_shown = _Shown()


def _uuid(node: str) -> str:
    return str(cmds.ls(node, uuid=True)[0])


def _later() -> None:
    """A button or a job cannot be deleted while its own script runs."""
    cmds.evalDeferred(refresh)


def _choose(school: str) -> None:
    _shown.school = school
    _later()


def _forget() -> None:
    """Another scene may have nodes of the same names and UUIDs, but the controls belong to the old ones."""
    rows.found_misses.clear()
    _shown.heading = None
    _later()


def _button(label: str, work: Callable[[], object], parent: str) -> None:
    def run() -> None:
        try:
            work()
        finally:
            _later()

    cmds.button(label=label, command=reporting(run), parent=parent)


def _frame(section: str) -> str:
    return NAME + section.replace(" ", "")


def _fill_section(section: str, contents: list[rows.Row]) -> None:
    column = f"{_frame(section)}Rows"
    if cmds.columnLayout(column, exists=True):
        cmds.deleteUI(column)
    cmds.columnLayout(column, adjustableColumn=True, rowSpacing=2, parent=_frame(section))
    for row in contents:
        if row.work:
            _button(row.label, row.work, column)
        elif row.label:
            cmds.text(label=row.label, parent=column)
        else:
            cmds.setParent(column)
            cmds.attrControlGrp(attribute=row.plug, hideMapButton=True)
        for node in row.nodes:
            cmds.scriptJob(nodeDeleted=(node, _later), parent=column)


def _fill_column(names: list[str], sections: list[str]) -> None:
    if cmds.columnLayout(_COLUMN, exists=True):
        cmds.deleteUI(_COLUMN)
    cmds.columnLayout(_COLUMN, adjustableColumn=True, parent=_SCROLL)
    if not is_loaded():
        _button("Load Jostle", load, _COLUMN)
    elif not _shown.school:
        _button("Create School", create_school, _COLUMN)
    else:
        menu = cmds.optionMenu(label="School", changeCommand=_choose, parent=_COLUMN)
        for name in names:
            cmds.menuItem(label=name, parent=menu)
        cmds.optionMenu(menu, edit=True, value=_shown.school)
    for section in sections:
        cmds.frameLayout(
            _frame(section),
            label=section,
            parent=_COLUMN,
            collapsable=True,
            collapse=section not in _shown.unfolded,
            collapseCommand=partial(_note_fold, section, True),
            expandCommand=partial(_note_fold, section, False),
        )


def _note_fold(section: str, is_folded: bool, *_: object) -> None:
    (_shown.unfolded.discard if is_folded else _shown.unfolded.add)(section)


def _redraw() -> None:
    """Builds again only what has changed, so that the window stays where it was scrolled to."""
    names = list(cmds.ls(type="jostleSchool") or ()) if is_loaded() else []
    if _shown.school not in names:
        renamed = [name for name in names if _uuid(name) == _shown.uuid]
        _shown.school = (renamed or names)[-1] if names else None
    _shown.uuid = _shown.school and _uuid(_shown.school)
    sections = rows.sections(_shown.school) if _shown.school else {}
    if (heading := (is_loaded(), names, _shown.school, _shown.uuid)) != _shown.heading:
        _fill_column(names, list(sections))
        _shown.heading, _shown.sections = heading, {}
    for section, contents in sections.items():
        if contents != _shown.sections.get(section):
            _fill_section(section, contents)
    _shown.sections = sections


def refresh() -> None:
    """Makes the window follow the scene. This follows an undo, so it must not add to the undo queue."""
    if not cmds.scrollLayout(_SCROLL, exists=True):
        return
    was_on = cmds.undoInfo(query=True, state=True)
    cmds.undoInfo(stateWithoutFlush=False)
    try:
        _redraw()
    finally:
        cmds.undoInfo(stateWithoutFlush=was_on)


def build() -> None:
    """Maya calls this to fill the window, whether or not the plug-in is loaded. Saved workspaces name it."""
    if cmds.scrollLayout(_SCROLL, exists=True):
        cmds.deleteUI(_SCROLL)
    cmds.scrollLayout(_SCROLL, childResizable=True, parent=NAME)
    for event in ("SceneOpened", "NewSceneOpened"):
        cmds.scriptJob(event=(event, _forget), parent=_SCROLL)
    for event in ("Undo", "Redo", "NameChanged"):
        cmds.scriptJob(event=(event, _later), parent=_SCROLL)
    _shown.heading = None
    refresh()


def close() -> None:
    if cmds.workspaceControl(NAME, exists=True):
        cmds.deleteUI(NAME)


def show(school: str | None = None) -> None:
    load()
    _shown.school = school or _shown.school
    if cmds.workspaceControl(NAME, exists=True):
        cmds.workspaceControl(NAME, edit=True, restore=True)
        _later()
    else:
        cmds.workspaceControl(
            NAME,
            label="Jostle School",
            uiScript=_BUILD,
            checksPlugins=True,
            initialWidth=480,
            initialHeight=720,
        )


def _frame_view(school: str) -> None:
    """Frames the start and the leader. A school of metre-long fish is too large for Maya's usual far clip."""
    ends = cmds.listConnections(f"{school}.startMatrix", f"{school}.leaderMatrix") or []
    cmds.viewFit(*ends, animate=False)
    camera = shapes_under([cmds.lookThru(query=True)], "camera")[0]
    clip = f"{camera}.farClipPlane"
    # This reaches the corners of the water, with room to back away.
    needed = 2 * cmds.getAttr(f"{camera}.centerOfInterest") + 100 * cmds.getAttr(f"{school}.length")
    if cmds.getAttr(clip) < needed and cmds.getAttr(clip, settable=True):
        cmds.setAttr(clip, needed)
        OpenMaya.MGlobal.displayInfo(f"Jostle: the camera's far clip plane is raised to {needed:.0f}")


def create_school() -> None:
    with one_step("Create School"):
        school = schools.create()
        try:
            _frame_view(school)
        except RuntimeError as error:  # The camera may be locked, and the school is still wanted.
            OpenMaya.MGlobal.displayWarning(f"Jostle: could not frame the school: {str(error).strip()}")
    show(school)
