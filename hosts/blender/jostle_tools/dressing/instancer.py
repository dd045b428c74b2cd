"""An instancer of props: a mesh with a point for each, and geometry nodes that need no add-on.

Its shapes are in a collection that is in no scene. Each is a child collection that holds one copy of a prop,
at the origin.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import bmesh
import bpy
import numpy as np
from numpy.typing import NDArray

from ..common import Floats, column, placement
from ..instancing import instancing_tree, set_attribute, shared
from ..reader import seniority
from ..references import References
from .looks import Family, Hidden, hidden_of, look_of
from .marks import COPY, INSTANCER, mark, mark_of
from .props import copy_prop, is_sheared, roots_among, whole_families

#: `id` keeps each instance's random number in a shader the same when others are erased.
_ATTRIBUTES = {"turn": "FLOAT_VECTOR", "size": "FLOAT_VECTOR", "shape": "INT", "id": "INT"}


def _turns(eulers: Floats) -> Floats:
    """The matrices for XYZ angles."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(eulers.T), np.sin(eulers.T)
    rows = [
        (cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz),
        (cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz),
        (-sy, sx * cy, cx * cy),
    ]
    return np.array(rows).transpose(2, 0, 1)


def _eulers(turns: Floats) -> Floats:
    """X is found from what Z leaves over, so that a prop which lies on its side loses no precision."""
    z = np.arctan2(turns[:, 1, 0], turns[:, 0, 0])
    y = np.arctan2(-turns[:, 2, 0], np.hypot(turns[:, 0, 0], turns[:, 1, 0]))
    row = np.cos(z)[:, None] * turns[:, 1] - np.sin(z)[:, None] * turns[:, 0]
    return np.column_stack([np.arctan2(-row[:, 2], row[:, 1]), y, z])


def is_instancer(obj: bpy.types.Object) -> bool:
    """One whose modifier was applied or removed is an ordinary mesh."""
    return INSTANCER in obj and obj.type == "MESH" and any(one.type == "NODES" for one in obj.modifiers)


def new_instancer(job: bpy.types.Collection) -> bpy.types.Object:
    name = f"{job.name} Instances"
    obj, shapes = (
        bpy.data.objects.new(name, bpy.data.meshes.new(name)),
        bpy.data.collections.new(f"{job.name} Shapes"),
    )
    tree = instancing_tree("Jostle Instancer", shapes, _ATTRIBUTES["size"])
    obj.modifiers.new("Jostle", "NODES").node_group = tree
    mark(shapes, COPY)
    mark(obj, INSTANCER, shapes=shapes, nodes=len(tree.nodes))
    job.objects.link(obj)
    return obj


