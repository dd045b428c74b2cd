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

std::vector<std::string_view> fields(std::string_view line, std::size_t count) {
  std::vector<std::string_view> parts = split(line, '\t');
  if (parts.size() != count) refuseReply();
  return parts;
}

template <class Number>
std::vector<Number> fromHex(std::string_view hex, std::size_t least = 0) {
  constexpr std::size_t kDigits = 2 * sizeof(Number);
  if (hex.size() % kDigits != 0 || hex.size() < least * kDigits) refuseReply();
  const auto digit = [&](std::size_t k) { return hex[k] <= '9' ? hex[k] - '0' : hex[k] - 'a' + 10; };
  std::vector<Number> numbers(hex.size() / kDigits);
  auto* bytes = reinterpret_cast<unsigned char*>(numbers.data());
  for (std::size_t k = 0; k < hex.size(); k += 2)
    bytes[k / 2] = static_cast<unsigned char>(16 * digit(k) + digit(k + 1));
  return numbers;
}

Matrix4 matrixIn(const std::vector<double>& numbers) {
  Values values{};
  std::copy_n(numbers.begin(), values.size(), values.begin());
  return toMatrix(values);
}

Vec3 pointIn(const std::vector<double>& numbers, std::size_t first) {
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
    const std::vector<std::string_view> parts = fields(reply, 2);
    return meshFrom(fromHex<float>(parts[0]), fromHex<int>(parts[1]));
  });
}

std::vector<Shape> UsdLink::shapes() {
  const std::string reply = call({"shapes"});
  std::unordered_map<std::string, Mesh> meshes;
  std::vector<Shape> shapes;
  for (const std::string_view line : split(reply, '\n')) {
    const std::vector<std::string_view> parts = fields(line, 4);
    const std::vector<double> numbers = fromHex<double>(parts[2], 18);
    const std::string serial(parts[1]);
    if (!meshes.contains(serial)) {
      meshes.emplace(serial, boxedMesh(pointIn(numbers, 12), pointIn(numbers, 15),
                                       [this, serial] { return readMesh(serial); }));
    }
    shapes.push_back({Path(parts[0]), matrixIn(numbers), meshes.at(serial), std::string(parts[3])});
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
  const std::vector<std::string_view> parts = fields(reply, 2);
  const std::vector<double> numbers = fromHex<double>(parts[1], 15);
  Node node;
  node.path = prim;
  node.world = matrixIn(numbers);
  node.pivot = pointIn(numbers, 12);
  return std::make_shared<Prim>(*this, parts[0], std::move(node));
}

}  // namespace jostle::maya
