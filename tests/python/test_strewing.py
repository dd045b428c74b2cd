import itertools

import numpy as np
import pytest

import jostle
from jostle import _shapes as shapes
from jostle._shapes import box, rotation, scaling, sheet, translation
from tests.support.heaps import clearance

POST = box(0.2, 1, 0.2).under(translation(0, 0.5, 0))
ROCK = shapes.rock(0.3, 8, seed=2).under(scaling(1.3, 0.7, 1))
FIR = shapes.lathe([(0, 0), (0.1, 0), (0.1, 0.6), (0.8, 0.6), (0, 2.5)], 8)


def meshes(*props):
    return [jostle.Mesh(*prop) for prop in props]


def hills(size=12, cells=16, seed=1):
    points, triangles = sheet(size, cells)
    points[:, 1] = 1.5 * shapes.bumps(points, 9, 3, seed)
    return shapes.Shape(points, triangles)


def soup(scene, id):
    mesh = scene.mesh(id)
    return shapes.Shape(mesh.points, mesh.triangles).under(scene.matrix(id)).points[mesh.triangles]


def size(scene, id):
    return np.linalg.norm(np.ptp(scene.mesh(id).points, axis=0)) * np.linalg.norm(scene.matrix(id)[:3, 0])


def places(scene, ids):
    return np.array([scene.position(id) for id in ids])


def assert_apart(scene, ids):
    soups = [soup(scene, id) for id in ids]
    low, high = np.array([one.min((0, 1)) for one in soups]), np.array([one.max((0, 1)) for one in soups])
    for a, b in itertools.combinations(range(len(ids)), 2):
        if (low[a] <= high[b]).all() and (low[b] <= high[a]).all():
            assert clearance(soups[a], soups[b], 1e-5) == np.inf


def assert_touching(scene, ids, ground):
    for id in ids:
        assert 0 < clearance(soup(scene, id), soup(scene, ground), 5e-4 * size(scene, id)) < np.inf


def snapshot(scene):
    return {id: scene.matrix(id).tobytes() for id in scene.ids().tolist()}


@pytest.mark.parametrize("seed", range(4))
def test_each_prop_touches_the_ground_and_nothing_else(scene, seed):
    ground = scene.put(hills(seed=seed), turn=scaling(1 if seed % 2 else -1, 1, 1))
    wall = scene.put(box(0.3, 9, 6))
    props = meshes(ROCK, POST, shapes.chair(4).under(scaling(0.5)))
    ids = scene.strew(props, ground, 70, seed, size_variation=0.5, align=seed / 3)
    assert len(ids) == 70
    assert_touching(scene, ids, ground)
    assert_apart(scene, [wall, *ids])


def test_the_result_depends_on_the_seed_and_not_on_the_threads():
    def strewn(seed, threads):
        scene = jostle.Scene(threads=threads)
        scene.strew(meshes(ROCK, POST), scene.add(jostle.Mesh(*hills())), 300, seed, bed=0.1)
        return snapshot(scene)

    assert strewn(1, 1) == strewn(1, 4) != strewn(2, 1)


def test_props_lie_evenly_by_area_however_the_ground_is_meshed_scaled_and_wound(scene):
    fine = scene.put(sheet(10, 30), -5, 0, 0)
    points, triangles = sheet(1)
    coarse = scene.put((points, triangles[:, ::-1]), 15, 0, 0, turn=scaling(30, 1, 10))
    x = places(scene, scene.strew(meshes(box(0.05, 0.05, 0.05)), [fine, coarse], 2000))[:, 0]
    np.testing.assert_allclose(np.histogram(x, 4, (-10, 30))[0], 500, atol=65)


@pytest.mark.parametrize("cells", [1, 100])
def test_a_dab_fills_its_disc_evenly_on_faces_of_any_size(scene, cells):
    ground = scene.put(sheet(40, cells))
    ids = scene.strew(meshes(box(0.02, 0.02, 0.02)), ground, 1000, centre=(1, 3, 1), radius=5)
    distance = np.linalg.norm(places(scene, ids)[:, ::2] - 1, axis=1)
    assert distance.max() <= 4
    assert (distance < 4 / np.sqrt(2)).mean() == pytest.approx(0.5, abs=0.05)


