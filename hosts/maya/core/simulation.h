// The engine's school for one node. It is only a cache: a result depends on the inputs and the time alone.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/controls.h"

namespace jostle::maya {

struct RepellerInput {
  Vec3 position;
  double radius = 0;
  bool startle = true;
  friend bool operator==(const RepellerInput&, const RepellerInput&) = default;
};

struct OverrideInput {
  std::int64_t fish = 0;
  double size = 1;
  /// In the units of the school's own controls. A negative one follows the school.
  double speed = -1, height = -1, twist = -1;
  std::optional<Vec3> target{};
  std::optional<double> leap{};
  friend bool operator==(const OverrideInput&, const OverrideInput&) = default;
};

/// The node's plugs, but for the time. Arrays are by logical index.
struct SchoolInputs {
  Controls controls;
  Vec3 start;
  double start_time = 0;
  std::vector<std::pair<Mesh, Matrix4>> obstacles;
  std::optional<Vec3> leader;
  std::vector<Vec3> path;
  bool closed = false;
  std::map<int, RepellerInput> repellers;
  std::map<int, OverrideInput> overrides;
  /// As Tracks stores them. They outrank the current values above.
  std::vector<double> keys;
  friend bool operator==(const SchoolInputs&, const SchoolInputs&) = default;
};

/// Calls may come from several threads, as they do while Maya fills its playback cache.
class Simulation {
 public:
  /// Gives `use` the school for these inputs. Throws InputError if there can be none.
  void with(const SchoolInputs& inputs, const std::function<void(School&)>& use);
  /// Frees the school and stops its threads.
  void clear();

 private:
  void update(const SchoolInputs& inputs);

  std::mutex mutex_;
  std::unique_ptr<School> school_;
  /// What the school was made from, with all that can be edited afterwards left out.
  SchoolInputs made_from_;
  std::optional<SchoolInputs> seen_;
};

}  // namespace jostle::maya
