"""FBX, STL and PLY, and props from files with other units and axes."""

import importlib.util
import json
import os
import struct
import subprocess
import sys

import numpy as np
import pytest

from jostle._cli import main
from jostle._files import open_document
from jostle._files.apart import interpreter, read_apart
from jostle._files.models import Space, read_model
from jostle._files.side_files import SideFiles
from jostle._layout.model import Cycle

needs_ufbx = pytest.mark.skipif(not importlib.util.find_spec("ufbx"), reason="ufbx has no wheel here")

#: A pyramid that is 3 high along Z, on a square of 2.
POINTS = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0), (0, 0, 3)]
FACES = [(3, 2, 1, 0), (0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)]
TRIANGLES = np.array(POINTS)[[(3, 2, 1), (3, 1, 0), *FACES[1:]]]
FLOOR = "o floor\nv -50 0 -50\nv -50 0 50\nv 50 0 50\nv 50 0 -50\nf 1 2 3 4\n"
#: FBX counts time in these.
SECOND = 46186158000


def stl(is_text):
    if not is_text:
        facets = (struct.pack("<12fH", 0, 0, 0, *one.ravel(), 0) for one in TRIANGLES)
        return b"solid, says SolidWorks".ljust(80) + struct.pack("<I", 6) + b"".join(facets)
    loops = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in one) for one in TRIANGLES)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid tent\n{facets}endsolid tent\n".encode()


def ply(is_text):
    columns = [*(f"float {axis}" for axis in "xyz"), *(f"uchar {one}" for one in ("red", "green", "blue"))]
    header = ["ply", f"format {'ascii' if is_text else 'binary_little_endian'} 1.0", "element vertex 5"]
    header += [*(f"property {one}" for one in columns), "element face 5"]
    header += ["property list uchar int vertex_indices", "end_header", ""]
    rows = [("<3f3B", *point, 255, 188, 0) for point in POINTS]
    rows += [(f"<B{len(face)}i", len(face), *face) for face in FACES]
    body = (f"{' '.join(map(str, row[1:]))}\n".encode() if is_text else struct.pack(*row) for row in rows)
    return "\n".join(header).encode() + b"".join(body)


def array(name, values):
    flat = np.ravel(values).tolist()
    return f"{name}: *{len(flat)} {{\na: {','.join(map(str, flat))}\n}}"


def properties(**values):
    rows = (f'P: "{name.replace("_", " ")}", "", "", "A", {value}\n' for name, value in values.items())
    return f"Properties70: {{\n{''.join(rows)}}}"


