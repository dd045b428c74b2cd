"""Plays a simulated mouse in a real Blender window under Xvfb, and takes screenshots of it.

A tool calls `film`, which starts a clean Blender that runs the tool's own file again. There the tool calls
`perform`. Each of the two Pythons lacks the other's modules, so those are imported where they are used.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

ROOT = Path(__file__).resolve().parent.parent
WINDOW = 1200, 800
Point = tuple[float, float, float]
Steps = Iterator[None]
Frame = dict[str, Any]


class Actor:
    """Sends events to Blender's window. While `is_filming`, it takes a frame after each."""

    def __init__(self, folder: Path) -> None:
        import bpy

        self.bpy, self.folder, self.caption, self.shift = bpy, folder, "", False
        self.window = bpy.context.window_manager.windows[0]
        self.pixel, self.is_filming = np.array(WINDOW) / 2, True
        self.frames: list[Frame] = []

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
        if self.is_filming:
            self.shoot(self.caption, milliseconds)

    def shoot(self, caption: str, milliseconds: int = 0) -> None:
        path = str(self.folder / f"{len(self.frames)}.png")
        with self.bpy.context.temp_override(window=self.window):
            self.bpy.ops.screen.screenshot(filepath=path)
        cursor = self.pixel[0], WINDOW[1] - self.pixel[1]
        self.frames.append({"path": path, "cursor": cursor, "caption": caption, "time": milliseconds})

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


def perform(play: Callable[[Actor], Steps]) -> None:
    """Installs the add-on from its zip, plays, and quits. Blender draws once at each step."""
    import bpy

    def steps() -> Steps:
        try:
            bpy.ops.preferences.addon_install(filepath=str(next(ROOT.glob("build/blender/*-classic.zip"))))
            bpy.ops.preferences.addon_enable(module="jostle_tools")
            yield from play(actor := Actor(Path(sys.argv[-1])))
            (actor.folder / "frames.json").write_text(json.dumps(actor.frames))
        except Exception:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.system.viewport_aa = "FXAA"  # many times quicker with no graphics card
    playing = steps()
    bpy.app.timers.register(lambda: next((0.001 for _ in playing), None), first_interval=0.5, persistent=True)


def film(tool: str, folder: str) -> list[Frame]:
    """The folder takes the frames, and is Blender's home."""
    width, height = map(str, WINDOW)
    command = ["xvfb-run", "-a", "-s", f"-screen 0 {width}x{height}x24", "blender", "--factory-startup"]
    command += ["-noaudio", "--enable-event-simulate", "-p", "0", "0", width, height]
    command += ["--python-use-system-env", "--python", tool, "--", folder]
    # Debian's Blender takes its Python from the first one on PATH.
    places = {"PATH": "/usr/bin:/bin", "PYTHONPATH": str(ROOT / "tools")}
    subprocess.run(command, env=os.environ | places | {"HOME": folder, "XDG_CONFIG_HOME": folder}, check=True)
    frames: list[Frame] = json.loads(Path(folder, "frames.json").read_text())
    return frames


def with_cursor(frame: Frame) -> Image:
    """A screenshot has no mouse cursor, so one is drawn in."""
    from PIL import Image, ImageDraw

    arrow = np.array([(0, 0), (0, 30), (7, 23), (12, 34), (17, 32), (12, 21), (21, 21)])
    picture = Image.open(frame["path"]).convert("RGB")
    ImageDraw.Draw(picture).polygon((arrow + frame["cursor"]).ravel().tolist(), "white", "black", 2)
    return picture
