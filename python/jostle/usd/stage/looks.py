"""How a prim looks, so that a copy can look the same, and so that like prims can share a prototype."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdShade

from ..._layout.layout import Floats
from .pieces import locate
from .reading import DEFINED, from_usd, instance_matrices

#: The first is for every purpose, and the others fall back on it.
_MATERIAL_PURPOSES = ("", "preview", "full")


class Original(NamedTuple):
    """The prim that a name draws. For a point instance that is its prototype."""

    prim: Usd.Prim
    #: From the prim's own space to the world.
    matrix: Floats
    instancer: Usd.Prim | None = None
    index_in_instancer: int = 0


class Primvar(NamedTuple):
    """A constant one."""

    kind: Sdf.ValueTypeName
    #: By time code; None is the default time.
    values: dict[float | None, Any]
    element_size: int


class Originals:
    """Looks up many names, and reads each instancer's arrays only once."""

    def __init__(self, stage: Usd.Stage, time: Usd.TimeCode) -> None:
        self._stage, self._time, self._transforms = stage, time, UsdGeom.XformCache(time)
        self._instances: dict[Usd.Prim, tuple[list[Usd.Prim], Floats]] = {}
        self._per_instance: dict[Usd.Prim, list[tuple[UsdGeom.Primvar, Any]]] = {}
        self._inherited: dict[tuple[Usd.Prim, Usd.Prim | None], dict[str, Primvar]] = {}
        self._digests: dict[Hashable, bytes] = {}

    def __getitem__(self, name: str) -> Original:
        prim, index = locate(self._stage, name)
        if index is None:
            return Original(prim, from_usd(self._transforms.GetLocalToWorldTransform(prim)))
        if prim not in self._instances:
            self._read_instancer(UsdGeom.PointInstancer(prim))
        prototypes, matrices = self._instances[prim]
        return Original(prototypes[index], matrices[index], prim, index)

    def _read_instancer(self, instancer: UsdGeom.PointInstancer) -> None:
        prim, time = instancer.GetPrim(), self._time
        targets = [self._stage.GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetTargets()]
        own = np.array(
            [
                from_usd(self._transforms.GetLocalTransformation(one)[0]) if one else np.eye(4)
                for one in targets
            ]
        )
        which = np.array(instancer.GetProtoIndicesAttr().Get(time))
        world = from_usd(self._transforms.GetLocalToWorldTransform(prim))
        matrices = world @ instance_matrices(instancer, time) @ own[which]
        self._instances[prim] = [targets[k] for k in which.tolist()], matrices
        self._per_instance[prim] = [
            (primvar, values)
            for primvar in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
            if primvar.GetInterpolation() != "constant" and primvar.GetTypeName().isArray
            if len(values := primvar.ComputeFlattened(time) or ()) == len(which) * primvar.GetElementSize()
        ]

    def instance_primvars(self, original: Original) -> dict[str, Primvar]:
        """Returns a point instance's own share of its instancer's primvars."""
        found = {}
        for primvar, values in self._per_instance[original.instancer] if original.instancer else ():
            if not _has_own(original.prim, name := primvar.GetName()):
                size, index = primvar.GetElementSize(), original.index_in_instancer
                found[name] = Primvar(
                    primvar.GetTypeName(), {None: values[index * size : (index + 1) * size]}, size
                )
        return found

    def primvars(self, original: Original) -> dict[str, Primvar]:
        """Returns those that it has from outside itself, which a reference to it would leave behind."""
        prim, holders = original.prim, (original.prim.GetParent(), original.instancer)
        if holders not in self._inherited:
            self._inherited[holders] = {
                primvar.GetName(): _constant(primvar)
                for holder in filter(None, holders)
                for primvar in UsdGeom.PrimvarsAPI(holder).FindInheritablePrimvars()
            }
        inherited = self._inherited[holders].items()
        outer = {name: one for name, one in inherited if not _has_own(prim, name)}
        return outer | self.instance_primvars(original)

    def look(self, original: Original) -> Hashable:
        """Is equal for two originals only if either could stand in for the other, once it is moved there."""
        root = original.prim.GetPath()
        return (
            tuple(self._content(prim, root) for prim in Usd.PrimRange(original.prim, DEFINED)),
            tuple((path, _within(material, root)) for path, _, material in materials(original)),
            as_key(self.primvars(original)),
            UsdGeom.Imageable(original.prim).ComputePurpose(),
        )

    def _content(self, prim: Usd.Prim, root: Sdf.Path) -> Hashable:
        is_root = prim.GetPath() == root
        properties = [
            (one.GetName(), self._value(one, root))
            for one in prim.GetAuthoredProperties()
            if not (is_root and one.GetName().startswith("xformOp"))
        ]
        shared = prim.GetPrototype().GetPath() if prim.IsInstance() else None
        return _within(prim.GetPath(), root), prim.GetTypeName(), shared, tuple(properties)

    def _value(self, one: Usd.Property, root: Sdf.Path) -> Hashable:
        if isinstance(one, Usd.Relationship):
            return tuple(_within(path, root) for path in one.GetTargets())
        links = tuple(_within(path, root) for path in one.GetConnections())
        samples = one.GetTimeSamples()
        # Prims that refer to one asset share its specs, so its points are read only once.
        specs = tuple((spec.layer.identifier, spec.path) for spec in one.GetPropertyStack(self._time))
        if (key := (specs, tuple(samples))) not in self._digests:
            digest = hashlib.sha256(repr((samples, one.GetAllAuthoredMetadata())).encode())
            for value in (one.Get(), *map(one.Get, samples)):
                digest.update(_bytes(value))
            self._digests[key] = digest.digest()
        return self._digests[key], links


def as_key(primvars: Mapping[str, Primvar]) -> str:
    return repr([(name, str(kind), values, size) for name, (kind, values, size) in sorted(primvars.items())])


def _has_own(prim: Usd.Prim, name: str) -> bool:
    return bool((attribute := prim.GetAttribute(name)) and attribute.HasAuthoredValue())


def _bytes(value: Any) -> bytes:  # noqa: ANN401
    try:
        return bytes(memoryview(value))
    except (TypeError, ValueError, BufferError):
        return repr(value).encode()


def _within(path: Sdf.Path, root: Sdf.Path) -> Sdf.Path:
    return path.MakeRelativePath(root) if path.HasPrefix(root) else path


def _constant(primvar: UsdGeom.Primvar) -> Primvar:
    values: dict[float | None, Any] = {None: primvar.ComputeFlattened()}
    values |= {time: primvar.ComputeFlattened(time) for time in primvar.GetTimeSamples()}
    present = {time: value for time, value in values.items() if value is not None}
    return Primvar(primvar.GetTypeName(), present, primvar.GetElementSize())


def bound_material(prim: Usd.Prim, purpose: str) -> Sdf.Path | None:
    material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial(purpose)[0]
    return material.GetPath() if material else None


def materials(original: Original) -> Iterator[tuple[Sdf.Path, str, Sdf.Path]]:
    """Yields each part's path from the original, a purpose, and its material. Parents come first."""
    root = original.prim.GetPath()
    for prim in Usd.PrimRange(original.prim, DEFINED):
        if prim == original.prim or prim.IsA(UsdGeom.Imageable):
            for purpose in _MATERIAL_PURPOSES:
                material = bound_material(prim, purpose)
                if not material and original.instancer:
                    material = bound_material(original.instancer, purpose)
                if material:
                    yield _within(prim.GetPath(), root), purpose, material
