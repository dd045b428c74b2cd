"""The add-on's keys in object mode, and the preference that hands it G, R, S, Shift D and Alt D too."""

from typing import Any

import bpy
from bpy.props import BoolProperty

ADDON = str(__package__).rpartition(".")[0]
#: Each is an operator, a key, the key's modifiers and the operator's properties.
_Key = tuple[str, str, dict[str, bool], dict[str, Any]]
#: Blender has no use for these in the viewport.
_FREE_KEYS: list[_Key] = [("drop", "END", {}, {}), ("settle", "END", {"shift": True}, {})]
_BLENDERS_KEYS: list[_Key] = [
    ("move", "G", {}, {"only_shapes": True}),
    ("rotate", "R", {}, {"only_shapes": True}),
    ("scale", "S", {}, {"only_shapes": True}),
    ("duplicate", "D", {"shift": True}, {"only_shapes": True}),
    ("duplicate", "D", {"alt": True}, {"only_shapes": True, "linked": True}),
]
_bound: list[tuple[bpy.types.KeyMap, bpy.types.KeyMapItem]] = []


def unregister() -> None:
    while _bound:
        keymap, item = _bound.pop()
        keymap.keymap_items.remove(item)


def register() -> None:
    unregister()
    addon, keys = bpy.context.preferences.addons.get(ADDON), bpy.context.window_manager.keyconfigs.addon
    if keys is None:
        return
    keymap, takes_over = keys.keymaps.new(name="Object Mode"), addon and addon.preferences.take_over_keys
    for name, key, modifiers, properties in _FREE_KEYS + (_BLENDERS_KEYS if takes_over else []):
        item = keymap.keymap_items.new(f"jostle.{name}", key, "PRESS", **modifiers)
        for option, value in properties.items():
            setattr(item.properties, option, value)
        _bound.append((keymap, item))


class Preferences(bpy.types.AddonPreferences):
    bl_idname = ADDON

    take_over_keys: BoolProperty(
        name="Use Jostle for G, R, S, Shift D and Alt D in Object Mode",
        update=lambda _self, _context: register(),
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "take_over_keys")


CLASSES = (Preferences,)
