"""One audit of the scene as it is now."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import bpy

from ..common import UP, jostle
from ..dressing.jobs import beds_in
from ..job import Progress, part_of
from ..settings import arguments_of
from .props import Prop, read_props
from .stored import AUDIT, Mark, Row, audit_of, forget_deleted
from .twins import share_their_main_piece

#: Tells which row a fault belongs in: the address of its object, whether it is an instance's, and its kind.
Key: TypeAlias = tuple[int, bool, str]


def key_of(item: Row | Mark) -> Key:
    return item.object.as_pointer() if item.object else 0, item.of_instances, item.kind


@dataclass(frozen=True)
class Fault:
    prop: Prop
    kind: jostle.Fault
    amount: float
    other: Prop | None
    #: What the engine found. For a twin whose children differ from its original's, that is a crossing.
    finding: jostle.Finding
    meant: bool = False


class Survey:
    """Reads the scene. Its methods do not touch Blender, so they may run on a job's thread."""

    def __init__(self, context: bpy.types.Context) -> None:
        audit, self.started = audit_of(context), time.monotonic()
        context.view_layer.update()  # a script may just have added or removed objects
        forget_deleted(context.scene)
        self.props, self.ground = read_props(context)
        if not self.props:
            raise ValueError("the scene shows nothing that has faces")
        self.scene = jostle.Scene(UP, single_precision=True)
        for prop in self.props:
            prop.ids = [self.scene.add(*shape) for piece in prop.pieces for shape in piece.shapes]
        self.prop_of = {id: prop for prop in self.props for id in prop.ids}
        self._addresses = {prop: prop.root.as_pointer() for prop in self.props}
        self._options: dict[str, Any] = arguments_of(audit, AUDIT) | {
            # With nothing fixed, the engine tells the ground from a sky dome or water.
            "fixed": None if self.ground else [id for prop in self.props if prop.is_fixed for id in prop.ids],
            "locked": [id for prop in self.props if prop.stays for id in prop.ids],
            "groups": [prop.ids for prop in self.props if len(prop.ids) > 1],
        }
        # The engine takes one bed for a whole audit, so the props of bedded jobs have an audit of their own.
        beds, allowed = beds_in(context), self._options.pop("bed")
        deepest = max([allowed, *beds.values()])
        #: For each prop, the share of its size by which it may be sunk.
        self.beds = {prop: deepest if prop.root in beds else allowed for prop in self.props}
        #: For each fault that is meant, the address of the other object, or 0 if any will do.
        self.marks = {key_of(mark): mark.other.as_pointer() if mark.other else 0 for mark in audit.marks}

    def key_of(self, fault: Fault) -> Key:
        return self._addresses[fault.prop], fault.prop.instance is not None, fault.kind

    def faults(self, progress: Progress) -> list[Fault]:
        """Audits the scene, and returns the faults that are meant as well as those that are not.

        The engine is silent about what is meant, so each mark is passed to it only once its fault has been
        seen. Excusing one fault can uncover another, which may be meant too.
        """
        meant: dict[jostle.Finding, Fault] = {}
        start = 0.0
        while True:
            end = (start + 1) / 2 if self.marks else 1.0
            excused = [(finding.id, finding.kind) for finding in meant]
            found = self._faults_from(self._findings(excused, part_of(progress, start, end)))
            marked = {one.finding: replace(one, meant=True) for one in found if self._is_meant(one)}
            if marked.keys() <= meant.keys():
                return [*(one for one in found if one.finding not in marked), *meant.values()]
            meant, start = meant | marked, end

    def _findings(self, meant: list[tuple[int, jostle.Fault]], progress: Progress) -> list[jostle.Finding]:
        beds, findings = sorted({bed for prop, bed in self.beds.items() if not prop.is_fixed}), []
        for k, bed in enumerate(beds):
            part = part_of(progress, k / len(beds), (k + 1) / len(beds))
            found = self.scene.audit(**self._options, bed=bed, meant=meant, progress=part)
            findings += [one for one in found if self.beds[self.prop_of[one.id]] == bed]
        return findings

    def _is_meant(self, fault: Fault) -> bool:
        other = self._addresses[fault.other] if fault.other else 0
        return self.marks.get(self.key_of(fault)) in (0, other)

    def _faults_from(self, findings: Iterable[jostle.Finding]) -> list[Fault]:
        faults: dict[Prop, Fault] = {}
        for finding in findings:
            prop, other = (
                self.prop_of[finding.id],
                None if finding.other is None else self.prop_of[finding.other],
            )
            if finding.kind in ("crossing", "inside") and other and share_their_main_piece(prop, other):
                original, copy = sorted((prop, other), key=lambda one: (not one.is_fixed, one.ids[0]))
                faults[copy] = Fault(copy, "twin", 0.0, original, finding)
            else:
                faults.setdefault(prop, Fault(prop, finding.kind, finding.amount, other, finding))
        return list(faults.values())
