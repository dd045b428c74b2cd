"""The school's window and every button in it, in the fake of Maya."""

import sys

import pytest

WINDOW, SCHOOL, FISH = "jostleSchoolWindow", "jostleSchool1", "jostleFish1"
#: test_direction_scripts.py presses these.
DIRECTING = {
    *(f"Key {shape} from This Frame" for shape in ("School", "Ball", "Vortex", "Selected Mesh")),
    *("Use Selected Mesh as Water", "Burst on This Frame", "Hide a Fish...", "Check for Misses"),
    *("Mark on This Frame...", "Cue a Leap on This Frame..."),
}


@pytest.fixture
def press(maya, cmds):
    """Makes a school, and gives a function that selects objects and presses a button of its window."""
    maya.choose("Create School")
    cmds.setAttr(f"{SCHOOL}.count", 2)
    cmds.polyCube(name="rock")

    def run(label, *objects):
        if objects:
            cmds.select(*objects)
        maya.press(maya.labelled(WINDOW, label))
        run.labels.add(label)

    run.labels = set()
    return run


def labels(maya, kind="button"):
    return [one.label for one in maya.widget(WINDOW).below(kind)]


def plugs(maya):
    return [one.flags["attribute"] for one in maya.widget(WINDOW).below("attrControlGrp")]


def test_every_button(maya, cmds, press):
    def source(plug):
        return maya.source(f"{SCHOOL}.{plug}")

    def last_keys():
        return maya.called("jostleKeys")[-1]

    press("Follow Selected Object", "rock")
    assert (source("leaderMatrix"), labels(maya, "text")[0]) == ("rock.worldMatrix[0]", "Locator: rock")
    press("Swim Along Selected Curve", "rock")
    assert maya.take_error() == "Jostle: select a curve first"
    press("Swim Along Selected Curve", cmds.curve(name="lane", degree=1, point=[(0, 0, 0), (1, 0, 0)]))
    assert (source("pathCurve"), labels(maya, "text")[1]) == ("laneShape.worldSpace[0]", "Path: lane")
    press("Clear Path")
    assert source("pathCurve") is None
    press("Refresh Keys")
    assert last_keys() == ((SCHOOL,), {})
    press("Clear Live Take")
    assert last_keys() == ((SCHOOL,), {"clearTake": True, "quick": True})
    press("Add Surface Mesh")
    assert maya.source("jostleSurfaceShape1.inMesh") == f"{SCHOOL}.outWater"
    press("Use Selected Mesh", "rock")
    assert (maya.source(f"{FISH}.inMesh"), cmds.getAttr(f"{FISH}.body")) == ("rockShape.outMesh", 2)

    press("Use Selected as Air Shape")
    assert maya.source(f"{FISH}.airMeshes[0].airMesh") == "rockShape.outMesh"
    press("Draw as One Exact Mesh")
    assert maya.source("jostleExactFishShape1.inMesh") == f"{SCHOOL}.outMesh"
    for label in ("Remove Air Shape", "Draw as Instances", "Use Flying Fish"):
        press(label)
    assert (cmds.getAttr(f"{FISH}.body"), cmds.objExists("jostleExactFish1")) == (1, False)
    maya.results["jostleSplashes"] = [3, 0, 1, 0, 0, 0, 9, -9, 0]
    press("Add Splash Points")
    assert cmds.objExists("jostleSplashPoints1")
    cmds.select("rock")

    press("Add Selected as Obstacles")
    assert source("obstacles[0].obstacleMesh") == "rockShape.outMesh"
    assert source("obstacles[0].obstacleMatrix") == "rockShape.worldMatrix[0]"
    press("Add Selected as Repeller")
    assert source("repellers[0].repellerMatrix") == "rock.worldMatrix[0]"
    press("Override a Fish")
    assert {f"{SCHOOL}.repellers[0].repellerRadius", f"{SCHOOL}.overrides[0].fishSize"} <= set(plugs(maya))
    press("This Fish Follows Selected Object")
    assert source("overrides[0].fishTargetMatrix") == "rock.worldMatrix[0]"
    assert cmds.getAttr(f"{SCHOOL}.overrides[0].fishUseTarget")
    every = set(labels(maya))
    for label, array in (
        ("Obstacle: rock", "obstacles"),
        ("Repeller: rock", "repellers"),
        ("Override", "overrides"),
    ):
        press(f"Remove {label}")
        assert cmds.getAttr(f"{SCHOOL}.{array}", multiIndices=True) is None

    press("Bake to Transforms")
    assert maya.called("jostleBake")[0][0] == (SCHOOL, "|jostleBaked1|fish0", "|jostleBaked1|fish1")
    press("Bake with Skeletons")
    assert maya.called("jostleBake")[1][1] == {"first": 1, "last": 120, "skeleton": True, "blendShape": True}
    press("Save Settings...")
    assert maya.called("fileDialog2")[-1][1]["caption"] == "Save School Settings"
    press("Delete School")
    assert (cmds.ls(type=["jostleSchool", "jostleFish", "jostleLabels"]), labels(maya)) == (
        [],
        ["Create School"],
    )
    assert cmds.objExists("|jostleBaked2|fish1Skin")
    press("Create School")
    assert f"{SCHOOL}.count" in plugs(maya)
    assert press.labels | DIRECTING == every | {"Create School", "Remove Air Shape", "Draw as Instances"}


