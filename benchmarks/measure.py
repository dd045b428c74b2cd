"""What the benchmarks share."""

from __future__ import annotations

import ctypes
import gc
import multiprocessing
import os
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")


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


def in_fresh_process(work: Callable[..., Result], *arguments: Any) -> Result:  # noqa: ANN401
    """So that no contender inherits another's memory or warm caches."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()
