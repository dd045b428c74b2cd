"""Dressing under the mouse: each tool is one undo step, and Escape changes nothing."""

import runpy
import time
from pathlib import Path
from unittest import mock

import bpy
import numpy as np
from hand import Hand, is_idle, until
from stage import (
    addon,
    addon_name,
    assert_at,
    ball,
    box,
    collection,
    corners,
    crossings,
    floor,
    poured,
    select,
)


def state():
    objects = {obj.name: (corners(obj).tolist(), obj.select_get()) for obj in bpy.context.scene.objects}
    return objects, [one.name for one in bpy.data.collections]


def case_each_command_is_one_undo_step():
    floor()
    box("Sunk", (3, 0, 0.2))
    select(box("Tilted", (-3, 0, 2), (0.5, 0.5, 0.5), rotation_euler=(0.3, 0.2, 0)))
    hand, states = Hand(), [state()]
    for name in ("scatter", "settle", "select_overlapping", "separate"):
        yield from hand.press_button(f"jostle.{name}", **({"count": 5} if name == "scatter" else {}))
        yield from until(is_idle)
        assert state() != states[-1], name
        states.append(state())
    assert (len(poured()), crossings()) == (5, [])
    for before in states[-2::-1]:
        yield from hand.tap("Z", ctrl=True)
        assert state() == before


def case_escape_cancels_a_long_pour_with_nothing_changed():
    floor()
    select(ball("Ball", (9, 0, 1), 0.2, 3))
    hand, before = Hand(), state()
    yield from hand.press_button("jostle.scatter", count=20000, radius=3)
    (job,) = addon("job")._running
    yield from until(lambda: job._share > 0)
    yield from hand.tap("ESC")
    assert state() == before


def case_escape_cancels_a_drop_with_nothing_changed():
    floor()
    select(*(box(f"Cube{k}", (0, 0, 2 + 2 * k)) for k in range(3)))
    hand, before, hear = Hand(), state(), addon("job").Job._hear

    def wait_for_escape(job, share):
        """A drop that is long enough to interrupt would take a huge scene."""
        deadline = time.monotonic() + 20
        while share > 0 and job._going_on and time.monotonic() < deadline:
            time.sleep(0.01)
        return hear(job, share)

    with mock.patch.object(addon("job").Job, "_hear", wait_for_escape):
        yield from hand.press_button("jostle.drop")
        assert len(addon("job")._running) == 1
        yield from hand.tap("ESC")
    assert (state(), addon("job")._running) == (before, [])


def case_settle_on_release_drops_what_was_pushed_unless_it_is_over_nothing():
    box("Table", (0, 0, 1), (4, 4, 2))
    box("Rug", (-4, 0, -0.5), (8, 8, 1))
    select(box("Cube", (0, 0, 2.5)))
    settings = bpy.context.scene.jostle
    settings.push, settings.settle_on_release = collection("Loose"), True
    for name, x in (("Left", -1.2), ("Right", 1.2)):
        box(name, (x, 0, 2.5), collection=settings.push)
    hand, before = Hand(), state()
    yield from hand.hover(2, 4)
    yield from hand.drag((0.3, 4), (3.7, 4), (2, 5))
    assert_at("Cube", 0, 0, 2.5, within=0.05)
    assert_at("Left", -2.7, 0, 0.5, within=0.05)
    assert_at("Right", 2.7, 0, 2.5, within=0.05)
    yield from hand.tap("Z", ctrl=True)
    assert state() == before


def case_the_brush_pours_under_the_mouse_in_one_undo_step():
    floor()
    select(box("Brick", (0, 6, 1), (0.4, 0.2, 0.2)))
    settings = bpy.context.scene.jostle
    settings.radius, settings.flow = 0.3, 60
    hand, before = Hand("jostle.pour_tool"), state()
    hand.look_down()
    for ending in ("ESC", "LEFTMOUSE"):
        yield from hand.hover(-3, 0)
        yield from hand.send("LEFTMOUSE", "PRESS")
        yield from until(lambda: len(poured()) > 2)
        yield from hand.go(3, 0, steps=1)
        yield from until(lambda: sum(obj.location.x > 0 for obj in poured()) > 2)
        if ending == "ESC":
            yield from hand.tap("ESC")
            assert state() == before
        yield from hand.send("LEFTMOUSE", "RELEASE")
    places = np.array([obj.location for obj in poured()])
    assert np.abs(np.abs(places[[0, -1]]) - (3, 0, 0)).max() < 1.5
    assert crossings() == []
    yield from hand.tap("Z", ctrl=True)
    assert state() == before


def case_the_demo_scene_is_ready_to_drag_and_its_crate_is_full():
    hand = Hand()
    runpy.run_path(str(Path(__file__).parents[3] / "hosts/blender/demo.py"))["build"](addon_name())
    crate = bpy.data.objects["Crate"].location
    assert sum((obj.location - crate).xy.length < 0.9 for obj in poured()) > 35
    yield from hand.hover(0, 0)
    yield from hand.tap("G", "Y", "2", "RET")
    assert -2 < bpy.data.objects["Chair"].location.y < -0.5
