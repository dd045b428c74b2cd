"""Hidden fish, and what a school tells the artist."""

import numpy as np
import pytest

import jostle
from jostle._shapes import box, translation
from tests.support.schools import school


@pytest.mark.parametrize("style", ["natural", "classic"])
def test_a_hidden_fish_leaves_no_trace_and_changes_no_other(style):
    made, steps = school(style=style), []
    before, splashes = made.at(8), made.splashes(0, 8)
    fish, time = splashes.ids[-1], splashes.times[-1] + 0.05
    assert fish in made.spray(time).rings.fish
    made.override(fish, hidden=True)
    after = made.at(8, steps.append)
    np.testing.assert_array_equal(after.positions, before.positions)
    assert len(steps) < 7
    assert list(after.ids[~after.visible]) == [fish]
    np.testing.assert_array_equal(made.splashes(0, 8).ids, splashes.ids[splashes.ids != fish])
    spray = made.spray(time)
    assert fish not in {*spray.rings.fish, *spray.droplets.fish}
    made.override(fish)
    assert made.at(8).visible.all()


@pytest.mark.parametrize("style", ["natural", "classic"])
def test_a_live_take_may_begin_in_a_school_without_a_locator(style):
    live, replay = (jostle.School(30, style=style, length=0.3, up=(0, 0, 1)) for _ in range(2))
    before = live.at(2.99).positions
    live.feed(3, (0, 20, -1))
    np.testing.assert_array_equal(live.at(2.99).positions, before)
    replay.set_target(*live.target())
    np.testing.assert_array_equal(replay.at(9).positions, live.at(9).positions)
    assert live.at(9).positions[:, 1].mean() > 5


def test_the_classic_style_reports_every_note_as_missed():
    made = school(2, style="classic")
    made.override(1, leaps=[1], marks=([2], [(3, 1, 0)]))
    made.set_bursts([3, 9])
    assert [(miss.kind, miss.id, miss.time) for miss in made.misses(0, 9)] == [
        ("leap", 1, 1),
        ("mark", 1, 2),
        ("leap", 0, 3),
        ("leap", 1, 3),
    ]


def test_misses_are_described_by_fish_and_frame():
    misses = [jostle.Miss("mark", 3, 2.5), *(jostle.Miss("obstacle", k, 1 + k / 24) for k in range(9))]
    touched, marked = jostle.describe_misses(misses, 24)
    assert touched.startswith("Fish 0, 1, 2, 3, 4 and 4 more could not get clear")
    assert "between frames 24 and 32." in touched
    assert marked.startswith("Fish 3 missed a mark on frame 60.")
    assert jostle.describe_misses([], 24) == []


def test_only_another_motion_has_a_notice():
    assert jostle.motion_notice(jostle.SCHOOL_MOTION) == ""
    assert "an earlier version" in jostle.motion_notice(1)
    assert "a later version" in jostle.motion_notice(jostle.SCHOOL_MOTION + 1)


def test_schools_are_ordered_after_those_that_they_yield_to():
    sea = {"krill": ["herring", "tuna"], "herring": ["tuna"], "tuna": [], "eel": ["eel"], "cod": ["hake"]}
    assert jostle.yielding_order(sea, "krill") == ["tuna", "herring", "krill"]
    with pytest.raises(ValueError, match="eel yields to eel: "):
        jostle.yielding_order(sea, "eel")
    with pytest.raises(ValueError, match="cod yields to hake, but there is no such school"):
        jostle.yielding_order(sea, "cod")
    with pytest.raises(ValueError, match="herring yields to tuna, which yields to herring: "):
        jostle.yielding_order(sea | {"tuna": ["herring"]}, "krill")


def test_a_shot_takes_its_notes_in_frames_and_drops_those_that_are_removed():
    rock, place = jostle.Mesh(*box(2, 9, 2)), translation(12, 0, 0)
    plain = {"settings": {"count": 20}, "fps": 24}
    shot = jostle.Shot(
        jostle.ShotDescription(
            **plain,
            moving_obstacles=[jostle.MovingObstacle(rock, [0, 48], [place, place])],
            overrides={2: {"marks": ([96], [(24, -1, 6)]), "hidden": True}},
        )
    )
    np.testing.assert_allclose(shot.school.at(4).positions[2], (24, -1, 6), atol=0.1)
    still = jostle.ShotDescription(**plain, obstacles=[(rock, place)])
    shot.update(still)
    assert shot.school.at(4).visible.all()
    np.testing.assert_array_equal(shot.school.at(4).positions, jostle.Shot(still).school.at(4).positions)
