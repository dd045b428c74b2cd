"""Walks a stage for everything that would be drawn.

Each prototype is walked once, into a branch that knows how many shapes it holds. Instances are multiplied
out only afterwards, so a small file that nests its way to billions is refused before any is made.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from pxr import Kind, Sdf, Tf, Usd, UsdGeom, UsdSkel

from ..._layout.layout import (
    MAX_DEPTH,
    MAX_OBJECTS,
    Floats,
    Layout,
    LimitError,
    check_limit,
    grouped,
    lineage,
)
from ..._layout.matrices import compose
from ..._layout.names import is_glob, matching, spellings
from .branches import FAULTY, IDENTITY, INSTANCER, LOOSE, PLACED, TIMED, Branch, Copies, Place
from .catalogue import Catalogue
from .shapes import IMPLICIT, Shapes
from .skinning import Rig

# Not "defined": prototypes are often kept beneath an over or a class.
DEFINED = Usd.PrimIsActive & Usd.PrimHasDefiningSpecifier
CHILDREN = Usd.TraverseInstanceProxies(DEFINED)
#: With any of these, point instances move on from a single sample.
_RATES = ("velocities", "accelerations", "angularVelocities")


def _within(place: Place, local: Floats) -> Floats:
    return local if place.matrix is IDENTITY else compose(place.matrix, local)


class Walk:
    def __init__(self, purpose: str, shapes: Shapes) -> None:
        self.skipped: list[str] = []
        self.found_cycle = False
        self._purposes, self._shapes = ("default", purpose), shapes
        #: By a prototype's path and the purpose that it inherits. It is None while it is being walked.
        self.branches: dict[tuple[str, str], Branch | None] = {}
        #: By SkelRoot. Clear it when the stage changes.
        self.skeletons: dict[Usd.Prim, UsdSkel.Cache] = {}

    def _skip(self, into: Branch, fault: str) -> None:
        self.skipped.append(fault)
        into.sources.add(FAULTY)

    def _get(self, attribute: Usd.Attribute, into: Branch) -> object:
        if attribute.ValueMightBeTimeVarying():
            into.sources.add(TIMED)
        return attribute.Get(self._shapes.time)

    def children(self, prim: Usd.Prim, place: Place, into: Branch, shown: str) -> None:
        """`shown` goes before a name in a message, to place the branch in the stage."""
        for child in prim.GetFilteredChildren(CHILDREN):
            if child.GetSpecifier() != Sdf.SpecifierClass:
                name = f"{place.name}/{child.GetName()}"
                self._visit(child, place._replace(name=name, depth=place.depth + 1), into, shown)

    def _visit(self, prim: Usd.Prim, place: Place, into: Branch, shown: str) -> None:
        if (inner := self.enter(prim, place, into, shown)) and self.content(prim, inner, into, shown):
            self.children(prim, inner, into, shown)

    def enter(self, prim: Usd.Prim, place: Place, into: Branch, shown: str) -> Place | None:
        """Returns the place inside a prim, or None if nothing in it is drawn."""
        check_limit(place.depth, MAX_DEPTH, "levels of nesting")
        if imageable := UsdGeom.Imageable(prim):
            if self._get(imageable.GetVisibilityAttr(), into) == "invisible":
                return None
            if (purpose := imageable.GetPurposeAttr()).HasAuthoredValue():
                place = place._replace(purpose=str(purpose.Get()))
        elif prim.GetTypeName() in ("Material", "Shader", "NodeGraph", "GeomSubset"):
            return None
        if (xformable := UsdGeom.Xformable(prim)) and (ops := xformable.GetOrderedXformOps()):
            if xformable.TransformMightBeTimeVarying(ops):
                into.sources.add(TIMED)
            try:
                local = from_usd(xformable.GetLocalTransformation(ops, self._shapes.time))
            except Tf.ErrorException:
                self._skip(into, f"{shown}{place.name}: a transform op is of the wrong type")
                return None
        else:
            local = None
        if xformable and xformable.GetResetXformStack():
            place = place._replace(matrix=IDENTITY, reset=True)
        if local is not None:
            place = place._replace(matrix=_within(place, local))
        if place.component == LOOSE and is_component(prim):
            place = place._replace(component=into.components)
            into.components += 1
        return place

    def content(self, prim: Usd.Prim, place: Place, into: Branch, shown: str) -> bool:
        """Adds a prim's own shape or instances. Returns whether its children are still to be walked."""
        self._shapes.is_timed = False
        try:
            if not prim.IsLoaded():
                raise ValueError("its payload is not loaded")
            if prim.IsA(UsdGeom.PointInstancer):
                self._instancer(UsdGeom.PointInstancer(prim), place, into, shown)
                return False
            if prim.IsA(UsdGeom.Gprim) and place.purpose in self._purposes:
                self._shape(prim, place, into, shown)
        except LimitError:
            raise
        except ValueError as error:
            self._skip(into, f"{shown}{place.name}: {error}")
            if not prim.IsA(UsdGeom.Gprim):
                return False
        if self._shapes.is_timed:
            into.sources.add(TIMED)
        if prim.IsInstance():
            self._add(Copies(place, self._branch(prim.GetPrototype(), place, shown + place.name)), into)
        return not prim.IsInstance()

    def _shape(self, prim: Usd.Prim, place: Place, into: Branch, shown: str) -> None:
        if prim.IsA(UsdGeom.Mesh):
            into.shapes.append((place, self._mesh(prim, into, shown + place.name)))
        elif prim.GetTypeName() in IMPLICIT:
            mesh, sizing = self._shapes.implicit(prim)
            into.shapes.append((place._replace(matrix=_within(place, sizing)), mesh))
        else:
            raise ValueError(f"{prim.GetTypeName()} prims have no triangles")
        into.count += 1

    def _mesh(self, prim: Usd.Prim, into: Branch, name: str) -> int:
        """A skinned mesh is taken as it is drawn, or else as it is authored, with a note."""
        fault, root = None, UsdSkel.Root.Find(prim)
        rig = Rig(prim, self.skeletons) if root else None
        for source in (str(root.GetPath()), *rig.sources) if rig else ():
            # Its pose also follows from where the skeleton is, and from what binds it to one.
            into.sources |= {source, *(PLACED + above for above in lineage(source))}
        if rig and rig.sources:
            into.sources.add(TIMED)
            try:
                return self._shapes.mesh(prim, rig)
            except LimitError:
                raise
            except (ValueError, Tf.ErrorException) as error:
                fault = str(error) if isinstance(error, ValueError) else "USD cannot pose it"
        elif prim.HasAttribute("primvars:skel:jointIndices"):
            fault = "its skinning is left out"
        mesh = self._shapes.mesh(prim)
        if fault:
            self._skip(into, f"{name}: {fault}; it collides at rest")
        return mesh

    def _branch(self, root: Usd.Prim, place: Place, shown: str) -> Branch:
        key = (str(root.GetPath()), place.purpose)
        if key not in self.branches:
            self.branches[key] = None
            walked = Branch(sources=_sources(root.GetStage(), root.GetPath()))
            walk = self.children if root.IsPrototype() else self._visit
            walk(root, Place("", IDENTITY, place.purpose, place.depth + 1), walked, shown)
            self.branches[key] = walked
        if (branch := self.branches[key]) is None:
            self.found_cycle = True
            self.skipped.append(f"{shown}: it is an instance of itself")
        return branch or Branch(sources={FAULTY})

    def _add(self, copies: Copies, into: Branch) -> None:
        into.sources |= copies.branch.sources
        if copies.branch.count:
            into.copies.append(copies)
            into.count += copies.branch.count * (1 if copies.number is None else len(copies.indices))
            check_limit(into.count, MAX_OBJECTS, "objects")

    def _instancer(self, instancer: UsdGeom.PointInstancer, place: Place, into: Branch, shown: str) -> None:
        into.sources.add(INSTANCER)
        time = self._shapes.time
        for name in instancer.GetSchemaAttributeNames(False):
            attribute = instancer.GetPrim().GetAttribute(name)
            value = self._get(attribute, into)
            if name in _RATES and value is not None:
                into.sources.add(TIMED)
            if value is not None and not isinstance(value, attribute.GetTypeName().type.pythonClass):
                raise ValueError(f"its {name} are of the wrong type")
        which = instancer.GetProtoIndicesAttr().Get(time)
        if which is None or not (count := np.size(which)):
            return
        check_limit(count, MAX_OBJECTS, "objects")
        matrices = instance_matrices(instancer, time)
        stage, targets = instancer.GetPrim().GetStage(), instancer.GetPrototypesRel().GetTargets()
        if len(matrices) != count or not 0 <= np.min(which) <= np.max(which) < len(targets):
            raise ValueError("its arrays differ in length, or name a prototype that it does not have")
        mask = instancer.ComputeMaskAtTime(time)
        visible = np.flatnonzero(mask) if len(mask) == count else np.arange(count)
        for number, rows in grouped(np.asarray(which, np.int64)[visible]).items():
            indices = visible[rows]
            name = f"{shown}{place.name}[{indices[0]}]"
            into.sources |= _sources(stage, targets[number])
            if root := stage.GetPrimAtPath(targets[number]):
                branch = self._branch(root, place, name)
                self._add(Copies(place, branch, number, indices, matrices[indices]), into)
            else:
                self._skip(into, f"{name}: its prototype {targets[number]} is missing")


