// The `.soak` file: a signature, a version, and then the fields in the order of Archive::transfer.
#include "recording.h"

#include <bit>
#include <fstream>

namespace jostle::soak {
namespace {

constexpr std::string_view kSignature = "\x89JOSTLE-SOAK\n";
constexpr std::uint64_t kFileVersion = 1;

/// Reads or writes. One description of the layout serves both ways, so the two cannot disagree.
class Archive {
 public:
  Archive(std::fstream& file, bool reading) : file_(file), reading_(reading) {}

  void transfer(Recording& recording) {
    for (const char expected : kSignature) {
      if (byte(static_cast<std::uint8_t>(expected)) != static_cast<std::uint8_t>(expected))
        throw std::runtime_error("it is not a soak recording");
    }
    if (whole(kFileVersion) > kFileVersion) throw std::runtime_error("it is of a newer version");
    std::vector<std::pair<ObjectId, Object>> objects(recording.objects.begin(), recording.objects.end());
    each(recording.room, objects, recording.grabbed, recording.options, recording.events);
    recording.objects = {objects.begin(), objects.end()};
  }

 private:
  /// Writes `value` and returns it, or returns what it reads.
  std::uint8_t byte(std::uint8_t value) {
    const int read = reading_ ? file_.get() : (file_.put(static_cast<char>(value)), value);
    if (!file_) throw std::runtime_error(reading_ ? "it is cut short" : "it cannot be written");
    return static_cast<std::uint8_t>(read);
  }

  /// Likewise for a whole number, in seven bits a byte (LEB128).
  std::uint64_t whole(std::uint64_t value) {
    std::uint64_t result = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t rest = value >> shift;
      const std::uint64_t part = byte(static_cast<std::uint8_t>((rest & 127U) | (rest > 127 ? 128U : 0U)));
      result |= (part & 127U) << shift;
      if (part < 128) break;
    }
    return result;
  }

  void each(auto&... values) { (transfer(values), ...); }

  template <class Whole>
  requires(std::is_integral_v<Whole> || std::is_enum_v<Whole>) void transfer(Whole& value) {
    value = static_cast<Whole>(whole(static_cast<std::uint64_t>(value)));
  }

  void transfer(double& value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    std::uint64_t result = 0;
    for (unsigned shift = 0; shift < 64; shift += 8)
      result |= std::uint64_t{byte(static_cast<std::uint8_t>(bits >> shift))} << shift;
    value = std::bit_cast<double>(result);
  }

  /// The list grows as it is read, so a damaged count runs into the end of the file and not out of memory.
  template <class Item>
  void transfer(std::vector<Item>& items) {
    const std::uint64_t count = whole(items.size());
    for (std::uint64_t k = 0; k < count; ++k) transfer(reading_ ? items.emplace_back() : items[k]);
  }

  template <class Item, std::size_t Count>
  void transfer(std::array<Item, Count>& items) {
    for (Item& item : items) transfer(item);
  }

  template <class Item>
  void transfer(std::optional<Item>& item) {
    if (whole(item ? 1 : 0) != 0) transfer(item ? *item : item.emplace());
  }

  /// A mesh is its number, and the first time its points and triangles too.
  void transfer(Mesh& mesh) {
    const std::uint64_t number = whole(std::find(meshes_.begin(), meshes_.end(), mesh) - meshes_.begin());
    if (number < meshes_.size()) {
      mesh = meshes_[number];
      return;
    }
    std::vector<Vec3> points(mesh.points().begin(), mesh.points().end());
    std::vector<Corners> triangles(mesh.triangles().begin(), mesh.triangles().end());
    each(points, triangles);
    if (reading_) mesh = Mesh(points, triangles);
    meshes_.push_back(mesh);
  }

  void transfer(Vec3& v) { each(v.x, v.y, v.z); }
  void transfer(Affine& m) { each(m.linear.column, m.translation); }
  void transfer(Object& object) { each(object.mesh, object.matrix); }
  void transfer(std::pair<ObjectId, Object>& entry) { each(entry.first, entry.second); }
  void transfer(Edit& edit) { each(edit.id, edit.object, edit.onto); }
  void transfer(Event& e) { each(e.edits, e.kind, e.vector, e.angle, e.through, e.patience); }
  void transfer(Locks& locks) { each(locks.translate, locks.origin, locks.translate_axes); }
  void transfer(GrabOptions& o) {
    each(o.pivot, o.within, o.give_way, o.tilt, o.sink, o.snap.offset, o.snap.angle, o.snap.factor);
    each(o.ignore, o.locks, o.push, o.push_groups, o.time_budget, o.record);
  }

  std::fstream& file_;
  bool reading_;
  std::vector<Mesh> meshes_;
};

void transferFile(Recording& recording, const std::filesystem::path& path, std::ios::openmode mode) {
  try {
    std::fstream file(path, mode | std::ios::binary);
    if (!file) throw std::runtime_error("it cannot be opened");
    Archive(file, mode == std::ios::in).transfer(recording);
  } catch (const std::exception& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
}

}  // namespace

void save(Recording recording, const std::filesystem::path& path) {
  transferFile(recording, path, std::ios::out);
}

Recording load(const std::filesystem::path& path) {
  Recording recording;
  transferFile(recording, path, std::ios::in);
  return recording;
}

}  // namespace jostle::soak
