"""The `school` command."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from .. import gltf
from .._direction import SCHOOL_MOTION, describe_misses
from .._files import Document
from .._files.document import UniqueNames
from .._files.gltf import GltfDocument
from .._files.usd import UsdDocument
from .._files.usd_saving import export
from .._fish_look import FishLook
from .._scene import Scene
from ..gltf._baking import check_size as check_gltf_size
from ..usd import bake_school
from ..usd._bake.default_prim import join_default_prim
from ..usd._bake.instanced import pose_set
from ..usd._baking import check_size
from ..usd._joining import mark_range
from ..usd.stage.copies import unused_path
from .options import Commands, add_command, add_picture, add_reading
from .run import Run, counted, listed, progress_bar
from .school_fish import fish_look
from .school_job import Job, add_job_flags
from .school_picture import save_picture
from .school_scene import SchoolScene, up_and_metres
from .school_settings import add_flags
from .school_species import Species, Swimming, make_schools, motion_notes, read_cast

#: The user is told of a school that has swum for more seconds than this before the first frame.
_LONG_RUN_UP = 10
#: No key is earlier than this many seconds.
_LONG_AGO = -1e15
#: Time codes that come faster than this are ticks of a clock, such as milliseconds, and not frames.
_MOST_FRAMES_A_SECOND = 120


def _frame_rate(stage: Usd.Stage) -> float:
    """Blender states only the rate of its time codes, which are its frames. USD would then answer 24."""
    rate = stage.GetTimeCodesPerSecond()
    codes_are_frames = not stage.HasAuthoredMetadata("framesPerSecond") and rate <= _MOST_FRAMES_A_SECOND
    return float(rate if codes_are_frames else stage.GetFramesPerSecond() or rate)


def _notes(scene: SchoolScene, schools: Sequence[Swimming]) -> list[str]:
    """Returns what would otherwise go unnoticed."""
    notes = []
    if baked := scene.animation.schools if len(schools) == 1 else []:
        notes.append(
            f"A baked school is no obstacle: {listed(baked)}. To keep clear of one, give its settings file "
            "to --yields-to."
        )
    if solid := list(dict.fromkeys(filter(scene.is_drawn, schools[-1].told.locators))):
        notes.append(
            f"A locator is no obstacle: {listed(solid)}. To keep fish out of one, name an empty prim "
            "beneath it instead."
        )
    for one in schools:
        guides = dict.fromkeys(name for other in schools for name in other.told.guides)
        if met := [name for name in guides if name not in one.told.guides and scene.is_drawn(name)]:
            notes.append(
                f"{one.species.name} keeps clear of {listed(met)}, which another school passes through. "
                'Its setting "ignore" changes that.'
            )
        told = one.told.description
        if told.settings.get("style") == "classic" and (one.told.shape_names or one.species.leaders):
            notes.append("The classic style takes no shape, and yields to no other school.")
        cues = [told.bursts, *(fish["leaps"] for fish in told.overrides.values())]
        cues += [fish["marks"][0] for fish in told.overrides.values()]
        if (earliest := scene.frame(min(np.min(times, initial=np.inf) for times in cues))) < one.start_frame:
            notes.append(
                f"A cue, mark or burst is on frame {earliest:g}, but {one.species.name} begins to swim on "
                f"frame {one.start_frame:g}; --start-frame changes that."
            )
    return notes


def _write_usd(
    run: Run, looks: Mapping[Swimming, FishLook], document: Document | None, stage: Usd.Stage, draft: Path
) -> list[str]:
    """Bakes the schools over the stage's range, saves it, and returns the prim of each."""
    frames = range(int(stage.GetStartTimeCode()), int(stage.GetEndTimeCode()) + 1)
    roots: list[str] = []
    for one, look in looks.items():
        settings = one.species.settings
        roots.append(str(unused_path(stage, Sdf.Path.absoluteRootPath, one.species.prim_name)))
        with progress_bar("Swimming to the first frame") as progress:
            one.school.at(frames[0] / stage.GetTimeCodesPerSecond(), progress)
        choices = {key: settings[key] for key in ("poses", "skinned", "splashes") if key in settings}
        with progress_bar("Baking") as progress:
            bake_school(
                one.school,
                stage,
                frames[0],
                frames[-1],
                path=roots[-1],
                look=look,
                progress=progress,
                **choices,
            )
        mark_range(stage.GetPrimAtPath(roots[-1]), one.take, look.body)
        if (drawn := str(join_default_prim(stage.GetPrimAtPath(roots[-1]), frames))) != roots[-1]:
            run.lines.append(f"{roots[-1]} is drawn at {drawn}, so that a reference to the file brings it.")
    files = run.side_files(run.arguments.output)
    if isinstance(document, UsdDocument):
        document.side_files = files
        document.save(draft)
    else:
        export(stage.GetRootLayer(), draft, files)
    return roots


