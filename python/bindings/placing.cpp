#include <nanobind/stl/array.h>

#include "controls.h"
#include "jostle/mirroring.h"
#include "jostle/placing_controls.h"
#include "jostle/query.h"
#include "jostle/replay.h"

namespace jostle::python {
namespace {

using Ids = std::vector<ObjectId>;

/// Returns the offset, the factors, the contacts' points and then their normals. Making an array takes about
/// as long as a short cast, so they share one.
ArrayOut<double> rowsOf(const DragResult& result) {
  std::vector<Vec3> rows;
  rows.reserve(2 + 2 * result.contacts.size());
  rows.push_back(result.offset);
  rows.push_back(result.factors);
  for (const Contact& contact : result.contacts) rows.push_back(contact.point);
  for (const Contact& contact : result.contacts) rows.push_back(contact.normal);
  return toRows<double>(std::move(rows));
}

template <class Event>
auto play(const ProgressIn& callback, const Event& event) {
  DragResult result = watched(callback, [&](const Progress& /*heard*/) { return event(); });
  return std::make_tuple(static_cast<int>(result.status), std::move(result.touched), std::move(result.pushed),
                         std::move(result.carried), std::move(result.blockers), result.gave_up, result.angle,
                         rowsOf(result));
}

/// The source of one mesh on demand. All the rows of one call share a loader.
struct RowSource {
  std::shared_ptr<nb::callable> loader;
  std::size_t row;

