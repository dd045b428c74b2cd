from __future__ import annotations

import dataclasses
import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pxr import Sdf, Usd, UsdGeom

from .. import controls
from .._arguments import Floats
from .._binding import Binding
from .._files import Document
from .._files.usd import UsdDocument, export
from .._fish_body import FishBody, guess_nose
from .._layout.names import choose
from .._mesh import Mesh
from .._scene import Scene
from .._school import School
from .._shot import Shot
from ..usd import bake_school
from ..usd._baking import MAX_FRAMES, check_size
from ..usd.stage import world_matrix
from ..usd.stage.copies import unused_path
from .adding import whole
from .options import Commands, add_command, add_picture, add_reading
from .pictures import MOVING, STILL, frame_points, save_gif
from .run import Run, counted, progress_bar
from .school_picture import SchoolPicture
from .school_settings import add_flags, describe, gather, keys_of

#: A longer GIF leaves frames out.
MAX_PICTURES = 120
_DEFAULTS: dict[str, Any] = {name: spec.default for name, spec in controls.SCHOOL.items()}


def _prim_keys(document: Document | None, name: str, fps: float) -> tuple[str, Floats, Floats]:
    """Its path, and where it is at every frame of its animation, whatever range is baked."""
    if not isinstance(document, UsdDocument):
        raise ValueError("--target-prim needs a USD --scene")
    stage = document.stage
    found = choose(
        [str(prim.GetPath()) for prim in stage.Traverse(Usd.TraverseInstanceProxies())], name, "prim"
    )
    if len(found) > 1:
        raise ValueError(f"{name} matches {len(found)} prims, but a school has one target")
    times: set[float] = set()
    for path in Sdf.Path(found[0]).GetPrefixes():
        if xformable := UsdGeom.Xformable(stage.GetPrimAtPath(path)):
            samples = xformable.GetTimeSamples()
            spline = not samples and xformable.TransformMightBeTimeVarying()
            times.update((stage.GetStartTimeCode(), stage.GetEndTimeCode()) if spline else samples)
    first, last = min(times, default=0), max(times, default=0)
    frame = max(1, stage.GetTimeCodesPerSecond() / stage.GetFramesPerSecond())
    if not (last - first) / frame < 10 * MAX_FRAMES:
        raise ValueError(f"{found[0]} is animated over more than {10 * MAX_FRAMES:,} frames")
    codes = np.union1d(np.arange(math.ceil(first), last, frame), [first, *times])
    points = np.array([world_matrix(stage, found[0], code)[:3, 3] for code in codes.tolist()])
    return found[0], codes * fps / stage.GetTimeCodesPerSecond(), points


def _body(run: Run, settings: dict[str, Any]) -> FishBody:
    if (path := settings.get("fish")) is None:
        return FishBody()
    layout = run.open(path).layout
    points, triangles = whole(layout, path, layout.up)
    if (forward := settings.get("fish_forward")) is None:
        forward = [int(part) for part in guess_nose(points, layout.up)]
        run.lines.append(f"Took the fish to face {' '.join(map(str, forward))}; --fish-forward changes that.")
    back = None if layout.up[np.abs(forward).argmax()] else layout.up
    return FishBody(Mesh(points, triangles), forward, back)


