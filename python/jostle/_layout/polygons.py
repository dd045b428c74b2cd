"""Turns faces into triangles: fans where they are convex, and ear clipping where they are not."""

from __future__ import annotations

import numpy as np

from .layout import MAX_COORDINATE, Floats, Integers, grouped, in_range

MAX_CONCAVE_CORNERS = 10_000


def check_faces(points: Floats, counts: Integers, corners: Integers) -> None:
    if (counts < 0).any() or counts.sum() != len(corners):
        raise ValueError(f"its faces need {counts.sum()} corners, but it lists {len(corners)}")
    if len(strays := corners[(corners < 0) | (corners >= len(points))]):
        raise ValueError(f"a face uses point {strays[0]}, but the number of points is {len(points)}")
    if not (sound := in_range(points).all(axis=1)).all():
        raise ValueError(f"point {sound.argmin()} is not finite, or is beyond {MAX_COORDINATE:g}")


def reversed_corners(counts: Integers) -> Integers:
    """Returns the order of the corners that makes each face wind the other way."""
    return np.asarray(np.repeat(2 * np.cumsum(counts) - counts - 1, counts) - np.arange(counts.sum()))


def triangulate(points: Floats, counts: Integers, corners: Integers) -> Integers:
    """Keeps each face's winding. Faces of under three corners have no area, and give nothing."""
    starts = np.cumsum(counts) - counts
    triangles = [np.zeros((0, 3), np.int64)]
    for sides, which in grouped(counts).items():
        if sides < 3:
            continue
        faces = corners[starts[which, None] + np.arange(sides)]
        if sides > 3:
            ring = points[faces] - points[faces[:, :1]]
            normals = np.cross(ring[:, 1:-1], ring[:, 2:])
            normal = normals.sum(axis=1)
            # A fan is right if none of its triangles is folded over, whether or not the face is convex.
            folded = (np.einsum("fti,fi->ft", normals, normal) < 0).any(axis=1)
            if sides == 4:
                faces[folded] = np.roll(faces[folded], 1, axis=1)
            else:
                triangles += [faces[k][_clip_ears(ring[k], normal[k])] for k in np.flatnonzero(folded)]
                faces = faces[~folded]
        fan = np.stack([np.zeros(sides - 2, np.int64), np.arange(1, sides - 1), np.arange(2, sides)], axis=1)
        triangles.append(faces[:, fan].reshape(-1, 3))
    return np.concatenate(triangles)


def _clip_ears(ring: Floats, normal: Floats) -> Integers:
    count = len(ring)
    if count > MAX_CONCAVE_CORNERS:
        raise ValueError(f"a concave face has {count:,} corners; the limit is {MAX_CONCAVE_CORNERS:,}")
    axis = int(np.abs(normal).argmax())
    flat = ring[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * ring[:, (axis + 2) % 3]
    before, after = [(k - 1) % count for k in range(count)], [(k + 1) % count for k in range(count)]
    left = np.ones(count, bool)

    def is_ear(k: int) -> bool:
        a, b, c = flat[before[k]], flat[k], flat[after[k]]
        if (area := ((b - a).conjugate() * (c - b)).imag) <= 0:
            return bool(area == 0)
        # The bridge to a hole passes its two ends twice.
        others = flat[left & (flat != a) & (flat != b) & (flat != c)]
        for start, end in ((c, a), (a, b), (b, c)):
            others = others[((end - start).conjugate() * (others - start)).imag >= 0]
        return not len(others)

    # Only a clipped ear's neighbours change, so each corner is judged a few times at most.
    ears = dict.fromkeys(k for k in range(count) if is_ear(k))
    triangles = []
    for _ in range(count - 2):
        k = next(iter(ears)) if ears else int(left.argmax())  # a face that crosses itself may have no ear
        a, c = before[k], after[k]
        triangles.append((a, k, c))
        after[a], before[c], left[k] = c, a, False
        for changed in (k, a, c):
            ears.pop(changed, None)
        ears.update(dict.fromkeys(end for end in (a, c) if is_ear(end)))
    return np.array(triangles, np.int64)
