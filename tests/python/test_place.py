"""Seating a prop under the cursor. The right answers follow from plain geometry."""

import numpy as np
import pytest

import jostle
from jostle._shapes import box, join, lathe, post, ring, rotation, sheet, translation

X, Y, Z = np.eye(3)
EYE = np.array([2.0, 9, 12])


def place(scene, ids, *points, eye=EYE, align=False, spin=0, **options):
    with scene.grab(ids, **options) as drag:
        return [drag.place(eye, np.subtract(point, eye), align, spin) for point in points][-1]


def test_a_prop_hops_from_the_floor_to_a_table_and_sits_exactly_on_the_point(scene):
    scene.put(sheet(40))
    table = scene.put(box(4, 0.2, 4), 0, 1.9, 0)
    cube = scene.put(box().under(translation(7, 3, 0)), -12, -2.5, 0)  # its pivot is far from its shape
    result = place(scene, cube, (-4, 0, 4), (0.5, 2, 0.25))
    scene.assert_at(cube, -6.5, -0.5, 0.25, within=1e-9)
    assert (result.status, result.touched, result.gave_up) == ("reached", [table], False)


def test_in_a_corner_it_gives_way_to_both_sides_and_stands_on_the_floor(scene):
    floor, wall = scene.put(sheet(40)), scene.put(box(20, 4, 0.5), 0, 2, -0.25)
    neighbour, counter = scene.put(box(2, 1, 2), -1, 0.5, 1), scene.put(box(3, 1, 2), 8, 0.5, 8)
    result = place(scene, counter, (1.3, 0.04, 0))
    scene.assert_at(counter, 1.5, 0.5, 1, within=1e-3)
    assert (result.status, result.touched) == ("blocked", [floor, wall, neighbour])


def test_it_stays_on_this_side_of_a_shelf_though_the_top_is_nearer(scene):
    scene.put(sheet(40))
    scene.put(box(6, 0.1, 6), 0, 0.65, 0)
    cube = scene.put(box(), 8, 0.5, 8)
    place(scene, cube, (0, 0, 2.5), eye=(0, 1.5, 12))
    scene.assert_at(cube, 0, 0.5, 3.5)


def test_with_no_surface_or_no_room_it_stays_and_touches_nothing(scene):
    scene.put(sheet(40))
    scene.put(box(20, 0.1, 20), 0, 0.65, 0)
    cube = scene.put(box(), 15, 0.5, 0)
    for point, eye in [((0, 50, 0), EYE), ((0, 0, 0), (0, 0.5, 12))]:
        result = place(scene, cube, point, eye=eye)
        assert (result.status, result.touched, result.gave_up) == ("blocked", [], False)
        scene.assert_at(cube, 15, 0.5, 0, within=0)


@pytest.mark.parametrize("height", [1.1, 1.5, 1.9])
def test_aimed_at_the_back_of_a_cupboard_it_goes_onto_the_shelf(scene, height):
    shelves = [box(4, 0.05, 4).under(translation(0, y, 0)) for y in (0.975, 2.025)]
    scene.put(join(*shelves, box(4, 3, 0.1).under(translation(0, 1.5, -2.05))))
    jar = scene.put(box(0.5, 0.9, 0.5), 9, 0, 0)
    place(scene, jar, (0, height, -2), eye=(0, 1.5, 12))
    scene.assert_at(jar, 0, 1.45, -1.75)


def test_aimed_under_an_overhang_it_goes_beside_it(scene):
    scene.put(sheet(40))
    scene.put(lathe([(0, 0), (0.2, 0), (0.5, 0.3), (0, 0.3)], 4))
    jar = scene.put(box(0.5, 1, 0.5), 9, 0.5, 0)
    assert place(scene, jar, (0.15, 0.1, 0.15), eye=(9, 1, 9)).touched
    assert np.linalg.norm(scene.position(jar) - (0.15, 0.6, 0.15)) < 0.6
    assert scene.overlaps() == []


def test_no_part_of_a_selection_ends_behind_a_wall(scene):
    scene.put(sheet(40))
    scene.put(box(0.1, 4, 9), -0.05, 2, 0)
    pair = [scene.put(box(), x, 0.5, 0) for x in (5, 8)]
    place(scene, pair, (0.2, 0, 0), eye=(6, 5, 3))
    scene.assert_at(pair[0], 0.5, 0.5, 0)


def test_it_never_swallows_something_small(scene):
    scene.put(sheet(40))
    scene.put(box(0.1, 0.3, 0.1), 0.4, 0.16, 0)
    cube = scene.put(box(), 8, 0.5, 8)
    place(scene, cube, (0, 0, 0), eye=(-3, 9, 0))
    scene.assert_at(cube, -0.15, 0.5, 0)


def test_a_ring_aimed_at_a_peg_goes_down_round_it(scene):
    floor = scene.put(sheet(40))
    scene.put(box(0.2, 1, 0.2), 0, 0.5, 0)
    hoop = scene.put(ring(0.5, 0.1, 16), 5, 0.1, 0)
    assert place(scene, hoop, (0, 1, 0)).touched == [floor]
    scene.assert_at(hoop, 0, 0.1, 0)


