"""Edits of glTF files that have skins, animation, extensions and other files."""

import json
import shutil

import numpy as np
import pytest
from file_tools import Command
from gltf_tools import Builder, Player, picture

from jostle._files import open_document
from jostle._shapes import translation

FLOOR = {"name": "Floor", "mesh": 0, "translation": [0, -5.5, 0], "scale": [40, 1, 40]}
DOG = {"name": "Dog", "mesh": 1, "skin": 0}
HAT = {"name": "Hat", "mesh": 0, "translation": [0, 2, 0]}


@pytest.fixture
def gltf(tmp_path):
    return Builder(tmp_path)


@pytest.fixture
def jostle(capsys):
    return Command(capsys)


def shifts(gltf, jostle, *command, time=None):
    """Runs a command on the file, and returns how far each thing that moved has gone."""
    gltf.open()
    jostle(command[0], gltf.path, *command[1:], "-o", out := gltf.path.with_name("out.glb"))
    before, after = Player(gltf.path).drawn(time), Player(out).drawn(time)
    found = {name: (after[name] - before[name]).mean(axis=(0, 1)).round(1).tolist() for name in before}
    return {name: shift for name, shift in found.items() if any(shift)}


@pytest.mark.parametrize("roots", [[0], [1, 2, 3]])
def test_a_skinned_mesh_beside_its_animated_skeleton_moves_alone(gltf, jostle, roots):
    gltf.rig([{"name": "Level", "children": [1, 2, 3]}, FLOOR, DOG, {"name": "Hip"}], roots, [3])
    gltf.tree["nodes"][0] = gltf.tree["nodes"][0] if roots == [0] else {}
    gltf.animate((3, "translation"), [0, 1], [(0, 0, 0), (0, 0, 3)], "VEC3")
    assert shifts(gltf, jostle, "move", "Dog", "--by", 2, 0, 0, time=1) == {"Dog": [2, 0, 0]}


@pytest.mark.parametrize("name", ["Dog", "Coat", "Hip"])
def test_all_that_a_skeleton_carries_falls_as_one_piece(gltf, jostle, name):
    nodes = [FLOOR, DOG, DOG | {"name": "Coat"}, {"name": "Hip", "children": [4]}, HAT]
    gltf.rig(nodes, [0, 1, 2, 3], [3])
    assert shifts(gltf, jostle, "drop", name) == {key: [0, -4.5, 0] for key in ("Dog", "Coat", "Hat")}
    assert shifts(gltf, jostle, "move", "Hat", "--by", 2, 0, 0) == {"Hat": [2, 0, 0]}


@pytest.mark.parametrize("roots", [[0, 5], [0, 1, 2, 3]])
def test_a_rig_is_one_prop_to_repair_or_erase(gltf, jostle, roots):
    armature = {"name": "Armature", "children": [1, 2, 3]} if 5 in roots else {}
    gltf.rig(
        [FLOOR, DOG, DOG | {"name": "Coat"}, {"name": "Hip", "children": [4]}, HAT, armature], roots, [3]
    )
    fallen = shifts(gltf, jostle, "audit", "--fixed", "Floor", "--repair")
    assert fallen == {key: [0, -4.5, 0] for key in ("Dog", "Coat", "Hat")}
    jostle("erase", gltf.path, "Dog", "-o", out := gltf.path.with_name("out.glb"))
    assert list(Player(out).drawn(None)) == ["Floor"]


def test_what_a_joint_holds_is_stopped_by_an_obstacle(gltf, jostle):
    beam = {"name": "Beam", "mesh": 0, "translation": [3, 2, 0]}
    gltf.rig([beam, DOG, {"name": "Hip", "children": [3]}, HAT], [0, 1, 2], [2])
    assert shifts(gltf, jostle, "move", "Dog", "--by", 5, 0, 0) == {"Dog": [2, 0, 0], "Hat": [2, 0, 0]}


def test_a_hidden_skeleton_still_places_its_mesh(gltf):
    hip = {"translation": [0, 7, 0], "extensions": {"KHR_node_visibility": {"visible": False}}}
    gltf.rig([DOG, hip], [0, 1], [1])
    assert gltf.soup()[..., 1].min() == 6.5


def test_copies_of_a_skinned_mesh_have_joints_of_their_own(gltf, jostle):
    gltf.rig([FLOOR, DOG, {"name": "Hip", "translation": [30, 0, 0]}], [0, 1, 2], [2])
    assert shifts(gltf, jostle, "strew", "Dog", "--on", "Floor", "--count", 3) == {}
    layout = open_document(gltf.path.with_name("out.glb")).layout
    middles = layout.boxes(layout.rows("Strew"))[0]
    np.testing.assert_allclose(middles[:, 1], [-4.5] * 3, atol=0.01)
    assert len(np.unique(middles, axis=0)) == 3


def by_pointer(gltf):
    gltf.animate("/nodes/2/translation", [0], [(3, 0.5, 0)], "VEC3")


def by_a_graph(gltf):
    node = {"configuration": {"pointer": {"value": ["/nodes/[which]/translation"]}}}
    gltf.tree["extensions"] = {"KHR_interactivity": {"graphs": [{"nodes": [node]}]}}


def by_its_stand_ins(gltf):
    gltf.tree["nodes"][2]["extensions"] = {"MSFT_lod": {"ids": [3]}}


