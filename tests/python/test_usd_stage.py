"""Reading and moving a stage, judged by OpenUSD's own transforms."""

import numpy as np
import pytest
from pxr import Gf, Sdf, Usd, UsdGeom

from jostle._binding import Binding
from jostle._layout.polygons import triangulate
from jostle._shapes import rotation, scaling, translation
from jostle.usd import stage as io


def open_text(text, header=""):
    layer = Sdf.Layer.CreateAnonymous(".usda")
    text = text.replace(" }", "\n}")
    layer.ImportFromString(f"#usda 1.0\n({header})\n{text}")
    top = Sdf.Layer.CreateAnonymous(".usda")
    top.subLayerPaths.append(layer.identifier)
    return Usd.Stage.Open(top)


def world(stage, path, time=0):
    return np.array(UsdGeom.XformCache(time).GetLocalToWorldTransform(stage.GetPrimAtPath(path))).T


def instances(stage, path, time=0):
    instancer = UsdGeom.PointInstancer(stage.GetPrimAtPath(path))
    local = np.array(instancer.ComputeInstanceTransformsAtTime(time, time)).transpose(0, 2, 1)
    return world(stage, path, time) @ local


def volume(geometry):
    return np.linalg.det(geometry.points[geometry.triangles]).sum() / 6


SET = """
class Xform "Asset" { def Cube "A" {}
    def Sphere "B" {}
    def Cube "Proxy" { uniform token purpose = "proxy" } }
def Xform "Set" {
    double3 xformOp:translate = (10, 0, 0)
    float xformOp:rotateY = 30
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateY"]
    def Xform "One" (instanceable = true; references = </Asset>; kind = "component") {}
    def Xform "Two" (instanceable = true; references = </Asset>) {}
    def Xform "Hidden" { token visibility = "invisible"
        def Cube "C" {} }
    def BasisCurves "Hair" {}
    def Mesh "Empty" {}
    def Xform "Lost" (references = @no such file.usda@) {}
    def PointInstancer "Many" {
        rel prototypes = [</Set/Many/P/Thing>]
        int[] protoIndices = [0, 0, 0]
        point3f[] positions = [(0, 0, 0), (5, 0, 0), (9, 0, 0)]
        quath[] orientations = [(1, 0, 0, 0), (1, 0, 0, 0), (0.5, 0.5, 0.5, 0.5)]
        int64[] invisibleIds = [1]
        over "P" { def Xform "Thing" (references = </Asset>) {} }
    }
}"""


def test_instances_purposes_and_visibility():
    stage = open_text(SET)
    layout = io.read_layout(stage)
    assets = dict(zip(layout.names, layout.assets.tolist(), strict=True))
    owners = ("One", "Two", "Many[0]", "Many[2]")
    assert set(assets) == {f"/Set/{owner}/{part}" for owner in owners for part in "AB"}
    assert [assets[f"/Set/{o}/A"] == assets[f"/Set/{o}/B"] for o in owners] == [True, False, True, True]
    assert len(set(assets.values())) == 5
    assert len(layout.meshes) == 2
    assert [line.split(":")[0] for line in layout.skipped] == ["/Set/Hair", "/Set/Empty", "/Set/Lost"]
    assert "no such file.usda" in layout.skipped[2]
    (row,) = layout.rows("/Set/Many[2]/B")
    np.testing.assert_allclose(layout.matrices[row], instances(stage, "/Set/Many")[1], atol=1e-12)
    assert len(io.read_layout(stage, purpose="proxy").names) == 12


