"""The fish of a baked school: one skinned mesh, and for each fish a skeleton that it is bound to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._files.gltf_data import GltfData, Json
from .._files.gltf_looks import Attributes, LookWriter
from .._fish_body import FishBody
from .._fish_look import FishLook
from .._layout.matrices import affine
from .._school import School
from ._keys import Clip, Conversion

_PIVOTS = np.array(FishBody.JOINT_PIVOTS)
_ROOT = FishBody.JOINT_PARENTS.index(-1)
#: Weights in these steps add up to exactly 1 as floats. Otherwise a mesh far from the origin is torn.
_WEIGHT_STEPS = 2**16


def _primitives(looks: LookWriter, look: FishLook) -> Iterator[Json]:
    body = look.body
    all_weights, all_shapes = body.skin_weights(), body.morph_targets()
    for part, first, end in zip(look.parts, look.firsts, look.firsts[1:], strict=False):
        weights, shapes = all_weights[first:end], all_shapes[:, first:end]
        # glTF wants joint 0 wherever a weight is 0, and some engines read only the first weights.
        order = np.argsort(-weights, axis=1, kind="stable")
        shares = np.round(np.take_along_axis(weights, order, axis=1) * _WEIGHT_STEPS) / _WEIGHT_STEPS
        shares[:, 0] += 1 - shares.sum(axis=1)
        skin: Attributes = {"JOINTS_0": np.where(shares > 0, order, 0).astype(np.uint8), "WEIGHTS_0": shares}
        targets: list[Attributes] = []
        for k, points in enumerate(shapes):
            target = {"POSITION": points - part.points}
            if part.normals is not None:
                target["NORMAL"] = body.morph_normals(k, part.corners + first, part.normals) - part.normals
            targets.append(target)
        yield from looks.primitives(part, skin, targets)


def _skeleton(data: GltfData, fish: str) -> list[int]:
    """Returns new nodes, in the order of `FishBody.JOINT_NAMES`."""
    joints = [data.append("nodes", {"name": f"{fish}_{name}"}) for name in FishBody.JOINT_NAMES]
    for k, parent in enumerate(FishBody.JOINT_PARENTS):
        if parent >= 0:
            data.item("nodes", joints[k])["translation"] = (_PIVOTS[k] - _PIVOTS[parent]).tolist()
            data.item("nodes", joints[parent]).setdefault("children", []).append(joints[k])
    return joints


class FishTracks:
    """Records the fish that are shown, frame by frame, and then writes them."""

    def __init__(self, school: School, look: FishLook, conversion: Conversion) -> None:
        self._school, self._look, self._conversion = school, look, conversion
        self._ids = np.zeros(0, np.int64)
        self._frames: dict[str, list[NDArray[Any]]] = defaultdict(list)

    def record(self, time: float) -> None:
        now = self._school.at(time)
        self._ids = ids = now.ids[now.visible]
        sizes = np.repeat(now.lengths[ids, None], 3, axis=1)
        turns, weights = self._look.body.skin_poses(self._school.postures(time)[ids])
        rows = self._conversion.placings(now.positions[ids], now.orientations[ids], sizes)
        rows |= {"turns": turns.astype(np.float32), "weights": weights.astype(np.float32)}
        for key, values in rows.items():
            self._frames[key].append(values)

    def write(self, data: GltfData, looks: LookWriter, clip: Clip, name: str) -> list[int]:
        """Returns the node that holds the fish, unless there are none. `name` is the mesh's."""
        if not len(self._ids):
            return []
        tracks = {key: np.stack(self._frames.pop(key), axis=1) for key in list(self._frames)}
        morphs = self._look.body.morph_names
        mesh: Json = {"name": name, "primitives": list(_primitives(looks, self._look))}
        mesh |= {"weights": [0] * len(morphs), "extras": {"targetNames": morphs}} if morphs else {}
        index = data.append("meshes", mesh)
        binding = data.add_accessor(np.array([affine(offset=-pivot).T for pivot in _PIVOTS]))
        fish, bodies, skeletons = list[int](), [], []
        # Blender makes an armature of each node that a skin calls its skeleton, and updates the whole scene
        # for each. With one for the school, it imports 300 fish several times as fast.
        group = data.append("nodes", {"name": "Fish", "children": fish})
        randoms, scales = self._school.randoms[self._ids].tolist(), tracks["scale"][:, 0].tolist()
        for id, random, scale in zip(self._ids.tolist(), randoms, scales, strict=True):
            own, extras = f"{name}_{id}", {"extras": {"id": id, "random": random}}
            joints = _skeleton(data, own)
            skin = {"name": own, "joints": joints, "skeleton": group, "inverseBindMatrices": binding}
            body = {"name": f"{own}_Mesh", "mesh": index, "skin": data.append("skins", skin)}
            bodies.append(data.append("nodes", body | extras))
            node = {"name": own, "children": [joints[_ROOT], bodies[-1]], "scale": scale}
            fish.append(data.append("nodes", node | extras))
            skeletons.append(joints)
        clip.key(fish, {path: tracks[path] for path in ("translation", "rotation")})
        for k, nodes in enumerate(zip(*skeletons, strict=True)):
            clip.key(nodes, {"rotation": tracks["turns"][:, :, k]})
        if morphs:
            clip.key(bodies, {"weights": tracks["weights"]})
        return [group]
