#include <nanobind/stl/shared_ptr.h>

#include "controls.h"
#include "school_input.h"

namespace jostle::python {
namespace {

auto frameAt(School& school, double time, const nb::object& callback) {
  const std::size_t count = school.count();
  SchoolArrays arrays;
  auto frame = std::make_tuple(
      unfilled<double>(arrays.positions, {count, 3}), unfilled<double>(arrays.velocities, {count, 3}),
      unfilled<double>(arrays.orientations, {count, 4}), unfilled<double>(arrays.lengths, {count}),
      unfilled<double>(arrays.joints, {count, 4, 3}), unfilled<std::int32_t>(arrays.poses, {count}),
      unfilled<bool>(arrays.visible, {count}));
  watched(callback, [&](const Progress& progress) { school.fill(time, arrays, progress); });
  return frame;
}

/// A kind, a fish and a time.
using MissRow = std::tuple<int, std::int64_t, double>;

std::vector<MissRow> missesIn(School& school, double begin, double end, const nb::object& callback) {
  const auto found =
      watched(callback, [&](const Progress& progress) { return school.misses(begin, end, progress); });
  std::vector<MissRow> rows;
  rows.reserve(found.size());
  for (const Miss& miss : found) rows.emplace_back(static_cast<int>(miss.kind), miss.fish, miss.time);
  return rows;
}

void bindDirection(nb::module_& module) {
  bindSettings(module, "SchoolShape", shapeControls())
      .def("fill", [](SchoolShape& shape, const Mesh& mesh, const ArrayIn<double>& matrix) {
        shape.mesh = mesh;
        shape.matrix = records<Matrix4>(matrix).at(0);
      });
  bindSettings(module, "Bursts", burstControls())
      .def("time",
           [](Bursts& bursts, const ArrayIn<double>& times) { bursts.times = records<double>(times); });
  nb::class_<KeyedMesh>(module, "KeyedMesh")
      .def("__init__",
           [](KeyedMesh* self, const ArrayIn<double>& points, const ArrayIn<std::int64_t>& triangles) {
             unlocked([&] { new (self) KeyedMesh(points.shape(0), flat(points), flat(triangles)); });
           })
      .def_static("check_size", &KeyedMesh::checkSize);
  module.def("describe_misses", [](const std::vector<MissRow>& rows, double fps) {
    std::vector<Miss> misses;
    misses.reserve(rows.size());
    for (const auto& [kind, fish, time] : rows) misses.push_back({static_cast<MissKind>(kind), fish, time});
    return describeMisses(misses, fps);
  });
  module.attr("SCHOOL_MOTION") = kSchoolMotion;
  module.def("motion_notice", &motionNotice);
}

void bindSchool(nb::module_& module) {
  using Array = ArrayIn<double>;
  nb::class_<School>(module, "School")
      .def(
          "__init__",
          [](School* self, const SchoolSettings& settings, const Scene* scene,
             const std::vector<std::shared_ptr<School>>& yields_to) {
            unlocked([&] { new (self) School(settings, scene, yields_to); });
          },
          nb::arg(), nb::arg().none(), nb::arg())
      .def("set_target", [](School& school,
                            const KeysIn& keys) { unlocked([&] { school.setTarget(keysOf<Vec3>(keys)); }); })
      .def("target", [](const School& school) { return toArrays(unlocked([&] { return school.target(); })); })
      .def("feed", &School::feed, Unlocked())
      .def("set_path", [](School& school, const Array& points,
                          bool closed) { unlocked([&] { school.setPath(records<Vec3>(points), closed); }); })
      .def("set_repellers",
           [](School& school, const std::vector<RepellerIn>& given) {
             unlocked([&] { school.setRepellers(repellersOf(given)); });
           })
      .def("set_keys",
           [](School& school, int control, const KeysIn& keys) {
             unlocked([&] { school.setKeys(static_cast<Control>(control), keysOf<double>(keys)); });
           })
      .def("set_override", &School::setOverride, Unlocked())
      .def("set_moving_obstacles",
           [](School& school, const std::vector<MovingObstacleIn>& given) {
             unlocked([&] { school.setMovingObstacles(movingObstaclesOf(given)); });
           })
      .def(
          "set_surface",
          [](School& school, const SurfaceIn& given) {
            unlocked([&] { school.setSurface(surfaceOf(given)); });
          },
          nb::arg().none())
      .def("set_shapes", [](School& school,
                            const ShapesIn& given) { unlocked([&] { school.setShapes(shapesOf(given)); }); })
      .def("set_bursts", &School::setBursts, Unlocked())
      .def("misses", &missesIn, nb::arg(), nb::arg(), nb::arg().none())
      .def("at", &frameAt, nb::arg(), nb::arg().none())
      .def(
          "postures",
          [](School& school, double time, const nb::object& callback) {
            return toRows<float>(
                watched(callback, [&](const Progress& heard) { return school.postures(time, heard); }));
          },
          nb::arg(), nb::arg().none())
      .def("randoms", [](const School& school) { return toRows<double>(school.randoms()); })
      .def("surface",
           [](const School& school, const Array& points, double time) {
             return toRows<double>(unlocked([&] { return school.surface(records<Vec3>(points), time); }));
           })
      .def("cached_bytes", &School::cachedBytes, Unlocked());
}

}  // namespace

void bindSchooling(nb::module_& module) {
  const nb::exception<Cancelled> cancelled(module, "Cancelled");
  cancelled.attr("__doc__") = "Raised when a progress callback returns False.";
  bindSettings(module, "SchoolSettings", schoolControls());
  bindSettings(module, "FishOverride", overrideControls())
      .def("direct", [](FishOverride& changes, const KeysIn& target, const ArrayIn<double>& leaps,
                        const KeysIn& marks) {
        changes.target = keysOf<Vec3>(target);
        changes.leaps = records<double>(leaps);
        changes.marks = keysOf<Vec3>(marks);
      });
  bindDirection(module);
  bindSchool(module);
}

}  // namespace jostle::python
