"""The nodes that the scripts make for a school's look, its splashes and their bake, in the fake of Maya."""

import pytest

FISH = "jostleFish1"
#: A fish leaves the water on frame 10.5, and another enters it on frame 30.
EVENTS = [10.5, 2, 0, 1, 0, 3, 40, 50, 0, 30, 1, 1, 7, 0, 9, 40, -50, 0]


@pytest.fixture
def school(cmds, script):
    node = script("school").create()
    cmds.setAttr(f"{node}.count", 3)
    return node


def materials(maya, shapes):
    return {maya.scene.nodes[face].name for shape in shapes for face in maya.node(shape).faces}


def meshes(cmds, *roots):
    return cmds.ls(*roots, dagObjects=True, type="mesh", long=True)


def prototypes(cmds, instancer):
    return cmds.listConnections(f"{instancer}.inputHierarchy")


def test_a_new_school_is_of_textured_flying_fish_and_a_second_shares_their_material(
    maya, cmds, school, script
):
    poses = script("school").pose_shapes(school)
    assert [maya.source(f"{pose}.inMesh") for pose in poses] == [f"{FISH}.outPoses[{k}]" for k in range(32)]
    assert (cmds.getAttr(f"{FISH}.body"), cmds.getAttr(f"{FISH}.poseCount")) == (1, 32)
    assert maya.source(f"{school}.inModel") == f"{FISH}.outModel"
    assert "random" in cmds.getAttr(f"{school}.aiExportAttributes").split()
    other = script("school").pose_shapes(script("school").create())
    assert materials(maya, poses + other) == {"jostleFlyingFishMaterialSG"}
    picture = (maya.project_folder / "sourceimages" / "jostleFlyingFish.png").as_posix()
    assert [cmds.getAttr(f"{file}.fileTextureName") for file in cmds.ls(type="file")] == [picture]
    assert [flags for _, flags in maya.called("jostleLook") if "texture" in flags] == [{"texture": picture}]


def test_a_texture_that_cannot_be_written_leaves_the_fish_plain(maya, cmds, script):
    maya.results["jostleLook"] = RuntimeError("could not write")
    script("school").create()
    assert cmds.ls(type="file") == []
    assert "cannot be written" in maya.warnings[0]


def test_a_texture_that_the_artist_has_painted_is_not_written_over(maya, cmds, script, tmp_path):
    maya.project_folder, maya.results["jostleLook"] = tmp_path, AssertionError("written")
    (tmp_path / "sourceimages").mkdir()
    (tmp_path / "sourceimages" / "jostleFlyingFish.png").touch()
    script("school").create()
    assert len(cmds.ls(type="file")) == 1


def test_each_kind_of_spray_is_its_own_object_and_rings_cast_no_shadow(maya, cmds, school):
    for kind, count in (("Droplets", 1), ("Rings", 2), ("Crowns", 2)):
        assert maya.source(f"jostle{kind}1.inputPoints") == f"{school}.out{kind}"
        shapes = meshes(cmds, prototypes(cmds, f"jostle{kind}1"))
        assert [cmds.getAttr(f"{shape}.castsShadows") for shape in shapes] == [kind != "Rings"] * count
        assert materials(maya, shapes) == {f"jostle{kind}MaterialSG"}


@pytest.fixture
def old(maya, cmds, school, script):
    """The school as an older Jostle saved it, with the artist's own fish."""
    cmds.delete(cmds.ls(type="jostleSpray"), "jostleDroplets1", "jostleRings1", "jostleCrowns1")
    cmds.delete("jostleSprayPrototypes1")
    script("fish").set_poses(school, 31)
    cmds.polyCube(name="tuna")
    cmds.sets("tunaShape", edit=True, forceElement=maya.add("shadingEngine", "tunaSG").name)
    script("school").use_mesh(school, "tuna")
    cmds.disconnectAttr(f"{FISH}.outModel", f"{school}.inModel")
    instancer = script("wiring").new_instancer(
        "SplashInstancer", "jostleSchoolGroup1", f"{school}.outSplashes"
    )
    for index, name in enumerate(("jostleBall1", "myFoam")):
        cmds.connectAttr(f"{cmds.polyCube(name=name)[0]}.matrix", f"{instancer}.inputHierarchy[{index}]")
    return school