def test_a_stamp_sits_on_its_twin(scene):
    scene.put(sheet(40))
    scene.put(box(), 0, 0.5, 0)
    copy = scene.put(box(), 0, 0.5, 0)
    place(scene, copy, (0, 1, 0))
    scene.assert_at(copy, 0, 1.5, 0)


@pytest.mark.parametrize("degrees", [30, 90, 180])
def test_align_stands_it_on_the_surface_and_spin_turns_it_about_its_own_up(scene, degrees):
    tilt = rotation(X, degrees)
    scene.put(sheet(40), turn=tilt)
    normal = tilt[:3, 1]
    plank = scene.put(box(2, 0.2, 0.5), *(normal * 5 + 9 * X))
    place(scene, plank, (1, 0, 0), (0, 0, 0), eye=normal * 9, align=True, spin=0.5)
    scene.assert_at(plank, *normal * 0.1)
    np.testing.assert_allclose(scene.matrix(plank)[:3, 1], normal, atol=1e-9)
    if degrees < 180:
        np.testing.assert_allclose(
            scene.matrix(plank)[:3, :3], (tilt @ rotation(Y, np.degrees(0.5)))[:3, :3], atol=1e-9
        )


def test_it_slides_on_from_its_seat(scene):
    scene.put(sheet(40))
    wall, cube = scene.put(box(1, 4, 9), 5, 2, 0), scene.put(box(), -9, 3, 0)
    with scene.grab(cube) as drag:
        seat = drag.place(EYE, -EYE)
        result = drag.move(seat.offset + 9 * X)
    scene.assert_at(cube, 4, 0.5, 0)
    assert result.blockers == [wall]
    np.testing.assert_allclose(result.offset, (13, -2.5, 0), atol=1e-3)


def test_the_grid_is_the_world_s_and_contact_keeps_the_height(scene):
    scene.put(box(6, 0.73, 6), 0, 0.365, 0)
    cube = scene.put(box(), 8.3, 0.5, 8.1)
    place(scene, cube, (1.1, 0.73, 2.9), snap=0.5)  # that point of the grid is on the table's edge
    scene.assert_at(cube, 1, 1.23, 3, within=1e-9)
    with scene.grab(cube) as drag:
        drag.set_snap(None, corners=True)
        drag.place(EYE, np.array([-2.8, 0.73, 2.7]) - EYE)
    scene.assert_at(cube, -3, 1.23, 3, within=1e-9)


def test_sink_beds_it_and_a_plane_keeps_it_from_hopping(scene):
    scene.put(sheet(40))
    scene.put(box(2, 1, 2), 0, 0.5, 0)
    cube = scene.put(box(), 5, 0.5, 0)
    place(scene, cube, (0, 1, 0), within=[X, Z])
    scene.assert_at(cube, 1.5, 0.5, 0)
    place(scene, cube, (0, 1, 0), sink=0.2)
    scene.assert_at(cube, 0, 1.3, 0)
    with scene.grab(cube, sink=0.2) as drag:
        assert drag.place((5, 9, 0), (0, -1, 0)).status == "reached"
    scene.assert_at(cube, 5, 0.3, 0)


def test_a_recording_holds_places_and_the_load(scene):
    scene.put(sheet(40))
    table = scene.put(box(2, 1, 2), 0, 0.5, 0)
    scene.put(post(0.2, 0.5), 0, 1, 0)
    with scene.grab(table, carry=True, record=True, snap=(0.5, 0.1, 0)) as drag:
        drag.place(EYE, (1, -9, -9), True, 0.33)
        drag.move((4, -1, 0))
    played = jostle.replay(drag.recording())
    assert [event.kind for event in played.events] == ["place", "move"]
    assert played.first_difference is None
    np.testing.assert_array_equal(played.scene.matrix(2), scene.matrix(2))


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ((EYE, (0, 0, 0)), "direction"),
        ((EYE, (0, np.nan, 0)), r"direction\[1\]"),
        (((np.inf, 0, 0), -Y), r"origin\[0\]"),
        ((EYE, -Y, False, np.nan), "spin"),
    ],
)
def test_a_bad_ray_is_refused_by_name(scene, arguments, name):
    scene.put(sheet(40))
    cube = scene.put(box(), 0, 3, 0)
    with scene.grab(cube) as drag, pytest.raises(ValueError, match=name):
        drag.place(*arguments)
    scene.assert_at(cube, 0, 3, 0, within=0)


def test_an_object_without_triangles_goes_to_the_point(scene):
    scene.put(sheet(40))
    locator = scene.add(jostle.Mesh([], []), translation(1, 2, 3))
    place(scene, locator, (4, 0, 5))
    scene.assert_at(locator, 4, 0, 5)


def test_place_on_finds_a_free_spot_on_its_target(scene):
    scene.put(sheet(40))
    table = scene.put(
        join(
            box(3.6, 0.2, 1.2).under(translation(0, 1.9, 0)), box(0.5, 1.8, 0.5).under(translation(0, 0.9, 0))
        )
    )
    cubes = [scene.put(box(), 5 + 2 * k, 0.5, 0) for k in range(5)]
    placed = [cube for cube in cubes if scene.place_on(cube, table)]
    assert placed == cubes[:3]
    scene.assert_at(cubes[0], 0, 2.5, 0)
    assert [scene.position(cube)[1] for cube in cubes] == pytest.approx([2.5] * 3 + [0.5] * 2, abs=1e-3)
    assert scene.overlaps() == []
