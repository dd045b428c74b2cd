#include "plugin/school_keys.h"

#include <maya/MAnimControl.h>
#include <maya/MAnimMessage.h>
#include <maya/MArgDatabase.h>
#include <maya/MDGContext.h>
#include <maya/MDGContextGuard.h>
#include <maya/MDGMessage.h>
#include <maya/MDGModifier.h>
#include <maya/MDoubleArray.h>
#include <maya/MFnDoubleArrayData.h>
#include <maya/MIntArray.h>
#include <maya/MObjectArray.h>
#include <maya/MObjectHandle.h>
#include <maya/MSceneMessage.h>
#include <maya/MSelectionList.h>
#include <maya/MTime.h>
#include <maya/MTimerMessage.h>

#include "plugin/school_upstream.h"
#include "plugin/session.h"

namespace jostle::maya {
namespace {

constexpr float kLookSeconds = 0.1F;

/// The progress bar may let a timer in, which must not start a sampling inside another.
class Sampling {
 public:
  Sampling() { ++count(); }
  Sampling(const Sampling&) = delete;
  Sampling& operator=(const Sampling&) = delete;
  Sampling(Sampling&&) = delete;
  Sampling& operator=(Sampling&&) = delete;
  ~Sampling() { --count(); }
  static bool isRunning() { return count() > 0; }

 private:
  static int& count() {
    static int running = 0;
    return running;
  }
};

MPlug schoolPlug(const SchoolNode& school, const MObject& attribute) {
  return {school.thisMObject(), attribute};
}

double framesASecond() { return MTime(1.0, MTime::kSeconds).as(MTime::uiUnit()); }

std::vector<double> storedKeys(const SchoolNode& school) {
  MObject data = schoolPlug(school, SchoolNode::attributes().keys).asMObject();
  if (data.isNull()) return {};
  const MDoubleArray array = MFnDoubleArrayData(data).array();
  std::vector<double> stored(array.length());
  if (!stored.empty()) array.get(stored.data());
  return stored;
}

/// The keys follow from the scene, so this is no undo step: undoing the edit samples them again.
void store(const SchoolNode& school, const Tracks& tracks) {
  const std::vector<double> stored = tracks.encode();
  if (stored == storedKeys(school)) return;
  check(schoolPlug(school, SchoolNode::attributes().keys).setMObject(dataOf(stored)),
        "store a school's keys");
}

/// The inputs that have a source, and so may change with time.
class Inputs {
 public:
  explicit Inputs(const SchoolNode& school) {
    const SchoolAttributes& a = SchoolNode::attributes();
    add({TrackId::kLeader}, schoolPlug(school, a.leader_matrix));
    int control = 0;  // the keyable controls stand in the order of jostle::Control
    for (std::size_t k = 0; k < a.controls.size(); ++k) {
      if (schoolAttributes()[k].keyable)
        add({TrackId::kControl, control++}, schoolPlug(school, a.controls[k]));
    }
    addEach(TrackId::kRepeller, schoolPlug(school, a.repellers), a.repeller_matrix);
    addEach(TrackId::kFishTarget, schoolPlug(school, a.overrides), a.fish_target);

    seen_.fps = framesASecond();
    seen_.first = schoolPlug(school, a.start_frame).asMTime().as(MTime::uiUnit());
    seen_.last = std::max(MAnimControl::animationEndTime().as(MTime::uiUnit()), lastRendered());
    seen_.time = MAnimControl::currentTime().as(MTime::kSeconds);
    seen_.values = read();
  }

  [[nodiscard]] const Observation& observation() const { return seen_; }

  /// The school's time counts too, since a warp of the scene's time is connected to that node.
  [[nodiscard]] bool dependOnAny(const std::set<unsigned>& tags, const SchoolNode& school) const {
    std::vector<MPlug> roots = plugs_;
    roots.push_back(schoolPlug(school, SchoolNode::attributes().time));
    return isAnyUpstream(tags, roots);
  }

  /// It shows progress, and Escape makes it throw Cancelled.
  void sampleInto(Tracks& tracks) const {
    const Sampling running;
    ProgressBar bar;
    const auto read_at = [&](double frame) {
      const MDGContext context(MTime(frame, MTime::uiUnit()));
      const MDGContextGuard guard(context);
      return read();
    };
    tracks.sample(seen_.ids, seen_.first, seen_.last, seen_.fps, read_at, bar.listener());
  }

 private:
  static double lastRendered() {
    MSelectionList list;
    MPlug end;
    const bool found = list.add("defaultRenderGlobals.endFrame") && list.getPlug(0, end);
    return found ? end.asMTime().as(MTime::uiUnit()) : 0;
  }

  void add(TrackId id, const MPlug& plug) {
    if (!plug.isDestination()) return;
    seen_.ids.push_back(id);
    plugs_.push_back(plug);
  }

  void addEach(TrackId::Kind kind, MPlug array, MObject child) {
    MIntArray indices;
    array.getExistingArrayAttributeIndices(indices);
    for (unsigned k = 0; k < indices.length(); ++k) {
      add({kind, indices[k]}, array.elementByLogicalIndex(static_cast<unsigned>(indices[k])).child(child));
    }
  }

  [[nodiscard]] std::vector<Vec3> read() const {
    std::vector<Vec3> values;
    for (std::size_t k = 0; k < plugs_.size(); ++k) {
      const bool is_number = seen_.ids[k].kind == TrackId::kControl;
      values.push_back(is_number ? Vec3{plugs_[k].asDouble(), 0, 0} : originOf(matrixOf(plugs_[k])));
    }
    return values;
  }

