from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

from .._replay import replay as play
from .options import Commands, add_command, add_picture, add_threads
from .pictures import MOVED, Film
from .run import Run, counted, progress_bar


def replay(run: Run) -> int:
    path, picture = run.arguments.recording, run.picture_draft()
    run.protect([path])
    try:
        with progress_bar("Replaying") as progress:
            result = play(path, progress=progress, threads=run.arguments.threads)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    events, differing = result.events, result.first_difference
    run.report = {"events": list(map(asdict, events)), "first_difference": differing}
    run.lines.append(
        f"Played {counted(len(events), 'event')} among {counted(len(result.scene.ids()), 'object')}."
    )
    if events:
        slowest = max(range(len(events)), key=lambda k: events[k].recorded_seconds)
        run.lines.append(
            f"The slowest, event {slowest}, took {events[slowest].recorded_seconds * 1e3:.3g} ms then "
            f"and {events[slowest].seconds * 1e3:.3g} ms here."
        )
    if differing is None:
        run.lines.append("Every event ended as it was recorded.")
    else:
        event = events[differing]
        run.lines.append(
            f"Event {differing}, a {event.kind}, is the first to differ: {event.status} here, "
            f"{event.recorded_status} when recorded, and {event.deviation:.3g} apart."
        )
    Film(result.scene, picture).save(result.grabbed, dict.fromkeys(result.grabbed, MOVED), run.arguments.eye)
    return 0 if differing is None else 1


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "replay", replay, "play a recorded drag, with no host", "stuck.jostle")
    parser.add_argument("recording", type=Path, metavar="FILE", help="from Maya, Blender, Python or --record")
    add_threads(parser)
    add_picture(parser)
