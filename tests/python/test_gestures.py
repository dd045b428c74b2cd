"""Gestures whose right answer follows from plain geometry."""

import numpy as np
import pytest

from jostle._demo import placing
from jostle._shapes import ball, box, join, post, ring, rotation, scaling, sheet, translation

X, Y, Z = np.eye(3)


def move(scene, ids, *offsets, **options):
    with scene.grab(ids, **options) as drag:
        return [drag.move(offset) for offset in offsets][-1]


def cabinet():
    """One mesh with a slot of exactly 1 by 1 along X, from -2 to 2."""
    sides = [box(4, 1, 0.5).under(translation(0, 0, z)) for z in (-0.75, 0.75)]
    return join(*sides, *[box(4, 0.5, 2).under(translation(0, y, 0)) for y in (-0.75, 0.75)])


def test_a_jump_of_a_million_sizes_stops_at_a_sheet_and_reports_it(scene):
    floor, cube = scene.put(sheet(9)), scene.put(box(), 0, 3, 0)
    result = move(scene, cube, (0, -1e6, 0))
    scene.assert_at(cube, 0, 0.5, 0)
    assert (result.status, result.touched) == ("blocked", [floor])
    np.testing.assert_allclose(result.normals, np.broadcast_to(Y, result.normals.shape), atol=1e-9)
    np.testing.assert_allclose(result.points[:, 1], 0, atol=1e-9)


def test_a_flush_slide_across_tiles_stays_exactly_flush(scene):
    for x in range(0, 10, 2):
        scene.put(box(2, 1, 2), x, -0.5, 0)
    cube = scene.put(box(), 0, 0.5, 0)
    assert move(scene, cube, (3, 0, 0), (7.25, 0, 0), within=X).status == "reached"
    scene.assert_at(cube, 7.25, 0.5, 0, within=0)


def test_an_axis_handle_that_is_blocked_stays_exactly_on_its_axis(scene):
    scene.put(sheet(20))
    scene.put(box(), 4, 0.5, 0)
    cube = scene.put(box(), 0, 0.5, 0)
    move(scene, cube, (9, 2, 2), within=[X])
    scene.assert_at(cube, 3, 0.5, 0)
    assert list(scene.position(cube)[1:]) == [0.5, 0]


@pytest.mark.parametrize(("within", "seam"), [(None, 1e-3), ([X], 5e-4)])
def test_seams_do_not_snag_a_slide_that_does_not_press(scene, within, seam):
    for k in range(6):
        scene.put(box(2, 1, 2), 2 * k, -0.5 + seam * (k % 2), 0)
    cube = scene.put(box(), 0, 0.5, 0)
    move(scene, cube, (8, 0, 0), within=within)
    scene.assert_at(cube, 8, 0.5, 0)


def test_a_line_is_not_left_for_a_seam_that_would_show(scene):
    for k in range(6):
        scene.put(box(2, 1, 2), 2 * k, -0.5 + 5e-4 * k, 0)
    cube = scene.put(box(), 0, 0.5, 0)
    move(scene, cube, (8, 0, 0), within=X)
    scene.assert_at(cube, 2.5, 0.5, 0, within=8e-4)


def test_a_seam_in_a_wall_does_not_snag_but_a_kerb_does(scene):
    for k, proud in enumerate([0, 8e-4, 0, 0.02]):
        scene.put(box(2, 4, 1), 2 * k, 0, -1 + proud)
    cube = scene.put(box())
    move(scene, cube, (9, 0, 0))
    scene.assert_at(cube, 4.5, 0, 0)


def test_snapped_pieces_meet_exactly_and_contact_beats_the_grid(scene):
    scene.put(box(9, 0.73, 9), 0, 0.365, 0)
    scene.put(box(), 2, 3, 0)
    cube = scene.put(box(), 0, 3, 0)
    assert move(scene, cube, (1.1, 0.1, 0), snap=0.5).status == "reached"
    scene.assert_at(cube, 1, 3, 0, within=0)
    move(scene, cube, (-1.4, -3, 0.6), snap=0.5)
    scene.assert_at(cube, -0.5, 1.23, 0.5)


def test_angles_and_factors_snap(scene):
    cube = scene.put(box())
    with scene.grab(cube, snap=(None, np.pi / 4, 0.5)) as drag:
        drag.rotate(Y, 0.9)
        drag.scale((1.6, 1, 0.01))
    np.testing.assert_allclose(scene.matrix(cube), rotation(Y, 45) @ scaling(1.5, 1, 0.5), atol=1e-12)


def test_a_drawer_that_fits_exactly_goes_back_in_by_a_later_gesture(scene):
    scene.put(cabinet())
    drawer = scene.put(box())
    move(scene, drawer, (5, 0, 0))
    assert move(scene, drawer, (-4.5, 0, 0)).status == "reached"
    move(scene, drawer, (0, -3, 2))
    scene.assert_at(drawer, 0.5, 0, 0)


