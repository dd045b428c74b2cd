"""A glTF file's looks and animation are read into a model, and a model's looks are written into glTF."""

import dataclasses
import io

import DracoPy
import numpy as np
import pytest
import trimesh
from gltf_tools import Builder, Player, picture
from PIL import Image

from jostle._files import open_document
from jostle._layout import Geometry, Prop
from jostle._layout.model import Cycle, Material, Model, Part, Texture
from jostle._shapes import box

POINTS, TRIANGLES = box()
UVS = np.column_stack([np.arange(8) / 8, np.arange(8) / 32])
RED = picture((255, 0, 0))


@pytest.fixture
def gltf(tmp_path):
    """One textured cube, at the origin."""
    gltf = Builder(tmp_path)
    gltf.tree |= {"nodes": [{"name": "cube", "mesh": 0}], "scenes": [{"nodes": [0]}]}
    gltf.primitive["attributes"] |= {
        "TEXCOORD_0": gltf.accessor(UVS, "VEC2"),
        "NORMAL": gltf.accessor(POINTS / np.sqrt(0.75), "VEC3"),
        "COLOR_0": gltf.accessor(POINTS + 0.5, "VEC3"),
    }
    (tmp_path / "red 1.png").write_bytes(RED)
    gltf.tree["images"] = [{"bufferView": gltf.view(RED), "mimeType": "image/png"}, {"uri": "red%201.png"}]
    gltf.tree |= {"textures": [{"source": 0, "sampler": 0}, {"source": 1}], "samplers": [{"wrapT": 33648}]}
    placing = {"offset": [0.25, 0.5], "rotation": np.pi / 2, "scale": [2, 3]}
    colour = {"index": 0, "extensions": {"KHR_texture_transform": placing}}
    surface = {"baseColorTexture": colour, "metallicRoughnessTexture": {"index": 1}, "metallicFactor": 0.5}
    coat = {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": {"index": 1}}}
    gltf.tree["materials"] = [{"name": "paint", "pbrMetallicRoughness": surface, "extensions": coat}]
    return gltf


def added(model, folder):
    """Returns a scene to which the model has been added, with its primitives and first material."""
    (folder := folder / "result").mkdir()
    document = Builder(folder).open()
    document.add("Pile", [Prop("thing", model.geometry(), model=model)], np.array([0]), np.eye(4)[None])
    document.save(folder / "out.glb")
    result = Player(folder / "out.glb")
    primitives = result.tree["meshes"][-1]["primitives"]
    return result, primitives, result.tree["materials"][primitives[0]["material"]]


def test_looks_are_read_with_v_running_up(gltf):
    gltf.tree["nodes"][0]["scale"] = [-2, 1, 1]
    (part,) = gltf.open().model().parts
    assert np.linalg.det(part.points[part.corners].reshape(-1, 3, 3)).sum() == pytest.approx(12)
    np.testing.assert_allclose(part.uvs, (UVS * (1, -1) + (0, 1))[part.corners])
    np.testing.assert_allclose(part.normals, (POINTS * (-1, 2, 2) / 1.5)[part.corners], atol=1e-6)
    np.testing.assert_allclose(part.colours, np.column_stack([POINTS + 0.5, np.ones(8)])[part.corners])
    (material,) = part.materials
    channels = {slot: texture.channel for slot, texture in material.textures.items()}
    assert (material.metallic, channels) == (0.5, {"colour": "rgb", "roughness": "g", "metallic": "b"})
    colour = material.textures["colour"]
    assert (colour.data, colour.wraps) == (RED, ("repeat", "mirror"))
    assert material.textures["metallic"].file == gltf.path.with_name("red 1.png")
    # With v down, (1, 1) is scaled to (2, 3), turned to (3, -2) and moved to (3.25, -1.5).
    np.testing.assert_allclose(np.array(colour.transform) @ (1, 0, 1), (3.25, 2.5))


def test_a_second_set_of_uvs_is_taken_for_the_colour_and_other_textures_are_named(gltf, tmp_path):
    gltf.primitive["attributes"]["TEXCOORD_1"] = gltf.accessor(np.ones((8, 2)), "VEC2")
    gltf.tree["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 1
    model = gltf.open().model()
    assert (model.parts[0].uvs == (1, 0)).all()
    assert "metallicRoughnessTexture of paint" in model.notes[0]
    surface = added(model, tmp_path)[2]["pbrMetallicRoughness"]
    assert "texCoord" not in surface["baseColorTexture"]
    assert "metallicRoughnessTexture" not in surface


def test_draco_attributes_are_normalised_as_their_accessors_say(gltf):
    stored = {3: np.round(UVS * 65535).astype(np.uint16)}
    faces = TRIANGLES.astype(np.uint32)
    packed = DracoPy.encode(POINTS * 65534, faces, 16, generic_attributes=stored, preserve_order=True)
    draco = {"bufferView": gltf.view(packed), "attributes": {"POSITION": 4, "TEXCOORD_0": 3}}
    gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
    for name, component in (("POSITION", 5122), ("TEXCOORD_0", 5123)):
        accessor = gltf.tree["accessors"][gltf.primitive["attributes"][name]]
        accessor |= {"componentType": component, "normalized": True}
        del accessor["bufferView"]
    (part,) = gltf.open().model().parts
    np.testing.assert_allclose(part.points, 2 * POINTS, atol=1e-4)
    np.testing.assert_allclose(part.uvs[:, 0], UVS[part.corners, 0], atol=1e-4)


@pytest.mark.parametrize("target", [(0, "weights"), "/nodes/0/weights", "/meshes/0/weights/0"])
def test_morphs_have_names_and_their_animation_is_a_cycle(gltf, target):
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor([(0, 1, 0)] * 8, "VEC3")}]
    gltf.tree["meshes"][0]["extras"] = {"targetNames": ["Air"]}
    gltf.animate(target, [1, 2, 3], [0, 1, 0], "SCALAR")
    (part,) = gltf.open().model(Cycle(steps=4)).parts
    np.testing.assert_allclose(part.morphs["Air"] - POINTS, [(0, 1, 0)] * 8)
    np.testing.assert_allclose((part.cycle - POINTS)[:, 0, 1], [0, 0.5, 1, 0.5])


