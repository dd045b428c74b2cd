"""The `jostle` command."""

from __future__ import annotations

import errno
import json
import os
import sys
import traceback
from collections.abc import Sequence
from warnings import catch_warnings, simplefilter

from pxr import Tf, UsdUtils

from .. import __version__, _stopping
from .._files.usd_saving import plain_words
from .._outcome import NotAtRestWarning
from . import (
    adding,
    auditing,
    checking,
    converting,
    dabs,
    demo,
    dressing,
    gestures,
    joining,
    placing,
    replaying,
    schooling,
)
from .options import Parser
from .run import Run, counted

BAD_INPUT = 2


def _parser() -> Parser:
    parser = Parser(
        prog="jostle",
        description="Collision-aware placing, and schools of leaping fish, in USD, glTF and OBJ scenes.",
        epilog="jostle COMMAND --help tells more. The input is never changed.\n"
        "Exit status: 0 done, 1 check or audit found a fault or a replay differed, 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"jostle {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    modules = (
        demo,
        checking,
        auditing,
        placing,
        gestures,
        dressing,
        adding,
        dabs,
        converting,
        schooling,
        joining,
        replaying,
    )
    for module in modules:
        module.add_commands(commands)
    return parser


def _cause(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    return plain_words(error) if isinstance(error, Tf.ErrorException) else str(error)


def _show(run: Run, warnings: list[str]) -> None:
    verbose = run.arguments.verbose
    shown = run.skipped if verbose else run.skipped[:10]
    notes = [f"skipped {line}" for line in shown]
    if len(shown) < len(run.skipped):
        notes.append(f"skipped {len(run.skipped) - len(shown)} more; --verbose lists them")
    if verbose:
        notes += [f"USD: {warning}" for warning in warnings]
    elif warnings:
        notes.append(f"USD gave {counted(len(warnings), 'warning')}; --verbose lists them")
    for note in [*notes, *run.notes]:
        print(f"jostle: {note}", file=sys.stderr)
    try:
        print(json.dumps(run.report) if run.arguments.json else "\n".join(run.lines), flush=True)
    except OSError as error:
        # Windows reports a pipe whose reader has left as an invalid argument.
        raise BrokenPipeError if error.errno == errno.EINVAL else error from None


def main(words: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a console may lack the letters of a name
            stream.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] if words is None else words
    usd_messages = UsdUtils.CoalescingDiagnosticDelegate()  # while it lives, USD prints nothing
    status = 0
    try:
        arguments = _parser().parse_args(words or ["--help"])
        with _stopping.raising(), Run(arguments) as run, catch_warnings():
            simplefilter("ignore", NotAtRestWarning)  # each command says so in its own words
            status = arguments.command(run) or 0
        _show(run, [" ".join(one.commentary.split()) for one in usd_messages.TakeUncoalescedDiagnostics()])
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return _stopping.interrupted()
    except (ValueError, OSError, MemoryError, Tf.ErrorException) as error:
        if "--verbose" in words:
            traceback.print_exc()
        print("jostle:", *_cause(error).splitlines(), file=sys.stderr)
        return BAD_INPUT
    return status
