"""Runs the demo's scenes, and writes them as USD and as pictures."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from pxr import Sdf, Usd, UsdGeom

from .._arguments import Floats, Vector
from .._demo import crate, hillside, placing, schooling
from .._files.usd_saving import export
from .._fish_body import FishBody
from .._shapes import Shape
from ..usd import bake_school
from ..usd import stage as io
from ..usd._looks import paint
from ..usd.stage.copies import define_mesh, unused_path
from .options import Commands, add_command, add_threads
from .pictures import save_gif
from .run import Run, progress_bar
from .school_picture import SEA, SchoolPicture


def _save(stage: Usd.Stage, path: Path) -> None:
    export(stage.GetRootLayer(), path)


def _paint(prim: UsdGeom.Gprim, colour: Vector) -> None:
    red, green, blue = (channel**2.2 for channel in colour)
    looks = UsdGeom.Scope.Define(stage := prim.GetPrim().GetStage(), "/Set/Looks").GetPath()
    paint(stage, looks.AppendChild(prim.GetPath().name), [prim], (red, green, blue))


def _stage(things: Iterable[tuple[str, Shape, Floats, Vector]]) -> Usd.Stage:
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, "Y")
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, "/Set").GetPrim())
    for name, shape, matrix, colour in things:
        mesh = define_mesh(
            stage, unused_path(stage, Sdf.Path("/Set"), name.title().replace(" ", "")), io.Geometry(*shape)
        )
        _paint(mesh, colour)
        io.move(stage, {str(mesh.GetPath()): matrix})
    return stage


def _room_stage(room: placing.Room, names: Iterable[str]) -> Usd.Stage:
    return _stage(
        (name, Shape(mesh.points, mesh.triangles.astype(np.int64)), room.scene.matrix(id), room.colours[id])
        for name in names
        for id in [room.ids[name]]
        for mesh in [room.scene.mesh(id)]
    )


def _placing(run: Run, folder: Path) -> None:
    room = placing.furnish(run.arguments.threads)
    _save(_room_stage(room, room.ids), run.draft(folder / "room.usdc"))
    before = room.picture()
    run.lines += placing.tidy(room)
    _save(_room_stage(room, room.ids), run.draft(folder / "placing.usdc"))
    image = Image.fromarray(np.hstack([before, np.full_like(before[:, :6], 255), room.picture()]))
    for x, label in ((0, "Before"), (before.shape[1] + 6, "After four drags")):
        ImageDraw.Draw(image).text((x + 22, 16), label, fill=(50, 55, 65), font=ImageFont.load_default(24))
    image.save(run.draft(folder / "placing.png"))


def _add_instancer(
    stage: Usd.Stage, name: str, props: list[tuple[str, Shape, Vector]], kinds: list[int], matrices: Floats
) -> None:
    prototypes = [io.Prop(label.title(), io.Geometry(*shape)) for label, shape, _ in props]
    path = io.add_copies(stage, name, prototypes, np.array(kinds), matrices)
    for prototype, (*_, colour) in zip(
        stage.GetPrimAtPath(f"{path}/Prototypes").GetChildren(), props, strict=True
    ):
        _paint(UsdGeom.Gprim(prototype), colour)


def _dressing(run: Run, folder: Path) -> None:
    with progress_bar("Filling a crate") as progress:
        stall = crate.Stall(progress, run.arguments.threads)
    Image.fromarray(stall.picture()).save(run.draft(folder / "dressing.png"))
    stage = _stage((name, shape, np.eye(4), colour) for name, shape, colour in stall.fixed)
    _add_instancer(stage, "Vegetables", stall.props, stall.kinds, stall.matrices())
    _save(stage, run.draft(folder / "dressing.usdc"))
    run.lines.append(
        f"{len(stall.kinds)} vegetables were poured, with {len(stall.scene.overlaps())} overlaps."
    )


def _strewing(run: Run, folder: Path) -> None:
    with progress_bar("Strewing a hillside") as progress:
        hill = hillside.Hillside(progress, run.arguments.threads)
    Image.fromarray(hill.picture()).save(run.draft(folder / "hillside.png"))
    stage = _stage([("hill", hill.ground, np.eye(4), hillside.GRASS)])
    _add_instancer(stage, "Strewn", hill.props, hill.kinds, hill.matrices())
    _save(stage, run.draft(folder / "hillside.usdc"))
    faults = len(hill.scene.audit(bed=hillside.DEEPEST_BED))
    run.lines.append(f"{len(hill.kinds):,} trees and rocks were strewn, and an audit found {faults} faults.")


def _schooling(run: Run, folder: Path) -> None:
    shot = schooling.Shot(run.arguments.threads)
    painter = SchoolPicture(shot.school, FishBody(), shot.scene, reach=12)
    first, last = shot.FRAMES
    pictures = []
    with progress_bar("Filming the school") as progress:
        for frame in range(first, last + 1):
            time = frame / shot.FPS
            pictures.append(
                painter.draw(time, *shot.camera(time), {0: schooling.ROCK}, width=512, height=288, samples=2)
            )
            progress((frame - first) / (last - first))
    save_gif(pictures, run.draft(folder / "schooling.gif"), 1000 / shot.FPS)

    sea = painter.sea(first / shot.FPS, (0, 0, 0))
    stage = _stage([("rock", shot.rock, np.eye(4), schooling.ROCK), ("sea", sea, np.eye(4), SEA)])
    stage.SetTimeCodesPerSecond(shot.FPS)
    stage.SetFramesPerSecond(shot.FPS)
    stage.SetStartTimeCode(first)
    stage.SetEndTimeCode(last)
    for frame in range(first, last + 1):
        points = painter.sea(frame / shot.FPS, (0, 0, 0)).points
        stage.GetPrimAtPath("/Set/Sea").GetAttribute("points").Set(points.astype(np.float32), frame)
    bake_school(shot.school, stage, first, last, path="/Set/School")
    _save(stage, run.draft(folder / "schooling.usdc"))
    leaps = int((~shot.school.splashes(first / shot.FPS, last / shot.FPS).entering).sum())
    run.lines.append(
        f"{len(shot.school.at(0).ids)} fish followed a locator round a rock, and leapt {leaps} times."
    )


def demo(run: Run) -> None:
    folder = run.arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    _placing(run, folder)
    _dressing(run, folder)
    _strewing(run, folder)
    _schooling(run, folder)


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "demo", demo, "run both tools, and write USD and pictures of them", "-o out"
    )
    parser.add_argument(
        "-o", "--output", dest="folder", type=Path, default=Path("out"), metavar="FOLDER", help="default: out"
    )
    add_threads(parser)
