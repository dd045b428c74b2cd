"""Placing and schooling under the mouse."""

import itertools
from types import SimpleNamespace
from unittest import mock

import bpy
import numpy as np
from hand import Hand, gestures, is_idle, shown, stalled, until
from shots import at, obstacles_of, ocean, sampled, short_school, simulation
from stage import (
    add,
    add_school,
    addon,
    addon_name,
    assert_at,
    ball,
    box,
    collection,
    fish,
    floor,
    names,
    position,
    scratch,
    select,
    state,
)


def room(height=2.0):
    floor()
    box("Wall", (4.5, 0, 2), (1, 9, 4))
    select(box("Cube", (0, 0, height)))


def case_a_drag_slides_to_contact_and_is_one_undo_step():
    room()
    hand = Hand()
    yield from hand.hover(-2, 3)
    yield from hand.drag((-1, 0), (5, -1))
    assert_at("Cube", 3.5, 0, 0.5)
    yield from hand.tap("Z", ctrl=True)
    assert_at("Cube", 0, 0, 2, within=0)
    yield from hand.tap("Z", ctrl=True, shift=True)
    assert_at("Cube", 3.5, 0, 0.5)


def case_an_arrow_keeps_to_its_axis():
    room()
    hand = Hand()
    yield from hand.hover(0, 2, pixels=(60, 0))
    yield from hand.drag((7, 0))
    assert_at("Cube", 3.5, 0, 2)


def case_a_ring_turns_and_gives_way_to_the_floor():
    room(0.5)
    hand = Hand("jostle.rotate_tool")
    yield from hand.hover(0, 0.5, pixels=(90, 0))
    yield from hand.drag((2, 2.5))
    assert abs(bpy.data.objects["Cube"].rotation_euler.y + np.pi / 4) < 0.02
    assert_at("Cube", 0, 0, 0.5**0.5)


def case_a_box_handle_scales_until_it_fits():
    room()
    box("Other Wall", (-1.5, 0, 2), (1, 9, 4))
    hand = Hand("jostle.scale_tool")
    yield from hand.hover(0, 2, pixels=(40, 0))
    yield from hand.drag((0, 2, 6, (300, 0)))
    np.testing.assert_allclose(bpy.data.objects["Cube"].scale, (5, 1, 1), atol=1e-3)


def case_escape_and_right_click_cancel():
    room()
    hand = Hand()
    for key in ("ESC", "RIGHTMOUSE"):
        yield from hand.hover(-2, 3)
        yield from hand.tap("G")
        yield from hand.go(0, -3)
        assert_at("Cube", 2, 0, 0.5, within=0.05)
        yield from hand.tap(key)
        assert_at("Cube", 0, 0, 2, within=0)


def case_axis_keys_and_typed_numbers():
    room()
    hand = Hand("builtin.select_box")
    yield from hand.hover(-2, 3)
    yield from hand.tap("G", "X", "2", ".", "5", "-", "RET")
    assert_at("Cube", -2.5, 0, 2, within=0)
    yield from hand.tap("G", "Z", "-", "9", "RET", "R", "Z", "4", "5", "RET", "S", "2", "RET")
    assert_at("Cube", -2.5, 0, 1)
    yield from hand.tap("S", "X", "3", "RET", "S", "X", "X", ".", "5", "RET")
    cube = bpy.data.objects["Cube"]
    np.testing.assert_allclose([cube.rotation_euler, cube.scale], [(0, 0, np.pi / 4), (1, 2, 2)], atol=1e-6)
    yield from hand.tap("G")
    yield from hand.tap("Z", shift=True)
    yield from hand.go(-1, 5)
    yield from hand.tap("LEFTMOUSE")
    assert_at("Cube", -1.5, 0, 1, within=0.05)


def case_shift_slows_ctrl_snaps_and_alt_passes_through():
    room()
    hand = Hand()
    yield from hand.hover(-2, 3)
    yield from hand.tap("G")
    yield from hand.hold("shift")
    yield from hand.go(0, 3)
    yield from hand.hold("shift", down=False)
    assert_at("Cube", 0.2, 0, 2, within=0.01)
    yield from hand.hold("ctrl")
    yield from hand.go(1.1, 3.2)
    assert_at("Cube", 1, 0, 2, within=0)
    yield from hand.hold("ctrl", down=False)
    yield from hand.hold("alt")
    yield from hand.go(5.8, 3)
    yield from hand.hold("alt", down=False)
    yield from hand.go(3, 3)
    yield from hand.tap("RET")
    assert_at("Cube", 5.5, 0, 2, within=0.05)


