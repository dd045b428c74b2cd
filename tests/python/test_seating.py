"""What rests on what: carrying, plumb lines, rows and swaps."""

import numpy as np
import pytest

import jostle
from jostle._shapes import ball, box, join, lathe, rotation, sheet, translation

X, Y, Z = np.eye(3)


def laid_table(scene):
    """A table whose top is at a height of 1, and a stack of three plates on it."""
    scene.put(sheet(40))
    table = scene.put(box(4, 1, 4), 0, 0.5, 0)
    return table, [scene.put(box(1, 0.1, 1), 1, 1.05 + 0.1 * k, 0) for k in range(3)]


def test_the_load_is_what_would_fall(scene):
    table, plates = laid_table(scene)
    scene.put(box(4, 1, 4), 0, 0.5, 4)  # a second table, flush with the first
    scene.put(box(1, 3, 1), -2.5, 1.5, 0)  # a cupboard beside it
    scene.put(box(0.5, 0.1, 2), -1, 1.05, 2.5)  # mostly on the second table
    scene.put(box(0.5, 0.1, 0.5), -1, 1.2, -1)  # in the air
    bridge = scene.put(box(0.5, 0.1, 2), 1, 1.05, 1.5)  # mostly on the first
    bedded = scene.put(ball(0.2, 8), 0, 1.15, -1)
    broom = scene.put(box(0.05, 3, 0.05), 4, 1.5, 0, turn=rotation(Z, 15))
    scene.drop(broom)
    with scene.grab(broom, within=X) as drag:
        drag.move(-3 * X)
    assert scene.resting_on(table) == [*plates, bridge, bedded, broom]
    assert scene.resting_on(plates[1]) == plates[2:]
    assert scene.resting_on(plates[2]) == []


def test_a_room_and_a_neighbouring_tile_are_never_carried(scene):
    scene.put(box(9, 3, -9), 0, 1.5, 0)
    pillar = scene.put(box(1, 3, 1), 0, 1.5, 0)
    tiles = [scene.put(sheet(2), x, 9, 0) for x in (0, 2)]
    assert scene.resting_on([pillar, tiles[0]]) == []


def test_a_duplicate_leaves_the_load_to_its_original(scene):
    table, _ = laid_table(scene)
    assert scene.resting_on(scene.add(scene.mesh(table), scene.matrix(table))) == []


def test_a_larger_prop_that_is_out_of_balance_on_top_is_carried(scene):
    scene.put(sheet(9))
    low, high = scene.put(ball(0.5, 12), 0, 0.5, 0), scene.put(ball(0.6, 12), 0.2, 3, 0)
    scene.drop(high)
    assert scene.resting_on(low) == [high]


def test_a_host_s_props_are_taken_whole_and_its_locked_ones_never(scene):
    table, plates = laid_table(scene)
    pot, lid = scene.put(box(0.5, 0.5, 0.5), -1, 1.25, 0), scene.put(box(0.5, 0.1, 0.5), -1, 2, 0)
    props = {pot: [pot, lid], lid: [pot, lid], plates[1]: None}
    assert scene.resting_on(table, lambda id: props.get(id, [id])) == [plates[0], pot, lid]
    with pytest.raises(ValueError, match="prop_of gave 99"):
        scene.resting_on(table, lambda _: [99])


def test_the_load_comes_along_collides_and_is_put_back(scene):
    table, plates = laid_table(scene)
    beam = scene.put(box(1, 1, 9), 5, 1.75, 0)  # it meets only the top plate
    with scene.grab(table, carry=True) as drag:
        result = drag.move(2 * X)
        assert (result.status, result.carried) == ("reached", plates)
        assert drag.move(9 * X).blockers == [beam]
        scene.assert_at(plates[0], 4, 1.05, 0)
        drag.cancel()
    scene.assert_at(plates[2], 1, 1.25, 0, within=1e-15)


def test_the_load_is_no_part_of_the_base(scene):
    table, _ = laid_table(scene)
    plank = scene.put(box(0.2, 0.1, 6), -1, 1.05, 1.5)
    with scene.grab(table, carry=True) as drag:
        drag.place((9, 9, 9), -Y)
    scene.assert_at(table, 9, 0.5, 9)
    scene.assert_at(plank, 8, 1.05, 10.5)


def test_carrying_loads_no_mesh_that_is_far_from_the_load(scene):
    table, plates = laid_table(scene)
    asked = []
    places = [translation(3 + k, 0.5, 0) for k in range(1, 9)]
    scene.add_on_demand(
        [[(-0.5,) * 3, (0.5,) * 3]] * 8, places, lambda k: asked.append(k) or jostle.Mesh(*box())
    )
    assert scene.resting_on(table) == plates
    assert asked == []


def test_only_a_prop_in_the_air_has_a_plumb_line(scene):
    table, plates = laid_table(scene)
    cube = scene.put(box(), -1, 4, 0)
    line = scene.plumb_line(cube)
    np.testing.assert_allclose([line.top, line.foot], [(-1, 3.5, 0), (-1, 1, 0)], atol=1e-9)
    assert line.ground == table
    assert scene.plumb_line(plates[2]) is None
    assert scene.plumb_line(scene.put(box(), 99, 4, 0)) is None


