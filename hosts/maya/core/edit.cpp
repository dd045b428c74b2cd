#include "core/edit.h"

#include <set>

#include "core/fixed.h"
#include "core/job.h"
#include "core/paths.h"
#include "core/text.h"

namespace jostle::maya {
namespace {

class Write : public Undoable {
 public:
  explicit Write(Placement placement) : placement_(std::move(placement)) {}
  void undo() override { placement_.object->restore(); }
  void redo() override { placement_.object->write(placement_.values); }

 private:
  Placement placement_;
};

}  // namespace

template <class Work>
void Edit::atomically(const Work& work) {
  const std::size_t steps = steps_.size(), paths = paths_.size(), entries = entries_.size();
  try {
    work();
  } catch (...) {
    undoDownTo(steps);
    steps_.resize(steps);
    paths_.resize(paths);
    entries_.resize(entries);
    throw;
  }
}

void Edit::write(const Placement& placement) {
  const Node& node = placement.object->node();
  for (int k = 0; node.channels && k < 12; ++k) {
    if (node.locked[k] && placement.values[k] != node.channels->values[k]) {
      throw InputError(std::string(kChannelNames[k]) + " of " + nameOf(node.path) +
                       " is locked or connected");
    }
  }
  steps_.push_back(std::make_unique<Write>(placement));
  steps_.back()->redo();
  paths_.push_back(node.path);
}

void Edit::place(Host& host, std::span<const Placement> placements) {
  atomically([&] {
    std::vector<std::string> plugs;
    for (const Placement& placement : placements) {
      const Node& node = placement.object->node();
      write(placement);
      entries_.push_back({"place", literal(node.path), node.path, placement.values});
      for (int k = 0; node.channels && k < 12; ++k) {
        if (placement.values[k] != node.channels->values[k])
          plugs.push_back(node.path + '.' + kChannelNames[k]);
      }
    }
    if (std::unique_ptr<Undoable> keys = host.autoKey(plugs)) steps_.push_back(std::move(keys));
  });
}

void Edit::writeCopies(Host& host, const Path& source, const char* flag, Copies made,
                       const std::function<Values(const Mover&, std::size_t)>& values) {
  atomically([&] {
    steps_.push_back(std::move(made.creation));
    const Mover first(host.open(made.paths.at(0)));
    for (std::size_t k = 0; k < made.paths.size(); ++k) {
      const Placement placement{k == 0 ? first.object() : host.open(made.paths[k]), values(first, k)};
      write(placement);
      entries_.push_back({flag, literal(source), made.paths[k], placement.values});
    }
  });
}

void Edit::pour(Host& host, const Path& source, std::span<const Values> values, Copying how) {
  if (values.empty()) return;
  writeCopies(host, source, how == Copying::kInstance ? "instance" : "duplicate",
              host.copy(source, values.size(), how), [&](const Mover&, std::size_t k) { return values[k]; });
}

void Edit::pourInto(Host& host, const Path& source, const Path& group, std::size_t count,
                    const std::function<Values(const Mover&, std::size_t)>& values) {
  writeCopies(
      host, source, "instance",
      group.empty() ? host.copy(source, count, Copying::kInstance) : host.instanceInto(source, count, group),
      values);
  job_ = group;
}

Path Edit::adopt(Copies done) {
  steps_.push_back(std::move(done.creation));
  return done.paths.at(0);
}

void Edit::remove(Host& host, std::span<const Path> paths) {
  if (paths.empty()) return;
  atomically([&] {
    steps_.push_back(host.remove(paths));
    for (const Path& path : paths) entries_.push_back({"delete", literal(path), path});
  });
}

void Edit::select(Host& host, std::span<const Path> paths) { steps_.push_back(host.select(paths)); }

void Edit::append(Edit later) {
  std::move(later.steps_.begin(), later.steps_.end(), std::back_inserter(steps_));
  const std::set<Path> known(paths_.begin(), paths_.end());
  std::copy_if(later.paths_.begin(), later.paths_.end(), std::back_inserter(paths_),
               [&](const Path& path) { return !known.contains(path); });
  for (Entry& entry : later.entries_) {
    if (!entry.values || !known.contains(entry.subject)) {
      entries_.push_back(std::move(entry));
      continue;
    }
    for (Entry& earlier : entries_) {
      if (earlier.subject == entry.subject) earlier.values = entry.values;
    }
  }
}

std::string Edit::journal() const {
  std::string line = kEditCommand;
  if (!job_.empty()) line += " -jobGroup " + literal(job_);
  for (const Entry& entry : entries_) {
    line += " -" + entry.flag + ' ' + entry.argument;
    if (entry.values) line += ' ' + literal(toText(*entry.values));
  }
  return line;
}

void Edit::undoDownTo(std::size_t steps) {
  for (std::size_t k = steps_.size(); k > steps; --k) steps_[k - 1]->undo();
}

void Edit::undo() { undoDownTo(0); }

void Edit::redo() {
  for (const std::unique_ptr<Undoable>& step : steps_) step->redo();
}

Edit replayed(Host& host, const JournalLine& line) {
  std::vector<Placement> placements;
  for (const auto& [path, values] : line.places) placements.push_back({host.open(path), values});
  const FixedSet fixed(host);
  for (const Placement& placement : placements) fixed.checkLacks(placement.object->node().path);
  for (const Path& path : line.deletions)
    fixed.checkLacks(fixed.empty() ? path : host.open(path)->node().path);
  std::map<std::pair<Copying, Path>, std::vector<Values>> copies;
  for (const auto& [path, values] : line.instances) copies[{Copying::kInstance, path}].push_back(values);
  for (const auto& [path, values] : line.duplicates) copies[{Copying::kDuplicate, path}].push_back(values);
  return wholeOrNone([&](Edit& edit) {
    edit.place(host, placements);
    const Path job = line.job.empty() ? Path() : openJob(host, line.job, edit);
    for (const auto& one : copies) {
      if (one.first.first == Copying::kDuplicate) {
        edit.pour(host, one.first.second, one.second, Copying::kDuplicate);
      } else {
        edit.pourInto(host, one.first.second, job, one.second.size(),
                      [&](const Mover&, std::size_t k) { return one.second[k]; });
      }
    }
    edit.remove(host, line.deletions);
  });
}

}  // namespace jostle::maya
