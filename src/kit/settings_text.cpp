#include "kit/settings_text.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <utility>

namespace jostle {
namespace {

/// Any decimal of this many digits comes back from a double, and any double from two digits more.
constexpr int kPlainDigits = std::numeric_limits<double>::digits10;
constexpr int kExactDigits = std::numeric_limits<double>::max_digits10;

/// A host may have set a locale whose decimal point is a comma, so both ways use the classic one.
std::pair<std::string, double> roundedTo(int digits, double value) {
  std::stringstream stream;
  stream.imbue(std::locale::classic());
  stream << std::setprecision(digits) << value;
  double read = 0;
  stream >> read;
  return {stream.str(), read};
}

std::string numberText(double value) {
  if (value == 0 && std::signbit(value)) return "-0.0";  // TOML takes -0 for a whole number, with no sign
  for (int digits = kPlainDigits;; ++digits) {
    const auto [text, read] = roundedTo(digits, value);
    if (read == value || digits == kExactDigits) return text;
  }
}

std::string quotedText(std::string_view text) {
  std::ostringstream quoted;
  quoted << '"' << std::hex << std::setfill('0');
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < ' ' || code == '\x7f') {
      quoted << "\\u00" << std::setw(2) << unsigned{code};
    } else {
      quoted << (letter == '"' || letter == '\\' ? "\\" : "") << letter;
    }
  }
  return quoted.str() + '"';
}

std::string listText(const std::vector<std::string>& entries) {
  std::string text;
  for (const std::string& entry : entries) text += (text.empty() ? "" : ", ") + entry;
  return "[" + text + "]";
}

std::string valueText(const ControlValue& value) {
  if (const auto* on = std::get_if<bool>(&value)) return *on ? "true" : "false";
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return std::to_string(*whole);
  if (const auto* text = std::get_if<std::string>(&value)) return quotedText(*text);
  if (const auto* point = std::get_if<Vec3>(&value))
    return listText({numberText(point->x), numberText(point->y), numberText(point->z)});
  return numberText(toNumber(value));
}

/// Returns a control's value as the command line takes it, where a choice goes by its name.
template <class Settings>
ControlValue settingOf(const ControlTable<Settings>& table, const Settings& settings, std::string_view name) {
  ControlValue value = table.get(settings, name);
  const ControlSpec& spec = table.spec(name);
  if (spec.kind != ControlKind::kChoice) return value;
  return std::string(spec.choices.at(static_cast<std::size_t>(toNumber(value))).name);
}

}  // namespace

void SettingsText::heading(std::string_view words) { heading_ = "\n# " + std::string(words) + "\n"; }

void SettingsText::line(const std::string& name, const std::string& value) {
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos)
    throw InputError("there is no setting called " + quotedText(name));
  if (!names_.insert(name).second) throw InputError("the setting " + name + " is given twice");
  text_ += std::exchange(heading_, {}) + name + " = " + value + "\n";
}

void SettingsText::set(const std::string& name, const ControlValue& value) {
  if (!std::holds_alternative<std::monostate>(value)) line(name, valueText(value));
}

void SettingsText::setList(const std::string& name, const std::vector<ControlValue>& values) {
  Words entries(values.size());
  std::transform(values.begin(), values.end(), entries.begin(), valueText);
  if (!entries.empty()) line(name, listText(entries));
}

void SettingsText::rows(const std::string& name, const Words& entries) {
  std::string lines;
  for (const std::string& entry : entries) lines += "  " + entry + ",\n";
  if (!entries.empty()) line(name, entries.size() == 1 ? listText(entries) : "[\n" + lines + "]");
}

void SettingsText::table(std::string_view name) {
  text_ += "\n[[" + std::string(name) + "]]\n";
  heading_.clear();
  names_.clear();
}

/// The command line divides a frame by the rate. Where no frame gives these very seconds, they are written.
std::string SettingsText::timeText(double seconds) const {
  for (int digits = kPlainDigits; digits <= kExactDigits; ++digits) {
    const double frame = roundedTo(digits, seconds * fps_).second;
    if (frame / fps_ == seconds) return numberText(frame);
  }
  return quotedText(numberText(seconds) + " s");
}

void SettingsText::times(const std::string& name, const std::vector<double>& seconds) {
  Words entries;
  for (const double time : seconds) entries.push_back(timeText(time));
  if (!entries.empty()) line(name, listText(entries));
}

SettingsText::Words SettingsText::keyRows(const Keys<Vec3>& keys) const {
  Words entries;
  for (std::size_t k = 0; k < keys.times.size(); ++k) {
    const Vec3 at = keys.values[k];
    entries.push_back(
        listText({timeText(keys.times[k]), numberText(at.x), numberText(at.y), numberText(at.z)}));
  }
  return entries;
}

void SettingsText::controls(const ShotDescription& shot) {
  // A control's first key stands in for its setting, so a single key is written as the setting alone.
  Words keyed;
  Words entries;
  for (const auto& [control, keys] : shot.keys) {
    if (keys.times.size() < 2) continue;
    const std::string& name = keyed.emplace_back(specOf(control).name);
    for (std::size_t k = 0; k < keys.times.size(); ++k)
      entries.push_back(listText({quotedText(name), timeText(keys.times[k]), numberText(keys.values[k])}));
  }
  std::string_view group;
  for (const ControlSpec& spec : schoolControls().specs()) {
    if (std::exchange(group, spec.group) != spec.group) heading(group);
    // The number of threads suits one machine, and changes no fish.
    const bool is_saved = (spec.hosts & kCommandLine) != 0 && std::string_view(spec.name) != "threads";
    if (is_saved && std::find(keyed.begin(), keyed.end(), spec.name) == keyed.end())
      set(spec.name, settingOf(schoolControls(), shot.settings, spec.name));
  }
  heading("Keyed controls: the control, a frame and a value");
  rows("key", entries);
}

void SettingsText::direction(const ShotDescription& shot) {
  heading("Direction");
  line("start_frame", timeText(shot.settings.start_time));
  times("burst", shot.bursts.times);
  if (!shot.bursts.times.empty()) set("burst_spread", shot.bursts.spread);

  Words shapes;
  int meshes = 0;
  for (const SchoolShape& shape : shot.shapes.values) {
    const ControlValue name = shape.kind == ShapeKind::kMesh ? "saved mesh " + std::to_string(++meshes)
                                                             : settingOf(shapeControls(), shape, "shape");
    shapes.push_back(listText({timeText(shot.shapes.times[shapes.size()]), valueText(name)}));
  }
  rows("shape", shapes);

  heading("The line to swim along");
  if (!shot.path.empty()) set("closed", shot.closed);
  Words path(shot.path.size());
  std::transform(shot.path.begin(), shot.path.end(), path.begin(), valueText);
  rows("path", path);

  heading("The locator: a frame, x, y and z");
  rows("target", keyRows(shot.target));
}

void SettingsText::tables(const ShotDescription& shot) {
  for (const Repeller& repeller : shot.repellers) {
    table("repellers");
    set("radius", repeller.radius);
    set("startle", repeller.startle);
    rows("keys", keyRows(repeller.position));
  }
  for (const auto& [fish, changes] : shot.overrides) {
    table("overrides");
    set("id", fish);
    for (const ControlSpec& spec : overrideControls().specs())
      set(spec.name, settingOf(overrideControls(), changes, spec.name));
    times("leaps", changes.leaps);
    rows("marks", keyRows(changes.marks));
    rows("target", keyRows(changes.target));
  }
}

void SettingsText::describe(const ShotDescription& shot) {
  controls(shot);
  direction(shot);
  tables(shot);
}

}  // namespace jostle
