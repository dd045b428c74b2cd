"""OBJ as people save it, and edits that touch nothing else."""

import dataclasses
import re

import numpy as np
import pytest
from file_tools import obj_text

from jostle._binding import Binding
from jostle._files import open_document
from jostle._layout import Prop
from jostle._layout.model import Material, Model, Texture
from jostle._layout.names import find
from jostle._shapes import rotation, translation

CLEAN = obj_text()
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n"
MOVE = translation(1, 2, 3) @ rotation((0, 0, 1), 90)


def backward(text):
    lines, seen = [], 0
    for line in text.splitlines():
        seen += line.startswith("v ")
        lines.append(re.sub(r"(\d+)/\d+/\d+", lambda m, n=seen: f"{int(m[1]) - n - 1}/-1/-1", line))
    return "\n".join(lines)


VARIANTS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "closing nul": CLEAN.encode() + b"\0",
    "closing ctrl+z": CLEAN.rstrip().encode() + b"\x1a\r\n",
    "cr": CLEAN.replace("\n", "\r").encode(),
    "mark": CLEAN.partition("mtl\n")[2].encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("é", "e\u0301").encode(),
    "negative": backward(CLEAN).encode(),
    "groups": CLEAN.replace("\no ", "\ng ").encode(),
    "tabs": re.sub(r"(?m)^[vf].*", lambda m: "  " + m[0].replace(" ", " \t") + " # note", CLEAN).encode(),
    "continued": re.sub(r"(?m)^([vf] \S+) ", "\\1 \\\\\n", CLEAN).encode(),
    "colours": re.sub(r"(?m)^(v .*)", r"\1 1 0.5 0", CLEAN).encode(),
    "commas": CLEAN.replace(".5", ",5").encode(),
    "no texture": re.sub(r"/\d+/", "//", CLEAN).encode(),
    "folder in a comment": CLEAN.replace("o crate", "# from C:\\sets\\\no crate").encode(),
}


def read(path, data):
    path.write_bytes(data)
    return open_document(path)


def soups(layout):
    return np.array([mesh.points[mesh.triangles] for mesh in layout.meshes])


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_and_edit_as_the_clean_file_does(tmp_path, variant):
    clean, document = (
        read(tmp_path / "a.obj", CLEAN.encode()).layout,
        read(tmp_path / "b.OBJ", VARIANTS[variant]),
    )
    assert (document.layout.names, document.layout.skipped) == (clean.names, [])
    np.testing.assert_array_equal(soups(document.layout), soups(clean))
    document.save(out := tmp_path / "out.obj")
    assert out.read_bytes() == VARIANTS[variant]
    document.move({"café table": MOVE})
    document.save(out)
    expected = soups(clean)
    expected[1] = expected[1] @ MOVE[:3, :3].T + MOVE[:3, 3]
    np.testing.assert_allclose(soups(open_document(out).layout), expected, atol=1e-9)


def test_only_the_moved_vertices_and_normals_change(tmp_path):
    document = read(tmp_path / "a.obj", VARIANTS["colours"])
    document.move({"crate": MOVE})
    document.save(out := tmp_path / "out.obj")
    pairs = zip(VARIANTS["colours"].splitlines(), out.read_bytes().splitlines(), strict=True)
    *vertices, normal = (new for old, new in pairs if new != old)
    assert [line.endswith(b" 1 0.5 0") for line in vertices] == [True] * 8
    np.testing.assert_allclose(np.array(normal.split()[1:], float), (0, 1, 0), atol=1e-9)


