"""Makes a baked school part of its stage's default prim, which is all that a reference to the file brings."""

from __future__ import annotations

from pxr import Gf, Sdf, Usd, UsdGeom

from ..._layout.matrices import is_flat
from ..stage.copies import unused_path
from ..stage.reading import from_usd


def _refer(parent: Usd.Prim, original: Usd.Prim) -> Usd.Prim:
    """Defines a prim that refers to the original. `DefinePrim` would define a parent that is only an over."""
    stage = parent.GetStage()
    prim = stage.OverridePrim(unused_path(stage, parent.GetPath(), original.GetName()))
    prim.SetSpecifier(Sdf.SpecifierDef)
    prim.GetReferences().AddInternalReference(original.GetPath())
    return prim


def _wrap(home: Usd.Prim) -> Usd.Prim:
    """Returns a new default prim that holds the old. As an over, it is drawn only where it is referenced."""
    stage = home.GetStage()
    wrapper = stage.OverridePrim(unused_path(stage, Sdf.Path.absoluteRootPath, "Shot"))
    wrapper.SetTypeName("Xform")
    _refer(wrapper, home)
    stage.SetDefaultPrim(wrapper)
    return wrapper


def _undo_transform(prim: Usd.Prim, frames: range) -> None:
    """Keeps a prim at the world's origin. Resetting the stack would leave it behind if the set is moved."""
    parent, placed = prim.GetParent(), UsdGeom.Xformable(prim)
    above = map(prim.GetStage().GetPrimAtPath, parent.GetPath().GetPrefixes())
    moves = any(one and one.TransformMightBeTimeVarying() for one in map(UsdGeom.Xformable, above))
    matrices = {
        time: UsdGeom.XformCache(time).GetLocalToWorldTransform(parent)
        for time in (frames if moves else frames[:1])
    }
    if any(is_flat(from_usd(matrix)) for matrix in matrices.values()):
        placed.SetResetXformStack(True)
    elif moves or matrices[frames[0]] != Gf.Matrix4d(1):
        undoing = placed.AddTransformOp(opSuffix="toWorld")
        for time, matrix in matrices.items():
            undoing.Set(matrix.GetInverse(), time if moves else Usd.TimeCode.Default())


def join_default_prim(school: Usd.Prim, frames: range) -> Sdf.Path:
    """Returns the path at which the school is drawn. It keeps its own path too, for scripts."""
    stage = school.GetStage()
    if not (home := stage.GetDefaultPrim()):
        stage.SetDefaultPrim(school)
        return school.GetPath()
    if home.IsA(UsdGeom.Gprim) or home.IsA(UsdGeom.PointInstancer) or not home.IsActive():
        home = _wrap(home)  # None of these may hold shapes that are drawn.
    elif home.IsInstance():
        home.SetInstanceable(False)  # An instance takes no children of its own.
    joined = _refer(home, school)
    _undo_transform(joined, frames)
    if joined.IsAbstract() or not joined.IsDefined():
        return school.GetPath()
    path = joined.GetPath()
    school.SetSpecifier(Sdf.SpecifierClass)  # Otherwise it would be drawn twice.
    return path
