"""The Place tool in a perspective view: the key gestures of dressing a kitchen."""

import threading
from unittest import mock

import bpy
import numpy as np
from hand import Hand, is_idle, shown, stalled, until
from stage import (
    add,
    addon,
    adopt,
    assert_at,
    box,
    crossings,
    floor,
    names,
    position,
    select,
    shaped,
    shapes,
    state,
)

#: The height of the table's top.
TOP = 1.45


def kitchen():
    floor(-1e-4).hide_select = True
    shaped("Table", shapes().table(6))
    hand = Hand("jostle.place_tool", take_over=False, distance=11)
    hand.look_down()
    return hand


def ready(hand):
    hand.call(bpy.ops.ed.undo_push)
    yield from hand.hover(0, 0)
    return state()


def case_a_plate_hops_from_the_floor_to_the_table_and_the_table_carries_it():
    hand = kitchen()
    shaped("Plate", shapes().bowl(12), (-1, -2.5, 0))
    before = yield from ready(hand)
    yield from hand.press_on((-1, -2.5, 0.1))
    yield from hand.point_at((0.5, 0, TOP))
    assert shown.words == "On Table"
    yield from hand.tap("ESC")
    yield from hand.let_go()
    assert state() == before

    yield from hand.bring((-1, -2.5, 0.1), (0.5, 0, TOP))
    assert_at("Plate", 0.5, 0, TOP, within=0.03)
    assert (abs(position("Plate")[2] - TOP) < 1e-3, crossings(1e-4)) == (True, [])
    on_table, arm = state(), position("Plate")

    yield from hand.press_on((-1, 0, TOP))
    yield from hand.point_at((2, -1, 0))
    yield from hand.type(*["WHEELUPMOUSE"] * 6)
    yield from hand.let_go()
    assert_at("Table", 2, -1, 0, within=0.03)
    assert_at("Plate", *(position("Table") + np.array([-arm[1], arm[0], TOP])))
    for earlier in (on_table, before):
        yield from hand.tap("Z", ctrl=True)
        assert state() == earlier


def case_shift_slides_a_chair_under_the_table_and_a_ring_onto_a_peg():
    hand = kitchen()
    shaped("Chair", shapes().chair(6), (-3, -1, 0), rotation_euler=(0, 0, np.pi))
    shaped("Peg", shapes().post(0.05, 0.8, 8), (3, 0, 0))
    shaped("Ring", shapes().ring(0.3, 0.06, 16), (3, -2, 0.061))
    yield from ready(hand)
    yield from hand.press_on((-3, -1, 0.9))
    yield from hand.point_at((0, -2, 0))
    yield from hand.hold("shift")
    yield from hand.point_at((0, 1, 0))
    assert shown.tinted == ["Table"]
    yield from hand.hold("shift", down=False)
    yield from hand.point_at((0, 1, 0), steps=1, pixels=(2, 2))  # a hand is never quite still
    yield from hand.let_go()
    assert -0.8 < position("Chair")[1] < -0.3
    assert abs(position("Chair")[2]) < 1e-3

    bpy.data.objects["Ring"].location = 3.3, 0, 0.8601  # its rim is on the tip of the peg
    yield from hand.hold("shift")
    yield from hand.bring((3.6, 0, 0.9), (3.3, 0, 0.9))
    yield from hand.hold("shift", down=False)
    assert_at("Ring", 3, 0, 0.06, within=0.04)
    yield from hand.bring((3.3, 0, 0.1), (3, -1.5, 0))
    assert_at("Ring", 3, -1.5, 0.06, within=0.04)
    yield from hand.bring((3.3, -1.5, 0.1), (3, 0, 0.8))  # pointing at the tip threads it on too
    assert_at("Ring", 3, 0, 0.06, within=0.06)
    assert crossings(1e-4) == []


