#include "core/usd_link.h"

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace jostle::maya {
namespace {

[[noreturn]] void refuseReply() {
  throw InputError("Jostle's scripts do not match its plug-in; install it again");
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

template <std::size_t Count>
std::array<std::string_view, Count> fields(std::string_view line) {
  std::array<std::string_view, Count> parts;
  for (std::size_t k = 0; k < Count; ++k) {
    const std::size_t end = line.find('\t');
    if ((end == std::string_view::npos) != (k + 1 == Count)) refuseReply();
    parts[k] = line.substr(0, end);
    line.remove_prefix(std::min(parts[k].size() + 1, line.size()));
  }
  return parts;
}

void readHex(std::string_view hex, std::span<std::byte> bytes) {
  if (hex.size() != 2 * bytes.size()) refuseReply();
  // Letters have the bit of 64 set and figures do not. A branch here would be mispredicted half the time.
  const auto digit = [&](std::size_t k) {
    const auto code = static_cast<unsigned char>(hex[k]);
    return (code & 15U) + 9U * (code >> 6U);
  };
  for (std::size_t k = 0; k < bytes.size(); ++k)
    bytes[k] = static_cast<std::byte>(16 * digit(2 * k) + digit(2 * k + 1));
}

template <class Number>
std::vector<Number> listFromHex(std::string_view hex) {
  std::vector<Number> numbers(hex.size() / (2 * sizeof(Number)));
  readHex(hex, std::as_writable_bytes(std::span(numbers)));
  return numbers;
}

template <std::size_t Count>
std::array<double, Count> doublesFromHex(std::string_view hex) {
  std::array<double, Count> numbers{};
  readHex(hex, std::as_writable_bytes(std::span(numbers)));
  return numbers;
}

Matrix4 matrixIn(std::span<const double> numbers) {
  Values values{};
  std::copy_n(numbers.begin(), values.size(), values.begin());
  return toMatrix(values);
}

Vec3 pointIn(std::span<const double> numbers, std::size_t first) {
  return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

}  // namespace

class UsdLink::Prim : public Object {
 public:
  Prim(UsdLink& link, std::string_view token, Node node)
      : link_(link), closed_(link.closed_), token_(token), node_(std::move(node)) {}
  Prim(const Prim&) = delete;
  Prim& operator=(const Prim&) = delete;
  Prim(Prim&&) = delete;
  Prim& operator=(Prim&&) = delete;
  ~Prim() override { *closed_ += token_ + ' '; }

  [[nodiscard]] const Node& node() const override { return node_; }
  void write(const Values& values) override { link_.call({"write", token_, toText(values)}); }
  void restore() override { link_.call({"restore", token_}); }

 private:
  UsdLink& link_;
  std::shared_ptr<std::string> closed_;
  std::string token_;
  Node node_;
};

std::string UsdLink::call(std::initializer_list<std::string_view> arguments) {
  std::string source;
  for (const std::string_view argument : arguments)
    source += (source.empty() ? "" : ", ") + literal(argument);
  std::string reply = transport_(source);
  if (reply.starts_with('!')) throw InputError(reply.substr(1));
  return reply;
}

Mesh UsdLink::readMesh(const std::string& serial) {
  return cache_.get(Fingerprint().add(std::span(serial.data(), serial.size())), [&] {
    const std::string reply = call({"mesh", serial});
    const auto [points, triangles] = fields<2>(reply);
    return meshFrom(listFromHex<float>(points), listFromHex<int>(triangles));
  });
}

std::vector<Shape> UsdLink::shapes() {
  const std::string reply = call({"shapes"});
  const std::vector<std::string_view> lines = split(reply, '\n');
  std::unordered_map<std::string_view, Mesh> meshes;
  std::vector<Shape> shapes;
  shapes.reserve(lines.size());
  for (const std::string_view line : lines) {
    const std::array<std::string_view, 4> parts = fields<4>(line);
    const std::array<double, 18> numbers = doublesFromHex<18>(parts[2]);
    auto mesh = meshes.find(parts[1]);
    if (mesh == meshes.end()) {
      const auto source = [this, serial = std::string(parts[1])] { return readMesh(serial); };
      mesh = meshes.emplace(parts[1], boxedMesh(pointIn(numbers, 12), pointIn(numbers, 15), source)).first;
    }
    shapes.push_back({Path(parts[0]), matrixIn(numbers), mesh->second, std::string(parts[3])});
  }
  return shapes;
}

std::vector<Path> UsdLink::movable(const Path& prim) {
  const std::string reply = call({"movable", prim});
  const std::vector<std::string_view> paths = split(reply, '\n');
  return {paths.begin(), paths.end()};
}

std::shared_ptr<Object> UsdLink::open(const Path& prim) {
  const std::string reply = call({"open", prim, std::exchange(*closed_, {})});
  const std::array<std::string_view, 2> parts = fields<2>(reply);
  const std::array<double, 15> numbers = doublesFromHex<15>(parts[1]);
  Node node;
  node.path = prim;
  node.world = matrixIn(numbers);
  node.pivot = pointIn(numbers, 12);
  return std::make_shared<Prim>(*this, parts[0], std::move(node));
}

}  // namespace jostle::maya