def _draw(run: Run, path: Path, school: School, body: FishBody, scene: Scene, times: Floats) -> None:
    moving = path.suffix == ".gif"
    times = times[:: math.ceil(len(times) / MAX_PICTURES)] if moving else times[-1:]
    frames = [school.at(time) for time in times[:: max(1, len(times) // 8)]]
    if not len(frames[0].ids):
        raise ValueError("there are no fish to draw")
    offsets = np.vstack([frame.positions - frame.positions.mean(axis=0) for frame in frames])
    reach = np.percentile(np.linalg.norm(offsets, axis=1), 90) + 2 * frames[0].lengths.max()
    box = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) * (1 - 0.7 * scene.up)
    arm, _ = frame_points(reach * box, scene.up, 10, 22, 0.8)
    painter, pictures = SchoolPicture(school, body, scene, 1.5 * reach), []
    with progress_bar("Drawing") as progress:
        for k, time in enumerate(times):
            target = school.surface([school.at(time).positions.mean(axis=0)], times[0])[0]
            eye = run.arguments.eye or target + arm
            pictures.append(painter.draw(time, eye, target, {}, **(MOVING if moving else STILL)))
            progress((k + 1) / len(times))
    if moving:
        save_gif(pictures, path, max(20, 1000 * np.ptp(times) / max(len(times) - 1, 1)))
    else:
        Image.fromarray(pictures[0]).save(path)


def school(run: Run) -> None:
    given, settings = run.arguments, gather(run.arguments)
    draft, picture = run.draft(given.output, *UsdDocument.SUFFIXES), run.picture_draft()
    run.protect(filter(None, [given.settings]))
    document = run.open(settings["scene"]) if "scene" in settings else None
    threads = settings.get("threads", 0)
    binding = Binding(document.layout, threads) if document else None
    scene = binding.scene if binding else Scene((0, 0, 1) if given.up == "z" else (0, 1, 0), threads=threads)
    stage = document.stage if isinstance(document, UsdDocument) else Usd.Stage.CreateInMemory()
    metres = document.layout.metres_per_unit if document else 1
    rate = stage.GetTimeCodesPerSecond()
    fps = settings.get("fps", stage.GetFramesPerSecond() or rate)
    if not (fps > 0 and rate > 0 and metres > 0):
        raise ValueError("fps, and the scene's time codes a second and metres a unit, must be positive")
    codes = (stage.GetStartTimeCode(), stage.GetEndTimeCode()) if stage.HasAuthoredTimeCodeRange() else (0, 0)
    opens, closes = (code * fps / rate for code in codes)
    first, last = settings.get("frames") or ((round(opens), round(closes)) if opens < closes else (1, 120))
    check_size(count := settings.get("count", _DEFAULTS["count"]), first, last)

    frames, points = keys_of(settings.get("target", []), "target")
    if "target_prim" in settings:
        if len(frames):
            raise ValueError("give a target or a target prim, not both")
        name, frames, points = _prim_keys(document, settings["target_prim"], fps)
        for id in binding.ids([name]) if binding else ():
            scene.remove(id)  # a locator's own shape is no obstacle
    begins = float(settings.get("start_frame", frames[0] if len(frames) > 1 else opens))
    told = describe(settings, fps)
    from_scene = {"gravity": _DEFAULTS["gravity"] / metres, "start_time": begins, "up": scene.up}
    obstacles = [(scene.mesh(id), scene.matrix(id)) for id in scene.ids()]
    fish = Shot(
        dataclasses.replace(
            told, settings={**from_scene, **told.settings}, target=(frames, points), obstacles=obstacles
        )
    ).school
    body = _body(run, settings)

    stage.SetTimeCodesPerSecond(fps)
    stage.SetFramesPerSecond(fps)
    stage.SetStartTimeCode(first)
    stage.SetEndTimeCode(last)
    UsdGeom.SetStageUpAxis(stage, "Z" if scene.up[2] else "Y")
    UsdGeom.SetStageMetersPerUnit(stage, metres)
    with progress_bar("Swimming to the first frame") as progress:
        fish.at(first / fps, progress)
    root, splashes = str(unused_path(stage, Sdf.Path("/"), "School")), settings.get("splashes", True)
    with progress_bar("Baking") as progress:
        bake_school(fish, stage, first, last, path=root, body=body, splashes=splashes, progress=progress)
    if not stage.GetDefaultPrim():
        stage.SetDefaultPrim(stage.GetPrimAtPath(root))
    if isinstance(document, UsdDocument):
        document.save(draft)
    else:
        export(stage.GetRootLayer(), draft)

    leaps = int((~fish.splashes(first / fps, last / fps).entering).sum())
    run.report |= {
        "fish": count,
        "frames": [first, last],
        "fps": fps,
        "start_frame": begins,
        "leaps": leaps,
    }
    run.lines.append(
        f"Baked {count:,} fish and {counted(leaps, 'leap')} over frames {first} to {last}, at {root}."
    )
    if (first - begins) / fps > 10 and "start_frame" not in settings:
        run.lines.append(f"They have been swimming since frame {begins:g}; --start-frame changes that.")
    if picture:
        _draw(run, picture, fish, body, scene, np.arange(first, last + 1) / fps)


def add_commands(commands: Commands) -> None:
    example = "--count 300 --frames 1 120 --target 1 0 -1 0 --target 120 25 -1 8 -o school.usdc"
    parser = add_command(commands, "school", school, "bake a school of leaping fish to USD", example)
    parser.usage = "%(prog)s -o OUT [--settings FILE] [--count N] [--frames FIRST LAST] [options]"
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help=".usd, .usda or .usdc"
    )
    parser.add_argument(
        "--settings", type=Path, metavar="FILE", help="TOML or JSON with the names below; flags outrank it"
    )
    add_flags(parser)
    add_reading(parser)
    add_picture(parser)
