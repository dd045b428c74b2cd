#include "drag/plough.h"

#include "contact/qp.h"

namespace jostle {
namespace {

/// A convoy is gathered at most this many times. It goes as soon as it can go the first share of its way, and
/// after the first few rounds the second share will do.
constexpr int kMaxPloughRounds = 24;
constexpr int kEagerRounds = 3;
constexpr double kGoodRun = 0.5;
constexpr double kFairRun = 0.05;

/// A surface is ground if its normal has a larger cosine than this with the scene's up.
constexpr double kGround = 0.5;
/// A member steps onto a ledge that is no higher than this share of its size.
constexpr double kLedge = 0.011;
/// On a slope it rises by at most this share of its size at a time, or it would leap over what lies ahead.
constexpr double kMostRise = 0.1;

/// A slide must go this share of the way that it is asked to, and obeys at most this many contacts.
constexpr double kLeastSlide = 0.25;
constexpr std::size_t kMaxSlideContacts = 4;
/// A slide is at most this many times as long as the way that the convoy lacks.
constexpr double kLongestSlide = 2;
/// A body slides past another by at most this share of its size at a time, since their normal changes.
constexpr double kSlidePast = 0.25;

/// At most this many members slip to each side at a time, beginning with those that the push reached first,
/// since they bear the most. They take along whatever is beside them. If all the members of a large heap
/// slipped by their own amounts, every contact in it would have to be found again at each step.
constexpr std::size_t kMostSlipping = 6;

/// Returns, for each member of a convoy, whether a chain of pushes leads from it to a hold.
std::vector<bool> findHeld(const Convoy& convoy) {
  std::vector<bool> is_held(convoy.members().size());
  for (const Convoy::Hold& hold : convoy.holds()) {
    for (std::size_t member = hold.member; !is_held[member]; member = convoy.members()[member].pusher) {
      safepoint();
      is_held[member] = true;
    }
  }
  return is_held;
}

/// Returns the object that the source pushes, in the chain that leads to a member.
ObjectId firstLink(const Convoy& convoy, std::size_t member) {
  while (convoy.members()[member].pusher != 0) member = convoy.members()[member].pusher;
  return convoy.members()[member].push.id.obstacle;
}

}  // namespace

Vec3 driven(Vec3 into, Vec3 travel, Vec3 up) {
  const double rise = dot(into, up);
  if (rise < -kSteep) return -up;
  if (rise <= kSteep) {
    into = normalized(across(into, up));
    travel = across(travel, up);
  }
  const double press = dot(travel, into);
  if (press <= 0) return into;
  const Vec3 sideways = across(travel, into);
  return normalized(into * press + normalized(sideways) * std::min(length(sideways), kPushFriction * press));
}

Task<PloughResult> Plough::run() {
  using End = PloughResult::End;
  PushedBody* const source = request_.source;
  const Mover& mover = source != nullptr ? source->mover : bodies_.lead();
  const Vec3 start = mover.pose().offset;
  const auto gone = [&] { return dot(mover.pose().offset - start, request_.direction); };
  const double least = std::min(mover.selection().gap(), request_.length) / 2;
  PloughResult result;

  for (int round = 0; gone() < request_.length; ++round) {
    // Find what would be pushed, and what holds that.
    Convoy convoy(bodies_, request_.direction, request_.length - gone());
    source != nullptr ? convoy.add(*source) : convoy.addLead(request_.lead_rides);
    const double reach = co_await convoy.gather(budget_, true);
    result.members = convoy.members().size();
    gathered_ = bodies_.shifts();

    // If it cannot go far, make the members that are held give way, and try again.
    if (reach + gone() < (round < kEagerRounds ? kGoodRun : kFairRun) * request_.length) {
      const Convoy::Hold& nearest = convoy.holds().front();
      const bool is_hooked = bodies_.isLead(nearest.hit.id.obstacle);
      if (nearest.member != 0) result.first_link = firstLink(convoy, nearest.member);
      result.end = is_hooked ? End::kHooked : round < kMaxPloughRounds ? End::kHeld : End::kGivenUp;
      if (is_hooked && source == nullptr) break;
      if (round < kMaxPloughRounds) {
        bool gave_way = co_await stepUp(convoy, round);
        if (!gave_way) gave_way = co_await loosenChains(convoy);
        if (gave_way) continue;
      }
      if (reach < least) break;
    }

    // Go as far as is clear.
    JOSTLE_ASSERT(gathered_ == bodies_.shifts());
    co_await budget_.step();
    advance(convoy, reach, source != nullptr);
    result.distance = source != nullptr ? 0 : reach;
    if (reach == convoy.length() && source == nullptr) co_await slipAside(convoy, reach);
    break;
  }

  if (source != nullptr) result.distance = gone();
  if (result.distance >= least) result.end = End::kMoved;
  if (result.end != End::kMoved) result.distance = 0;
  co_await stepDown(request_.descent * result.distance / request_.length);
  co_return result;
}

/// Moves a convoy. If it `lifts`, the height that its members gain is a pusher's doing, and they keep it.
void Plough::advance(Convoy& convoy, double distance, bool lifts) {
  convoy.advance(distance, [&](PushedBody& body, double run) {
    if (body.last_shift <= began_) moved_.emplace_back(&body, body.mover.pose().offset);
    if (lifts && !isLevel(convoy.direction(), up_)) body.lifted += dot(convoy.direction(), up_) * run;
  });
}

/// Returns the surfaces' own normal at a member's hit, pointing at that member.
Vec3 Plough::normalOf(const Convoy& convoy, std::size_t member, const CastHit& hit) {
  Mover& mover = convoy.moverOf(member);
  const Vec3 way = convoy.direction() * (convoy.length() - convoy.members()[member].start);
  return mover.earliest(hit, shifted(mover.pose(), way)).impact.closest.normal;
}

/// Returns how far a member must rise to pass a hold, or zero if that is neither ground nor a low ledge.
double Plough::liftOver(const Convoy& convoy, const Convoy::Hold& hold, int round) const {
  const PushedBody* body = convoy.members()[hold.member].body;
  if (body == nullptr || bodies_.isLead(hold.hit.id.obstacle)) return 0;
  const PlacedPair pair = body->mover.place(hold.hit.id);
  const double gap = body->mover.restGap(hold.hit.id);
  const double over = std::max(gap, gap - separationAlong(pair.mover, pair.obstacle, up_));
  const Vec3 normal = normalOf(convoy, hold.member, hold.hit);
  const double rise = dot(normal, up_);
  if (rise < kGround) return over <= kLedge * body->size() ? over : 0;
  const double along =
      gap + (convoy.length() - hold.at) * std::max(0.0, -dot(normal, convoy.direction())) / rise;
  // Passing this triangle is enough at a seam. If it is not, the ground is a slope, and each round rises
  // more.
  return std::min({along, std::ldexp(over, round), kMostRise * body->size()});
}

/// Lifts the members that the ground holds, with all that lies on them. Returns false, and moves
/// nothing, unless the nearest hold is among them.
Task<bool> Plough::stepUp(const Convoy& convoy, int round) {
  if (std::abs(dot(convoy.direction(), up_)) > kSteep || liftOver(convoy, convoy.holds().front(), round) == 0)
    co_return false;
  std::vector<std::pair<PushedBody*, double>> lifts;
  for (const Convoy::Hold& hold : convoy.holds()) {
    if (const double lift = liftOver(convoy, hold, round); lift > 0)
      lifts.emplace_back(convoy.members()[hold.member].body, lift);
  }
  const PushedBody* const nearest = lifts.front().first;
  const bool rose = co_await shiftEach(up_, std::move(lifts), kMaxPloughRounds, nearest);
  co_return rose;
}

/// Shifts bodies along one direction, each by its own distance and with whatever is in its way. Those that
/// are held are left out, so many times at most. Nothing moves if the `needed` one is held. Returns true if
/// any moved.
Task<bool> Plough::shiftEach(Vec3 direction, std::vector<std::pair<PushedBody*, double>> shifts, int tries,
                             const PushedBody* needed) {
  for (; tries > 0 && !shifts.empty(); --tries) {
    double longest = 0;
    for (const auto& [body, shift] : shifts) longest = std::max(longest, shift);
    Convoy convoy(bodies_, direction, longest);
    for (const auto& [body, shift] : shifts) convoy.add(*body, longest - shift);
    co_await convoy.gather(budget_, true);
    if (convoy.holds().empty()) {
      advance(convoy, longest, false);
      co_return true;
    }
    const std::vector<bool> is_held = findHeld(convoy);
    const auto isHeldSource = [&](const PushedBody* body) {
      safepoint();
      return is_held[body->slot] && convoy.members()[body->slot].pusher == body->slot;
    };
    if (needed != nullptr && isHeldSource(needed)) co_return false;
    std::erase_if(shifts, [&](const auto& entry) { return isHeldSource(entry.first); });
  }
  co_return false;
}

/// Follows the chain of pushes back from each hold, until one of its links slides. Returns false, and tries
/// no more, if none does in the chain of the nearest hold.
Task<bool> Plough::loosenChains(const Convoy& convoy) {
  const std::deque<Convoy::Member>& members = convoy.members();
  std::vector<bool> is_firm(members.size());  // it is held, and its pusher has been tried against it
  bool is_nearest = true;
  for (const Convoy::Hold& hold : convoy.holds()) {
    safepoint();
    bool gave_way = false;
    for (Convoy::Hold link = hold; members[link.member].body != nullptr;) {
      const Convoy::Member& member = members[link.member];
      if (!is_nearest && member.body->last_shift > gathered_) break;
      gave_way = co_await slide(convoy, link.member, link);
      // The chain may also slide whole, along what holds its far end.
      if (!gave_way && is_nearest && link.member != hold.member && member.pusher == 0)
        gave_way = co_await slide(convoy, link.member, hold);
      if (gave_way || is_firm[link.member] || member.pusher == link.member) break;
      is_firm[link.member] = true;
      link = {member.pusher, member.push, hold.at};
    }
    if (is_nearest && !gave_way) co_return false;
    is_nearest = false;
  }
  co_return true;
}

/// Slides a member along what holds it, as one rigid cluster with whatever is in that way. Returns true if it
/// moved.
Task<bool> Plough::slide(const Convoy& convoy, std::size_t index, const Convoy::Hold& link) {
  const Convoy::Member& member = convoy.members()[index];
  PushedBody& body = *member.body;
  const Vec3 ahead = convoy.direction();
  const bool is_loose = bodies_.mayPush(link.hit.id.obstacle);
  Vec3 normal = normalOf(convoy, link.member, link.hit);
  if (is_loose && std::abs(dot(ahead, up_)) <= kSteep)  // nothing is squeezed up into the air
    normal = normalized(across(normal, normalized(across(up_, ahead))));
  const double least_slant = is_loose ? kPushFriction / portable::hypot(1, kPushFriction) : kLeastYield;
  const Vec3 into = member.pusher == index ? ahead : -member.push.impact.closest.normal;

  const std::array<Vec3, 3> axes = Mat3{}.column;
  std::vector<HalfSpace> contacts;
  while (contacts.size() < kMaxSlideContacts) {
    // Find the way that is nearest to straight ahead. It must be past friction, and make room for the pusher.
    contacts.push_back({stepAlong(axes, normal), 0});
    const Vec3 way = translationOf(axes, solveQp(stepAlong(axes, ahead), contacts, 1e-9).value_or(Step{}));
    const double slant = length(way);
    if (slant < least_slant || dot(way, into) < kLeastYield * slant) break;

    double asked = (convoy.length() - link.at) * std::min(1 / slant, kLongestSlide);
    if (is_loose) asked = std::min(asked, kSlidePast * body.size());
    Convoy cluster(bodies_, way / slant, asked);
    cluster.add(body);
    const double reach = co_await cluster.gather(budget_, false);
    if (reach >= kLeastSlide * asked) {
      advance(cluster, reach, dot(ahead, up_) > kSteep);
      co_return true;
    }
    normal = normalOf(cluster, cluster.holds().front().member, cluster.holds().front().hit);
  }
  co_return false;
}

/// Lets members that were pushed at a glancing contact slip sideways. Without this a
/// heap would be driven along whole, and never part.
Task<bool> Plough::slipAside(const Convoy& convoy, double distance) {
  if (std::abs(dot(convoy.direction(), up_)) > kSteep) co_return false;
  const Vec3 ahead = normalized(across(convoy.direction(), up_));
  const Vec3 left = cross(up_, ahead);
  const Selection& lead = bodies_.lead().selection();
  const Vec3 middle = lead.grip().pivot + bodies_.lead().pose().offset;
  for (const Vec3 side : {left, -left}) {
    std::vector<std::pair<PushedBody*, double>> slips;
    for (const Convoy::Member& member : convoy.members()) {
      if (slips.size() == kMostSlipping) break;
      safepoint();
      const Vec3 into = -member.push.impact.closest.normal;
      if (member.body == nullptr || member.start >= distance || std::abs(dot(into, up_)) > kSteep) continue;
      const Vec3 centre = member.body->selection.grip().pivot + member.body->mover.pose().offset;
      const Vec3 way = driven(into, ahead, up_);
      const double slip = dot(way, side) * dot(way, ahead) * (distance - member.start);
      if (slip > member.body->selection.gap() && dot(centre - middle, side) > 0)
        slips.emplace_back(member.body, std::min(slip, kSlidePast * member.body->size()));
    }
    co_await shiftEach(side, std::move(slips), 2);
  }
  co_return true;
}

/// Brings down again what has climbed, and lets everything that moved come down so much `further`.
Task<bool> Plough::stepDown(double further) {
  Descent descent(bodies_);
  for (const auto& [body, from] : moved_) {
    safepoint();
    if (const double most = body->climbed() + further; most > body->selection.gap()) descent.add(*body, most);
  }
  while (!descent.isCast()) {
    co_await budget_.step();
    descent.castNext();
  }
  descent.lower();
  co_return true;
}

}  // namespace jostle
