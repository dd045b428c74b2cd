#include "core/typed.h"

#include "core/algebra.h"
#include "core/mover.h"

namespace jostle::maya {
namespace {

Vec3 typedOr(const Typed& typed, Vec3 otherwise) {
  for (int k = 0; k < 3; ++k) at(otherwise, k) = typed.values[k].value_or(at(otherwise, k));
  return otherwise;
}

/// Returns the one axis on which `change` is not zero, if there is just one.
std::optional<int> soleAxis(Vec3 change) {
  const int k = largestAxis(abs(change));
  return change == kAxes[k] * at(change, k) ? std::optional(k) : std::nullopt;
}

/// A turn about one axis keeps its whole angle, and any other takes the shortest way.
Wish turnTyped(const Matrix4& frame, const Mover& lead, const Typed& typed) {
  const Matrix4 axes = orientation(frame), own = orientation(lead.frame());
  const std::optional<Channels>& channels = lead.node().channels;
  Matrix4 turn;
  if (!typed.absolute) {
    const Vec3 angles = typedOr(typed, {});
    if (const std::optional<int> k = soleAxis(angles))
      return {.axis = column(axes, *k), .angle = at(angles, *k)};
    turn = axes * fromEuler(angles) * inverse(axes);
  } else if (!channels) {
    turn = fromEuler(typedOr(typed, toEuler(own))) * inverse(own);
  } else {
    const Vec3 start = three(channels->values, kRotateX), angles = typedOr(typed, start);
    const Matrix4 parent = lead.frame() * inverse(localFrame(*channels));
    if (const std::optional<int> k = soleAxis(angles - start)) {
      return {.axis = normalized(mapVector(parent, gimbalAxes(*channels)[*k])),
              .angle = at(angles - start, *k) * (determinant(parent) < 0 ? -1 : 1)};
    }
    Channels wanted = *channels;
    for (int k = 0; k < 3; ++k) wanted.values[kRotateX + k] = at(angles, k);
    turn = orientation(parent * localFrame(wanted)) * inverse(own);
  }
  const Vec3 shortest = turnOf(turn);
  return shortest == Vec3{} ? Wish{} : Wish{.axis = normalized(shortest), .angle = length(shortest)};
}

Wish growthTyped(const Mover& lead, const Typed& typed) {
  Wish wish;
  for (int k = 0; k < 3; ++k) {
    if (!typed.values[k]) continue;
    const double now = lead.node().channels ? lead.start()[kScaleX + k] : length(column(lead.frame(), k));
    const double factor = at(wish.factors, k) = *typed.values[k] / (typed.absolute ? now : 1);
    if (!(factor > 0 && std::isfinite(factor)))
      throw InputError("that scale would flatten or mirror the selection; use the Channel Box for it");
  }
  return wish;
}

Wish wishTyped(const Matrix4& frame, const Mover& lead, Tool tool, const Options& options,
               const Typed& typed) {
  if (tool == Tool::kRotate) return turnTyped(frame, lead, typed);
  if (tool == Tool::kScale) return growthTyped(lead, typed);
  const Vec3 pivot = column(frame, 3);
  const Vec3 step = typed.absolute ? typedOr(typed, pivot) - pivot : typedOr(typed, {});
  const Matrix4 axes = typed.absolute ? kIdentity : frame;
  Wish wish{.offset = mapVector(axes, step)};
  for (int k = 0; options.confine && k < 3; ++k) {
    if (at(step, k) != 0) wish.within.push_back(column(axes, k));
  }
  if (wish.within.size() == 3) wish.within.clear();
  return wish;
}

}  // namespace

Edit applyTyped(Host& host, const Selected& selected, Tool tool, Options options, const Typed& typed,
                History& history, const std::optional<std::vector<Path>>& only, const Progress& progress) {
  if (selected.paths.empty() || selected.has_components) throw InputError("select whole objects first");
  for (const std::optional<double> value : typed.values) {
    if (value && !std::isfinite(*value)) throw InputError("a typed value must be a finite number");
  }
  options.grab.snap = {};
  const Matrix4 frame = handleFrame(host, selected.paths, tool, options);
  const Wish wish = wishTyped(frame, Mover(host.open(leadOf(selected.paths))), tool, options, typed);
  Gesture gesture(host, selected.paths, tool, options, column(frame, 3), only);
  gesture.play(wish);
  Edit edit = gesture.finish(progress);
  if (!gesture.refusal().empty()) host.warn(gesture.refusal());
  if (!edit.empty()) history.noteMove(gesture.stride());
  return edit;
}

}  // namespace jostle::maya
