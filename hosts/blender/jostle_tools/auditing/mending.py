"""Repair and Repair All. Each audits the set afresh, and repairs only the listed faults that remain."""

from dataclasses import dataclass, field
from functools import partial

import bpy
import numpy as np
from bpy.props import BoolProperty

from ..common import in_object_mode, named
from ..job import Job, JobOperator, Progress, Work, on_main_thread, part_of
from ..left import Left, counted, in_sentences
from ..placing.channels import Channels
from . import twins
from .listing import store, twin_losses
from .operators import OnRow
from .stored import audit_of
from .survey import Fault, Key, Survey, key_of


@dataclass
class _Mend:
    """What was done in the engine's scene, and what is still to be done in Blender."""

    #: The faults that were asked for, and that the set still has.
    chosen: list[Fault]
    #: Why each could not be mended, in words that can follow the prop's name.
    left: dict[Fault, str] = field(default_factory=dict)
    #: What each twin has that its original lacks.
    losses: dict[Fault, str] = field(default_factory=dict)
    moved: list[int] = field(default_factory=list)


def _mend(survey: Survey, keys: set[Key], may_lose: bool, progress: Progress) -> _Mend:
    faults = survey.faults(part_of(progress, 0, 0.5))
    mend = _Mend([fault for fault in faults if not fault.meant and survey.key_of(fault) in keys])
    mend.left = {fault: fault.prop.stays for fault in mend.chosen if fault.prop.stays}
    mend.losses = on_main_thread(lambda _: twin_losses(mend.chosen))(0)
    if not may_lose:
        mend.left |= {one: f"has {words}, which its original lacks" for one, words in mend.losses.items()}
    # A twin whose children differ from its original's is none to the engine, so only Blender removes it.
    asked = {one.finding: one for one in mend.chosen if one.kind == one.finding.kind and one not in mend.left}
    beds = sorted({survey.beds[fault.prop] for fault in asked.values()})
    for k, bed in enumerate(beds):  # a repair takes the findings of one audit
        findings = [finding for finding, fault in asked.items() if survey.beds[fault.prop] == bed]
        part = part_of(part_of(progress, 0.5, 1), k / len(beds), (k + 1) / len(beds))
        result = survey.scene.repair(findings, progress=part)
        mend.left |= {asked[finding]: result.reasons[finding.id].words for finding in result}
        mend.moved = sorted({*mend.moved, *result.moved}.difference(result.removed))
    return mend


def _write_moves(survey: Survey, ids: list[int]) -> None:
    """A repair shifts props and never turns them."""
    each, frames = [], []
    for prop in dict.fromkeys(survey.prop_of[id] for id in ids):
        channels, (_, before) = Channels(prop.root), prop.pieces[0].shapes[0]
        frame = np.array(channels.frame)
        frame[:3, 3] += (survey.scene.matrix(prop.ids[0]) - before)[:3, 3]
        each.append(channels)
        frames.append(frame)
    Channels.write(each, frames)


class _Mending(JobOperator):
    def listed(self, context: bpy.types.Context) -> set[Key]:
        """The rows that are to be mended."""
        raise NotImplementedError

    def may_lose(self) -> bool:
        """Whether a twin goes even if it has something that its original lacks."""
        return True

    def prepare(self, context: bpy.types.Context) -> Work:
        keys = self.wanted = self.listed(context)
        self.survey = Survey(context)
        return partial(_mend, self.survey, keys, self.may_lose())

    def finish(self, context: bpy.types.Context, result: _Mend) -> None:
        survey, audit, losses = self.survey, audit_of(context), result.losses
        done = [fault for fault in result.chosen if fault not in result.left]
        left: Left = {fault.prop.root: words for fault, words in result.left.items()}
        lost = [f"{fault.prop.name} went with {losses[fault]}" for fault in done if fault in losses]
        failures = {survey.key_of(fault): words for fault, words in result.left.items()}
        gone = self.wanted - {survey.key_of(fault) for fault in result.chosen}

        _write_moves(survey, result.moved)
        context.view_layer.update()
        doubles = [(fault.prop, fault.other) for fault in done if fault.kind == "twin" and fault.other]
        going = {twin.root for twin, _ in doubles}
        for row in audit.rows if going else ():  # a pointer would keep the twin in the file
            row.object = None if row.object in going else row.object
            row.other = None if row.other in going else row.other
        handed = twins.remove(context, doubles)

        # Constraints and nodes may have answered the moves, so the list comes from what Blender now shows.
        after = Survey(context)
        faults = Job("Audit", after.faults).result(context)
        store(context, after, faults, failures)

        remaining = sum(not fault.meant for fault in faults)
        parts = [
            f"Repaired {len(done):,}, leaving {counted(remaining, 'fault') if remaining else 'no faults'}"
        ]
        parts += [f"Not repaired: {in_sentences(left)}"] * bool(left)
        parts += [f"{counted(len(gone), 'row')} no longer held, since the set had changed"] * bool(gone)
        parts += [f"The original was given its twin's children: {named(handed)}"] * bool(handed)
        parts += lost[:5] + [f"So did {len(lost) - 5} more"] * (len(lost) > 5)
        audit.outcome = ". ".join(parts)  # the status bar soon fades, and cuts a long report short
        self.report({"WARNING" if left or lost else "INFO"}, audit.outcome)


class Mend(_Mending, OnRow):
    """Repair this fault by the least change: drop the prop, move it clear, or remove the twin"""

    bl_idname, bl_label, bl_options = "jostle.mend", "Repair", {"UNDO"}

    def listed(self, context: bpy.types.Context) -> set[Key]:
        row = self.row(context)
        if row.meant:
            raise ValueError(f'the fault of "{row.name}" is marked as meant; unmark it first')
        return {key_of(row)}


class MendAll(_Mending):
    """Repair every fault in the list that is not marked as meant, as one undo step"""

    bl_idname, bl_label = "jostle.mend_all", "Repair All"

    remove_unlike_twins: BoolProperty(
        name="Remove Unlike Twins",
        description="Remove a twin even if it has something that its original lacks, such as a material",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.scene.jostle_audit.rows)

    def listed(self, context: bpy.types.Context) -> set[Key]:
        return {key_of(row) for row in audit_of(context).rows if not row.meant}

    def may_lose(self) -> bool:
        return bool(self.remove_unlike_twins)


CLASSES = (Mend, MendAll)
