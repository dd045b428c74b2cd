#include "plugin/school_keys.h"

#include <maya/MAnimControl.h>
#include <maya/MAnimMessage.h>
#include <maya/MDGMessage.h>
#include <maya/MDGModifier.h>
#include <maya/MDagMessage.h>
#include <maya/MFnMesh.h>
#include <maya/MObjectArray.h>
#include <maya/MObjectHandle.h>
#include <maya/MSceneMessage.h>
#include <maya/MTime.h>
#include <maya/MTimerMessage.h>

#include "core/text.h"
#include "plugin/fish_rig.h"
#include "plugin/flags.h"
#include "plugin/school_samples.h"
#include "plugin/school_species.h"
#include "plugin/school_upstream.h"
#include "plugin/session.h"
#include "plugin/shared_data.h"

namespace jostle::maya {
namespace {

constexpr float kLookSeconds = 0.1F;

void steerLeader(SchoolNode& school, Tracks tracks, const MTime& time) {
  const MPlug leader = school.plug(SchoolNode::attributes().leader_matrix);
  if (!leader.isDestination()) return;
  const Playhead now{time.as(MTime::uiUnit()), framesASecond(), std::max(MAnimControl::playbackBy(), 1e-3)};
  if (tracks.steer(now, originOf(matrixOf(leader)))) storeKeys(school, tracks);
}

/// Returns the part's watch, once it has been told of the edits that bear on it.
KeyWatch& informedWatch(SchoolNode& school, SampledPart part, const SchoolSources& sources) {
  KeyWatch& watch = school.watch().of(part);
  if (sources.dependOnAny(watch.takeEdits())) watch.touch();
  return watch;
}

/// Samples a part that has been found to be out of date. `observe` is how that was found.
template <class Observe>
void resample(SchoolNode& school, SampledPart part, const Observe& observe) {
  samplePart(school, part);
  const Observation now = observe();
  const Tracks tracks = tracksOf(school, part);
  school.watch().of(part).settle(now, tracks);
  if (tracks.hasTake()) steerLeader(school, tracks, MTime(now.time, MTime::kSeconds));
}

/// For a script or a render, which cannot wait for the timer. Maya does not say whether plugs have their new
/// values by the time that it reports a change of time, so they are asked for that time's.
void catchUp(SchoolNode& school, SampledPart part, const MTime& time) {
  const SchoolSources sources(school, part);
  const auto observe = [&] { return sources.all().empty() ? sources.observe() : sources.observeAt(time); };
  if (informedWatch(school, part, sources).isStale(observe(), tracksOf(school, part)))
    resample(school, part, observe);
}

void catchUp(SchoolNode& school, const MTime& time) {
  for (const SampledPart part : kSampledParts) catchUp(school, part, time);
  refreshRig(school, Resample::kEdited);
}

void refreshOne(SchoolNode& school, Resample meshes) {
  school.tellOfMotion();
  refreshRig(school, meshes);
  for (const SampledPart part : kSampledParts) {
    if (part != SampledPart::kKeys && meshes == Resample::kEdited) {
      catchUp(school, part, MAnimControl::currentTime());
      continue;
    }
    samplePart(school, part);
    // With a take, the watch must still notice a leader that has been moved, which steers it.
    if (const Tracks tracks = tracksOf(school, part); !tracks.hasTake())
      school.watch().of(part).settle(SchoolSources(school, part).observe(), tracks);
  }
}

/// Schools whose keys cannot be read are passed over: the node itself says why.
template <class Visit>
void visitSchools(const Visit& visit) {
  if (isSampling()) return;
  for (SchoolNode* school : std::vector(session().schools.begin(), session().schools.end())) {
    if (!MObjectHandle(school->thisMObject()).isValid()) continue;
    guarded([&] {
      const auto complain = [&](const std::string& error) {
        if (!error.empty()) MGlobal::displayError(school->name() + ": " + toMaya(error));
      };
      complain(school->takeError());
      school->tellOfMotion();
      try {
        tracksOf(*school, SampledPart::kKeys);
      } catch (const InputError&) {
        return;
      }
      try {
        visit(*school);
      } catch (const Cancelled&) {
        school->warn("sampling was cancelled, so it may follow old keys or water; choose Refresh Keys");
      } catch (const InputError& error) {
        complain(error.what());
      }
    });
  }
}

template <class Visit>
void forEachSchool(const Visit& visit) {
  if (!session().schools.empty() && !isFileBusy()) visitSchools(visit);
}

/// The module's script keeps the start, the leader and the water's guide in proportion to the fish.
void followLength(SchoolNode& school) {
  const MPlug plug = plugOf(school.thisMObject(), schoolControls().spec("length").aliases.maya);
  const double length = plug.asDouble();
  const double before = std::exchange(school.watch().length, length).value_or(length);
  if (before == length || plug.isDestination()) return;
  MGlobal::executePythonCommandOnIdle(
      toMaya("import jostle_maya.school; jostle_maya.school.keep_proportion(" +
             literal(toString(school.name())) + ", " + toText(std::array{before}) + ")"));
}

/// Materials are assigned by the numbers of faces, so the module's script must assign them to added fish.
void followExactMesh(SchoolNode& school) {
  const MPlug plug = school.plug(SchoolNode::attributes().out_mesh);
  if (!plug.isSource()) return;
  MStatus status;
  const MFnMesh mesh(plug.asMObject(), &status);
  const int faces = status ? mesh.numPolygons() : 0;
  if (std::exchange(school.watch().exact_faces, faces).value_or(faces) == faces) return;
  MGlobal::executePythonCommandOnIdle(toMaya("import jostle_maya.fish; jostle_maya.fish.dress_exact_mesh(" +
                                             literal(toString(school.name())) + ")"));
}

void look(float /*elapsed*/, float /*last*/, void* /*data*/) {
  if (session().schools.empty() || MAnimControl::isPlaying() || MAnimControl::isScrubbing()) return;
  forEachSchool([](SchoolNode& school) {
    followLength(school);
    refreshRig(school, Resample::kEdited);
    followExactMesh(school);
    for (const SampledPart part : kSampledParts) {
      const SchoolSources sources(school, part);
      if (informedWatch(school, part, sources).isDue(sources.observe(), tracksOf(school, part)))
        resample(school, part, [&] { return sources.observe(); });
    }
  });
}

void timeChanged(MTime& time, void* /*data*/) {
  forEachSchool([&](SchoolNode& school) {
    if (MAnimControl::isPlaying()) {
      steerLeader(school, tracksOf(school, SampledPart::kKeys), time);
    } else if (!MAnimControl::isScrubbing()) {
      catchUp(school, time);
    }
  });
}

void noteEdited(const MObject& node) {
  guarded([&] {
    for (SchoolNode* school : session().schools) {
      for (const SampledPart part : kSampledParts) school->watch().of(part).noteEdit(tagOf(node));
      school->watch().rig_edits.insert(tagOf(node));
    }
  });
}

void curvesEdited(MObjectArray& curves, void* /*data*/) {
  for (unsigned k = 0; k < curves.length(); ++k) noteEdited(curves[k]);
}

/// An IK handle that is deleted can no longer be found from its joint, so that joint is what is noted.
void connectionChanged(MPlug& source, MPlug& destination, bool /*made*/, void* /*data*/) {
  if (session().schools.empty()) return;
  noteEdited(destination.node().hasFn(MFn::kIkHandle) && source.node().hasFn(MFn::kJoint)
                 ? source.node()
                 : destination.node());
}

void parentAdded(MDagPath& child, MDagPath& /*parent*/, void* /*data*/) {
  if (!session().schools.empty() && !isFileBusy()) noteEdited(child.node());
}

void beforeWriting(void* /*data*/) {
  forEachSchool([](SchoolNode& school) { refreshOne(school, Resample::kEdited); });
}

void catchUpNow(SchoolNode& school) { catchUp(school, MAnimControl::currentTime()); }

/// Meshes are not saved, and referenced animation may have changed since the save. Maya may count the file as
/// still being opened.
void afterOpening(void* /*data*/) { visitSchools(catchUpNow); }

/// A reference inside another file waits for that file.
void afterReading(void* /*data*/) { forEachSchool(catchUpNow); }

class KeysCommand : public MPxCommand {
 public:
  static MSyntax newSyntax() {
    MSyntax result;
    result.addFlag("-ct", "-clearTake");
    result.addFlag("-qk", "-quick");
    result.addArg(MSyntax::kString);
    return result;
  }

