// The options of the tools and commands. Their flags, their stored settings and the Tool Settings sheet are
// all made from one list, which joins the engine's tables of controls to those that only Maya has.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "jostle/placing_controls.h"

namespace jostle::maya {

enum class Tool { kMove, kRotate, kScale, kPour, kPlace };
inline constexpr std::array<const char*, 5> kToolNames{"move", "rotate", "scale", "pour", "place"};

inline bool hasHandle(Tool tool) { return tool != Tool::kPour && tool != Tool::kPlace; }

/// Lengths are centimetres, and angles are radians.
struct Options {
  Options() { scatter.radius = 0; }

  GrabOptions grab;
  /// A radius of 0 stands for the size of the largest prop. `scatter.settle` serves for all settling.
  ScatterOptions scatter;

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
  kForAll = 15,
  /// jostlePlace takes these as well as those of the other drags.
  kForPlacing = 16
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
