"""Dropped and settled props bed into the ground, and into nothing else."""

import numpy as np
import pytest

import jostle
from jostle import Locks
from jostle._shapes import ball, box, bumps, rock, rotation, sheet
from tests.support.heaps import clearance, contacts, judge

X, Y, Z = np.eye(3)
ROOT3 = np.sqrt(3)

pytestmark = pytest.mark.parametrize("call", ["drop", "settle"])


def bed_twice(scene, call, ids, bed):
    """Beds the props, and checks that doing so again changes nothing."""
    assert getattr(scene, call)(ids, bed=bed) == ids
    before = [scene.matrix(id) for id in ids]
    assert getattr(scene, call)(ids, bed=bed) == ids
    np.testing.assert_array_equal([scene.matrix(id) for id in ids], before)


def hills():
    ground = sheet(16, 24)
    ground.points[:, 1] = 0.5 * bumps(ground.points, 6, 3, 1)
    return ground


@pytest.mark.parametrize("ground", ["sheet", "tiles", "mosaic", "rug"])
def test_each_prop_beds_by_its_own_size(scene, call, ground):
    if ground in ("tiles", "mosaic"):
        side = 2 if ground == "tiles" else 0.5
        for x in np.arange(-2, 8, side):
            for z in np.arange(-2, 2, side):
                scene.put(box(side, 0.1, side), x + side / 2, -0.05, z + side / 2)
    else:
        scene.put(sheet(40))
    if ground == "rug":
        scene.put(sheet(50), 0, -0.005, 0)
    edges = {scene.put(box(edge, edge, edge), 2 * edge, 5, 0): edge for edge in (0.1, 1, 2.5)}
    round_one = scene.put(ball(0.5, 12), -1.1, 3, 0.2)
    bed_twice(scene, call, [*edges, round_one], 0.1)
    for id, edge in edges.items():
        scene.assert_at(id, 2 * edge, edge * (0.5 - 0.1 * ROOT3), 0, within=1e-3 * edge)
    assert scene.soup(round_one)[..., 1].min() == pytest.approx(-0.1 * ROOT3, abs=2e-3)


