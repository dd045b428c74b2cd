"""The Python end of the USD bridge, against plain pxr. USD's own XformCache judges the results."""

import numpy as np
import pytest
from pxr import Gf, Sdf, Usd, UsdGeom
from usd_plugin import SHAPE, Plugin, matrix_in, turn

#: USD before 24.03 stores the turn of a point instance only in halves.
HAS_ONLY_HALVES = not hasattr(UsdGeom.PointInstancer, "GetOrientationsfAttr")


def assert_at(plugin, name, wanted):
    """Only the turn of a point instance may be further off, and only by what its halves must lose.

    Rounding moves a quaternion by at most 2^-11 of its length, and USD does not normalise it, so an entry of
    its matrix moves by at most four times that.
    """
    found, is_coarse = plugin.world(name), HAS_ONLY_HALVES and name[-1].isdigit()
    assert np.allclose(found[:, 3], wanted[:, 3], rtol=0, atol=1e-3)
    size = np.linalg.norm(wanted[:3, :3], axis=0)
    assert (np.abs(found - wanted)[:3, :3] <= (4 * 2.0**-11 * size if is_coarse else 1e-3)).all()


@pytest.fixture
def plugin(scripts):
    return Plugin()


def test_shapes_are_in_mayas_world_under_ufe_paths(plugin):
    shapes = plugin.shapes()
    assert sorted(shapes) == [
        *("/Set/Bare", "/Set/Copy/Body"),
        *(f"/Set/Pawns/{k}/Head" for k in range(3)),
        "/Set/Plate/Body",
    ]
    serial, matrix = shapes["/Set/Plate/Body"]
    points = np.frombuffer(bytes.fromhex(plugin.call("mesh", serial).split("\t")[0]), np.float32).reshape(
        -1, 3
    )
    corners = np.array([(x, y, z, 1) for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)])
    assert np.allclose(np.c_[points, np.ones(8)] @ matrix.T, corners @ plugin.world("/Set/Plate/Body").T)
    plugin.proxies[SHAPE] = plugin.proxies[SHAPE]._replace(visible=False)
    assert plugin.call("shapes") == ""


def test_only_the_shapes_of_one_asset_share_its_name(plugin):
    UsdGeom.Cube.Define(plugin.stage, "/Set/Pawns/Pawn/Foot")
    assets = [line.split("\t")[3] for line in plugin.call("shapes").splitlines()]
    assert sorted(map(assets.count, set(assets))) == [1, 1, 1, 2, 2, 2]


TRIANGLE = """#usda 1.0
def Mesh "T" {
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    double3 xformOp:translate = (0, 1, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
def Points "Dust" {}
"""


def test_replies_are_those_that_the_plugins_tests_parse(scripts):
    def doubles(digits):
        return "".join("000000000000f03f" if digit == "1" else "0" * 16 for digit in digits)

    plugin = Plugin(TRIANGLE, np.eye(4))
    path, serial, numbers, _ = plugin.call("shapes").split("\t")
    assert (path, numbers) == (f"{SHAPE},/T", doubles("100010001010000110"))
    assert plugin.call("mesh", serial) == (
        "0000000000000000000000000000803f0000000000000000000000000000803f00000000\t000000000100000002000000"
    )
    assert plugin.call("open", path, "") == "0\t" + doubles("100010001010010")


def test_a_mesh_keeps_its_serial_until_it_is_edited_and_a_fault_is_named_once(scripts):
    plugin = Plugin(TRIANGLE)
    serial = plugin.shapes()["/T"][0]
    token, start = plugin.open("/T")
    plugin.write(token, turn(1) @ start)
    assert plugin.shapes()["/T"][0] == serial
    UsdGeom.Mesh.Get(plugin.stage, "/T").GetPointsAttr().Set([(0, 0, 0), (2, 0, 0), (0, 1, 0)])
    assert plugin.shapes()["/T"][0] != serial
    assert len(plugin.warnings) == 1
    assert "/Dust" in plugin.warnings[0]


@pytest.mark.parametrize("name", ["/Set", "/Set/Plate", "/Set/Bare", "/Set/Copy", "/Set/Pawns/1"])
@pytest.mark.parametrize("in_session_layer", [False, True])
def test_a_drag_lands_exactly_and_undo_restores_the_layers_text(plugin, name, in_session_layer):
    if in_session_layer:
        plugin.stage.SetEditTarget(plugin.stage.GetSessionLayer())
    before, (token, start) = plugin.text(), plugin.open(name)
    assert np.allclose(start, plugin.world(name))
    for event in range(1, 21):
        wanted = turn(event / 7, (event, 30, 2)) @ start
        assert plugin.write(token, wanted) == ""
    assert_at(plugin, name, wanted)
    assert (plugin.text()[1] == before[1]) == in_session_layer
    plugin.call("restore", token)
    assert plugin.text() == before

    plugin.stage.SetEditTarget(plugin.stage.GetLayerStack()[in_session_layer])
    plugin.write(token, wanted)  # redo goes to the layer that the drag went to
    assert_at(plugin, name, wanted)
    assert (plugin.text()[1] == before[1]) == in_session_layer
    plugin.call("restore", token)
    assert plugin.text() == before


