"""What `check` and `audit` leave out of a scene that holds a baked school."""

from __future__ import annotations

import numpy as np

from .._files import Document
from .._layout.layout import lineage
from .run import Run, listed

#: In every format, a baked school keeps its fish beneath a child of this name.
_FISH = "/Fish"


def leave_out_schools(run: Run, document: Document, keeps_fish: bool = False) -> None:
    """Takes the spray of baked schools out of a document's layout, and their fish unless `keeps_fish`."""
    layout = document.layout
    # Finding the schools takes a walk through the whole scene, which most scenes are spared.
    if not any(_FISH in name for name in layout.names) or not (schools := document.animation().schools):
        return
    kept = np.ones(len(layout.names), np.bool_)
    for school in schools:
        rows = layout.rows(school)
        kept[rows] = [keeps_fish and _FISH in layout.names[row].removeprefix(school) for row in rows]
    document.layout = layout.taking(kept)
    run.skipped[:] = [line for line in run.skipped if set(schools).isdisjoint(lineage(line))]
    if not kept.all():
        what = "Splashes are not solid" if keeps_fish else "Fish and splashes are not props"
        run.notes.append(f"{what}, so those of {listed(schools)} are left out.")
