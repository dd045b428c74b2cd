"""The materials that come with a school. Each is made once for a file, and is the artist's from then on."""

import bpy
import numpy as np

from ..common import jostle

#: Each fish's steady random value. A material reads it with an Attribute node of the type Instancer.
RANDOM = "random"
#: From one fish to the next, the flying fish's hue and brightness differ by up to this much either way.
_TINT = {"Hue": 0.012, "Value": 0.2}


def _shader(material: bpy.types.Material) -> bpy.types.Node:
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def _new(name: str, colour: tuple[float, float, float, float], roughness: float) -> bpy.types.Material:
    made = bpy.data.materials.new(name)
    made.diffuse_color, made.roughness = colour, roughness
    if made.node_tree is None:
        made.use_nodes = True
    inputs = _shader(made).inputs
    inputs["Base Color"].default_value, inputs["Alpha"].default_value = colour, colour[3]
    inputs["Roughness"].default_value = roughness
    if colour[3] < 1 and bpy.app.version < (4, 2):
        made.blend_method = "BLEND"
    return made


def plain(name: str, colour: tuple[float, float, float, float], roughness: float) -> bpy.types.Material:
    return bpy.data.materials.get(name) or _new(name, colour, roughness)


def _packed_picture() -> bpy.types.Image:
    rows = jostle.fish_texture()[::-1]
    image = bpy.data.images.new("flying_fish.png", rows.shape[1], rows.shape[0])
    opaque = np.pad(rows, ((0, 0), (0, 0), (0, 1)), constant_values=255)
    image.pixels.foreach_set((opaque / np.float32(255)).ravel())
    image.pack()
    return image


def flying_fish() -> bpy.types.Material:
    name = "Jostle Flying Fish"
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    (look,) = jostle.FishLook.flying_fish(textured=False).parts[0].materials
    made = _new(name, (0.25, 0.4, 0.6, 1), look.roughness)  # The colour shows only in Solid shading.
    shader, nodes, link = _shader(made), made.node_tree.nodes, made.node_tree.links.new
    shader.inputs["Metallic"].default_value = look.metallic
    picture, tint, random = (
        nodes.new(f"ShaderNode{kind}") for kind in ("TexImage", "HueSaturation", "Attribute")
    )
    picture.location, tint.location, random.location = (-550, 0), (-220, 250), (-700, 400)
    picture.image, nodes.active = _packed_picture(), picture
    random.attribute_type, random.attribute_name = "INSTANCER", RANDOM
    for row, (socket, reach) in enumerate(_TINT.items()):
        spread, usual = nodes.new("ShaderNodeMapRange"), tint.inputs[socket].default_value
        spread.location = -450, 560 - 270 * row
        spread.inputs[3].default_value, spread.inputs[4].default_value = usual - reach, usual + reach
        link(random.outputs[2], spread.inputs[0])
        link(spread.outputs[0], tint.inputs[socket])
    link(picture.outputs["Color"], tint.inputs["Color"])
    link(tint.outputs[0], shader.inputs["Base Color"])
    return made


def spray(shapes: jostle.SprayShapes) -> bpy.types.Material:
    """Returns the water or the foam that a kind of spray is made of."""
    look, name = shapes.material, f"Jostle Spray {shapes.material.name}"
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    made = _new(name, (*look.colour, 1 if shapes.transmission else look.opacity), look.roughness)
    inputs = _shader(made).inputs
    inputs["IOR"].default_value = shapes.ior
    (inputs.get("Transmission Weight") or inputs["Transmission"]).default_value = shapes.transmission
    if not shapes.casts_shadow and bpy.app.version < (4, 2):  # From then on, Eevee asks the object.
        made.shadow_method = "NONE"
    return made