  Mesh operator()() const {
    std::optional<Mesh> mesh;
    withGil([&] { mesh = nb::cast<Mesh>((*loader)(row)); });
    return *mesh;
  }
};

using Loader = nb::typed<nb::callable, Mesh(std::size_t)>;
using Box = std::pair<Vec3, Vec3>;

void bindMesh(nb::module_& module) {
  const auto make = [](Mesh* self, const auto& points, const auto& triangles, const Progress& heard) {
    new (self) Mesh(Mesh::fromArrays(flat(points), flat(triangles), heard));
  };
  nb::class_<Mesh>(module, "Mesh")
      .def("__init__", watching<Mesh*, const ArrayIn<double>&, const ArrayIn<std::int64_t>&>(make))
      .def("__init__", watching<Mesh*, const ArrayIn<double>&, const ArrayIn<std::int32_t>&>(make))
      .def("key", [](const Mesh& mesh) { return reinterpret_cast<std::uintptr_t>(&mesh.data()); })
      .def("points",
           [](const Mesh& mesh) {
             return toRows<double>(
                 unlocked([&] { return std::vector(mesh.points().begin(), mesh.points().end()); }));
           })
      .def("triangles",
           [](const Mesh& mesh) {
             return toRows<std::int32_t>(
                 unlocked([&] { return std::vector(mesh.triangles().begin(), mesh.triangles().end()); }));
           })
      .def("loaded", [](const Mesh& mesh) { return unlocked([&] { return mesh.loaded(); }); })
      .def("box",
           [](const Mesh& mesh) {
             const std::optional<Mesh::Demand> demand = mesh.demand();
             return demand ? std::optional(Box(demand->low, demand->high)) : std::nullopt;
           })
      .def("loader",
           [](const Mesh& mesh) {
             const std::optional<Mesh::Demand> demand = mesh.demand();
             const RowSource* source = demand ? demand->source.target<RowSource>() : nullptr;
             return source != nullptr ? nb::object(*source->loader) : nb::none();
           })
      .def("boxed", [](const Mesh& mesh, Vec3 low, Vec3 high) {
        return Mesh::onDemand(low, high, [mesh] { return mesh; });
      });
}

ArrayOut<ObjectId> addOnDemand(Scene& scene, const ArrayIn<double>& box_array,
                               const ArrayIn<double>& matrices, const Loader& loader,
                               const ProgressIn& callback) {
  // The last mesh may be let go of without the GIL, or after Python has gone.
  const std::shared_ptr<nb::callable> shared(new nb::callable(loader), [](const nb::callable* last) {
    if (Py_IsInitialized() != 0) withGil([&] { delete last; });
  });
  return toRows<ObjectId>(watched(callback, [&](const Progress& heard) {
    const auto boxes = viewAs<std::array<Vec3, 2>>(box_array);
    std::vector<Mesh> meshes;
    forEachRow(boxes.size(), heard, [&](std::size_t row) {
      meshes.push_back(Mesh::onDemand(boxes[row][0], boxes[row][1], RowSource{shared, row}));
    });
    return scene.addEach(meshes, viewAs<Matrix4>(matrices), heard);
  }));
}

auto storedScene(const Scene& scene) {
  Scene::Stored stored = unlocked([&] { return scene.stored(); });
  const std::size_t count = stored.ids.size();
  return std::make_tuple(stored.up, stored.single_precision, stored.threads, stored.next_id,
                         std::move(stored.meshes), toRows<ObjectId>(std::move(stored.ids)),
                         toRows<std::int64_t>(std::move(stored.mesh_indices)),
                         toArray<double>(std::move(stored.matrices), {count, 4, 4}));
}

Scene sceneFromStored(Vec3 up, bool single_precision, int threads, ObjectId next_id,
                      const std::vector<Mesh>& meshes, const ArrayIn<ObjectId>& ids,
                      const ArrayIn<std::int64_t>& mesh_indices, const ArrayIn<double>& matrices) {
  return unlocked([&] {
    return Scene::fromStored({up, single_precision, threads, next_id, meshes, records<ObjectId>(ids),
                              records<std::int64_t>(mesh_indices), records<Matrix4>(matrices)});
  });
}

void bindScene(nb::module_& module) {
  nb::class_<Scene>(module, "Scene")
      .def(nb::init<Vec3, bool, int>())
      .def("stored", &storedScene)
      .def_static("from_stored", &sceneFromStored)
      .def("add_on_demand", &addOnDemand)
      .def("add",
           [](Scene& scene, const Mesh& mesh, const ArrayIn<double>& matrix) {
             return unlocked([&] { return scene.add(mesh, records<Matrix4>(matrix).at(0)); });
           })
      .def("add_many",
           [](Scene& scene, const Mesh& mesh, const ArrayIn<double>& matrices, const ProgressIn& callback) {
             return toRows<ObjectId>(watched(callback, [&](const Progress& heard) {
               return scene.addMany(mesh, viewAs<Matrix4>(matrices), heard);
             }));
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
      .def("cast", watching<const Scene&, Vec3, Vec3, const Ids&>(&cast));

  module.def("reconfigure", &reconfigure, Unlocked());
  module.def("take_changes", [](Scene& scene) {
    SceneChanges changes = unlocked([&] { return takeChanges(scene); });
    return std::pair(std::move(changes.placed), std::move(changes.removed));
  });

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
    if (!drag_->isOpen()) return;
    if (Py_IsInitialized() == 0) {
      // Python is exiting, so a daemon thread that holds the scene will never let go of it.
      [[maybe_unused]] const Drag* leaked = drag_.release();
      return;
    }
    const GilRelease released;
    drag_.reset();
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
      .def("move",
           [](const HeldDrag& drag, Vec3 offset, bool through, const ProgressIn& callback) {
             return play(callback, [&] { return drag->move(offset, through); });
           })
      .def("rotate",
           [](const HeldDrag& drag, Vec3 axis, double angle, bool through, const ProgressIn& callback) {
             return play(callback, [&] { return drag->rotate(axis, angle, through); });
           })
      .def("scale",
           [](const HeldDrag& drag, Vec3 factors, bool through, const ProgressIn& callback) {
             return play(callback, [&] { return drag->scale(factors, through); });
           })
      .def("place",
           [](const HeldDrag& drag, Vec3 origin, Vec3 direction, bool align, double spin,
              const ProgressIn& callback) {
             return play(callback, [&] { return drag->place(origin, direction, align, spin); });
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

auto replayBytes(const nb::bytes& data, const ProgressIn& callback, int threads) {
  const std::span bytes(static_cast<const std::uint8_t*>(data.data()), data.size());
  Replay played =
      watched(callback, [&](const Progress& progress) { return replay(bytes, progress, threads); });
  std::vector<std::array<int, 3>> codes;
  std::vector<std::array<double, 3>> figures;
  for (const ReplayedEvent& event : played.events) {
    codes.push_back({static_cast<int>(event.kind), static_cast<int>(event.recorded_status),
                     static_cast<int>(event.status)});
    figures.push_back({event.recorded_seconds, event.seconds, event.deviation});
  }
  return std::make_tuple(std::move(played.scene), played.grabbed, toRows<int>(std::move(codes)),
                         toRows<double>(std::move(figures)), played.first_difference);
}

}  // namespace

void bindPlacing(nb::module_& module) {
  module.attr("MAX_POINTS") = Mesh::kMaxPoints;
  module.attr("MAX_TRIANGLES") = Mesh::kMaxTriangles;
  module.attr("MAX_OBJECTS") = Scene::kMaxObjects;
  bindMesh(module);
  bindScene(module);
  bindDrag(module);
  module.def("replay", &replayBytes);
}

}  // namespace jostle::python
