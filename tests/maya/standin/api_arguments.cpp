// Commands' syntax, and the parsing of their arguments.
#include <maya/MArgDatabase.h>

#include <algorithm>
#include <cstdlib>

#include "standin/api.h"

using namespace standin;

namespace {

struct Parsed {
  Syntax syntax;
  bool edit = false, query = false;
  /// By the flag's long name, the arguments of each use.
  std::map<std::string, std::vector<std::vector<Word>>> uses{};
  Words objects{};
};

Parsed& parsedIn(const MArgParser& parser) { return stateAt<Parsed>(parser.apiData); }

std::optional<double> numberOf(const std::string& text, MSyntax::MArgType type) {
  if (type == MSyntax::kBoolean && (text == "true" || text == "on" || text == "yes")) return 1;
  if (type == MSyntax::kBoolean && (text == "false" || text == "off" || text == "no")) return 0;
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return text.empty() || *end != '\0' ? std::nullopt : std::optional(value);
}

void parse(Parsed& parsed, const std::vector<Word>& words) {
  Line line{words};
  parsed.edit = parsed.syntax.edits && (line.flag("-edit") || line.flag("-e"));
  parsed.query = parsed.syntax.queries && (line.flag("-query") || line.flag("-q"));
  for (auto word = line.words.begin(); word != line.words.end(); ++word) {
    if (!word->isFlag()) {
      parsed.objects.push_back(word->text);
      continue;
    }
    const Flag* flag = parsed.syntax.find(word->text);
    if (flag == nullptr) throw MelError("Invalid flag: " + word->text);
    if (!flag->multi && parsed.uses.contains(flag->name)) throw MelError("Flag used twice: " + word->text);
    std::vector<Word>& values = parsed.uses[flag->name].emplace_back();
    for (std::size_t k = 0; !parsed.query && k < flag->types.size(); ++k) {
      if (++word == line.words.end() || word->isFlag() ||
          (flag->types[k] != MSyntax::kString && !numberOf(word->text, flag->types[k])))
        throw MelError("Invalid argument for the flag -" + flag->name);
      values.push_back(*word);
    }
  }
  const std::size_t fixed = parsed.syntax.arguments.size();
  if (parsed.objects.size() < fixed + parsed.syntax.least_objects)
    throw MelError("Too few objects or values.");
  if (parsed.objects.size() > fixed && !parsed.syntax.takes_objects)
    throw MelError("Too many objects or values.");
}

const Flag& flagOf(const MArgParser& parser, const char* name) {
  const Flag* flag = parsedIn(parser).syntax.find(name);
  if (flag == nullptr) refuse(std::string("a question about the flag ") + name + ", which the syntax lacks");
  return *flag;
}

const std::string& argumentOf(const MArgParser& parser, const char* name, unsigned index,
                              MSyntax::MArgType type) {
  const Flag& flag = flagOf(parser, name);
  if (!parser.isFlagSet(name) || parsedIn(parser).query || index >= flag.types.size() ||
      flag.types[index] != type)
    refuse("an argument of -" + flag.name + " that was not given, or is of another type");
  return parsedIn(parser).uses.at(flag.name)[0][index].text;
}

double numberArgument(const MArgParser& parser, const char* name, unsigned index, MSyntax::MArgType type,
                      MStatus* status) {
  return ok(status, numberOf(argumentOf(parser, name, index, type), type).value());
}

}  // namespace

Flag* Syntax::find(std::string name) {
  if (name.starts_with('-')) name.erase(0, 1);
  const auto found = std::find_if(flags.begin(), flags.end(),
                                  [&](const Flag& one) { return one.name == name || one.brief == name; });
  return found == flags.end() ? nullptr : &*found;
}

Syntax& standin::syntaxIn(const MSyntax& syntax) { return stateAt<Syntax>(syntax.apiData); }
MSyntax standin::wrap(Syntax& syntax) { return {static_cast<void*>(&syntax)}; }

MSyntax::MSyntax() : fOwn(true), apiData(new Syntax) {}
MSyntax::MSyntax(void* syntax) : fOwn(false), apiData(syntax) {}
MSyntax::MSyntax(const MSyntax& other) : fOwn(true), apiData(new Syntax(syntaxIn(other))) {}
MSyntax::~MSyntax() {
  if (fOwn) delete &syntaxIn(*this);
}

/// A failure here would go unnoticed in the plug-in, so it is refused.
MStatus MSyntax::addFlag(const char* brief, const char* name, MArgType a, MArgType b, MArgType c, MArgType d,
                         MArgType e, MArgType f) {
  Syntax& syntax = syntaxIn(*this);
  const auto bare = [](const char* text) { return std::string(text + (*text == '-' ? 1 : 0)); };
  Flag flag{bare(name), bare(brief), {a, b, c, d, e, f}};
  std::erase(flag.types, kNoArg);
  if (flag.brief.empty() || flag.brief.size() > 3 || flag.name.size() < 4 || flag.brief == "e" ||
      flag.brief == "q" || syntax.find(name) != nullptr || syntax.find(brief) != nullptr)
    refuse("the flag -" + flag.name + " (-" + flag.brief +
           "), whose names are taken or of the wrong lengths");
  syntax.flags.push_back(flag);
  return MS::kSuccess;
}

