#include "core/text.h"

#include <locale>
#include <sstream>

namespace jostle::maya {
namespace {

std::istringstream reader(const std::string& text) {
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  return in;
}

std::string digits(double number, int precision) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(precision);
  out << number;
  return out.str();
}

}  // namespace

std::string literal(std::string_view text) {
  constexpr std::string_view kSpecial = "\"\\\n\r\t", kSpelling = "\"\\nrt";
  std::string result = "\"";
  for (const char letter : text) {
    if (const std::size_t k = kSpecial.find(letter); k != std::string_view::npos) {
      result += {'\\', kSpelling[k]};
    } else if (static_cast<unsigned char>(letter) < ' ') {
      throw InputError("a name holds a control character");
    } else {
      result += letter;
    }
  }
  return result + '"';
}

std::string toText(std::span<const double> numbers) {
  std::string text;
  for (const double number : numbers) {
    const std::string brief = digits(number, 15);
    double read = 0;
    reader(brief) >> read;
    text += (text.empty() ? "" : " ") + (read == number ? brief : digits(number, 17));
  }
  return text;
}

Values valuesFromText(const std::string& text) {
  std::istringstream in = reader(text);
  Values values{};
  for (double& value : values) in >> value;
  std::string more;
  if (in.fail() || in >> more) throw InputError('"' + text + "\" is not twelve numbers");
  return values;
}

}  // namespace jostle::maya