def test_a_dab_that_meets_no_ground_adds_nothing(scene):
    assert scene.strew(meshes(POST), scene.put(sheet(4)), centre=(0, 5, 0), radius=1) == []


def test_a_slab_is_strewn_on_its_top_and_shelves_on_every_shelf(scene):
    slab = scene.put(box(20, 3, 20))
    np.testing.assert_allclose(places(scene, scene.strew(meshes(POST), slab, 50))[:, 1], 1.5, atol=1e-3)
    shelves = scene.put(
        shapes.join(*(box(4, 0.1, 2).under(translation(0, 1.15 * k, 0)) for k in range(3))), 30, 0, 0
    )
    ids = scene.strew(meshes(POST), shelves, 45)
    levels, counts = np.unique(places(scene, ids)[:, 1].round(2), return_counts=True)
    assert levels.tolist() == [0.05, 1.2, 2.35]
    assert counts.min() > 7
    assert_touching(scene, ids, shelves)


def test_nothing_is_hidden_in_a_solid_or_swallowed_by_a_new_prop(scene):
    ground = scene.put(sheet(10))
    scene.put(shapes.ball(2, 16), -2.5, 0.5, 0)
    scene.put(box(3, 3, 3), 2.5, 1.5, 0)
    pebbles = scene.strew(meshes(box(0.05, 0.05, 0.05)), ground, 200)
    x, _, z = places(scene, pebbles).T
    assert len(pebbles) == 200
    assert np.hypot(x + 2.5, z).min() > 1.8
    assert np.maximum(abs(x - 2.5), abs(z)).min() > 1.5
    boulders = scene.strew(meshes(shapes.ball(0.3, 12)), ground, 30, bed=0.25)
    apart = np.linalg.norm(places(scene, boulders)[:, None] - places(scene, pebbles), axis=2)
    assert len(boulders) == 30
    assert apart.min() > 0.28


def test_a_sky_dome_is_no_solid(scene):
    ground = scene.put(sheet(10))
    scene.put(shapes.ball(50, 16))
    assert len(scene.strew(meshes(POST), ground, 20)) == 20


def test_an_upright_tree_stands_on_its_trunk_or_not_at_all(scene):
    gentle = scene.put(sheet(20), turn=rotation((0, 0, 1), 25))
    x, y, _ = places(scene, scene.strew(meshes(FIR), gentle, 20, align=0)).T
    assert len(x) == 20
    assert np.abs(y - x * np.tan(np.radians(25))).max() < 0.06
    steep = scene.put(sheet(20), 100, 0, 0, turn=rotation((0, 0, 1), 60))
    assert scene.strew(meshes(FIR), steep, 20, align=0, centre=(100, 0, 0), radius=5) == []


def test_half_aligned_props_lean_by_half_the_slope(scene):
    ground = scene.put(sheet(20), turn=rotation((0, 0, 1), 40))
    for id in scene.strew(meshes(POST), ground, 10, align=0.5):
        np.testing.assert_allclose(scene.matrix(id)[:3, 1], rotation((0, 0, 1), 20)[:3, 1], atol=1e-9)


def test_a_prop_follows_the_slope_of_rough_ground_and_not_of_one_triangle(scene):
    points, triangles = sheet(6, 120)
    points[:, 1] = np.random.default_rng(1).uniform(-0.02, 0.02, len(points))
    ids = scene.strew(
        meshes(box(0.8, 0.3, 0.8)), scene.put((points, triangles)), 12, centre=(0, 0, 0), radius=2.5
    )
    assert min(scene.matrix(id)[1, 1] for id in ids) > np.cos(np.radians(6))