def case_the_grid_rules_sideways_and_contact_in_height():
    box("Table", (0, 0, 0.365), (9, 9, 0.73))
    select(box("Cube", (0, 0, 3)))
    bpy.context.scene.jostle.snap_offset = 0.5
    hand = Hand()
    yield from hand.hover(-2, 3)
    yield from hand.tap("G")
    yield from hand.hold("ctrl")
    yield from hand.go(-0.4, 0.4)
    yield from hand.tap("RET")
    yield from hand.hold("ctrl", down=False)
    assert_at("Cube", 1.5, 0, 1.23)


def case_r_twice_is_a_trackball():
    room()
    hand = Hand()
    yield from hand.hover(-2, 3)
    yield from hand.tap("R", "R")
    yield from hand.go(-2, 3, pixels=(50, 0))
    yield from hand.tap("RET")
    np.testing.assert_allclose(bpy.data.objects["Cube"].rotation_euler, (0, 0, 0.5), atol=0.02)


def case_a_drag_pushes_a_chain_and_cancel_and_undo_restore_it():
    room(0.5)
    loose = bpy.context.scene.jostle.push = collection("Loose")
    starts = {"Cube": 0, "A": 1.2, "B": 2.4}
    for name in "AB":
        box(name, (starts[name], 0, 0.5), collection=loose)
    hand = Hand()
    for keys in (["ESC"], ["RET"]):
        yield from hand.hover(-2, 3)
        yield from hand.tap("G")
        yield from hand.go(4, 3)
        for k, name in enumerate(starts):
            assert_at(name, 1.5 + k, 0, 0.5)
        yield from hand.tap(*keys)
        if keys == ["RET"]:
            yield from hand.tap("Z", ctrl=True)
        for name, x in starts.items():
            assert_at(name, x, 0, 0.5, within=1e-7)


def case_the_solve_goes_on_while_the_mouse_is_still_to_the_same_end():
    ball("Hill", (2, 0, 0), 1.5, 5)
    select(ball("Ball", (-2, 0, 0.6), 0.5, 5))
    hand, ends = Hand(), []
    for budget, wait in ((0, True), (1e-3, True), (1e-3, False)):
        bpy.context.scene.jostle.time_budget = budget
        bpy.data.objects["Ball"].location = -2, 0, 0.6
        yield from hand.hover(-3, 3)
        yield from hand.tap("G")
        yield from hand.go(1.2, 3, steps=1, wait=False)
        assert any(gesture.is_unfinished for gesture in gestures) == bool(budget)
        for gesture in gestures:
            gesture._budget = 0.002  # or it would take many events
        if wait:
            yield from until(is_idle)
            ends.append(position("Ball"))
        yield from hand.tap("RET")
        ends.append(position("Ball"))
    assert ends[0][2] > 1.9
    np.testing.assert_array_equal(ends, [ends[0]] * 5)


def case_a_long_solve_is_not_redrawn_and_after_the_release_only_escape_ends_it():
    room(0.4)
    hand, before, clock = Hand(), state(), itertools.count(step=60)
    modal = addon("placing.modal")
    for key, x in (("ESC", 0), (None, 2)):
        with (
            mock.patch.object(modal, "time", SimpleNamespace(monotonic=lambda: next(clock))),
            mock.patch.object(modal.Overlay, "tint") as draws,
            stalled(),
        ):
            yield from hand.hover(-2, 3)
            yield from hand.type("G", "X", "2", wait=False)
            assert shown.words.startswith("Solving")
            draws.reset_mock()
            yield from hand.go(-1, 3, wait=False)
            yield from hand.type("RET", wait=False)
            yield from hand.go(-2, 3, wait=False)
            assert not draws.called
            assert not is_idle()
            assert state() == before
            if key:
                yield from hand.type(key)
        yield from until(is_idle)
        assert_at("Cube", x, 0, 0.4)
    yield from hand.tap("Z", ctrl=True)
    assert state() == before


def case_individual_origins_keep_to_the_time_budget_and_end_the_same():
    floor()
    select(*(box(f"Cube {k}", (2 * k - 2, 0, 0.5)) for k in range(3)))
    bpy.context.scene.tool_settings.transform_pivot_point = "INDIVIDUAL_ORIGINS"
    hand, ends = Hand(), []
    for budget in (0, 1e-3):
        bpy.context.scene.jostle.time_budget = budget
        yield from hand.hover(-2, 3)
        yield from hand.type("R", "Y", "4", "5", wait=False)
        assert is_idle() != bool(budget)
        yield from hand.tap("RET")
        ends.append(state())
        assert_at("Cube 2", 2, 0, 0.5**0.5)
        yield from hand.tap("Z", ctrl=True)
    assert ends[0] == ends[1]


