"""Lets objects fall as freely as their channels allow."""

from collections.abc import Callable

import numpy as np

from ..common import UP, jostle
from ..job import Work
from .selection import Held


def may_fall(held: Held) -> bool:
    """Whether going straight down leaves its locked channels alone."""
    changes = [
        np.linalg.solve(np.transpose(locks.translate_axes), UP) * np.asarray(locks.translate)
        for locks in held.channels.locks()
    ]
    return bool(np.allclose(changes, 0, atol=1e-6))


def settling(scene: jostle.Scene, objects: list[Held], friction: float, upright: bool) -> Work:
    """What cannot turn stays upright, and what cannot slide drops. The work gives those that did not land."""
    dropping, standing, tipping = [], [], []
    for held in objects:
        if held.is_locked("translate"):
            dropping += [held] * may_fall(held)
        elif upright or held.is_locked("rotate") or not held.channels.turns_without_shear:
            standing.append(held)
        else:
            tipping.append(held)
    kinds = [kind for kind in (dropping, standing, tipping) if kind]
    # Each kind is a call of its own, and one that fell later may have been holding up an earlier one.
    passes = kinds * len(kinds)

    def work(progress: Callable[[float], bool]) -> list[Held]:
        landed: set[Held] = set()
        for done, kind in enumerate(passes):

            def hear(share: float, done: int = done) -> bool:
                return progress((done + share) / len(passes))

            groups = [held.ids for held in kind]
            found = (
                scene.drop_groups(groups)
                if kind is dropping
                else scene.settle_groups(groups, friction=friction, upright=kind is standing, progress=hear)
            )
            landed.update(kind[k] for k in found)
        return [held for held in objects if held not in landed]

    return work
