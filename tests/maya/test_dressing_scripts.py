"""The option boxes, the audit's window and the brush's radius key, in the fake of Maya."""

import json

import pytest
from fake_qt import KeyEvent
from fake_session import Session

import jostle.report

ROCK, STONE, HILL, FIELD = "|rock", "|stone", "|hill", "|field"
FAULTS = [
    *(ROCK, "floating", "0.25", HILL, ""),
    *("|hill|[7]", "floating", "inf", "", ""),
    *(STONE, "twin", "0", ROCK, "meant"),
]
AUDITING = {"ignoreSet": "jostleIgnore", "tolerance": 0, "allowBedding": 0}


@pytest.fixture
def maya_class():
    return Session


@pytest.fixture(autouse=True)
def _scene(cmds):
    for path in (ROCK, STONE, HILL, FIELD):
        cmds.polyCube(name=path[1:])


def open_options(maya, label):
    items = maya.widget("jostleMenu").children
    box = items[items.index(maya.labelled("jostleMenu", label)) + 1]
    assert box.flags["optionBox"]
    maya.press(box)
    return lambda label: maya.labelled("jostleOptionBox", label)


@pytest.mark.parametrize("label", ["Strew", "Fill", "Pour over Last Selected", "Drop", "Settle"])
def test_each_control_of_an_option_box_reaches_its_command(maya, cmds, label):
    control, wanted = open_options(maya, label), {}
    for field in maya.widget("jostleOptionBox").below():
        if (flag := field.name.partition("jostleOptionBox_")[2]) != "":
            wanted[flag] = {bool: True, int: 7, float: 0.25, str: "moss"}[type(maya.options[flag])]
            maya.enter(field, wanted[flag])
    cmds.select(ROCK, HILL)
    maya.press(control(label))
    ((_, flags),) = maya.called(f"jostle{label.split()[0]}".replace("Pour", "Scatter"))
    assert wanted
    if "dropBedding" in wanted:
        wanted["bedding"] = wanted.pop("dropBedding")
        assert maya.options["bedding"] == 0
    assert flags.items() >= wanted.items()


def test_a_shelf_button_has_its_options_under_the_right_button(maya):
    label, command = maya.labelled("Jostle", "Strew").flags["menuItem"]
    maya.run_python(command)
    assert (label, maya.labelled("jostleOptionBox", "Spacing").flags["value1"]) == ("Options...", 0)


def test_with_sources_the_whole_selection_is_ground_and_weights_are_saved_on_them(maya, cmds):
    control = open_options(maya, "Strew")
    cmds.select(ROCK, STONE)
    maya.press(control("Use Selected as Sources"))
    maya.enter(control("stone"), 3.0)
    maya.enter(control("stone"), -1.0)
    assert "0 or more" in maya.take_error()
    assert (cmds.getAttr("stone.jostleWeight"), control("stone").flags["value1"]) == (3, 3)
    maya.press(control("Strew"))
    assert maya.take_error() == "Jostle: select the surface to strew over"
    cmds.select(HILL, ROCK, FIELD)
    maya.press(control("Strew"))
    ((props, flags),) = maya.called("jostleStrew")
    assert (props, flags["surface"]) == ((ROCK, STONE), [HILL, FIELD])


@pytest.fixture
def window(maya):
    maya.results["jostleAudit"] = FAULTS
    maya.choose("Audit...")
    return lambda label: maya.press(maya.labelled("jostleAuditWindow", label))


def click(maya, *rows):
    maya.widget("jostleAuditWindowList").flags["selectIndexedItem"] = list(rows)
    maya.press(maya.widget("jostleAuditWindowList"), "selectCommand")


def summary(maya):
    return maya.widget("jostleAuditWindowSummary").label


