"""Reads a school's fish: the body that the engine bends, and a mesh that has its looks.

The artist's objects are read through copies in a scratch scene, so nothing of theirs changes.
"""

import contextlib
import hashlib
from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ..common import ROLE, Floats, column, jostle
from ..instancing import set_attribute
from ..meshes import geometry_of, geometry_shown
from ..reader import is_wire
from . import fingerprints, joining, materials, stepping

#: An attribute of the fish, from which a procedural texture can take coordinates that do not slide.
_REST = "rest_position"
#: A swim cycle is read at each of its frames, but in no fewer and no more steps than these.
_CYCLE_STEPS = 16, 64
#: A custom property of a school while it is saved: a pointer to each part of its fish.
_PARTS = "jostle_fish_parts"


class Fish(NamedTuple):
    """The mesh is new, and the caller must use or remove it. It has the points of `body.mesh`, in order."""

    body: jostle.FishBody
    mesh: bpy.types.Mesh


def is_basic(school: bpy.types.Object) -> bool:
    """Returns whether the school has the look of the first release."""
    return bool(school.jostle_school.bodies == "BASIC")


def source_of(school: bpy.types.Object) -> bpy.types.Object | bpy.types.Collection | None:
    """Returns the artist's own fish, if that is what the school shows."""
    settings = school.jostle_school
    return None if settings.cone else settings.fish_collection or settings.fish


def _has_surface(obj: bpy.types.Object) -> bool:
    """A bare line does not, such as the spine of a rig."""
    if obj.type == "CURVE":
        curve = obj.data
        is_thick = curve.bevel_depth or curve.bevel_object or curve.extrude
        return bool(is_thick or curve.dimensions == "2D")
    return obj.type in ("MESH", "SURFACE", "FONT")


def parts_in(source: bpy.types.Object | bpy.types.Collection) -> list[bpy.types.Object]:
    """Returns what is drawn of a collection, or of an object and its children. Hidden ones count."""
    if isinstance(source, bpy.types.Collection):
        objects = sorted(source.all_objects, key=lambda obj: obj.name_full)
    else:
        objects = [source, *sorted(source.children_recursive, key=lambda obj: obj.name_full)]
    widgets = {bone.custom_shape for obj in objects if obj.pose for bone in obj.pose.bones}
    drawn = [obj for obj in objects if obj == source or not (is_wire(obj) or obj in widgets)]
    return [obj for obj in drawn if _has_surface(obj) and ROLE not in obj]


def parts_of(school: bpy.types.Object) -> list[bpy.types.Object]:
    """Returns the objects that make up the artist's fish. In the basic look, a mesh has no children."""
    source = source_of(school)
    if is_basic(school) and isinstance(source, bpy.types.Object) and source.type == "MESH":
        return [source]
    return parts_in(source) if source else []


def hold_parts(school: bpy.types.Object) -> None:
    """Has the parts come along when the school is appended, since Blender brings no children by itself."""
    if not school.library and (parts := parts_of(school)):
        school[_PARTS] = {str(k): obj for k, obj in enumerate(parts)}


def release_parts(school: bpy.types.Object) -> None:
    """A part that is held would stay on the fish when the artist deletes it."""
    if _PARTS in school and not school.library:
        del school[_PARTS]


def key_blocks(obj: bpy.types.Object) -> "bpy.types.bpy_prop_collection | dict[str, bpy.types.ShapeKey]":
    keys = getattr(obj.data, "shape_keys", None)
    return keys.key_blocks if keys else {}


def size_of(obj: bpy.types.Object) -> list[float]:
    """Returns a part's dimensions, without the wings that a shape key may be holding open."""
    if obj.type != "MESH" or not any(key.value for key in list(key_blocks(obj).values())[1:]):
        return list(obj.dimensions)
    points = geometry_of(obj.data, with_triangles=False)[0]
    return list(np.abs(np.ptp(points, axis=0) * obj.matrix_world.to_scale())) if len(points) else [0, 0, 0]


def _set_air(copy: bpy.types.Object, name: str, is_open: bool) -> None:
    if key := key_blocks(copy).get(name):
        key.mute, key.slider_max, key.value = not is_open, 1, 1