def _write_gltf(
    run: Run,
    looks: Mapping[Swimming, FishLook],
    first: int,
    last: int,
    fps: float,
    metres: float,
    draft: Path,
) -> list[str]:
    """Bakes the schools into a file of their own, and returns the node of each."""
    given, unique, cast = run.arguments, UniqueNames(), list[gltf.Species]()
    for one, look in looks.items():
        name = unique(one.species.prim_name)
        cast.append(gltf.Species(name, one.school, look, one.species.settings.get("splashes", True)))
    with progress_bar("Baking") as progress:
        run.notes += gltf.bake_schools(
            cast,
            draft,
            first,
            last,
            fps=fps,
            metres_per_unit=metres,
            from_zero=given.from_zero,
            progress=progress,
            side_files=run.side_files(given.output),
        )
    return [one.name for one in cast]


def _outcome(run: Run, one: Swimming, root: str, first: int, last: int, fps: float) -> dict[str, Any]:
    """Says how one school's bake went, and returns that for --json."""
    school, settings = one.school, one.species.settings
    leaps = int((~school.splashes(first / fps, last / fps).entering).sum())
    # Each frame answers for the time until the next, so ranges that are baked apart share out the misses.
    # The range that begins with the swim also answers for any note before it.
    holds_start = first - 1 <= one.start_frame <= last
    misses = school.misses(_LONG_AGO if holds_start else first / fps, (last + 1) / fps)
    hidden = np.flatnonzero(~school.at(_LONG_AGO).visible).tolist()

    run.lines.append(
        f"Baked {one.species.count - len(hidden):,} fish and {counted(leaps, 'leap')} over frames {first} to "
        f"{last}, at {root}." + (f" Hidden: fish {listed(list(map(str, hidden)))}." if hidden else "")
    )
    run.lines += describe_misses(misses, fps)
    if (first - one.start_frame) / fps > _LONG_RUN_UP and "start_frame" not in settings:
        run.lines.append(
            f"They have been swimming since frame {one.start_frame:g}; --start-frame changes that."
        )
    return {
        "prim": root,
        "fish": one.species.count,
        "hidden": hidden,
        "start_frame": one.start_frame,
        "leaps": leaps,
        "misses": [
            {"prim": root, "kind": miss.kind, "id": miss.id, "frame": round(miss.time * fps, 6)}
            for miss in misses
        ],
    }


def _check_size(cast: Sequence[Species], first: int, last: int, is_gltf: bool = False) -> None:
    if is_gltf:
        check_gltf_size(sum(one.count for one in cast), first, last)
        return
    check_size(sum(one.count for one in cast), first, last)
    check_size(sum(one.count for one in cast if one.settings.get("skinned")), first, last, skinned=True)


