"""Auditing a set: what is found, what is not, and the options."""

import threading

import numpy as np
import pytest

import jostle
from jostle import _shapes as shapes
from jostle._shapes import ball, box, join, post, rock, rotation, scaling, sheet, translation
from tests.support.sets import WORLDS, Stage, block, cupboard, inside_out

JAR = post(0.15, 0.4, 12)
PEBBLE = rock(0.05, 8)


@pytest.fixture(params=WORLDS)
def stage(request):
    return Stage(WORLDS[request.param])


def hills(size=30, cells=40):
    points, triangles = sheet(size, cells)
    points[:, 1] = 1.5 * np.sin(points[:, 0] / 2) * np.cos(points[:, 2] / 3)
    return shapes.Shape(points, triangles)


# Sound sets


def test_flush_tiles_walls_cabinets_and_stacks_are_sound(stage):
    for x in range(3):
        stage.put(block(4, 0.5, 4), 4 * x, -0.5, 0)
        stage.put(block(4, 3, 0.2), 4 * x, 0, -1.9)
        stage.put(block(1, 0.6, 0.4), 4 * x, 1.5, -1.6)
        stage.put(JAR, 4 * x, 2.1, -1.6)
    for level in range(5):
        stage.put(block(1, 0.1, 1), 2, 0.1 * level, 1, turn=rotation((0, 1, 0), 20 * level))
    assert stage.scene.audit() == []


@pytest.mark.parametrize("clash", [0, 0.001])
def test_a_drawer_in_its_cabinet_is_sound(stage, clash):
    stage.put(sheet(9))
    sides = [block(0.1, 0.5, 1).under(translation(x, 0.1, 0)) for x in (-0.55, 0.55)]
    stage.put(join(*sides, *(block(1.2, 0.1, 1).under(translation(0, y, 0)) for y in (0, 0.6))))
    drawer = stage.put(block(1 + 2 * clash, 0.5, 0.9), 0, 0.1, 0.1)
    assert stage.scene.audit(tolerance=3 * clash * stage.unit) == []
    assert [one.id for one in stage.scene.audit()] == [drawer] * (clash > 0)


@pytest.mark.parametrize(
    "shape", [cupboard(1, 0.1), join(block(), sheet(1).under(translation(0, 0.1, 0)))], ids=["thick", "thin"]
)
def test_a_jar_in_a_closed_cupboard_is_sound(stage, shape):
    stage.put(sheet(9))
    stage.put(shape)
    stage.put(JAR, 0, 0.1, 0)
    assert stage.scene.audit() == []


def furnish(stage, facing, ground, size=(6, 3, 5)):
    if ground:
        stage.put(sheet(ground))
    room = stage.put(block(*size) if facing == "out" else inside_out(block(*size)))
    stage.put(block(2, 0.8, 1))
    stage.put(JAR, 0.5, 0.8, 0)
    stage.put(block(1, 2, 0.6), 0.5 - size[0] / 2, 0, 0.3 - size[2] / 2)  # a wardrobe in the corner
    stage.put(block(0.4, 0.6, 1), size[0] / 2 - 0.2, 1.5, 0)  # a cabinet on the wall
    stage.put(block(0.3, size[1], 0.3), -2, 0, 1.5)  # a pillar up to the ceiling
    return room


@pytest.mark.parametrize("size", [(6, 3, 5), (10, 10, 10)])
@pytest.mark.parametrize("ground", [0, 40])
@pytest.mark.parametrize("facing", ["in", "out"])
def test_a_room_made_from_a_box_is_no_solid(stage, facing, ground, size):
    room = furnish(stage, facing, ground, size)
    assert stage.scene.audit() == []
    high, sunk = stage.put(JAR, 0.5, 1.3, 1.5), stage.put(JAR, 2, -0.3, 2)
    walled = stage.put(block(0.5, 0.5, 0.5), 1, 0, size[2] / 2 - 0.15)
    findings = stage.scene.audit()
    stage.assert_finds(
        findings, (high, "floating", 1.3), (sunk, "crossing", 0.3), (walled, "crossing", 0.1, room)
    )
    assert stage.scene.repair(findings) == []
    assert stage.scene.audit() == []
    stage.assert_at(sunk, 2, 0, 2)
    stage.assert_at(walled, 1, 0, size[2] / 2 - 0.25)