  std::vector<MPlug> plugs_;
  Observation seen_;
};

void steerLeader(const SchoolNode& school, Tracks& tracks, const MTime& time) {
  const MPlug leader = schoolPlug(school, SchoolNode::attributes().leader_matrix);
  const Playhead now{time.as(MTime::uiUnit()), framesASecond(), std::max(MAnimControl::playbackBy(), 1e-3)};
  if (tracks.steer(now, originOf(matrixOf(leader)))) store(school, tracks);
}

/// Schools whose keys cannot be read are passed over: the node itself says why.
template <class Visit>
void forEachSchool(const Visit& visit) {
  if (isFileBusy() || Sampling::isRunning()) return;
  guarded([&] {
    for (SchoolNode* school : std::vector(session().schools.begin(), session().schools.end())) {
      if (!MObjectHandle(school->thisMObject()).isValid()) continue;
      if (const std::string error = school->takeError(); !error.empty()) {
        MGlobal::displayError(school->name() + ": " + toMaya(error));
      }
      std::optional<Tracks> tracks;
      try {
        tracks = Tracks::decode(storedKeys(*school));
      } catch (const InputError&) {
        continue;
      }
      try {
        visit(*school, *tracks);
      } catch (const Cancelled&) {
        MGlobal::displayWarning(school->name() +
                                ": sampling was cancelled, so it may follow old keys; choose Refresh Keys");
      }
    }
  });
}

void look(float /*elapsed*/, float /*last*/, void* /*data*/) {
  if (session().schools.empty() || MAnimControl::isPlaying() || MAnimControl::isScrubbing()) return;
  forEachSchool([](SchoolNode& school, Tracks& tracks) {
    const Inputs inputs(school);
    if (inputs.dependOnAny(school.watch().takeEdits(), school)) school.watch().touch();
    if (!school.watch().isDue(inputs.observation(), tracks)) return;
    inputs.sampleInto(tracks);
    if (tracks.hasTake()) steerLeader(school, tracks, MAnimControl::currentTime());
    store(school, tracks);
  });
}

void timeChanged(MTime& time, void* /*data*/) {
  if (session().schools.empty() || !MAnimControl::isPlaying()) return;
  forEachSchool([&](SchoolNode& school, Tracks& tracks) {
    if (schoolPlug(school, SchoolNode::attributes().leader_matrix).isDestination())
      steerLeader(school, tracks, time);
  });
}

void noteEdited(const MObject& node) {
  guarded([&] {
    for (SchoolNode* school : session().schools) school->watch().noteEdit(tagOf(node));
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

void beforeWriting(void* /*data*/) {
  forEachSchool([](SchoolNode& school, Tracks& /*tracks*/) { refreshKeys(school); });
}

/// Referenced animation may have changed since the save, and in batch no timer will notice.
void afterOpeningInBatch(void* /*data*/) {
  for (SchoolNode* school : session().schools) {
    if (MObjectHandle(school->thisMObject()).isValid()) guarded([&] { refreshKeys(*school); });
  }
}

class KeysCommand : public MPxCommand {
 public:
  static MSyntax newSyntax() {
    MSyntax result;
    result.addFlag("-ct", "-clearTake");
    result.addArg(MSyntax::kString);
    return result;
  }

  MStatus doIt(const MArgList& args) override {
    MStatus status;
    const MArgDatabase parser(syntax(), args, &status);
    if (!status) return status;
    return guarded([&] {
      SchoolNode& school = SchoolNode::named(toString(parser.commandArgumentString(0)));
      refreshKeys(school);
      Tracks tracks = Tracks::decode(storedKeys(school));
      cleared_ = parser.isFlagSet("-ct") && tracks.hasTake();
      if (!cleared_) return;
      tracks.clearTake();
      MObject data = dataOf(tracks.encode());
      modifier_.newPlugValue(schoolPlug(school, SchoolNode::attributes().keys), data);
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

void refreshKeys(SchoolNode& school) {
  const std::vector<double> stored = storedKeys(school);
  Tracks tracks;
  try {
    tracks = Tracks::decode(stored);
  } catch (const InputError&) {
    if (stored[0] > Tracks::kVersion) throw;
  }
  Inputs(school).sampleInto(tracks);
  store(school, tracks);
}

void watchSchools(Callbacks& callbacks) {
  callbacks.add(MSceneMessage::addCallback(MSceneMessage::kBeforeSave, beforeWriting));
  callbacks.add(MSceneMessage::addCallback(MSceneMessage::kBeforeExport, beforeWriting));
  if (MGlobal::mayaState() != MGlobal::kInteractive) {
    callbacks.add(MSceneMessage::addCallback(MSceneMessage::kAfterOpen, afterOpeningInBatch));
    return;
  }
  callbacks.add(MTimerMessage::addTimerCallback(kLookSeconds, look));
  callbacks.add(MDGMessage::addTimeChangeCallback(timeChanged));
  callbacks.add(MDGMessage::addConnectionCallback(connectionChanged));
  callbacks.add(MAnimMessage::addAnimCurveEditedCallback(curvesEdited));
}

CommandSpec keysCommand() {
  return {"jostleKeys", []() -> void* { return new KeysCommand; }, KeysCommand::newSyntax};
}

}  // namespace jostle::maya
