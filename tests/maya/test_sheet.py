"""Every control of Tool Settings, for each tool, in the fake of Maya."""

import pytest

SCENE = {"ignoreSet", "friction", "upright"}
DRAG = SCENE | {"snapOffset", "snapAngle", "snapFactor", "giveWay", "tilt", "sink", "pushSet", "settle"}
DRAG |= {"showContacts", "timeBudget", "recordFolder"}
HANDLE = DRAG | {"carry", "centerPivot", "shiftDuplicate", "confine"}
BRUSH = SCENE | {"brush", "jobGroup", "radius", "seed", "strength"}
LAYING = BRUSH | {"flow", "sizeVariation", "bedding"}
OPTIONS = {
    "Place Tool": DRAG | {"align", "stamp", "placeCarry"},
    "Move Tool": HANDLE | {"objectAxes"},
    "Rotate Tool": HANDLE | {"objectAxes", "eachPivot"},
    "Scale Tool": HANDLE | {"eachPivot"},
    "Strew Brush": LAYING | {"alignToSlope", "maxSlope", "spacing", "colorSet"},
    "Pour Brush": LAYING,
    "Erase Brush": BRUSH,
    "Push Brush": BRUSH,
}
STEPS = {"Place Tool": "Rotate", "Move Tool": "Move", "Rotate Tool": "Rotate", "Scale Tool": "Scale"}


def open_sheet(maya, tool):
    maya.choose(tool)
    maya.cmds.toolPropertyWindow()
    return [one for one in maya.widget("toolSettings").below() if one.shown and "Layout" not in one.kind]


@pytest.mark.parametrize("tool", OPTIONS)
def test_each_option_shows_its_value_and_changes_only_itself(maya, cmds, tool):
    controls = {one.name.removeprefix("jostle_"): one for one in open_sheet(maya, tool)}
    others = {one.label for flag, one in controls.items() if flag not in OPTIONS[tool]}
    steps = {"Step Snap", "Step Snap Size"} if tool in STEPS else set()
    assert others == steps | ({"Edit Pivot", "By X Y Z", "To X Y Z"} if "confine" in OPTIONS[tool] else set())
    for flag in OPTIONS[tool] - {"objectAxes", "brush"}:
        before, control = dict(maya.options), controls[flag]
        assert control.flags["text" if control.kind == "textFieldGrp" else "value1"] == before[flag]
        value = {bool: not before[flag], int: 7, float: 0.25, str: "other"}[type(before[flag])]
        maya.enter(control, value)
        assert maya.options == before | {flag: value}


@pytest.mark.parametrize("tool", ["Move Tool", "Rotate Tool"])
def test_the_axes_are_a_choice_of_world_or_object(maya, cmds, tool):
    open_sheet(maya, tool)
    choice = maya.labelled("toolSettings", "Axis Orientation")
    assert choice.flags["select"] == 1
    for label, number in (("Object", 2), ("World", 1)):
        maya.enter(choice, label)
        assert (maya.options["objectAxes"], choice.flags["select"]) == (label == "Object", number)


def test_the_brushs_mode_is_a_choice_that_shows_its_own_options(maya, cmds):
    open_sheet(maya, "Pour Brush")
    choice = maya.labelled("toolSettings", "Mode")
    assert (choice.flags["select"], maya.widget("jostle_spacing").shown) == (2, False)
    maya.enter(choice, "Strew")
    assert (maya.options["brush"], maya.widget("jostle_spacing").shown) == ("strew", True)


def test_step_snap_is_that_of_mayas_own_tool(maya, cmds):
    for step, (tool, mayas) in enumerate(STEPS.items(), 2):
        open_sheet(maya, tool)
        switch, size = (maya.labelled("toolSettings", label) for label in ("Step Snap", "Step Snap Size"))
        assert {"snap": switch.flags["value1"], "snapValue": size.flags["value1"]} == maya.steps[mayas]
        maya.enter(switch, True)
        maya.enter(size, step)
        assert maya.steps[mayas] == {"snap": True, "snapValue": step}


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("jostleStep", 0, "more than 0"),
        ("jostle_sink", -1, "0 or more"),
        ("jostle_pushSet", "a*", "name of a set"),
    ],
)
def test_a_refused_value_is_named_and_put_back(maya, cmds, name, value, words):
    open_sheet(maya, "Move Tool")
    before = dict(maya.widget(name).flags)
    maya.enter(maya.widget(name), value)
    assert words in maya.take_error()
    assert maya.widget(name).flags == before


def test_typed_values_go_to_the_tool_and_the_field_is_emptied(maya, cmds):
    open_sheet(maya, "Move Tool")
    heard = []
    maya.jostleType = lambda **flags: heard.append(flags)
    by, to = (maya.labelled("toolSettings", f"{word} X Y Z") for word in ("By", "To"))
    maya.enter(by, " 1.5  -2")
    maya.enter(to, ". . 3e2")
    maya.enter(to, "")
    for text in ("1,5 2", "1 2 3 4", "."):
        maya.enter(by, text)
        assert f'"{text}" is not up to three numbers' in maya.take_error()
    assert heard == [{"absolute": False, "valueX": 1.5, "valueY": -2}, {"absolute": True, "valueZ": 300}]
    assert by.flags["text"] == to.flags["text"] == ""


def test_a_namespace_that_is_typed_is_not_saved(maya, cmds):
    open_sheet(maya, "Move Tool")
    maya.enter(maya.labelled("toolSettings", "Ignore Set"), "shot:leaves")
    assert maya.options["ignoreSet"] == "leaves"


def test_edit_pivot_hands_over_and_comes_back(maya, cmds):
    cmds.polyCube()
    open_sheet(maya, "Scale Tool")
    maya.press(maya.labelled("toolSettings", "Edit Pivot"))
    assert (maya.tool, maya.editing_pivot) == ("scaleSuperContext", True)
    maya.tap("Insert")
    assert maya.tool == "jostleScaleTool"
