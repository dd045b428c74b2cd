"""A host's props: merging a hierarchy, and dressing with locked channels."""

import numpy as np
import pytest

import jostle
from jostle import Locks
from jostle._shapes import box, rotation, scaling, sheet, translation

X, Y, Z = np.eye(3)
TILT = rotation((1, 0, 1), 15)
NO_TURN, NO_SLIDE, NO_FALL = Locks(rotate=(1, 0, 0)), Locks(translate=(1, 0, 1)), Locks(translate=(0, 1, 0))
CALLS = ["drop_groups", "settle_groups", "separate_groups"]


def volume(mesh):
    return np.linalg.det(mesh.points[mesh.triangles]).sum() / 6


def matrices(scene):
    return [scene.matrix(id).tolist() for id in scene.ids()]


def heights(scene, id):
    return np.sort(box().under(scene.matrix(id)).points[:, 1])


@pytest.mark.parametrize("frame", [np.eye(4), translation(4, 5, 6) @ TILT @ scaling(-2, 1, 1)])
def test_merged_shapes_keep_their_places_and_face_outward(scene, frame):
    placed = [translation(3, 0, 0) @ TILT, translation(0, 4, 0) @ scaling(-2, 1, 1), scaling(-1, -3, 1)]
    ids = [scene.add(jostle.Mesh([], [])), *scene.add_many(jostle.Mesh(*box()), placed)]
    merged = scene.merge(ids, frame)
    expected = [box().under(np.linalg.solve(frame, matrix)).points for matrix in placed]
    np.testing.assert_allclose(merged.points, np.concatenate(expected), atol=1e-12)
    assert volume(merged) == pytest.approx((1 + 2 + 3) / abs(np.linalg.det(frame)))


def test_a_merge_refuses_a_frame_that_is_no_space(scene):
    cube = scene.put(box())
    for frame, message in [
        (scaling(1, 0, 1), "frame is flat"),
        (translation(np.nan, 0, 0), "not finite"),
        (translation(1, 2, 3).T, "transposed"),
    ]:
        with pytest.raises(ValueError, match=message):
            scene.merge(cube, frame)
    assert len(scene.merge([]).triangles) == 0


def test_each_group_settles_as_freely_as_its_locks_allow(scene):
    scene.put(sheet(99))
    ids = free, unturning, unsliding, hung = [scene.put(box(), 3 * k, 3, 0, turn=TILT) for k in range(4)]
    assert scene.settle_groups(ids, locks=[None, NO_TURN, NO_SLIDE, NO_FALL]) == [0, 1, 2]
    assert heights(scene, free)[3] < 2e-3
    for id in (unturning, unsliding):
        assert 0 < heights(scene, id)[0] < 1e-3
        assert np.array_equal(scene.matrix(id)[:3, :3], TILT[:3, :3])
    scene.assert_at(hung, 9, 3, 0, within=0)


def test_what_may_not_slide_stays_where_it_lands_on_a_steep_slope(scene):
    scene.put(sheet(99))
    scene.put(sheet(20), turn=rotation(Z, 50))
    sliding, held = (scene.put(box(), 3, 9, z) for z in (-2, 2))
    assert scene.settle_groups([sliding, held], locks=[NO_TURN, NO_SLIDE]) == [0, 1]
    assert scene.position(sliding)[0] < 0
    assert scene.position(held)[[0, 2]].tolist() == [3, 2]
    assert heights(scene, held)[0] == pytest.approx(3.5 * np.tan(np.radians(50)), abs=1e-3)


def test_locks_are_along_the_parents_axes(scene):
    scene.put(sheet(99))
    lying = rotation(X, 90)[:3, :3].T.astype(np.float32)  # its Z channel is the world's height
    locks = [Locks(flags, translate_axes=lying) for flags in ((1, 1, 0), (0, 0, 1))]
    assert scene.drop_groups([scene.put(box(), x, 3, 0) for x in (0, 3)], locks=locks) == [0]


def test_a_stack_of_locked_and_free_comes_all_the_way_down(scene):
    scene.put(sheet(99))
    stack = [scene.put(box(), 0, 2 + 2 * k, 0) for k in range(8)]
    assert scene.settle_groups(stack, locks=[None, NO_TURN] * 4) == list(range(8))
    np.testing.assert_allclose([scene.position(id)[1] for id in stack], np.arange(8) + 0.5, atol=5e-3)


