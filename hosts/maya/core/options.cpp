#include "core/options.h"

#include <utility>

namespace jostle::maya {
namespace {

/// Adds the rows of a table that Maya offers. `part` finds the table's struct in the options.
template <class Settings, class Part>
void addOptions(std::vector<Option>& list, unsigned uses, const ControlTable<Settings>& table, Part part) {
  for (const ControlSpec& row : table.specs()) {
    if ((row.hosts & kMaya) == 0) continue;
    ControlSpec spec = controlInHost(row, kMaya);
    const std::string_view name = std::exchange(spec.name, spec.aliases.maya);
    list.push_back({spec, uses,
                    [=, &table](const Options& options) { return table.get(part(options), name); },
                    [=, &table](Options& options, const ControlValue& value) {
                      checkControl(spec, value);
                      table.set(part(options), name, value);
                    }});
  }
}

template <auto kMember>
void addOwnOption(std::vector<Option>& list, unsigned uses, ControlKind kind, const char* name,
                  const char* brief, const char* group, const char* label, const char* help,
                  double most = 1) {
  const auto field = ControlTable<Options>::field<kMember>();
  const ControlSpec spec = completeControl({.name = name,
                                            .label = label,
                                            .group = group,
                                            .help = help,
                                            .kind = kind,
                                            .limits = {0, most},
                                            .aliases = {name, brief}},
                                           field.get({}));
  list.push_back({spec, uses, field.get, [=](Options& options, const ControlValue& value) {
                    checkControl(spec, value);
                    field.set(options, value);
                  }});
}

std::vector<Option> listOptions() {
  using enum ControlKind;
  std::vector<Option> list;
  addOptions(
      list, kForDrags, grabControls(), [](auto& all) -> auto& { return all.grab; });
  addOptions(
      list, kForPouring, scatterControls(), [](auto& all) -> auto& { return all.scatter; });
  addOptions(
      list, kForDrags | kForSettling | kForPouring, settleControls(),
      [](auto& all) -> auto& { return all.scatter.settle; });

  addOwnOption<&Options::align>(list, kForPlacing, kSwitch, "align", "al", "Placing", "Align",
                                "The selection's up turns to the surface beneath it. Enter toggles this.");
  addOwnOption<&Options::stamp>(list, kForTools, kSwitch, "stamp", "stp", "Placing", "Stamp",
                                "Each click leaves an instance of the selection under the cursor.");
  addOwnOption<&Options::place_carry>(list, kForTools, kSwitch, "placeCarry", "pc", "Placing", "Carry",
                                      "What rests on the selection comes along.");
  addOwnOption<&Options::object_axes>(list, kForTools, kSwitch, "objectAxes", "oa", "Handle", "Object Axes",
                                      "Moves and turns are along the lead object's axes.");
  addOwnOption<&Options::center_pivot>(list, kForDrags, kSwitch, "centerPivot", "cp", "Handle",
                                       "Center Pivot",
                                       "Turns and scalings are about the middle of the selection's box.");
  addOwnOption<&Options::each_pivot>(list, kForDrags, kSwitch, "eachPivot", "ep", "Handle", "Each Pivot",
                                     "Each selected object turns and scales about its own pivot.");
  addOwnOption<&Options::shift_duplicates>(list, kForTools, kSwitch, "shiftDuplicate", "shd", "Handle",
                                           "Shift-Drag Duplicates",
                                           "A drag that begins with Shift down moves a duplicate.");
  addOwnOption<&Options::confine>(list, kForTools, kSwitch, "confine", "cf", "Handle", "Stay on Handle",
                                  "An arrow or a square keeps the move on its line or plane.");
  addOwnOption<&Options::push_set>(list, kForDrags, kText, "pushSet", "ps", "Contact", "Push Set",
                                   "Members of this set are shoved along.");
  addOwnOption<&Options::settle>(list, kForDrags, kSwitch, "settle", "st", "Contact", "Settle on Release",
                                 "After each drag, the selection and what it pushed fall and come to rest.");
  addOwnOption<&Options::show_contacts>(
      list, kForTools, kSwitch, "showContacts", "sc", "Contact", "Show Contacts",
      "Marks show where the selection touches, and what stops it is tinted.");
  addOwnOption<&Options::flow>(list, kForTools, kWhole, "flow", "fl", "Brush", "Props a Dab",
                               "The brush pours this many props at each place.", 1000);
  addOwnOption<&Options::ignore_set>(list, kForAll, kText, "ignoreSet", "is", "Scene", "Ignore Set",
                                     "Members of this set are no obstacle.");
  addOwnOption<&Options::budget_ms>(
      list, kForTools, kNumber, "timeBudget", "tb", "Solving", "Time Budget (ms)",
      "A mouse event may take this long. The rest is done while it is idle.", 1000);
  addOwnOption<&Options::record_folder>(list, kForDrags, kText, "recordFolder", "rf", "Solving",
                                        "Record to Folder", "Each gesture is saved there, for a bug report.");
  return list;
}

}  // namespace

std::span<const Option> allOptions() {
  static const std::vector<Option> kOptions = listOptions();
  return kOptions;
}

std::vector<std::string> describeOptions() {
  std::vector<std::string> words;
  for (const Option& option : allOptions()) {
    const ControlSpec& spec = option.spec;
    const char* type = spec.kind == ControlKind::kSwitch  ? "bool"
                       : spec.kind == ControlKind::kWhole ? "int"
                       : spec.kind == ControlKind::kText  ? "str"
                                                          : "float";
    words.insert(words.end(), {spec.name, type, spec.group, spec.label, spec.help});
  }
  return words;
}

}  // namespace jostle::maya