def test_matrices_say_how_a_prop_stands_in_a_scene_whose_up_is_z():
    scene = jostle.Scene(up=(0, 0, 1))
    ground = scene.add(jostle.Mesh(*sheet(10)), rotation((1, 0, 0), 90))
    for id in scene.strew(meshes(POST), ground, 3):
        np.testing.assert_allclose(scene.matrix(id)[:3, 1], (0, 0, 1), atol=1e-9)
    for id in scene.strew(meshes(POST), ground, 3, matrices=[translation(7, 7, 7) @ scaling(2)]):
        np.testing.assert_allclose(scene.matrix(id)[2, 2:], (2, 0.2), atol=1e-3)


def test_a_flat_prop_is_never_buried_whole(scene):
    ids = scene.strew(meshes(box(1, 0.1, 1)), scene.put(sheet(20)), 5, bed=0.5)
    assert [soup(scene, id)[..., 1].max() for id in ids] == pytest.approx([0.01] * 5, abs=1e-3)


def test_bedded_props_cross_the_tiles_that_they_are_strewn_on_and_no_other(scene):
    tiles = [scene.put(box(2, 1, 2), 2 * x, -0.5, 2 * z) for x in range(3) for z in range(3)]
    ids = scene.strew(meshes(ROCK), tiles[:6], 15, bed=0.1)
    assert len(ids) == 15
    assert all(low in tiles[:6] for low, _ in scene.overlaps())


def test_weights_hold_for_large_props_on_crowded_ground_and_for_single_dabs(scene):
    ground, props = scene.put(sheet(12)), meshes(box(1, 1, 1), POST, ROCK)
    kinds = [props.index(scene.mesh(id)) for id in scene.strew(props, ground, 200, weights=[1, 3, 0])]
    np.testing.assert_allclose(np.bincount(kinds, minlength=3), (50, 150, 0), atol=1)
    other = scene.put(sheet(40), 50, 0, 0)
    single = [scene.strew(props, other, 1, seed, weights=[1, 3, 0])[0] for seed in range(100)]
    assert 12 < sum(scene.mesh(id) == props[0] for id in single) < 38


def test_a_mask_is_blended_across_faces_and_multiplies_the_density(scene):
    points, triangles = sheet(20)
    ground = scene.put((points, triangles))
    ids = scene.strew(
        meshes(box(0.05, 0.05, 0.05)),
        ground,
        1500,
        masks={ground: points[:, 0] > 0},
        density=lambda p: p[:, 2] > 0,
    )
    x, _, z = places(scene, ids).T
    assert z.min() >= 0
    assert (x > 0).mean() == pytest.approx(0.75, abs=0.04)


def test_no_ground_left_by_a_mask_a_density_or_a_slope_gives_no_props(scene):
    ground, props = scene.put(sheet(20), turn=rotation((1, 0, 0), 30)), meshes(POST)
    assert scene.strew(props, ground, masks={ground: np.zeros(4)}) == []
    assert scene.strew(props, ground, density=lambda points: np.zeros(len(points))) == []
    assert scene.strew(props, ground, max_slope=np.radians(29)) == []
    assert len(scene.strew(props, ground, max_slope=np.radians(30))) == 60


def test_dabs_keep_their_spacing_from_earlier_ones(scene):
    ground, ids = scene.put(sheet(20), turn=rotation((1, 0, 0), 30)), []
    for seed in range(12):
        ids += scene.strew(
            meshes(POST), ground, 8, seed, centre=(seed / 4, 0, 0), radius=3, spacing=1, spaced_from=ids
        )
    feet = places(scene, ids)
    assert 20 < len(ids) < 50
    assert (np.linalg.norm(feet[:, None] - feet, axis=2) + 9 * np.eye(len(ids))).min() >= 1 - 1e-9


def test_the_largest_count_on_small_ground_ends_when_it_is_full(scene):
    ids = scene.strew(meshes(box(1, 1, 1)), scene.put(sheet(10)), 1_000_000)
    assert 45 < len(ids) < 75