class Instancer:
    """Edits an instancer's points. Each keeps its row until `finish`, and any attributes of the artist's."""

    def __init__(self, obj: bpy.types.Object) -> None:
        self.object, self._mark = obj, mark_of(obj, INSTANCER)
        self._shapes, self._frame = self._mark.get("shapes"), np.array(placement(obj))
        if obj.library or obj.override_library:
            raise ValueError(f'the instancer "{obj.name}" comes from another file')
        if not np.linalg.det(self._frame):
            raise ValueError(f'the instancer "{obj.name}" is scaled flat')
        #: The copy that each shape shows.
        self.families = self._read_shapes()
        self._points = {"co": column(obj.data.vertices, "co", np.float32, 3)}
        self._points |= {name: self._read(name, kind) for name, kind in _ATTRIBUTES.items()}
        self._before = {name: values.copy() for name, values in self._points.items()}
        self._looks: dict[Hashable, int] = {}
        self._made: list[bpy.types.ID] = []
        self._erased: list[int] = []
        self._is_written = False

    def _changed(self, what: str) -> ValueError:
        return ValueError(
            f'the instancer "{self.object.name}" {what}, so Jostle cannot edit it; '
            "Object > Apply > Make Instances Real turns it into objects"
        )

    def _read(self, name: str, kind: str) -> NDArray[Any]:
        mesh, is_whole = self.object.data, kind == "INT"
        if not len(mesh.vertices):
            return np.zeros(0, np.int32) if is_whole else np.zeros((0, 3), np.float32)
        attribute = mesh.attributes.get(name)
        if attribute is None or (attribute.data_type, attribute.domain) != (kind, "POINT"):
            raise self._changed(f'has lost its attribute "{name}"')
        if is_whole:
            return column(attribute.data, "value", np.int32)
        return column(attribute.data, "vector", np.float32, 3)

    def _read_shapes(self) -> list[Family]:
        if self._shapes is None or self._shapes.objects:
            raise self._changed("has had its collection of shapes changed")
        if len(self.object.data.edges):
            raise self._changed("holds geometry of your own")
        shapes = sorted(self._shapes.children, key=seniority)
        roots = [roots_among(shape.all_objects[:]) for shape in shapes]
        if any(len(one) != 1 or not np.allclose(placement(one[0]), np.eye(4), atol=1e-5) for one in roots):
            raise self._changed("has had its collection of shapes changed")
        if not shapes and len(self.object.data.vertices):
            raise self._changed("has lost its shapes")
        return whole_families(one[0] for one in roots)

    @property
    def count(self) -> int:
        return len(self._points["co"])

    @property
    def shapes(self) -> NDArray[np.int32]:
        """For each point, its place in `families`. The nodes wrap round in the same way."""
        return np.asarray(self._points["shape"] % max(len(self.families), 1))

    def matrices(self) -> Floats:
        """The world matrix of each point."""
        local = np.tile(np.eye(4), (self.count, 1, 1))
        local[:, :3, :3] = _turns(self._points["turn"].astype(np.float64)) * self._points["size"][:, None]
        local[:, :3, 3] = self._points["co"]
        return np.asarray(self._frame @ local)

    def check_not_sheared(self, matrices: Floats) -> None:
        if is_sheared(matrices):
            raise ValueError(f'the instancer "{self.object.name}" is scaled unevenly, which shears its props')

    def _channels(self, matrices: Floats) -> dict[str, Floats]:
        local = np.linalg.inv(self._frame) @ matrices
        self.check_not_sheared(local)
        sizes = np.sqrt(np.square(local[:, :3, :3]).sum(axis=1))
        sizes[:, 0] *= np.sign(np.linalg.det(local[:, :3, :3]))
        return {"co": local[:, :3, 3], "turn": _eulers(local[:, :3, :3] / sizes[:, None]), "size": sizes}

    def shape_for(self, family: Family, hidden: Hidden) -> int:
        """Returns the number of the shape that looks like this prop, and adds one if there is none."""
        if not self._looks:
            self._looks = {look_of(one, hidden_of(one)): k for k, one in enumerate(self.families)}
        look = look_of(family, hidden)
        if look not in self._looks:
            self._looks[look] = len(self.families)
            shape = bpy.data.collections.new(f"{len(self.families):04} {family[0].name}")
            mark(shape, COPY)
            self.families.append(copy_prop(family, hidden, np.eye(4)))
            self._made += [shape, *self.families[-1]]
            for copy in self.families[-1]:
                shape.objects.link(copy)
            last = max(self._shapes.children, key=seniority, default=shape)
            if seniority(last) > seniority(shape):
                raise self._changed("has had its shapes renamed")
            self._shapes.children.link(shape)
        return self._looks[look]

    def add(self, shapes: Sequence[int], matrices: Floats) -> None:
        ids = self._points["id"].max(initial=-1) + 1 + np.arange(len(shapes))
        rows: dict[str, Any] = self._channels(matrices) | {"shape": shapes, "id": ids}
        self._points = {
            name: np.concatenate([values, np.asarray(rows[name], values.dtype)])
            for name, values in self._points.items()
        }

    def move(self, rows: Sequence[int], matrices: Floats) -> None:
        for name, values in self._channels(matrices).items():
            self._points[name][rows] = values

    def erase(self, rows: Sequence[int]) -> None:
        self._points["size"][rows] = 0
        self._erased += rows

    def write(self) -> None:
        """Shows the edits so far."""
        if self.object.data.users > 1:  # a linked duplicate keeps the points that it has
            self.object.data = self.object.data.copy()
        mesh, self._is_written = self.object.data, True
        if more := self.count - len(mesh.vertices):
            mesh.vertices.add(more)
        if self.count:
            mesh.vertices.foreach_set("co", self._points["co"].ravel())
            for name, kind in _ATTRIBUTES.items():
                set_attribute(mesh, name, kind, self._points[name])
        mesh.update()

    def _delete(self, rows: Sequence[int]) -> None:
        if not rows:
            return
        points = bmesh.new()
        points.from_mesh(self.object.data)
        points.verts.ensure_lookup_table()
        for vertex in [points.verts[row] for row in rows]:
            points.verts.remove(vertex)
        points.to_mesh(self.object.data)
        points.free()
        self.object.data.update()

    def finish(self) -> None:
        self._delete(self._erased)

    def take_back(self) -> None:
        if self._is_written:
            self._delete(range(len(self._before["co"]), len(self.object.data.vertices)))
            self._points = self._before
            self.write()
        if self._made:
            bpy.data.batch_remove(self._made)

    def has_work_of_the_artist(self) -> bool:
        """Whether removing the instancer would lose something, such as a modifier, a child or a reference."""
        obj, tree = self.object, getattr(self.object.modifiers[0], "node_group", None)
        names = {one.name for one in obj.data.attributes if not one.name.startswith(".")}
        return bool(
            len(obj.modifiers) > 1
            or (tree and len(tree.nodes) != self._mark.get("nodes"))
            or not names <= {"position", *_ATTRIBUTES}
            or obj.vertex_groups
            or obj.animation_data
            or obj.children
            or obj.constraints
            or References([obj]).to(obj)
        )

    def remove(self) -> None:
        """Removes the object, and those of its parts that are ours and that nothing else uses."""
        obj, shapes = self.object, self._shapes
        parts = [shapes, *shapes.children, *shapes.all_objects]
        blocks = [one for one in (obj.data, obj.modifiers[0].node_group) if one]
        blocks += parts if all(COPY in part for part in parts) else []
        going = set(blocks)
        while kept := shared(list(going), obj, *going) | {one for one in going if one.use_fake_user}:
            going -= kept
        bpy.data.batch_remove([obj, *going])