def test_a_piece_slips_into_an_exact_gap_between_two_others(scene):
    scene.put(box(), 0, 0, -1)
    scene.put(box(), 0, 0, 1)
    cube = scene.put(box(), 3, 0, 0)
    assert move(scene, cube, (-3, 0, 0)).status == "reached"


def test_a_collar_that_fits_its_peg_exactly_slides_along_it(scene):
    scene.put(box(8, 1, 1))
    collar = scene.put(cabinet().under(scaling(0.25, 1, 1)))
    move(scene, collar, (2, -1, 1))
    scene.assert_at(collar, 2, 0, 0)


def test_a_ring_stays_on_its_peg(scene):
    scene.put(post(0.1, 3, 64))
    hoop = scene.put(ring(0.5, 0.1), 0, 1, 0)
    move(scene, hoop, (50, 0, 0))
    scene.assert_at(hoop, 0.3, 1, 0, within=0.03)


@pytest.mark.parametrize("height", [0.5, 0.3])
@pytest.mark.parametrize("press", [1, 6e-5])
def test_a_hundred_gestures_do_not_creep(scene, height, press):
    scene.put(sheet(20, 7))
    cube = scene.put(box(), 0, height, 0)
    for k in range(100):
        move(scene, cube, (0.1 * (-1) ** k, -press, 0))
    scene.assert_at(cube, 0, height, 0, within=2e-4)
    assert scene.position(cube)[1] > height - 1e-5


def test_a_start_sunk_in_a_corner_of_one_mesh_goes_no_deeper_either_way(scene):
    scene.put(box(8, 8, 8).under(scaling(-1, 1, 1)), 0, 4, 0)
    cube = scene.put(box(), 3.8, 0.4, 0)
    move(scene, cube, (2, -2, 1))
    scene.assert_at(cube, 3.8, 0.4, 1)


@pytest.mark.parametrize("gaps", [0.3, 0.6, 0.9, 1.2])
def test_a_sunk_start_just_short_of_a_wall_of_the_same_mesh_stays_out_of_it(scene, gaps):
    scene.put(box(10, 10, 10), 0, 5, 0)
    sliver = box(1, 0.3, 0.2).under(rotation((1, 2, 3), 40))
    low, high = sliver.points.min(axis=0), sliver.points.max(axis=0)
    start = np.array([5 - high[0] - gaps * 1e-4 * np.linalg.norm(high - low), -low[1] - 0.03, 0])
    prop = scene.put(sliver, *start)
    move(scene, prop, (2, -2, 1))
    scene.assert_at(prop, *(start + Z))


