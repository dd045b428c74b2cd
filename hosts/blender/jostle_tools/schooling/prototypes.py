"""The meshes that a school instances: its fish in each pose, a droplet and rings."""

import contextlib
import hashlib

import bmesh
import bpy
import numpy as np

from ..common import Floats, column, jostle
from . import stepping

POSES = 31
DROPLET = POSES
FIRST_RING, RINGS = POSES + 1, 8
#: The signatures of the shapes that bring no materials of the artist's.
BUILT_IN = {"cone", "fish"}


def material(name: str, colour: tuple[float, float, float, float], roughness: float) -> bpy.types.Material:
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    made = bpy.data.materials.new(name)
    made.diffuse_color, made.roughness = colour, roughness
    if made.node_tree is None:
        made.use_nodes = True
    inputs = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value, inputs["Alpha"].default_value = colour, colour[3]
    inputs["Roughness"].default_value = roughness
    if colour[3] < 1 and bpy.app.version < (4, 2):
        made.blend_method = "BLEND"
    return made


def _direction(name: str) -> Floats:
    return np.asarray(np.eye(3)["XYZ".index(name[1])] * (1 if name[0] == "+" else -1))


def _points_of(evaluated: bpy.types.Object) -> Floats:
    """Turned and scaled as the artist sees them: an imported mesh usually lies on its side in its object."""
    points = column(evaluated.data.vertices, "co", np.float32, 3)
    if not len(points):
        raise ValueError("the fish's Mesh has no vertices")
    return np.asarray(points @ np.array(evaluated.matrix_world)[:3, :3].T)


def model_of(school: bpy.types.Object) -> bpy.types.Object | None:
    """Returns the artist's own fish, if that is what the school shows."""
    return None if school.jostle_school.cone else school.jostle_school.fish


def evaluated_model(
    school: bpy.types.Object, scene: bpy.types.Scene
) -> contextlib.AbstractContextManager[bpy.types.Object | None]:
    """Gives the `evaluated` that the functions below take. It is None for a built-in fish."""
    model = model_of(school)
    return (
        stepping.at_rest(model, scene, school.jostle_school.start_frame)
        if model
        else contextlib.nullcontext()
    )


def fish_of(school: bpy.types.Object, evaluated: bpy.types.Object | None) -> tuple[bpy.types.Mesh, Floats]:
    """A new mesh of the straight fish, with its materials, and its points in each pose."""
    settings = school.jostle_school
    if evaluated:
        if settings.forward[1] == settings.back[1]:
            raise ValueError("the fish's Nose and Back must be different axes")
        points, back = _points_of(evaluated), _direction(settings.back)
        nose = jostle.guess_nose(points, back) if settings.forward == "AUTO" else _direction(settings.forward)
        body = jostle.FishBody(jostle.Mesh(points, []), nose, back)
        mesh = bpy.data.meshes.new_from_object(evaluated)
        if evaluated.matrix_world.is_negative:
            mesh.flip_normals()
        mesh.vertices.foreach_set("co", body.mesh.points.astype(np.float32).ravel())
    else:
        body = jostle.FishBody(jostle.cone_mesh() if settings.cone else None)
        mesh = bpy.data.meshes.new("Fish")
        mesh.from_pydata(body.mesh.points.tolist(), [], body.mesh.triangles.tolist())
        mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
        mesh.materials.append(material("Jostle Fish", (0.85, 0.45, 0.15, 1), 0.3))
    return mesh, body.poses()


def splash_meshes() -> list[bpy.types.Mesh]:
    droplet, shape = bpy.data.meshes.new("Droplet"), bmesh.new()
    bmesh.ops.create_icosphere(shape, subdivisions=1, radius=1)
    shape.to_mesh(droplet)
    shape.free()
    made, turn = [droplet], np.linspace(0, 2 * np.pi, 32, endpoint=False)
    for width in 0.12 * np.linspace(0.15, 1, RINGS) ** 2:  # a ring fades by thinning
        points = [(r * np.cos(a), r * np.sin(a), 0.02) for a in turn for r in (1 - width, 1)]
        made.append(bpy.data.meshes.new("Ring"))
        made[-1].from_pydata(points, [], [(k, k + 1, (k + 3) % 64, (k + 2) % 64) for k in range(0, 64, 2)])
    for mesh in made:
        mesh.materials.append(material("Jostle Foam", (0.95, 0.97, 1, 1), 0.2))
    return made


def signature(school: bpy.types.Object, evaluated: bpy.types.Object | None) -> str:
    """Returns a text that changes whenever the poses must be made again."""
    settings = school.jostle_school
    if evaluated is None:
        return "cone" if settings.cone else "fish"
    choice = f"{settings.fish.name} {settings.forward} {settings.back} "
    data = evaluated.data
    looks = f"{len(data.polygons)}{[m and m.name for m in data.materials]}"
    return choice + hashlib.sha1(_points_of(evaluated).tobytes() + looks.encode()).hexdigest()


def pose_meshes(school: bpy.types.Object, evaluated: bpy.types.Object | None) -> list[bpy.types.Mesh]:
    """Returns a new mesh of the fish for each pose."""
    first, poses = fish_of(school, evaluated)
    meshes = [first, *(first.copy() for _ in poses[1:])]
    for mesh, points in zip(meshes, poses, strict=True):
        mesh.vertices.foreach_set("co", points.astype(np.float32).ravel())
        mesh.update()
    return meshes
