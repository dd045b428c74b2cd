"""The marks in the extras of a glTF node. Saved files hold these keys, and docs/files.md lists them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .._layout.layout import lineage
from .document import Document, MovableRules
from .gltf_data import Json

_KEY, _VERSION = "jostle", 1


def marks_of(node: Json) -> Json:
    extras = node.get("extras")
    marks = extras.get(_KEY) if isinstance(extras, dict) else None
    return marks if isinstance(marks, dict) else {}


def set_marks(node: Json, **values: object) -> None:
    """A value that is false or empty takes its mark away. Copies share extras, so those are made anew."""
    marks = {key: value for key, value in (marks_of(node) | values).items() if value and key != "version"}
    if not isinstance(extras := node.get("extras", {}), dict):
        if marks:
            raise ValueError(
                f"{node.get('name', 'a node')} cannot be marked, because its extras are no object"
            )
    elif marks or _KEY in extras:
        node["extras"] = {key: value for key, value in extras.items() if key != _KEY}
        node["extras"] |= {_KEY: {"version": _VERSION} | marks} if marks else {}


class GltfRules(MovableRules):
    def __init__(self, document: Document, nodes: Mapping[str, Json]) -> None:
        super().__init__(document)
        self._marks = {name: marks for name, node in nodes.items() if (marks := marks_of(node))}
        self._props = {name for name, marks in self._marks.items() if marks.get("prop")}
        #: For each shape that a skeleton bends or holds, the name of all that moves with it.
        self.rigged: Mapping[str, str] = {}

    def _marked(self, key: str) -> Json:
        for name, marks in self._marks.items():
            if (version := marks.get("version", _VERSION)) != _VERSION:
                raise ValueError(f"{name} has marks of version {version}, but this Jostle reads {_VERSION}")
        return {name: marks[key] for name, marks in self._marks.items() if marks.get(key)}

    def asset(self, shape: str) -> str:
        own = self.rigged.get(shape, shape)
        return next((step for step in lineage(shape) if step in self._props), own) if self._props else own

    def fixed(self, shapes: Iterable[str]) -> list[str]:
        fixed = self._marked("fixed").keys()
        return [shape for shape in shapes if not fixed.isdisjoint(lineage(shape))] if fixed else []

    def meant(self) -> list[tuple[str, str]]:
        marked = self._marked("meant")
        for name in (name for name, kinds in marked.items() if not isinstance(kinds, list)):
            raise ValueError(f"the faults that are meant for {name} are no list")
        return [(name, str(kind)) for name, kinds in marked.items() for kind in kinds]
