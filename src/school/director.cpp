// A burst is planned jointly, by prioritised planning in rounds. Each fish that is granted its leap leaves
// the place where it would have come to rest, and that clears the way for those behind it in the next round.
#include "school/director.h"

#include <numeric>
#include <tuple>

#include "base/safepoint.h"
#include "base/select.h"
#include "school/state/spine.h"
#include "school/steering/cues/approach.h"

namespace jostle::school {
namespace {

/// Fish search for new plans about this often. In any shorter ticks between, each only renews its claim.
constexpr double kSearchSeconds = 0.15;
/// A fish tries this many plans for its claim. They are the same in each tick, so that a claim stays put.
constexpr int kClaimAttempts = 6;
/// After the swims, each fish tries a few plans in each round. The rounds go on while they grant any, and for
/// a few more.
constexpr int kMostGrantRounds = 40;
constexpr int kIdleRounds = 3;
/// A round tries about this many plans in all, so the last few fish of a burst get the most. A plan through
/// marks costs far more than a leap, and a hero tries only the least.
constexpr std::size_t kRoundAttempts = 2000;
constexpr std::size_t kLeastAttempts = 4;
constexpr std::size_t kMostAttempts = 24;
/// Once the rounds of a tick have allowed the first number of plans, only the second number of fish have a
/// turn in each. That bounds the work of a tick, however many fish a burst has no room for.
constexpr std::size_t kFreeAttempts = 30000;
constexpr std::size_t kRoundFish = kRoundAttempts / kLeastAttempts;
/// A burst is crowded while more fish than this are waiting for a leap.
constexpr std::size_t kCrowdedBurst = 1000;
/// A fish gives up for this tick if so many plans in a row fail even with no fish about.
constexpr int kHopelessAttempts = 20;
/// No other fish's leap comes within this many lengths and seconds of a mark.
constexpr double kMarkRoom = 1.3;
constexpr double kMarkRoomSeconds = 0.4;

}  // namespace

void Director::prepare(const AssignmentContext& context, const Tick& last) {
  castRoles(last, context.tick);
  if (!isActive()) return;
  searches_ =
      context.tick.index % std::max<std::int64_t>(1, std::llround(kSearchSeconds / config_.tick)) == 0;
  forEachRole([&](std::uint32_t /*stripe*/, Role& role) { role.assignment.read(context, role.row); });
  surveyMarks(context);
  forEachRole([&](std::uint32_t /*stripe*/, Role& role) { role.assignment.chooseDue(context, searches_); });
  if (countOpen() > 0) claim(context);
}

void Director::castRoles(const Tick& last, Tick& tick) {
  std::vector<std::uint32_t> rows;
  if (hasBurst(config_, tick.index)) {
    rows.resize(config_.count);
    std::iota(rows.begin(), rows.end(), 0U);
  } else {
    std::vector<Appointment> agenda;
    for (const auto& [id, own] : config_.overrides) {
      if (own.leaps.empty() && own.marks.times.empty()) continue;
      listAppointments(config_, id, tick.index, agenda);
      const bool busy = !last.cues.empty() && (last.cues[id].owed_leaps > 0 || last.cues[id].returning);
      if (busy || !agenda.empty()) rows.push_back(tick.row_of_id[id]);
    }
    std::sort(rows.begin(), rows.end());
  }

  roles_.resize(rows.size());
  tick.cues.clear();
  if (rows.empty()) return;
  tick.cues = last.cues;
  tick.cues.resize(config_.count);
  role_of_id_.assign(config_.count, nullptr);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    Role& role = roles_[k];
    role.row = rows[k];
    role.claim.reset();
    role.attempts = role.failures = 0;
    role_of_id_[tick.fish[role.row].id] = &role;
  }
}

/// Lists the marks of all heroes, and finds each hero's way to its next one.
void Director::surveyMarks(const AssignmentContext& context) {
  Tick& tick = context.tick;
  const ApproachContext now{config_, context.steering.controls(), config_.timeOf(tick.index), {}};
  marks_.clear();
  for (Role& role : roles_) {
    const Fish& fish = tick.fish[role.row];
    for (const Appointment& one : role.assignment.agenda()) {
      if (one.isMark()) marks_.push_back({one.time, one.point, fish.id});
    }
    if (config_.obstacles.empty()) continue;
    const Knot& knot = tick.knots[fish.first_knot];
    CueState& state = tick.cues[fish.id];
    if (const Appointment* mark = markToMakeFor(now, fish, knot, role.assignment.agenda())) {
      role.assignment.detour = findDetour(config_, search_, knot.position, *mark, now.time, state);
    } else {
      state.route.reset();
    }
  }
}

