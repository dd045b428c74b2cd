"""Filling containers of many kinds. Each case says by its own arithmetic where the inside is."""

import numpy as np
import pytest

import jostle
from jostle._shapes import (
    Shape,
    ball,
    bowl,
    box,
    join,
    lathe,
    post,
    ring,
    rotation,
    scaling,
    sheet,
    table,
    translation,
)
from tests.python.test_settling import assert_sound_heap, matrices, soup

X, Y, Z = np.eye(3)


def walls(corners, height):
    """Sheets of no thickness that stand on the sides of a polygon of (x, z) corners."""
    count = len(corners)
    points = np.array([(x, y, z) for y in (0, height) for x, z in corners], float)
    a, b = np.arange(count), (np.arange(count) + 1) % count
    return Shape(points, np.stack([a, b, b + count, a, b + count, a + count], 1).reshape(-1, 3))


def boards(height=1.0, slats=1, share=1.0):
    """The floor and the walls of a crate whose inside is 2 by 2, and starts at y = 0."""
    pitch = height / slats
    side = [
        box(2.2, pitch * share, 0.1).under(translation(0, pitch * (k + 1 - share / 2), 1.05))
        for k in range(slats)
    ]
    floor = [
        box(2.2, 0.1, 0.55 * share).under(translation(0, -0.05, z)) for z in (-0.825, -0.275, 0.275, 0.825)
    ]
    return [join(*floor), *(join(*side).under(rotation(Y, 90 * k)) for k in range(4))]


def crate(**options):
    return join(*boards(**options))


def cup(radius=1.0, height=1.0):
    outer = radius * 1.08
    return lathe([(0, -0.1), (outer, -0.1), (outer, height), (radius, height), (radius, 0), (0, 0)], 16)


def pot():
    return join(cup(), *(ring(0.35, 0.05, 12).under(translation(x, 0.8, 0)) for x in (-1.4, 1.4)))


def jar():
    return lathe([(0, 0), (1, 0), (1, 0.9), (0.35, 1.1), (0.35, 1.4)], 16)


def l_bin():
    floors = [sheet(1).under(translation(x, 0, z)) for x, z in ((-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5))]
    return join(walls([(-1, -1), (1, -1), (1, 0), (0, 0), (0, 1), (-1, 1)], 1), *floors)


def radius(x, z):
    return np.hypot(x, z)


def square(x, z):
    return np.maximum(abs(x), abs(z)) < 1


#: Each has its parts, the height of its rim, its floor plan, and the height up to which that plan holds.
CONTAINERS = {
    "slatted crate": ([crate(slats=3, share=0.6)], 1, square, 1),
    "separate boards": (boards(), 1, square, 1),
    "divided bin": ([crate(), box(0.06, 1, 2).under(translation(0, 0.5, 0))], 1, square, 1),
    "pot with handles": ([pot()], 1, lambda x, z: radius(x, z) < 1, 1),
    "jar": ([jar()], 1.4, lambda x, z: radius(x, z) < 1, 0.9),
    "single-sided L": ([l_bin()], 1, lambda x, z: square(x, z) & ((x < 0) | (z < 0)), 1),
    "trough": (
        [lathe([(0.6, 0.7), (0.6, 0), (1.3, 0), (1.3, 0.7)], 16)],
        0.7,
        lambda x, z: abs(radius(x, z) - 0.95) < 0.35,
        0.7,
    ),
    "flowerpot with a drain": ([lathe([(0.1, 0), (1, 0), (1, 1)], 16)], 1, lambda x, z: radius(x, z) < 1, 1),
}
BALL = 0.19


def fill(scene, container, shape=None, **options):
    ids = scene.fill([jostle.Mesh(*(shape or ball(BALL, 8)))], container, **options)
    assert ids.reasons == {}
    return ids, np.array([soup(scene, id).mean((0, 1)) for id in ids])


