"""Judges a heap with NumPy alone. A "soup" is an (n, 3, 3) array of triangles in the world."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", a, b))


def _normals(t: Floats) -> Floats:
    area = np.cross(t[:, 1] - t[:, 0], t[:, 2] - t[:, 0])
    return np.asarray(area / (np.linalg.norm(area, axis=1, keepdims=True) + 1e-300))


def _is_over(points: Floats, t: Floats, normals: Floats) -> NDArray[np.bool_]:
    sides = [_dot(np.cross(t[:, k] - t[:, k - 1], points - t[:, k]), normals) > 0 for k in range(3)]
    return np.asarray(np.all(sides, axis=0))


def _edge_distance(p: Floats, u: Floats, q: Floats, v: Floats) -> Floats:
    w, uu, uv, vv = q - p, _dot(u, u) + 1e-300, _dot(u, v), _dot(v, v) + 1e-300
    normal = np.cross(u, v)
    s = np.clip(_dot(np.cross(w, v), normal) / (_dot(normal, normal) + 1e-300), 0, 1)
    t = np.clip((s * uv - _dot(v, w)) / vv, 0, 1)
    s = np.clip((t * uv + _dot(u, w)) / uu, 0, 1)
    return np.asarray(np.linalg.norm(w + t[:, None] * v - s[:, None] * u, axis=1))


def _poke(s: Floats, t: Floats) -> Floats:
    """How far each of `s` reaches past the plane of its `t`, on the side where that is less."""
    heights = np.einsum("ikj,ij->ik", s - t[:, :1], _normals(t))
    return np.asarray(np.minimum(heights.max(1), -heights.min(1)))


def _close_triangles(a: Floats, b: Floats, reach: float) -> tuple[Floats, Floats]:
    def near(soup: Floats, other: Floats) -> Floats:
        low, high = other.min((0, 1), initial=np.inf) - reach, other.max((0, 1), initial=-np.inf) + reach
        return np.asarray(soup[((soup.max(1) >= low) & (soup.min(1) <= high)).all(1)])

    a = near(a, b)
    b = near(b, a)
    meet = (a.min(1)[:, None] <= b.max(1) + reach) & (a.max(1)[:, None] >= b.min(1) - reach)
    i, j = np.nonzero(meet.all(2))
    return a[i], b[j]


def clearance(a: Floats, b: Floats, reach: float) -> float:
    """The distance between two soups, or infinity beyond `reach`.

    If they cross it is negative: the most that one of two crossing triangles pokes through the other.
    """
    s, t = _close_triangles(a, b, reach)
    least, poke = np.inf, np.minimum(_poke(s, t), _poke(t, s))
    for one, other in ((s, t), (t, s)) if len(s) else ():
        normals = _normals(other)
        for k in range(3):
            p, q = one[:, k], one[:, k - 1]
            hp, hq = _dot(p - other[:, 0], normals), _dot(q - other[:, 0], normals)
            least = min(least, np.abs(hp)[_is_over(p, other, normals)].min(initial=np.inf))
            through = p + (q - p) * (np.abs(hp) / (np.abs(hp - hq) + 1e-300)).clip(0, 1)[:, None]
            pierces = (hp * hq < 0) & _is_over(through, other, normals)
            least = min(least, (-poke[pierces]).min(initial=np.inf))
            for m in range(3) if one is s else ():
                least = min(least, _edge_distance(p, q - p, t[:, m], t[:, m - 1] - t[:, m]).min())
    return float(least) if least <= reach else np.inf


def contacts(props: Sequence[Floats], fixed: Floats, reach: float) -> Iterator[tuple[int, int, float]]:
    """Each prop, another (or -1 for what is fixed), and their clearance, where that is within `reach`."""
    low, high = np.array([p.min((0, 1)) for p in props]), np.array([p.max((0, 1)) for p in props])
    for i, prop in enumerate(props):
        others = np.flatnonzero(((low[:i] <= high[i] + reach) & (high[:i] >= low[i] - reach)).all(1))
        for j in (-1, *others.tolist()):
            if (distance := clearance(prop, fixed if j < 0 else props[j], reach)) < np.inf:
                yield i, j, distance


def judge(props: Sequence[Floats], fixed: Floats, reach: float) -> tuple[float, float]:
    """The deepest crossing, and the widest gap that a chain of contacts down to `fixed` must bridge.

    The gap is infinite if some prop has no such chain within `reach`.
    """
    found = sorted(contacts(props, fixed, reach), key=lambda contact: contact[2])
    deepest = max(0.0, -found[0][2]) if found else 0.0
    island, islands = np.arange(len(props) + 1), len(props) + 1
    for i, j, distance in found:
        if island[i] != island[j]:
            island[island == island[i]] = island[j]
            if (islands := islands - 1) == 1:
                return deepest, max(0.0, distance)
    return deepest, np.inf