@pytest.mark.parametrize("corner", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_a_cube_that_is_balanced_corner_on_corner_slips_off(scene, corner):
    scene.put(box(), 0, 0.5, 0)
    cube = scene.put(box(), corner[0], 3, corner[1])
    move(scene, cube, (0, -2.5, 0))
    scene.assert_at(cube, corner[0], 0.5, corner[1])


def test_a_sunk_start_leaves_no_gap_on_the_far_side(scene):
    scene.put(box(2, 2, 2))
    cube = scene.put(box(), 1.2, 0, 0)
    move(scene, cube, (1, 3, 0), (-5, 3, 0), (-5, 0, 0), (0, 0, 0))
    scene.assert_at(cube, -1.5, 0, 0)


def test_a_pillar_through_floor_and_ceiling_slides_and_stops_at_the_wall(scene):
    scene.put(box(8, 4, 8))
    pillar = scene.put(box(0.5, 4.2, 0.5))
    move(scene, pillar, (9, 1, 0))
    scene.assert_at(pillar, 3.75, 0, 0, within=2e-3)


def test_a_duplicated_stack_lifts_out_of_the_original(scene):
    for _ in range(2):
        stack = [scene.put(box(1, 0.2, 1), 0, 0.2 * k, 0) for k in range(3)]
    assert move(scene, stack, *np.linspace(0 * Y, 2 * Y, 30)).status == "reached"
    move(scene, stack, (0, -5, 0))
    scene.assert_at(stack[0], 0, 0.6, 0)


def test_a_twin_is_an_obstacle_to_the_rest_of_the_selection(scene):
    scene.put(box(), 0, 0, 0)
    copy, other = scene.put(box(), 0, 0, 0), scene.put(box(), -3, 0, 0)
    move(scene, [copy, other], (9, 0, 0))
    scene.assert_at(other, -1, 0, 0)


def test_duplicates_that_stand_apart_do_not_pass_through_each_others_originals(scene):
    for _ in range(2):
        pair = [scene.put(box(), x, 0, 0) for x in (0, 4)]
    move(scene, pair, (9, 0, 0))
    scene.assert_at(pair[0], 3, 0, 0)


def test_shrinking_does_not_work_an_exact_fit_into_its_neighbour(scene):
    for x in (-1, 1):
        scene.put(box(1, 9, 9), x, 0, 0)
    cube = scene.put(box())
    with scene.grab(cube, pivot=(0.5, 0, 0)) as drag:
        drag.move((1, 0, 0))
        drag.scale(0.05)
    assert -1e-5 < 0.475 - scene.position(cube)[0] < 2e-4


def test_sink_beds_into_the_floor_but_not_into_the_ceiling(scene):
    scene.put(box(9, 4, 9).under(scaling(-1, 1, 1)), 0, 2, 0)
    rock = scene.put(ball(0.5), 0, 2, 0)
    with scene.grab(rock, sink=0.2) as drag:
        for offset, height in [(-9, 0.3), (9, 3.5), (-9, 0.3)]:
            drag.move(offset * Y)
            scene.assert_at(rock, 0, height, 0)


def test_ignored_objects_are_no_obstacle(scene):
    first, _, cube = scene.put(box(), 2, 0, 0), scene.put(box(), 5, 0, 0), scene.put(box())
    move(scene, cube, (9, 0, 0), ignore=[first])
    scene.assert_at(cube, 4, 0, 0)


def test_a_turn_goes_the_long_way_and_unwinds_the_same_way(scene):
    scene.put(box(0.2, 4, 0.2), -1, 0, 0)
    arm = scene.put(box(2, 0.1, 0.1), 1, 0, 0)
    with scene.grab(arm, pivot=(0, 0, 0), give_way=False) as drag:
        for degrees, status in [(250, "blocked"), (3630, "blocked"), (400, "blocked"), (-100, "reached")]:
            assert drag.rotate(Y, np.radians(degrees)).status == status
            assert (scene.position(arm)[2] < 0) == (degrees > 0)
        assert drag.rotate(-Y, np.radians(90)).status == "reached"
    scene.assert_at(arm, 0, 0, 1, within=1e-12)


def test_a_forced_shift_and_tilt_relax_exactly(scene):
    scene.put(sheet(20))
    cube = scene.put(box(), 0, 0.5, 0)
    with scene.grab(cube, tilt=True) as drag:
        assert drag.rotate(Z, 0.5).status == "blocked"
        drag.move((0, -1, 0))
        drag.move((0, 2, 0))
    np.testing.assert_allclose(
        scene.matrix(cube), translation(0, 2.5, 0) @ rotation(Z, np.degrees(0.5)), atol=1e-12
    )


def test_a_thing_scaled_tiny_still_touches(scene):
    scene.put(sheet(20))
    cube = scene.put(box(), 0, 2, 0)
    with scene.grab(cube) as drag:
        drag.scale(1e-3)
        drag.move((0, -5, 0))
        scene.assert_at(cube, 0, 5e-4, 0, within=6e-7)
        drag.scale(30)
        scene.assert_at(cube, 0, 15, 0, within=0.02)


def test_scale_follows_the_first_objects_own_axes(scene):
    turn = rotation((1, 2, 3), 50)
    cube = scene.put(box(), turn=turn)
    with scene.grab(cube) as drag:
        drag.scale((1, 2, 3))
    np.testing.assert_allclose(scene.matrix(cube), turn @ scaling(1, 2, 3), atol=1e-12)


def test_an_obstacle_edited_in_mid_drag_is_seen(scene):
    wall, cube = scene.put(box(), 2, 0, 0), scene.put(box())
    with scene.grab(cube) as drag:
        assert drag.move(9 * X).touched == [wall]
        scene.remove(wall)
        further = scene.put(box(), 6, 0, 0)
        assert drag.move(9 * X).touched == [further]


def test_a_drop_lands_on_the_shape_wherever_its_pivot_is(scene):
    scene.put(sheet(40))
    cube, empty = scene.put(box().under(translation(0, 10, 0))), scene.put(([], []))
    assert scene.drop([empty, cube]) == [cube]
    scene.assert_at(cube, 0, -9.5, 0)


def test_a_parent_and_its_child_drop_as_one(scene):
    scene.put(sheet(40))
    both = [scene.put(box(), 0, 3, 0), scene.put(box(), 0.3, 3.4, 0)]
    assert scene.drop(both, together=True) == both
    scene.assert_at(both[1], 0.3, 0.9, 0)


def test_a_drop_follows_down_what_it_was_hooked_on(scene):
    scene.put(sheet(40))
    arch = scene.put(join(box(3, 0.2, 1), box(0.2, 2, 1).under(translation(1.4, -1, 0))), 0, 9, 0)
    cube = scene.put(box(), 0, 8, 0)
    scene.drop([arch, cube])
    scene.assert_at(arch, 0, 2, 0, within=1e-3)


def test_the_demo_does_what_it_says():
    room = placing.furnish()
    assert len(list(placing.tidy(room))) == 4
    assert room.position("chair")[2] == pytest.approx(0.95 + 0.045 - 0.35, abs=0.03)
    assert 0 < room.position("green bowl")[1] - room.position("blue bowl")[1] < 0.1
    assert room.position("ring")[1] == pytest.approx(1.45 + 0.05 + 0.065, abs=2e-3)