@pytest.mark.parametrize("seed", range(4))
def test_on_rough_ground_each_prop_ends_its_depth_below_where_it_would_rest(scene, call, seed):
    random = np.random.default_rng(seed)
    scene.put(hills())
    shapes = [rock(random.uniform(0.1, 0.6), 8, k) for k in range(9)]
    ids = [scene.put(shape, k // 3 * 4 - 4, 3, k % 3 * 4 - 4) for k, shape in enumerate(shapes)]
    assert getattr(scene, call)(ids) == ids
    rests = [scene.position(id) for id in ids]
    bed_twice(scene, call, ids, 0.15)
    for id, shape, rest in zip(ids, shapes, rests, strict=True):
        scene.assert_at(id, *rest - 0.15 * np.linalg.norm(np.ptp(shape.points, axis=0)) * Y, within=2e-3)


@pytest.mark.parametrize("seed", range(6))
def test_a_heap_beds_into_the_ground_alone_and_nothing_floats(scene, call, seed):
    random = np.random.default_rng(seed)
    ground = scene.put(hills() if seed % 2 else sheet(16))
    ids = [
        scene.put(
            rock(random.uniform(0.15, 0.5), 8, k),
            random.uniform(-0.7, 0.7),
            2 + 1.4 * k,
            random.uniform(-0.7, 0.7),
        )
        for k in range(14)
    ]
    bed_twice(scene, call, ids, 0.1)
    soups = [scene.soup(id) for id in ids]
    crossed = [other for _, other, distance in contacts(soups, scene.soup(ground), 0) if distance < -1e-9]
    assert set(crossed) == {-1}
    assert judge(soups, scene.soup(ground), 1e-3)[1] < 1e-3


@pytest.mark.parametrize("locks", [None, [Locks(rotate=(1, 1, 1)), None, Locks(translate=(1, 0, 1))]])
def test_a_stack_follows_its_bedded_base_down(scene, call, locks):
    scene.put(sheet(20))
    ids = [scene.put(box(edge, edge, edge), 0, y, 0) for edge, y in [(1, 1), (0.2, 3), (1.5, 5)]]
    assert getattr(scene, f"{call}_groups")(ids, bed=0.1, locks=locks) == [0, 1, 2]
    for id, y in zip(ids, [0.5, 1.1, 1.95], strict=True):
        scene.assert_at(id, 0, y - 0.1 * ROOT3, 0, within=2e-3)


def test_nothing_beds_into_a_prop_that_is_left(scene, call):
    scene.put(sheet(20))
    shelf, cube = scene.put(box(4, 1, 4), 0, 3, 0), scene.put(box(), 0, 6, 0)
    locks = [Locks(translate=(0, 1, 0)), None]
    assert getattr(scene, f"{call}_groups")([shelf, cube], bed=0.1, locks=locks) == [1]
    scene.assert_at(cube, 0, 4, 0)


@pytest.mark.parametrize("beside", ["wall", "leaning wall", "crate", "boulder"])
def test_a_prop_stops_short_of_what_stands_beside_it(scene, call, beside):
    scene.put(sheet(20))
    other = {
        "wall": lambda: scene.put(box(1, 4, 6), 1, 2, 0),
        "leaning wall": lambda: scene.put(box(1, 9, 6), 1.12, 0, 0, turn=rotation(Z, -10)),
        "crate": lambda: scene.put(box(3, 0.2, 3), 1.95, 0.1, 0),
        "boulder": lambda: scene.put(ball(0.25, 12), 0.72, 0.25, 0),
    }[beside]()
    prop = scene.put(
        box() if "wall" in beside else ball(0.5, 12), 0.2 * (beside == "leaning wall") * 0.55, 0.6, 0
    )
    bed_twice(scene, call, [prop], 0.2)
    assert -1e-9 < clearance(scene.soup(prop), scene.soup(other), 1) < 1e-3
    assert scene.soup(prop)[..., 1].min() < -0.01


@pytest.mark.parametrize("slope", [0, 25])
def test_a_thin_slab_is_not_buried(scene, call, slope):
    turn = rotation(Z, slope)
    scene.put(sheet(20), turn=turn)
    slab = scene.put(box(2, 0.05, 1), 0, 2, 0, turn=turn)
    bed_twice(scene, call, [slab], 0.5)
    heights = scene.soup(slab) @ turn[:3, 1]
    assert (heights.min(), heights.max()) == pytest.approx((-0.045, 0.005), abs=1e-3)


def test_a_group_beds_by_its_whole_size(scene, call):
    scene.put(sheet(20))
    parts = [scene.put(box(), x, 2, 0) for x in (0, 1)]
    getattr(scene, f"{call}_groups")([parts], bed=0.1)
    scene.assert_at(parts[1], 1, 0.5 - 0.1 * np.sqrt(6), 0)


def test_a_new_bed_is_measured_from_the_surface(scene, call):
    scene.put(sheet(20))
    cube = scene.put(box(), 0, 2, 0)
    for bed, expected in [(0.1, 0.1), (0.2, 0.2), (0.05, 0.05 if call == "settle" else 0.2)]:
        getattr(scene, call)([cube], bed=bed)
        scene.assert_at(cube, 0, 0.5 - expected * ROOT3, 0)


def test_a_bad_bed_is_refused_and_a_cancelled_call_changes_nothing(scene, call):
    scene.put(sheet(20))
    ids = [scene.put(box(), 0, y, 0) for y in (2, 4)]
    for bed in (-0.1, 0.6, np.nan):
        for locks in (None, [None, None]):
            with pytest.raises(ValueError, match="bed"):
                getattr(scene, f"{call}_groups")(ids, bed=bed, locks=locks)
    heard = []
    with pytest.raises(jostle.Cancelled):
        getattr(scene, call)(ids, bed=0.1, progress=lambda share: heard.append(share) or share < 1)
    assert heard == sorted(heard)
    scene.assert_at(ids[0], 0, 2, 0, within=0)
