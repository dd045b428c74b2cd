"""`jostle place`, `--carry`, and the same on a live stage. Results are read back by OpenUSD or by trimesh."""

import dataclasses
import re

import numpy as np
import pytest
from file_tools import Command, bounds, glb_bytes, gltf_parts, write_scene
from pxr import Gf, Usd, UsdGeom

import jostle as package
from jostle._cli import main
from jostle.usd import StageScene

#: A table whose top is at 2, with a plate on it and a cup on that, and three jars on the floor.
KITCHEN = {
    "floor": ((0, -0.5, 0), (40, 1, 40)),
    "table": ((0, 1, 0), (6, 2, 6)),
    "plate": ((2, 2.1, 0), (1.5, 0.2, 1.5)),
    "cup": ((2, 2.45, 0), (0.5, 0.5, 0.5)),
    "stool": ((-9, 0.5, 0), (1.2, 1, 1.2)),
    "shelf": ((9, 3, 0), (1, 1, 9)),
} | {f"jar{k}": ((2 * k, 0.5, 9), (1, 1, 2)) for k in range(3)}


@pytest.fixture
def jostle(capfd):
    return Command(capfd)


@pytest.fixture(params=[".usda", ".glb", ".obj"])
def file(request, tmp_path):
    return write_scene(tmp_path / f"set{request.param}", KITCHEN)


@pytest.fixture
def usd(tmp_path):
    return write_scene(tmp_path / "set.usda", KITCHEN)


@pytest.fixture
def stage(usd):
    return Usd.Stage.Open(str(usd))


def ends(names):
    return [name.rpartition("/")[2] for name in names]


def add_cube(stage, path, centre):
    cube = UsdGeom.Cube.Define(stage, path)
    cube.CreateSizeAttr(1)
    cube.AddTranslateOp().Set(Gf.Vec3d(*centre))
    return cube


def add_lamp(stage, path):
    """Its shade does not touch its base."""
    lamp = UsdGeom.Xform.Define(stage, path)
    add_cube(stage, f"{path}/base", (-2, 2.5, 0))
    add_cube(stage, f"{path}/shade", (-2, 4, 0))
    return lamp.GetPrim()


def world_box(stage, path):
    box = UsdGeom.BBoxCache(0, ["default"]).ComputeWorldBound(stage.GetPrimAtPath(path)).ComputeAlignedRange()
    return np.array([box.min, box.max])


def test_each_prop_gets_its_own_spot(jostle, file):
    report = jostle("place", file, "jar*", "--on", "table", "--spin", 90, "-o", out := file.with_stem("out"))
    assert (len(report["placed"]), report["no_room"]) == (3, [])
    boxes = np.array([bounds(out, f"jar{k}") for k in range(3)])
    np.testing.assert_allclose(boxes[:, 0, 1], 2, atol=2e-3)
    np.testing.assert_allclose(np.ptp(boxes, axis=1), [(2, 1, 1)] * 3, atol=1e-4)
    assert np.abs(boxes[:, :, ::2].mean(axis=1)).max() < 3
    for a, b in ((0, 1), (0, 2), (1, 2)):
        assert (np.minimum(boxes[a, 1], boxes[b, 1]) - np.maximum(boxes[a, 0], boxes[b, 0])).min() < 1e-6


def test_a_prop_with_no_room_stays_and_is_named(jostle, usd, capfd):
    out = usd.with_stem("out")
    assert main(["place", str(usd), "jar*", "--on", "cup", "-o", str(out)]) == 0
    assert "no room on /Set/cup for /Set/jar1, /Set/jar2, so they stay" in capfd.readouterr().out
    np.testing.assert_array_equal(bounds(out, "jar2"), bounds(usd, "jar2"))
    assert "itself" in jostle.refuses("place", usd, "cup", "--on", "cup", "-o", out)
    assert "did you mean /Set/table" in jostle.refuses("place", usd, "cup", "--on", "tabel", "-o", out)
    assert "did you mean" not in jostle.refuses("place", usd, "cup", "--on", "/Set/xyz", "-o", out)


def test_a_load_is_placed_with_its_carrier(jostle, file):
    report = jostle("place", file, "plate", "--on", "stool", "--carry", "-o", out := file.with_stem("out"))
    assert ends(report["carried"]) == ["cup"]
    np.testing.assert_allclose(bounds(out, "cup"), [(-9.25, 1.2, -0.25), (-8.75, 1.7, 0.25)], atol=2e-3)


def test_a_load_is_carried_and_collides(jostle, file):
    out = file.with_stem("out")
    report = jostle("move", file, "table", "--by", 9, 0, 0, "--within", 1, 0, 0, "--carry", "-o", out)
    assert ends(report["carried"]) == ["cup", "plate"]
    assert list(ends(report["blockers"])) == ["shelf"]
    assert bounds(out, "cup")[1, 0] == pytest.approx(8.5, abs=2e-3)
    jostle("rotate", file, "table", "--by", 0, 90, 0, "--carry", "-o", turned := file.with_stem("turned"))
    np.testing.assert_allclose(bounds(turned, "cup").mean(axis=0), (0, 2.45, -2), atol=2e-3)
    jostle("scale", file, "table", "--by", 0.5, "--carry", "-o", small := file.with_stem("small"))
    assert bounds(small, "plate")[0, 1] == pytest.approx(bounds(small, "table")[1, 1], abs=2e-3)


