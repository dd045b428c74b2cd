#include "core/placer.h"

#include <utility>

#include "core/algebra.h"
#include "core/paths.h"

namespace jostle::maya {
namespace {

/// Returns the least that can move with a shape, or nothing if that is locked in place.
Path movableWith(Host& host, const Path& shape) {
  Path prop = host.assetOf(shape);
  if (!host.isEditable(prop) || (!isPrim(shape) && !host.isEditable(shape))) return {};
  // A part of an instanced group cannot move without its other instances, but the group can.
  while (!host.open(prop)->node().aliases.empty() && !parentOf(prop).empty()) prop = Path(parentOf(prop));
  const std::optional<Locks> locks = Mover(host.open(prop)).locks({});
  return locks && locks->translate == std::array{true, true, true} ? Path() : prop;
}

}  // namespace

Placer::Placer(Host& host, std::vector<Path> selection, const Options& options, const Pointer& press,
               std::optional<std::vector<Path>> only)
    : host_(host),
      options_(options),
      only_(std::move(only)),
      selection_(std::move(selection)),
      stamping_(options.stamp && !press.middle_button && !press.shift && !selection_.empty()),
      press_(press),
      last_(press) {
  if (press.middle_button || stamping_) {
    props_ = outermost(selection_);
  } else if (!press.shift) {
    pick();
  }
  if (!stamping_) return;
  try {
    begin();
    drag(press);
  } catch (...) {
    takeBack();
    throw;
  }
}

Placer::~Placer() {
  try {
    takeBack();
  } catch (const std::exception& error) {
    host_.warn(error.what());
  }
}

void Placer::takeBack() {
  gesture_.reset();
  std::exchange(before_, {}).undo();
}

void Placer::pick() {
  const Workspace view(host_, {}, options_, false, only_);
  const std::optional<RayHit> hit = cast(view.scene, press_.ray.origin, press_.ray.direction);
  if (!hit) return;
  const Path& shape = view.paths[static_cast<std::size_t>(hit->object)];
  grip_ = hit->point;
  picked_ = movableWith(host_, shape);
  if (view.fixed.holds(picked_)) picked_.clear();
  if (Subtrees(selection_).holds(shape) && !view.fixed.holds(shape)) {
    props_ = outermost(selection_);
  } else if (!picked_.empty()) {
    props_ = {picked_};
  }
}

void Placer::begin() {
  Options options = options_;
  // A stamp starts in its source's place, where it would take the source's load.
  options.grab.carry = options.place_carry && !stamping_;
  if (!stamping_ && props_ != outermost(selection_)) before_.select(host_, props_);
  const std::vector<Path> moving = stamping_ ? instanceInPlace(host_, props_, before_) : props_;
  gesture_.emplace(host_, moving, Tool::kPlace, options, std::nullopt, only_);
}

Placer::Motion Placer::motionOf(const Pointer& pointer) const {
  if (press_.middle_button) return Motion::kSpin;
  if (stamping_ && !seated_) return Motion::kHop;
  if (pointer.control) return pointer.shift ? Motion::kLift : Motion::kSlide;
  return pointer.shift ? Motion::kSpin : Motion::kHop;
}

/// Starts a slide from wherever the prop is, so that pressing the key never makes it jump.
void Placer::anchor(Motion motion) {
  const Vec3 up = host_.up(), view = normalized(last_.ray.direction);
  if (seat_.ray) {
    const std::optional<RayHit> hit = gesture_->surfaceUnder(*seat_.ray);
    grip_ = hit ? hit->point : grip_;
    surface_normal_ = hit && seat_.align ? hit->normal : up;
  } else {
    grip_ += gesture_->result().offset - slide_.offset;
  }
  seat_.ray.reset();
  slide_.offset = gesture_->result().offset;
  slide_.pivot = gesture_->leadPivot();
  const Vec3 normal = surface_normal_.value_or(up), facing = normalized(across(view, normal));
  if (motion == Motion::kLift) {
    slide_.normal = facing;
    slide_.axes = {normal};
  } else if (std::abs(dot(view, normal)) < kEdgeOn) {
    slide_.normal = facing;
    slide_.axes = {cross(facing, normal)};
  } else {
    slide_.normal = normal;
    slide_.axes = {perpendicular(normal), cross(normal, perpendicular(normal))};
  }
  slide_.start = pointOnPlane(last_.ray, grip_, slide_.normal);
}

std::optional<Wish> Placer::slideTo(const Pointer& pointer) const {
  const std::optional<Vec3> point = pointOnPlane(pointer.ray, grip_, slide_.normal);
  if (!point || !slide_.start) return std::nullopt;
  const std::optional<RayHit> hit =
      pointer.snapping.points ? gesture_->surfaceUnder(pointer.ray) : std::nullopt;
  const Vec3 wanted = hit ? hit->corner - slide_.pivot : *point - *slide_.start;
  Vec3 step;
  for (const Vec3 axis : slide_.axes) step += axis * dot(wanted, axis);
  const double grid = pointer.snapping.grid > 0 ? pointer.snapping.grid : options_.grab.snap.offset;
  return Wish{.offset = slide_.offset + offsetToGrid(slide_.pivot, step, hit ? 0 : grid, slide_.axes)};
}

bool Placer::drag(const Pointer& pointer) {
  if (!hasProp()) return false;
  if (!gesture_ && portable::hypot(pointer.x - press_.x, pointer.y - press_.y) < kDragPixels) return false;
  if (!gesture_) begin();
  const Motion motion = motionOf(pointer);
  std::optional<Wish> wish;
  if (motion == Motion::kHop) {
    seat_ = {.angle = seat_.angle, .ray = pointer.ray, .align = options_.align, .snapping = pointer.snapping};
    wish = seat_;
  } else if (motion == Motion::kSpin) {
    // With no seat to return to, it turns where it stands, but that would undo an alignment.
    if (seat_.ray || !seat_.align) {
      seat_.angle += (pointer.x - last_.x) * kTurnPerPixel;
      wish = seat_.ray ? seat_ : Wish{.axis = host_.up(), .angle = seat_.angle, .spinning = true};
      wish->snapping.step = pointer.snapping.step;
    }
  } else {
    if (motion != motion_) anchor(motion);
    wish = slideTo(pointer);
  }
  motion_ = motion;
  last_ = pointer;
  const bool played = wish && gesture_->play(*wish);
  seated_ = seated_ || gesture_->result().offset != Vec3{};
  return played;
}

Edit Placer::click() {
  std::vector<Path> wanted{picked_};
  if (press_.control) {  // as in Maya's own tools, this takes it out of the selection
    wanted = selection_;
    std::erase(wanted, picked_);
  }
  Edit edit;
  if (!picked_.empty() && wanted != selection_) edit.select(host_, wanted);
  return edit;
}

Edit Placer::release(History& history, const Progress& progress) {
  if (!gesture_) return click();
  Stride stride = gesture_->stride();
  Edit moved = gesture_->finish(progress);
  gesture_.reset();
  if (stamping_ && moved.empty()) {  // it found no seat, and would lie unseen in its source
    takeBack();
    return {};
  }
  if (stamping_) {
    stride.sources = props_;
    history.noteStamp(host_, std::move(stride));
  } else if (!moved.empty()) {
    history.noteMove(std::move(stride));
  }
  before_.append(std::move(moved));
  return std::exchange(before_, {});
}

}  // namespace jostle::maya
