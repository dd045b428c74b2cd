#include "plugin/script.h"

#include <maya/MFnDagNode.h>
#include <maya/MItDag.h>
#include <maya/MSelectionList.h>

#include "core/fixed.h"
#include "core/sources.h"
#include "core/text.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

class KeptSelection {
 public:
  explicit KeptSelection(bool is_kept) : is_kept_(is_kept) {
    if (is_kept_) MGlobal::getActiveSelectionList(list_);
  }
  KeptSelection(const KeptSelection&) = delete;
  KeptSelection& operator=(const KeptSelection&) = delete;
  KeptSelection(KeptSelection&&) = delete;
  KeptSelection& operator=(KeptSelection&&) = delete;
  ~KeptSelection() {
    if (is_kept_) MGlobal::setActiveSelectionList(list_);
  }

 private:
  bool is_kept_;
  MSelectionList list_;
};

/// Maya does not say where among the children it puts a new one, so they are told apart by their nodes.
std::vector<MObject> childNodes(const Path& parent) {
  MObject node = parent.empty() ? MItDag().root() : pathNamed(parent).node();
  const MFnDagNode dag(node);
  std::vector<MObject> children(dag.childCount());
  for (unsigned k = 0; k < children.size(); ++k) children[k] = dag.child(k);
  return children;
}

Path pathOfChild(const Path& parent, const MObject& child) {
  return parent + '|' + toString(MFnDependencyNode(child).name());
}

}  // namespace

void Script::run(std::span<const std::string> commands) {
  constexpr std::size_t kMostQuoted = 200;
  modify("run " + commands[0].substr(0, kMostQuoted), [&](MDGModifier& modifier) {
    for (const std::string& command : commands) modifier.commandToExecute(toMaya(command));
  });
}

void Script::modify(const std::string& what, const std::function<void(MDGModifier&)>& add) {
  const KeptSelection selection(keeps_selection_);
  try {
    auto modifier = std::make_unique<MDGModifier>();
    add(*modifier);
    check(parts_.emplace_back(std::move(modifier))->doIt(), what);
  } catch (...) {
    for (; !parts_.empty(); parts_.pop_back()) parts_.back()->undoIt();
    throw;
  }
}

void Script::undo() {
  for (std::size_t k = parts_.size(); k-- > 0;) check(parts_[k]->undoIt(), "undo");
}

void Script::redo() {
  const KeptSelection selection(keeps_selection_);
  for (const std::unique_ptr<MDGModifier>& part : parts_) check(part->doIt(), "redo");
}

std::vector<std::string> namesFrom(const std::string& query) {
  MStringArray names;
  MGlobal::executeCommand(toMaya(query), names);
  return toStrings(names);
}

std::string hiding(const Path& path) { return "setAttr " + literal(path + ".visibility") + " 0"; }

void leaveSets(Script& script, std::span<const Path> copies, std::initializer_list<std::string_view> sets) {
  for (const std::string& set : namesFrom("listSets -object " + literal(copies[0]))) {
    if (std::count(sets.begin(), sets.end(), set.substr(set.rfind(':') + 1)) > 0)
      script.run(withPaths("sets -edit -remove " + literal(set), copies));
  }
}

std::string withPaths(std::string command, std::span<const Path> paths) {
  for (const Path& path : paths) command += ' ' + literal(path);
  return command;
}

std::vector<Path> addChildren(Script& script, const Path& parent, std::size_t count,
                              std::span<const std::string> commands) {
  std::vector<Path> made;
  try {
    const std::vector<MObject> before = childNodes(parent);
    script.run(commands);
    std::size_t old = 0;
    for (const MObject& child : childNodes(parent)) {
      if (old < before.size() && child == before[old]) {
        ++old;
      } else {
        made.push_back(pathOfChild(parent, child));
      }
    }
    if (made.size() != count)
      throw InputError("could not find what Maya made for " + commands[0].substr(0, commands[0].find(' ')));
  } catch (...) {
    script.undo();
    throw;
  }
  return made;
}

Path addNode(Script& script, const std::string& type, const std::string& name, const Path& parent) {
  const std::string command = "createNode " + literal(type) + " -skipSelect -name " + literal(':' + name) +
                              (parent.empty() ? "" : " -parent " + literal(parent));
  return addChildren(script, parent, 1, {&command, 1})[0];
}

std::vector<Path> addCopies(Script& script, const std::string& command, const Path& source,
                            std::size_t count) {
  std::vector<Path> copies =
      addChildren(script, Path(parentOf(source)), count, std::vector(count, command + ' ' + literal(source)));
  leaveSets(script, copies, {kFixedSet, kSourceSet});
  return copies;
}

std::vector<Path> childrenOf(const Path& parent) {
  std::vector<Path> paths;
  for (const MObject& child : childNodes(parent)) paths.push_back(pathOfChild(parent, child));
  return paths;
}

}  // namespace jostle::maya
