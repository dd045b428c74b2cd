"""What every command that edits a scene does before and after its own work."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._binding import Binding
from .._layout.layout import lineage, outermost
from .._layout.names import find
from .pictures import MOVED, TOUCHED, Film
from .run import Run


class Edit:
    def __init__(self, run: Run) -> None:
        self._run, self._picture = run, run.picture_draft()
        self.document = run.open(run.arguments.scene)
        self._draft = run.draft(run.arguments.output, *self.document.SUFFIXES)
        self.binding = Binding(self.document.layout, run.arguments.threads)
        self.scene = self.binding.scene
        self.film = Film(self.scene, self._picture)

    def _assets(self, name: str) -> list[str]:
        """For each asset at or beneath a name, the nearest name that holds all of it that is there."""
        layout = self.document.layout
        holders: dict[int, list[str]] = {}
        for row in layout.rows(name):
            own = lineage(layout.names[row])
            asset = layout.assets[row]
            holders[asset] = [step for step in holders.get(asset, own) if step in own]
        return [steps[-1] for steps in holders.values()]

    def units(self, patterns: Iterable[str], each: bool = False, loose: bool = False) -> list[str]:
        """The things that move, each as one piece. With `loose`, an instancer stands for its instances."""
        layout = self.document.layout
        names = find(layout, patterns)
        apart = {
            name
            for name in names
            if each or (loose and layout.names[layout.rows(name)[0]].startswith(f"{name}["))
        }
        names = [part for name in names for part in (self._assets(name) if name in apart else [name])]
        units = outermost(unit for name in names for unit in self.document.movable(name))
        return [unit for unit in units if layout.rows(unit)]

    def ids(self, patterns: Iterable[str]) -> list[int]:
        return self.binding.ids(find(self.document.layout, patterns))

    def groups(self, units: Sequence[str]) -> list[list[int]]:
        return [self.binding.ids([unit]) for unit in units]

    def will_turn(self, units: Sequence[str]) -> None:
        self.binding.nudge(self.document.squaring(units))

    def write_moves(self, units: Sequence[str], touched: Sequence[int] = ()) -> list[str]:
        """Returns those that have moved."""
        moves = self.binding.moves(units)
        self.document.move(moves)
        self._run.report["moved"] = {name: move.tolist() for name, move in moves.items()}
        self.save(self.binding.ids(units), touched)
        return list(moves)

    def save(self, subject: Sequence[int], touched: Sequence[int] = ()) -> None:
        self.document.save(self._draft)
        colours = dict.fromkeys(touched, TOUCHED) | dict.fromkeys(subject, MOVED)
        self.film.save(subject, colours, self._run.arguments.eye)
