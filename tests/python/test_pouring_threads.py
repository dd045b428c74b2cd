"""Props fall side by side on several threads, and the heap is the one that a single thread makes."""

import threading

import numpy as np
import pytest

import jostle
from jostle._shapes import ball, box, join, lathe, post, ring, rock, sheet, translation
from tests.python.conftest import Set
from tests.python.test_settling import matrices
from tests.support.heaps import judge

FRUIT = join(ball(0.2, 8), post(0.03, 0.15, 5).under(translation(0, 0.18, 0)))
TUB = lathe([(0, 0), (0.9, 0), (0.9, 0.8)], 12)


def heap(call, threads):
    scene = Set(threads=threads)
    scene.put(sheet(40), 0, -0.01, 0)
    tub = scene.put(TUB)
    meshes = [jostle.Mesh(*shape) for shape in (FRUIT, rock(0.2, 8), box(0.3, 0.2, 0.25))]
    if call == "fill":
        return scene, scene.fill(meshes, tub)
    if call == "settle":
        places = [(0.5 * (k % 3 - 1), 1 + 0.6 * (k // 6), 0.5 * (k // 3 % 2 - 0.5)) for k in range(36)]
        return scene, scene.settle(
            [scene.add(meshes[k % 3], translation(*at)) for k, at in enumerate(places)]
        )
    return scene, scene.scatter(meshes, 70, (0, 3, 0), 1.5, upright=call == "upright")


@pytest.mark.parametrize("call", ["scatter", "upright", "settle", "fill"])
def test_the_heap_is_the_same_on_any_number_of_threads(call):
    scene, ids = heap(call, 1)
    for threads in (2, 5):
        other, other_ids = heap(call, threads)
        assert list(other_ids) == list(ids)
        np.testing.assert_array_equal(matrices(other, ids), matrices(scene, ids))
    if call == "scatter":
        crossing, gap = judge([scene.soup(id) for id in ids], np.vstack([scene.soup(0), scene.soup(1)]), 1e-3)
        assert crossing == 0
        assert gap < 3e-4


def test_rings_that_fall_side_by_side_are_never_linked(scene):
    scene.put(sheet(60))
    scene.put(lathe([(0, 0.01), (2.5, 4)], 12))
    ids = scene.scatter([jostle.Mesh(*ring(0.3, 0.02, 12))], 50, (0, 6, 0), 1.8)
    angles = np.linspace(0, 2 * np.pi, 49)
    circle = np.stack([0.28 * np.cos(angles), 0 * angles, 0.28 * np.sin(angles), 1 + 0 * angles])
    poses = matrices(scene, ids)
    for k, pose in enumerate(poses):
        # A linked ring passes once through the disc that this one spans.
        x, y, z, _ = (np.linalg.inv(pose) @ np.delete(poses, k, axis=0) @ circle).transpose(1, 0, 2)
        passes = (y[:, 1:] * y[:, :-1] < 0) & (np.hypot(x, z)[:, 1:] < 0.22)
        near_rim = (y[:, 1:] * y[:, :-1] < 0) & (abs(np.hypot(x, z)[:, 1:] - 0.29) <= 0.07)
        assert not (passes.sum(axis=1) % 2 == 1)[~near_rim.any(axis=1)].any()


def test_ground_on_demand_is_asked_for_on_the_callers_thread():
    def pour(threads):
        def source(_):
            askers.add(threading.get_ident())
            return jostle.Mesh(*box())

        scene = jostle.Scene(threads=threads)
        tiles = [translation(x, 0, z) for x in range(-8, 9) for z in range(-8, 9)]
        scene.add_on_demand([[(-0.5,) * 3, (0.5,) * 3]] * len(tiles), tiles, source)
        return matrices(scene, scene.scatter([jostle.Mesh(*FRUIT)], 150, (0, 2, 0), 6))

    askers = set()
    np.testing.assert_array_equal(pour(4), pour(1))
    assert askers == {threading.get_ident()}
