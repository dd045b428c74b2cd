"""The commands that strew, fill, erase, audit and repair, on every format."""

import csv
import json

import numpy as np
import pytest
from file_tools import Command, boxes, glb_bytes, gltf_parts, obj_text, write_scene

from jostle import Outcome, Reason, Scene
from jostle._cli import main
from jostle._outcome import outcome

FLOOR = {"floor": ((0, -0.5, 0), (20, 1, 20))}
PEBBLES = FLOOR | {"pebble": ((30, 0, 0), (0.4, 0.4, 0.4)), "post": ((32, 0, 0), (0.2, 1, 0.2))}
INHERITED = FLOOR | {
    "table": ((0, 0.5, 0), (3, 1, 3)),
    "copy": ((0, 0.5, 0), (3, 1, 3)),
    "cup": ((1, 1.45, 0), (0.5, 0.5, 0.5)),
    "sunk": ((5, 0.4, 0), (1, 1, 1)),
    "buried": ((-1, 0.5, 1), (0.2, 0.2, 0.2)),
    "lost": ((40, 0, 0), (1, 1, 1)),
}


@pytest.fixture
def jostle(capfd):
    return Command(capfd)


@pytest.fixture(params=[".usda", ".glb", ".obj"])
def path(request, tmp_path):
    return tmp_path / f"set{request.param}"


def short(name):
    return name and name.rpartition("/")[2]


def kinds(report):
    return {short(one["name"]): one["kind"] for one in report["findings"]}


def added(path, things):
    return np.array([box for name, box in boxes(path).items() if name not in things])


def test_audit_names_each_fault_and_repair_makes_the_least_change(jostle, path):
    before, out = write_scene(path, INHERITED).read_bytes(), path.with_stem("out")
    report = jostle("audit", path, status=1)
    assert (report["version"], report["unit"]) == (1, "dm" if path.suffix == ".usda" else "m")
    assert [(short(one["name"]), one["kind"], short(one["other"])) for one in report["findings"]] == [
        ("buried", "inside", "table"),
        ("copy", "twin", "table"),
        ("cup", "floating", "table"),
        ("lost", "floating", None),
        ("sunk", "crossing", "floor"),
    ]
    assert [one["amount"] for one in report["findings"][2:]] == pytest.approx([0.2, None, 0.1], abs=1e-3)
    report = jostle("audit", path, "--repair", "-o", out, status=1)
    assert list(report["reasons"].values()) == ["nothing_beneath"]
    assert kinds(report) == kinds(jostle("audit", out, status=1)) == {"lost": "floating"}
    old, new = boxes(path), boxes(out)
    assert old.keys() - new.keys() == {"copy"}
    for name, rise in {"floor": 0, "table": 0, "lost": 0, "cup": -0.2, "sunk": 0.1}.items():
        np.testing.assert_allclose(new[name], old[name] + (0, rise, 0), atol=1e-3 if rise else 0)
    assert jostle("audit", out, "--meant", "lost", "floating")["faults"] == 0
    assert path.read_bytes() == before


def test_one_fault_can_be_repaired_and_the_report_saved(capfd, tmp_path):
    path, out = write_scene(tmp_path / "set.glb", INHERITED), tmp_path / "out.glb"
    words = ["audit", path, "--repair", "--only", "copy", "-o", out, "--report", tmp_path / "left.csv"]
    assert main(list(map(str, words))) == 1
    assert "copy was a copy of table, in the same place. It was removed." in capfd.readouterr().out
    with (tmp_path / "left.csv").open() as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["buried", "cup", "lost", "sunk"]


@pytest.mark.parametrize("suffix", [".usda", ".glb"])
def test_marks_are_saved_and_every_command_obeys_them(jostle, tmp_path, suffix):
    path = write_scene(tmp_path / f"set{suffix}", INHERITED)
    fixed, marked, out = (path.with_stem(stem) for stem in ("fixed", "marked", "out"))
    jostle("mark", path, "floor", "cup", "--fixed", "-o", fixed)
    jostle("mark", fixed, "lost", "--meant", "floating", "-o", marked)
    assert kinds(jostle("audit", marked, status=1)).keys() == {"buried", "copy", "sunk"}
    for command in ("drop", "settle", "separate"):
        report = jostle(command, marked, "cup", "-o", out)
        assert (report["moved"], list(report["reasons"].values())) == ({}, ["fixed"])
    report = jostle("erase", marked, "cup", "-o", out)
    assert (report["removed"], list(report["reasons"].values())) == ([], ["fixed"])
    assert jostle("move", marked, "sunk", "--by", -9, 1, 0, "--push", "cup", "-o", out)["pushed"] == []
    assert "is fixed" in jostle.refuses("move", marked, "cup", "--by", 0, 1, 0, "-o", out)
    assert "is fixed" in jostle.refuses("place", marked, "cup", "--on", "floor", "-o", out)
    jostle("mark", marked, "cup", "--fixed", "--clear", "-o", cleared := path.with_stem("cleared"))
    jostle("mark", cleared, "lost", "--meant", "floating", "--clear", "-o", again := path.with_stem("again"))
    assert len(jostle("audit", again, status=1)["findings"]) == 5


