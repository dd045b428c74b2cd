// Writes a school's settings as TOML, in the words of the command line.
#pragma once

#include <set>

#include "jostle/shot.h"

namespace jostle {

/// Every number is written with as many digits as give it back exactly.
class SettingsText {
 public:
  explicit SettingsText(double fps) : fps_(fps) {}

  /// Begins a group of settings, under a comment.
  void heading(std::string_view words);
  /// Passes over a value that is unset. Throws InputError for a name that is malformed, or was set before.
  void set(const std::string& name, const ControlValue& value);
  void setList(const std::string& name, const std::vector<ControlValue>& values);
  /// Adds all that makes the take, but for the meshes and the water. The description is as a Shot gives it.
  /// This comes last, because its tables end a TOML file's plain settings.
  void describe(const ShotDescription& shot);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  using Words = std::vector<std::string>;

  void line(const std::string& name, const std::string& value);
  void rows(const std::string& name, const Words& entries);
  void table(std::string_view name);
  [[nodiscard]] std::string timeText(double seconds) const;
  void times(const std::string& name, const std::vector<double>& seconds);
  [[nodiscard]] Words keyRows(const Keys<Vec3>& keys) const;

  void controls(const ShotDescription& shot);
  void direction(const ShotDescription& shot);
  void tables(const ShotDescription& shot);

  double fps_;
  std::string text_;
  std::string heading_;          ///< It waits for a setting, so that an empty group leaves no trace.
  std::set<std::string> names_;  ///< Those of the table that is being written.
};

}  // namespace jostle
