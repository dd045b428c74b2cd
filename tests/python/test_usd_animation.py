"""What a school reads of a scene's animation, judged by where USD itself draws things."""

import numpy as np
import pytest
from file_tools import glb_bytes, gltf_parts
from pxr import Usd

from jostle._cli.school_scene import SchoolScene
from jostle._files import open_document
from jostle.usd.stage import read_layout

HEADER = '#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = "Y"\nstartTimeCode = 1\nendTimeCode = 20\n)\n'
SLIDE = """double3 xformOp:translate.timeSamples = {1: (0, 0, 0), 11: (10, 0, 0)}
    uniform token[] xformOpOrder = ["xformOp:translate"]"""
TRIANGLE = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]"
RIGS = f"""
def Cube "Rock" {{}}
def Cube "KeyedStill" {{
    double3 xformOp:translate.timeSamples = {{1: (3, 0, 0), 9: (3, 0, 0)}}
    uniform token[] xformOpOrder = ["xformOp:translate"]
}}
def Xform "Boat" {{
    float xformOp:rotateY.timeSamples = {{1: 0, 13: 360}}
    uniform token[] xformOpOrder = ["xformOp:rotateY"]
    def Scope "Parts" {{
        def Cylinder "Mast" {{
            double height = 7
            {SLIDE}
        }}
    }}
    def Cube "Anchor" {{
        uniform token[] xformOpOrder = ["!resetXformStack!"]
    }}
}}
class Xform "Asset" {{
    def Sphere "Fin" {{
        {SLIDE}
    }}
    def Cube "Body" {{}}
}}
def Xform "Shark" (instanceable = true; references = </Asset>) {{}}
def PointInstancer "Buoys" {{
    rel prototypes = [</Buoys/Plain>, </Asset>]
    int[] protoIndices = [0, 0, 1]
    point3f[] positions.timeSamples = {{
        1: [(0, 0, 0), (1, 0, 0), (2, 0, 0)], 9: [(0, 0, 0), (1, 8, 0), (2, 0, 0)]
    }}
    def Cube "Plain" {{
        float3 xformOp:scale = (1, 2, 3)
        uniform token[] xformOpOrder = ["xformOp:scale"]
    }}
}}
"""


@pytest.fixture
def read(tmp_path):
    def scene(text, fps=24):
        (path := tmp_path / "set.usda").write_text(HEADER + text)
        return SchoolScene(open_document(path), fps, (0, 1, 0), open_document)

    return scene


def test_moving_shapes_are_where_the_stage_has_them_on_every_frame(read, tmp_path):
    found = read(RIGS, fps=48).obstacles([])
    assert sorted(found.moving) == ["/Boat/Parts/Mast", "/Buoys[1]", "/Buoys[2]/Fin", "/Shark/Fin"]
    assert len(found.fixed) == 6
    stage = Usd.Stage.Open(str(tmp_path / "set.usda"))
    for code in range(1, 15):
        layout = read_layout(stage, code)
        for name, obstacle in found.moving.items():
            key = np.abs(obstacle.times - 2 * code).argmin()
            np.testing.assert_allclose(
                obstacle.matrices[key], layout.matrices[layout.names.index(name)], atol=1e-12
            )


def test_instances_are_followed_by_their_ids(read):
    scene = read("""def PointInstancer "Logs" {
        rel prototypes = </Logs/Log>
        int[] protoIndices.timeSamples = {1: [0, 0], 2: [0, 0], 3: [0]}
        int64[] ids.timeSamples = {1: [7, 8], 2: [8, 7], 3: [8]}
        point3f[] positions.timeSamples = {
            1: [(0, 0, 0), (5, 0, 0)], 2: [(6, 0, 0), (1, 0, 0)], 3: [(7, 0, 0)]
        }
        def Cube "Log" {}
    }""")
    moving = scene.obstacles([]).moving
    assert [one.matrices[:, 0, 3].tolist() for one in moving.values()] == [[0, 1, 1], [5, 6, 7]]
    assert "coming and going" in scene.left_out["/Logs"]


