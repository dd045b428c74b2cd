"""Joins bakes of ranges of frames as value clips.

What stands still is the union of the ranges' prims, and every attribute with time samples is read from the
range that holds the frame. No attribute is named here, so the layout of a bake may change freely.
"""

from __future__ import annotations

import filecmp
import hashlib
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pxr import Sdf, Tf, Usd, UsdUtils, Vt

from .._files.usd_saving import plain_words
from .._fish_body import FishBody
from ._pictures import asset_path

#: The first two say which range a layer is. Python cannot read the last, which a bake leaves at its default.
_UNCOMPARED = ("startTimeCode", "endTimeCode", "subLayerOffsets")


def mark_range(school: Usd.Prim, take: str, body: FishBody) -> None:
    """Stores checksums of the take and of the fish, since ranges that use other poses share no mesh."""
    shapes = body.mesh.points.astype(np.float32).tobytes() + body.morph_targets().astype(np.float32).tobytes()
    school.SetCustomDataByKey("jostle:take", take)
    school.SetCustomDataByKey("jostle:fish", hashlib.sha256(shapes).hexdigest()[:16])


def spans(frames: Sequence[tuple[int, int]]) -> str:
    return ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in frames)


def _paths_in(layer: Sdf.Layer) -> list[Sdf.Path]:
    """Returns the prims and properties, each after its parent."""
    paths: list[Sdf.Path] = []
    layer.Traverse(Sdf.Path.absoluteRootPath, paths.append)
    return [path for path in reversed(paths) if not path.IsTargetPath()]


@dataclass(eq=False)
class BakedRange:
    """One file of a shot.

    Attributes:
        still: A copy of its layer without the time samples.
        animated: The attributes that had them.
        schools: For each school's prim, what it stores of itself. That has the checksums of `mark_range`, if
            the command line baked it.
    """

    file: Path
    first: int
    last: int
    still: Sdf.Layer
    animated: set[Sdf.Path]
    schools: dict[Sdf.Path, dict[str, object]]

    def marks(self, key: str) -> frozenset[tuple[Sdf.Path, object]]:
        return frozenset((path, stored.get(key)) for path, stored in self.schools.items())

    @classmethod
    def read(cls, file: Path) -> BakedRange:
        try:
            layer = Sdf.Layer.OpenAsAnonymous(str(file.absolute()))
        except Tf.ErrorException as error:
            raise ValueError(f"{file} cannot be read: {plain_words(error)}") from error
        paths = _paths_in(layer) if layer else []
        marks = {
            path: layer.GetPrimAtPath(path).customData.get("jostle") for path in paths if path.IsPrimPath()
        }
        schools = {path: mark for path, mark in marks.items() if mark and "motion" in mark}
        animated = {path for path in paths if layer.GetNumTimeSamplesForPath(path)}
        if not (schools and animated and layer.HasStartTimeCode() and layer.HasEndTimeCode()):
            raise ValueError(f"{file} holds no baked frames of a school")
        for path in animated:
            # A default value in the joined layer would hide the clips.
            for field in ("timeSamples", "default"):
                layer.GetAttributeAtPath(path).ClearInfo(field)
        return cls(file, round(layer.startTimeCode), round(layer.endTimeCode), layer, animated, schools)


def _check_alike(ranges: Sequence[BakedRange], trait: Callable[[BakedRange], object], words: str) -> None:
    """Those that differ from most are the ones at fault."""
    traits = list(map(trait, ranges))
    usual = Counter(traits).most_common(1)[0][0]
    if odd := [str(one.file) for one, own in zip(ranges, traits, strict=True) if own != usual]:
        raise ValueError(f"{', '.join(odd)}: {words.format(ranges[traits.index(usual)].file)}")


def _check_frames(ranges: Sequence[BakedRange], first: int, last: int) -> None:
    missing, before = [], None
    for one in ranges:
        if one.last < first or one.first > last:
            raise ValueError(f"{one.file} holds none of frames {first} to {last}")
        if before and one.first <= before.last:
            shared = spans([(one.first, min(one.last, before.last))])
            raise ValueError(f"{before.file} and {one.file} overlap, on frames {shared}")
        missing.append((before.last + 1 if before else first, one.first - 1))
        before = one
    missing.append((ranges[-1].last + 1, last))
    if missing := [(start, end) for start, end in missing if start <= end]:
        raise ValueError(f"no range holds frames {spans(missing)}")


