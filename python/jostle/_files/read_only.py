"""FBX, STL and PLY, which are read through libraries and are never written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

import numpy as np

from .._arguments import Floats, Integers
from .._layout import Layout, Prop
from .._layout.animation import Animation
from .._layout.model import Cycle, Model
from . import fbx, stl_and_ply
from .apart import read_apart
from .document import Document, Reading
from .rest_pose import RestPose


class ReadOnlyDocument(Document):
    SUFFIXES = ()

    def check_editable(self) -> NoReturn:
        raise ValueError(
            f"{self.path}: Jostle reads {self.path.suffix[1:].upper()} files, but cannot write them; "
            "export the scene as USD, glTF or OBJ to edit it"
        )

    def move(self, moves: Mapping[str, Floats]) -> NoReturn:
        self.check_editable()

    def remove(self, names: Sequence[str]) -> NoReturn:
        self.check_editable()

    def add(
        self, name: str, props: Sequence[Prop], which: Integers, matrices: Floats, instancer: bool = True
    ) -> NoReturn:
        self.check_editable()

    def painted(self, shape: str, mask: str) -> NoReturn:
        self.check_editable()

    def mark(self, names: Sequence[str], kind: str | None, marked: bool) -> NoReturn:
        self.check_editable()

    def save(self, path: Path) -> NoReturn:
        self.check_editable()


class FbxDocument(ReadOnlyDocument):
    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        self.layout, self._worlds, self._animated = read_apart(fbx.read_scene, path)

    def animation(self) -> Animation:
        return RestPose(self._worlds, self._animated, "FBX")

    def model(self, cycle: Cycle | None = None) -> Model:
        return read_apart(fbx.read_parts, self.path, cycle)


class StlOrPlyDocument(ReadOnlyDocument):
    HAS_UNITS = False
    USUAL_UP = None

    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        self._model = read_apart(stl_and_ply.read_solids, path)
        names = [part.name for part in self._model.parts]
        meshes = [part.geometry() for part in self._model.parts]
        rows, matrices = np.arange(len(names)), np.tile(np.eye(4), (len(names), 1, 1))
        self.layout = Layout(meshes, names, rows, matrices, rows, single_precision=True)

    def model(self, cycle: Cycle | None = None) -> Model:
        if cycle:
            raise ValueError("this file holds no animation that can be read")
        return self._model
