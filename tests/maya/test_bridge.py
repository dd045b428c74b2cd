"""The Python end of the USD bridge, against plain pxr. USD's own XformCache judges the results."""

import importlib

import numpy as np
import pytest
from pxr import Sdf, Usd, UsdGeom

SET = """#usda 1.0
def Xform "Set" {
    double3 xformOp:translate = (1, 0, 0)
    float xformOp:rotateY = 30
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateY"]
    def Xform "Plate" {
        double3 xformOp:translate.timeSamples = {1: (0, 2, 0), 9: (8, 2, 0)}
        float3 xformOp:translate:pivot = (0, 1, 0)
        float3 xformOp:rotateXYZ = (10, 20, 30)
        uniform token[] xformOpOrder = [
            "xformOp:translate", "xformOp:translate:pivot", "xformOp:rotateXYZ",
            "!invert!xformOp:translate:pivot"
        ]
        def Cube "Body" {}
    }
    def Cube "Bare" {}
    def Xform "Copy" (instanceable = true; references = </Set/Plate>) {}
    def PointInstancer "Pawns" {
        point3f[] positions = [(0, 0, 0), (3, 0, 0), (6, 0, 0)]
        int[] protoIndices = [0, 0, 0]
        rel prototypes = </Set/Pawns/Pawn>
        def Xform "Pawn" {
            def Cube "Head" {}
        }
    }
}
"""
SHAPE = "|stage|stageShape"
#: Z up to Y up, metres to centimetres, and moved.
PLACED = np.array([[100.0, 0, 0, 5], [0, 0, 100, 6], [0, -100, 0, 7], [0, 0, 0, 1]])


def turn(angle, offset=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:2, :2] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    matrix[:3, 3] = offset
    return matrix


def matrix_in(field):
    return np.vstack([np.frombuffer(bytes.fromhex(field))[:12].reshape(4, 3).T, [0, 0, 0, 1]])


class Plugin:
    """Calls the bridge as the plug-in does."""

    def __init__(self, text=SET, matrix=PLACED):
        module = importlib.import_module("jostle_maya.bridge")
        self.stage, self.warnings = Usd.Stage.CreateInMemory(), []
        self.stage.GetRootLayer().ImportFromString(text)
        self.proxies = {SHAPE: module.Proxy(self.stage, matrix, Usd.TimeCode(5))}
        self.call = module.Bridge(lambda: self.proxies, self.warnings.append).call

    def shapes(self):
        rows = (line.split("\t") for line in self.call("shapes").splitlines())
        return {path.partition(",")[2]: (serial, matrix_in(numbers)) for path, serial, numbers, _ in rows}

    def open(self, name):
        token, numbers = self.call("open", f"{SHAPE},{name}", "").split("\t")
        return token, matrix_in(numbers)

    def write(self, token, matrix):
        return self.call("write", token, " ".join(map(repr, matrix[:3].T.ravel().tolist())))

    def world(self, name):
        path, _, index = name.rpartition("/")
        cache, time = UsdGeom.XformCache(5), Usd.TimeCode(5)
        if not index.isdigit():
            return PLACED @ np.array(cache.GetLocalToWorldTransform(self.stage.GetPrimAtPath(name))).T
        local = UsdGeom.PointInstancer.Get(self.stage, path).ComputeInstanceTransformsAtTime(time, time)
        return self.world(path) @ np.array(local[int(index)]).T

    def text(self):
        return [layer.ExportToString() for layer in self.stage.GetLayerStack()]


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
    assert np.allclose(plugin.world(name), wanted, rtol=0, atol=1e-3)
    assert (plugin.text()[1] == before[1]) == in_session_layer
    plugin.call("restore", token)
    assert plugin.text() == before

    plugin.stage.SetEditTarget(plugin.stage.GetLayerStack()[in_session_layer])
    plugin.write(token, wanted)  # redo goes to the layer that the drag went to
    assert np.allclose(plugin.world(name), wanted, rtol=0, atol=1e-3)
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
    assert np.allclose(plugin.world(f"/Set/Pawns/{2 * still}"), turn(2) @ opened[still][1], atol=1e-3)
    plugin.call("restore", opened[still][0])
    assert plugin.text() == between
    plugin.call("restore", earlier)
    assert plugin.text() == before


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
