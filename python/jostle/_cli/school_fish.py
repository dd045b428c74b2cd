"""The fish that a school's settings ask for."""

from __future__ import annotations

from pathlib import Path

from .._arguments import Floats
from .._files.models import Space
from .._fish_file import read_with
from .._fish_look import FishLook
from .._layout.model import Cycle, Model
from .run import Run
from .school_settings import Settings

#: The field of a `Cycle` that each setting gives.
_CYCLE = {"fish_clip": "name", "fish_cycle_span": "span", "fish_cycle_steps": "steps"}


def fish_look(run: Run, settings: Settings) -> FishLook:
    if "fish" not in settings:
        for name in ("fish_air", "fish_air_file", "fish_cycle", *_CYCLE):
            if settings.get(name):
                raise ValueError(
                    f"--{name.replace('_', '-')} describes a fish of your own, so give --fish too"
                )
        return FishLook.flying_fish()

    def read(path: Path, cycle: Cycle | None) -> tuple[Model, Floats]:
        known = len(run.skipped)
        fitted = run.model(path, Space(), cycle, keeps_size=False)
        # A fish's file is no obstacle, so what is said of how its rig collides would only mislead.
        run.skipped[known:] = [line for line in run.skipped[known:] if not line.endswith("collides at rest")]
        return fitted.model, fitted.matrix

    plays = settings.get("fish_cycle")
    chosen = {field: settings[name] for name, field in _CYCLE.items() if name in settings}
    forward, back, air, air_file = (
        settings.get(f"fish_{end}") for end in ("forward", "back", "air", "air_file")
    )
    cycle = Cycle(**chosen) if chosen and plays is not False else plays
    fish = read_with(read, settings["fish"], forward, back, air, air_file, cycle)
    if forward is None:
        axis = " ".join(str(round(part)) for part in fish.forward)
        run.lines.append(f"Took the fish to face {axis}; --fish-forward changes that.")
    return fish.look
