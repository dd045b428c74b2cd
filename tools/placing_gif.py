"""Makes docs/placing.gif and docs/blender-placing.jpg with a simulated mouse in the add-on's demo scene.

Run `./run blender` once, so that the add-on is built, and then `.venv/bin/python tools/placing_gif.py`.
It needs Xvfb. This file starts Blender, which runs this same file to play the gestures and take the frames.
Each of the two Pythons lacks the other's modules, so those are imported where they are used.
"""

from __future__ import annotations

import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
WINDOW, CROP, WIDTH = (1200, 800), (60, 140, 1140, 770), 720
TOP = 1.45  # of the table
Point = tuple[float, float, float]
Steps = Iterator[None]


class Actor:
    """Sends events to Blender's window, and takes a frame after each."""

    def __init__(self, folder: Path) -> None:
        import bpy

        self.bpy, self.folder, self.caption, self.shift = bpy, folder, "", False
        self.window = bpy.context.window_manager.windows[0]
        self.pixel = np.array(WINDOW) / 2
        self.frames: list[dict[str, Any]] = []

    @property
    def area(self) -> Any:  # noqa: ANN401
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    def send(self, kind: str, *values: str) -> Steps:
        x, y = map(int, self.pixel.round())
        for value in values:
            self.window.event_simulate(kind, value, x=x, y=y, shift=self.shift)
        yield

    def frame(self, milliseconds: int = 70) -> Steps:
        yield  # for an unfinished solve
        path = str(self.folder / f"{len(self.frames)}.png")
        with self.bpy.context.temp_override(window=self.window):
            self.bpy.ops.screen.screenshot(filepath=path)
        cursor = self.pixel[0], WINDOW[1] - self.pixel[1]
        self.frames.append({"path": path, "cursor": cursor, "caption": self.caption, "time": milliseconds})

    def go(self, point: Point, frames: int = 7) -> Steps:
        from bpy_extras.view3d_utils import location_3d_to_region_2d

        region = next(region for region in self.area.regions if region.type == "WINDOW")
        spot = location_3d_to_region_2d(region, self.area.spaces.active.region_3d, point)
        start, end = self.pixel, np.add(spot, (region.x, region.y))
        for share in (1 - np.cos(np.linspace(0, np.pi, frames + 1)[1:])) / 2:
            self.pixel = start + share * (end - start)
            yield from self.send("MOUSEMOVE", "NOTHING")
            yield from self.frame()

    def press_on(self, point: Point) -> Steps:
        yield from self.go(point, 4)
        yield from self.send("LEFTMOUSE", "PRESS")

    def let_go(self) -> Steps:
        yield from self.send("LEFTMOUSE", "RELEASE")
        yield from self.frame(500)

    def tap(self, key: str, milliseconds: int = 70) -> Steps:
        yield from self.send(key, "PRESS", "RELEASE")
        yield from self.frame(milliseconds)

    def hold_shift(self, is_down: bool) -> Steps:
        self.shift = is_down
        yield from self.send("LEFT_SHIFT", "PRESS" if is_down else "RELEASE")

    def place_of(self, name: str, rise: float = 0) -> Point:
        x, y, z = self.bpy.data.objects[name].location
        return x, y, z + rise


def set_the_stage(actor: Actor) -> Steps:
    """The demo scene, without its school, and with the props that hang in the air put on a wider floor."""
    import addon_utils
    from mathutils import Euler, Matrix

    bpy = actor.bpy
    addon_utils.enable("jostle_tools", default_set=True)
    runpy.run_path(str(ROOT / "hosts/blender/demo.py"))["build"]("jostle_tools")
    bpy.context.scene.jostle.show_contacts = False
    for obj in bpy.data.objects:
        obj.select_set(False)
        obj.hide_viewport = "jostle_role" in obj or obj.type == "EMPTY" or obj.name == "Green Bowl"
    objects = bpy.data.objects
    objects["Blue Bowl"].location, objects["Chair"].location = (0.3, -2.3, 0), (-2.2, -1.6, 0)
    objects["Ring"].location, objects["Ring"].rotation_euler = (-0.7, -2.3, 0.066), (0, 0, 0)
    for name in ("Apple", "Lemon", "Cucumber"):
        objects[name].location.y += 0.5
    bpy.data.meshes["Floor"].transform(Matrix.Scale(8, 4))
    with bpy.context.temp_override(window=actor.window, area=actor.area):
        bpy.ops.screen.screen_full_area()
    yield
    space = actor.area.spaces.active
    space.show_gizmo = space.overlay.show_text = space.overlay.show_cursor = False
    space.overlay.show_object_origins = False
    space.region_3d.view_rotation = Euler((0.9, 0, 0.3)).to_quaternion()
    space.region_3d.view_location, space.region_3d.view_distance = (0.45, -0.8, 0.8), 7.6
    yield from (None, None)


