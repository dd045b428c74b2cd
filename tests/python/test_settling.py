"""Settling and pouring, judged by statics worked out by hand and by a NumPy referee."""

import numpy as np
import pytest

import jostle
from jostle import _shapes as shapes
from jostle._shapes import box, join, post, ring, rock, rotation, sheet, translation
from tests.support.heaps import judge

Z = (0, 0, 1)


@pytest.fixture
def floor(scene):
    return scene.put(sheet(60))


def tilt(scene, id):
    """Degrees between the object's own Y and the world's."""
    y = scene.matrix(id)[:3, 1]
    return np.degrees(np.arccos(np.clip(y[1] / np.linalg.norm(y), -1, 1)))


def soup(scene, id):
    mesh, matrix = scene.mesh(id), scene.matrix(id)
    return (mesh.points @ matrix[:3, :3].T + matrix[:3, 3])[mesh.triangles]


def matrices(scene, ids):
    return np.array([scene.matrix(id) for id in ids])


def assert_sound_heap(scene, ids, fixed):
    soups = [soup(scene, id) for id in ids]
    touch = 5e-4 * max(np.linalg.norm(np.ptp(s, axis=(0, 1))) for s in soups)
    crossing, gap = judge(soups, np.concatenate([soup(scene, id) for id in fixed]), touch)
    assert crossing < 1e-9
    assert gap < touch
    before = matrices(scene, ids)
    assert scene.settle(ids) == ids
    np.testing.assert_array_equal(matrices(scene, ids), before)


@pytest.mark.parametrize("turn", [rotation(Z, 45), rotation((1, 0, -1), np.degrees(np.arctan(2**0.5)))])
def test_a_cube_is_not_left_balanced_on_an_edge_or_a_corner(scene, floor, turn):
    cube = scene.put(box(), 0, 2, 0, turn=turn)
    assert scene.settle([cube]) == [cube]
    assert scene.position(cube)[1] == pytest.approx(0.5, abs=8e-4)


@pytest.mark.parametrize(
    ("friction", "slope", "holds"),
    [(0.6, 30, True), (0.6, 33, False), (0.2, 10, True), (0.2, 13, False), (0, 2, False)],
)
def test_friction_holds_up_to_its_angle(scene, floor, friction, slope, holds):
    scene.put(sheet(4, 8), 0, 2, 0, turn=rotation(Z, slope))
    slab = scene.put(box(1, 0.2, 1), 0, 3, 0, turn=rotation(Z, slope))
    scene.settle([slab], friction=friction)
    assert (abs(scene.position(slab)[0]) < 0.01) == holds
    assert (scene.position(slab)[1] > 2) == holds


@pytest.mark.parametrize(
    ("count", "step", "stands"), [(8, 0.1, True), (8, 0.2, False), (30, 0.02, True), (30, 0.06, False)]
)
def test_a_leaning_stack_falls_when_its_weight_is_past_the_bottom_book(scene, floor, count, step, stands):
    books = [scene.put(box(1, 0.2, 1), step * k, 0.1 + 0.2 * k, 0) for k in range(count)]
    before = matrices(scene, books)
    scene.settle(books)
    assert np.array_equal(matrices(scene, books), before) == stands
    assert (scene.position(books[-1])[1] > 0.15 * count) == stands
    assert_sound_heap(scene, books, [floor])


@pytest.mark.parametrize(("side", "tips"), [(0.2, False), (0.6, True)])
def test_a_heavy_enough_brick_tips_a_plank(scene, floor, side, tips):
    scene.put(box(), 0, 0.5, 0)
    plank, brick = scene.put(box(4, 0.05, 0.6), 0, 1.5, 0), scene.put(box(side, side, side), 1.5, 2, 0)
    scene.settle([plank, brick])
    assert (scene.position(brick)[1] < 1) == tips


def test_a_wall_of_flush_bricks_lands_as_a_wall(scene, floor):
    places = [(x, y, 0) for x in range(3) for y in range(3)]
    bricks = [scene.put(box(), x, y + 4, z) for x, y, z in places]
    scene.settle(bricks)
    for brick, (x, y, z) in zip(bricks, places, strict=True):
        scene.assert_at(brick, x, y + 0.5, z)


def test_a_chain_hangs_from_a_rail(scene, floor):
    rail = scene.put(post(0.05, 2), 0, 6, -1, turn=rotation((1, 0, 0), 90))
    turns = [rotation((0, 1, 0), 90 * k) @ rotation((1, 0, 0), 90) for k in range(3)]
    links = [scene.put(ring(0.5, 0.08, 24), 0, 6 - 0.65 * k, 0, turn=turn) for k, turn in enumerate(turns)]
    assert scene.settle(links) == links
    scene.assert_at(links[2], 0, 6.05 - 0.42 - 2 * 0.84, 0, within=0.03)
    assert_sound_heap(scene, links, [floor, rail])


