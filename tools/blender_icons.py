"""Draws the Blender toolbar's icons into hosts/blender/jostle_tools/icons. Run it after changing one.

Blender reads a tool's icon as coloured triangles on a square of 256 units. The shapes here are on a square
of 32, with Y up. In each the prop is orange and what it meets is grey, as in the Maya shelf's icons.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

FOLDER = Path(__file__).resolve().parent.parent / "hosts/blender/jostle_tools/icons"
PROP, GREY = (255, 138, 48, 255), (216, 216, 216, 255)
Triangles = NDArray[np.float64]


def polygon(*corners: ArrayLike) -> Triangles:
    """A convex one, with its corners in anticlockwise order."""
    return np.array([(corners[0], corners[k], corners[k + 1]) for k in range(1, len(corners) - 1)], float)


def rectangle(left: float, bottom: float, right: float, top: float) -> Triangles:
    return polygon((left, bottom), (right, bottom), (right, top), (left, top))


def diamond(x: float, y: float, radius: float) -> Triangles:
    return polygon((x, y - radius), (x + radius, y), (x, y + radius), (x - radius, y))


def arrow(path: ArrayLike) -> Triangles:
    """A stroke through the points, with a head beyond the last."""
    points = np.array(path, float)
    ahead = np.gradient(points, axis=0)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    aside = ahead[:, ::-1] * (-1, 1)
    left, right = points + aside, points - aside
    strokes = [polygon(right[k], right[k + 1], left[k + 1], left[k]) for k in range(len(points) - 1)]
    head = polygon(points[-1] - 3.5 * aside[-1], points[-1] + 5 * ahead[-1], points[-1] + 3.5 * aside[-1])
    return np.vstack([*strokes, head])


def arc(x: float, y: float, radius: float, start: float, end: float) -> NDArray[np.float64]:
    angles = np.radians(np.linspace(start, end, 14))
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


#: For each tool, its orange shapes and its grey ones.
ICONS = {
    "place": (
        [rectangle(18, 13, 28, 20)],
        [
            *(rectangle(14, 10, 31, 12), rectangle(16, 2, 18, 10), rectangle(27, 2, 29, 10)),
            arrow(np.vstack([[(3, 3), (3, 12)], arc(12, 20, 9, 180, 45)])),
        ],
    ),
    "move": ([rectangle(15, 10, 27, 22)], [rectangle(28, 3, 30, 29), arrow([(2, 16), (8, 16)])]),
    "rotate": ([diamond(16, 12, 7)], [rectangle(3, 2, 29, 4), arrow(arc(16, 15, 12, 180, 30))]),
    "scale": (
        [rectangle(3, 5, 15, 17)],
        [rectangle(3, 2, 30, 4), rectangle(28, 4, 30, 30), arrow([(17, 19), (22, 24)])],
    ),
    "brush": (
        [diamond(9, 11, 4), diamond(23, 15, 3.5), rectangle(13.5, 8.5, 18.5, 14)],
        [
            polygon((1, 2), (31, 2), (31, 13), (1, 6)),
            polygon((15, 18), (21, 20), (17, 24)),
            polygon((19, 23.5), (20.5, 22), (29, 29), (27, 31)),
        ],
    ),
    "pour": (
        [rectangle(8, 5, 14, 11), rectangle(17, 5, 23, 11), diamond(17, 17, 4), diamond(11, 26, 4)],
        [rectangle(4, 2, 28, 4), rectangle(4, 4, 6, 17), rectangle(26, 4, 28, 17)],
    ),
}


def encoded(props: list[Triangles], others: list[Triangles]) -> bytes:
    """A header, then two bytes for the place of every corner, then four for the colour of every corner."""
    corners = np.vstack(props + others).reshape(-1, 2)
    orange = 3 * sum(map(len, props))
    places = ((corners - 16) * 6.6 + 128).round().astype(np.uint8)
    colours = np.array([PROP] * orange + [GREY] * (len(corners) - orange), np.uint8)
    return b"VCO\0\xff\xff\0\0" + places.tobytes() + colours.tobytes()


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, shapes in ICONS.items():
        (FOLDER / f"{name}.dat").write_bytes(encoded(*shapes))