def case_each_tool_shows_only_its_own_handles_and_its_own_carry():
    room()
    for tool, has_handles, carry in (("move", True, "carry"), ("place", False, "place_carry")):
        hand, panel = Hand(f"jostle.{tool}_tool"), mock.Mock()
        yield
        with bpy.context.temp_override(window=hand.window, area=hand.area):
            showing = [group.bl_label for group in addon("placing.gizmos").CLASSES if group.poll(bpy.context)]
            addon("menus").OptionsPanel.draw(panel, bpy.context)
        assert showing == ["Jostle Move"] * has_handles
        assert {"carry", "place_carry"} & set(panel.section.call_args_list[0].args[1:]) == {carry}


def case_a_recorded_gesture_replays_without_blender():
    room()
    bpy.context.window_manager.jostle_record = True
    hand, engine = Hand(), addon("common").jostle
    yield from hand.hover(-2, 3)
    yield from hand.drag((-1, 0), (5, -1))
    bpy.ops.jostle.save_recording(filepath=scratch("drag.jostle"))
    replay = engine.replay(scratch("drag.jostle"))
    assert len(replay.events) > 5
    assert replay.first_difference is None
    assert_at("Cube", *replay.scene.matrix(replay.grabbed[0])[:3, 3], within=1e-6)


def case_a_duplicate_leaves_its_twin_and_then_rests_on_it():
    room(0.5)
    hand = Hand()
    yield from hand.hover(-2, 1)
    yield from hand.tap("D", shift=True)
    yield from hand.go(-2, 4)
    yield from hand.go(-2, 0)
    yield from hand.tap("RET")
    assert_at("Cube.001", 0, 0, 1.5)
    yield from hand.tap("Z", ctrl=True)
    assert "Cube.001" not in bpy.data.objects


def case_repeat_last_makes_another_copy_by_the_same_step_until_the_wall():
    room(0.5)
    hand = Hand()
    yield from hand.hover(-2, 1)
    yield from hand.tap("D", alt=True)
    yield from hand.tap("X", "1", ".", "5", "RET")
    for _ in range(2):  # the second would be in the wall
        yield from hand.tap("R", shift=True)
    assert names() == ["Cube", "Cube.001", "Cube.002", "Floor", "Wall"]
    assert_at("Cube.002", 3, 0, 0.5)
    assert bpy.data.objects["Cube.002"].data == bpy.data.objects["Cube"].data
    yield from hand.tap("Z", ctrl=True)
    assert names() == ["Cube", "Cube.001", "Floor", "Wall"]

    before, meshes = state(), len(bpy.data.meshes)
    yield from hand.tap("D", shift=True)
    yield from hand.tap("Z", "2", "ESC")
    assert (state(), len(bpy.data.meshes)) == (before, meshes)
    yield from hand.tap("D", shift=True)
    yield from hand.tap("Z", "1", "RET")
    yield from hand.tap("R", shift=True)
    assert_at("Cube.003", 1.5, 0, 2.5)
    assert bpy.data.objects["Cube.003"].data.users == 1

    yield from hand.tap("G", "X", "1", ".", "5", "RET")
    yield from hand.tap("R", shift=True)
    assert_at("Cube.003", 3.5, 0, 2.5)


def case_typed_amounts_are_in_the_units_of_blenders_own_keys():
    cube, units = box("Cube"), bpy.context.scene.unit_settings
    select(cube)
    hand = Hand("builtin.select_box")
    yield from hand.hover(-2, 3)
    for system, unit, scale, angles, expected in [
        ("IMPERIAL", "FEET", 1, "DEGREES", 0.6096),
        ("IMPERIAL", "ADAPTIVE", 2, "DEGREES", 0.3048),
        ("METRIC", "CENTIMETERS", 1, "RADIANS", 0.02),
        ("METRIC", "METERS", 0.01, "DEGREES", 200),
        ("NONE", None, 0.01, "DEGREES", 2),
    ]:
        units.system, units.scale_length, units.system_rotation = system, scale, angles
        if unit:
            units.length_unit = unit
        ends = []
        for ours in (True, False):
            bpy.context.preferences.addons[addon_name()].preferences.take_over_keys = ours
            cube.location = cube.rotation_euler = 0, 0, 0
            yield
            yield from hand.type("G", "X", "2", "RET")
            yield from hand.type("R", "X", "2", "RET")
            ends.append((cube.location.x, abs(cube.rotation_euler.x)))
        np.testing.assert_allclose(ends, [(expected, ends[1][1])] * 2, rtol=1e-5, err_msg=f"{system} {unit}")