def test_strewn_props_are_bedded_weighted_and_can_be_thinned(jostle, path):
    write_scene(path, PEBBLES)
    out, thin = path.with_stem("out"), path.with_stem("thin")
    words = ["pebble", "post", "--on", "floor", "--count", 80, "--weights", 7, 1, "--bed", 0.1]
    report = jostle("strew", path, *words, "--max-slope", 10, "-o", out)
    found = added(out, PEBBLES)
    is_post = found[:, 1, 1] > 0.6
    assert report["strewn"] == len(found) == 80
    assert 3 < is_post.sum() < 20
    np.testing.assert_allclose(found[:, 0, 1], -0.1 * np.sqrt(np.where(is_post, 1.08, 0.48)), atol=2e-3)
    jostle("erase", out, report["added"], "--centre", 0, 0, 0, "--radius", 6, "-o", thin)
    outside = np.linalg.norm(found.mean(axis=1), axis=1) > 6
    np.testing.assert_allclose(np.sort(added(thin, PEBBLES), axis=0), np.sort(found[outside], axis=0))
    assert 20 < len(jostle("erase", out, report["added"], "--strength", 0.5, "-o", thin)["removed"]) < 60


def test_props_are_pushed_out_of_a_ball(jostle, path):
    write_scene(path, FLOOR | {"crate": ((0.5, 0.5, 0), (1, 1, 1))})
    jostle(
        "push-aside", path, "crate", "--centre", 0, 0, 0, "--radius", 3, "-o", out := path.with_stem("out")
    )
    middle = boxes(out)["crate"].mean(axis=0)
    assert np.linalg.norm(middle) >= 2.99
    assert middle[1] == pytest.approx(0.5, abs=2e-3)
    report = jostle("push-aside", path, "crate", "--centre", 0, 0, 0, "--radius", 30, "-o", out)
    assert (report["moved"], list(report["reasons"].values())) == ({}, ["shut_in"])


def test_a_container_of_several_parts_is_filled(jostle, path):
    walls = {f"bin{k}": ((x, 0.5, 0), (0.2, 1, 1.6)) for k, x in enumerate((-0.7, 0.7))}
    walls |= {f"bin{k + 2}": ((0, 0.5, z), (1.6, 1, 0.2)) for k, z in enumerate((-0.7, 0.7))}
    things = PEBBLES | walls | {"bin4": ((0, 0.05, 0), (1.6, 0.1, 1.6))}
    write_scene(path, things)
    count = jostle("fill", path, "pebble", "--into", "bin*", "-o", out := path.with_stem("out"))["poured"]
    middles = added(out, things).mean(axis=1)
    assert len(middles) == count > 4
    assert np.abs(middles[:, [0, 2]]).max() < 0.7
    assert 0.5 < middles[:, 1].max() < 1.5