@pytest.mark.parametrize("axis", "XYZ")
@pytest.mark.parametrize(
    ("kind", "sizes", "expected"),
    [
        ("Cube", {"size": 3}, 27),
        ("Sphere", {"radius": 2}, 32 / 3 * np.pi),
        ("Cylinder", {"radius": 2, "height": 3}, 12 * np.pi),
        ("Cone", {"radius": 2, "height": 3}, 4 * np.pi),
        ("Capsule", {"radius": 2, "height": 3}, (12 + 32 / 3) * np.pi),
        ("Cylinder_1", {"radiusBottom": 2, "radiusTop": 1, "height": 3}, 7 * np.pi),
        ("Plane", {"width": 2, "length": 5}, 0),
    ],
)
def test_implicit_shapes_have_their_volume_and_extent(kind, sizes, expected, axis):
    lines = [f"double {name} = {value}" for name, value in sizes.items()]
    lines += [] if kind in ("Cube", "Sphere") else [f'uniform token axis = "{axis}"']
    stage = open_text(f'def {kind} "S" {{\n' + "\n".join(lines) + "\n}")
    shape = Binding(io.read_layout(stage)).merged([0])
    assert volume(shape) == pytest.approx(expected, rel=3e-3, abs=1e-12)
    extent = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(stage.GetPrimAtPath("/S")), 0)
    np.testing.assert_allclose([shape.points.min(axis=0), shape.points.max(axis=0)], extent, atol=1e-6)


def test_concave_faces_keep_their_area_and_winding():
    random = np.random.default_rng(1)
    keyhole = [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)]
    outlines = [np.array(keyhole, float)]
    for sides in [4] * 20 + list(range(5, 40)):
        angle = (np.arange(sides) + random.uniform(0, 0.9, sides)) * 2 * np.pi / sides
        outlines.append(np.stack([np.cos(angle), np.sin(angle)], 1) * random.uniform(0.05, 1, (sides, 1)))
    for flat in outlines:
        x, y = flat.T
        turn = rotation(random.normal(size=3), random.uniform(0, 360))[:3, :3]
        triangles = triangulate(flat @ turn[:2], np.array([len(flat)]), np.arange(len(flat)))
        areas = np.linalg.det(flat[triangles[:, 1:]] - flat[triangles[:, :1]])
        assert areas.min() > -1e-12
        assert areas.sum() == pytest.approx(x @ np.roll(y, -1) - y @ np.roll(x, -1))


CUBE = """def Mesh "M" {
    int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
    int[] faceVertexIndices = [0,2,3,1, 4,5,7,6, 0,1,5,4, 2,6,7,3, 0,4,6,2, 1,3,7,5]
    point3f[] points = [(-1,-1,-1),(1,-1,-1),(-1,1,-1),(1,1,-1),(-1,-1,1),(1,-1,1),(-1,1,1),(1,1,1)]
    MORE
}"""


def cube(more="", **options):
    return io.read_layout(open_text(CUBE.replace("MORE", more)), **options).meshes[0]


def test_holes_handedness_and_subdivision():
    assert volume(cube()) == pytest.approx(8)
    assert volume(cube('uniform token orientation = "leftHanded"')) == pytest.approx(-8)
    assert len(cube("int[] holeIndices = [1]").triangles) == 10
    assert len(cube("int[] holeIndices = [1]", subdivide=2).triangles) == 160
    # The limit position of a cube's corner is half way to its centre.
    np.testing.assert_allclose(cube(subdivide=5).points[7], 0.5, atol=1e-3)
    assert volume(cube('uniform token subdivisionScheme = "bilinear"', subdivide=2)) == pytest.approx(8)
    creases = """int[] creaseIndices = [0,1,3,2,0, 4,5,7,6,4, 0,4, 1,5, 2,6, 3,7]
        int[] creaseLengths = [5, 5, 2, 2, 2, 2]
        float[] creaseSharpnesses = [10, 10, 10, 10, 10, 10]"""
    assert volume(cube(creases, subdivide=3)) == pytest.approx(8)


def test_nested_instancing_past_the_limit_is_refused_before_it_is_multiplied_out():
    levels = ['class Xform "L0" { def Cube "C" {} }']
    for k in range(1, 12):
        copies = "\n".join(
            f'def Xform "I{i}" (instanceable = true; references = </L{k - 1}>) {{}}' for i in range(9)
        )
        levels.append(f'{"def" if k == 11 else "class"} Xform "L{k}" {{\n{copies}\n}}')
    with pytest.raises(ValueError, match="the limit is 5,000,000"):
        io.read_layout(open_text("\n".join(levels)))


