"""A glTF file. An edit changes the moved nodes, and nothing else."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .._arguments import Floats, Integers
from .._layout import Geometry, Prop
from .._layout.layout import MAX_OBJECTS, MAX_TRIANGLES, Painted, check_limit, lineage
from .._layout.matrices import affine, quaternion, turns_scales_and_rests
from .._layout.model import Cycle, Model, Part
from .document import Document, Reading, read_bytes
from .gltf_animation import Drivers
from .gltf_data import SUFFIXES, GltfData, Json
from .gltf_editing import Editor
from .gltf_extensions import check_required
from .gltf_looks import LookWriter
from .gltf_marks import GltfRules, marks_of, set_marks
from .gltf_meshes import has_surface, posed, read_paint, read_primitives
from .gltf_models import model_of_nodes
from .gltf_nodes import Nodes
from .gltf_rigs import RiggedLayout, Rigs
from .gltf_saving import save
from .gltf_transforms import PARTS
from .rest_pose import RestPose


@contextmanager
def _reading() -> Iterator[None]:
    """The JSON is not checked beforehand, so its faults show as Python's own errors."""
    try:
        with np.errstate(all="ignore"):  # Layout names the shapes whose matrices overflow
            yield
    except KeyError as error:
        raise ValueError(f"it is not valid glTF: {error} is missing or unknown") from error
    except (TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise ValueError(f"it is not valid glTF: a value has the wrong type or size ({error})") from error


class GltfDocument(Document):
    SUFFIXES = SUFFIXES

    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        with _reading():
            self._data = GltfData(path, read_bytes(path))
            check_required(self._data.json)
            self.inputs += [file for _, file in self._data.links]
            self._nodes = Nodes(self._data)
            self._named, self._drivers = self._nodes.named, Drivers(self._nodes)
            self.rules = rules = GltfRules(self, {name: self._node(name) for name in self._named})
            self.layout = self._layout = self._lay_out()
            self._editor = Editor(self._nodes, self._drivers)
            self._rigs = Rigs(self._nodes, self._layout, self._editor.single_root)
            rules.rigged = self._rigs.pieces()

    def _node(self, name: str) -> Json:
        return self._nodes[self._named[name]]

    def _lay_out(self) -> RiggedLayout:
        data, rest = self._data, self._nodes.rest
        meshes: list[Geometry] = []
        known: dict[object, int] = {}
        matrices: dict[str, Floats] = {}
        indices, skipped, triangles = [], [], 0
        for index in self._nodes.drawing():
            node = self._nodes[index]
            mesh, weights = data.item("meshes", node["mesh"]), rest.weights(index)
            if (key := (node["mesh"], weights, node.get("skin"))) not in known:
                known[key] = len(meshes)
                meshes.append(posed(read_primitives(data, mesh), weights, rest.joints(index)))
                triangles += len(meshes[-1].triangles)
                check_limit(triangles, MAX_TRIANGLES, "distinct triangles")
            if not all(map(has_surface, mesh["primitives"])):
                skipped.append(f"{self._nodes.names[index]}: its lines and points have no surface")
            if len(meshes[known[key]].triangles):
                placings = rest.placings(index)
                check_limit(len(matrices) + len(placings), MAX_OBJECTS, "objects")
                matrices |= placings
                indices += [known[key]] * len(placings)
        if (others := len(data.json.get("scenes", ())) - 1) > 0:
            skipped.append(f"scenes: only the default one is read, and there are {others} more")
        skipped += dict.fromkeys(
            f"{file.name}: the file is missing" for _, file in data.links if not file.exists()
        )
        assets: dict[str, int] = {}
        return RiggedLayout(
            meshes,
            list(matrices),
            np.array(indices, np.int64),
            np.array(list(matrices.values())).reshape(-1, 4, 4),
            np.array([assets.setdefault(self.rules.asset(name), len(assets)) for name in matrices], np.int64),
            skipped,
            single_precision=True,
        )

    def model(self, cycle: Cycle | None = None) -> Model:
        with _reading():
            return model_of_nodes(self._nodes, set(self.layout.names), cycle)

    def animation(self) -> RestPose:
        nodes, changed = self._nodes, self._drivers.changed

        def is_changed(index: int) -> bool:
            movers = (one for joint in nodes.skinned.get(index, ()) for one in nodes.above(joint))
            return index in changed or not changed.isdisjoint(movers)

        animation = RestPose(
            {name: nodes.rest.world(index) for name, index in self._named.items()},
            [name for name, index in self._named.items() if is_changed(index)],
            "glTF",
        )
        animation.schools = [name for name in self._named if marks_of(self._node(name)).get("school")]
        return animation

    def movable(self, name: str) -> list[str]:
        """A skinned mesh goes where its joints do, and so does all else that they bend or hold."""
        if name not in self._named and name not in self._layout.joined:
            raise ValueError(f"{name} is a GPU instance, which cannot be moved by itself in glTF")
        return [self._rigs.unit(name)]

    def move(self, moves: Mapping[str, Floats]) -> None:
        movers: dict[int, str] = {}
        tops = [(top, name) for name in moves for top in self._rigs.tops(name)]
        for top, name in sorted(tops, key=lambda pair: len(self._nodes.above(pair[0]))):
            other = next((movers[one] for one in self._nodes.above(top) if one in movers), None)
            if other is None:
                movers[top] = name
            elif not np.allclose(moves[name], moves[other]):
                raise ValueError(f"{name} and {other} share joints, so they cannot be moved apart")
        for top, name in movers.items():
            self._editor.move(top, moves[name], name)

    def remove(self, names: Sequence[str]) -> None:
        joined = self._layout.joined
        self._editor.remove({self._named[one] for name in names for one in joined.get(name, [name])})

    def add(
        self, name: str, props: Sequence[Prop], which: Integers, matrices: Floats, instancer: bool = True
    ) -> str:
        editor, looks = self._editor, LookWriter(self._data)
        tops = {k: self._rigs.tops(prop.source) for k, prop in enumerate(props) if prop.source}
        meshes, inner = {}, np.tile(np.eye(4), (len(props), 1, 1))
        for k in np.unique(which).tolist():
            if k in tops:
                inner[k] = affine(offset=-np.array(props[k].origin)) @ editor.space_of_copy(tops[k])
            else:
                model = props[k].model or Model((Part.of(props[k].name, props[k].geometry),))
                meshes[k] = looks.mesh(props[k].name, model.parts)
        self.notes += looks.notes
        worlds, children = matrices @ inner[which], []
        turns, scales, rests = turns_scales_and_rests(worlds[:, :3, :3])
        signs = np.diagonal(rests, axis1=1, axis2=2)
        is_plain = (np.abs(rests) == np.eye(3)).all(axis=(1, 2))
        placings = zip(
            worlds[:, :3, 3].tolist(), quaternion(turns).tolist(), (scales * signs).tolist(), strict=True
        )
        for number, (k, pose) in enumerate(zip(which.tolist(), placings, strict=True)):
            index = editor.copy(tops[k]) if k in tops else self._data.append("nodes", {"mesh": meshes[k]})
            node = self._nodes[index]
            for key in ("matrix", *PARTS):
                node.pop(key, None)
            node["name"] = f"{props[k].name}_{number}"
            if "children" in node and isinstance(node.get("extras", {}), dict):
                set_marks(node, prop=True)
            if is_plain[number]:
                node.update(zip(PARTS, pose, strict=True))
            children.append(index if is_plain[number] else editor.hold(index, worlds[number]))
        return editor.add_to_scene({"name": name, "children": children})

    def painted(self, shape: str, mask: str) -> Painted:
        with _reading():
            mesh = self._data.item("meshes", self._node(shape.partition("[")[0])["mesh"])
            return Painted(read_paint(self._data, mesh, mask, shape))

    def mark(self, names: Sequence[str], kind: str | None, marked: bool) -> None:
        for name in (one for unit in names for one in self._layout.joined.get(unit, [unit])):
            if name not in self._named:
                raise ValueError(f"{name} is a GPU instance, which cannot be marked by itself in glTF")
            node = self._node(name)
            if kind is not None:
                kinds = {one for own, one in self.rules.meant() if own == name} if marks_of(node) else set()
                set_marks(node, meant=sorted(kinds | {kind} if marked else kinds - {kind}))
            elif marked:
                set_marks(node, fixed=True)
            else:
                for above in lineage(name)[:-1]:
                    if marks_of(self._node(above)).get("fixed"):
                        raise ValueError(f"{name} is fixed as a part of {above}, so clear the mark of that")
                for row in self.layout.rows(name):
                    for step in set(lineage(self.layout.names[row])) & self._named.keys():
                        set_marks(self._node(step), fixed=False)

    def save(self, path: Path) -> None:
        with _reading():
            save(self._data, path)
