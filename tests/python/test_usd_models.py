"""USD files read as models, and models written to USD with their looks."""

import shutil
import zipfile

import numpy as np
import pytest
from pxr import Gf, Usd, UsdGeom, UsdShade, UsdSkel, UsdUtils

from jostle._cli import main
from jostle._files import Reading, open_document
from jostle._files.usd_saving import export
from jostle._layout.model import Cycle, Material, Part, Texture
from jostle.usd._model_writing import ModelWriter

STRIP = """point3f[] points = [(0,0,0), (1,0,0), (2,0,0), (3,0,0), (0,1,0), (1,1,0), (2,1,0), (3,1,1)]
    int[] faceVertexCounts = [4, 4, 4]
    int[] faceVertexIndices = [0,1,5,4, 1,2,6,5, 2,3,7,6]
"""
BINDS = '(prepend apiSchemas = ["MaterialBindingAPI"])'
SIGN = f"""def Xform "Sign" {{
    def Mesh "Board" {BINDS} {{
        {STRIP}
        uniform token orientation = "leftHanded"
        int[] holeIndices = [1]
        texCoord2f[] primvars:st = [(9, 9)]
        texCoord2f[] primvars:wrap = [(0,0), (1,0), (2,0), (3,0), (0,1), (1,1), (2,1), (3,1)] (
            interpolation = "vertex")
        color3f[] primvars:displayColor = [(0, 1, 0)]
        rel material:binding = </Looks/Wood>
        def GeomSubset "End" {BINDS} {{
            uniform token familyName = "materialBind"
            int[] indices = [2]
            rel material:binding = </Looks/Odd>
        }}
    }}
}}
def Scope "Looks" {{
    def Shader "Reader" {{
        uniform token info:id = "UsdPrimvarReader_float2"
        string inputs:varname = "wrap"
        float2 outputs:result
    }}
    def Material "Wood" {{
        token outputs:surface.connect = </Looks/Wood/Surface.outputs:surface>
        def Shader "Surface" {{
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor.connect = </Looks/Wood/Grain.outputs:rgb>
            float inputs:metallic = 0.25
            float inputs:clearcoat = 0.75
            token outputs:surface
        }}
        def Shader "Grain" {{
            uniform token info:id = "UsdUVTexture"
            asset inputs:file = @grain.png@
            token inputs:wrapT = "mirror"
            float2 inputs:st.connect = </Looks/Reader.outputs:result>
            float3 outputs:rgb
        }}
    }}
    def Material "Odd" {{
        token outputs:ri:surface.connect = </Looks/Odd/Bxdf.outputs:out>
        def Shader "Bxdf" {{
            uniform token info:id = "PxrSurface"
            token outputs:out
        }}
    }}
}}"""
FLOOR = 'def Cube "Floor" {\n double size = 40\n}'


def usda(path, body):
    path.write_text(f"#usda 1.0\n{body}\n")
    return path


@pytest.fixture(params=[".usda", ".usdz"])
def sign(tmp_path, request):
    (folder := tmp_path / "assets").mkdir()
    (folder / "grain.png").write_bytes(b"grain")
    path = usda(folder / "sign.usda", SIGN)
    if request.param == ".usdz":
        UsdUtils.CreateNewUsdzPackage(str(path), str(path.with_suffix(".usdz")))
    return path.with_suffix(request.param)


@pytest.mark.parametrize("level", [0, 1])
def test_a_model_has_its_faces_coordinates_and_materials(sign, level):
    document = open_document(sign, Reading(subdivide=level))
    model = document.model()
    (part,) = model.parts
    assert part.counts.tolist() == [4] * 2 * 4**level
    a, b, c = part.points[part.corners[part.triangle_corners()]].transpose(1, 0, 2)
    assert (np.cross(b - a, c - a)[:, 2] < 0).all()
    np.testing.assert_allclose(part.points, document.layout.meshes[0].points)
    np.testing.assert_allclose(part.uvs, part.points[part.corners, :2], atol=0.2 * level)
    assert (part.corner_materials() == (part.points[part.corners, 0] > 1.5)).all()
    wood = part.materials[0]
    grain = wood.textures["colour"]
    assert (wood.metallic, wood.colour, grain.wraps) == (0.25, (1, 1, 1), ("repeat", "mirror"))
    assert (grain.data or grain.file.read_bytes()) == b"grain"
    assert "/Looks/Odd" in model.notes[0]