def test_what_objects_share_is_split(tmp_path):
    text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvn 1 0 0\ng a\nf 1//1 2//1 3//1\ng b\nf 2//1 4//1 3//1\nl 1 4"
    document = read(tmp_path / "a.obj", text.encode())
    before = soups(document.layout)
    document.move({"a": MOVE})
    document.save(out := tmp_path / "out.obj")
    after = open_document(out).layout
    np.testing.assert_allclose(soups(after), [before[0] @ MOVE[:3, :3].T + MOVE[:3, 3], before[1]], atol=1e-9)
    assert [set(re.findall(r"//(\d)", line)) for line in re.findall("f .*", out.read_text())] == [
        {"2"},
        {"1"},
    ]
    assert "lines have no surface" in after.skipped[0]


def test_materials_are_found_from_another_folder(tmp_path):
    (tmp_path / "set.mtl").touch()
    (tmp_path / "out").mkdir()
    read(tmp_path / "a.obj", CLEAN.encode()).save(out := tmp_path / "out/a.obj")
    assert "mtllib ../set.mtl\n" in out.read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("v 1 2", "line 5 does not have three numbers"),
        ("v 1 2 nan", "line 5 is not finite"),
        ("f 1 2 0", "line 5 uses a vertex"),
        ("f 1 2 -4", "line 5 uses a vertex"),
        ("f 1 2 x", "line 5 has a corner"),
        ("f 1 2 3/1/1/1", "line 5 has a corner"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "a.obj", f"v 0 0 0\nv 1 \\\n0 0\nv 0 1 0\n{line}\n".encode())


def test_the_groups_of_a_lone_object_are_its_parts(tmp_path):
    document = read(tmp_path / "a.obj", b"o set\n" + VARIANTS["groups"])
    assert document.layout.names[2] == "set/crate"
    document.move({"set": translation(0, 1, 0)})
    document.save(out := tmp_path / "out.obj")
    np.testing.assert_allclose(soups(open_document(out).layout), np.add(soups(document.layout), (0, 1, 0)))


