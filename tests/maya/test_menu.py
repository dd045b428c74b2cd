"""Every item of the Jostle menu and every button of the shelf, pressed in the fake of Maya."""

import sys
import types

import pytest
from fake_maya import Maya
from pxr import Usd, UsdGeom

CUP, BOWL = "|cup", "|bowl"
SCENE = {"ignoreSet": "jostleIgnore"}
FALLING = SCENE | {"friction": 0.6, "upright": False, "bedding": 0}
MAKING = {"sizeVariation": 0, "seed": 1, "instancer": False}
#: By the label of each item: a function that prepares the scene, calls `press`, and checks what happened.
PRESSES = {}


class WithUsd(Maya):
    ATTRIBUTES = Maya.ATTRIBUTES | {
        "mayaUsdProxyShape": Maya.ATTRIBUTES["locator"] | {"drawRenderPurpose": False}
    }

    def modules(self):
        self.stage = Usd.Stage.CreateInMemory()
        ufe = types.SimpleNamespace(getStage=lambda _: self.stage, getTime=lambda _: Usd.TimeCode.Default())
        return super().modules() | {"mayaUsd": types.SimpleNamespace(ufe=ufe), "mayaUsd.ufe": ufe}


@pytest.fixture
def maya_class():
    return WithUsd


@pytest.fixture
def props(cmds):
    cmds.polyCube(name="cup")
    cmds.polyCube(name="bowl", width=30, height=10, depth=12)
    cmds.select(CUP, BOWL)


def pressing(*labels):
    return lambda check: PRESSES.update(dict.fromkeys(labels, check))


def selected(maya):
    return maya.ls(selection=True, long=True, ufeObjects=True)


def members(maya, name):
    return [maya.scene.nodes[one].name for one in maya.node(name).members]


@pressing("Place Tool", "Move Tool", "Rotate Tool", "Scale Tool")
def _(maya, press, label):
    press()
    assert maya.contexts[maya.tool] == label.split()[0].lower()


@pressing("Strew Brush", "Pour Brush", "Erase Brush", "Push Brush")
def _(maya, press, label):
    maya.options["brush"] = "other"
    press()
    assert (maya.contexts[maya.tool], maya.options["brush"]) == ("pour", label.split()[0].lower())


@pressing("Brush the Selected Job")
def _(maya, press, label):
    press()
    assert "select a group" in maya.take_error()
    maya.parent(BOWL, maya.createNode("transform", name="dishes"))
    for chosen in ("bowl", "dishes"):
        maya.options["jobGroup"] = ""
        maya.select(chosen)
        press()
        assert maya.options["jobGroup"] == "dishes"


@pressing("Brush a New Job")
def _(maya, press, label):
    maya.createNode("transform", name="brushed1")
    press()
    assert maya.options["jobGroup"] == "brushed2"


@pressing("Use Selected as Sources", "Clear Sources")
def _(maya, press, label):
    maya.sets(CUP, name="jostleSources")
    maya.select(BOWL)
    press()
    assert members(maya, "jostleSources") == ["bowl"] * ("Use" in label)


@pressing("Strew", "Fill")
def _(maya, press, label):
    maya.results[f"jostle{label}"] = ["|job1|cup1"]
    press()
    strewing = {"count": 60, "alignToSlope": 1, "maxSlope": 90, "spacing": 0, "bedding": 0, "colorSet": ""}
    filling = {"friction": 0.6, "upright": False, "container": [BOWL]}
    own = strewing | {"surface": [BOWL]} if label == "Strew" else filling
    assert maya.called(f"jostle{label}") == [((CUP,), SCENE | MAKING | own)]
    assert (maya.options["jobGroup"], maya.infos[-1]) == ("job1", 'Jostle: made 1 prop in "job1"')


@pressing("Turn into Instancer", "Turn into Objects")
def _(maya, press, label):
    press()
    assert maya.called(f"jostleTo{label.split()[2]}") == [((), {})]


@pressing("Audit...")
def _(maya, press, label):
    press()
    assert maya.labelled("jostleAuditWindow", "No faults.")


@pressing("Edit Pivot")
def _(maya, press, label):
    press()
    assert (maya.tool, maya.editing_pivot) == ("moveSuperContext", True)
    press()
    assert maya.tool == "jostleMoveTool"


@pressing("Toggle Align", "Toggle Stamp")
def _(maya, press, label):
    name = label.split()[1]
    for value, word in ((True, "on"), (False, "off")):
        press()
        assert (maya.options[name.lower()], maya.infos[-1]) == (value, f"Jostle: {name} is {word}")
    assert (maya.tool == "jostlePlaceTool") == (name == "Stamp")


