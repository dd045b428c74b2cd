"""Reads an artist's fish from a file, with its air shape and its swim cycle."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Floats, floats, integer, vector
from ._fish_body import guess_nose
from ._fish_look import FishLook
from ._layout.model import Cycle, Model

#: Returns a file's model standing along +Y, with the matrix that took it there from the file's own axes.
Reader: TypeAlias = Callable[[Path, Cycle | None], tuple[Model, Floats]]
#: The engine plays a cycle of no more steps than this.
MAX_CYCLE_STEPS = 256
#: Open wings do not make a fish this many times as large, so such an air shape is in other units.
_OTHER_UNITS = 5


class ReadFish(NamedTuple):
    look: FishLook
    #: The way that its nose points, in its file's axes.
    forward: Floats


def _plain(name: str) -> str:
    """Returns a blend shape's name without its capitals or its owner: Maya's "blendShape1.Air" is "air"."""
    return re.split(r"[.:]", name)[-1].casefold()


def _blend_shape(model: Model, wanted: str | None) -> Floats | None:
    """Returns the points of all the parts, of which any that lack the shape stay as they are."""
    names = list(dict.fromkeys(name for part in model.parts for name in part.morphs))
    plain = "air" if wanted is None else wanted.casefold()
    meant = [wanted] if wanted in names else [name for name in names if _plain(name) == plain]
    if wanted and not meant:
        raise ValueError(f"it has no blend shape called {wanted!r}; it has {', '.join(names) or 'none'}")
    if not meant:
        return None
    return np.concatenate(
        [
            next((part.morphs[name] for name in meant if name in part.morphs), part.points)
            for part in model.parts
        ]
    )


def _same_points(model: Model, other: Model) -> Floats:
    """Returns the points of another form of a model. Its meshes are paired by name, or else in order."""
    parts, by_name = other.parts, {part.name: part for part in other.parts}
    if len(by_name) == len(parts) and sorted(by_name) == sorted(part.name for part in model.parts):
        parts = tuple(by_name[part.name] for part in model.parts)
    counts, wanted = ([len(part.points) for part in each] for each in (parts, model.parts))
    if counts != wanted:
        found, needed = (" + ".join(map(str, each)) for each in (counts, wanted))
        raise ValueError(f"its air shape has {found} points, but must have the fish's {needed}")
    points, rest = (np.concatenate([part.points for part in each]) for each in (parts, model.parts))
    size, rest_size = (np.linalg.norm(np.ptp(each, axis=0)) for each in (points, rest))
    if not rest_size / _OTHER_UNITS <= size <= rest_size * _OTHER_UNITS:
        raise ValueError("its air shape is of quite another size; save both files in the same units")
    return points


def _with_cycle_of_blend_shapes(model: Model) -> Model:
    """Takes blend shapes called Swim00, Swim01 and so on as the steps of a cycle."""
    names = {_plain(name) for part in model.parts for name in part.morphs}
    steps = sorted((int(name[4:]), name) for name in names if re.fullmatch("swim[0-9]+", name))
    if len(steps) < 2:
        return model
    parts = []
    for part in model.parts:
        morphs = {_plain(name): points for name, points in part.morphs.items()}
        cycle = np.stack([morphs.get(name, part.points) for _, name in steps])
        parts.append(dataclasses.replace(part, cycle=cycle))
    return dataclasses.replace(model, parts=tuple(parts))


def _checked(cycle: Cycle) -> Cycle:
    if not 2 <= (steps := integer(cycle.steps, "the cycle's steps")) <= MAX_CYCLE_STEPS:
        raise ValueError(f"the swim cycle has {steps} steps, but must have from 2 to {MAX_CYCLE_STEPS}")
    if cycle.span is None:
        return Cycle(cycle.name, None, steps)
    first, last = floats(cycle.span, "the cycle's span", 2).tolist()
    if not first < last:
        raise ValueError(f"the swim cycle runs from {first:g} to {last:g}, but must end after it begins")
    return Cycle(cycle.name, (first, last), steps)


def read_with(
    read: Reader,
    path: Path,
    forward: ArrayLike | None,
    back: ArrayLike | None,
    air: str | None,
    air_file: Path | None,
    cycle: Cycle | bool | None,
) -> ReadFish:
    """The arguments are those of `read_fish`."""
    if air and air_file:
        raise ValueError("the air shape is given both as a blend shape and as a file; give only one")
    model, matrix = read(path, _checked(cycle) if isinstance(cycle, Cycle) else Cycle() if cycle else None)
    other = read(air_file, None)[0] if air_file else None
    turn = matrix[:3, :3] / np.linalg.norm(matrix[:3, 0])
    try:
        if cycle is None:
            model = _with_cycle_of_blend_shapes(model)
        up = np.array((0, 1, 0)) if back is None else turn @ vector(back, "back")
        if forward is None:
            nose = np.array(guess_nose(np.concatenate([part.points for part in model.parts]), up))
        else:
            nose = turn @ vector(forward, "forward")
        if back is None and np.abs(nose).argmax() == 1:
            # A fish that faces along its file's up axis has its back along the other of Y and Z.
            up = turn @ ((0, 0, 1) if turn[1, 1] else (0, 1, 0))
        wings = _same_points(model, other) if other else _blend_shape(model, air)
        return ReadFish(FishLook.of_model(model, nose, up, wings), turn.T @ nose)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def read_fish(
    path: str | os.PathLike[str],
    forward: ArrayLike | None = None,
    back: ArrayLike | None = None,
    *,
    air: str | None = None,
    air_file: str | os.PathLike[str] | None = None,
    cycle: Cycle | bool | None = None,
) -> FishLook:
    """Reads a fish with its meshes and materials, from any file that the command line can read.

    Args:
        path: The file.
        forward: The way that its nose points, in the file's axes. By default it is judged from its shape.
        back: The way that its back points. By default it is the file's up.
        air: The blend shape that it takes in the air. By default that is one called "air", and "" means none.
        air_file: Another file with the same points, which holds the air shape instead.
        cycle: True plays the file's animation as one beat of the tail, and a `Cycle` picks a part of it. By
            default the cycle is any blend shapes called "Swim00", "Swim01" and so on, and False means none.
    """
    # These are imported late, since `import jostle` needs only NumPy.
    from ._files import open_document
    from ._files.models import Space, read_model

    def read(file: Path, loop: Cycle | None) -> tuple[Model, Floats]:
        return read_model(open_document(file), Space(), loop)[:2]

    return read_with(
        read, Path(path), forward, back, air, None if air_file is None else Path(air_file), cycle
    ).look
