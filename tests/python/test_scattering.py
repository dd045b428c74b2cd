"""Where poured props may start and stay: not in solids, on edge or on perches, and bedded in soft ground."""

import numpy as np
import pytest

import jostle
from jostle._shapes import Shape, ball, box, join, lathe, post, rock, rotation, sheet, translation
from tests.python.test_settling import mallet, matrices, soup, tilt, unwelded
from tests.support.heaps import clearance

X, Y, Z = np.eye(3)
FIR = lathe([(0, 0), (0.15, 0), (0.15, 2), (1.5, 2), (0, 7)], 8)


def pour(scene, shape, count, centre, radius, **options):
    ids = scene.scatter([jostle.Mesh(*shape)], count, centre, radius, **options)
    assert len(ids) == count
    assert ids.reasons == {}
    return ids


def places(scene, ids):
    return matrices(scene, ids)[:, :3, 3]


@pytest.mark.parametrize("radius", [0.5, 3.5])
def test_a_pour_that_starts_in_a_boulder_ends_outside_it(scene, radius):
    scene.put(sheet(60))
    scene.put(ball(2, 16), 0, 1, 0)
    pebbles = pour(scene, box(0.2, 0.2, 0.2), 25, (0, 0, 0), radius)
    assert np.linalg.norm(places(scene, pebbles) - (0, 1, 0), axis=1).min() > 1.9


@pytest.mark.parametrize("facing", [1, -1])
def test_a_pour_inside_a_room_stays_in_the_room(scene, facing):
    room = box(8, 3, 8)
    scene.put(Shape(room.points, room.triangles[:, ::facing]), 0, 1.5, 0)
    assert places(scene, pour(scene, box(0.2, 0.2, 0.2), 15, (0, 1, 0), 2))[:, 1].max() < 0.5


def test_a_large_prop_does_not_start_round_a_small_one(scene):
    scene.put(sheet(60))
    scene.put(box(0.1, 0.1, 0.1), 0, 2, 0)
    (boulder,) = pour(scene, box(2, 2, 2), 1, (0, 2, 0), 0)
    assert abs(np.linalg.solve(scene.matrix(boulder), (0, 2, 0, 1))[:3]).max() > 1


@pytest.mark.parametrize(
    ("shape", "thickness"),
    [
        (post(0.5, 0.075, 16), 0.075),
        (post(0.5, 0.2, 16).under(rotation((1, 2, 3), 50)), 0.2),
        (box(1, 0.1, 0.6), 0.1),
        (post(0.12, 1, 6), 0.24),
    ],
    ids=["coin", "askew wheel", "domino", "pencil"],
)
def test_slender_props_are_poured_lying_down(scene, shape, thickness):
    scene.put(sheet(900))
    heights = [soup(scene, id)[..., 1].max() for id in pour(scene, shape, 120, (0, 3, 0), 400)]
    assert max(heights) < 1.05 * thickness


def test_a_coin_that_was_stood_on_edge_stays_so_when_it_is_settled(scene):
    scene.put(sheet(20))
    coin = scene.put(post(0.5, 0.075, 32), 0, 1, 0, turn=rotation(X, 90))
    assert scene.settle([coin]) == [coin]
    assert tilt(scene, coin) == pytest.approx(90, abs=0.1)


