"""Strewing, erasing, auditing and converting on a live stage."""

import numpy as np
import pytest
from file_tools import drawn
from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade

from jostle import Cancelled, Reason
from jostle.usd import StageScene


def cube(name, at, scale=(1, 1, 1), metadata="", more=""):
    return f"""def Cube "{name}" ({metadata}) {{
        double size = 1
        double3 xformOp:translate = {at}
        float3 xformOp:scale = {scale}
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
        {more}
    }}
    """


def ground(more=""):
    """Two faces, which meet at x = 0."""
    return f"""def Mesh "Ground" {{
        point3f[] points = [(-10, 0, -10), (0, 0, -10), (10, 0, -10), (-10, 0, 10), (0, 0, 10), (10, 0, 10)]
        int[] faceVertexCounts = [4, 4]
        int[] faceVertexIndices = [0, 3, 4, 1, 1, 4, 5, 2]
        {more}
    }}
    """


LIBRARY = f'class Xform "Library" {{\n{cube("Rock", (0, 0, 0), (0.3, 0.3, 0.3))}}}\n'
STOOL = cube("Leg", (0, 0.5, 0), (0.4, 1, 0.4)) + cube("Top", (0, 1, 0), (1, 0.2, 1))
CRATES = """def PointInstancer "Crates" {
    rel prototypes = </Set/Crates/Crate>
    int[] protoIndices = [0, 0, 0, 0]
    int64[] ids = [10, 11, 12, 13]
    point3f[] positions = [(5, 0.5, 5), (5, 1.5, 5), (5, 0.5, 5), (-5, 3, 5)]
    color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 0)] (interpolation = "vertex")
    def Cube "Crate" {
        double size = 1
    }
}
"""


def stool(name, at):
    order = 'uniform token[] xformOpOrder = ["xformOp:translate"]'
    return (
        f'def Xform "{name}" (kind = "component") {{\ndouble3 xformOp:translate = {at}\n{order}\n{STOOL}}}\n'
    )


def open_set(body, metadata=""):
    """Edits go to the session layer."""
    stage = Usd.Stage.CreateInMemory()
    header = f'#usda 1.0\n(\ndefaultPrim = "Set"\n{metadata}\n)\n'
    stage.GetRootLayer().ImportFromString(f'{header}def Xform "Set" {{\n{body}}}\n{LIBRARY}')
    stage.SetEditTarget(stage.GetSessionLayer())
    return stage


def shapes(stage, start):
    return np.array([points for name, points in drawn(stage).items() if name.startswith(start)])


def faults(lines):
    return [(line.name, line.kind) for line in lines]


def colour(stage, path):
    return tuple(
        UsdGeom.PrimvarsAPI(stage.GetPrimAtPath(path)).FindPrimvarWithInheritance("displayColor").Get()[0]
    )


def material(stage, path):
    return (
        UsdShade.MaterialBindingAPI(stage.GetPrimAtPath(path)).ComputeBoundMaterial()[0].GetPrim().GetName()
    )


@pytest.mark.parametrize("subdivide", [0, 2])
@pytest.mark.parametrize(
    ("primvar", "mask", "mean"),
    [
        ('float[] primvars:moss = [0, 1] (interpolation = "uniform")', "moss", 5),
        ('float[] primvars:moss = [0, 0, 1, 0, 0, 1] (interpolation = "vertex")', "moss", 20 / 3),
        (
            'half[] primvars:moss = [0, 1] (interpolation = "faceVarying")\n'
            "int[] primvars:moss:indices = [0, 0, 0, 0, 1, 1, 0, 0]",
            "moss",
            10 / 3,
        ),
        (
            'color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)] (interpolation = "uniform")',
            "displayColor.g",
            5,
        ),
    ],
)
def test_a_primvar_of_any_interpolation_is_a_density(primvar, mask, mean, subdivide):
    stage = open_set(ground(primvar + '\nuniform token subdivisionScheme = "bilinear"'))
    path = StageScene(stage, subdivide=subdivide).strew("Rock", "Ground", count=150, density=mask)
    x = shapes(stage, path).mean(axis=1)[:, 0]
    assert len(x) == 150
    assert x.min() > -1e-3
    assert x.mean() == pytest.approx(mean, abs=0.7)


