"""Finding what overlaps, and moving it clear."""

import numpy as np
import pytest

import jostle
from jostle import _shapes as shapes
from jostle._shapes import ball, box, join, rock, rotation, scaling, sheet, translation
from tests.support.heaps import clearance

FLIPPED = rotation((1, 0, 0), 180)


def inside_out(shape):
    return shapes.Shape(shape.points, shape.triangles[:, ::-1])


def socket():
    """Four boards round a hole that a unit cube fits exactly."""
    return join(
        *(box(1, 1, 3).under(np.round(rotation((0, 1, 0), 90 * k)) @ translation(1, 0, 0)) for k in range(4))
    )


PAIRS = {
    "resting": (box(), sheet(9).under(translation(0, -0.5, 0)), False),
    "resting on the back of a sheet": (box(), sheet(9).under(translation(0, -0.5, 0) @ FLIPPED), False),
    "resting inside out": (inside_out(box()), box().under(translation(0.2, -1, 0)), False),
    "side by side": (box(), box().under(translation(1, 0, 0)), False),
    "in by a hair": (box(), box().under(translation(0.9999, 0.1, 0.1)), False),
    "in by a little more": (box(), box().under(translation(0.9996, 0.1, 0.1)), True),
    "exact fit": (box(), socket(), False),
    "tight fit": (box(1.002, 1, 1), socket(), True),
    "standing in a room": (box(), box(9, 9, 9).under(translation(4, 4, 0)), False),
    "tiles that meet": (sheet(1), sheet(1).under(translation(1, 0, 0)), False),
    "tiles that lap": (sheet(1), sheet(1).under(translation(0.7, 0, 0)), True),
    "on a grid": (box(), box().under(translation(0.5, 0, 0)), True),
    "a short wall in a long one": (box(), box(3, 1, 1), True),
    "a panel flush in a wall": (box(0.2, 0.2, 0.2).under(translation(0.4, 0, 0)), box(), True),
    "twins": (rock(1), rock(1), True),
    "twins, one inside out": (box(), inside_out(box()), True),
    "nearly twins": (ball(1, 96), ball(1, 96).under(translation(0.002, 0, 0)), True),
    "fine and shallow": (ball(1, 200).under(translation(0, 0.998, 0)), sheet(1, 150), True),
}


@pytest.mark.parametrize(
    "world", [np.eye(4), translation(1e5, 0, -3e4) @ rotation((1, 2, 3), 40) @ scaling(30)]
)
@pytest.mark.parametrize("name", PAIRS)
def test_overlap_is_told_from_contact(name, world):
    *pair, expected = PAIRS[name]
    for order in (pair, pair[::-1]):
        scene = jostle.Scene(up=world[:3, 1])
        ids = tuple(scene.add(jostle.Mesh(*shape), world) for shape in order)
        assert scene.overlaps() == ([ids] if expected else [])


def test_overlaps_agrees_with_the_referee_on_random_props(scene):
    random = np.random.default_rng(3)
    soups = []
    for k in range(30):
        shape = (rock(0.5, 8, k), box(1, 0.2, 0.5), shapes.ring(0.5, 0.1, 8))[k % 3]
        id = scene.put(shape, *random.uniform(0, 3, 3), turn=rotation(random.normal(size=3), 50 * k))
        soups.append(shape.under(scene.matrix(id)).points[shape.triangles])
    expected = [
        (i, j) for i in range(30) for j in range(i + 1, 30) if clearance(soups[i], soups[j], 0) < -2e-4
    ]
    assert len(expected) > 10
    assert scene.overlaps() == expected


def test_shapes_of_one_group_are_not_compared(scene):
    a, b, c = (scene.put(box(), 0.6 * k, 0.1 * k, 0) for k in range(3))
    assert scene.overlaps([[a, b]]) == [(b, c)]
    with pytest.raises(ValueError, match=r"groups\[1\] holds object 1, which is also in groups\[0\]"):
        scene.overlaps([[a, b], [b, c]])


def test_separate_comes_up_out_of_the_ground_however_deep(scene):
    scene.put(sheet(20))
    scene.put(box(4, 4, 4), 9, 2, 0)
    deep, bedded = scene.put(box(), 0, -0.45, 0), scene.put(box(), 9, 3.6, 0)
    assert scene.separate([deep, bedded]) == [deep, bedded]
    scene.assert_at(deep, 0, 0.5, 0)
    scene.assert_at(bedded, 9, 4.5, 0)


def test_separate_leaves_a_corner_diagonally(scene):
    scene.put(sheet(20))
    scene.put(box(1, 9, 9), -0.5, 4.5, 0)
    scene.put(box(9, 9, 1), 4.5, 4.5, -0.5)
    cube = scene.put(box(), 0.3, 0.5, 0.4)
    assert scene.separate([cube]) == [cube]
    scene.assert_at(cube, 0.5, 0.5, 0.5)


def test_separate_does_not_hide_a_prop_inside_a_solid(scene):
    scene.put(box(2, 2, 2))
    pebble = scene.put(box(0.5, 0.5, 0.5), 0.76, 0, 0)
    scene.separate([pebble])
    scene.assert_at(pebble, 1.25, 0, 0)


def test_the_smaller_one_moves(scene):
    table, cup = scene.put(box(3, 1, 3)), scene.put(box(0.2, 0.2, 0.2), 0, 0.55, 0)
    assert scene.separate([table, cup]) == [table, cup]
    scene.assert_at(table, 0, 0, 0, within=0)
    scene.assert_at(cup, 0, 0.6, 0)


def test_what_cannot_be_freed_is_left_and_left_out(scene):
    scene.put(inside_out(box(1.2, 1.2, 1.2)))
    scene.put(box(0.5, 0.5, 0.5), 0.3, 0.3, 0.3)
    caged, free = scene.put(box()), scene.put(box(), 5, 0, 0)
    assert scene.separate([caged, free]) == [free]
    scene.assert_at(caged, 0, 0, 0, within=0)


def test_a_clump_of_duplicates_comes_apart_above_the_floor(scene):
    scene.put(sheet(40))
    ids = [scene.put(box(), 0, 0.5, 0) for _ in range(9)]
    assert scene.separate(ids) == ids
    places = np.array([scene.position(id) for id in ids])
    assert (places[:, 1] > 0.4999).all()
    assert (np.abs(places[:, None] - places).max(2) + np.eye(9) > 0.9999).all()


def test_a_group_is_separated_as_one(scene):
    scene.put(sheet(20))
    low, high = scene.put(box(), 0, 0.3, 0), scene.put(box(), 0.5, 1, 0)
    assert scene.separate_groups([[low, high]]) == [0]
    scene.assert_at(high, 0.5, 1.2, 0)
