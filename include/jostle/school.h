// Schooling: a school of leaping fish whose state is a pure function of its settings, keys and the time.
//
// On every system, a time gives the same bits at any frame rate, thread count and order of
// asking. A fish's nose is its +X and its back is its +Y.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jostle/controls.h"
#include "jostle/direction.h"
#include "jostle/fish_body.h"
#include "jostle/keys.h"
#include "jostle/scene.h"
#include "jostle/spray.h"

namespace jostle {

/// The number of the way that this release's fish swim. It rises whenever the same settings and keys give
/// another take. A host stores it with each school, and a school that was stored without one has motion 1.
inline constexpr int kSchoolMotion = 2;

/// Returns what a host says, once, when it opens a school of another motion. It is empty for this one.
std::string motionNotice(int stored_motion);

/// The way that a school circles, as seen from above.
enum class Circling { kAnticlockwise, kClockwise };

enum class SchoolStyle {
  kNatural,  ///< Swim, rise, a ballistic leap, dive and recover.
  kClassic,  ///< The sine wave of Kian Bee Ng's 1999 system. It has no avoidance.
};

/// Distances and speeds that are left unset follow from `length`. schoolControls() has their defaults, and
/// the limits of every member.
struct SchoolSettings {
  std::int64_t count = 200;
  std::int64_t seed = 1;
  SchoolStyle style = SchoolStyle::kNatural;

  double length = 1;            ///< For avoidance, a fish is a capsule this long...
  std::optional<double> width;  ///< ...and this wide.
  std::optional<Vec3> start;    ///< They start scattered round this point: two lengths under the water.
  double start_time = 0;        ///< Earlier times give the starting state.

  std::optional<double> speed;   ///< The cruising speed.
  std::optional<double> height;  ///< The apex of a leap above the water.
  double leap_rate = 0.2;        ///< Leaps for each fish each second. A leap takes about two seconds.
  double twist = 1;              ///< How much bodies roll, twist and arch in the air.
  double glide = 0;              ///< Seconds of gliding after the apex.
  double variation = 0.15;       ///< Each fish's speed and height lie within this share of the above.
  double turn_rate = 3;          ///< Radians a second.
  double max_beat_rate = 4;      ///< Tail beats a second. True rates would strobe at 24 frames a second.

  double cohesion = 1;            ///< How strongly stragglers make for the school.
  double alignment = 1;           ///< How strongly a fish heads the way of its neighbours.
  std::optional<double> spacing;  ///< The mean distance between neighbours, seen from above.
  std::optional<double> depth;    ///< How deep the middle of the school swims.

  double water_level = 0;  ///< Measured along `up`.
  double gravity = 9.81;
  Vec3 up{0, 1, 0};
  double swell_height = 0;             ///< From the mean level to the highest crest.
  std::optional<double> swell_length;  ///< From crest to crest.
  Vec3 swell_direction{1, 0, 0};

  bool avoid = true;  ///< Bodies never overlap each other or cross an obstacle.
  int threads = 0;    ///< 0 is every core.
  /// Checkpoints for scrubbing are thinned out to stay under this. The four latest states come on top.
  std::int64_t cache_bytes = std::int64_t{256} << 20U;

  std::optional<double> air_speed{};  ///< The level speed of a leap, which a fish sprints up to: `speed`.
  double size_variation = 0;          ///< Each fish's size lies within this share of `length`.
  std::optional<double> thickness{};  ///< From the top of the school to its bottom: 1.5 times `depth`.
  Circling circling = Circling::kAnticlockwise;

  /// These three scale what School::spray gives. They never change how the fish swim.
  double splash_amount = 1;
  double splash_size = 1;
  double splash_life = 1;