@pytest.mark.parametrize("instancer", [True, False])
def test_strewn_assets_stand_up_in_a_stage_whose_up_is_z(instancer):
    parts = cube("Pole", (0, 0, 1), (0.3, 0.3, 2)) + cube("Cap", (0, 0, 2), (0.5, 0.5, 0.2))
    post = f'def Xform "Post" {{\ntoken visibility = "invisible"\n{parts}}}\n'
    stage = open_set(cube("Floor", (0, 0, -0.5), (20, 20, 1)) + post, 'upAxis = "Z"')
    bound = StageScene(stage)
    path = bound.strew("Post", "Floor", count=9, density=lambda at: at[:, 0] > 0, instancer=instancer)
    posts = shapes(stage, path).reshape(9, -1, 3)
    np.testing.assert_allclose([posts[..., 2].min(axis=1), posts[..., 2].max(axis=1) - 2.1], 0, atol=2e-3)
    assert posts.mean(axis=1)[:, 0].min() > 0
    assert stage.GetPrimAtPath(path).IsA(UsdGeom.PointInstancer) == instancer
    assert bound.audit() == []


def test_pebbles_on_a_wide_slope_stay_above_it_once_rounded():
    slope = ground(
        "double3 xformOp:scale = (3000, 3000, 3000)\ndouble xformOp:rotateZ = 20\n"
        'uniform token[] xformOpOrder = ["xformOp:rotateZ", "xformOp:scale"]'
    )
    stage = open_set(slope)
    normal = (-np.sin(np.radians(20)), np.cos(np.radians(20)), 0)
    bound = StageScene(stage)
    path = bound.strew("Rock", "Ground", count=60)
    assert (shapes(stage, path) @ normal).min() > 0
    stage = open_set(slope)
    bound = StageScene(stage)
    path = bound.to_instancer(bound.strew("Rock", "Ground", count=60, instancer=False))
    heights = (shapes(stage, path) @ normal).min(axis=1)
    assert heights.min() > -1e-4 * 0.52
    assert heights.max() < 0.03


def test_erasing_deactivates_whole_props_and_settles_their_load():
    stage = open_set(
        ground() + CRATES + stool("Stool", (0, 0, 0)) + cube("Cup", (0, 1.35, 0), (0.5, 0.5, 0.5))
    )
    bound = StageScene(stage)
    result = bound.erase((0, 0.5, 0), 0.5, "Stool")
    assert (result.removed, result.moved) == (["/Set/Stool"], ["/Set/Cup"])
    assert not stage.GetPrimAtPath("/Set/Stool").IsActive()
    assert drawn(stage)["/Set/Cup"][:, 1].min() == pytest.approx(0, abs=2e-3)
    assert bound.erase((-5, 3, 5), 1).removed == ["/Set/Crates[3]"]
    assert bound.erase((5, 1.5, 5), 0.9).removed == ["/Set/Crates[1]"]
    assert list(drawn(stage)) == ["/Set/Ground", "/Set/Crates[0]", "/Set/Crates[2]", "/Set/Cup"]
    assert bound.push_aside((0.1, 0, 0), 2).moved == ["/Set/Cup"]
    assert np.linalg.norm(drawn(stage)["/Set/Cup"].mean(axis=0) - (0.1, 0, 0)) >= 1.99
    bound.erase((0, 0, 0), 1000)
    assert list(drawn(stage)) == ["/Set/Ground"]


def test_what_refers_to_an_erased_prim_or_uses_its_material_is_kept():
    binding = 'prepend apiSchemas = ["MaterialBindingAPI"]'
    body = cube("A", (0, 0.5, 0)) + cube("B", (3, 0.5, 0), metadata="references = </Set/A>")
    body += cube("C", (6, 0.5, 0), more='def Material "Oak" {}')
    body += cube("D", (9, 0.5, 0), metadata=binding, more="rel material:binding = </Set/C/Oak>")
    stage = open_set(ground() + body)
    StageScene(stage).erase((0, 0, 0), 50, ["A", "C"])
    assert list(drawn(stage)) == ["/Set/Ground", "/Set/B", "/Set/D"]
    assert material(stage, "/Set/D") == "Oak"