def test_the_list_says_each_fault_and_a_click_selects_and_frames(maya, cmds, window):
    assert maya.widget("jostleAuditWindowList").flags["append"] == [
        "rock floats 0.25 cm above hill",
        "hill[7] floats, with nothing beneath it",
        "stone is a copy of rock, in the same place (meant)",
    ]
    assert summary(maya) == "2 faults, and 1 meant."
    click(maya, 1, 2)
    assert (cmds.ls(selection=True, long=True), len(maya.called("viewFit"))) == ([ROCK, HILL], 1)
    cmds.rename(ROCK, "boulder")
    click(maya, 1)
    assert "renamed or deleted" in maya.take_error()


def test_mending_and_marking_take_the_chosen_rows_and_audit_again(maya, window):
    window("Repair")
    assert "choose a fault" in maya.take_error()
    for label in ("Repair", "Mark as Meant", "Unmark"):
        click(maya, 1, 3)
        window(label)
    maya.results["jostleAudit"] = None
    window("Repair All")
    assert maya.called("jostleRepair") == [((ROCK, STONE), AUDITING), ((), AUDITING | {"everything": True})]
    assert maya.called("jostleMeant") == [
        ((name,), {"kind": kind, "remove": remove})
        for remove in (False, True)
        for name, kind in ((ROCK, "floating"), (STONE, "twin"))
    ]
    assert summary(maya) == "No faults."


def test_a_list_that_is_out_of_date_says_so(maya, cmds, window):
    cmds.undo()
    maya.idle()
    assert "has changed" in summary(maya)
    window("Audit")
    maya.enter(maya.labelled("jostleAuditWindow", "Tolerance"), 0.5)
    assert (summary(maya), maya.widget("jostleAuditWindowList").flags["append"]) == (
        "Press Audit to look for faults.",
        [],
    )


def test_the_export_is_the_packages_report(maya, window, tmp_path):
    maya.unit = 100
    for name in ("set.json", "set.csv"):
        maya.files = [str(tmp_path / name)]
        window("Export...")
    lines = [
        jostle.report.Line(ROCK, "floating", 0.25, HILL),
        jostle.report.Line("|hill|[7]", "floating", float("inf"), None),
        jostle.report.Line(STONE, "twin", 0, ROCK, meant=True),
    ]
    assert json.loads((tmp_path / "set.json").read_text()) == jostle.report.to_data(lines, 1)
    assert (tmp_path / "set.csv").read_text() == jostle.report.to_csv(lines, 1)
    for name, words in (("set.xls", "must end in .json"), ("missing/set.txt", "could not write")):
        maya.files = [str(tmp_path / name)]
        window("Export...")
        assert words in maya.take_error()


def test_b_goes_to_the_brush_only_while_it_is_the_tool_and_over_a_viewport(maya, cmds):
    def is_taken(kind, key="Key_B", modifiers="NoModifier"):
        return maya.filters_take(KeyEvent(kind, key, modifiers))

    maya.choose("Erase Brush")
    assert not is_taken("KeyPress", "Key_J")
    assert not is_taken("KeyPress", modifiers="ShiftModifier")
    assert (is_taken("ShortcutOverride"), maya.is_resizing) == (True, False)
    assert (is_taken("KeyPress"), maya.is_resizing) == (True, True)
    maya.under_pointer = "outliner"
    assert (is_taken("KeyRelease"), maya.is_resizing) == (True, False)
    assert not is_taken("KeyPress")
    maya.under_pointer = "modelPanel4"
    is_taken("KeyPress")
    assert (is_taken("ApplicationDeactivate"), maya.is_resizing) == (False, False)
    maya.choose("Move Tool")
    assert maya.event_filters == []


def test_unloading_with_the_brush_and_the_windows_in_use_leaves_nothing(maya, cmds, window):
    open_options(maya, "Strew")
    maya.choose("Strew Brush")
    assert len(maya.event_filters) == 1
    cmds.flushUndo()
    cmds.unloadPlugin("jostle")
    maya.idle()
    assert (maya.event_filters, maya.jobs, maya.tool) == ([], {}, "selectSuperContext")
    assert not {"jostleOptionBox", "jostleAuditWindow"} & maya.widgets.keys()
