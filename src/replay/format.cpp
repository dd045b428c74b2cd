// One description of the layout serves both ways: `transfer` takes a Writer or a Reader.
#include "replay/format.h"

#include <cstring>

#include "base/check.h"
#include "base/long_loops.h"
#include "geometry/mesh_data.h"

namespace jostle {
namespace {

/// As in PNG, the first and last bytes show up a transfer that took the file for text.
constexpr std::array<std::uint8_t, 8> kSignature{0x89, 'J', 'O', 'S', 'T', 'L', 'E', '\n'};
constexpr std::uint32_t kVersion = 2;

struct StoredMesh {
  Aabb bounds;  // those of a mesh on demand set its gap, and need not be tight
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
};

struct Contents {
  std::vector<StoredMesh> meshes;
  std::vector<std::uint32_t> mesh_of;  // for each object
  Journal journal;
};

class Writer {
 public:
  template <class Unsigned>
  void bits(Unsigned value) {
    for (std::size_t k = 0; k < sizeof(value); ++k)
      bytes.push_back(static_cast<std::uint8_t>(value >> (8 * k)));
  }
  void choice(std::uint8_t value, std::uint8_t /*count*/) { bits(value); }
  void id(ObjectId value) { bits(static_cast<std::uint32_t>(value)); }
  void count(std::uint32_t value, std::size_t /*least_bytes*/) { bits(value); }

  std::vector<std::uint8_t> bytes;
};

class Reader {
 public:
  explicit Reader(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  template <class Unsigned>
  void bits(Unsigned& value) {
    need(sizeof(value));
    value = 0;
    for (std::size_t k = 0; k < sizeof(value); ++k) value |= Unsigned{bytes_[next_++]} << (8 * k);
  }
  void choice(std::uint8_t& value, std::uint8_t count) {
    bits(value);
    if (value >= count) damaged("an unknown code");
  }
  void id(ObjectId& value) {
    std::uint32_t stored = 0;
    bits(stored);
    if (stored >= objects) damaged("an object that it does not hold");
    value = stored;
  }
  void count(std::uint32_t& value, std::size_t least_bytes) {
    bits(value);
    need(std::uint64_t{value} * least_bytes);
  }
  void end() const {
    if (next_ != bytes_.size()) damaged("more after its end");
  }
  [[noreturn]] void damaged(std::string_view what) const {
    refuse("the recording is damaged: near byte ", next_, " it has ", what);
  }

  std::size_t objects = 0;

 private:
  void need(std::uint64_t size) const {
    if (size > bytes_.size() - next_)
      refuse("the recording is cut short: it ends after ", bytes_.size(), " bytes");
  }

  std::span<const std::uint8_t> bytes_;
  std::size_t next_ = 0;
};

template <class Stream>
class FileLayout {
 public:
  FileLayout(Stream& stream, std::uint32_t version) : stream_(stream), version_(version) {}

  void transfer(Contents& contents) {
    Journal& journal = contents.journal;
    all(journal.up, journal.single_precision);
    list(contents.meshes, 56);
    list(contents.mesh_of, 4);
    if constexpr (std::is_same_v<Stream, Reader>) stream_.objects = contents.mesh_of.size();
    list(journal.placings, 5);
    all(journal.grabbed, journal.options);
    list(journal.entries, 195);
  }

 private:
  template <class... Values>
  void all(Values&... values) {
    (transfer(values), ...);
  }
  template <class Value>
  void list(std::vector<Value>& values, std::size_t least_bytes) {
    auto count = static_cast<std::uint32_t>(values.size());
    stream_.count(count, least_bytes);
    values.reserve(count);
    for (std::size_t k = 0; k < count; ++k) {
      pace_();
      transfer(k < values.size() ? values[k] : values.emplace_back());
    }
  }
  template <class Value>
  void choice(Value& value, std::uint8_t count) {
    auto code = static_cast<std::uint8_t>(value);
    stream_.choice(code, count);
    value = static_cast<Value>(code);
  }

