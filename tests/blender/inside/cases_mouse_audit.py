"""The audit panel under the mouse: a click frames a prop, each mend is one undo step, and Escape cancels."""

import time
from unittest import mock

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from cases_audit import ONE_OF_EACH, audit, listed, one_of_each
from hand import Hand, is_idle, until
from stage import addon, assert_at, box, floor, names, position, select, state


def click_in_sidebar(hand, from_right, down):
    bar = next(region for region in hand.area.regions if region.type == "UI")
    hand.pixel = np.array([bar.x + bar.width - from_right, bar.y + bar.height - down])
    for event in (("MOUSEMOVE",), ("MOUSEMOVE",), ("LEFTMOUSE", "PRESS"), ("LEFTMOUSE", "RELEASE")):
        yield from hand.send(*event)
    yield


def open_the_tab(hand):
    """Blender 3.4 does not tell where its tabs are, so this clicks down them until the panel is drawn."""
    hand.area.spaces.active.show_region_ui, panel = True, addon("auditing.panel")
    with mock.patch.object(panel, "is_stale", wraps=panel.is_stale) as drawing:
        for down in range(20, 400, 45):
            yield
            yield from click_in_sidebar(hand, 10, down)
            if drawing.called:
                return
    raise AssertionError("there is no Jostle Audit tab")


def case_a_click_frames_a_prop_and_the_list_follows_mends_undo_and_edits():
    one_of_each()
    hand = Hand("builtin.select_box", take_over=False)
    yield from hand.press_button("jostle.audit")
    yield from until(is_idle)
    yield from open_the_tab(hand)
    yield from click_in_sidebar(hand, 100, 295)
    assert audit().index >= 0, "the click met no row"
    name = audit().rows[audit().index].name
    assert names(bpy.context.selected_objects) == [name]
    yield
    bar = next(region for region in hand.area.regions if region.type == "UI")
    middle = (hand.region.width - bar.width) / 2, hand.region.height / 2
    np.testing.assert_allclose(
        location_3d_to_region_2d(hand.region, hand.view, position(name)), middle, atol=20
    )
    hand.view.view_location, hand.view.view_distance, before = (0, 0, 1), 14, state()
    for command, faults in (("mend", 3), ("mend_all", 0)):
        yield from hand.press_button(f"jostle.{command}")
        yield from until(is_idle)
        assert len(listed()) == faults
    yield from hand.tap("Z", "Z", ctrl=True)
    assert (state(), listed()) == (before, ONE_OF_EACH)
    audit().seconds = 0  # on a busy machine even this set might count as large
    bpy.data.objects["Floater"].location.z = 0.5
    yield from until(lambda: listed() == ONE_OF_EACH[:3])
    hand.area.spaces.active.show_region_ui = False


def case_escape_cancels_mend_all_with_nothing_changed():
    one_of_each()
    bpy.ops.jostle.audit()
    hand, before, hear = Hand(), state(), addon("job").Job._hear

    def wait_for_escape(job, share):
        """The repair is the second half of the work."""
        deadline = time.monotonic() + 20
        while share > 0.5 and job._going_on and time.monotonic() < deadline:
            time.sleep(0.01)
        return hear(job, share)

    with mock.patch.object(addon("job").Job, "_hear", wait_for_escape):
        yield from hand.press_button("jostle.mend_all")
        assert len(addon("job")._running) == 1
        yield from hand.tap("ESC")
    assert (state(), listed(), addon("job")._running) == (before, ONE_OF_EACH, [])


def case_the_place_tool_leaves_what_is_fixed_but_may_duplicate_it():
    floor()
    select(box("Pillar", (0, 0, 1), (1, 1, 2)))
    bpy.ops.jostle.fix()
    hand = Hand("jostle.place_tool")
    hand.look_down()
    yield from hand.bring((0, 0, 1), (3, 0, 0))
    assert_at("Pillar", 0, 0, 1, within=0)
    select(bpy.data.objects["Pillar"])
    bpy.context.scene.collection.children.link(bpy.context.scene.jostle.fixed)  # so that a copy is fixed too
    yield from hand.tap("D", shift=True)
    yield from hand.click_on((-3, 0, 0))
    assert_at("Pillar.001", -3, 0, 1, within=0.1)
