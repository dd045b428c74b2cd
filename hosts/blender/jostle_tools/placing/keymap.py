"""The preference that hands G, R, S and Shift D to Jostle, in object mode only."""

import bpy
from bpy.props import BoolProperty

ADDON = str(__package__).rpartition(".")[0]
_bound: list[tuple[bpy.types.KeyMap, bpy.types.KeyMapItem]] = []


def unregister() -> None:
    while _bound:
        keymap, item = _bound.pop()
        keymap.keymap_items.remove(item)


def register() -> None:
    unregister()
    addon, keys = bpy.context.preferences.addons.get(ADDON), bpy.context.window_manager.keyconfigs.addon
    if keys and addon and addon.preferences.take_over_keys:
        keymap = keys.keymaps.new(name="Object Mode")
        for key, name in {"G": "move", "R": "rotate", "S": "scale", "D": "duplicate_move"}.items():
            item = keymap.keymap_items.new(f"jostle.{name}", key, "PRESS", shift=key == "D")
            if key != "D":
                item.properties.only_shapes = True
            _bound.append((keymap, item))


class Preferences(bpy.types.AddonPreferences):
    bl_idname = ADDON

    take_over_keys: BoolProperty(
        name="Use Jostle for G, R, S and Shift D in Object Mode", update=lambda _self, _context: register()
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "take_over_keys")


CLASSES = (Preferences,)
