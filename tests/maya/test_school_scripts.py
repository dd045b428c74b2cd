"""The nodes that the scripts make for a school and for a bake, in the fake of Maya."""

import numpy as np
import pytest

FISH = "jostleFish1"


@pytest.fixture
def school(cmds, script):
    node = script("school").create()
    cmds.setAttr(f"{node}.count", 3)
    return node


def stats(cmds, shapes, *names):
    return {tuple(bool(cmds.getAttr(f"{shape}.{name}")) for name in names) for shape in shapes}


def materials(maya, shape):
    return [maya.scene.nodes[face].name for face in maya.node(shape).faces]


@pytest.mark.parametrize("unit", [1, 100])
def test_a_new_school_is_framed_inside_the_far_clip(maya, cmds, unit):
    maya.unit = unit
    maya.choose("Create School")
    distance, clip = (cmds.getAttr(f"perspShape.{name}") for name in ("centerOfInterest", "farClipPlane"))
    water = cmds.exactWorldBoundingBox("jostleWater1")
    assert distance + np.linalg.norm(water[3:]) < clip
    assert distance * unit < 5000
    cmds.undo()
    assert (cmds.ls(type="jostleSchool"), cmds.getAttr("perspShape.farClipPlane") * unit) == ([], 10_000)


@pytest.mark.parametrize(
    ("clip", "locked"), [(1e6, ""), (500, "perspShape.farClipPlane"), (500, "persp.translate")]
)
def test_a_far_clip_that_is_far_enough_or_a_locked_camera_is_left(maya, cmds, clip, locked):
    cmds.setAttr("perspShape.farClipPlane", clip)
    if locked:
        cmds.setAttr(locked, lock=True)
    maya.choose("Create School")
    assert (cmds.getAttr("perspShape.farClipPlane"), len(cmds.ls(type="jostleSchool"))) == (clip, 1)


def test_the_fish_and_the_surface_show_in_reflections_and_refractions(cmds, school, script):
    script("school").add_surface(school)
    shapes = [*script("school").pose_shapes(school), "jostleSurfaceShape1"]
    assert stats(cmds, shapes, "visibleInReflections", "visibleInRefractions") == {(True, True)}


def test_the_render_stats_of_the_artists_mesh_reach_the_poses_and_the_bake(cmds, school, script):
    cmds.polyCube(name="tuna")
    cmds.setAttr("tunaShape.castsShadows", False)
    script("school").use_mesh(school, "tuna")
    baked = cmds.ls(script("bake").bake(school), dagObjects=True, type="mesh", long=True)
    shapes = script("school").pose_shapes(school) + baked
    assert stats(cmds, shapes, "castsShadows", "visibleInReflections") == {(False, True)}


@pytest.mark.parametrize(("up", "box"), [("y", [3000, 0, 3000]), ("z", [3000, 3000, 0])])
def test_the_waters_guide_is_a_level_curve(maya, cmds, script, up, box):
    maya.up = up
    school = script("school").create()
    assert [shape.kind for shape in maya.children(maya.node("jostleWater1"))] == ["nurbsCurve"]
    assert cmds.exactWorldBoundingBox("jostleWater1")[3:] == box
    assert maya.source(f"{school}.waterLevel") == f"jostleWater1.translate{up.upper()}"


def test_a_school_whose_guide_is_a_mesh_still_works(maya, cmds, school, script):
    cmds.delete("jostleWater1")
    plane = cmds.parent(cmds.polyPlane(name="jostleWater1")[0], "jostleSchoolGroup1")[0]
    cmds.connectAttr(f"{plane}.translateY", f"{school}.waterLevel")
    maya.choose("School Controls...")
    for label in ("Add Surface Mesh", "Bake to Transforms", "Delete School"):
        maya.press(maya.labelled("jostleSchoolWindow", label))
    assert (cmds.objExists(plane), cmds.objExists("fish2")) == (False, True)