def test_an_older_school_keeps_its_poses_until_its_look_is_updated(maya, cmds, old, script):
    assert len(script("school").pose_shapes(old)) == 31
    before = cmds.ls()
    maya.choose("School Controls...")
    maya.press(maya.labelled("jostleSchoolWindow", "Update Look"))
    poses = script("school").pose_shapes(old)
    assert (len(poses), materials(maya, poses)) == (32, {"tunaSG"})
    kept = [
        cmds.objExists(name) for name in ("jostleSplashInstancer1", "jostleBall1", "myFoam", "jostleRings1")
    ]
    assert kept == [False, False, True, True]
    assert not script("school").has_old_look(old)
    cmds.undo()
    assert cmds.ls() == before


def test_an_older_school_bakes_the_new_splashes(maya, cmds, old, script):
    maya.spray_counts = [1, 0, 1, 0, 0]
    group = script("bake").bake(old)
    assert materials(maya, meshes(cmds, f"{group}|rings")) == {"jostleRingsMaterialSG"}
    assert cmds.ls(type="jostleSpray") == []


def test_the_number_of_poses_follows_the_fish_and_is_bounded(maya, cmds, school, script):
    maya.usual_poses = 34
    script("school").use_mesh(school, cmds.polyCube()[0])
    assert len(prototypes(cmds, "jostleFishInstancer1")) == cmds.getAttr(f"{FISH}.poseCount") == 34
    with pytest.raises(ValueError, match="from 31 to 4096"):
        script("fish").set_poses(school, 30)


def test_a_referenced_school_takes_a_finer_fish_and_keeps_its_poses(maya, cmds, school, script):
    maya.usual_poses, maya.node(school).referenced = 31, True
    script("school").use_mesh(school, cmds.polyCube()[0])
    assert len(prototypes(cmds, "jostleFishInstancer1")) == cmds.getAttr(f"{FISH}.poseCount") == 32


def test_fewer_poses_delete_no_prototype_of_the_artists(cmds, school, script):
    mine = cmds.polyCube(name="mine")[0]
    cmds.connectAttr(f"{mine}.matrix", "jostleFishInstancer1.inputHierarchy[32]")
    script("fish").set_poses(school, 31)
    assert len(prototypes(cmds, "jostleFishInstancer1")) == 31
    assert (cmds.objExists(mine), cmds.objExists("jostlePose32")) == (True, False)


def test_a_rigged_fish_is_connected_at_rest_and_sampled_as_it_is_shown(maya, cmds, school, script):
    for name in ("original", "tuna"):
        cmds.polyCube(name=name)
    maya.node("tunaShape").values["original"] = "originalShape"
    script("school").use_mesh(school, "tuna")
    sources = [maya.source(f"{FISH}.{plug}") for plug in ("inMesh", "rigs[0].rigMesh", "rigSpaceMatrix")]
    assert sources == ["originalShape.outMesh", "tunaShape.outMesh", "tunaShape.worldMatrix[0]"]
    assert cmds.getAttr(f"{FISH}.rigs[0].rigDeforms")
    with pytest.raises(ValueError, match="after its first"):
        script("fish").use_cycle(school, 9, 9)


def test_a_fish_that_plays_from_a_cache_is_only_sampled(maya, cmds, school, script):
    cmds.connectAttr("time1.outTime", f"{cmds.polyCube(name='tuna')[0]}Shape.inMesh")
    script("school").use_mesh(school, "tuna")
    assert (maya.source(f"{FISH}.inMesh"), cmds.getAttr(f"{FISH}.rigs[0].rigDeforms")) == (None, True)


def test_an_air_shape_must_fit_and_goes_with_its_fish(maya, cmds, school, script):
    fish, wings = script("fish"), cmds.polyCube(name="wings")[0]
    with pytest.raises(ValueError, match="your own fish"):
        fish.use_air_shape(school, wings)
    for kept in (0, 1):
        fish.use_mesh(school, cmds.polyCube()[0])
        assert len(script("school").elements(FISH, "airMeshes")) == kept
        fish.use_air_shape(school, wings)
    assert maya.source(f"{FISH}.airMeshes[0].airMesh") == "wingsShape.outMesh"
    other = maya.shape("mesh", "other", [(0, 0, 0), (1, 0, 0), (0, 1, 0)], 1)
    with pytest.raises(ValueError, match="has 3 points, but the fish has 8"):
        fish.use_air_shape(school, other)
    fish.use_mesh(school, other)
    assert script("school").elements(FISH, "airMeshes") == []


