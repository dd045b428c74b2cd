// The options of the tools and commands, and one table from which their flags and stored settings are made.
#pragma once

#include <array>
#include <span>
#include <string>
#include <variant>

namespace jostle::maya {

enum class Tool { kMove, kRotate, kScale, kPour };
inline constexpr std::array<const char*, 4> kToolNames{"move", "rotate", "scale", "pour"};

/// Centimetres and radians.
struct Options {
  bool give_way = true;
  bool tilt = false;
  double sink = 0;
  double snap_offset = 0;
  double snap_angle = 0;
  double snap_factor = 0;
  bool center_pivot = false;
  std::string ignore_set = "jostleIgnore";
  std::string push_set = "jostlePush";
  bool settle = false;
  std::string record_folder;

  double friction = 0.6;
  bool upright = false;

  double count = 60;
  double radius = 0;  ///< 0 is the size of the largest prop.
  double seed = 1;
  double size_variation = 0;

  bool confine = true;
  bool object_axes = false;
  bool show_contacts = true;
  double budget_ms = 8;
  double flow = 3;
};

/// Which commands take an option. The tools take them all.
enum Use : unsigned {
  kForTools = 0,
  kForDrags = 1,
  kForSettling = 2,
  kForPouring = 4,
  kForLooking = 8,
  kForAll = 15
};

struct Option {
  enum Kind { kSwitch, kWhole, kNumber, kDistance, kAngle, kText };

  /// The long flag, and the name that it is stored under. Neither may ever change.
  const char* name;
  const char* brief;
  Kind kind;
  std::variant<bool Options::*, double Options::*, std::string Options::*> member;
  unsigned uses;
  double most = 1e15;

  /// For every kind but text.
  [[nodiscard]] double number(const Options& options) const;
  /// Throws InputError unless the value lies from 0 to `most`.
  void setNumber(Options& options, double value) const;
  [[nodiscard]] std::string& text(Options& options) const { return options.*std::get<2>(member); }
};

std::span<const Option> allOptions();

}  // namespace jostle::maya