def is_component(prim: Usd.Prim) -> bool:
    kind = Usd.ModelAPI(prim).GetKind()
    return bool(kind and Kind.Registry.IsA(kind, "component"))


def resets(prim: Usd.Prim) -> bool:
    """Whether it ignores the transforms above it."""
    return bool(prim.IsA(UsdGeom.Xformable) and UsdGeom.Xformable(prim).GetResetXformStack())


def _sources(stage: Usd.Stage, target: Sdf.Path) -> set[str]:
    """Returns where USD reports a change to the target: inside an instance, that is in its prototype."""
    above = (stage.GetPrimAtPath(path) for path in target.GetPrefixes()[:-1])
    own = stage.GetPrimAtPath(target)
    return {
        str(target),
        *([str(own.GetPrimInPrototype().GetPath())] if own and own.IsInstanceProxy() else ()),
        *(str(prim.GetPrototype().GetPath()) for prim in above if prim and prim.IsInstance()),
    }


def instance_matrices(instancer: UsdGeom.PointInstancer, time: Usd.TimeCode) -> Floats:
    """Of every instance, hidden or not, in the instancer's space. Empty if its arrays make no sense."""
    try:
        found = instancer.ComputeInstanceTransformsAtTime(
            time, time, UsdGeom.PointInstancer.ExcludeProtoXform, UsdGeom.PointInstancer.IgnoreMask
        )
    except Tf.ErrorException:
        found = []
    return from_usd(found) if len(found) else np.zeros((0, 4, 4))


