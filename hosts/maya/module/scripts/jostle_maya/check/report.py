"""The report file. It is on the disk after every check, so that a crash leaves the name of the last one."""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

#: Raise this when a line changes its form or its meaning.
VERSION = 1
_HEADING = f"""Jostle installation check, report version {VERSION}

Each line gives an outcome and a check, and the lines under it say why. A check has passed, failed or been
skipped. A question about Maya is answered yes or no, or is unsettled. The mouse and the keys were simulated.
<> stands for a path or a name that was taken out. If the last line says "running", Maya stopped there.

"""


class Report:
    def __init__(self, folder: Path) -> None:
        """If the folder cannot be written, it uses the temporary one. It never replaces an earlier report."""
        prefix = time.strftime("jostle-check-%Y-%m-%d-%H%M-")
        try:
            handle, name = tempfile.mkstemp(".txt", prefix, folder)
        except OSError:
            handle, name = tempfile.mkstemp(".txt", prefix)
        self.path, self.counts = Path(name), Counter[str]()
        os.close(handle)
        self.is_whole, self._end = True, 0
        self._keep(_HEADING)

    def _write(self, text: str) -> int:
        """Replaces whatever follows the lines that are kept, and returns where the file then ends.

        A full disk must not keep the artist's settings from being put back, so it is only noted.
        """
        data = text.encode("utf-8", "replace")
        try:
            with self.path.open("r+b") as file:
                file.seek(self._end)
                file.write(data)
                file.truncate()
        except OSError:
            self.is_whole = False
            return self._end
        return self._end + len(data)

    def _keep(self, text: str) -> None:
        self._end = self._write(text)

    def begin(self, name: str) -> None:
        self._write(f"{'running':10}{name}\n")

    def add(self, outcome: str, name: str, notes: Iterable[str] = ()) -> None:
        self.counts[outcome] += 1
        self._keep(f"{outcome:10}{name}\n" + "".join(f"{'':12}{note}\n" for note in notes))

    def summary(self) -> str:
        counts = self.counts
        settled = counts["yes"] + counts["no"]
        return (
            f"{counts['passed']} passed, {counts['failed']} failed and {counts['skipped']} skipped. "
            f"Of {settled + counts['unsettled']} questions about Maya, {settled} settled."
        )

    def close(self, ending: str) -> None:
        self._keep(f"\n{ending} {self.summary()}\n")
