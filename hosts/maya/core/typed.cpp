#include "core/typed.h"

#include "core/algebra.h"
#include "core/mover.h"
#include "core/paths.h"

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

Channels withAngles(Channels channels, const Typed& typed) {
  const Vec3 angles = typedOr(typed, three(channels.values, kRotateX));
  for (int k = 0; k < 3; ++k) channels.values[kRotateX + k] = at(angles, k);
  return channels;
}

bool isSameLinearly(const Matrix4& a, const Matrix4& b) {
  return length(column(a, 0) - column(b, 0)) + length(column(a, 1) - column(b, 1)) +
             length(column(a, 2) - column(b, 2)) <
         1e-8;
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
    const Channels wanted = withAngles(*channels, typed);
    const Matrix4 parent = lead.frame() * inverse(localFrame(*channels));
    turn = parent * localFrame(wanted) * inverse(lead.frame());
    if (!isSameLinearly(turn, orientation(turn))) {
      throw InputError(
          nameOf(lead.node().path) +
          " has an unevenly scaled parent, so no turn gives those angles; type the turn under By");
    }
    const Vec3 change = three(wanted.values, kRotateX) - three(channels->values, kRotateX);
    if (const std::optional<int> k = soleAxis(change)) {
      return {.axis = normalized(mapVector(parent, gimbalAxes(*channels)[*k])),
              .angle = at(change, *k) * (determinant(parent) < 0 ? -1 : 1)};
    }
  }
  const Vec3 shortest = turnOf(turn);
  return shortest == Vec3{} ? Wish{} : Wish{.axis = normalized(shortest), .angle = length(shortest)};
}

/// Many angles give one rotation. If the object has the wanted rotation, this gives it the wanted angles.
void writeAngles(Host& host, const Path& path, const Channels& wanted, Edit& edit) {
  const Mover turned(host.open(path));
  const Node& node = turned.node();
  Values values = turned.start();
  for (int k = kRotateX; k < kScaleX; ++k) {
    if (!turned.isFixed(k)) values[k] = wanted.values[k];
    if (values[k] > node.most[k].value_or(values[k]) || values[k] < node.least[k].value_or(values[k])) return;
  }
  if (values == turned.start() || !isSameLinearly(fromEuler(three(values, kRotateX), wanted.order),
                                                  fromEuler(three(turned.start(), kRotateX), wanted.order)))
    return;
  Edit written;
  written.place(host, std::array{Placement{turned.object(), values}});
  edit.append(std::move(written));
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

/// With Each Pivot, every object is to get the channels, so each has a gesture of its own.
std::vector<std::vector<Path>> groupsFor(const std::vector<Path>& selection, Tool tool,
                                         const Options& options, const Typed& typed) {
  if (!typed.absolute || !options.each_pivot || tool == Tool::kMove) return {selection};
  std::vector<std::vector<Path>> groups;
  for (const Path& path : outermost(selection)) groups.push_back({path});
  return groups;
}

/// The shortest way to some angles may lead out of the limits, but one channel after another never does.
std::vector<Typed> partsFor(const Mover& lead, Tool tool, const Typed& typed) {
  if (!typed.absolute || tool != Tool::kRotate || !lead.isLimited(kRotateX)) return {typed};
  std::vector<Typed> parts(3, {.absolute = true});
  for (std::size_t k = 0; k < parts.size(); ++k) parts[k].values[k] = typed.values[k];
  return parts;
}

}  // namespace

Edit applyTyped(Host& host, const Selected& selected, Tool tool, Options options, const Typed& typed,
                History& history, const std::optional<std::vector<Path>>& only, const Progress& progress) {
  if (selected.paths.empty() || selected.has_components) throw InputError("select whole objects first");
  for (const std::optional<double> value : typed.values) {
    if (value && !std::isfinite(*value)) throw InputError("a typed value must be a finite number");
  }
  options.grab.snap = {};
  return wholeOrNone([&](Edit& edit) {
    for (const std::vector<Path>& group : groupsFor(selected.paths, tool, options, typed)) {
      for (const Typed& part : partsFor(Mover(host.open(leadOf(group))), tool, typed)) {
        const Matrix4 frame = handleFrame(host, group, tool, options);
        const Mover lead(host.open(leadOf(group)));
        Gesture gesture(host, group, tool, options, column(frame, 3), only);
        gesture.play(wishTyped(frame, lead, tool, options, part));
        if (!gesture.refusal().empty()) throw InputError(gesture.refusal());
        edit.append(gesture.finish(progress));
        if (part.absolute && tool == Tool::kRotate && lead.node().channels)
          writeAngles(host, lead.node().path, withAngles(*lead.node().channels, part), edit);
        if (!edit.empty()) history.noteMove(gesture.stride());
      }
    }
  });
}

}  // namespace jostle::maya
