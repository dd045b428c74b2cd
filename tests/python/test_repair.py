"""Repairing what an audit found: the least change, and never a new fault."""

import pickle

import numpy as np
import pytest

import jostle
from jostle import Reason
from jostle._shapes import ball, join, post, rock, rotation, sheet, translation
from tests.support.heaps import judge
from tests.support.sets import WORLDS, Stage, block, cupboard

JAR = post(0.15, 0.4, 12)
TABLE = block(2, 1, 1)


@pytest.fixture(params=WORLDS)
def stage(request):
    stage = Stage(WORLDS[request.param])
    stage.put(sheet(80))
    return stage


def mend(stage, only=None, **options):
    """Repairs the findings, or those of the ids in `only`, and checks that the others are all that remain."""
    findings = stage.scene.audit(**options)
    result = stage.scene.repair([one for one in findings if only is None or one.id in only])
    after = {one.id for one in stage.scene.audit(**options)}
    assert after <= {one.id for one in findings}
    assert {id for id in after if only is None or id in only} == set(result.reasons)
    return result


@pytest.mark.parametrize("height", [-0.1, 0.4])
def test_a_table_keeps_its_load_when_it_alone_is_mended(stage, height):
    table, jar = stage.put(TABLE, 0, height, 0), stage.put(JAR, 0.5, 1 + height, 0)
    lid = stage.put(post(0.16, 0.05), 0.5, 1.4 + height, 0)
    stage.put(block(), 1.5, 0, 3)
    assert mend(stage, [table]).moved == [table, jar, lid]
    stage.assert_at(table, 0, 0, 0)
    stage.assert_at(lid, 0.5, 1.4, 0)


def test_a_sunk_table_lifts_a_plank_that_lies_on_it_and_on_another(stage):
    table = stage.put(TABLE, 0, -0.1, 0)
    stage.put(block(2, 0.9, 1), 2.2, 0, 0)
    plank = stage.put(block(2.5, 0.05, 0.3), 1.6, 0.9, 0)
    assert mend(stage).moved == [table, plank]
    stage.assert_at(table, 0, 0, 0)


def test_a_sunk_table_leaves_the_chair_that_stands_against_it(stage):
    table = stage.put(TABLE, 0, -0.1, 0)
    stage.put(block(0.5, 0.5, 0.5), 1.25, 0, 0)
    assert mend(stage).moved == [table]


@pytest.mark.parametrize("chosen", [None, [1], [3]])
def test_a_floating_stack_comes_down_as_it_stands(stage, chosen):
    stack = [stage.put(block(), 0.2 * k, 0.5 + k, 0) for k in range(3)]
    assert mend(stage, chosen) == []
    for k, id in enumerate(stack):
        stage.assert_at(id, 0.2 * k, k, 0)


def test_floaters_side_by_side_each_reach_the_floor_but_a_cabinet_stays_on_its_wall(stage):
    low, high = stage.put(block(), 0, 1, 0), stage.put(block(), 1, 1.4, 0)
    stage.put(block(4, 3, 0.2), 0, 0.2, 5)
    cabinet = stage.put(block(1, 0.6, 0.4), 0, 1.7, 5.3)
    assert mend(stage) == []
    stage.assert_at(low, 0, 0, 0)
    stage.assert_at(high, 1, 0, 0)
    stage.assert_at(cabinet, 0, 1.5, 5.3)


def test_a_wall_that_is_moved_aside_takes_its_cabinet_along(stage):
    pillar = stage.put(block(5, 5, 1), 0, 0, 0.5)
    wall = stage.put(block(4, 3, 0.2), 4, 0, -0.05)
    cabinet = stage.put(block(1, 0.6, 0.4), 5, 1.5, 0.25)
    assert mend(stage, fixed=[0, pillar]).moved == [wall, cabinet]
    stage.assert_at(cabinet, 5, 1.5, 0.2)


def test_a_cabinet_that_is_sunk_in_its_wall_stays_up(stage):
    stage.put(block(4, 3, 0.2))
    cabinet = stage.put(block(1, 0.6, 0.4), 0, 1.5, 0.25)
    assert mend(stage).moved == [cabinet]
    stage.assert_at(cabinet, 0, 1.5, 0.3)


def test_removing_a_twin_leaves_its_load_on_the_original(stage):
    _, *twins = [stage.put(TABLE) for _ in range(3)]
    stage.put(JAR, 0, 1, 0)
    result = mend(stage)
    assert (result, result.moved, result.removed) == ([], [], twins)