def widest_void(middles, inside, top):
    """How far from every prop a point can be that is well inside the container."""
    x, y, z = np.random.default_rng(0).uniform((-1.5, BALL, -1.5), (1.5, top - BALL, 1.5), (3000, 3)).T
    within = np.all([inside(x + a, z + b) for a in (-BALL, BALL) for b in (-BALL, BALL)], axis=0)
    points = np.stack([x, y, z], 1)[within]
    return np.linalg.norm(points[:, None] - middles, axis=2).min(1).max()


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_container_is_filled_to_its_rim_and_into_its_corners(scene, name):
    parts, rim, inside, top = CONTAINERS[name]
    scene.put(sheet(20), 0, -0.1, 0)
    container = [scene.put(part) for part in parts]
    ids, middles = fill(scene, container)
    x, y, z = middles.T
    assert inside(x, z).all()
    assert y.min() > 0
    assert rim - BALL < y.max() < rim + BALL
    assert widest_void(middles, inside, top) < 2.2 * BALL
    assert not set(ids) & set(np.ravel(scene.overlaps()))
    assert scene.settle(ids) == ids
    np.testing.assert_array_equal([soup(scene, id).mean((0, 1)) for id in ids], middles)


@pytest.mark.parametrize(
    "world",
    [
        rotation(X, 90),
        rotation((1, 0.3, 0.7), 35),
        scaling(1e-3, 1e-3, 1e-3),
        scaling(1e3, 1e3, 1e3),
        scaling(-1, 1, 1),
        translation(1e6, -2e5, 3e5),
    ],
)
def test_a_jar_fills_alike_for_any_up_scale_and_place(world):
    scene = jostle.Scene(up=world[:3, 1])
    container = scene.add(jostle.Mesh(*jar()), world)
    ids = scene.fill([jostle.Mesh(*ball(BALL, 8))], container, matrices=[world])
    middles = np.array([np.linalg.solve(world, scene.matrix(id))[:3, 3] for id in ids])
    assert (radius(middles[:, 0], middles[:, 2]) < 1).all()
    assert 1.4 - BALL < middles[:, 1].max() < 1.4 + BALL
    assert widest_void(middles, CONTAINERS["jar"][2], 0.9) < 2.2 * BALL
    assert scene.overlaps() == []


def test_a_tilted_crate_is_filled_to_its_lowest_edge(scene):
    turn = rotation(Z, 20)
    container = scene.put(crate(), turn=turn)
    ids, middles = fill(scene, container)
    assert square(*(middles @ turn[:3, :3])[:, [0, 2]].T).all()
    assert middles[:, 1].max() == pytest.approx((turn @ (-1, 1, 0, 1))[1], abs=BALL)
    assert_sound_heap(scene, ids, [container])


def test_a_tray_takes_one_close_layer(scene):
    _, middles = fill(scene, scene.put(crate(height=0.08)))
    assert (middles[:, 1] < 1.1 * BALL).all()
    assert square(middles[:, 0], middles[:, 2]).all()
    assert len(middles) * np.pi * BALL**2 > 0.55 * 4


def test_a_bowl_is_heaped_but_has_no_tower(scene):
    shape = bowl(24)
    rim = shape.points[:, 1].max()
    container = scene.put(shape)
    ids, middles = fill(scene, container, ball(0.07, 8), size_variation=0.2)
    assert len(ids) > 30
    assert rim - 0.07 < middles[:, 1].max() < rim + 0.09
    assert_sound_heap(scene, ids, [container])


def test_what_a_crate_holds_already_stays_and_has_nothing_put_inside_it(scene):
    container, melon = scene.put(crate()), scene.put(ball(0.6, 16), 0.2, 0.6, 0)
    ids, middles = fill(scene, container)
    scene.assert_at(melon, 0.2, 0.6, 0, within=0)
    assert np.linalg.norm(middles - (0.2, 0.6, 0), axis=1).min() > 0.6
    assert len(ids) > 40
    assert_sound_heap(scene, ids, [container, melon])
    with pytest.raises(ValueError, match="the room that is left"):
        fill(scene, container, ball(0.5, 8))


@pytest.mark.parametrize("headroom", [0.05, 0.5])
def test_a_crate_under_a_shelf_is_filled_and_the_shelf_stays_bare(scene, headroom):
    container = scene.put(crate())
    scene.put(sheet(3), 0, 1 + headroom, 0)
    _, middles = fill(scene, container)
    assert 0.7 < middles[:, 1].max() < 1 + min(headroom, BALL)
    assert widest_void(middles, square, 0.9) < 2.2 * BALL
    assert scene.overlaps() == []


def test_pencils_stand_in_a_cup_that_is_too_narrow_to_lie_in(scene):
    container = scene.put(cup(0.25, 1))
    ids, _ = fill(scene, container, post(0.04, 1.6, 6))
    assert len(ids) > 8
    assert max(soup(scene, id)[..., 1].min() for id in ids) < 0.5
    assert scene.overlaps() == []