def case_grid_vertex_and_face_snapping_are_honoured():
    floor()
    box("Table", (3, 2, 0.5), (2, 2, 1))
    cube, tools = box("Cube", (-2.5, 0, 0.5)), bpy.context.scene.tool_settings
    select(cube)
    hand = Hand("builtin.select_box")
    hand.look_down()
    tools.use_snap = True
    if bpy.app.version >= (4, 2):
        tools.snap_elements = {"GRID"}
    else:
        tools.use_snap_grid_absolute = True
    yield from hand.point_at((-2.5, 0, 0.5), steps=1)
    yield from hand.tap("G", "X")
    yield from hand.point_at((-1.2, 0, 0.5))
    yield from hand.tap("RET")
    assert_at("Cube", -1, 0, 0.5, within=1e-6)

    tools.snap_elements = {"VERTEX"}
    yield from hand.tap("G", "X")
    yield from hand.point_at((2, 1, 1), pixels=(-6, 4))
    assert_at("Cube", 1.5, 0, 0.5, within=1e-6)
    yield from hand.tap("ESC")

    tools.snap_elements = {"FACE"}
    yield from hand.tap("G")
    yield from hand.point_at((3, 2, 1))
    yield from hand.tap("RET")
    assert_at("Cube", 3, 2, 1.5, within=0.03)
    assert shown.words == "On Table"


def case_a_blocked_gesture_tints_its_blocker_and_one_in_the_air_shows_the_ground():
    room()
    hand = Hand()
    yield from hand.hover(-2, 3)
    yield from hand.tap("G", "X", "2")
    assert (shown.words, shown.tinted) == ("", [])
    np.testing.assert_allclose(
        [shown.plumb_line.top, shown.plumb_line.foot], [(2, 0, 1.5), (2, 0, 0)], atol=1e-3
    )
    yield from hand.tap("BACK_SPACE", "5")
    assert (shown.words, shown.tinted) == ("Moved 3.5 of 5 m: blocked by Wall", ["Wall"])
    yield from hand.tap("Z", "-")
    assert (shown.words, shown.plumb_line) == ("Moved 1.5 of 5 m: blocked by Floor", None)
    yield from hand.tap("ESC")


def case_g_r_and_s_switch_and_the_middle_button_picks_an_axis_in_mid_drag():
    room()
    hand, cube = Hand(), bpy.data.objects["Cube"]
    yield from hand.hover(-2, 3)
    yield from hand.tap("G")
    yield from hand.go(0, 3.5)
    yield from hand.tap("MIDDLEMOUSE")
    yield from hand.go(1, 5)
    assert_at("Cube", 3, 0, 2, within=0.05)
    yield from hand.tap("S", "2")
    assert_at("Cube", 0, 0, 2, within=0)
    assert cube.scale[:] == (2, 1, 1)
    yield from hand.tap("R", "Z", "4", "5", "RET")
    yield from hand.tap("R", shift=True)
    np.testing.assert_allclose([cube.rotation_euler, cube.scale], [(0, 0, np.pi / 2), (1, 1, 1)], atol=1e-6)
    yield from hand.tap("END")
    assert_at("Cube", 0, 0, 0.5)
    cube.location.z, cube.rotation_euler.x = 2, 0.2
    yield from hand.tap("END", shift=True)
    assert_at("Cube", *cube.location.xy, 0.5)


def case_the_keys_are_blenders_own_until_asked():
    room()
    hand = Hand("builtin.select_box", take_over=False)
    yield from hand.hover(-2, 3)
    yield from hand.tap("G", "Z", "-", "9", "RET")
    assert position("Cube")[2] == -7


def case_a_camera_that_tracks_something_keeps_blenders_keys():
    camera = add("Camera", bpy.data.cameras.new("Camera"))
    camera.constraints.new("TRACK_TO").target = floor()
    select(camera)
    hand = Hand()
    yield from hand.hover(-2, 3)
    yield from hand.tap("G", "Z", "9", "RET")
    assert_at("Camera", 0, 0, 9)


def case_the_schools_panel_is_above_those_for_dressing():
    classes = [one for module in addon("registration")._MODULES for one in getattr(module, "CLASSES", ())]
    assert (
        next(one for one in classes if getattr(one, "bl_category", "") == "Jostle").bl_label == "Fish School"
    )


