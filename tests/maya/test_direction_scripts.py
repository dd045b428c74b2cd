"""The scripts and the buttons that direct a school, in the fake of Maya."""

import numpy as np
import pytest

WINDOW, SCHOOL = "jostleSchoolWindow", "jostleSchool1"


@pytest.fixture
def direction(maya, cmds, script):
    maya.choose("Create School")
    cmds.setAttr(f"{SCHOOL}.count", 8)
    cmds.polyCube(name="rock")
    return script("direction")


@pytest.fixture
def press(maya, direction):
    def run(label, fish=None):
        if fish is not None:
            maya.answers, maya.typed = ["OK"], str(fish)
        maya.press(maya.labelled(WINDOW, label))

    return run


def listed(cmds, array, *children):
    indices = cmds.getAttr(f"{SCHOOL}.{array}", multiIndices=True) or ()
    return [tuple(cmds.getAttr(f"{SCHOOL}.{array}[{k}].{child}") for child in children) for k in indices]


def texts(maya):
    return [one.label for one in maya.widget(WINDOW).below("text")]


@pytest.mark.usefixtures("direction")
def test_only_number_speed_height_and_the_leader_show_at_first(maya):
    first, *rest = maya.widget(WINDOW).below("frameLayout")
    assert [one.flags["collapse"] for one in (first, *rest)] == [False] + [True] * len(rest)
    assert [one.flags.get("attribute", one.label) for one in first.children[0].children] == [
        *(f"{SCHOOL}.{name}" for name in ("count", "speed", "leapHeight")),
        "Locator: jostleLeader1",
        "Follow Selected Object",
    ]
    plugs = [one.flags["attribute"] for one in maya.widget(WINDOW).below("attrControlGrp")]
    new = "airSpeed", "thickness", "circling", "sizeVariation", "schoolShape", "burstSpread"
    assert len(plugs) == len(set(plugs))
    assert {f"{SCHOOL}.{name}" for name in new} <= set(plugs)


def test_a_mesh_becomes_the_water_until_it_is_removed(maya, cmds, press):
    press("Use Selected Mesh as Water")
    sources = [maya.source(f"{SCHOOL}.{plug}") for plug in ("waterMesh", "waterMatrix")]
    assert sources == ["rockShape.outMesh", "rockShape.worldMatrix[0]"]
    assert maya.called("jostleKeys")[-1] == ((SCHOOL,), {})
    press("Remove Water: rock")
    assert (maya.source(f"{SCHOOL}.waterMesh"), cmds.objExists("rock")) == (None, True)


def test_water_that_is_refused_is_taken_back(maya, cmds, press, script):
    maya.water_refusal = '"rockShape" cannot be the water'
    press("Use Selected Mesh as Water")
    assert "rockShape" in maya.take_error()
    assert maya.source(f"{SCHOOL}.waterMesh") is None
    assert maya.called("jostleKeys")[-1] == ((SCHOOL,), {"quick": True})
    for chosen, words in (
        (script("school").add_surface(SCHOOL), "only shows"),
        ("jostlePrototypes1", "combine"),
    ):
        cmds.select(chosen)
        press("Use Selected Mesh as Water")
        assert words in maya.take_error()


def test_shapes_are_keyed_in_steps_and_the_first_key_keeps_the_past(maya, cmds, press):
    for maya.frame, name in ((20, "Ball"), (40, "Selected Mesh"), (60, "Vortex"), (80, "Selected Mesh")):
        press(f"Key {name} from This Frame")
    cmds.polyCube(name="letter")
    for maya.frame, name in ((90, "Selected Mesh"), (99, "School")):
        press(f"Key {name} from This Frame")
    assert maya.steps_of(f"{SCHOOL}.schoolShape") == {1: 0, 20: 1, 40: 3, 60: 2, 80: 3, 90: 3, 99: 0}
    assert maya.steps_of(f"{SCHOOL}.shapeMeshIndex") == {1: 0, 40: 0, 80: 0, 90: 1}
    assert maya.source(f"{SCHOOL}.shapeMeshes[1].shapeMatrix") == "letterShape.worldMatrix[0]"
    press("Remove Shape Mesh 0: rock")
    assert cmds.getAttr(f"{SCHOOL}.shapeMeshes", multiIndices=True) == [1]


@pytest.mark.parametrize(("shape", "mesh"), [("torus", None), ("mesh", None), ("ball", "rock")])
def test_a_shape_that_makes_no_sense_is_refused(direction, shape, mesh):
    with pytest.raises(ValueError, match="shape"):
        direction.key_shape(SCHOOL, shape, mesh=mesh)


def test_bursts_and_cues_are_added_on_the_current_frame(maya, cmds, press):
    maya.frame = 40
    press("Burst on This Frame")
    press("Cue a Leap on This Frame...", 7)
    assert listed(cmds, "bursts", "burstFrame") == [(40,)]
    press("Remove Burst")
    maya.frame = 90
    press("Cue a Leap on This Frame...", 7)
    assert (listed(cmds, "bursts"), listed(cmds, "cues", "cueFish", "cueFrame")) == ([], [(7, 40), (7, 90)])
    cmds.undo()
    maya.idle()
    press("Remove Cue")
    assert listed(cmds, "cues") == []


