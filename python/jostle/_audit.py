from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from . import _engine, controls
from ._arguments import Ids, Progress, going_on, id_groups, id_list, integer, number
from ._engine import Reason

#: In the order of `Fault` in jostle/audit.h.
Fault: TypeAlias = Literal["floating", "crossing", "twin", "inside"]
_FAULTS: tuple[Fault, ...] = get_args(Fault)


class _Options:
    """The options of one audit, which its findings share. As plain data, they let a finding be pickled."""

    def __init__(
        self,
        fixed: Ids | None = None,
        tolerance: float = 0.0,
        bed: float = 0.0,
        groups: Iterable[Ids] = (),
        meant: Iterable[tuple[int, Fault]] = (),
        locked: Ids = (),
    ) -> None:
        self.fixed = None if fixed is None else id_list(fixed, "fixed")
        self.tolerance, self.bed = tolerance, bed
        self.groups, self.locked = id_groups(groups), id_list(locked, "locked")
        self.meant = [_meant(pair, f"meant[{k}]") for k, pair in enumerate(meant)]

    def __deepcopy__(self, memo: object) -> _Options:
        return self

    def for_engine(self) -> _engine.AuditOptions:
        options = _engine.AuditOptions()
        controls.fill(options, controls.AUDIT, vars(self))
        if self.fixed is not None:
            options.set_fixed(self.fixed)
        options.groups, options.locked = self.groups, self.locked
        for id, kind in self.meant:
            options.add_meant(id, kind)
        return options


@dataclass(frozen=True)
class Finding:
    """One fault in a set.

    Attributes:
        id: The object at fault, or the first id of its group.
        kind: "floating", "crossing", "twin" or "inside".
        amount: For floating, the drop to what is beneath, which is infinite if nothing is. For crossing, the
            depth. For inside, the distance to the way out. For a twin, 0.
        other: What is beneath it, what it crosses, its original, or what it is in. It may be None.
    """

    id: int
    kind: Fault
    amount: float = 0.0
    other: int | None = None
    #: Those of the audit that found it, so that a repair knows what is fixed.
    _options: _Options | None = field(default=None, repr=False, compare=False)


class RepairResult(list[Finding]):
    """The findings that a repair had to leave.

    Attributes:
        reasons: Why each was left, by its id.
        moved: The ids of all that moved, ascending. What rests on a prop moves with it.
        removed: The ids of the twins that were removed, ascending.
    """

    def __init__(
        self, left: Iterable[Finding], reasons: dict[int, Reason], moved: list[int], removed: list[int]
    ) -> None:
        super().__init__(left)
        self.reasons, self.moved, self.removed = reasons, moved, removed


def _fault(kind: object, name: str) -> int:
    if kind not in _FAULTS:
        raise ValueError(f"the kind of {name} is {kind!r}, but must be {' or '.join(map(repr, _FAULTS))}")
    return _FAULTS.index(kind)


def _meant(pair: object, name: str) -> tuple[int, int]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError(f"{name} must be an id and a kind, not {pair!r}")
    return integer(pair[0], name), _fault(pair[1], name)


def _options_of(findings: Iterable[Finding]) -> _Options:
    """Returns the options that the findings were made with."""
    first, *others = dict.fromkeys(one._options for one in findings if one._options) or [_Options()]
    if any(vars(other) != vars(first) for other in others):
        raise ValueError("findings come from audits with different options; repair those of each audit apart")
    return first


def _row(finding: Finding, name: str) -> tuple[int, int, float, int | None]:
    if not isinstance(finding, Finding):
        raise ValueError(f"{name} must be a jostle.Finding, not {type(finding).__name__}")
    other = None if finding.other is None else integer(finding.other, f"{name}.other")
    amount = number(finding.amount, f"{name}.amount")
    return integer(finding.id, f"{name}.id"), _fault(finding.kind, name), amount, other


class Auditing:
    """The calls of `Scene` that find and mend the faults of a set. Each takes `progress`."""

    _handle: _engine.Scene

    def audit(
        self,
        fixed: Ids | None = None,
        tolerance: float = 0.0,
        *,
        bed: float = 0.0,
        groups: Iterable[Ids] = (),
        meant: Iterable[tuple[int, Fault]] = (),
        locked: Ids = (),
        progress: Progress | None = None,
    ) -> list[Finding]:
        """Returns the props that float, cross, are doubled or are buried, in ascending order of id.

        A prop is named once, as the first of twin, inside, crossing and floating that applies.

        Args:
            fixed: These are never named or moved, and hold up what touches them. By default the ground is
                guessed from the largest objects.
            tolerance: Crossings and gaps up to this distance are no fault.
            bed: A prop may also be bedded in what is beneath it by this share of its own size.
            groups: Objects that are one prop, such as the shapes of an asset.
            meant: Pairs of an id and a kind, which are not reported. A prop that is meant to float holds up
                what touches it.
            locked: These may be named, but a repair never moves or removes them.
            progress: Hears the share done, and returns False to cancel.
        """
        options = _Options(fixed, tolerance, bed, groups, meant, locked)
        rows = _engine.audit(self._handle, options.for_engine(), going_on(progress))
        return [Finding(id, _FAULTS[kind], amount, other, options) for id, kind, amount, other in rows]

    def repair(
        self, findings: Iterable[Finding], *, locked: Ids | None = None, progress: Progress | None = None
    ) -> RepairResult:
        """Makes the least change for each finding, and returns those that it had to leave.

        A floater is dropped, a crossing is separated, a twin is removed, and a buried prop is brought out and
        set down. The findings may be any part of what one audit returned, and its options still hold.
        `locked`, if it is given, takes the place of that audit's.
        """
        listed = [findings] if isinstance(findings, Finding) else list(findings)
        rows = [_row(finding, f"findings[{k}]") for k, finding in enumerate(listed)]
        options = _options_of(listed).for_engine()
        if locked is not None:
            options.locked = id_list(locked, "locked")
        left, moved, removed = _engine.repair(self._handle, rows, options, going_on(progress))
        reasons = {listed[k].id: reason for k, reason in left.items()}
        return RepairResult([listed[k] for k in sorted(left)], reasons, moved, removed)
