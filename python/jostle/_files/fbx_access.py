"""Takes elements and arrays from ufbx's bindings."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from .._arguments import Floats, Integers
from .._layout.matrices import affine

#: An object of ufbx, whose type stubs are not marked for use and lack the buffers.
Ufbx: TypeAlias = Any

_held: list[Ufbx] = []


def held(elements: Ufbx) -> list[Ufbx]:
    """Returns the items of a list of elements, and keeps them until the process ends.

    The bindings hand out an element again without counting the new reference, so letting go of one would free
    it while it is in use. Every list of elements must be read through this function.
    """
    _held.append(items := list(elements))
    return items


def floats(values: Ufbx) -> Floats:
    held([values])  # Version 0.0.5 does not count the reference of a buffer either.
    return np.array(memoryview(values), np.float64) if len(values) else np.zeros((0, 3))


def integers(values: Ufbx) -> Integers:
    return np.fromiter(values, np.int64, len(values))


def matrix_of(matrix: Ufbx) -> Floats:
    columns = np.array(matrix, np.float64)
    return affine(columns[:3].T, columns[3])