class _Union:
    """The prims of all the ranges, in a layer that will be saved at `result`."""

    def __init__(self, result: Path) -> None:
        self.layer, self._result = Sdf.Layer.CreateAnonymous(), result
        self._sources: dict[Sdf.Path, Path] = {}
        self._assets: dict[str, list[Path]] = {}

    def _moved(self, asset: str, folder: Path) -> str:
        """Each range may have its own copy of a texture, and the first copy then stands for all."""
        if not asset or os.path.isabs(asset) or ":" in asset.partition("/")[0]:
            return asset
        file = Path(os.path.normpath(folder / asset))
        known = self._assets.setdefault(file.name, [])
        for other in known:
            if other == file or (
                other.is_file() and file.is_file() and filecmp.cmp(other, file, shallow=False)
            ):
                return asset_path(other, self._result)
        known.append(file)
        return asset_path(file, self._result)

    def add(self, one: BakedRange) -> None:
        UsdUtils.ModifyAssetPaths(one.still, lambda asset: self._moved(asset, one.file.absolute().parent))
        if not self._sources:
            self.layer.TransferContent(one.still)
        for path in _paths_in(one.still):
            own, held = one.still.GetObjectAtPath(path), self.layer.GetObjectAtPath(path)
            source = self._sources.setdefault(path, one.file)
            if not held:
                Sdf.CopySpec(one.still, path, self.layer, path)
            elif source != one.file and _fields(own) != _fields(held):
                what = "their scene, units or rate" if path == Sdf.Path.absoluteRootPath else path
                raise ValueError(f"{one.file} and {source} were not baked alike: they differ in {what}")


def _fields(spec: Sdf.Spec) -> dict[str, object]:
    return {name: spec.GetInfo(name) for name in spec.ListInfoKeys() if name not in _UNCOMPARED}


def _manifest(one: BakedRange) -> bytes:
    """Without a list of the animated attributes, a reader would open every range to find them."""
    manifest = Sdf.Layer.CreateAnonymous(".usda")
    for path in sorted(one.animated):
        prim = Sdf.CreatePrimInLayer(manifest, path.GetPrimPath())
        Sdf.AttributeSpec(prim, path.name, one.still.GetAttributeAtPath(path).typeName)
    return bytes(manifest.ExportToString().encode())


def join_ranges(
    ranges: Sequence[BakedRange],
    frames: Sequence[int] | None,
    result: Path,
    save_manifest: Callable[[bytes], Path],
) -> Sdf.Layer:
    """Returns the layer to save at `result`. Ranges that are not one whole shot are refused by name.

    Args:
        ranges: In any order.
        frames: The first and the last that they must hold, or None for those of the ranges.
        save_manifest: Writes a .usda file beside the result, and returns its path.
    """
    ranges = sorted(ranges, key=lambda one: one.first)
    first, last = frames or (ranges[0].first, max(one.last for one in ranges))
    _check_alike(
        ranges,
        lambda one: one.marks("take"),
        "another take than {}, with other settings or geometry, or from another release",
    )
    _check_alike(ranges, lambda one: one.marks("fish"), "another fish than {}")
    _check_alike(ranges, lambda one: frozenset(one.animated), "another layout than {}, with other attributes")
    _check_frames(ranges, first, last)
    union = _Union(result)
    for one in ranges:
        union.add(one)
    layer, manifest = union.layer, asset_path(save_manifest(_manifest(ranges[0])), result)
    layer.startTimeCode, layer.endTimeCode = first, last
    clips = {
        "assetPaths": Sdf.AssetPathArray([asset_path(one.file.absolute(), result) for one in ranges]),
        "active": Vt.Vec2dArray([(one.first, k) for k, one in enumerate(ranges)]),
        # Without these, USD 26.8 and earlier misplace the frames of a reference that is retimed.
        "times": Vt.Vec2dArray([(frame, frame) for frame in sorted({ranges[0].first, ranges[-1].last})]),
        "manifestAssetPath": Sdf.AssetPath(manifest),
    }
    # The clips go no higher than they must, so that the rest of a scene never looks into them.
    prims = {*ranges[0].schools, *(path.GetPrimPath() for path in ranges[0].animated)}
    for k, path in enumerate(Sdf.Path.RemoveDescendentPaths(sorted(prims)), 1):
        # Where one of these prims refers to another, USD would merge clip sets of the same name.
        layer.GetPrimAtPath(path).SetInfo("clips", {f"jostle{k}": clips | {"primPath": str(path)}})
    return layer
