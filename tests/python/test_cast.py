"""Ray casts, judged by testing every triangle with NumPy."""

import numpy as np
import pytest

import jostle
from jostle._shapes import bowl, box, ring, rock, rotation, scaling, sheet, translation

X, Y, Z = np.eye(3)


def brute_force(triangles, origin, direction):
    """The distance to each of (n, 3, 3) triangles, or infinity where the ray misses."""
    a, b, c = triangles.transpose(1, 0, 2)
    systems = np.stack([a - b, a - c, np.broadcast_to(direction, a.shape)], axis=2)
    sound = np.abs(np.linalg.det(systems)) > 1e-14
    u, v, t = np.linalg.solve(systems[sound], (a - origin)[sound, :, None])[..., 0].T
    distances = np.full(len(triangles), np.inf)
    distances[sound] = np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0), t, np.inf)
    return distances


@pytest.mark.parametrize("far", [0, 1e5])
def test_the_nearest_hit_is_that_of_brute_force(far):
    random, scene = np.random.default_rng(3), jostle.Scene()
    shapes, placed, owners = [box(), rock(0.7, 10), ring(0.6, 0.2, 10), bowl(10), sheet(1, 2)], [], []
    for k in range(20):
        stretch = scaling(*random.uniform(0.5, 2, 3) * random.choice((-1, 1), 3))  # mirrored half of the time
        turns = [rotation(random.normal(size=3), random.uniform(0, 360)) for _ in range(2)]
        matrix = translation(*random.uniform(-3, 3, 3) + far) @ turns[0] @ stretch @ turns[1]
        points, triangles = shapes[k % 5].under(matrix)
        placed.append(points[triangles])
        owners += [scene.add(jostle.Mesh(*shapes[k % 5]), matrix)] * len(triangles)
    triangles, owners, hits = np.concatenate(placed), np.array(owners), 0
    for _ in range(120):
        origin, direction = (
            random.uniform(-4, 4, 3) + far,
            random.normal(size=3) * 10 ** random.uniform(-3, 3),
        )
        unit, ignored = direction / np.linalg.norm(direction), random.choice(20, 3)
        distances = np.where(np.isin(owners, ignored), np.inf, brute_force(triangles, origin, unit))
        hit, nearest = scene.cast(origin, direction, ignore=ignored), distances.argmin()
        assert (hit is None) == np.isinf(distances[nearest])
        if hit is not None:
            hits += 1
            normal = np.cross(*(triangles[nearest, 1:] - triangles[nearest, 0]))
            normal *= -np.sign(normal @ unit) / np.linalg.norm(normal)
            assert (hit.id, hit.distance) == (owners[nearest], pytest.approx(distances[nearest], abs=1e-7))
            np.testing.assert_allclose(hit.point, origin + unit * distances[nearest], rtol=0, atol=1e-7)
            np.testing.assert_allclose(hit.normal, normal, atol=1e-7)
    assert 20 < hits < 100


def test_no_ray_slips_between_triangles(scene):
    floor = scene.put(sheet(4, 4), turn=rotation((1, 2, 3), 37))
    corners = sheet(2, 4).under(scene.matrix(floor)).points  # on its edges and corners
    for target in corners:
        assert scene.cast((0.3, 9, 0.1), target - (0.3, 9, 0.1)).id == floor


def test_a_ray_meets_the_inside_of_a_solid_and_follows_edits(scene):
    cube = scene.put(box(2, 2, 2))
    hit = scene.cast((0, 0, 0), X)
    assert (hit.id, hit.distance, hit.normal.tolist()) == (cube, pytest.approx(1), [-1, 0, 0])
    with scene.grab(cube) as drag:
        drag.move(5 * X)
        assert scene.cast((0, 0, 0), X).distance == pytest.approx(4)
        assert scene.cast((0, 0, 0), X, ignore=cube) is None
    assert scene.cast((0, 0, 0), -X) is None
    scene.remove(cube)
    assert scene.cast((0, 0, 0), X) is None


def test_a_ray_asks_only_for_the_meshes_on_its_way(scene):
    asked = []
    matrices = [translation(3 * k, 0, 0) for k in range(50)]
    ids = scene.add_on_demand(
        [[(-0.5,) * 3, (0.5,) * 3]] * 50, matrices, lambda k: asked.append(k) or jostle.Mesh(*box())
    )
    assert (scene.cast((21, 9, 0), -Y).id, asked) == (ids[7], [7])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (((0, 0, 0), (0, 0, 0)), "direction has no length"),
        (((0, np.nan, 0), X), r"origin\[1\]"),
        (((0, 0), X), "origin has shape"),
        (((0, 0, 0), X, [7]), r"ignore\[0\]"),
    ],
)
def test_a_bad_ray_is_refused_by_name(scene, arguments, message):
    with pytest.raises(ValueError, match=message):
        scene.cast(*arguments)
