"""Edits of stages as pipelines build them. USD itself judges what has moved."""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from file_tools import Command, drawn
from pxr import Gf, Sdf, Usd, UsdGeom, UsdSkel, UsdUtils

from jostle._files.document import relative
from jostle._layout.names import matching
from jostle.usd import StageScene
from jostle.usd.stage import LiveLayout, View


@pytest.fixture
def jostle(capfd):
    return Command(capfd)


def at(x, y, z):
    return (
        f'double3 xformOp:translate = ({x}, {y}, {z})\nuniform token[] xformOpOrder = ["xformOp:translate"]\n'
    )


def prim(kind, name, *inside, metadata=""):
    return f'def {kind} "{name}" (\n{metadata}\n) {{\n' + "\n".join(inside) + "\n}\n"


def purpose(name):
    return f'uniform token purpose = "{name}"'


FLOOR = prim("Cube", "Floor", "double size = 100", at(0, -50, 0))


def open_text(*parts):
    layer = Sdf.Layer.CreateAnonymous(".usda")
    layer.ImportFromString("#usda 1.0\n" + "".join(parts))
    stage = Usd.Stage.Open(layer)
    stage.SetEditTarget(stage.GetSessionLayer())
    return stage


def save(path, *parts):
    path.write_text("#usda 1.0\n" + "".join(parts))
    return path


def places(stage):
    cache, prims = UsdGeom.XformCache(0), stage.Traverse(Usd.TraverseInstanceProxies())
    return {
        str(one.GetPath()): np.array(cache.GetLocalToWorldTransform(one))
        for one in prims
        if one.IsA(UsdGeom.Xformable)
    }


def changed(before, after):
    assert before.keys() == after.keys()
    return sorted(name for name in before if not np.allclose(before[name], after[name], atol=1e-6))


def dragged(stage, name):
    """Returns the prims that a turn and a move of a name have changed."""
    before = places(stage)
    with StageScene(stage, threads=1).grab(name) as drag:
        drag.rotate((0, 1, 0), 0.5, True)
    with StageScene(stage, threads=1).grab(name) as drag:
        drag.move((0, 7, 0), True)
    return changed(before, places(stage))


PAIR = prim("Cube", "High", purpose("render")) + prim("Cube", "Low", purpose("proxy"))
TWO = prim("Cube", "A") + prim("Cube", "B", at(5, 0, 0))
LINKED = prim("Cube", "A", purpose("render"), "rel proxyPrim = </G/a>") + prim("Cube", "a", purpose("proxy"))
SOURCE = 'class Scope "Source" {\n def Cube "Shape" {}\n}\n'
SHAPE = prim("Scope", "Shape", metadata="instanceable = true\nreferences = </Source>")


@pytest.mark.parametrize(
    ("text", "name", "moved"),
    [
        (prim("Xform", "G", PAIR, metadata='kind = "component"'), "High", " /High /Low"),
        (prim("Xform", "G", TWO, metadata='kind = "component"'), "B", "/B"),
        (prim("Xform", "G", PAIR), "High", " /High /Low"),
        (prim("Xform", "G", PAIR, prim("Camera", "Eye")), "High", "/High /Low"),
        (prim("Xform", "G", LINKED, prim("Cube", "B", purpose("render"), at(5, 0, 0))), "A", "/A /a"),
        (
            prim("Xform", "G", *(prim("Scope", one, purpose(one), TWO) for one in ("render", "proxy"))),
            "B",
            "/proxy/B /render/B",
        ),
        (prim("Scope", "G", prim("Scope", "S", TWO), prim("SphereLight", "L")), "G", "/L /S/A /S/B"),
        (SOURCE + prim("Xform", "G", SHAPE), "Shape/Shape", " /Shape/Shape"),
    ],
)
def test_a_piece_moves_whole_and_alone(text, name, moved):
    assert dragged(open_text(text), name) == [f"/G{part}" for part in moved.split(" ")]


def cubes(*names):
    return "".join(prim("Cube", name, at(3 * k, 5 + k, 0)) for k, name in enumerate(names))


