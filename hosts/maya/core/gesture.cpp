#include "core/gesture.h"

#include <filesystem>
#include <fstream>
#include <set>

#include "core/actions.h"
#include "core/algebra.h"
#include "core/each_pivot.h"

namespace jostle::maya {
namespace {

/// A release that has work left listens for Escape this often, in seconds.
constexpr double kReleaseBudget = 0.1;

}  // namespace

Gesture::Gesture(Host& host, std::span<const Path> selection, Tool tool, const Options& options,
                 std::optional<Vec3> pivot, const std::optional<std::vector<Path>>& only)
    : host_(host),
      tool_(tool),
      options_(options),
      pivot_(pivot),
      workspace_(host, selection, options, true, only) {
  if (selection.empty()) throw InputError("nothing is selected");
  for (const Held& one : workspace_.held) workspace_.fixed.checkLacks(one.mover.node().path);
  if (options.grab.carry) workspace_.carry(host, tool);
}

Gesture::~Gesture() {
  try {
    if (!finished_) workspace_.restore();
  } catch (const std::exception& error) {
    host_.warn(error.what());
  }
}

void Gesture::yieldToOtherEdits() {
  for (Held& one : workspace_.held) {
    try {
      one.mover.keepOtherEdits(host_.open(one.mover.node().path)->node());
    } catch (const InputError&) {
      continue;  // it has gone, and nothing will be written to it
    }
  }
}

bool Gesture::usesEachPivot() const {
  return options_.each_pivot && workspace_.selected > 1 && (tool_ == Tool::kRotate || tool_ == Tool::kScale);
}

void Gesture::grab(const std::vector<Vec3>& within) {
  if (solver_) solver_->cancel();
  if (originals_) originals_->leaveOut();
  if (usesEachPivot()) {
    solver_ = std::make_unique<EachPivot>(workspace_, tool_, options_);
    return;
  }
  solver_ =
      std::make_unique<Grab>(workspace_, pointersTo(std::span(workspace_.held).first(workspace_.selected)),
                             pointersTo(workspace_.load()), tool_, options_, pivot_, within);
}

void Gesture::expectTurn(const Wish& wish) {
  const bool own_axes = usesEachPivot() && options_.object_axes;
  for (Held& one : std::span(workspace_.held).first(workspace_.selected + workspace_.carried)) {
    const Vec3 axis = wish.ray   ? host_.up()
                      : own_axes ? ownAxis(wish.axis, workspace_.held[0].mover, one.mover)
                                 : wish.axis;
    one.mover.expectTurn(axis, limit_.empty() ? wish.angle : result_.angle);
  }
}

bool Gesture::play(const Wish& wish) {
  if (wish == wish_ && result_.status != Status::kUnfinished) return false;
  if (!solver_ || wish.within != wish_->within) grab(wish.within);
  wish_ = wish;
  Solved solved = solver_->solve(wish);
  fell_short_ = solved.fellShort();
  result_ = std::move(solved.result);
  limit_ = std::move(solved.limit);
  if (!solver_->isWhole()) return true;
  if (originals_) originals_->restoreIfPassed(result_.offset);
  if (const EventKind kind = kindOf(tool_, wish); kind == EventKind::kRotate || kind == EventKind::kPlace)
    expectTurn(wish);
  try {
    workspace_.show();
    refusal_.clear();
  } catch (const InputError& error) {
    refusal_ = error.what();
  }
  return true;
}

Edit Gesture::finish(const Progress& progress) {
  if (solver_) {
    solver_->setTimeBudget(kReleaseBudget);
    for (const Wish wish = *wish_; result_.status == Status::kUnfinished; play(wish)) {
      if (progress && !progress(0)) throw Cancelled();
    }
    if (!options_.record_folder.empty()) record();
    solver_.reset();
    if (const std::string message = shortfall(); !message.empty()) host_.inform(message);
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
    const std::vector<std::uint8_t> bytes = solver_->recording();
    std::ofstream out(file, std::ios::binary);
    out.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    out.close();
    if (!out) throw InputError("the folder \"" + name + "\" cannot be written to");
  } catch (const InputError& error) {
    std::filesystem::remove(file, ignored);
    host_.warn(std::string("the drag was not recorded: ") + error.what());
  }
}

std::vector<Path> Gesture::pathsOf(std::span<const Contact> contacts) const {
  std::set<ObjectId> ids;
  for (const Contact& contact : contacts) ids.insert(contact.object);
  std::vector<Path> paths;
  paths.reserve(ids.size());
  for (const ObjectId id : ids) paths.push_back(workspace_.paths[static_cast<std::size_t>(id)]);
  return paths;
}

/// Leaves out the floor that it slides over, and the surface that it was to be seated on.
std::vector<Contact> Gesture::stops() const {
  if (!fell_short_ || result_.gave_up || !limit_.empty()) return {};
  std::vector<Contact> found = result_.contacts;
  if (const std::optional<RayHit> seat = wish_->ray ? surfaceUnder(*wish_->ray) : std::nullopt) {
    std::erase_if(found, [&](const Contact& contact) { return contact.object == seat->object; });
  } else {
    std::erase_if(found, [&](const Contact& contact) {
      return std::find(result_.blockers.begin(), result_.blockers.end(), contact.object) ==
             result_.blockers.end();
    });
  }
  return found.empty() ? result_.contacts : found;
}

/// After a refusal the engine's result is not what is shown, and a warning says why instead.
std::string Gesture::shortfall() const {
  if (!fell_short_ || !refusal_.empty()) return {};
  return shortfallOf(kindOf(tool_, *wish_), *wish_, result_, pathsOf(stops()), host_.lengthUnit(), limit_);
}

const Feedback& Gesture::feedback() {
  if (!wish_ || result_.status == Status::kUnfinished) return feedback_;
  feedback_.message = shortfall();
  feedback_.plumb = plumbLine(workspace_.scene, workspace_.movingIds());
  if (!options_.show_contacts) return feedback_;
  feedback_.contacts = result_.contacts;
  const std::vector<Contact> contacts = stops();
  std::vector<Path> blockers = pathsOf(contacts);
  if (blockers != tinted_) feedback_.tint = tintOf(workspace_.scene, contacts);
  tinted_ = std::move(blockers);
  return feedback_;
}

Stride Gesture::stride() const {
  const std::vector<Path> roots = rootsOf(std::span(workspace_.held).first(workspace_.selected));
  return {{roots.rbegin(), roots.rend()}, workspace_.held[0].mover.frame()};
}

Vec3 Gesture::leadPivot() const {
  const Held& lead = workspace_.held[0];
  return mapPoint(workspace_.scene.matrix(lead.ids[0]) * inverse(lead.mover.frame()),
                  lead.mover.rotatePivot());
}

std::optional<RayHit> Gesture::surfaceUnder(const Ray& ray) const {
  return cast(workspace_.scene, ray.origin, ray.direction, workspace_.movingIds());
}

}  // namespace jostle::maya
