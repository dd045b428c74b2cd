"""A school that is baked to glTF plays as the engine swims it."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
import trimesh
from file_tools import Command
from gltf_tools import Player

import jostle
from jostle._files import open_document
from jostle._layout.model import Model
from jostle.gltf import _spray, bake_school

FIRST, LAST, FPS = 12, 60, 24
#: In lengths. The manual promises that four joints keep this near to the exact shape.
SKIN_ERROR = 0.04


def leaping(**settings):
    school = jostle.School(count=5, seed=3, leap_rate=1, size_variation=0.2, threads=1, **settings)
    length = settings.get("length", 1)
    turn = np.linspace(0, 2 * np.pi, 9)
    across = np.eye(3)[school.up == 0]
    ring = np.column_stack([np.sin(turn), 1 - np.cos(turn)]) @ across * 2 - school.up
    school.set_target(turn * 0.4, ring * length + settings.get("start", 0))
    return school


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    school, path = leaping(), tmp_path_factory.mktemp("baked") / "shot.glb"
    school.override(1, hidden=True)
    assert bake_school(school, path, FIRST, LAST) == []
    return school, Player(path), path


def distance(drawn, expected):
    """Between two lists of triangles in the same order."""
    return np.linalg.norm(drawn - expected, axis=-1).max()


def test_every_fish_that_is_shown_has_the_one_mesh_and_four_joints_of_its_own(baked):
    school, shot, path = baked
    bodies = [node for node in shot.tree["nodes"] if "skin" in node]
    assert [node["extras"] for node in bodies] == [
        {"id": k, "random": school.randoms[k]} for k in (0, 2, 3, 4)
    ]
    assert len({node["mesh"] for node in bodies}) == 1
    assert len({joint for skin in shot.tree["skins"] for joint in skin["joints"]}) == 16
    fish = trimesh.load_scene(path).geometry["School_Fish"]
    np.testing.assert_array_equal(fish.visual.material.baseColorTexture, jostle.fish_texture())
    assert open_document(path).animation().schools == ["School"]


@pytest.mark.parametrize(
    ("settings", "metres"),
    [({}, 1), ({"up": (0, 0, 1), "length": 25, "gravity": 981, "start": np.array([4e7, 0, -50])}, 0.01)],
)
def test_skinned_points_follow_the_engine_in_metres_with_y_up(tmp_path, settings, metres):
    school, body = leaping(**settings), jostle.FishBody()
    bake_school(school, tmp_path / "shot.glb", FIRST, LAST, splashes=False, metres_per_unit=metres)
    shot, wings = Player(tmp_path / "shot.glb"), 0
    for time in np.arange(FIRST, LAST + 1, 8) / FPS:
        now, postures, drawn = school.at(time), school.postures(time), shot.drawn(time)
        for k, (points, matrix) in enumerate(zip(body.shape(postures), now.matrices(), strict=True)):
            x, y, z = (points @ matrix[:3, :3].T + matrix[:3, 3]).T * metres
            expected = np.column_stack((x, z, -y) if settings else (x, y, z))[body.mesh.triangles]
            assert distance(drawn[f"School_Fish_{k}_Mesh"], expected) < SKIN_ERROR * now.lengths[k] * metres
        wings = max(wings, postures[:, 5].max())
    assert wings > 0.9


def test_an_artist_s_parts_and_swim_cycle_are_morph_targets(tmp_path):
    (part,) = jostle.FishLook.flying_fish(textured=False).parts
    sways = np.sin(np.arange(4) * np.pi / 2)[:, None, None] * part.points[:, :1] ** 2 * (0, 0, 0.6)
    parts = (part.moved(np.diag([0.5, 0.5, 0.5, 1])), dataclasses.replace(part, cycle=part.points + sways))
    look, school = jostle.FishLook.of_model(Model(parts)), leaping()
    bake_school(school, tmp_path / "shot.glb", 3, 5, look=look, splashes=False)
    expected = look.body.shape(school.postures(4 / FPS), school.at(4 / FPS).matrices())
    drawn = Player(tmp_path / "shot.glb").drawn(4 / FPS)
    for k, points in enumerate(expected):
        assert distance(drawn[f"School_Fish_{k}_Mesh"], points[look.body.mesh.triangles]) < 0.02


def test_blender_is_given_one_skeleton_and_names_of_their_own(baked):
    nodes, skins = baked[1].tree["nodes"], baked[1].tree["skins"]
    assert {nodes[skin["skeleton"]]["name"] for skin in skins} == {"Fish"}
    assert len({node["name"] for node in nodes}) == len(nodes)


def test_the_file_keeps_the_rules_of_gltf_that_its_schema_cannot_state(baked):
    shot = baked[1]
    nodes, accessors, views = (shot.tree[key] for key in ("nodes", "accessors", "bufferViews"))
    parents = {child: k for k, node in enumerate(nodes) for child in node.get("children", ())}
    assert len(parents) == sum(len(node.get("children", ())) for node in nodes) == len(nodes) - 1

    def above(node):
        return [node, *above(parents[node])] if node in parents else [node]

    def use(index):
        return views[accessors[index]["bufferView"]].get("target")

    def is_bounded(index):
        ends = np.float32([accessors[index]["min"], accessors[index]["max"]])
        return np.array_equal(ends, [shot.rows(index).min(axis=0), shot.rows(index).max(axis=0)])

    for k, accessor in enumerate(accessors):
        rows, view = shot.rows(k), views[accessor["bufferView"]]
        assert rows.size
        assert np.isfinite(rows).all()
        assert accessor.get("byteOffset", 0) % 4 == view.get("byteOffset", 0) % 4 == 0
    for skin in shot.tree["skins"]:
        assert all(skin["skeleton"] in above(joint) for joint in skin["joints"])
        assert shot.rows(skin["inverseBindMatrices"])[:, 3::4].tolist() == [[0, 0, 0, 1]] * 4
        assert use(skin["inverseBindMatrices"]) is None
    for mesh in shot.tree["meshes"]:
        for primitive in mesh["primitives"]:
            own, sets = primitive["attributes"], [primitive["attributes"], *primitive.get("targets", ())]
            (shape,) = {(accessors[k]["count"], use(k)) for one in sets for k in one.values()}
            assert shape[1] == 34962
            assert all(is_bounded(one["POSITION"]) and one.keys() <= own.keys() for one in sets)
            if "indices" in primitive:
                assert (shot.rows(primitive["indices"]).max() < shape[0], use(primitive["indices"])) == (
                    True,
                    34963,
                )
                np.testing.assert_allclose(np.linalg.norm(shot.rows(own["NORMAL"]), axis=1), 1, atol=1e-4)
            if "JOINTS_0" in own:
                joints, weights = shot.rows(own["JOINTS_0"]), shot.rows(own["WEIGHTS_0"])
                assert (weights >= 0).all()
                assert (weights.sum(axis=1) == 1).all()
                assert joints.max() < 4
                assert not joints[weights == 0].any()
    (animation,) = shot.tree["animations"]
    assert len({(node, path) for node, path, _, _ in shot.tracks()}) == len(animation["channels"])
    assert all(is_bounded(one["input"]) and use(one["output"]) is None for one in animation["samplers"])
    for node, path, times, values in shot.tracks():
        assert times[0] >= 0
        assert "matrix" not in nodes[node]
        if path == "weights":
            (primitive,) = shot.tree["meshes"][nodes[node]["mesh"]]["primitives"]
            assert values.shape[1] == len(primitive["targets"]) == len(nodes[node]["weights"])
        else:
            assert "skin" not in nodes[node]


def test_keys_ascend_and_rotations_never_flip(baked):
    for _, path, times, values in baked[1].tracks():
        assert (np.diff(times) > 0).all()
        if path == "rotation":
            assert ((values[1:] * values[:-1]).sum(axis=1) >= 0).all()
            np.testing.assert_allclose(np.linalg.norm(values, axis=1), 1, atol=1e-6)


def showing(shot, time, kind):
    nodes = shot.nodes(time).values()
    worlds = [node["world"] for node in nodes if node["name"].startswith(f"{kind}_") and any(node["scale"])]
    return np.reshape(worlds, (-1, 4, 4))


@pytest.mark.parametrize("kind", ["Droplet", "Ring", "Crown"])
def test_pools_show_every_piece_of_spray_and_no_other(baked, kind):
    school, shot, _ = baked
    lives = set()
    for time in np.arange(FIRST, LAST + 1, 12) / FPS:
        pieces = getattr(school.spray(time), f"{kind.lower()}s")
        expected, found = pieces.matrices()[pieces.scales.any(axis=1)], showing(shot, time, kind)
        assert len(found) == len(expected)
        gaps = np.abs(found[:, None] - expected).max(axis=(2, 3))
        assert (gaps.min(axis=0, initial=1) < 1e-4).all()
        lives |= set(pieces.ids)
    assert lives


def test_a_node_is_reused_and_goes_to_its_next_piece_unseen(baked):
    school, shot, _ = baked
    tracks = {(node, path): (times, values) for node, path, times, values in shot.tracks()}
    droplets = [k for k, node in enumerate(shot.tree["nodes"]) if node["name"].startswith("Droplet_")]
    sprays = [school.spray(frame / FPS).droplets for frame in range(FIRST, LAST + 1)]
    assert len(droplets) < 0.8 * len({id for spray in sprays for id in spray.ids})
    fastest = max(np.linalg.norm(spray.velocities, axis=1).max(initial=0) for spray in sprays)
    for node in droplets:
        (times, places), (_, scales) = tracks[node, "translation"], tracks[node, "scale"]
        seen = (scales[1:] + scales[:-1]).any(axis=1)
        assert (np.diff(times)[seen] < 1.01 / FPS).all()
        assert (np.linalg.norm(np.diff(places, axis=0), axis=1)[seen] < 1.1 * fastest / FPS).all()


def test_too_much_spray_is_thinned_and_that_is_said(tmp_path, monkeypatch):
    monkeypatch.setitem(_spray.MAX_PIECES, "droplets", 10)
    (note,) = bake_school(leaping(), tmp_path / "shot.glb", FIRST, LAST)
    assert "droplets at once, which were thinned to 10" in note
    shot = Player(tmp_path / "shot.glb")
    assert 5 <= max(len(showing(shot, frame / FPS, "Droplet")) for frame in range(FIRST, LAST, 6)) <= 10


def test_splashes_are_points_on_the_file_s_own_clock(tmp_path):
    school = leaping()
    bake_school(school, tmp_path / "shot.glb", FIRST, LAST, from_zero=True)
    shot, splashes = Player(tmp_path / "shot.glb"), school.splashes(FIRST / FPS, LAST / FPS)
    (primitive,) = shot.tree["meshes"][-1]["primitives"]
    found = np.hstack([shot.rows(index) for index in primitive["attributes"].values()])
    rows = splashes.positions, splashes.times - 0.5, splashes.velocities, splashes.ids, splashes.entering
    np.testing.assert_allclose(found, np.column_stack(rows), atol=1e-5)
    # Blender 5.0 cannot import attributes of several widths.
    assert {shot.rows(k).shape[1] for name, k in primitive["attributes"].items() if name[0] == "_"} == {1}
    assert (primitive["mode"], next(shot.tracks())[2][0]) == (0, 0)


def test_cancelling_writes_nothing(tmp_path):
    with pytest.raises(jostle.Cancelled):
        bake_school(leaping(), tmp_path / "shot.gltf", 1, 9, progress=lambda share: share < 0.5)
    assert not list(tmp_path.iterdir())


def test_the_command_bakes_each_species_and_refuses_too_many_fish(tmp_path, capfd):
    run = Command(capfd)
    (tuna := tmp_path / "tuna.toml").write_text("count = 2\nlength = 3\n")
    cast = "--count", 3, "--name", "Sprats", "--yields-to", tuna
    report = run("school", *cast, "--frames", -1, 1, "-o", tmp_path / "shot.gltf")
    assert [Path(path).name for path in report["wrote"]] == ["shot.gltf", "shot.bin"]
    names = open_document(tmp_path / "shot.gltf").layout.names
    assert [name.partition("/")[0] for name in names] == ["Sprats"] * 3 + ["tuna"] * 2
    assert "bake to USD" in run.refuses("school", "--count", 20_000, "-o", tmp_path / "big.glb")
    assert "4,000 frames" in run.refuses(
        "school", "--count", 1000, "--frames", 1, 5000, "-o", tmp_path / "big.glb"
    )