def school(run: Run) -> None:
    given, cast = run.arguments, read_cast(run.arguments)
    settings = cast[-1].settings
    draft = run.draft(given.output, *UsdDocument.SUFFIXES, *GltfDocument.SUFFIXES)
    is_gltf = draft.suffix.lower() in GltfDocument.SUFFIXES
    if is_gltf and given.job:
        raise ValueError("a farm job joins its ranges as USD, so it cannot write glTF")
    if given.from_zero and not is_gltf:
        raise ValueError("--from-zero is for a .glb or a .gltf; a USD bake keeps its frame numbers")
    picture = run.picture_draft()
    run.protect(file for one in cast for file in (one.file, one.settings.get("geometry")) if file)
    document = run.open(settings["scene"]) if "scene" in settings else None
    stage = document.stage if isinstance(document, UsdDocument) else Usd.Stage.CreateInMemory()
    up, metres = up_and_metres(settings, document, given.up)
    rate = stage.GetTimeCodesPerSecond()
    fps = settings.get("fps", _frame_rate(stage))
    if not (fps > 0 and rate > 0 and metres > 0):
        raise ValueError("fps, and the scene's time codes a second and metres a unit, must be positive")
    codes = (stage.GetStartTimeCode(), stage.GetEndTimeCode()) if stage.HasAuthoredTimeCodeRange() else (0, 0)
    opens, closes = (code * fps / rate for code in codes)
    first, last = settings.get("frames") or ((round(opens), round(closes)) if opens < closes else (1, 120))
    wanted = cast[-1:] if settings.get("alone") else cast
    if not (job := Job.asked_for(run, first, last, partial(_check_size, wanted))):
        _check_size(wanted, first, last, is_gltf)

    scene = SchoolScene(document, fps, up, run.model, settings.get("metres_per_unit"))
    schools = make_schools(cast, scene, opens, metres)
    main = schools[-1]
    looks = {one: fish_look(run, one.species.settings) for one in schools[::-1] if one.species in wanted}
    run.skipped += [f"{name}: {why}" for name, why in scene.left_out.items()]
    run.notes += [*motion_notes(cast), *_notes(scene, schools)]
    if moving := list(main.obstacles.moving):
        run.lines.append(f"Found {counted(len(moving), 'moving obstacle')}: {listed(moving)}.")

    if job:
        for one, look in looks.items():  # A fault that is found here does not fail every task on the farm.
            if "poses" in one.species.settings and not one.species.settings.get("skinned"):
                pose_set(look, one.species.settings["poses"])
        job.write(cast)
        return

    # A new rate rescales the scene's time codes, so all reading comes before it.
    stage.SetTimeCodesPerSecond(fps)
    stage.SetFramesPerSecond(fps)
    stage.SetStartTimeCode(first)
    stage.SetEndTimeCode(last)
    UsdGeom.SetStageUpAxis(stage, "Z" if up[2] else "Y")
    UsdGeom.SetStageMetersPerUnit(stage, metres)
    if is_gltf:
        roots = _write_gltf(run, looks, first, last, fps, metres, draft)
    else:
        roots = _write_usd(run, looks, document, stage, draft)

    own, *others = (_outcome(run, *pair, first, last, fps) for pair in zip(looks, roots, strict=True))
    misses = [miss for one in (own, *others) for miss in one.pop("misses")]
    run.report |= own | {
        "frames": [first, last],
        "fps": fps,
        "motion": SCHOOL_MOTION,
        "moving_obstacles": moving,
        "misses": misses,
        "other_schools": others,
        "notes": run.notes,
    }
    if picture:
        drawn = [(one.school, look.body) for one, look in looks.items()]
        empty, frames = Scene(up, threads=settings.get("threads", 0)), np.arange(first, last + 1.0)
        save_picture(picture, drawn, empty, main.obstacles, frames, fps, given.eye)


def add_commands(commands: Commands) -> None:
    example = "--count 300 --frames 1 120 --locator 1 0 -1 0 --locator 120 25 -1 8 -o school.usdc"
    parser = add_command(commands, "school", school, "bake a school of leaping fish to USD or glTF", example)
    parser.usage = "%(prog)s -o OUT [--settings FILE] [--count N] [--frames FIRST LAST] [options]"
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help=".usd, .usda, .usdc, .usdz, .glb or .gltf",
    )
    parser.add_argument(
        "--settings", type=Path, metavar="FILE", help="TOML or JSON with the names below; flags outrank it"
    )
    parser.add_argument("--from-zero", action="store_true", help="glTF: put the first frame at time 0")
    add_flags(parser)
    add_job_flags(parser)
    add_reading(parser)
    add_picture(parser)
