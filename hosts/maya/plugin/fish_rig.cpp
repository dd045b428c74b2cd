#include "plugin/fish_rig.h"

#include <maya/MDGContext.h>
#include <maya/MDGContextGuard.h>
#include <maya/MFnDependencyNode.h>
#include <maya/MIntArray.h>
#include <maya/MTime.h>

#include "core/algebra.h"
#include "plugin/fish_node.h"
#include "plugin/meshes.h"
#include "plugin/school_upstream.h"
#include "plugin/shared_data.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

class Rig {
 public:
  explicit Rig(const MObject& fish) : fish_(fish) {
    FishAttributes a = FishNode::attributes();
    MPlug rigs(fish, a.rigs);
    MIntArray indices;
    rigs.getExistingArrayAttributeIndices(indices);
    for (unsigned k = 0; k < indices.length(); ++k) {
      const MPlug element = rigs.elementByLogicalIndex(static_cast<unsigned>(indices[k]));
      const Part part{element.child(a.rig_mesh), element.child(a.rig_matrix),
                      element.child(a.rig_deforms).asBool()};
      if (part.mesh.isDestination()) parts_.emplace(indices[k], part);
    }
    has_cycle_ = MPlug(fish, a.use_cycle).asBool() && !parts_.empty();
    first_ = MPlug(fish, a.cycle_first).asMTime().as(MTime::uiUnit());
    last_ = MPlug(fish, a.cycle_last).asMTime().as(MTime::uiUnit());
  }

  [[nodiscard]] bool dependsOnAny(const std::set<unsigned>& tags) const {
    std::vector<MPlug> plugs;
    for (const auto& [index, part] : parts_) {
      if (has_cycle_ || part.deforms) plugs.insert(plugs.end(), {part.mesh, part.matrix});
    }
    return isAnyUpstream(tags, plugs);
  }

  /// It covers what can be compared on any frame, and so leaves out the points that the rig moves.
  [[nodiscard]] std::uint64_t fingerprint() const {
    Fingerprint sum;
    sum.add(tagOf(fish_)).add(has_cycle_ ? 1 : 0).add(first_).add(last_).add(framesASecond());
    for (const auto& [index, part] : parts_) {
      if (!has_cycle_ && !part.deforms) continue;
      sum.add(index).add(tagOf(part.mesh.source().node()));
      addFacesAndUvs(sum, part.mesh.asMObject());
    }
    return sum.value();
  }

  [[nodiscard]] std::map<int, Faces> deformed() const {
    std::map<int, Faces> faces;
    for (const auto& [index, part] : parts_) {
      if (!part.deforms) continue;
      const MDGContext context(MTime(first_, MTime::uiUnit()));
      const MDGContextGuard guard(context);
      faces[index] = facesWithLook(part.mesh.asMObject());
    }
    return faces;
  }

  [[nodiscard]] std::vector<std::vector<Vec3>> cycle() const {
    std::vector<std::vector<Vec3>> steps;
    for (const double when : has_cycle_ ? cycleFrames(first_, last_) : std::vector<double>()) {
      steps.push_back(pointsOnFrame(when));
      if (steps.back().size() != steps[0].size()) throw InputError("its number of points changes");
    }
    return steps;
  }

 private:
  struct Part {
    MPlug mesh, matrix;
    bool deforms;
  };

  [[nodiscard]] std::vector<Vec3> pointsOnFrame(double when) const {
    const MDGContext context(MTime(when, MTime::uiUnit()));
    const MDGContextGuard guard(context);
    const Matrix4 space = toMatrix4(matrixOf(MPlug(fish_, FishNode::attributes().rig_space)));
    if (isFlat(space)) throw InputError("it is scaled flat");
    std::vector<Vec3> points;
    for (const auto& [index, part] : parts_) {
      const Matrix4 into_fish = inverse(space) * toMatrix4(matrixOf(part.matrix));
      for (const Vec3 point : pointsOfData(part.mesh.asMObject()))
        points.push_back(mapPoint(into_fish, point));
    }
    return points;
  }

  MObject fish_;
  std::map<int, Part> parts_;
  bool has_cycle_ = false;
  double first_ = 0, last_ = 0;
};

}  // namespace

void refreshRig(SchoolNode& school, Resample when) {
  SchoolWatch& watch = school.watch();
  const std::set<unsigned> edits = std::exchange(watch.rig_edits, {});
  const MPlug source = school.plug(SchoolNode::attributes().model).source();
  if (source.isNull() || MFnDependencyNode(source.node()).typeId() != MTypeId(kFishId)) return;
  const Rig rig(source.node());
  const std::uint64_t fingerprint = rig.fingerprint();
  const bool is_same = std::exchange(watch.rig_fingerprint, fingerprint) == fingerprint;
  if (when == Resample::kEdited && is_same && !rig.dependsOnAny(edits)) return;

  SampledRig sampled{rig.deformed(), {}};
  try {
    sampled.cycle = rig.cycle();
  } catch (const InputError& error) {
    school.warn(std::string("the fish's swim cycle is not played, since ") + error.what());
  }
  MPlug plug(source.node(), FishNode::attributes().sampled_rig);
  // Setting the plug bends every pose again.
  if (sampled == SharedData::valueIn<SampledRig>(plug.asMObject())) return;
  check(plug.setMObject(SharedData::holding(std::move(sampled))), "store a fish's rig");
}

}  // namespace jostle::maya