def test_a_twin_that_stays_moves_with_its_original(stage):
    first, second = stage.put(TABLE, 0, -0.2, 0), stage.put(TABLE, 0, -0.2, 0)
    assert mend(stage, [first]).moved == [first, second]
    stage.assert_finds(stage.scene.audit(), (second, "twin"))


def test_crates_and_rocks_that_cross_part_along_the_ground(stage):
    stage.put(block())
    crate = stage.put(block(), 0.6, 0, 0.1)
    stage.put(ball(0.5, 16), 5, 0.5, 0)
    stage.put(ball(1, 16), 10, 1, 0)
    equal, small = stage.put(ball(0.5, 16), 5.8, 0.5, 0), stage.put(ball(0.4, 16), 11, 0.4, 0)
    assert mend(stage).moved == [crate, equal, small]
    stage.assert_at(crate, 1, 0, 0.1)
    assert stage.position(equal)[1] == pytest.approx(0.5, abs=1e-3)
    assert stage.position(small)[1] == pytest.approx(0.4, abs=1e-3)


@pytest.mark.parametrize(("x", "degrees"), [(0.01, 0), (0, 1), (0.03, 3)])
def test_a_near_twin_is_left_for_the_artist(stage, x, degrees):
    original = stage.put(TABLE)
    copy = stage.put(TABLE, x, 0, 0, turn=rotation((0, 1, 0), degrees))
    stage.put(JAR, 0, 1, 0)
    assert [(one.id, one.kind, one.other) for one in stage.scene.audit()] == [(copy, "crossing", original)]
    result = mend(stage)
    assert (result.reasons, result.moved, result.removed) == ({copy: Reason.NEAR_TWIN}, [], [])


def test_a_board_that_is_sunk_in_a_stack_is_no_near_twin(stage):
    stage.put(block(1, 0.04, 1))
    upper = stage.put(block(1, 0.04, 1), 0, 0.02, 0)
    assert mend(stage) == []
    stage.assert_at(upper, 0, 0.04, 0)


@pytest.mark.parametrize("sunk", [0, 0.05])
@pytest.mark.parametrize("width", [2, 1.5])
def test_low_crates_that_cross_deeply_part_along_the_floor(stage, width, sunk):
    stage.put(block(2, 0.8, 2))
    crate = stage.put(block(width, 0.8, width), 0.5, -sunk, 0.1)
    assert mend(stage).moved == [crate]
    stage.assert_at(crate, 1 + width / 2, 0, 0.1)


def test_a_crate_with_no_room_beside_another_is_not_stacked_on_it(stage):
    walls = [
        stage.put(block(4, 3, 0.2).under(translation(0, 0, 1.7)), turn=rotation((0, 1, 0), 90 * k))
        for k in range(4)
    ]
    stage.put(block(2, 0.8, 2), -0.3, 0, 0)
    crate = stage.put(block(2, 0.8, 2), 0.3, 0, 0)
    assert mend(stage, fixed=[0, *walls]).reasons == {crate: Reason.SHUT_IN}


def test_what_is_just_off_a_wall_or_ceiling_is_put_back_on_it(stage):
    grooved = join(block(9, 1.8, 0.2), block(9, 1.1, 0.2).under(translation(0, 1.9, 0)))
    fixed = [0, stage.put(grooved, 0, 0, -0.1), stage.put(block(9, 0.2, 4), 0, 3, 2)]
    picture = stage.put(block(0.5, 0.7, 0.02), -2, 1.5, 0.013)
    cabinet, jar = stage.put(block(1, 0.6, 0.4), 0, 1.5, 0.205), stage.put(JAR, 0, 2.1, 0.205)
    lamp = stage.put(JAR, 2, 2.596, 2)
    stage.assert_finds(stage.scene.audit(fixed)[:1], (picture, "floating", 1.5, 0))
    assert mend(stage, fixed=fixed) == []
    stage.assert_at(picture, -2, 1.5, 0.01)
    stage.assert_at(cabinet, 0, 1.5, 0.2)
    stage.assert_at(jar, 0, 2.1, 0.2)
    stage.assert_at(lamp, 2, 2.6, 2)