@pytest.mark.parametrize("ground", [0, 40])
def test_props_are_poured_into_a_room_that_faces_outward(stage, ground):
    furnish(stage, "out", ground)
    pebble = jostle.Mesh(*PEBBLE.under(scaling(stage.unit)))
    heap = stage.scene.scatter(
        [pebble], 5, centre=(stage.world @ (0, 1, 1.5, 1))[:3], radius=0.5 * stage.unit
    )
    assert [stage.position(id)[1] < 0.2 for id in heap] == [True] * 5
    assert stage.scene.audit() == []


@pytest.mark.parametrize("size", [(8, 3, 8), (8, 8, 8)])
def test_no_pebble_is_strewn_within_a_block_that_stands_on_the_ground(stage, size):
    ground = stage.put(sheet(12))
    stage.put(block(*size))
    pebbles = stage.scene.strew([jostle.Mesh(*PEBBLE.under(scaling(stage.unit)))], on=[ground], count=60)
    assert [np.abs(stage.position(id)).max() > 4 for id in pebbles] == [True] * 60


DOMES = {
    "ball": ball(200, 16),
    "ball that faces in": inside_out(ball(200, 16)),
    "ball that the ground runs through": ball(24, 16),
    "half ball": inside_out(shapes.lathe(shapes.arc(60, 0, 90, 6), 16)),
    "half ball on a larger ground": inside_out(shapes.lathe(shapes.arc(12, -5, 90, 6), 16)),
    "box": box(300, 300, 300),
}


@pytest.mark.parametrize("names_ground", [False, True])
@pytest.mark.parametrize("dome", DOMES)
def test_a_sky_dome_is_neither_the_ground_nor_a_fault(stage, dome, names_ground):
    stage.put(DOMES[dome])
    ground = stage.put(sheet(40))
    stage.put(block())
    high, lost = stage.put(JAR, 3, 1, 0), stage.put(JAR, 3, -3, 0)
    findings = stage.scene.audit([ground] if names_ground else None)
    stage.assert_finds(findings, (high, "floating", 1, ground), (lost, "floating", np.inf, None))
    assert stage.scene.repair(findings).reasons == {lost: jostle.Reason.NOTHING_BENEATH}


def mountain():
    points, triangles = sheet(30, 20)
    points[:, 1] = 20 * np.exp(-(points[:, 0] ** 2 + points[:, 2] ** 2) / 60)
    return shapes.Shape(points, triangles)


@pytest.mark.parametrize("dome", ["ball", "ball that faces in", "half ball", "box"])
def test_a_steep_terrain_that_nothing_touches_yet_is_the_ground_within_a_sky_dome(stage, dome):
    stage.put(DOMES[dome])
    terrain, high = stage.put(mountain()), stage.put(JAR, 0, 25, 0)
    findings = stage.scene.audit()
    stage.assert_finds(findings, (high, "floating", 5, terrain))
    assert stage.scene.repair(findings).moved == [high]


@pytest.mark.parametrize("width", [25, 60, 2000])
def test_water_that_cuts_through_a_terrain_is_no_fault_and_carries_a_boat(stage, width):
    stage.put(sheet(width), 0, 5, 0)
    terrain = stage.put(mountain())
    stage.put(block(), 11, 5, 11)
    rocks = [stage.put(ball(0.5, 8), x, 21, 0) for x in (0, 3, 9, 12)]
    stage.scene.drop(rocks[:2])
    for id, x in zip(rocks[2:], (9, 12), strict=True):
        stage.scene.set_matrix(id, stage.world @ translation(x, 20 * np.exp(-x * x / 60) + 0.3, 0))
    findings = stage.scene.audit(bed=0.2)
    assert findings == []
    high = stage.put(JAR, 0, 23, 0)
    assert stage.scene.repair(stage.scene.audit(bed=0.2)).moved == [high]
    stage.assert_at(terrain, 0, 0, 0)


