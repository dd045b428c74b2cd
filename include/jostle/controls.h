// Tables of controls. A control is one member of a settings struct that an artist may set, and its row says
// all that is known about it. The engine's checks, the Python package, the command line's flags, Blender's
// properties, Maya's attributes and the manual's tables are all made from these rows.
//
// Users' files store a control by its names, and leave out one that is at its default. So a released
// control's names, default, unit and order of choices never change, and its limits only widen.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "jostle/types.h"

namespace jostle {

enum class ControlKind { kSwitch, kChoice, kWhole, kNumber, kPoint, kDirection, kText };

enum class ControlUnit {
  kNone,
  /// The scene's own units of length. The default and the slider are given for a scene in metres.
  kDistance,
  /// A settings struct holds it in the scene's units, but its default, limits and slider are multiples of
  /// the length of a fish. Blender and Maya show it so too, and one control then resizes a whole school.
  kBodyLengths,
  kAngle,  ///< Radians.
};

/// The front ends that offer a control, as bits. C++ and Python offer them all.
enum ControlHosts : unsigned { kNoHost = 0, kCommandLine = 1, kBlender = 2, kMaya = 4, kEveryHost = 7 };

/// The value of any control. A choice is its index, and std::monostate is an optional that is unset.
using ControlValue = std::variant<std::monostate, bool, std::int64_t, double, Vec3, std::string>;

/// Both ends are included.
struct ControlRange {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

struct ControlChoice {
  const char* name = "";
  const char* label = "";
  const char* help = "";
};

/// What the hosts call a control.
struct ControlAliases {
  const char* maya = "";        ///< The long name of the attribute or flag.
  const char* maya_short = "";  ///< Its short name.
  const char* blender = "";     ///< The property, if it differs from the control's name.
  const char* flag = "";        ///< The command line's flag, if it differs, with underscores and no dashes.
};

/// What one host has in place of a control's own default, limits or help.
struct ControlVariant {
  ControlHosts host = kNoHost;
  /// std::monostate says that the host works out a default from the scene.
  std::optional<ControlValue> initial{};
  std::optional<ControlRange> limits{};
  const char* help = nullptr;
};

struct ControlSpec {
  const char* name = "";   ///< As in C++ and Python.
  const char* label = "";  ///< As a panel shows it.
  const char* group = "";  ///< The section of a panel, and of the manual.
  const char* help = "";   ///< Whole sentences, which leave it to each host to name the unit of length.
  ControlKind kind = ControlKind::kNumber;
  ControlUnit unit = ControlUnit::kNone;
  /// The default. A table takes it from the settings struct, so a row gives it only for an optional member,
  /// where it is what stands in while that member is unset.
  ControlValue initial{};
  ControlRange limits{};  ///< A value outside these is refused.
  ControlRange slider{};  ///< The usual values. A table narrows it to the limits.
  bool keyable = false;
  std::vector<ControlChoice> choices{};
  unsigned hosts = kEveryHost;
  ControlAliases aliases{};
  std::vector<ControlVariant> variants{};
  bool optional = false;  ///< Whether it may be unset. A table works this out.
};

/// Returns a switch, a choice or a number as a double. Throws InputError for any other value.
double toNumber(const ControlValue& value);

/// Throws InputError, naming the control, unless it takes this value. `length` is that of a fish.
void checkControl(const ControlSpec& spec, const ControlValue& value, double length = 1);

/// The same for one number, such as a key, which a message calls by `name`.
void checkControlNumber(const ControlSpec& spec, double value, double length, std::string_view name);

/// Returns the place of the control with this name. Throws InputError if there is none.
std::size_t findControl(std::span<const ControlSpec> specs, std::string_view name);

/// Fills in what a table works out for a row, given the value that a new settings struct has.
ControlSpec completeControl(ControlSpec spec, const ControlValue& in_new_settings);

/// Returns the control as one host offers it, with that host's variant applied.
ControlSpec controlInHost(ControlSpec spec, ControlHosts host);

/// The controls of one settings struct, in the order that a panel shows them.
template <class Settings>
class ControlTable {
 public:
  /// Reads and writes one member.
  struct Field {
    ControlValue (*get)(const Settings&);
    void (*set)(Settings&, const ControlValue&);
  };
  struct Row {
    Field field;
    ControlSpec spec;
  };

  /// Returns the field for a member, or for a member of a member: `field<&GrabOptions::snap,
  /// &Snap::angle>()`.
  template <auto... kPath>
  static Field field() {
    return {[](const Settings& settings) { return load((settings.*....*kPath)); },
            [](Settings& settings, const ControlValue& value) { store((settings.*....*kPath), value); }};
  }

  ControlTable(std::initializer_list<Row> rows) {
    for (const Row& row : rows) {
      fields_.push_back(row.field);
      specs_.push_back(completeControl(row.spec, row.field.get(Settings{})));
    }
  }

  [[nodiscard]] std::span<const ControlSpec> specs() const { return specs_; }
  [[nodiscard]] const ControlSpec& spec(std::string_view name) const {
    return specs_[findControl(specs_, name)];
  }

  [[nodiscard]] ControlValue get(const Settings& settings, std::string_view name) const {
    return fields_[findControl(specs_, name)].get(settings);
  }

  /// A double will do for a switch, a choice or a whole number. The last two are checked here, since their
  /// members may be too narrow to hold a bad value until `check`.
  void set(Settings& settings, std::string_view name, const ControlValue& value) const {
    const std::size_t k = findControl(specs_, name);
    if (specs_[k].kind == ControlKind::kWhole || specs_[k].kind == ControlKind::kChoice) {
      checkControl(specs_[k], value);
    }
    fields_[k].set(settings, value);
  }

  /// Throws InputError, naming the first control whose value is bad. `length` is that of a fish.
  void check(const Settings& settings, double length = 1) const {
    for (std::size_t k = 0; k < specs_.size(); ++k) checkControl(specs_[k], fields_[k].get(settings), length);
  }

 private:
  template <class Member>
  static ControlValue load(const Member& member) {
    if constexpr (std::is_enum_v<Member> || (std::is_integral_v<Member> && !std::is_same_v<Member, bool>)) {
      return static_cast<std::int64_t>(member);
    } else {
      return member;
    }
  }
  template <class Member>
  static ControlValue load(const std::optional<Member>& member) {
    return member ? load(*member) : ControlValue{};
  }

  template <class Member>
  static void store(Member& member, const ControlValue& value) {
    if constexpr (std::is_class_v<Member>) {
      member = std::get<Member>(value);
    } else if (const auto* whole = std::get_if<std::int64_t>(&value)) {
      member = static_cast<Member>(*whole);  // a double would lose the low bits of a large seed
    } else if constexpr (std::is_floating_point_v<Member>) {
      member = toNumber(value);
    } else {
      member = static_cast<Member>(static_cast<std::int64_t>(toNumber(value)));
    }
  }
  template <class Member>
  static void store(std::optional<Member>& member, const ControlValue& value) {
    member.reset();
    if (!std::holds_alternative<std::monostate>(value)) store(member.emplace(), value);
  }

  std::vector<Field> fields_;
  std::vector<ControlSpec> specs_;
};

}  // namespace jostle