@pressing("Repeat Last Duplicate", "Swap for Last Selected", "Drop", "Settle", "Separate")
def _(maya, press, label):
    command = f"jostle{label.split()[0]}"
    flags = {
        "jostleRepeat": SCENE | {"count": 1},
        "jostleSettle": FALLING,
        "jostleDrop": SCENE | {"bedding": 0},
    }.get(command, SCENE)
    press()
    assert maya.called(command) == [((), flags)]
    maya.results[command] = RuntimeError("Jostle: nothing is selected\n")
    press()
    assert maya.take_error() == "Jostle: nothing is selected"


@pressing("Repeat Several Times...")
def _(maya, press, label):
    maya.answers, maya.typed = ["Cancel", "Repeat"], "7"
    press()
    press()
    assert maya.called("jostleRepeat") == [((), SCENE | {"count": 7})]


@pressing("Select Resting On")
def _(maya, press, label):
    maya.select(BOWL)
    maya.results["jostleRestingOn"] = [CUP]
    press()
    assert selected(maya) == [BOWL, CUP]


@pressing("Pour over Last Selected")
def _(maya, press, label):
    maya.results["jostleScatter"] = [CUP]
    press()
    pouring = {"count": 60, "radius": 4, "center": [0, 5, 0], "jobGroup": "poured#"} | MAKING
    assert (maya.called("jostleScatter"), selected(maya)) == ([((CUP,), FALLING | pouring)], [CUP])
    press()
    assert "select the props, and then" in maya.take_error()


@pressing("Select Overlapping")
def _(maya, press, label):
    maya.results["jostleOverlaps"] = ["|cup|cupShape", "|stage|shape,/Pebbles/3/Rock/mesh"]
    press()
    assert selected(maya) == [CUP, "|stage|shape,/Pebbles/3"]
    maya.results.clear()
    press()
    assert (selected(maya), maya.infos[-1]) == ([], "Jostle: overlapping objects: 0")


@pressing("Add to Ignore Set", "Add to Push Set", "Add to Fixed Set", "Add to Whole Set")
def _(maya, press, label):
    for name in (CUP, BOWL):
        maya.select(name)
        press()
    assert members(maya, f"jostle{label.split()[2]}") == ["cup", "bowl"]


@pressing("Remove from Ignore Set", "Remove from Push Set", "Remove from Fixed Set", "Remove from Whole Set")
def _(maya, press, label):
    name = maya.sets(CUP, BOWL, name=f"jostle{label.split()[2]}")
    maya.select(CUP)
    press()
    assert members(maya, name) == ["bowl"]


@pressing("Create School", "School Controls...")
def _(maya, press, label):
    press()
    assert maya.labelled("jostleSchoolWindow", "Refresh Keys" if "Create" in label else "Create School")
    assert len(maya.ls(type="jostleSchool")) == ("Create" in label)


@pressing("Use W, E and R for Jostle")
def _(maya, press, label):
    press()
    maya.tap("e")
    assert maya.tool == "jostleRotateTool"


@pressing("Restore W, E and R")
def _(maya, press, label):
    maya.choose("Use W, E and R for Jostle")
    press()
    maya.tap("e")
    assert (maya.hotkey_set, maya.tool) == ("Maya_Default", "RotateSuperContext")


@pressing("Restore Shelf")
def _(maya, press, label):
    press()
    assert "is there already" in maya.take_error()
    maya.deleteUI("Jostle")
    press()
    assert len(maya.widget("Jostle").children) == len(ON_THE_SHELF)


@pressing("Save School Settings...")
def _save_school(maya, press, label):
    press()
    assert "no school to save" in maya.take_error()


@pressing("Check Installation...")
def _(maya, press, label):
    assert "jostle_maya.check" not in sys.modules
    runs = []
    sys.modules["jostle_maya.check"] = types.SimpleNamespace(run=lambda: runs.append(1))
    press()
    assert runs == [1]


ON_THE_SHELF = [
    *(
        "Place Tool",
        "Move Tool",
        "Rotate Tool",
        "Scale Tool",
        "Repeat Last Duplicate",
        "Swap for Last Selected",
    ),
    *("Select Resting On", "Strew Brush", "Pour Brush", "Erase Brush", "Push Brush", "Strew", "Fill"),
    *("Turn into Instancer", "Turn into Objects", "Drop", "Settle", "Separate", "Select Overlapping"),
    *("Audit...", "Create School", "School Controls..."),
]


@pytest.mark.usefixtures("props")
@pytest.mark.parametrize(
    ("where", "label"), [*(("jostleMenu", x) for x in PRESSES), *(("Jostle", x) for x in ON_THE_SHELF)]
)
def test_pressing(maya, where, label):
    PRESSES[label](maya, lambda: maya.press(maya.labelled(where, label)), label)


def test_every_item_and_button_is_pressed_above(maya, cmds):
    assert {item.label for item in maya.widget("jostleMenu").below() if item.label} == {*PRESSES, "Sets"}
    assert [button.label for button in maya.widget("Jostle").children] == ON_THE_SHELF


