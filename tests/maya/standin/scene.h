// The stand-in's scene: nodes, attributes, plugs and paths as plain data, and the edits to them.
//
// The stand-in is our reading of Maya's reference, and is not Maya. It works in centimetres, radians and
// seconds, with row vectors. Each edit here notes its own undoing in the current Recording, if there is one.
// Nodes and attributes keep their addresses until `restart`, even when they have been deleted.
#pragma once

#include <maya/MFn.h>
#include <maya/MFnAttribute.h>
#include <maya/MFnData.h>
#include <maya/MMatrix.h>
#include <maya/MPxNode.h>
#include <maya/MVector.h>

#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace standin {

/// Ends the process with a message. It is for what is not modelled, and for what the reference forbids.
[[noreturn]] void refuse(const std::string& what);

/// Stands for an object that only Maya can make, and whose modelled functions never look inside it.
template <class Class>
Class& opaque() {
  alignas(64) static std::array<char, 1024> bytes{};
  return *reinterpret_cast<Class*>(bytes.data());
}

/// Whatever an MObject can refer to.
struct Entity : std::enable_shared_from_this<Entity> {
  explicit Entity(std::set<MFn::Type> its_kinds = {}) : kinds(std::move(its_kinds)) {}
  virtual ~Entity() = default;
  [[nodiscard]] bool is(MFn::Type kind) const { return kinds.contains(kind); }
  std::set<MFn::Type> kinds;
};

struct MatrixData : Entity {
  explicit MatrixData(const MMatrix& value) : Entity({MFn::kMatrixData}), matrix(value) {}
  MMatrix matrix;
};

struct NumbersData : Entity {
  explicit NumbersData(std::vector<double> all) : Entity({MFn::kDoubleArrayData}), numbers(std::move(all)) {}
  std::vector<double> numbers;
};

struct VectorsData : Entity {
  explicit VectorsData(std::vector<MVector> all) : Entity({MFn::kVectorArrayData}), vectors(std::move(all)) {}
  std::vector<MVector> vectors;
};

/// A string, or an array of them.
struct TextData : Entity {
  explicit TextData(std::vector<std::string> all) : Entity({MFn::kStringData}), words(std::move(all)) {}
  std::vector<std::string> words;
};

/// The named arrays that an instancer takes.
struct ArraysData : Entity {
  ArraysData() : Entity({MFn::kDynArrayAttrsData}) {}
  std::map<std::string, std::vector<MVector>> vectors;
  std::map<std::string, std::vector<double>> numbers;
};

struct Polygons {
  std::vector<float> points{};
  /// A face's corners end with those of its holes.
  std::vector<int> counts{}, corners{};
  std::vector<float> u{}, v{};
  std::vector<int> uv_counts{}, uv_ids{};
  /// As MFnMesh::getHoles gives them.
  std::vector<int> holes{}, hole_corners{};
  /// A grey for each point, by the name of its colour set.
  std::map<std::string, std::vector<float>> colour_sets{};
  /// Each has its lower point first.
  std::set<std::pair<int, int>> hard_edges{};
  /// One for each corner, if the normals are locked.
  std::vector<MVector> locked_normals{};
};

struct MeshData : Entity, Polygons {
  explicit MeshData(Polygons polygons = {}) : Entity({MFn::kMeshData}), Polygons(std::move(polygons)) {}
};

/// A curve of degree one in the world. A closed one repeats its first point.
struct CurveData : Entity {
  explicit CurveData(std::vector<MVector> all) : Entity({MFn::kNurbsCurveData}), points(std::move(all)) {}
  std::vector<MVector> points;
};

struct Value {
  double number = 0;
  std::shared_ptr<Entity> data{};
};

Value matrixValue(const MMatrix& matrix);
/// A value with no data is the identity.
MMatrix matrixIn(const Value& value);

struct Attribute : Entity {
  enum Type { kDouble, kBool, kInt, kEnum, kDistance, kAngle, kTime, kMatrix, kTyped, kCompound };
  Attribute(std::string long_name, std::string short_name, Type its_type, double usual = 0);
  /// The array that this is, or is a child of, if there is one. Arrays do not nest.
  [[nodiscard]] Attribute* array();

  std::string name, brief;
  Type type;
  double initial, least = -HUGE_VAL, most = HUGE_VAL;
  MFnData::Type data_type = MFnData::kInvalid;
  bool is_array = false, storable = true, writable = true, keyable = false, hidden = false, builds = false;
  /// It is computed from others, which name it in `affects`.
  bool is_output = false;
  MFnAttribute::DisconnectBehavior on_disconnect = MFnAttribute::kNothing;
  Attribute* parent = nullptr;
  std::vector<std::shared_ptr<Attribute>> children;
  std::vector<Attribute*> affects;
};

struct Node;

struct Plug {
  Node* node = nullptr;
  Attribute* attribute = nullptr;
  /// The logical index in the attribute's array, or -1.
  int index = -1;
  [[nodiscard]] std::string name() const;
  friend bool operator==(const Plug&, const Plug&) = default;
  friend bool operator<(const Plug& a, const Plug& b) {
    return std::tie(a.node, a.attribute, a.index) < std::tie(b.node, b.attribute, b.index);
  }
};

struct NodeType {
  std::string name;
  std::set<MFn::Type> kinds{};
  /// Children are listed too.
  std::vector<std::shared_ptr<Attribute>> attributes{};
  /// Gives an output of one of Maya's own types.
  std::function<Value(const Plug&)> compute{};
  /// The rest are for a plug-in's type.
  unsigned id = 0;
  void* (*create)() = nullptr;
  std::string classification{};