def test_a_peg_slides_down_an_exact_hole(scene, floor):
    scene.put(
        join(*(box(1, 2, 3).under(rotation((0, 1, 0), 90 * k) @ translation(1, 1, 0)) for k in range(4)))
    )
    peg = scene.put(box(), 0, 1.8, 0)
    assert scene.settle([peg]) == [peg]
    scene.assert_at(peg, 0, 0.5, 0)


def mallet():
    """Its weight is at x = 0.107, where its skin's is at 0.389 and the middle of its box at 1.25."""
    return join(box(), box(2.5, 0.16, 0.16).under(translation(1.75, 0, 0)))


def rewound(shape):
    flip = np.random.default_rng(1).random(len(shape.triangles)) < 0.5
    return shapes.Shape(shape.points, np.where(flip[:, None], shape.triangles[:, ::-1], shape.triangles))


def unwelded(shape):
    return shapes.Shape(
        shape.points[shape.triangles].reshape(-1, 3), np.arange(shape.triangles.size).reshape(-1, 3)
    )


def holed(shape):
    return shapes.Shape(shape.points, shape.triangles[1:])


@pytest.mark.parametrize(
    "spoil", [lambda shape: shape, rewound, unwelded, holed, lambda shape: unwelded(rewound(shape))]
)
@pytest.mark.parametrize(("edge", "stays"), [(0.2, True), (0.05, False)])
def test_the_centre_of_mass_outlasts_bad_modelling(scene, floor, spoil, edge, stays):
    scene.put(box(4, 4, 4), edge - 2, 2, 0)
    prop = scene.put(spoil(mallet()), 0, 5, 0)
    scene.settle([prop])
    assert (tilt(scene, prop) < 0.1 and scene.position(prop)[1] > 4) == stays


def test_upright_keeps_a_post_vertical_on_a_slope(scene):
    scene.put(sheet(10), turn=rotation(Z, 20))
    kept, free = scene.put(post(0.05, 2), 0, 3, -2), scene.put(post(0.05, 2), 0, 3, 2)
    scene.settle([kept], upright=True)
    scene.settle([free])
    np.testing.assert_array_equal(scene.matrix(kept)[:3, :3], np.eye(3))
    scene.assert_at(kept, 0, 0.05 * np.tan(np.radians(20)), -2, within=1e-3)
    assert tilt(scene, free) > 60


def test_what_finds_nothing_to_land_on_stays(scene):
    scene.put(box(2, 1, 2))
    over_nothing, tipping, landing = (scene.put(box(0.5, 0.5, 0.5), x, 2, 0) for x in (9, 1.2, 0))
    empty = scene.add(jostle.Mesh(np.zeros((0, 3)), np.zeros((0, 3), int)), np.eye(4))
    assert scene.settle([over_nothing, tipping, empty, landing]) == [landing]
    scene.assert_at(over_nothing, 9, 2, 0, within=0)
    scene.assert_at(tipping, 1.2, 2, 0, within=0)


def test_a_group_keeps_its_shape(scene, floor):
    parts = [scene.put(box(), 0, 2, 0), scene.put(box(), 2, 3, 0)]
    assert scene.settle_groups([parts]) == [0]
    relative = np.linalg.solve(*matrices(scene, parts))
    np.testing.assert_allclose(relative, translation(2, 1, 0), atol=1e-9)
    assert scene.position(parts[1])[1] < 0.8


@pytest.mark.parametrize("small", [0.3, 0.02, 1e-5])
def test_a_group_of_unlike_sizes_tips_over(scene, floor, small):
    turn = rotation((1, 0.2, 0.5), 30)
    cube = scene.put(box(), 0, 2, 0, turn=turn)
    knob = scene.put(box(small, small, small), 0, 2, 0, turn=turn @ translation(0, 0.5 + small / 2, 0))
    assert scene.settle_groups([[cube, knob]]) == [0]
    assert scene.position(cube)[1] == pytest.approx(0.5, abs=8e-4)


def test_a_tangled_clump_settles_into_a_sound_heap(scene, floor):
    random = np.random.default_rng(2)
    ids = [scene.put(rock(0.4, 8, k), *random.uniform(0, 1, 3)) for k in range(12)]
    assert scene.settle(ids) == ids
    assert_sound_heap(scene, ids, [floor])