def test_a_double_click_on_a_tool_opens_its_settings(maya, cmds):
    maya.press(button := maya.labelled("Jostle", "Pour Brush"))
    maya.press(button, "doubleClickCommand")
    assert maya.labelled("toolSettings", "Props a Dab").flags["value1"] == 3


def reload(maya):
    maya.unloadPlugin("jostle")
    maya.loadPlugin("jostle")
    maya.idle()


def test_a_deleted_shelf_stays_deleted(maya, cmds):
    cmds.deleteUI("Jostle")
    reload(maya)
    assert "Jostle" not in maya.widgets


def test_the_first_versions_shelf_gains_only_the_newer_buttons_and_only_once(maya):
    maya.run_mel("addNewShelfTab Jostle")
    maya.loadPlugin("jostle")
    reload(maya)
    labels = [button.label for button in maya.widget("Jostle").children]
    assert labels == [
        *(
            "Place Tool",
            "Repeat Last Duplicate",
            "Swap for Last Selected",
            "Select Resting On",
            "Strew Brush",
        ),
        *(
            "Erase Brush",
            "Push Brush",
            "Strew",
            "Fill",
            "Turn into Instancer",
            "Turn into Objects",
            "Audit...",
        ),
    ]


@pytest.mark.usefixtures("props")
def test_unloading_leaves_only_the_shelf(maya, cmds):
    for label in ("Create School", "Use W, E and R for Jostle"):
        maya.choose(label)
    maya.key_down("w")
    maya.choose("Edit Pivot")
    cmds.unloadPlugin("jostle")
    maya.idle()
    assert (maya.jobs, maya.timers, any(maya.contexts.values())) == ({}, {}, False)
    assert {one.kind for one in maya.widgets.values()} == {
        "window",
        "columnLayout",
        "shelfLayout",
        "shelfButton",
    }


@pytest.mark.usefixtures("props")
@pytest.mark.parametrize(("path", "centre"), [("/Crate", [1, 0.3, 0]), ("/Row/1", [1, 0.3, 0.5])])
def test_scatter_pours_into_a_usd_container(maya, cmds, path, centre):
    UsdGeom.Cube.Define(maya.stage, "/Crate").CreateExtentAttr([(-30, -30, -30), (30, 30, 30)])
    row = UsdGeom.PointInstancer.Define(maya.stage, "/Row")
    row.CreatePrototypesRel().AddTarget("/Crate")
    row.CreateProtoIndicesAttr([0, 0])
    row.CreatePositionsAttr([(0, 0, 0), (0, 0, 50)])
    cmds.createNode("mayaUsdProxyShape", name="shape", parent=cmds.createNode("transform", name="stage"))
    maya.unit = 100
    cmds.setAttr("stage.translateX", 1)
    cmds.select(CUP, BOWL, f"|stage|shape,{path}")
    maya.choose("Pour over Last Selected")
    ((poured, flags),) = maya.called("jostleScatter")
    assert poured == (CUP, BOWL)
    assert [*flags["center"], flags["radius"]] == pytest.approx([*centre, 0.2])


@pytest.mark.usefixtures("props")
def test_a_set_is_made_in_the_root_namespace_and_saved_without_one(maya):
    maya.namespace_name = "shot"
    maya.choose("Add to Ignore Set")
    assert (maya.options["ignoreSet"], maya.ls(type="objectSet")[-1]) == ("jostleIgnore", "jostleIgnore")


@pytest.mark.usefixtures("props")
def test_a_set_is_found_and_edited_in_any_namespace(maya, cmds):
    referenced, imported = (cmds.sets(CUP, name=f"{space}:jostlePush") for space in ("a", "kitchen:shelf"))
    maya.node(referenced).referenced = True
    maya.choose("Remove from Push Set")
    assert (members(maya, referenced), members(maya, imported)) == ([], [])
    maya.choose("Add to Push Set")
    assert (members(maya, referenced), members(maya, imported)) == ([], ["cup", "bowl"])


@pytest.mark.usefixtures("props")
def test_a_namespace_that_an_older_version_saved_is_dropped(maya):
    maya.options["pushSet"] = "shot:jostlePush"
    maya.choose("Add to Push Set")
    assert (maya.options["pushSet"], members(maya, "jostlePush")) == ("jostlePush", ["cup", "bowl"])


@pytest.mark.usefixtures("props")
def test_what_cannot_go_in_a_set_is_named(maya, cmds):
    maya.options["pushSet"] = "cup"
    maya.choose("Add to Push Set")
    assert '"cup" is not a set' in maya.take_error()
    cmds.select("|stage|shape,/Crate", add=True)
    maya.choose("Add to Ignore Set")
    assert "prim cannot be in a set" in maya.take_error()
