"""Follows the steps of the manual's Blender pages in a real window, and saves their screenshots in docs/.

Build the add-on with `./run blender`, and then run `.venv/bin/python tools/blender_screenshots.py`.
The places of the buttons are those of Blender 3.4.
"""

from __future__ import annotations

import importlib
import runpy
import sys
import tempfile

import numpy as np

from blender_actor import ROOT, WINDOW, Actor, Point, Steps, film, perform, with_cursor

#: In pixels from the top left of the window.
MIDDLE, EMPTY_CORNER = (480, 400), (900, 640)
PLACE_TOOL, BRUSH_TOOL = (29, 451), (29, 595)
JOSTLE_TAB, AUDIT_TAB = (980, 250), (980, 305)
ADD_MENU, LOCATOR_IN_OUTLINER = (281, 40), (1100, 129)
#: A screenshot is cut to the viewport, or to the part that is given here.
VIEWPORT, CROPS = (0, 26, 990, 720), {"start-blender-install": (0, 26, 990, 270)}


def point(actor: Actor, pixel: tuple[int, int]) -> Steps:
    actor.pixel = np.array([pixel[0], WINDOW[1] - pixel[1]], float)
    yield from actor.send("MOUSEMOVE", "NOTHING")


def click(actor: Actor, pixel: tuple[int, int]) -> Steps:
    yield from point(actor, pixel)
    yield from actor.send("LEFTMOUSE", "PRESS")
    yield from actor.let_go()


def add(actor: Actor, *keys: str) -> Steps:
    """Opens the Add menu, and chooses by the underlined letters."""
    yield from point(actor, MIDDLE)
    yield from actor.hold_shift(True)
    yield from actor.tap("A")
    yield from actor.hold_shift(False)
    for key in keys:
        yield from actor.tap(key)


def start_anew(actor: Actor) -> Steps:
    actor.bpy.ops.wm.read_homefile()
    yield
    actor.window = actor.bpy.context.window_manager.windows[0]
    yield from point(actor, MIDDLE)


def open_sidebar(actor: Actor, tab: tuple[int, int]) -> Steps:
    yield from point(actor, MIDDLE)
    yield from actor.tap("N")
    yield from click(actor, tab)


def look(actor: Actor, at: Point, distance: float) -> Steps:
    view = actor.area.spaces.active.region_3d
    view.view_location, view.view_distance = at, distance
    yield


def select(actor: Actor, name: str) -> None:
    """With no active object the sidebar has no Item tab, and the other tabs lie higher."""
    objects = actor.bpy.context.view_layer.objects
    objects.active = actor.bpy.data.objects[name]
    objects.active.select_set(True)


def show_the_preferences(actor: Actor) -> Steps:
    area, context = actor.area, actor.bpy.context
    area.type, context.preferences.active_section = "PREFERENCES", "ADDONS"
    context.window_manager.addon_search = "Jostle"
    yield from actor.frame()
    actor.shoot("start-blender-install")
    area.type = "VIEW_3D"


def place_a_prop(actor: Actor) -> Steps:
    yield from add(actor, "M", "P")
    yield from actor.tap("S")
    actor.window.event_simulate("SIX", "PRESS", unicode="6")
    yield from actor.tap("RET")
    yield from click(actor, PLACE_TOOL)
    yield from actor.press_on((0, 0, 1))
    yield from actor.go((2, 3, 0), 4)
    yield from actor.let_go()
    yield from add(actor, "M", "M")
    yield from actor.press_on((0, 0, 0.5))
    yield from actor.go(actor.place_of("Cube", 1), 4)
    yield from actor.frame()
    actor.shoot("start-blender-place")
    yield from actor.let_go()
    yield from actor.press_on(actor.place_of("Cube", -0.3))
    yield from actor.go((1, -3, 0), 4)
    yield from actor.frame()
    actor.shoot("start-blender-carry")
    yield from actor.let_go()


