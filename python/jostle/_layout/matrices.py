"""Matrices and quaternions (x, y, z, w), one or many at a time."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .layout import Floats


def compose(first: Floats, *others: Floats) -> Floats:
    """Multiplies 4x4 matrices, with the same bits on every machine, which NumPy's `@` does not promise.

    Use it for whatever goes into the engine. A last bit there can change a whole heap.
    """
    for other in others:
        first = np.asarray(sum(first[..., :, k, None] * other[..., None, k, :] for k in range(4)))
    return first


def transformed(points: Floats, matrix: Floats) -> Floats:
    """Moves (..., 3) points by one matrix, or each by its own. The bits are the same on every machine."""
    return np.asarray(sum(points[..., k, None] * matrix[..., :3, k] for k in range(3)) + matrix[..., :3, 3])


def cofactors(linear: Floats) -> Floats:
    """They carry normals as the inverse transposes of (..., 3, 3) matrices do, even for flat ones."""
    return np.asarray(np.cross(linear[..., [1, 2, 0], :], linear[..., [2, 0, 1], :]))


def unit_rows(vectors: Floats) -> Floats:
    """Gives each row a length of 1. A row of zeros stays so."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300))


def cosines_and_sines(angles: ArrayLike) -> tuple[Floats, Floats]:
    """To ten places, which hides the last bits that differ between systems."""
    return np.cos(angles).round(10), np.sin(angles).round(10)


def affine(linear: ArrayLike = ((1, 0, 0), (0, 1, 0), (0, 0, 1)), offset: ArrayLike = (0, 0, 0)) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, offset
    return matrix


def alike(a: Floats, b: Floats, within: float = 1e-6) -> bool:
    """Whether two 3x3 matrices agree, column by column, to a share of that column's length."""
    return bool((np.linalg.norm(a - b, axis=0) <= within * np.linalg.norm(b, axis=0)).all())


def is_flat(matrix: Floats) -> bool:
    return bool(np.linalg.matrix_rank(matrix[:3, :3]) < 3)


def motion(before: Floats, after: Floats) -> Floats:
    """The world move that takes a shape from one matrix to another, though they be flattened."""
    old, new = before[:3, :3], after[:3, :3]
    linear = np.eye(3)
    if not np.array_equal(old, new):
        if is_flat(before):
            # Stand a normal in for the axis that has no length.
            first, second, lost = np.linalg.svd(old)[2]
            normals = [np.cross(m @ first, m @ second) for m in (old, new)]
            lengths = [np.sqrt(np.linalg.norm(normal)) or 1 for normal in normals]
            old = old + np.outer(normals[0] / lengths[0], lost)
            new = new + np.outer(normals[1] / lengths[1], lost)
        linear = new @ np.linalg.pinv(old)
    return affine(linear, after[:3, 3] - linear @ before[:3, 3])


def in_space(move: Floats, space: Floats, name: str) -> Floats:
    """A world move, as it looks from inside a parent."""
    if is_flat(space):
        raise ValueError(f"{name} cannot be moved, because a parent's scale is zero")
    inverse = np.linalg.inv(space[:3, :3])
    offset = inverse @ ((move[:3, :3] - np.eye(3)) @ space[:3, 3] + move[:3, 3])
    if alike(move[:3, :3], np.eye(3), 1e-12):
        return affine(offset=offset)
    return affine(inverse @ move[:3, :3] @ space[:3, :3], offset)


def turn_and_scale(
    linear: Floats, like: ArrayLike = (1, 1, 1), within: float = 2e-6
) -> tuple[Floats, Floats] | None:
    """A rotation and three scales, signed `like` those given if they can be. None if there is shear."""
    scale = np.linalg.norm(linear, axis=0) * np.where(np.asarray(like) < 0, -1, 1)
    if np.linalg.det(linear) * scale.prod() < 0:
        scale[0] *= -1
    left, _, right = np.linalg.svd(linear / np.where(scale == 0, 1, scale))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    turn = left @ right
    return (turn, scale) if alike(turn * scale, linear, within) else None


def turns_scales_and_rests(linear: Floats) -> tuple[Floats, Floats, Floats]:
    """Splits each of (n, 3, 3) matrices into a rotation, three positive scales and a rest, in that order.

    The rest holds any mirror, shear or flattening, and is exactly the identity if there is none.
    """
    scales = np.linalg.norm(linear, axis=1)
    scales[scales == 0] = 1
    mirrors = np.ones_like(scales)
    mirrors[np.linalg.det(linear) < 0, 0] = -1
    left, _, right = np.linalg.svd(linear / (scales * mirrors)[:, None])
    left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    turns = left @ right
    squared, plain = turns.swapaxes(1, 2) @ linear, mirrors[:, None] * np.eye(3)
    is_plain = np.abs(squared / scales[:, None] - plain).max(axis=(1, 2)) < 1e-6
    return turns, scales, np.where(is_plain[:, None, None], plain, squared / scales[:, :, None]) + 0.0


def quaternion(turn: Floats) -> Floats:
    """From (..., 3, 3) rotations, by the largest of the four rows of q qT."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(turn, (-2, -1), (0, 1))
    table = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    table = np.moveaxis(table, (0, 1), (-2, -1))
    best = np.diagonal(table, axis1=-2, axis2=-1).argmax(axis=-1)
    row = np.take_along_axis(table, best[..., None, None], axis=-2)[..., 0, :]
    return unit_rows(row)


def rotation(quaternions: Floats) -> Floats:
    """(..., 3, 3) from (..., 4), which need not be of unit length."""
    unit = unit_rows(quaternions)
    vector, scalar = unit[..., None, :3], unit[..., None, 3:]
    twice = 2 * np.cross(vector, np.eye(3))
    return np.asarray(np.eye(3) + scalar * twice + np.cross(vector, twice)).swapaxes(-1, -2)


def product(a: Floats, b: Floats) -> Floats:
    """The quaternions that turn by `b`, then by `a`."""
    vector = a[..., 3:] * b[..., :3] + b[..., 3:] * a[..., :3] + np.cross(a[..., :3], b[..., :3])
    scalar = a[..., 3:] * b[..., 3:] - (a[..., :3] * b[..., :3]).sum(axis=-1, keepdims=True)
    return np.concatenate([vector, scalar], axis=-1)


def euler_degrees(turn: Floats, order: str, near: Floats) -> Floats:
    """Angles about X, Y and Z, applied in `order`: of all that give the turn, those nearest to `near`."""
    i, j, k = ("XYZ".index(axis) for axis in order)
    sign = 1 if (j - i) % 3 == 1 else -1
    # The last angle is taken from what the first leaves over, so the result holds at gimbal lock too.
    first = np.arctan2(sign * turn[k, j], turn[k, k]) if np.hypot(turn[k, j], turn[k, k]) > 1e-9 else 0.0
    rest = turn @ rotation(np.append(np.eye(3)[i] * np.sin(first / 2), np.cos(first / 2))).T
    second, third = np.arctan2(-sign * rest[k, i], rest[k, k]), np.arctan2(-sign * rest[i, j], rest[j, j])
    both = np.zeros((2, 3))
    both[:, [i, j, k]] = np.degrees([(first, second, third), (first + np.pi, np.pi - second, third + np.pi)])
    both += 360 * np.round((near - both) / 360)
    return np.asarray(both[np.abs(both - near).sum(axis=1).argmin()].round(10) + 0.0)