@pytest.mark.parametrize(("suffix", "how"), [(".usda", "--instancer"), (".usdz", "--no-instancer")])
def test_a_poured_prop_keeps_every_shader_and_primvar(tmp_path, sign, suffix, how):
    scene, out = usda(tmp_path / "set.usda", FLOOR), tmp_path / f"out{suffix}"
    words = ["scatter", scene, "--prop", sign, "--over", "Floor", "--count", 2, how, "-o", out]
    assert main(list(map(str, words))) == 0
    if suffix == ".usdz":
        shutil.rmtree(sign.parent)
        scene.unlink()
        assert not any(name.endswith(".usdz") for name in zipfile.ZipFile(out).namelist())
    stage = Usd.Stage.Open(str(out))
    board = next(prim for prim in stage.Traverse() if prim.GetName() == "Board")
    assert UsdGeom.Mesh(board).GetDisplayColorAttr().Get() == [(0, 1, 0)]
    wood, odd = (UsdShade.MaterialBindingAPI(one).ComputeBoundMaterial()[0] for one in board.GetAllChildren())
    assert odd.ComputeSurfaceSource("ri")[0].GetShaderId() == "PxrSurface"
    surface = wood.ComputeSurfaceSource()[0]
    assert surface.GetInput("clearcoat").Get() == 0.75
    grain = surface.GetInput("diffuseColor").GetConnectedSources()[0][0].source
    file = grain.GetInput("file").Get()
    assert file.resolvedPath
    assert not file.path.startswith("/")
    name = grain.GetInput("st").GetConnectedSources()[0][0].source.GetInput("varname").Get()
    assert len(set(map(tuple, UsdGeom.PrimvarsAPI(board).GetPrimvar(name).ComputeFlattened()))) == 8


def test_a_material_of_another_format_becomes_a_preview_surface(tmp_path):
    turned = ((0, -3, 0.5), (2, 0, 0.25))
    textures = {
        "colour": Texture("../a.png", data=b"a", wraps=("clamp", "repeat"), transform=turned),
        "roughness": Texture("b.png", data=b"b", channel="g"),
    }
    material = Material("1 skin", (0.5, 0.25, 1), metallic=0.75, textures=textures)
    uvs, points = np.array([(0, 0), (1, 0), (0, 1.0)]), np.eye(3)
    part = Part("fin", points, np.array([3]), np.arange(3), uvs, points, materials=(material,))
    stage = Usd.Stage.CreateInMemory()
    ModelWriter(stage, "/Looks").part("/Fin", part)
    export(stage.GetRootLayer(), tmp_path / "fin.usda")
    (again,) = open_document(tmp_path / "fin.usda").model().parts
    np.testing.assert_allclose(np.hstack([again.uvs, again.normals]), np.hstack([uvs, points]))
    read = again.materials[0]
    assert (read.colour, read.metallic, read.roughness) == ((0.5, 0.25, 1), 0.75, 0.5)
    colour, roughness = read.textures["colour"], read.textures["roughness"]
    np.testing.assert_allclose(colour.transform, turned, atol=1e-6)
    assert colour.file.parent == tmp_path / "fin_textures"
    assert (colour.file.read_bytes(), roughness.file.read_bytes(), roughness.channel) == (b"a", b"b", "g")


def shifted(x):
    return f"((1,0,0,0), (0,1,0,0), (0,0,1,0), ({x},0,0,1))"


EEL = f"""def SkelRoot "Eel" {{
    double3 xformOp:translate.timeSamples = {{0: (0, 0, 0), 8: (0, 4, 0)}}
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Skeleton "Bones" (prepend apiSchemas = ["SkelBindingAPI"]) {{
        uniform token[] joints = ["head", "head/tail"]
        uniform matrix4d[] bindTransforms = [{shifted(0)}, {shifted(2)}]
        uniform matrix4d[] restTransforms = [{shifted(0)}, {shifted(2)}]
        rel skel:animationSource = </Eel/Swim>
    }}
    def SkelAnimation "Swim" {{
        uniform token[] joints = ["head/tail"]
        float3[] translations = [(2, 0, 0)]
        quatf[] rotations.timeSamples = {{0: [(0.8, 0, 0.6, 0)], 8: [(0.8, 0, -0.6, 0)]}}
        half3[] scales = [(1, 1, 1)]
        uniform token[] blendShapes = ["air"]
        float[] blendShapeWeights.timeSamples = {{0: [0], 8: [1]}}
    }}
    def Mesh "Body" (prepend apiSchemas = ["SkelBindingAPI"]) {{
        {STRIP}
        rel skel:skeleton = </Eel/Bones>
        uniform token[] skel:joints = ["head/tail", "head"]
        int[] primvars:skel:jointIndices = [1,1,0,0,1,1,0,0] (interpolation = "vertex")
        float[] primvars:skel:jointWeights = [1,1,1,1,1,1,1,1] (interpolation = "vertex")
        uniform token[] skel:blendShapes = ["air"]
        rel skel:blendShapeTargets = </Eel/Body/Air>
        def BlendShape "Air" {{
            uniform vector3f[] offsets = [(0, 0, 2)]
            uniform int[] pointIndices = [3]
        }}
    }}
}}"""