def test_an_audit_names_whole_assets_and_a_repair_takes_any_part_of_it():
    stage = open_set(ground() + CRATES + stool("Stool", (0, 0.3, 0)) + stool("Twin", (0, 0.3, 0)))
    bound = StageScene(stage)
    found = bound.audit(tolerance=0.001)
    assert faults(found) == [
        ("/Set/Crates[2]", "twin"),
        ("/Set/Crates[3]", "floating"),
        ("/Set/Stool", "floating"),
        ("/Set/Twin", "twin"),
    ]
    assert bound.repair(found[0]).removed == ["/Set/Crates[2]"]
    result = bound.repair(found)
    assert (result, result.removed, sorted(result.moved)) == (
        [],
        ["/Set/Twin"],
        ["/Set/Crates[3]", "/Set/Stool"],
    )
    lows = {name: points[:, 1].min() for name, points in drawn(stage).items() if "Ground" not in name}
    wanted = {"Crates[0]": 0, "Crates[1]": 1, "Crates[3]": 0, "Stool/Leg": 0, "Stool/Top": 0.9}
    assert lows == pytest.approx({f"/Set/{name}": low for name, low in wanted.items()}, abs=2e-3)


def test_a_prop_that_a_stronger_layer_places_is_left_with_its_reason():
    stage = open_set(ground() + cube("A", (0, 2, 0)) + cube("B", (3, 2, 0)))
    stage.GetPrimAtPath("/Set/A").GetAttribute("xformOp:translate").Set(Gf.Vec3d(0, 3, 0))
    stage.SetEditTarget(stage.GetRootLayer())
    bound = StageScene(stage)
    result = bound.repair(bound.audit())
    assert (result.reasons, result.moved) == ({"/Set/A": Reason.LOCKED}, ["/Set/B"])


def test_meant_faults_are_saved_in_a_form_that_lasts():
    stage = open_set(ground() + CRATES + stool("Lamp", (0, 3, 0)))
    bound = StageScene(stage)
    bound.mark_meant(["Lamp", "Crates[3]"], "floating")
    bound.mark_meant("Crates[2]", "twin")
    marks = stage.GetPrimAtPath("/Set/Crates").GetCustomDataByKey("jostle:meant")
    assert (marks["version"], list(marks["instances"]["floating"])) == (1, [13])
    assert StageScene(Usd.Stage.Open(stage.Flatten())).audit() == []
    bound.to_prims("Crates[3]")
    assert bound.audit() == []
    bound.mark_meant("Lamp", "floating", False)
    assert faults(bound.audit()) == [("/Set/Lamp", "floating")]
    stage.GetPrimAtPath("/Set/Lamp").SetCustomDataByKey("jostle:meant:version", 2)
    with pytest.raises(ValueError, match="version 2"):
        bound.audit()


def test_no_call_moves_what_is_in_the_fixed_collection():
    glued, free = (cube(name, (x, 1.25, 0), (0.5, 0.5, 0.5)) for x, name in enumerate(("Glued", "Free")))
    cups = f'def Xform "Cups" {{\n{glued}{free}}}\n'
    stage = open_set(ground() + cube("Table", (0, 0.5, 0), (3, 1, 3)) + cups)
    collection = Usd.CollectionAPI.Apply(stage.GetPrimAtPath("/Set/Cups"), "jostleFixed")
    collection.IncludePath("/Set/Cups")
    collection.ExcludePath("/Set/Cups/Free")
    bound, glued = StageScene(stage), drawn(stage)["/Set/Cups/Glued"]
    bound.mark_fixed("Ground")
    assert bound.fixed == ["/Set/Cups/Glued", "/Set/Ground"]
    assert bound.resting_on("Table") == ["/Set/Cups/Free"]
    with pytest.raises(ValueError, match="/Set/Cups/Glued is fixed"), bound.grab("Cups"):
        pass
    with bound.grab("Free", push="Glued") as drag:
        assert drag.move((-2, 0, 0)).status == "blocked"
    assert bound.erase((0, 0, 0), 50, ["Table", "Glued"]).removed == ["/Set/Table"]
    for call in (bound.drop, bound.settle, bound.separate):
        assert call(["Glued", "Free"]).reasons == {"/Set/Cups/Glued": Reason.LOCKED}
    assert bound.audit() == []
    np.testing.assert_array_equal(drawn(stage)["/Set/Cups/Glued"], glued)
    bound.mark_fixed("Glued", False)
    assert bound.drop("Glued") == ["/Set/Cups/Glued"]