@pytest.mark.parametrize(
    ("shape", "y", "z"),
    [
        (JAR, 1, 0.154),
        (ball(0.3, 16).under(translation(0, 0.3, 0)), 1, 0.304),
        (block().under(rotation((0, 1, 0), 45)), 1, 0.712),
        (block(), 1, 0.6),
        (block(1, 2, 1), 0.1, 0.508),
    ],
    ids=["round", "ball", "turned", "further off", "nearly down"],
)
def test_a_floater_that_is_only_near_a_wall_drops(stage, shape, y, z):
    stage.put(block(9, 3, 0.2), 0, 0, -0.1)
    prop = stage.put(shape, 0, y, z)
    assert mend(stage).moved == [prop]
    stage.assert_at(prop, 0, 0, z)


def test_a_prop_that_is_pushed_off_its_shelf_is_set_down(stage):
    stage.put(block(1, 1, 1))
    stage.put(block(1, 2, 1), 0, 1, 0)
    stage.put(block(4, 3, 0.2), 0, 0, -0.6)
    jar = stage.put(block(0.2, 0.4, 0.2), 0.55, 1, 0)
    assert mend(stage).moved == [jar]
    assert stage.position(jar)[0] == pytest.approx(0.6, abs=1e-3)


def test_a_prop_in_a_corner_leaves_the_floor_and_both_walls(stage):
    walls = [stage.put(block(4, 3, 0.2), 2, 0, -0.1), stage.put(block(0.2, 3, 4), -0.1, 0, 2)]
    crate = stage.put(block(), 0.45, -0.1, 0.42)
    assert mend(stage, fixed=[0, *walls]) == []
    stage.assert_at(crate, 0.5, 0, 0.5)


@pytest.mark.parametrize("depth", [0.3, 1.8])
@pytest.mark.parametrize("x", [1.7, 1.95])
def test_a_post_that_is_sunk_by_a_joint_of_the_floor_comes_straight_up(depth, x):
    stage = Stage()
    for place in 0, 4:
        stage.put(block(4, 0.5, 4), place, -0.5, 0)
    sunk = stage.put(block(0.2, 2, 0.2), x, -depth, 0)
    stage.assert_finds(stage.scene.audit(), (sunk, "crossing", depth, 0))
    assert mend(stage).moved == [sunk]
    stage.assert_at(sunk, x, 0, 0)


def test_a_tile_is_not_pushed_down_by_a_larger_prop_that_is_sunk_in_it():
    stage = Stage()
    tiles = [stage.put(block(2, 0.2, 2), x, -0.2, 0) for x in (0, 2)]
    wardrobe = stage.put(block(1.5, 3, 1), 2, -0.05, 0)
    assert mend(stage, fixed=tiles[:1]).reasons == {tiles[1]: Reason.UNDER_LOAD}
    assert mend(stage, fixed=tiles).moved == [wardrobe]


def test_thousands_of_copies_in_one_place_leave_one(stage):
    first, *copies = stage.scene.add_many(jostle.Mesh(*JAR), [stage.world @ translation(0, 1, 0)] * 3000)
    result = mend(stage)
    assert (result.moved, result.removed) == ([first], copies)


def test_findings_can_be_pickled_and_keep_their_options(stage):
    locked = stage.put(JAR, 0, 1, 0)
    findings = pickle.loads(pickle.dumps(stage.scene.audit(locked=[locked])))
    assert stage.scene.repair(findings).reasons == {locked: Reason.LOCKED}
    assert stage.scene.repair(findings, locked=[]).moved == [locked]


def test_a_rock_that_is_too_deep_comes_up_only_to_its_bed(stage):
    deep = stage.put(block(), 0, -0.6, 0)
    stage.put(block(), 3, -0.1, 0)
    beside = stage.put(block(), 3.8, -0.1, 0)
    assert mend(stage, bed=0.1).moved == [deep, beside]
    stage.assert_at(deep, 0, -0.1 * np.sqrt(3), 0)
    stage.assert_at(beside, 4, -0.1, 0)


def test_a_buried_stack_comes_out_together_and_not_into_the_next_solid(stage):
    for x in (-2, 0, 2):
        stage.put(block(2, 3, 5), x, 0, 0)
    lower, upper = stage.put(JAR, 0.5, 0.5, 1), stage.put(JAR, 0.5, 0.9, 1)
    assert mend(stage).moved == [lower, upper]
    np.testing.assert_allclose(stage.position(upper) - stage.position(lower), (0, 0.4, 0), atol=1e-6)


