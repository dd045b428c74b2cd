"""Bakes a school into a stage."""

from __future__ import annotations

import dataclasses
import importlib.util
import os
from pathlib import Path

from pxr import Sdf, Usd, UsdGeom

from .._arguments import Progress, integer, number, report
from .._direction import SCHOOL_MOTION
from .._files.side_files import SideFiles
from .._fish_body import FishBody
from .._fish_look import PLAIN_FISH, FishLook
from .._school import School
from ._bake.instanced import InstancedFish
from ._bake.skinned import SkinnedFish
from ._bake.spray import BakedSpray
from ._model_writing import ModelWriter
from ._pictures import way_to

#: Of the prims and attributes that a bake holds; it is stored in the root prim's custom data.
VERSION = 2
MAX_FRAMES = 100_000
#: Fish times frames. A bake is held in memory until it is saved.
MAX_SAMPLES = 20_000_000
#: A skinned fish is several prims, each with its own samples, so it costs far more than a row.
MAX_SKINNED_FISH, MAX_SKINNED_SAMPLES = 10_000, 2_000_000
#: The names of our own materials for fish. A bake has either of them at `FishLook`.
_OWN_MATERIALS = (PLAIN_FISH.name, "FlyingFish")


def check_size(count: int, first: int, last: int, skinned: bool = False) -> None:
    if not 0 <= last - first < MAX_FRAMES:
        raise ValueError(f"the frames are {first} to {last}, but must ascend, and be {MAX_FRAMES:,} at most")
    if skinned and count > MAX_SKINNED_FISH:
        raise ValueError(f"{count:,} fish are past the limit of {MAX_SKINNED_FISH:,} for a skinned bake")
    if count * (last - first + 1) > (limit := MAX_SKINNED_SAMPLES if skinned else MAX_SAMPLES):
        raise ValueError(
            f"{count:,} fish for {last - first + 1:,} frames is past the limit of {limit:,} samples; "
            "bake the shot in several ranges"
        )


def _file_of(stage: Usd.Stage) -> Path | None:
    """Returns the file that is being edited, if pictures can be written beside it."""
    layer = stage.GetEditTarget().GetLayer()
    file = Path(layer.realPath)
    return file if layer.realPath and os.access(file.parent, os.W_OK) else None


def _chosen_look(body: FishBody | None, look: FishLook | None, can_write: bool) -> FishLook:
    for name, given, kind in (("body", body, FishBody), ("look", look, FishLook)):
        if given is not None and not isinstance(given, kind):
            raise ValueError(f"{name} must be a jostle.{kind.__name__}, not {type(given).__name__}")
    if body and look:
        raise ValueError("give either body or look, since a look has a body of its own")
    if body:
        return FishLook.of_body(body)
    return look or FishLook.flying_fish(textured=can_write and importlib.util.find_spec("PIL") is not None)


def _with_materials_placed(look: FishLook, root: Sdf.Path) -> tuple[FishLook, Sdf.Path]:
    """Returns the look with its materials named for a bake, and the prim that they go beneath."""
    materials = {material for part in look.parts for material in part.materials}
    if len(materials) != 1 or (own := materials.pop()).name not in _OWN_MATERIALS or own.source:
        return look, root.AppendChild("Looks")
    named = (dataclasses.replace(own, name="FishLook"),)
    parts = tuple(dataclasses.replace(part, materials=named if part.materials else ()) for part in look.parts)
    return FishLook(look.body, parts), root


def _settle_pictures(root: Usd.Prim, file: Path) -> None:
    """Writes the pictures that have no file beside a layer's, and makes the paths of all of them relative."""
    files = SideFiles(file)
    for prim in Usd.PrimRange(root):
        for attribute in prim.GetAuthoredAttributes() if prim.GetTypeName() == "Shader" else ():
            if isinstance(asset := attribute.Get(), Sdf.AssetPath):
                attribute.Set(way_to(asset.path, file, files))


def bake_school(
    school: School,
    stage: Usd.Stage,
    first: int,
    last: int,
    *,
    path: str = "/School",
    body: FishBody | None = None,
    look: FishLook | None = None,
    poses: int | None = None,
    skinned: bool = False,
    splashes: bool = True,
    progress: Progress | None = None,
) -> None:
    """Writes `Fish`, `Droplets`, `Rings`, `Crowns` and `Splashes` beneath a new prim, in the edit target.

    A time code is that many frames, at the stage's time codes a second, from the school's time 0. Any
    range baked on its own matches the same frames of a longer bake. Cancelling leaves nothing behind.
    Hidden fish are left out. A texture that has no file yet goes into a folder beside the edit target's.

    Args:
        school: Its up direction should be the stage's.
        stage: Where it goes.
        first: The first time code.
        last: The last, which is included.
        path: The new prim. To come along when the stage is referenced, it must be in the default prim.
        body: A bare fish, to be drawn in one plain colour.
        look: A fish with its looks, such as `read_fish` gives. With neither, it is the flying fish, which has
            its texture if the edit target has a file, and vertex colours otherwise.
        poses: How many poses the instancer picks from, as for `PoseSet`.
        skinned: Writes each fish as a UsdSkel character, in place of the instancer.
        splashes: Whether to write the spray and the splashes.
        progress: Hears the share done, and returns False to cancel.
    """
    first, last = integer(first, "first"), integer(last, "last")
    if not path.startswith("/") or not Sdf.Path.IsValidPathString(path) or stage.GetPrimAtPath(path):
        raise ValueError(f"path is {path!r}, but must be the absolute path of a prim that is not there yet")
    rate, root = number(stage.GetTimeCodesPerSecond(), "the stage's time codes a second"), Sdf.Path(path)
    check_size(len(school.randoms), first, last, skinned)
    file = _file_of(stage)
    look, materials = _with_materials_placed(_chosen_look(body, look, file is not None), root)
    try:
        prim = UsdGeom.Xform.Define(stage, root).GetPrim()
        prim.SetCustomDataByKey("jostle:version", VERSION)
        prim.SetCustomDataByKey("jostle:motion", SCHOOL_MOTION)
        arguments = school, stage, root.AppendChild("Fish"), look
        fish = SkinnedFish(*arguments) if skinned else InstancedFish(*arguments, poses)
        spray = BakedSpray(school, stage, root) if splashes else None
        school.at(first / rate, progress and (lambda _: progress(0.0)))
        for time in range(first, last + 1):
            fish.sample(time, rate)
            if spray:
                spray.sample(time, rate)
            report(progress, (time - first + 1) / (last - first + 1), "bake")
        # The meshes come last, when it is known which are used, and so that a cancelled bake writes no file.
        if spray:
            spray.finish()
        fish.finish(ModelWriter(stage, materials))
        if file:
            _settle_pictures(prim, file)
    except BaseException:
        stage.RemovePrim(root)
        raise