def test_a_move_writes_no_rotation_and_the_pivot_is_the_prims_own(plugin):
    plugin.stage.SetEditTarget(session := plugin.stage.GetSessionLayer())
    token, numbers = plugin.call("open", f"{SHAPE},/Set/Plate", "").split("\t")
    assert np.allclose(
        np.frombuffer(bytes.fromhex(numbers))[12:], (plugin.world("/Set/Plate") @ [0, 1, 0, 1])[:3]
    )
    for step in (1, 2):
        plugin.write(token, turn(0, (step, 2, 3)) @ matrix_in(numbers))
    assert "rotateXYZ =" not in session.ExportToString()


@pytest.mark.parametrize("undo_order", [(0, 1), (1, 0)])
def test_instances_of_one_instancer_are_moved_and_restored_together(plugin, undo_order):
    before = plugin.text()
    earlier, earlier_start = plugin.open("/Set/Pawns/1")
    plugin.write(earlier, turn(0, (0, 0, 9)) @ earlier_start)
    between = plugin.text()
    opened = [plugin.open(f"/Set/Pawns/{k}") for k in (0, 2)]
    for event in (1, 2):
        for token, start in opened:
            plugin.write(token, turn(event) @ start)
    plugin.call("restore", opened[undo_order[0]][0])
    still = undo_order[1]
    assert_at(plugin, f"/Set/Pawns/{2 * still}", turn(2) @ opened[still][1])
    plugin.call("restore", opened[still][0])
    assert plugin.text() == between
    plugin.call("restore", earlier)
    assert plugin.text() == before


@pytest.mark.parametrize("about", [(0, 0, 1), (1, 2, 3)])
def test_turning_an_instance_that_is_stored_in_halves_never_scales_it_or_is_refused(plugin, about):
    instancer = UsdGeom.PointInstancer.Get(plugin.stage, "/Set/Pawns")
    instancer.GetOrientationsAttr().Set([Gf.Quath(0.8, 0, 0.6, 0)] * 3)
    random = np.random.default_rng(1)
    for _ in range(40):
        token, start = plugin.open("/Set/Pawns/1")
        for angle in random.uniform(-180, 180, 2):
            wanted = np.array(Gf.Matrix4d().SetRotate(Gf.Rotation(about, angle))).T @ start
            assert plugin.write(token, wanted) == ""
    assert not instancer.GetScalesAttr().HasAuthoredValue()


def test_a_drag_inside_a_variant_is_undone(plugin):
    variants = plugin.stage.GetPrimAtPath("/Set").GetVariantSets().AddVariantSet("look")
    variants.AddVariant("tidy")
    variants.SetVariantSelection("tidy")
    plugin.stage.SetEditTarget(variants.GetVariantEditTarget())
    before, (token, start) = plugin.text(), plugin.open("/Set/Bare")
    plugin.write(token, turn(1) @ start)
    assert np.allclose(plugin.world("/Set/Bare"), turn(1) @ start, atol=1e-3)
    plugin.call("restore", token)
    assert plugin.text() == before


def test_a_part_of_an_instance_stands_for_the_instance(plugin):
    assert plugin.call("movable", f"{SHAPE},/Set/Copy/Body") == f"{SHAPE},/Set/Copy"
    assert plugin.call("movable", f"{SHAPE},/Set/Pawns/2/Head") == f"{SHAPE},/Set/Pawns/2"


def test_a_refusal_names_its_cause_and_changes_nothing(plugin):
    before, (token, start) = plugin.text(), plugin.open("/Set/Pawns/1")
    assert "sheared" in plugin.write(token, np.diag([1, 3, 1, 1.0]) @ turn(0.5) @ start)
    plugin.stage.GetRootLayer().SetPermissionToEdit(False)
    assert "locked" in plugin.write(token, turn(0, (1, 0, 0)) @ start)
    assert plugin.call("restore", token) == ""
    assert plugin.text() == before
    assert plugin.call("open", f"{SHAPE},/Gone", "") == "!the stage has no /Gone"
    assert plugin.call("movable", "|other,/Set") == '!there is no USD stage at "|other"'