def test_a_terrain_that_carries_the_set_is_not_moved_on_a_guess(stage):
    base, terrain = stage.put(sheet(200), 0, -9, 0), stage.put(mountain())
    stage.scene.drop([stage.put(JAR, x, 25, 0) for x in range(5)])
    result = stage.scene.repair(stage.scene.audit())
    assert (result.moved, result.reasons[terrain]) == ([], jostle.Reason.LIKE_GROUND)
    assert terrain in stage.scene.repair(stage.scene.audit([base])).moved


def test_a_laden_table_on_a_small_floor_is_not_taken_for_ground(stage):
    stage.put(sheet(4))
    table = stage.put(block(3, 1, 1), 0, -0.05, 0)
    for k in range(12):
        stage.put(post(0.03, 0.08, 8), 0.2 * k - 1, 0.95, 0)
    assert stage.scene.repair(stage.scene.audit()) == []
    stage.assert_at(table, 0, 0, 0)


def test_floaters_that_are_hooked_together_name_what_is_beneath_both(stage):
    ground = stage.put(sheet(20))
    outer = stage.put(join(block(2, 0.1, 1), block(2, 0.1, 1).under(translation(0, 0.4, 0))), 0, 1, 0)
    inner = stage.put(block(1, 0.3, 0.5), 0, 1.1, 0)
    stage.assert_finds(stage.scene.audit(), (outer, "floating", 1, ground), (inner, "floating", 1, ground))


def test_a_prop_under_an_overhang_is_sound(stage):
    profile = [(-9, 0), (3, 0), (3, 2), (-1, 2), (-1, 3), (9, 3)]
    stage.put(shapes.grid(np.array([[(x, y, z) for z in (-9, 9)] for x, y in profile], float)))
    stage.put(JAR, 2, 0, 0)
    stage.put(block(), 2.5, 0, 3)
    assert stage.scene.audit() == []


@pytest.mark.parametrize("single_precision", [False, True])
def test_a_poured_heap_in_a_crate_is_sound_and_stays_so_in_floats(single_precision):
    scene = jostle.Scene(single_precision=single_precision)
    far = translation(300 * single_precision, 0, 0)
    scene.add(jostle.Mesh(*sheet(20)), far)
    walls = [
        block(1.2, 1, 0.1).under(rotation((0, 1, 0), 90 * k) @ translation(0, 0, 0.55)) for k in range(4)
    ]
    scene.add(jostle.Mesh(*join(*walls, block(1, 0.1, 1))), far)
    meshes = [jostle.Mesh(*rock(0.16, 8)), jostle.Mesh(*box(0.3, 0.1, 0.2))]
    heap = scene.scatter(meshes, 30, centre=far[:3, 3] + (0, 2, 0), radius=0.3)
    for id in heap:
        scene.set_matrix(id, scene.matrix(id).astype(np.float32))
    assert len(heap) == 30
    assert scene.audit() == []


@pytest.mark.parametrize("align", [0, 1])
def test_a_bedded_hillside_is_sound_only_if_bedding_is_allowed(stage, align):
    ground = stage.put(hills())
    meshes = [jostle.Mesh(*shape.under(scaling(stage.unit))) for shape in (rock(0.4, 10), box(1, 0.5, 0.7))]
    rocks = stage.scene.strew(meshes, on=[ground], count=60, bed=0.15, size_variation=0.5, align=align)
    assert stage.scene.audit(bed=0.15) == []
    stage.assert_finds(stage.scene.audit(bed=0.02), *((id, "crossing") for id in rocks))


# Faults