def test_a_prop_that_can_never_fit_leaves_the_room_to_the_others(scene):
    ground = scene.put(sheet(10))
    scene.put(sheet(30), 0, 1.5, 0)
    assert len(scene.strew(meshes(box(1, 2, 1), POST), ground, 40, weights=[9, 1])) == 40


def test_only_the_ground_under_a_dab_is_read(scene):
    asked = []

    def source(k):
        asked.append(k)
        return jostle.Mesh(*sheet(10))

    tiles = scene.add_on_demand(
        [[(-5, 0, -5), (5, 0, 5)]] * 3, [translation(10 * k, 0, 0) for k in range(3)], source
    )
    assert len(scene.strew(meshes(POST), tiles, 5, centre=(10, 0, 0), radius=2)) == 5
    assert asked == [1]


def test_a_cancel_or_a_failing_density_changes_nothing(scene):
    ground, calls = scene.put(sheet(60)), itertools.count()
    with pytest.raises(jostle.Cancelled):
        scene.strew(meshes(POST), ground, 1000, progress=lambda share: share < 0.5)
    with pytest.raises(ZeroDivisionError):
        scene.strew(meshes(POST), ground, 1000, density=lambda p: np.ones(len(p)) * (1 // (next(calls) < 4)))
    assert scene.ids().tolist() == [ground]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"weights": [1, 2]}, "2 weights for 1 mesh"),
        ({"weights": [-1]}, r"weights\[0\]"),
        ({"weights": [0]}, "weights are all 0"),
        ({"count": 1_000_001}, "count is 1000001"),
        ({"on": []}, "on is empty"),
        ({"on": [7]}, r"on\[0\]"),
        ({"meshes": []}, "nothing to strew"),
        ({"centre": (0, 0, 0)}, "only centre"),
        ({"radius": 1}, "only radius"),
        ({"align": 2}, "align"),
        ({"bed": 0.6}, "bed"),
        ({"max_slope": 30}, "max_slope"),
        ({"spacing": np.nan}, "spacing"),
        ({"masks": {0: [1, 1]}}, "2 shares for 4 points"),
        ({"masks": {0: [1, 1, 2, 1]}}, "share 2 of the mask"),
        ({"masks": {5: [1]}}, "not in on"),
        ({"density": lambda points: [1]}, "density"),
        ({"density": lambda points: np.full(len(points), np.nan)}, "density"),
        ({"density": 0.5}, "function"),
    ],
)
def test_bad_input_is_named(scene, arguments, words):
    ground = scene.put(sheet(10))
    with pytest.raises(ValueError, match=words):
        scene.strew(**{"meshes": meshes(POST), "on": ground} | arguments)
    assert scene.ids().tolist() == [ground]


def test_erasing_removes_what_is_in_the_ball_and_what_rested_on_it_falls(scene):
    scene.put(sheet(20))
    bottom, middle, top = (scene.put(box(), 0, 0.5 + k, 0) for k in range(3))
    beside = scene.put(box(), 1.01, 0.7, 0)
    result = scene.erase((0, 0, 0), 0.9)
    assert (result.removed, result.moved) == ([bottom], [middle, top])
    scene.assert_at(middle, 0, 0.5, 0)
    scene.assert_at(top, 0, 1.5, 0, within=1e-3)
    scene.assert_at(beside, 1.01, 0.7, 0, within=0)


def test_erasing_takes_whole_props_of_its_own_and_leaves_fixed_ones_in_the_air(scene):
    scene.put(sheet(20))
    pair = [scene.put(box(), x, 0.5, 0) for x in (0, 1)]
    stranger, fixed = scene.put(box(), 0, 0.5, 1.1), scene.put(box(), 0, 1.5, 0)
    result = scene.erase((0, 0, 0), 3, own=lambda id: pair if id in pair else None, loose=lambda id: None)
    assert (result.removed, result.moved) == (pair, [])
    assert scene.ids().tolist() == [0, stranger, fixed]


