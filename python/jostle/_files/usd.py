"""A USD file, beneath a new layer that takes the edits."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from pxr import Ar, Sdf, Tf, Usd

from .._arguments import Floats, Integers
from .._layout.layout import Painted
from .._layout.model import Cycle, Model
from ..usd import stage as io
from ..usd._model_reading import model_of_stage
from ..usd._model_writing import model_definer
from .document import Document, Reading, absolute
from .usd_saving import export, plain_words

#: A result states in its custom layer data which form of edit it is. A layer that states none counts as 1.
_LAYER_VERSION = 1


@contextmanager
def _refusing(failure: str) -> Iterator[None]:
    """USD finds some faults of a file only when they are in its way. They are bad input like any other."""
    try:
        yield
    except Tf.ErrorException as error:
        raise ValueError(f"{failure}: {plain_words(error)}") from error
    except TypeError as error:  # A file may give any attribute any type, and USD hands that on.
        raise ValueError(f"{failure}: an attribute has a value of the wrong type ({error})") from error


class UsdDocument(Document):
    SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
    HAS_INSTANCERS = True

    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        with path.open("rb") as file:
            if (start := file.read(64)).startswith(
                (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            ):
                raise ValueError("USD cannot read a byte-order mark; save it as UTF-8 without one")
            if re.match(rb"#usda[^\r\n]*\r[^\n]", start):
                raise ValueError("USD cannot read lines that end in CR alone; save it with LF or CRLF")
        self._open(str(absolute(path)))

    @_refusing("USD cannot read it")
    def _open(self, path: str) -> None:
        if not (source := Sdf.Layer.FindOrOpen(path)):
            raise ValueError("USD cannot read it")
        marks = source.customLayerData.get("jostle")
        marks = marks if isinstance(marks, dict) else {}
        if (version := marks.get("version", _LAYER_VERSION)) != _LAYER_VERSION:
            raise ValueError(f"it is an edit of version {version}, but this Jostle reads {_LAYER_VERSION}")
        self._layer = Sdf.Layer.CreateAnonymous(".usda")
        # A stage takes its metadata from its root layer alone.
        for key in set(source.pseudoRoot.ListInfoKeys()) - {"subLayers", "subLayerOffsets", "documentation"}:
            self._layer.pseudoRoot.SetInfo(key, source.pseudoRoot.GetInfo(key))
        self._layer.subLayerPaths.append(path)
        self._layer.customLayerData = {
            **source.customLayerData,
            "jostle": {**marks, "version": _LAYER_VERSION},
        }
        self.stage = Usd.Stage.Open(self._layer, Ar.GetResolver().CreateDefaultContextForAsset(path))
        self.inputs += [Path(layer.realPath) for layer in self.stage.GetUsedLayers() if layer.realPath]
        self.states_unit, self.states_up = map(self.stage.HasAuthoredMetadata, ("metersPerUnit", "upAxis"))
        reading = self.reading
        self.rules = rules = io.StageRules(self.stage, reading.time)
        self._pieces = rules.pieces
        self.layout = io.read_layout(
            self.stage, reading.time, purpose=reading.purpose, subdivide=reading.subdivide
        )

    @_refusing("USD cannot move it")
    def movable(self, name: str) -> list[str]:
        return [self._pieces.mover(name)]

    def squaring(self, names: Sequence[str]) -> dict[str, Floats]:
        return io.squaring(self.stage, names, self.reading.time)

    @_refusing("USD cannot move it")
    def move(self, moves: Mapping[str, Floats]) -> None:
        io.move(self.stage, moves, self.reading.time)

    @_refusing("USD cannot remove it")
    def remove(self, names: Sequence[str]) -> None:
        io.remove(self.stage, names, self.reading.time)

    @_refusing("USD cannot copy it")
    def add(
        self, name: str, props: Sequence[io.Prop], which: Integers, matrices: Floats, instancer: bool = True
    ) -> str:
        time = self.reading.time
        return io.add_copies(
            self.stage, name, props, which, matrices, time, instancer=instancer, definer=model_definer
        )

    def painted(self, shape: str, mask: str) -> Painted:
        return io.painted(self.stage, shape, mask, self.reading.time, self.reading.subdivide)

    def hidden(self, pattern: str) -> dict[str, io.Layout]:
        reading = self.reading
        return io.read_hidden(self.stage, pattern, reading.time, reading.purpose, reading.subdivide)

    def animation(self) -> io.StageAnimation:
        return io.StageAnimation(self.stage, self.reading.time, self.reading.purpose, self.reading.subdivide)

    @_refusing("USD cannot read its looks")
    def model(self, cycle: Cycle | None = None) -> Model:
        # Its own session layer takes whatever the reading authors.
        stage, reading = Usd.Stage.Open(self._layer, self.stage.GetPathResolverContext()), self.reading
        stage.SetEditTarget(stage.GetSessionLayer())
        time, file = io.default_time(stage, reading.time), absolute(self.path)
        return model_of_stage(stage, file, self.layout, time, reading.purpose, reading.subdivide, cycle)

    def mark(self, names: Sequence[str], kind: str | None, marked: bool) -> None:
        if kind is None:
            io.set_fixed(self.stage, names, marked)
        else:
            faults = [(unit, kind) for name in names for unit in self.movable(name)]
            io.set_meant(self.stage, faults, marked, io.default_time(self.stage, self.reading.time))

    def save(self, path: Path) -> None:
        export(self._layer, path, self.beside(path))