def case_a_slide_that_is_paused_still_spins_and_comes_down():
    hand = kitchen()
    box("Cube", (0, 0, TOP + 0.2501), (0.5, 0.5, 0.5))
    yield from ready(hand)
    yield from hand.hold("shift")
    yield from hand.press_on((0, 0, TOP + 0.5))
    yield from hand.point_at((0.5, 0, TOP + 0.5))
    with stalled():
        yield from hand.send("WHEELUPMOUSE", "PRESS", wait=False)
        yield from hand.point_at((3, 0, TOP + 0.5), wait=False)
    yield from hand.let_go()
    yield from hand.hold("shift", down=False)
    assert position("Cube")[0] > 2
    assert abs(position("Cube")[2] - 0.25) < 1e-3
    assert abs(bpy.data.objects["Cube"].rotation_euler.z - np.radians(15)) < 1e-5


def case_a_stamp_that_is_still_being_solved_survives_its_click_and_the_right_click():
    hand = kitchen()
    select(box("Jar", (3, 0, 0.2), (0.4, 0.4, 0.4)))
    yield from ready(hand)
    with stalled():
        yield from hand.type("V", wait=False)
        yield from hand.point_at((0, 0, TOP), wait=False)
        yield from hand.type("LEFTMOUSE", "RIGHTMOUSE", wait=False)
    yield from until(is_idle)
    assert names() == ["Floor", "Jar", "Jar.001", "Table"]
    assert_at("Jar.001", 0, 0, TOP + 0.2, within=0.06)


def case_a_drag_that_is_over_before_its_load_is_known_is_still_played_or_cancelled():
    hand = kitchen()
    box("Plate", (0.5, 0, TOP + 0.0501), (0.3, 0.3, 0.1))
    before = yield from ready(hand)
    scene, may_end = addon("common").jostle.Scene, threading.Event()
    resting_on = scene.resting_on

    def slowly(self, ids, prop_of, progress):
        while not may_end.wait(0.01) and progress(0):
            pass
        return resting_on(self, ids, prop_of, progress)

    for escapes in (True, False):
        with mock.patch.object(scene, "resting_on", slowly):
            yield from hand.press_on((-0.3, 0, TOP))
            yield from hand.point_at((3, -1, 0), wait=False)
            yield from hand.send("LEFTMOUSE", "RELEASE", wait=False)
            yield from hand.point_at((-3, 0, 0), steps=1, wait=False)
            assert not is_idle()
            if escapes:
                yield from hand.type("ESC")
                assert state() == before
            else:
                may_end.set()
                yield from until(lambda: not addon("placing.overlay").Overlay.is_shown)
    assert_at("Table", 3, -1, 0, within=0.05)
    assert_at("Plate", 3.5, -1, TOP + 0.05, within=0.05)


def case_a_aligns_to_a_slope():
    hand = kitchen()
    box("Ramp", (3.5, 0, 1), (2, 2, 0.2), rotation_euler=(0.4, 0, 0))
    cube = box("Cube", (-3, -1, 0.25), (0.5, 0.5, 0.5))
    yield from ready(hand)
    yield from hand.press_on((-3, -1, 0.5))
    yield from hand.point_at((3.5, 0, 1.1))
    assert cube.rotation_euler[:] == (0, 0, 0)
    yield from hand.tap("A")
    yield from hand.let_go()
    np.testing.assert_allclose(cube.rotation_euler, (0.4, 0, 0), atol=1e-5)
    assert bpy.context.scene.jostle.align
    assert crossings(1e-4) == []


