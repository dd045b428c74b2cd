#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>

#include "controls.h"
#include "jostle/placing_controls.h"
#include "jostle/query.h"
#include "jostle/replay.h"

namespace jostle::python {
namespace {

using Ids = std::vector<ObjectId>;

/// Returns one member of each contact, as rows.
ArrayOut<double> rowsOf(const DragResult& result, Vec3 Contact::*member) {
  std::vector<Vec3> rows;
  rows.reserve(result.contacts.size());
  for (const Contact& contact : result.contacts) rows.push_back(contact.*member);
  return toRows<double>(std::move(rows));
}

template <class Event>
auto play(const Event& event) {
  const DragResult result = unlocked(event);
  return std::make_tuple(static_cast<int>(result.status), result.touched, rowsOf(result, &Contact::point),
                         rowsOf(result, &Contact::normal), result.pushed, result.carried, result.blockers,
                         result.gave_up, result.offset, result.angle, result.factors);
}

void bindMesh(nb::module_& module) {
  nb::class_<Mesh>(module, "Mesh")
      .def("__init__",
           [](Mesh* self, const ArrayIn<double>& points, const ArrayIn<std::int64_t>& triangles) {
             new (self) Mesh(unlocked([&] { return Mesh::fromArrays(flat(points), flat(triangles)); }));
           })
      .def("key", [](const Mesh& mesh) { return reinterpret_cast<std::uintptr_t>(&mesh.data()); })
      .def("points",
           [](const Mesh& mesh) {
             return toRows<double>(
                 unlocked([&] { return std::vector(mesh.points().begin(), mesh.points().end()); }));
           })
      .def("triangles", [](const Mesh& mesh) {
        return toRows<std::int32_t>(
            unlocked([&] { return std::vector(mesh.triangles().begin(), mesh.triangles().end()); }));
      });
}

using Source = std::function<Mesh(std::size_t)>;

ArrayOut<ObjectId> addOnDemand(Scene& scene, const ArrayIn<double>& box_array,
                               const ArrayIn<double>& matrix_array, Source source) {
  const auto shared = std::make_shared<Source>(std::move(source));
  return toRows<ObjectId>(unlocked([&] {
    std::vector<Mesh> meshes;
    for (const auto& [low, high] : records<std::array<Vec3, 2>>(box_array)) {
      meshes.push_back(
          Mesh::onDemand(low, high, [shared, index = meshes.size()] { return (*shared)(index); }));
    }
    return scene.addEach(meshes, records<Matrix4>(matrix_array));
  }));
}

void bindScene(nb::module_& module) {
  nb::class_<Scene>(module, "Scene")
      .def(nb::init<Vec3, bool, int>())
      .def("add_on_demand", &addOnDemand)
      .def("add",
           [](Scene& scene, const Mesh& mesh, const ArrayIn<double>& matrix) {
             return unlocked([&] { return scene.add(mesh, records<Matrix4>(matrix).at(0)); });
           })
      .def("add_many",
           [](Scene& scene, const Mesh& mesh, const ArrayIn<double>& matrices) {
             return toRows<ObjectId>(
                 unlocked([&] { return scene.addMany(mesh, records<Matrix4>(matrices)); }));
           })
      .def("set_matrix",
           [](Scene& scene, ObjectId id, const ArrayIn<double>& matrix) {
             unlocked([&] { scene.setMatrix(id, records<Matrix4>(matrix).at(0)); });
           })
      .def("matrix",
           [](const Scene& scene, ObjectId id) {
             return toArray<double>(std::vector<Matrix4>(1, unlocked([&] { return scene.matrix(id); })),
                                    {4, 4});
           })
      .def("remove", &Scene::remove, Unlocked())
      .def("mesh", &Scene::mesh, Unlocked())
      .def("ids", [](const Scene& scene) { return toRows<ObjectId>(unlocked([&] { return scene.ids(); })); })
      .def("up", &Scene::up)
      .def(
          "cast",
          [](const Scene& scene, Vec3 origin, Vec3 direction, const Ids& ignore) {
            return cast(scene, origin, direction, ignore);
          },
          Unlocked());

  nb::class_<RayHit>(module, "RayHit")
      .def_ro("object", &RayHit::object)
      .def_ro("point", &RayHit::point)
      .def_ro("distance", &RayHit::distance)
      .def_ro("normal", &RayHit::normal)
      .def_ro("corner", &RayHit::corner);
}

/// Ending an open drag waits for the scene, whose holder may be waiting for the GIL.
class HeldDrag {
 public:
  HeldDrag(Scene& scene, const Ids& ids, const GrabOptions& options) {
    unlocked([&] { drag_ = std::make_unique<Drag>(scene, ids, options); });
  }
  HeldDrag(const HeldDrag&) = delete;
  HeldDrag& operator=(const HeldDrag&) = delete;
  HeldDrag(HeldDrag&&) = delete;
  HeldDrag& operator=(HeldDrag&&) = delete;
  ~HeldDrag() {
    if (drag_->isOpen()) unlocked([&] { drag_.reset(); });
  }