@pytest.fixture
def tuna(maya, cmds):
    """A moved group of a body, an eye and an instance of that eye, each with six faces."""
    cmds.createNode("transform", name="tuna")
    for name in ("body", "eye"):
        cmds.parent(cmds.polyCube(name=name)[0], "tuna")
        cmds.sets(f"{name}Shape", edit=True, forceElement=maya.add("shadingEngine", f"{name}SG").name)
    cmds.sets("bodyShape.f[4:5]", edit=True, forceElement="eyeSG")
    maya.node("bodyShape").faces[0] = None
    cmds.instance("eye", name="otherEye")
    for plug, value in {
        "tuna.translateX": 9,
        "tuna.scaleZ": 2,
        "eye.translateZ": 1,
        "otherEye.translateZ": -1,
    }.items():
        cmds.setAttr(plug, value)
    return "tuna"


def test_every_mesh_of_a_group_becomes_the_fish(maya, cmds, school, script, tuna):
    script("school").use_mesh(school, tuna)
    parts = script("school").elements(FISH, "inMeshes")
    shapes = [maya.node(maya.source(f"{part}.partMesh").partition(".")[0]).name for part in parts]
    assert shapes == ["bodyShape", "eyeShape", "eyeShape"]
    for part, z in zip(parts, (0, 1, -1), strict=True):
        assert cmds.getAttr(f"{part}.partMatrix") == [*np.eye(4)[:3].ravel(), 0, 0, z, 1]
    for pose in script("school").pose_shapes(school):
        assert materials(maya, pose) == ["initialShadingGroup"] + ["bodySG"] * 3 + ["eyeSG"] * 14


def test_one_mesh_and_a_group_replace_each_other(maya, cmds, school, script, tuna):
    for mesh, source, count in (
        ("body", "bodyShape.outMesh", 0),
        (tuna, None, 3),
        ("body", "bodyShape.outMesh", 0),
    ):
        script("school").use_mesh(school, mesh)
        assert (maya.source(f"{FISH}.inMesh"), len(script("school").elements(FISH, "inMeshes"))) == (
            source,
            count,
        )
    cmds.undo()
    assert len(script("school").elements(FISH, "inMeshes")) == 3


def test_deleting_a_school_keeps_what_the_artist_put_in_its_group(cmds, script, tuna):
    script("school").delete(script("school").create())  # which leaves the materials that schools share
    before = sorted(cmds.ls(long=True))
    school = script("school").create()
    cmds.parent(tuna, "jostleLeader1")
    script("school").delete(school)
    assert sorted(cmds.ls(long=True)) == before


def test_the_school_cannot_be_its_own_fish(school, script):
    with pytest.raises(ValueError, match="own poses"):
        script("school").use_mesh(school, "jostleSchoolGroup1")


def test_a_bake_shows_progress_and_binds_each_joint(maya, cmds, school, script):
    script("bake").bake(school, skeletons=True)
    assert maya.progress == [0, 1, 2]
    nose = {joint: weights[-1] for joint, weights in maya.node("skinCluster3").values.items()}
    assert nose == {"fish2Head": 1, "fish2UpperBody": 0, "fish2LowerBody": 0, "fish2Tail": 0}
    assert not cmds.getAttr("jostleSchoolGroup1.visibility")


def test_escape_stops_a_bake_and_takes_it_back(maya, cmds, school, script):
    before, maya.escape_after = cmds.ls(), 1
    with pytest.raises(ValueError, match="cancelled"):
        script("bake").bake(school, skeletons=True)
    assert (cmds.ls(), len(maya.called("skinCluster"))) == (before, 2)


def test_a_bake_needs_no_screen(maya, script):
    maya.batch = True
    school = script("school").create()
    maya.setAttr(f"{school}.count", 1)
    assert maya.objExists(script("bake").bake(school) + "|fish0")


def test_too_large_a_bake_is_refused(cmds, school, script):
    cmds.setAttr(f"{school}.count", 10_001)
    with pytest.raises(ValueError, match="at most 10,000 fish"):
        script("bake").bake(school)
