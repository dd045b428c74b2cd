"""A glTF file. An edit changes the moved nodes, and nothing else."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._arguments import Floats, Integers
from .._layout import Geometry, Layout, Prop
from .._layout.layout import MAX_DEPTH, MAX_OBJECTS, MAX_TRIANGLES, Painted, check_limit, grouped, lineage
from .._layout.matrices import (
    affine,
    compose,
    in_space,
    quaternion,
    turns_scales_and_rests,
)
from .document import Document, Reading, UniqueNames, read_bytes
from .gltf_animation import RestPose
from .gltf_data import GltfData, Json
from .gltf_marks import GltfRules, marks_of, set_marks
from .gltf_meshes import has_surface, read_mesh, read_paint
from .gltf_transforms import PARTS, local_matrices, local_matrix, poses, set_local

#: In the extras of a node that only holds a move. Such a node is no part of anything's name.
_HOLDER = {"jostle": {"version": 1}}


class _Node(NamedTuple):
    name: str
    parent: int | None
    world: Floats


def _is_holder(node: Json) -> bool:
    return node.get("extras") == _HOLDER and "mesh" not in node


class GltfDocument(Document):
    SUFFIXES = (".gltf", ".glb")

    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        try:
            with np.errstate(all="ignore"):  # Layout names the shapes whose matrices overflow
                self._data = GltfData(path, read_bytes(path))
                self.inputs += self._data.files()
                self._walk()
                self.rules = GltfRules(self, {name: self._node(k) for name, k in self._named.items()})
                self.layout = self._lay_out()
        except KeyError as error:
            raise ValueError(f"it is not valid glTF: {error} is missing or unknown") from error
        except (TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
            raise ValueError(f"it is not valid glTF: a value has the wrong type or size ({error})") from error

    def _node(self, index: int) -> Json:
        return self._data.item("nodes", index)

    def _walk(self) -> None:
        data = self._data
        self._unique = unique = UniqueNames()
        if data.json.get("scenes"):
            self._roots = data.item("scenes", data.json.get("scene", 0)).setdefault("nodes", [])
        else:
            nodes = data.json.get("nodes", [])
            children = {child for node in nodes for child in node.get("children", ())}
            self._roots = [index for index in range(len(nodes)) if index not in children]
        self._named: dict[str, int] = {}
        #: By a node's index: its name, its parent and its depth.
        found: dict[int, tuple[str, int | None, int]] = {}
        pending: list[tuple[int, int | None, int]] = [(index, None, 0) for index in reversed(self._roots)]
        while pending:
            index, parent, depth = pending.pop()
            check_limit(depth, MAX_DEPTH, "levels of nesting")
            node, name = self._node(index), "" if parent is None else found[parent][0]
            if index in found:
                raise ValueError(f"nodes[{index}] has two parents, or is its own ancestor")
            if node.get("extensions", {}).get("KHR_node_visibility", {}).get("visible") is False:
                continue
            if not _is_holder(node):
                own = node.get("name") or ("mesh" in node and data.item("meshes", node["mesh"]).get("name"))
                name = unique(str(own or f"node{index}"), name)
                self._named[name] = index
            found[index] = name, parent, depth
            pending += [(child, index, depth + 1) for child in reversed(node.get("children", []))]
        # The last row stands for the world.
        worlds = local_matrices([*map(self._node, found), {}])
        rows = {index: row for row, index in enumerate([*found, None])}
        parents = np.array([rows[parent] for _, parent, _ in found.values()], np.int64)
        for level in grouped(np.array([depth for *_, depth in found.values()], np.int64)).values():
            worlds[level] = compose(worlds[parents[level]], worlds[level])
        self._nodes = {k: _Node(name, parent, worlds[rows[k]]) for k, (name, parent, _) in found.items()}
        targets = [
            channel["target"]
            for animation in data.json.get("animations", ())
            for channel in animation["channels"]
        ]
        self._animated = {target.get("node") for target in targets if target["path"] in PARTS}
        self._morphed = {target.get("node") for target in targets if target["path"] == "weights"}

    def _joints(self, node: Json) -> Floats | None:
        if "skin" not in node:
            return None
        skin = self._data.item("skins", node["skin"])
        worlds = np.array([self._nodes[joint].world for joint in skin["joints"]])
        if "inverseBindMatrices" not in skin:
            return worlds
        inverses = self._data.accessor(skin["inverseBindMatrices"], 16)[: len(worlds)]
        return compose(worlds, inverses.reshape(-1, 4, 4).swapaxes(1, 2))

    def _instances(self, node: Json) -> Floats | None:
        if not (
            attributes := node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes")
        ):
            return None
        count = self._data.item("accessors", next(iter(attributes.values())))["count"]
        check_limit(count, MAX_OBJECTS, "objects")
        offset, turn, scale = (
            self._data.accessor(attributes[part.upper()], len(blank), count)
            if part.upper() in attributes
            else np.tile(np.array(blank, np.float64), (count, 1))
            for part, blank in PARTS.items()
        )
        return poses(offset, turn, scale)

    def _lay_out(self) -> Layout:
        meshes: list[Geometry] = []
        known: dict[object, int] = {}
        names: list[str] = []
        indices, matrices, skipped, triangles = [], [np.zeros((0, 4, 4))], [], 0
        for index, (name, _, world) in self._nodes.items():
            if "mesh" not in (node := self._node(index)):
                continue
            mesh = self._data.item("meshes", node["mesh"])
            weights = node.get("weights") or mesh.get("weights") or ()
            if (key := (node["mesh"], tuple(weights), node.get("skin"))) not in known:
                known[key] = len(meshes)
                meshes.append(read_mesh(self._data, mesh, weights, self._joints(node)))
                triangles += len(meshes[-1].triangles)
                check_limit(triangles, MAX_TRIANGLES, "distinct triangles")
            if not all(map(has_surface, mesh["primitives"])):
                skipped.append(f"{name}: its lines and points have no surface")
            if not len(meshes[known[key]].triangles):
                continue
            placed = np.eye(4) if "skin" in node else world  # its joints place a skinned mesh
            instances = self._instances(node)
            matrices.append(placed[None] if instances is None else compose(placed, instances))
            check_limit(len(names) + len(matrices[-1]), MAX_OBJECTS, "objects")
            names += [name] if instances is None else [f"{name}[{k}]" for k in range(len(instances))]
            indices += [known[key]] * len(matrices[-1])
        if (others := len(self._data.json.get("scenes", ())) - 1) > 0:
            skipped.append(f"scenes: only the default one is read, and there are {others} more")
        assets: dict[str, int] = {}
        return Layout(
            meshes,
            names,
            np.array(indices, np.int64),
            np.concatenate(matrices),
            np.array([assets.setdefault(self.rules.asset(name), len(assets)) for name in names], np.int64),
            skipped,
            single_precision=True,
        )

    def animation(self) -> RestPose:
        animated = self._animated | self._morphed
        return RestPose(
            {name: self._nodes[k].world for name, k in self._named.items()},
            [name for name, k in self._named.items() if k in animated or "skin" in self._node(k)],
        )

    def movable(self, name: str) -> list[str]:
        """A skinned mesh goes where its joints do, so what moves must hold them too."""
        if name not in self._named:
            raise ValueError(f"{name} is a GPU instance, which cannot be moved by itself in glTF")
        nodes = (
            self._node(self._named[self.layout.names[row].partition("[")[0]])
            for row in self.layout.rows(name)
        )
        skins = {node["skin"] for node in nodes if "skin" in node}
        joints = [self._nodes[k].name for skin in skins for k in self._data.item("skins", skin)["joints"]]
        for above in reversed(lineage(name)):
            if all(above in lineage(joint) for joint in joints):
                return [above]
        raise ValueError(f"{name} is skinned, and cannot be moved: no node holds both it and its joints")

    def _holders(self, child: Json, move: Floats) -> list[Json]:
        """New nodes that together make `move`, from the inside out. Shear takes two."""
        inner, outer = (
            {"name": f"{child.get('name', 'node')} offset", "extras": copy.deepcopy(_HOLDER)}
            for _ in range(2)
        )
        if set_local(inner, move):
            return [inner]
        left, stretch, right = np.linalg.svd(move[:3, :3])
        set_local(inner, affine(right))
        set_local(outer, affine(left * stretch, move[:3, 3]))
        return [inner, outer]

    def _hold(self, index: int, move: Floats) -> int:
        """Puts a node beneath new ones that move it, and returns the outermost."""
        for holder in self._holders(self._node(index), move):
            index = self._data.append("nodes", holder | {"children": [index]})
        return index

    def move(self, moves: Mapping[str, Floats]) -> None:
        for name, move in moves.items():
            index = self._named[name]
            parent = self._nodes[index].parent
            if index in self._animated and parent is not None and _is_holder(self._node(parent)):
                index, parent = parent, self._nodes[parent].parent
            local = in_space(move, np.eye(4) if parent is None else self._nodes[parent].world, name)
            if index in self._animated or not set_local(
                self._node(index), local @ local_matrix(self._node(index))
            ):
                outer = self._hold(index, local)
                scenes = [scene.get("nodes", []) for scene in self._data.json.get("scenes", ())]
                for siblings in scenes if parent is None else [self._node(parent)["children"]]:
                    siblings[:] = [outer if sibling == index else sibling for sibling in siblings]

    def _strip(self, index: int) -> None:
        node = self._node(index)
        for child in node.get("children", ()):
            self._strip(child)
        for key in ("mesh", "skin", "weights", "camera", "extensions"):
            node.pop(key, None)

    def remove(self, names: Sequence[str]) -> None:
        """The nodes stay, empty and in no scene, since an extension may refer to any node by its index."""
        going = {self._named[name] for name in names}
        for index in going:
            self._strip(index)
        lists = [(node, "children") for node in self._data.json["nodes"]] if going else []
        for holder, key in lists + [(scene, "nodes") for scene in self._data.json.get("scenes", ())]:
            if not going.isdisjoint(holder.get(key, ())):
                holder[key] = [index for index in holder[key] if index not in going]
                if not holder[key]:  # glTF allows no empty list
                    del holder[key]

    def _copy(self, index: int) -> int:
        """A node and all beneath it, sharing their meshes."""
        node = {key: value for key, value in self._node(index).items() if key not in ("children", "camera")}
        if "skin" in node:
            raise ValueError(f"{self._nodes[index].name} is skinned, and cannot be copied")
        if not _is_holder(node):
            set_marks(node, fixed=False, meant=[])
        if children := [self._copy(child) for child in self._node(index).get("children", ())]:
            node["children"] = children
        return self._data.append("nodes", node)

    def add(
        self, name: str, props: Sequence[Prop], which: Integers, matrices: Floats, instancer: bool = True
    ) -> str:
        meshes = {k: self._data.add_mesh(p.name, *p.geometry) for k, p in enumerate(props) if not p.source}
        inner = [
            affine(offset=-np.array(p.origin)) @ self._nodes[self._named[p.source]].world
            if p.source
            else np.eye(4)
            for p in props
        ]
        worlds, children = matrices @ np.array(inner)[which], []
        turns, scales, rests = turns_scales_and_rests(worlds[:, :3, :3])
        signs = np.diagonal(rests, axis1=1, axis2=2)
        is_plain = (np.abs(rests) == np.eye(3)).all(axis=(1, 2))
        placings = zip(
            worlds[:, :3, 3].tolist(), quaternion(turns).tolist(), (scales * signs).tolist(), strict=True
        )
        for number, (k, pose) in enumerate(zip(which.tolist(), placings, strict=True)):
            source = props[k].source
            index = (
                self._copy(self._named[source]) if source else self._data.append("nodes", {"mesh": meshes[k]})
            )
            node = self._node(index)
            for key in ("matrix", *PARTS):
                node.pop(key, None)
            node["name"] = f"{props[k].name}_{number}"
            if "children" in node and isinstance(node.get("extras", {}), dict):
                set_marks(node, prop=True)
            if is_plain[number]:
                node.update(zip(PARTS, pose, strict=True))
            children.append(index if is_plain[number] else self._hold(index, worlds[number]))
        self._roots.append(self._data.append("nodes", {"name": name, "children": children}))
        return self._unique(name)

    def painted(self, shape: str, mask: str) -> Painted:
        mesh = self._data.item("meshes", self._node(self._named[shape.partition("[")[0]])["mesh"])
        return Painted(read_paint(self._data, mesh, mask, shape))

    def mark(self, names: Sequence[str], kind: str | None, marked: bool) -> None:
        for name in names:
            if name not in self._named:
                raise ValueError(f"{name} is a GPU instance, which cannot be marked by itself in glTF")
            node = self._node(self._named[name])
            if kind is not None:
                kinds = {one for own, one in self.rules.meant() if own == name} if marks_of(node) else set()
                set_marks(node, meant=sorted(kinds | {kind} if marked else kinds - {kind}))
            elif marked:
                set_marks(node, fixed=True)
            else:
                for above in lineage(name)[:-1]:
                    if marks_of(self._node(self._named[above])).get("fixed"):
                        raise ValueError(f"{name} is fixed as a part of {above}, so clear the mark of that")
                for row in self.layout.rows(name):
                    for step in set(lineage(self.layout.names[row])) & self._named.keys():
                        set_marks(self._node(self._named[step]), fixed=False)

    def save(self, path: Path) -> None:
        self._data.save(path)
