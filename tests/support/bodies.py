"""Counts overlapping fish with NumPy alone, so that the engine is not its own judge."""

from __future__ import annotations

import itertools

import numpy as np

from jostle._arguments import Floats, Integers


def near_pairs(points: Floats, reach: float) -> tuple[Integers, Integers]:
    """Each pair of points that are less than `reach` apart, once."""
    cells = np.floor((points - points.min(axis=0)) / reach).astype(np.int64) + 1
    weights = np.array([2**42, 2**21, 1])
    keys = cells @ weights
    order = np.argsort(keys)
    found = []
    for x, y in itertools.product((-1, 0, 1), repeat=2):
        middle = keys + np.dot((x, y, 0), weights)
        low, high = (np.searchsorted(keys[order], middle + z) for z in (-1, 2))
        i = np.repeat(np.arange(len(points)), high - low)
        j = order[np.arange(len(i)) + np.repeat(high - np.cumsum(high - low), high - low)]
        keep = (i < j) & (np.linalg.norm(points[i] - points[j], axis=1) < reach)
        found.append(np.stack([i[keep], j[keep]]))
    first, second = np.hstack(found)
    return first, second


def overlapping_pairs(
    positions: Floats, noses: Floats, lengths: Floats | float = 1.0, slimness: float = 0.2
) -> int:
    """Bodies are capsules. One spine is sampled at 33 points, each measured exactly to the other."""
    sizes = np.broadcast_to(lengths, len(positions))
    i, j = near_pairs(positions, float(sizes.max()))
    half = sizes * (1 - slimness) / 2
    least = np.full(len(i), np.inf)
    for share in np.linspace(-1, 1, 33):
        offset = positions[i] + noses[i] * (share * half[i])[:, None] - positions[j]
        along = np.clip((offset * noses[j]).sum(axis=1), -half[j], half[j])
        least = np.minimum(least, np.linalg.norm(offset - along[:, None] * noses[j], axis=1))
    return int((least < slimness * (sizes[i] + sizes[j]) / 2).sum())