def test_a_brush_at_the_foot_of_a_tall_tree_reaches_it_but_not_what_is_above(scene):
    scene.put(sheet(20))
    tree, _ = scene.put(FIR.under(scaling(4))), scene.put(box(), 0, 12, 0)
    assert scene.erase((0.3, 0, 0), 0.5, own=lambda id: id or None).removed == [tree]


def test_a_stroke_thins_an_area_once_however_often_it_passes(scene):
    ids = scene.strew(meshes(POST), scene.put(sheet(20)), 400)
    own = lambda id: id or None  # noqa: E731
    assert len(scene.erase((0, 0, 0), 20, strength=0.25, own=own).removed) == pytest.approx(100, abs=25)
    assert scene.erase((1, 0, 0), 20, strength=0.25, own=own).removed == []
    assert 50 < len(scene.erase((0, 0, 0), 20, strength=0.25, seed=2, own=own).removed) < len(ids) / 4


@pytest.mark.parametrize("call", ["erase", "push_aside"])
def test_a_cancelled_dab_changes_nothing(scene, call):
    scene.put(sheet(20))
    stack = [scene.put(box(), 0, 0.5 + k, 0) for k in range(2)]
    before = snapshot(scene)
    with pytest.raises(jostle.Cancelled):
        getattr(scene, call)((0, 0, 0), 0.9, progress=lambda share: share < 1)
    assert snapshot(scene) == before
    assert scene.cast((-5, 0.5, 0), (1, 0, 0)).id == stack[0]


@pytest.mark.parametrize("seed", range(3))
def test_pushing_aside_clears_a_path_and_every_prop_still_stands(scene, seed):
    ground = scene.put(hills(seed=seed))
    ids = scene.strew(meshes(ROCK, POST), ground, 60, seed, size_variation=0.3)
    before, moved = snapshot(scene), set()
    for x in np.arange(-3, 3, 0.5):
        centre = scene.cast((x, 20, 0), (0, -1, 0), ignore=ids).point
        moved |= {*scene.push_aside(centre, 1.5).moved}
        middles = np.array(
            [(one.min((0, 1)) + one.max((0, 1))) / 2 for one in (soup(scene, id) for id in ids)]
        )
        assert np.linalg.norm(middles - centre, axis=1).min() > 1.35
    assert len(moved) > 5
    assert moved == {id for id, matrix in snapshot(scene).items() if matrix != before[id]}
    assert_touching(scene, moved, ground)
    assert_apart(scene, ids)


def test_a_pushed_prop_keeps_its_bed_and_an_upright_one_stays_upright(scene):
    points, triangles = sheet(20, 2)
    points[:, 1] = 0.3 * np.abs(points[:, 0])
    ground = scene.put((points, triangles))
    rock, fir = (
        scene.strew(meshes(prop), ground, 1, centre=(1, 0.3, z), radius=0.01, bed=0.05, align=align)[0]
        for prop, align, z in ((box(0.5, 0.5, 0.5), 1, -5), (FIR, 0, 5))
    )
    for z in (-5, 5):
        assert len(scene.push_aside((2, 0.6, z), 3.5).moved) == 1
    normal = np.array([0.3, 1, 0]) / np.hypot(0.3, 1)
    np.testing.assert_allclose(scene.matrix(rock)[:3, 1], normal, atol=1e-9)
    assert (soup(scene, rock) @ normal).min() == pytest.approx(-0.05 * size(scene, rock), abs=1e-3)
    np.testing.assert_allclose(scene.matrix(fir)[:3, 1], (0, 1, 0), atol=1e-9)
    assert -0.2 < scene.position(fir) @ normal < -0.1


def test_pushing_to_and_fro_beds_a_round_prop_no_deeper(scene):
    (ball,) = scene.strew(
        meshes(shapes.ball(0.3, 24)), scene.put(sheet(40, 40)), 1, centre=(0, 0, 0), radius=1, bed=0.1
    )
    height = scene.position(ball)[1]
    for k in range(10):
        assert scene.push_aside(scene.position(ball) + np.array([(-1) ** k / 2, 0, 0]), 1).moved == [ball]
    assert scene.position(ball)[1] == pytest.approx(height, abs=1e-3)