void Director::forEachRole(const std::function<void(std::uint32_t, Role&)>& job) {
  workers_.forEach(stripes_.all().size(), [&](std::size_t stripe) {
    const Stripe& rows = stripes_.all()[stripe];
    auto role = std::partition_point(roles_.begin(), roles_.end(),
                                     [&](const Role& one) { return one.row < rows.first; });
    for (; role != roles_.end() && role->row < rows.end; ++role) {
      safepoint();
      job(static_cast<std::uint32_t>(stripe), *role);
    }
  });
}

std::size_t Director::countOpen() const {
  return static_cast<std::size_t>(
      std::count_if(roles_.begin(), roles_.end(), [](const Role& one) { return one.assignment.isOpen(); }));
}

/// A leap cannot make way once it has begun, and it may begin before a hero has claimed its water. Its end
/// counts for all later times, since it holds that until it is over.
bool Director::keepsOffMarks(const Tick& tick, const Fish& leaper, Trajectory leap) const {
  const double start = config_.timeOf(tick.index);
  const auto knotAt = [&](double time) {
    return static_cast<std::size_t>(std::clamp((time - start) / config_.tick, 0.0, leaper.knot_count - 1.0));
  };
  return !config_.settings.avoid || std::none_of(marks_.begin(), marks_.end(), [&](const KeptMark& mark) {
    if (mark.id == leaper.id) return false;
    for (std::size_t k = knotAt(mark.time - kMarkRoomSeconds); k <= knotAt(mark.time + kMarkRoomSeconds);
         ++k) {
      const Vec3 from = leap[k].position;
      const Vec3 way = leap[std::min(k + 1, leap.size() - 1)].position - from;
      if (length(offsetFromSegment(mark.point - from, way)) < kMarkRoom * leaper.size) return true;
    }
    return false;
  });
}

/// A fish claims the first plan that is clear of other leaps and marks. Failing that, it claims the first
/// that it has, since those leaps may yet change, or be over in time. In a crowded burst it then claims
/// nothing, since so many such claims would only block the leaps that are possible.
void Director::bidForClaim(const AssignmentContext& context, std::uint32_t stripe, const Role& role,
                           bool crowded) {
  std::int8_t& variant = context.tick.cues[context.tick.fish[role.row].id].claimed_variant;
  const int last_variant = std::exchange(variant, std::int8_t{-1});
  if (!role.assignment.isOpen()) return;
  const bool insists = !crowded || role.assignment.hasOwnNoteDue();
  std::optional<Fish> chosen;
  std::vector<Knot> chosen_knots;
  std::vector<Knot> knots;
  for (int attempt = 0; attempt < kClaimAttempts; ++attempt) {
    if (!searches_ && attempt != last_variant) continue;
    const std::optional<Fish> leaper = role.assignment.plan(context, {attempt, 0}, knots);
    if (!leaper) continue;
    const bool clear = reservations_.isClearOfSurvey(context.tick.fish[role.row], knots) &&
                       keepsOffMarks(context.tick, *leaper, knots);
    if (clear || (!chosen && insists)) {
      chosen = leaper;
      chosen_knots = knots;
      variant = static_cast<std::int8_t>(attempt);
    }
    if (clear) break;
  }
  if (chosen) auction_.bid(stripe, role.row, *chosen, chosen_knots);
}

/// A fish bids for its claim if that is clear by now, and otherwise for the first of a few new plans that is.
void Director::bidForGrant(const AssignmentContext& context, std::uint32_t stripe, Role& role,
                           std::size_t attempts) {
  const Tick& tick = context.tick;
  const Fish& fish = tick.fish[role.row];
  if (role.claim) {
    const Trajectory claimed = tick.trajectoryOf(*role.claim);
    if (reservations_.isClearOfSurvey(fish, claimed)) {
      const Itinerary itinerary(config_, claimed, config_.timeOf(tick.index));
      return auction_.bid(stripe, role.row, fishOnPlan(config_, context.steering, tick, fish, itinerary),
                          claimed);
    }
  }
  if (!searches_) return;
  const bool is_hero = role.assignment.hasDue(AppointmentKind::kMark);
  const bool has_claimed = tick.cues[fish.id].claimed_variant >= 0;
  if (is_hero && !has_claimed) {
    // The mild plans failed even with no fish about, so the mark is likely to be out of reach. A few wild
    // ones are all that it gets.
    if (role.attempts > 0) return;
    role.attempts = kClaimAttempts;
  }
  if (role.attempts > 0 && role.assignment.postponeSome()) role.failures = 0;
  std::vector<Knot> knots;
  for (auto n = is_hero ? kLeastAttempts : attempts; n > 0 && role.failures < kHopelessAttempts; --n) {
    const PlanVariant variant{role.attempts++, static_cast<std::uint64_t>(tick.index) + 1};
    const std::optional<Fish> leaper = role.assignment.plan(context, variant, knots);
    role.failures = leaper || has_claimed ? 0 : role.failures + 1;
    // Two heroes may have marks side by side, so a hero need not keep off the marks of others.
    if (leaper && reservations_.isClearOfSurvey(fish, knots) &&
        (is_hero || keepsOffMarks(tick, *leaper, knots)))
      return auction_.bid(stripe, role.row, *leaper, knots);
  }
}

