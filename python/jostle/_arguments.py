"""Turns array-likes into what the engine takes. Shapes and types are checked here, values in the engine."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _engine

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Vector: TypeAlias = tuple[float, float, float]
Ids: TypeAlias = int | np.integer[Any] | Iterable[int] | NDArray[np.integer[Any]]

#: Stands for any length in a shape.
ANY = -1
#: Hears the share done, from 0 to 1. Returning False cancels.
Progress: TypeAlias = Callable[[float], bool | None]

#: NumPy converts this many numbers in a few milliseconds.
_SLICE_SIZE = 1 << 20
#: Python converts this many items, one at a time, in some ten milliseconds.
_ITEMS_PER_REPORT = 4096
_Item = TypeVar("_Item")
_Number = TypeVar("_Number", bound=np.generic)


def _numeric(value: object, name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O" and value is not None:
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} is not a regular array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must be real numbers, not {'None' if value is None else array.dtype.name}")
    if array.shape == shape or (shape[:1] == (ANY,) and array.ndim and array.shape[1:] == shape[1:]):
        return array
    if array.shape == (0,) and shape[:1] == (ANY,):
        return array.reshape((0, *shape[1:]))
    if array.ndim != len(shape) or any(
        want not in (ANY, got) for want, got in zip(shape, array.shape, strict=True)
    ):
        wanted = str(shape).replace(str(ANY), "n") if shape else "that of a single number"
        raise ValueError(f"{name} has shape {array.shape}, but it must be {wanted}")
    return array


def check_rows(value: object, name: str, most: int) -> None:
    """Refuses too long an array before it is copied: a view or a memory map costs nothing until then."""
    if isinstance(value, Sized) and getattr(value, "ndim", 1) > 0 and len(value) > most:
        raise ValueError(f"{name} has {len(value)} rows; the limit is {most}")


def _slices(array: NDArray[Any]) -> Iterator[slice]:
    """Cuts an array's rows into runs. NumPy does not hear Ctrl-C while it works on one."""
    rows = max(_SLICE_SIZE * len(array) // max(array.size, 1), 1)
    return (slice(first, first + rows) for first in range(0, len(array), rows))


def contiguous(array: NDArray[Any], kind: type[_Number]) -> NDArray[_Number]:
    """Returns the array as the engine reads it, which is a copy only if it must be."""
    if array.size <= _SLICE_SIZE:
        array = np.asarray(array, kind, order="C")  # np.require is ten times slower
    if array.dtype == kind and array.flags.c_contiguous and array.flags.aligned:
        return array
    if array.size <= _SLICE_SIZE:
        return array.copy()
    result = np.empty(array.shape, kind)
    for rows in _slices(array):
        result[rows] = array[rows]
    return result


def floats(value: ArrayLike, name: str, *shape: int) -> Floats:
    """A contiguous float64 array of the given shape."""
    return contiguous(_numeric(value, name, shape), np.float64)


def single_floats(value: ArrayLike, name: str, *shape: int) -> NDArray[np.float32]:
    """A contiguous float32 array of the given shape."""
    with np.errstate(over="ignore"):  # The engine refuses what is too large.
        return contiguous(_numeric(value, name, shape), np.float32)


def _check_whole(array: NDArray[Any], name: str) -> None:
    listed = np.atleast_1d(array)
    for rows in _slices(listed):
        wide = listed[rows].astype(np.float64)
        bad = (wide != np.floor(wide)) | (np.abs(wide) >= 2.0**63)
        if bad.any():
            row, *rest = np.argwhere(bad)[0]
            index = (rows.start + row, *rest)[: array.ndim]
            where = "".join(f"[{k}]" for k in index)
            raise ValueError(f"{name}{where} is {array[index]}, but must be a whole number that fits 64 bits")


def integers(value: object, name: str, *shape: int) -> Integers:
    """A contiguous int64 array of the given shape. Floats must be whole."""
    array = _numeric(value, name, shape)
    if array.dtype.kind == "b":
        raise ValueError(f"{name} must be whole numbers, not true or false")
    if array.dtype.kind == "f" or array.dtype == np.uint64:
        _check_whole(array, name)
    return contiguous(array, np.int64)


def number(value: ArrayLike, name: str) -> float:
    return value if type(value) is float else float(_numeric(value, name, ()))


def integer(value: object, name: str) -> int:
    return value if type(value) is int and abs(value) < 2**63 else int(integers(value, name))


def vector(value: ArrayLike, name: str) -> Vector:
    x, y, z = _numeric(value, name, (3,)).tolist()
    return float(x), float(y), float(z)


def id_list(value: Ids, name: str) -> list[int]:
    """From one id or any iterable of them."""
    check_rows(value, name, _engine.MAX_OBJECTS)
    many = isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0
    listed = value if many and isinstance(value, np.ndarray) else list(value) if many else [value]  # type: ignore[arg-type]
    result: list[int] = integers(listed, name, ANY).tolist()
    return result


def small_integer(value: object, name: str) -> int:
    """A whole number that fits the engine's 32 bits; the engine knows its real limits."""
    whole = integer(value, name)
    if abs(whole) >= 2**31:
        raise ValueError(f"{name} is {whole}, which is far beyond the limit")
    return whole


def id_groups(groups: Iterable[Ids], name: str = "groups") -> list[list[int]]:
    return [id_list(group, f"{name}[{k}]") for k, group in enumerate(groups)]


def going_on(progress: Progress | None) -> Callable[[float], bool] | None:
    if progress is None:
        return None
    return lambda share: (answer := progress(share)) is None or bool(answer)


def report(progress: Progress | None, share: float, what: str = "call") -> None:
    """Tells the listener, if there is one, what share is done. Raises `Cancelled` if it says to stop."""
    if (heard := going_on(progress)) and not heard(share):
        raise _engine.Cancelled(f"the {what} was cancelled")


def reporting(items: Iterable[_Item], progress: Progress | None, share: float) -> Iterator[_Item]:
    """Yields the items, and repeats a share now and then, so that a long loop is not silent."""
    for count, item in enumerate(items, 1):
        if count % _ITEMS_PER_REPORT == 0:
            report(progress, share)
        yield item


def part_of(progress: Progress | None, begin: float, end: float) -> Progress | None:
    """Returns a listener for the part of the work that lies between two shares of the whole."""
    return None if progress is None else lambda share: progress(begin + (end - begin) * share)
