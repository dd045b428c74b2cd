// What lives from loading the plug-in to unloading it. Maya makes commands, tools and nodes through functions
// that take no argument, so they reach it through `session()`.
#pragma once

#include <set>

#include "core/copies.h"
#include "core/options.h"
#include "plugin/maya_host.h"
#include "plugin/support.h"

namespace jostle::maya {

class SchoolNode;
class ToolContext;

struct Session {
  MayaHost host;
  /// Shared by the tools, and kept in the artist's preferences.
  Options options;
  /// What Repeat goes on from.
  History history;
  /// The one that is active, if any is.
  ToolContext* tool = nullptr;
  /// Deleted ones too, while undo can bring them back.
  std::set<SchoolNode*> schools;
  Callbacks callbacks;
  /// Maya has been seen to add an undo step of its own after a handle's release.
  bool handle_adds_undo = false;
  bool is_tracing = false;
  std::vector<std::string> trace;
};

Session& session();

}  // namespace jostle::maya
