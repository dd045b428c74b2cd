#include "core/auditing.h"

#include "core/actions.h"
#include "core/job.h"
#include "core/meant.h"
#include "core/prop_index.h"
#include "core/reasons.h"
#include "core/text.h"

namespace jostle::maya {
namespace {

/// The scene as the engine's audit takes it.
struct Audited {
  Audited(Host& host, const Options& options)
      : workspace(host, {}, options), props(host, workspace), settings(options.audit) {
    const Marks marks = readMarks(host);
    std::vector<ObjectId> fixed;
    for (const Prop& prop : props.all()) {
      if (prop.ids.size() > 1) settings.groups.push_back(prop.ids);
      if (workspace.fixed.holds(prop.path)) fixed.insert(fixed.end(), prop.ids.begin(), prop.ids.end());
      for (auto mark = marks.lower_bound({prop.path, Fault{}});
           mark != marks.end() && mark->first == prop.path; ++mark)
        settings.meant.push_back({prop.ids[0], mark->second});
    }
    if (!fixed.empty()) settings.fixed = std::move(fixed);
  }

  [[nodiscard]] NamedFinding named(const Finding& finding, bool is_meant) const {
    return {props.of(finding.id).path, finding.kind, finding.amount,
            finding.other ? props.of(*finding.other).path : Path(), is_meant};
  }

  Workspace workspace;
  PropIndex props;
  AuditOptions settings;
};

/// Returns what the engine cannot know: why Maya would not let this fault be mended. It is null if Maya
/// would.
const char* hindranceTo(Host& host, const Path& prop, Fault kind) {
  if (isInstancersPoint(prop)) return "is a point of an instancer, which must be turned into objects first";
  if (kind != Fault::kTwin) return nullptr;
  if (isPrim(prop)) return "is a USD prim, which Jostle cannot remove";
  return host.canRemove(prop) ? nullptr : "is locked or referenced, so it cannot be removed";
}

}  // namespace

std::vector<NamedFinding> auditScene(Host& host, const Options& options, bool list_meant,
                                     const Progress& progress) {
  Audited scene(host, options);
  list_meant = list_meant && !scene.settings.meant.empty();
  std::vector<NamedFinding> findings;
  for (const Finding& finding :
       audit(scene.workspace.scene, scene.settings, stageOf(progress, 0, list_meant ? 0.5 : 1)))
    findings.push_back(scene.named(finding, false));
  if (!list_meant) return findings;

  // The engine does not measure a fault that is meant, so it is asked again as if none were.
  std::set<std::pair<ObjectId, Fault>> meant;
  for (const MeantFault& fault : std::exchange(scene.settings.meant, {})) meant.emplace(fault.id, fault.kind);
  for (const Finding& finding : audit(scene.workspace.scene, scene.settings, stageOf(progress, 0.5, 1))) {
    if (meant.contains({finding.id, finding.kind})) findings.push_back(scene.named(finding, true));
  }
  return findings;
}

std::vector<std::string> toWords(std::span<const NamedFinding> findings, const LengthUnit& unit) {
  std::vector<std::string> words;
  for (const NamedFinding& finding : findings) {
    const double amount = finding.amount / unit.centimetres;
    words.insert(words.end(), {finding.prop, jostle::nameOf(finding.kind),
                               std::isfinite(amount) ? toText({&amount, 1}) : "inf", finding.other,
                               finding.is_meant ? "meant" : ""});
  }
  return words;
}

std::vector<Path> repairScene(Host& host, const std::optional<std::vector<Path>>& paths,
                              const Options& options, Edit& edit, const Progress& progress) {
  Audited scene(host, options);
  const Subtrees chosen(paths.value_or(std::vector<Path>()));
  std::vector<Finding> findings;
  LeftProps left;
  for (const Finding& finding : audit(scene.workspace.scene, scene.settings, stageOf(progress, 0, 0.4))) {
    const Path& prop = scene.props.of(finding.id).path;
    if (paths && !chosen.holds(prop)) continue;
    if (const char* hindrance = hindranceTo(host, prop, finding.kind)) {
      left.add(prop, hindrance);
    } else {
      findings.push_back(finding);
    }
  }
  for (const Prop& prop : scene.props.all()) {
    if (!findings.empty() && !scene.props.isFree(prop.ids[0]))
      scene.settings.locked.insert(scene.settings.locked.end(), prop.ids.begin(), prop.ids.end());
  }

  const RepairResult result =
      repair(scene.workspace.scene, findings, scene.settings, stageOf(progress, 0.4, 1));
  try {
    scene.props.show(result.moved);
    scene.props.remove(result.removed, edit);
    scene.props.commit(edit);
  } catch (...) {
    scene.props.restore();
    throw;
  }
  std::vector<Path> mended;
  for (std::size_t k = 0; k < findings.size(); ++k) {
    const Path& prop = scene.props.of(findings[k].id).path;
    if (const auto reason = result.left.find(k); reason != result.left.end()) {
      left.add(prop, describe(reason->second));
    } else {
      mended.push_back(prop);
    }
  }
  left.warn(host);
  return mended;
}

std::vector<Path> offenders(Host& host, const Options& options, const Progress& progress) {
  const std::vector<Path> pairs = overlapping(host, options, stageOf(progress, 0, 0.5));
  if (pairs.empty()) return {};
  std::vector<Path> twins;
  for (const NamedFinding& finding : auditScene(host, options, true, stageOf(progress, 0.5, 1))) {
    if (finding.kind == Fault::kTwin) twins.push_back(finding.prop);
  }
  // Whatever else crosses a copy crosses its original too, and is named for that.
  const Subtrees copies(twins);
  std::set<Path> shapes;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    if (copies.holds(pairs[k]) || !copies.holds(pairs[k ^ 1U])) shapes.insert(pairs[k]);
  }
  return {shapes.begin(), shapes.end()};
}

}  // namespace jostle::maya
