#include "core/options.h"

#include <algorithm>
#include <utility>

namespace jostle::maya {
namespace {

/// Adds the rows of a table that Maya offers. `part` finds the table's struct in the options. If `only`
/// names any rows, the others are left out.
template <class Settings, class Part>
void addOptions(std::vector<Option>& list, unsigned uses, const ControlTable<Settings>& table, Part part,
                std::initializer_list<std::string_view> only = {}) {
  for (const ControlSpec& row : table.specs()) {
    if ((row.hosts & kMaya) == 0 || (only.size() > 0 && std::count(only.begin(), only.end(), row.name) == 0))
      continue;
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

/// Scripts and preferences give the mode by its name.
Option brushOption() {
  const ControlSpec spec{.name = "brush",
                         .label = "Mode",
                         .group = "Brush",
                         .help = "The brush strews, pours, erases or pushes aside. Ctrl always erases.",
                         .kind = ControlKind::kText,
                         .initial = std::string("pour"),
                         .aliases = {"brush", "br"}};
  return {spec, kForTools,
          [](const Options& options) {
            return std::string(kBrushModeNames.at(static_cast<std::size_t>(options.brush)));
          },
          [](Options& options, const ControlValue& value) {
            const auto index =
                std::find(kBrushModeNames.begin(), kBrushModeNames.end(), std::get<std::string>(value)) -
                kBrushModeNames.begin();
            if (index == std::ssize(kBrushModeNames))
              throw InputError("brush must be strew, pour, erase or push");
            options.brush = static_cast<BrushMode>(index);
          }};
}

void addDressingOptions(std::vector<Option>& list) {
  using enum ControlKind;
  constexpr unsigned kForMaking = kForPouring | kForStrewing | kForFilling;
  const auto scatter = [](auto& all) -> auto& { return all.scatter; };
  const auto settle = [](auto& all) -> auto& { return all.scatter.settle; };
  const auto strew = [](auto& all) -> auto& { return all.strew; };
  const auto dab = [](auto& all) -> auto& { return all.dab; };
  const auto audit = [](auto& all) -> auto& { return all.audit; };
  list.push_back(brushOption());
  addOptions(list, kForPouring | kForStrewing, scatterControls(), scatter, {"count"});
  addOptions(list, kForPouring, scatterControls(), scatter, {"radius"});
  addOptions(list, kForMaking, scatterControls(), scatter, {"size_variation", "seed"});
  addOptions(list, kForDrags | kForSettling | kForPouring | kForFilling, settleControls(), settle,
             {"friction", "upright"});
  addOptions(list, kForDropping | kForSettling | kForPouring | kForStrewing, settleControls(), settle,
             {"bed"});
  addOptions(list, kForStrewing, strewControls(), strew, {"align", "max_slope", "spacing"});
  addOptions(list, kForTools, dabControls(), dab, {"strength"});
  addOptions(list, kForAuditing, auditControls(), audit);
  addOwnOption<&Options::colour_set>(
      list, kForStrewing, kText, "colorSet", "cs", "Strewing", "Mask Color Set",
      "Props lie thickly where this color set is bright, and not where it is black.");
  addOwnOption<&Options::job>(list, kForMaking, kText, "jobGroup", "job", "Brush", "Job Group",
                              "The brush puts its props in this group, and erases and pushes only those.");
  addOwnOption<&Options::drop_bed>(
      list, kForTools, kNumber, "dropBedding", "dbd", "Dropping", "Bed",
      "Each prop that is dropped or settled sinks in by this share of its own size.",
      settleControls().spec("bed").limits.most);
  addOwnOption<&Options::instancer>(list, kForMaking, kSwitch, "instancer", "ins", "Delivery", "As Instancer",
                                    "The props come as one instancer, and not as an object each.");
}

std::vector<Option> listOptions() {
  using enum ControlKind;
  std::vector<Option> list;
  addOptions(
      list, kForDrags, grabControls(), [](auto& all) -> auto& { return all.grab; });
  addDressingOptions(list);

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
                               "The brush strews or pours this many props at each place.", 1000);
  addOwnOption<&Options::ignore_set>(list, kForAll, kText, "ignoreSet", "is", "Scene", "Ignore Set",
                                     "Members of this set are no obstacle.");
  addOwnOption<&Options::budget_ms>(
      list, kForTools, kNumber, "timeBudget", "tb", "Solving", "Time Budget (ms)",
      "A mouse event may take this long. The rest is done while it is idle.", 1000);
  addOwnOption<&Options::record_folder>(list, kForDrags, kText, "recordFolder", "rf", "Solving",
                                        "Record to Folder", "Each drag is saved there, for a bug report.");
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
