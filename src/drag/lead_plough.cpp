// How the lead gets on when shoving one body at a time will not do. This file chooses which convoy to plough
// and how far, and tells being held from giving up.
#include <utility>

#include "drag/push_cast.h"
#include "drag/pushing.h"

namespace jostle {
namespace {

/// Bodies are shoved one at a time again once a convoy has no more members than this.
constexpr std::size_t kSmallConvoy = 4;

/// The lead ploughs by this share of the size of the body that it meets, or by the second share of how far it
/// has come in this event, so that any jump takes few strides.
constexpr double kPloughStride = 0.5;
constexpr double kStrideGrowth = 0.25;

/// Where the sine of its climb grows by the first number, it goes only the second share of that size.
constexpr double kUpturn = 0.02;
constexpr double kUpturnStride = 0.01;

/// A plough is poor if it gains less than this share of what it asked, and fewer than so many gaps. So many
/// in a row are given up.
constexpr double kPoorPlough = 0.05;
constexpr double kPoorGaps = 20;
constexpr int kMaxPoorPloughs = 100;

/// At most this many bodies are nudged aside for a flush pose.
constexpr std::size_t kMaxNudged = 8;

}  // namespace

/// Makes room for the lead with a convoy. If it cannot, `met` becomes the contact that really holds the lead.
Task<double> Pushing::plough(CastHit& met, const Pose& to, Budget& budget) {
  if (poor_ploughs_ >= kMaxPoorPloughs) {
    giveUp(bodies_.of(met.id.obstacle));
    co_return 0;
  }
  double share = 0;
  if (to.linear != lead_.pose().linear) {  // each point of the lead goes its own way
    share = co_await ploughBody(met, to, budget);
    co_return share;
  }

  // The lead must not plough along a way that it cannot take itself.
  const Vec3 way = to.offset - lead_.pose().offset;
  const auto isFixed = [&](ObjectId id) { return !mayPush(id); };
  const auto fixed = castLeadAmong(bodies_, way, isFixed);
  if (fixed && fixed->at_once) {
    met = lead_.earliest(*fixed, to);
    co_return 0;
  }
  // A way that has just turned upward may come of an edge in the floor, and then soon turns down again.
  const double size = sizeAt(lead_, bodies_.of(met.id.obstacle), met);
  const double rise = std::max(0.0, dot(normalized(way), up_));
  const double stride =
      rise > std::exchange(last_rise_, rise) + kUpturn
          ? kUpturnStride * size
          : std::max(kPloughStride * size, kStrideGrowth * length(lead_.pose().offset - event_start_));
  const double most = std::min(fixed ? fixed->impact.halt : 1, met.impact.time + stride / length(way));

  // In a crowd it drives all that is before it, or on top of it. If it is coming down through the air, that
  // would press them into the ground, so they are driven level.
  const Vec3 into = -lead_.earliest(met, to).impact.closest.normal;
  const Vec3 level = across(way, up_);
  const bool is_before = dot(level, into) > std::abs(dot(way - level, into));
  const double gap = lead_.selection().gap();
  const bool descends = dot(way, up_) < -gap && !castLeadAmong(bodies_, up_ * (-kNearGaps * gap), isFixed);
  const PloughRequest riding{nullptr, true, normalized(way), length(way) * most};
  const PloughRequest ahead{nullptr, false, normalized(level), length(level) * most, -dot(way, up_) * most};
  if (is_crowded_ && (is_before || (!descends && dot(into, up_) > kSteep)))
    share = co_await ploughLead(descends ? ahead : riding, met, to, budget);
  if (share > 0) co_return (share * most);

  // Otherwise the body may get away in its own direction. If it is hooked round the lead, the two can
  // move only together.
  if (!mayPush(met.id.obstacle)) co_return 0;
  share = co_await ploughBody(met, to, budget);
  if (share > 0 || !(is_before || bodies_.of(met.id.obstacle).is_hooked)) co_return share;
  share = co_await ploughLead(riding, met, to, budget);
  co_return (share * most);
}

/// Clears the whole of the lead's way at once, and returns the share of the request that it met.
Task<double> Pushing::ploughLead(const PloughRequest& request, CastHit& met, const Pose& to, Budget& budget) {
  if (PushedBody::isAmong(request.direction, ploughed_[request.lead_rides ? 1 : 0])) co_return 0;
  ploughed_[request.lead_rides ? 1 : 0].push_back(request.direction);
  const PloughResult result = co_await runPlough(request, budget);
  if (result.distance > 0) co_return result.distance / request.length;

  // The chain that holds the lead may begin at another body, and the one that it met may have slid away.
  const auto isFirstLink = [&](ObjectId id) { return id == result.first_link; };
  std::optional<CastHit> hit = castLeadAmong(bodies_, to.offset - lead_.pose().offset, isFirstLink);
  if (!hit || !hit->at_once) hit = lead_.castTo(to);
  if (!hit || !hit->at_once) co_return 1;
  met = *hit;
  co_return 0;
}

/// Drives the body in a hit straight away from the lead, with whatever is in its way.
Task<double> Pushing::ploughBody(const CastHit& met, const Pose& to, Budget& budget) {
  using Answer = PushedBody::Answer;
  const CastHit hit = lead_.earliest(met, to);
  PushedBody& body = bodies_.of(hit.id.obstacle);
  const std::optional<Plan> plan = planShove(lead_, body, hit, to);
  if (!plan || body.shoves >= PushedBody::kMaxShoves) {
    giveUp(body);
    co_return 0;
  }
  const Vec3 direction = driven(plan->into, plan->into, up_);
  if (PushedBody::isAmong(direction, body.held)) co_return 0;
  countShove(body);
  const Vec3 before = body.mover.pose().offset;
  const PloughRequest request{&body, false, direction, plan->depth / dot(direction, plan->into)};
  const PloughResult result = co_await runPlough(request, budget);
  if (dot(body.mover.pose().offset - before, plan->into) > std::min(plan->depth, plan->gap) / 2)
    co_return plan->share;
  body.is_hooked = result.end == PloughResult::End::kHooked;
  body.held.push_back(direction);
  body.answer = result.end == PloughResult::End::kGivenUp ? Answer::kGivenUp : Answer::kHeld;
  co_return 0;
}

Task<PloughResult> Pushing::runPlough(const PloughRequest& request, Budget& budget) {
  Plough plough(bodies_, request, budget);
  const PloughResult result = co_await plough.run();
  if (!plough.moved().empty()) ++moves_;
  if (request.source != nullptr) {  // only a convoy that the lead heads is sure to go no further than it must
    overshoots_.insert(overshoots_.end(), plough.moved().begin(), plough.moved().end());
  }
  is_crowded_ = result.members > kSmallConvoy;
  poor_ploughs_ =
      result.distance < std::min(kPoorPlough * request.length, kPoorGaps * lead_.selection().gap())
          ? poor_ploughs_ + 1
          : 0;
  co_return result;
}

bool Pushing::makeFlushRoom(Vec3 by) {
  const double gap = lead_.selection().gap();
  if (by == Vec3{} || length(by) > kFlushGaps * lead_.selection().widestGap()) return false;
  bodies_.place(lead_);
  // The shift closes the gap to some surface, along which the bodies must go.
  const auto flush = castLeadAmong(bodies_, by, [&](ObjectId id) { return !mayPush(id); });
  if (!flush) return false;
  const Vec3 normal = flush->impact.closest.normal;
  std::vector<const PushedBody*> nudged;
  const auto counts = [&](ObjectId id) {
    const PushedBody* body = bodies_.find(id);
    return body != nullptr && body->mover.pose().offset != Vec3{} &&
           std::find(nudged.begin(), nudged.end(), body) == nudged.end();
  };
  while (nudged.size() < kMaxNudged) {
    const auto hit = castLeadAmong(bodies_, by, counts);
    if (!hit) break;
    PushedBody& body = bodies_.of(hit->id.obstacle);
    nudged.push_back(&body);
    // It goes straight away from the lead, or if it is hooked that way, to one side.
    const Vec3 into = -lead_.earliest(*hit, shifted(lead_.pose(), by)).impact.closest.normal;
    const Vec3 side = cross(into, normal);
    for (const Vec3 way : {into, into + side, into - side}) {
      const Vec3 aside = normalized(across(way, normal));
      if (dot(aside, into) < kLeastYield) continue;
      Convoy convoy(bodies_, aside, gap / dot(aside, into));
      convoy.add(body);
      const double reach = convoy.gatherAtOnce();
      convoy.advance(reach);
      if (reach == convoy.length()) break;
    }
  }
  return !nudged.empty();
}

void Pushing::passOver(Mover& mover, const ActiveContact& contact) {
  if (&mover != &lead_ || !mayPush(contact.id.obstacle)) return;
  // See whether the lead could have pushed on.
  bodies_.place(lead_);
  const Vec3 into = -contact.closest.normal;
  Convoy convoy(bodies_, driven(into, into, up_), kSeamGaps * lead_.ownGap(contact.id));
  convoy.addLead(false);
  PushedBody& body = bodies_.of(contact.id.obstacle);
  if (convoy.gatherAtOnce() == convoy.length()) {
    giveUp(body);
  } else {
    body.answer = PushedBody::Answer::kHeld;
  }
}

void Pushing::giveUp(PushedBody& body) {
  if (body.answer != PushedBody::Answer::kHeld) body.answer = PushedBody::Answer::kGivenUp;
}

bool Pushing::gaveUp(std::span<const Contact> holds) const {
  const auto answered = [&](const Contact& contact, PushedBody::Answer answer) {
    const PushedBody* body = bodies_.find(contact.object);
    return body != nullptr && body->answer == answer;
  };
  // Giving up on one body changed nothing if something firm holds the lead from the same side.
  return std::any_of(holds.begin(), holds.end(), [&](const Contact& loose) {
    return answered(loose, PushedBody::Answer::kGivenUp) &&
           std::none_of(holds.begin(), holds.end(), [&](const Contact& other) {
             return dot(other.normal, loose.normal) > PushedBody::kSameWay &&
                    (!mayPush(other.object) || answered(other, PushedBody::Answer::kHeld));
           });
  });
}

}  // namespace jostle