@pytest.mark.parametrize("name", ["é", "Tür", "€5", "Cœur d\u2019or", "ÉTÉ", "½"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_accent_in_a_small_file_is_read_and_kept(tmp_path, name, encoding):
    data = f"o {name}\n{TRIANGLE}".encode(encoding)
    document = read(tmp_path / "a.obj", data)
    document.save(out := tmp_path / "out.obj")
    assert (document.layout.names, out.read_bytes()) == ([name], data)


def test_bytes_that_no_windows_text_has_are_kept(tmp_path):
    read(tmp_path / "a.obj", data := b"# \x81\x8d\x90\n" + TRIANGLE.encode()).save(
        out := tmp_path / "out.obj"
    )
    assert out.read_bytes() == data


def copied(document, prop, out):
    document.add("heap", [prop], np.zeros(2, int), np.array([translation(5, 0, 0), translation(9, 0, 0)]))
    document.save(out)
    return open_document(out)


def own_prop(document, name):
    return Prop(name, document.layout.meshes[document.layout.rows(name)[0]], name)


ZBRUSH = (
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\n#MRGB ffff0000ff00ff00\n#MRGB ff0000ffffffffff\n"
    "g a\nf 1 2 3\ng b\nf 2 4 3\n\0"
)


@pytest.mark.parametrize("edit", ["move", "remove", "move and remove", "copy"])
def test_polypaint_stays_with_its_vertices(tmp_path, edit):
    document, out = read(tmp_path / "a.obj", ZBRUSH.encode()), tmp_path / "out.obj"
    if "move" in edit.split():
        document.move({"b": MOVE})
    if "remove" in edit:
        document.remove(["a"])
    result = copied(document, own_prop(document, "b"), out) if edit == "copy" else None
    document.save(out)
    part = (result or open_document(out)).model().parts[-1]
    np.testing.assert_allclose(part.colours[:, :3], [(0, 1, 0), (1, 1, 1), (0, 0, 1)])
    text = out.read_text()
    assert len("".join(re.findall(r"#MRGB (\w+)", text))) == 8 * len(re.findall(r"(?m)^v ", text))
    assert text.index("\0") == len(text) - 1


def test_polypaint_is_a_density_mask(tmp_path):
    assert read(tmp_path / "a.obj", ZBRUSH.encode()).painted("a", "color.g").values.tolist() == [0, 1, 0]


def test_each_word_of_a_group_is_a_name_and_so_is_the_line(tmp_path):
    text = "".join(f"g {line}\n{TRIANGLE}" for line in ("old chair", "new chair", "old rug"))
    layout = read(tmp_path / "a.obj", text.encode()).layout
    assert find(layout, ["new chair"]) == find(layout, ["new"]) == ["new chair"]
    assert find(layout, ["old"]) == ["old chair", "old rug"]


def test_maya_s_groups_hold_their_meshes(tmp_path):
    text = "".join(
        f"g default\n{TRIANGLE}".replace("f ", f"g {one}\nf ") for one in ("Cup Tray", "Tray Jug", "Mat")
    )
    layout = read(tmp_path / "a.obj", text.encode()).layout
    assert layout.names == ["Tray/Cup", "Tray/Jug", "Mat"]
    assert find(layout, ["Tray"]) == ["Tray"]
    assert find(layout, ["Cup Tray"]) == ["Tray/Cup"]


def test_copies_keep_their_smoothing_groups(tmp_path):
    roof = "o roof\nv 0 0 0\nv 0 0 1\nv 1 1 0\nv -1 1 0\ns 4\nf 1 2 3\nf 2 1 4\ns off\nf 1 3 4\n"
    document = read(tmp_path / "a.obj", roof.encode())
    result = copied(document, own_prop(document, "roof"), out := tmp_path / "out.obj")
    assert re.findall(r"(?m)^s (.*)", out.read_text()) == ["4", "off"] * 3
    np.testing.assert_allclose(result.model().parts[-1].normals[[0, 6]], [(0, 1, 0), (0, 0, 1)], atol=1e-12)


@pytest.mark.parametrize(
    "written", ["my set.mtl b.mtl", '"my set.mtl" b.mtl # two', r"C:\art\my set.mtl b.mtl"]
)
def test_libraries_with_spaces_are_found_from_another_folder(tmp_path, written):
    for name in ("my set.mtl", "b.mtl"):
        (tmp_path / name).touch()
    (tmp_path / "out").mkdir()
    read(tmp_path / "a.obj", f"mtllib {written}\n{TRIANGLE}".encode()).save(out := tmp_path / "out/a.obj")
    assert out.read_text() == f"mtllib ../my set.mtl\nmtllib ../b.mtl\n{TRIANGLE}"


def tiled(folder):
    (folder / "tile.mtl").write_text(
        "newmtl glaze\nKd 0 0 0\nKs 0.125 0 0\nTr 0.25\nPm 0.5\nNs 90\n"
        "map_Kd -s 2 3 1 -o 0.5 -clamp on maps\\blue 2.png\nmap_Pr -imfchan g rough.png\n"
    )
    faces = (
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.5\nvt 1\nusemtl glaze\nf 1/1 2/2 3/1\nusemtl lost\nf 3 2 1\n"
    )
    return read(folder / "tile.obj", f"mtllib tile.mtl\n{faces}".encode()).model()


def test_a_model_has_the_looks_of_its_library(tmp_path):
    (part,) = (model := tiled(tmp_path)).parts
    glaze, colour = part.materials[0], part.materials[0].textures["colour"]
    assert (glaze.colour, glaze.opacity, glaze.metallic) == ((1, 1, 1), 0.75, 0.5)
    assert (colour.file, colour.wraps[0]) == (tmp_path / "maps/blue 2.png", "clamp")
    assert (colour.transform, glaze.textures["roughness"].channel) == (((2, 0, 0.5), (0, 3, 0)), "g")
    assert (part.uvs[:2].tolist(), part.face_materials.tolist()) == ([[0.25, 0.5], [1, 0]], [0, 1])
    assert "blue 2.png is missing" in model.notes[0]
    assert "lost is plain grey" in model.notes[-1]


def test_another_file_s_materials_go_into_a_library_beside_the_result(tmp_path):
    (out := tmp_path / "out").mkdir()
    (part,) = tiled(tmp_path).parts
    held = Material("new gold", (1, 0.5, 0), textures={"colour": Texture("gold.png", data=b"picture")})
    model = Model((dataclasses.replace(part, materials=(part.materials[0], held)),))
    scene = read(tmp_path / "a.obj", f"vt 0 0\nusemtl glaze\n{TRIANGLE}".encode())
    copy = copied(scene, Prop("tile", model.geometry(), model=model), out / "b.obj").model().parts[-1]
    assert [one.name for one in copy.materials] == ["glaze_2", "new_gold"]
    np.testing.assert_array_equal(copy.uvs, part.uvs)
    lines = set((out / "b.mtl").read_text().splitlines())
    assert {"Ks 0.125 0 0", "map_Kd -s 2 3 1 -o 0.5 -clamp on ../maps/blue 2.png"} < lines
    assert {"Kd 1 0.5 0", "map_Kd b_textures/gold.png"} < lines
    assert (out / "b_textures/gold.png").read_bytes() == b"picture"


def test_the_first_library_of_a_result_holds_every_material(tmp_path):
    (out := tmp_path / "out").mkdir()
    (part,) = tiled(tmp_path).parts
    model = Model((dataclasses.replace(part, materials=(Material("gold"), Material("tin"))),))
    copied(open_document(tmp_path / "tile.obj"), Prop("coin", model.geometry(), model=model), out / "b.obj")
    assert re.findall(r"mtllib (.*)", (out / "b.obj").read_text()) == ["b.mtl", "../tile.mtl"]
    library = (out / "b.mtl").read_text()
    assert re.findall(r"newmtl (.*)", library) == ["gold", "tin", "glaze"]
    assert "map_Pr -imfchan g ../rough.png" in library


def test_a_result_never_replaces_a_picture_of_its_scene(tmp_path):
    (picture := tmp_path / "b_textures/gold.png").parent.mkdir()
    picture.write_bytes(b"the scene's")
    (tmp_path / "a.mtl").write_text("newmtl old\nmap_Kd b_textures/gold.png\n")
    (part,) = tiled(tmp_path).parts
    new = Material("new", textures={"colour": Texture("gold.png", data=b"the prop's")})
    model = Model((dataclasses.replace(part, materials=(new, new)),))
    scene = read(tmp_path / "a.obj", f"mtllib a.mtl\nusemtl old\n{TRIANGLE}".encode())
    copied(scene, Prop("coin", model.geometry(), model=model), tmp_path / "b.obj")
    assert picture.read_bytes() == b"the scene's"
    assert "map_Kd b_textures/gold_2.png" in (tmp_path / "b.mtl").read_text()


def test_a_link_to_an_obj_finds_its_materials(tmp_path):
    (library := tmp_path / "library").mkdir()
    tiled(library)
    try:
        (link := tmp_path / "latest.obj").symlink_to(library / "tile.obj")
    except OSError:
        pytest.skip("this user may not make links")
    open_document(link).save(out := tmp_path / "out.obj")
    assert out.read_text().startswith("mtllib library/tile.mtl\n")


@pytest.mark.parametrize("ending", ["", "\n", " \\\n", " \\\r", " \\\r\n\0"])
def test_copies_never_join_the_last_line(tmp_path, ending):
    document = read(tmp_path / "a.obj", f"o a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3{ending}".encode())
    geometry, origin = Binding(document.layout).prop("a")
    document.add("heap", [Prop("a", geometry, "a", origin)], np.zeros(1, int), MOVE[None])
    document.save(out := tmp_path / "out.obj")
    assert open_document(out).layout.names == ["a", "heap_0_a"]