def instance_ids(instancer: UsdGeom.PointInstancer, time: Usd.TimeCode) -> list[int]:
    """The id of each instance, which is its index unless the instancer gives ids."""
    count, ids = np.size(instancer.GetProtoIndicesAttr().Get(time)), instancer.GetIdsAttr().Get(time)
    return list(ids if ids is not None and np.size(ids) == count else range(count))


def from_usd(matrices: ArrayLike) -> Floats:
    return np.array(matrices, np.float64).swapaxes(-1, -2)


def default_time(stage: Usd.Stage, time: float | Usd.TimeCode | None = None) -> Usd.TimeCode:
    """The start of the stage, unless a time is given. USD's own default time would ignore all animation."""
    if time is None or (isinstance(time, Usd.TimeCode) and time.IsDefault()):
        return Usd.TimeCode(stage.GetStartTimeCode())
    code = Usd.TimeCode(time)
    if not np.isfinite(code.GetValue()):
        raise ValueError(f"time is {time}, but must be finite")
    return code


def check_purpose(purpose: str) -> None:
    if purpose not in ("render", "proxy"):
        raise ValueError(f"purpose is {purpose!r}, but must be 'render' or 'proxy'")


def up_of(stage: Usd.Stage) -> tuple[float, float, float]:
    return (0, 0, 1) if UsdGeom.GetStageUpAxis(stage) == "Z" else (0, 1, 0)


