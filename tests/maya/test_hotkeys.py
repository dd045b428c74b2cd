"""The hotkeys, their marking menus, and handing over to Maya's own tools, in the fake of Maya."""

import sys

import pytest

TURN_ON = "Use W, E and R for Jostle"
TOOLS = [
    ("w", "jostleMoveTool", "moveSuperContext"),
    ("e", "jostleRotateTool", "RotateSuperContext"),
    ("r", "jostleScaleTool", "scaleSuperContext"),
]
SWITCHES = {
    "Center Pivot": "centerPivot",
    "Carry": "carry",
    "Settle on Release": "settle",
    "Shift-Drag Duplicates": "shiftDuplicate",
}
TURNING = {"Each Pivot": "eachPivot", "Give Way": "giveWay"}


@pytest.fixture
def keys(maya, cmds):
    cmds.polyCube(name="cup")
    maya.choose(TURN_ON)


def bind(maya, key, command):
    maya.nameCommand(f"{command}NameCommand", command, command)
    maya.hotkey(keyShortcut=key, name=f"{command}NameCommand")


@pytest.mark.usefixtures("keys")
@pytest.mark.parametrize(("key", "ours", "mayas"), TOOLS)
def test_a_key_is_mayas_own_outside_a_viewport(maya, key, ours, mayas):
    places = [("graphEditor1", "modelPanel4", mayas), ("modelPanel4", "graphEditor1", ours)]
    places += [(None, "graphEditor1", mayas), ("outliner", "outliner", ours), (None, "modelPanel4", ours)]
    for maya.under_pointer, maya.with_focus, tool in places:
        maya.setToolTo("selectSuperContext")
        maya.own_commands.clear()
        maya.tap(key)
        assert (maya.tool, len(maya.own_commands)) == (tool, 2 * (tool == mayas))


@pytest.mark.usefixtures("keys")
@pytest.mark.parametrize("missing", ["scripts", "plug-in"])
def test_the_keys_are_mayas_own_once_jostle_has_gone(maya, monkeypatch, scripts, missing):
    maya.unloadPlugin("jostle")
    maya.can_load = False
    if missing == "scripts":
        monkeypatch.setattr(sys, "path", [path for path in sys.path if path != str(scripts)])
        for name in [name for name in sys.modules if name.startswith("jostle_maya")]:
            del sys.modules[name]
    for key, _, mayas in TOOLS:
        maya.tap(key)
        assert maya.tool == mayas
    maya.tap("Insert")
    assert maya.editing_pivot


@pytest.mark.parametrize(
    ("answer", "keys_bound"), [("Copy Again", {"k"}), ("Use Earlier Copy", {"j"}), ("Cancel", {"k"})]
)
def test_a_stale_copy_of_the_artists_set_is_not_reused_unasked(maya, cmds, answer, keys_bound):
    cmds.hotkeySet("Theirs", source="Maya_Default", current=True)
    maya.choose(TURN_ON)
    bind(maya, "j", "MoveTool")
    maya.choose("Restore W, E and R")
    bind(maya, "k", "ScaleTool")
    maya.answers = [answer]
    maya.choose(TURN_ON)
    assert maya.hotkey_sets[maya.hotkey_set].keys() & {"j", "k"} == keys_bound
    assert maya.hotkey_set == ("Theirs" if answer == "Cancel" else "Jostle_Theirs")


def test_the_artists_own_use_of_d_stays(maya, cmds):
    cmds.hotkeySet("Theirs", source="Maya_Default", current=True)
    bind(maya, "d", "ScaleTool")
    maya.choose(TURN_ON)
    bound = [cmds.hotkey(key, query=True, name=True) for key in ("d", "Insert")]
    assert bound == ["ScaleToolNameCommand", "JostleEditPivotNameCommand"]


def test_the_keys_of_an_older_version_are_brought_up_to_date(maya):
    maya.hotkeySet("Jostle_Maya_Default", current=True)
    maya.runTimeCommand("JostleMoveTool", commandLanguage="python", command="raise ImportError")
    for key in "wk":
        bind(maya, key, "JostleMoveTool")
    maya.loadPlugin("jostle")
    maya.idle()
    maya.tap("k")
    assert (maya.tool, maya.marking_menu()) == ("jostleMoveTool", {})
    maya.key_down("w")
    assert "World" in maya.marking_menu()
    maya.tap("e")
    assert maya.tool == "RotateSuperContext"