def test_a_blocked_gesture_says_how_far_it_went_and_giving_up_reads_differently(usd, capfd, monkeypatch):
    words = ["move", str(usd), "stool", "--by", "9", "0", "0", "-o", str(usd.with_stem("out"))]
    main(words)
    assert re.search(r"by 5.4 0 0, of 9 0 0 wanted.\nBlocked by /Set/table", capfd.readouterr().out)
    move = package.Drag.move
    monkeypatch.setattr(package.Drag, "move", lambda *given: dataclasses.replace(move(*given), gave_up=True))
    main(words)
    said = capfd.readouterr().out
    assert "gave up" in said
    assert "Blocked" not in said


def test_a_gltf_node_takes_its_children_and_a_gpu_instance_stays(jostle, tmp_path):
    tree, data = gltf_parts(KITCHEN)
    tree["nodes"][3]["children"] = [len(tree["nodes"])]
    tree["nodes"].append({"name": "steam", "mesh": 0, "translation": [0, 4, 0]})
    offsets = np.array([(-2, 2.5, 0), (-9, 0.5, 9)], "<f4").tobytes()
    tree["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": len(offsets)})
    tree["accessors"].append({"bufferView": 2, "componentType": 5126, "count": 2, "type": "VEC3"})
    tree["buffers"][0]["byteLength"] += len(offsets)
    tree["scenes"][0]["nodes"].append(len(tree["nodes"]))
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}
    tree["nodes"].append({"name": "tins", "mesh": 0, "extensions": instancing})
    (file := tmp_path / "set.glb").write_bytes(glb_bytes(tree, data + offsets))
    report = jostle("move", file, "table", "--by", 0, 0, 1, "--carry", "-o", out := file.with_stem("out"))
    assert report["carried"] == ["cup", "plate"]
    np.testing.assert_allclose(bounds(out, "steam") - bounds(file, "steam"), [(0, 0, 1)] * 2, atol=1e-3)


def test_a_replay_plays_place_events(jostle, stage, tmp_path):
    with StageScene(stage).grab("plate", carry=True, record=True) as drag:
        drag.place((-9, 9, 0), (0, -1, 0), spin=1)
    (recording := tmp_path / "hop.jostle").write_bytes(drag.recording())
    report = jostle("replay", recording)
    assert ([event["kind"] for event in report["events"]], report["first_difference"]) == (["place"], None)
    assert world_box(stage, "/Set/cup")[0, 1] == pytest.approx(1.2, abs=2e-3)


def test_a_stage_places_and_aligns(stage):
    ramp = add_cube(stage, "/Set/ramp", (-9, 5, -9))
    ramp.AddRotateZOp().Set(20)
    ramp.AddScaleOp().Set((9, 0.2, 9))
    assert StageScene(stage).place("plate", on="ramp", align=True, carry=True) == ["/Set/plate"]
    for name in ("plate", "cup"):
        up = np.array(UsdGeom.XformCache().GetLocalToWorldTransform(stage.GetPrimAtPath(f"/Set/{name}")))[1]
        assert np.degrees(np.arctan2(-up[0], up[1])) == pytest.approx(20, abs=1e-3)


def test_an_asset_is_carried_whole_and_a_set_is_not(stage):
    bound = StageScene(stage)
    UsdGeom.Xform.Define(stage, "/Set/props")
    add_cube(stage, "/Set/props/bin", (-9, 0.5, 9))
    lamp = add_lamp(stage, "/Set/props/lamp")
    assert ends(bound.resting_on("table")) == ["cup", "plate", "lamp"]
    add_cube(stage, "/Set/props/lamp/spare", (9, 9, 9)).MakeInvisible()
    assert ends(bound.resting_on("table")) == ["cup", "plate", "base"]
    Usd.ModelAPI(lamp).SetKind("component")
    with bound.grab("table", carry=True) as drag:
        drag.move((0, 0, 1))
    np.testing.assert_allclose(world_box(stage, "/Set/props/lamp/shade").mean(axis=0), (-2, 4, 1), atol=1e-3)


def test_point_instances_are_carried_one_by_one(stage):
    tins = UsdGeom.PointInstancer.Define(stage, "/Set/tins")
    tins.CreatePrototypesRel().AddTarget(add_cube(stage, "/Set/tins/tin", (0, 0, 0)).GetPath())
    tins.CreateProtoIndicesAttr([0, 0])
    tins.CreatePositionsAttr([(-2, 2.5, 0), (-9, 0.5, 9)])
    with StageScene(stage).grab("table", carry=True) as drag:
        drag.rotate((0, 1, 0), np.pi / 2)
    np.testing.assert_allclose(tins.GetPositionsAttr().Get(), [(0, 2.5, 2), (-9, 0.5, 9)], atol=2e-3)


def test_what_the_edit_target_cannot_move_is_not_carried(stage):
    with Usd.EditContext(stage, stage.GetSessionLayer()):
        stage.GetPrimAtPath("/Set/cup").GetAttribute("xformOp:translate").Set(Gf.Vec3d(2, 2.45, 0))
    bound = StageScene(stage)
    assert bound.resting_on("table") == ["/Set/plate"]
    with bound.grab("table", carry=True) as drag:
        drag.move((0, 0, 2))
    assert [world_box(stage, f"/Set/{name}").mean(axis=0)[2].round(2) for name in ("plate", "cup")] == [2, 0]
