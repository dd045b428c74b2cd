#include "jostle/shot.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>

#include "controls.h"
#include "jostle/shot_files.h"
#include "school_input.h"

namespace jostle::python {
namespace {

void bindDescription(nb::module_& module) {
  using D = ShotDescription;
  nb::class_<D>(module, "ShotDescription")
      .def(nb::init<>())
      .def_rw("settings", &D::settings)
      .def_rw("swell_angle", &D::swell_angle, nb::for_setter(nb::arg().none()))
      .def_rw("closed", &D::closed)
      .def_rw("overrides", &D::overrides)
      .def_rw("fps", &D::fps)
      .def_rw("in_body_lengths", &D::in_body_lengths)
      .def_rw("lenient", &D::lenient)
      .def_rw("bursts", &D::bursts)
      .def_rw("yields_to", &D::yields_to)
      .def(
          "stage",
          [](D& shot, const std::vector<MovingObstacleIn>& obstacles, const SurfaceIn& surface,
             const ShapesIn& shapes) {
            shot.moving_obstacles = movingObstaclesOf(obstacles);
            shot.surface = surfaceOf(surface);
            shot.shapes = shapesOf(shapes);
          },
          nb::arg(), nb::arg().none(), nb::arg())
      .def("set_keys",
           [](D& shot, int control, const KeysIn& keys) {
             shot.keys[static_cast<Control>(control)] = keysOf<double>(keys);
           })
      .def("direct",
           [](D& shot, const KeysIn& target, const KeysIn& take, const ArrayIn<double>& path,
              const std::vector<RepellerIn>& repellers) {
             shot.target = keysOf<Vec3>(target);
             shot.take = keysOf<Vec3>(take);
             shot.path = records<Vec3>(path);
             shot.repellers = repellersOf(repellers);
           })
      .def("add_obstacle", [](D& shot, const Mesh& mesh, const ArrayIn<double>& matrix) {
        shot.obstacles.emplace_back(mesh, records<Matrix4>(matrix).at(0));
      });
}

void bindTracks(nb::module_& module) {
  module.def("frames_to_sample",
             [](double first, double last) { return toRows<double>(framesToSample(first, last)); });
  module.def("thinned", [](const KeysIn& keys) {
    return keys.second.ndim() == 1 ? toArrays(thinned(keysOf<double>(keys)))
                                   : toArrays(thinned(keysOf<Vec3>(keys)));
  });
  module.def(
      "steer", [](const KeysIn& take, Vec3 rest, double frame, double fps, double step, Vec3 position) {
        std::optional<Keys<Vec3>> steered = steer(keysOf<Vec3>(take), rest, {frame, fps, step}, position);
        return steered ? std::optional(toArrays(std::move(*steered))) : std::nullopt;
      });
}

using SchoolToSaveIn =
    std::tuple<std::string, const Shot*, decltype(SchoolToSave::settings), decltype(SchoolToSave::files)>;

auto placedRows(const std::vector<std::pair<Mesh, Matrix4>>& meshes) {
  std::vector<std::pair<Mesh, ArrayOut<double>>> rows;
  rows.reserve(meshes.size());
  for (const auto& [mesh, matrix] : meshes) rows.emplace_back(mesh, toRows<double>(std::vector{matrix}));
  return rows;
}

void bindFiles(nb::module_& module) {
  module.attr("MAX_SETTINGS_BYTES") = kMaxSettingsBytes;
  module.def(
      "save_settings",
      [](const std::filesystem::path& path, const std::vector<SchoolToSaveIn>& given, std::int64_t first,
         std::int64_t last, double fps, double metres_per_unit) {
        std::vector<SchoolToSave> schools;
        schools.reserve(given.size());
        for (const auto& [name, shot, settings, files] : given)
          schools.push_back({name, shot, settings, files});
        return unlocked([&] { return saveSettings(path, schools, {first, last, fps, metres_per_unit}); });
      },
      // The usual signature has a bare os.PathLike, which a strict type checker refuses.
      nb::sig("def save_settings(path: pathlib.Path, schools: collections.abc.Sequence[tuple[str, Shot, "
              "object, object]], "
              "first: int, last: int, fps: float, metres_per_unit: float, /) -> list[pathlib.Path]"));
  module.def("read_geometry", [](const nb::bytes& bytes) {
    const std::span all(static_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    ShotGeometry geometry = unlocked([&] { return readGeometry(all); });
    return std::tuple(placedRows(geometry.obstacles), movingRows(std::move(geometry.moving_obstacles)),
                      surfaceRow(geometry.surface), placedRows(geometry.shapes), geometry.checksum);
  });
}

}  // namespace

void bindShot(nb::module_& module) {
  bindDescription(module);
  bindTracks(module);
  module.def("yielding_order", [](const std::vector<std::pair<std::string, std::vector<std::string>>>& given,
                                  std::size_t place) {
    std::vector<Yielding> schools;
    schools.reserve(given.size());
    for (const auto& [name, yields_to] : given) schools.push_back({name, yields_to});
    return yieldingOrder(schools, place);
  });
  nb::class_<Shot>(module, "Shot")
      .def(nb::init<>())
      .def(nb::init<std::shared_ptr<School>>(), Unlocked())
      .def("update", watching<Shot&, const ShotDescription&>(&Shot::update))
      .def("school", &Shot::school, Unlocked())
      .def("take_checksum", [](const Shot& shot) { return unlocked([&] { return takeChecksum(shot); }); });
  bindFiles(module);
}

}  // namespace jostle::python
