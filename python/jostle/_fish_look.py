"""A fish with its looks: the body that bends it, and its faces, texture coordinates and materials."""

from __future__ import annotations

import dataclasses
import functools
import io
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _engine
from ._arguments import Integers
from ._fish_body import FishBody
from ._layout import Geometry
from ._layout.model import Material, Model, Part, Texture
from ._mesh import Mesh, handle_of

_Number = TypeVar("_Number", bound=np.generic)

#: A fish that brings no looks of its own is drawn in this.
PLAIN_FISH = Material("Fish", colour=(0.96, 0.49, 0.15), roughness=0.35)


def fish_texture() -> NDArray[np.uint8]:
    """The flying fish's picture, as (512, 512, 3) sRGB bytes in rows from the top."""
    return _engine.flying_fish_texture()


@functools.cache
def _flying_fish_texture() -> Texture:
    from PIL import Image  # Imported late, since `import jostle` needs only NumPy.

    file = io.BytesIO()
    Image.fromarray(fish_texture()).save(file, "PNG")
    return Texture("flying_fish.png", data=file.getvalue())


def _with_normals(part: Part) -> Part:
    """A mesh that has no normals is shaded smooth. A subdivision surface makes its own."""
    if part.normals is not None or part.subdivision != "none":
        return part
    mesh = Mesh(part.points, part.corners[part.triangle_corners()])
    normals = _engine.smooth_normals(handle_of(mesh))[part.corners]
    normals[~normals.any(axis=1)] = (0, 1, 0)
    return dataclasses.replace(part, normals=normals)


@dataclass(frozen=True, eq=False)
class FishLook:
    """What a bake needs to draw a fish. Make one with `flying_fish`, `of_body` or `of_model`.

    Attributes:
        body: It bends the points of all the parts, which it holds in their order.
        parts: The meshes, straight and in fish space. Each has normals, unless it is a subdivision surface.
    """

    body: FishBody
    parts: tuple[Part, ...]

    @classmethod
    def flying_fish(cls, textured: bool = True) -> FishLook:
        """Returns the built-in fish. Its texture needs Pillow, and without one it has vertex colours."""
        _, uvs, colours, metallic, roughness = _engine.flying_fish()
        look = cls.of_body(FishBody())
        (part,) = look.parts
        material = Material("FlyingFish", (1, 1, 1), metallic=metallic, roughness=roughness)
        if textured:
            material = dataclasses.replace(material, textures={"colour": _flying_fish_texture()})
        opaque = np.pad(colours, ((0, 0), (0, 1)), constant_values=1)
        dressed = dataclasses.replace(
            part,
            uvs=uvs[part.corners],
            colours=None if textured else opaque[part.corners],
            materials=(material,),
        )
        return cls(look.body, (dressed,))

    @classmethod
    def of_body(cls, body: FishBody) -> FishLook:
        """Returns a bare mesh in one plain colour."""
        part = Part.of("Body", Geometry(body.mesh.points, body.mesh.triangles.astype(np.int64)))
        return cls(
            body, (_with_normals(dataclasses.replace(part, materials=(PLAIN_FISH,), double_sided=True)),)
        )

    @classmethod
    def of_model(
        cls,
        model: Model,
        forward: ArrayLike = (1, 0, 0),
        back: ArrayLike | None = None,
        air: ArrayLike | None = None,
    ) -> FishLook:
        """Returns an artist's fish, which plays the model's cycle if it has one.

        `forward`, `back` and `air` are as for `FishBody`, and `air` has the points of all the parts in order.
        """
        steps = max((len(part.cycle) for part in model.parts if part.cycle is not None), default=0)
        cycles = [
            np.broadcast_to(part.points, (steps, *part.points.shape)) if part.cycle is None else part.cycle
            for part in model.parts
        ]
        cycle = np.concatenate(cycles, axis=1) if steps else None
        body = FishBody(Mesh(*model.geometry()), forward, back, air=air, cycle=cycle)
        is_bare = not model.materials() and all(part.colours is None for part in model.parts)
        parts = [
            dataclasses.replace(part, morphs={}, cycle=None, materials=(PLAIN_FISH,), face_materials=None)
            if is_bare
            else dataclasses.replace(part, morphs={}, cycle=None)
            for part in model.parts
        ]
        return cls(body, tuple(_with_normals(part.moved(body.fitting)) for part in parts))

    @property
    def firsts(self) -> Integers:
        """The index in the body of each part's first point, and then the number of all the points."""
        return np.cumsum([0, *(len(part.points) for part in self.parts)])

    def split(self, points: NDArray[_Number]) -> list[NDArray[_Number]]:
        """Returns each part's share of an (..., m, k) array that has a row for each of the body's points."""
        return np.split(points, self.firsts[1:-1], axis=-2)
