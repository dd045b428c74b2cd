#include "core/gesture.h"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <set>

#include "core/actions.h"
#include "core/algebra.h"

namespace jostle::maya {
namespace {

/// How long a release may spend on what is left. Wherever that stops is a safe pose.
constexpr std::chrono::seconds kLongestFinish{10};

}  // namespace

Gesture::Gesture(Host& host, std::span<const Path> selection, Tool tool, const Options& options,
                 std::optional<Vec3> pivot, const std::optional<std::vector<Path>>& only)
    : host_(host),
      tool_(tool),
      options_(options),
      pivot_(pivot),
      workspace_(host, selection, options, true, only) {
  if (selection.empty()) throw InputError("nothing is selected");
  if (options.grab.carry) workspace_.carry(host, tool);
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
  grab.carry = false;  // the engine's own carrying knows nothing of hierarchies or locks
  grab.load = idsOf(workspace_.load());
  for (const Held& one : std::span(workspace_.held).subspan(workspace_.selected + workspace_.carried))
    grab.push_groups.push_back(one.ids);
  for (const Held& one : std::span(workspace_.held).first(workspace_.selected)) {
    const Vec3 own_pivot = tool_ == Tool::kScale ? one.mover.scalePivot() : one.mover.rotatePivot();
    if (const std::optional<Locks> locks = one.mover.locks(own_pivot)) grab.locks.push_back(*locks);
  }
  if (drag_) drag_->cancel();
  drag_.emplace(workspace_.scene, workspace_.selectedIds(), grab);
}

EventKind Gesture::kindOf(const Wish& wish) const {
  if (tool_ == Tool::kScale) return EventKind::kScale;
  if (tool_ == Tool::kRotate || wish.spinning) return EventKind::kRotate;
  return wish.ray ? EventKind::kPlace : EventKind::kMove;
}

DragResult Gesture::solve(const Wish& wish) {
  const EventKind kind = kindOf(wish);
  const std::span<Held> moving = std::span(workspace_.held).first(workspace_.selected + workspace_.carried);
  if (tool_ == Tool::kPlace) {
    // A slide starts from a seat, so rounding its total would lift it off. It comes already snapped.
    Snap snap = options_.grab.snap;
    snap.offset = !wish.ray ? 0 : wish.snapping.grid > 0 ? wish.snapping.grid : snap.offset;
    snap.corners = wish.snapping.points;
    drag_->setSnap(snap);
  }
  if (kind == EventKind::kScale) return drag_->scale(wish.factors, wish.through);
  if (kind == EventKind::kMove) {
    Vec3 offset = wish.offset;
    for (const Held& one : moving) offset = one.mover.withinLimits(offset);
    return drag_->move(offset, wish.through);
  }
  for (Held& one : moving) one.mover.expectTurn(wish.ray ? host_.up() : wish.axis, wish.angle);
  return wish.ray ? drag_->place(wish.ray->origin, wish.ray->direction, wish.align, wish.angle)
                  : drag_->rotate(wish.axis, wish.angle, wish.through);
}

bool Gesture::play(const Wish& wish) {
  if (wish == wish_ && result_.status != Status::kUnfinished) return false;
  if (!drag_ || wish.within != wish_->within) grab(wish.within);
  wish_ = wish;
  result_ = solve(wish);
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
  if (result_.status != Status::kBlocked || result_.gave_up) return {};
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

std::string Gesture::shortfall() const {
  return wish_ ? shortfallOf(kindOf(*wish_), *wish_, result_, pathsOf(stops()), host_.lengthUnit()) : "";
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