def test_converting_keeps_poses_and_looks_and_shares_prototypes():
    binding = 'prepend apiSchemas = ["MaterialBindingAPI"]'
    shear = """
        matrix4d xformOp:transform = ((1, 0, 0, 0), (0.5, 1, 0, 0), (0, 0, 1, 0), (0, 4, 0, 1))
        uniform token[] xformOpOrder = ["xformOp:transform"]
    """
    body = f"""def Material "Oak" {{}}
    def Xform "Red" ({binding}) {{
        color3f[] primvars:displayColor = [(1, 0, 0)]
        rel material:binding = </Set/Oak>
        double3 xformOp:rotateXYZ = (10, 20, 30)
        uniform token[] xformOpOrder = ["xformOp:rotateXYZ"]
        {cube("A", (0, 9, 0))}{cube("B", (3, 9, 0), (2, 1, 3))}{cube("Mirrored", (6, 9, 0), (1, -2, 1))}
        def Cube "Sheared" {{{shear}double size = 1\n}}
    }}
    {cube("Blue", (0, 20, 0), more="color3f[] primvars:displayColor = [(0, 0, 1)]")}"""
    stage = open_set(body)
    bound, before = StageScene(stage), np.array(list(drawn(stage).values()))
    instancer = UsdGeom.PointInstancer.Get(stage, path := bound.to_instancer(["Red", "Blue"]))
    np.testing.assert_allclose(list(drawn(stage).values()), before, atol=1e-5)
    assert list(instancer.GetProtoIndicesAttr().Get()).count(instancer.GetProtoIndicesAttr().Get()[0]) == 2
    assert np.min(instancer.GetScalesAttr().Get()) > 0
    paths = bound.to_prims(path)
    np.testing.assert_allclose([drawn(stage)[one] for one in paths], before, atol=1e-5)
    assert len(drawn(stage)) == 5
    assert [colour(stage, one) for one in paths] == [(1, 0, 0)] * 4 + [(0, 0, 1)]
    assert [material(stage, one) for one in paths[:4]] == ["Oak"] * 4


def test_each_instance_keeps_its_own_colour_as_a_prim():
    stage = open_set(CRATES)
    paths = StageScene(stage).to_prims(["Crates[1]", "Crates[2]"])
    assert [colour(stage, path) for path in paths] == [(0, 1, 0), (0, 0, 1)]
    assert list(drawn(stage)) == ["/Set/Crates[0]", "/Set/Crates[3]", *paths]


def test_an_animated_prop_is_not_converted():
    stage = open_set(
        cube("Fan", (0, 0, 0), more="double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 9: (1, 0, 0)}")
    )
    with pytest.raises(ValueError, match="xformOp:translate is animated"):
        StageScene(stage).to_instancer("Fan")


@pytest.mark.parametrize(
    "call",
    [
        lambda bound, progress: bound.strew("Rock", "Ground", progress=progress),
        lambda bound, progress: bound.erase((0, 0, 0), 9, progress=progress),
        lambda bound, progress: bound.push_aside((0, 0, 0), 9, progress=progress),
        lambda bound, progress: bound.repair(bound.audit(), progress=progress),
        lambda bound, progress: bound.to_prims("Crates", progress=lambda share: share < 1),
        lambda bound, progress: bound.to_instancer("Stool", progress=lambda share: share < 1),
    ],
)
def test_a_cancel_leaves_the_stage_and_the_scene_as_they_were(call):
    stage = open_set(ground() + CRATES + stool("Stool", (0, 0.3, 0)))
    bound, before = StageScene(stage), stage.GetSessionLayer().ExportToString()
    found = bound.audit()
    with pytest.raises(Cancelled):
        call(bound, lambda share: False)
    assert stage.GetSessionLayer().ExportToString() == before
    assert bound.audit() == found


def test_a_repair_that_cannot_be_written_changes_nothing():
    stage = open_set(ground() + cube("A", (0, 0.5, 0)) + cube("Twin", (0, 0.5, 0)) + cube("High", (3, 2, 0)))
    Sdf.CreatePrimInLayer(stage.GetSessionLayer(), "/Set/Twin").active = True
    stage.SetEditTarget(stage.GetRootLayer())
    bound, before = StageScene(stage), stage.GetRootLayer().ExportToString()
    with pytest.raises(ValueError, match="stronger"):
        bound.repair(bound.audit())
    assert stage.GetRootLayer().ExportToString() == before
    assert len(bound.audit()) == 2
