"""The meshes of the standard drags: from a folder of OBJ files, or stand-ins of like size made in code."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jostle import _shapes as shapes
from jostle._arguments import Floats
from jostle._shapes import Shape, scaling, translation


def read_obj(path: Path) -> Shape:
    rows = [line.split() for line in path.read_text().splitlines()]
    faces = [[int(word.partition("/")[0]) - 1 for word in row[1:]] for row in rows if row[:1] == ["f"]]
    fans = [(face[0], face[k], face[k + 1]) for face in faces for k in range(1, len(face) - 1)]
    return Shape(np.array([row[1:4] for row in rows if row[:1] == ["v"]], float), np.array(fans, np.int64))


def refined(shape: Shape, times: int) -> Shape:
    """Each round splits every triangle into four, leaving the surface as it is."""
    if times == 0:
        return shape
    points, corners = shape
    following = corners[:, [1, 2, 0]]
    keys = np.minimum(corners, following) * len(points) + np.maximum(corners, following)
    edges, which = np.unique(keys, return_inverse=True)
    middles = points[np.stack(np.divmod(edges, len(points)))].mean(axis=0)
    six = np.hstack([corners, which.reshape(-1, 3) + len(points)])
    quarters = six[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3)
    return refined(Shape(np.vstack([points, middles]), quarters), times - 1)


def standing(shape: Shape, size: float) -> Shape:
    """Scaled to a diagonal of `size`, with the middle of its base at the origin."""
    low, high = shape.points.min(axis=0), shape.points.max(axis=0)
    middle = (low + high) / 2
    return shape.under(
        scaling(size / float(np.linalg.norm(high - low))) @ translation(-middle[0], -low[1], -middle[2])
    )


def lattice(count: int, spacing: float, height: float = 0) -> Floats:
    """Level places, nearest the origin first, so that a larger set adds only what is far away."""
    side = np.arange(-(reach := int(np.sqrt(count))), reach + 1)
    cells = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    matrices = np.tile(translation(0, height, 0), (count, 1, 1))
    matrices[:, [0, 2], 3] = spacing * cells[np.argsort((cells**2).sum(axis=1), kind="stable")[:count]]
    return matrices


@dataclass
class Models:
    chair: Shape
    bowl: Shape
    tile: Shape
    props: list[Shape]
    boot: Shape
    mountain: Shape
    vegetables: list[Shape]


def load(folder: Path | None) -> Models:
    if folder is None:
        return _stand_ins()
    kit = {path.stem: read_obj(path) for path in sorted(folder.glob("kit/*.obj"))}
    tile = kit.pop("floor_kitchen")
    boot, mountain = [read_obj(folder / "scan" / f"{name}.obj") for name in ("boot", "mountain")]
    vegetables = [shape for name, shape in kit.items() if name.startswith("food_ingredient_")]
    return Models(kit["chair_A"], kit["bowl"], tile, list(kit.values()), boot, mountain, vegetables)


def _stand_ins() -> Models:
    chair = shapes.chair(16).under(scaling(0.8))
    bowl = shapes.lathe(
        [(0, 0), (0.26, 0), (0.42, 0.12), (0.48, 0.3), (0.36, 0.3), (0.2, 0.08), (0, 0.08)], 22
    )
    props = [
        chair,
        bowl,
        shapes.table(16).under(scaling(0.7)),
        shapes.box(2, 1, 2, 6),
        shapes.post(0.5, 1, 48),
    ]
    ground, triangles = shapes.sheet(34, 160)
    ground[:, 1] = 2.5 * shapes.bumps(ground, 22, 6, seed=1)
    boot = shapes.rock(1, 200, seed=2).under(scaling(1, 0.9, 0.45))
    tile = shapes.box(4, 0.5, 4, 2).under(translation(0, 0.25, 0))
    props.append(standing(shapes.rock(1, 20), 1.5))
    vegetables = [shapes.rock(0.35, 14, k).under(scaling(1 + k / 8, 1, 1 - k / 16)) for k in range(5)]
    return Models(chair, bowl, tile, props, boot, Shape(ground, triangles), vegetables)