def case_an_edit_shows_at_once_and_every_panel_draws():
    school = add_school()
    hand = Hand()
    hand.area.spaces.active.show_region_ui = school.jostle_school.show_ids = True
    for which in ("repellers", "overrides", "bursts", "yields_to", "mesh_changes", "cues", "marks"):
        hand.call(bpy.ops.jostle.edit_list, which=which)
    for panel in (*addon("schooling.panel").CLASSES, *addon("menus").CLASSES[1:]):
        hand.call(bpy.ops.wm.call_panel, name=getattr(panel, "bl_idname", panel.__name__))
        yield from hand.tap("ESC")
    hand.call(bpy.ops.wm.call_menu, name="JOSTLE_MT_object")
    yield from hand.tap("ESC")
    hand.area.spaces.active.show_region_ui = False
    before = fish()
    school.location.y = 30
    yield from hand.hover(0, 0)
    np.testing.assert_allclose(fish()[:, 1, 3].mean() - before[:, 1, 3].mean(), 30, atol=1)


def case_a_click_picks_a_fish():
    school = add_school(6)
    hand = Hand("builtin.select_box", take_over=False)
    hand.look_down()
    hand.view.view_location = school.location
    yield from hand.hover(0, 0)
    hand.call(bpy.ops.jostle.pick_fish, "INVOKE_DEFAULT")
    yield from hand.click_on(fish()[4, :3, 3])
    assert [one.fish for one in school.jostle_school.overrides] == [4]


def case_water_is_sampled_when_the_edits_pause_and_not_after_other_edits():
    school = short_school(6)
    hand = Hand("builtin.select_box", take_over=False)
    with sampled() as names:
        ocean(school)
        yield from until(lambda: simulation().stored)
        select(box("Buoy"))
        hand.call(bpy.ops.ed.undo_push)
        yield from hand.hover(0, 0)
        yield from hand.type("G", "X", "2", "RET")
        yield from hand.tap("Z", ctrl=True)
        assert (names, simulation().awaited, simulation().error) == (["Sea"], [], "")
        bpy.data.objects["Sea"].modifiers[0].wave_scale = 1
        yield from until(lambda: len(names) == 2)


def case_an_obstacle_is_sampled_in_the_middle_of_a_drag_and_a_render_from_the_window_agrees():
    school = short_school(6)
    select(rock := box("Rock", (4, 0, -2), collection=obstacles_of(school)))
    rock.modifiers.new("Bevel", "BEVEL")
    hand, scene, seen = Hand("builtin.select_box", take_over=False), bpy.context.scene, []
    yield from hand.hover(4, -2)
    yield from hand.type("G", "X", "2")
    yield from until(lambda: [one[0, 3] for _, one in simulation().description.obstacles] == [6])
    yield from hand.tap("ESC")
    yield from until(lambda: [one[0, 3] for _, one in simulation().description.obstacles] == [4])
    expected = at(3)
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 4, 4
    scene.cycles.samples, scene.cycles.use_denoising, scene.render.filepath = 1, False, scratch("render")
    scene.frame_end, bpy.context.preferences.view.render_display_type = 3, "NONE"
    scene.frame_set(1)
    bpy.app.handlers.frame_change_post.append(lambda _, depsgraph: seen.append(fish(depsgraph=depsgraph)))
    hand.call(bpy.ops.render.render, "INVOKE_DEFAULT", animation=True)
    yield from until(lambda: not bpy.app.is_job_running("RENDER"))
    bpy.app.handlers.frame_change_post.pop()
    assert any(np.array_equal(one, expected) for one in seen)
    assert simulation().error == ""


def case_dragging_the_locator_steers_a_playing_school_and_replays():
    bpy.context.scene.render.fps, bpy.context.scene.frame_end = 8, 10_000  # fewer frames to draw
    select(add_school(20).jostle_school.locator)
    hand, scene, seen = Hand("builtin.select_box", take_over=False, distance=90), bpy.context.scene, {}
    yield from hand.hover(15, 0)
    hand.call(bpy.ops.screen.animation_play)
    yield from hand.tap("G")
    yield from hand.go(-25, 0, steps=12)
    yield from hand.tap("RET")
    released = scene.frame_current
    while scene.frame_current < released + 45:
        yield
        seen[scene.frame_current] = fish()
    hand.call(bpy.ops.screen.animation_cancel, restore_frame=False)
    assert seen[max(seen)][:, 0, 3].mean() < 0
    addon("schooling.simulation").forget_all_but([])
    bpy.ops.jostle.refresh_school()
    for frame in list(seen)[::-5]:
        scene.frame_set(frame)
        np.testing.assert_array_equal(fish(), seen[frame])
