#include "core/meant.h"

#include <sstream>

#include "core/paths.h"

namespace jostle::maya {
namespace {

constexpr const char* kMarksVersion = "1";

}  // namespace

Fault faultNamed(std::string_view name) {
  for (const Fault fault : {Fault::kFloating, Fault::kCrossing, Fault::kTwin, Fault::kInside}) {
    if (name == jostle::nameOf(fault)) return fault;
  }
  throw InputError("the kind is \"" + std::string(name) +
                   "\", but must be floating, crossing, twin or inside");
}

Marks readMarks(Host& host) {
  Marks marks;
  for (const auto& [node, text] : host.meantTexts()) {
    std::istringstream lines(text);
    std::string version;
    if (std::getline(lines, version) && version != kMarksVersion)
      throw InputError("the faults that are meant on " + nameOf(node) + " were marked by a newer Jostle");
    for (std::string line; std::getline(lines, line);) {
      const std::size_t tab = std::min(line.find('\t'), line.size());
      marks.emplace(node + line.substr(std::min(tab + 1, line.size())), faultNamed(line.substr(0, tab)));
    }
  }
  return marks;
}

void markAsMeant(Host& host, std::span<const Path> props, Fault kind, bool is_meant, Edit& edit) {
  Marks marks = readMarks(host);
  std::map<Path, std::string> texts;
  for (const Path& prop : props) {
    const bool has_changed = is_meant ? marks.emplace(prop, kind).second : marks.erase({prop, kind}) > 0;
    if (has_changed) texts[nodeOf(prop)] = kMarksVersion;
  }
  for (const auto& [prop, fault] : marks) {
    if (const auto text = texts.find(nodeOf(prop)); text != texts.end())
      text->second += '\n' + std::string(jostle::nameOf(fault)) + '\t' + prop.substr(text->first.size());
  }
  for (const auto& [node, text] : texts) edit.adopt({host.setMeantText(node, text), {node}});
}

}  // namespace jostle::maya