@pytest.mark.parametrize(("typed", "words"), [("8", "no fish 8"), ("-1", "not the number"), ("", "not the")])
def test_a_fish_that_is_not_there_is_refused(maya, cmds, press, typed, words):
    for label in ("Cue a Leap on This Frame...", "Mark on This Frame...", "Hide a Fish..."):
        press(label)  # The dialog is cancelled.
        press(label, typed)
        assert words in maya.take_error()
    assert [listed(cmds, array) for array in ("cues", "marks", "overrides")] == [[], [], []]


def test_a_mark_is_a_locator_that_holds_its_fish_and_its_frame(maya, cmds, press):
    maya.frame, maya.results["jostleWhere"] = 60, [5.0, -6.0, 7.0]
    press("Mark on This Frame...", 3)
    assert maya.called("jostleWhere") == [((SCHOOL,), {"fish": 3, "frame": 60})]
    assert (cmds.ls(selection=True), cmds.getAttr("jostleMark1.translate")) == (["jostleMark1"], [(5, -6, 7)])
    assert listed(cmds, "marks", "markFish", "markFrame") == [(3, 60)]
    assert maya.source(f"{SCHOOL}.marks[0].markMatrix") == "jostleMark1.worldMatrix[0]"
    assert "jostleMark1.markFrame" in [
        one.flags["attribute"] for one in maya.widget(WINDOW).below("attrControlGrp")
    ]
    press("Mark on This Frame...", 3)
    assert "already" in maya.take_error()
    maya.frame = 90
    press("Mark on This Frame...", 3)
    cmds.delete("jostleMark1")
    maya.idle()
    assert listed(cmds, "marks", "markFish", "markFrame") == [(3, 90)]
    press("Remove Mark: jostleMark2")
    assert listed(cmds, "marks") == []


def test_hiding_a_fish_keeps_its_override_and_reaches_a_baked_skin(maya, cmds, press, direction, script):
    cmds.setAttr(f"{script('school').add_override(SCHOOL, 2)}.fishSize", 3)
    for fish in (2, 5):
        press("Hide a Fish...", fish)
    direction.hide_fish(SCHOOL, 5, False)
    assert listed(cmds, "overrides", "fishId", "fishHidden") == [(2, True), (5, False)]
    assert cmds.getAttr(f"{SCHOOL}.overrides[0].fishSize") == 3
    script("bake").bake(SCHOOL, skeletons=True)
    assert maya.source("fish2Skin.visibility") == "fish2.visibility"


def test_a_school_yields_to_another_and_a_circle_is_never_connected(maya, cmds, press, direction):
    maya.choose("Create School")
    press(f"Yield to {SCHOOL}")
    direction.yield_to("jostleSchool2", SCHOOL)
    assert cmds.listConnections(f"{SCHOOL}.outSchool") == ["jostleSchool2"]
    maya.enter(maya.labelled(WINDOW, "School"), SCHOOL)
    maya.results["jostleSpecies"] = RuntimeError("Jostle: schools cannot yield to each other in a circle")
    press("Yield to jostleSchool2")
    assert "circle" in maya.take_error()
    assert listed(cmds, "yieldsTo") == []
    maya.enter(maya.labelled(WINDOW, "School"), "jostleSchool2")
    press(f"Stop Yielding to: {SCHOOL}")
    assert cmds.listConnections(f"{SCHOOL}.outSchool") is None


def test_the_window_shows_the_misses_of_the_last_check(maya, press):
    press("Check for Misses")
    assert "Nothing was missed." in texts(maya)
    sentence = (
        "Fish 3 missed a mark on frame 30. Move the mark nearer, later, lower or into deep, open water."
    )
    maya.results["jostleMisses"] = [sentence]
    press("Check for Misses")
    assert (texts(maya)[-1].replace("\n", " "), maya.warnings) == (sentence, [f"{SCHOOL}: {sentence}"])
    maya.new_scene()
    maya.choose("Create School")
    assert "At the last check:" not in texts(maya)


@pytest.mark.parametrize(("unit", "up"), [(1, "y"), (100, "z")])
def test_the_set_up_follows_the_length_but_for_what_the_artist_has_placed(maya, cmds, script, unit, up):
    def helpers():
        plugs = "jostleStart1.translate", "jostleLeader1.translate", "jostleLeaderShape1.localScale"
        return np.array([cmds.getAttr(plug)[0] for plug in (*plugs, "jostleWater1.scale")])

    maya.unit, maya.up = unit, up
    schools = script("school")
    schools.create()
    made = helpers()
    schools.set_length(SCHOOL, 25 / unit)
    assert helpers() == pytest.approx(made / 4)
    steps = len(maya.undos)
    schools.keep_proportion(SCHOOL, 100)  # as the plug-in then does
    assert len(maya.undos) == steps
    cmds.setAttr("jostleLeader1.translateZ", 1)
    cmds.setKeyframe("jostleStart1", attribute="translateX", time=1, value=0, outTangentType="step")
    placed = helpers()
    schools.set_length(SCHOOL, 50 / unit)
    assert helpers() == pytest.approx(placed * [[1], [1], [1], [2]])