@pytest.mark.parametrize("call", CALLS[:2])
def test_what_may_not_fall_holds_up_what_is_above_it(scene, call):
    scene.put(sheet(99))
    shelf, cube = (scene.put(box(), 0, y, 0) for y in (3, 6))
    assert getattr(scene, call)([shelf, cube], locks=[NO_FALL, None]) == [1]
    scene.assert_at(shelf, 0, 3, 0, within=0)
    scene.assert_at(cube, 0, 4, 0)


def test_the_free_one_of_a_crossing_pair_leaves_although_it_is_larger(scene):
    cup, table = scene.put(box(), 1.3, 0, 0), scene.put(box(2, 2, 2))
    assert scene.separate_groups([cup, table], locks=[NO_SLIDE, None]) == [1]
    scene.assert_at(cup, 1.3, 0, 0, within=0)
    scene.assert_at(table, -0.2, 0, 0, within=2e-3)


@pytest.mark.parametrize("call", CALLS)
def test_with_nothing_locked_the_result_is_that_of_the_plain_call(call):
    results = []
    for locks in (None, [None] * 5):
        scene = jostle.Scene()
        scene.add(jostle.Mesh(*sheet(99)))
        ids = scene.add_many(jostle.Mesh(*box()), [translation(0.3 * k, 1 + k, 0) @ TILT for k in range(5)])
        results.append((getattr(scene, call)(ids, locks=locks), matrices(scene)))
    assert results[0] == results[1]


def test_after_a_drag_only_what_it_moved_falls(scene):
    scene.put(sheet(99))
    scene.put(box(4, 2, 4), 0, 1, 0)
    ids = pusher, loose, untouched = [scene.put(box(), x, 2.5, 0) for x in (0, 1.4, -9)]
    with scene.grab(pusher, push=[loose, untouched]) as drag:
        pushed = drag.move(1.7 * X).pushed
    assert scene.settle_after_drag(ids, pusher, pushed) == ([0, 1], [])
    scene.assert_at(loose, 2.7, 0.5, 0, within=5e-3)
    scene.assert_at(untouched, -9, 2.5, 0, within=0)


@pytest.mark.parametrize("locks", [None, [None, NO_TURN, NO_FALL, NO_SLIDE]])
@pytest.mark.parametrize("call", CALLS)
def test_progress_only_rises_and_cancelling_at_any_point_changes_nothing(scene, call, locks):
    scene.put(sheet(99))
    ids = [scene.put(box(), 3 * k, y, 0, turn=TILT) for k, y in enumerate((0.3, 3, 0.3, 3))]
    before = matrices(scene)
    for patience in range(999):
        heard = []
        try:
            getattr(scene, call)(
                ids, locks=locks, progress=lambda share, h=heard, n=patience: h.append(share) or len(h) <= n
            )
            break
        except jostle.Cancelled:
            assert matrices(scene) == before
    assert matrices(scene) != before
    assert len(heard) > 1
    assert heard == sorted(heard)
    assert (heard[0] >= 0, heard[-1]) == (True, 1)


def test_a_drop_whose_listener_fails_changes_nothing(scene):
    scene.put(sheet(99))
    ids, before = [scene.put(box(), 0, y, 0) for y in (3, 6)], matrices(scene)
    with pytest.raises(ZeroDivisionError):
        scene.drop(ids, progress=lambda share: 1 / (share - 1))
    assert matrices(scene) == before


@pytest.mark.parametrize("call", CALLS)
def test_bad_groups_and_locks_are_refused_by_name(scene, call):
    scene.put(sheet(99))
    cube, before = scene.put(box(), 0, 3, 0), matrices(scene)
    for groups, locks, message in [
        ([cube, cube], None, r"groups\[1\].* also in groups\[0\]"),
        ([cube, cube], [None, NO_TURN], r"groups\[1\].* also in groups\[0\]"),
        ([cube, 99], [None, NO_TURN], r"groups\[1\].* 99"),
        ([cube], [None, None], "locks has 2 entries, but there are 1 groups"),
        ([cube], [(1, 0, 0)], r"locks\[0\] must be"),
        ([cube], [Locks((1, 0, 0), translate_axes=[X, X, Y])], r"groups\[0\].* translate_axes"),
    ]:
        with pytest.raises(ValueError, match=message):
            getattr(scene, call)(groups, locks=locks)
    with scene.grab(cube), pytest.raises(ValueError, match="open drag"):
        getattr(scene, call)([cube], locks=[None])
    assert matrices(scene) == before
