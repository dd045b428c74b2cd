"""Makes docs/placing.gif and docs/blender-placing.jpg with a simulated mouse in the add-on's demo scene.

Run `./run blender` once, so that the add-on is built, and then `.venv/bin/python tools/placing_gif.py`.
"""

from __future__ import annotations

import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from blender_actor import ROOT, Actor, Frame, Steps, film, perform, with_cursor

CROP, WIDTH = (60, 140, 1140, 770), 720
TOP = 1.45  # of the table


def set_the_stage(actor: Actor) -> Steps:
    """The demo scene, without its school, and with the props that hang in the air put on a wider floor."""
    from mathutils import Euler, Matrix

    bpy = actor.bpy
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
    yield from set_the_stage(actor)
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


def assemble(frames: list[Frame], path: Path) -> None:
    from PIL import Image, ImageDraw, ImageFont

    pictures, frames = [], [frame for frame in frames if frame["time"]]
    for frame in frames:
        picture = with_cursor(frame).crop(CROP)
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

    with tempfile.TemporaryDirectory() as folder:
        assemble(film(__file__, folder), ROOT / "docs/placing.gif")
        Image.open(Path(folder, "still.png")).convert("RGB").save(
            ROOT / "docs/blender-placing.jpg", quality=85
        )


if __name__ == "__main__":
    if "bpy" in sys.modules:
        perform(act)
    else:
        main()
