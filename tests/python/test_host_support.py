"""What hosts need of the engine: meshes on demand, locked channels and float storage."""

import numpy as np
import pytest

import jostle
from jostle._shapes import box, rotation, scaling, sheet, translation

X, Y, Z = np.eye(3)
UNIT = [(-0.5,) * 3, (0.5,) * 3]


def test_only_what_comes_near_is_asked_for_and_only_once(scene):
    asked, mesh = [], jostle.Mesh(*box())

    def source(k):
        asked.append(k)
        return mesh if k else None

    ids = scene.add_on_demand([UNIT] * 100, [translation(3 * k + 3, 0, 0) for k in range(100)], source)
    with scene.grab(scene.put(box())) as drag:
        assert drag.move(500 * X).touched == drag.move(400 * X).touched == [ids[1]]
    assert asked == [0, 1]


def test_a_failing_source_fails_the_event_and_is_asked_again(scene):
    answers = ["not a mesh", jostle.Mesh(*box(2, 1, 1)), jostle.Mesh(*box())]
    scene.add_on_demand([UNIT], [translation(3, 0, 0)], lambda _: answers.pop(0))
    cube = scene.put(box())
    with scene.grab(cube) as drag:
        for message in ("what source returns", "outside its box"):
            with pytest.raises(ValueError, match=message):
                drag.move(9 * X)
            scene.assert_at(cube, 0, 0, 0, within=0)
        drag.move(9 * X)
    scene.assert_at(cube, 2, 0, 0)


def test_a_locked_height_stops_at_a_ramp_and_at_a_seam(scene):
    scene.put(box(2, 1, 2), 0, -0.5, 0)
    scene.put(box(2, 1, 2), 2, -0.499, 0)
    scene.put(sheet(9), -3, 0, 0, turn=rotation(Z, -45))
    cube = scene.put(box(), 0, 0.5, 0)
    with scene.grab(cube, locks=[jostle.Locks(translate=(0, 1, 0))]) as drag:
        for x, stop in [(9, 0.5), (-9, -2.5)]:
            drag.move((x, 3, 0))
            scene.assert_at(cube, stop, 0.5, 0)
            assert scene.position(cube)[1] == 0.5


def test_locks_follow_a_sheared_parent_and_combine_with_within(scene):
    cube, parent = scene.put(box()), (scaling(1, 3, 1) @ rotation(Z, 30))[:3, :3]
    with scene.grab(cube, within=[X, Y], locks=[jostle.Locks((1, 0, 0), translate_axes=parent.T)]) as drag:
        drag.move((1, 2, 3))
    local = np.linalg.solve(parent, scene.position(cube))
    np.testing.assert_allclose(local[[0, 2]], 0, atol=1e-12)
    assert local[1] > 0.1


def test_locked_turns_and_scales_keep_their_channels(scene):
    cube = scene.put(box(), 1, 0, 0)
    locks = jostle.Locks((1, 1, 1), (1, 0, 1), (0, 0, 1), origin=X)
    with scene.grab(cube, pivot=(9, 9, 9), locks=[locks]) as drag:
        drag.rotate((0.5, -1, 0), 0.5)
        drag.scale(2)
        drag.move(X)
    np.testing.assert_allclose(
        scene.matrix(cube), translation(*X) @ rotation(Y, -np.degrees(0.5)) @ scaling(2, 2, 1), atol=1e-12
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_far_drop_stays_clear_as_floats(seed):
    height = float(np.float32(1e5 + seed * 0.37))
    scene = jostle.Scene(single_precision=True)
    scene.add(jostle.Mesh(*sheet(9)), translation(0, height, 0))
    cube = scene.add(jostle.Mesh(*box(1, 0.3 + seed / 77, 1)), translation(0, height + 3, 0))
    scene.drop(cube)
    assert 0 < float(np.float32(scene.matrix(cube)[1, 3])) - (0.3 + seed / 77) / 2 - height < 0.05


def test_snap_can_change_and_groups_drop_as_wholes(scene):
    scene.put(sheet(20))
    low, high = ([scene.put(box(), 0, y, 0), scene.put(box(), 0.2, y + 0.5, 0)] for y in (2, 6))
    assert scene.drop_groups([high, [scene.put(box(), 50, 0, 0)], low]) == [0, 2]
    scene.assert_at(high[1], 0.2, 2.5, 0)
    with scene.grab(high) as drag:
        drag.set_snap(1)
        drag.move((2.3, 0, 0))
    scene.assert_at(high[0], 2, 2, 0)