def test_each_fish_of_the_exact_mesh_has_the_materials_of_its_faces(maya, cmds, school, script):
    cmds.polyCube(name="tuna")
    cmds.sets("tunaShape.f[4:5]", edit=True, forceElement=maya.add("shadingEngine", "finSG").name)
    script("fish").set_exact(school, True)
    script("school").use_mesh(school, "tuna")
    cmds.setAttr(f"{school}.count", 5)
    script("fish").dress_exact_mesh(school)
    steps = len(maya.undos)
    script("fish").dress_exact_mesh(school)
    assert len(maya.undos) == steps
    found = script("looks").materials_of("jostleExactFishShape1")
    assert found == (["initialShadingGroup"] * 4 + ["finSG"] * 2) * 5
    assert not cmds.getAttr("jostleFishInstancer1.visibility")
    with pytest.raises(ValueError, match="own poses"):
        script("school").use_mesh(school, "jostleExactFish1")
    script("fish").set_exact(school, False)
    assert (cmds.objExists("jostleExactFish1"), cmds.getAttr("jostleFishInstancer1.visibility")) == (
        False,
        True,
    )


def test_a_skinned_bake_blends_before_it_bends_and_leaves_no_targets(maya, cmds, school, script):
    script("school").use_mesh(school, cmds.polyCube()[0])
    script("fish").use_air_shape(school, cmds.polyCube()[0])
    script("fish").use_cycle(school, 1, 9)
    group = script("bake").bake(school, skeletons=True)
    assert maya.node("fish2Shapes").values["targets"] == ["air", "swim0", "swim1"]
    deformers = [name for name, _, _ in maya.calls if name in ("blendShape", "skinCluster")]
    assert deformers == ["blendShape", "skinCluster"] * 3
    assert [shape.split("|")[2] for shape in meshes(cmds, group)] == ["fish0Skin", "fish1Skin", "fish2Skin"]
    assert maya.source("fish1SkinShape.mtoa_constant_random") == "fish1.random"


def test_a_bake_holds_the_spray_with_its_looks_and_the_splash_points(maya, cmds, school, script):
    maya.spray_counts, maya.results["jostleSplashes"] = [2, 1, 2, 0, 1], EVENTS
    cmds.sets("jostleDropletShape1", edit=True, forceElement=maya.add("shadingEngine", "mineSG").name)
    group = script("bake").bake(school)
    script("school").delete(school)
    assert [len(maya.children(maya.node(f"{group}|{kind}"))) for kind in script("splashes").KINDS] == [
        2,
        3,
        1,
    ]
    assert materials(maya, meshes(cmds, f"{group}|droplets")) == {"mineSG"}
    assert [cmds.getAttr(f"{shape}.castsShadows") for shape in meshes(cmds, f"{group}|rings")] == [False] * 2
    assert cmds.ls(type=["jostleSpray", "instancer"]) == []
    (points,) = maya.children(maya.node(f"{group}|jostleSplashPoints1"))
    assert points.points == [(1, 0, 3), (7, 0, 9)]
    assert points.values["splashFrame0"] == points.values["splashFrame"] == [10.5, 30]
    assert points.values["splashVelocity0"] == [(40, 50, 0), (40, -50, 0)]


def test_only_the_splash_points_that_were_asked_for_follow_the_time(maya, cmds, school, script):
    maya.results["jostleSplashes"] = EVENTS
    (baked,) = cmds.ls(script("bake").bake(school, 5, 40), dagObjects=True, type="particle", long=True)
    assert maya.source(f"{baked}.currentTime") is None
    assert cmds.getAttr(f"{baked}.currentTime") == cmds.getAttr(f"{baked}.startFrame") == 5
    (asked,) = cmds.ls(script("splashes").add_points(school), dagObjects=True, type="particle", long=True)
    assert maya.source(f"{asked}.currentTime") == "time1.outTime"


def test_a_bake_can_leave_the_splashes_out(maya, cmds, school, script):
    script("bake").bake(school, splashes=False)
    cmds.setAttr(f"{school}.splashes", False)
    script("bake").bake(school)
    assert maya.called("jostleBakeSpray") == maya.called("jostleSplashes") == []
    with pytest.raises(ValueError, match="no fish crosses the water from frame 1 to frame 120"):
        script("splashes").add_points(school)
