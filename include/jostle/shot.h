// A shot: a school that is kept in step with one description of everything that it depends on.
//
// A host reads its scene into a description whenever anything may have changed, and leaves it to the shot to
// work out what to rebuild and what to edit. The same description gives the same fish in every host, whatever
// descriptions came before it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "jostle/school.h"
#include "jostle/turn_lock.h"

namespace jostle {

struct ShotDescription {
  SchoolSettings settings;
  /// The way that the swell travels, as a turn of +X about the up direction. It outranks `swell_direction`.
  std::optional<double> swell_angle;
  /// A control's first key stands in for its setting, since a host's own value for it changes with the frame.
  std::map<Control, Keys<double>> keys;

  Keys<Vec3> target;  ///< The locator.
  /// The locator's moves as `steer` recorded them, always in seconds. They outrank the target.
  Keys<Vec3> take;
  std::vector<Vec3> path;
  bool closed = false;
  std::vector<Repeller> repellers;
  std::map<std::int64_t, FishOverride> overrides;  ///< By the fish's id.
  /// Meshes are compared by identity, so a host keeps its own from one description to the next.
  std::vector<std::pair<Mesh, Matrix4>> obstacles;

  /// Every time above but the take's is a frame at this rate. At 1 they are seconds.
  double fps = 1;
  /// The controls whose unit is ControlUnit::kBodyLengths are given as multiples of the length, in the
  /// settings, the keys and the overrides alike.
  bool in_body_lengths = false;
  /// Numbers are clamped to their limits, and overrides of fish that the school lacks are passed over, where
  /// both would be refused. This suits an interactive host, whose curves overshoot their keys, and whose
  /// artist may lower the count for a while.
  bool lenient = false;

  /// These meshes are compared by identity too. One that never moves counts among the `obstacles`, so a host
  /// may list here whatever is animated.
  std::vector<MovingObstacle> moving_obstacles{};
  std::optional<WaterSurface> surface{};
  Keys<SchoolShape> shapes{};
  Bursts bursts{};  ///< Its spread is always in seconds.
  /// The schools of other shots, which must be brought up to date first: see yieldingOrder.
  std::vector<std::shared_ptr<School>> yields_to{};

  friend bool operator==(const ShotDescription&, const ShotDescription&) = default;
};

/// One of a host's schools, and the names of those that it keeps clear of.
struct Yielding {
  std::string name;
  std::vector<std::string> yields_to;
};

/// Returns the places in `schools` of the one at `place` and of all that it depends on, each after those that
/// it yields to. Throws InputError, naming the schools, if they yield to each other in a circle or to a
/// school that is not there.
std::vector<std::size_t> yieldingOrder(std::span<const Yielding> schools, std::size_t place);

/// Calls from several threads take turns.
class Shot {
 public:
  Shot() = default;
  /// Takes over a school, as though it had been given that school's inputs as a description.
  explicit Shot(std::shared_ptr<School> school);

  /// Brings the school up to date, and returns whether the description has changed. New settings, fixed
  /// obstacles or schools to yield to make a new school. Anything else edits the old one, which recomputes
  /// only what follows the edit. Throws InputError for a bad description. After that, or a cancel, the school
  /// is as it was.
  bool update(const ShotDescription& description, const Progress& progress = {});

  /// Returns the school of the last good description. Throws InputError if there has been none. Ask again
  /// after each update, and leave the editing of it to the shot.
  [[nodiscard]] std::shared_ptr<School> school() const;

  /// Returns the last good description in the engine's own terms: in seconds and the scene's units, with
  /// nothing left to outrank or clamp. Throws InputError if there has been none.
  [[nodiscard]] ShotDescription description() const;

  /// Frees the school and stops its threads.
  void clear();

 private:
  bool follow(ShotDescription wanted);

  mutable TurnLock mutex_{"shot"};
  std::shared_ptr<School> school_;
  ShotDescription resolved_;  ///< What `school_` was last given.
};

}  // namespace jostle