def test_what_is_not_followed_is_named(read):
    scene = read(f"""
    def Mesh "Eel" {{
        {TRIANGLE}
        point3f[] points.timeSamples = {{1: [(0,0,0), (1,0,0), (0,0,1)], 9: [(0,5,0), (1,0,0), (0,0,1)]}}
        {SLIDE}
    }}
    def Cube "Late" {{
        token visibility.timeSamples = {{1: "invisible", 5: "inherited"}}
        {SLIDE}
    }}
    def Xform "Crew" {{
        token visibility.timeSamples = {{1: "invisible", 5: "inherited"}}
        def Cube "Diver" {{
            token visibility.timeSamples = {{1: "inherited", 9: "invisible"}}
        }}
    }}
    def Cube "Guide" {{
        uniform token purpose = "guide"
        token visibility.timeSamples = {{1: "invisible", 5: "inherited"}}
    }}""")
    found = scene.obstacles([])
    assert (list(found.moving), len(found.fixed)) == (["/Eel", "/Late"], 1)
    assert found.moving["/Eel"].mesh.points[:, 1].max() == 0
    assert list(scene.left_out) == ["/Eel", "/Late", "/Crew", "/Crew/Diver"]
    assert "at rest" in scene.left_out["/Eel"]


def test_gltf_animation_is_taken_at_rest_and_named(tmp_path):
    tree, data = gltf_parts()
    tree["animations"] = [{"channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}]}]
    tree["nodes"].append({"name": "Apex", "translation": [1, 2, 3]})
    tree["scenes"][0]["nodes"].append(4)
    (path := tmp_path / "set.glb").write_bytes(glb_bytes(tree, data))
    scene = SchoolScene(open_document(path), 24, (0, 1, 0), open_document)
    assert len(scene.obstacles([]).fixed) == 4
    assert list(scene.left_out) == ["crate"]
    assert scene.locator("Apex", 60)[2].tolist() == [[1, 2, 3]]


@pytest.mark.parametrize("hiding", ["", 'token visibility = "invisible"', 'uniform token purpose = "guide"'])
def test_a_locator_and_a_shape_are_read_whatever_is_hidden(read, hiding):
    scene = read(f"""def Xform "Rig" {{
        {hiding}
        {SLIDE}
        def Cube "Lead" {{
            float3 xformOp:scale.timeSamples = {{1: (1, 1, 1), 11: (11, 1, 1)}}
            uniform token[] xformOpOrder = ["xformOp:scale"]
        }}
    }}""")
    name, frames, points = scene.locator("Lead")
    assert (name, frames.tolist()) == ("/Rig/Lead", list(range(1, 12)))
    np.testing.assert_allclose(points[:, 0], range(11))
    names, mesh = scene.shape("Lead", 6, 2)
    assert names == ["/Rig/Lead"]
    np.testing.assert_allclose(
        [mesh.points.min(axis=0), mesh.points.max(axis=0)], [(-12, -2, -2), (12, 2, 2)]
    )


def test_water_that_changes_its_points_is_refused_by_name(read):
    scene = read(f"""def Mesh "Sea" {{
        {TRIANGLE}
        point3f[] points.timeSamples = {{1: [(0,0,0), (1,0,0), (0,0,1)], 9: [(0,0,0), (1,0,0)]}}
    }}""")
    with pytest.raises(ValueError, match="/Sea has 2 points at time code 9 and 3 at 1"):
        scene.water("Sea")


def test_too_much_water_is_refused_before_its_samples_are_read(read):
    spare = ", (0,0,0)" * 5000
    scene = read(f"""def Mesh "Sea" {{
        {TRIANGLE}
        point3f[] points.timeSamples = {{1: [(0,0,0), (1,0,0), (0,0,1){spare}], 2: []}}
        {SLIDE.replace("11:", "11000:")}
    }}""")
    with pytest.raises(ValueError, match=r"the surface Sea: .*50"):
        scene.water("Sea")
