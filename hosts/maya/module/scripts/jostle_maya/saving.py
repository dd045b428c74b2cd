"""Saves a school as a settings file, from which the command line bakes the same take."""

import math
import tempfile
from pathlib import Path

from maya import cmds, mel
from maya.api import OpenMaya

from . import bake, fish, wiring
from .common import dag_path, frame_range, load, one_step, plugin, selection

#: The exporter counts blend shapes among skins. Its other options are left at their defaults.
_FBX_OPTIONS = (
    "FBXResetExport; FBXExportSkins -v true; FBXExportShapes -v true; FBXExportEmbeddedTextures -v true; "
    "FBXExportInputConnections -v false;"
)
_Y_TO_Z = (1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1)


def _export_fish(school: str, path: str) -> None:
    """Writes the straight fish, with blend shapes whose names the command line knows."""
    cmds.loadPlugin("fbxmaya", quiet=True)
    selected, is_z_up = selection(), cmds.upAxis(query=True, axis=True) == "z"
    with one_step("Export Fish"):
        plugin.jostleKeys(school)
        group = dag_path(cmds.createNode("transform", name="jostleExport#", skipSelect=True)).fullPathName()
        straight = bake.still_copy(school, "outStraight", "Fish", group)
        if targets := bake.morph_targets(school, group):
            cmds.blendShape(*targets, straight, name="jostleShapes#")
        if is_z_up:  # Its back is along +Y, and must be along the file's up axis.
            cmds.xform(straight, matrix=_Y_TO_Z)
        cmds.select(straight)
        mel.eval("FBXPushSettings;")
        try:
            mel.eval(f"{_FBX_OPTIONS} FBXExportUpAxis {'z' if is_z_up else 'y'};")
            cmds.file(path, exportSelected=True, type="FBX export", force=True)
        finally:
            mel.eval("FBXPopSettings;")
        cmds.delete(group)
        if selected:
            cmds.select(selected)


def save(school: str, path: str, first: float | None = None, last: float | None = None) -> list[str]:
    """Returns the files that it wrote, which must be kept together. The frames default to the playback range.

    The schools that it yields to are saved beside it. Any fish but the flying fish goes along as an FBX file.
    """
    load()
    first, last = frame_range(first, last)
    with tempfile.TemporaryDirectory() as folder:
        models: list[tuple[str, str]] = []
        for one in plugin.jostleSpecies(school):
            if cmds.getAttr(f"{wiring.part(one, 'fishBody')}.body") != fish.FLYING_FISH:
                models.append((one, Path(folder, f"{len(models)}.fbx").as_posix()))
                _export_fish(*models[-1])
        flags = {"fish": models} if models else {}
        return list(
            plugin.jostleSaveSettings(
                school, file=path, first=math.floor(first), last=math.ceil(last), **flags
            )
        )


def save_asking(school: str) -> None:
    chosen = cmds.fileDialog2(
        caption="Save School Settings", fileFilter="School settings (*.toml)", fileMode=0
    )
    if chosen:
        path, *beside = save(
            school, chosen[0] if chosen[0].lower().endswith(".toml") else f"{chosen[0]}.toml"
        )
        keep = f". Keep {', '.join(Path(file).name for file in beside)} with it" if beside else ""
        OpenMaya.MGlobal.displayInfo(f"Jostle: saved {path}{keep}")


def save_selected() -> None:
    """Saves the scene's only school, or else the one whose group, or anything in that, is selected."""
    load()
    schools, selected = list(cmds.ls(type="jostleSchool") or ()), selection()

    def is_selected(school: str) -> bool:
        group = dag_path(wiring.part(school, "rootGroup")).fullPathName()
        return school in selected or any(f"{one}|".startswith(f"{group}|") for one in selected)

    meant = schools if len(schools) == 1 else list(filter(is_selected, schools))
    if len(meant) != 1:
        raise ValueError("select one school's group first" if schools else "there is no school to save")
    save_asking(meant[0])
