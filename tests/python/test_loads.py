"""A prop comes clear with its load still on it, and a prop that is left has not moved and has a reason."""

import numpy as np
import pytest

import jostle
from jostle import Locks, Reason
from jostle._shapes import box, join, ring, rock, rotation, sheet, translation
from tests.support.heaps import clearance, judge

CALLS = ["separate", "settle"]
X, Y, Z = np.eye(3)
#: Its feet are at y = 0, and its top, which is 2 by 1.2, at y = 1.
TABLE = join(
    box(2, 0.1, 1.2).under(translation(0, 0.95, 0)),
    *(box(0.1, 0.9, 0.1).under(translation(x, 0.45, z)) for x in (-0.9, 0.9) for z in (-0.5, 0.5)),
)
POT = box(0.3, 0.3, 0.3).under(translation(0, 0.15, 0))
CRATE = join(
    box(1, 0.05, 1).under(translation(0, 0.025, 0)),
    *(box(0.05, 0.8, 1).under(rotation(Y, 90 * k) @ translation(0.475, 0.4, 0)) for k in range(4)),
)


def tiles(scene, side):
    """A floor at y = 0 that reaches at least 2 from the origin."""
    count = int(np.ceil(2 / side))
    places = (np.arange(-count, count) + 0.5) * side
    return [scene.put(box(side, 0.2, side), x, -0.1, z) for x in places for z in places]