@pytest.mark.parametrize("seed", range(3))
def test_a_poured_heap_is_sound(scene, floor, seed):
    bowl = scene.put(shapes.bowl(24), turn=shapes.scaling(3))
    props = [rock(0.2, 10), box(0.6, 0.05, 0.2), ring(0.2, 0.04, 12), sheet(0.3), post(0.02, 0.6, 6)]
    meshes = [jostle.Mesh(*prop) for prop in props]
    ids = scene.scatter(meshes, 30, (0, 3, 0), 0.4, seed, size_variation=0.3)
    assert [sum(scene.mesh(id) == mesh for id in ids) for mesh in meshes] == [6] * 5
    sizes = np.cbrt(np.linalg.det(matrices(scene, ids)))
    assert 0.7 <= sizes.min() < 0.9 < 1.1 < sizes.max() <= 1.3
    assert_sound_heap(scene, ids, [floor, bowl])


def test_a_heap_is_no_steeper_than_real_ones_and_repeats_with_its_seed():
    def pour(seed):
        scene = jostle.Scene()
        scene.add(jostle.Mesh(*sheet(60)), np.eye(4))
        return matrices(scene, scene.scatter(jostle.Mesh(*box(0.3, 0.2, 0.4)), 120, (0, 0, 0), 0.2, seed))

    heap = pour(1)
    assert heap[:, 1, 3].max() < 1.2 * np.hypot(heap[:, 0, 3], heap[:, 2, 3]).max()
    np.testing.assert_array_equal(pour(1), heap)
    assert not np.array_equal(pour(2), heap)


def test_upright_props_are_poured_standing(scene, floor):
    lying = jostle.Mesh(*post(0.05, 1).under(rotation(Z, 90)))
    ids = scene.scatter(lying, 10, (0, 0, 0), 8, matrices=[rotation(Z, -90)], upright=True)
    assert len(ids) == 10
    for id in ids:
        assert soup(scene, id)[..., 1].max() == pytest.approx(1, abs=1e-3)


def test_a_full_shelf_does_not_spill_onto_the_one_above(scene):
    scene.put(box(2, 1.5, 2), 0, 0.75, 0)
    ids = scene.scatter(jostle.Mesh(*box(0.4, 0.4, 0.4)), 60, (0, 0.9, 0), 0.45)
    assert 12 < len(ids) < 60
    assert matrices(scene, ids)[:, 1, 3].max() < 1.5


@pytest.mark.parametrize("seed", range(6))
def test_what_falls_off_a_small_table_is_left_out(scene, seed):
    table = scene.put(box(1, 0.1, 1))
    ids = scene.scatter(
        [jostle.Mesh(*box(0.9, 0.03, 0.2)), jostle.Mesh(*box(0.3, 0.3, 0.3))], 12, (0, 1, 0), 0.6, seed
    )
    assert scene.ids().tolist() == [table, *ids]
    assert_sound_heap(scene, ids, [table])


def test_a_pour_over_nothing_adds_nothing(scene, floor):
    assert scene.scatter(jostle.Mesh(*box()), 3, (100, 3, 0)) == []
    assert scene.overlaps() == []


@pytest.mark.parametrize("call", ["settle", "separate", "scatter"])
def test_cancelling_changes_nothing(scene, floor, call):
    ids = [scene.put(box(), 0.1 * k, 0.3 + 0.7 * k, 0) for k in range(6)]
    before, overlaps, heard = matrices(scene, ids), scene.overlaps(), []

    def progress(share):
        heard.append(share)
        return share < 0.6

    with pytest.raises(jostle.Cancelled):
        getattr(scene, call)(jostle.Mesh(*box()) if call == "scatter" else ids, progress=progress)
    assert len(heard) > 2
    assert heard == sorted(heard)
    np.testing.assert_array_equal(matrices(scene, ids), before)
    assert scene.overlaps() == overlaps
    with pytest.raises(ValueError, match="the scene"):
        scene.matrix(ids[-1] + 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": -1}, "count is -1"),
        ({"count": 10**9}, "from 0 to 100000"),
        ({"radius": -1}, "radius"),
        ({"centre": (0, np.nan, 0)}, "centre"),
        ({"size_variation": 1}, "size_variation"),
        ({"friction": 11}, "friction"),
        ({"meshes": []}, "nothing to pour"),
        ({"matrices": [np.eye(4)] * 2}, "2 matrices for 1 meshes"),
    ],
)
def test_a_bad_pour_is_refused_by_name(scene, arguments, message):
    with pytest.raises(ValueError, match=message):
        scene.scatter(**{"meshes": [jostle.Mesh(*box())]} | arguments)


def test_dressing_waits_for_an_open_drag(scene, floor):
    cube = scene.put(box(), 0, 2, 0)
    with scene.grab([cube]), pytest.raises(ValueError, match="open drag"):
        scene.settle([cube])