MStatus MSyntax::makeFlagMultiUse(const char* name) {
  Flag* flag = syntaxIn(*this).find(name);
  if (flag == nullptr) refuse(std::string("several uses of the flag ") + name + ", which the syntax lacks");
  flag->multi = true;
  return MS::kSuccess;
}

MStatus MSyntax::addArg(MArgType type) {
  syntaxIn(*this).arguments.push_back(type);
  return MS::kSuccess;
}

MStatus MSyntax::setObjectType(MObjectFormat format, unsigned least) {
  if (format != kNone && format != kStringObjects) refuse("objects that are not strings");
  syntaxIn(*this).takes_objects = format == kStringObjects;
  syntaxIn(*this).least_objects = least;
  return MS::kSuccess;
}

void MSyntax::enableEdit(bool on) { syntaxIn(*this).edits = on; }
void MSyntax::enableQuery(bool on) { syntaxIn(*this).queries = on; }

std::vector<Word>& standin::wordsIn(const MArgList& list) {
  return stateAt<std::vector<Word>>(list.fArgList);
}

MArgList standin::wrap(const std::vector<Word>& words) {
  MArgList list;
  wordsIn(list) = words;
  return list;
}

STANDIN_OWNS(MArgList, fArgList, std::vector<Word>)
unsigned MArgList::length(MStatus* status) const {
  return ok(status, static_cast<unsigned>(wordsIn(*this).size()));
}
MString MArgList::asString(unsigned index, MStatus* status) const {
  return ok(status, wordsIn(*this).at(index).text.c_str());
}
double MArgList::asDouble(unsigned index, MStatus* status) const {
  return ok(status, numberOf(wordsIn(*this).at(index).text, MSyntax::kDouble).value());
}
MStatus MArgList::addArg(const MString& text) {
  wordsIn(*this).push_back({textOf(text), true});
  return MS::kSuccess;
}

MArgParser::MArgParser(const MSyntax& syntax, const MArgList& arguments, MStatus* status)
    : apiData(new Parsed{syntaxIn(syntax)}) {
  try {
    parse(parsedIn(*this), wordsIn(arguments));
    report(status, true);
  } catch (const MelError& error) {
    maya().errors.emplace_back(error.what());
    report(status, false);
  }
}
MArgParser::MArgParser(const MArgParser& other) : apiData(new Parsed(parsedIn(other))) {}
MArgParser::~MArgParser() { delete &parsedIn(*this); }
MArgDatabase::MArgDatabase(const MSyntax& syntax, const MArgList& arguments, MStatus* status)
    : MArgParser(syntax, arguments, status) {}
MArgDatabase::~MArgDatabase() = default;

bool MArgParser::isEdit(MStatus* status) const { return ok(status, parsedIn(*this).edit); }
bool MArgParser::isQuery(MStatus* status) const { return ok(status, parsedIn(*this).query); }
bool MArgParser::isFlagSet(const char* flag, MStatus* status) const {
  return ok(status, numberOfFlagUses(flag) > 0);
}
unsigned MArgParser::numberOfFlagsUsed() const { return static_cast<unsigned>(parsedIn(*this).uses.size()); }
unsigned MArgParser::numberOfFlagUses(const char* flag) const {
  const auto found = parsedIn(*this).uses.find(flagOf(*this, flag).name);
  return found == parsedIn(*this).uses.end() ? 0 : static_cast<unsigned>(found->second.size());
}
bool MArgParser::flagArgumentBool(const char* flag, unsigned index, MStatus* status) const {
  return numberArgument(*this, flag, index, MSyntax::kBoolean, status) != 0;
}
int MArgParser::flagArgumentInt(const char* flag, unsigned index, MStatus* status) const {
  return static_cast<int>(numberArgument(*this, flag, index, MSyntax::kLong, status));
}
double MArgParser::flagArgumentDouble(const char* flag, unsigned index, MStatus* status) const {
  return numberArgument(*this, flag, index, MSyntax::kDouble, status);
}
MDistance MArgParser::flagArgumentMDistance(const char* flag, unsigned index, MStatus* status) const {
  return {numberArgument(*this, flag, index, MSyntax::kDistance, status), MDistance::uiUnit()};
}
MAngle MArgParser::flagArgumentMAngle(const char* flag, unsigned index, MStatus* status) const {
  return {numberArgument(*this, flag, index, MSyntax::kAngle, status), MAngle::uiUnit()};
}
MString MArgParser::flagArgumentString(const char* flag, unsigned index, MStatus* status) const {
  return ok(status, argumentOf(*this, flag, index, MSyntax::kString).c_str());
}
MStatus MArgParser::getFlagArgumentList(const char* flag, unsigned use, MArgList& list) const {
  if (use >= numberOfFlagUses(flag)) return MS::kFailure;
  for (const Word& word : parsedIn(*this).uses.at(flagOf(*this, flag).name)[use])
    wordsIn(list).push_back(word);
  return MS::kSuccess;
}
MString MArgParser::commandArgumentString(unsigned index, MStatus* status) const {
  if (index >= parsedIn(*this).syntax.arguments.size()) refuse("a command's argument that its syntax lacks");
  return ok(status, parsedIn(*this).objects.at(index).c_str());
}
MStatus MArgParser::getObjects(MStringArray& names) const {
  const Parsed& parsed = parsedIn(*this);
  names = wrap(Words(parsed.objects.begin() + std::ssize(parsed.syntax.arguments), parsed.objects.end()));
  return MS::kSuccess;
}
