#include "plugin/school_species.h"

#include <maya/MIntArray.h>

#include "plugin/query_command.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

std::vector<SchoolNode*> leadersOf(const SchoolNode& school) {
  MObject child = SchoolNode::attributes().yield_school;
  MPlug array = school.plug(SchoolNode::attributes().yields_to);
  MIntArray indices;
  array.getExistingArrayAttributeIndices(indices);
  std::vector<SchoolNode*> leaders;
  for (unsigned k = 0; k < indices.length(); ++k) {
    const MPlug source = array.elementByLogicalIndex(static_cast<unsigned>(indices[k])).child(child).source();
    if (SchoolNode* leader = source.isNull() ? nullptr : SchoolNode::of(source.node()))
      leaders.push_back(leader);
  }
  return leaders;
}

MSyntax speciesSyntax() {
  MSyntax result;
  result.addFlag("-yt", "-yieldTo", MSyntax::kString);
  result.addArg(MSyntax::kString);
  return result;
}

MStringArray listSpecies(const MArgParser& parser) {
  SchoolNode& school = SchoolNode::named(toString(parser.commandArgumentString(0)));
  SchoolNode* also =
      parser.isFlagSet("-yt") ? &SchoolNode::named(toString(parser.flagArgumentString("-yt", 0))) : nullptr;
  MStringArray names;
  for (const SchoolNode* one : inYieldingOrder(school, also)) names.append(one->name());
  return names;
}

}  // namespace

std::vector<SchoolNode*> inYieldingOrder(SchoolNode& school, SchoolNode* also) {
  std::vector<SchoolNode*> reached{&school};
  std::vector<Yielding> links;
  for (std::size_t k = 0; k < reached.size(); ++k) {
    std::vector<SchoolNode*> leaders = leadersOf(*reached[k]);
    if (k == 0 && also != nullptr) leaders.push_back(also);
    links.push_back({toString(reached[k]->name()), {}});
    for (SchoolNode* leader : leaders) {
      links.back().yields_to.push_back(toString(leader->name()));
      if (std::find(reached.begin(), reached.end(), leader) == reached.end()) reached.push_back(leader);
    }
  }
  std::vector<SchoolNode*> order;
  for (const std::size_t place : yieldingOrder(links, 0)) order.push_back(reached[place]);
  return order;
}

/// Maya asks this before it connects anything, so a circle never reaches its graph.
MStatus SchoolNode::legalConnection(const MPlug& own, const MPlug& other, bool as_source,
                                    bool& is_legal) const {
  if (as_source || own != attributes().yield_school || other != attributes().out_school)
    return MS::kUnknownParameter;
  is_legal = guarded([&] { inYieldingOrder(*of(thisMObject()), of(other.node())); }) == MS::kSuccess;
  return MS::kSuccess;
}

CommandSpec speciesCommand() { return QueryCommand<listSpecies>::spec("jostleSpecies", speciesSyntax); }

}  // namespace jostle::maya