  [[nodiscard]] Attribute* find(const std::string& long_or_short) const;
  /// Returns false if a name of the attribute, or of a child, is taken.
  bool add(const std::shared_ptr<Attribute>& attribute);
};

/// What a plug-in's node has computed in one context.
struct Outputs {
  std::map<Plug, Value> values;
  std::set<Attribute*> clean;
};

/// From the top down, without the world.
using Path = std::vector<Node*>;

/// An entry of a selection list or a set. The path is empty unless the node is in the DAG.
struct Item {
  Node* node = nullptr;
  Path path{};
  bool has_components = false;
  Plug plug{};
  friend bool operator==(const Item&, const Item&) = default;
};

struct Node : Entity {
  std::shared_ptr<NodeType> type;
  std::string name;
  /// A deleted node is out of the scene, but is alive for as long as undo can bring it back.
  bool in_scene = false, alive = true;
  bool is_referenced = false;
  std::vector<Node*> parents, children;
  std::map<Plug, Value> values;
  /// What has been written over a connection, until its source next changes.
  std::map<Plug, Value> held;
  std::map<Plug, Plug> sources;
  std::multimap<Plug, Plug> destinations;
  std::map<Attribute*, std::set<int>> elements;
  std::set<Plug> locked;
  Outputs outputs;
  std::unique_ptr<MPxNode> user;
  /// An animation curve's values by their times. It is linear between them.
  std::map<double, double> keys;
  std::vector<Item> members;
};

// node_types.cpp

/// Makes one of Maya's own types, or returns null. A static `BuiltIn` in any file adds a type.
std::shared_ptr<NodeType> builtInType(const std::string& name);
struct BuiltIn {
  BuiltIn(const std::string& name, std::function<NodeType()> make);
};
NodeType dagType(const std::string& name, std::set<MFn::Type> kinds);
NodeType transformType(const std::string& name, std::set<MFn::Type> kinds);
Attribute* addAttribute(NodeType& type, const std::string& name, Attribute::Type kind, double initial = 0);
Attribute* addOutput(NodeType& type, const std::string& name, Attribute::Type kind);

// transforms.cpp

MMatrix eulerMatrix(const MVector& radians, int order = 0);
MMatrix localMatrix(Node* node);
MMatrix worldMatrix(const Path& path);
/// What MDagPath::exclusiveMatrix gives.
MMatrix parentMatrix(const Path& path);

// dag.cpp

/// A number is added to a name that is taken. A DAG node with no parent goes under the world.
Node* createNode(const std::string& type, const std::string& name, Node* parent = nullptr);
/// Its descendants go too, but for those that have another parent.
void deleteNode(Node* node);
void addChild(Node* parent, Node* child);
void removeChild(Node* parent, Node* child);
/// Frees a node that nothing can bring back.
void destroy(Node* node);
std::vector<Path> pathsTo(Node* node);
/// `top` and then all that is beneath it, depth first.
std::vector<Path> pathsFrom(const Path& top);
bool isValid(const Path& path);
std::string fullName(const Path& path);
/// Takes a name, a partial path or a pattern, with an optional attribute or component.
std::vector<Item> matching(const std::string& pattern);
/// Each of these three refuses unless the name means exactly one thing.
Item item(const std::string& name);
Node* node(const std::string& name);
/// As in "cube.translateX", "school.repellers[2].repellerMatrix" or "cube.worldMatrix[0]".
Plug plug(const std::string& name);
Plug plug(Node* node, const std::string& attribute);
void select(const std::vector<Item>& items);

// api_dressing.cpp

std::vector<Node*> setsOf(Node* member);
void setMembers(Node* set, const std::vector<Item>& members);

// graph.cpp

/// Evaluates the plug in this thread's context.
Value read(const Plug& plug);
double number(Node* node, const std::string& attribute);
/// Returns false for a locked plug.
bool write(const Plug& plug, const Value& value);
/// Throws MelError if a plug-in's node does not allow the connection.
void connect(const Plug& source, const Plug& destination);
void disconnect(const Plug& destination);
/// Follows a connection to the plug's parent too.
std::optional<Plug> sourceOf(const Plug& plug);
bool isLocked(const Plug& plug);
/// Marks all that follows from the plug as out of date, and sends the dirty messages.
void dirty(const Plug& plug);
/// The curve that drives the plug, or null.
Node* curveOf(const Plug& plug);
/// Makes a curve if the plug has none.
void setKey(const Plug& keyed, double seconds, double value);
void setTime(double seconds);

/// While one lives, its thread evaluates at this time, and shares no result with any other context.
class TimedContext {
 public:
  explicit TimedContext(double seconds);
  TimedContext(const TimedContext&) = delete;
  TimedContext& operator=(const TimedContext&) = delete;
  ~TimedContext();

  double time;
  std::map<Node*, Outputs> outputs;

 private:
  TimedContext* outer_;
};

/// The time, and a node's results, in this thread's context.
double contextTime();
Outputs& outputsOf(Node* node);

// api_compute.cpp

/// Calls `compute` of a plug-in's node.
void computePlug(const Plug& plug);
/// Asks the destination's node, if it is a plug-in's.
bool isLegalConnection(const Plug& source, const Plug& destination);
/// The node whose `compute` this thread is in, or null.
Node* computing();

// polygons.cpp

/// One step of Catmull and Clark's subdivision.
Polygons subdivided(const Polygons& mesh);
/// Three corners for each triangle. It refuses a face that is not convex.
std::vector<int> fans(const Polygons& mesh);

}  // namespace standin
