// Fish are spread onto the nodes of a grid with bilinear weights, as in a particle-in-cell method. Density
// beyond what the spacing allows acts as a pressure, and the push is down its gradient.
#include "school/steering/density_field.h"

namespace jostle::school {
namespace {

/// The width of a cell, in spacings. A smaller cell holds too few fish for a steady count.
constexpr double kDensityCell = 2.2;

/// Water that is this crowded, as a share of what the spacing asks for, starts to push.
constexpr float kEasyDensity = 0.7F;

}  // namespace

template <class Visit>
void DensityField::forEachCorner(Vec3 point, const Visit& visit) const {
  const double x = grid_.x(point.x);
  const double z = grid_.z(point.z);
  const auto column = static_cast<std::int64_t>(x);
  const auto row = static_cast<std::int64_t>(z);
  const auto u = static_cast<float>(x - static_cast<double>(column));
  const auto v = static_cast<float>(z - static_cast<double>(row));
  visit(grid_.cell(column, row), (1 - u) * (1 - v));
  visit(grid_.cell(column + 1, row), u * (1 - v));
  visit(grid_.cell(column, row + 1), (1 - u) * v);
  visit(grid_.cell(column + 1, row + 1), u * v);
}

void DensityField::measure(const Config& config, std::span<const FishProxy> fish, const Aabb& bounds) {
  const std::size_t most_cells = 4 * fish.size() + 1024;
  grid_ = {bounds, kDensityCell * config.spacing, most_cells, 4};
  nodes_.assign(grid_.cells(), {});
  for (const FishProxy& one : fish) {
    forEachCorner(one.anchor(), [&](std::uint32_t cell, float weight) {
      nodes_[cell].count += weight;
      nodes_[cell].heading_x += weight * one.heading_x;
      nodes_[cell].heading_z += weight * one.heading_z;
    });
  }
  const auto pressure = [&](std::int64_t column, std::int64_t row) {
    constexpr auto kPerCell = static_cast<float>(1 / (kDensityCell * kDensityCell));
    return std::max(0.0F, nodes_[grid_.cell(column, row)].count * kPerCell - kEasyDensity);
  };
  for (std::int64_t row = 0; row < grid_.rows; ++row) {
    for (std::int64_t column = 0; column < grid_.columns; ++column) {
      DensityNode& node = nodes_[grid_.cell(column, row)];
      if (node.count == 0) continue;
      node.push_x = (pressure(column - 1, row) - pressure(column + 1, row)) / 2;
      node.push_z = (pressure(column, row - 1) - pressure(column, row + 1)) / 2;
    }
  }
}

DensityField::DensitySample DensityField::at(Vec3 point) const {
  DensityNode sum;
  forEachCorner(point, [&](std::uint32_t cell, float weight) {
    const DensityNode& node = nodes_[cell];
    sum = {sum.count + weight * node.count, sum.heading_x + weight * node.heading_x,
           sum.heading_z + weight * node.heading_z, sum.push_x + weight * node.push_x,
           sum.push_z + weight * node.push_z};
  });
  return {{sum.push_x, 0, sum.push_z}, Vec3{sum.heading_x, 0, sum.heading_z} / (sum.count + 1)};
}

}  // namespace jostle::school