SOLIDS = {
    "boulder": (rock(3, 24), (0, 2, 0), PEBBLE, (0.5, 2, 0)),
    "block": (block(10, 10, 10), (0, 0, 0), PEBBLE, (1, 5, 0)),
    "block on a pebble": (block(10, 6, 10), (0, 0, 0), block(0.1, 0.1, 0.1), (1, 0, 0)),
    "wall": (block(6, 3, 0.5), (0, 0, 0), JAR, (1, 0, 0)),
    "counter with no underside": (
        shapes.Shape(block().points, np.delete(block().triangles, [4, 5], 0)),
        (0, 0, 0),
        JAR,
        (0, 0, 0),
    ),
    "wall with a flush panel": (block(6, 3, 0.5), (0, 0, 0), block(0.4, 0.4, 0.1), (0, 1, 0.2)),
}


@pytest.mark.parametrize("name", SOLIDS)
def test_a_prop_in_a_solid_is_found_and_brought_out(stage, name):
    solid, place, prop, within = SOLIDS[name]
    fixed = [stage.put(sheet(60)), stage.put(solid, *place)]
    buried = stage.put(prop, *within)
    findings = stage.scene.audit(fixed)
    assert [(one.id, one.kind, one.other) for one in findings] == [(buried, "inside", fixed[1])]
    assert stage.scene.repair(findings) == []
    assert stage.scene.audit(fixed) == []
    mine, theirs = stage.soup(buried), stage.soup(fixed[1])
    if name == "boulder":
        assert np.linalg.norm(stage.position(buried) - place) > 2.4
    else:
        assert (
            (mine.min((0, 1)) > theirs.max((0, 1)) - 1e-6) | (mine.max((0, 1)) < theirs.min((0, 1)) + 1e-6)
        ).any()
        assert min(abs(mine[..., 1].min() - y) for y in (0, theirs[..., 1].max())) < 1e-3


@pytest.mark.parametrize(
    "solid", [rock(3, 24), box(10, 10, 10), box(20, 4, 20)], ids=["boulder", "block", "slab"]
)
def test_a_pebble_in_the_largest_object_is_found(stage, solid):
    stage.put(solid)
    pebble = stage.put(PEBBLE, 0.3, 0.5, 0)
    stage.assert_finds(stage.scene.audit(), (pebble, "inside"))


def test_the_amount_of_a_buried_prop_is_its_way_out(stage):
    stage.put(block(20, 4, 20), 0, -4, 0)
    stage.put(block())
    buried, poking = stage.put(block(), 3, -2, 0), stage.put(block(), -3, -0.999, 0)
    stage.assert_finds(stage.scene.audit(), (buried, "inside", 2, 0), (poking, "crossing", 0.999, 0))
    stage.assert_finds(
        stage.scene.audit(tolerance=0.01 * stage.unit), (buried, "inside", 2), (poking, "inside", 0.999)
    )


def test_floaters_that_touch_each_other_are_all_named(stage):
    ground = stage.put(sheet(20))
    stack = [stage.put(block(), 0, y, 0) for y in (2.5, 1.5, 0.5)]
    pair = [stage.put(block(), 4, 1, 0), stage.put(block(), 5, 1.4, 0)]
    stage.assert_finds(
        stage.scene.audit(),
        *((id, "floating", 0.5, ground) for id in stack),
        (pair[0], "floating", 1, ground),
        (pair[1], "floating", 1.4, ground),
    )


def test_a_small_gap_over_a_wide_floor_is_found_unless_it_is_tolerated(stage):
    stage.put(sheet(1000))
    low, sunk = stage.put(JAR, 0, 0.002, 0), stage.put(JAR, 1, -0.002, 0)
    stage.assert_finds(stage.scene.audit(), (low, "floating"), (sunk, "crossing"))
    assert len(stage.scene.audit(tolerance=0.0018 * stage.unit)) == 2
    assert stage.scene.audit(tolerance=0.0022 * stage.unit) == []


def test_a_plank_that_was_dropped_on_a_speck_is_joined(stage):
    stage.put(sheet(40))
    stage.put(block(0.02, 0.02, 0.02))
    plank = stage.put(block(9, 0.1, 1), 0, 1, 0)
    assert stage.scene.drop([plank]) == [plank]
    assert stage.scene.audit() == []