void Director::claim(const AssignmentContext& context) {
  reservations_.survey(ReservationTable::Surveyed::kLeapers, workers_);
  auction_.open();
  const bool crowded = countOpen() > kCrowdedBurst;
  forEachRole([&](std::uint32_t stripe, Role& role) { bidForClaim(context, stripe, role, crowded); });
  auction_.close(context.tick,
                 [&](std::uint32_t /*row*/, const Fish& leaper) { role_of_id_[leaper.id]->claim = leaper; });
  std::vector<const Fish*> claims;
  for (const Role& role : roles_) {
    if (role.claim) claims.push_back(&*role.claim);
  }
  reservations_.enterClaims(claims, workers_);

  // A directed fish whose trajectory is in the way of a claim looks for another.
  forEachRole([&](std::uint32_t /*stripe*/, Role& role) {
    const Fish& fish = context.tick.fish[role.row];
    if (fish.leap_segments > 0 && !reservations_.isClearOfClaims(fish, context.tick.trajectoryOf(fish)))
      role.assignment.reopen();
  });
}

void Director::steer(const AssignmentContext& context, const Fish& fish, DesiredMotion& desired) const {
  const Role* role = role_of_id_[fish.id];
  Tick& tick = context.tick;
  if (const Knot* claim = reservations_.claimOver(fish))
    makeWay(tick.knots[fish.first_knot], claim[1], desired);
  if (role == nullptr) return;
  approach({config_, context.steering.controls(), config_.timeOf(tick.index), stripes_.centre()}, fish,
           tick.knots[fish.first_knot], role->assignment.agenda(), role->assignment.detour,
           tick.cues[fish.id], desired);
  if (role->claim) followPlan(tick.trajectoryOf(*role->claim), desired);
}

bool Director::allowsLeap(const AssignmentContext& context, const Fish& leaper, Trajectory leap) const {
  const Role* role = role_of_id_[leaper.id];
  return (role == nullptr || role->assignment.allowsLeap(context, leaper, leap)) &&
         keepsOffMarks(context.tick, leaper, leap);
}

/// Chooses the fish that try plans in a round. Those with notes of their own come first, and those that hold
/// a leap already come last. A crowd peels from its rim, where a plan is several times as likely to be clear.
void Director::giveTurns(const Tick& tick, std::size_t most) {
  std::vector<Role*> waiting;
  for (Role& role : roles_) {
    role.has_turn = role.assignment.isOpen();
    if (role.has_turn) waiting.push_back(&role);
  }
  if (waiting.size() <= most) return;
  const auto rankOf = [&](const Role* role) {
    const Fish& fish = tick.fish[role->row];
    const double out = lengthSq(level(tick.knots[fish.first_knot].position - stripes_.centre()));
    return std::tuple(role->failures >= kHopelessAttempts, !role->assignment.hasOwnNoteDue(),
                      fish.leap_segments > 0, -out, role->row);
  };
  moveLeastToFront(std::span(waiting), most, rankOf);
  for (Role* role : std::span(waiting).subspan(most)) role->has_turn = false;
}

void Director::grant(const AssignmentContext& context, const Auction::Award& award) {
  Tick& tick = context.tick;
  std::size_t open = countOpen();
  std::size_t allowed = 0;
  for (int round = 0, idle = 0; open > 0 && round < kMostGrantRounds && idle < (searches_ ? kIdleRounds : 1);
       ++round) {
    reservations_.survey(ReservationTable::Surveyed::kEveryFish, workers_);
    auction_.open();
    const std::size_t attempts = std::clamp(kRoundAttempts / open, kLeastAttempts, kMostAttempts);
    giveTurns(tick, allowed < kFreeAttempts ? open : kRoundFish);
    allowed += open * attempts;
    forEachRole([&](std::uint32_t stripe, Role& role) {
      if (role.has_turn) bidForGrant(context, stripe, role, attempts);
    });
    auction_.close(tick, [&](std::uint32_t row, const Fish& leaper) {
      role_of_id_[leaper.id]->assignment.finish();
      award(row, leaper);
    });
    const std::size_t before = std::exchange(open, countOpen());
    idle = open < before ? 0 : idle + 1;
  }
}

void Director::findMisses(Tick& tick) const {
  for (const SurfaceCrossing& crossing : tick.crossings) {
    const Splash& splash = crossing.splash;
    std::array<double, 2>& exits = tick.cues[splash.fish].exits;
    if (!splash.entering && splash.time >= config_.timeOf(tick.index)) exits = {splash.time, exits[0]};
  }
  std::vector<Appointment> agenda;
  for (const Role& role : roles_) {
    listAppointments(config_, tick.fish[role.row].id, tick.index, agenda);
    closeAppointments(config_, agenda, tick.fish[role.row], tick);
  }
}

}  // namespace jostle::school
