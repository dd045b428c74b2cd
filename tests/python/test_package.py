"""What the package takes, what it refuses, and what it needs."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from file_tools import write_scene

import jostle
from jostle._shapes import ball, box, sheet, translation

POINTS, TRIANGLES = box()
HOLED = POINTS.copy()
HOLED[3, 1] = np.nan


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: jostle.Mesh(HOLED, TRIANGLES), "points[3][1] is nan"),
        (lambda s: jostle.Mesh(POINTS * 1e30, TRIANGLES), "beyond the limit"),
        (lambda s: jostle.Mesh(POINTS, [(0, 1, 2), (0, -1, 2)]), "triangles[1][1] is -1"),
        (lambda s: jostle.Mesh(POINTS, [(0, 1, 2**32)]), "triangles[0][2] is 4294967296"),
        (lambda s: jostle.Mesh(POINTS, [(0, 1.5, 2)]), "triangles[0][1] is 1.5"),
        (lambda s: jostle.Mesh(POINTS, [(0, 1, 2), (0, 1)]), "triangles is not a regular array"),
        (lambda s: jostle.Mesh(POINTS.T, TRIANGLES), "points has shape (3, 8)"),
        (lambda s: jostle.Mesh(None, TRIANGLES), "points must be real numbers"),
        (lambda s: s.add(box()), "mesh must be a jostle.Mesh"),
        (lambda s: s.set_matrix(0, translation(1, 2, 3).T), "transposed"),
        (lambda s: s.add_many(s.mesh(0), [np.eye(4), np.eye(4) * np.nan]), "matrices[1][0][0]"),
        (lambda s: s.matrix(7), "id is 7"),
        (lambda s: s.matrix("chair"), "id must be real numbers"),
        (lambda s: s.remove(2**70), "id is"),
        (lambda s: s.drop([0, 7]), "ids[1] is 7"),
        (lambda s: s.grab([]), "ids is empty"),
        (lambda s: s.grab(0, ignore=[5]), "ignore[0] is 5"),
        (lambda s: s.grab(0, within=[(1, 0, 0), (-2, 0, 0)]), "within[1] is parallel"),
        (lambda s: s.grab(0, within=np.eye(3)), "within has 3"),
        (lambda s: s.grab(0, sink=-1), "sink is -1"),
        (lambda s: s.grab(0, snap=(1, -1, 0)), "snap[1]"),
        (lambda s: s.grab(0, pivot=(0, np.inf, 0)), "pivot[1] is inf"),
        (lambda s: s.grab(0).move((1, 2)), "offset has shape (2,)"),
        (lambda s: s.grab(0).rotate((0, 0, 0), 1), "axis has no length"),
        (lambda s: s.grab(0).rotate((0, 1, 0), np.nan), "angle is nan"),
        (lambda s: s.grab(0).scale((1, 0, 1)), "factor[1] is 0"),
        (lambda s: jostle.preview(s, (1, 1, 1), (0, 0, 0), width=10**6), "width"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(scene, call, message):
    cube = scene.put(box())
    with pytest.raises(ValueError, match=re.escape(message)):
        call(scene)
    assert list(scene.ids()) == [cube]
    np.testing.assert_array_equal(scene.matrix(cube), np.eye(4))


def test_an_open_drag_guards_what_it_holds(scene):
    cube, other = scene.put(box()), scene.put(box(), 5, 0, 0)
    with scene.grab(cube) as drag:
        for call in (
            scene.remove,
            lambda id: scene.set_matrix(id, np.eye(4)),
            scene.drop,
            lambda _: scene.grab(other),
        ):
            with pytest.raises(ValueError, match="open drag"):
                call(cube)
        assert drag.move((1, 0, 0)).status == "reached"
    for call in (lambda: drag.move((0, 0, 0)), drag.cancel, drag.__enter__):
        with pytest.raises(ValueError, match="has ended"):
            call()
    scene.remove(cube)
    with pytest.raises(ValueError, match="was removed"):
        scene.matrix(cube)
    assert scene.put(box()) > other


def test_an_exception_cancels_the_drag(scene):
    cube = scene.put(box())

    def gesture():
        with scene.grab(cube) as drag:
            drag.rotate((1, 2, 3), 1)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gesture()
    np.testing.assert_array_equal(scene.matrix(cube), np.eye(4))


@pytest.mark.parametrize("dtype", [np.float16, ">f4", np.int8, np.uint64, np.float64])
def test_any_numeric_type_and_stride_is_taken(scene, dtype):
    points, triangles = (np.asfortranarray(a.astype(dtype))[::-1][::-1] for a in (2 * POINTS + 1, TRIANGLES))
    points.flags.writeable = False
    mesh = jostle.Mesh(points, triangles)
    ids = scene.add_many(mesh, np.broadcast_to(np.eye(4, dtype=dtype), (3, 4, 4)))
    np.testing.assert_array_equal(scene.mesh(ids[2]).points, 2 * POINTS + 1)
    np.testing.assert_array_equal(mesh.triangles, TRIANGLES)
    assert {scene.mesh(id) for id in ids} == {mesh}


def test_threads_share_a_mesh():
    mesh = jostle.Mesh(*ball(1, 160))

    def land(_):
        scene = jostle.Scene()
        scene.add(mesh)
        upper = scene.add(mesh, translation(0, 5, 0))
        scene.drop(upper)
        return scene.matrix(upper)[1, 3]

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(list(pool.map(land, range(8))), 2, atol=1e-3)


def test_a_preview_shows_the_object_in_its_colour(scene):
    scene.put(sheet(50))
    cube = scene.put(box(), 0, 0.5, 0)
    image = jostle.preview(scene, (3, 3, 3), (0, 0.5, 0), colours={cube: (1, 0, 0)}, width=40, height=30)
    assert image.shape == (30, 40, 3)
    assert image[13, 20, 0] > 150 > 60 > image[13, 20, 1]
    assert image[0, 0, 1] > 150


def test_the_package_ships_the_engine_s_types():
    stub = Path(jostle.__file__).with_name("_engine.pyi").read_text()
    assert "class Scene:" in stub


def test_importing_needs_only_numpy():
    code = "import sys, numpy; old = set(sys.modules); import jostle; print(*set(sys.modules) - old)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {name.split(".")[0] for name in loaded.split()} - sys.stdlib_module_names <= {"jostle", "numpy"}


def test_obj_and_gltf_are_read_without_usd(tmp_path):
    files = [write_scene(tmp_path / name) for name in ("set.obj", "set.glb")]
    code = """
import sys, pathlib
sys.modules["pxr"] = None
from jostle._binding import Binding
from jostle._files import open_document
for file in sys.argv[1:]:
    print(*Binding(open_document(pathlib.Path(file)).layout).overlaps())
"""
    found = subprocess.run(
        [sys.executable, "-c", code, *files], stdout=subprocess.PIPE, text=True, check=True
    )
    assert found.stdout.replace("/", "").splitlines() == ["('crate', 'stray')"] * 2
