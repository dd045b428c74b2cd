// A geometry file is a signature, a version, the fixed obstacles, the moving ones, the shapes, the water, and
// a checksum of all those. Numbers lie as they do in memory, and a list begins with its length.
#include "kit/geometry_file.h"

#include <bit>
#include <cstring>
#include <utility>

#include "base/safepoint.h"
#include "jostle/shot_files.h"

namespace jostle {
namespace {

static_assert(std::endian::native == std::endian::little, "a geometry file is little-endian");

/// As in PNG, the first and last bytes show up a transfer that took the file for text.
constexpr std::string_view kGeometrySignature = "\x89JOSTLE GEOMETRY\r\n";
constexpr std::uint32_t kGeometryVersion = 1;
constexpr std::size_t kChecksumDigits = 16;

/// A long run of bytes is dealt with in pieces of this size, with a safepoint before each.
constexpr std::size_t kGeometryPieceBytes = std::size_t{1} << 18U;

using PlacedMeshes = std::vector<std::pair<Mesh, Matrix4>>;

void forEachPieceOf(std::string_view bytes, const ByteSink& visit) {
  for (std::size_t first = 0; first < bytes.size(); first += kGeometryPieceBytes) {
    safepoint();
    visit(bytes.substr(first, kGeometryPieceBytes));
  }
}

PlacedMeshes shapeMeshesOf(const ShotDescription& shot) {
  PlacedMeshes meshes;
  for (const SchoolShape& shape : shot.shapes.values) {
    if (shape.kind == ShapeKind::kMesh && shape.mesh) meshes.emplace_back(*shape.mesh, shape.matrix);
  }
  return meshes;
}

class GeometryWriter {
 public:
  explicit GeometryWriter(const ByteSink& sink) : sink_(sink) {}

  std::string write(const ShotDescription& shot) {
    put(kGeometrySignature);
    value(kGeometryVersion);
    placed(shot.obstacles);
    count(shot.moving_obstacles.size());
    for (const MovingObstacle& obstacle : shot.moving_obstacles) {
      mesh(obstacle.mesh);
      list(obstacle.matrices.times);
      list(obstacle.matrices.values);
    }
    placed(shapeMeshesOf(shot));
    count(shot.surface ? 1 : 0);
    if (shot.surface) surface(*shot.surface);
    sink_(checksum_.text());
    return checksum_.text();
  }

 private:
  void put(std::string_view bytes) {
    checksum_.add(bytes);
    forEachPieceOf(bytes, sink_);
  }
  template <class Value>
  void value(const Value& one) {
    put({reinterpret_cast<const char*>(&one), sizeof one});
  }
  void count(std::uint64_t number) { value(number); }
  template <class List>
  void list(const List& values) {
    count(values.size());
    put({reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()});
  }

  /// Writes a mesh's number, and the mesh itself where that number first appears.
  void mesh(const Mesh& one) {
    const auto [entry, is_new] = numbers_.emplace(&one.data(), numbers_.size());
    count(entry->second);
    if (!is_new) return;
    list(one.points());
    list(one.triangles());
  }
  void placed(const PlacedMeshes& meshes) {
    count(meshes.size());
    for (const auto& [one, matrix] : meshes) {
      mesh(one);
      value(matrix);
    }
  }
  void surface(const WaterSurface& water) {
    const KeyedMesh::Stored stored = water.mesh.stored();
    list(water.times);
    for (const Vec3 point : {stored.origin, stored.low, stored.high}) value(point);
    list(stored.offsets);
    list(stored.triangles);
  }

  const ByteSink& sink_;
  Checksum checksum_;
  std::map<const MeshData*, std::uint64_t> numbers_;
};

class GeometryReader {
 public:
  explicit GeometryReader(std::string_view bytes) : rest_(bytes) {}

  ShotGeometry read() {
    ShotGeometry geometry;
    geometry.checksum = checkWhole();
    geometry.obstacles = placed();
    for (auto left = value<std::uint64_t>(); left > 0; --left)
      geometry.moving_obstacles.push_back({mesh(), {list<double>(), list<Matrix4>()}});
    geometry.shapes = placed();
    if (value<std::uint64_t>() != 0) geometry.surface = surface();
    if (!rest_.empty()) damaged();
    return geometry;
  }