def test_every_later_copy_is_a_twin_of_the_first(stage):
    stage.put(sheet(20))
    mesh = jostle.Mesh(*block(1, 2, 1))
    first, *copies = [stage.put(mesh) for _ in range(3)]
    copies.append(stage.put(block(1, 2, 1).under(rotation((0, 1, 0), 30)), turn=rotation((0, 1, 0), -30)))
    copies.append(stage.put(mesh, turn=rotation((0, 1, 0), 90)))
    copies.append(stage.put(mesh, turn=scaling(-1, 1, 1)))
    stage.assert_finds(stage.scene.audit(), *((id, "twin", 0, first) for id in copies))


def test_the_twin_of_a_fixed_object_is_named_even_if_it_came_first(stage):
    first, second = stage.put(sheet(20)), stage.put(sheet(20))
    stage.put(JAR)
    stage.assert_finds(stage.scene.audit(), (second, "twin", 0, first))
    stage.assert_finds(stage.scene.audit([second]), (first, "twin", 0, second))
    assert stage.scene.audit([first, second]) == []


def test_what_is_only_like_another_is_no_twin(stage):
    stage.put(sheet(20))
    fine = ball(0.5, 40).under(translation(0, 0.5, 0))
    stage.put(fine)
    studded = stage.put(join(fine, box(0.02, 0.02, 0.02).under(translation(0.3, 0.9, 0))))
    for level in range(3):
        stage.put(post(0.5, 0.002), 3, 0.002 * level, 0)
    findings = stage.scene.audit(tolerance=0.005 * stage.unit)
    stage.assert_finds(findings, (studded, "crossing"))


def test_a_copy_within_the_tolerance_is_a_twin(stage):
    stage.put(sheet(20))
    stage.put(block())
    copy = stage.put(block(), 0.002, 0, 0)
    stage.assert_finds(stage.scene.audit(tolerance=0.005 * stage.unit), (copy, "twin"))
    stage.assert_finds(stage.scene.audit(), (copy, "crossing", 0.998))


def test_the_smaller_or_later_of_two_that_cross_is_named_unless_it_is_fixed(stage):
    ground, first, second = stage.put(sheet(20)), stage.put(block()), stage.put(block(), 0.7, 0, 0)
    small, large = stage.put(block(), 5, 0, 0), stage.put(block(2, 2, 2), 6.4, 0, 0)
    stage.assert_finds(stage.scene.audit(), (second, "crossing", 0.3, first), (small, "crossing", 0.1, large))
    findings = stage.scene.audit([ground, second, small])
    stage.assert_finds(findings, (first, "crossing", 0.3, second), (large, "crossing", 0.1, small))


def test_bedding_does_not_excuse_rocks_that_cross_each_other_or_a_wall(stage):
    fixed = [stage.put(sheet(20)), stage.put(block(0.2, 3, 9), -3, 0, 0)]
    stage.put(ball(0.5, 16), 0, 0.3, 0)
    beside, walled = stage.put(ball(0.5, 16), 0.9, 0.3, 0), stage.put(ball(0.5, 16), -2.5, 0.3, 0)
    stage.assert_finds(stage.scene.audit(fixed, bed=0.3), (beside, "crossing"), (walled, "crossing", 0.1))


# Options


def table(stage, x, y, z=0):
    """Returns a top and two legs, which reach into it."""
    return [stage.put(block(2, 0.1, 1), x, y + 0.9, z)] + [
        stage.put(block(0.1, 0.95, 1), x + side, y, z) for side in (-0.9, 0.9)
    ]