def test_a_rock_that_is_bedded_in_a_cliff_does_not_hold_the_cliff_up(scene):
    cliff = scene.put(sheet(40), turn=rotation((0, 0, 1), 104))
    scene.put(sheet(200), 0, -30, 0)
    rock = scene.put(shapes.ball(0.3, 12))
    assert scene.resting_on(rock) == []
    result = scene.erase((0, 0, 0), 1)
    assert (result.removed, result.moved) == ([rock], [])
    scene.assert_at(cliff, 0, 0, 0, within=0)


@pytest.mark.parametrize("align", [0, 0.5, 1])
def test_a_bedded_hillside_passes_its_audit_after_a_push_and_a_settle_leaves_it(scene, align):
    ground = scene.put(hills(cells=40), turn=scaling(1, 2, 1))
    ids = scene.strew(meshes(ROCK, box(0.5, 0.3, 0.4)), ground, 120, bed=0.1, align=align, max_slope=1.1)
    before = places(scene, ids)
    scene.settle(ids, bed=0.1)
    assert np.abs(places(scene, ids) - before).max() < 0.05
    moved = [scene.push_aside(scene.position(id), 2, own=lambda id: id or None).moved for id in ids[:4]]
    assert sum(map(len, moved)) > 15
    assert scene.audit(bed=0.1) == []


def test_a_moving_brush_pushes_props_to_its_sides_and_not_ahead(scene):
    scene.put(sheet(40))
    cubes = [scene.put(box(0.3, 0.3, 0.3), x, 0.15, z) for x, z in ((1, 0.1), (1.5, -0.2), (0.5, 0))]
    assert scene.push_aside((0, 0, 0), 2, heading=(5, 1, 0)).moved == cubes
    x, _, z = places(scene, cubes).T
    np.testing.assert_allclose(x, (1, 1.5, 0.5), atol=0.4)
    assert min(z[0], -z[1], abs(z[2])) > 2


def test_pebbles_make_way_for_a_pushed_boulder(scene):
    ground = scene.put(sheet(30))
    boulder = scene.put(box(1.6, 1, 1.6), 0.3, 0.5002, 0)
    pebbles = scene.strew(meshes(box(0.2, 0.2, 0.2)), ground, 1500, spacing=0.6)
    result = scene.push_aside((0, 0, 0), 2, own=lambda id: id or None)
    assert result.left == []
    assert 2.8 < np.linalg.norm(scene.position(boulder)[::2]) < 3.8
    assert np.linalg.norm(places(scene, pebbles) - scene.position(boulder), axis=1).min() > 0.9
    assert_touching(scene, result.moved, ground)
    assert_apart(scene, result.moved)


def test_a_wall_holds_a_pushed_prop_back_and_a_table_keeps_it(scene):
    scene.put(sheet(40))
    pen = [box(0.1, 2, 3).under(rotation((0, 1, 0), 90 * k) @ translation(1.5, 1, 0)) for k in range(4)]
    scene.put(shapes.join(*pen))
    scene.put(box(2, 3, 2), 10, 1.5, 0)
    cubes = [scene.put(box(0.3, 0.3, 0.3), 0.5, 0.15, 0), scene.put(box(0.3, 0.3, 0.3), 10.5, 3.15, 0)]
    for centre, cube in zip(((0, 0, 0), (10, 3, 0)), cubes, strict=True):
        result = scene.push_aside(centre, 2.5, own=lambda id: id if id in cubes else None)
        assert (result.moved, result.left) == ([], [cube])


def test_what_rested_on_a_pushed_prop_falls(scene):
    scene.put(sheet(40))
    crate, jar = scene.put(box(), 0.2, 0.5, 0), scene.put(box(0.3, 0.3, 0.3), 0.2, 1.15, 0)
    assert scene.push_aside((0, 0, 0), 2, own=lambda id: id if id == crate else None).moved == [crate, jar]
    scene.assert_at(jar, 0.2, 0.15, 0)
