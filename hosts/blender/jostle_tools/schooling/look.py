"""Keeps what draws a school up to date with its fish, and writes each frame of it."""

import bpy
import numpy as np

from ..common import jostle, placement
from . import bodies, companions, curves, fingerprints, instancer, models, points, prototypes, spray
from .materials import RANDOM


def _sources(school: bpy.types.Object) -> tuple[object, set[int]]:
    """Returns something that changes with the school's fish, and the addresses of what that is made of."""
    settings, parts, source = school.jostle_school, models.parts_of(school), models.source_of(school)
    prints = [read(obj) for obj in parts for read in (fingerprints.of_whole, fingerprints.of_looks)]
    names = ("cone", "forward", "back", "air_shape", "use_cycle", "cycle_start", "cycle_end", "bodies")
    return (
        [one.digest for one in prints],
        [getattr(settings, name) for name in names],
        [slot.name for slot in school.material_slots],
    ), {block for one in prints for block in one.blocks} | ({source.as_pointer()} if source else set())


def _made_for(school: bpy.types.Object) -> object:
    """Returns something that changes when the artist removes what holds the fish."""
    straight = companions.of(school, "straight_fish")
    trees = [bool(one.node_group) for one in school.modifiers if one.type == "NODES"]
    return trees, straight and straight.data.name_full


def _is_keyed_off(school: bpy.types.Object, moment: points.Moment) -> bool:
    path = "hide_render" if moment.is_rendering else "hide_viewport"
    is_keyed = school.animation_data and path in fingerprints.animated_paths(school)
    return bool(is_keyed and curves.values_at(school, path, np.array([moment.frame]))[0, 0])


class Look:
    """What is known of one school's fish, and of what was last written. It is only a cache."""

    def __init__(self) -> None:
        self._bodies = bodies.Bodies()
        self._read_for: object = None
        self._shown: object = None

    def read(
        self, school: bpy.types.Object, scene: bpy.types.Scene, may_evaluate: bool
    ) -> tuple[set[int], list[str]]:
        """Returns the addresses of what the fish is made of, and its name if it has yet to be read."""
        if school.library:  # Its fish is the library's.
            return set(), []
        if not models.is_basic(school):
            bodies.claim(school)
            spray.claim(school)
        sources, blocks = _sources(school)
        if (sources, _made_for(school)) != self._read_for:
            if (source := models.source_of(school)) and not may_evaluate:
                return blocks, [source.name]
            keep = instancer.set_fish if models.is_basic(school) else bodies.set_fish
            keep(school, models.read_fish(school, scene))
            self._read_for = sources, _made_for(school)
        return blocks, []

    def show(
        self, school: bpy.types.Object, engine: jostle.School, state: object, moment: points.Moment
    ) -> bool:
        """Writes the frame, unless it is there already. `state` changes whenever the fish may move."""
        is_basic, has_splashes = models.is_basic(school), school.jostle_school.splashes
        # Nodes of the artist's own may have been written for the first release, which had no other spray.
        is_on_points = is_basic or instancer.has_own_tree(school)
        owned = [companions.of(school, role) for role in (*companions.SHOWN, "bent_fish")]
        showing = (
            *(moment, state, school.jostle_school.bodies, has_splashes, is_on_points, placement(school)),
            [obj and obj.data.as_pointer() for obj in (school, *owned)],
            self._bodies.state(school, moment.is_rendering),
        )
        if showing == self._shown:
            return False
        fish = engine.at(moment.time)
        held = fish if moment.held_time == moment.time else engine.at(moment.held_time)
        columns: points.Columns = {
            "position": fish.positions,
            "turn": fish.orientations,
            "size": fish.lengths,
            "shape": held.poses,
            "id": fish.ids,
            RANDOM: engine.randoms,
        }
        columns = points.chosen(columns, fish.visible)
        if not is_basic and (poses := self._bodies.write(school, engine, fish.visible, moment)) is not None:
            columns["pose"] = poses
        if is_on_points and has_splashes:
            columns = prototypes.with_spray(columns, engine.spray(moment.time), len(fish.ids))
        points.write(school.data, school, columns)
        has_spray = has_splashes and not is_on_points and not _is_keyed_off(school, moment)
        spray.write(school, engine if has_spray else None, fish, moment)
        self._shown = showing
        return True

    def summary(self, school: bpy.types.Object) -> str:
        """Says what Automatic bodies come to."""
        viewport, renders = (
            "Exact" if self._bodies.is_exact(school, one) else "Poses" for one in (False, True)
        )
        every = spray.thinning(school, is_rendering=False)
        thinned = (
            f", and the spray of one fish in {every}" if every > 1 and school.jostle_school.splashes else ""
        )
        return f"Renders use {renders}. The viewport uses {viewport}{thinned}."

    def start_over(self) -> None:
        """Forgets what the file holds. What was computed from an unchanged fish is kept."""
        self._read_for = self._shown = None
        self._bodies.start_over()

    def shrink(self, school: bpy.types.Object) -> None:
        """Takes out what need not be saved. The next `show` puts it back."""
        self._bodies.shrink(school)
        self._shown = None
