"""How the `jostle` command hears Ctrl-C, even inside a library that swallows a KeyboardInterrupt.

USD does that whenever it loads one of its modules, and Python itself does in a finaliser.
"""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

INTERRUPTED = 130
#: These stop a command. On Windows, Ctrl+Break and a farm's manager send SIGBREAK.
_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGBREAK")]
#: The signals that have come since the command began.
_heard: list[int] = []


def interrupted() -> int:
    """Tells the user, and returns the exit status."""
    print("jostle: interrupted", file=sys.stderr, flush=True)
    return INTERRUPTED


@contextmanager
def _answering(answer: Callable[[int], object]) -> Iterator[None]:
    """A shell starts a background job with SIGINT ignored, and that stays so."""
    before = {
        number: signal.signal(number, lambda number, _: answer(number))
        for number in _SIGNALS
        if (number, signal.getsignal(number)) != (signal.SIGINT, signal.SIG_IGN)
    }
    try:
        yield
    finally:
        _heard.clear()
        for number, handler in before.items():
            signal.signal(number, handler)


def ending_at_once() -> AbstractContextManager[None]:
    """Within this, a signal ends the process. It is for work that leaves nothing to clean up."""
    return _answering(lambda _: os._exit(interrupted()))


def raising() -> AbstractContextManager[None]:
    """Within this, a signal raises KeyboardInterrupt, and so does every later call of `check`."""

    def answer(number: int) -> None:
        _heard.append(number)
        check()

    return _answering(answer)


def check() -> None:
    """Raises KeyboardInterrupt if a signal has come."""
    if _heard:
        raise KeyboardInterrupt