def test_a_floating_boulder_is_not_held_by_what_is_buried_in_it(stage):
    boulder, pebble = stage.put(block(2, 2, 2), 0, 3, 0), stage.put(JAR, 0, 3.2, 0.5)
    stage.assert_finds(stage.scene.audit(), (boulder, "floating", 3, 0), (pebble, "inside"))
    assert mend(stage, [boulder]) == []
    stage.assert_at(boulder, 0, 0, 0)
    assert mend(stage) == []


def test_what_is_left_has_its_reason_and_has_not_moved(stage):
    lost, locked = stage.put(JAR, 0, -3, 0), stage.put(JAR, 3, 1, 0)
    rider = stage.put(JAR, 3, 1.4, 0)
    stage.put(JAR, 6, 0, 0)
    twin = stage.put(JAR, 6, 0, 0)
    table, pot = stage.put(TABLE, 9, -0.1, 0), stage.put(JAR, 9, 0.9, 0)
    stage.put(cupboard(2, 0.5), 15, 0, 0)
    stage.put(block(0.6, 1, 1), 14.8, 0.5, 0)
    wedged = stage.put(block(0.5, 0.5, 0.5), 15.25, 0.5, 0)
    result = mend(stage, locked=[locked, twin, pot])
    assert (result.moved, result.removed) == ([], [])
    assert result.reasons == {
        lost: Reason.NOTHING_BENEATH,
        locked: Reason.LOCKED,
        rider: Reason.ON_LOCKED,
        twin: Reason.LOCKED,
        table: Reason.UNDER_LOAD,
        wedged: Reason.SHUT_IN,
    }


def test_stale_findings_change_nothing(stage):
    original, twin = stage.put(TABLE), stage.put(TABLE)
    high, gone = stage.put(JAR, 4, 1, 0), stage.put(JAR, 6, -0.1, 0)
    findings = stage.scene.audit(locked=[gone], groups=[[gone]], meant=[(gone, "twin")])
    assert [one.id for one in findings] == [twin, high, gone]
    stage.scene.remove(original)
    stage.scene.remove(gone)
    stage.scene.drop([high])
    result = stage.scene.repair(findings + findings)
    assert (result, result.moved, result.removed) == ([], [], [])


def test_a_finding_that_was_made_by_hand_is_checked(stage):
    table = stage.put(TABLE)
    result = stage.scene.repair([jostle.Finding(table, "twin"), jostle.Finding(0, "floating")])
    assert (result.reasons, result.removed) == ({0: Reason.LOCKED}, [])
    with pytest.raises(ValueError, match=r"findings\[0\] is 9"):
        stage.scene.repair([jostle.Finding(9, "twin")])


def test_the_findings_of_audits_with_different_options_are_not_mixed(stage):
    high = stage.put(JAR, 0, 1, 0)
    with pytest.raises(ValueError, match="different options"):
        stage.scene.repair(stage.scene.audit() + stage.scene.audit(locked=[high]))
    assert stage.scene.repair(stage.scene.audit() + stage.scene.audit()).moved == [high]


def test_a_repair_that_is_cancelled_at_any_point_changes_nothing(stage):
    for place in (0, 0, 0), (0, 0, 0), (3, 1, 0), (6, -0.2, 0):
        stage.put(TABLE, *place)
    findings, before = stage.scene.audit(), [stage.scene.matrix(id) for id in range(5)]
    for allowed in range(1000):
        answers = iter([True] * allowed)
        try:
            stage.scene.repair(findings, progress=lambda _, answers=answers: next(answers, False))
            break
        except jostle.Cancelled:
            np.testing.assert_array_equal([stage.scene.matrix(id) for id in range(5)], before)
    assert allowed > 3
    assert stage.scene.audit() == []


