"""Stores an audit's faults as the rows of the list, and tells whether the set has changed since."""

import math
import time
import zlib
from collections import defaultdict
from collections.abc import Mapping
from types import SimpleNamespace

import bpy
import numpy as np

from ..common import column
from ..fixed import Fixed
from ..left import counted
from ..reader import ignored_objects
from . import twins
from .pieces import size_of
from .showing import point_at
from .stored import KINDS, active_row, audit_of
from .survey import Fault, Key, Survey, key_of

_ORDER = [kind[0] for kind in KINDS]
#: What is known of the last audit in this session. A digest cannot tell that a mesh was edited.
latest = SimpleNamespace(was_reshaped=False, is_stale=False)


def digest_of(context: bpy.types.Context) -> str:
    """Changes when an object comes, goes, moves, is hidden or is fixed, and when an option changes."""
    audit, layer, fixed, ignored = (
        audit_of(context),
        context.view_layer,
        Fixed(context),
        ignored_objects(context),
    )
    objects = layer.objects[:]
    matrices = column(layer.objects, "matrix_world", np.float32, 16, count=len(objects))
    total = 0
    for obj, matrix in zip(objects, matrices, strict=True):
        state = obj.name, obj.visible_get(), obj in fixed.members, obj in ignored, obj.jostle_audit_as
        holds = obj.parent and obj.parent.name, obj.lock_location[:], obj.hide_select
        total += zlib.crc32(matrix, zlib.crc32(repr((state, holds)).encode(errors="replace")))  # in any order
    return f"{total} {audit.tolerance} {audit.bed}"


def tally(faults: int, props: int) -> str:
    return f"{counted(faults, 'fault') if faults else 'No faults'} in {counted(props, 'prop')}"


def twin_losses(faults: list[Fault]) -> dict[Fault, str]:
    """For each twin that could be removed but has something that its original lacks, what that is."""
    found = {one.prop: one for one in faults if one.kind == "twin" and not (one.meant or one.prop.stays)}
    lost = twins.losses({prop: one.other for prop, one in found.items() if one.other})
    return {found[prop]: ", ".join(words) for prop, words in lost.items() if words}


def store(
    context: bpy.types.Context, survey: Survey, faults: list[Fault], failures: Mapping[Key, str] | None = None
) -> None:
    """Replaces the rows. The active row stays active, and a row keeps the reason why its mend failed."""
    audit = audit_of(context)
    active = key_of(row) if (row := active_row(audit)) else None
    tried = {(key_of(row), row.amount): row.note for row in audit.rows if row.was_tried}
    alike: dict[Key, list[Fault]] = defaultdict(list)
    for fault in sorted(
        faults, key=lambda one: (_ORDER.index(one.kind), -float(f"{one.amount:.4g}"), one.prop.ids[0])
    ):
        alike[survey.key_of(fault)].append(fault)
    losses = twin_losses(faults)
    audit.rows.clear()
    for key, (worst, *others) in alike.items():
        row, prop = audit.rows.add(), worst.prop
        row.name, row.object, row.of_instances, row.kind = prop.root.name, prop.root, key[1], worst.kind
        row.amount, row.count = worst.amount if math.isfinite(worst.amount) else -1, 1 + len(others)
        row.other, row.meant = worst.other.root if worst.other else None, worst.meant
        row.centre = prop.box.mean(axis=0) - prop.root.matrix_world.translation
        row.size, row.with_children = size_of(prop.box), bool(prop.family)
        if prop.stays:
            row.note = f"It cannot be repaired here, as it {prop.stays}."
        elif worst in losses:
            row.note = f"Repair All leaves it, as only this copy has {losses[worst]}."
        else:
            words = (failures or {}).get(key)
            row.note = f"It was not repaired, as it {words}." if words else tried.get((key, row.amount), "")
            row.was_tried = bool(row.note)
    point_at(audit, list(alike).index(active) if active in alike else -1)
    audit.props, audit.ground = len(survey.props), survey.ground.owner.name if survey.ground else ""
    audit.digest, audit.outcome = digest_of(context), ""
    audit.seconds, latest.was_reshaped, latest.is_stale = time.monotonic() - survey.started, False, False
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()
