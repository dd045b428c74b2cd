#include <nanobind/stl/map.h>
#include <nanobind/stl/shared_ptr.h>

#include "controls.h"
#include "school_input.h"

namespace jostle::python {
namespace {

auto frameAt(School& school, double time, const ProgressIn& callback) {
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

std::vector<MissRow> missesIn(School& school, double begin, double end, const ProgressIn& callback) {
  const auto found =
      watched(callback, [&](const Progress& progress) { return school.misses(begin, end, progress); });
  std::vector<MissRow> rows;
  rows.reserve(found.size());
  for (const Miss& miss : found) rows.emplace_back(static_cast<int>(miss.kind), miss.fish, miss.time);
  return rows;
}

void bindKeyedMesh(nb::module_& module) {
  using Offset = std::array<float, 3>;
  nb::class_<KeyedMesh>(module, "KeyedMesh")
      .def("__init__",
           watching<KeyedMesh*, const ArrayIn<double>&, const ArrayIn<std::int64_t>&>(
               [](KeyedMesh* self, const auto& points, const auto& triangles, const Progress& heard) {
                 new (self) KeyedMesh(points.shape(0), flat(points), flat(triangles), heard);
               }))
      .def("key", [](const KeyedMesh& mesh) { return reinterpret_cast<std::uintptr_t>(&mesh.data()); })
      .def("stored",
           [](const KeyedMesh& mesh) {
             const auto [keys, origin, low, high, offsets, triangles] = mesh.stored();
             return std::tuple(origin, low, high,
                               toArray<float>(std::vector(offsets.begin(), offsets.end()),
                                              {keys, offsets.size() / keys, 3}),
                               toRows<std::int32_t>(std::vector(triangles.begin(), triangles.end())));
           })
      .def_static("from_stored",
                  [](Vec3 origin, Vec3 low, Vec3 high, const ArrayIn<float>& offsets,
                     const ArrayIn<std::uint32_t>& triangles) {
                    return unlocked([&] {
                      return KeyedMesh({offsets.shape(0), origin, low, high, viewAs<Offset>(offsets),
                                        viewAs<Corners>(triangles)});
                    });
                  })
      .def_static("check_size", &KeyedMesh::checkSize);
}

Scene sceneOfObstacles(const SchoolInputs& inputs) {
  Scene scene;
  for (const auto& [mesh, matrix] : inputs.obstacles) scene.add(mesh, matrix);
  return scene;
}

void bindInputs(nb::module_& module) {
  using Inputs = SchoolInputs;
  nb::class_<Inputs>(module, "SchoolInputs")
      .def("scene", [](const Inputs& inputs) { return unlocked([&] { return sceneOfObstacles(inputs); }); })
      .def("yields_to", [](const Inputs& inputs) { return inputs.yields_to; })
      .def("target", [](const Inputs& inputs) { return toArrays(inputs.target); })
      .def("path", [](const Inputs& inputs) { return std::pair(toRows<double>(inputs.path), inputs.closed); })
      .def("repellers",
           [](const Inputs& inputs) {
             std::vector<std::tuple<KeysOut, double, bool>> rows;
             rows.reserve(inputs.repellers.size());
             for (const auto& [keys, radius, startle] : inputs.repellers)
               rows.emplace_back(toArrays(keys), radius, startle);
             return rows;
           })
      .def("keys",
           [](const Inputs& inputs) {
             std::map<int, KeysOut> rows;
             for (const auto& [control, keys] : inputs.keys)
               rows.emplace(static_cast<int>(control), toArrays(keys));
             return rows;
           })
      .def("overrides", [](const Inputs& inputs) { return inputs.overrides; })
      .def("moving_obstacles", [](const Inputs& inputs) { return movingRows(inputs.moving_obstacles); })
      .def("surface", [](const Inputs& inputs) { return surfaceRow(inputs.surface); })
      .def("shapes",
           [](const Inputs& inputs) {
             return std::pair(toRows<double>(inputs.shapes.times), inputs.shapes.values);
           })
      .def("bursts", [](const Inputs& inputs) { return inputs.bursts; });
}

void bindDirection(nb::module_& module) {
  bindSettings(module, "SchoolShape", shapeControls())
      .def("fill",
           [](SchoolShape& shape, const Mesh& mesh, const ArrayIn<double>& matrix) {
             shape.mesh = mesh;
             shape.matrix = records<Matrix4>(matrix).at(0);
           })
      .def("filling", [](const SchoolShape& shape) {
        return std::pair(shape.mesh, toArray<double>(std::vector{shape.matrix}, {4, 4}));
      });
  bindSettings(module, "Bursts", burstControls())
      .def("time",
           [](Bursts& bursts, const ArrayIn<double>& times) { bursts.times = records<double>(times); })
      .def("times", [](const Bursts& bursts) { return toRows<double>(bursts.times); });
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
             const std::vector<std::shared_ptr<School>>& yields_to, const ProgressIn& callback) {
            watched(callback,
                    [&](const Progress& heard) { new (self) School(settings, scene, yields_to, heard); });
          },
          nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none())
      .def("key", [](const School& school) { return reinterpret_cast<std::uintptr_t>(&school); })
      .def("settings", [](const School& school) { return school.settings(); })
      .def("inputs", &School::inputs, Unlocked())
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
      .def("set_moving_obstacles", watching<School&, const std::vector<MovingObstacleIn>&>(
                                       [](School& school, const auto& given, const Progress& heard) {
                                         school.setMovingObstacles(movingObstaclesOf(given), heard);
                                       }))
      .def("set_surface", watching<School&, const SurfaceIn&>(
                              [](School& school, const SurfaceIn& given, const Progress& heard) {
                                school.setSurface(surfaceOf(given), heard);
                              }))
      .def("set_shapes", watching<School&, const ShapesIn&>(
                             [](School& school, const ShapesIn& given, const Progress& heard) {
                               school.setShapes(shapesOf(given), heard);
                             }))
      .def("set_bursts", &School::setBursts, Unlocked())
      .def("misses", &missesIn)
      .def("at", &frameAt)
      .def("postures",
           [](School& school, double time, const ProgressIn& callback) {
             return toRows<float>(
                 watched(callback, [&](const Progress& heard) { return school.postures(time, heard); }));
           })
      .def("randoms", [](const School& school) { return toRows<double>(school.randoms()); })
      .def("surface",
           [](const School& school, const Array& points, double time, const ProgressIn& callback) {
             return toRows<double>(watched(callback, [&](const Progress& heard) {
               return school.surface(viewAs<Vec3>(points), time, heard);
             }));
           })
      .def("cached_bytes", &School::cachedBytes, Unlocked());
}

}  // namespace

void bindSchooling(nb::module_& module) {
  const nb::exception<Cancelled> cancelled(module, "Cancelled");
  cancelled.attr("__doc__") = "Raised when a progress callback returns False.";
  bindSettings(module, "SchoolSettings", schoolControls());
  bindSettings(module, "FishOverride", overrideControls())
      .def(
          "direct",
          [](FishOverride& changes, const KeysIn& target, const ArrayIn<double>& leaps, const KeysIn& marks) {
            changes.target = keysOf<Vec3>(target);
            changes.leaps = records<double>(leaps);
            changes.marks = keysOf<Vec3>(marks);
          })
      .def("direction", [](const FishOverride& changes) {
        return std::tuple(toArrays(changes.target), toRows<double>(changes.leaps), toArrays(changes.marks));
      });
  bindKeyedMesh(module);
  bindDirection(module);
  bindInputs(module);
  bindSchool(module);
}

}  // namespace jostle::python
