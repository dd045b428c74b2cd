"""glTF's less common forms, and edits that touch nothing else."""

import json

import DracoPy
import numpy as np
import pytest
import trimesh
from file_tools import glb_bytes
from gltf_tools import Builder

from jostle._files import open_document
from jostle._shapes import box, rotation, scaling, translation

MOVE = translation(1, 2, 3) @ rotation((1, 1, 0), 50)


@pytest.fixture
def gltf(tmp_path):
    return Builder(tmp_path)


def worlds(path):
    graph = trimesh.load_scene(path).graph
    return {name: graph[name][0] for name in graph.nodes_geometry}


def test_only_the_moved_node_changes(gltf):
    document = gltf.open()
    document.move({"crate": translation(1, 0, 0)})
    document.save(out := gltf.path.with_name("out.glb"))
    gltf.tree["nodes"][2]["translation"][0] += 1
    saved = out.read_bytes()
    assert saved.endswith(gltf.data)
    assert json.loads(saved[20 : -len(gltf.data) - 8]) == gltf.tree


def test_a_text_file_with_a_mark_finds_its_files_from_another_folder(gltf, tmp_path):
    (tmp_path / "é 1.bin").write_bytes(gltf.data)
    (tmp_path / "out").mkdir()
    gltf.tree["buffers"][0]["uri"] = "%C3%A9%201.bin"
    gltf.tree["images"] = [{"uri": "maps\\wood.png"}]
    text = json.dumps(gltf.tree, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "a.gltf").write_bytes(text.encode("utf-8-sig"))
    open_document(tmp_path / "a.gltf").save(out := tmp_path / "out/b.gltf")
    assert json.loads(out.read_text())["images"] == [{"uri": "../maps/wood.png"}]
    assert open_document(out).layout.triangle_count == 48
    (tmp_path / "é 1.bin").unlink()
    with pytest.raises(ValueError, match=r"é 1\.bin is missing"):
        open_document(out)


@pytest.mark.parametrize("case", ["plain", "matrix", "mirrored", "stretched parent", "animated"])
def test_a_move_is_exact_twice_over(gltf, case):
    nodes = gltf.tree["nodes"]
    gltf.tree["scenes"][0]["nodes"] = [0, 1, 3, 4]
    nodes.append({"name": "shelf", "children": [2], "rotation": [0, 0.6, 0, 0.8]})
    if case == "matrix":
        nodes[2] = {"name": "crate", "mesh": 0, "matrix": (MOVE @ scaling(1, 2, 3)).T.ravel().tolist()}
    nodes[2] |= {"scale": [1, -2, 1]} if case == "mirrored" else {}
    nodes[4] |= {"scale": [1, 2, 3]} if case == "stretched parent" else {}
    if case == "animated":
        keys = {"input": gltf.accessor([0], "SCALAR"), "output": gltf.accessor([(3, 0.5, 0)], "VEC3")}
        channel = {"sampler": 0, "target": {"node": 2, "path": "translation"}}
        gltf.tree["animations"] = [{"samplers": [keys], "channels": [channel]}]
    document = gltf.open()
    expected = worlds(gltf.path)
    for name in ("once.gltf", "twice.gltf"):
        document.move({"shelf/crate": MOVE})
        document.save(out := gltf.path.with_name(name))
        expected["crate"] = MOVE @ expected["crate"]
        for node, matrix in worlds(out).items():
            np.testing.assert_allclose(matrix, expected[node], atol=1e-6)
        document = open_document(out)
    if case == "animated":
        saved = json.loads(out.read_text())["nodes"]
        assert (saved[2], len(saved)) == (nodes[2], 6)


def test_interleaved_quantised_sparse_and_morphed_points(gltf):
    points, triangles = box()
    padded = np.hstack([points * 2 * 32767, np.zeros((8, 1))])
    index = gltf.primitive["attributes"]["POSITION"] = gltf.accessor(padded, "VEC3", "<i2", normalized=True)
    gltf.tree["bufferViews"][-1]["byteStride"] = 8
    np.testing.assert_allclose(gltf.soup(), 2 * points[triangles])
    sparse = {"count": 1, "indices": {"bufferView": gltf.view(b"\3"), "componentType": 5121}}
    sparse["values"] = {"bufferView": gltf.view(np.array([0, 8, 0], "<f4").tobytes())}
    gltf.tree["accessors"].append({"componentType": 5126, "count": 8, "type": "VEC3", "sparse": sparse})
    gltf.primitive["targets"], gltf.tree["meshes"][0]["weights"] = [{"POSITION": index + 1}], [0.5]
    points[3, 1] += 2
    np.testing.assert_allclose(gltf.soup(), 2 * points[triangles])


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_face_one_way(gltf, mode, order):
    square = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])[order]
    gltf.tree["meshes"][0]["primitives"] = [
        {"attributes": {"POSITION": gltf.accessor(square, "VEC3")}, "mode": one} for one in (mode, 1)
    ]
    a, b, c = gltf.soup().swapaxes(0, 1)
    np.testing.assert_array_equal(np.cross(b - a, c - a), [(0, 0, 1)] * 2)
    assert "floor: its lines and points have no surface" in gltf.open().layout.skipped


def test_draco(gltf):
    packed = DracoPy.encode(*box(), quantization_bits=16)
    gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": gltf.view(packed)}}
    for accessor in gltf.tree["accessors"]:
        del accessor["bufferView"]
    assert np.linalg.det(gltf.soup()).sum() / 6 == pytest.approx(1, abs=1e-3)


def test_a_skinned_mesh_stands_at_its_joints_and_moves_with_them(gltf):
    gltf.primitive["attributes"]["JOINTS_0"] = gltf.accessor(np.zeros((8, 4)), "VEC4", "<u2")
    gltf.primitive["attributes"]["WEIGHTS_0"] = gltf.accessor([(1, 0, 0, 0)] * 8, "VEC4")
    gltf.tree["skins"], gltf.tree["scenes"] = [{"joints": [2]}], [{"nodes": [0]}]
    gltf.tree["nodes"] = [{"name": "rig", "children": [1, 2]}, {"name": "body", "mesh": 0, "skin": 0}]
    gltf.tree["nodes"].append({"translation": [0, 7, 0]})
    np.testing.assert_allclose(gltf.soup(), box().points[box().triangles] + (0, 7, 0))
    assert gltf.open().movable("rig/body") == ["rig"]


def test_gpu_instances_and_repeated_names_all_count(gltf):
    attributes = {"TRANSLATION": gltf.accessor([(0, 0, 0), (0, 5, 0)], "VEC3")}
    gltf.tree["nodes"][2]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    gltf.tree["nodes"][3]["name"] = "floor"
    layout = gltf.open().layout
    assert layout.names == ["floor", "café table", "crate[0]", "crate[1]", "floor#2"]
    np.testing.assert_allclose(layout.matrices[3], translation(3, 5.5, 0))


def test_every_truncation_and_a_cycle_are_refused(gltf):
    whole = glb_bytes(gltf.tree, gltf.data)
    for size in range(0, len(whole), 7):
        gltf.path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"a\.glb"):
            open_document(gltf.path)
    gltf.tree["nodes"][0]["children"] = [0]
    with pytest.raises(ValueError, match="its own ancestor"):
        gltf.open()
