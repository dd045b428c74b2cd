#include <nanobind/stl/string.h>

#include "convert.h"
#include "jostle/school.h"

namespace jostle::python {
namespace {

/// Copying this many rows takes about a millisecond.
constexpr std::size_t kRowsPerSignalCheck = 65536;

template <class Member>
auto blankColumn(std::span<Member>& column, std::size_t rows) {
  if constexpr (std::is_arithmetic_v<Member>) {
    return unfilled<Member>(column, {rows});
  } else {
    return unfilled<double>(column, {rows, sizeof(Member) / sizeof(double)});
  }
}

/// Returns an array for each of some members. It reads the records once, since they may not fit in a cache.
template <class Record, class... Members>
auto columns(const std::vector<Record>& rows, Members Record::*... members) {
  const auto filled = [&](std::span<Members>... column) {
    auto arrays = std::make_tuple(blankColumn(column, rows.size())...);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (k % kRowsPerSignalCheck == 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
      ((column[k] = rows[k].*members), ...);
    }
    return arrays;
  };
  return filled(std::span<Members>()...);
}

auto splashesIn(School& school, double begin, double end, const ProgressIn& callback) {
  return columns(
      watched(callback, [&](const Progress& progress) { return school.splashes(begin, end, progress); }),
      &Splash::time, &Splash::fish, &Splash::position, &Splash::velocity, &Splash::entering);
}

auto sprayAt(School& school, double time, const ProgressIn& callback) {
  const Spray spray = watched(callback, [&](const Progress& heard) { return school.spray(time, heard); });
  return std::make_tuple(
      columns(spray.droplets, &Droplet::id, &Droplet::position, &Droplet::velocity, &Droplet::radius,
              &Droplet::fish, &Droplet::age, &Droplet::life, &Droplet::drip, &Droplet::orientation),
      columns(spray.rings, &Ring::id, &Ring::position, &Ring::radius, &Ring::strength, &Ring::fish,
              &Ring::age, &Ring::orientation, &Ring::shape),
      columns(spray.crowns, &Crown::id, &Crown::fish, &Crown::position, &Crown::orientation, &Crown::scale,
              &Crown::age, &Crown::strength, &Crown::shape));
}

auto rowOf(const SprayShapes& shapes) {
  std::vector<std::tuple<Mesh, ArrayOut<double>, ArrayOut<double>>> meshes;
  meshes.reserve(shapes.meshes.size());
  for (const SprayMesh& one : shapes.meshes)
    meshes.emplace_back(one.mesh, toRows<double>(one.normals), toRows<double>(one.uvs));
  const SprayLook& look = shapes.look;
  return std::make_tuple(
      std::move(meshes), std::make_tuple(std::string(look.name), look.colour, look.opacity, look.roughness),
      std::make_tuple(shapes.steps, shapes.reach, look.ior, look.transmission, look.casts_shadow));
}

}  // namespace

void bindSpray(nb::module_& module) {
  module.def("splashes", &splashesIn);
  module.def("spray", &sprayAt);
  module.def("spray_shapes", [] {
    return std::make_tuple(rowOf(dropletShapes()), rowOf(ringShapes()), rowOf(crownShapes()));
  });
}

}  // namespace jostle::python
