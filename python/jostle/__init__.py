"""Collision-aware placing, and schools of leaping fish, for 3D artists.

Matrices are 4x4 for column vectors, angles are radians, times are seconds, and lengths are the scene's
own units. Bad input raises ValueError, naming the argument and the element, and changes nothing.
"""

from . import controls, report, tracks
from ._audit import Fault, Finding, RepairResult
from ._direction import SCHOOL_MOTION, Miss, MovingObstacle, WaterSurface, describe_misses, motion_notice
from ._drag import Drag, DragResult, Locks
from ._engine import Cancelled, Reason
from ._fish_body import FishBody, PoseSet, cone_mesh, fish_mesh, guess_nose
from ._fish_file import read_fish
from ._fish_look import FishLook, fish_texture
from ._layout.model import Cycle
from ._mesh import Mesh
from ._outcome import NotAtRestWarning, Outcome
from ._preview import preview
from ._replay import Replay, ReplayedEvent, replay
from ._scene import RayHit, Scene
from ._school import School
from ._school_data import Frame, Repeller
from ._seating import PlumbLine, SwapResult
from ._shot import Shot, ShotDescription, yielding_order
from ._shot_files import SchoolToSave, save_settings
from ._spray import Crowns, Droplets, Rings, Splashes, Spray, SprayKinds, SprayShapes, spray_shapes
from ._spray_pool import SprayPool, SprayTrack
from ._strewing import DabResult

__all__ = [
    "SCHOOL_MOTION",
    "Cancelled",
    "Crowns",
    "Cycle",
    "DabResult",
    "Drag",
    "DragResult",
    "Droplets",
    "Fault",
    "Finding",
    "FishBody",
    "FishLook",
    "Frame",
    "Locks",
    "Mesh",
    "Miss",
    "MovingObstacle",
    "NotAtRestWarning",
    "Outcome",
    "PlumbLine",
    "PoseSet",
    "RayHit",
    "Reason",
    "RepairResult",
    "Repeller",
    "Replay",
    "ReplayedEvent",
    "Rings",
    "Scene",
    "School",
    "SchoolToSave",
    "Shot",
    "ShotDescription",
    "Splashes",
    "Spray",
    "SprayKinds",
    "SprayPool",
    "SprayShapes",
    "SprayTrack",
    "SwapResult",
    "WaterSurface",
    "cone_mesh",
    "controls",
    "describe_misses",
    "fish_mesh",
    "fish_texture",
    "guess_nose",
    "motion_notice",
    "preview",
    "read_fish",
    "replay",
    "report",
    "save_settings",
    "spray_shapes",
    "tracks",
    "yielding_order",
]
__version__ = "0.1.0"