def test_a_stack_is_exact_and_stops_under_the_shelf_above(scene):
    _, plates = laid_table(scene)
    scene.put(sheet(9), 0, 1.75, 0)
    copies = scene.repeat(plates[2], translation(0, 0.1, 0), 9)
    assert [scene.position(id)[1] for (id,) in copies] == pytest.approx([1.35, 1.45, 1.55, 1.65], abs=1e-9)


def test_a_row_stops_at_the_end_of_its_shelf_and_at_a_wall(scene):
    scene.put(sheet(40))
    scene.put(box(6, 0.1, 1), 0, 2.95, 0)
    jar = scene.put(box(0.5, 0.5, 0.5), -2.5, 3.25, 0)
    assert len(scene.repeat(jar, translation(0.7, 0, 0), 99)) == 7
    scene.put(sheet(9), 5.5, 4.5, 5, turn=rotation(Z, 90))
    assert len(scene.repeat(scene.put(box(), 0, 0.5, 5), translation(2, 0, 0), 99)) == 2
    assert scene.overlaps() == []


@pytest.mark.parametrize("slope", [-0.2, 0.2])
def test_a_row_follows_the_ground(scene, slope):
    scene.put(sheet(40), turn=rotation(Z, np.degrees(np.arctan(slope))))
    cube = scene.put(box(), 0, 3, 0)
    scene.drop(cube)
    scene.assert_at(scene.repeat(cube, translation(2, 0, 0), 4)[3][0], 8, 0.6 + 8 * slope, 0)


def test_bad_repeats_are_refused_and_a_cancelled_one_adds_nothing(scene):
    cube = scene.put(box())
    for count in (-1, 10**9):
        with pytest.raises(ValueError, match=f"count is {count}"):
            scene.repeat(cube, translation(2, 0, 0), count)
    assert scene.repeat(cube, np.eye(4), 3) == []
    with pytest.raises(jostle.Cancelled):
        scene.repeat(cube, translation(2, 0, 0), 9, progress=lambda share: share < 0.5)
    assert list(scene.ids()) == [cube]


@pytest.mark.parametrize("height", [0.5, 2])
def test_a_swapped_table_stands_where_the_old_one_did_with_its_plates_on_it(scene, height):
    table, plates = laid_table(scene)
    scene.put(box(1, 9, 9), -2.5, 4.5, 0)  # a wall, which the wider table must give way to
    new = scene.put(box(5, height, 4), 30, 30, 30)
    assert scene.swap([[table]], [[new]]) == jostle.SwapResult([0], [], plates)
    assert table not in scene.ids()
    scene.assert_at(new, 0.5, height / 2, 0, within=2e-3)
    scene.assert_at(plates[2], 1, height + 0.25, 0, within=2e-3)


def test_a_swapped_stack_is_stacked_again(scene):
    _, plates = laid_table(scene)
    news = [scene.put(box(1, 0.3, 1)) for _ in plates]
    assert scene.swap([[id] for id in plates[::-1]], [[id] for id in news[::-1]]).done == [0, 1, 2]
    assert [scene.position(id)[1] for id in news] == pytest.approx([1.15, 1.45, 1.75], abs=2e-3)


def test_a_prop_that_is_too_tall_for_its_shelf_is_not_put_somewhere_else(scene):
    scene.put(sheet(40))
    for y in (1.95, 3.25):
        scene.put(box(9, 0.1, 1.2), 0, y, 0)
    old, new = scene.put(box(), 0, 2.5, 0), scene.put(box(1, 1.5, 1))
    assert scene.swap([[old]], [[new]]).left == [0]


def test_a_smaller_cabinet_stays_on_its_wall(scene):
    scene.put(box(9, 9, 1), 0, 0, -0.5)
    old, new = scene.put(box(), 0, 0, 0.5), scene.put(box(0.5, 1, 0.5))
    scene.swap([[old]], [[new]])
    scene.assert_at(new, 0, 0, 0.25)


def test_the_load_of_a_smaller_table_moves_in_from_its_edge(scene):
    table, plates = laid_table(scene)
    scene.swap([[table]], [[scene.put(box(1.5, 1, 1.5))]])
    assert scene.position(plates[0])[0] < 0.75
    assert [scene.position(id)[1] for id in plates] == pytest.approx([1.05, 1.15, 1.25], abs=2e-3)


def test_pots_stack_rim_on_rim(scene):
    scene.put(sheet(9))
    pot = scene.put(lathe([(0, 0), (0.5, 0), (0.5, 1), (0.45, 1), (0.45, 0.05), (0, 0.05)], 8))
    assert len(scene.repeat(pot, translation(0, 1, 0), 3)) == 3


def test_with_no_room_the_old_prop_stays(scene):
    scene.put(join(sheet(40), sheet(40).under(translation(0, 1.5, 0))))
    old, new = scene.put(box(), 0, 0.5, 0), scene.put(box(2, 2, 2))
    with pytest.raises(ValueError, match=r"news\[0\] has 1"):
        scene.swap([[old]], [[old]])
    with pytest.raises(ValueError, match=r"olds\[0\] is empty"):
        scene.swap([[]], [[new]])
    with pytest.raises(ValueError, match="olds must be a list"):
        scene.swap(old, new)
    assert scene.swap([[old]], [[new]]) == jostle.SwapResult([], [0], [])
    assert list(scene.ids()) == [0, old]
