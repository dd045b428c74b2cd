#include "shrink.h"

namespace jostle::soak {
namespace {

void removeObject(Recording& recording, ObjectId id) {
  recording.objects.erase(id);
  GrabOptions& options = recording.options;
  for (auto* ids : {&recording.grabbed, &options.ignore, &options.push}) std::erase(*ids, id);
  for (std::vector<ObjectId>& group : options.push_groups) std::erase(group, id);
  std::erase_if(options.push_groups, [](const std::vector<ObjectId>& group) { return group.empty(); });
  for (Event& event : recording.events) {
    std::erase_if(event.edits, [&](const Edit& edit) { return edit.id == id; });
    for (Edit& edit : event.edits) {
      if (edit.onto == id) edit.onto.reset();
    }
  }
}

/// The edits stay, since later ones may depend on them.
void removeEvent(Recording& recording, std::size_t index) {
  std::vector<Event>& events = recording.events;
  if (index + 1 < events.size()) {
    std::vector<Edit>& later = events[index + 1].edits;
    later.insert(later.begin(), events[index].edits.begin(), events[index].edits.end());
  }
  events.erase(events.begin() + static_cast<std::ptrdiff_t>(index));
}

}  // namespace

Recording shrink(Recording recording, Check fault, const Engine& engine) {
  Verdict verdict = judge(recording, engine);
  const auto attempt = [&](const std::function<void(Recording&)>& change) {
    Recording smaller = recording;
    change(smaller);
    if (smaller.grabbed.empty()) return;
    const Verdict found = judge(smaller, engine);
    const auto is_old = [&](const Fault& other) { return verdict.has(other.check); };
    if (!found.has(fault) || !std::all_of(found.faults.begin(), found.faults.end(), is_old)) return;
    recording = std::move(smaller);
    verdict = found;
  };

  const auto first = std::find_if(verdict.faults.begin(), verdict.faults.end(),
                                  [&](const Fault& found) { return found.check == fault; });
  if (first == verdict.faults.end()) return recording;
  const std::size_t needed = std::min(first->event + 1, recording.events.size());
  attempt([&](Recording& r) { r.events.resize(needed); });
  attempt([](Recording& r) {  // a jump straight to the last event often shows the same
    while (r.events.size() > 1) removeEvent(r, 0);
  });

  std::vector<ObjectId> ids;
  for (const auto& [id, object] : recording.objects) ids.push_back(id);
  for (const Event& event : recording.events) {
    for (const Edit& edit : event.edits) ids.push_back(edit.id);
  }
  for (const ObjectId id : ids) attempt([&](Recording& r) { removeObject(r, id); });
  for (std::size_t k = recording.events.size(); k-- > 0;) attempt([&](Recording& r) { removeEvent(r, k); });
  attempt([](Recording& r) { r.options.push.clear(), r.options.push_groups.clear(); });
  attempt([](Recording& r) { r.options.within.clear(), r.options.locks.clear(); });
  attempt([](Recording& r) { r.options.tilt = false; });
  attempt([](Recording& r) { r.options.sink = 0; });
  attempt([](Recording& r) { r.options.record = false; });
  return recording;
}

}  // namespace jostle::soak