def fbx():
    """In decimetres with Z up. Two tents share a mesh, and the second is turned about a pivot and rises."""
    corners = [corner for face in FACES for corner in (*face[:-1], ~face[-1])]
    links = [
        "2,0",
        "3,2",
        "4,2",
        "5,2",
        "1,3",
        "1,4",
        "1,5",
        "6,3",
        "6,4",
        "8,1",
        "9,8",
        "10,9",
        "12,11",
        "13,12",
    ]
    named = ['7,6,"DiffuseColor"', '13,4,"Lcl Translation"', '14,13,"d|Z"']
    connections = "\n".join([*(f'C: "OO",{one}' for one in links), *(f'C: "OP",{one}' for one in named)])
    axes = {
        "UpAxis": 2,
        "UpAxisSign": 1,
        "FrontAxis": 1,
        "FrontAxisSign": -1,
        "CoordAxis": 0,
        "CoordAxisSign": 1,
    }
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{\nFBXVersion: 7400\n}}
GlobalSettings: {{\n{properties(**axes, UnitScaleFactor=10)}\n}}
Objects: {{
Geometry: 1, "Geometry::tent", "Mesh" {{
{array("Vertices", POINTS)}\n{array("PolygonVertexIndex", corners)}
LayerElementUV: 0 {{
MappingInformationType: "ByVertice"\nReferenceInformationType: "Direct"
{array("UV", np.array(POINTS)[:, :2])}
}}
}}
Model: 2, "Model::camp", "Null" {{\n{properties(Lcl_Translation="0,20,0")}\n}}
Model: 3, "Model::near", "Mesh" {{\n}}
Model: 4, "Model::far", "Mesh" {{\n{properties(Lcl_Rotation="0,0,180", RotationPivot="5,0,0")}\n}}
Model: 5, "Model::hidden", "Mesh" {{\n{properties(Visibility=0)}\n}}
Material: 6, "Material::canvas", "" {{\nShadingModel: "lambert"\n{properties(Opacity=0.5)}\n}}
Texture: 7, "Texture::weave", "" {{\nRelativeFilename: "D:\\art\\weave.png"\n}}
Deformer: 8, "Deformer::shapes", "BlendShape" {{\n}}
Deformer: 9, "SubDeformer::shapes.tall", "BlendShapeChannel" {{\n{array("FullWeights", [100])}\n}}
Geometry: 10, "Geometry::tall", "Shape" {{\n{array("Indexes", [4])}\n{array("Vertices", [0, 0, 1])}\n}}
AnimationStack: 11, "AnimStack::rise", "" {{\n{properties(LocalStart=0, LocalStop=SECOND)}\n}}
AnimationLayer: 12, "AnimLayer::base", "" {{\n}}
AnimationCurveNode: 13, "AnimCurveNode::T", "" {{\n}}
AnimationCurve: 14, "AnimCurve::", "" {{
{array("KeyTime", [0, SECOND])}\n{array("KeyValueFloat", [0, 8])}\n{array("KeyAttrFlags", [4])}
{array("KeyAttrDataFloat", [0] * 4)}\n{array("KeyAttrRefCount", [2])}
}}
}}
Connections: {{\n{connections}\n}}
""".encode()


def written(path, data):
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("is_text", [True, False])
@pytest.mark.parametrize("kind", [stl, ply])
def test_a_solid_is_read_whole_or_not_at_all(tmp_path, kind, is_text):
    path = written(tmp_path / f"tent.{kind.__name__.upper()}", data := kind(is_text))
    document = open_document(path)
    ((points, triangles),) = document.layout.meshes
    assert (document.layout.names, len(points)) == (["tent"], 5)
    assert np.linalg.det(points[triangles]).sum() / 6 == pytest.approx(4)
    if kind is ply:
        np.testing.assert_allclose(document.model().parts[0].colours[0], (1, 0.5, 0, 1), atol=0.005)
    with pytest.raises(ValueError, match=r"cut short|damaged"):
        open_document(written(path, data[:-25]))


@needs_ufbx
def test_an_fbx_keeps_its_hierarchy_instances_pivots_and_units(tmp_path):
    document = open_document(written(tmp_path / "camp.fbx", fbx()))
    layout = document.layout
    assert (layout.names, len(layout.meshes)) == (["camp/near", "camp/far"], 1)
    assert (layout.up, layout.metres_per_unit) == ((0, 0, 1), pytest.approx(0.1))
    np.testing.assert_allclose(layout.matrices[:, :3, 3], [(0, 20, 0), (10, 20, 0)], atol=1e-9)
    assert list(document.animation().left_out) == ["camp/far"]

    (tmp_path / "weave.png").touch()
    near, far = read_model(document, Space((0, 1, 0), 1), Cycle("rise", steps=4)).model.parts
    np.testing.assert_allclose([near.points[4], near.morphs["tall"][4]], [(0, 0.3, -2), (0, 0.4, -2)])
    np.testing.assert_allclose(far.cycle[:, 4, 1], [0.3, 0.5, 0.7, 0.9])
    assert (near.cycle, near.uvs[0].tolist()) == (None, [-1, 1])
    (canvas,) = {*near.materials, *far.materials}
    assert (canvas.opacity, canvas.textures["colour"].file) == (0.5, tmp_path / "weave.png")


@needs_ufbx
def test_a_damaged_fbx_gives_one_line(tmp_path, capsys):
    assert (
        main(
            ["check", str(written(tmp_path / "camp.fbx", b"Kaydara FBX Binary  \0\x1a\0" + bytes([7] * 40)))]
        )
        == 2
    )
    (line,) = capsys.readouterr().err.splitlines()
    assert "camp.fbx: it is damaged" in line


def leave(_path):
    os._exit(3)


def test_a_reader_that_dies_is_a_plain_error(tmp_path):
    with pytest.raises(ValueError, match="its reader stopped"):
        read_apart(leave, tmp_path)


def test_an_edit_is_refused(tmp_path, capsys):
    scene = written(tmp_path / "tent.stl", stl(False))
    assert main(["drop", str(scene), "tent", "-o", str(tmp_path / "out.stl")]) == 2
    assert "reads STL files, but cannot write them" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [scene]


def post(metadata):
    scale = 'float3 xformOp:scale = (1, 2, 3)\nuniform token[] xformOpOrder = ["xformOp:scale"]'
    return f'#usda 1.0\n(\n{metadata}\n)\ndef Cube "post" {{\ndouble size = 1\n{scale}\n}}\n'.encode()


@pytest.mark.parametrize(
    ("name", "data", "flags", "height", "note"),
    [
        (
            "a.usda",
            post('metersPerUnit = 0.01\nupAxis = "Z"'),
            [],
            0.03,
            "from cm to m, and turned from Z up",
        ),
        (
            "a.usda",
            post('metersPerUnit = 0.1\nupAxis = "Y"'),
            ["--prop-up", "z", "--prop-scale", "0.5"],
            1,
            "scaled by 0.5, in place of any change of units",
        ),
        ("a.usda", post(""), [], 2, ""),
        ("a.stl", stl(False), ["--prop-up", "z"], 3, "turned from Z up to Y up"),
    ],
    ids=["stated", "stated and scaled", "not stated", "given"],
)
def test_a_prop_keeps_the_units_and_the_axis_that_it_states(
    tmp_path, capsys, name, data, flags, height, note
):
    scene, prop = written(tmp_path / "set.obj", FLOOR.encode()), written(tmp_path / name, data)
    words = [
        "scatter",
        scene,
        "--prop",
        prop,
        "--centre",
        0,
        4,
        0,
        "--count",
        1,
        "--upright",
        *flags,
        "--json",
    ]
    out = tmp_path / "out.obj"
    assert main([*map(str, words), "-o", str(out)]) == 0
    heights = [float(line.split()[2]) for line in out.read_text().splitlines() if line.startswith("v ")]
    assert np.ptp(heights[4:]) == pytest.approx(height, rel=1e-4)
    said = capsys.readouterr()
    assert note in said.err if note else not said.err
    assert json.loads(said.out)["wrote"] == [str(out)]


def test_a_scene_that_could_state_its_unit_but_does_not_resizes_nothing(tmp_path):
    scene, prop = (
        written(tmp_path / f"{k}.usda", post(one)) for k, one in enumerate(("", "metersPerUnit = 1"))
    )
    fitted = read_model(open_document(prop), Space.of(open_document(scene)))
    np.testing.assert_array_equal(fitted.matrix, np.eye(4))
    assert "not resized" in fitted.conversion


def test_side_files_never_replace_an_input_or_each_other(tmp_path):
    files = SideFiles(tmp_path / "my set.obj", inputs=[written(tmp_path / "my_set.mtl", b"mine")])
    assert files.companion(".mtl", b"new").name == "my_set_2.mtl"
    asked = [("a.png", b"1"), ("A.png", b"2"), ("a.png", b"1"), ("../b.png", b"3")]
    assert [files.texture(*one).name for one in asked] == ["a.png", "A_2.png", "a.png", "_b.png"]
    assert (tmp_path / "my_set.mtl").read_bytes() == b"mine"


def test_starting_the_command_line_loads_no_reader_s_library():
    code = "import sys, jostle._cli; print(*{'assimp_py', 'bs4', 'ufbx'} & set(sys.modules))"
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip()


@pytest.mark.parametrize(("order", "name"), [("<", "little"), (">", "big")])
def test_a_binary_ply_of_quads_that_lacks_one_byte_is_refused(tmp_path, order, name):
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_{name}_endian 1.0\nelement vertex 5\n{axes}"
    header += "element face 5\nproperty list ushort int vertex_indices\nend_header\n"
    faces = b"".join(struct.pack(f"{order}H{len(face)}i", len(face), *face) for face in FACES)
    data = header.encode() + np.array(POINTS, f"{order}f4").tobytes() + faces
    assert len(open_document(written(tmp_path / "a.ply", data)).layout.meshes[0].triangles) == 6
    with pytest.raises(ValueError, match="cut short"):
        open_document(written(tmp_path / "a.ply", data[:-1]))


def test_a_host_is_never_started_in_place_of_its_python(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "maya.bin"))
    monkeypatch.setattr(sys, "exec_prefix", str(tmp_path))
    with pytest.raises(ValueError, match="needs a Python program"):
        interpreter()
    (python := tmp_path / ("mayapy.exe" if os.name == "nt" else "mayapy")).touch(0o755)
    assert python.samefile(interpreter())


def test_files_that_assimp_misreads_give_their_own_points(tmp_path):
    (width,) = struct.unpack("<f", b"\n\0\x80\x3f")
    points = [(width, 0, 0), (0, 1, 0), (0, 0, 1)]
    header = "ply\nformat binary_little_endian 1.0\nelement vertex 3\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    data = np.array(points, "<f4").tobytes()
    files = {
        "starts_with_ten.ply": header.encode() + data + struct.pack("<B3i", 3, 0, 1, 2),
        "padded.stl": bytes(80) + struct.pack("<I", 1) + bytes(12) + data + bytes(2) + b"\r\n",
    }
    for name, content in files.items():
        (mesh,) = open_document(written(tmp_path / name, content)).layout.meshes
        np.testing.assert_array_equal(mesh.points[mesh.triangles[0]], points)


def test_a_text_ply_that_ends_within_its_last_face_is_refused(tmp_path):
    with pytest.raises(ValueError, match="cut short"):
        open_document(written(tmp_path / "a.ply", ply(True).rstrip()[:-2]))


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_text_stl_may_be_in_capitals(tmp_path, mark):
    facet = "FACET NORMAL 0 0 1\nOUTER LOOP\nVERTEX 0 0 0\nVERTEX 0 2 0\nVERTEX 15E0 0 0\nENDLOOP\nENDFACET\n"
    text = mark + f"SOLID Solid_Bolt\n{facet}ENDSOLID Solid_Bolt\n".encode()
    layout = open_document(written(tmp_path / "PART.STL", text)).layout
    assert layout.names == ["Solid_Bolt"]
    assert layout.meshes[0].points.tolist() == [[0, 0, 0], [0, 2, 0], [15, 0, 0]]
    with pytest.raises(ValueError, match="cut short"):
        open_document(written(tmp_path / "CUT.STL", text.partition(b"ENDSOLID")[0]))
