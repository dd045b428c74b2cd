// Orders schools by a depth-first search, which also finds any circle among them.
#include <algorithm>

#include "jostle/shot.h"

namespace jostle {
namespace {

/// `chain` holds the schools that yield, each to the next, and the last of them to the one at `place`.
void addAfterLeaders(std::span<const Yielding> schools, std::size_t place, std::vector<std::size_t>& chain,
                     std::vector<std::size_t>& order) {
  if (std::find(order.begin(), order.end(), place) != order.end()) return;
  const Yielding& school = schools[place];
  if (auto link = std::find(chain.begin(), chain.end(), place); link != chain.end()) {
    std::string circle = school.name;
    while (++link != chain.end()) circle += " yields to " + schools[*link].name + ", which";
    throw InputError(circle + " yields to " + school.name +
                     ": schools cannot yield to each other in a circle");
  }
  chain.push_back(place);
  for (const std::string& name : school.yields_to) {
    const auto leader = std::find_if(schools.begin(), schools.end(),
                                     [&](const Yielding& other) { return other.name == name; });
    if (leader == schools.end())
      throw InputError(school.name + " yields to " + name + ", but there is no such school");
    addAfterLeaders(schools, static_cast<std::size_t>(leader - schools.begin()), chain, order);
  }
  chain.pop_back();
  order.push_back(place);
}

}  // namespace

std::vector<std::size_t> yieldingOrder(std::span<const Yielding> schools, std::size_t place) {
  if (place >= schools.size()) {
    throw InputError("place is " + std::to_string(place) + ", but there are " +
                     std::to_string(schools.size()) + " schools");
  }
  std::vector<std::size_t> chain;
  std::vector<std::size_t> order;
  addAfterLeaders(schools, place, chain, order);
  return order;
}

}  // namespace jostle