@pytest.mark.parametrize("route", [by_pointer, by_a_graph, by_its_stand_ins])
def test_a_node_that_something_else_places_is_moved_by_a_parent(gltf, route):
    route(gltf)
    document = gltf.open()
    assert ("crate" in document.animation().left_out) == (route is not by_its_stand_ins)
    document.move({"crate": translation(0, 0, 4)})
    document.save(out := gltf.path.with_name("out.glb"))
    nodes = Player(out).tree["nodes"]
    assert nodes[2] == gltf.tree["nodes"][2]
    assert (nodes[-1]["children"], nodes[-1]["translation"]) == ([2], [0, 0, 4])


def test_a_removed_mesh_leaves_no_channel_that_needs_it(gltf):
    gltf.animate((2, "weights"), [0], [1], "SCALAR")
    document = gltf.open()
    document.remove(["crate"])
    document.save(out := gltf.path.with_name("out.glb"))
    assert "node" not in Player(out).tree["animations"][0]["channels"][0]["target"]


def test_a_single_root_stays_single_and_unmoved(gltf, jostle):
    gltf.rig([{"name": "Level", "children": [1, 2]}, FLOOR, HAT], [0], [0])
    gltf.tree["extensionsUsed"] = ["GODOT_single_root"]
    for command in (("move", "Level", "--by", 1, 0, 0), ("strew", "Hat", "--on", "Floor", "--count", 1)):
        assert len(shifts(gltf, jostle, *command)) == 2 * (command[0] == "move")
        tree = Player(gltf.path.with_name("out.glb")).tree
        assert (tree["scenes"], tree["extensionsUsed"]) == ([{"nodes": [0]}], ["GODOT_single_root"])
        assert tree["nodes"][0].keys() == {"name", "children"}


def test_only_a_required_extension_that_may_change_shapes_is_refused(gltf):
    gltf.tree["extensionsRequired"] = ["KHR_lights_punctual", "KHR_texture_basisu", "VENDOR_gloss"]
    assert gltf.open().layout.triangle_count == 48
    gltf.primitive["extensions"] = {"VENDOR_gloss": {}}
    with pytest.raises(ValueError, match="requires VENDOR_gloss, which is not known"):
        gltf.open()


def test_whole_numbers_may_have_a_point_and_extras_keep_theirs(gltf, jostle):
    gltf.tree = json.loads(json.dumps(gltf.tree), parse_int=float)
    gltf.tree["extras"] = {"mass": 2.0}
    gltf.open().save(out := gltf.path.with_name("out.glb"))
    assert len(Player(out).drawn()) == 4
    assert isinstance(Player(out).tree["extras"]["mass"], float)


@pytest.fixture
def linked(gltf, tmp_path):
    """A text file whose buffers, pictures and light profile are beside it."""
    (folder := tmp_path / "my set").mkdir()
    files = {"a.bin": gltf.data[:96] + b"odd", "b #1.bin": gltf.data[96:], "100%25.png": picture((1, 2, 3))}
    for name, data in (files | {"lamp.ies": b"IESNA"}).items():
        (folder / name).write_bytes(data)
    gltf.tree["buffers"] = [{"uri": "a.bin", "byteLength": 99}, {"uri": "b%20%231.bin", "byteLength": 72}]
    gltf.tree["bufferViews"][1] = {"buffer": 1, "byteLength": 72}
    gltf.tree["images"] = [{"uri": "100%25.png"}, {"uri": "lost.png"}, {"uri": "https://example.com/a.png"}]
    gltf.tree["extensions"] = {"EXT_lights_ies": {"lights": [{"uri": "lamp.ies"}]}}
    gltf.tree["extras"] = {"uri": "mine.txt"}
    (folder / "set.gltf").write_text(json.dumps(gltf.tree))
    return folder / "set.gltf"


def test_a_glb_holds_its_buffers_and_pictures(linked, tmp_path):
    document = open_document(linked)
    assert document.layout.skipped == ["lost.png: the file is missing"]
    document.save(tmp_path / "out.glb")
    shutil.rmtree(linked.parent)
    result = Player(tmp_path / "out.glb")
    assert result.tree["buffers"] == [{"byteLength": 172 + len(picture((1, 2, 3)))}]
    assert result.view(result.tree["images"][0]["bufferView"]) == picture((1, 2, 3))
    assert [one["uri"] for one in result.tree["images"][1:]] == [
        "my%20set/lost.png",
        "https://example.com/a.png",
    ]
    assert np.ptp(result.drawn()["crate"], axis=(0, 1)).tolist() == [1, 1, 1]


@pytest.mark.parametrize("through_a_link", [False, True])
def test_every_uri_is_rewritten(linked, tmp_path, through_a_link):
    if through_a_link:
        try:
            (tmp_path / "latest.gltf").symlink_to(linked)
        except OSError:
            pytest.skip("this account may not make links")
    open_document(tmp_path / "latest.gltf" if through_a_link else linked).save(tmp_path / "out.gltf")
    tree = json.loads((tmp_path / "out.gltf").read_text())
    assert [one["uri"] for one in tree["buffers"]] == ["my%20set/a.bin", "my%20set/b%20%231.bin"]
    assert tree["images"][0]["uri"] == "my%20set/100%2525.png"
    assert tree["extensions"]["EXT_lights_ies"]["lights"] == [{"uri": "my%20set/lamp.ies"}]
    assert tree["extras"] == {"uri": "mine.txt"}
