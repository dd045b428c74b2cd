// A leap is planned whole: rise, ballistic flight, an optional glide, dive and recovery. It takes its aim
// during the rise and keeps that heading, so nothing that happens later can bend it.
#include "school/steering/leap.h"

#include "base/random.h"

namespace jostle::school {
namespace {

constexpr double kUsualRiseSeconds = 0.7;
constexpr double kLongestRiseSeconds = 1.7;
constexpr double kLongestDipSeconds = 1.2;
constexpr double kRecoverySeconds = 0.33;
/// A rising fish turns at no more than this share of its rate.
constexpr double kRiseTurn = 0.7;
/// In a shorter flight than this, a full twist would be a twitch.
constexpr double kFlourishSeconds = 0.6;
constexpr double kRetrySeconds = 0.25;
constexpr std::size_t kMaxKnots = 1500;
/// Spontaneous leaps hold off this long before an ordered one, on top of the flight.
constexpr double kOrderedLeadSeconds = 1.5;

double climbSeconds(const Config& config, double height) { return std::sqrt(2 * height / config.gravity); }

/// How long before an ordered leap a fish starts to heed it.
double noticeSeconds(const Config& config, double climb) {
  return kOrderedLeadSeconds + kLongestDipSeconds + kLongestRiseSeconds + 3 * climb + config.settings.glide;
}

struct LeapArc {
  std::vector<Knot>& knots;
  double take_off = 0;  // in ticks
  double landing = 0;
};

class LeapPlanner {
 public:
  LeapPlanner(const Config& config, LeapArc& arc) : config_(config), h_(config.tick), arc_(arc) {}

  /// False if no leap can start from here.
  bool plan(const Knot& now, double time, double speed, double height, double turn) {
    turn_ = turn;
    // Too slow a leap would flip over at the top, further in one leg than avoidance allows for.
    speed_ = std::max(speed, config_.gravity * h_ / 0.7);
    double apex = height;
    for (int pass = 0; pass < (config_.water.crest() > 0 ? 3 : 1); ++pass) {
      if (!windUp(now, apex)) return false;
      const Knot& launch = arc_.knots.back();
      const double climb = launch.velocity().y / config_.gravity;
      const double when = time + static_cast<double>(arc_.knots.size() - 1) * h_ + climb;
      apex = height + config_.water.heightAt(launch.position + heading_ * (speed_ * climb), when);
    }
    fly(apex - height);
    recover();
    return arc_.knots.size() < kMaxKnots && isSmooth();
  }

 private:
  [[nodiscard]] double trough() const { return -config_.water.crest() - 0.02; }

  void add(double level_speed, double rising) {
    const Vec3 velocity = heading_ * level_speed + Vec3{0, rising, 0};
    const double speed = std::sqrt(level_speed * level_speed + rising * rising);
    arc_.knots.push_back(nextKnot(arc_.knots.back(), velocity * (1 / speed), speed, h_));
  }

  /// A fish that is too shallow to gather speed dips first, no further than it must.
  bool windUp(const Knot& now, double apex) {
    for (int dip = 0; dip * h_ < kLongestDipSeconds; dip += 1 + dip / 4) {
      arc_.knots.assign(1, now);
      heading_ = normalized(level(now.nose()));
      const double pace = std::max(dot(now.velocity(), heading_), speed_ / 2);
      for (int n = 0; n < dip; ++n) add(pace, -pace * (n == 0 ? 0.25 : 0.5));
      if (rise(apex) && isSmooth()) return true;
      if (now.position.y < -2 * apex - 3 - config_.water.crest()) break;
    }
    return false;
  }

  /// The longest steady rise that is still under water when it has the speed to reach the apex.
  bool rise(double apex) {
    const Knot now = arc_.knots.back();
    const double g = config_.gravity;
    const double rising = now.velocity().y;
    const double pace = dot(now.velocity(), heading_);
    int segments = 0;
    double launch = 0;
    for (int n = 1; n * h_ < kLongestRiseSeconds; ++n) {
      const double half = n * h_ / 2;
      const double left = apex - now.position.y - rising * half;
      const double needed = g * (std::sqrt(half * half + 2 * std::max(left, 0.0) / g) - half);
      if (now.position.y + (rising + needed) * half > trough()) break;
      segments = n;
      launch = needed;
    }
    if (segments == 0 || launch <= 0) return false;
    // From far down, the rise would end deep and the rest be a long coast. Wait until it is shallower.
    const double coast = -(now.position.y + (rising + launch) * segments * h_ / 2);
    if ((segments + 1) * h_ >= kLongestRiseSeconds && coast > 3 + apex + config_.water.crest()) return false;
    const double turn =
        std::clamp(turn_ / segments, -kRiseTurn * config_.sharpestTurn(), kRiseTurn * config_.sharpestTurn());
    for (int n = 1; n <= segments; ++n) {
      heading_ = yawed(heading_, turn);
      add(pace + (speed_ - pace) * n / segments, rising + (launch - rising) * n / segments);
    }
    return true;
  }

  /// `water` is the height of the surface under the apex.
  void fly(double water) {
    const double g = config_.gravity;
    double rising = arc_.knots.back().velocity().y;
    auto glide_segments = static_cast<int>(std::lround(config_.settings.glide / h_));
    const auto height = [&] { return arc_.knots.back().position.y; };
    const auto segments = [&] { return static_cast<double>(arc_.knots.size() - 1); };
    const double apex = height() + rising * rising / (2 * g);
    const double sink =
        std::min(g * h_, 0.5 * (apex - config_.water.crest()) / std::max(config_.settings.glide, h_));
    arc_.take_off = segments() + (rising - std::sqrt(2 * g * std::max(apex - water, 0.0))) / (g * h_);
    while ((rising > 0 || height() > trough()) && arc_.knots.size() < kMaxKnots) {
      const bool glides = rising <= 0 && sink > 0 && glide_segments-- > 0;
      rising = glides ? -sink : rising - g * h_;
      const double before = height();
      add(speed_, rising);
      if (before > water)
        arc_.landing = segments() - std::max(0.0, water - height()) / std::max(before - height(), 1e-12);
    }
  }

