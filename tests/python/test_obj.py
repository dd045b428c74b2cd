"""OBJ as people save it, and edits that touch nothing else."""

import re

import numpy as np
import pytest
from file_tools import obj_text

from jostle._files import open_document
from jostle._shapes import rotation, translation

CLEAN = obj_text()
MOVE = translation(1, 2, 3) @ rotation((0, 0, 1), 90)


def backward(text):
    lines, seen = [], 0
    for line in text.splitlines():
        seen += line.startswith("v ")
        lines.append(re.sub(r"(\d+)/\d+/\d+", lambda m, n=seen: f"{int(m[1]) - n - 1}/-1/-1", line))
    return "\n".join(lines)


VARIANTS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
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