def plant_faults(stage, seed):
    """Stands a stack on each tile of a floor, and spoils most.

    Returns the tiles, the findings that are due, and where each prop belongs. That is None for a buried prop,
    which may come out anywhere.
    """
    random = np.random.default_rng(seed)
    tiles, due, homes = [], [], {}
    for cell in range(16):
        x, z = 6 * (cell % 4), 6 * (cell // 4)
        tiles.append(stage.put(block(6, 0.5, 6), x, -0.5, z))
        fault = random.choice(["none", "floating", "crossing", "twin", "inside"])
        count = random.integers(1, 4)
        spoilt, amount, y = random.integers(count), random.uniform(0.02, 0.2), 0.0
        for level in range(count):
            width, height = 2 * 0.6**level * random.uniform(0.9, 1.1), 0.6**level * random.uniform(0.8, 1.2)
            shape = block(width, height, width) if random.random() < 0.5 else post(0.6 * width, height, 9)
            home = (x + random.uniform(-0.1, 0.1), y, z + random.uniform(-0.1, 0.1))
            turn = rotation((0, 1, 0), random.uniform(0, 360))
            shift = {"floating": amount, "crossing": -amount / 2}.get(fault, 0) * (level >= spoilt)
            id = stage.put(shape, home[0], y + shift, home[2], turn=turn)
            homes[id] = home
            if shift > 0 or (shift < 0 and level == spoilt):
                due.append((id, fault, abs(shift)))
            elif fault == "twin" and level == spoilt:
                due.append((stage.put(shape, *home, turn=turn), fault, 0, id))
            elif fault == "inside" and level == spoilt:
                pebble = stage.put(rock(0.04, 8, cell), home[0], y + height / 2, home[2])
                due.append((pebble, fault))
                homes[pebble] = None
            y += height
    return tiles, due, homes


@pytest.mark.parametrize("seed", range(6))
def test_planted_faults_are_all_found_and_undone(seed):
    stage = Stage(list(WORLDS.values())[seed % 2])
    tiles, due, homes = plant_faults(stage, seed)
    fixed = tiles if seed % 3 else None
    findings = stage.scene.audit(fixed)
    stage.assert_finds(findings, *due)
    for part in findings[::2], findings:
        result = stage.scene.repair(part)
        assert result == []
        assert not set(result.moved) & set(tiles)
    assert stage.scene.audit(fixed) == []
    assert sorted(stage.scene.ids()) == sorted([*tiles, *homes])
    for id, home in homes.items():
        if home:
            stage.assert_at(id, *home)
    # The judge takes the sides of two stacked props to cross if rounding sinks one, so each is made a
    # millionth smaller.
    soups = [soup + 1e-6 * (soup.mean((0, 1)) - soup) for soup in map(stage.soup, homes)]
    deepest, widest = judge(soups, np.concatenate([*map(stage.soup, tiles)]), 0.01)
    assert deepest < 1e-4
    assert widest < 2e-3


@pytest.mark.parametrize("seed", range(3))
def test_a_jumble_is_repaired_alike_on_any_number_of_threads(seed):
    results = []
    for threads in 1, 3:
        stage, random = Stage(threads=threads), np.random.default_rng(seed)
        stage.put(sheet(40))
        for k in range(20):
            shape = (block(), rock(0.4, 8), JAR)[k % 3]
            stage.put(
                shape,
                *random.uniform((-2, -0.1, -2), (2, 1.5, 2)),
                turn=rotation(random.normal(size=3), 9 * k),
            )
        assert mend(stage) == []
        results.append([stage.soup(id) for id in range(1, 21)])
    np.testing.assert_array_equal(*map(np.concatenate, results))
    deepest, widest = judge(results[0], stage.soup(0), 0.01)
    assert deepest < 2e-4
    assert widest < 2e-3


@pytest.mark.parametrize("slack", [0, 0.001])
def test_a_row_makes_room_for_a_counter_that_is_wedged_in_it(stage, slack):
    oven = stage.put(block(2.2, 0.8, 2.2), -2.095, 0, 0)
    row = [stage.put(block(2, 0.8, 2), k * (2 + slack), 0, 0) for k in range(3)]
    jar, stool = stage.put(JAR, 4, 0.8, 0), stage.put(block(), 6, 0, 0)
    assert mend(stage, fixed=[0, oven]).moved == [*row, jar]
    for id, x in zip([*row, stool], (0.005, 2.005, 4.005, 6), strict=True):
        np.testing.assert_allclose(stage.position(id), (x, 0, 0), atol=0.003)
    np.testing.assert_allclose(stage.position(jar), (4.005, 0.8, 0), atol=0.003)


def test_a_counter_in_a_row_that_cannot_give_stays_on_the_floor(stage):
    ends = [stage.put(block(2, 0.8, 2), x, 0, 0) for x in (-1.995, 2)]
    counter = stage.put(block(2, 0.8, 2))
    mend(stage, fixed=[0, *ends])
    assert stage.position(counter)[1] == pytest.approx(0, abs=0.003)