def make_a_school(actor: Actor) -> Steps:
    yield from start_anew(actor)
    scene = actor.bpy.context.scene
    yield from actor.tap("DEL")
    yield from click(actor, ADD_MENU)
    yield from actor.tap("UP_ARROW")
    yield from actor.tap("RET")
    yield from open_sidebar(actor, JOSTLE_TAB)
    yield from click(actor, LOCATOR_IN_OUTLINER)
    yield from look(actor, (15, 3, 0), 24)
    actor.area.spaces.active.shading.show_object_outline = False
    yield from point(actor, EMPTY_CORNER)
    scene.frame_set(100)
    yield from actor.frame()
    actor.shoot("start-blender-school")
    for key in ("SPACE", "G"):
        yield from actor.tap(key)
    yield from actor.go((14, 12, 0), 4)
    for key in ("LEFTMOUSE", "SPACE"):
        yield from actor.tap(key)
    times, _ = importlib.import_module("jostle_tools.schooling.takes").take_of(scene.objects["Fish School"])
    assert len(times), "dragging the locator in playback left no live take"


def strew_a_hill(actor: Actor) -> Steps:
    yield from start_anew(actor)
    scene = actor.bpy.context.scene
    bpy, demo = actor.bpy, runpy.run_path(str(ROOT / "hosts/blender/demo.py"))
    hillside = importlib.import_module("jostle_tools.jostle._demo.hillside")
    bpy.data.batch_remove(bpy.data.objects)
    scene.jostle.props = rocks = bpy.data.collections.new("Rocks")
    for name, radius, weight in (("Boulder", 1, 1), ("Stone", 0.45, 4)):
        rock = demo["add"](name, hillside.shapes.rock(radius, 10, 4), hillside.STONE, rocks)
        rock.jostle_weight = weight
    select(actor, demo["add"]("Hill", hillside.terrain(), hillside.GRASS, scene.collection).name)
    scene.jostle.strew_count, scene.jostle.strew_bed, scene.jostle.size_variation = 900, 0.1, 0.4
    with bpy.context.temp_override(window=actor.window, area=actor.area):
        bpy.ops.jostle.strew()
    scene.jostle.brush_mode, scene.jostle.radius = "PUSH", 3
    yield from look(actor, (6, 9, 0), 80)
    yield from open_sidebar(actor, JOSTLE_TAB)
    yield from click(actor, BRUSH_TOOL)
    yield from actor.press_on((28, -12, 0))
    yield from actor.go((0, -2, 6), 8)
    yield from actor.let_go()
    yield from actor.go((0, -2, 6.1), 2)
    actor.shoot("blender-dressing")


def audit_a_room(actor: Actor) -> Steps:
    yield from start_anew(actor)
    scene = actor.bpy.context.scene
    runpy.run_path(str(ROOT / "hosts/blender/demo.py"))["add_room"]("jostle_tools")
    bpy = actor.bpy
    bpy.data.batch_remove([scene.objects[name] for name in ("Cube", "Camera", "Light")])
    scene.collection.objects.link(scene.objects["Chair"].copy())
    scene.objects["Peg"].location.z -= 0.04
    select(actor, "Peg")
    scene.jostle.fixed = bpy.data.collections.new("Fixed")
    scene.jostle.fixed.objects.link(scene.objects["Floor"])
    with bpy.context.temp_override(window=actor.window, area=actor.area):
        bpy.ops.jostle.audit()
    yield from look(actor, (0.3, 0.7, 1.2), 9)
    yield from open_sidebar(actor, AUDIT_TAB)
    yield from point(actor, EMPTY_CORNER)
    actor.shoot("blender-audit")


def act(actor: Actor) -> Steps:
    actor.is_filming = False
    for part in (show_the_preferences, place_a_prop, make_a_school, strew_a_hill, audit_a_room):
        yield from part(actor)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for frame in film(__file__, folder):
            name = frame["caption"]
            with_cursor(frame).crop(CROPS.get(name, VIEWPORT)).save(ROOT / f"docs/{name}.jpg", quality=80)


if __name__ == "__main__":
    if "bpy" in sys.modules:
        perform(act)
    else:
        main()