  MStatus doIt(const MArgList& args) override {
    return withArguments(syntax(), args, [&](const MArgParser& parser) {
      const SchoolAttributes& a = SchoolNode::attributes();
      SchoolNode& school = SchoolNode::named(toString(parser.commandArgumentString(0)));
      refreshKeys(school, parser.isFlagSet("-qk") ? Resample::kEdited : Resample::kAll);
      const auto water = SharedData::valueIn<SampledWater>(school.plug(a.sampled_water).asMObject());
      if (!water.refusal.empty() && !parser.isFlagSet("-qk")) throw InputError(water.refusal);
      Tracks tracks = tracksOf(school, SampledPart::kKeys);
      cleared_ = parser.isFlagSet("-ct") && tracks.hasTake();
      if (!cleared_) return;
      tracks.clearTake();
      MObject data = dataOf(tracks.encode());
      modifier_.newPlugValue(school.plug(a.keys), data);
      check(modifier_.doIt(), "clear the take");
    });
  }
  MStatus redoIt() override { return modifier_.doIt(); }
  MStatus undoIt() override { return modifier_.undoIt(); }
  [[nodiscard]] bool isUndoable() const override { return cleared_; }

 private:
  MDGModifier modifier_;
  bool cleared_ = false;
};

}  // namespace

void refreshKeys(SchoolNode& school, Resample meshes) {
  for (SchoolNode* one : inYieldingOrder(school)) refreshOne(*one, meshes);
}

void watchSchools(Callbacks& callbacks) {
  callbacks.add(MSceneMessage::addCallback(MSceneMessage::kBeforeSave, beforeWriting));
  callbacks.add(MSceneMessage::addCallback(MSceneMessage::kBeforeExport, beforeWriting));
  callbacks.add(MSceneMessage::addCallback(MSceneMessage::kAfterOpen, afterOpening));
  for (const auto message : {MSceneMessage::kAfterImport, MSceneMessage::kAfterCreateReference,
                             MSceneMessage::kAfterLoadReference})
    callbacks.add(MSceneMessage::addCallback(message, afterReading));
  callbacks.add(MDGMessage::addTimeChangeCallback(timeChanged));
  callbacks.add(MDGMessage::addConnectionCallback(connectionChanged));
  callbacks.add(MDagMessage::addParentAddedCallback(parentAdded));
  callbacks.add(MAnimMessage::addAnimCurveEditedCallback(curvesEdited));
  if (MGlobal::mayaState() == MGlobal::kInteractive)
    callbacks.add(MTimerMessage::addTimerCallback(kLookSeconds, look));
}

CommandSpec keysCommand() {
  return {"jostleKeys", []() -> void* { return new KeysCommand; }, KeysCommand::newSyntax};
}

}  // namespace jostle::maya
