"""Runs the steps of ./run test side by side, and prints what each said and how long it took.

A step's output is held back until it ends, unless no other step can run beside it. A failed step stops only
the steps that wait for it, and fails the run.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOGS = ROOT / "build/logs"

#: On a clean clone the tests may take this many times as long as the demo.
BUDGET = 5
#: The demo builds what these steps build, and then draws its pictures.
DEMO_STEPS = ("library", "package")
#: The processor time of that drawing, as a share of those steps'. Measure it again if the demo changes.
DRAWING = 0.6

_printing = threading.Lock()


@dataclass
class Step:
    name: str
    earlier: list[str]
    outcome: str = "skipped"
    #: Seconds from its start to its end, and seconds of processor time.
    elapsed: float = 0
    processor: float = 0
    is_done: threading.Event = field(default_factory=threading.Event)

    def run(self, is_alone: bool) -> None:
        start, log = time.monotonic(), LOGS / f"{self.name}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                [ROOT / "run", "step", self.name],
                stdin=subprocess.DEVNULL,
                stdout=None if is_alone else file,
                stderr=subprocess.STDOUT,
            )
        _, status, usage = os.wait4(process.pid, 0)
        self.outcome = "FAILED" if status else "passed"
        self.elapsed, self.processor = time.monotonic() - start, usage.ru_utime + usage.ru_stime
        with _printing:
            print(f"== {self.name} {self.outcome}\n{log.read_text(errors='replace')}", end="", flush=True)


def run_all(steps: dict[str, Step]) -> None:
    def run_in_turn(step: Step) -> None:
        try:
            earlier = [steps[name] for name in step.earlier if name in steps]
            if all(other.is_done.wait() and other.outcome == "passed" for other in earlier):
                step.run(is_alone=sum(not other.is_done.is_set() for other in steps.values()) == 1)
        finally:
            step.is_done.set()

    for step in steps.values():
        threading.Thread(target=run_in_turn, args=[step], daemon=True).start()
    for step in steps.values():
        step.is_done.wait()


def print_times(steps: list[Step], spent: float, total: float) -> None:
    print(f"\n{'Seconds':10}{'elapsed':>9}{'processor':>11}\n{'set-up':10}{spent:9.0f}")
    for step in steps:
        print(f"{step.name:10}{step.elapsed:9.0f}{step.processor:11.0f}  {step.outcome}")
    print(f"{'total':10}{total:9.0f}{sum(step.processor for step in steps):11.0f}")


def print_budget(steps: dict[str, Step], installing: float, total: float) -> None:
    building = sum(steps[name].processor for name in DEMO_STEPS)
    demo = installing + building * (1 + DRAWING) / (os.cpu_count() or 1)
    print(f"The demo would take about {demo:.0f} seconds. This took {total / demo:.1f} times as long.")
    if total > BUDGET * demo:
        print(f"That is OVER the budget of {BUDGET} times. docs/testing.md says how to win time back.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="+", metavar="'NAME EARLIER...'")
    parser.add_argument("--spent", type=float, default=0, help="the seconds that the set-up took")
    parser.add_argument(
        "--installing", type=float, help="on a clean clone, those that the demo would spend too"
    )
    arguments = parser.parse_args()
    steps = {name: Step(name, earlier) for name, *earlier in map(str.split, arguments.steps)}

    LOGS.mkdir(parents=True, exist_ok=True)
    print("Running", ", ".join(steps), flush=True)
    start = time.monotonic() - arguments.spent
    try:
        run_all(steps)
    except KeyboardInterrupt:  # The terminal has interrupted the steps too.
        sys.exit(130)
    total = time.monotonic() - start

    print_times(list(steps.values()), arguments.spent, total)
    if failed := [step.name for step in steps.values() if step.outcome != "passed"]:
        sys.exit(f"These steps did not pass: {', '.join(failed)}")
    if arguments.installing is not None and steps.keys() >= {*DEMO_STEPS}:
        print_budget(steps, arguments.installing, total)


if __name__ == "__main__":
    main()
