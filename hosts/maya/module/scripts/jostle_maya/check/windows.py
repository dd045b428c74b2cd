"""Opens each tool with its settings, each window, and the school's Attribute Editor."""

from collections.abc import Callable
from functools import partial

from maya import cmds, mel

from .. import audit_window, dressing, option_box, school, sheet, tools, window
from . import cases
from .trial import REST, Steps, Trial, expect

#: The Attribute Editor builds itself when Maya is idle, and takes longer than anything else.
_EDITOR_SECONDS = 1.5


def menu(trial: Trial) -> Steps[None]:
    yield 0
    expect(cmds.menu("jostleMenu", exists=True), "there is no Jostle menu")


def tool_settings(mode: str, trial: Trial) -> Steps[None]:
    cases.cube(0, 0, 0)
    tools.activate(mode)
    cmds.toolPropertyWindow()
    yield REST
    expect(tools.current() == mode, "the tool did not become the current one")
    for section, (modes, _) in sheet.SECTIONS.items():
        expect(cmds.frameLayout(f"jostle{section}", exists=True), f"Tool Settings lacks {section}")
        is_shown = bool(cmds.frameLayout(f"jostle{section}", query=True, manage=True))
        expect(is_shown == (mode in modes), f"Tool Settings {'shows' if is_shown else 'hides'} {section}")
    expect(not trial.errors, "Maya showed an error")


def school_window(trial: Trial) -> Steps[None]:
    window.create_school()
    yield REST
    expect(cmds.workspaceControl(window.NAME, exists=True), "the window did not open")
    expect(cmds.frameLayout(f"{window.NAME}Locator", exists=True), "the window lacks the school's controls")
    expect(not trial.errors, "Maya showed an error")


def dressing_windows(trial: Trial) -> Steps[None]:
    dressing.set_sources([cases.cube(0, 0, 0)])
    option_box.show("strew", "Strew", dressing.strew)
    audit_window.show()
    yield REST
    for name in (option_box.NAME, audit_window.NAME):
        expect(cmds.window(name, exists=True), f"{name} did not open")
    expect(not trial.errors, "Maya showed an error")
    option_box.close()
    audit_window.close()


def attribute_editor(trial: Trial) -> Steps[None]:
    cmds.select(school.create())
    mel.eval("AttributeEditor")
    yield _EDITOR_SECONDS
    expect(cmds.workspaceControl("AttributeEditor", exists=True), "the Attribute Editor did not open")
    expect(mel.eval("exists AEjostleSchoolTemplate"), "Maya cannot find the school's template")
    expect(not trial.errors, "Maya showed an error")


CHECKS: dict[str, Callable[[Trial], Steps[None]]] = {
    "menu": menu,
    **{f"{mode}_tool_settings": partial(tool_settings, mode) for mode in tools.MODES},
    "dressing_windows": dressing_windows,
    "school_window": school_window,
    "attribute_editor": attribute_editor,
}
