"""The brush under the mouse, in a perspective view."""

import addon_utils
import bpy
import numpy as np
from hand import Hand, until
from stage import addon, addon_name, select, state
from strewn import blocks, crossing, ground, middles, shown, stones, strew_on


def flick(hand, start, end):
    """A stroke whose whole length comes in one event."""
    yield from hand.press_on(start)
    yield from hand.point_at(end, steps=1)
    yield from hand.send("LEFTMOUSE", "RELEASE")
    yield from until(lambda: not addon("dressing.disc").Held.mode)


def case_a_fast_stroke_leaves_no_gaps_and_is_one_undo_step():
    select(ground(side=14))
    stones("Stone", size=0.2)
    bpy.context.scene.jostle.radius = 0.8
    hand, before = Hand("jostle.brush_tool"), blocks()
    hand.look_down()
    yield from hand.press_on((-4, 0, 0))
    yield from hand.tap("ESC")
    yield from hand.let_go()
    assert blocks() == before
    yield from flick(hand, (-4, 0, 0), (4, 0, 0))
    places, strewn = middles(shown()), state()
    assert np.diff([-4, *sorted(places[:, 0]), 4]).max() < 0.8
    assert (np.abs(places[:, 1]).max() < 0.9, crossing(shown())) == (True, 0)
    yield from hand.hold("ctrl")
    yield from flick(hand, (-4.3, 0, 0), (0, 0, 0))
    yield from hand.hold("ctrl", False)
    left = middles(shown())
    assert not ((left[:, 0] < 0) & (np.abs(left[:, 1]) < 0.7)).any()
    assert (left[:, 0] > 1).sum() == (places[:, 0] > 1).sum()
    yield from hand.tap("Z", ctrl=True)
    assert state() == strewn
    yield from hand.tap("Z", ctrl=True)
    assert blocks() == before


def case_a_push_clears_a_path_through_an_instancer():
    stones("Stone", size=0.2)
    strew_on(ground(), count=400, as_instances=True)
    settings = bpy.context.scene.jostle
    settings.brush_mode, settings.radius = "PUSH", 0.8
    hand = Hand("jostle.brush_tool")
    hand.look_down()
    yield from flick(hand, (-3, 0, 0), (3, 0, 0))
    x, y, _ = np.abs(middles(shown())).T
    assert (len(x), ((x < 3) & (y < 0.65)).sum(), crossing(shown())) == (400, 0, 0)


def case_escape_cancels_a_long_strew_with_nothing_changed():
    select(ground(side=1000))
    stones("Stone")[0].hide_viewport = True
    hand, before = Hand(), blocks()
    yield from hand.press_button("jostle.strew", count=1_000_000, as_instances=True)
    (job,) = addon("job")._running
    yield from until(lambda: job._share > 0)
    yield from hand.tap("ESC")
    assert blocks() == before


def case_the_usual_keys_size_the_brush():
    ground()
    hand, settings = Hand("jostle.brush_tool"), bpy.context.scene.jostle
    hand.look_down()
    yield from hand.hover(0, 0)
    yield from hand.type("RIGHT_BRACKET", "RIGHT_BRACKET", "LEFT_BRACKET")
    np.testing.assert_allclose(settings.radius, 0.5 / 0.9, rtol=1e-5)
    for ending, radius in (("ESC", 0.5 / 0.9), ("LEFTMOUSE", 0.5 / 0.9 + 1)):
        yield from hand.go(0, 0, steps=1)
        yield from hand.tap("F")
        yield from hand.go(1, 0, steps=1)
        yield from hand.tap(ending)
        np.testing.assert_allclose(settings.radius, radius, atol=0.05)
    yield from hand.tap("F", shift=True)
    yield from hand.type(".", "4", "RET")
    np.testing.assert_allclose(settings.strength, 0.4, rtol=1e-5)


def case_turning_the_add_on_off_puts_the_brush_away():
    """The test of the console's output finds any traceback from the cursor."""
    ground()
    hand, name = Hand("jostle.pour_tool"), addon_name()
    hand.look_down()
    yield from hand.hover(0, 0)
    hand.call(addon_utils.disable, name)
    try:
        yield from hand.hover(1, 0)
        assert hand.window.workspace.tools.from_space_view3d_mode("OBJECT").idname == "builtin.select_box"
    finally:
        addon_utils.enable(name)
