#include "dressing/audit/lowering.h"

#include "contact/gap.h"

namespace jostle {
namespace {

/// A prop that touches only the side of something this many times its size hangs on it, as a cabinet does.
constexpr double kLeastHangerSizes = 1.5;

/// Two floaters that touched side by side land when the lower one does. This lets the other go on down.
void dropIfClinging(Workshop& shop, PropId prop) {
  const AuditedSet& set = shop.set;
  shop.heartbeat();
  if (shop.standsOnAnyBut(prop, {})) return;
  const std::vector<PropId> riders = shop.withRiders(prop, shop.clashesOf({&prop, 1}));
  const std::vector<PropId> holders = shop.touching(riders);
  if (holders.size() != 1 || set.size(holders[0]) > kLeastHangerSizes * set.size(prop)) return;
  const std::optional<Fall> fall = shop.fallOf(riders);
  if (!fall || length(fall->by) <= set.reachOf(set.world().instance(set.partsOf(prop)[0]))) return;
  Trial trial(shop);
  trial.shift(riders, fall->by);
  if (trial.hasCleared(prop) && trial.stranded().empty()) trial.keep();
}

}  // namespace

Unmended setDown(Workshop& shop, Trial& trial, PropId prop, std::span<const PropId> riders) {
  const World& world = shop.set.world();
  const double least_fall = kTinyGaps * gapOf(world, world.instance(shop.set.partsOf(prop)[0]));
  for (;;) {
    std::vector<PropId> island = shop.joins.islandOf(prop);
    if (island.empty()) return {};
    const bool is_free = shop.mayAllMove(island);
    if (!is_free) island.clear();
    appendNew(island, riders);
    const std::optional<Fall> fall = shop.fallOf(island);
    if (!fall) return Reason::kNothingBeneath;
    if (length(fall->by) < least_fall) return is_free ? Reason::kShutIn : Reason::kOnLocked;
    trial.shift(island, fall->by);
  }
}

Unmended bringDown(Workshop& shop, PropId prop, const std::vector<Clash>& clashes) {
  Trial trial(shop);
  trial.enlist({&prop, 1}, &clashes);
  if (const Unmended reason = setDown(shop, trial, prop, shop.withRiders(prop, clashes))) return reason;
  if (!trial.hasCleared(prop)) return Reason::kShutIn;
  trial.keep();
  const std::vector<PropId> fallen = trial.enlisted();
  if (fallen.size() > 1) {
    for (const PropId one : fallen) dropIfClinging(shop, one);
  }
  return {};
}

}  // namespace jostle