@pytest.mark.parametrize(
    ("render", "proxy", "falls"),
    [
        (cubes("Seat", "Back"), cubes("Box"), {"Seat": 4, "Back": 4, "Box": 4}),
        (prim("Xform", "Geo", cubes("A", "B")), prim("Xform", "Geo", cubes("Box")), {"B": 4, "Box": 4}),
        (cubes("Cup", "Jug"), cubes("Cup"), {"Cup": 4, "Jug": 5}),
    ],
    ids=["unlike", "unlike within", "paired by parts"],
)
def test_each_keeps_a_render_group_with_its_proxy(tmp_path, jostle, render, proxy, falls):
    groups = prim("Xform", "Hi", purpose("render"), render), prim("Xform", "Lo", purpose("proxy"), proxy)
    scene = save(tmp_path / "set.usda", FLOOR, prim("Xform", "Props", prim("Xform", "Chair", *groups)))
    jostle("drop", scene, "Props", "--each", "-o", tmp_path / "out.usda")
    before, after = (places(Usd.Stage.Open(str(path))) for path in (scene, tmp_path / "out.usda"))
    for path in before:
        if fall := falls.get(path.rpartition("/")[2]):
            assert before[path][3, 1] - after[path][3, 1] == pytest.approx(fall, abs=0.02), path


def test_an_erased_prop_takes_its_proxy():
    stage = open_text(FLOOR, prim("Xform", "G", LINKED, prim("Cube", "B", at(9, 0, 0))))
    StageScene(stage, threads=1).erase((0, 0, 0), 3, "A")
    assert sorted(drawn(stage)) == ["/Floor", "/G/B"]


def test_a_scope_drops_as_one_piece():
    stage = open_text(
        FLOOR, prim("Scope", "G", prim("Cube", "A", at(0, 3, 0)), prim("Cube", "B", at(5, 9, 0)))
    )
    assert StageScene(stage, threads=1).drop("G") == ["/G"]
    assert places(stage)["/G/B"][3, 1] == pytest.approx(7, abs=0.02)


@pytest.mark.parametrize("arc", ["references", "inherits", "specializes", "payload"])
@pytest.mark.parametrize("ops", ["", at(1, 0, 0)])
def test_a_move_does_not_leak(arc, ops):
    stage = open_text(
        prim("Xform", "Room", prim("Cube", "Bench", ops)),
        prim("", "Annex", at(0, 0, 9), metadata=f"{arc} = </Room>"),
        prim("", "Twin", "double3 xformOp:translate = (0, 0, -9)", metadata=f"{arc} = </Room/Bench>"),
        prim("", "Third", at(0, 0, 19), metadata="references = </Annex>"),
    )
    assert dragged(stage, "/Room/Bench") == ["/Room/Bench"]
    assert dragged(stage, "/Annex/Bench") == ["/Annex/Bench"]


MANY = "int[] protoIndices = [0, 0]\npoint3f[] positions = [(0, 1, 0), (5, 1, 0)]\n"
BOX = "[(-1, 0, -1), (6, 2, 1)]"
ROOM = prim(
    "Xform",
    "Room",
    f"float3[] extentsHint = {BOX}",
    prim(
        "PointInstancer", "Many", MANY, f"float3[] extent = {BOX}", "rel prototypes = <C>", prim("Cube", "C")
    ),
    metadata='kind = "assembly"',
)


@pytest.mark.parametrize(
    "edit",
    [
        lambda bound: dragged(bound._stage, "/Room/Many[1]"),
        lambda bound: bound.erase((5, 1, 0), 2, "/Room/Many"),
        lambda bound: bound.scatter("/Room/Many[0]", count=2, centre=(-20, 5, 0), radius=3),
        lambda bound: bound.to_prims("/Room/Many"),
    ],
)
def test_bounds_follow_an_edit_and_a_referrer_does_not(edit):
    stage = open_text(FLOOR, ROOM, prim("", "Annex", at(0, 0, 9), metadata="references = </Room>"))
    stage.GetRootLayer().defaultPrim = "Room"

    def beneath(root):
        return np.concatenate([points for name, points in drawn(stage).items() if name.startswith(root)])

    annex = beneath("/Annex")
    edit(StageScene(stage, threads=1))
    np.testing.assert_array_equal(beneath("/Annex"), annex)
    for root in ("/Room", "/Annex"):
        cache = UsdGeom.BBoxCache(0, ["default"], useExtentsHint=True)
        box = cache.ComputeWorldBound(stage.GetPrimAtPath(root)).ComputeAlignedRange()
        points = beneath(root)
        np.testing.assert_allclose([box.min, box.max], [points.min(axis=0), points.max(axis=0)], atol=1e-4)


