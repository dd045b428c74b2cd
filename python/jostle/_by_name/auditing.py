"""Auditing a set and repairing it."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import NamedTuple, get_args

from .._arguments import Progress
from .._audit import Fault, Finding
from .._engine import Reason
from ..report import Line
from .props import Changes, Props

FAULTS: tuple[Fault, ...] = get_args(Fault)


class Repair(NamedTuple):
    mended: list[Line]
    left: list[Line]
    #: Why each of those was left, by its name.
    reasons: dict[str, Reason]
    changes: Changes


def checked_fault(kind: object) -> Fault:
    if kind not in FAULTS:
        raise ValueError(f"the kind is {kind!r}, but must be {' or '.join(map(repr, FAULTS))}")
    return kind


class Audit:
    """Finds the faults of the scene as it now stands in the engine."""

    def __init__(
        self,
        props: Props,
        tolerance: float = 0,
        bed: float = 0,
        progress: Progress | None = None,
        meant: Iterable[tuple[str, str]] = (),
    ) -> None:
        """`meant` adds to the names and kinds that the file marks."""
        self._props, ids = props, props.ids
        #: The marks that apply to a prop. A kind that a later version adds is passed over.
        self.meant = {
            (prop, kind)
            for name, kind in (*props.rules.meant(), *meant)
            for prop in props.beneath([name])
            if kind in FAULTS and props.rows(prop)
        }
        every = props.all()
        fixed = [id for prop in every if props.is_fixed(prop) for id in ids(prop)]
        findings = props.binding.scene.audit(
            fixed or None,
            tolerance,
            bed=bed,
            groups=[ids(prop) for prop in every if len(props.rows(prop)) > 1],
            meant=[(min(ids(prop)), kind) for prop, kind in sorted(self.meant)],
            progress=progress,
        )
        self._findings = {self._line(one): one for one in findings if props.of(one.id)}
        #: In order of name.
        self.lines = sorted(self._findings, key=lambda line: line.name)

    def _line(self, finding: Finding) -> Line:
        other = None if finding.other is None else self._props.of(finding.other)
        return Line(self._props.of(finding.id) or "", finding.kind, finding.amount, other)

    def _locked(self, lines: Iterable[Line]) -> list[int]:
        """Asking a stage what it can edit is slow, so only what a repair might touch is asked about."""
        props, scene = self._props, self._props.binding.scene
        twins = {line.name for line in lines if line.kind == "twin"}
        named = {line.name for line in lines} - twins
        load = scene.resting_on(
            [id for prop in named for id in props.ids(prop)],
            lambda id: props.ids(prop) if (prop := props.of(id)) and not props.is_fixed(prop) else None,
        )
        locked = [prop for prop in named.union(props.named(load)) - twins if not props.can_move(prop)]
        locked += [prop for prop in twins if not props.can_remove(prop)]
        return sorted(id for prop in locked for id in props.ids(prop))

    def repair(self, chosen: Container[tuple[str, str]] | None, progress: Progress | None) -> Repair:
        """Mends the faults whose name and kind are chosen, or else all of them."""
        props = self._props
        lines = [line for line in self._findings if chosen is None or (line.name, line.kind) in chosen]
        findings = [self._findings[line] for line in lines]
        result = props.binding.scene.repair(findings, locked=self._locked(lines), progress=progress)
        reasons = {props.of(id) or "": reason for id, reason in result.reasons.items()}
        lines.sort(key=lambda line: line.name)
        mended, left = ([line for line in lines if (line.name in reasons) == side] for side in (False, True))
        return Repair(mended, left, reasons, props.changes(result.moved, result.removed))