def assert_none_cross(scene, ids):
    soups = [scene.soup(id) for id in ids]
    fixed = np.concatenate([scene.soup(id) for id in scene.ids() if id not in ids])
    assert judge(soups, fixed, 1e-3)[0] < 1e-4


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("seed", [*range(8), 14, 23, 28, 47])
def test_a_sunk_table_rises_with_all_that_is_stacked_on_it(scene, call, seed):
    random = np.random.default_rng(seed)
    floor = tiles(scene, random.choice([0.8, 4])) if seed % 3 else [scene.put(sheet(20))]
    turn, sunk = rotation(Y, random.uniform(0, 90)), random.choice([0.004, 0.05, 0.6])
    ids = [scene.put(TABLE, 0, -sunk, 0, turn=turn)]
    for x in (-0.6, 0, 0.6):
        top = 1 - sunk
        for edge in random.uniform(0.2, 0.45, random.integers(1, 4)):
            top += random.choice([-0.02, 0, 0.002])  # a little sunk, flush or hovering
            ids.append(scene.put(box(edge, edge, edge), turn=turn @ translation(x, top + edge / 2, 0)))
            top += edge
    before = np.array([scene.position(id) for id in ids])
    chosen = random.permutation(ids + floor * (seed % 2)).tolist()
    assert set(ids) <= set(getattr(scene, call)(chosen))
    moved = np.array([scene.position(id) for id in ids]) - before
    np.testing.assert_allclose(moved[:, [0, 2]], 0, atol=2e-3)
    np.testing.assert_allclose(moved[:, 1], sunk + 0.03, atol=0.04)
    scene.assert_at(ids[0], 0, 0, 0, within=2e-3)
    assert_none_cross(scene, ids)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("edges", [(1, 1, 1, 1), (0.5, 0.9, 1.5), (1.5, 0.9, 0.5)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_stack_that_is_sunk_at_every_joint_grows_straight_up(scene, call, edges, order):
    scene.put(sheet(20))
    middles = np.cumsum(edges) - np.divide(edges, 2)
    places = [
        (edge, middle - 0.05 * (k + 1)) for k, (edge, middle) in enumerate(zip(edges, middles, strict=True))
    ]
    ids = [scene.put(box(edge, edge, edge), 0, y, 0) for edge, y in places[::order]][::order]
    getattr(scene, call)(sorted(ids))
    for id, middle in zip(ids, middles, strict=True):
        scene.assert_at(id, 0, middle, 0, within=3e-3)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("wall", [False, True])
def test_a_full_crate_comes_clear_with_its_contents(scene, call, wall):
    crate = scene.put(CRATE)
    rocks = scene.scatter(jostle.Mesh(*rock(0.16, 8)), 20, (0, 0.6, 0), 0.2)
    scene.put(sheet(20), 0, 0.03, 0)
    if wall:
        scene.put(box(1, 4, 6), 0.97, 2, 0)
    before = [scene.position(id) for id in (crate, *rocks)]
    assert len(getattr(scene, call)([crate, *rocks])) == 21
    for id, place in zip((crate, *rocks), before, strict=True):
        scene.assert_at(id, *place + np.array([-0.03 * wall, 0.03, 0]), within=2e-3)


@pytest.mark.parametrize("call", CALLS)
def test_a_plank_across_two_sunk_tables_rises_with_them(scene, call):
    scene.put(sheet(20))
    ids = [scene.put(TABLE, x, -0.02, 0) for x in (-2, 0.5)] + [scene.put(box(4, 0.1, 0.4), 0, 1.03, 0)]
    getattr(scene, call)(ids)
    for id, place in zip(ids, [(-2, 0, 0), (0.5, 0, 0), (0, 1.05, 0)], strict=True):
        scene.assert_at(id, *place, within=2e-3)


def test_of_two_alike_the_later_moves_although_the_other_is_in_the_floor(scene):
    ids = [scene.put(sheet(20)), scene.put(box(), 0, 0.3, 0), scene.put(box(), 0.8, 0.501, 0.1)]
    assert scene.separate(ids) == ids
    scene.assert_at(ids[1], 0, 0.5, 0)
    scene.assert_at(ids[2], 1, 0.501, 0.1)


def test_a_duplicate_table_leaves_the_pot_on_the_original(scene):
    scene.put(sheet(20))
    ids = table, _, pot = scene.put(TABLE), scene.put(TABLE, 0.02, 0, 0), scene.put(POT, 0, 1, 0)
    assert scene.separate(ids) == list(ids)
    assert 0 <= clearance(scene.soup(pot), np.concatenate([scene.soup(id) for id in ids[:2]]), 1e-3) < 1e-3
    scene.assert_at(table, 0, 0, 0, within=0)


def test_a_box_that_pokes_into_a_table_from_beneath_does_not_lift_it(scene):
    scene.put(sheet(20))
    table, tall = scene.put(TABLE), scene.put(box(0.3, 0.92, 0.3), 0, 0.46, 0.3)
    assert scene.separate([table, tall]) == [table, tall]
    scene.assert_at(table, 0, 0, 0, within=0)
    scene.assert_at(tall, 0, 0.46, 0.75, within=2e-3)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("hover", [-0.01, 0, 0.002])
def test_a_table_stays_under_a_load_that_is_not_chosen(scene, call, hover):
    tiles(scene, 2)
    table, pot = scene.put(TABLE, 0, -0.02, 0), scene.put(POT, 0.7, 0.98 + hover, 0.4)
    result = getattr(scene, call)([table])
    assert (result, result.reasons) == ([], {table: Reason.UNDER_LOAD})
    scene.assert_at(table, 0, -0.02, 0, within=0)
    scene.assert_at(pot, 0.7, 0.98 + hover, 0.4, within=0)


@pytest.mark.parametrize(("depth", "comes_clear"), [(0.05, True), (0.5, False)])
def test_a_table_slides_under_such_a_load_only_while_that_stays_on_it(scene, depth, comes_clear):
    scene.put(sheet(20))
    scene.put(box(1, 0.97, 6), 1.5 - depth, 0.485, 0)
    table, _ = scene.put(TABLE), scene.put(POT, 0.7, 1, 0)
    assert scene.separate([table]) == [table] * comes_clear
    scene.assert_at(table, -depth * comes_clear, 0, 0, within=2e-3)


@pytest.mark.parametrize("locks", [[Locks(rotate=(1, 1, 1)), None], [None, Locks(translate=(1, 0, 1))]])
def test_a_table_carries_a_pot_whose_locks_are_not_its_own(scene, locks):
    scene.put(sheet(20))
    table, pot = scene.put(TABLE, 0, -0.02, 0), scene.put(POT, 0.7, 0.98, 0)
    assert scene.settle_groups([table, pot], locks=locks) == [0, 1]
    scene.assert_at(pot, 0.7, 1, 0, within=2e-3)


def test_a_dropped_table_keeps_a_pot_that_is_a_little_sunk_in_it(scene):
    scene.put(sheet(20))
    table, pot = scene.put(TABLE, 0, 2, 0), scene.put(POT, 0.7, 2.98, 0)
    assert scene.drop([table, pot]) == [table, pot]
    scene.assert_at(pot, 0.7, 1, 0, within=2e-3)


@pytest.mark.parametrize("call", ["drop", "settle", "separate"])
@pytest.mark.parametrize("locked", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_what_is_left_has_not_moved_and_nothing_crosses_it_anew(scene, call, locked, seed):
    random = np.random.default_rng(seed)
    ids = [scene.put(box(1.5, 0.3, 1.5))]  # a small island, which is itself chosen in half of the cases
    for _ in range(14):
        turn = rotation(random.normal(size=3), random.uniform(0, 90))
        place = random.uniform((-1, 0, -1), (1, 2.5, 1))
        ids.append(scene.put(box(*random.uniform(0.15, 0.9, 3)), *place, turn=turn))
    chosen = ids[seed % 2 :]
    kinds = [None, None, Locks(rotate=(1, 0, 0)), Locks(translate=(1, 0, 1)), Locks(translate=(0, 1, 0))]
    locks = [kinds[k] for k in random.integers(5, size=len(chosen))] if locked else None

    def crossings():
        soups = {id: scene.soup(id) for id in ids}
        return {(a, b) for a in ids for b in ids if a < b and clearance(soups[a], soups[b], 0) < -2e-4}

    before, crossed = [scene.matrix(id) for id in chosen], crossings()
    result = getattr(scene, f"{call}_groups")(chosen, locks=locks)
    left = set(range(len(chosen))) - set(result)
    assert set(result.reasons) == left
    for k in left:
        np.testing.assert_array_equal(scene.matrix(chosen[k]), before[k])
    still = crossings()
    assert still <= crossed
    if call != "drop":
        assert not {id for pair in still for id in pair} & {chosen[k] for k in result}


def test_each_prop_that_is_left_has_its_own_reason(scene):
    scene.put(box(2, 1, 2))
    scene.put(box(2, 2, 2), -9, 0, 0)
    # A cell that is too low for the pillar in it.
    for x, z in [(3.6, 0), (-3.6, 0), (0, 3.6), (0, -3.6)]:
        scene.put(box(5.9, 9, 5.9), 30 + x, 0, z)
    for y in (-1.4, 1.4, 2.45):
        scene.put(box(9, 1, 9), 30, y, 0)
    ids = [
        scene.add(jostle.Mesh([], [])),
        scene.put(box(), 9, 2, 0),
        scene.put(box(0.5, 0.5, 0.5), 1.2, 2, 0),
        scene.put(box(1, 2, 1), 30, 0, 0),
        scene.put(box(), -9, 3, 0),
    ]
    reasons = [Reason.NO_TRIANGLES, Reason.NOTHING_BENEATH, Reason.FALLS_AWAY, Reason.SHUT_IN]
    assert scene.settle(ids[:4]).reasons == dict(zip(ids, reasons, strict=False))
    assert scene.separate(ids).reasons == {ids[3]: Reason.SHUT_IN}
    assert scene.drop(ids[:2]).reasons == dict(zip(ids, reasons[:2], strict=False))
    locks = [None] * 4 + [Locks(translate=(0, 1, 0))]
    assert scene.settle_groups(ids, locks=locks).reasons == dict(enumerate([*reasons, Reason.LOCKED]))


def links_over(scene, floor_x):
    """Two links of a chain, which take turns to fall, far above the level of a floor."""
    scene.put(box(9, 1, 9), floor_x, -1e4, 0)
    turns = [rotation(Y, 90 * k) @ rotation(X, 90) for k in range(2)]
    return [scene.put(ring(0.5, 0.08, 8), 0, -0.5 * k, 0, turn=turn) for k, turn in enumerate(turns)]


def test_a_settle_that_runs_out_of_steps_says_so(scene):
    links = links_over(scene, 0)
    with pytest.warns(jostle.NotAtRestWarning, match="2 of 2"):
        result = scene.settle(links)
    assert (result, result.reasons) == (links, dict.fromkeys(links, Reason.OUT_OF_STEPS))
    assert clearance(scene.soup(links[0]), scene.soup(links[1]), 1) > 0


@pytest.mark.parametrize("call", ["drop", "settle"])
def test_links_with_nothing_beneath_them_stay(scene, call):
    links = links_over(scene, 99)
    result = getattr(scene, call)(links)
    assert (result, result.reasons) == ([], dict.fromkeys(links, Reason.NOTHING_BENEATH))
    scene.assert_at(links[1], 0, -0.5, 0, within=0)


def test_dropped_props_that_only_hold_each_other_up_fall_as_one(scene):
    links = links_over(scene, 0)
    result = scene.drop(links)
    assert (result, result.reasons) == (links, {})
    assert scene.soup(links[1])[..., 1].min() == pytest.approx(0.5 - 1e4, abs=1e-3)


def test_a_dropped_tangle_reaches_the_floor(scene):
    floor, random = scene.put(sheet(20)), np.random.default_rng(1)
    ids = [scene.put(rock(0.3, 6, k), *random.uniform((0, 5, 0), (1.5, 7, 1.5))) for k in range(40)]
    assert scene.drop(ids).reasons == {}
    assert judge([scene.soup(id) for id in ids], scene.soup(floor), 1e-3)[1] < 1e-3


def test_a_crate_that_is_sunk_deep_carries_out_what_is_in_the_floor_too(scene):
    ids = [
        scene.put(CRATE, 0, -0.7, 0),
        scene.put(POT, 0, -0.65, 0),
        scene.put(box(0.3, 0.9, 0.3), 0, 0.1, 0),
    ]
    scene.put(box(20, 0.5, 20), 0, -0.25, 0)
    assert scene.separate(ids) == ids
    for id, y in zip(ids, (0, 0.05, 0.8), strict=True):
        scene.assert_at(id, 0, y, 0, within=2e-3)


def test_flat_copies_in_one_place_stack_no_higher_than_they_are_large(scene):
    scene.put(sheet(99))
    ids = scene.add_many(jostle.Mesh(*box(1, 0.15, 1)), [translation(0, 0.075, 0)] * 24)
    assert len(scene.separate(ids)) == 24
    assert max(scene.position(id)[1] for id in ids) < 2
    assert_none_cross(scene, list(ids))


def test_copies_in_one_place_do_not_carry_each_other_into_a_tower(scene):
    scene.put(sheet(99))
    ids = scene.add_many(jostle.Mesh(*box(1, 0.6, 1)), [translation(0, 0.3, 0)] * 12)
    assert len(scene.separate(ids)) == 12
    assert max(scene.position(id)[1] for id in ids) < 3
    assert_none_cross(scene, list(ids))
