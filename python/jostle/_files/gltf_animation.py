"""What drives the nodes of a glTF file, and how one of its animations poses them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from .._arguments import Floats
from .._layout.matrices import unit_rows
from .._layout.model import Cycle
from .gltf_data import WIDTHS, GltfData, Json, objects_in
from .gltf_nodes import Nodes, Pose
from .gltf_transforms import PARTS

#: A JSON pointer to something that changes a shape. KHR_interactivity may give a variable for the index.
_POINTER = re.compile(
    r"/(nodes|meshes)/([^/]+)/(?:.*/)?(translation|rotation|scale|matrix|weights|visible)\b(?:/(\d+))?"
)
#: On a node, these put others in its place or move it, by transforms of their own.
_OWN_TRANSFORMS = {"MSFT_lod", "AGI_articulations"}


def _pointer(target: Json) -> str:
    """Returns a channel's target in the form of KHR_animation_pointer, whichever form it has."""
    if "node" in target and target["path"] != "pointer":
        return f"/nodes/{target['node']}/{target['path']}"
    return str(target.get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer"))


def _meant(nodes: Nodes, pointer: str) -> Iterator[tuple[int, str, str | None]]:
    """Yields each node that a pointer may change, the property, and the element if it is just one."""
    if match := _POINTER.match(pointer):
        kind, index, key, element = match.groups()
        if kind == "meshes":
            found = [
                k for k in nodes.drawing() if str(nodes[k]["mesh"]) == index and "weights" not in nodes[k]
            ]
        else:
            found = [int(index)] if index.isdecimal() else list(nodes.parents)
        yield from ((one, key, element) for one in found)


def _targets(data: GltfData) -> list[Json]:
    return [channel["target"] for one in data.json.get("animations", ()) for channel in one["channels"]]


class Drivers:
    """What sets the nodes' properties, besides the file's own values.

    Attributes:
        changed: The nodes whose place, shape or visibility an animation or a behaviour graph may change.
        placed: Those whose own transform must stay as it is, since something else sets it or relies on it.
    """

    def __init__(self, nodes: Nodes) -> None:
        pointers = set(map(_pointer, _targets(nodes.data)))
        for item in objects_in(nodes.data.json.get("extensions", {})):
            values = (
                one for value in item.values() for one in (value if isinstance(value, list) else [value])
            )
            pointers |= {value for value in values if isinstance(value, str)}
        found = {(index, key) for pointer in pointers for index, key, _ in _meant(nodes, pointer)}
        self.changed = {index for index, _ in found}
        self.placed = {index for index, key in found if key in (*PARTS, "matrix")}
        self.placed |= {
            k for k in nodes.parents if not _OWN_TRANSFORMS.isdisjoint(nodes[k].get("extensions", ()))
        }


def forget_channels(nodes: Nodes, emptied: Collection[int]) -> None:
    """Aims at nothing those channels that need a mesh or an extension which some nodes have lost."""
    for target in _targets(nodes.data):
        steps = _pointer(target).split("/")
        if (
            steps[1:2] == ["nodes"]
            and steps[2].isdecimal()
            and int(steps[2]) in emptied
            and steps[3] not in PARTS
        ):
            target.clear()
            target["path"] = "weights"


def _between(before: Floats, after: Floats, shares: Floats) -> Floats:
    """Turns evenly from one quaternion to another, the short way."""
    cosines = (before * after).sum(axis=1, keepdims=True)
    turns = np.arccos(np.minimum(np.abs(cosines), 1)) / np.pi
    first, second = (part * np.sinc(part * turns) for part in (1 - shares, shares))
    return unit_rows(first * before + second * np.where(cosines < 0, -after, after))


def _sampled(data: GltfData, sampler: Json, times: Floats, is_turn: bool) -> Floats:
    """Returns a row for each time. Before the first key and after the last, it holds."""
    keys, kind = data.accessor(sampler["input"], 1)[:, 0], sampler.get("interpolation", "LINEAR")
    values = data.accessor(sampler["output"], WIDTHS[data.item("accessors", sampler["output"])["type"]])
    per_key = 3 if kind == "CUBICSPLINE" else 1
    if not len(keys) or len(values) % (per_key * len(keys)):
        raise ValueError(f"its animation has {len(values)} values for {len(keys)} times")
    values = values.reshape(len(keys), per_key, -1)
    low = np.maximum(np.searchsorted(keys, times, side="right") - 1, 0)
    high = np.minimum(low + 1, len(keys) - 1)
    spans = (keys[high] - keys[low])[:, None]
    t = np.clip((times - keys[low])[:, None] / np.where(spans > 0, spans, np.inf), 0, 1)
    if kind == "CUBICSPLINE":
        ease = t * t * (3 - 2 * t)
        bends = spans * t * (1 - t) * ((1 - t) * values[low, 2] - t * values[high, 0])
        return np.asarray((1 - ease) * values[low, 1] + ease * values[high, 1] + bends)
    before, after, t = values[low, 0], values[high, 0], t * (kind != "STEP")
    return _between(before, after, t) if is_turn else np.asarray((1 - t) * before + t * after)


def _chosen(data: GltfData, name: str | None) -> Json:
    animations: list[Json] = data.json.get("animations", [])
    if not animations:
        raise ValueError("it holds no animation")
    names = [str(one.get("name", k)) for k, one in enumerate(animations)]
    if name is not None and name not in names:
        raise ValueError(f"it has no animation called {name}; it has {', '.join(names)}")
    return animations[0 if name is None else names.index(name)]


def cycle_poses(nodes: Nodes, cycle: Cycle) -> list[Pose]:
    """Returns the nodes at even steps through one loop of an animation."""
    data = nodes.data
    animation = _chosen(data, cycle.name)
    keys = np.concatenate([data.accessor(one["input"], 1)[:, 0] for one in animation["samplers"]])
    times = cycle.times(keys.min(), keys.max())
    steps: list[dict[int, Json]] = [{} for _ in times]
    for channel in animation["channels"]:
        for index, key, element in _meant(nodes, _pointer(channel["target"])):
            rows = _sampled(data, animation["samplers"][channel["sampler"]], times, key == "rotation")
            for changes, row in zip(steps, rows.tolist(), strict=True):
                own: dict[str, Any] = changes.setdefault(index, {})
                if element is not None and key == "weights":
                    old = [*own.get(key, nodes.rest.weights(index)), *[0] * int(element)]
                    row = [*old[: int(element)], *row, *old[int(element) + 1 :]]
                own[key] = row
    return [Pose(nodes, changes) for changes in steps]