def test_a_prim_that_was_deleted_since_is_refused(plugin):
    token, start = plugin.open("/Set/Bare")
    plugin.stage.RemovePrim(Sdf.Path("/Set/Bare"))
    assert plugin.write(token, turn(1) @ start) == "!the stage has no /Set/Bare"


def test_a_shape_is_picked_up_with_its_asset_unless_the_edit_target_cannot_move_it(plugin):
    def ask(verb, name):
        return plugin.call(verb, f"{SHAPE},{name}").removeprefix(f"{SHAPE},")

    Usd.ModelAPI(plugin.stage.GetPrimAtPath("/Set/Plate")).SetKind("component")
    assets = [ask("asset", name) for name in sorted(plugin.shapes())]
    assert assets == ["/Set/Bare", "/Set/Copy", *(f"/Set/Pawns/{k}" for k in range(3)), "/Set/Plate"]
    before = plugin.text()
    assert {ask("editable", name) for name in assets} == {"yes"}
    assert plugin.text() == before
    plugin.stage.GetRootLayer().SetPermissionToEdit(False)
    assert {ask("editable", name) for name in assets} == {""}


def ops_after(stack, move):
    """Returns the order of a prim's ops after a move, in the words of `stack`."""

    def op(word):
        name = word.lstrip("!")
        return "!invert!" * (word != name) + ("xformOp:translate:" if "ivot" in name else "xformOp:") + name

    plugin = Plugin('#usda 1.0\ndef Cube "It" {}', np.eye(4))
    prim = plugin.stage.GetPrimAtPath("/It")
    for k, word in enumerate(word for word in stack.split() if word[0] != "!"):
        prim.CreateAttribute(op(word), Sdf.ValueTypeNames.Float3).Set((k + 1, 2, 3))
    order = UsdGeom.Xformable(prim).CreateXformOpOrderAttr([op(word) for word in stack.split()])
    token, start = plugin.open("/It")
    assert plugin.write(token, move @ start) == ""
    assert np.allclose(plugin.shapes()["/It"][1], move @ start @ np.diag([2, 2, 2, 1]), atol=1e-4)
    return " ".join("!" * name.startswith("!") + name.rpartition(":")[2] for name in order.Get())


@pytest.mark.parametrize(
    "stack",
    [
        "translate rotatePivot rotateXYZ !rotatePivot scalePivot scale !scalePivot",
        "translate rotatePivot rotateXYZ !rotatePivot scalePivotTranslate scalePivot scale !scalePivot",
        "translate rotatePivot rotateXYZ !rotatePivot scale",
        "translate rotateXYZ scalePivot scale !scalePivot",
        "translate pivot rotateXYZ scale !pivot",
    ],
)
@pytest.mark.parametrize("missing", [{"scale"}, {"rotateXYZ"}, {"rotateXYZ", "scale"}])
def test_new_ops_go_where_mayas_own_stack_has_them(scripts, stack, missing):
    without = " ".join(word for word in stack.split() if word not in missing)
    assert ops_after(without, turn(0.5) @ np.diag([2, 2, 2, 1])) == stack


def test_a_scope_moves_as_one_and_undo_takes_back_what_was_written_outside_it(scripts):
    plugin = Plugin("""#usda 1.0
        def Xform "Room" (kind = "assembly") {
            float3[] extentsHint = [(-1, -1, -1), (1, 1, 1)]
            def Scope "Lamp" {
                def Cube "Base" {}
                def SphereLight "Bulb" {}
            }
        }
        def "Annex" (references = </Room>) {}""")
    plugin.stage.SetEditTarget(plugin.stage.GetSessionLayer())
    text, before, move = plugin.text(), plugin.world("/Room/Lamp/Bulb"), turn(0.4, (300, 0, 0))
    token, start = plugin.open("/Room/Lamp")
    for _ in range(2):
        assert plugin.write(token, move @ start) == ""
    assert_at(plugin, "/Room/Lamp/Bulb", move @ before)
    assert_at(plugin, "/Annex/Lamp/Bulb", before)
    hinted = Gf.Range3d(*map(Gf.Vec3d, plugin.stage.GetAttributeAtPath("/Room.extentsHint").Get()))
    base = UsdGeom.XformCache(5).GetLocalToWorldTransform(plugin.stage.GetPrimAtPath("/Room/Lamp/Base"))
    assert base.ExtractTranslation().GetLength() > 2
    assert hinted.Contains(base.ExtractTranslation())
    plugin.call("restore", token)
    assert plugin.text() == text