@pytest.mark.parametrize(
    ("kind", "rows", "heights"),
    [
        ("STEP", [0, 8], [0, 0, 0, 0]),
        ("LINEAR", [0, 8], [0, 2, 4, 6]),
        ("CUBICSPLINE", [0, 0, 0, 12, 8, 0], [0, 0.125, 1, 3.375]),  # The cube of the time.
    ],
)
def test_keys_are_joined_as_their_sampler_says(gltf, kind, rows, heights):
    gltf.animate((0, "translation"), [0, 2], np.outer(rows, (0, 1, 0)), "VEC3", interpolation=kind)
    gltf.tree["nodes"][0]["scale"] = [1, 1, 1]
    gltf.animate((0, "scale"), [0, 2], [(1, 1, 1), (2, 1, 1)], "VEC3")
    (part,) = gltf.open().model(Cycle("Swim", steps=4)).parts
    np.testing.assert_allclose(part.cycle.mean(axis=1)[:, 1], heights)


def test_a_joint_turns_its_skin_evenly_and_the_short_way(gltf):
    gltf.rig([{"name": "fish", "mesh": 1, "skin": 0}, {}, {"mesh": 0}], [0, 1, 2], [1])
    gltf.animate((1, "rotation"), [0, 1], [(0, 0, 0, 1), (0, 0, -np.sin(1), -np.cos(1))], "VEC4")
    fish, still = gltf.open().model(Cycle(steps=4)).parts
    flat = fish.cycle[:, 0, :2] @ (1, 1j)
    np.testing.assert_allclose(np.angle(flat / flat[0]), [0, 0.5, 1, 1.5], atol=1e-6)
    assert still.cycle is None
    with pytest.raises(ValueError, match="no animation called Fly; it has Swim"):
        gltf.open().model(Cycle("Fly"))
    with pytest.raises(ValueError, match=r"nothing moves.* from .* seconds"):
        gltf.open().model(Cycle(span=(5, 6)))


def test_a_gltf_prop_keeps_its_material_whole(gltf, tmp_path):
    result, (primitive,), material = added(gltf.open().model(), tmp_path)
    assert result.image(material["extensions"]["KHR_materials_clearcoat"]["clearcoatTexture"]) == RED
    assert set(result.tree["extensionsUsed"]) == {"KHR_materials_clearcoat", "KHR_texture_transform"}
    assert len(result.tree["images"]) == 1
    np.testing.assert_allclose(result.rows(primitive["attributes"]["TEXCOORD_0"]), UVS)
    np.testing.assert_allclose(result.drawn()["thing_0"], POINTS[TRIANGLES])


def test_a_material_from_another_format_is_packed_as_gltf_needs(gltf, tmp_path):
    (part,) = gltf.open().model().parts
    textures = {
        "colour": part.materials[0].textures["colour"],
        "opacity": Texture("mask.tga", data=picture((40, 0, 0), "TGA"), channel="r"),
        "roughness": Texture("rough.png", data=picture((70, 0, 0)), channel="r"),
        "normal": Texture("lost.png", file=tmp_path / "lost.png"),
    }
    materials = (Material("leaf", emission=(4, 2, 0), textures=textures), Material("stem"))
    part = dataclasses.replace(part, materials=materials, face_materials=np.arange(12) % 2, double_sided=True)
    result, primitives, material = added(Model((part,)), tmp_path)
    surface = material["pbrMetallicRoughness"]
    uses = surface["baseColorTexture"], surface["metallicRoughnessTexture"]
    pixels = [Image.open(io.BytesIO(result.image(use))).getpixel((0, 0)) for use in uses]
    assert pixels == [(255, 0, 0, 40), (255, 70, 255)]
    placing = uses[0]["extensions"]["KHR_texture_transform"]
    np.testing.assert_allclose(np.hstack(list(placing.values())), [0.25, 0.5, np.pi / 2, 2, 3])
    assert (material["alphaMode"], material["doubleSided"]) == ("BLEND", True)
    assert material["emissiveFactor"] == [1, 0.5, 0]
    assert "normalTexture" not in material
    assert [len(result.rows(one["indices"])) for one in primitives] == [18, 18]


def test_corners_are_split_only_where_their_looks_differ(tmp_path):
    soup = POINTS[TRIANGLES]
    normals = np.repeat(np.cross(soup[:, 1] - soup[:, 0], soup[:, 2] - soup[:, 0]), 3, axis=0)
    part = dataclasses.replace(Part.of("cube", Geometry(POINTS, TRIANGLES)), normals=normals)
    result, (primitive,), _ = added(Model((part,)), tmp_path)
    assert len(result.rows(primitive["attributes"]["POSITION"])) == 24
    assert trimesh.load_scene(tmp_path / "result/out.glb").geometry["thing"].volume == pytest.approx(1)
    assert open_document(tmp_path / "result/out.glb").layout.names[-1] == "Pile/thing_0"


def test_a_shape_that_the_layout_skips_is_no_part_of_the_model(gltf):
    gltf.tree["nodes"].append({"name": "lost", "mesh": 0, "translation": [np.nan, 0, 0]})
    gltf.tree["scenes"][0]["nodes"].append(1)
    assert [part.name for part in gltf.open().model().parts] == ["cube"]