  template <class Value>
  void transfer(std::array<Value, 3>& values) {
    all(values[0], values[1], values[2]);
  }
  template <class Value>
  void transfer(std::optional<Value>& value) {
    bool present = value.has_value();
    transfer(present);
    if (present) transfer(value ? *value : value.emplace());
  }
  void transfer(double& value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);  // the Xcode that Maya 2024 names has no std::bit_cast
    stream_.bits(bits);
    std::memcpy(&value, &bits, sizeof bits);
  }
  void transfer(bool& value) { choice(value, 2); }
  void transfer(std::uint32_t& value) { stream_.bits(value); }
  void transfer(ObjectId& id) { stream_.id(id); }
  void transfer(std::vector<ObjectId>& ids) { list(ids, 4); }
  void transfer(Vec3& v) { all(v.x, v.y, v.z); }
  void transfer(Affine& m) { all(m.linear.column, m.translation); }
  void transfer(Snap& snap) { all(snap.offset, snap.angle, snap.factor); }
  void transfer(Journal::Placing& placing) { all(placing.id, placing.matrix); }
  void transfer(Locks& locks) {
    all(locks.translate, locks.rotate, locks.scale, locks.origin, locks.translate_axes, locks.rotate_axes);
  }
  void transfer(StoredMesh& mesh) {
    all(mesh.bounds.low, mesh.bounds.high);
    list(mesh.points, 24);
    list(mesh.triangles, 12);
  }
  void transfer(GrabOptions& options) {
    all(options.pivot, options.give_way, options.tilt, options.sink, options.ignore, options.push);
    list(options.push_groups, 4);
    list(options.within, 24);
    list(options.locks, 177);
    if (version_ >= 2) transfer(options.load);
  }
  void transfer(Journal::Entry& entry) {
    choice(entry.event.kind, version_ >= 2 ? 4 : 3);
    if (entry.event.kind == EventKind::kPlace) all(entry.event.origin, entry.event.align, entry.snap.corners);
    all(entry.event.vector, entry.event.angle, entry.event.through, entry.snap, entry.edited);
    list(entry.placings, 5);
    choice(entry.status, 3);
    all(entry.steps, entry.seconds, entry.matrix, entry.pushed_sum);
  }

  Stream& stream_;
  std::uint32_t version_;
  Pacer pace_;
};

void renumber(Journal& journal) {
  std::map<ObjectId, ObjectId> numbers;
  for (const auto& [id, mesh] : journal.meshes) numbers.emplace(id, static_cast<ObjectId>(numbers.size()));
  const auto renumberIds = [&](std::vector<ObjectId>& ids) {
    std::erase_if(ids, [&](ObjectId id) { return !numbers.contains(id); });
    for (ObjectId& id : ids) id = numbers[id];
  };
  GrabOptions& options = journal.options;
  for (std::vector<ObjectId>* ids : {&journal.grabbed, &options.ignore, &options.push, &options.load})
    renumberIds(*ids);
  for (std::vector<ObjectId>& group : options.push_groups) renumberIds(group);
  std::erase_if(options.push_groups, [](const std::vector<ObjectId>& group) { return group.empty(); });
  for (Journal::Placing& placing : journal.placings) placing.id = numbers[placing.id];
  for (Journal::Entry& entry : journal.entries) {
    for (Journal::Placing& placing : entry.placings) placing.id = numbers[placing.id];
  }
}

Mesh restored(StoredMesh stored) {
  Mesh mesh(std::move(stored.points), std::move(stored.triangles));
  const Aabb& own = mesh.data().bounds;
  if (own.low == stored.bounds.low && own.high == stored.bounds.high) return mesh;
  return Mesh::onDemand(stored.bounds.low, stored.bounds.high, [mesh] { return mesh; });
}

}  // namespace

std::vector<std::uint8_t> encode(const Journal& journal) {
  Contents contents{{}, {}, journal};
  renumber(contents.journal);
  std::map<const MeshData*, std::uint32_t> stored;
  for (const auto& [id, mesh] : journal.meshes) {
    const auto [entry, is_new] = stored.emplace(&mesh.data(), static_cast<std::uint32_t>(stored.size()));
    const MeshData& data = mesh.data().loaded();
    if (is_new) contents.meshes.push_back({mesh.data().bounds, data.points, data.triangles});
    contents.mesh_of.push_back(entry->second);
  }
  Writer writer;
  for (const std::uint8_t byte : kSignature) writer.bits(byte);
  writer.bits(kVersion);
  FileLayout<Writer>(writer, kVersion).transfer(contents);
  return std::move(writer.bytes);
}

Journal decode(std::span<const std::uint8_t> bytes) {
  if (bytes.size() < kSignature.size() || !std::equal(kSignature.begin(), kSignature.end(), bytes.begin()))
    refuse("this is not a Jostle recording");
  Reader reader(bytes);
  std::uint64_t signature = 0;
  std::uint32_t version = 0;
  reader.bits(signature);
  reader.bits(version);
  if (version > kVersion) {
    refuse("the recording is of version ", version, ", but this Jostle reads up to version ", kVersion,
           "; use a newer Jostle");
  }
  if (version == 0) reader.damaged("version 0");
  Contents contents;
  FileLayout<Reader>(reader, version).transfer(contents);
  reader.end();

  std::vector<Mesh> meshes;
  for (StoredMesh& stored : contents.meshes) {
    safepoint();
    meshes.push_back(restored(std::move(stored)));
  }
  longLoop(contents.mesh_of.size(), [&](std::size_t id) {
    if (contents.mesh_of[id] >= meshes.size())
      refuse("the recording is damaged: object ", id, " has no mesh");
    contents.journal.meshes.emplace(static_cast<ObjectId>(id), meshes[contents.mesh_of[id]]);
  });
  return std::move(contents.journal);
}

}  // namespace jostle