def test_marks_do_not_leak():
    stage = open_text(
        FLOOR, prim("Cube", "A", at(0, 5, 0)), prim("", "B", at(9, 5, 0), metadata="references = </A>")
    )
    bound = StageScene(stage, threads=1)
    bound.mark_meant("A", "floating")
    assert [line.name for line in bound.audit()] == ["/B"]
    bound.mark_fixed("A")
    assert bound.drop(["A", "B"]) == ["/B"]


@pytest.mark.parametrize(
    "other",
    [
        prim("", "Other", at(0, 0, 9), metadata="instanceable = true\nreferences = </Room>"),
        prim("PointInstancer", "Other", MANY, at(0, 0, 9), "rel prototypes = </Room>"),
    ],
)
def test_a_move_that_would_change_instances_is_refused(other):
    stage = open_text(prim("Xform", "Room", TWO), other)
    with pytest.raises(ValueError, match="/Other"):
        dragged(stage, "/Room/B")
    assert not stage.GetSessionLayer().rootPrims


ONE = "[((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]"
RIG = prim(
    "Skeleton",
    "Bones",
    'uniform token[] joints = ["hip"]',
    *(f"uniform matrix4d[] {name}Transforms = {ONE}" for name in ("bind", "rest")),
) + prim(
    "Mesh",
    "Body",
    "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 0, 1)]\nint[] faceVertexCounts = [3]",
    "int[] faceVertexIndices = [0, 1, 2]\nrel skel:skeleton = <../Bones>",
    "int[] primvars:skel:jointIndices = [0]\nfloat[] primvars:skel:jointWeights = [1]",
    metadata='apiSchemas = ["SkelBindingAPI"]',
)


def test_a_skinned_mesh_moves_with_its_skeleton_or_is_refused():
    stage = open_text(prim("SkelRoot", "Park", prim("Scope", "Dog", RIG), prim("Cube", "Tree", at(9, 0, 0))))
    assert dragged(stage, "Body") == ["/Park/Dog/Body", "/Park/Dog/Bones"]
    UsdSkel.BakeSkinning(stage.Traverse(), Gf.Interval(0, 0))
    np.testing.assert_allclose(drawn(stage)["/Park/Dog/Body"][:, 1], 7, atol=1e-5)
    stage = open_text(prim("SkelRoot", "Park", RIG, prim("Cube", "Tree", at(9, 0, 0))))
    with pytest.raises(ValueError, match="without the skeleton /Park/Bones"):
        dragged(stage, "Body")
    assert dragged(stage, "Tree") == ["/Park/Tree"]


def test_each_takes_a_component_by_its_root(tmp_path, jostle):
    spare = prim("Cube", "Spare", 'token visibility = "invisible"')
    jar = prim("Xform", "Jar", at(0, 4, 0), prim("Scope", "Geo", PAIR), spare, metadata='kind = "component"')
    scene = save(tmp_path / "set.usda", FLOOR, prim("Xform", "Props", jar, metadata='kind = "group"'))
    assert jostle("drop", scene, "Props", "--each", "-o", tmp_path / "out.usda")["landed"] == ["/Props/Jar"]


def test_a_result_finds_its_source_through_links(tmp_path, jostle):
    (real := tmp_path / "deep/down/shots").mkdir(parents=True)
    try:
        (link := tmp_path / "shots").symlink_to(real, target_is_directory=True)
    except OSError:
        pytest.skip("this user may not make links")
    scene = save(tmp_path / "set.usda", TWO)
    save(real.parent / "set.usda", prim("Cube", "B"))
    for source, count in ((scene, 2), (link / "../set.usda", 1)):
        jostle("move", source, "B", "--by", 1, 0, 0, "-o", link / f"{count}.usda")
        for folder in (link, real):
            assert len(drawn(Usd.Stage.Open(str(folder / f"{count}.usda")))) == count
    assert relative(real / "a.png", link / "out.usda") == "a.png"


