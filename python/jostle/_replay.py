from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from . import _engine
from ._arguments import Progress, going_on, reporting, small_integer
from ._drag import STATUSES, Status
from ._scene import Scene

Kind: TypeAlias = Literal["move", "rotate", "scale", "place"]
_KINDS: tuple[Kind, ...] = ("move", "rotate", "scale", "place")
_HEADER_BYTES = 12


@dataclass(frozen=True)
class ReplayedEvent:
    """One event of a recording, as it went then and as it goes now.

    Attributes:
        kind: "move", "rotate", "scale" or "place".
        recorded_status: What the event returned when it was recorded.
        status: What it returns now.
        recorded_seconds: How long it took when it was recorded.
        seconds: How long it takes now.
        deviation: How far from the recorded pose it ended, in scene units. Zero with the same version
            of Jostle.
    """

    kind: Kind
    recorded_status: Status
    status: Status
    recorded_seconds: float
    seconds: float
    deviation: float


@dataclass(frozen=True, eq=False)
class Replay:
    """What playing a recording again gave.

    Attributes:
        scene: What the recording holds, as the last event left it. Its ids are its own.
        grabbed: The selection, in that scene.
        events: One for each recorded event.
        first_difference: The index of the first event whose status or pose is not the recorded one.
    """

    scene: Scene
    grabbed: list[int]
    events: list[ReplayedEvent]
    first_difference: int | None


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        # Some other file, which may be huge, is refused from its first bytes.
        return header + file.read() if b"JOSTLE" in header else header


def replay(
    recording: bytes | bytearray | memoryview | str | os.PathLike[str],
    *,
    progress: Progress | None = None,
    threads: int = 0,
) -> Replay:
    """Plays a recorded gesture again, with no host.

    Args:
        recording: What `Drag.recording` gave, or the path of a `.jostle` file that holds it.
        progress: Hears the share done, from 0 to 1. Returning False raises `Cancelled`.
        threads: The most threads that its scene uses; 0 is every core.

    Raises:
        ValueError: The recording is damaged, or of a newer version.
    """
    data = (
        bytes(recording) if isinstance(recording, bytes | bytearray | memoryview) else _read(Path(recording))
    )
    handle, grabbed, codes, figures, first_difference = _engine.replay(
        data, going_on(progress), small_integer(threads, "threads")
    )
    rows = zip(*codes.T.tolist(), *figures.T.tolist(), strict=True)
    events = [
        ReplayedEvent(_KINDS[kind], STATUSES[then], STATUSES[now], *rest)
        for kind, then, now, *rest in reporting(rows, progress, 1.0)
    ]
    return Replay(Scene._wrap(handle), grabbed, events, first_difference)
