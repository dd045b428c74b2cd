"""What every command that edits a scene does before and after its own work."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property

from .._arguments import Floats
from .._binding import Binding
from .._by_name.props import Changes, Fixed, Props
from .._layout.layout import lineage, outermost
from .._layout.names import find
from .baked_schools import leave_out_schools
from .pictures import CROSSING, MOVED, TOUCHED, Film
from .run import Run


class Edit:
    def __init__(self, run: Run, with_schools: bool = True) -> None:
        self._run, self._picture = run, run.picture_draft()
        self.document = run.open(run.arguments.scene)
        if not with_schools:
            leave_out_schools(run, self.document)
        output = run.arguments.output
        if output:
            self.document.check_editable()
        self._draft = run.draft(output, *self.document.SUFFIXES) if output else None
        self.document.side_files = run.side_files(output) if output else None
        self.binding = Binding(self.document.layout, run.arguments.threads)
        self.scene = self.binding.scene
        self.film = Film(self.scene, self._picture)

    def adopt(self, binding: Binding) -> None:
        """Goes on with a stand-in for the binding."""
        self.binding, self.scene, self.film = binding, binding.scene, Film(binding.scene, self._picture)

    def find(self, patterns: Iterable[str]) -> list[str]:
        return find(self.document.layout, patterns)

    @cached_property
    def fixed(self) -> Fixed:
        return Fixed(self.document.layout, self.document.rules, self.find(self._run.arguments.fixed))

    def props(self) -> Props:
        given = self._run.arguments
        return Props(self.binding, self.document.rules, self.find(given.fixed), self.units(given.whole))

    def _assets(self, name: str) -> list[str]:
        """For each asset at or beneath a name, a name that holds all of it that is there."""
        layout = self.document.layout
        holders: dict[int, list[str]] = {}
        for row in layout.rows(name):
            own = lineage(layout.names[row])
            asset = layout.assets[row]
            holders[asset] = [step for step in holders.get(asset, own) if step in own]
        rules = self.document.rules

        @cache
        def is_one_asset(root: str) -> bool:
            return all(rules.asset(layout.names[row]) == root for row in layout.rows(root))

        def best(steps: list[str]) -> str:
            """It is the asset's own root, unless that is above `name` or holds other assets too."""
            root = rules.asset(nearest := steps[-1])
            is_within = root != nearest and root in steps and name in lineage(root)
            is_alone = is_within and (layout.rows(root) == layout.rows(nearest) or is_one_asset(root))
            return root if is_alone else nearest

        return list(dict.fromkeys(map(best, holders.values())))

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
        return self.binding.ids(self.find(patterns))

    def groups(self, units: Sequence[str]) -> list[list[int]]:
        return [self.binding.ids([unit]) for unit in units]

    def will_turn(self, units: Sequence[str]) -> None:
        self.binding.nudge(self.document.squaring(units))

    def _move(self, moves: Mapping[str, Floats]) -> None:
        self.document.move(moves)
        self._run.report["moved"] = {name: move.tolist() for name, move in moves.items()}

    def apply(self, changes: Changes) -> None:
        self._move(changes.moves)
        self.document.remove(changes.removed)
        self._run.report["removed"] = changes.removed

    def write_moves(self, units: Sequence[str], touched: Sequence[int] = ()) -> list[str]:
        """Returns those that have moved."""
        moves = self.binding.moves(units)
        self._move(moves)
        self.save(self.binding.ids(units), touched)
        return list(moves)

    def save(self, subject: Sequence[int], touched: Sequence[int] = (), faulty: Sequence[int] = ()) -> None:
        if self._draft:
            self.document.save(self._draft)
            self._run.notes += self.document.notes
        colours = (
            dict.fromkeys(touched, TOUCHED) | dict.fromkeys(subject, MOVED) | dict.fromkeys(faulty, CROSSING)
        )
        self.film.save([*subject, *faulty], colours, self._run.arguments.eye)