def test_rings_are_not_linked(scene):
    ids, _ = fill(scene, scene.put(cup(0.7, 0.6)), ring(0.25, 0.03, 12))
    angle = np.linspace(0, 2 * np.pi, 65)
    circle = np.stack([0.25 * np.cos(angle), 0 * angle, 0.25 * np.sin(angle), np.ones(65)])
    poses = matrices(scene, ids)
    assert len(ids) > 15
    for a, b in zip(*np.triu_indices(len(ids), 1), strict=True):
        x, y, z, _ = np.linalg.solve(poses[a], poses[b]) @ circle
        assert ((y[1:] * y[:-1] < 0) & (radius(x, z)[1:] < 0.25)).sum() % 2 == 0


def test_kinds_have_even_shares_and_one_that_is_too_large_is_passed_over(scene):
    meshes = [jostle.Mesh(*shape) for shape in (ball(BALL, 8), box(0.3, 0.3, 0.3), ball(3, 8))]
    ids = scene.fill(meshes, scene.put(crate()))
    balls, boxes, large = (sum(scene.mesh(id) == mesh for id in ids) for mesh in meshes)
    assert balls > 30
    assert abs(balls - boxes) <= 1
    assert large == 0


def test_upright_tins_are_stacked_upright(scene):
    ids, _ = fill(scene, scene.put(crate(height=0.5)), post(0.2, 0.3, 12), upright=True)
    assert len(ids) > 20
    np.testing.assert_allclose(matrices(scene, ids)[:, 1, 1], 1)


def test_the_same_seed_gives_the_same_heap():
    def heap(seed):
        scene = jostle.Scene()
        ids, _ = fill(scene, scene.add(jostle.Mesh(*cup(0.6, 0.6))), seed=seed)
        return matrices(scene, ids).tolist()

    assert heap(3) == heap(3) != heap(4)


def footed_bowl():
    return join(bowl(24), lathe([(0.2, 0.01), (0.2, -0.03), (0.22, -0.03), (0.22, 0.01)], 24))


LID = box(2.2, 0.1, 2.2).under(translation(0, 1.05, 0))


@pytest.mark.parametrize(
    ("shape", "prop", "message"),
    [
        (box(), ball(0.1, 8), "no inside"),
        (sheet(2), ball(0.1, 8), "no inside"),
        (table(8), ball(0.1, 8), "no inside"),
        (ring(1, 0.2, 24), ball(0.1, 8), "no inside"),
        (join(crate(), LID), ball(0.1, 8), "no inside"),
        (footed_bowl().under(rotation(X, 180)), ball(0.02, 8), "no inside"),
        (pot().under(rotation(X, 180)), ball(0.03, 8), "no inside"),
        (crate(), ball(1.3, 8), "no prop fits"),
        (crate(), box(3, 0.1, 3), "no prop fits"),
        (crate(), box(0.1, 9, 0.1), "no prop fits"),
        (jar(), ball(0.45, 8), "no prop fits"),
        (crate(), ball(0.01, 8), "more than 100,000"),
    ],
)
def test_a_container_that_cannot_be_filled_is_refused_with_the_cause(scene, shape, prop, message):
    container = scene.put(shape)
    with pytest.raises(ValueError, match=message):
        scene.fill([jostle.Mesh(*prop)], container)
    assert len(scene.ids()) == 1


def test_props_that_drop_between_the_floorboards_plug_the_gaps_or_are_refused(scene):
    container = scene.put(crate(height=0.7, slats=3, share=0.6))
    with pytest.raises(ValueError, match="fall out"):
        fill(scene, container, ball(0.06, 8), friction=0)
    scene.put(sheet(20), 0, -0.1, 0)
    _, middles = fill(scene, container, box(0.2, 0.2, 0.2))
    assert square(middles[:, 0], middles[:, 2]).all()
    assert middles[:, 1].max() > 0.6


def test_a_lid_closes_a_crate_though_it_is_not_selected(scene):
    container, _ = scene.put(crate()), scene.put(LID)
    with pytest.raises(ValueError, match="lid"):
        fill(scene, container)


@pytest.mark.parametrize("share", [0, 0.4, 0.85, 1])
def test_a_cancelled_fill_adds_nothing(scene, share):
    container, heard = scene.put(cup(0.6, 0.6)), []
    with pytest.raises(jostle.Cancelled):
        fill(scene, container, progress=lambda done: heard.append(done) or done < share)
    assert heard == sorted(heard)
    assert len(scene.ids()) == 1