def test_a_cycle_is_what_usd_would_draw_and_the_points_are_at_rest(tmp_path):
    path = usda(tmp_path / "eel.usda", EEL)
    (part,) = open_document(path).model(Cycle("Swim", steps=4)).parts
    assert (part.points[3].tolist(), part.morphs["air"][3].tolist()) == ([3, 0, 0], [3, 0, 2])
    stage = Usd.Stage.Open(str(path))
    rotations = stage.GetAttributeAtPath("/Eel/Swim.rotations")
    for time, value in [(time, rotations.Get(time)) for time in (2, 4, 6)]:
        rotations.Set(value, time)
    stage.SetEditTarget(stage.GetSessionLayer())
    assert UsdSkel.BakeSkinning(stage.Traverse(), Gf.Interval(0, 8))
    mesh = UsdGeom.Mesh.Get(stage, "/Eel/Body")
    for step, time in enumerate((0, 2, 4, 6)):
        world = np.array(mesh.ComputeLocalToWorldTransform(time))
        drawn = np.array(mesh.GetPointsAttr().Get(time)) @ world[:3, :3] + world[3, :3]
        np.testing.assert_allclose(part.cycle[step], drawn, atol=1e-5)


@pytest.mark.parametrize(
    ("above", "tip"), [("", (3, 0, 0)), ("((0,2,0,0), (-2,0,0,0), (0,0,2,0), (0,0,0,1))", (0, 6, 0))]
)
def test_a_frame_that_was_saved_as_the_rest_pose_does_not_bend_the_model(tmp_path, above, tip):
    swung = "((0.96,0,0.28,0), (0,1,0,0), (-0.28,0,0.96,0), ({},0,0,1))"
    rest = f"restTransforms = [{swung.format(0)}, {swung.format(2)}]"
    text = EEL.replace(f"restTransforms = [{shifted(0)}, {shifted(2)}]", rest)
    if above:
        moved = f'matrix4d xformOp:transform = {above}\nuniform token[] xformOpOrder = ["xformOp:transform"]'
        text = text.replace("rel skel:animationSource", f"{moved}\nrel skel:animationSource")
    (part,) = open_document(usda(tmp_path / "eel.usda", text)).model().parts
    np.testing.assert_allclose(part.points[3], tip, atol=1e-6)
    statue = text.replace("rel skel:animationSource = </Eel/Swim>", "")
    assert open_document(usda(tmp_path / "statue.usda", statue)).model().parts[0].points[3, 2] > 1


def test_a_cycle_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(ValueError, match="nothing in it moves"):
        open_document(usda(tmp_path / "still.usda", FLOOR)).model(Cycle())
    with pytest.raises(ValueError, match="no SkelAnimation called Dart; it has Swim"):
        open_document(usda(tmp_path / "eel.usda", EEL)).model(Cycle("Dart"))


def test_keyed_points_and_transforms_make_a_cycle(tmp_path):
    text = """def Mesh "Fin" {
        point3f[] points = [(0,0,0), (1,0,0), (0,1,0)]
        point3f[] points.timeSamples = {10: [(0,0,0), (1,0,1), (0,1,0)], 14: [(0,0,0), (1,0,5), (0,1,0)]}
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
    }
    def Cube "Eye" {
        double3 xformOp:translate.timeSamples = {10: (0, 0, 0), 14: (8, 0, 0)}
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }"""
    document = open_document(usda(tmp_path / "fish.usda", f"{text}\n{FLOOR}"))
    fin, eye, floor = document.model(Cycle(steps=4)).parts
    assert (fin.points[1, 2], fin.cycle[:, 1, 2].tolist(), floor.cycle) == (0, [1, 2, 3, 4], None)
    assert eye.cycle.mean(axis=1)[:, 0].tolist() == [0, 2, 4, 6]
    assert document.model(Cycle(span=(12, 14), steps=2)).parts[0].cycle[:, 1, 2].tolist() == [3, 4]
