"""Time budgets, recordings and their replay."""

import struct
from pathlib import Path

import numpy as np
import pytest

import jostle
from jostle._shapes import ball, box, rock, sheet, translation

FIXTURE = Path(__file__).with_name("version-1.jostle")
#: So short that every event pauses after its first sweep.
INSTANT = 1e-12


def gesture(scene, **options):
    """Every kind of event, with pushing and edits. Returns the drag and what it moved."""
    scene.put(rock(1, 8), 100, 0, 0)
    scene.put(sheet(20, 2))
    late, gone = scene.put(box(), 0, 0.5, 50), scene.put(box(), -2, 0.5, 0)
    prop, loose = scene.put(rock(0.5, 8), 0, 2, 0), scene.put(box(), 2, 0.5, 0)
    with scene.grab(prop, push=[loose], tilt=True, **options) as drag:

        def play(event, *arguments):
            while event(*arguments).status == "unfinished":
                pass

        play(drag.move, (-1.2, -3, 0))
        play(drag.move, (2.5, -3, 0))
        scene.remove(gone)
        scene.set_matrix(late, translation(0, 0.5, 0))
        play(drag.rotate, (1, 0, 1), 1.0)
        drag.set_snap(0.25)
        play(drag.move, (-3.1, -2, 0.1))
        play(drag.scale, (1.5, 1, 1))
        play(drag.move, (0, 0, 5), True)
    return drag, [scene.matrix(prop), scene.matrix(loose)]


def test_a_budget_changes_when_an_event_ends_but_not_where(scene):
    paused, poses = gesture(scene, time_budget=INSTANT, record=True)
    np.testing.assert_array_equal(poses, gesture(type(scene)())[1])
    played = jostle.replay(paused.recording())
    assert sum(event.status == "unfinished" for event in played.events) > 20
    assert played.first_difference is None


def test_a_mouse_that_never_rests_still_gets_somewhere(scene):
    scene.put(sheet(20, 8))
    prop = scene.put(ball(0.5), 0, 2, 0)
    with scene.grab(prop, time_budget=INSTANT) as drag:
        for x in np.linspace(0, 3, 100):
            drag.move((x, -3, 0))
            assert scene.position(prop)[1] >= 0.5
        drag.set_time_budget(None)
        assert drag.move((3, -3, 0)).status == "blocked"
    scene.assert_at(prop, 3, 0.5, 0)


def test_a_replay_holds_only_what_came_near_and_repeats_every_bit(scene, tmp_path):
    drag, poses = gesture(scene, record=True)
    (tmp_path / "gesture.jostle").write_bytes(drag.recording())
    played = jostle.replay(tmp_path / "gesture.jostle")
    assert played.first_difference is None
    assert [event.kind for event in played.events] == ["move", "move", "rotate", "move", "scale", "move"]
    assert len(played.scene.ids()) == 4
    np.testing.assert_array_equal(played.scene.matrix(played.grabbed[0]), poses[0])


def test_meshes_on_demand_are_recorded_with_their_boxes(scene):
    boxes = [[(-1, -1, -1), (1, 1, 1)]] * 3
    matrices = [translation(0, y, 0) for y in (0, 3, 90)]
    asked = []
    ids = scene.add_on_demand(boxes, matrices, lambda k: asked.append(k) or jostle.Mesh(*rock(0.5, 8)))
    with scene.grab(ids[1], record=True) as drag:
        drag.move((0.1, -3, 0))
    assert jostle.replay(drag.recording()).first_difference is None
    assert sorted(asked) == [0, 1]


def test_a_replay_finds_the_first_event_that_differs(scene):
    data = gesture(scene, record=True)[0].recording()
    asked = struct.pack("<3d", 2.5, -3, 0)
    played = jostle.replay(data.replace(asked, struct.pack("<3d", 2.6, -3, 0)))
    assert played.first_difference == 1
    assert played.events[0].deviation == 0
    assert played.events[1].deviation > 0.05


def test_a_version_1_file_still_plays():
    played = jostle.replay(FIXTURE)
    assert [event.status for event in played.events] == [event.recorded_status for event in played.events]
    assert len(played.events) == 6
    assert played.events[0].deviation < 0.01


def test_damaged_and_newer_files_are_refused():
    data = FIXTURE.read_bytes()
    for size in [*range(8, 400), *range(400, len(data), 37)]:
        with pytest.raises(ValueError, match="cut short"):
            jostle.replay(data[:size])
    with pytest.raises(ValueError, match="not a Jostle recording"):
        jostle.replay(Path(__file__))
    with pytest.raises(ValueError, match=r"version 3.*newer"):
        jostle.replay(data[:8] + b"\3" + data[9:])
    with pytest.raises(ValueError, match="more after its end"):
        jostle.replay(data + b"\0")


def test_a_replay_can_be_cancelled():
    with pytest.raises(jostle.Cancelled):
        jostle.replay(FIXTURE, progress=lambda share: share < 0.5)


def test_bad_requests_are_refused(scene):
    cube = scene.put(box())
    with pytest.raises(ValueError, match="time_budget is -1"):
        scene.grab(cube, time_budget=-1)
    with scene.grab(cube) as drag, pytest.raises(ValueError, match="not recorded"):
        drag.recording()