 private:
  [[noreturn]] static void damaged() {
    throw InputError("it is damaged or cut short; copy it again, or save the settings again");
  }

  /// Checks the beginning and the end, leaves what lies between them to be read, and returns the checksum.
  std::string checkWhole() {
    const std::string_view whole = rest_;
    if (!kGeometrySignature.starts_with(whole.substr(0, kGeometrySignature.size())))
      throw InputError("it is damaged, or is not the geometry file of a school");
    take(kGeometrySignature.size());
    if (const auto version = value<std::uint32_t>(); version > kGeometryVersion)
      throw InputError("it is of version " + std::to_string(version) +
                       ", which needs a newer Jostle; this one reads " + std::to_string(kGeometryVersion));
    if (rest_.size() < kChecksumDigits) damaged();
    rest_.remove_suffix(kChecksumDigits);
    Checksum checksum;
    checksum.add(whole.substr(0, whole.size() - kChecksumDigits));
    if (!whole.ends_with(checksum.text())) damaged();
    return checksum.text();
  }

  const char* take(std::size_t size) {
    if (size > rest_.size()) damaged();
    return std::exchange(rest_, rest_.substr(size)).data();
  }
  template <class Value>
  Value value() {
    Value one{};
    std::memcpy(&one, take(sizeof one), sizeof one);
    return one;
  }
  template <class Value>
  std::vector<Value> list() {
    const auto count = value<std::uint64_t>();
    if (count > rest_.size() / sizeof(Value)) damaged();
    std::vector<Value> values;
    values.reserve(count);
    while (values.size() < count) {
      if (values.size() % (kGeometryPieceBytes / sizeof(Value)) == 0) safepoint();
      values.push_back(value<Value>());
    }
    return values;
  }

  Mesh mesh() {
    const auto number = value<std::uint64_t>();
    if (number > meshes_.size()) damaged();
    if (number == meshes_.size()) {
      std::vector<Vec3> points = list<Vec3>();
      meshes_.emplace_back(std::move(points), list<Corners>());
    }
    return meshes_[number];
  }
  PlacedMeshes placed() {
    PlacedMeshes meshes;
    for (auto left = value<std::uint64_t>(); left > 0; --left) {
      Mesh one = mesh();
      meshes.emplace_back(std::move(one), value<Matrix4>());
    }
    return meshes;
  }
  WaterSurface surface() {
    const std::vector<double> times = list<double>();
    const auto [origin, low, high] = value<std::array<Vec3, 3>>();
    const auto offsets = list<std::array<float, 3>>();
    const auto triangles = list<Corners>();
    return {times, KeyedMesh({times.size(), origin, low, high, offsets, triangles})};
  }

  std::string_view rest_;
  std::vector<Mesh> meshes_;
};

}  // namespace

void Checksum::add(std::string_view bytes) {
  forEachPieceOf(bytes, [this](std::string_view piece) {
    std::uint64_t value = value_;  // a copy stays in a register
    for (const char byte : piece) value = (value ^ static_cast<std::uint8_t>(byte)) * kPrime;
    value_ = value;
  });
}

std::string Checksum::text() const {
  std::string digits;
  for (std::size_t k = kChecksumDigits; k-- > 0;) digits += "0123456789abcdef"[(value_ >> (4 * k)) & 15U];
  return digits;
}

bool hasGeometry(const ShotDescription& shot) {
  return !shot.obstacles.empty() || !shot.moving_obstacles.empty() || shot.surface ||
         !shapeMeshesOf(shot).empty();
}

std::string writeGeometry(const ShotDescription& shot, const ByteSink& sink) {
  return GeometryWriter(sink).write(shot);
}

ShotGeometry readGeometry(std::span<const std::uint8_t> bytes) {
  return GeometryReader({reinterpret_cast<const char*>(bytes.data()), bytes.size()}).read();
}

}  // namespace jostle
