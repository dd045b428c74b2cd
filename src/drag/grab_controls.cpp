// The table of a drag's controls. The defaults are in jostle/drag.h.
#include <numbers>

#include "base/tolerances.h"
#include "jostle/placing_controls.h"

namespace jostle {

const ControlTable<GrabOptions>& grabControls() {
  using enum ControlKind;
  using enum ControlUnit;
  using Table = ControlTable<GrabOptions>;
  static const Table kTable{
      {Table::field<&GrabOptions::pivot>(),
       {.name = "pivot",
        .label = "Pivot",
        .group = "Turning",
        .help =
            "Rotation and scale are about this world point, by default the centre of the selection's box.",
        .kind = kPoint,
        .unit = kDistance,
        .hosts = kCommandLine}},
      {Table::field<&GrabOptions::give_way>(),
       {.name = "give_way",
        .label = "Give Way",
        .group = "Turning",
        .help = "While turning or growing, the selection shifts as little as it must to make room.",
        .kind = kSwitch,
        .aliases = {"giveWay", "gw"}}},
      {Table::field<&GrabOptions::tilt>(),
       {.name = "tilt",
        .label = "Tilt",
        .group = "Moving",
        .help = "While moving, contacts may turn the selection, as they would a thing held loosely.",
        .kind = kSwitch,
        .aliases = {"tilt", "tl"}}},
      {Table::field<&GrabOptions::sink>(),
       {.name = "sink",
        .label = "Sink",
        .group = "Contact",
        .help = "The selection may sink this deep into whatever is beneath it. Settling lifts it out again.",
        .unit = kDistance,
        .limits = {0, kMaxMagnitude},
        .slider = {0, 1},
        .aliases = {"sink", "sk"}}},
      {Table::field<&GrabOptions::carry>(),
       {.name = "carry",
        .label = "Carry",
        .group = "Contact",
        .help = "What rests on the selection comes along, and collides too.",
        .kind = kSwitch,
        .aliases = {"carry", "cry"}}},
      // Blender snaps only while its snapping is on, so there the steps need not default to 0.
      {Table::field<&GrabOptions::snap, &Snap::offset>(),
       {.name = "snap_offset",
        .label = "Move Step",
        .group = "Snapping",
        .help = "A move is rounded to this step, but contact still wins. 0 is no step.",
        .unit = kDistance,
        .limits = {0, kMaxMagnitude},
        .slider = {0, 10},
        .hosts = kBlender | kMaya,
        .aliases = {"snapOffset", "so"},
        .variants = {{kBlender, 1.0}}}},
      {Table::field<&GrabOptions::snap, &Snap::angle>(),
       {.name = "snap_angle",
        .label = "Rotate Step",
        .group = "Snapping",
        .help = "A turn is rounded to this step, but contact still wins. 0 is no step.",
        .unit = kAngle,
        .limits = {0, kMaxMagnitude},
        .slider = {0, std::numbers::pi},
        .hosts = kBlender | kMaya,
        .aliases = {"snapAngle", "sa"},
        .variants = {{kBlender, std::numbers::pi / 36}}}},
      {Table::field<&GrabOptions::snap, &Snap::factor>(),
       {.name = "snap_factor",
        .label = "Scale Step",
        .group = "Snapping",
        .help = "A scale factor is rounded to this step, but contact still wins. 0 is no step.",
        .limits = {0, kMaxFactor},
        .slider = {0, 10},
        .hosts = kBlender | kMaya,
        .aliases = {"snapFactor", "sf"},
        .variants = {{kBlender, 0.1, ControlRange{0, 10}}}}},
      // Each host has its own budget in milliseconds, and its own way of saving a recording.
      {Table::field<&GrabOptions::time_budget>(),
       {.name = "time_budget",
        .label = "Time Budget",
        .group = "Solving",
        .help = "After this many seconds an event returns unfinished, at a safe pose. 0 is no limit.",
        .limits = {0, kMaxMagnitude},
        .hosts = kNoHost}},
      {Table::field<&GrabOptions::record>(),
       {.name = "record",
        .label = "Record",
        .group = "Solving",
        .help = "The drag keeps what its recording needs.",
        .kind = kSwitch,
        .hosts = kNoHost}},
  };
  return kTable;
}

}  // namespace jostle
