// All that placing asks of Maya. The plug-in implements it on Maya's types, and the tests on plain data.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/channels.h"
#include "jostle/mesh.h"

namespace jostle::maya {

/// A full DAG path, such as "|set|crate", or for a prim a UFE path, such as "|stage|stageShape,/Set/Crate".
using Path = std::string;

/// One visible instance of a mesh or a surface.
struct Shape {
  Path path;
  Matrix4 world;
  Mesh mesh;
  /// The prims of one USD asset, or the points of one instancer, share this and may cross each other.
  std::string asset{};
};

/// A transform or a prim, as it stands.
struct Node {
  Path path;
  Matrix4 world = kIdentity;
  /// None for a prim, which is given whole matrices.
  std::optional<Channels> channels;
  /// The parent's world matrix, if it is inherited, times the offset parent matrix.
  Matrix4 parent = kIdentity;
  /// Of a prim, in the world.
  Vec3 pivot;
  /// Locked, or driven by anything but keys.
  std::array<bool, 12> locked{};
  std::array<std::optional<double>, 12> least, most;
  /// Other paths to the same transform, which share its channels.
  std::vector<Path> aliases;
};

/// Something to move. It stays valid when it is renamed, and when its deletion is undone.
class Object {
 public:
  virtual ~Object() = default;
  /// As it was when it was opened.
  [[nodiscard]] virtual const Node& node() const = 0;
  /// Throws InputError if a prim cannot hold the values.
  virtual void write(const Values& values) = 0;
  /// Takes back every write.
  virtual void restore() = 0;
};

/// Something that has been done.
class Undoable {
 public:
  virtual ~Undoable() = default;
  virtual void undo() = 0;
  virtual void redo() = 0;
};

/// An instance shares its source's shapes, and a duplicate has its own.
enum class Copying { kInstance, kDuplicate };

struct Copies {
  std::unique_ptr<Undoable> creation;
  std::vector<Path> paths;
};

/// One entry for each point of an instancer, in the instancer's own space.
struct InstancerPoints {
  std::vector<Vec3> positions;
  /// Degrees, XYZ.
  std::vector<Vec3> rotations;
  std::vector<Vec3> scales;
  std::vector<Vec3> shears;
  /// The index of each point's prototype. They are doubles, since that is all that Maya's exporters read.
  std::vector<double> prototypes;
};

/// An instancer that Jostle has made.
struct Instancer {
  Path path;
  /// The transform of the node that stores its points.
  Path holder;
  /// The one child of each prototype.
  std::vector<Path> sources;
  InstancerPoints points;
};

struct Selected {
  /// Transforms and prims, the lead last.
  std::vector<Path> paths;
  bool has_components = false;
};

/// The unit that the artist works in.
struct LengthUnit {
  double centimetres = 1;
  std::string name = "cm";
};

class Host {
 public:
  virtual ~Host() = default;
  [[nodiscard]] virtual Vec3 up() const = 0;
  virtual std::vector<Shape> shapes() = 0;
  /// Throws InputError if there is no such thing.
  virtual std::shared_ptr<Object> open(const Path& path) = 0;
  /// False if something between the two does not inherit its parent's transform.
  virtual bool follows(const Path& shape, const Path& ancestor) = 0;
  /// The least that can be picked up with a shape: its transform, or for a prim its asset.
  virtual Path assetOf(const Path& shape) = 0;
  /// False for what the artist has put out of reach: a referenced display layer, or a prim that cannot be
  /// moved in its stage's edit target. An instancer's points are out of reach too.
  virtual bool isEditable(const Path& path) = 0;
  /// How many meshes, surfaces, instancers and stages a transform holds, the hidden ones too.
  virtual std::size_t countShapes(const Path& transform) = 0;
  /// Of the object sets with this name, in any namespace. None if there is no such set.
  virtual std::vector<Path> members(const std::string& set) = 0;
  /// If auto key is on, keys those of the "path.channel" plugs that have a curve. Null if it keyed none.
  virtual std::unique_ptr<Undoable> autoKey(std::span<const std::string> plugs) = 0;
  /// New siblings of the source, with its channels.
  virtual Copies copy(const Path& source, std::size_t count, Copying how) = 0;
  /// Deletes the transforms, with all that they hold.
  virtual std::unique_ptr<Undoable> remove(std::span<const Path> paths) = 0;
  /// Replaces the selection.
  virtual std::unique_ptr<Undoable> select(std::span<const Path> paths) = 0;
  [[nodiscard]] virtual LengthUnit lengthUnit() const = 0;
  virtual void warn(const std::string& message) = 0;
  /// Says how something went, where nothing is amiss.
  virtual void inform(const std::string& message) = 0;

  // What strewing and the audit ask as well. Only paintOf() takes a prim or an instancer's point.

  /// Returns the transform with this name, or an empty path. Throws InputError if the name means several
  /// nodes, or one that is not in the DAG.
  virtual Path find(const std::string& name) = 0;
  /// True for a transform that has no shape of its own.
  virtual bool isGroup(const Path& path) = 0;
  virtual bool isVisible(const Path& path) = 0;
  /// True if there is another path to the same transform.
  virtual bool isShared(const Path& path) = 0;
  /// False for a node that is locked, or comes from a referenced file.
  virtual bool canRemove(const Path& path) = 0;
  /// The meshes and surfaces that a transform would show if it and its ancestors were visible.
  virtual std::vector<Shape> shapesOf(const Path& transform) = 0;
  /// How common the artist has made a source. It is 1 unless they have said.
  virtual double weightOf(const Path& source) = 0;
  /// A share from 0 to 1 for each point of the shape's mesh, or none if it has no such colour set.
  virtual std::vector<double> paintOf(const Path& shape, const std::string& colour_set) = 0;
  /// Makes an empty group, which is at the top if `parent` is empty. A "#" in its name becomes a number.
  virtual Copies addGroup(const std::string& name, const Path& parent, bool is_visible) = 0;
  /// New children of the group, with the source's channels. Whatever the source is, they are not hidden,
  /// fixed or ignored, and have no fault marked as meant.
  virtual Copies instanceInto(const Path& source, std::size_t count, const Path& group) = 0;
  /// Makes an instancer in the group, out of Maya's own nodes alone.
  virtual Copies addInstancer(const Path& group, std::span<const Path> prototypes,
                              const InstancerPoints& points) = 0;
  /// Jostle's instancers at or beneath a transform. Throws InputError for one that a newer Jostle made.
  virtual std::vector<Instancer> instancersIn(const Path& transform) = 0;
  /// The stored text of each node that has faults marked as meant.
  virtual std::map<Path, std::string> meantTexts() = 0;
  virtual std::unique_ptr<Undoable> setMeantText(const Path& node, const std::string& text) = 0;
};

}  // namespace jostle::maya