def test_a_usdz_holds_all_that_it_needs_and_can_be_edited_again(tmp_path, jostle):
    (source := tmp_path / "source").mkdir()
    (source / "a.png").write_bytes(b"a")
    (source / "b.1001.png").write_bytes(b"b")
    pictures = (
        "asset picture = @a.png@",
        "asset tiles = @b.<UDIM>.png@",
        "asset lost = @./lost.png@",
        "asset x = @m.mtlx@",
    )
    (source / "c.png").write_bytes(b"c")
    (source / "m.mtlx").write_text(
        '<materialx fileprefix="../source/"><input type="filename" value="c.png"/></materialx>'
    )
    save(source / "part.usda", prim("Cube", "Part", *pictures))
    scene = save(source / "set.usda", prim("", "A", metadata="references = @part.usda@</Part>"))
    jostle("move", scene, "A", "--by", 1, 0, 0, "-o", source / "one.usdz")
    jostle("move", source / "one.usdz", "A", "--by", 2, 0, 0, "-o", tmp_path / "two.usdz")
    shutil.rmtree(source)
    stage = Usd.Stage.Open(str(tmp_path / "two.usdz"))
    assert places(stage)["/A"][3, 0] == pytest.approx(3)
    assert "two.usdz[" in stage.GetAttributeAtPath("/A.picture").Get().resolvedPath
    with zipfile.ZipFile(tmp_path / "two.usdz") as package:
        assert (package.read("b.1001.png"), package.read("c.png")) == (b"b", b"c")
        assert b'value="./c.png"' in package.read("m.mtlx")


def test_a_usdz_keeps_the_timing_of_its_layers(tmp_path, jostle):
    keys = "double size.timeSamples = {0: 1, 10: 2}"
    save(tmp_path / "keys.usda", prim("Cube", "A", keys))
    save(tmp_path / "part.usda", "(\nsubLayers = [@keys.usda@ (offset = 5)]\n)\n")
    holder = prim("", "B", metadata="references = @part.usda@</A> (offset = 100)")
    scene = save(tmp_path / "set.usda", "(\nsubLayers = [@keys.usda@ (scale = 3)]\n)\n", holder)
    jostle("move", scene, "B", "--by", 9, 0, 0, "--through", "-o", tmp_path / "out.usdz")
    stage = Usd.Stage.Open(str(tmp_path / "out.usdz"))
    assert [stage.GetAttributeAtPath(f"/{one}.size").GetTimeSamples() for one in "AB"] == [
        [0, 30],
        [105, 115],
    ]


@pytest.mark.parametrize(("given", "name"), [("A\u0308pfel", "Äpfel"), ("3 सेब", "_3_सेब")])
def test_a_new_prim_keeps_the_letters_of_its_name(given, name):
    bound = StageScene(open_text(FLOOR, prim("Cube", "A", at(0, 1, 0))), threads=1)
    assert bound.strew("A", "Floor", 1, name=given) == f"/{name}"


def test_an_edit_has_a_version_and_a_later_one_is_refused(tmp_path, jostle):
    scene = save(tmp_path / "set.usda", '(\ncustomLayerData = {string by = "me"}\n)\n', TWO)
    jostle("move", scene, "B", "--by", 1, 0, 0, "-o", out := tmp_path / "out.usda")
    assert Sdf.Layer.FindOrOpen(str(out)).customLayerData == {"by": "me", "jostle": {"version": 1}}
    (later := tmp_path / "later.usda").write_text(out.read_text().replace("version = 1", "version = 2"))
    assert "version 2" in jostle.refuses("check", later)


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ("Chair [A]", ["Set/Chair (A)"]),
        ("Set/Chair [A]", ["Set/Chair (A)"]),
        ("Chair [A]*", ["Set/Chair (A)"]),
        ("Chair [AB]", ["Set/Chair A"]),
        ("Why?", ["Why?"]),
        ("Wh??", ["Why?", "Whys"]),
    ],
)
def test_a_name_comes_before_a_glob(given, found):
    assert matching(["Set", "Set/Chair (A)", "Set/Chair A", "Why?", "Whys"], given) == found


