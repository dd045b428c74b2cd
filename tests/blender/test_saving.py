"""A school that Blender saves as settings gives the command line the same take, and the same fish."""

import json

import numpy as np
import pytest
from blenders import run_script

Usd = pytest.importorskip("pxr.Usd", reason="the command line needs USD")
jostle = pytest.importorskip("jostle")
cli = pytest.importorskip("jostle._cli")

FPS = 30 / float(np.float32(1.001))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    home = tmp_path_factory.mktemp("saved")
    _, output = run_script("run.py", home, "saved_shot")
    assert json.loads((home / "results.json").read_text()) == {"case_save": "passed"}, output[-3000:]
    return home


@pytest.mark.parametrize("lead", ["locator", "take", "path"])
def test_the_command_line_swims_the_same_take_to_the_bit(saved, lead, monkeypatch):
    made = []

    def make_schools(*arguments):
        made[:] = cli.school_species.make_schools(*arguments)
        return made

    monkeypatch.setattr(cli.schooling, "make_schools", make_schools)
    words = f"--settings={saved / lead}.toml", "--frames", "60", "60", "--alone", "--poses", "31"
    assert cli.main(["school", *words, "-o", f"{saved / lead}.usdc"]) == 0
    with np.load(saved / f"{lead}.npz") as in_blender:
        for one, name in zip(made[::-1], in_blender, strict=True):
            assert np.array_equal(one.school.at(60 / FPS).positions, in_blender[name])
    assert made[0].species.prim_name == name
    stage = Usd.Stage.Open(f"{saved / lead}.usdc")
    assert [stage.GetMetadata(key) for key in ("upAxis", "metersPerUnit", "timeCodesPerSecond")] == [
        "Z",
        0.01,
        FPS,
    ]
    if lead == "locator":
        baked = stage.GetAttributeAtPath("/School/Fish.positions").Get(60)
        np.testing.assert_allclose(baked, np.load(saved / "shown.npy"), atol=1e-4)


def test_the_artists_fish_comes_along_with_its_air_shape_its_cycle_and_its_texture(saved):
    look, shapes = jostle.read_fish(saved / "locator.fish.glb", (1, 0, 0)), np.load(saved / "shapes.npy")
    ours = np.array([look.body.mesh.points, *look.body.morph_targets()])
    assert len(ours) == len(shapes) == 1 + 1 + 16
    # The exporter splits the points at seams, and puts them in another order.
    nearest = np.linalg.norm(ours[0][:, None] - shapes[0], axis=2).argmin(axis=1)
    np.testing.assert_allclose(ours, shapes[:, nearest], atol=1e-5)
    assert np.ptp(shapes[1, :, 2]) == pytest.approx(4 * np.ptp(shapes[0, :, 2]))
    assert b"image/png" in (saved / "locator.fish.glb").read_bytes()
    assert look.parts[0].uvs is not None