  Drag* operator->() const { return drag_.get(); }

 private:
  std::unique_ptr<Drag> drag_;
};

void bindDrag(nb::module_& module) {
  using Flags = std::array<bool, 3>;
  using Axes = std::array<Vec3, 3>;
  nb::class_<Locks>(module, "Locks").def(nb::init<Flags, Flags, Flags, Vec3, Axes, Axes>());

  bindSettings(module, "GrabOptions", grabControls())
      .def_rw("within", &GrabOptions::within)
      .def_rw("ignore", &GrabOptions::ignore)
      .def_rw("load", &GrabOptions::load)
      .def_rw("push", &GrabOptions::push)
      .def_rw("push_groups", &GrabOptions::push_groups)
      .def_rw("locks", &GrabOptions::locks);

  nb::class_<HeldDrag>(module, "Drag")
      .def(nb::init<Scene&, const Ids&, const GrabOptions&>())
      .def("move", [](const HeldDrag& drag, Vec3 offset,
                      bool through) { return play([&] { return drag->move(offset, through); }); })
      .def("rotate", [](const HeldDrag& drag, Vec3 axis, double angle,
                        bool through) { return play([&] { return drag->rotate(axis, angle, through); }); })
      .def("scale", [](const HeldDrag& drag, Vec3 factors,
                       bool through) { return play([&] { return drag->scale(factors, through); }); })
      .def("place",
           [](const HeldDrag& drag, Vec3 origin, Vec3 direction, bool align, double spin) {
             return play([&] { return drag->place(origin, direction, align, spin); });
           })
      .def(
          "set_snap",
          [](const HeldDrag& drag, Vec3 steps, bool corners) {
            drag->setSnap({steps.x, steps.y, steps.z, corners});
          },
          Unlocked())
      .def(
          "set_time_budget", [](const HeldDrag& drag, double seconds) { drag->setTimeBudget(seconds); },
          Unlocked())
      .def("recording",
           [](const HeldDrag& drag) {
             const std::vector<std::uint8_t> bytes = unlocked([&] { return drag->recording(); });
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def(
          "cancel", [](const HeldDrag& drag) { drag->cancel(); }, Unlocked())
      .def(
          "finish", [](const HeldDrag& drag) { drag->finish(); }, Unlocked())
      .def("is_open", [](const HeldDrag& drag) { return drag->isOpen(); });
}

auto replayBytes(const nb::bytes& data, const nb::object& callback, int threads) {
  const std::span bytes(static_cast<const std::uint8_t*>(data.data()), data.size());
  Replay played =
      watched(callback, [&](const Progress& progress) { return replay(bytes, progress, threads); });
  std::vector<std::tuple<int, int, int, double, double, double>> rows;
  rows.reserve(played.events.size());
  for (const ReplayedEvent& event : played.events) {
    rows.emplace_back(static_cast<int>(event.kind), static_cast<int>(event.recorded_status),
                      static_cast<int>(event.status), event.recorded_seconds, event.seconds, event.deviation);
  }
  return std::make_tuple(std::move(played.scene), played.grabbed, std::move(rows), played.first_difference);
}

}  // namespace

void bindPlacing(nb::module_& module) {
  module.attr("MAX_POINTS") = Mesh::kMaxPoints;
  module.attr("MAX_TRIANGLES") = Mesh::kMaxTriangles;
  module.attr("MAX_OBJECTS") = Scene::kMaxObjects;
  bindMesh(module);
  bindScene(module);
  bindDrag(module);
  module.def("replay", &replayBytes, nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace jostle::python