def case_a_click_selects_a_drag_on_nothing_box_selects_and_a_hierarchy_is_picked_up_whole():
    hand = kitchen()
    lamp, room = add("Lamp", None, (-3, 0, 0)), add("Room")
    adopt(box("Foot", (-3, 0, 0.25), (0.5, 0.5, 0.5)), lamp)
    adopt(box("Shade", (-3, 0, 1), (1, 1, 0.5)), lamp)
    for name in ("Lamp", "Floor", "Table"):
        adopt(bpy.data.objects[name], room)
    hand.area.spaces.active.shading.type = "SOLID"  # in wireframe, Blender selects only by the edges
    before = yield from ready(hand)
    yield from hand.click_on((1, 0.3, TOP))
    assert names(bpy.context.selected_objects) == ["Table"]
    yield from hand.bring((-4.2, 2.5, 0), (-2.2, -1, 0))
    assert {"Foot", "Shade"} <= set(names(bpy.context.selected_objects)) <= {"Foot", "Shade", "Lamp"}
    yield from hand.hold("ctrl")
    yield from hand.bring((0.8, 0.3, TOP), (1.4, -0.5, TOP))
    yield from hand.hold("ctrl", down=False)
    assert names(bpy.context.selected_objects) == ["Table"]
    assert all(state()[name][0] == before[name][0] for name in before)

    yield from hand.bring((-3, 0, 1.25), (0, 0, TOP))
    assert names(bpy.context.selected_objects) == ["Foot", "Lamp", "Shade"]
    assert_at("Foot", 0, 0, TOP + 0.25, within=0.03)


def case_stamps_are_one_undo_step_and_escape_takes_them_all_back():
    hand = kitchen()
    select(jar := box("Jar", (-1, 0, TOP + 0.2001), (0.4, 0.4, 0.4)))
    mesh, before = jar.data.name, (yield from ready(hand))
    yield from hand.tap("V")
    yield from hand.click_on((0, 0, TOP))
    yield from hand.tap("ESC")
    assert state() == before

    yield from hand.tap("V")
    for point in [(-1, 0, TOP + 0.4), (3, 0, 0)]:
        yield from hand.click_on(point)
    yield from hand.tap("BACK_SPACE")
    for x in (-0.3, 0.3):
        yield from hand.click_on((x, 0, TOP))
    yield from hand.tap("RIGHTMOUSE")
    stamped = state()
    yield from hand.tap("R", shift=True)
    jars = [obj.name for obj in bpy.context.scene.objects if obj.data.name == mesh]
    expected = [(-1, 0, 0.2), (-1, 0, 0.6), (-0.3, 0, 0.2), (0.3, 0, 0.2), (0.9, 0, 0.2)]
    np.testing.assert_allclose([position(name) - (0, 0, TOP) for name in sorted(jars)], expected, atol=0.06)
    assert crossings(1e-4) == []
    for earlier in (stamped, before):
        yield from hand.tap("Z", ctrl=True)
        assert state() == earlier

    yield from hand.tap("R", ctrl=True, shift=True)  # the stamps' step is not offered for another prop
    yield from hand.tap("RET", "RET")
    assert_at("Jar.005", -1, 0, TOP + 2.2, within=2e-3)


def case_a_duplicate_is_stacked_by_a_count_and_then_swapped():
    hand = kitchen()
    bpy.context.scene.jostle.swap_for = box("Tin", (3, 0, 0.3), (0.6, 0.6, 0.6))
    select(box("Plate", (0, 0, TOP + 0.1001), (0.8, 0.8, 0.2)))
    yield from ready(hand)
    yield from hand.tap("D", alt=True)
    yield from hand.click_on((0, 0, TOP + 0.2))
    one_copy = state()
    yield from hand.tap("R", ctrl=True, shift=True)
    yield from hand.tap("RET", "RET")  # newer Blenders open the count for typing
    assert names() == ["Floor", "Plate", *(f"Plate.00{k}" for k in range(1, 7)), "Table", "Tin"]
    assert abs(position("Plate.006")[2] - TOP - 1.3) < 2e-3
    stacked = state()
    yield from hand.press_button("jostle.swap")
    yield
    assert abs(position("Tin.001")[2] - TOP - 1.5) < 2e-3
    for earlier in (stacked, one_copy):
        yield from hand.tap("Z", ctrl=True)
        assert state() == earlier
