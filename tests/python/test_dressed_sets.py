"""Drags that a dressed set must not stop: out of ground cover, over tiles and between flush pieces."""

import numpy as np
import pytest

from jostle._shapes import Shape, ball, box, join, lathe, rotation, scaling, sheet, translation

X, Y, Z = np.eye(3)


def drag_through(scene, ids, *waypoints, **options):
    with scene.grab(ids, **options) as drag:
        for start, end in zip([(0, 0, 0), *waypoints], waypoints, strict=False):
            for offset in np.linspace(start, end, 8)[1:]:
                result = drag.move(offset)
    return result


def table():
    legs = [box(0.1, 1, 0.1).under(translation(x, 0.5, z)) for x in (-0.9, 0.9) for z in (-0.4, 0.4)]
    return join(box(2, 0.1, 1).under(translation(0, 1.05, 0)), *legs)


def lay_tiles(scene, bevel):
    """Tiles that are 2 wide, whose tops are at a height of 0."""
    profile = [(0, -0.2), (1, -0.2), (1, -bevel), (1 - bevel, 0), (0, 0)]
    tile = (
        lathe(profile, 4).under(scaling(2**0.5, 1, 2**0.5) @ rotation(Y, 45))
        if bevel
        else box(2, 0.2, 2).under(translation(0, -0.1, 0))
    )
    for x in range(0, 8, 2):
        for z in (-1, 1):
            scene.put(tile, x, 0, z)


@pytest.mark.parametrize("height", [-0.05, 0.05, 0.1, 0.5], ids=["buried", "half-buried", "flush", "inside"])
@pytest.mark.parametrize("way", [2 * Y, 3 * X, (2, 0.5, 1)], ids=["up", "sideways", "aslant"])
def test_a_cube_leaves_a_pebble_that_is_under_it(scene, height, way):
    scene.put(sheet(40))
    scene.put(ball(0.1, 8), 0.1, height, 0)
    cube = scene.put(box(), 0, 0.5, 0)
    assert drag_through(scene, cube, way).status == "reached"


def test_a_pebble_that_is_only_nicked_still_stops_a_slide_and_one_that_was_left_is_solid(scene):
    scene.put(sheet(40))
    nicked, inside = scene.put(box(0.2, 0.2, 0.2), 0.59, 0.2, 0), scene.put(box(0.2, 0.2, 0.2), 0, 0.2, 0)
    cube = scene.put(box(), 0, 0.5, 0)
    assert drag_through(scene, cube, X).blockers == [nicked]
    scene.assert_at(cube, 0, 0.5, 0)
    assert drag_through(scene, cube, -2 * X, (0, 0, 0)).blockers == [inside]


def test_a_cover_with_no_underside_stops_at_what_is_beneath_it(scene):
    points, triangles = box()
    cover = scene.put(Shape(points, triangles[points[triangles][:, :, 1].max(axis=1) > 0]), 0, 0.5, 0)
    crumb = scene.put(box(0.1, 0.1, 0.1), 0, 0.2, 0)
    assert drag_through(scene, cover, X).blockers == [crumb]


def test_a_blade_that_bends_over_a_slat_does_not_hold_it_down(scene):
    scene.put(sheet(40))
    slats = scene.put(join(*[box(2, 0.02, 2).under(translation(0, y, 0)) for y in (0.05, 0.2)]))
    for x in (-0.5, 0, 0.5):
        scene.put(
            Shape(np.array([(0, 0, 0), (0.02, 0, 0), (0.1, 0.12 + x / 10, 0.1)]), np.array([(0, 1, 2)])),
            x,
            0,
            0,
        )
    shelf = scene.put(box(0.2, 0.2, 0.2), 0, 2, 0)  # small too, but it starts clear of this one
    assert drag_through(scene, slats, 5 * Y, within=Y).blockers == [shelf]
    scene.assert_at(slats, 0, 1.69, 0, within=1e-3)


@pytest.mark.parametrize("bevel", [0, 0.02])
@pytest.mark.parametrize("within", [None, [X], [X, Z]])
def test_a_table_with_bedded_feet_rides_onto_the_next_tile(scene, bevel, within):
    lay_tiles(scene, bevel)
    item = scene.put(table(), 0, -0.02, 0)
    drag_through(scene, item, 6 * X, within=within)
    scene.assert_at(item, 6, 0, 0, within=1e-3)
    assert scene.overlaps() == []


def test_a_table_that_is_bedded_deeper_keeps_to_its_line_and_none_climbs_a_step(scene):
    lay_tiles(scene, 0)
    deep = scene.put(table(), 0, -0.05, -1)
    drag_through(scene, deep, 6 * X, within=X)
    scene.assert_at(deep, 0.05, -0.05, -1, within=1e-3)
    scene.put(box(2, 0.015, 2), 4, 0.0075, 1)
    shallow = scene.put(table(), 0, -0.02, 1)
    drag_through(scene, shallow, 6 * X)
    assert scene.position(shallow)[0] == pytest.approx(2.05, abs=1e-3)


@pytest.mark.parametrize("bevel", [0, 0.02])
@pytest.mark.parametrize(
    ("size", "carry"), [(0.01, False), (0.1, False), (0.1, True), (0.7, False), (1.1, False)]
)
def test_a_table_with_something_on_it_crosses_a_joint(scene, bevel, size, carry):
    lay_tiles(scene, bevel)
    item, thing = scene.put(table()), scene.put(box(size, size / 10, size / 5), 0.8, 2, 0)
    scene.drop(thing)
    assert drag_through(scene, item, X, within=X, carry=carry).status == "reached"
    assert scene.overlaps() == []


def test_a_cube_rises_between_two_that_are_flush_with_its_sides(scene):
    scene.put(sheet(9))
    scene.put(box(), -1, 0.5, 0)
    scene.put(box(), 1, 1.5, 0)
    assert drag_through(scene, scene.put(box(), 0, 0.48, 0), 0.5 * Y).status == "reached"


@pytest.mark.parametrize("way", [X, Y, -Z])
def test_a_duplicate_that_is_a_little_out_of_place_can_be_pulled_out(scene, way):
    scene.put(box())
    assert drag_through(scene, scene.put(box(), 0.05, 0.02, -0.01), 3 * way).status == "reached"


def test_an_edit_elsewhere_changes_nothing_for_a_twin_or_a_bedded_prop(scene):
    scene.put(sheet(40))
    scene.put(box(), 0, 0.4, 0)
    copy, far = scene.put(box(), 0, 0.4, 0), scene.put(box(), 9, 9, 9)
    with scene.grab(copy) as drag:
        drag.move((0.3, 0.3, 0))
        scene.set_matrix(far, translation(9, 8, 9))
        assert drag.move((-2, 0, 0)).status == "reached"


def test_a_blocked_event_tells_how_far_it_got(scene):
    scene.put(sheet(40))
    wall, plank = scene.put(box(9, 4, 1), 0, 2, -1.5), scene.put(box(4, 0.2, 0.002), 0, 0.1, 0)
    with scene.grab(plank, give_way=False) as drag:
        result = drag.rotate(Y, 1.5)
    assert (result.blockers, result.gave_up) == ([wall], False)
    assert result.angle == pytest.approx(np.pi / 6, abs=2e-3)
