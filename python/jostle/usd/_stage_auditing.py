from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from .._arguments import Progress, part_of
from .._audit import Fault
from .._by_name.auditing import Audit, Repair, checked_fault
from .._by_name.props import Props
from .._engine import Reason
from .._layout.layout import outermost
from .._layout.props import fixed_shapes
from ..report import Line
from . import stage as io
from ._bound_stage import BoundStage, Names


class _Settings(NamedTuple):
    fixed: tuple[str, ...] = ()
    whole: tuple[str, ...] = ()
    tolerance: float = 0.0
    bed: float = 0.0


class _Found(Line):
    """A line that remembers how it was found, so that a repair knows what is fixed."""

    settings = _Settings()


class NamedRepair(list[Line]):
    """The findings that `StageScene.repair` had to leave.

    Attributes:
        reasons: Why each was left, by its name.
        moved: The names of all that moved. What rests on a prop moves with it.
        removed: The names of the twins that were deactivated.
    """

    def __init__(self, left: Iterable[Line], repair: Repair) -> None:
        super().__init__(left)
        self.reasons: dict[str, Reason] = repair.reasons
        self.moved, self.removed = list(repair.changes.moves), repair.changes.removed


def _found(line: Line, settings: _Settings) -> Line:
    found = _Found(*line)
    found.settings = settings
    return found


class StageAuditing(BoundStage):
    """The calls of `StageScene` that find and mend the faults of a set, and that mark it."""

    def _audit(self, settings: _Settings, progress: Progress | None) -> Audit:
        props = Props(self._fresh(), self._rules(), settings.fixed, settings.whole)
        return Audit(props, settings.tolerance, settings.bed, progress)

    def audit(
        self,
        fixed: Names = (),
        tolerance: float = 0.0,
        *,
        bed: float = 0.0,
        whole: Names = (),
        progress: Progress | None = None,
    ) -> list[Line]:
        """Returns the props that float, cross, are doubled or are buried, in order of name.

        A fault that is marked as meant is left out. `jostle.report` writes the lines as JSON, CSV or text.

        Args:
            fixed: These count as part of the Fixed set. If that is empty too, the ground is guessed.
            tolerance: Crossings and gaps up to this distance are no fault.
            bed: A prop may also be bedded in what is beneath it by this share of its own size.
            whole: Groups that are each one prop, though they are no assets.
            progress: Hears the share done, and returns False to cancel.
        """
        settings = _Settings(tuple(self._find(fixed)), tuple(self.find(whole)), tolerance, bed)
        return [_found(line, settings) for line in self._audit(settings, progress).lines]

    def repair(self, findings: Line | Iterable[Line], *, progress: Progress | None = None) -> NamedRepair:
        """Makes the least change for each finding, writes the result, and returns those that it had to leave.

        The findings may be any part of what one audit returned, and its options still hold. The stage is
        audited again first, so a fault that has gone in the meantime is passed over.
        """
        lines = [findings] if isinstance(findings, Line) else list(findings)
        for k, line in enumerate(lines):
            if not isinstance(line, Line):
                raise ValueError(f"findings[{k}] must be a jostle.report.Line, not {type(line).__name__}")
        settings = next((line.settings for line in lines if isinstance(line, _Found)), _Settings())
        chosen = {(line.name, checked_fault(line.kind)) for line in lines}
        with self._editing():
            repair = self._audit(settings, part_of(progress, 0, 0.5)).repair(
                chosen, part_of(progress, 0.5, 1)
            )
            self._apply(repair.changes)
        return NamedRepair((_found(line, settings) for line in repair.left), repair)

    @property
    def fixed(self) -> list[str]:
        """The full names of the shapes in the stage's Fixed set, with an instancer for all its instances."""
        shapes = fixed_shapes(self._fresh().layout, self._rules())
        return sorted(outermost(shape.partition("[")[0] for shape in shapes))

    def mark_fixed(self, names: Names, fixed: bool = True) -> None:
        """Adds prims to the stage's Fixed set, or takes them out. They collide, but no call moves them."""
        io.set_fixed(self._stage, self._find(names), fixed)

    def mark_meant(self, names: Names, kind: Fault, meant: bool = True) -> None:
        """Saves in the stage that the props' faults of one kind are meant, or takes that mark away."""
        faults = [(prop, checked_fault(kind)) for prop in self.find(names)]
        io.set_meant(self._stage, faults, meant, self._time)