POSE = prim(
    "SkelAnimation",
    "Pose",
    'uniform token[] joints = ["hip"]\nfloat3[] translations = [(0, 2, 0)]',
    "quatf[] rotations = [(0.8, 0.6, 0, 0)]\nhalf3[] scales = [(1, 1, 1)]",
)


def posed_dog(*on_the_mesh):
    rig = RIG.replace("rel skel:skeleton", "\n".join([*on_the_mesh, "rel skel:skeleton"]))
    return prim(
        "SkelRoot",
        "Dog",
        at(0, 5, 0),
        "rel skel:animationSource = <Pose>",
        POSE,
        rig,
        metadata='apiSchemas = ["SkelBindingAPI"]',
    )


def lowest_when_skinned(stage):
    stage = Usd.Stage.Open(stage.Flatten())
    UsdSkel.BakeSkinning(stage.Traverse(), Gf.Interval(0, 0))
    mesh = UsdGeom.Mesh.Get(stage, "/Dog/Body")
    world = mesh.ComputeLocalToWorldTransform(0)
    return min(world.Transform(Gf.Vec3d(point))[1] for point in mesh.GetPointsAttr().Get(0))


@pytest.mark.parametrize(
    "on_the_mesh",
    ["", at(0, 3, 0), "matrix4d primvars:skel:geomBindTransform = " + ONE[1:-1].replace("0, 1))", "1, 1))")],
)
def test_a_skinned_mesh_lands_where_it_is_drawn(on_the_mesh):
    stage = open_text(FLOOR, posed_dog(on_the_mesh))
    bound = StageScene(stage, threads=1)
    assert (bound.drop("Dog"), bound.skipped) == (["/Dog"], [])
    assert lowest_when_skinned(stage) == pytest.approx(0, abs=0.01)


def test_a_live_layout_follows_a_new_pose():
    stage = open_text(posed_dog())
    live, view = LiveLayout(stage), View(Usd.TimeCode(0))
    for height in (2, 7):
        stage.GetAttributeAtPath("/Dog/Pose.translations").Set([(0, height, 0)])
        layout = live.read(view)
        lowest = layout.meshes[layout.mesh_indices[0]].points[:, 1].min() + layout.matrices[0, 1, 3]
        assert lowest == pytest.approx(lowest_when_skinned(stage), abs=1e-5)


def test_a_mesh_with_a_broken_skin_still_collides_and_is_named():
    bound = StageScene(open_text(FLOOR, posed_dog().replace("Indices = [0]", "Indices = [3]")), threads=1)
    assert bound.drop("Dog") == ["/Dog"]
    assert "a joint that its skeleton lacks" in bound.skipped[0]


def test_a_usdz_may_hold_names_in_any_script(tmp_path, jostle):
    (tmp_path / "Größe 木.png").write_bytes(b"wood")
    source = save(tmp_path / "set.usda", prim("Cube", "A", "asset picture = @./Größe 木.png@"))
    UsdUtils.CreateNewUsdzPackage(str(source), str(tmp_path / "set.usdz"))
    jostle("move", tmp_path / "set.usdz", "A", "--by", 1, 0, 0, "-o", tmp_path / "out.usdz")
    with zipfile.ZipFile(tmp_path / "out.usdz") as package:
        package.extractall(tmp_path / "unpacked")
    stage = Usd.Stage.Open(str(tmp_path / "unpacked/out.usdc"))
    assert Path(stage.GetAttributeAtPath("/A.picture").Get().resolvedPath).read_bytes() == b"wood"


def test_a_prim_with_a_part_that_would_not_follow_it_is_not_copied():
    loose = prim("Cube", "Loose", at(3, 1, 0).replace("= [", '= ["!resetXformStack!", '))
    stage = open_text(FLOOR, prim("Xform", "Pair", prim("Cube", "Own", at(0, 1, 0)), loose))
    with pytest.raises(ValueError, match="/Pair/Loose"):
        StageScene(stage, threads=1).strew("Pair", "Floor", 2, instancer=False)
    assert not stage.GetSessionLayer().rootPrims
