"""Scenes in which many objects have come and gone."""

import gc
import pickle
import weakref

import numpy as np
import pytest

import jostle

POINTS = [(0, 0, 0), (1, 0, 0), (0, 0, 1), (0, 1, 0)]
TRIANGLES = [(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)]


def moved(x, y, z):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def test_a_scene_answers_by_its_old_ids_once_most_objects_are_gone():
    scene, mesh = jostle.Scene(), jostle.Mesh(POINTS, TRIANGLES)
    floor = scene.add(jostle.Mesh([(-9, 0, -9), (-9, 0, 9000), (9000, 0, -9)], [(0, 1, 2)]))
    ids = list(scene.add_many(mesh, [moved(2 * k, 1, 0) for k in range(1000)]))
    findings = scene.audit(fixed=[floor])
    kept = ids[7::400]
    for item in sorted(set(ids) - set(kept)):
        scene.remove(item)
    twin = scene.add(jostle.Mesh(POINTS, TRIANGLES), scene.matrix(kept[1]))

    assert twin == ids[-1] + 1
    with pytest.raises(ValueError, match="was removed"):
        scene.matrix(ids[0])
    for one in (pickle.loads(pickle.dumps(scene)), scene):
        assert one.overlaps() == [(kept[1], twin)]
        assert {(f.id, f.kind) for f in one.audit(fixed=[floor])} == {
            *((item, "floating") for item in kept),
            (twin, "twin"),
        }
        one.remove(twin)
        assert not one.repair(findings)
        assert all(abs(one.matrix(item)[1, 3]) < 1e-3 for item in kept)
        assert one.add(mesh, np.eye(4)) == twin + 1


def test_a_removed_mesh_lets_go_of_its_source():
    class Source:
        def __call__(self, _row):
            return jostle.Mesh(POINTS, TRIANGLES)

    scene, source = jostle.Scene(), Source()
    watcher = weakref.ref(source)
    (below,) = scene.add_on_demand([[(0, 0, 0), (1, 1, 1)]], [np.eye(4)], source)
    above = scene.add(jostle.Mesh(POINTS, TRIANGLES), moved(0, 3, 0))
    del source
    scene.audit()
    with scene.grab([above], carry=True) as drag:
        assert drag.move((0, -2.001, 0)).status in ("blocked", "reached")
    scene.remove(below)
    gc.collect()
    assert watcher() is None