def test_the_folds_outlast_a_button_and_a_change_of_school(maya, press, script):
    def unfolded():
        return [one.label for one in maya.widget(WINDOW).below("frameLayout") if not one.flags["collapse"]]

    frames = maya.widget(WINDOW).below("frameLayout")
    maya.fold(frames[0])
    maya.fold(frames[3], False)
    press("Override a Fish")
    assert unfolded() == ["Motion"]
    maya.choose("Create School")
    assert (plugs(maya)[0], unfolded()) == ("jostleSchool2.count", ["Motion"])
    maya.enter(maya.labelled(WINDOW, "School"), SCHOOL)
    assert (plugs(maya)[0], unfolded()) == (f"{SCHOOL}.count", ["Motion"])


def test_a_button_builds_only_its_own_section_again(maya, press):
    before = maya.widget(WINDOW).below("attrControlGrp")
    press("Override a Fish")
    kept = maya.widget(WINDOW).below("attrControlGrp")
    assert [one.flags["attribute"] for one in before if one not in kept] == [f"{SCHOOL}.showIds"]


def test_the_window_follows_a_rename(maya, cmds, press):
    maya.choose("Create School")
    maya.enter(maya.labelled(WINDOW, "School"), SCHOOL)
    cmds.rename(SCHOOL, "herring")
    cmds.rename("jostleLeader1", "boat")
    maya.idle()
    assert plugs(maya)[0] == "herring.count"
    assert labels(maya, "text")[0] == "Locator: boat"
    press("Follow Selected Object", "rock")
    assert maya.source("herring.leaderMatrix") == "rock.worldMatrix[0]"


def test_the_window_follows_undo_and_redo(maya, cmds, press):
    press("Add Selected as Repeller", "rock")
    for step, is_there in ((cmds.undo, False), (cmds.redo, True)):
        step()
        maya.idle()
        assert ("Remove Repeller: rock" in labels(maya)) == is_there


def test_the_window_drops_a_repeller_whose_object_is_deleted(maya, cmds, press):
    press("Add Selected as Repeller", "rock")
    cmds.delete("rock")
    maya.idle()
    assert [text for text in labels(maya) + plugs(maya) if "epeller" in text] == ["Add Selected as Repeller"]
    assert cmds.getAttr(f"{SCHOOL}.repellers", multiIndices=True) is None


@pytest.mark.usefixtures("press")
def test_the_window_follows_nodes_and_scenes_that_go(maya, cmds):
    cmds.delete(FISH)
    maya.idle()
    assert "has lost its fishBody" in labels(maya, "text")[2]
    maya.new_scene()
    maya.idle()
    assert labels(maya) == ["Create School"]


def start_again(maya, script):
    """Maya starts, and its workspace makes the window before any plug-in is loaded."""
    maya.choose("School Controls...")
    saved = maya.widget(WINDOW)
    assert (saved.kind, "requiredPlugin" in saved.flags) == ("workspaceControl", False)
    maya.unloadPlugin("jostle")
    for name in [name for name in sys.modules if name.startswith("jostle_maya")]:
        del sys.modules[name]
    script()
    maya.control("workspaceControl", WINDOW, **saved.flags)


@pytest.mark.parametrize("by", ["button", "auto load"])
def test_a_restored_window_waits_for_the_plugin(maya, cmds, by):
    start_again(maya, lambda: None)
    assert (labels(maya), maya.loaded) == (["Load Jostle"], False)
    maya.press(maya.labelled(WINDOW, "Load Jostle")) if by == "button" else cmds.loadPlugin("jostle")
    maya.idle()
    assert labels(maya) == ["Create School"]


def test_a_restored_window_is_empty_and_silent_once_jostle_has_gone(maya, cmds, monkeypatch, scripts):
    start_again(maya, lambda: monkeypatch.setattr(sys, "path", [p for p in sys.path if p != str(scripts)]))
    assert maya.widget(WINDOW).children == []


def test_showing_the_window_again_keeps_it_where_it_is_docked(maya, cmds):
    maya.choose("School Controls...")
    window, jobs = maya.widget(WINDOW), len(maya.jobs)
    maya.choose("School Controls...")
    maya.run_python(window.flags["uiScript"])
    assert (maya.widget(WINDOW), window.flags["restore"], len(maya.jobs)) == (window, True, jobs)
