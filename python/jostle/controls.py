"""The engine's tables of controls, from which hosts make their flags, properties and panels.

Each table maps names to `ControlSpec`s, in the order that a panel shows them.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, get_args

from . import _engine
from ._arguments import Vector, integer, number, vector

# These three are in the order of the enums in jostle/controls.h.
Kind: TypeAlias = Literal["switch", "choice", "whole", "number", "point", "direction", "text"]
Unit: TypeAlias = Literal["none", "distance", "body_lengths", "angle"]
Host: TypeAlias = Literal["command_line", "blender", "maya"]

Value: TypeAlias = bool | int | float | Vector | str | None
Table: TypeAlias = Mapping[str, "ControlSpec"]


class Choice(NamedTuple):
    name: str
    label: str
    help: str


@dataclass(frozen=True)
class ControlSpec:
    """All that is known about one control.

    Attributes:
        name: Its name in Python.
        label: Its name in a panel.
        group: The section of a panel that it belongs in.
        help: What it does, in whole sentences.
        unit: A "distance" is in the scene's units, and an "angle" in radians. Calls take "body_lengths" in
            the scene's units too, but the default, limits and slider are multiples of the length of a fish.
        default: For a choice, its name. None where it depends on something else.
        optional: Whether a call takes None for it, which stands for the default.
        limits: The least and the most that the engine takes. They may be infinite.
        slider: The usual values, which lie within the limits.
        keyable: Whether it takes keys.
        hosts: The name that it has in each front end that offers it.
        variants: The control as each of those offers it, which may be with another default, limits or help.
    """

    name: str
    label: str
    group: str
    help: str
    kind: Kind
    unit: Unit
    default: Value
    optional: bool
    limits: tuple[float, float]
    slider: tuple[float, float]
    keyable: bool
    choices: tuple[Choice, ...]
    hosts: Mapping[Host, str]
    variants: Mapping[Host, ControlSpec] = field(default_factory=dict, repr=False)

    def converted(self, value: Any) -> Value:  # noqa: ANN401
        """Returns the value as the engine takes it. Its type is checked here, and its range by the engine."""
        if value is None and self.optional:
            return None
        match self.kind:
            case "switch":
                return bool(value)
            case "choice":
                if value not in (names := [choice.name for choice in self.choices]):
                    raise ValueError(f"{self.name} is {value!r}, but must be {' or '.join(map(repr, names))}")
                return names.index(value)
            case "whole":
                return integer(value, self.name)
            case "number":
                return number(value, self.name)
            case "point" | "direction":
                return vector(value, self.name)
            case "text":
                return str(value)

    def shown_default(self, host: Host | None = None) -> str:
        """Returns the default as a help text or the manual gives it, or "" if there is none to give."""
        match self.default:
            case None:
                return ""
            case bool(on):
                return "on" if on else "off"
            case str(text):
                return text
            case tuple(point):
                return " ".join(map(_figure, point))
            case value:
                in_metres = host == "maya" and self.unit == "distance" and value != 0
                return self._shown([value], host) + " m" * in_metres

    def shown_limits(self, host: Host | None = None) -> str:
        """Returns the limits in the same way."""
        if self.choices or not math.isfinite(self.limits[0]):
            return ""
        if self.limits[1] >= 1e15:  # the limit of every number that the engine takes
            return f"{self._shown([self.limits[0]], host)} or more"
        return self._shown(list(self.limits), host)

    def in_degrees(self, host: Host | None) -> bool:
        """Whether a host shows it in degrees. A school's flags are in radians, as its settings files are."""
        return (
            self.unit == "angle" and host is not None and (host != "command_line" or self.name not in SCHOOL)
        )

    def _shown(self, values: list[float], host: Host | None) -> str:
        unit = {"body_lengths": " lengths", "angle": " radians"}.get(self.unit, "")
        if self.in_degrees(host):
            values, unit = [round(math.degrees(value), 1) for value in values], "°"
        return " to ".join(map(_figure, values)) + unit * any(values)


def _figure(value: float) -> str:
    return f"{value:,.10g}".replace("e+", "e").replace("e-0", "e-")


class _Settings(Protocol):
    def set(self, name: str, value: Value, /) -> None: ...
    def get(self, name: str, /) -> Value: ...


def fill(settings: _Settings, table: Table, values: Mapping[str, Any]) -> None:
    """Sets each control that `values` names on one of the engine's structs, and passes over other names."""
    for name, spec in table.items():
        if name in values:
            settings.set(name, spec.converted(values[name]))


def read(settings: _Settings, table: Table) -> dict[str, Value]:
    """Returns every control of one of the engine's structs, as `fill` takes them."""
    values = {name: settings.get(name) for name in table}
    choices = {
        name: spec.choices[integer(values[name], name)].name for name, spec in table.items() if spec.choices
    }
    return values | choices


def _spec(row: _engine.ControlSpec) -> ControlSpec:
    choices = tuple(Choice(*words) for words in row.choices)
    aliases = zip(get_args(Host), row.aliases, strict=True)
    return ControlSpec(
        name=row.name,
        label=row.label,
        group=row.group,
        help=row.help,
        kind=get_args(Kind)[row.kind],
        unit=get_args(Unit)[row.unit],
        default=choices[integer(row.initial, row.name)].name if choices else row.initial,
        optional=row.optional,
        limits=row.limits,
        slider=row.slider,
        keyable=row.keyable,
        choices=choices,
        hosts={host: alias or row.name for bit, (host, alias) in enumerate(aliases) if row.hosts >> bit & 1},
    )


def _with_variants(row: _engine.ControlSpec) -> ControlSpec:
    spec, hosts = _spec(row), enumerate(get_args(Host))
    variants = {host: _spec(row.in_host(1 << bit)) for bit, host in hosts if host in spec.hosts}
    return replace(spec, variants=variants)


def _table(rows: Iterable[_engine.ControlSpec]) -> Table:
    return MappingProxyType({row.name: _with_variants(row) for row in rows})


#: The settings of a `School`.
SCHOOL = _table(_engine.SchoolSettings.controls())
#: What `School.override` can change about one fish.
OVERRIDE = _table(_engine.FishOverride.controls())
#: The shapes that `School.set_shapes` takes.
SHAPE = _table(_engine.SchoolShape.controls())
#: The plain options of `School.set_bursts`.
BURST = _table(_engine.Bursts.controls())
#: The plain options of `Scene.grab`, which takes the three of the "Snapping" group as one `snap`.
GRAB = _table(_engine.GrabOptions.controls())
#: The options of `Scene.settle`. `Scene.scatter` takes them too.
SETTLE = _table(_engine.SettleOptions.controls())
#: The plain options of `Scene.scatter`.
SCATTER = _table(_engine.ScatterOptions.controls())
#: The plain options of `Scene.fill`, which also takes `friction` and `upright` from `SETTLE`.
FILL = _table(_engine.FillOptions.controls())
#: The plain options of `Scene.strew`.
STREW = _table(_engine.StrewOptions.controls())
#: The plain options of `Scene.erase` and `Scene.push_aside`.
DAB = _table(_engine.Dab.controls())
#: The plain options of `Scene.audit`.
AUDIT = _table(_engine.AuditOptions.controls())