def act(actor: Actor) -> Steps:
    actor.caption = "Drag a prop: it sits where the cursor points"
    yield from actor.press_on(actor.place_of("Blue Bowl", 0.1))
    yield from actor.go((0.1, -0.5, TOP))
    yield from actor.go(actor.place_of("White Bowl", 0.08), 5)
    yield from actor.let_go()
    yield from actor.press_on((-0.7, -2.53, 0.1))  # the ring's rim
    yield from actor.go((0.5, -0.4, TOP), 7)
    yield from actor.go(actor.place_of("Peg", 0.7), 3)
    yield from actor.let_go()
    yield from actor.press_on(actor.place_of("Apple"))
    yield from actor.go(actor.place_of("Blue Bowl", 0.1), 9)
    yield from actor.let_go()

    actor.caption = "Stamp: each click leaves a copy"
    yield from actor.tap("V")
    for x in (-0.9, -0.5, -0.1):
        yield from actor.go((x, -0.65, TOP), 3)
        yield from actor.tap("LEFTMOUSE", 0)
    yield from actor.tap("RET", 500)

    actor.caption = "The table brings its load, and the wheel spins it"
    yield from actor.press_on((0.5, -0.6, TOP))
    yield from actor.go((1.2, 0.9, 0), 3)
    yield from actor.go((-0.3, 0.2, 0), 7)
    for _ in range(2):
        yield from actor.tap("WHEELUPMOUSE", 200)
    yield from actor.let_go()

    actor.caption = "Hold Shift to slide, until something stops it"
    yield from actor.press_on(actor.place_of("Chair", 0.85))
    yield from actor.go((0.7, -1.9, 0), 8)
    for _ in range(2):
        yield from actor.tap("WHEELUPMOUSE", 120)
    yield from actor.hold_shift(True)
    yield from actor.go((-0.3, 0, 0), 8)
    yield from actor.frame(600)
    shutil.copy(actor.frames[-1]["path"], actor.folder / "still.png")
    yield from actor.let_go()
    yield from actor.frame(900)


def record(folder: Path) -> None:
    import bpy

    def steps() -> Steps:
        try:
            yield from set_the_stage(actor := Actor(folder))
            yield from act(actor)
            (folder / "frames.json").write_text(json.dumps(actor.frames))
        finally:
            bpy.ops.wm.quit_blender()

    bpy.context.preferences.view.show_splash = bpy.context.preferences.view.use_save_prompt = False
    bpy.context.preferences.system.viewport_aa = "FXAA"  # many times quicker with no graphics card
    playing = steps()
    bpy.app.timers.register(lambda: next((0.001 for _ in playing), None), first_interval=0.5)


def assemble(frames: list[dict[str, Any]], path: Path) -> None:
    """A screenshot has no mouse cursor, so one is drawn in."""
    from PIL import Image, ImageDraw, ImageFont

    arrow = np.array([(0, 0), (0, 30), (7, 23), (12, 34), (17, 32), (12, 21), (21, 21)])
    pictures, frames = [], [frame for frame in frames if frame["time"]]
    for frame in frames:
        picture = Image.open(frame["path"]).convert("RGB")
        ImageDraw.Draw(picture).polygon((arrow + frame["cursor"]).ravel().tolist(), "white", "black", 2)
        picture = picture.crop(CROP)
        picture = picture.resize((WIDTH, WIDTH * picture.height // picture.width), Image.Resampling.BOX)
        pen = ImageDraw.Draw(picture)
        pen.rectangle((0, picture.height - 34, WIDTH, picture.height), (40, 40, 40))
        pen.text(
            (WIDTH / 2, picture.height - 17), frame["caption"], "white", ImageFont.load_default(18), "mm"
        )
        pictures.append(picture)
    # One palette and no dithering leave most pixels alike from frame to frame, which keeps the file small.
    samples = Image.fromarray(np.vstack([np.asarray(picture) for picture in pictures[::-12]]))
    palette = samples.quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    first.save(path, save_all=True, append_images=rest, duration=[one["time"] for one in frames], loop=0)


def main() -> None:
    from PIL import Image

    width, height = map(str, WINDOW)
    with tempfile.TemporaryDirectory() as folder:
        command = ["xvfb-run", "-a", "-s", f"-screen 0 {width}x{height}x24", "blender", "--factory-startup"]
        command += [
            "--enable-event-simulate",
            "-p",
            "0",
            "0",
            width,
            height,
            "--python",
            __file__,
            "--",
            folder,
        ]
        # Debian's Blender takes its Python from the first one on PATH.
        places = {"PATH": "/usr/bin:/bin", "BLENDER_USER_SCRIPTS": str(ROOT / "build/blender")}
        subprocess.run(command, env=os.environ | places, check=True)
        assemble(json.loads(Path(folder, "frames.json").read_text()), ROOT / "docs/placing.gif")
        Image.open(Path(folder, "still.png")).convert("RGB").save(
            ROOT / "docs/blender-placing.jpg", quality=85
        )


if __name__ == "__main__":
    if "bpy" in sys.modules:
        record(Path(sys.argv[-1]))
    else:
        main()