def test_vertex_colours_are_a_density_in_gltf_and_obj(jostle, tmp_path):
    lines = [
        line + (" 1 0 0" if line.startswith("v 10 ") else " 0 1 0") * line.startswith("v ")
        for line in obj_text(PEBBLES).splitlines()
    ]
    (tmp_path / "set.obj").write_text("\n".join(lines))
    tree, data = gltf_parts(PEBBLES)
    tree["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = 0  # red where x is positive
    (tmp_path / "set.glb").write_bytes(glb_bytes(tree, data))
    for path in (tmp_path / "set.obj", tmp_path / "set.glb"):
        out = path.with_stem("out")
        jostle("strew", path, "pebble", "--on", "floor", "--count", 150, "--density", "color.r", "-o", out)
        assert added(out, PEBBLES)[:, :, 0].mean() == pytest.approx(10 / 3, abs=1.2)


def test_removing_from_an_obj_keeps_what_others_share_and_counts_backward_rightly(jostle, tmp_path):
    text = "o a\nv 0 0 0\nv 1 0 0\nv 0 0 1\nf -3 -2 -1\no b\nv 2 0 2\nvn 0 1 0\nf 2//1 3//1 4//1\n"
    text += "o c\nv -9 0 0\nv 0 0 -9\nf -6 -2 -1\n"
    (path := tmp_path / "set.obj").write_text(text)
    jostle("erase", path, "b", "-o", out := path.with_stem("out"))
    assert out.read_text() == "o a\nv 0 0 0\nv 1 0 0\nv 0 0 1\nf -3 -2 -1\no c\nv -9 0 0\nv 0 0 -9\nf 1 4 5\n"


def test_a_gltf_copy_of_several_meshes_is_one_prop(jostle, tmp_path):
    tree, data = gltf_parts(FLOOR | {"top": ((30, 1, 0), (1, 0.2, 1)), "leg": ((30, 0.5, 0), (0.4, 1, 0.4))})
    tree["nodes"].append({"name": "stool", "children": [1, 2], "scale": [-1, 1, 1]})
    tree["scenes"][0]["nodes"] = [0, 3]
    (path := tmp_path / "set.glb").write_bytes(glb_bytes(tree, data))
    jostle("strew", path, "stool", "--on", "floor", "--count", 5, "-o", out := path.with_stem("out"))
    report = jostle("audit", out, "--whole", "stool", status=1)
    assert (report["props"], kinds(report)) == (7, {"stool": "floating"})


def test_an_instancer_goes_to_prims_and_back(jostle, tmp_path):
    path = write_scene(tmp_path / "set.usda", PEBBLES)
    strewn, apart, again = (path.with_stem(stem) for stem in ("strewn", "apart", "again"))
    jostle("strew", path, "pebble", "post", "--on", "floor", "--count", 12, "-o", strewn)
    assert jostle("to-prims", strewn, "Strew", "-o", apart)["added"] == "/Set/Props"
    assert len(jostle("to-instancer", apart, "Props", "-o", again)["converted"]) == 12
    for other in (apart, again):
        np.testing.assert_allclose(
            *(np.sort(added(one, PEBBLES), axis=0) for one in (strewn, other)), atol=1e-5
        )


def test_drop_beds_and_gives_its_reasons(capfd, tmp_path):
    path = write_scene(tmp_path / "set.usda", INHERITED | {"rock": ((-6, 3, 0), (1, 1, 1))})
    words = ["drop", path, "rock", "lost", "cup", "--fixed", "cup", "--bed", 0.1, "-o", tmp_path / "out.usda"]
    assert main(list(map(str, words))) == 0
    assert capfd.readouterr().out.splitlines()[1:4] == [
        "Left 2 objects in place:",
        "  /Set/lost has nothing beneath it.",
        "  /Set/cup is fixed.",
    ]
    assert boxes(tmp_path / "out.usda")["rock"][0, 1] == pytest.approx(-0.1 * np.sqrt(3), abs=2e-3)


def test_a_heap_that_ran_out_of_steps_says_so_in_our_words(capfd, tmp_path, monkeypatch):
    def restless(*_, **__) -> Outcome:
        return outcome([0], {0: Reason.OUT_OF_STEPS})

    monkeypatch.setattr(Scene, "settle_groups", restless)
    path = write_scene(tmp_path / "set.usda", INHERITED)
    assert main(["settle", str(path), "cup", "-o", str(tmp_path / "out.usda")]) == 0
    said = capfd.readouterr()
    assert "The steps ran out with 1 object still moving: /Set/cup." in said.out
    assert said.err == ""


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("strew pebble post --on floor --weights 1 2 3", "weights has a length of 3"),
        ("strew pebble --on floor --count 2000000", "count is 2000000"),
        ("strew pebble --on floor --max-slope 200", "--max-slope is 200"),
        ("strew pebble --on floor --radius 2", "--centre and --radius"),
        ("strew pebble --on floor --density moss", "floor has no moss"),
        ("strew --on floor", "nothing to copy"),
        ("fill pebble --into post", "inside"),
        ("audit", "--repair and -o"),
        ("audit --repair --meant post sunk", "'sunk'"),
        ("audit --repair --fixed flor", "did you mean"),
        ("to-prims post", "point instance"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(jostle, path, words, cause):
    command, *rest = words.split()
    assert cause in jostle.refuses(command, write_scene(path, PEBBLES), *rest, "-o", path.with_stem("out"))
    assert list(path.parent.iterdir()) == [path]


def test_the_json_of_an_audit_is_strict_and_alone_on_standard_output(capfd, tmp_path):
    assert main(["audit", str(write_scene(tmp_path / "set.obj", INHERITED)), "--json"]) == 1
    report = json.loads(capfd.readouterr().out, parse_constant=pytest.fail)
    assert list(report) == ["version", "unit", "metres_per_unit", "faults", "findings", "props", "skipped"]
