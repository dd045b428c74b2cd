"""What a lighter gets from a baked school: looks, poses, skeletons, splashes, and its place in a scene."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from file_tools import Command
from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade, UsdSkel, UsdUtils, UsdValidation

import jostle
from jostle._files import open_document
from jostle._layout import Geometry
from jostle._layout.model import Material, Model, Part
from jostle._shapes import box
from jostle.usd import bake_school

FPS = 24
FEW = ("school", "--count", 3, "--frames", 1, 3, "--poses", 31, "--no-splashes", "--threads", 1)


@pytest.fixture
def command(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capfd)


def leaping(count=8):
    return jostle.School(count, leap_rate=2, size_variation=0.3, threads=1)


def baked(school, first, last, **options):
    stage = Usd.Stage.CreateInMemory()
    bake_school(school, stage, first, last, **options)
    return stage


def meshes(prim):
    return [UsdGeom.Mesh(one) for one in Usd.PrimRange(prim) if one.IsA(UsdGeom.Mesh)]


def primvar(prim, name, time=0):
    return np.array(UsdGeom.PrimvarsAPI(prim).GetPrimvar(name).ComputeFlattened(time))


def fish_in(stage):
    """The instancers of fish that are drawn."""
    return [prim for prim in stage.Traverse() if prim.GetName() == "Fish"]


def world_positions(fish, time):
    matrix = np.array(UsdGeom.XformCache(time).GetLocalToWorldTransform(fish))
    return np.array(fish.GetAttribute("positions").Get(time)) @ matrix[:3, :3] + matrix[3, :3]


def faults(stage):
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert validators
    return [one.GetMessage() for one in UsdValidation.ValidationContext(validators).Validate(stage)]


def two_part_fish():
    """A body with hard edges and two materials, and a fin that has an air shape."""
    points, triangles = box()
    body = Part.of("Body", Geometry(points * (2, 0.4, 0.2), triangles))
    normals = np.cross(*(points[triangles[:, k]] - points[triangles[:, 0]] for k in (1, 2)))
    flat = np.repeat(normals / np.linalg.norm(normals, axis=1, keepdims=True), 3, axis=0)
    skins = Material("Back", (0, 0, 1)), Material("Belly", (1, 1, 1))
    looks = {"normals": flat, "materials": skins, "face_materials": np.arange(12) // 6}
    body = Part("Body", body.points, body.counts, body.corners, body.points[body.corners, :2], **looks)
    fin = Part.of("Fin", Geometry(points * (0.3, 0.02, 0.3), triangles))
    air = np.vstack([body.points, fin.points * (1, 1, 4)])
    return jostle.FishLook.of_model(Model((body, fin)), air=air)


def test_instanced_fish_are_drawn_near_their_exact_shapes_and_keep_their_random_values():
    school = leaping()
    school.override(2, hidden=True)
    stage = baked(school, 40, 43, splashes=False)
    fish, shown = UsdGeom.PointInstancer.Get(stage, "/School/Fish"), np.arange(8) != 2
    poses = [meshes(stage.GetPrimAtPath(path))[0] for path in fish.GetPrototypesRel().GetTargets()]
    exact = jostle.FishBody().shape(school.postures(43 / FPS))[shown]
    drawn = np.array([poses[k].GetPointsAttr().Get() for k in fish.GetProtoIndicesAttr().Get(43)])
    assert np.abs(drawn - exact).max() < 0.1
    assert np.ptp(drawn[..., 2], axis=1).max() > 0.8, "no fish has its wings open"
    np.testing.assert_allclose(primvar(fish, "random"), school.randoms[shown], atol=1e-7)
    np.testing.assert_allclose(
        [pose.GetPointsAttr().Get() for pose in poses[:31]], jostle.FishBody().poses(), atol=1e-6
    )
    assert len(np.unique(primvar(poses[-1], "displayColor"), axis=0)) > 20

    specs = [stage.GetRootLayer().GetPrimAtPath(pose.GetPath()) for pose in poses]
    used = {k for time in range(40, 44) for k in fish.GetProtoIndicesAttr().Get(time)}
    assert {k for k, spec in enumerate(specs) if spec.attributes} == used | set(range(31))
    assert {one.name for spec in specs for one in spec.attributes} == {"points", "extent", "primvars:normals"}


def test_every_pose_of_a_fish_of_several_meshes_has_its_subsets_and_hard_edges():
    stage = baked(leaping(), 40, 40, look=two_part_fish(), poses=64, splashes=False)
    fish = UsdGeom.PointInstancer.Get(stage, "/School/Fish")
    for path in fish.GetPrototypesRel().GetTargets():
        body, fin = meshes(stage.GetPrimAtPath(path))
        subsets = UsdShade.MaterialBindingAPI(body).GetMaterialBindSubsets()
        bound = [UsdShade.MaterialBindingAPI(one).ComputeBoundMaterial()[0].GetPath().name for one in subsets]
        assert (bound, len(primvar(body, "st")), len(fin.GetPointsAttr().Get())) == (["Back", "Belly"], 36, 8)
        corners = np.array(body.GetPointsAttr().Get())[np.array(body.GetFaceVertexIndicesAttr().Get())]
        faces = np.cross(corners[1::3] - corners[::3], corners[2::3] - corners[::3])
        assert ((primvar(body, "normals") * np.repeat(faces, 3, axis=0)).sum(axis=1) > 0).all()


@pytest.mark.parametrize("has_cycle", [False, True])
def test_usd_skins_the_fish_as_the_engine_shapes_them(has_cycle):
    body = jostle.FishBody()
    sways = np.sin(np.arange(4) * np.pi / 2)[:, None, None] * body.mesh.points[:, :1] ** 2 * (0, 0, 0.8)
    body = jostle.FishBody(cycle=body.mesh.points + sways) if has_cycle else body
    school = leaping(5)
    school.override(1, hidden=True)
    stage = baked(school, 40, 41, body=body, skinned=True, splashes=False)
    assert UsdSkel.BakeSkinning(stage.Traverse())
    roots = stage.GetPrimAtPath("/School/Fish").GetChildren()
    assert [root.GetName() for root in roots] == ["Fish0000", "Fish0002", "Fish0003", "Fish0004"]
    frame = school.at(41 / FPS)
    exact = body.shape(school.postures(41 / FPS), frame.matrices())
    for id, root in zip((0, 2, 3, 4), roots, strict=True):
        (mesh,) = meshes(root)
        matrix = np.array(UsdGeom.XformCache(41).GetLocalToWorldTransform(mesh.GetPrim()))
        drawn = np.array(mesh.GetPointsAttr().Get(41)) @ matrix[:3, :3] + matrix[3, :3]
        assert np.linalg.norm(drawn - exact[id], axis=1).max() < 0.04 * frame.lengths[id]
        found = UsdGeom.PrimvarsAPI(mesh).FindPrimvarWithInheritance("random").Get()
        assert found == pytest.approx(school.randoms[id])


def test_ranges_share_out_the_splashes_and_spray_moves_by_its_velocities():
    school, rows = leaping(), []
    for first, last in ((20, 29), (30, 44)):
        stage = baked(school, first, last, poses=31)
        events = UsdGeom.Points.Get(stage, "/School/Splashes")
        for time in range(first, last + 1):
            columns = [primvar(events, name, time) for name in ("time", "fish", "entering", "size")]
            motion = (
                np.reshape(one.Get(time), (-1, 3))
                for one in (events.GetPointsAttr(), events.GetVelocitiesAttr())
            )
            rows += np.column_stack([*columns, *motion]).tolist()
    real = school.splashes(20 / FPS, 45 / FPS)
    sizes = school.at(0).lengths[real.ids]
    assert len(rows) > 5
    expected = np.column_stack([real.times, real.ids, real.entering, sizes, real.positions, real.velocities])
    np.testing.assert_allclose(rows, expected, atol=1e-5)

    now, soon = school.spray(43 / FPS), school.spray(43.25 / FPS).droplets
    for name in ("droplets", "rings", "crowns"):
        instancer, pieces = UsdGeom.PointInstancer.Get(stage, f"/School/{name.title()}"), getattr(now, name)
        matrices = np.array(instancer.ComputeInstanceTransformsAtTime(43, 43)).swapaxes(1, 2)
        np.testing.assert_allclose(matrices, pieces.matrices(), atol=3e-3)
        np.testing.assert_allclose(primvar(instancer, "age", 43), pieces.ages, atol=1e-6)
        targets, parts = instancer.GetPrototypesRel().GetTargets(), getattr(jostle.spray_shapes(), name).parts
        for k in instancer.GetProtoIndicesAttr().Get(43):
            (mesh,) = meshes(stage.GetPrimAtPath(targets[k]))
            np.testing.assert_allclose(mesh.GetPointsAttr().Get(), parts[k].points, atol=1e-5)
            assert (
                UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()[0].GetPath().name.lower()
                == f"{name}look"
            )
            shadow = mesh.GetPrim().GetAttribute("primvars:arnold:visibility:shadow").Get()
            assert name != "rings" or shadow is False
    blurred = UsdGeom.PointInstancer.Get(stage, "/School/Droplets").ComputeInstanceTransformsAtTime(43.25, 43)
    _, before, after = np.intersect1d(now.droplets.ids, soon.ids, return_indices=True)
    np.testing.assert_allclose(np.array(blurred)[before, 3, :3], soon.positions[after], atol=1e-3)


TURNED = """double3 xformOp:translate = (50, 0, 9)
    float xformOp:rotateY = 30
    float3 xformOp:scale = (2, 1, -3)
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateY", "xformOp:scale"]
"""
TURNING = TURNED.replace("rotateY = 30", "rotateY.timeSamples = {1: 0, 3: 40}")
ROCK = 'def Cube "Rock" {\n' + TURNED + "}\n"
SCENES = {
    "turned": f'def Xform "Bay" {{\n{TURNED}{ROCK}}}',
    "moving": f'def Xform "Bay" {{\n{TURNING}{ROCK}}}',
    "scope": f'def Scope "Bay" {{\n{ROCK}}}',
    "instance": f'class "Kit" {{\n{ROCK}}}\ndef Xform "Bay" (instanceable = true\nreferences = </Kit>) {{}}',
    "shape": ROCK.replace("Rock", "Bay"),
    "missing": ROCK,
}


@pytest.mark.parametrize("kind", SCENES)
def test_a_school_is_drawn_once_and_comes_along_whatever_the_default_prim_is(command, tmp_path, kind):
    head = '#usda 1.0\n(defaultPrim = "Bay"\nmetersPerUnit = 1\nupAxis = "Y")\n'
    (tmp_path / "bay.usda").write_text(head + SCENES[kind])
    assert command(*FEW, "--scene", "bay.usda", "-o", "a.usdc")["prim"] == "/School"
    stage, shot = Usd.Stage.Open(str(tmp_path / "a.usdc")), Usd.Stage.CreateInMemory()
    parent = UsdGeom.Xform.Define(shot, "/World")
    parent.AddTranslateOp().Set(Gf.Vec3d(0, 7, 0))
    shot.DefinePrim("/World/Shot").GetReferences().AddReference(str(tmp_path / "a.usdc"))
    (direct,), (referenced,) = fish_in(stage), fish_in(shot)
    for time in (1, 2, 3):
        swum = np.array(stage.GetPrimAtPath("/School/Fish").GetAttribute("positions").Get(time))
        np.testing.assert_allclose(world_positions(direct, time), swum, atol=1e-9)
        np.testing.assert_allclose(world_positions(referenced, time) - (0, 7, 0), swum, atol=1e-9)
    assert UsdShade.MaterialBindingAPI(meshes(referenced)[5]).ComputeBoundMaterial()[0]
    cubes = [sum(prim.IsA(UsdGeom.Cube) for prim in one.Traverse()) for one in (stage, shot)]
    assert cubes == [1, kind != "missing"]
    assert not faults(stage)


def test_a_skinned_school_in_the_scene_is_no_obstacle_and_the_next_school_joins_it(command, tmp_path):
    command(*FEW, "--skinned", "-o", "a.usdc")
    report = command(*FEW, "--scene", "a.usdc", "-o", "b.usdc")
    assert (report["prim"], report["moving_obstacles"]) == ("/School2", [])
    stage = Usd.Stage.Open(str(tmp_path / "b.usdc"))
    assert [str(prim.GetPath()) for prim in fish_in(stage)] == ["/School/Fish", "/School/School2/Fish"]


def test_the_texture_goes_beside_a_result_or_into_a_package(command, tmp_path):
    command(*FEW, "--skinned", "-o", "a.usdz")
    assert sorted(name[-4:] for name in zipfile.ZipFile("a.usdz").namelist()) == [".png", "usdc"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.usdz"]
    assert not faults(Usd.Stage.Open(str(tmp_path / "a.usdz")))

    (tmp_path / "here").mkdir()
    stage = Usd.Stage.CreateNew(str(tmp_path / "here/b.usdc"))
    with pytest.raises(jostle.Cancelled):
        bake_school(leaping(), stage, 1, 2, poses=31, progress=lambda share: share < 1)
    assert [path.name for path in (tmp_path / "here").iterdir()] == ["b.usdc"]
    bake_school(leaping(), stage, 1, 1, poses=31, splashes=False)
    stage.Save()
    del stage
    moved = (tmp_path / "here").rename(tmp_path / "there")
    _, files, missing = UsdUtils.ComputeAllDependencies(Sdf.AssetPath(str(moved / "b.usdc")))
    assert (len(files), missing) == (1, [])
    assert (moved / "b_textures/flying_fish.png").samefile(files[0])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--poses", 30), "poses"),
        (("--skinned", "--count", 10_001), "10,000 for a skinned bake"),
        (("--fish-cycle",), "give --fish too"),
    ],
)
def test_a_bad_choice_is_refused(command, tmp_path, words, cause):
    assert cause in command.refuses(*FEW, *words, "-o", "a.usdc")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("bake", [("a.usdc", "--poses", 31), ("a.usdc", "--skinned"), ("a.glb",)])
def test_check_sees_only_the_fish_of_a_bake_and_audit_sees_nothing(command, bake):
    school = "school", "--count", 3, "--burst", 10, "--frames", 26, 30, "--threads", 1
    command(*school, "-o", *bake)
    assert any("Ring" in name for name in open_document(Path(bake[0])).layout.names)
    checked = command("check", bake[0])
    assert (checked["objects"], checked["skipped"]) == (3, [])
    assert command("audit", bake[0])["props"] == 0


def test_a_repair_mends_the_set_and_leaves_the_school_that_is_baked_over_it(command):
    stage = Usd.Stage.CreateNew("set.usda")
    stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, "/Set").GetPrim())
    for name, height in (("Floor", 0), ("Crate", 5)):
        UsdGeom.Cube.Define(stage, f"/Set/{name}").AddTranslateOp().Set((20, height, 0))
    stage.Save()
    command(*FEW, "--scene", "set.usda", "-o", "shot.usdc")
    report = command("audit", "shot.usdc", "--fixed", "Floor", "--repair", "-o", "mended.usda")
    assert (report["props"], list(report["moved"]), report["removed"]) == (2, ["/Set/Crate"], [])
