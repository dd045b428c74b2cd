"""The ways to reach the artist from a handler or a timer, neither of which can report as an operator does."""

import bpy

from .simulation import simulation_of

#: The schools whose notices have been given since the file was opened.
_told: set[str] = set()
_unshown: list[str] = []


def log(school: bpy.types.Object, text: str) -> None:
    print(f'Jostle, "{school.name}": {text}', flush=True)


def redraw_panels() -> None:
    for window in bpy.context.window_manager.windows:
        for region in (region for area in window.screen.areas for region in area.regions):
            if region.type == "UI":
                region.tag_redraw()


def _pop_up() -> None:
    def draw(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
        for line in lines:
            menu.layout.label(text=line)

    lines, manager = _unshown[:], bpy.context.window_manager
    _unshown.clear()
    if lines and manager.windows:
        with bpy.context.temp_override(window=manager.windows[0]):
            manager.popup_menu(draw, title="Jostle", icon="INFO")


def give_notices(schools: list[bpy.types.Object]) -> None:
    """Says once of each school that it comes from another release."""
    for school in schools:
        if (notice := simulation_of(school).notice) and school.name_full not in _told:
            _told.add(school.name_full)
            log(school, notice)
            if not bpy.app.background:
                _unshown.append(f"{school.name}: {notice}")
                bpy.app.timers.register(_pop_up, first_interval=0.2)


def forget() -> None:
    _told.clear()
    _unshown.clear()