  friend bool operator==(const SchoolSettings&, const SchoolSettings&) = default;
};

/// The settings that take keys.
enum class Control { kSpeed, kHeight, kLeapRate, kTwist };

/// What one fish does differently. Whatever is unset follows the school.
struct FishOverride {
  std::optional<double> speed;
  std::optional<double> height;
  std::optional<double> size;  ///< Times the school's length and width.
  std::optional<double> twist;
  Keys<Vec3> target;
  /// It leaves the water at these times, to within a tenth of a second, and the others make way for it.
  std::vector<double> leaps;
  /// Its centre is at these points at these times. A point in the air is the apex of a leap.
  Keys<Vec3> marks{};
  /// It swims as before, but is not visible in a frame and makes no splash or spray.
  bool hidden = false;
  friend bool operator==(const FishOverride&, const FishOverride&) = default;
};

/// The defaults, limits and meanings of the members of SchoolSettings.
const ControlTable<SchoolSettings>& schoolControls();
/// The same for the numbers of a FishOverride.
const ControlTable<FishOverride>& overrideControls();
/// Returns the row of schoolControls() for a control that takes keys.
const ControlSpec& specOf(Control control);

/// A predator or a boat.
struct Repeller {
  Keys<Vec3> position;
  double radius = 5;    ///< Fish within this flee.
  bool startle = true;  ///< They also leap.
  friend bool operator==(const Repeller&, const Repeller&) = default;
};

/// One entry for each fish, by id.
struct SchoolFrame {
  std::vector<Vec3> positions;
  std::vector<Vec3> velocities;
  std::vector<Quat> orientations;  ///< Continuous in time: the sign never flips.
  std::vector<double> lengths;
  std::vector<Joints> joints;
  std::vector<std::int32_t> poses;      ///< The nearest of FishBody's basic poses.
  std::vector<std::uint8_t> visible{};  ///< 0 for a hidden fish, and 1 for the rest.
};

/// The columns of a SchoolFrame in the caller's own memory, each with one entry for each fish.
struct SchoolArrays {
  std::span<Vec3> positions;
  std::span<Vec3> velocities;
  std::span<Quat> orientations;
  std::span<double> lengths;
  std::span<Joints> joints;
  std::span<std::int32_t> poses;
  std::span<std::uint8_t> visible{};  ///< This one may be left empty.
  std::span<Posture> postures{};      ///< So may this one, which a SchoolFrame lacks.
};

class School;

/// All that a school has been given, as it was given. A school that is given the same has the same take.
struct SchoolInputs {
  SchoolSettings settings;
  std::vector<std::pair<Mesh, Matrix4>> obstacles{};  ///< The objects of its scene, as they stood.
  std::vector<std::shared_ptr<School>> yields_to{};
  Keys<Vec3> target{};
  std::vector<Vec3> path{};
  bool closed = false;
  std::vector<Repeller> repellers{};
  std::map<Control, Keys<double>> keys{};
  std::map<std::int64_t, FishOverride> overrides{};
  std::vector<MovingObstacle> moving_obstacles{};
  std::optional<WaterSurface> surface{};
  Keys<SchoolShape> shapes{};
  Bursts bursts{};
};

/// Calls from several threads take turns. An edit recomputes only what follows it, less the look-ahead
/// that the manual states. Times more than ten hours after the start are refused.
class School {
 public:
  /// The meshes of `obstacles`, as they stand now, are avoided. Throws InputError if they leave no room.
  /// The fish keep clear of the schools in `yields_to`, follow any edits of those, and never change them.
  explicit School(const SchoolSettings& settings, const Scene* obstacles = nullptr,
                  std::vector<std::shared_ptr<School>> yields_to = {}, const Progress& progress = {});
  School(const School&) = delete;
  School& operator=(const School&) = delete;
  School(School&&) = delete;
  School& operator=(School&&) = delete;
  ~School();

  /// The locator that leads the school. With no keys, the school swims along +X.
  void setTarget(const Keys<Vec3>& keys);
  [[nodiscard]] Keys<Vec3> target() const;
  /// Live mode: says where the locator is now. That becomes a key and replaces any later ones. The past
  /// is left as it was, so a school given `target()` replays the take exactly.
  void feed(double time, Vec3 position);

  /// A line to swim along, which outranks the target. The school mills at the end of an open one.
  void setPath(std::span<const Vec3> points, bool closed = false);
  void setRepellers(std::span<const Repeller> repellers);
  /// With no keys, the control has its value from the settings.
  void setKeys(Control control, const Keys<double>& keys);
  /// Replaces any earlier override of that fish.
  void setOverride(std::int64_t fish, const FishOverride& changes);

  /// Fish see these coming, and part round them.
  void setMovingObstacles(std::span<const MovingObstacle> obstacles, const Progress& progress = {});
  /// With no surface, the water is the level and swell of the settings.
  void setSurface(const std::optional<WaterSurface>& surface, const Progress& progress = {});
  /// Each shape holds from its time until the next. Before the first, the school has its plain shape.
  void setShapes(const Keys<SchoolShape>& shapes, const Progress& progress = {});
  void setBursts(const Bursts& bursts);

  [[nodiscard]] const SchoolSettings& settings() const;
  [[nodiscard]] SchoolInputs inputs() const;
  [[nodiscard]] std::size_t count() const;
  SchoolFrame at(double time, const Progress& progress = {});
  /// The same as `at`, without the cost of a new frame's memory.
  void fill(double time, const SchoolArrays& arrays, const Progress& progress = {});
  /// Returns what each fish is doing with its body, for FishBody or a PoseSet. `fill` can give it with a
  /// frame.
  std::vector<Posture> postures(double time, const Progress& progress = {});
  /// Returns a number from 0 up to 1 for each fish, for shading. It follows from the seed and the fish's id
  /// alone, so it is the same on every frame, in every host and at any count.
  [[nodiscard]] std::vector<double> randoms() const;
  /// Those from `begin` up to but not including `end`, by time. The span in seconds times the count may
  /// be at most 20 million.
  std::vector<Splash> splashes(double begin, double end, const Progress& progress = {});
  Spray spray(double time, const Progress& progress = {});
  /// Returns what could not be kept from `begin` up to but not including `end`, by time.
  std::vector<Miss> misses(double begin, double end, const Progress& progress = {});
  /// Each point moved along `up` onto the water's surface.
  [[nodiscard]] std::vector<Vec3> surface(std::span<const Vec3> points, double time,
                                          const Progress& progress = {}) const;

  /// What the checkpoints hold now.
  [[nodiscard]] std::int64_t cachedBytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jostle