VALUES = {
    "translate": "double3 xformOp:translate = (1, 2, 3)",
    "translate:pivot": "float3 xformOp:translate:pivot = (4, 0, 1)",
    "rotateXYZ": "float3 xformOp:rotateXYZ = (10, 90, 400)",
    "rotateZXY": "float3 xformOp:rotateZXY = (10, 20, 30)",
    "rotateXZY": "float3 xformOp:rotateXZY = (10, 20, 30)",
    "rotateY": "float xformOp:rotateY = 25",
    "orient": "quatf xformOp:orient = (0.5, 0.5, 0.5, 0.5)",
    "scale": "float3 xformOp:scale = (1, -2, 3)",
    "transform": "matrix4d xformOp:transform = ((1,0.5,0,0), (0,1,0,0), (0,0,1,0), (1,2,3,1))",
    "translate:keyed": "double3 xformOp:translate:keyed.timeSamples = {0: (0, 0, 0), 10: (5, 0, 0)}",
    "rotateX": "float xformOp:rotateX.timeSamples = {0: 0, 10: 80}",
}
COMMON = ["", "translate", "translate rotateXYZ scale", "rotateZXY", "translate rotateXZY"]
COMMON.append("translate translate:pivot rotateXYZ scale !translate:pivot")
OTHERS = ["translate rotateY scale", "translate orient scale", "transform", "translate transform scale"]
OTHERS += ["translate:keyed rotateXYZ", "translate rotateX", "reset translate rotateXYZ", "scale translate"]
MOVES = [
    translation(1, -2, 0.5),
    translation(3, 1, 0) @ rotation((1, 2, 3), 70),
    scaling(1.5) @ rotation((0, 1, 0), 180),
    scaling(1, 2, 3),
]


@pytest.mark.parametrize("stack", COMMON + OTHERS)
def test_a_move_is_exact_on_any_stack_at_every_time(stack):
    words = stack.split()
    order = [
        "!resetXformStack!" if word == "reset" else f"xformOp:{word}".replace("xformOp:!", "!invert!xformOp:")
        for word in words
    ]
    body = "\n".join(VALUES[word] for word in words if word in VALUES)
    stage = open_text(
        SET.replace(
            'def Mesh "Empty" {}', f'def Cube "It" {{\n{body}\nuniform token[] xformOpOrder = {order}\n}}'
        )
    )
    prim = stage.GetPrimAtPath("/Set/It")
    for count, move in enumerate(MOVES + MOVES):
        before = [world(stage, "/Set/It", time) for time in (0, 4, 10)]
        io.move(stage, {"/Set/It": move}, 4)
        after = [world(stage, "/Set/It", time) for time in (0, 4, 10)]
        np.testing.assert_allclose(after, move @ before, atol=2e-6 * np.abs(after).max())
        if stack in COMMON and count < 3:
            assert UsdGeom.XformCommonAPI(prim)
    assert sum("jostle" in name for name in prim.GetPropertyNames()) <= 1
    assert not stage.GetRootLayer().GetAttributeAtPath("/Set/It.xformOp:translate:pivot")


def test_parts_of_instances_scopes_and_reset_children():
    stage = open_text(
        SET
        + '\ndef Scope "S" { def Xform "A" { def Cube "Free" {\n'
        + 'uniform token[] xformOpOrder = ["!resetXformStack!"]\n} } }'
    )
    assert io.movable(stage, "/Set/One/A") == ["/Set/One"]
    assert io.movable(stage, "/Set/Many[2]/A") == ["/Set/Many[2]"]
    assert io.movable(stage, "/S") == ["/S"]
    before = io.read_layout(stage)
    moves = {"/S": MOVES[0], "/Set": MOVES[1], "/Set/One": MOVES[2], "/Set/Many[2]": MOVES[2]}
    io.move(stage, moves)
    expected = before.matrices.copy()
    for name, move in moves.items():
        expected[before.rows(name)] = move @ before.matrices[before.rows(name)]
    np.testing.assert_allclose(io.read_layout(stage).matrices, expected, atol=2e-5)
    assert stage.GetPrimAtPath("/Set/One").IsInstance()


