#include "dressing/pouring/stacks.h"

#include "dressing/perch.h"

namespace jostle {
namespace {

/// A prop is part of a stack if the normals of all its supports rise by more than this.
constexpr double kLeastStackRise = 0.99;

/// A prop that carries this many others is buried, and counts as held.
constexpr std::size_t kMostStacked = 64;

/// The cost of a trial grows with the cube of the number of bodies, so there are at most this many.
constexpr std::size_t kMostStackBodies = 12;

}  // namespace

/// Finds what a new prop rests on.
Stacks::Stacked Stacks::measure(ObjectId prop) const {
  const Group group{prop};
  const Group* groups = &group;
  Island island(world_, shapes_, {&groups, 1});
  IslandStepper stepper(island, settings_);
  stepper.isAtRest({-world_.up()}, kStillGaps);
  Stacked stacked;
  appendNew(stacked.supports, stepper.bearers());
  std::erase_if(stacked.supports, [&](ObjectId id) { return !props_.contains(id); });
  const std::vector<BodyContact> bearings = stepper.bearings();
  const auto is_level = [&](const BodyContact& contact) {
    return dot(contact.constraint.normal, world_.up()) > kLeastStackRise;
  };
  stacked.may_topple =
      std::all_of(bearings.begin(), bearings.end(), is_level) && couldStand(island, settings_.friction);
  return stacked;
}

/// Returns true if some props would rest if they were free to turn. Many are tried as one rigid body.
bool Stacks::stands(const Group& load) const {
  std::vector<Group> bodies;
  for (const ObjectId id : load) {
    if (bodies.empty() || load.size() <= kMostStackBodies) bodies.emplace_back();
    bodies.back().push_back(id);
  }
  std::vector<const Group*> groups;
  groups.reserve(bodies.size());
  for (const Group& body : bodies) groups.push_back(&body);
  Island island(world_, shapes_, groups);
  return island.isWedged() || couldStand(island, settings_.friction);
}

bool Stacks::wouldTopple(ObjectId prop) const {
  // Each prop beneath it is tried with all that it carries, from the top down.
  Group beneath = measure(prop).supports;
  for (std::size_t k = 0; k < beneath.size(); ++k) {
    const Stacked& base = props_.at(beneath[k]);
    if (!base.may_topple) continue;
    Group load{beneath[k]};
    for (std::size_t n = 0; n < load.size() && load.size() <= kMostStacked; ++n)
      appendNew(load, props_.at(load[n]).riders);
    if (load.size() > kMostStacked) continue;
    load.push_back(prop);
    if (!stands(load)) return true;
    appendNew(beneath, base.supports);
  }
  return false;
}

void Stacks::add(ObjectId prop) {
  Stacked stacked = measure(prop);
  for (const ObjectId id : stacked.supports) props_.at(id).riders.push_back(prop);
  props_[prop] = std::move(stacked);
}

}  // namespace jostle
