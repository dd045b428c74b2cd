// The options of the tools and commands. Their flags, their stored settings and the Tool Settings sheet are
// all made from one list, which joins the engine's tables of controls to those that only Maya has.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "jostle/math.h"
#include "jostle/placing_controls.h"

namespace jostle::maya {

enum class Tool { kMove, kRotate, kScale, kPour, kPlace };
inline constexpr std::array<const char*, 5> kToolNames{"move", "rotate", "scale", "pour", "place"};

/// What the brush does. The tool itself is Tool::kPour in every mode.
enum class BrushMode { kStrew, kPour, kErase, kPush };
inline constexpr std::array<const char*, 4> kBrushModeNames{"strew", "pour", "erase", "push"};

inline bool hasHandle(Tool tool) { return tool != Tool::kPour && tool != Tool::kPlace; }

/// Lengths are centimetres, and angles are radians.
struct Options {
  Options() {
    scatter.radius = 0;
    strew.max_slope = kPi / 2;
  }

  GrabOptions grab;
  /// A radius of 0 stands for the size of the largest prop. `scatter.settle` serves for all settling.
  ScatterOptions scatter;
  /// These two take their count, seed, variation, bed and radius from `scatter`, so that each has one flag.
  StrewOptions strew;
  Dab dab;
  AuditOptions audit;

  BrushMode brush = BrushMode::kPour;
  /// The name of the group for new props, and of the one that the brush edits.
  std::string job;
  std::string colour_set;
  bool instancer = false;
  /// The menu's Drop and Settle have a bed of their own, so that strewing rocks does not make plates sink.
  double drop_bed = 0;

  bool center_pivot = false;
  bool each_pivot = false;
  std::string ignore_set = "jostleIgnore";
  std::string push_set = "jostlePush";
  bool settle = false;
  std::string record_folder;

  /// The Place tool has its own, since it carries by default and the others do not.
  bool place_carry = true;
  bool align = false;
  bool stamp = false;

  bool confine = true;
  bool object_axes = false;
  bool shift_duplicates = true;
  bool show_contacts = true;
  double budget_ms = 8;
  int flow = 3;
};

/// Which commands take an option. The tools take them all.
enum Use : unsigned {
  kForTools = 0,
  kForDrags = 1,
  kForSettling = 2,
  kForPouring = 4,
  kForLooking = 8,
  /// jostlePlace takes these as well as those of the other drags.
  kForPlacing = 16,
  kForDropping = 32,
  kForStrewing = 64,
  kForFilling = 128,
  kForAuditing = 256,
  kForAll = 511,
  /// For a command that edits the scene, but that no option bears on.
  kForNoOption = 512
};

struct Option {
  /// Its name is the long flag, which is also what the option is stored under.
  ControlSpec spec;
  unsigned uses;
  std::function<ControlValue(const Options&)> get;
  /// Throws InputError, naming the flag, if the value is past the limits.
  std::function<void(Options&, const ControlValue&)> set;
};

std::span<const Option> allOptions();

/// Returns five words for each option: its flag, its Python type, its group, its label and its help.
std::vector<std::string> describeOptions();

}  // namespace jostle::maya