def test_an_animated_point_instance_is_followed_by_its_id():
    stage = open_text("""def PointInstancer "P" {
        rel prototypes = [</P/C>]
        int[] protoIndices.timeSamples = {0: [0, 0], 1: [0, 0, 0]}
        int64[] ids.timeSamples = {0: [7, 8], 1: [9, 8, 7]}
        point3f[] positions.timeSamples = {0: [(0,0,0), (5,0,0)], 1: [(9,9,9), (5,1,0), (0,1,0)]}
        vector3f[] velocities.timeSamples = {0: [(0,24,0), (0,24,0)], 1: [(0,0,0), (0,24,0), (0,24,0)]}
        float3[] extent = [(-1, -1, -1), (10, 10, 10)]
        def Cube "C" {} }""")
    move = translation(50, 0, 0) @ MOVES[1] @ scaling(2)
    expected = {time: instances(stage, "/P", time) for time in (0, 0.5, 1)}
    io.move(stage, {"/P[0]": move}, 0)
    for time, row in ((0, 0), (0.5, 0), (1, 2)):
        expected[time][row] = move @ expected[time][row]
        np.testing.assert_allclose(instances(stage, "/P", time), expected[time], atol=1e-5)
    assert stage.GetPrimAtPath("/P").GetAttribute("extent").Get()[1][0] > 53


def test_a_refusal_changes_nothing():
    stage = open_text(SET)
    with pytest.raises(ValueError, match="sheared"):
        io.move(stage, {"/Set/One": MOVES[0], "/Set/Many[0]": scaling(1, 1, 3)})
    with Usd.EditContext(stage, stage.GetSessionLayer()):
        stage.GetPrimAtPath("/Set").GetAttribute("xformOp:translate").Set(Gf.Vec3d(1, 1, 1))
    with pytest.raises(ValueError, match="stronger"):
        io.move(stage, {"/Set/One": MOVES[1], "/Set": MOVES[0]})
    assert not stage.GetRootLayer().rootPrims


def test_poured_instances_stand_where_they_were_put():
    stage = open_text(SET)
    stage.SetDefaultPrim(stage.GetPrimAtPath("/Set"))
    before = io.read_layout(stage)
    props = [
        io.Prop("a prop", Binding(before).merged(before.rows(name)), name)
        for name in ("/Set/One", "/Set/Many[2]")
    ]
    props.append(io.Prop("plain", before.meshes[0]))
    matrices = np.array(MOVES[:3])
    path = io.add_copies(stage, "Heap", props, np.arange(3), matrices)
    after = io.read_layout(stage)
    for k, (prop, matrix) in enumerate(zip(props, matrices, strict=True)):
        expected = prop.geometry.points @ matrix[:3, :3].T + matrix[:3, 3]
        np.testing.assert_allclose(
            Binding(after).merged(after.rows(f"{path}[{k}]")).points, expected, atol=1e-4
        )


def test_the_motion_of_a_flattened_shape_is_found():
    flat = rotation((1, 1, 0), 20) @ scaling(2, 0, 1)
    np.testing.assert_allclose(io.motion(flat, MOVES[1] @ flat), MOVES[1], atol=1e-12)


def test_an_instance_stored_in_halves_turns_exactly_once_squared():
    stage = open_text(SET.replace("(0.5, 0.5, 0.5, 0.5)", "(0.3, 0.9, 0.1, 0.3)"))
    name = "/Set/Many[2]"
    move = MOVES[1] @ io.squaring(stage, [name])[name]
    expected = move @ io.world_matrix(stage, name)
    io.move(stage, {name: move})
    np.testing.assert_allclose(instances(stage, "/Set/Many")[1], expected, atol=2e-6)


@pytest.mark.parametrize(
    "line", ["int scales = 3", "float3[] orientationsf = [(0, 0, 0)]", "int[] xformOp:translate = [1]"]
)
def test_a_value_of_the_wrong_type_skips_only_its_prim(line):
    order = 'uniform token[] xformOpOrder = ["xformOp:translate"]' * ("xformOp" in line)
    layout = io.read_layout(open_text(SET.replace("int64[] invisibleIds = [1]", f"{line}\n{order}")))
    assert len(layout.names) == 4
    assert any(note.startswith("/Set/Many") and "wrong type" in note for note in layout.skipped)