@contextlib.contextmanager
def _copies(parts: list[bpy.types.Object], air: str, at_rest: bool) -> Iterator[list[bpy.types.Object]]:
    """Gives copies that have their own data, with the air shape switched off."""
    copies = [obj.copy() for obj in parts]
    for copy in copies:
        copy.data = copy.data.copy()
    try:
        for obj, copy in zip(parts, copies, strict=True):
            copy.show_only_shape_key = False
            if at_rest:
                _put_at_rest(obj, copy)
            _set_air(copy, air, False)
        yield copies
    finally:
        data = [copy.data for copy in copies]
        keys = [one.shape_keys for one in data if getattr(one, "shape_keys", None)]
        bpy.data.batch_remove([*copies, *data, *keys])


def _put_at_rest(obj: bpy.types.Object, copy: bpy.types.Object) -> None:
    stepping.stop_deformers(obj, copy)
    for modifier in copy.modifiers:
        if modifier.type == "ARMATURE":
            modifier.show_viewport = False
    if copy.parent_type == "ARMATURE":
        copy.parent_type = "OBJECT"
    if keys := getattr(copy.data, "shape_keys", None):
        animated = fingerprints.animated_paths(obj.data.shape_keys)
        keys.animation_data_clear()
        keys.eval_time = 0 if "eval_time" in animated else keys.eval_time
        for key in keys.key_blocks:
            if key.path_from_id("value") in animated:
                key.slider_min, key.value = 0, 0


def _rest_matrix(evaluated: bpy.types.Object) -> Matrix:
    """Returns its world matrix without the pose of any bone that it hangs from, as an eye may."""
    held = evaluated
    while held.parent and not (held.parent_type == "BONE" and held.parent.pose):
        held = held.parent
    rig = held.parent
    if not (rig and (bone := rig.pose.bones.get(held.parent_bone))):
        return evaluated.matrix_world.copy()
    posed = rig.matrix_world @ bone.matrix_channel
    return _rest_matrix(rig) @ posed.inverted_safe() @ evaluated.matrix_world


def _root_of(school: bpy.types.Object, part: bpy.types.Object) -> bpy.types.Object:
    """Returns the object whose own motion is no part of the fish's swimming."""
    source = source_of(school)
    if isinstance(source, bpy.types.Object):
        return source
    while part.parent:
        part = part.parent
    return part


def _points(evaluated: list[bpy.types.Object], matrices: list[Matrix]) -> list[Floats]:
    shown = [geometry_shown(obj, with_triangles=False)[0] for obj in evaluated]
    return [
        points @ matrix[:3, :3].T + matrix[:3, 3]
        for points, matrix in zip(shown, map(np.array, matrices), strict=True)
    ]


def _like(rest: list[Floats], other: list[Floats], parts: list[bpy.types.Object], when: str) -> Floats:
    for obj, before, now in zip(parts, rest, other, strict=True):
        if len(before) != len(now):
            raise ValueError(
                f'the fish "{obj.name}" has {len(before):,} points at rest but {len(now):,} {when}; '
                "it must keep the same points"
            )
    return np.concatenate(other)


def _cycle(
    school: bpy.types.Object,
    scene: bpy.types.Scene,
    parts: list[bpy.types.Object],
    rest: list[Floats],
    root_at_rest: Matrix,
) -> Floats:
    settings, root = school.jostle_school, _root_of(school, parts[0])
    first, last = settings.cycle_start, settings.cycle_end
    if last <= first:
        raise ValueError("the swim cycle's Last Frame must come after its First Frame")
    frames = np.linspace(first, last, np.clip(last - first, *_CYCLE_STEPS), endpoint=False)
    steps = []
    with (
        _copies(parts, settings.air_shape, at_rest=False) as copies,
        stepping.in_scratch_scene([*copies, root], scene) as step,
    ):
        for frame in frames.tolist():
            depsgraph = step(frame)
            evaluated = [copy.evaluated_get(depsgraph) for copy in copies]
            back = root_at_rest @ root.evaluated_get(depsgraph).matrix_world.inverted_safe()
            points = _points(evaluated, [back @ obj.matrix_world for obj in evaluated])
            steps.append(_like(rest, points, parts, f"on frame {frame:g}"))
    return np.array(steps)


def _direction(name: str) -> Floats:
    return np.asarray(np.eye(3)["XYZ".index(name[1])] * (1 if name[0] == "+" else -1))


