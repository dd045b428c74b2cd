from __future__ import annotations

from .._binding import Binding
from .baked_schools import leave_out_schools
from .options import Commands, add_command, add_scene
from .pictures import CROSSING, Film
from .run import Run, counted, progress_bar


def check(run: Run) -> int:
    picture = run.picture_draft()
    document = run.open(run.arguments.scene)
    leave_out_schools(run, document, keeps_fish=True)
    layout = document.layout
    binding = Binding(layout, run.arguments.threads)
    with progress_bar("Checking") as progress:
        pairs = binding.overlaps(progress)
    run.report = {
        "objects": len(layout.names),
        "triangles": layout.triangle_count,
        "overlaps": pairs,
    } | run.report
    run.lines += [f"{first} overlaps {second}" for first, second in pairs]
    run.lines.append(
        f"{counted(len(layout.names), 'object')}, {counted(layout.triangle_count, 'triangle')}, "
        f"{counted(len(pairs), 'overlap')}"
    )
    if picture:
        crossing = binding.ids({name for pair in pairs for name in pair})
        Film(binding.scene, picture).save(crossing, dict.fromkeys(crossing, CROSSING), run.arguments.eye)
    return 1 if pairs else 0


def add_commands(commands: Commands) -> None:
    summary = "list the shapes that cross each other; resting contact is fine"
    add_scene(add_command(commands, "check", check, summary, "set.usd --picture overlaps.png"))
