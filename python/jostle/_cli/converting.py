"""to-instancer and to-prims."""

from __future__ import annotations

from pxr import Usd

from .._files.usd import UsdDocument
from ..usd import _converting
from .editing import Edit
from .options import Commands, add_command, add_edit, add_whole
from .run import Run, counted, progress_bar


def _stage(edit: Edit) -> Usd.Stage:
    if not isinstance(edit.document, UsdDocument):
        raise ValueError(f"{edit.document.path} is not USD, and only USD has point instancers")
    return edit.document.stage


def to_instancer(run: Run) -> None:
    given, edit = run.arguments, Edit(run)
    stage, names = _stage(edit), edit.find(given.names)
    with progress_bar("Converting") as progress:
        path, props = _converting.to_instancer(stage, given.time, edit.props(), names, given.name, progress)
    edit.save(edit.binding.ids(names))
    prototypes = len(stage.GetPrimAtPath(path).GetRelationship("prototypes").GetTargets())
    run.report |= {"added": path, "converted": {prop: f"{path}[{k}]" for k, prop in enumerate(props)}}
    run.lines.append(
        f"Turned {counted(len(props), 'prop')} into {path}, with {counted(prototypes, 'prototype')}."
    )


def to_prims(run: Run) -> None:
    given, edit = run.arguments, Edit(run)
    stage, names = _stage(edit), edit.find(given.names)
    with progress_bar("Converting") as progress:
        paths = _converting.to_prims(stage, given.time, edit.props(), names, given.name, progress)
    edit.save(edit.binding.ids(paths))
    group = next(iter(paths.values())).rpartition("/")[0]
    run.report |= {"added": group, "converted": paths}
    run.lines.append(f"Turned {counted(len(paths), 'instance')} into prims beneath {group}.")


def add_commands(commands: Commands) -> None:
    summary = "USD: replace props with one point instancer"
    parser = add_command(commands, "to-instancer", to_instancer, summary, "set.usd /Set/Rocks -o out.usda")
    add_edit(parser)
    add_whole(parser)
    parser.add_argument("--name", default="Instancer", help="of the new instancer (default: Instancer)")
    summary = "USD: replace point instances with separate prims, to edit"
    parser = add_command(commands, "to-prims", to_prims, summary, "hill.usd Strew -o out.usda")
    add_edit(parser)
    parser.add_argument("--name", default="Props", help="of the new group (default: Props)")
