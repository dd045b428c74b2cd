#include "core/copies.h"

#include "core/algebra.h"
#include "core/paths.h"
#include "jostle/seating.h"

namespace jostle::maya {
namespace {

constexpr std::size_t kMostStrides = 100;

Matrix4 frameOf(Host& host, const Path& path) { return Mover(host.open(path)).frame(); }

void checkCopyable(const Held& one, const std::string& verb) {
  one.mover.checkCanBeInstanced(verb);
  if (one.ids.size() < 2) throw InputError(nameOf(one.mover.node().path) + " has no visible mesh");
}

/// Returns the paths of the instances.
std::vector<Path> instanceAt(Host& host, const Mover& source, std::span<const Matrix4> frames, Edit& edit) {
  std::vector<Values> values;
  for (const Matrix4& frame : frames) values.push_back(source.solve(frame));
  edit.pour(host, source.node().path, values);
  return {edit.paths().end() - std::ssize(values), edit.paths().end()};
}

/// Drops the copies from the first that channels like its source's cannot place, and then returns why.
std::optional<std::string> keepThoseInLimits(const Workspace& workspace,
                                             std::vector<std::vector<ObjectId>>& copies) {
  for (std::size_t k = 0; k < copies.size(); ++k) {
    std::size_t first_id = 0;
    for (const Held& one : workspace.held) {
      try {
        static_cast<void>(one.mover.solve(workspace.scene.matrix(copies[k][first_id])));
      } catch (const InputError& error) {
        copies.resize(k);
        return std::string("for the next, ") + error.what();
      }
      first_id += one.ids.size();
    }
  }
  return std::nullopt;
}

/// Adds a copy of the asset to `scene`, turned as the old one is, and returns its ids.
std::vector<ObjectId> addTurnedLike(Scene& scene, const Workspace& asset, const Mover& old) {
  const Matrix4& own = asset.held[0].mover.frame();
  const Matrix4 motion = withOrigin(orientation(old.frame()), column(old.frame(), 3)) *
                         inverse(withOrigin(orientation(own), column(own, 3)));
  std::vector<ObjectId> ids;
  for (const ObjectId id : asset.held[0].ids)
    ids.push_back(scene.add(asset.scene.mesh(id), motion * asset.scene.matrix(id)));
  return ids;
}

void checkSwappable(Host& host, const FixedSet& fixed, const Held& one) {
  checkCopyable(one, "swapped");
  const Path& path = one.mover.node().path;
  fixed.checkLacks(path);
  if (!host.isEditable(path)) throw InputError(nameOf(path) + " is in a referenced layer");
}

}  // namespace

void History::add(Stride stride) {
  if (strides_.size() == kMostStrides) strides_.erase(strides_.begin());
  strides_.push_back(std::move(stride));
}

void History::noteMove(Stride stride) {
  if (strides_.empty() || strides_.back().paths != stride.paths) add(std::move(stride));
}

void History::noteStamp(Host& host, Stride stride) {
  // An undone stamp's name may have gone to this one.
  std::erase_if(strides_, [&](const Stride& old) { return old.paths == stride.paths; });
  if (const std::optional<Stride> last = latest(host); last && last->sources == stride.sources)
    stride.from = frameOf(host, last->paths.back());
  add(std::move(stride));
}

std::optional<Stride> History::latest(Host& host) const {
  for (std::size_t k = strides_.size(); k-- > 0;) {
    try {
      for (const Path& path : strides_[k].paths) host.open(path);
      return strides_[k];
    } catch (const InputError&) {
      continue;  // it has gone, so the one before it is the latest
    }
  }
  return std::nullopt;
}

std::vector<Path> instanceInPlace(Host& host, std::span<const Path> objects, Edit& edit) {
  std::vector<Path> copies;
  for (const Path& path : objects) {
    const Mover source(host.open(path));
    source.checkCanBeInstanced("stamped");
    copies.push_back(instanceAt(host, source, std::span(&source.frame(), 1), edit)[0]);
  }
  return copies;
}

std::vector<Path> duplicateInPlace(Host& host, std::span<const Path> objects, Edit& edit) {
  std::vector<Path> copies;
  for (const Path& path : outermost(objects)) {
    const Mover source(host.open(path));
    source.checkCanBeCopied("duplicated");
    edit.pour(host, source.node().path, std::span(&source.start(), 1), Copying::kDuplicate);
    copies.push_back(edit.paths().back());
  }
  return copies;
}

Edit repeatBy(Host& host, std::span<const Path> objects, const Matrix4& step, std::int64_t count,
              const Options& options, History& history, const Progress& progress) {
  if (count < 1 || count > kMostRepeats)
    throw InputError("count must be from 1 to " + std::to_string(kMostRepeats));
  Workspace workspace(host, objects, options);
  for (const Held& one : workspace.held) checkCopyable(one, "repeated");
  std::vector<std::vector<ObjectId>> copies =
      repeat(workspace.scene, workspace.selectedIds(), step, static_cast<std::size_t>(count), progress);
  const std::string why =
      keepThoseInLimits(workspace, copies).value_or("there is no room or no support for the next");
  if (std::ssize(copies) < count)
    host.warn("made " + std::to_string(copies.size()) + " of " + std::to_string(count) + " copies, since " +
              why);
  if (copies.empty()) return {};

  Stride last;
  Edit made = wholeOrNone([&](Edit& edit) {
    std::size_t first_id = 0;
    for (const Held& one : workspace.held) {
      std::vector<Matrix4> frames{one.mover.frame()};
      for (const std::vector<ObjectId>& ids : copies) frames.push_back(workspace.scene.matrix(ids[first_id]));
      last.paths.insert(last.paths.begin(),
                        instanceAt(host, one.mover, std::span(frames).subspan(1), edit).back());
      if (first_id == 0) last.from = frames[frames.size() - 2];
      first_id += one.ids.size();
    }
  });
  history.noteCopies(std::move(last));
  return made;
}

Edit repeatLatest(Host& host, std::int64_t count, const Options& options, History& history,
                  const Progress& progress) {
  const std::optional<Stride> stride = history.latest(host);
  const Matrix4 now = stride ? frameOf(host, stride->paths.back()) : kIdentity;
  if (!stride || now == stride->from)
    throw InputError(
        "there is no step to repeat; first stamp a copy, or duplicate one and move it with Jostle");
  return repeatBy(host, stride->paths, now * inverse(stride->from), count, options, history, progress);
}

Edit swapForLead(Host& host, std::span<const Path> objects, const Options& options, std::vector<Path>& made,
                 const Progress& progress) {
  if (objects.size() < 2) throw InputError("select the props to replace, and then the asset to put there");
  const std::span<const Path> lead = objects.last(1), others = objects.first(objects.size() - 1);
  const Subtrees in_lead(lead);
  if (Subtrees(others).holds(lead[0]) ||
      std::any_of(others.begin(), others.end(), [&](const Path& path) { return in_lead.holds(path); })) {
    throw InputError(nameOf(lead[0]) + " cannot replace a part of itself, or a group that holds it");
  }
  const Workspace asset(host, lead, options);
  checkCopyable(asset.held[0], "swapped in");
  Workspace workspace(host, others, options);
  for (const Held& one : workspace.held) checkSwappable(host, workspace.fixed, one);
  workspace.carry(host, Tool::kMove);

  std::vector<std::vector<ObjectId>> olds, news;
  for (const Held& one : std::span(workspace.held).first(workspace.selected)) {
    olds.push_back(one.ids);
    news.push_back(addTurnedLike(workspace.scene, asset, one.mover));
  }
  std::map<ObjectId, std::vector<ObjectId>> riders;
  for (const Held& one : workspace.load()) {
    for (const ObjectId id : one.ids) riders[id] = one.ids;
  }
  const SwapResult result = swapProps(
      workspace.scene, olds, news, [&](ObjectId id) { return riders[id]; }, progress);

  std::vector<Path> gone, left;
  std::vector<Matrix4> frames;
  for (const std::size_t k : result.done) {
    gone.push_back(workspace.held[k].mover.node().path);
    frames.push_back(workspace.scene.matrix(news[k][0]));
  }
  for (const std::size_t k : result.left) left.push_back(workspace.held[k].mover.node().path);
  if (!left.empty()) host.warn("there is no room for " + nameOf(lead[0]) + " in place of " + namesOf(left));
  if (gone.empty()) return {};

  std::vector<Placement> placements;
  for (const Held& one : workspace.load()) {
    const Values values = one.mover.solve(workspace.scene.matrix(one.ids[0]));
    if (values != one.mover.start()) placements.push_back({one.mover.object(), values});
  }
  return wholeOrNone([&](Edit& edit) {
    edit.place(host, placements);
    made = instanceAt(host, asset.held[0].mover, frames, edit);
    edit.select(host, made);  // before the old ones go, so that undo selects them again
    edit.remove(host, gone);
  });
}

}  // namespace jostle::maya