def composition_faults(stage: Usd.Stage) -> list[str]:
    errors = stage.GetCompositionErrors() if hasattr(stage, "GetCompositionErrors") else []
    places = defaultdict(set)
    for error in errors:
        text = " ".join(str(error).split())
        if "InvalidAssetPath" in type(error).__name__ or "InvalidSublayerPath" in type(error).__name__:
            text = f"the file {text.split('@')[1]} is missing or cannot be read"
        places[text].add(str(error.rootSite.path))
    return sorted(
        f"{min(paths)}{f' and {len(paths) - 1} more' if len(paths) > 1 else ''}: {text}"
        for text, paths in places.items()
    )


def read_layout(
    stage: Usd.Stage,
    time: float | Usd.TimeCode | None = None,
    *,
    purpose: str = "render",
    subdivide: int = 0,
    source: str | None = None,
) -> Layout:
    """Every visible shape of a stage, with instances of both kinds multiplied out.

    Args:
        stage: It is not changed.
        time: A time code; by default the stage's start.
        purpose: "render" or "proxy": which shapes count, besides those of the default purpose.
        subdivide: Levels for subdivision meshes. At 0 they are their cages.
        source: The path of the one prim to read. It counts even if it is hidden, or is or lies in a class.
    """
    check_purpose(purpose)
    code = default_time(stage, time)
    shapes = Shapes(code, subdivide)
    walk, root = Walk(purpose, shapes), Branch()
    with np.errstate(all="ignore"):  # Layout names the shapes whose matrices overflow
        if source is None:
            walk.children(stage.GetPseudoRoot(), Place("", np.eye(4), "default", 0), root, "")
        else:
            prim = stage.GetPrimAtPath(source)
            world = from_usd(UsdGeom.XformCache(code).GetLocalToWorldTransform(prim))
            if walk.content(prim, place := Place(source, world, "default", 0), root, ""):
                walk.children(prim, place, root, "")
        rows = root.rows
    alone = rows.assets.max(initial=0) + 1 + np.arange(len(rows.assets))
    return Layout(
        shapes.meshes,
        rows.names,
        rows.meshes,
        rows.matrices,
        np.where(rows.assets == LOOSE, alone, rows.assets),
        walk.skipped + (composition_faults(stage) if source is None else []),
        up_of(stage),
        UsdGeom.GetStageMetersPerUnit(stage),
        INSTANCER in root.sources,
    )


def _own_name(prim: Usd.Prim) -> list[str]:
    return [prim.GetName()]


def _candidates(stage: Usd.Stage, pattern: str) -> list[Usd.Prim]:
    """Returns active prims outside any instance, among which are all that a pattern can mean."""
    if is_glob(pattern):
        return list(stage.Traverse(Usd.PrimIsActive))
    names = [spelling.strip("/").rpartition("/")[2] for spelling in spellings(pattern)]
    return [prim for prim in Catalogue.of(stage).prims(_own_name, names) if not prim.IsInPrototype()]


def read_hidden(
    stage: Usd.Stage, pattern: str, time: float | Usd.TimeCode | None, purpose: str, subdivide: int
) -> dict[str, Layout]:
    """Reads each prim that a pattern means, whether or not it is drawn. Those with no shapes are left out."""

    @cache
    def is_in_instancer(prim: Usd.Prim) -> bool:
        return bool(
            (parent := prim.GetParent()) and (parent.IsA(UsdGeom.PointInstancer) or is_in_instancer(parent))
        )

    paths = [
        str(prim.GetPath())
        for prim in _candidates(stage, pattern)
        if prim.HasDefiningSpecifier()
        and (prim.IsA(UsdGeom.Imageable) or not prim.GetTypeName())
        # A prototype often has the name of its original, so only its full path means it.
        and (pattern.startswith("/") or not is_in_instancer(prim))
    ]
    layouts = {
        path: read_layout(stage, time, purpose=purpose, subdivide=subdivide, source=path)
        for path in matching(paths, pattern)
    }
    return {path: layout for path, layout in layouts.items() if layout.names}
