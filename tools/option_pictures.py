"""Draws each option of docs/placing-ideas.md off and on: `.venv/bin/python tools/option_pictures.py`.

The engine plays the same drag twice, and only the option differs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import jostle
from jostle import _shapes as shapes
from jostle._arguments import Floats, Vector
from jostle._cli.pictures import MOVED, TOUCHED
from jostle._demo.hillside import GRASS
from jostle._demo.placing import Room
from jostle._shapes import rotation, translation

DOCS = Path(__file__).parents[1] / "docs"
WIDTH, HEIGHT, TITLE, RULE = 340, 290, 34, 4
#: Panels are drawn this many times as large and then shrunk, which smooths the arrows.
ZOOM = 2
FIELD_OF_VIEW = 0.4
FLOOR, GREEN, INK = (0.86, 0.85, 0.83), (0.3, 0.68, 0.56), (40, 44, 52)
Y, Z = (0, 1, 0), (0, 0, 1)


@dataclass
class Idea:
    """The room's "prop" is dragged by `play`, which is told whether the option is on."""

    name: str
    wish: str
    room: Room
    play: Callable[[jostle.Scene, int, bool], object]
    arrow: Floats
    eye: Vector
    looks_at: Vector


def _on_a_floor() -> Room:
    room = Room()
    room.add("floor", shapes.sheet(200), np.eye(4), FLOOR)
    return room


def give_way() -> Idea:
    room = _on_a_floor()
    room.add("wall", shapes.box(6, 2, 0.2), translation(0, 1, -1.3), TOUCHED)
    room.add("prop", shapes.table(), np.eye(4), MOVED)

    def play(scene: jostle.Scene, prop: int, is_on: bool) -> None:
        with scene.grab(prop, give_way=is_on) as drag:
            for angle in np.linspace(0, np.pi / 2, 40):
                drag.rotate(Y, angle)

    x, z = shapes.arc(0.7, 150, 20, 20).T
    arrow = np.column_stack([x, np.full_like(x, 1.45), z - 0.2])
    return Idea("Give Way", "Turn it a quarter turn", room, play, arrow, (0, 13, 6.5), (0, 0.9, 0.2))


def tilt() -> Idea:
    room = _on_a_floor()
    room.add("prop", shapes.chair(), translation(0.2, 0.9, 0) @ rotation(Z, 22) @ rotation(Y, 70), MOVED)

    def play(scene: jostle.Scene, prop: int, is_on: bool) -> None:
        with scene.grab(prop, tilt=is_on) as drag:
            for depth in np.linspace(0, 1.5, 40):
                drag.move((0, -depth, 0))

    arrow = np.array([(1.1, 1.7, 0), (1.1, 0.3, 0)])
    return Idea("Tilt", "Move it down", room, play, arrow, (0, 3, 8), (0, 1.15, 0))


def sink() -> Idea:
    room = Room()
    room.add("ground", shapes.sheet(200), np.eye(4), GRASS)
    room.add("prop", shapes.rock(0.7, 16, 4), translation(0, 1.4, 0), MOVED)

    def play(scene: jostle.Scene, prop: int, is_on: bool) -> None:
        with scene.grab(prop, sink=0.6 * is_on) as drag:
            drag.move((0, -2, 0))

    arrow = np.array([(1.15, 1.6, 0), (1.15, 0.2, 0)])
    return Idea("Sink", "Move it down", room, play, arrow, (0, 2.4, 7.2), (0, 0.9, 0))


def carry() -> Idea:
    room = _on_a_floor()
    room.add("prop", shapes.table(), translation(-1.5, 0, 0), MOVED)
    room.add("bowl", shapes.bowl(), translation(-2.5, 1.45, 0.2), TOUCHED)
    room.add("other bowl", shapes.bowl(), translation(-1.4, 1.45, -0.1), GREEN)

    def play(scene: jostle.Scene, prop: int, is_on: bool) -> None:
        with scene.grab(prop, carry=is_on) as drag:
            drag.move((2.9, 0, 0))

    arrow = np.array([(0.5, 1.1, 0), (3, 1.1, 0)])
    return Idea("Carry", "Move the table", room, play, arrow, (0, 6.5, 14.5), (0, 0.9, 0))


def align() -> Idea:
    room = _on_a_floor()
    room.add("slope", shapes.box(4, 2, 2.4), rotation(Z, 25) @ translation(1.6, -1, 0), GRASS)
    room.add("prop", shapes.chair(), translation(-1.2, 0, 0) @ rotation(Y, 90), MOVED)

    def play(scene: jostle.Scene, prop: int, is_on: bool) -> None:
        with scene.grab(prop) as drag:
            drag.place((1.3, 9, 0), (0, -1, 0), align=is_on)

    x, y = shapes.arc(0.9, 150, 0, 20, (0.4, 0.75)).T
    arrow = np.column_stack([x, y, np.zeros_like(x)])
    return Idea("Align", "Place it on the slope", room, play, arrow, (-1, 3, 9.5), (0.2, 1.15, 0))


def _draw_arrow(picture: Image.Image, idea: Idea) -> None:
    ahead = np.subtract(idea.looks_at, idea.eye)
    right = np.cross(ahead, Y)
    axes = np.array([right, np.cross(ahead, right), ahead])
    seen = (idea.arrow - idea.eye) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T
    reach = picture.height / 2 / np.tan(FIELD_OF_VIEW / 2)
    line = np.array(picture.size) / 2 + reach * seen[:, :2] / seen[:, 2:]
    along = (line[-1] - line[-2]) / np.linalg.norm(line[-1] - line[-2]) * 8 * ZOOM
    across = along[::-1] * (1, -1)
    pen = ImageDraw.Draw(picture)
    pen.line(line.ravel().tolist(), INK, 4 * ZOOM, "curve")
    pen.polygon((line[-1] + [along * 1.2, across - along / 2, -across - along / 2]).ravel().tolist(), INK)


def _panel(idea: Idea, is_on: bool | None) -> Image.Image:
    """With None, it shows the start and what the hand asks for."""
    scene = idea.room.scene
    if is_on is not None:
        idea.play(scene, idea.room.ids["prop"], is_on)
    pixels = jostle.preview(
        scene,
        idea.eye,
        idea.looks_at,
        colours=idea.room.colours,
        width=WIDTH * ZOOM,
        height=HEIGHT * ZOOM,
        field_of_view=FIELD_OF_VIEW,
        samples=4,
    )
    picture = Image.fromarray(pixels)
    if is_on is None:
        _draw_arrow(picture, idea)
    panel = Image.new("RGB", (WIDTH, TITLE + HEIGHT), INK)
    panel.paste(picture.reduce(ZOOM), (0, TITLE))
    title = idea.wish if is_on is None else f"{idea.name} {'on' if is_on else 'off'}"
    ImageDraw.Draw(panel).text((WIDTH / 2, TITLE / 2), title, "white", ImageFont.load_default(20), "mm")
    return panel


if __name__ == "__main__":
    for make in (give_way, tilt, sink, carry, align):
        sheet = Image.new("RGB", (3 * WIDTH + 2 * RULE, TITLE + HEIGHT), "white")
        for column, state in enumerate((None, False, True)):
            sheet.paste(_panel(make(), state), (column * (WIDTH + RULE), 0))
        sheet.save(DOCS / f"option-{make.__name__.replace('_', '-')}.jpg", quality=88)
