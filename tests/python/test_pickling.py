"""Pickles and copies give the same results as their originals, and share what those shared."""

import copy
import dataclasses
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import jostle
from jostle import _stored
from jostle._shapes import box, sheet, translation
from tests.support.everything import everything, scene_with_gaps


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(ours, jostle.Mesh):
        assert_same([ours.points, ours.triangles], [theirs.points, theirs.triangles])
    elif dataclasses.is_dataclass(ours):
        for name in (field.name for field in dataclasses.fields(ours) if field.repr):
            assert_same(getattr(ours, name), getattr(theirs, name))
    elif isinstance(ours, list | tuple):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
        assert getattr(ours, "reasons", None) == getattr(theirs, "reasons", None)
    else:
        np.testing.assert_array_equal(ours, theirs)


def results_of(things):
    scene, school, body = things["scene"], things["school"], things["body"]
    take = [school.at(2.5), school.spray(2.5), school.misses(0, 2), school.target(), school.up]
    shaped = body.shape(school.postures(2.5))
    settled = scene.settle([2, 4, 5])
    poses = [(id, scene.matrix(id)) for id in scene.ids()]
    return [take, shaped, settled, poses, scene.up, scene.add(scene.mesh(2)), things["shot"].checksum()]


def stored_sample(_):
    pytest.importorskip("numpy._core", reason="this NumPy cannot read the pickled arrays of NumPy 2")
    return pickle.loads(Path(__file__).with_name("version-1.pickle").read_bytes())


@pytest.mark.parametrize("duplicate", [pickled, copy.deepcopy, stored_sample])
def test_a_duplicate_gives_the_same_bits_and_shares_as_before(duplicate):
    original = everything()
    original["school"].at(3)
    twin = duplicate(original)
    assert twin["scene"].ids().tolist() == [1, 2, 4, 5]
    assert twin["scene"].mesh(2) == twin["scene"].mesh(4) != twin["scene"].mesh(5)
    assert_same(results_of(twin), results_of(original))

    # The school still follows the edits of its own leader, and of no other.
    before = original["school"].at(2.5)
    edit = jostle.ShotDescription(
        settings={"count": 3, "start": (0, -2, -5), "threads": 1}, target=([0], [(6, -2, 2)])
    )
    assert twin["shot"].update(edit)
    assert_same(original["school"].at(2.5), before)
    assert not np.array_equal(twin["school"].at(2.5).positions, before.positions)
    original["shot"].update(edit)
    assert_same(twin["school"].at(2.5), original["school"].at(2.5))
    assert twin["shot"].revision == 2


def test_a_shallow_copy_can_be_edited_by_itself():
    things = everything()
    scene, school, shot = (copy.copy(things[name]) for name in ("scene", "school", "shot"))
    assert scene.mesh(2) == things["scene"].mesh(2) == copy.copy(scene.mesh(2))
    assert_same(school.at(1), things["school"].at(1))
    scene.remove(2)
    school.set_target([0], [(-9, -2, 0)])
    shot.update(jostle.ShotDescription(settings={"count": 3, "start": (0, -2, -5), "threads": 1}))
    assert_same(results_of(things), results_of(everything()))


def test_a_school_keeps_its_scene_as_it_stood():
    things = everything()
    things["scene"].remove(2)
    assert_same(pickled(things["school"]).at(2), everything()["school"].at(2))


def test_a_mesh_that_many_hold_is_stored_once():
    mesh = jostle.Mesh(*sheet(10, 30))
    scenes = [jostle.Scene() for _ in range(5)]
    for scene in scenes:
        scene.add_on_demand([[(-5, 0, -5), (5, 0, 5)]], [translation(0, -9, 0)], lambda _: mesh)
        scene.add(mesh, translation(0, -9, 0))
    things = scenes, jostle.School(2, scene=scenes[0]), mesh
    assert len(pickle.dumps(things)) < 1.2 * len(pickle.dumps(mesh))
    scenes_there, _, mesh_there = pickled(things)
    assert {scene.mesh(1) for scene in scenes_there} == {mesh_there}


def test_copying_loads_no_mesh_on_demand():
    scene, asked = jostle.Scene(), []
    scene.add_on_demand([[(-1,) * 3, (1,) * 3]], [np.eye(4)], asked.append)
    twin = copy.deepcopy(scene)
    del scene
    assert not asked
    assert twin.cast((0, 5, 0), (0, -1, 0)) is None
    assert asked == [0]


class Kitchen(jostle.Scene):
    pass


def test_a_subclass_keeps_its_type_and_attributes():
    scene = Kitchen()
    scene.name, scene.itself = "kitchen", scene
    twin = pickled(scene)
    assert (type(twin), twin.name, twin.itself) == (type(scene), "kitchen", twin)


def test_results_can_come_back_from_a_worker():
    scene, school = scene_with_gaps(), jostle.School(9, leap_rate=2)
    with scene.grab([2], record=True) as drag:
        moved = drag.move((0, -20, 0))
    findings = scene.audit()
    results = [moved, findings, scene.cast((4, 9, 3), (0, -1, 0)), scene.plumb_line([4]), scene.drop([1, 4])]
    results += [scene.repair(findings), school.at(2), school.splashes(0, 2), school.spray(2)]
    results += [jostle.spray_shapes(), jostle.replay(drag.recording()).events]
    assert_same(pickled(results), results)
    poses = jostle.PoseSet(jostle.FishLook.flying_fish(textured=False).body, 40)
    assert_same(pickled(poses).postures, poses.postures)
    assert isinstance(pickled(jostle.Cancelled("cancelled")), jostle.Cancelled)
    with pytest.raises(ValueError, match="no school"):
        _ = pickled(jostle.Shot()).school


def test_a_drag_is_refused_but_its_scene_is_taken_as_it_stands():
    scene = jostle.Scene()
    cube = scene.add(jostle.Mesh(*box()))
    with scene.grab([cube]) as drag:
        drag.move((1, 0, 0))
        with pytest.raises(TypeError, match="a drag cannot be pickled"):
            pickle.dumps(drag)
        twin = pickled(scene)
    np.testing.assert_array_equal(twin.matrix(cube), translation(1, 0, 0))
    twin.remove(cube)


def test_a_newer_pickle_is_refused(monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(_stored, "VERSION", 2)
        data = pickle.dumps(scene_with_gaps())
    with pytest.raises(ValueError, match=r"Scene is of version 2.*use a newer Jostle"):
        pickle.loads(data)


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("scene", {"ids": [1, 4, 2, 5]}, r"ids\[2\] is 2"),
        ("scene", {"next_id": 5}, "next_id"),
        ("scene", {"mesh_indices": [0, 1, 1, 3]}, "3 meshes"),
        ("scene", {"matrices": np.full((4, 4, 4), np.nan)}, r"matrices\[0\]"),
        ("scene", {"meshes": [None]}, "must be a jostle.Mesh"),
        ("school", {"settings": {"count": -1}}, "count"),
        ("school", {"keys": 3}, "items"),
        ("shot", {"school": "tuna"}, "_handle"),
    ],
)
def test_a_damaged_pickle_is_refused(name, changes, cause):
    blank, arguments, (fields, attributes) = everything()[name].__reduce__()
    with pytest.raises(ValueError, match=f"is damaged.*{cause}"):
        blank(*arguments).__setstate__((fields | changes, attributes))


def test_a_school_of_another_motion_says_so():
    blank, arguments, (fields, attributes) = jostle.School(2).__reduce__()
    with pytest.warns(UserWarning, match=re.escape(jostle.motion_notice(1))):
        blank(*arguments).__setstate__((fields | {"motion": 1}, attributes))