  void recover() {
    const double falling = arc_.knots.back().velocity().y;
    const int segments = std::max({2, static_cast<int>(std::lround(kRecoverySeconds / h_)),
                                   static_cast<int>(-falling / (0.7 * speed_)) + 1});
    for (int n = segments - 1; n >= 0; --n) add(speed_, falling * n / segments);
    const Vec3 nose = arc_.knots.back().nose();
    arc_.knots.resize(arc_.knots.size() + 2);
    addStop(std::span(arc_.knots).last<3>(), nose, h_);
  }

  [[nodiscard]] bool isSmooth() const {
    const auto kinked = [&](const Knot& a, const Knot& b) {
      return dot(a.nose(), b.nose()) < kLeastSegmentCosine || b.speed * h_ > Dop::kLongestSegment;
    };
    return std::adjacent_find(arc_.knots.begin(), arc_.knots.end(), kinked) == arc_.knots.end();
  }

  const Config& config_;
  double h_;
  LeapArc& arc_;
  Vec3 heading_;
  double speed_ = 0;
  double turn_ = 0;
};

}  // namespace

double leapsSameUntil(const Config& config, const FishOverride& old, const std::vector<double>& leaps) {
  const auto [was, is] = std::mismatch(old.leaps.begin(), old.leaps.end(), leaps.begin(), leaps.end());
  const double first =
      std::min(was == old.leaps.end() ? kInfinity : *was, is == leaps.end() ? kInfinity : *is);
  constexpr auto kHeight = static_cast<std::size_t>(Control::kHeight);
  double highest = config.unkeyed[kHeight];
  for (const double height : config.keyed[kHeight].values) highest = std::max(highest, height);
  highest = old.height.value_or(highest * (1 + config.settings.variation));
  return first - noticeSeconds(config, climbSeconds(config, highest)) - config.tick;
}

std::optional<Fish> planLeap(const Config& config, const Steering& steering, const Tick& tick,
                             const Fish& fish, std::vector<Knot>& knots) {
  static const FishOverride none;
  const KeyedValues& controls = steering.controls();
  const double time = config.timeOf(tick.index);
  Random random(config.seed, fish.id, tick.index + 1);
  const FishOverride& own = fish.overridden ? *config.overrideOf(fish.id) : none;
  const double height = own.height.value_or(
      controls.height * (1 + config.settings.variation * (0.7 * fish.spring + random.uniform(-0.3, 0.3))));
  const double climb = climbSeconds(config, height);
  const double due = fish.ordered_leaps < own.leaps.size() ? own.leaps[fish.ordered_leaps] - time : kInfinity;
  const bool ordered = due < noticeSeconds(config, climb);
  const Knot& now = tick.knots[fish.first_knot];
  const double cruise = own.speed.value_or(controls.speed);
  // One that is turning hard or held up would leap the wrong way, or from a standstill.
  const bool busy = !fish.on_course || now.speed < 0.45 * cruise || fish.following_wall;
  // Whatever stops a leap is mostly still there a moment later, so a fish tries only now and then.
  const double pause = fish.fright >= 1 ? kRetrySeconds / 4 : kRetrySeconds;
  const bool tries = (tick.index + fish.id) % static_cast<std::int64_t>(1 + pause / config.tick) == 0;
  if (height <= 0 || (!ordered && (fish.urge < 0 || busy || !tries))) return {};

  const double speed =
      own.speed.value_or(std::clamp<double>(now.speed, cruise * (1 - config.settings.variation),
                                            cruise * (1 + config.settings.variation + fish.fright / 2)));
  const double turn = steering.turnForLeap(fish, now, speed * kUsualRiseSeconds,
                                           speed * (2 * climb + config.settings.glide + kRecoverySeconds));
  LeapArc arc{knots};
  if (!LeapPlanner(config, arc).plan(now, time, speed, height, turn)) return {};
  if (ordered && due > (arc.take_off + 0.5) * config.tick) return {};

  Fish leaper = fish;
  if (!steering.keepsCourse(leaper, knots) && !ordered) return {};
  leaper.knot_count = static_cast<std::uint32_t>(knots.size());
  leaper.leap_segments = static_cast<std::uint16_t>(knots.size() - 3);
  leaper.ordered_leaps += ordered ? 1 : 0;
  leaper.urge = std::max(-1.5F, fish.urge - static_cast<float>(random.uniform(0.45, 1.55)));
  leaper.take_off = static_cast<float>(arc.take_off);
  leaper.landing = static_cast<float>(std::max(arc.landing, arc.take_off + 1e-3));
  const double leisure = std::min(1.0, (leaper.landing - leaper.take_off) * config.tick / kFlourishSeconds);
  const double unwinged =
      2 * climb / (2 * climb + 3 * config.settings.glide);  // a glider keeps its wings about level
  const double flourish = own.twist.value_or(controls.twist) * leisure * unwinged * random.uniform(0.5, 1);
  leaper.flourish = static_cast<float>(random.chance(0.5) ? flourish : -flourish);
  return leaper;
}

}  // namespace jostle::school
