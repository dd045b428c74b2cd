"""Real events in a real window, seen from the front: X is to the right and Z is up."""

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler
from stage import add_school, addon, addon_name, assert_at, box, fish, floor, position, select


class Hand:
    def __init__(self, tool="jostle.move_tool", take_over=True, distance=14):
        self.window = bpy.context.window_manager.windows[0]
        self.area = next(area for area in self.window.screen.areas if area.type == "VIEW_3D")
        self.region = next(region for region in self.area.regions if region.type == "WINDOW")
        self.view = self.area.spaces.active.region_3d
        self.view.view_perspective, self.view.view_rotation = (
            "ORTHO",
            Euler((np.pi / 2, 0, 0)).to_quaternion(),
        )
        self.view.view_location, self.view.view_distance = (0, 0, 1), distance
        self.area.spaces.active.overlay.show_ortho_grid = False
        bpy.context.preferences.addons[addon_name()].preferences.take_over_keys = take_over
        self.call(bpy.ops.wm.tool_set_by_id, name=tool)
        self.call(bpy.ops.ed.undo_push)
        self.held, self.pixel = {}, np.zeros(2)

    def call(self, operator, **arguments):
        with bpy.context.temp_override(window=self.window, area=self.area, region=self.region):
            operator(**arguments)

    def send(self, kind, value="NOTHING", **more):
        x, y = map(int, self.pixel.round())
        self.window.event_simulate(kind, value, x=x, y=y, **self.held, **more)
        yield

    def go(self, x, z, steps=6, pixels=(0, 0)):
        yield
        end = (
            np.add(
                location_3d_to_region_2d(self.region, self.view, (x, 0, z)), (self.region.x, self.region.y)
            )
            + pixels
        )
        for self.pixel in np.linspace(self.pixel, end, steps + 1)[1:]:  # noqa: B020
            yield from self.send("MOUSEMOVE")

    def hover(self, x, z, pixels=(0, 0)):
        for nudge in (2, 1, 0):
            yield from self.go(x, z, 1, np.add(pixels, nudge))

    def tap(self, *keys, **modifiers):
        names = {"-": "MINUS", ".": "PERIOD", "2": "TWO", "3": "THREE", "4": "FOUR", "5": "FIVE", "9": "NINE"}
        for key in keys:
            yield from self.send(
                names.get(key, key), "PRESS", **modifiers, **({"unicode": key} if key in names else {})
            )
            yield from self.send(names.get(key, key), "RELEASE")
        yield

    def hold(self, name, down=True):
        self.held = {name: True} if down else {}
        yield from self.send(f"LEFT_{name.upper()}", "PRESS" if down else "RELEASE")

    def drag(self, *waypoints):
        yield from self.send("LEFTMOUSE", "PRESS")
        for waypoint in waypoints:
            yield from self.go(*waypoint)
        yield from self.send("LEFTMOUSE", "RELEASE")
        yield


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
    yield from hand.drag((0, 2, 6, (400, 0)))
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


def case_the_keys_are_blenders_own_until_asked():
    room()
    hand = Hand("builtin.select_box", take_over=False)
    yield from hand.hover(-2, 3)
    yield from hand.tap("G", "Z", "-", "9", "RET")
    assert position("Cube")[2] == -7


def case_an_edit_shows_at_once_and_every_panel_draws():
    school = add_school()
    hand = Hand()
    hand.area.spaces.active.show_region_ui = school.jostle_school.show_ids = True
    for which in ("repellers", "overrides"):
        hand.call(bpy.ops.jostle.edit_list, which=which)
    for panel in addon("schooling.panel").CLASSES:
        hand.call(bpy.ops.wm.call_panel, name=getattr(panel, "bl_idname", panel.__name__))
        yield from hand.tap("ESC")
    hand.area.spaces.active.show_region_ui = False
    before = fish()
    school.location.y = 30
    yield from hand.hover(0, 0)
    np.testing.assert_allclose(fish()[:, 1, 3].mean() - before[:, 1, 3].mean(), 30, atol=1)


def case_dragging_the_locator_steers_a_playing_school_and_replays():
    select(add_school(20).jostle_school.locator)
    hand, scene, shown = Hand("builtin.select_box", take_over=False, distance=90), bpy.context.scene, {}
    yield from hand.hover(15, 0)
    hand.call(bpy.ops.screen.animation_play)
    yield from hand.tap("G")
    yield from hand.go(-25, 0, steps=12)
    yield from hand.tap("RET")
    while scene.frame_current < 150:
        yield
        shown[scene.frame_current] = fish()
    hand.call(bpy.ops.screen.animation_cancel, restore_frame=False)
    assert shown[max(shown)][:, 0, 3].mean() < -5
    addon("schooling.simulation").forget_all_but([])
    bpy.ops.jostle.refresh_school()
    for frame in list(shown)[::-9]:
        scene.frame_set(frame)
        np.testing.assert_array_equal(fish(), shown[frame])
