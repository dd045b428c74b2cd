#include "core/gesture.h"

#include <chrono>
#include <filesystem>
#include <fstream>

#include "core/actions.h"

namespace jostle::maya {
namespace {

/// How long a release may spend on what is left. Wherever that stops is a safe pose.
constexpr std::chrono::seconds kLongestFinish{10};

}  // namespace

Gesture::Gesture(Host& host, std::span<const Path> selection, Tool tool, const Options& options, Vec3 pivot,
                 const std::optional<std::vector<Path>>& only)
    : host_(host),
      tool_(tool),
      options_(options),
      pivot_(pivot),
      workspace_(host, selection, options, true, only) {
  if (selection.empty()) throw InputError("nothing is selected");
}

Gesture::~Gesture() {
  try {
    if (!finished_) workspace_.restore();
  } catch (const std::exception& error) {
    host_.warn(error.what());
  }
}

void Gesture::grab(const std::vector<Vec3>& within) {
  GrabOptions grab = options_.grab;
  grab.pivot = pivot_;
  grab.within = within;
  grab.time_budget = options_.budget_ms / 1000;
  grab.record = !options_.record_folder.empty();
  for (std::size_t k = 0; k < workspace_.held.size(); ++k) {
    const Held& one = workspace_.held[k];
    if (k >= workspace_.selected) {
      grab.push_groups.push_back(one.ids);
      continue;
    }
    const Vec3 own_pivot = tool_ == Tool::kScale ? one.mover.scalePivot() : one.mover.rotatePivot();
    if (const std::optional<Locks> locks = one.mover.locks(own_pivot)) grab.locks.push_back(*locks);
  }
  if (drag_) drag_->cancel();
  drag_.emplace(workspace_.scene, workspace_.selectedIds(), grab);
}

bool Gesture::play(const Wish& wish) {
  if (wish == wish_ && result_.status != Status::kUnfinished) return false;
  if (!drag_ || wish.within != wish_->within) grab(wish.within);
  wish_ = wish;
  if (tool_ == Tool::kMove) {
    Vec3 offset = wish.offset;
    for (std::size_t k = 0; k < workspace_.selected; ++k)
      offset = workspace_.held[k].mover.withinLimits(offset);
    result_ = drag_->move(offset, wish.through);
  } else if (tool_ == Tool::kRotate) {
    for (std::size_t k = 0; k < workspace_.selected; ++k)
      workspace_.held[k].mover.expectTurn(wish.axis, wish.angle);
    result_ = drag_->rotate(wish.axis, wish.angle, wish.through);
  } else {
    result_ = drag_->scale(wish.factors, wish.through);
  }
  try {
    workspace_.show();
    refusal_.clear();
  } catch (const InputError& error) {
    refusal_ = error.what();
  }
  return true;
}

Edit Gesture::finish(const Progress& progress) {
  if (drag_) {
    const auto deadline = std::chrono::steady_clock::now() + kLongestFinish;
    drag_->setTimeBudget(std::chrono::duration<double>(kLongestFinish).count());
    const Wish wish = *wish_;
    while (std::chrono::steady_clock::now() < deadline && play(wish)) {
    }
    if (!options_.record_folder.empty()) record();
    drag_->finish();
    try {
      if (options_.settle && refusal_.empty())
        settleReleased(host_, workspace_, result_.pushed, options_, progress);
    } catch (const Cancelled&) {
      host_.warn("settling was cancelled, and the drag was kept");
    } catch (const InputError& error) {
      host_.warn(std::string("the drag was kept, but not settled: ") + error.what());
    }
  }
  Edit edit = workspace_.commit(host_);
  finished_ = true;
  return edit;
}

/// A recording that cannot be written must not cost the artist the gesture.
void Gesture::record() {
  const std::string& name = options_.record_folder;
  const std::filesystem::path folder(std::u8string(name.begin(), name.end()));
  std::filesystem::path file;
  std::error_code ignored;
  for (int k = 1; file.empty() || std::filesystem::exists(file, ignored); ++k) {
    file = folder / ("gesture-" + std::to_string(k) + ".jostle");
  }
  try {
    const std::vector<std::uint8_t> bytes = drag_->recording();
    std::ofstream out(file, std::ios::binary);
    out.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    out.close();
    if (!out) throw InputError("the folder \"" + name + "\" cannot be written to");
  } catch (const InputError& error) {
    std::filesystem::remove(file, ignored);
    host_.warn(std::string("the gesture was not recorded: ") + error.what());
  }
}

std::vector<Path> Gesture::touched() const {
  std::vector<Path> paths;
  paths.reserve(result_.touched.size());
  for (const ObjectId id : result_.touched) paths.push_back(workspace_.paths[static_cast<std::size_t>(id)]);
  return paths;
}

}  // namespace jostle::maya
