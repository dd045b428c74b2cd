// As much of MEL as the plug-in writes: commands, flags, numbers and string literals.
#include <algorithm>
#include <cctype>
#include <charconv>

#include "standin/application.h"

namespace standin {
namespace {

/// Leaves `at` after the closing quote.
std::string readLiteral(const std::string& source, std::size_t& at) {
  constexpr std::string_view kSpelling = "\"\\nrt", kMeaning = "\"\\\n\r\t";
  std::string text;
  for (++at; at < source.size() && source[at] != '"' && source[at] != '\n'; ++at) {
    if (source[at] != '\\') {
      text += source[at];
    } else if (const std::size_t k = kSpelling.find(source[++at]); k != std::string_view::npos) {
      text += kMeaning[k];
    } else {
      refuse("an unknown escape in " + source);
    }
  }
  if (at >= source.size() || source[at++] != '"') refuse("an unterminated string in " + source);
  return text;
}

std::vector<std::vector<Word>> statementsOf(const std::string& source) {
  std::vector<std::vector<Word>> statements(1);
  for (std::size_t at = 0; at < source.size();) {
    if (source[at] == '"') {
      statements.back().push_back({readLiteral(source, at), true});
    } else if (source[at] == ';' || source[at] == ' ' || source[at] == '\n') {
      if (source[at++] == ';') statements.emplace_back();
    } else {
      const std::size_t end = std::min(source.find_first_of(" \n;\"", at), source.size());
      const std::string word = source.substr(at, end - at);
      if (word.find_first_of("`$(){}") != std::string::npos) refuse("the MEL " + source);
      statements.back().push_back({word});
      at = end;
    }
  }
  return statements;
}

Words executeOne(const std::vector<Word>& words) {
  const std::string& name = words[0].text;
  Line line{{words.begin() + 1, words.end()}};
  if (const auto own = maya().commands.find(name); own != maya().commands.end())
    return runCommand(own->second, line.words);
  const auto found = maya().mel.find(name);
  if (found == maya().mel.end()) refuse("the MEL command " + name);
  Words result = found->second(line);
  if (!line.words.empty()) refuse("the argument " + line.words[0].text + " of the MEL command " + name);
  return result;
}

}  // namespace

bool Word::isFlag() const {
  return !quoted && text.size() > 1 && text[0] == '-' && std::isalpha(text[1]) != 0;
}

bool Line::flag(const std::string& name) {
  return std::erase_if(words, [&](const Word& word) { return word.isFlag() && word.text == name; }) > 0;
}

std::optional<std::string> Line::value(const std::string& flag_name) {
  const auto found = std::find_if(words.begin(), words.end(),
                                  [&](const Word& word) { return word.isFlag() && word.text == flag_name; });
  if (found == words.end()) return std::nullopt;
  if (found + 1 == words.end()) throw MelError("The flag " + flag_name + " needs a value.");
  std::string text = found[1].text;
  words.erase(found, found + 2);
  return text;
}

Words Line::objects() {
  Words found;
  for (const Word& word : words) {
    if (!word.isFlag()) found.push_back(word.text);
  }
  std::erase_if(words, [](const Word& word) { return !word.isFlag(); });
  return found;
}

std::string toWord(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

std::map<std::string, MelCommand>& melCommands() {
  static std::map<std::string, MelCommand> all;
  return all;
}

Mel::Mel(const std::string& name, MelCommand command) {
  if (!melCommands().emplace(name, std::move(command)).second) refuse("a second MEL command called " + name);
}

Words execute(const std::string& source) {
  requireMainThread("the MEL " + source);
  maya().mel_lines.push_back(source);
  Words result;
  for (const std::vector<Word>& words : statementsOf(source)) {
    if (!words.empty()) result = executeOne(words);
  }
  return result;
}

Words run(const std::string& source) {
  Steps steps;
  const Recording recording(&steps);
  try {
    Words result = execute(source);
    enqueue(std::move(steps));
    return result;
  } catch (const MelError&) {
    enqueue(std::move(steps));
    throw;
  }
}

}  // namespace standin
