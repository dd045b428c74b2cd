"""What the benchmarks share."""

from __future__ import annotations

import ctypes
import gc
import hashlib
import itertools
import multiprocessing
import os
import re
import signal
import time
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from jostle._arguments import Floats

Result = TypeVar("Result")

#: No run may take more seconds than this, so that a hang cannot stop the benchmarks after it.
TIME_LIMIT = 180.0
#: A peer gets no more events after this many seconds of them, and is cut off if one takes that many.
PATIENCE, LONGEST_EVENT = 2.0, 8.0


def resident_megabytes() -> float:
    """Memory in use, after handing back whatever is merely cached. Linux only."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def measured(work: Callable[[], Result]) -> tuple[float, float, Result]:
    """Returns the seconds that it takes, the most megabytes that it adds, and its result. Linux only."""
    before = resident_megabytes()
    Path("/proc/self/clear_refs").write_text("5")  # forgets the earlier peak
    began = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - began
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return seconds, int(peak) * 1024 / 1e6 - before, result


class CutOffError(Exception):
    """A run reached its time limit."""


def limit_time(seconds: float) -> None:
    """Within `in_fresh_process`, sets the time that is left. The system then ends the process, even inside a
    library that never returns to Python."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


def _answer(pipe: Connection, work: Callable[..., object], *arguments: object) -> None:
    limit_time(TIME_LIMIT)
    result = work(*arguments)
    limit_time(TIME_LIMIT)
    pipe.send(result)


def in_fresh_process(work: Callable[..., Result], *arguments: object) -> Result:
    """Returns what `work` returns in a new process, which inherits no other run's memory or warm caches."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_answer, args=(theirs, work, *arguments))
    process.start()
    theirs.close()
    try:
        return cast(Result, ours.recv())
    except EOFError:
        process.join()
        name = getattr(work, "func", work).__name__  # a partial has no name of its own
        if process.exitcode == -signal.SIGALRM:
            raise CutOffError(f"{name} reached its time limit") from None
        raise ChildProcessError(f"{name} ended with the exit code {process.exitcode}") from None
    finally:
        process.kill()
        process.join()


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def time_a_peer(events: Iterable[Callable[[], object]]) -> Floats:
    """The seconds of as many events as there is patience for. Call it within `in_fresh_process`.

    What a generator does between two events is not counted.
    """
    seconds: list[float] = []
    began = None
    for event in events:
        began = began or time.perf_counter()
        limit_time(LONGEST_EVENT)
        seconds.append(seconds_of(event))
        limit_time(TIME_LIMIT)
        if time.perf_counter() - began > PATIENCE:
            break
    return np.array(seconds)


def median_and_p99(seconds: Floats) -> Floats:
    """Both are in milliseconds."""
    return np.asarray(np.percentile(seconds, [50, 99]) * 1e3)


def digest(result: ArrayLike) -> str:
    """A short name for a result, which changes if any of its bits does."""
    return hashlib.sha256(np.asarray(result).tobytes()).hexdigest()[:8]


class Table:
    """Prints its headings at once, and each row as soon as it is measured.

    `columns` gives the format of each heading's values, such as "9.2f", or "<11" for words on the left.
    """

    def __init__(self, columns: dict[str, str]) -> None:
        self._formats = list(columns.values())
        self.row(*columns)

    def row(self, *values: object, remark: str = "") -> None:
        """A value that is None or is left off the end shows as a dash."""
        line = ""
        for form, value in itertools.zip_longest(self._formats, values):
            if value is None or isinstance(value, str):
                value, form = "-" if value is None else value, form.partition(".")[0].rstrip(",")
            line += format(value, form if form.startswith("<") else f">{form}")
        print(f"{line}   {remark}".rstrip(), flush=True)