def _joined(evaluated: list[bpy.types.Object], matrices: list[Matrix], points: Floats) -> bpy.types.Mesh:
    meshes = [bpy.data.meshes.new_from_object(obj) for obj in evaluated]
    try:
        keeps_normals = any(map(joining.has_own_normals, meshes))
        for obj, mesh, matrix in zip(evaluated, meshes, matrices, strict=True):
            for k, slot in enumerate(obj.original.material_slots[: len(mesh.materials)]):
                if slot.link == "OBJECT":  # Blender 3.4 leaves these out.
                    mesh.materials[k] = slot.material
            if keeps_normals:
                joining.hold_normals(mesh, np.array(matrix)[:3, :3])
            if matrix.is_negative:
                mesh.flip_normals()
        return joining.joined("Fish", meshes, points)
    finally:
        bpy.data.batch_remove(meshes)


def _own_fish(school: bpy.types.Object, scene: bpy.types.Scene) -> Fish:
    """It is turned and scaled as the artist sees it, since an imported mesh often lies on its side."""
    settings, parts, air, cycle = school.jostle_school, parts_of(school), None, None
    if settings.forward[1] == settings.back[1]:
        raise ValueError("the fish's Nose and Back must be different axes")
    if not parts:
        raise ValueError("the fish has no mesh; choose another Mesh or Collection")
    if settings.air_shape and not any(settings.air_shape in key_blocks(obj) for obj in parts):
        raise ValueError(f'the fish has no shape key "{settings.air_shape}" to be its Air Shape')
    root = _root_of(school, parts[0])
    with contextlib.ExitStack() as unless_done:
        with (
            _copies(parts, settings.air_shape, at_rest=True) as copies,
            stepping.in_scratch_scene([*copies, root], scene) as step,
        ):
            depsgraph = step(settings.start_frame)
            evaluated, place = (
                [copy.evaluated_get(depsgraph) for copy in copies],
                _rest_matrix(root.evaluated_get(depsgraph)),
            )
            home = Matrix.Translation(-place.translation)  # Single precision is coarse far from the origin.
            matrices = [home @ _rest_matrix(obj) for obj in evaluated]
            rest = _points(evaluated, matrices)
            if not len(points := np.concatenate(rest)):
                raise ValueError("the fish's Mesh has no vertices")
            mesh = _joined(evaluated, matrices, points)
            unless_done.callback(bpy.data.meshes.remove, mesh)
            if settings.air_shape:
                for copy in copies:
                    _set_air(copy, settings.air_shape, True)
                depsgraph = step(settings.start_frame)
                opened = _points([copy.evaluated_get(depsgraph) for copy in copies], matrices)
                air = _like(rest, opened, parts, "in its Air Shape")
        if settings.use_cycle:
            cycle = _cycle(school, scene, parts, rest, home @ place)
        back = _direction(settings.back)
        nose = jostle.guess_nose(points, back) if settings.forward == "AUTO" else _direction(settings.forward)
        body = jostle.FishBody(jostle.Mesh(points, geometry_of(mesh)[1]), nose, back, air=air, cycle=cycle)
        unless_done.pop_all()
    joining.set_points(mesh, body.mesh.points)
    joining.restore_normals(mesh, body.fitting[:3, :3])
    return Fish(body, mesh)


def _built_in_fish(school: bpy.types.Object) -> Fish:
    """The flying fish takes the material of the school's own first slot."""
    if school.jostle_school.cone:
        look = jostle.FishLook.of_body(jostle.FishBody(jostle.cone_mesh()))
        material = materials.plain("Jostle Fish", (0.85, 0.45, 0.15, 1), 0.3)
    else:
        look = jostle.FishLook.flying_fish(textured=False)
        material = next((slot.material for slot in school.material_slots), None) or materials.flying_fish()
    (part,) = look.parts
    mesh = joining.smooth_mesh("Fish", part.points, part.counts, part.corners, part.uvs)
    mesh.materials.append(material)
    return Fish(look.body, mesh)


def read_fish(school: bpy.types.Object, scene: bpy.types.Scene) -> Fish:
    """Returns the fish that the school shows: straight, in fish space, and with all its parts joined."""
    fish = _own_fish(school, scene) if source_of(school) else _built_in_fish(school)
    set_attribute(fish.mesh, _REST, "FLOAT_VECTOR", fish.body.mesh.points)
    return fish


def digest_of(fish: Fish) -> str:
    """Returns a text that differs between any two fish that look different."""
    mesh, digest = fish.mesh, hashlib.sha1()
    for values in (fish.body.morph_targets(), column(mesh.vertices, "co", np.float32, 3)):
        digest.update(values.tobytes())
    digest.update(joining.digest_of_looks(mesh))
    return digest.hexdigest()