def test_a_group_is_one_prop_that_goes_by_its_first_id(stage):
    ground = stage.put(sheet(40))
    sound, high, sunk, twin = (
        table(stage, 0, 0),
        table(stage, 4, 0.5),
        table(stage, 8, -0.2),
        table(stage, 0, 0),
    )
    jar = stage.put(JAR, 0, 1.3, 0)
    groups = [sound[::-1], high, sunk, twin]
    findings = stage.scene.audit(groups=groups)
    stage.assert_finds(
        findings,
        (high[0], "floating", 0.5, ground),
        (sunk[0], "crossing", 0.2, ground),
        (twin[0], "twin", 0, sound[-1]),
        (jar, "floating", 0.3, sound[-1]),
    )
    result = stage.scene.repair(findings)
    assert (result, result.moved, result.removed) == ([], [*high, *sunk, jar], twin)
    assert stage.scene.audit(groups=groups) == []


def test_a_group_with_one_part_buried_crosses_by_the_depth_of_the_whole(stage):
    stage.put(block(20, 4, 20), 0, -4, 0)
    snowman = [stage.put(block(), 0, y, 0) for y in (-1.3, -0.3)]
    whole = [stage.put(block(), 5, y, 0) for y in (-3, -2)]
    findings = stage.scene.audit(groups=[snowman, whole])
    stage.assert_finds(findings, (snowman[0], "crossing", 1.3), (whole[0], "inside", 3))


def test_what_is_meant_is_not_reported_and_may_hold_others_up(stage):
    stage.put(sheet(20))
    lamp, shade = stage.put(block(), 0, 3, 0), stage.put(JAR, 0, 4, 0)
    post, copy = stage.put(JAR, 3, -0.1, 0), stage.put(JAR, 3, -0.1, 0)
    stage.put(block(), 6, 0, 0)
    hidden = stage.put(PEBBLE, 6, 0.5, 0)
    assert [one.id for one in stage.scene.audit()] == [lamp, shade, post, copy, hidden]
    meant = [(lamp, "floating"), (post, "crossing"), (copy, "twin"), (hidden, "inside")]
    assert stage.scene.audit(meant=meant) == []
    stage.assert_finds(
        stage.scene.audit(meant=[(lamp, "crossing"), *meant[1:]]), (lamp, "floating"), (shade, "floating")
    )


def test_empty_scenes_and_empty_meshes_have_no_faults(scene):
    assert scene.audit() == []
    assert scene.repair([]) == []
    empty = scene.add(jostle.Mesh(np.zeros((0, 3)), np.zeros((0, 3), int)))
    scene.put(sheet(9))
    high = scene.put(block(), 0, 1, 0)
    assert [one.id for one in scene.audit()] == [high]
    assert [one.id for one in scene.audit(groups=[[empty, high], []])] == [empty]
    assert len(scene.audit(fixed=[])) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": [7]}, r"fixed\[0\] is 7"),
        ({"locked": [0, 7]}, r"locked\[1\] is 7"),
        ({"meant": [(7, "twin")]}, r"meant\[0\] is 7"),
        ({"meant": [(0, "sunk")]}, "'sunk'"),
        ({"meant": [0]}, r"meant\[0\] must be"),
        ({"groups": [[0], [0]]}, r"also in groups\[0\]"),
        ({"tolerance": -1}, "tolerance"),
        ({"tolerance": np.nan}, "tolerance"),
        ({"bed": 0.6}, "bed"),
    ],
)
def test_bad_options_are_refused_by_name(scene, options, message):
    scene.put(sheet(9))
    with pytest.raises(ValueError, match=message):
        scene.audit(**options)


def test_meshes_on_demand_are_asked_for_on_the_callers_thread_and_progress_is_even():
    scene, asked, heard = jostle.Scene(threads=4), set(), []

    def source(_):
        asked.add(threading.get_ident())
        return jostle.Mesh(*block())

    scene.add(jostle.Mesh(*sheet(200)))
    places = [translation(2 * (k % 30), 0.2 * (k % 3 - 1), 2 * (k // 30)) for k in range(300)]
    scene.add_on_demand([[(-0.5, 0, -0.5), (0.5, 1, 0.5)]] * 300, places, source)
    assert len(scene.audit(progress=lambda share: heard.append(share) or True)) == 200
    assert asked == {threading.get_ident()}
    assert heard[-1] == 1
    assert np.diff(heard).min() >= 0
    assert np.diff(heard).max() < 0.1