@pytest.mark.usefixtures("keys")
@pytest.mark.parametrize(
    ("key", "own"), [("w", {"Tilt": "tilt", "Stay on Handle": "confine"}), ("e", TURNING), ("r", TURNING)]
)
def test_every_item_of_a_marking_menu(maya, key, own):
    maya.key_down(key)
    tool, switches, axes = maya.tool, SWITCHES | own, ("Object", "Object", "World") * (key != "r")
    assert maya.marking_menu().keys() == {*switches, *axes, "Edit Pivot", "Tool Settings"}
    for label, flag in [*switches.items()] * 2:
        before, item = dict(maya.options), maya.marking_menu()[label]
        assert item.flags["checkBox"] == before[flag]
        maya.press(item)
        assert maya.options == before | {flag: not before[flag]}
    for label in axes:
        maya.press(maya.marking_menu()[label])
        assert maya.options["objectAxes"] == (label == "Object")
        assert [name for name in ("World", "Object") if maya.marking_menu()[name].flags["checkBox"]] == [
            label
        ]
    maya.press(maya.marking_menu()["Tool Settings"])
    maya.press(maya.marking_menu()["Carry"])
    assert maya.labelled("toolSettings", "Carry").flags["value1"]
    maya.press(maya.marking_menu()["Edit Pivot"])
    maya.key_up(key)
    assert (maya.editing_pivot, maya.marking_menu()) == (True, {})
    maya.tap("Insert")
    assert maya.tool == tool


@pytest.mark.usefixtures("keys")
def test_the_menu_goes_even_if_the_pointer_has_left_the_viewport(maya):
    maya.key_down("w")
    maya.key_down("w")
    maya.under_pointer = "graphEditor1"
    maya.key_up("w")
    assert (maya.tool, maya.marking_menu(), maya.own_commands) == ("jostleMoveTool", {}, [])


@pytest.mark.usefixtures("keys")
@pytest.mark.parametrize("pivot_key", ["d", "Insert"])
@pytest.mark.parametrize(("key", "ours", "mayas"), TOOLS)
def test_a_pivot_is_edited_in_mayas_tool_and_jostles_comes_back(maya, pivot_key, key, ours, mayas):
    maya.tap(key)
    maya.tap(pivot_key)
    maya.idle()
    assert (maya.tool, maya.editing_pivot) == (mayas, True)
    maya.ctxEditMode()  # as the button in Maya's own Tool Settings does
    maya.idle()
    assert (maya.tool, maya.timers) == (ours, {})


@pytest.mark.usefixtures("keys")
def test_a_tool_that_is_chosen_while_editing_the_pivot_stays(maya):
    maya.choose("Place Tool")
    maya.tap("d")
    assert (maya.tool, maya.editing_pivot) == ("moveSuperContext", True)
    maya.setToolTo("scaleSuperContext")
    maya.idle()
    maya.tap("d")
    maya.tap("d")
    assert (maya.tool, maya.timers) == ("scaleSuperContext", {})


@pytest.mark.usefixtures("keys")
def test_there_is_no_pivot_to_edit_without_a_selection(maya):
    maya.select(clear=True)
    maya.tap("w")
    maya.tap("d")
    maya.choose("Edit Pivot")
    assert (maya.tool, maya.take_error()) == ("jostleMoveTool", "Jostle: select an object first")


@pytest.mark.usefixtures("keys")
@pytest.mark.parametrize("whole", ["cup", "|stage|shape,/Crate.v2"])
def test_mayas_tool_stands_in_until_whole_objects_are_selected(maya, whole):
    maya.select("cup.vtx[0]")
    maya.tap("e")
    assert len(maya.own_commands) == 2
    for names in (["cup.vtx[1]"], []):
        maya.select(*names)
        maya.idle()
        assert maya.tool == "RotateSuperContext"
    maya.select(whole)
    maya.idle()
    assert (maya.tool, maya.jobs) == ("jostleRotateTool", {})


def test_choosing_another_tool_ends_the_standing_in(maya, cmds, script):
    maya.choose("Move Tool")
    script("tools").hand_over("move")
    cmds.setToolTo("selectSuperContext")
    cmds.polyCube()
    maya.idle()
    script("tools").hand_over("move")
    assert (maya.tool, maya.jobs) == ("selectSuperContext", {})