@pytest.mark.parametrize(("slope", "radius", "calls"), [(0, 10, 1), (20, 10, 1), (0, 2, 1), (20, 4, 20)])
def test_upright_firs_all_find_the_ground(scene, slope, radius, calls):
    scene.put(sheet(200), turn=rotation(Z, slope))
    firs = [
        id
        for seed in range(calls)
        for id in pour(scene, FIR, 20 // calls, (0, 20, 0), radius, upright=True, seed=seed)
    ]
    x, y, _ = places(scene, firs).T
    assert (y - x * np.tan(np.radians(slope))).max() < 0.1
    assert scene.overlaps() == []
    before = matrices(scene, firs)
    scene.settle(firs, upright=True)
    np.testing.assert_array_equal(matrices(scene, firs), before)


@pytest.mark.parametrize(("offset", "height"), [(0, 1.5), (0.4, 1.5), (0.6, 0.5), (0.95, 0.5)])
def test_an_upright_crate_stays_on_another_only_if_its_weight_is_over_it(scene, offset, height):
    scene.put(sheet(20))
    scene.put(box(), 0, 0.5, 0)
    crate = scene.put(box(), offset, 3, 0)
    assert scene.settle([crate], upright=True) == [crate]
    assert scene.position(crate)[1] == pytest.approx(height, abs=1e-3)
    assert tilt(scene, crate) == 0


def test_an_upright_fir_that_is_settled_onto_another_slides_off_it(scene):
    scene.put(sheet(60))
    firs = [scene.put(FIR), scene.put(FIR, 0.7, 8, 0)]
    assert scene.settle(firs, upright=True) == firs
    assert places(scene, firs)[:, 1].max() < 0.01


def test_upright_tins_make_only_stacks_that_would_stand_by_themselves(scene):
    scene.put(sheet(60))
    tins = pour(scene, post(0.3, 0.6, 8), 40, (0, 1, 0), 0.5, upright=True)
    before = places(scene, tins)
    assert before[:, 1].max() > 1
    scene.settle(tins)
    np.testing.assert_allclose(places(scene, tins), before, atol=0.01)


def depths(scene, ids, slope=0):
    """How far each prop reaches below a slope, straight down."""
    return np.array([-(soup(scene, id) @ (-np.tan(np.radians(slope)), 1, 0)).min() for id in ids])


def test_poured_props_bed_in_by_their_own_size(scene):
    scene.put(sheet(200))
    ids = pour(scene, box(), 12, (0, 3, 0), 60, size_variation=0.5, bed=0.1)
    sizes = np.sqrt(3) * np.linalg.norm(matrices(scene, ids)[:, :3, 0], axis=1)
    np.testing.assert_allclose(depths(scene, ids), 0.1 * sizes, rtol=0.02)


@pytest.mark.parametrize("slope", [25, 40])
@pytest.mark.parametrize(("spacing", "share_bedded"), [(0.5, 0.5), (1, 0.8)])
def test_a_brush_stroke_on_a_soft_hillside_stays_where_it_was_made(scene, slope, spacing, share_bedded):
    hill = scene.put(sheet(200), turn=rotation(Z, slope))
    ids = [
        pour(scene, rock(0.3, 10, k % 3), 1, (0, 3, k * spacing), 1, seed=k, bed=0.1)[0] for k in range(30)
    ]
    assert np.abs(places(scene, ids)[:, 0]).max() < 4
    # Only a rock that comes down on another is not bedded. In the closer stroke, about three in ten do.
    bedded, soups = depths(scene, ids, slope) > 0.05, [soup(scene, id) for id in ids]
    assert bedded.mean() > share_bedded
    for k in np.flatnonzero(~bedded):
        assert clearance(soups[k], np.vstack(soups[:k]), 1e-3) < 1e-3
    assert all(hill in pair for pair in scene.overlaps())


@pytest.mark.parametrize("calls", [1, 12])
def test_a_heap_beds_into_the_ground_and_not_into_itself(scene, calls):
    ground = scene.put(sheet(60))
    scene.put(box(1.5, 0.2, 1.5), 0, 0.1, 0)
    for seed in range(calls):
        pour(scene, box(0.8, 0.3, 0.6), 12 // calls, (0, 3, 0), 1.5, seed=seed, bed=0.1)
    assert scene.overlaps()
    assert all(ground in pair for pair in scene.overlaps())


def other_diagonals(shape):
    """The generated shapes list the two halves of each quad one after the other."""
    (a, b, c), d = shape.triangles[::2].T, shape.triangles[1::2, 2]
    return Shape(shape.points, np.stack([a, b, d, b, c, d], 1).reshape(-1, 3))


def backward(shape):
    return Shape(shape.points, shape.triangles[:, ::-1])


def assert_balanced_at(scene, shape, x):
    """Finds that the centre of mass is within 0.02 of `x`, by hanging the prop over an edge."""
    for z, edge, stays in ((0, x + 0.02, True), (10, x - 0.02, False)):
        scene.put(box(4, 4, 4), edge - 2, 2, z)
        prop = scene.put(shape, 0, 4.6, z)
        scene.settle([prop])
        assert (tilt(scene, prop) < 0.1 and scene.position(prop)[1] > 4) == stays


@pytest.mark.parametrize("faces", [slice(0, 2), slice(0, 12), slice(4, 18), slice(12, 24)])
@pytest.mark.parametrize(
    "copy",
    [
        lambda shape: shape,
        backward,
        unwelded,
        other_diagonals,
        lambda shape: join(shape, backward(other_diagonals(shape))),
    ],
    ids=["same", "backward", "unwelded", "other diagonals", "tripled"],
)
def test_doubled_faces_do_not_shift_the_centre_of_mass(scene, faces, copy):
    scene.put(sheet(60))
    shape = mallet()
    assert_balanced_at(scene, join(shape, copy(Shape(shape.points, shape.triangles[faces]))), 0.105)


@pytest.mark.parametrize(
    "double", [box(cells=3), box().under(translation(1e-6, 0, 0))], ids=["finer", "shifted"]
)
def test_a_doubled_shell_with_points_of_its_own_does_not_shift_the_centre_of_mass(scene, double):
    scene.put(sheet(60))
    assert_balanced_at(scene, join(mallet(), double), 0.105)


def test_bent_quads_that_are_doubled_the_other_way_do_not_topple_a_vase(scene):
    scene.put(sheet(20))
    points, triangles = lathe([(0, 0), (0.03, 0), (0.2, 0.3), (0.08, 0.7), (0.1, 0.9), (0, 0.9)], 24)
    twisted = np.array([rotation(Y, 20 * point[1])[:3, :3] @ point for point in points])
    quads = triangles.reshape(-1, 6)
    half = Shape(twisted, quads[twisted[quads].mean(1)[:, 0] > 0].reshape(-1, 3))
    vase = scene.put(join(Shape(twisted, triangles), other_diagonals(half)), 0, 1, 0)
    scene.settle([vase])
    assert tilt(scene, vase) < 0.1
